CREATE VIEW count_ratios AS
-- Newcombe's interval for a sum of two independent shares.
WITH youden AS (
    SELECT
        study,
        model,
        subgroup,
        sensitivity + specificity - 1 AS value,
        sqrt(pow(sensitivity - sensitivity_low, 2) + pow(specificity - specificity_low, 2)) AS down,
        sqrt(pow(sensitivity - sensitivity_high, 2) + pow(specificity - specificity_high, 2)) AS up
    FROM operating_points
),

from_both_rates AS (
    SELECT
        study,
        model,
        subgroup,
        unnest(['youden', 'balanced_accuracy']) AS metric,
        unnest([value, (1 + value) / 2]) AS value,
        unnest([youden.value - down, (1 + youden.value - down) / 2]) AS low,
        unnest([youden.value + up, (1 + youden.value + up) / 2]) AS high
    FROM youden
),

ratios AS (
    SELECT study, model, subgroup, metric, value, low, high, 'Wilson' AS method, wald_low, wald_high
    FROM proportions
    WHERE metric <> 'jaccard'
    UNION ALL
    SELECT
        study, model, subgroup, 'f1',
        2 * value / (1 + value), 2 * low / (1 + low), 2 * high / (1 + high), 'Wilson', NULL, NULL
    FROM proportions
    WHERE metric = 'jaccard'
    UNION ALL
    SELECT
        study, model, subgroup, CASE metric WHEN 'arr' THEN 'nnt' ELSE 'nnh' END,
        1 / nullif(value, 0), 1 / high, 1 / nullif(low, 0), 'Wilson', 1 / wald_high, 1 / nullif(wald_low, 0)
    FROM proportions
    WHERE metric IN ('arr', 'ari')
    UNION ALL
    SELECT *, 'Newcombe', NULL, NULL FROM from_both_rates
    UNION ALL
    SELECT *, 'MOVER', NULL, NULL FROM predictive_values
)

SELECT
    ratios.*,
    CASE
        WHEN value IS NOT NULL THEN
            CASE WHEN metric IN ('ppv', 'npv', 'precision', 'f1', 'arr', 'ari', 'nnt', 'nnh')
                THEN 'Holds only at this cohort''s share of cases.'
            END
        WHEN metric = 'nnt' THEN 'Not estimable: no case was found.'
        WHEN metric = 'nnh' THEN 'Not estimable: no control was called positive.'
        WHEN tp + fn = 0 THEN 'Not estimable: there are no cases.'
        WHEN fp + tn = 0 THEN 'Not estimable: there are no controls.'
        WHEN tp + fp = 0 THEN 'Not estimable: no sample was called positive.'
        ELSE 'Not estimable: no sample was called negative.'
    END AS note
FROM ratios
JOIN confusion USING (study, model, subgroup)
-- A subgroup of one class, such as a cancer type, has only that class's rate.
WHERE CASE
    WHEN subgroup = 'all' THEN true
    WHEN fp + tn = 0 THEN metric = 'sensitivity'
    WHEN tp + fn = 0 THEN metric = 'specificity'
    ELSE true
END;

COMMENT ON VIEW count_ratios IS 'Every figure that follows from `confusion`. The intervals take samples as independent; `metrics` does not.';
COMMENT ON COLUMN count_ratios.metric IS 'The statistic''s name.';
COMMENT ON COLUMN count_ratios.value IS 'The estimate. Null where it is undefined.';
COMMENT ON COLUMN count_ratios.low IS 'The lower 95% bound.';
COMMENT ON COLUMN count_ratios.high IS 'The upper 95% bound. Null where there is none.';
COMMENT ON COLUMN count_ratios.method IS 'How `low` and `high` were found.';
COMMENT ON COLUMN count_ratios.wald_low IS 'Wald''s lower 95% bound, for comparison with papers.';
COMMENT ON COLUMN count_ratios.wald_high IS 'Wald''s upper 95% bound.';
COMMENT ON COLUMN count_ratios.note IS 'What limits the figure, or why there is none.';
