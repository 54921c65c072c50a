# An estimate remembers its counts, so that later steps find its cells again, as the command finds
# a file. That is a weak reference, which holds no copy and which saveRDS leaves out.

new_origin <- function(counts, columns) {
  if (is.null(counts) && is.null(columns)) return(NULL)
  # In an environment, since R copies any other value of a weak reference.
  held <- list2env(list(counts = counts), parent = emptyenv())
  list(
    counts = call_library("hold_unsaved", list(value = held)),
    outline = outline_of(counts), columns = columns
  )
}

outline_of <- function(counts) {
  list(counts$name, counts$genes$names, counts$cells$names, counts$layers[[1]][[1]]$size)
}

# The given counts stand for the origin's if they are those. After readRDS only their outline can
# tell; the library then checks every count.
origin_counts <- function(origin, given) {
  if (is.null(origin)) return(NULL)
  held <- call_library("get_unsaved", list(holder = origin$counts))$counts
  same <- !is.null(given) && identical(outline_of(given), origin$outline) &&
    (is.null(held) || identical(given$layers[[1]], held$layers[[1]]))
  if (same) given else held
}
