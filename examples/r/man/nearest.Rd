\name{nearest}
\alias{nearest}
\title{Find the nearest correlation matrix}
\description{
  Finds the positive semidefinite matrix with a unit diagonal that is nearest to a symmetric one.
}
\usage{
nearest(matrix, ..., quiet = FALSE)
}
\arguments{
  \item{matrix}{A symmetric matrix, a result of \code{\link{correlate}}, or the path of either.}
  \item{\dots}{More settings, by name; see below. \code{NULL} stands for a setting's default.}
  \item{quiet}{Whether to leave out notes and progress.}
}
\value{
  A \link[=scena_result]{result} with
  \item{correlation}{The matrix. Its distance from the given one is \code{summary$distance}.}
}
\examples{
nearest(rbind(c(1, 1, 0), c(1, 1, 1), c(0, 1, 1)))$correlation
}
% The rest is written by tools/update_help.R.
\section{Settings}{
  These are the flags of the \command{scena} command. Some also take R objects, as
  \link{scena-package} says.
  \describe{
    \item{\code{tolerance}}{Error allowed on the diagonal before it is set to 1 (default:
      \code{2e-04}).}
    \item{\code{seed}}{Seed of all random choices (default: \code{1}).}
    \item{\code{threads}}{Threads to use (default: all cores).}
    \item{\code{memory}}{Memory budget, such as 4G (default: most of the machine's).}
  }
}
