\name{modules}
\alias{modules}
\title{Find modules of correlated genes}
\description{
  Finds groups of genes that vary together, tries them again in halves of the cells, and scores
  each cell on each.
}
\usage{
modules(estimate, counts = NULL, labels = NULL, ..., quiet = FALSE)
}
\arguments{
  \item{estimate}{A result of \code{\link{correlate}} or one of its \code{groups}, a correlation
    matrix, or the path of either.}
  \item{counts}{The cells to score. By default those of the estimate, which it forgets in
    \code{saveRDS} and \code{save_result} unless they came from a file.}
  \item{labels}{Cell types or conditions, for the mean scores of each: the name of a column, or
    one value for each cell.}
  \item{\dots}{More settings, by name; see below. \code{NULL} stands for a setting's default.}
  \item{quiet}{Whether to leave out notes and progress.}
}
\value{
  A \link[=scena_result]{result} with
  \item{overview}{Each module's size and lead genes, how well it repeats, and any warning.}
  \item{memberships}{Each \code{gene} of each \code{module} with its \code{loading}; modules may
    overlap.}
  \item{groups}{For a grouped estimate: each group's result. \code{overview} then matches the modules
    across the groups.}
  \item{modules}{Each gene's main module, or 0, with its centrality, rank and weight.}
  \item{members}{A list of each module's genes, the most central first.}
  \item{scores}{With counts: a row for each \code{cell}, with \code{module1}, \code{module2} and
    so on.}
  \item{activity}{With labels: the mean scores of each.}
  \item{enrichment}{With gene sets as \code{kegg}: their overlaps with the modules.}
  \item{within}{The correlations among lead genes, for \code{score}.}
}
\seealso{\code{\link{add_result}}, \code{\link{score}}}
\examples{
study <- simulate_counts(genes = 100, cells = 600, density = 0.5)
fit <- correlate(study$counts, quiet = TRUE)
found <- modules(fit, labels = study$cells$label)
found$members$module1
found$activity
}
% The rest is written by tools/update_help.R.
\section{Settings}{
  These are the flags of the \command{scena} command. Some also take R objects, as
  \link{scena-package} says.
  \describe{
    \item{\code{resolution}}{Higher gives smaller modules (default: \code{1}).}
    \item{\code{min_size}}{Fewest genes of a module (default: 4, or 10 for a bare matrix).}
    \item{\code{min_correlation}}{Least mean correlation of a gene with its module (default:
      \code{0.1}).}
    \item{\code{counts}}{The cells to score (default: those of the estimate, if still there).}
    \item{\code{layer}}{Layer of an object. Matrix of an .h5ad, .h5mu or loom file (X, raw, a
      layer), or genome of a 10x file.}
    \item{\code{cells_in_rows}}{The table has one row for each cell (default: \code{FALSE}).}
    \item{\code{genes_in_rows}}{The table has one row for each gene (default: \code{FALSE}).}
    \item{\code{gene_map}}{Table of gene ids and symbols.}
    \item{\code{cells}}{Table of cells, with a column for each annotation.}
    \item{\code{where}}{Keep only these cells, such as \code{c("label=B cells", "NK cells")} or
      'donor!=d4'.}
    \item{\code{labels}}{Cell types or conditions, for each one's mean scores: a table or a
      column.}
    \item{\code{replicates}}{Column of donors or batches, to count those in which each module
      holds (default: one so named).}
    \item{\code{gene_sets}}{Gene sets, such as MSigDB's or Reactome's: a GMT file.}
    \item{\code{kegg}}{Pathways: a GMT file, or KEGG's link/pathway/hsa.}
    \item{\code{kegg_genes}}{KEGG's list/hsa, for the genes' symbols.}
    \item{\code{kegg_pathways}}{KEGG's list/pathway/hsa, for the pathways' names.}
    \item{\code{seed}}{Seed of all random choices (default: \code{1}).}
    \item{\code{threads}}{Threads to use (default: all cores).}
    \item{\code{memory}}{Memory budget, such as 4G (default: most of the machine's).}
  }
}
