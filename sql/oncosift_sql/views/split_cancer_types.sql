CREATE VIEW split_cancer_types AS
SELECT
    study,
    subgroup,
    content ->> 'cancer_type' AS cancer_type,
    (content -> 'train_count')::INTEGER AS train_count,
    (content -> 'train_cancers')::INTEGER AS train_cancers,
    (content -> 'test_count')::INTEGER AS test_count,
    (content -> 'test_cancers')::INTEGER AS test_cancers,
    (content -> 'p_value')::DOUBLE AS p_value
FROM diagnostics
WHERE name = 'split_cancer_types'
ORDER BY study, subgroup, position;

COMMENT ON VIEW split_cancer_types IS 'Cancer types in the training rows against the held-out rows (Wang''s Table 2).';
COMMENT ON COLUMN split_cancer_types.cancer_type IS 'The type.';
COMMENT ON COLUMN split_cancer_types.train_count IS 'Training cancers of this type.';
COMMENT ON COLUMN split_cancer_types.train_cancers IS 'All training cancers.';
COMMENT ON COLUMN split_cancer_types.test_count IS 'Held-out cancers of this type.';
COMMENT ON COLUMN split_cancer_types.test_cancers IS 'All held-out cancers.';
COMMENT ON COLUMN split_cancer_types.p_value IS 'From Fisher''s exact test.';
