CREATE VIEW search_trials AS
SELECT
    study,
    model,
    subgroup,
    repeat,
    fold,
    (content ->> 'trial')::INTEGER AS trial,
    (content ->> 'trees')::INTEGER AS trees,
    (content ->> 'leaves')::INTEGER AS leaves,
    (content ->> 'learning_rate')::DOUBLE AS learning_rate,
    (content ->> 'folds')::INTEGER AS folds,
    (content ->> 'balanced_accuracy')::DOUBLE AS balanced_accuracy,
    (content ->> 'is_chosen')::BOOLEAN AS is_chosen
FROM diagnostics
WHERE name = 'search_trials';

COMMENT ON VIEW search_trials IS 'The random search of `lgbm-ensemble`, one row per trial.';
COMMENT ON COLUMN search_trials.trial IS 'The trial, from 1.';
COMMENT ON COLUMN search_trials.trees IS 'The most boosting rounds allowed.';
COMMENT ON COLUMN search_trials.leaves IS 'The most leaves in a tree.';
COMMENT ON COLUMN search_trials.learning_rate IS 'The shrinkage of each tree.';
COMMENT ON COLUMN search_trials.folds IS 'How many inner folds the trial ran before it was dropped or the search ended.';
COMMENT ON COLUMN search_trials.balanced_accuracy IS 'On the held-out rows of those folds. Compare only trials with the same `folds`.';
COMMENT ON COLUMN search_trials.is_chosen IS 'Whether the ensemble uses these settings.';
