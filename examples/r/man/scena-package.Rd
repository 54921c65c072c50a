\name{scena-package}
\alias{scena-package}
\alias{scena}
\docType{package}
\title{Gene-by-gene correlations from single-cell RNA-seq counts}
\description{
  \code{\link{correlate}} estimates and tests the correlations of genes. \code{\link{partners}},
  \code{\link{modules}} and \code{\link{network}} go on from its result, and \code{\link{compare}}
  tests what changes between conditions. \code{vignette("scena")} is the tutorial.

  Bioconductor and igraph also have functions called \code{score}, \code{nearest} and
  \code{compare}, so write \code{scena::} before them.
}
\section{Counts}{
  Genes are in rows. A \code{dgCMatrix} and an ordinary matrix are read in place, also inside an
  object. Any other kind, such as one on disk, is converted to a \code{dgCMatrix} first.

  Of an object's layers, the one that looks like raw counts is taken, and a note names it;
  \code{layer} picks another. Features that the table of genes marks as antibodies or the like are
  left out, and symbols are preferred to ids.

  Of a Seurat object the default assay is read, unless it is one without raw counts, such as
  \code{SCT} or \code{integrated}: then the one that it was made from. The setting \code{assay}
  picks another. Split layers are read as one, and the identities are the column \code{ident}.

  A path may name a 10x folder, a table, or an \file{.mtx}, \file{.h5}, \file{.h5ad}, \file{.h5mu}
  or \file{.loom} file.
}
\section{Settings as R objects}{
  \describe{
    \item{\code{genes}}{Two or more names.}
    \item{\code{cells}}{A data frame of more columns. It is matched by its row names, or by a
      column \code{cell}, or else taken in order.}
    \item{\code{labels}, \code{condition}, \code{replicates}, \code{group_by}, \code{depth}}{One
      value for each cell, in place of a column's name.}
    \item{\code{where}}{A list such as \code{list(type = c("B", "NK"))}, or conditions such as
      \code{c("type=B", "donor!=d4")}.}
    \item{\code{covariates}, \code{include}, \code{exclude}, \code{against_all}}{A character vector,
      where the command has commas.}
    \item{\code{kegg}}{A named list of gene sets, or a data frame of two columns, the set and the
      gene.}
    \item{\code{bulk}, \code{single_cell}}{A matrix or an object.}
  }
  Random choices follow the setting \code{seed}, and not \code{set.seed}.
}
\section{Conditions}{
  Notes are messages of class \code{scena_note}. Errors have the class \code{scena_error}, and also
  \code{scena_input_error}, \code{scena_setting_error} or \code{scena_memory_error}. An interrupt
  stops the work. A progress bar is shown in an interactive session, or as
  \code{options(scena.progress)} says.
}
\section{Speed}{
  scena multiplies with R's BLAS, and says once in a session if that is the slow reference one. The
  BLAS and LAPACK that come with R's sources have no single precision; with those, scena uses slower
  routines of its own, and says that.
}
\keyword{package}
