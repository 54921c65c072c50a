# A result is a list of matrices, data frames and names. Its attribute "record" has the rest that
# the library needs to take it back, and "origin" the counts that it was made from.

named_matrix <- function(matrix, rows, columns) {
  call_library("name_matrix", list(matrix = matrix, names = list(rows, columns)))
}

with_axis_names <- function(matrix, name, plain) {
  genes <- plain$names[["genes"]]
  cells <- plain$names[["cells"]]
  components <- function(side) sprintf("component%d", seq_len(dim(matrix)[side]))
  switch(name,
    correlation = ,
    precision = named_matrix(matrix, genes, genes),
    against_all = named_matrix(matrix, plain$names[["listed"]], genes),
    imputed = ,
    standard_error = named_matrix(matrix, genes, cells),
    W = ,
    loadings = named_matrix(matrix, genes, components(2)),
    H = named_matrix(matrix, components(1), cells),
    scores = named_matrix(matrix, plain$tables[["clusters"]][["cell"]], components(2)),
    within = named_matrix(matrix, plain$tables[["modules"]][["gene"]], NULL),
    variance = ,
    dispersion = structure(matrix[seq_along(matrix)], names = genes),
    matrix
  )
}

# Each module's genes, the most central first.
members_of <- function(modules) {
  rows <- order(modules$centrality, decreasing = TRUE)
  numbers <- seq_len(max(0, modules$module))
  split(modules$gene[rows], factor(modules$module[rows], numbers, sprintf("module%d", numbers)))
}

# `plain` is what src/results.hpp makes.
new_result <- function(plain, origin = NULL) {
  matrices <- Map(with_axis_names, plain$matrices, names(plain$matrices), list(plain))
  groups <- lapply(plain$parts, new_result, origin)
  names(groups) <- vapply(groups, function(part) part$summary[["group"]], "")
  # A loaded result has its parts in the order of their folders.
  groups <- groups[order(match(names(groups), lapply(plain$summary[["groups"]], `[[`, "name")))]
  structure(
    c(
      matrices, lapply(plain$tables, list2DF), plain$names,
      if (plain$summary$command == "modules" && length(groups) == 0) {
        list(members = members_of(plain$tables[["modules"]]))
      },
      if (length(groups) > 0) list(groups = groups),
      list(dropped = list2DF(plain$dropped), summary = plain$summary)
    ),
    record = c(
      plain[c("json", "page", "files", "slots", "cell_positions")],
      lapply(plain[c("matrices", "tables", "names")], names)
    ),
    origin = origin,
    class = c(paste0("scena_", plain$summary$command), "scena_result")
  )
}

check_result <- function(result) {
  if (inherits(result, "scena_result") && !is.null(attr(result, "record"))) return(result)
  fail(paste("`result` must be a result of scena, and is of class", class(result)[1]))
}

# The reverse of new_result. It takes the members as they are now, so that edges may be filtered.
plain_result <- function(result) {
  record <- attr(check_result(result), "record")
  members <- function(kind) unclass(result)[intersect(record[[kind]], names(result))]
  genes <- rownames(result[["correlation"]])
  if (!is.null(genes) && !identical(genes, result[["genes"]])) {
    fail("the result's matrix no longer has the result's genes; pass the matrix alone")
  }
  c(record[c("json", "page", "files", "slots")], list(
    matrices = lapply(members("matrices"), double_matrix),
    tables = lapply(members("tables"), plain_table),
    names = lapply(members("names"), as.character),
    dropped = plain_table(result[["dropped"]]),
    parts = unname(lapply(result[["groups"]], plain_result))
  ))
}

double_matrix <- function(x) {
  if (length(dim(x)) == 2 && !is.matrix(x)) x <- as.matrix(x)
  if (!is.numeric(x)) fail(paste("a matrix must hold numbers, and this is of type", typeof(x)))
  if (!is.double(x)) storage.mode(x) <- "double"
  x
}

plain_table <- function(table) {
  lapply(table, function(x) if (is.numeric(x)) x else as.character(x))
}

one_path <- function(path, argument) {
  if (!is_path(path) || is.na(path) || !nzchar(path)) fail_setting("`", argument, "` is one path")
  path.expand(path)
}

save_result <- function(result, out) {
  call_library("save_folder", list(result = plain_result(result), out = one_path(out, "out")))
  invisible(out)
}

load_result <- function(folder) {
  new_result(call_library("load_folder", list(folder = one_path(folder, "folder"))))
}

save_page <- function(result, file = tempfile(fileext = ".html")) {
  page <- attr(check_result(result), "record")$page
  if (!nzchar(page)) fail("this result has no page")
  call_library("save_text", list(file = one_path(file, "file"), text = page))
  invisible(file)
}
