# Simulates input.csv, and writes what the original R packages return for it.
# Run it in this directory. It writes the outputs of those packages that are installed:
# corpcor, Matrix, glassoFast and SAVER, all on CRAN and conda-forge.

write_matrix <- function(values, name, digits = 6, names = list(genes, genes)) {
  values <- signif(as.matrix(values), digits)
  dimnames(values) <- names
  utils::write.csv(values, paste0(name, ".csv"), quote = FALSE)
}
is_installed <- function(package) requireNamespace(package, quietly = TRUE)

set.seed(1)
genes <- paste0("gene", 1:30)
cells <- paste0("cell", 1:120)
activity <- matrix(stats::rnorm(3 * 120), 3)
log_means <- seq(-0.5, 2.5, length.out = 30) + 0.8 * activity[rep(1:3, 10), ] +
  stats::rnorm(30 * 120, sd = 0.3)
counts <- matrix(stats::rpois(30 * 120, exp(log_means)), 30, dimnames = list(genes, cells))
write_matrix(counts, "input", names = dimnames(counts))

logs <- t(log2(1 + counts))
pairwise <- stats::cor(replace(logs, logs == 0, NA), use = "pairwise.complete.obs")
write_matrix(pairwise, "pairwise_cor", 7)
if (is_installed("corpcor")) {
  write_matrix(stats::cov2cor(corpcor::cov.shrink(logs, verbose = FALSE)[, ]), "shrink_cor")
}
if (is_installed("Matrix")) {
  write_matrix(Matrix::nearPD(pairwise, corr = TRUE)$mat, "nearest_of_pairwise")
}
if (is_installed("glassoFast")) {
  fit <- glassoFast::glassoFast(stats::cor(logs), 0.2 * (1 - diag(30)), thr = 1e-9)
  write_matrix(fit$wi, "glasso_precision")
}
if (is_installed("SAVER")) {
  # SAVER 1.1.2 rejects a dense matrix under R 4.
  fit <- SAVER::saver(Matrix::Matrix(counts, sparse = TRUE), do.fast = FALSE)
  write_matrix(fit$estimate, "saver_estimate", 4, dimnames(counts))
}
