CREATE VIEW dealt_folds AS
WITH decks AS (
    -- Batches are dealt once for the whole study, people within each group.
    SELECT study, sample_id, unit, stratum, CASE held_out WHEN 'batch' THEN 'all' ELSE subgroup END AS deck
    FROM study_samples
    JOIN studies USING (study)
),

units AS (
    SELECT
        study, deck, unit,
        min(stratum) AS first_stratum,
        max(stratum) AS last_stratum,
        -- Dealing units of like size in turn keeps the folds even.
        length(bin(count(*))) AS size_class
    FROM decks
    GROUP BY study, deck, unit
),

deals AS (
    SELECT study, seed, folds, test_share, unnest(generate_series(1, repeats))::INTEGER AS repeat
    FROM studies
),

shuffled AS (
    -- MD5 gives the same order on every machine and DuckDB version.
    SELECT
        study, repeat, deck, unit, folds, test_share,
        row_number() OVER (
            PARTITION BY study, repeat, deck
            ORDER BY first_stratum, last_stratum, size_class, md5_number(seed || ':' || repeat || ':' || unit)
        ) AS position
    FROM units
    JOIN deals USING (study)
)

SELECT
    study,
    repeat,
    sample_id,
    position,
    CASE
        WHEN test_share IS NULL THEN (position - 1) % folds + 1
        WHEN floor(position * test_share + 0.5) > floor((position - 1) * test_share + 0.5) THEN 1
    END::INTEGER AS fold
FROM shuffled
JOIN decks USING (study, deck, unit);

COMMENT ON VIEW dealt_folds IS 'Deals stratified folds or a hold-out split. `splits` shows the deal that a study stored.';
COMMENT ON COLUMN dealt_folds.position IS 'The place of the sample''s person or batch in the shuffled, stratified order.';
COMMENT ON COLUMN dealt_folds.fold IS 'The fold that holds the sample out. Null if none does.';
