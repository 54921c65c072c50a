told <- new.env()

# Netlib's library carries LAPACK's version in its name, as only ATLAS's does besides.
is_reference_blas <- function(path) {
  grepl("/libblas[.](so[.])?3[.][0-9]|/libRblas([.]0)?[.](so|dylib)$", path) &
    !grepl("atlas", path, fixed = TRUE)
}

slow_blas_note <- function(path = extSoftVersion()[["BLAS"]]) {
  if (!call_library("uses_r_blas")) {
    paste(
      "R's BLAS and LAPACK had no single precision when scena was installed, so it uses slower",
      "routines of its own. For full speed, use an R with OpenBLAS and install scena again."
    )
  } else if (is_reference_blas(path)) {
    paste0(
      "R uses the reference BLAS (", path, "), with which scena is several times slower. ",
      "Install OpenBLAS (libopenblas0 on Debian and Ubuntu) and restart R."
    )
  }
}

tell_once_of_slow_blas <- function() {
  if (isTRUE(told$blas)) return()
  told$blas <- TRUE
  text <- slow_blas_note()
  if (!is.null(text)) note(text)
}
