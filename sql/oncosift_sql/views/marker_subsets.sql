CREATE VIEW marker_subsets AS
SELECT
    study,
    subgroup,
    (content -> 'size')::INTEGER AS size,
    (content -> 'markers')::VARCHAR[] AS markers,
    (content -> 'youden')::DOUBLE AS youden,
    (content -> 'youden_sd')::DOUBLE AS youden_sd,
    (content -> 'is_best_of_size')::BOOLEAN AS is_best_of_size,
    (content -> 'is_chosen')::BOOLEAN AS is_chosen
FROM diagnostics
WHERE name = 'marker_subsets'
ORDER BY study, subgroup, position;

COMMENT ON VIEW marker_subsets IS 'Every subset of a group''s markers, tried on 100 resplits of everyone (Wang''s Figure 1).';
COMMENT ON COLUMN marker_subsets.size IS 'The number of markers.';
COMMENT ON COLUMN marker_subsets.markers IS 'The markers.';
COMMENT ON COLUMN marker_subsets.youden IS 'The mean Youden index of a logistic regression.';
COMMENT ON COLUMN marker_subsets.youden_sd IS 'Its standard deviation over the resplits.';
COMMENT ON COLUMN marker_subsets.is_best_of_size IS 'Whether no subset of this size did better.';
COMMENT ON COLUMN marker_subsets.is_chosen IS 'Whether it did best of all.';
