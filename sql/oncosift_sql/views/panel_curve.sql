CREATE VIEW panel_curve AS
WITH points AS (
    SELECT
        study,
        model,
        position,
        content ->> 'kind' AS kind,
        (content -> 'bound')::DOUBLE AS bound,
        (content -> 'cost')::DOUBLE AS cost,
        (content -> 'hours')::DOUBLE AS hours,
        (content -> 'loss')::DOUBLE AS loss,
        (content -> 'loss_high')::DOUBLE AS loss_high,
        (content -> 'is_recommended')::BOOLEAN AS is_recommended
    FROM diagnostics
    WHERE name = 'panel_curve'
),

figures AS (
    SELECT
        study,
        model,
        max(value) FILTER (metric = 'sensitivity_at_specificity') AS sensitivity,
        max(low) FILTER (metric = 'sensitivity_at_specificity') AS low,
        max(high) FILTER (metric = 'sensitivity_at_specificity') AS high,
        max(value) FILTER (metric = 'sensitivity') AS locked_sensitivity,
        max(value) FILTER (metric = 'specificity') AS locked_specificity,
        max(value) FILTER (metric = 'auc') AS auc
    FROM metrics
    WHERE subgroup = 'all'
    GROUP BY study, model
)

SELECT
    study, model, points.kind, bound,
    markers,
    len(markers)::INTEGER AS size,
    cost, hours,
    sensitivity, low, high,
    locked_sensitivity, locked_specificity, auc,
    loss, loss_high, is_recommended,
    is_simulated
FROM points
JOIN figures USING (study, model)
JOIN study_models USING (study, model)
JOIN studies USING (study)
ORDER BY study, position;

COMMENT ON VIEW panel_curve IS 'The best panel within each size and each price. The figures come from repeating the search inside every fold.';
COMMENT ON COLUMN panel_curve.kind IS '`size` or `cost`: what `bound` limits. The model `all-markers` ends the size curve.';
COMMENT ON COLUMN panel_curve.bound IS 'The most markers, or the highest price, that the search was allowed.';
COMMENT ON COLUMN panel_curve.markers IS 'The panel that the search chose on all samples.';
COMMENT ON COLUMN panel_curve.size IS 'Its number of markers.';
COMMENT ON COLUMN panel_curve.cost IS 'Its summed price. The omega score is unpriced unless a price list names it.';
COMMENT ON COLUMN panel_curve.hours IS 'Its summed assay time.';
COMMENT ON COLUMN panel_curve.sensitivity IS 'Sensitivity at the target specificity, read off the held-out ROC curve.';
COMMENT ON COLUMN panel_curve.low IS 'Its lower 95% bound.';
COMMENT ON COLUMN panel_curve.high IS 'Its upper 95% bound.';
COMMENT ON COLUMN panel_curve.locked_sensitivity IS 'Held-out sensitivity at thresholds that were locked on training controls.';
COMMENT ON COLUMN panel_curve.locked_specificity IS 'The held-out specificity that those thresholds achieved.';
COMMENT ON COLUMN panel_curve.auc IS 'The area under the held-out ROC curve.';
COMMENT ON COLUMN panel_curve.loss IS 'How far `sensitivity` lies under that of the best panel.';
COMMENT ON COLUMN panel_curve.loss_high IS 'The upper 95% bound of the loss, from a paired bootstrap.';
COMMENT ON COLUMN panel_curve.is_recommended IS 'Whether it is the smallest panel with `loss_high` under the margin, or else the best. The choice looks at these held-out figures.';
COMMENT ON COLUMN panel_curve.is_simulated IS 'Whether the data is simulated.';
