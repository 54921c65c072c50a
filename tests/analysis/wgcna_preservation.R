# Prints the values that preservation_test.cpp expects. Needs the WGCNA package.
# Both files draw the same data: 300 genes x 200 cells, with two modules of 30 genes.
state <- 1
draw_uniform <- function(count) {
  vapply(seq_len(count), function(i) (state <<- (state * 48271) %% 2147483647) / 2147483647, 0)
}
draw_cells <- function(strengths) {
  factors <- matrix(draw_uniform(200 * 2), 200)
  values <- matrix(draw_uniform(200 * 300), 200, dimnames = list(NULL, paste0("g", 1:300)))
  for (g in 0:59) {
    module <- g %/% 30 + 1
    values[, g + 1] <- values[, g + 1] + strengths[module] * (10 + g %% 30) / 40 * factors[, module]
  }
  values
}
reference <- draw_cells(c(1, 1))
test <- draw_cells(c(0.7, 0))
result <- WGCNA::modulePreservation(
  list(reference = list(data = reference), test = list(data = test)),
  list(reference = rep(c("blue", "red", "grey"), c(30, 30, 240))),
  networkType = "signed", nPermutations = 60, randomSeed = 1, verbose = 0,
  savePermutedStatistics = FALSE, maxGoldModuleSize = 30, maxModuleSize = 240
)
print(packageVersion("WGCNA"))
print(t(result$preservation$Z[[1]][[2]][c("blue", "red"), ]))
