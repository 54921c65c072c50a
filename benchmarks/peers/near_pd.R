# Argument: a symmetric matrix.
input <- read_npy(arguments[1])
nearest <- timed(Matrix::nearPD(input, corr = TRUE))
report("distance", nearest$normF)
report("eigendecompositions", nearest$iterations)
