CREATE VIEW proportions AS
WITH fractions AS (
    SELECT
        study,
        model,
        subgroup,
        unnest([
            {'metric': 'sensitivity', 'events': tp, 'trials': tp + fn},
            {'metric': 'recall', 'events': tp, 'trials': tp + fn},
            {'metric': 'rrr', 'events': tp, 'trials': tp + fn},
            {'metric': 'specificity', 'events': tn, 'trials': fp + tn},
            {'metric': 'ppv', 'events': tp, 'trials': tp + fp},
            {'metric': 'precision', 'events': tp, 'trials': tp + fp},
            {'metric': 'npv', 'events': tn, 'trials': fn + tn},
            {'metric': 'accuracy', 'events': tp + tn, 'trials': tp + fn + fp + tn},
            {'metric': 'arr', 'events': tp, 'trials': tp + fn + fp + tn},
            {'metric': 'ari', 'events': fp, 'trials': tp + fn + fp + tn},
            {'metric': 'jaccard', 'events': tp, 'trials': tp + fn + fp}
        ], recursive := true)
    FROM confusion
),

shares AS (
    SELECT *, events / nullif(trials, 0) AS value, 1.959963984540054::DOUBLE AS z
    FROM fractions
),

widths AS (
    SELECT
        *,
        (events + z * z / 2) / (trials + z * z) AS centre,
        z * sqrt(events * (1 - value) + z * z / 4) / (trials + z * z) AS wilson,
        z * sqrt(value * (1 - value) / trials) AS wald
    FROM shares
)

SELECT
    study,
    model,
    subgroup,
    metric,
    events,
    trials,
    value,
    CASE WHEN value = 0 THEN 0 ELSE centre - wilson END AS low,
    CASE WHEN value = 1 THEN 1 ELSE centre + wilson END AS high,
    CASE WHEN wald > 0 THEN greatest(value - wald, 0) END AS wald_low,
    CASE WHEN wald > 0 THEN least(value + wald, 1) END AS wald_high
FROM widths;

COMMENT ON VIEW proportions IS 'The figures that are one count out of another. Their intervals take samples as independent; `metrics` does not.';
COMMENT ON COLUMN proportions.metric IS 'The statistic''s name.';
COMMENT ON COLUMN proportions.events IS 'The numerator, as a mean over repeats.';
COMMENT ON COLUMN proportions.trials IS 'The denominator, as a mean over repeats.';
COMMENT ON COLUMN proportions.value IS 'Their ratio. Null where there are no trials.';
COMMENT ON COLUMN proportions.low IS 'Wilson''s lower 95% bound.';
COMMENT ON COLUMN proportions.high IS 'Wilson''s upper 95% bound.';
COMMENT ON COLUMN proportions.wald_low IS 'Wald''s lower 95% bound, for comparison with papers. Null where it would have no width.';
COMMENT ON COLUMN proportions.wald_high IS 'Wald''s upper 95% bound.';
