CREATE VIEW panel_costs AS
SELECT
    study,
    model,
    (content -> 'markers')::VARCHAR[] AS markers,
    (content -> 'cost')::DOUBLE AS cost,
    (content -> 'hours')::DOUBLE AS hours
FROM diagnostics
WHERE name = 'panel_costs'
ORDER BY study, model, position;

COMMENT ON VIEW panel_costs IS 'What the markers that a published fit kept would cost.';
COMMENT ON COLUMN panel_costs.markers IS 'The markers.';
COMMENT ON COLUMN panel_costs.cost IS 'Their summed price. The omega score is unpriced unless a price list names it.';
COMMENT ON COLUMN panel_costs.hours IS 'Their summed assay time.';
