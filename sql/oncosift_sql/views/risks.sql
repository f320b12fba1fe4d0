CREATE VIEW risks AS
WITH scored AS (
    SELECT
        study,
        model,
        repeat,
        sample_id,
        label = 'case' AS is_case,
        risk,
        avg((label = 'case')::INTEGER) OVER (PARTITION BY study, model, subgroup) AS share
    FROM predictions
    JOIN study_samples USING (study, sample_id)
    WHERE risk IS NOT NULL
),

weighted AS (
    SELECT
        scored.*,
        coalesce(prevalence, share) / share AS case_weight,
        (1 - coalesce(prevalence, share)) / (1 - share) AS control_weight
    FROM scored
    JOIN studies USING (study)
    WHERE share > 0 AND share < 1
)

SELECT
    study,
    model,
    repeat,
    sample_id,
    is_case,
    risk,
    risk / case_weight / (risk / case_weight + (1 - risk) / control_weight) AS cohort_risk,
    CASE WHEN is_case THEN case_weight ELSE control_weight END AS weight
FROM weighted;

COMMENT ON VIEW risks IS 'Held-out risks, with what carries them between the cohort and a stated prevalence.';
COMMENT ON COLUMN risks.is_case IS 'Whether the sample is in the class to detect.';
COMMENT ON COLUMN risks.risk IS 'The risk at the stated prevalence, or else at the study''s share of cases.';
COMMENT ON COLUMN risks.cohort_risk IS 'The risk at the scored samples'' share of cases, within each group of `--by`.';
COMMENT ON COLUMN risks.weight IS 'The weight that brings the share of cases to the stated prevalence, else 1.';
