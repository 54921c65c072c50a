\name{network}
\alias{network}
\title{Infer the direct links between genes}
\description{
  Keeps the pairs that stay correlated when the other genes are accounted for, by the graphical
  lasso, and divides the genes into communities.
}
\usage{
network(estimate, ..., quiet = FALSE)
}
\arguments{
  \item{estimate}{A result of \code{\link{correlate}} or one of its \code{groups}, a correlation
    matrix, or the path of either.}
  \item{\dots}{More settings, by name; see below. \code{NULL} stands for a setting's default.}
  \item{quiet}{Whether to leave out notes and progress.}
}
\value{
  A \link[=scena_result]{result} with
  \item{edges}{The links, with their partial correlations, as \code{igraph::graph_from_data_frame}
    takes them.}
  \item{nodes}{Each gene's community and degree.}
  \item{precision}{A matrix of genes by genes.}
  \item{anova, enrichment}{With \code{labels}, each gene's test over them; with gene sets as
    \code{kegg}, their overlaps with the communities.}
}
\examples{
study <- simulate_counts(genes = 100, cells = 600, density = 0.5)
fit <- correlate(study$counts, quiet = TRUE)
graph <- network(fit, top = 50)
head(graph$edges)
}
% The rest is written by tools/update_help.R.
\section{Settings}{
  These are the flags of the \command{scena} command. Some also take R objects, as
  \link{scena-package} says.
  \describe{
    \item{\code{lambda}}{One penalty for all pairs (default: only tested pairs, each by its
      standard error).}
    \item{\code{edges}}{The number of edges, in place of a penalty.}
    \item{\code{ebic}}{Choose one penalty by EBIC, as for a bare matrix (default: \code{FALSE}).}
    \item{\code{gamma}}{EBIC's preference for few edges (default: \code{0.5}).}
    \item{\code{sample_size}}{The number of cells behind a bare matrix, for EBIC.}
    \item{\code{top}}{Keep this many genes: those of the most specific edges or, with one
      penalty, the most variable (default: 500; all of a bare matrix).}
    \item{\code{communities}}{How to find them: \code{"louvain"}, \code{"betweenness"} (default:
      \code{"louvain"}).}
    \item{\code{labels}}{Cell types, to rank the genes by ANOVA: a table or a column.}
    \item{\code{counts}}{The counts, for the labels (default: those of the estimate).}
    \item{\code{layer}}{Layer of an object. Matrix of an .h5ad, .h5mu or loom file (X, raw, a
      layer), or genome of a 10x file.}
    \item{\code{cells_in_rows}}{The table has one row for each cell (default: \code{FALSE}).}
    \item{\code{genes_in_rows}}{The table has one row for each gene (default: \code{FALSE}).}
    \item{\code{gene_map}}{Table of gene ids and symbols.}
    \item{\code{cells}}{Table of cells, with a column for each annotation.}
    \item{\code{where}}{Keep only these cells, such as \code{c("label=B cells", "NK cells")} or
      'donor!=d4'.}
    \item{\code{gene_sets}}{Gene sets, such as MSigDB's or Reactome's: a GMT file.}
    \item{\code{kegg}}{Pathways: a GMT file, or KEGG's link/pathway/hsa.}
    \item{\code{kegg_genes}}{KEGG's list/hsa, for the genes' symbols.}
    \item{\code{kegg_pathways}}{KEGG's list/pathway/hsa, for the pathways' names.}
    \item{\code{seed}}{Seed of all random choices (default: \code{1}).}
    \item{\code{threads}}{Threads to use (default: all cores).}
    \item{\code{memory}}{Memory budget, such as 4G (default: most of the machine's).}
  }
}
