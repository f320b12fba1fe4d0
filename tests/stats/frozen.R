# Writes simulated.csv and frozen.json: simulated scores, and what R makes of them. Run it in this folder.
library(pROC)
set.seed(1)
case <- rbinom(120, 1, 0.4)
shared <- rnorm(120)
scores <- data.frame(
  case = case,
  smooth = round(shared + rnorm(120) + 1.8 * case, 5),
  tied = round(shared + rnorm(120) + 1.1 * case),
  reversed = round(rnorm(120) - 0.7 * case, 1)
)
write.csv(scores, "simulated.csv", row.names = FALSE)

curve <- function(name) roc(case, scores[[name]], levels = 0:1, direction = "<")
line <- function(name, x) sprintf('  "%s": [%s]', name, paste(sprintf("%.15g", x), collapse = ", "))
targets <- c(0.5, 0.8, 0.9, 0.95, 0.99)
lines <- c()
for (name in names(scores)[-1]) {
  points <- curve(name)
  test <- roc.test(points, curve(if (name == "smooth") "tied" else "smooth"), method = "delong")
  lines <- c(
    lines,
    line(paste(name, "auc"), ci.auc(points)[c(2, 1, 3)]),
    line(paste(name, "partial"), sapply(targets, function(s) auc(points, partial.auc = c(1, s)))),
    line(paste(name, "sensitivity"), sapply(targets, function(s) max(points$sensitivities[points$specificities >= s - 1e-12]))),
    line(paste(name, "test"), c(test$statistic, test$p.value, test$conf.int))
  )
}
logits <- scores$smooth - 1
tight <- glm.control(epsilon = 1e-14)
lines <- c(
  lines,
  line("slope", coef(glm(case ~ logits, binomial, control = tight))[2]),
  line("intercept", coef(glm(case ~ offset(logits), binomial, control = tight))),
  line("mcnemar 4 against 13", binom.test(4, 17)$p.value)
)
writeLines(c("{", paste(lines, collapse = ",\n"), "}"), "frozen.json")
