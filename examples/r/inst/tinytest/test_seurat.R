if (!requireNamespace("SeuratObject", quietly = TRUE)) exit_file("SeuratObject is not installed")
source("support.R", local = TRUE)

object <- SeuratObject::CreateSeuratObject(counts, meta.data = cells)
object <- SeuratObject::SetAssayData(object, "data", new.data = log1p(counts), assay = "RNA")
expected <- correlate(counts, covariates = "donor", cells = cells)$correlation
estimate <- function(...) correlate(..., covariates = "donor")$correlation

fit <- correlate(object, covariates = "donor")
expect_identical(fit$correlation, expected)
expect_true(grepl("the assay RNA: using `layer = \"counts\"`", notes_of(fit)))
expect_error(correlate(object, layer = "data"), "log-normalised", class = "scena_input_error")
expect_error(correlate(object, assay = "ADT"), "\"RNA\"", class = "scena_setting_error")
SeuratObject::Idents(object) <- "condition"
expect_equal(
  correlate(object, where = "ident=control")$summary$cells, sum(cells$condition == "control")
)

# An assay of version 4, and a default assay without counts.
other <- object
other[["old"]] <- SeuratObject::CreateAssayObject(counts)
other[["integrated"]] <- SeuratObject::CreateAssayObject(data = log1p(counts[1:50, ]))
expect_identical(estimate(other, assay = "old"), expected)
SeuratObject::DefaultAssay(other) <- "integrated"
expect_identical(estimate(other), expected)

# After SCTransform and merge(), only the models name the source of the corrected counts.
merged <- object
merged[["raw"]] <- SeuratObject::CreateAssayObject(counts)
merged[["RNA"]] <- SeuratObject::CreateAssayObject(counts[1:50, ])
merged[["SCT"]] <- SeuratObject::CreateAssayObject(round(counts / 2))
SeuratObject::DefaultAssay(merged) <- "SCT"
model <- structure(list(), umi.assay = "raw")
slot_name <- "SCTModel.list"
attr(merged@assays$SCT, slot_name) <- list(model1 = model, model1.1 = model)
expect_identical(estimate(merged), expected)
merged@assays$raw <- NULL
expect_error(estimate(merged), "SCTransform", class = "scena_setting_error")

found <- modules(fit, object)
scored <- add_result(object, found)
expect_identical(unname(scored$module1), found$scores$module1)
expect_identical(scored[["RNA"]][[]]$module, found$modules$module)
expect_error(add_result(scored, found), "overwrite", class = "scena_input_error")
expect_identical(add_result(scored, found, overwrite = TRUE)[[]], scored[[]])
expect_identical(unname(add_result(scored, found, "new_")$new_module2), found$scores$module2)
expect_error(add_result(object, fit), "must come from", class = "scena_input_error")
renamed <- SeuratObject::RenameCells(object, "other")
expect_error(add_result(renamed, found), "none of the result's cells", class = "scena_input_error")

# Cells that the result lacks get NA.
some <- cluster(object, where = list(condition = "control"))
clustered <- add_result(object, some)
expect_identical(unname(is.na(clustered$cluster)), cells$condition != "control")
expect_identical(unname(clustered$cluster[some$clusters$cell]), factor(some$clusters$cluster))
expect_equivalent(SeuratObject::Embeddings(clustered, "scena")[some$clusters$cell, ], some$scores)

filled <- impute(object, genes = 50)
with_values <- add_result(add_result(object, filled), filled, overwrite = TRUE)
expect_equal(as.matrix(SeuratObject::GetAssayData(with_values[["imputed"]])), filled$imputed)
expect_true(methods::validObject(with_values))

if (packageVersion("SeuratObject") < "5") exit_file("assays of version 5 need SeuratObject 5")

expect_inherits(object[["RNA"]], "Assay5")
apart <- object
apart[["RNA"]] <- split(object[["RNA"]], f = cells$label)
expect_true(length(SeuratObject::Layers(apart, search = "counts")) > 1)
expect_identical(estimate(apart), expected)
expect_equal(correlate(apart, layer = "counts.type1")$summary$cells, sum(cells$label == "type1"))

# Merged objects have a layer each, with genes of their own.
parts <- list(counts[-1, 1:400], counts[-(5:6), 401:900])
merged <- do.call(merge, lapply(parts, SeuratObject::CreateSeuratObject))
joined <- SeuratObject::LayerData(SeuratObject::JoinLayers(merged), "counts")
expect_identical(correlate(merged)$correlation, correlate(joined)$correlation)

large <- SeuratObject::CreateSeuratObject(scena::simulate_counts(400, 15000, density = 0.5)$counts)
expect_true(megabytes_taken(correlate(large, genes = 20)) < 400 * 15000 * 0.5 * 8 / 2^20 / 2)
