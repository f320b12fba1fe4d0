CREATE VIEW selection_rounds AS
SELECT
    study,
    model,
    subgroup,
    repeat,
    fold,
    (content ->> 'round')::INTEGER AS round,
    (content ->> 'rank')::INTEGER AS rank,
    content ->> 'marker' AS marker,
    (content ->> 'gain')::DOUBLE AS gain
FROM diagnostics
WHERE name = 'selection_rounds';

COMMENT ON VIEW selection_rounds IS 'The top inputs of each XGBoost selection round of `lgbm-ensemble`.';
COMMENT ON COLUMN selection_rounds.round IS 'The round, from 1. The weakest fifth of the inputs leaves after each.';
COMMENT ON COLUMN selection_rounds.rank IS 'The input''s place in the round, from 1.';
COMMENT ON COLUMN selection_rounds.gain IS 'XGBoost''s mean gain per split on this input.';
