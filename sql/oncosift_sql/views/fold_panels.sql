CREATE VIEW fold_panels AS
SELECT
    study,
    model,
    repeat,
    fold,
    (content -> 'markers')::VARCHAR[] AS markers,
    (content -> 'cost')::DOUBLE AS cost
FROM diagnostics
WHERE name = 'fold_panels'
ORDER BY study, model, repeat, fold;

COMMENT ON VIEW fold_panels IS 'The panel that each outer fold''s search chose on its training rows.';
COMMENT ON COLUMN fold_panels.markers IS 'The markers.';
COMMENT ON COLUMN fold_panels.cost IS 'Their summed price.';
