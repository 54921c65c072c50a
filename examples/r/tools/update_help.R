# Rewrites the section "Settings" of each help page from the library's own descriptions.
# Run it in the package's folder, with the package installed. With --check it only compares.

marker <- "% The rest is written by tools/update_help.R."

escaped <- function(text) gsub("([%{}\\\\])", "\\\\\\1", text)

as_code <- function(values, setting) {
  if (setting$is_flag) values <- toupper(values)
  if (!setting$is_flag && !setting$is_number) {
    values <- ifelse(grepl("^[0-9]+$", values), values, dQuote(values, FALSE))
  }
  sprintf("\\code{%s}", sub("^([0-9])e[+]0?([0-9]+)$", "\\1e\\2", values))
}

describe <- function(name, setting) {
  help <- gsub("A folder that `scena (\\w+)` wrote", "A result of `\\1`", setting$help)
  if (name == "layer") help <- paste("Layer of an object.", help)
  # The command parts a list by commas.
  lists <- gregexpr("(?<= )'[^']+,[^']+'", help, perl = TRUE)
  regmatches(help, lists) <- lapply(regmatches(help, lists), function(quoted) {
    sprintf("`c(\"%s\")`", gsub(",", "\", \"", gsub("'", "", quoted)))
  })
  help <- gsub("`([^`]+)`", "\\\\code{\\1}", escaped(help))
  choices <- setting$choices
  choices <- if (length(choices) > 0) paste(":", toString(as_code(choices, setting)))
  default <- setdiff(setting$default, c("", "0"))
  default <- if (length(default) > 0) paste0(" (default: ", as_code(default, setting), ")")
  item <- paste0("\\item{\\code{", name, "}}{", help, choices, default, ".}")
  strwrap(item, 98, indent = 4, exdent = 6)
}

settings_section <- function(workflow) {
  settings <- scena:::call_library("list_settings", list(workflow = workflow))
  settings <- Filter(function(setting) !setting$is_positional, settings)
  c(
    "\\section{Settings}{",
    "  These are the flags of the \\command{scena} command. Some also take R objects, as",
    "  \\link{scena-package} says.",
    "  \\describe{", unlist(Map(describe, names(settings), settings), use.names = FALSE), "  }", "}"
  )
}

for (page in dir("man", "[.]Rd$", full.names = TRUE)) {
  lines <- readLines(page)
  if (!marker %in% lines) next
  name <- tools::file_path_sans_ext(basename(page))
  updated <- c(
    lines[seq_len(match(marker, lines))],
    settings_section(if (name == "partners") "query" else name)
  )
  if (identical(updated, lines)) next
  if ("--check" %in% commandArgs()) stop(page, " is out of date; run tools/update_help.R")
  writeLines(updated, page)
}
