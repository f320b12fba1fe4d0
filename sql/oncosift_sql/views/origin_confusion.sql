CREATE VIEW origin_confusion AS
WITH totals AS (
    SELECT study, model, label AS true_type, cancer_type AS predicted_type, count(*) AS calls
    FROM origin_ranks
    JOIN study_samples USING (study, sample_id)
    WHERE place = 1
    GROUP BY study, model, label, cancer_type
),

repeat_counts AS (
    SELECT study, model, count(DISTINCT repeat) AS repeats
    FROM origin_predictions
    GROUP BY study, model
)

SELECT study, model, true_type, predicted_type, calls / repeats AS samples
FROM totals
JOIN repeat_counts USING (study, model)
ORDER BY study, model, true_type, predicted_type;

COMMENT ON VIEW origin_confusion IS 'Each cancer type against the type ranked first. A pair that never occurs has no row.';
COMMENT ON COLUMN origin_confusion.true_type IS 'The case''s type.';
COMMENT ON COLUMN origin_confusion.predicted_type IS 'The type ranked first.';
COMMENT ON COLUMN origin_confusion.samples IS 'How many cases, as a mean over repeats.';
