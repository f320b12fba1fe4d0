# pROC's stratified bootstrap of the sensitivity at 99% specificity, its resamples shared between the cores.
suppressMessages(library(pROC))
cores <- max(1, length(parallel::mcaffinity()))
start <- Sys.time()
data <- read.csv(commandArgs(TRUE)[1])
curve <- roc(data$is_case, data$score, levels = c(0, 1), direction = "<")
parts <- parallel::mclapply(seq_len(cores), function(part) {
  ci.se(curve, specificities = 0.99, boot.n = ceiling(2000 / cores), progress = "none")[1, ]
}, mc.cores = cores)
bounds <- Reduce(`+`, parts) / cores
seconds <- as.numeric(Sys.time() - start, units = "secs")
cat(sprintf('{"seconds": %f, "value": [%f, %f, %f]}\n', seconds, bounds[2], bounds[1], bounds[3]))
