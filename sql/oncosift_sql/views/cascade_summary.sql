CREATE VIEW cascade_summary AS
WITH stage_means AS (
    SELECT
        study,
        unnest(['accuracy', 'precision', 'recall', 'f1', 'auc']) AS metric,
        unnest([avg(accuracy), avg(precision), avg(recall), avg(f1), avg(auc)]) AS value
    FROM cascade_stages
    GROUP BY study
)

SELECT
    study,
    'stage_mean_' || metric AS metric,
    value,
    'As published: a mean over two-class stages, each filtered by the true label.' AS note
FROM stage_means
UNION ALL
SELECT study, metric, value, note
FROM estimates
WHERE metric LIKE 'end_to_end_%';

COMMENT ON VIEW cascade_summary IS 'A cascade as a whole: the paper''s mean over stages, and the share of types right end to end.';
COMMENT ON COLUMN cascade_summary.metric IS 'The statistic''s name.';
COMMENT ON COLUMN cascade_summary.value IS 'The estimate.';
COMMENT ON COLUMN cascade_summary.note IS 'What the figure measures.';
