CREATE VIEW correlated_pairs AS
SELECT
    study,
    model,
    subgroup,
    repeat,
    fold,
    content ->> 'marker_a' AS marker_a,
    content ->> 'marker_b' AS marker_b,
    (content ->> 'correlation')::DOUBLE AS correlation,
    (content ->> 'information_a')::DOUBLE AS information_a,
    (content ->> 'information_b')::DOUBLE AS information_b,
    content ->> 'removed' AS removed
FROM diagnostics
WHERE name = 'correlated_pairs';

COMMENT ON VIEW correlated_pairs IS 'The pairs of inputs that `lgbm-ensemble` found correlated in each fit, up to the 200 strongest.';
COMMENT ON COLUMN correlated_pairs.marker_a IS 'One input of the pair.';
COMMENT ON COLUMN correlated_pairs.marker_b IS 'The other input.';
COMMENT ON COLUMN correlated_pairs.correlation IS 'Pearson''s correlation on the training rows.';
COMMENT ON COLUMN correlated_pairs.information_a IS 'The mutual information of `marker_a` with the outcome, in nats.';
COMMENT ON COLUMN correlated_pairs.information_b IS 'The same for `marker_b`.';
COMMENT ON COLUMN correlated_pairs.removed IS 'The less informative of the two, which was removed.';
