source("support.R", local = TRUE)

fit <- correlate(counts, genes = 80)
expect_true(is.matrix(fit$correlation) && is.double(fit$correlation))
expect_identical(dimnames(fit$correlation), list(fit$genes, fit$genes))
expect_identical(dim(fit$correlation), c(80L, 80L))
expect_identical(class(fit$edges), "data.frame")
expect_identical(fit$edges$correlation, fit$correlation[as.matrix(fit$edges[1:2])])
expect_identical(names(fit$variance), fit$genes)
expect_true(cor(c(fit$correlation), c(cor(log1p(t(as.matrix(counts[fit$genes, ])))))) > 0.5)
expect_identical(correlate(counts, 80, covariates = character())$correlation, fit$correlation)

# Every kind of matrix gives the same numbers.
dense <- as.matrix(counts)
whole <- dense
storage.mode(whole) <- "integer"
kinds <- list(
  dense, whole, as.data.frame(dense), methods::as(counts, "TsparseMatrix"),
  methods::as(counts, "RsparseMatrix"), methods::as(counts, "denseMatrix")
)
for (kind in kinds) {
  expect_identical(correlate(kind, genes = 80)$correlation, fit$correlation, info = class(kind)[1])
}
expect_identical(correlate(t(dense), genes = 80, cells_in_rows = TRUE)$correlation, fit$correlation)
expect_identical(unname(correlate(unname(dense), genes = 80)$correlation), unname(fit$correlation))
file <- tempfile(fileext = ".csv")
write.csv(dense, file)
expect_equal(correlate(file, genes = 80)$correlation, fit$correlation, tolerance = 1e-5)

# Neither kind is copied.
large <- scena::simulate_counts(400, 15000, density = 0.5)$counts
expect_true(megabytes_taken(correlate(large, genes = 20)) < length(large@x) * 8 / 2^20 / 4)
large <- as.matrix(large)
expect_true(megabytes_taken(correlate(large, genes = 20)) < length(large) * 8 / 2^20 / 4)

# Names in any encoding.
odd <- counts
rownames(odd)[1:2] <- c("\u03b2-actin", iconv("caf\u00e9", "UTF-8", "latin1"))
expect_identical(correlate(odd, genes = rownames(odd)[1:5])$genes, enc2utf8(rownames(odd)[1:5]))

# Columns of the cells: by name, in order, by a column, or as a vector.
adjusted <- correlate(counts, 40, "donor", cells = cells)$correlation
expect_false(identical(adjusted, correlate(counts, 40)$correlation))
backwards <- cells[rev(seq_len(nrow(cells))), ]
tables <- list(
  backwards, data.frame(donor = factor(cells$donor)),
  data.frame(cell = rownames(backwards), donor = backwards$donor)
)
for (table in tables) {
  expect_equal(correlate(counts, 40, "donor", cells = table)$correlation, adjusted, 1e-4)
}
by_name <- correlate(counts, 40, group_by = "condition", cells = cells)
by_vector <- correlate(counts, 40, group_by = setNames(backwards$condition, rownames(backwards)))
expect_identical(names(by_name$groups), unique(cells$condition))
expect_identical(by_vector$groups$control$correlation, by_name$groups$control$correlation)
expect_equal(
  length(correlate(counts, 20, group_by = c("condition", "donor"), cells = cells)$groups), 6
)
chosen <- correlate(counts, 40, cells = cells, where = list(donor = c("donor1", "donor2")))
expect_equal(chosen$summary$cells, sum(cells$donor %in% c("donor1", "donor2")))
expect_identical(
  correlate(counts, 40, cells = cells, where = c("donor=donor1", "donor2"))$correlation,
  chosen$correlation
)

# A factor's first level is the reference, unless another is named like a control.
arm <- factor(ifelse(cells$condition == "control", "a", "b"), c("b", "a"))
expect_identical(compare(counts, arm, cells$donor, genes = 40)$differences$condition[1], "a")

# Priors and gene sets in memory.
sets <- split(rownames(counts), rep(c("first", "second"), each = 60))
with_priors <- correlate(counts, 40, kegg = sets, single_cell = counts[, 1:200])
expect_equal(unlist(with_priors$summary$matched, use.names = FALSE), c(40, 40))
expect_identical(names(score(sets, counts)$scores), c("cell", "first", "second"))
expect_identical(score(rev(stack(sets)), counts)$scores, score(sets, counts)$scores)
two <- rownames(counts)[1:2]
signed <- score(list(a = two[1], b = two[2], both = setNames(c(3, -4), two)), counts)$scores
expect_equal(signed$both, 0.6 * signed$a - 0.8 * signed$b, tolerance = 1e-4)

listed <- correlate(counts, 40, against_all = rownames(counts)[1:3])
expect_identical(dimnames(listed$against_all), list(rownames(counts)[1:3], listed$genes))

# A bare matrix in place of an estimate.
broken <- matrix(c(1, 1, 0, 1, 1, 1, 0, 1, 1), 3, dimnames = list(letters[1:3], letters[1:3]))
expect_equal(
  nearest(broken)$correlation, as.matrix(Matrix::nearPD(broken, corr = TRUE)$mat), tolerance = 1e-3
)
expect_identical(nearest(Matrix::Matrix(broken))$correlation, nearest(broken)$correlation)
expect_identical(network(fit$correlation, edges = 30)$genes, fit$genes)

# Bad input.
refused <- function(work, pattern, class = "scena_input_error") {
  error <- tryCatch(work, error = identity)
  inherits(error, class) && grepl(pattern, conditionMessage(error))
}
expect_true(refused(correlate(-counts), "negative"))
expect_true(refused(correlate(replace(whole, 5, NA)), "NA"))
expect_true(refused(correlate(replace(dense, 5, NA)), "cell 1 and gene 5"))
expect_true(refused(correlate(dense > 0), "logical"))
expect_true(refused(correlate(data.frame(gene = rownames(dense), dense)), "row names"))
expect_true(refused(correlate(1:10), "must be a matrix"))
expect_true(refused(correlate(counts[, 0]), "0 cells"))
expect_true(refused(correlate(tempfile()), "file"))
expect_true(refused(correlate(counts, group_by = cells$donor[1:400]), "400 values for 900"))
expect_equal(correlate(counts, cells = cells[1:300, ])$summary$cells, 300)
expect_true(refused(correlate(counts, assay = "RNA"), "Seurat"))
expect_true(refused(nearest(dense), "square"))
expect_true(refused(nearest(broken[, 3:1]), "same genes"))
expect_true(refused(nearest(replace(broken, 1, NA)), "missing"))
expect_true(refused(score(list(1:3), counts), "named list"))
expect_true(refused(cluster(counts, correlation = by_name), "groups[[][[]\"control\"]]"))
expect_true(refused(correlate(counts, genes = character()), "empty", "scena_setting_error"))
expect_true(refused(correlate(counts, genes = NA), "`genes` is NA", "scena_setting_error"))
expect_true(refused(correlate(counts, fdr = 2), "`fdr` must be from 0 to 1", "scena_setting_error"))
expect_true(refused(correlate(counts, fdr = 1:2), "one value", "scena_setting_error"))
expect_true(refused(correlate(counts, gens = 5), "no setting 'gens'", "scena_setting_error"))
expect_true(refused(network(fit, 5), "needs its name", "scena_setting_error"))
expect_true(refused(correlate(counts, link = "fisher"), "`method = \"paper-ridge\"`"))
expect_true(refused(correlate(counts, memory = "1M"), "raise `memory`", "scena_memory_error"))
