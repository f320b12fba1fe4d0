CREATE VIEW marker_importance AS
WITH shares AS (
    SELECT
        study, model, subgroup, position,
        content ->> 'marker' AS marker,
        (content -> 'rows')::INTEGER AS explained,
        (content -> 'cases')::INTEGER AS cases,
        (content -> 'importance')::DOUBLE AS importance,
        (content -> 'case_total')::DOUBLE AS case_total
    FROM diagnostics
    WHERE name = 'marker_importance'
),

-- A fold that does not list a marker counts as 0 for it.
totals AS (
    SELECT study, model, subgroup, sum(explained) AS all_explained, sum(cases) AS all_cases
    FROM shares
    WHERE position = 1
    GROUP BY study, model, subgroup
)

SELECT
    study,
    model,
    subgroup,
    marker,
    sum(importance * explained) / max(all_explained) AS importance,
    sum(case_total) / nullif(max(all_cases), 0) AS in_cases
FROM shares
JOIN totals USING (study, model, subgroup)
GROUP BY study, model, subgroup, marker
ORDER BY study, model, subgroup, importance DESC;

COMMENT ON VIEW marker_importance IS 'How much each input moves held-out scores, from up to 25 cases and 25 controls per fold.';
COMMENT ON COLUMN marker_importance.importance IS 'Its mean absolute share of a score, on the scale of `predictions.score`.';
COMMENT ON COLUMN marker_importance.in_cases IS 'Its mean signed share among cases.';
