CREATE VIEW leaderboard AS
WITH figures AS (
    SELECT
        study,
        model,
        max(value) FILTER (metric = 'auc') AS auc,
        max(low) FILTER (metric = 'auc') AS auc_low,
        max(high) FILTER (metric = 'auc') AS auc_high,
        max(value) FILTER (metric = 'sensitivity') AS sensitivity,
        max(low) FILTER (metric = 'sensitivity') AS sensitivity_low,
        max(high) FILTER (metric = 'sensitivity') AS sensitivity_high,
        max(value) FILTER (metric = 'specificity') AS specificity,
        max(low) FILTER (metric = 'specificity') AS specificity_low,
        max(high) FILTER (metric = 'specificity') AS specificity_high,
        max(value) FILTER (metric = 'sensitivity_at_specificity') AS sensitivity_at_specificity,
        max(value) FILTER (metric = 'auc_within_batches') AS auc_within_batches,
        max(value) FILTER (metric = 'auc_random_folds') AS auc_random_folds,
        max(value) FILTER (metric = 'auc_within_age_sex') AS auc_within_age_sex,
        max(value) FILTER (metric = 'top1') AS top1,
        max(low) FILTER (metric = 'top1') AS top1_low,
        max(high) FILTER (metric = 'top1') AS top1_high,
        max(value) FILTER (metric = 'top2') AS top2,
        max(low) FILTER (metric = 'top2') AS top2_low,
        max(high) FILTER (metric = 'top2') AS top2_high,
        max(note) FILTER (metric IN ('auc', 'top1')) AS note
    FROM metrics
    WHERE subgroup = 'all'
    GROUP BY study, model
)

SELECT
    study,
    model,
    auc, auc_low, auc_high,
    sensitivity, sensitivity_low, sensitivity_high,
    figures.specificity, specificity_low, specificity_high,
    studies.specificity AS target_specificity,
    cut,
    sensitivity_at_specificity,
    auc_within_batches,
    auc_random_folds,
    auc_within_age_sex,
    top1, top1_low, top1_high,
    top2, top2_low, top2_high,
    is_baseline,
    evaluation,
    verdict,
    is_simulated,
    note
FROM figures
JOIN study_models USING (study, model)
JOIN studies USING (study)
ORDER BY study, coalesce(auc, top1) DESC NULLS LAST, model;

COMMENT ON VIEW leaderboard IS 'One row per study and model with results, on all its held-out samples, best first.';
COMMENT ON COLUMN leaderboard.auc IS 'The area under the ROC curve of the held-out scores.';
COMMENT ON COLUMN leaderboard.auc_low IS 'Its lower 95% bound.';
COMMENT ON COLUMN leaderboard.auc_high IS 'Its upper 95% bound.';
COMMENT ON COLUMN leaderboard.sensitivity IS 'The share of cases called positive.';
COMMENT ON COLUMN leaderboard.sensitivity_low IS 'Its lower 95% bound.';
COMMENT ON COLUMN leaderboard.sensitivity_high IS 'Its upper 95% bound.';
COMMENT ON COLUMN leaderboard.specificity IS 'The share of controls called negative: the specificity achieved.';
COMMENT ON COLUMN leaderboard.specificity_low IS 'Its lower 95% bound.';
COMMENT ON COLUMN leaderboard.specificity_high IS 'Its upper 95% bound.';
COMMENT ON COLUMN leaderboard.sensitivity_at_specificity IS 'Sensitivity at the target, read off the held-out ROC curve. It ranks models; no locked cut-off is promised to reach it.';
COMMENT ON COLUMN leaderboard.auc_within_batches IS 'AUC over the pairs of a case and a control from one batch.';
COMMENT ON COLUMN leaderboard.auc_random_folds IS 'AUC when batches are not held out. It measures optimism, not performance.';
COMMENT ON COLUMN leaderboard.auc_within_age_sex IS 'AUC over the pairs of a case and a control of one sex and age band.';
COMMENT ON COLUMN leaderboard.top1 IS 'For origin, the share of cases whose type is ranked first.';
COMMENT ON COLUMN leaderboard.top1_low IS 'Its lower 95% bound.';
COMMENT ON COLUMN leaderboard.top1_high IS 'Its upper 95% bound.';
COMMENT ON COLUMN leaderboard.top2 IS 'For origin, the share of cases whose type is ranked first or second.';
COMMENT ON COLUMN leaderboard.top2_low IS 'Its lower 95% bound.';
COMMENT ON COLUMN leaderboard.top2_high IS 'Its upper 95% bound.';
COMMENT ON COLUMN leaderboard.target_specificity IS 'The target that thresholds were locked for.';
COMMENT ON COLUMN leaderboard.cut IS '`locked` on training controls, or the model''s `own`, which ignores the target.';
COMMENT ON COLUMN leaderboard.is_baseline IS 'Whether the model is there only to be beaten.';
COMMENT ON COLUMN leaderboard.evaluation IS 'How the models were tested, in a few words.';
COMMENT ON COLUMN leaderboard.verdict IS 'Why the figures cannot be taken at face value, if they cannot.';
COMMENT ON COLUMN leaderboard.is_simulated IS 'Whether the data is simulated.';
COMMENT ON COLUMN leaderboard.note IS 'What limits the interval of the AUC, or of top-1.';
