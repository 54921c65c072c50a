# Writes the seconds that WGCNA's signed modules take, without reading, and then each gene's module.
arguments <- commandArgs(trailingOnly = TRUE)
suppressMessages(library(WGCNA))
counts <- as.matrix(read.csv(arguments[1], row.names = 1))
logs <- log1p(t(counts) / colSums(counts) * median(colSums(counts)))
seconds <- system.time(
  found <- blockwiseModules(logs, power = as.numeric(arguments[3]), networkType = "signed",
                            minModuleSize = 4, numericLabels = TRUE, nThreads = 2)
)[["elapsed"]]
writeLines(as.character(c(seconds, found$colors)), arguments[2])
