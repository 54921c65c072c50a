if (!requireNamespace("SingleCellExperiment", quietly = TRUE)) {
  exit_file("SingleCellExperiment is not installed")
}
source("support.R", local = TRUE)
experiment <- SingleCellExperiment::SingleCellExperiment
row_data <- SummarizedExperiment::rowData

object <- experiment(list(logcounts = log1p(counts), counts = counts), colData = cells)
expected <- correlate(counts, covariates = "donor", cells = cells)$correlation
fit <- correlate(object, covariates = "donor")
expect_identical(fit$correlation, expected)
expect_error(correlate(object, layer = "raw"), "has no layer", class = "scena_input_error")
delayed <- experiment(list(counts = DelayedArray::DelayedArray(counts)), colData = cells)
expect_identical(correlate(delayed, covariates = "donor")$correlation, expected)

found <- modules(fit)
scored <- add_result(object, found)
expect_identical(scored$module1, found$scores$module1)
expect_identical(row_data(scored)$module, found$modules$module)
expect_error(add_result(scored, found), "overwrite", class = "scena_input_error")
expect_identical(add_result(object[, 900:1], found)$module1, rev(found$scores$module1))

clusters <- cluster(object)
clustered <- add_result(object, clusters)
expect_identical(clustered$cluster, factor(clusters$clusters$cluster))
expect_identical(SingleCellExperiment::reducedDim(clustered, "scena"), clusters$scores)

filled <- impute(object)
expect_identical(SummarizedExperiment::assay(add_result(object, filled), "imputed"), filled$imputed)
few <- impute(object, genes = 50)
beside <- SingleCellExperiment::altExp(add_result(object, few), "imputed")
expect_identical(SummarizedExperiment::assay(beside), few$imputed)

# As DropletUtils reads a 10x folder: ids, symbols and types in rowData, and no names of cells.
tenx <- experiment(list(counts = counts), rowData = data.frame(
  Symbol = paste0("GENE", 1:120, "A"),
  Type = rep(c("Antibody Capture", "Gene Expression"), c(5, 115))
))
dimnames(tenx) <- list(sprintf("ENSG%011d", 1:120), NULL)
fit <- correlate(tenx)
expect_identical(fit$genes, row_data(tenx)$Symbol[-(1:5)])
found <- modules(fit)
scored <- add_result(tenx, found)
expect_identical(row_data(scored)$module, c(rep(NA, 5), found$modules$module))
expect_identical(scored$module1, found$scores$module1)
expect_error(add_result(tenx[, 1:500], found), "no names", class = "scena_input_error")
expect_identical(
  rownames(SingleCellExperiment::altExp(add_result(tenx, impute(tenx)))), rownames(tenx)[-(1:5)]
)
