# Arguments: a Matrix Market file, and the number of repeats.
library(Matrix)
for (i in seq_len(as.integer(arguments[2]))) counts <- timed(readMM(arguments[1]))
report("total", sum(counts))
