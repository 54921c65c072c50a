# R's arguments as the texts that the library's settings take. NULL leaves the library's default.

named_settings <- function(settings) {
  if (length(settings) == 0) return(list())
  if (is.null(names(settings)) || !all(nzchar(names(settings)))) {
    fail_setting("every setting needs its name, as in `seed = 1`")
  }
  twice <- names(settings)[duplicated(names(settings))]
  if (length(twice) > 0) fail_setting("`", twice[1], "` is given twice")
  Filter(Negate(is.null), settings)
}

setting_texts <- function(value, name) {
  if (!is.atomic(value)) {
    fail_setting("`", name, "` takes no ", class(value)[1], "; see the function's help page")
  }
  if (anyNA(value)) fail_setting("`", name, "` is NA")
  if (is.logical(value)) return(tolower(value))
  # as.character would give 100000 an exponent, which a whole number may not have.
  if (is.numeric(value)) return(sprintf("%.15g", as.double(value)))
  value <- as.character(value)
  in_home <- startsWith(value, "~/")
  replace(value, in_home, path.expand(value[in_home]))
}

# list(type = c("B", "NK")) is "type=B", "type=NK".
where_texts <- function(where) {
  if (is.logical(where)) fail_setting("`where` names values, as in list(type = \"B cells\")")
  if (is.null(names(where))) return(where)
  conditions <- Map(function(column, values) {
    if (length(values) == 0) fail_setting("`where` has no value for ", sQuote(column, FALSE))
    if (is.numeric(values)) values <- setting_texts(values, "where")
    if (nzchar(column)) paste0(column, "=", values) else values
  }, names(where), where)
  unlist(conditions, use.names = FALSE)
}

# The named weights of each source, if the data frame has sources, targets and weights.
split_targets <- function(table) {
  source <- intersect(c("source", "regulator", "tf"), names(table))[1]
  weight <- intersect(c("weight", "mor"), names(table))[1]
  if (is.na(source) || !"target" %in% names(table)) return(table)
  if (is.na(weight)) return(table[c(source, "target")])
  weights <- table[[weight]]
  names(weights) <- as.character(table[["target"]])
  split(weights, factor(table[[source]], unique(table[[source]])))
}

is_weighted <- function(set) is.numeric(set) && !is.null(names(set))

is_gene_set <- function(set) is.character(set) || is.factor(set) || is_weighted(set)

# A list of names or of named weights, or a data frame of sets and their genes.
gene_sets_of <- function(sets, argument) {
  if (is.data.frame(sets)) sets <- split_targets(sets)
  if (is.data.frame(sets) && ncol(sets) == 2) {
    sets <- split(sets[[2]], factor(sets[[1]], unique(sets[[1]])))
  }
  if (is.data.frame(sets) || is.null(names(sets)) || !all(vapply(sets, is_gene_set, NA))) {
    fail_setting(
      "gene sets as `", argument, "` are a named list of genes' names, or a data frame of two ",
      "columns, the set and the gene; a weighted set is a numeric vector named by its genes"
    )
  }
  lapply(sets, function(set) {
    if (is_weighted(set)) vapply(set, as.double, 0) else as.character(set[!is.na(set)])
  })
}

# The settings that name a column take its values too, one for each cell. Several different names
# as `group_by` are columns to combine.
is_cell_vector <- function(value, name) {
  is.atomic(value) && length(value) > 1 &&
    !(name == "group_by" && is.character(value) && !anyDuplicated(value))
}

take_cell_columns <- function(request) {
  settings <- request$settings
  if (!is.null(settings[["cells"]]) && !is_path(settings[["cells"]])) {
    request$columns <- in_order_of_cells(describe_cell_table(settings[["cells"]]), request)
    settings[["cells"]] <- NULL
  }
  for (name in c("labels", "condition", "replicates", "group_by", "depth")) {
    if (!is_cell_vector(settings[[name]], name)) next
    if (!is.null(request$columns$names)) {
      fail_setting("with a table as `cells`, put `", name, "` into it and give its name")
    }
    column <- list(names = names(settings[[name]]), columns = list(plain_column(settings[[name]])))
    request$columns$columns[[name]] <- in_order_of_cells(column, request)$columns[[1]]
    settings[[name]] <- name
  }
  if (length(settings[["group_by"]]) > 1) {
    settings[["group_by"]] <- paste(settings[["group_by"]], collapse = ",")
  }
  request$settings <- settings
  request
}

# Columns are joined by position, so named rows are put in the order of the counts. The library
# matches, or refuses, those for which that cannot be done.
in_order_of_cells <- function(table, request) {
  cells <- c(request[["counts"]], request[["origin_counts"]])[["cells"]][["names"]]
  rows <- match(cells, table$names)
  if (length(rows) == 0 || anyNA(rows) || anyDuplicated(rows) || anyDuplicated(table$names)) {
    return(table)
  }
  list(names = NULL, columns = lapply(table$columns, `[`, rows))
}

# One string is a word or a file, as it is for the command.
take_gene_names <- function(request) {
  genes <- request$settings[["genes"]]
  are_names <- length(genes) != 1 && (is.character(genes) || is.factor(genes))
  if (!are_names || request$workflow == "query") return(request)
  request$genes <- setting_texts(genes, "genes")
  request$settings[["genes"]] <- NULL
  request
}

take_priors <- function(request) {
  given <- Filter(Negate(is_path), request$settings)
  for (name in intersect(c("gene_sets", "kegg", "modules", "network"), names(given))) {
    request$gene_sets <- gene_sets_of(given[[name]], name)
    request$settings[[name]] <- NULL
  }
  for (name in intersect(c("bulk", "single_cell"), names(given))) {
    request$priors[[name]] <- describe_counts(given[[name]], argument = name)
    request$settings[[name]] <- NULL
  }
  request
}

# Moves what is no text from the request's settings to where src/entry_points.cpp looks for it.
take_objects <- function(request) {
  request <- take_priors(take_gene_names(take_cell_columns(request)))
  settings <- request$settings
  settings[["where"]] <- where_texts(settings[["where"]])
  request$settings <- Map(setting_texts, settings, names(settings))
  request
}
