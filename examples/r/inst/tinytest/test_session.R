source("support.R", local = TRUE)

expect_message(scena::correlate(counts), "pairs are edges", class = "scena_note")
expect_silent(scena::correlate(counts, quiet = TRUE))
expect_true(grepl("`max_edges`", notes_of(correlate(counts, max_edges = 5))))
expect_equal(correlate(counts, seed = 1e5)$summary$seed, 1e5)

# Work of many minutes ends at an interrupt, at a time limit, and when a handler jumps.
large <- scena::simulate_counts(3000, 3000)$counts
long_work <- function() scena::impute(large, "saver", slow = TRUE, threads = 1)
before <- correlate(counts)$correlation
interrupt <- function(note) {
  if (grepl("genes x", conditionMessage(note))) tools::pskill(Sys.getpid(), tools::SIGINT)
  invokeRestart("muffleMessage")
}
expect_inherits(
  tryCatch(withCallingHandlers(long_work(), scena_note = interrupt), interrupt = identity),
  "interrupt"
)
expect_inherits(tryCatch(long_work(), scena_note = identity), "scena_note")
with_limit <- function(seconds, work) {
  setTimeLimit(elapsed = seconds, transient = TRUE)
  on.exit(setTimeLimit())
  tryCatch(suppressMessages(work), error = conditionMessage)
}
old <- options(scena.progress = TRUE)
shown <- capture.output(ending <- with_limit(3, long_work()), type = "message")
options(old)
expect_true(grepl("time limit", ending))
expect_true(any(grepl("\\[[= ]{20}\\] +[0-9]+% \\w", shown)))
expect_identical(correlate(counts)$correlation, before)

# A forked child has none of the parent's threads.
forked <- parallel::mclapply(1:2, function(i) correlate(counts)$correlation, mc.cores = 2)
expect_identical(forked, list(before, before))

slow <- c(
  "/usr/lib/x86_64-linux-gnu/blas/libblas.so.3.11.0", "/opt/R/lib/libRblas.so",
  "/R.framework/lib/libRblas.0.dylib"
)
fast <- c(
  "/usr/lib/x86_64-linux-gnu/openblas-pthread/libblas.so.3", "/usr/lib/atlas/libblas.so.3.10.3",
  "/env/lib/libopenblasp-r0.3.30.so", "/R.framework/lib/libRblas.vecLib.dylib", ""
)
expect_true(all(scena:::is_reference_blas(slow)))
expect_false(any(scena:::is_reference_blas(fast)))

# Debian keeps the reference libraries beside OpenBLAS.
reference <- Sys.glob(c("/usr/lib/*/blas/libblas.so.3", "/usr/lib/*/lapack/liblapack.so.3"))
if (length(reference) < 2 || R.home() != "/usr/lib/R") exit_file("no reference BLAS to run with")
script <- "x <- scena::simulate_counts(30, 200)$counts; for (i in 1:2) scena::correlate(x)"
said <- system2(
  file.path(R.home("bin"), "Rscript"), c("-e", shQuote(script)), stdout = TRUE, stderr = TRUE,
  env = c(paste0("R_LD_LIBRARY_PATH=", paste(dirname(reference), collapse = ":")), "R_TESTS=")
)
expect_equal(sum(grepl("reference BLAS", said)), 1)
expect_equal(sum(grepl("pairs are edges", said)), 2)
