CREATE VIEW regression_terms AS
SELECT
    study,
    subgroup,
    content ->> 'term' AS term,
    (content -> 'coefficient')::DOUBLE AS coefficient,
    (content -> 'standard_error')::DOUBLE AS standard_error,
    (content -> 'odds_ratio')::DOUBLE AS odds_ratio,
    (content -> 'low')::DOUBLE AS low,
    (content -> 'high')::DOUBLE AS high,
    (content -> 'p_value')::DOUBLE AS p_value
FROM diagnostics
WHERE name = 'regression_terms'
ORDER BY study, subgroup, position;

COMMENT ON VIEW regression_terms IS 'A logistic regression of the outcome on all markers, in everyone (Wang''s Tables 3 and 4).';
COMMENT ON COLUMN regression_terms.term IS 'A marker, or `constant`.';
COMMENT ON COLUMN regression_terms.coefficient IS 'Log odds per unit.';
COMMENT ON COLUMN regression_terms.standard_error IS 'The coefficient''s standard error.';
COMMENT ON COLUMN regression_terms.odds_ratio IS 'Per unit.';
COMMENT ON COLUMN regression_terms.low IS 'The odds ratio''s lower 95% bound.';
COMMENT ON COLUMN regression_terms.high IS 'Its upper 95% bound.';
COMMENT ON COLUMN regression_terms.p_value IS 'From Wald''s test.';
