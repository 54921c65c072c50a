# Argument: a CSV of counts, genes in rows.
logs <- t(log2(1 + as.matrix(read.csv(arguments[1], row.names = 1))))
logs[logs == 0] <- NA
result <- timed(suppressWarnings(cor(logs, use = "pairwise.complete.obs")))
report("mean_square", mean(replace(result, is.na(result), 0)[upper.tri(result)]^2))
