# Arguments: a correlation matrix, the penalty, and the number of repeats. The diagonal is free.
correlation <- read_npy(arguments[1])
penalty <- as.numeric(arguments[2]) * (1 - diag(nrow(correlation)))
for (i in seq_len(as.integer(arguments[3]))) {
  precision <- timed(glassoFast::glassoFast(correlation, penalty))$wi
}
log_determinant <- as.numeric(determinant(precision)$modulus)
report("objective", sum(correlation * precision + penalty * abs(precision)) - log_determinant)
report("edges", sum(precision[upper.tri(precision)] != 0))
