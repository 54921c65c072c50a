# What the tests share: a small study, and functions that keep quiet.

drawn <- scena::simulate_counts(120, 900, density = 0.5, donors = 3)
counts <- drawn$counts
cells <- drawn$cells

quietly <- function(workflow) function(...) workflow(..., quiet = TRUE)
correlate <- quietly(scena::correlate)
compare <- quietly(scena::compare)
modules <- quietly(scena::modules)
score <- quietly(scena::score)
network <- quietly(scena::network)
impute <- quietly(scena::impute)
cluster <- quietly(scena::cluster)
nearest <- quietly(scena::nearest)
partners <- quietly(scena::partners)

notes_of <- function(result) paste(result$summary$notes, collapse = "\n")

# How far R's heap grew while `work` was evaluated.
megabytes_taken <- function(work) {
  before <- gc(reset = TRUE)["Vcells", "used"]
  force(work)
  (gc()["Vcells", "max used"] - before) * 8 / 2^20
}
