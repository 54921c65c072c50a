source("support.R", local = TRUE)

fit <- correlate(counts, covariates = "donor", cells = cells)
found <- modules(fit, labels = "label")
expect_true(nrow(found$overview) > 1)
expect_equal(unname(lengths(found$members)), found$overview$size)
expect_identical(found$scores$cell, colnames(counts))
expect_identical(modules(fit, counts, labels = "label")$scores, found$scores)
expect_identical(modules(fit, labels = cells$label)$activity, found$activity)
expect_equal(score(found, counts[, 1:100])$scores, found$scores[1:100, ], tolerance = 1e-4)

# An estimate finds its own cells again, also those of one group.
grouped <- correlate(counts, group_by = "condition", cells = cells)
expect_identical(
  modules(grouped$groups$control)$scores$cell, colnames(counts)[cells$condition == "control"]
)
expect_identical(unique(partners(grouped, fit$edges$gene_a[1])$group), names(grouped$groups))
best <- partners(fit, fit$edges$gene_a[1], top = 3)
expect_identical(best$correlation, unname(fit$correlation[best$of[1], best$gene]))
expect_equal(best$cells[1], sum(counts[best$of[1], ] > 0 & counts[best$gene[1], ] > 0))

# saveRDS keeps a result, and leaves out the counts.
through_rds <- function(x) {
  saveRDS(x, file <- tempfile())
  readRDS(file)
}
again <- through_rds(fit)
expect_identical(again[names(again)], fit[names(fit)])
expect_null(modules(again)$scores)
expect_identical(modules(again, counts, labels = "label")$scores, found$scores)
expect_identical(score(through_rds(found), counts)$scores, score(found, counts)$scores)
expect_true(length(serialize(correlate(counts, 5), NULL)) < length(serialize(counts, NULL)) / 2)
changed <- counts
changed[1, 1] <- 50
expect_true(grepl("not the very cells", notes_of(modules(again, changed))))

# Folders, for each kind of result.
results <- list(
  fit, found, grouped, score(found, counts), network(fit), cluster(counts, correlation = fit),
  impute(counts), compare(counts, "condition", "donor", cells = cells)
)
members <- function(result) Filter(function(x) is.atomic(x) || is.data.frame(x), unclass(result))
for (result in results) {
  kind <- class(result)[1]
  loaded <- load_result(save_result(result, folder <- tempfile()))
  expect_identical(class(loaded), class(result))
  expect_equal(members(loaded), members(result), tolerance = 1e-6, info = kind)
  expect_identical(names(loaded$groups), names(result$groups))
  expect_identical(
    dir(save_result(loaded, tempfile()), recursive = TRUE), dir(folder, recursive = TRUE)
  )
  expect_identical(readLines(save_page(result)), readLines(file.path(folder, "report.html")))
  expect_stdout(print(result), sub("_", "::", kind))
}
expect_true("network.graphml" %in% dir(save_result(through_rds(network(fit)), tempfile())))
expect_identical(modules(save_result(fit, tempfile()))$modules$module, found$modules$module)
expect_error(save_result(fit, folder), "another `out`", class = "scena_input_error")
expect_error(load_result(tempdir()), "summary.json", class = "scena_input_error")
expect_error(save_result(counts, tempfile()), "must be a result", class = "scena_input_error")

# Later steps see a result as the user left it.
strong <- fit
strong$edges <- fit$edges[fit$edges$correlation > 0.3, ]
expect_true(all(network(strong)$edges$correlation > 0.3))
turned <- fit
turned$correlation <- fit$correlation[rev(fit$genes), rev(fit$genes)]
expect_error(modules(turned), "matrix alone", class = "scena_input_error")

# Matrices stay floats until R needs them whole, and behave as any other.
large <- scena::simulate_counts(400, 8000)$counts
expect_true(megabytes_taken(imputed <- impute(large)$imputed) < 400 * 8000 * 4 / 2^20 / 2)
expect_true(megabytes_taken(corner <- imputed[1:3, 1:3]) < 2)
copy <- imputed
copy[1, 1] <- -1
expect_identical(imputed[1:3, 1:3], corner)
expect_identical(copy[1:3, 1:3], replace(corner, 1, -1))
expect_equal(sum(imputed), sum(imputed %*% rep(1, 8000)))
expect_identical(imputed[1:3, 1:3], corner)

# A handler may read, and even convert, a matrix that a job is using.
lent <- correlate(counts, covariates = "donor", cells = cells)
withCallingHandlers(
  during <- scena::modules(lent, labels = "label"),
  scena_note = function(note) {
    expect_identical(lent$correlation + 0, fit$correlation + 0)
    invokeRestart("muffleMessage")
  }
)
expect_identical(during$scores, found$scores)
