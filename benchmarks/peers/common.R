# What the peers' scripts share. They print `name=value` lines, as the library's jobs do.

arguments <- commandArgs(trailingOnly = TRUE)

report <- function(name, value) cat(name, "=", format(value, digits = 8, scientific = FALSE), "\n", sep = "")

# Evaluates the part that counts, and returns its value. If called again, the fastest counts.
timed <- function(work) {
  invisible(gc())
  start <- Sys.time()
  force(work)
  report("seconds", as.numeric(Sys.time() - start, units = "secs"))
  invisible(work)
}

# A float32 matrix from a .npy file that is symmetric or in Fortran order.
read_npy <- function(path) {
  input <- file(path, "rb")
  on.exit(close(input))
  readBin(input, "raw", 8)
  header <- readChar(input, readBin(input, "integer", size = 2))
  shape <- as.integer(strsplit(sub(".*\\((.*)\\).*", "\\1", header), ",")[[1]])
  matrix(readBin(input, "numeric", prod(shape), size = 4), shape[1])
}
