"""The Python package, built and tested outside the checkout in the environment of its README."""

import re
import shutil
from pathlib import Path

from packaging_checks import make_repository
from test_builds import environment
from workspace import BARE_FLAGS, BUILD, CLANG_TIDY, ROOT, WARNINGS, run

PACKAGE = ROOT / "examples" / "python"
FOR_TESTS = "python-build pytest mypy pandas-stubs scanpy zarr dask-core xarray".split()
INSTALL = "python -m pip install --no-build-isolation --no-index --no-deps --target".split()


def inside(scratch: Path) -> list[str | Path]:
    """What runs a program there, with the package that is installed in `scratch`."""
    needed = ["--channel", "conda-forge", "--file", str(PACKAGE / "conda.txt"), *FOR_TESTS]
    settings = [f"PYTHONPATH={scratch / 'site'}", f"SCENA_COMMAND={BUILD / 'scena'}"]
    settings += ["MPLBACKEND=Agg", "CMAKE_BUILD_PARALLEL_LEVEL=1"]
    return [*environment("python", *needed), "env", *settings]


def run_tutorial(scratch: Path) -> None:
    page = (ROOT / "docs" / "python-tutorial.md").read_text()
    blocks = re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    (scratch / "tutorial.py").write_text("\n".join(blocks))
    run(*inside(scratch), "python", "tutorial.py", cwd=scratch)


def python_package(scratch: Path) -> None:
    """mypy; then a wheel from the sdist, and the tests and the tutorial on that."""
    if shutil.which("micromamba") is None:
        print("python-package: skipped, since micromamba is not installed")
        return
    there = inside(scratch)
    run(*there, "mypy", f"--cache-dir={scratch / 'mypy'}", cwd=PACKAGE)
    quickly = ["SCENA_WERROR=ON", "SCENA_UNITS=1", "CMAKE_CXX_FLAGS_RELEASE=-Og -DNDEBUG"]
    options = [f"-Ccmake.define.{each}" for each in quickly]
    run(*there, "python", "-m", "build", "--no-isolation", *options, "--outdir", scratch, PACKAGE)
    run(*there, *INSTALL, scratch / "site", next(scratch.glob("*.whl")))
    shutil.copytree(PACKAGE / "tests", scratch / "tests")
    run(*there, "python", "-m", "pytest", "-q", "tests", cwd=scratch)
    run_tutorial(scratch)


def python_tidy(scratch: Path) -> None:
    """clang-tidy on the binding, which needs that environment's headers."""
    if shutil.which("micromamba") is None:
        print("python-tidy: skipped, since micromamba is not installed")
        return
    ask = "import nanobind, sysconfig; print(nanobind.include_dir(), sysconfig.get_path('include'))"
    includes = [f"-isystem{path}" for path in run(*inside(scratch), "python", "-c", ask).split()]
    tidy = [CLANG_TIDY, "--quiet", f"--config-file={ROOT}/.clang-tidy"]
    flags = [*BARE_FLAGS, "-DSCENA_COMPILED=1", *WARNINGS, *includes]
    run(*tidy, PACKAGE / "binding" / "module.cpp", "--", *flags)


def python_from_git(scratch: Path) -> None:
    """pip's own optimised build from a git URL, and the tutorial on it."""
    url = f"git+{make_repository(scratch / 'repository')}#subdirectory=examples/python"
    run(*inside(scratch), *INSTALL, scratch / "site", url, cwd=scratch)
    run_tutorial(scratch)
