CREATE VIEW metrics AS
WITH both_kinds AS (
    SELECT study, model, subgroup, metric, value, low, high, method, note, 1 AS priority FROM count_ratios
    UNION ALL
    SELECT study, model, subgroup, metric, value, low, high, method, note, 2 FROM estimates
),

-- A ratio of counts that also has a row in `estimates` takes its interval from there.
merged AS (
    SELECT
        study,
        model,
        subgroup,
        metric,
        arg_min_null(value, priority) AS value,
        arg_max_null(low, priority) AS low,
        arg_max_null(high, priority) AS high,
        arg_max_null(method, priority) AS method,
        concat_ws(' ', max(note) FILTER (priority = 1), max(note) FILTER (priority = 2)) AS note
    FROM both_kinds
    GROUP BY study, model, subgroup, metric
)

SELECT merged.* REPLACE (nullif(note, '') AS note), evaluation, verdict, is_simulated
FROM merged
JOIN studies USING (study);

COMMENT ON VIEW metrics IS 'One row per study, model, subgroup and statistic, all from held-out samples.';
COMMENT ON COLUMN metrics.metric IS 'The statistic''s name.';
COMMENT ON COLUMN metrics.value IS 'The estimate, as a mean over repeats. Null where it is undefined.';
COMMENT ON COLUMN metrics.low IS 'The lower 95% bound.';
COMMENT ON COLUMN metrics.high IS 'The upper 95% bound.';
COMMENT ON COLUMN metrics.method IS 'How the interval was found.';
COMMENT ON COLUMN metrics.note IS 'What limits the figure, or why there is none.';
COMMENT ON COLUMN metrics.evaluation IS 'How the models were tested, in a few words.';
COMMENT ON COLUMN metrics.verdict IS 'Why the figures cannot be taken at face value, if they cannot.';
COMMENT ON COLUMN metrics.is_simulated IS 'Whether the data is simulated.';
