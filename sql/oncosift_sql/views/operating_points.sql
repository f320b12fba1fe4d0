CREATE VIEW operating_points AS
SELECT
    study,
    model,
    subgroup,
    max(value) FILTER (metric = 'sensitivity') AS sensitivity,
    max(low) FILTER (metric = 'sensitivity') AS sensitivity_low,
    max(high) FILTER (metric = 'sensitivity') AS sensitivity_high,
    max(value) FILTER (metric = 'specificity') AS specificity,
    max(low) FILTER (metric = 'specificity') AS specificity_low,
    max(high) FILTER (metric = 'specificity') AS specificity_high
FROM proportions
GROUP BY study, model, subgroup;

COMMENT ON VIEW operating_points IS 'Sensitivity and specificity side by side. The intervals take samples as independent; `metrics` does not.';
COMMENT ON COLUMN operating_points.sensitivity IS 'The share of cases called positive.';
COMMENT ON COLUMN operating_points.sensitivity_low IS 'Wilson''s lower 95% bound.';
COMMENT ON COLUMN operating_points.sensitivity_high IS 'Wilson''s upper 95% bound.';
COMMENT ON COLUMN operating_points.specificity IS 'The share of controls called negative.';
COMMENT ON COLUMN operating_points.specificity_low IS 'Wilson''s lower 95% bound.';
COMMENT ON COLUMN operating_points.specificity_high IS 'Wilson''s upper 95% bound.';
