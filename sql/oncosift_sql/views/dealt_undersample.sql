CREATE VIEW dealt_undersample AS
WITH shuffled AS (
    SELECT
        study, repeat, fold, subgroup, sample_id, undersample,
        count(*) OVER class AS class_size,
        row_number() OVER (
            class ORDER BY md5_number(seed || ':' || repeat || ':' || fold || ':' || sample_id)
        ) AS position
    FROM splits
    JOIN study_samples USING (study, sample_id)
    JOIN studies USING (study)
    WHERE role = 'train' AND undersample IS NOT NULL
    WINDOW class AS (PARTITION BY study, repeat, fold, subgroup, label)
),

sized AS (
    SELECT *, min(class_size) OVER (PARTITION BY study, repeat, fold, subgroup) AS smallest
    FROM shuffled
)

SELECT study, repeat, fold, sample_id
FROM sized
WHERE position <= greatest(round(undersample * smallest), 1)
    -- Below 1:1, the smallest class still stays whole.
    OR class_size = smallest;

COMMENT ON VIEW dealt_undersample IS 'Draws the training rows to keep. `undersampled` shows the draw that a study stored.';
