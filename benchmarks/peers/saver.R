# Argument: counts as CSV. SAVER gets every core, as scena does.
counts <- Matrix::Matrix(as.matrix(read.csv(arguments[1], row.names = 1)), sparse = TRUE)
suppressMessages(library(SAVER))
set.seed(1)
invisible(capture.output(fit <- timed(saver(counts, ncores = parallel::detectCores())), type = "message"))
report("mean", signif(mean(fit$estimate), 6))
