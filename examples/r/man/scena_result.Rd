\name{scena_result}
\alias{scena_result}
\alias{save_result}
\alias{load_result}
\alias{save_page}
\alias{print.scena_result}
\title{Results, their folders and their pages}
\description{
  A result is a list of named matrices and data frames. Beside those of its function it has
  \code{dropped}, the genes and cells that were left out and why, and \code{summary}, the
  settings, figures and \code{notes} of the run.

  \code{save_result} writes the folder that the \command{scena} command would, which the command
  and the Python package read, and \code{load_result} reads any such folder. \code{save_page}
  writes the result's report, one HTML file with its plots.
}
\usage{
save_result(result, out)
load_result(folder)
save_page(result, file = tempfile(fileext = ".html"))
\method{print}{scena_result}(x, ...)
}
\arguments{
  \item{result, x}{A result.}
  \item{out}{A folder. An earlier result of the same function is replaced, all at once.}
  \item{folder}{A folder that \code{save_result} or the command wrote.}
  \item{file}{The file for the page.}
  \item{\dots}{Ignored.}
}
\details{
  Matrices are held in single precision, in half the memory. R converts one to doubles, once, when
  a function needs all of it, as \code{\%*\%} and \code{saveRDS} do.

  An estimate refers to the counts that it was made from, and keeps them in memory. \code{saveRDS}
  leaves them out, so after \code{readRDS} pass them to \code{\link{modules}} again.
}
\value{
  \code{load_result} returns the result. The others return their path or \code{x}, invisibly.
}
\examples{
study <- simulate_counts(genes = 100, cells = 600, density = 0.5)
fit <- correlate(study$counts, quiet = TRUE)
fit
folder <- save_result(fit, tempfile())
dim(load_result(folder)$correlation)

page <- save_page(fit)
if (interactive()) browseURL(page)
}
