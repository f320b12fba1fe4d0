CREATE VIEW subgroups AS
WITH facts AS (
    SELECT
        study,
        sample_id,
        label,
        nullif(study_samples.subgroup, 'all') AS fitted_in,
        'sex=' || sex AS its_sex,
        CASE WHEN label <> 'control' THEN 'cancer_type=' || cancer_type END AS its_type,
        CASE WHEN label <> 'control' THEN 'stage=' || stage END AS its_stage
    FROM study_samples
    JOIN studies USING (study)
    JOIN samples USING (cohort, sample_id)
),

candidates AS (
    SELECT
        study,
        sample_id,
        label,
        unnest([
            'all',
            fitted_in,
            nullif(its_sex, fitted_in),
            nullif(its_type, fitted_in),
            nullif(its_stage, fitted_in),
            fitted_in || ', ' || its_type,
            fitted_in || ', ' || its_stage
        ]) AS subgroup,
        unnest([NULL, NULL, NULL, 'all', 'all', fitted_in, fitted_in]) AS controls_from
    FROM facts
)

SELECT study, subgroup, sample_id, label, controls_from
FROM candidates
WHERE subgroup IS NOT NULL;

COMMENT ON VIEW subgroups IS 'One row per sample of a study and subgroup that it belongs to.';
COMMENT ON COLUMN subgroups.label IS 'The class to predict: `case`, `control` or a cancer type.';
COMMENT ON COLUMN subgroups.controls_from IS 'For a subgroup of cases alone, the subgroup whose controls its AUC is taken against.';
