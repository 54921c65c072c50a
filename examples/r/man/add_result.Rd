\name{add_result}
\alias{add_result}
\title{Add scores, clusters or imputed values to an object}
\description{
  Puts a result into a Seurat object or a \code{SingleCellExperiment}. Cells are matched by name,
  and those that the result lacks get \code{NA}.
}
\usage{
add_result(object, result, prefix = "", overwrite = FALSE, assay = NULL)
}
\arguments{
  \item{object}{A Seurat object or a \code{SingleCellExperiment}.}
  \item{result}{A result of \code{\link{modules}}, \code{\link{score}}, \code{\link{regulons}},
    \code{\link{cluster}} or
    \code{\link{impute}}.}
  \item{prefix}{Goes before the name of all that is added.}
  \item{overwrite}{Whether to replace what has such a name already. If not, that is an error.}
  \item{assay}{The Seurat assay whose genes the result describes; see \link{scena-package}.}
}
\value{
  The object, with these added:
  \item{regulons}{A column of the cells for each regulator, such as \code{regulon_STAT1}.}
  \item{modules}{The cells' columns \code{module1}, \code{module2} and so on, and the genes'
    column \code{module}.}
  \item{score}{A column of the cells for each module or gene set.}
  \item{cluster}{The cells' column \code{cluster}, and the reduction \code{scena}.}
  \item{impute}{The assay \code{imputed}. In a \code{SingleCellExperiment} it is an alternative
    experiment if it has only some of the genes.}
}
\examples{
if (requireNamespace("SeuratObject", quietly = TRUE)) {
  study <- simulate_counts(genes = 100, cells = 600, density = 0.5)
  object <- SeuratObject::CreateSeuratObject(study$counts)
  object <- add_result(object, modules(correlate(object, quiet = TRUE), quiet = TRUE))
  head(object[[]])
}
}
