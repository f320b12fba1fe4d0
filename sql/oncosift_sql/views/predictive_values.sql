CREATE VIEW predictive_values AS
WITH stated AS (
    SELECT study, prevalence FROM studies WHERE prevalence IS NOT NULL
),

-- Each predictive value follows from a likelihood ratio: a rate `a` of right calls over a rate `b` of wrong ones.
rates AS (
    SELECT
        study,
        model,
        subgroup,
        unnest([
            {
                'metric': 'ppv_at_prevalence', 'odds': prevalence / (1 - prevalence),
                'a': sensitivity, 'a_low': sensitivity_low, 'a_high': sensitivity_high,
                'b': 1 - specificity, 'b_low': 1 - specificity_high, 'b_high': 1 - specificity_low
            },
            {
                'metric': 'npv_at_prevalence', 'odds': (1 - prevalence) / prevalence,
                'a': specificity, 'a_low': specificity_low, 'a_high': specificity_high,
                'b': 1 - sensitivity, 'b_low': 1 - sensitivity_high, 'b_high': 1 - sensitivity_low
            }
        ], recursive := true)
    FROM operating_points
    JOIN stated USING (study)
),

-- The bounds of a ratio from the bounds of its parts (MOVER-R), in a form that holds where a rate is zero.
terms AS (
    SELECT *, a_low * (2 * a - a_low) AS a_term, b_low * (2 * b - b_low) AS b_term
    FROM rates
),

roots AS (
    SELECT
        *,
        a * b + sqrt(abs(pow(a * b, 2) - a_term * b_high * (2 * b - b_high))) AS low_root,
        a * b + sqrt(abs(pow(a * b, 2) - b_term * a_high * (2 * a - a_high))) AS high_root
    FROM terms
)

SELECT
    study,
    model,
    subgroup,
    metric,
    odds * a / nullif(odds * a + b, 0) AS value,
    CASE WHEN a = 0 AND b > 0 THEN 0 ELSE odds * a_term / nullif(odds * a_term + low_root, 0) END AS low,
    CASE WHEN b = 0 AND a > 0 THEN 1 ELSE odds * high_root / nullif(odds * high_root + b_term, 0) END AS high
FROM roots;

COMMENT ON VIEW predictive_values IS 'PPV and NPV at a study''s stated prevalence. The intervals take samples as independent; `metrics` does not.';
COMMENT ON COLUMN predictive_values.metric IS '`ppv_at_prevalence` or `npv_at_prevalence`.';
COMMENT ON COLUMN predictive_values.value IS 'The estimate. Null where there is no such call.';
COMMENT ON COLUMN predictive_values.low IS 'The lower 95% bound.';
COMMENT ON COLUMN predictive_values.high IS 'The upper 95% bound.';
