\name{regulons}
\alias{regulons}
\title{Find and score regulons}
\description{
  Keeps and weighs the targets of each regulator that the cells support, and scores each cell.
  With only \code{regulators}, it infers their targets from the estimate; those are unconfirmed.
}
\usage{
regulons(estimate, network = NULL, counts = NULL, labels = NULL, ..., quiet = FALSE)
}
\arguments{
  \item{estimate}{A result of \code{\link{correlate}}, a correlation matrix, or the path of either.}
  \item{network}{A data frame of \code{source}, \code{target} and optionally \code{weight} or
    \code{mor}; a named list of targets or of named weights; or the path of a table, such as
    CollecTRI, DoRothEA or TRRUST.}
  \item{counts}{The cells to score; by default those of the estimate.}
  \item{labels}{Cell types or conditions, for the mean scores of each: the name of a column, or
    one value for each cell.}
  \item{\dots}{More settings, by name; see below. \code{NULL} stands for a setting's default.}
  \item{quiet}{Whether to leave out notes and progress.}
}
\value{
  A \link[=scena_result]{result} with
  \item{regulons}{A row for each \code{regulator} and \code{target}, with its \code{weight}.}
  \item{overview}{Each regulator's support, the labels that it is \code{active_in}, and the
    regulators that it \code{shares_targets_with}.}
  \item{scores}{A row for each \code{cell}, and a column for each regulator.}
  \item{activity}{With labels: the mean scores of each.}
}
\seealso{\code{\link{add_result}}, \code{\link{score}}}
\examples{
study <- simulate_counts(genes = 100, cells = 600, density = 0.5)
fit <- correlate(study$counts, quiet = TRUE)
regulons(fit, regulators = fit$edges$gene_a[1])
}
% The rest is written by tools/update_help.R.
\section{Settings}{
  These are the flags of the \command{scena} command. Some also take R objects, as
  \link{scena-package} says.
  \describe{
    \item{\code{network}}{Regulators and their targets: CollecTRI, DoRothEA, TRRUST, or motif or
      ChIP hits.}
    \item{\code{regulators}}{Or only regulators, as names or a file of them, whose targets are
      inferred.}
    \item{\code{min_targets}}{Fewest supported targets of a regulon (default: \code{3}).}
    \item{\code{min_support}}{Least correlation of a target with its regulator and the other
      targets (default: \code{0.02}).}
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
    \item{\code{seed}}{Seed of all random choices (default: \code{1}).}
    \item{\code{threads}}{Threads to use (default: all cores).}
    \item{\code{memory}}{Memory budget, such as 4G (default: most of the machine's).}
  }
}
