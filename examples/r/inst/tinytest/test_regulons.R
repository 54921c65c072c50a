source("support.R", local = TRUE)

fit <- correlate(counts)
genes <- modules(fit)$members$module1
table <- data.frame(source = genes[1], target = genes[2:5], mor = c(1, 1, 1, -1))

# The target with the wrong sign is dropped, whichever way the table is given.
found <- regulons(fit, table)
expect_identical(sort(found$regulons$target), sort(genes[1:4]))
write.csv(table, file <- tempfile(fileext = ".csv"))
expect_identical(regulons(fit, file)$scores, found$scores)
expect_true(regulons(fit, regulators = genes[1])$summary$inferred)
expect_stdout(print(found), "1 regulons")

# Weights reach score from a data frame and from a named vector.
weighted <- score(table, counts)$scores
expect_identical(score(split(setNames(table$mor, table$target), genes[1]), counts)$scores, weighted)
table$mor <- -table$mor
expect_equal(score(table, counts)$scores[[2]], -weighted[[2]], tolerance = 1e-5)

# A grouped estimate gives one result for each group.
grouped <- correlate(counts, group_by = "condition", cells = cells)
by_group <- modules(grouped)
expect_identical(by_group$groups$control$modules, modules(grouped$groups$control)$modules)
expect_true("shared" %in% by_group$overview$scope)
expect_stdout(print(by_group), "family")
expect_stdout(print(network(grouped)), "control")
