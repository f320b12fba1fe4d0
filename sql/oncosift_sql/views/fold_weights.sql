CREATE VIEW fold_weights AS
SELECT
    study,
    model,
    subgroup,
    repeat,
    fold,
    (content ->> 'member')::INTEGER AS member,
    (content ->> 'balanced_accuracy')::DOUBLE AS balanced_accuracy,
    (content ->> 'weight')::DOUBLE AS weight
FROM diagnostics
WHERE name = 'fold_weights';

COMMENT ON VIEW fold_weights IS 'The members of each `lgbm-ensemble` fit, and their weights in its average.';
COMMENT ON COLUMN fold_weights.member IS 'The member, from 1.';
COMMENT ON COLUMN fold_weights.balanced_accuracy IS 'On the training rows that this member did not see.';
COMMENT ON COLUMN fold_weights.weight IS 'The member''s share of the average. A fit''s weights add up to 1.';
