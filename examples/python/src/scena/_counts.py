"""An AnnData, a Zarr store, a data frame or a matrix, as the library's annotated matrix."""

from pathlib import Path
from typing import Any

import anndata
import numpy as np
import pandas as pd
from anndata import AnnData

from . import _core
from ._columns import axis_of
from ._errors import InputError
from ._matrices import NO_INDICES, held_matrix
from ._types import Array, File, is_file, path_text


def held_counts(counts: Any) -> _core.Counts | None:
    """None for a file that the library reads itself."""
    if is_file(counts):
        return from_zarr(counts) if is_zarr(Path(path_text(counts))) else None
    if isinstance(counts, AnnData):
        return from_anndata(counts)
    if isinstance(counts, pd.DataFrame):
        return from_matrix(values_of(counts), counts.columns, counts.index)
    if hasattr(counts, "mod") and hasattr(counts, "obs"):
        raise TypeError('pass the modality of a MuData that has the genes, such as mdata["rna"]')
    if not hasattr(counts, "shape"):
        raise TypeError(
            "counts are an AnnData, a scipy or numpy matrix, a data frame or a path, "
            f"not {type(counts).__name__}"
        )
    return from_matrix(counts)


def values_of(frame: pd.DataFrame) -> Any:
    if texts := [name for name, dtype in frame.dtypes.items() if dtype.kind not in "biuf"]:
        raise InputError(
            f"the column {texts[0]!r} of the data frame holds no numbers; "
            "make names the index, and pass annotations as `cells`"
        )
    if frame.size and all(dtype == pd.SparseDtype(dtype.type, 0) for dtype in set(frame.dtypes)):
        return frame.sparse.to_coo()  # type: ignore[attr-defined]
    if all(isinstance(dtype, np.dtype) and dtype.kind != "b" for dtype in frame.dtypes):
        return frame.to_numpy()
    return frame.to_numpy(np.float32, na_value=np.nan)


def from_matrix(matrix: Any, genes: Any = None, cells: Any = None) -> _core.Counts:
    layer = _core.Layer("X", held_matrix(matrix), NO_INDICES, NO_INDICES)
    gene_axis, cell_axis = (axis_of(pd.DataFrame(index=names)) for names in (genes, cells))
    return _core.Counts("the counts", gene_axis, cell_axis, [layer], True)


def places_in_view(selection: Any, size: int) -> Array | None:
    """For each row behind a view, its position in the view or -1. None if the view repeats one."""
    rows = np.arange(size)[selection].reshape(-1)
    if np.array_equal(rows, np.arange(size)):
        return NO_INDICES
    places = np.full(size, -1, np.int64)
    places[rows] = np.arange(len(rows))
    return places if np.count_nonzero(places >= 0) == len(rows) else None


def from_anndata(adata: AnnData) -> _core.Counts:
    if 0 in adata.shape:
        raise InputError(f"the AnnData is empty: {adata.n_obs} cells x {adata.n_vars} genes")
    whole, genes, cells = adata, NO_INDICES, NO_INDICES
    if adata.is_view:
        # A view's own matrices would be copies.
        behind = adata._adata_ref
        gene_places = places_in_view(adata._vidx, behind.n_vars)
        cell_places = places_in_view(adata._oidx, behind.n_obs)
        if gene_places is not None and cell_places is not None:
            whole, genes, cells = behind, gene_places, cell_places
    layers = []
    if (matrix := whole.X) is not None:
        layers.append(_core.Layer("X", held_matrix(matrix), genes, cells))
    if whole.raw is not None:
        layers.append(_core.Layer("raw", held_matrix(whole.raw.X), NO_INDICES, cells))
        layers[-1].set_genes(axis_of(whole.raw.var))
    for name in sorted(name for name in whole.layers if name is not None):
        layers.append(_core.Layer(name, held_matrix(whole.layers[name]), genes, cells))
    return _core.Counts("the AnnData", axis_of(adata.var), axis_of(adata.obs), layers, False)


def is_zarr(path: Path) -> bool:
    return path.name.endswith(".zarr.zip") or any(
        (path / marker).exists() for marker in (".zgroup", "zarr.json")
    )


def from_zarr(file: File) -> _core.Counts:
    """The tables are read, and the matrices stay in the store."""
    import zarr

    path = path_text(file)
    store = zarr.storage.ZipStore(path, mode="r") if path.endswith(".zip") else path
    root = zarr.open_group(store, mode="r")
    if "obs" not in root or "var" not in root:
        raise InputError(f"{path}: is a Zarr store without obs and var, so it is no AnnData")

    def axis(place: str) -> _core.Axis:
        return axis_of(anndata.io.read_elem(root[place]))

    places = [("X", "X"), ("raw", "raw/X")]
    places += [(name, f"layers/{name}") for name in sorted(root.get("layers", ()))]
    layers = []
    for name, place in places:
        if place not in root or root[place].attrs.get("encoding-type") == "null":
            continue
        matrix = root[place]
        if isinstance(matrix, zarr.Group):
            matrix = anndata.io.sparse_dataset(matrix)
        layers.append(_core.Layer(name, held_matrix(matrix), NO_INDICES, NO_INDICES))
        if place == "raw/X":
            layers[-1].set_genes(axis("raw/var"))
    return _core.Counts(path, axis("var"), axis("obs"), layers, False)
