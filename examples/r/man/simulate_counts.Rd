\name{simulate_counts}
\alias{simulate_counts}
\title{Draw counts with known correlations}
\description{
  Draws Poisson counts of five cell types, in which six genes in ten belong to modules.
}
\usage{
simulate_counts(genes = NULL, cells = NULL, ...)
}
\arguments{
  \item{genes, cells}{How many.}
  \item{\dots}{The flags of \command{scena simulate}, such as \code{seed}, \code{density} (the
    share of counts that are not zero), \code{donors} in each condition, \code{paired}, and
    \code{rewired} (the share of the modules' genes that leave theirs in the last condition).}
}
\value{
  A list of
  \item{counts}{A \code{dgCMatrix} of genes by cells.}
  \item{cells}{A data frame of each cell's \code{label} and, with donors, its \code{donor} and
    \code{condition}.}
  \item{truth}{The correlations of log expression; with donors, those of the last condition less
    those of the first.}
}
\examples{
study <- simulate_counts(genes = 100, cells = 600, density = 0.5)
fit <- correlate(study$counts, quiet = TRUE)
plot(study$truth[fit$genes, fit$genes], fit$correlation, pch = ".")
}
