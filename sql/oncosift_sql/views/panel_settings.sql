CREATE VIEW panel_settings AS
SELECT
    study,
    content ->> 'search' AS search,
    (content ->> 'budget')::DOUBLE AS budget,
    (content ->> 'size')::INTEGER AS size,
    (content -> 'include')::VARCHAR[] AS include,
    (content -> 'leave_out')::VARCHAR[] AS leave_out,
    (content -> 'margin')::DOUBLE AS margin,
    content -> 'prices' AS prices
FROM diagnostics
WHERE name = 'panel_settings';

COMMENT ON VIEW panel_settings IS 'What a panel search was asked for. With `studies.design`, it reproduces the search.';
COMMENT ON COLUMN panel_settings.search IS 'What compared the panels: the `model` or the `surrogate`.';
COMMENT ON COLUMN panel_settings.budget IS 'The most that a panel may cost, if the user set it.';
COMMENT ON COLUMN panel_settings.size IS 'The most markers in a panel, if the user set it.';
COMMENT ON COLUMN panel_settings.include IS 'The markers that every panel holds.';
COMMENT ON COLUMN panel_settings.leave_out IS 'The markers that no model used.';
COMMENT ON COLUMN panel_settings.margin IS 'The sensitivity that the recommended panel may lose against the best.';
COMMENT ON COLUMN panel_settings.prices IS 'The price list, in the form of its file.';
