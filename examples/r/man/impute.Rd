\name{impute}
\alias{impute}
\title{Fill in dropouts}
\description{
  Estimates each gene's expression in each cell. For correlations, \code{\link{correlate}} is more
  accurate than those of imputed values.
}
\usage{
impute(counts, method = NULL, genes = NULL, ..., quiet = FALSE)
}
\arguments{
  \item{counts}{Raw counts with genes in rows: a \code{dgCMatrix}, any other matrix, a Seurat
    object, a \code{SingleCellExperiment}, or the path of a file. See \link{scena-package}.}
  \item{method}{The imputer; see below.}
  \item{genes}{How many genes to take, by their means; \code{"all"}; their names; or a file of
    names. By default every gene is kept.}
  \item{\dots}{More settings, by name; see below. \code{NULL} stands for a setting's default.}
  \item{quiet}{Whether to leave out notes and progress.}
}
\value{
  A \link[=scena_result]{result} with
  \item{imputed}{A matrix of genes by cells, on the scale that \code{summary$scale} names.}
  \item{W, H}{The factors of the default method and of WEDGE: genes by components, and components
    by cells.}
  \item{dispersion}{Of each gene, by the default method.}
  \item{standard_error}{SAVER's, of genes by cells.}
}
\seealso{\code{\link{add_result}}}
\examples{
study <- simulate_counts(genes = 100, cells = 600, density = 0.5)
filled <- impute(study$counts)
filled$imputed[1:3, 1:3]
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
    \item{\code{method}}{The imputer (default: scena, or wedge with its settings):
      \code{"scena"}, \code{"wedge"}, \code{"saver"}, \code{"drimpute"}, \code{"scrmd"},
      \code{"prime"}, \code{"alra"}.}
    \item{\code{genes}}{A number of genes with the highest means; all; common (to every prior);
      or a file of names.}
    \item{\code{variable}}{Take the genes that vary most for their mean, not those of the highest
      means (default: \code{FALSE}).}
    \item{\code{exclude}}{Genes to leave out, such as \code{c("RP[LS]*", "MT-*")}.}
    \item{\code{include}}{Genes that must be in: names, or a file of them.}
    \item{\code{rank}}{WEDGE, ALRA: the rank (default: estimated).}
    \item{\code{lambda}}{WEDGE: the trust in zeros, from 0 to 1, or auto (default: 0.15).}
    \item{\code{rounds}}{WEDGE: the most rounds (default: 100).}
    \item{\code{tolerance}}{WEDGE: stop when a round lowers the objective by less than this share
      (default: 3e-05).}
    \item{\code{factors_only}}{scena, WEDGE: give W and H, not their product (default:
      \code{FALSE}).}
    \item{\code{slow}}{SAVER: cross-validate every gene (default: \code{FALSE}).}
    \item{\code{seed}}{Seed of all random choices (default: \code{1}).}
    \item{\code{threads}}{Threads to use (default: all cores).}
    \item{\code{memory}}{Memory budget, such as 4G (default: most of the machine's).}
  }
}
