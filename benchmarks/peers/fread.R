# Arguments: a CSV file, and the number of repeats. fread gets every core, as scena does.
data.table::setDTthreads(percent = 100)
for (i in seq_len(as.integer(arguments[2]))) {
  counts <- timed(data.table::fread(arguments[1], showProgress = FALSE))
}
report("total", sum(vapply(counts[, -1], sum, 0)))
