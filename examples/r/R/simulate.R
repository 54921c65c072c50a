simulate_counts <- function(genes = NULL, cells = NULL, ...) {
  settings <- named_settings(list(genes = genes, cells = cells, ...))
  drawn <- call_library(
    "simulate_counts", list(settings = Map(setting_texts, settings, names(settings)))
  )
  genes <- drawn$result$names$genes
  labels <- drawn$result$tables$labels
  list(
    counts = Matrix::sparseMatrix(
      i = drawn$positions, p = drawn$offsets, x = drawn$values, index1 = FALSE,
      dims = c(length(genes), length(labels$cell)), dimnames = list(genes, labels$cell)
    ),
    cells = data.frame(labels[-1], row.names = labels$cell),
    truth = named_matrix(drawn$result$matrices$truth, genes, genes)
  )
}
