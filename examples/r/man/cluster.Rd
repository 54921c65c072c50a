\name{cluster}
\alias{cluster}
\title{Cluster the cells}
\description{
  Clusters the cells on the principal components of an estimate of the genes' correlations, and
  lists each cluster's markers.
}
\usage{
cluster(counts, clusters = NULL, correlation = NULL, ..., quiet = FALSE)
}
\arguments{
  \item{counts}{Raw counts with genes in rows: a \code{dgCMatrix}, any other matrix, a Seurat
    object, a \code{SingleCellExperiment}, or the path of a file. See \link{scena-package}.}
  \item{clusters}{How many. By default as many as stand apart.}
  \item{correlation}{A result of \code{\link{correlate}} or one of its \code{groups}, a
    correlation matrix, or the path of either. By default it is estimated now.}
  \item{\dots}{More settings, by name; see below. \code{NULL} stands for a setting's default.}
  \item{quiet}{Whether to leave out notes and progress.}
}
\value{
  A \link[=scena_result]{result} with
  \item{clusters}{Each \code{cell} and its \code{cluster}, from 1; unless their number is given, also
    a \code{coarse} and a \code{fine} level.}
  \item{markers}{The genes that set each cluster apart.}
  \item{scores, loadings}{Cells by components, and genes by components.}
}
\seealso{\code{\link{add_result}}}
\examples{
study <- simulate_counts(genes = 100, cells = 600, density = 0.5)
found <- cluster(study$counts)
table(found$clusters$cluster, study$cells$label)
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
    \item{\code{clusters}}{How many (default: as many as stand apart).}
    \item{\code{resolution}}{Higher gives more clusters (default: \code{1}).}
    \item{\code{correlation}}{A result of \code{correlate} (default: estimate now).}
    \item{\code{genes}}{A number of genes with the highest means; all; common (to every prior);
      or a file of names (default: \code{"all"}).}
    \item{\code{variable}}{Take the genes that vary most for their mean, not those of the highest
      means (default: \code{FALSE}).}
    \item{\code{exclude}}{Genes to leave out, such as \code{c("RP[LS]*", "MT-*")}.}
    \item{\code{include}}{Genes that must be in: names, or a file of them.}
    \item{\code{covariates}}{Columns of the cells whose effects are removed (default: the
      estimate's).}
    \item{\code{labels}}{Known types, to compare with: a table or a column.}
    \item{\code{recipe}}{Ours, or that of the SCENA paper: \code{"default"}, \code{"paper"}
      (default: \code{"default"}).}
    \item{\code{components}}{How many principal components (default: 30, or several are tried
      with clusters).}
    \item{\code{variance}}{Or the share of variance that they explain (paper: 0.9).}
    \item{\code{seed}}{Seed of all random choices (default: \code{1}).}
    \item{\code{threads}}{Threads to use (default: all cores).}
    \item{\code{memory}}{Memory budget, such as 4G (default: most of the machine's).}
  }
}
