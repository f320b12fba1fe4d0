CREATE VIEW svm_grid AS
SELECT
    study,
    model,
    subgroup,
    repeat,
    fold,
    (content ->> 'gamma')::DOUBLE AS gamma,
    (content ->> 'cost')::DOUBLE AS cost,
    (content ->> 'merit')::DOUBLE AS merit,
    (content ->> 'is_chosen')::BOOLEAN AS is_chosen
FROM diagnostics
WHERE name = 'svm_grid';

COMMENT ON VIEW svm_grid IS 'The grid search of `svm`, one row per point.';
COMMENT ON COLUMN svm_grid.gamma IS 'The kernel''s gamma, times the number of inputs.';
COMMENT ON COLUMN svm_grid.cost IS 'The penalty C.';
COMMENT ON COLUMN svm_grid.merit IS 'The AUC on the inner folds, or for origin the weighted accuracy.';
COMMENT ON COLUMN svm_grid.is_chosen IS 'Whether the model uses this point.';
