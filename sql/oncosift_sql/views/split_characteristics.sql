CREATE VIEW split_characteristics AS
SELECT
    study,
    subgroup,
    content ->> 'variable' AS variable,
    (content -> 'train_n')::INTEGER AS train_n,
    (content -> 'train_mean')::DOUBLE AS train_mean,
    (content -> 'train_median')::DOUBLE AS train_median,
    (content -> 'train_sd')::DOUBLE AS train_sd,
    (content -> 'test_n')::INTEGER AS test_n,
    (content -> 'test_mean')::DOUBLE AS test_mean,
    (content -> 'test_median')::DOUBLE AS test_median,
    (content -> 'test_sd')::DOUBLE AS test_sd,
    (content -> 'p_value')::DOUBLE AS p_value
FROM diagnostics
WHERE name = 'split_characteristics'
ORDER BY study, subgroup, position;

COMMENT ON VIEW split_characteristics IS 'Age and markers in the fitted training rows against the held-out rows (Wang''s Table 1).';
COMMENT ON COLUMN split_characteristics.variable IS '`age` or a marker.';
COMMENT ON COLUMN split_characteristics.train_n IS 'The number of results in the fitted training rows.';
COMMENT ON COLUMN split_characteristics.train_mean IS 'The mean in the fitted training rows.';
COMMENT ON COLUMN split_characteristics.train_median IS 'The median in the fitted training rows.';
COMMENT ON COLUMN split_characteristics.train_sd IS 'The standard deviation in the fitted training rows.';
COMMENT ON COLUMN split_characteristics.test_n IS 'The number of results in the held-out rows.';
COMMENT ON COLUMN split_characteristics.test_mean IS 'The mean in the held-out rows.';
COMMENT ON COLUMN split_characteristics.test_median IS 'The median in the held-out rows.';
COMMENT ON COLUMN split_characteristics.test_sd IS 'The standard deviation in the held-out rows.';
COMMENT ON COLUMN split_characteristics.p_value IS 'From Welch''s test.';
