# `earlier` is the name of the setting that takes an earlier result.
run_workflow <- function(workflow, settings, quiet, earlier = NULL) {
  request <- list(workflow = workflow, settings = named_settings(settings))
  request <- take_objects(take_earlier(take_counts(request), earlier))
  if (isFALSE(quiet)) tell_once_of_slow_blas()
  collect_old_results()
  plain <- call_library("run_workflow", request, quiet)
  uncollected$bytes <- uncollected$bytes + matrix_bytes(plain)
  counts <- request[["counts"]]
  origin <- if (workflow == "correlate") new_origin(counts, request[["columns"]])
  result <- new_result(plain, origin)
  if (is.null(counts)) counts <- request[["origin_counts"]]
  attr(result, "record")$cell_count <- counts$cell_count
  attr(result, "record")$gene_map <- request$settings[["gene_map"]]
  result
}

take_counts <- function(request) {
  counts <- request$settings[["counts"]]
  assay <- request$settings[["assay"]]
  request$settings[["assay"]] <- NULL
  if (!is.null(assay) && !inherits(counts, "Seurat")) {
    fail_setting("`assay` is for a Seurat object as `counts`; `layer` chooses among other matrices")
  }
  if (is.null(counts) || is_path(counts)) return(request)
  request$counts <- describe_counts(counts, assay, request$settings[["layer"]])
  request$settings[["counts"]] <- NULL
  request
}

take_earlier <- function(request, name) {
  value <- if (!is.null(name)) request$settings[[name]]
  if (is.null(value) || is_path(value)) return(request)
  if (inherits(value, "scena_result")) {
    request <- with_result(request, value, name)
  } else if (name == "modules") {
    if (is.list(value)) return(request)
    fail("`modules` must be a result of modules, a named list of gene sets or a path")
  } else {
    request$matrix <- square_matrix(value, name)
    request$matrix_genes <- matrix_genes(request$matrix, name)
  }
  request$settings[[name]] <- NULL
  request
}

with_result <- function(request, result, argument) {
  if (!is.null(result[["groups"]]) && !request$workflow %in% c("modules", "network", "query")) {
    fail(sprintf(
      "`%s` holds one result for each group; pass one, such as `%s$groups[[%s]]`",
      argument, argument, deparse(names(result[["groups"]])[1])
    ))
  }
  origin <- attr(result, "origin")
  request$result <- plain_result(result)
  request$origin_counts <- origin_counts(origin, request[["counts"]])
  request$origin_columns <- origin$columns
  request
}

square_matrix <- function(x, argument) {
  if (isS4(x) && !inherits(x, "Matrix") || length(dim(x)) != 2 || nrow(x) != ncol(x)) {
    fail(paste0(
      "`", argument, "` must be a result of correlate, a square matrix of genes or a path"
    ))
  }
  double_matrix(x)
}

matrix_genes <- function(x, argument) {
  if (is.null(rownames(x))) return(colnames(x))
  if (is.null(colnames(x)) || identical(rownames(x), colnames(x))) return(rownames(x))
  fail(paste0("the rows and the columns of `", argument, "` must name the same genes, in order"))
}

# R's collector does not see the floats of results, so it would let unused ones pile up.
uncollected <- list2env(list(bytes = 0))

matrix_bytes <- function(plain) {
  sum(4 * lengths(plain$matrices), vapply(plain$parts, matrix_bytes, 0))
}

collect_old_results <- function() {
  if (uncollected$bytes < 2^29) return()
  uncollected$bytes <- 0
  gc()
}
