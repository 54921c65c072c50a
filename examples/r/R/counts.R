# Describes matrices and objects for src/counts.hpp, without copying their values. The library then
# chooses the layer, the depth and the kinds of features, as it does for a file.

is_path <- function(x) is.character(x) && length(x) == 1 && is.null(dim(x))

describe_counts <- function(x, assay = NULL, layer = NULL, argument = "counts") {
  if (inherits(x, "Seurat")) return(describe_seurat(x, assay, layer))
  if (inherits(x, "SummarizedExperiment")) return(describe_experiment(x, layer))
  if (length(dim(x)) != 2) {
    fail(paste0(
      "`", argument, "` must be a matrix of genes by cells, a Seurat object, a ",
      "SingleCellExperiment or a path, and is of class ", class(x)[1]
    ))
  }
  name <- if (argument == "counts") "the counts" else paste0("`", argument, "`")
  x <- readable_matrix(x, name)
  list(
    name = name, bare = TRUE, cell_count = ncol(x), genes = describe_axis(rownames(x)),
    cells = describe_axis(colnames(x)), layers = list(counts = list(describe_block(x, name)))
  )
}

is_read_in_place <- function(x) inherits(x, "dgCMatrix") || (is.matrix(x) && is.numeric(x))

readable_matrix <- function(x, name) {
  if (is.data.frame(x)) x <- as.matrix(x)
  if (is_read_in_place(x)) return(x)
  if (is.matrix(x)) {
    fail(paste0(
      name, ": the values are of type ", typeof(x), "; give numbers, with the genes' names as ",
      "row names"
    ))
  }
  if (!inherits(x, "Matrix")) return(methods::as(x, "dgCMatrix"))
  methods::as(methods::as(methods::as(x, "CsparseMatrix"), "generalMatrix"), "dMatrix")
}

# `genes` and `cells` are the matrix's positions in its object, if it does not fill that.
describe_block <- function(x, name, genes = NULL, cells = NULL) {
  x <- readable_matrix(x, name)
  if (is.integer(x) && anyNA(x)) fail(paste0(name, ": some counts are NA; give 0 for none"))
  arrays <- if (is.matrix(x)) {
    list(values = x)
  } else {
    list(values = x@x, offsets = x@p, positions = x@i)
  }
  c(arrays, list(size = dim(x), genes = genes, cells = cells))
}

# Matrices of other classes, such as those on disk, must be converted to be read. So they are left
# out where they cannot be the ones to read.
layers_to_offer <- function(in_place, layer) {
  wanted <- if (is.null(layer)) "counts" else layer
  names(in_place)[in_place | names(in_place) %in% wanted | !any(names(in_place) %in% wanted)]
}

describe_axis <- function(names, table = NULL) {
  if (anyNA(names)) fail("some genes or cells are named NA; give each a name")
  columns <- Filter(function(x) is.atomic(x) && is.null(dim(x)), as.list(table))
  list(names = names, columns = lapply(columns, plain_column))
}

plain_column <- function(x) {
  plain <- is.factor(x) || (!is.object(x) && (is.numeric(x) || is.logical(x)))
  if (plain) x else as.character(x)
}

# Its rows are matched by their names or by a column `cell`, or else taken in order.
describe_cell_table <- function(table) {
  table <- as.data.frame(table, optional = TRUE)
  names <- attr(table, "row.names")
  if (!is.character(names)) names <- if (!is.null(table[["cell"]])) as.character(table[["cell"]])
  describe_axis(names, table)
}
