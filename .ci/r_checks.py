"""The R package. It is compiled once; its later installations come from ccache."""

import os
import shutil
from pathlib import Path

from packaging_checks import make_repository
from test_builds import environment
from workspace import BUILD, ROOT, WARNINGS, Failure, run

PACKAGE = ROOT / "examples" / "r"
MAIN_JOB = """
fit <- scena::correlate(scena::simulate_counts(100, 600, density = 0.5)$counts, genes = 50)
stopifnot(identical(dim(fit$correlation), c(50L, 50L)), nrow(fit$edges) > 0)
"""
LINT = """
lints <- lintr::lint_dir(relative_path = FALSE, pattern = "[.](R|Rmd)$")
print(lints)
quit(status = length(lints) > 0)
"""


def r_headers() -> list[str]:
    """As system headers, whose warnings are not ours."""
    script = 'writeLines(c(R.home("include"), system.file("include", package = "cpp11")))'
    return [f"-isystem{directory}" for directory in run("Rscript", "-e", script).splitlines()]


def settings(scratch: Path, library: Path) -> list[str]:
    """The start of a command that compiles lightly and strictly, and finds `library` first."""
    (scratch / "Makevars").write_text("CXX20 = ccache g++\n")
    # As in .cmake/programs.cmake, GCC 12 raises these three wrongly.
    flags = [*WARNINGS, "-Wno-restrict", "-Wno-maybe-uninitialized", "-Wno-uninitialized"]
    return [
        "env",
        "LANG=C.UTF-8",
        f"R_LIBS={library}",
        f"R_MAKEVARS_USER={scratch}/Makevars",
        f"SCENA_CXXFLAGS=-Og {' '.join(flags + r_headers())}",
        f"SCENA_COMMAND={os.environ.get('SCENA_COMMAND', BUILD / 'scena')}",
    ]


def check_tarball(scratch: Path) -> None:
    """R CMD check, with the tests, the examples and the tutorial. Then lintr and the help pages."""
    library = scratch / "scena.Rcheck"
    r = settings(scratch, library)
    run(*r, "R", "CMD", "build", PACKAGE, cwd=scratch)
    tarball = next(scratch.glob("scena_*.tar.gz"))
    if f"scena {tarball.name[6:-7]}" != run(*r, "sh", "-c", '"$SCENA_COMMAND" --version').strip():
        raise Failure("the version in DESCRIPTION is not the library's")
    # Without repositories, it does not look for cycles of dependencies online.
    (scratch / "profile").write_text("options(repos = character())\n")
    r.append(f"R_PROFILE_USER={scratch}/profile")
    said = run(*r, "R", "CMD", "check", "--no-manual", tarball, cwd=scratch)
    if "WARNING" in said:
        raise Failure(said)
    run(*r, "Rscript", "tools/update_help.R", "--check", cwd=PACKAGE)
    run(*r, "Rscript", "-e", LINT, cwd=PACKAGE)


def install_from_git(scratch: Path) -> list[str]:
    """Returns the start of a command that finds the package."""
    url = make_repository(scratch / "repository")
    (scratch / "library").mkdir()
    r = settings(scratch, scratch / "library")
    install = f'remotes::install_git("{url}", subdir = "examples/r", dependencies = FALSE)'
    run(*r, "Rscript", "-e", f"options(repos = character()); {install}", cwd=scratch)
    shutil.rmtree(scratch / "repository")
    run(*r, "Rscript", "-e", MAIN_JOB, cwd=scratch)
    return r


def r_package(scratch: Path) -> None:
    check_tarball(scratch)
    install_from_git(scratch)


def r_seurat5(scratch: Path) -> None:
    """Debian has SeuratObject 4, so the tests of version 5 run in conda-forge's R."""
    packages = ["--channel", "conda-forge", "r-seuratobject>=5", "r-tinytest"]
    script = f"""library(scena)
    results <- tinytest::run_test_file("{PACKAGE}/inst/tinytest/test_seurat.R")
    print(results)
    stopifnot(packageVersion("SeuratObject") >= "5", tinytest::all_pass(results))"""
    run(*install_from_git(scratch), *environment("seurat5", *packages), "Rscript", "-e", script)
