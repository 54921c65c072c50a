\name{correlate}
\alias{correlate}
\title{Estimate and test the correlations of genes}
\description{
  Estimates the correlation of each pair of genes with the counting noise taken out, tests each
  pair, and checks the estimate on held-out cells.
}
\usage{
correlate(counts, genes = NULL, covariates = NULL, group_by = NULL, ..., quiet = FALSE)
}
\arguments{
  \item{counts}{Raw counts with genes in rows: a \code{dgCMatrix}, any other matrix, a Seurat
    object, a \code{SingleCellExperiment}, or the path of a file. See \link{scena-package}.}
  \item{genes}{How many genes to take, by their means; \code{"all"}; their names; or a file of
    names.}
  \item{covariates}{Columns of the cells whose effects are removed, such as the donor.}
  \item{group_by}{One result for each group of cells: the name of a column, several names, or one
    value for each cell.}
  \item{\dots}{More settings, by name; see below. \code{NULL} stands for a setting's default.}
  \item{quiet}{Whether to leave out notes and progress.}
}
\value{
  A \link[=scena_result]{result} with
  \item{correlation}{A matrix of genes by genes.}
  \item{edges}{The pairs that passed the test, the most specific first, with \code{z}, \code{p},
    \code{fdr} and a 95\% interval from \code{low} to \code{high}.}
  \item{variance}{Of each gene's log values.}
  \item{genes}{The chosen genes, in the order of the counts.}
  \item{against_all, listed}{With the setting \code{against_all}, in place of \code{correlation}:
    a matrix of the listed genes by all chosen ones.}
  \item{groups}{With \code{group_by}, in place of all those: a result for each group.}
}
\seealso{\code{\link{partners}}, \code{\link{modules}}, \code{\link{network}}}
\examples{
study <- simulate_counts(genes = 100, cells = 600, density = 0.5)
fit <- correlate(study$counts, genes = 50)
fit$correlation[1:3, 1:3]
head(fit$edges)

by_type <- correlate(study$counts, genes = 50, group_by = study$cells$label, quiet = TRUE)
names(by_type$groups)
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
    \item{\code{method}}{How to estimate: \code{"scena"}, \code{"paper-ridge"},
      \code{"paper-average"}, \code{"pearson"}, \code{"pairwise"}, \code{"shrink"},
      \code{"lounici"}, \code{"cscore"}, \code{"wedge"}, \code{"saver"}, \code{"drimpute"},
      \code{"scrmd"}, \code{"prime"}, \code{"alra"} (default: \code{"scena"}).}
    \item{\code{genes}}{A number of genes with the highest means; all; common (to every prior);
      or a file of names (default: \code{5000}).}
    \item{\code{variable}}{Take the genes that vary most for their mean, not those of the highest
      means (default: \code{FALSE}).}
    \item{\code{exclude}}{Genes to leave out, such as \code{c("RP[LS]*", "MT-*")}.}
    \item{\code{include}}{Genes that must be in: names, or a file of them.}
    \item{\code{against_all}}{Only these genes, such as transcription factors, against the chosen
      ones: names, or a file of them.}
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
    \item{\code{group_by}}{Column of the cells, or several: one result for each value or
      combination.}
    \item{\code{link}}{Scale on which paper-ridge adds estimates (default: identity):
      \code{"identity"}, \code{"fisher"}.}
    \item{\code{projection}}{Repair of the matrix (default: nearest for the paper's stacks, else
      none): \code{"nearest"}, \code{"clip"}, \code{"none"}.}
    \item{\code{fdr}}{False discovery rate of the edges (default: \code{0.05}).}
    \item{\code{max_edges}}{Most edges to list (default: \code{1000000}).}
    \item{\code{annotation}}{A GTF or GFF3 file, to flag edges between genes that overlap.}
    \item{\code{gene_sets}}{Gene sets, such as MSigDB's or Reactome's: a GMT file.}
    \item{\code{kegg}}{Pathways: a GMT file, or KEGG's link/pathway/hsa.}
    \item{\code{kegg_genes}}{KEGG's list/hsa, for the genes' symbols.}
    \item{\code{kegg_pathways}}{KEGG's list/pathway/hsa, for the pathways' names.}
    \item{\code{biogrid}}{Interactions: BioGRID TAB2, TAB3 or MITAB, or an edge list.}
    \item{\code{organism}}{NCBI taxon to take from BioGRID (default: its commonest).}
    \item{\code{string}}{Scored links: STRING's download or export, or an edge list.}
    \item{\code{string_info}}{STRING's protein.info (default: the one beside the links).}
    \item{\code{string_aliases}}{STRING's protein.aliases, for Ensembl and Entrez ids.}
    \item{\code{string_min_score}}{Weakest link to keep, such as 0.4 or 400.}
    \item{\code{string_no_coexpression}}{Leave out STRING's coexpression channel (default:
      \code{FALSE}).}
    \item{\code{bulk}}{Bulk expression, genes x samples.}
    \item{\code{single_cell}}{Another single-cell set, genes x cells.}
    \item{\code{seed}}{Seed of all random choices (default: \code{1}).}
    \item{\code{threads}}{Threads to use (default: all cores).}
    \item{\code{memory}}{Memory budget, such as 4G (default: most of the machine's).}
  }
}
