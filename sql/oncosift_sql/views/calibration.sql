CREATE VIEW calibration AS
-- Equal risks share a rank, and so a bin.
WITH ranked AS (
    SELECT
        study,
        model,
        is_case,
        cohort_risk,
        1 + (10 * (rank() OVER by_risk - 1)) // count(*) OVER whole AS bin,
        count(DISTINCT repeat) OVER whole AS repeats
    FROM risks
    WINDOW whole AS (PARTITION BY study, model), by_risk AS (PARTITION BY study, model ORDER BY risk)
)

SELECT
    study,
    model,
    bin,
    count(*) / repeats AS samples,
    avg(cohort_risk) AS predicted,
    avg(is_case::INTEGER) AS observed
FROM ranked
GROUP BY study, model, bin, repeats
ORDER BY study, model, bin;

COMMENT ON VIEW calibration IS 'Predicted against observed risk in tenths of the held-out samples, at their own share of cases.';
COMMENT ON COLUMN calibration.bin IS 'The tenth, from 1 for the lowest risks. Ties can leave one out.';
COMMENT ON COLUMN calibration.samples IS 'How many samples it holds, as a mean over repeats.';
COMMENT ON COLUMN calibration.predicted IS 'Their mean risk.';
COMMENT ON COLUMN calibration.observed IS 'The share of them that are cases.';
