CREATE VIEW net_benefit AS
-- Thresholds are whole thousandths, so risks can be counted by thousandth first.
WITH steps AS (
    SELECT step, step / 1000 AS threshold, step / (1000 - step) AS harm
    FROM range(1000) AS thousandths (step)
    WHERE step < 10 OR step % 10 = 0
),

counted AS (
    SELECT study, model, is_case, CASE WHEN risk > 0 THEN floor(risk * 1000 + 1e-9) END AS reached, sum(weight) AS weight
    FROM risks
    GROUP BY ALL
),

gains AS (
    SELECT *, weight * CASE WHEN is_case THEN 1 ELSE -harm END AS gain
    FROM counted
    CROSS JOIN steps
)

SELECT
    study,
    model,
    threshold,
    coalesce(sum(gain) FILTER (reached >= step), 0) / sum(weight) AS net_benefit,
    sum(gain) / sum(weight) AS treat_all
FROM gains
GROUP BY study, model, threshold
ORDER BY study, model, threshold;

COMMENT ON VIEW net_benefit IS 'Decision curves, at the stated prevalence or else at the study''s share of cases.';
COMMENT ON COLUMN net_benefit.threshold IS 'The risk at or above which a person is referred. A risk of 0 never is.';
COMMENT ON COLUMN net_benefit.net_benefit IS 'True positives per person, less false positives weighted by the threshold''s odds.';
COMMENT ON COLUMN net_benefit.treat_all IS 'The same if everyone is referred. Referring no one gives 0.';
