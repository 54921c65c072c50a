"""The ways in which another project gets scena. Each runs the main job outside the checkout."""

import json
import shutil
from pathlib import Path

from workspace import BUILD, CLANG, ROOT, WITHOUT_OPTIONAL, Failure, cmake_build, files, run

WITH_CLANG = f"-DCMAKE_CXX_COMPILER={CLANG}"
GIT = ["git", "-c", "user.name=CI", "-c", "user.email=ci@localhost", "-c", "commit.gpgsign=false"]


def make_repository(directory: Path) -> str:
    """A repository of the tree as it is now, and its URL."""
    for path in files():
        (directory / path.relative_to(ROOT)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, directory / path.relative_to(ROOT), follow_symlinks=False)
    for step in "init -q -b main", "add -A", "commit -q -m Snapshot":
        run(*GIT, *step.split(), cwd=directory)
    return directory.as_uri()


def copy_consumer(scratch: Path) -> Path:
    return Path(shutil.copytree(ROOT / ".ci" / "consumer", scratch / "consumer"))


def run_consumer(source: Path, *options: str, compiled: bool = False) -> None:
    """scena::compiled may pass on the processor that it was built for, and no other flag."""
    directory = source / "build"
    options += (f"-DSCENA_TARGET=scena::{'compiled' if compiled else 'scena'}",)
    cmake_build(source, directory, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *options)
    run(directory / "consumer", cwd=directory)
    for entry in json.loads((directory / "compile_commands.json").read_text()):
        if compiled and "scena_compiled.dir" in entry["command"]:
            continue
        if Path(entry["file"]).parent != source:
            raise Failure(f"scena built {entry['file']} inside another project")
        for flag in entry["command"].split():
            if compiled and flag == "-march=native":
                continue
            if flag.startswith(("-W", "-m", "-f", "-O", "-DEIGEN", "-DNDEBUG")):
                raise Failure(f"scena gave its consumer the flag {flag}")


def package(scratch: Path) -> None:
    """CPack's packages of build/: the command in each, and find_package."""
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", scratch, cwd=scratch)
    run("tar", "xf", next(scratch.glob("*.tar.gz")), "--strip-components=1", cwd=scratch)
    run("dpkg-deb", "--extract", next(scratch.glob("*.deb")), scratch / "deb")
    for scena in scratch / "bin" / "scena", scratch / "deb" / "usr" / "bin" / "scena":
        run(scena, *"simulate --genes 100 --cells 300 --out counts.h5ad".split(), cwd=scratch)
        run(scena, "correlate", "counts.h5ad", "--out", "result", cwd=scratch)
        if json.loads((scratch / "result" / "summary.json").read_text())["cells"] != 300:
            raise Failure("the packaged command did not use every cell")
    run_consumer(copy_consumer(scratch), f"-DCMAKE_PREFIX_PATH={scratch}", compiled=True)


def submodule(scratch: Path, compiled: bool = False) -> None:
    """add_subdirectory of a git submodule, without the optional libraries."""
    source = copy_consumer(scratch)
    url = make_repository(scratch / "repository")
    run(*GIT, "init", "-q", cwd=source)
    run(*GIT, "-c", "protocol.file.allow=always", "submodule", "add", url, "scena", cwd=source)
    run_consumer(source, *WITHOUT_OPTIONAL, compiled=compiled)


def submodule_compiled(scratch: Path) -> None:
    submodule(scratch, compiled=True)


def fetch_content(scratch: Path) -> None:
    """FetchContent from a git URL."""
    url = make_repository(scratch / "repository")
    run_consumer(copy_consumer(scratch), f"-DSCENA_URL={url}", WITH_CLANG)
