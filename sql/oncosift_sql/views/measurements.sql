CREATE VIEW measurements AS
SELECT
    cohort,
    sample_id,
    marker,
    value,
    unit,
    CASE cells.censoring WHEN -1 THEN 'below' WHEN 1 THEN 'above' END AS censoring
FROM cells
JOIN cohorts USING (cohort_number)
JOIN samples USING (cohort, row_number)
JOIN markers USING (cohort, marker_number);

COMMENT ON VIEW measurements IS 'One row per sample and marker. A missing result has no row.';
COMMENT ON COLUMN measurements.value IS 'The result, or the limit of a censored one. Null where the file gives no limit.';
COMMENT ON COLUMN measurements.unit IS 'The marker''s unit, where one is known.';
COMMENT ON COLUMN measurements.censoring IS '`below` or `above` a limit of detection, else null.';
