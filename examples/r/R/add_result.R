add_result <- function(object, result, prefix = "", overwrite = FALSE, assay = NULL) {
  target <- if (inherits(object, "Seurat")) {
    seurat_target(object, assay)
  } else if (inherits(object, "SingleCellExperiment")) {
    experiment_target(object)
  } else {
    fail("`object` must be a Seurat object or a SingleCellExperiment")
  }
  if (!is_path(prefix) || is.na(prefix)) fail_setting("`prefix` is one string")
  if (!is.null(check_result(result)[["groups"]])) {
    fail("`result` holds one result for each group; pass one of its `groups`")
  }
  additions <- additions_of(result, target)
  for (kind in names(additions)) {
    names(additions[[kind]]) <- paste0(prefix, names(additions[[kind]]))
    taken <- intersect(names(additions[[kind]]), target$taken[[kind]])
    if (length(taken) > 0 && !isTRUE(overwrite)) {
      fail(paste0(
        "the object has ", toString(sQuote(taken, FALSE), 60), " already; give a `prefix`, or ",
        "replace them with `overwrite = TRUE`"
      ))
    }
    for (name in names(additions[[kind]])) {
      object <- target[[kind]](object, name, additions[[kind]][[name]])
    }
  }
  object
}

# By kind and name, in the order of the object's cells and genes.
additions_of <- function(result, target) {
  if (inherits(result, "scena_cluster")) {
    rows <- rows_of_cells(result, result$clusters$cell, target)
    scores <- result$scores[rows, , drop = FALSE]
    rownames(scores) <- target$cells
    levels <- result$clusters[-1]
    names(levels)[-1] <- sprintf("cluster_%s", names(levels)[-1])
    return(list(
      cell_column = lapply(levels, function(level) factor(level)[rows]),
      reduction = list(scena = scores)
    ))
  }
  if (inherits(result, "scena_impute")) {
    return(list(assay = list(imputed = imputed_for(result, target))))
  }
  if (!inherits(result, c("scena_modules", "scena_score", "scena_regulons"))) {
    fail("`result` must come from modules, score, regulons, cluster or impute")
  }
  score_additions(result, target)
}

score_additions <- function(result, target) {
  scores <- result[["scores"]]
  if (is.null(scores)) fail("this result has no scores; pass the object as `counts`")
  if (ncol(scores) < 2) fail("no module was found, so there is no score to add")
  rows <- rows_of_cells(result, scores$cell, target)
  additions <- list(cell_column = lapply(scores[-1], `[`, rows))
  if (inherits(result, "scena_regulons")) {
    # A column named like a gene would hide that gene from plots.
    names(additions$cell_column) <- paste0("regulon_", names(additions$cell_column))
  }
  if (inherits(result, "scena_modules") && !is.null(target$genes$names)) {
    found <- match(seq_along(target$genes$names), gene_rows(result, result$modules$gene, target))
    additions$gene_column <- list(module = as.integer(result$modules$module)[found])
  }
  additions
}

imputed_for <- function(result, target) {
  values <- result[["imputed"]]
  if (is.null(values)) fail("this result has only the factors W and H, and no imputed values")
  columns <- rows_of_cells(result, colnames(values), target)
  if (!identical(columns, seq_len(ncol(values)))) values <- values[, columns, drop = FALSE]
  genes <- rownames(values)
  if (!is.null(target$genes$names)) {
    rows <- gene_rows(result, genes, target)
    genes[!is.na(rows)] <- target$genes$names[rows[!is.na(rows)]]
  }
  named_matrix(values, genes, target$cells)
}

# For each cell of the object its row in the result, or NA.
rows_of_cells <- function(result, cells, target) {
  if (!is.null(target$cells) && !anyDuplicated(target$cells) && !anyDuplicated(cells)) {
    rows <- match(target$cells, cells)
    if (!all(is.na(rows))) return(rows)
    fail(paste0(
      "the object has none of the result's cells, which are named like ",
      sQuote(cells[1], FALSE), "; score() scores other cells"
    ))
  }
  record <- attr(result, "record")
  same_cells <- identical(record$cell_count, target$cell_count) &&
    length(record$cell_positions) == length(cells) &&
    (is.null(target$cells) || identical(target$cells[record$cell_positions], cells))
  if (!same_cells) {
    fail(paste(
      "the object's cells have no names of their own, and are not those of the result;",
      "name them with `colnames<-` and make the result again"
    ))
  }
  match(seq_len(target$cell_count), record$cell_positions)
}

# The result may know a gene by its symbol where the object has its id.
gene_rows <- function(result, genes, target) {
  rows <- call_library("find_genes", list(
    axis = target$genes, genes = genes, gene_map = attr(result, "record")$gene_map
  ))
  replace(rows, rows == 0, NA)
}
