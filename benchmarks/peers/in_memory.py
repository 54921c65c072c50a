"""Times one workflow of the Python package on an AnnData in memory.

Arguments: the workflow, an .h5ad file (for nearest, .npy), and the settings as JSON. What the
workflow starts from is made first, and counts neither in the seconds nor in `beyond_objects`.
"""

import ctypes
import json
import sys
import time
from pathlib import Path

import anndata
import numpy

import scena


def status_megabytes(key: str) -> float:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(key)) / 1024


def main(workflow: str, file: str, settings: str) -> None:
    inputs: list[object] = [numpy.load(file) if workflow == "nearest" else anndata.read_h5ad(file)]
    if workflow in ("modules", "network"):
        inputs = [scena.correlate(inputs[0], progress=False)]
    if workflow == "score":
        inputs.insert(0, scena.modules(scena.correlate(inputs[0], progress=False), progress=False))
    # What was freed would be used again without showing in the peak.
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before, start = status_megabytes("VmRSS"), time.perf_counter()
    result = getattr(scena, workflow)(*inputs, **json.loads(settings), progress=False)
    for name in "correlation", "edges", "differences", "imputed", "scores":
        getattr(result, name, None)  # A data frame is made on first use.
    print(f"seconds={time.perf_counter() - start}")
    print(f"beyond_objects={status_megabytes('VmHWM') - before:.0f} MB")


main(*sys.argv[1:])
