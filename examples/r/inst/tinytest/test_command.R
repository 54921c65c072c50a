# Every workflow gives the command's numbers, on blood cells of Kang et al. 2018 (GSE96583).

data <- Sys.getenv("SCENA_TEST_DATA")
program <- Sys.getenv("SCENA_COMMAND")
if (!nzchar(data) || !nzchar(program)) exit_file("set SCENA_TEST_DATA and SCENA_COMMAND")
source("support.R", local = TRUE)

counts_file <- file.path(data, "counts/kang_2donors_ifnb/counts.csv.gz")
cells_file <- file.path(data, "counts/kang_2donors_ifnb/labels.csv")
pathways <- file.path(data, "priors/kegg_human.gmt")
counts <- as.matrix(read.csv(counts_file, row.names = 1, check.names = FALSE))
counts <- methods::as(counts, "CsparseMatrix")
cells <- read.csv(cells_file, row.names = 1)
input <- c(counts_file, "--cells", cells_file)

run <- function(...) {
  said <- system2(program, shQuote(c(..., "--quiet")), stdout = TRUE)
  stopifnot(is.null(attr(said, "status")))
  said
}

command <- function(..., out = tempfile()) {
  run(..., "--out", out)
  out
}

# The files are read without the package.
read_npy <- function(path) {
  input <- file(path, "rb")
  on.exit(close(input))
  readBin(input, "raw", 8)
  header <- readChar(input, readBin(input, "integer", size = 2))
  shape <- c(as.integer(strsplit(sub(".*\\((.*)\\).*", "\\1", header), ",")[[1]]), 1)[1:2]
  values <- readBin(input, "numeric", prod(shape), size = 4)
  matrix(values, shape[1], byrow = grepl("False", header))
}

# The command is tuned for its processor and the package is not, so they round differently. That
# may swap rows of like rank, and move a pair across a threshold.
tolerance <- 1e-3

table_difference <- function(ours, theirs) {
  if (!identical(names(ours), names(theirs))) return("the columns differ")
  is_key <- function(name) is.character(ours[[name]]) || name %in% c("module", "cluster")
  key <- function(table) do.call(paste, table[Filter(is_key, names(ours))])
  rows <- match(key(ours), key(theirs))
  unmatched <- sum(is.na(rows)) + sum(!key(theirs) %in% key(ours))
  if (unmatched > tolerance * nrow(ours)) return(paste(unmatched, "rows differ"))
  numbers <- Filter(Negate(is_key), names(ours))
  all.equal(
    ours[!is.na(rows), numbers], theirs[rows[!is.na(rows)], numbers], tolerance = tolerance,
    check.attributes = FALSE
  )
}

# For each matrix, table and list of names in the folder, TRUE or how the result differs.
differences <- function(result, folder) {
  files <- dir(folder, "[.](npy|tsv|txt)$")
  stopifnot(length(files) >= 2)
  verdicts <- lapply(setNames(nm = files), function(file) {
    ours <- result[[tools::file_path_sans_ext(file)]]
    path <- file.path(folder, file)
    switch(tools::file_ext(file),
      txt = all.equal(ours, readLines(path)),
      npy = all.equal(unname(as.matrix(ours)), read_npy(path), tolerance = tolerance),
      tsv = {
        theirs <- read.delim(path, check.names = FALSE, colClasses = vapply(ours, class, ""))
        # A reason names settings in its front end's terms.
        if (file == "dropped.tsv") ours$reason <- theirs$reason <- NULL
        table_difference(ours, theirs)
      }
    )
  })
  complaints <- unlist(Filter(Negate(isTRUE), verdicts))
  paste(names(complaints), complaints)
}
none <- character()

fit <- correlate(counts, genes = 500, covariates = "donor", cells = cells)
fit_folder <- command("correlate", input, "--genes", 500, "--covariates", "donor")
expect_identical(differences(fit, fit_folder), none)
expect_true(max(abs(fit$correlation - read_npy(file.path(fit_folder, "correlation.npy")))) < 1e-3)

grouped <- correlate(counts, 100, group_by = "condition", cells = cells, kegg = pathways)
folder <- command("correlate", input, "--genes", 100, "--group-by", "condition", "--kegg", pathways)
for (group in c("ctrl", "stim")) {
  expect_identical(differences(grouped$groups[[group]], file.path(folder, group)), none)
}

found <- modules(fit, kegg = pathways)
modules_folder <- command("modules", fit_folder, "--kegg", pathways)
expect_identical(differences(found, modules_folder), none)

expect_identical(
  differences(
    score(found, counts, labels = "condition", cells = cells),
    command("score", modules_folder, input, "--labels", "condition")
  ),
  none
)
expect_identical(differences(network(fit), command("network", fit_folder)), none)
expect_identical(differences(impute(counts), command("impute", counts_file)), none)
expect_identical(
  differences(cluster(counts, clusters = 5), command("cluster", counts_file, "--clusters", 5)),
  none
)
# Without a number, rounding can move a few cells between the communities of the graph.
overlaps <- table(
  cluster(counts)$clusters$cluster,
  read.delim(file.path(command("cluster", counts_file), "clusters.tsv"))$cluster
)
expect_true(sum(apply(overlaps, 1, max)) > 0.95 * ncol(counts))

# Two paired donors leave one degree of freedom, with which the command's own tests change by
# percents from one BLAS kernel to another. So the four samples are taken as unpaired.
samples <- data.frame(cell = rownames(cells), cells, sample = paste(cells$donor, cells$condition))
write.csv(samples, samples_file <- tempfile(fileext = ".csv"), row.names = FALSE)
folder <- command(
  "compare", counts_file, "--cells", samples_file, "--condition", "condition",
  "--replicates", "sample", "--genes", 300
)
changes <- compare(counts, "condition", "sample", genes = 300, cells = samples)
expect_identical(differences(changes, folder), none)

pairwise <- correlate(counts, 200, method = "pairwise")
repaired <- nearest(pairwise$correlation)
folder <- command("correlate", counts_file, "--genes", 200, "--method", "pairwise")
expect_true(repaired$summary$distance > 0.1)
expect_equal(
  unname(repaired$correlation),
  read_npy(command("nearest", folder, out = tempfile(fileext = ".npy"))), tolerance = tolerance
)

printed <- read.delim(text = run("query", fit_folder, "ISG15"))
expect_equal(partners(fit, "ISG15")[c(1:4, 6)], printed[c(1:4, 6)], tolerance = tolerance)

# Each reads the other's folders.
saved <- save_result(fit, tempfile())
expect_identical(differences(network(fit), command("network", saved)), none)
expect_identical(
  differences(
    score(found, counts), command("score", save_result(found, tempfile()), counts_file)
  ),
  none
)
loaded <- load_result(fit_folder)
expect_identical(differences(modules(loaded, kegg = pathways), modules_folder), none)
for (released in dirname(dir(file.path(data, "released"), "summary.json", recursive = TRUE))) {
  expect_stdout(print(load_result(file.path(data, "released", released))), "scena::")
}

# The same rules choose a file's layer and features.
for (file in c("formats/10x_v3_dir_antibody", "formats/h5ad/DERIVED_mixology_csc.h5ad")) {
  path <- file.path(data, file)
  expect_identical(differences(correlate(path), command("correlate", path)), none, info = file)
}
