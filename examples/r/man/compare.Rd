\name{compare}
\alias{compare}
\title{Test what changes between conditions}
\description{
  Tests the correlation of each pair, the partners of each gene, and the coherence and activity of
  modules. The donors are the replicates, and one who is in both conditions is paired. A
  difference is the condition less the reference.

  Compare within cell types, since a change in their mix is a change of correlation.
}
\usage{
compare(counts, condition, replicates = NULL, group_by = NULL, genes = NULL, ...,
        quiet = FALSE)
}
\arguments{
  \item{counts}{Raw counts with genes in rows: a \code{dgCMatrix}, any other matrix, a Seurat
    object, a \code{SingleCellExperiment}, or the path of a file. See \link{scena-package}.}
  \item{condition}{Conditions or a continuous trait: the name of a column, or one value for each
    cell.}
  \item{replicates}{The donors, given in the same way.}
  \item{group_by}{The cell types, given in the same way, for one result each.}
  \item{genes}{How many genes to take, by their means; \code{"all"}; their names; or a file of
    names.}
  \item{\dots}{More settings, by name; see below. \code{NULL} stands for a setting's default.}
  \item{quiet}{Whether to leave out notes and progress.}
}
\value{
  A \link[=scena_result]{result} with
  \item{differences}{Pairs by increasing \code{fdr}, with their correlation in the reference and
    in the condition.}
  \item{rewired_genes}{Each gene's change over all its pairs.}
  \item{modules, module_changes}{The modules' genes, and each module's change in activity and in
    coherence.}
  \item{samples, sample_values}{Each replicate in each condition, and its own value for the
    modules and the first pairs.}
  \item{groups}{With \code{group_by}, in place of all those: a result for each group.}
}
\examples{
study <- simulate_counts(genes = 60, cells = 1600, density = 0.5, donors = 4)
changes <- compare(study$counts, "condition", "donor", cells = study$cells)
head(changes$rewired_genes)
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
    \item{\code{condition}}{Column of the cells with the conditions, or with a trait;
      NAME:category or NAME:number states the kind.}
    \item{\code{replicates}}{Column of the cells with the donors; one in several conditions is
      paired.}
    \item{\code{cells_as_replicates}}{Each cell was treated on its own, as in a pooled screen
      (default: \code{FALSE}).}
    \item{\code{reference}}{The condition that the others are compared with (default: one named
      like a control, else the first).}
    \item{\code{group_by}}{Column of the cells: one result for each of its values.}
    \item{\code{genes}}{A number of genes with the highest means; all; common (to every prior);
      or a file of names (default: \code{2000}).}
    \item{\code{variable}}{Take the genes that vary most for their mean, not those of the highest
      means (default: \code{FALSE}).}
    \item{\code{exclude}}{Genes to leave out, such as \code{c("RP[LS]*", "MT-*")}.}
    \item{\code{include}}{Genes that must be in: names, or a file of them.}
    \item{\code{normalize}}{Scale cells to one depth, or not, as in the paper: \code{"depth"},
      \code{"none"} (default: \code{"depth"}).}
    \item{\code{values}}{What the numbers are: \code{"counts"}, \code{"tpm"}, \code{"rpkm"},
      \code{"cpm"}, \code{"log"} (default: \code{"counts"}).}
    \item{\code{covariates}}{Columns of the cells whose effects are removed; NAME:category or
      NAME:number states the kind.}
    \item{\code{depth}}{Each cell's depth: one that no few genes can move, its total, or a column
      of the cells (default: \code{"robust"}).}
    \item{\code{noise}}{Whether a count is one molecule, as with UMIs, or amplified, as reads
      are: \code{"auto"}, \code{"counting"}, \code{"amplified"} (default: \code{"auto"}).}
    \item{\code{min_cells}}{Fewest cells of a replicate in a condition (default: \code{20}).}
    \item{\code{fdr}}{False discovery rate at which a pair counts as changed (default:
      \code{0.05}).}
    \item{\code{max_edges}}{Most pairs to list (default: \code{1000000}).}
    \item{\code{seed}}{Seed of all random choices (default: \code{1}).}
    \item{\code{threads}}{Threads to use (default: all cores).}
    \item{\code{memory}}{Memory budget, such as 4G (default: most of the machine's).}
  }
}
