CREATE VIEW cascade_stages AS
WITH stages AS (
    SELECT
        study,
        (content -> 'stage')::INTEGER AS stage,
        content ->> 'target' AS target,
        content ->> 'stage_study' AS stage_study
    FROM diagnostics
    WHERE name = 'cascade_stages'
),

figures AS (
    SELECT
        study AS stage_study,
        max(tp + fn + fp + tn)::INTEGER AS tested,
        max(value) FILTER (metric = 'accuracy') AS accuracy,
        max(value) FILTER (metric = 'precision') AS precision,
        max(value) FILTER (metric = 'recall') AS recall,
        max(value) FILTER (metric = 'f1') AS f1,
        max(value) FILTER (metric = 'balanced_accuracy') AS balanced_accuracy,
        max(value) FILTER (metric = 'auc') AS auc
    FROM metrics
    JOIN confusion USING (study, model, subgroup)
    WHERE subgroup = 'all'
    GROUP BY study
)

SELECT study, stage, target, stage_study, figures.* EXCLUDE (stage_study)
FROM stages
JOIN figures USING (stage_study)
ORDER BY study, stage;

COMMENT ON VIEW cascade_stages IS 'Each stage of a cascade, as published: tested on the patients who truly belong to it.';
COMMENT ON COLUMN cascade_stages.stage IS 'The stage, from 1. The first is detection.';
COMMENT ON COLUMN cascade_stages.target IS 'What the stage tells from the rest.';
COMMENT ON COLUMN cascade_stages.stage_study IS 'The study that holds the stage''s own results.';
COMMENT ON COLUMN cascade_stages.tested IS 'The number of held-out samples.';
COMMENT ON COLUMN cascade_stages.accuracy IS 'The share called rightly.';
COMMENT ON COLUMN cascade_stages.precision IS 'The share of positive calls that were right.';
COMMENT ON COLUMN cascade_stages.recall IS 'The share of the target that was found.';
COMMENT ON COLUMN cascade_stages.f1 IS 'The harmonic mean of precision and recall.';
COMMENT ON COLUMN cascade_stages.balanced_accuracy IS 'The mean of sensitivity and specificity.';
COMMENT ON COLUMN cascade_stages.auc IS 'The area under the ROC curve.';
