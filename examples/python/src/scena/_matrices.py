"""Matrices of cells x genes, as the library reads them: in place, or some runs at a time."""

import threading
from typing import Any

import numpy as np
from scipy import sparse

from . import _core
from ._errors import InputError
from ._types import Array

NO_INDICES = np.empty(0, np.int64)


def readable(values: Array) -> Array:
    """The values in one row. Only those of a type that the library lacks are copied."""
    if values.dtype.kind not in "biuf":
        raise InputError(f"the matrix holds values of the type {values.dtype}; give numbers")
    if values.dtype.kind == "b":
        values = values.view(np.uint8)
    if not values.dtype.isnative or values.dtype.char in "eg":
        values = values.astype(np.float64 if values.dtype.itemsize > 4 else np.float32)
    return np.require(values, requirements=["C", "A"]).reshape(-1)


def arrays_of(matrix: Any, by_row: bool = True) -> _core.Arrays:
    """The rows or the columns of a matrix in memory, one after another."""
    if sparse.issparse(matrix):
        matrix = matrix.tocsr() if by_row else matrix.tocsc()
        return _core.Arrays(*map(readable, (matrix.data, matrix.indptr, matrix.indices)))
    dense = np.asarray(matrix.filled(np.nan) if np.ma.is_masked(matrix) else matrix)
    return _core.Arrays(readable(dense if by_row else dense.T), NO_INDICES, NO_INDICES)


def held_matrix(matrix: Any) -> _core.Matrix:
    """For scipy and numpy, and for what can be sliced into them: HDF5, Zarr and Dask."""
    if len(matrix.shape) != 2:
        raise InputError(f"the counts have the shape {matrix.shape}; give cells x genes")
    cells, genes = matrix.shape
    by_cell = getattr(matrix, "format", None) != "csc"
    if sparse.issparse(matrix):
        return _core.Matrix(genes, cells, by_cell, arrays_of(matrix, by_cell))
    if isinstance(matrix, np.ndarray) and matrix.flags.forc:
        by_cell = matrix.flags.c_contiguous
        return _core.Matrix(genes, cells, by_cell, arrays_of(matrix, by_cell))
    # The library's threads all ask, and not every store allows that.
    lock = threading.Lock()

    def fetch(first: int, end: int) -> _core.Arrays:
        with lock:
            part = matrix[first:end] if by_cell else matrix[:, first:end]
        return arrays_of(part.compute() if hasattr(part, "compute") else part, by_cell)

    return _core.Matrix(genes, cells, by_cell, fetch)
