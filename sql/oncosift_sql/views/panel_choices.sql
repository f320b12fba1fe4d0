CREATE VIEW panel_choices AS
WITH panels AS (
    SELECT study, model, markers, count(*) OVER (PARTITION BY study, model) AS folds FROM fold_panels
),

choices AS (
    SELECT study, model, folds, unnest(markers) AS marker FROM panels
)

SELECT study, model, marker, count(*) / folds AS share
FROM choices
GROUP BY study, model, marker, folds
ORDER BY study, model, share DESC, marker;

COMMENT ON VIEW panel_choices IS 'How often the panel search chose each marker. One that it never chose has no row.';
COMMENT ON COLUMN panel_choices.share IS 'The share of the outer folds whose search chose the marker.';
