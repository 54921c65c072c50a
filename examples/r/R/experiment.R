# SingleCellExperiment, and any other SummarizedExperiment.

experiment_genes <- function(object) {
  describe_axis(rownames(object), SummarizedExperiment::rowData(object))
}

describe_experiment <- function(object, layer) {
  name <- "the experiment"
  matrices <- as.list(SummarizedExperiment::assays(object, withDimnames = FALSE))
  if (length(matrices) == 0) fail("the experiment has no assay; add one called counts")
  if (is.null(names(matrices))) names(matrices) <- paste0("assay", seq_along(matrices))
  offered <- layers_to_offer(vapply(matrices, is_read_in_place, NA), layer)
  list(
    name = name, bare = FALSE, cell_count = ncol(object), genes = experiment_genes(object),
    cells = describe_axis(colnames(object), SummarizedExperiment::colData(object)),
    layers = lapply(matrices[offered], function(x) list(describe_block(x, name)))
  )
}

# What add_result needs of an object.
experiment_target <- function(object) {
  list(
    genes = experiment_genes(object),
    cells = colnames(object),
    cell_count = ncol(object),
    taken = list(
      cell_column = names(SummarizedExperiment::colData(object)),
      gene_column = names(SummarizedExperiment::rowData(object)),
      reduction = SingleCellExperiment::reducedDimNames(object),
      assay = c(SummarizedExperiment::assayNames(object), SingleCellExperiment::altExpNames(object))
    ),
    cell_column = function(object, name, values) {
      object[[name]] <- values
      object
    },
    gene_column = function(object, name, values) {
      SummarizedExperiment::rowData(object)[[name]] <- values
      object
    },
    reduction = function(object, name, values) {
      SingleCellExperiment::reducedDim(object, name) <- values
      object
    },
    assay = function(object, name, values) {
      whole <- identical(rownames(values), rownames(object))
      SummarizedExperiment::assay(object, name) <- if (whole) values
      SingleCellExperiment::altExp(object, name) <- if (!whole) {
        SingleCellExperiment::SingleCellExperiment(list(imputed = values))
      }
      object
    }
  )
}
