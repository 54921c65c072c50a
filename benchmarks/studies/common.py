"""What the reproductions of the two papers share."""

import argparse
import csv
import gzip
import json
import os
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

ROOT = Path(__file__).resolve().parents[2]


def parse_arguments(description: str | None, out: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    data = os.environ.get("SCENA_TEST_DATA") or None
    parser.add_argument(
        "--data", type=Path, default=data, required=data is None, help="the data folder"
    )
    parser.add_argument("--scena", type=Path, default=ROOT / "build" / "scena", help="the command")
    parser.add_argument("--out", type=Path, default=Path(out), help="folder for the results")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    return arguments


def run(scena: Path, *words: object, out: Path) -> dict[str, Any]:
    """Runs a command, and returns its summary, if it writes a folder."""
    subprocess.run([scena, *map(str, words), "--out", out], check=True)
    if not out.is_dir():
        return {}
    summary: dict[str, Any] = json.loads((out / "summary.json").read_text())
    return summary


def prior_flags(data: Path) -> list[object]:
    """The paper's five auxiliary sources."""
    files = json.loads((ROOT / "benchmarks" / "priors.json").read_text())
    return [word for flag, name in files.items() for word in (flag, data / name)]


def read_rows(path: Path) -> list[list[str]]:
    """The rows of a gzipped CSV file, without its header."""
    with gzip.open(path, "rt") as text:
        return list(csv.reader(text))[1:]


def write_counts(path: Path, genes: Sequence[str], counts: Array) -> Path:
    with path.open("w") as text:
        print("gene", *(f"cell{c}" for c in range(counts.shape[1])), sep=",", file=text)
        for gene, row in zip(genes, counts.tolist()):
            print(gene, *row, sep=",", file=text)
    return path


def read_values(path: Path) -> Array:
    return np.array([row[1:] for row in read_rows(path)], dtype=float)


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open() as text:
        return list(csv.DictReader(text, delimiter="\t"))


def print_table(title: str, header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    """In Markdown."""
    print(f"\n{title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print("|", " | ".join(map(str, row)), "|", flush=True)
