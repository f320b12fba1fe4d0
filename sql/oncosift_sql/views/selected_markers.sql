CREATE VIEW selected_markers AS
SELECT
    study,
    model,
    subgroup,
    repeat,
    fold,
    content ->> 'marker' AS marker
FROM diagnostics
WHERE name = 'selected_markers';

COMMENT ON VIEW selected_markers IS 'The inputs that each fit kept, for the models that select.';
