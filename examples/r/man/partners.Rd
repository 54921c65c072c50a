\name{partners}
\alias{partners}
\title{List the best-supported partners of genes}
\description{
  Lists the edges of some genes, the most certain first. For a gene without an edge it lists the
  most correlated genes, and says so.
}
\usage{
partners(estimate, genes, top = NULL, sign = NULL, ..., quiet = FALSE)
}
\arguments{
  \item{estimate}{A result of \code{\link{correlate}}, a correlation matrix, or the path of
    either.}
  \item{genes}{The names of one gene or more.}
  \item{top}{How many partners to list for each.}
  \item{sign}{Which correlations count.}
  \item{\dots}{More settings, by name; see below. \code{NULL} stands for a setting's default.}
  \item{quiet}{Whether to leave out notes and progress.}
}
\value{
  A data frame of each partner \code{gene}, its \code{correlation}, the interval from \code{low}
  to \code{high}, the \code{fdr}, the number of \code{cells} that count both genes, the gene asked
  for (\code{of}), and any \code{group}.
}
\examples{
study <- simulate_counts(genes = 100, cells = 600, density = 0.5)
fit <- correlate(study$counts, quiet = TRUE)
partners(fit, fit$edges$gene_a[1], top = 5)
}
% The rest is written by tools/update_help.R.
\section{Settings}{
  These are the flags of the \command{scena} command. Some also take R objects, as
  \link{scena-package} says.
  \describe{
    \item{\code{top}}{How many partners to list (default: \code{20}).}
    \item{\code{sign}}{Which correlations count: \code{"both"}, \code{"positive"},
      \code{"negative"} (default: \code{"both"}).}
    \item{\code{seed}}{Seed of all random choices (default: \code{1}).}
    \item{\code{threads}}{Threads to use (default: all cores).}
    \item{\code{memory}}{Memory budget, such as 4G (default: most of the machine's).}
  }
}
