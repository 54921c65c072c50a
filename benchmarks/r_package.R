# One workflow for jobs/r_package.py: Rscript r_package.R FOLDER WORKFLOW. It prints the call's
# seconds, and by how many bytes the process's peak rose above what it held before.

arguments <- commandArgs(trailingOnly = TRUE)
setwd(arguments[1])
workflow <- arguments[2]
invisible(loadNamespace("scena"))

if (workflow == "prepare") {
  # The same draws as `scena simulate`.
  study <- scena::simulate_counts(arguments[3], arguments[4], donors = 8)
  saveRDS(study[c("counts", "cells")], "study.rds", compress = FALSE)
  write.csv(sign(cor(t(as.matrix(study$counts[1:1000, 1:1000])) + diag(1000))), "broken.csv")
  quit()
}

study <- readRDS("study.rds")
counts <- study$counts
earlier <- switch(workflow,
  # Made here, so that the scores come from memory and not from the command's file.
  modules = scena::correlate(counts, cells = study$cells, quiet = TRUE),
  network = scena::load_result("correlate"),
  score = scena::load_result("modules"),
  nearest = as.matrix(read.csv("broken.csv", row.names = 1, check.names = FALSE))
)

status_bytes <- function(key) {
  line <- grep(key, readLines("/proc/self/status"), value = TRUE)
  1024 * as.numeric(gsub("\\D", "", line))
}

invisible(gc())
# Linux then counts the peak anew.
cat("5", file = "/proc/self/clear_refs")
before <- status_bytes("VmRSS")
start <- Sys.time()
result <- switch(workflow,
  correlate = scena::correlate(counts, cells = study$cells, quiet = TRUE),
  modules = scena::modules(earlier, quiet = TRUE),
  score = scena::score(earlier, counts, cells = study$cells, quiet = TRUE),
  network = scena::network(earlier, quiet = TRUE),
  compare = scena::compare(counts, "condition", "donor", cells = study$cells, quiet = TRUE),
  impute = scena::impute(counts, quiet = TRUE),
  cluster = scena::cluster(counts, quiet = TRUE),
  nearest = scena::nearest(earlier, quiet = TRUE)
)
cat(sprintf("seconds=%f\n", as.numeric(Sys.time() - start, units = "secs")))
cat(sprintf("peak_bytes=%.0f\n", status_bytes("VmHWM") - before))
