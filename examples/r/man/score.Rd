\name{score}
\alias{score}
\title{Score cells on modules or gene sets}
\description{
  Scores other cells with the weights, centres and scales of those in which the modules were
  found, and tells whether the modules hold there. Gene sets bring no scales, so their scores
  compare only within one call.
}
\usage{
score(modules, counts, labels = NULL, ..., quiet = FALSE)
}
\arguments{
  \item{modules}{A result of \code{\link{modules}}, a named list of gene sets, a data frame of
    \code{source}, \code{target} and \code{weight}, or the path of a saved result, of a GMT file or
    of such a table. A set may be a numeric vector of weights, named by its genes.}
  \item{counts}{Raw counts with genes in rows: a \code{dgCMatrix}, any other matrix, a Seurat
    object, a \code{SingleCellExperiment}, or the path of a file. See \link{scena-package}.}
  \item{labels}{Cell types or conditions, for the mean scores of each: the name of a column, or
    one value for each cell.}
  \item{\dots}{More settings, by name; see below. \code{NULL} stands for a setting's default.}
  \item{quiet}{Whether to leave out notes and progress.}
}
\value{
  A \link[=scena_result]{result} with
  \item{scores}{A row for each \code{cell}, and a column for each module.}
  \item{preservation}{Each module's \code{z_summary}: over 10 is strong evidence that it holds,
    and under 2 none.}
  \item{activity}{With labels: the mean scores of each.}
}
\seealso{\code{\link{add_result}}}
\examples{
study <- simulate_counts(genes = 100, cells = 600, density = 0.5)
found <- modules(correlate(study$counts[, 1:300], quiet = TRUE), quiet = TRUE)
score(found, study$counts[, 301:600])$preservation

head(score(list(first = rownames(study$counts)[1:10]), study$counts)$scores)
}
% The rest is written by tools/update_help.R.
\section{Settings}{
  These are the flags of the \command{scena} command. Some also take R objects, as
  \link{scena-package} says.
  \describe{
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
