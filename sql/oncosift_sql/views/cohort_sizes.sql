CREATE VIEW cohort_sizes AS
WITH sample_counts AS (
    SELECT
        cohort,
        count(*) AS samples,
        count(DISTINCT person_id) AS people,
        count(*) FILTER (is_case) AS cases,
        count(*) FILTER (NOT is_case) AS controls,
        count(DISTINCT batch) AS batches
    FROM samples
    GROUP BY cohort
),

marker_counts AS (
    SELECT cohort, count(*) AS markers
    FROM markers
    GROUP BY cohort
)

SELECT cohort, samples, people, cases, controls, markers, batches, is_simulated
FROM cohorts
JOIN sample_counts USING (cohort)
JOIN marker_counts USING (cohort);

COMMENT ON VIEW cohort_sizes IS 'One row per cohort, with how much it holds.';
COMMENT ON COLUMN cohort_sizes.samples IS 'The number of samples.';
COMMENT ON COLUMN cohort_sizes.people IS 'The number of people who gave them.';
COMMENT ON COLUMN cohort_sizes.cases IS 'The number of samples from cases.';
COMMENT ON COLUMN cohort_sizes.controls IS 'The number of samples from controls.';
COMMENT ON COLUMN cohort_sizes.markers IS 'The number of markers.';
COMMENT ON COLUMN cohort_sizes.batches IS 'The number of plates, runs or sites, named or inferred. 0 where none is known.';
COMMENT ON COLUMN cohort_sizes.is_simulated IS 'Whether the data is simulated.';
