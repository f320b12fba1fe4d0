CREATE VIEW splits AS
WITH assigned AS (
    SELECT study, repeat, subgroup, person_id, sample_id, fold AS own_fold
    FROM fold_assignments
    JOIN study_samples USING (study, sample_id)
),

held_out_people AS (
    SELECT DISTINCT study, repeat, subgroup, own_fold AS fold, person_id
    FROM assigned
    WHERE own_fold IS NOT NULL
),

folds AS (
    SELECT DISTINCT study, repeat, subgroup, fold FROM held_out_people
)

SELECT study, repeat, own_fold AS fold, sample_id, 'test' AS role
FROM assigned
WHERE own_fold IS NOT NULL
UNION ALL
SELECT study, repeat, fold, sample_id, 'train' AS role
FROM assigned
JOIN folds USING (study, repeat, subgroup)
ANTI JOIN held_out_people USING (study, repeat, subgroup, fold, person_id);

COMMENT ON VIEW splits IS 'Each fold''s samples. A held-out person''s samples in other batches sit that fold out.';
COMMENT ON COLUMN splits.role IS '`train` or `test`.';
