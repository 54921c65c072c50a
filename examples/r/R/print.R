print.scena_result <- function(x, ...) {
  cat(headline(x), "\n", sep = "")
  writeLines(strwrap(findings(x$summary), indent = 2, exdent = 2))
  members <- unclass(x)[setdiff(names(x), "summary")]
  members <- members[vapply(members, NROW, 0) > 0 | names(members) != "dropped"]
  lines <- paste0("  $", format(names(members)), "  ", vapply(members, outline_member, ""))
  writeLines(shortened(lines))
  print_first_rows(x)
  invisible(x)
}

with_commas <- function(number) formatC(number, format = "d", big.mark = ",")

shortened <- function(text, width = getOption("width")) {
  ifelse(nchar(text, "width") > width, paste0(strtrim(text, width - 3), "..."), text)
}

headline <- function(x) {
  summary <- x$summary
  sizes <- Filter(is.numeric, summary[c("genes", "cells", "modules", "clusters", "communities")])
  sizes$regulons <- summary[["regulons"]]
  paste0(
    "scena::", summary$command,
    if (!is.null(summary[["group"]])) paste0(" of ", summary[["group"]]),
    if (length(sizes) > 0) paste0(": ", toString(paste(with_commas(unlist(sizes)), names(sizes))))
  )
}

findings <- function(summary) {
  edges <- summary[["edges"]]
  c(
    summary[["verdict"]]$finding,
    if (is.list(edges)) {
      paste(with_commas(edges$significant), "of", with_commas(edges$tested), "pairs are edges.")
    },
    vapply(summary[["contrasts"]], function(contrast) {
      sprintf(
        "Changes in %s against %s: pairs %s, genes %s, modules' activity %s and coherence %s.",
        contrast$condition, contrast$reference, with_commas(contrast$changed_pairs),
        with_commas(contrast$rewired_genes), contrast$changed_activity, contrast$changed_coherence
      )
    }, ""),
    if (!is.null(summary[["scale"]])) paste0("The values are ", summary[["scale"]], "."),
    if (!is.null(summary[["distance"]])) paste("Distance:", signif(summary[["distance"]], 4))
  )
}

outline_member <- function(member) {
  if (is.data.frame(member)) {
    paste0(with_commas(nrow(member)), " rows: ", toString(names(member)))
  } else if (is.matrix(member)) {
    paste(paste(with_commas(dim(member)), collapse = " x "), "matrix")
  } else if (is.list(member)) {
    paste0("list of ", length(member), ": ", toString(names(member)))
  } else {
    paste(with_commas(length(member)), if (is.character(member)) "names" else "numbers")
  }
}

# The table to read first.
print_first_rows <- function(x) {
  shown <- list(
    edges = c("gene_a", "gene_b", "correlation", "partial_correlation", "fdr"),
    overview = c("family", "group", "module", "regulator", "size", "lead_genes"),
    module_changes = c("module", "measure", "condition", "difference", "fdr"),
    preservation = c("module", "size", "found", "z_density", "z_summary")
  )
  name <- intersect(names(shown), names(x))[1]
  if (is.na(name) || nrow(x[[name]]) == 0) return()
  cat("\nThe first of $", name, ":\n", sep = "")
  rows <- utils::head(x[[name]][intersect(shown[[name]], names(x[[name]]))])
  if ("lead_genes" %in% names(rows)) {
    rows$lead_genes <- format(shortened(rows$lead_genes, getOption("width") - 16))
  }
  print(rows, digits = 3, row.names = FALSE)
}
