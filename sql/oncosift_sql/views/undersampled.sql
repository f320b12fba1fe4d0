CREATE VIEW undersampled AS
SELECT study, repeat, fold, sample_id, 'train' AS role
FROM kept_samples;

COMMENT ON VIEW undersampled IS 'The training rows that a study with undersampling fitted on.';
COMMENT ON COLUMN undersampled.role IS 'Always `train`: held-out samples are never undersampled.';
