# Argument: counts as CSV.
logs <- log1p(as.matrix(read.csv(arguments[1], row.names = 1)))
timed(capture.output(imputed <- DrImpute::DrImpute(logs)))
report("mean", signif(mean(imputed), 6))
