CREATE VIEW subset_tests AS
SELECT
    study,
    subgroup,
    content ->> 'test' AS test,
    (content -> 'size')::INTEGER AS size,
    (content -> 'versus_size')::INTEGER AS versus_size,
    (content -> 'statistic')::DOUBLE AS statistic,
    (content -> 'p_value')::DOUBLE AS p_value,
    (content -> 'involves_chosen')::BOOLEAN AS involves_chosen
FROM diagnostics
WHERE name = 'subset_tests'
ORDER BY study, subgroup, position;

COMMENT ON VIEW subset_tests IS 'Tests between the best subsets of each size, as published. They overstate the evidence: resplits of one cohort are not independent.';
COMMENT ON COLUMN subset_tests.test IS '`ANOVA` or `Tukey`.';
COMMENT ON COLUMN subset_tests.size IS 'The size of one subset in Tukey''s test.';
COMMENT ON COLUMN subset_tests.versus_size IS 'The size of the other.';
COMMENT ON COLUMN subset_tests.statistic IS 'F, or the difference in mean Youden index.';
COMMENT ON COLUMN subset_tests.p_value IS 'Too small, because it counts resplits as independent.';
COMMENT ON COLUMN subset_tests.involves_chosen IS 'Whether one of the two is the chosen subset.';
