CREATE VIEW origin_ranks AS
SELECT
    study,
    model,
    repeat,
    sample_id,
    cancer_type,
    row_number() OVER (
        PARTITION BY study, model, repeat, sample_id ORDER BY probability DESC, cancer_type
    ) AS place
FROM origin_predictions
WHERE probability > 0;

COMMENT ON VIEW origin_ranks IS 'Each held-out case''s possible cancer types, likeliest first. Ties go by name.';
COMMENT ON COLUMN origin_ranks.cancer_type IS 'The candidate type.';
COMMENT ON COLUMN origin_ranks.place IS 'Its place, from 1.';
