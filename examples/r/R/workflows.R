correlate <- function(counts, genes = NULL, covariates = NULL, group_by = NULL, ...,
                      quiet = FALSE) {
  settings <- list(counts = counts, genes = genes, covariates = covariates, group_by = group_by)
  run_workflow("correlate", c(settings, list(...)), quiet)
}

compare <- function(counts, condition, replicates = NULL, group_by = NULL, genes = NULL, ...,
                    quiet = FALSE) {
  settings <- list(
    counts = counts, condition = condition, replicates = replicates, group_by = group_by,
    genes = genes
  )
  run_workflow("compare", c(settings, list(...)), quiet)
}

modules <- function(estimate, counts = NULL, labels = NULL, ..., quiet = FALSE) {
  settings <- list(estimate = estimate, counts = counts, labels = labels, ...)
  run_workflow("modules", settings, quiet, earlier = "estimate")
}

score <- function(modules, counts, labels = NULL, ..., quiet = FALSE) {
  settings <- list(modules = modules, counts = counts, labels = labels, ...)
  run_workflow("score", settings, quiet, earlier = "modules")
}

regulons <- function(estimate, network = NULL, counts = NULL, labels = NULL, ..., quiet = FALSE) {
  settings <- list(estimate = estimate, network = network, counts = counts, labels = labels, ...)
  run_workflow("regulons", settings, quiet, earlier = "estimate")
}

network <- function(estimate, ..., quiet = FALSE) {
  run_workflow("network", list(estimate = estimate, ...), quiet, earlier = "estimate")
}

impute <- function(counts, method = NULL, genes = NULL, ..., quiet = FALSE) {
  run_workflow("impute", list(counts = counts, method = method, genes = genes, ...), quiet)
}

cluster <- function(counts, clusters = NULL, correlation = NULL, ..., quiet = FALSE) {
  settings <- list(counts = counts, clusters = clusters, correlation = correlation, ...)
  run_workflow("cluster", settings, quiet, earlier = "correlation")
}

nearest <- function(matrix, ..., quiet = FALSE) {
  run_workflow("nearest", list(matrix = matrix, ...), quiet, earlier = "matrix")
}

partners <- function(estimate, genes, top = NULL, sign = NULL, ..., quiet = FALSE) {
  settings <- list(estimate = estimate, genes = genes, top = top, sign = sign, ...)
  found <- run_workflow("query", settings, quiet, earlier = "estimate")$partners
  if (!any(nzchar(found$group))) found$group <- NULL
  found
}
