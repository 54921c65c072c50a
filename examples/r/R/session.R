# What a call into the library tells the user: errors, notes and progress.

fail <- function(message, class = "scena_input_error") {
  stop(errorCondition(message, class = c(class, "scena_error")))
}

fail_setting <- function(...) fail(paste0(...), c("scena_setting_error", "scena_input_error"))

note <- function(text) {
  condition <- simpleMessage(paste0(text, "\n"))
  class(condition) <- c("scena_note", class(condition))
  message(condition)
}

# One line that is redrawn. Work of under a second shows none.
progress_line <- function(visible) {
  started <- proc.time()[["elapsed"]]
  width <- 0
  erase <- function() {
    if (width > 0) cat("\r", strrep(" ", width), "\r", sep = "", file = stderr())
    width <<- 0
  }
  draw <- function(stage, fraction) {
    if (!visible || proc.time()[["elapsed"]] - started < 1) return()
    done <- floor(20 * fraction)
    line <- sprintf(
      "[%s%s] %3.0f%% %s", strrep("=", done), strrep(" ", 20 - done), 100 * fraction, stage
    )
    line <- strtrim(line, getOption("width") - 1)
    cat("\r", formatC(line, width = -width), sep = "", file = stderr())
    width <<- max(width, nchar(line, "width"))
  }
  list(draw = draw, erase = erase)
}

# Every routine of src/entry_points.cpp takes a request, and the session that it reports to.
call_library <- function(routine, request = list(), quiet = TRUE) {
  if (!isTRUE(quiet) && !isFALSE(quiet)) fail_setting("`quiet` is TRUE or FALSE")
  progress <- progress_line(!quiet && isTRUE(getOption("scena.progress", interactive())))
  on.exit(progress$erase())
  .Call(C_call_routine, routine, request, list(
    fail = function(message, class) {
      progress$erase()
      fail(message, class)
    },
    note = function(text) {
      progress$erase()
      if (!quiet) note(text)
    },
    progress = progress$draw,
    scratch = tempfile("scena")
  ))
}
