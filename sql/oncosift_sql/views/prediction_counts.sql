CREATE VIEW prediction_counts AS
WITH totals AS (
    SELECT
        study,
        model,
        subgroup,
        count(*) FILTER (label = 'case' AND is_positive) AS tp,
        count(*) FILTER (label = 'case' AND NOT is_positive) AS fn,
        count(*) FILTER (label <> 'case' AND is_positive) AS fp,
        count(*) FILTER (label <> 'case' AND NOT is_positive) AS tn
    FROM predictions
    JOIN subgroups USING (study, sample_id)
    GROUP BY study, model, subgroup
),

repeat_counts AS (
    SELECT study, model, count(DISTINCT repeat) AS repeats
    FROM predictions
    GROUP BY study, model
)

SELECT
    study,
    model,
    subgroup,
    tp / repeats AS tp,
    fn / repeats AS fn,
    fp / repeats AS fp,
    tn / repeats AS tn
FROM totals
JOIN repeat_counts USING (study, model);

COMMENT ON VIEW prediction_counts IS 'Right and wrong calls on held-out samples. `confusion` keeps a copy that is quicker to read.';
COMMENT ON COLUMN prediction_counts.tp IS 'Cases called positive, as a mean over repeats.';
COMMENT ON COLUMN prediction_counts.fn IS 'Cases called negative.';
COMMENT ON COLUMN prediction_counts.fp IS 'Controls called positive.';
COMMENT ON COLUMN prediction_counts.tn IS 'Controls called negative.';
