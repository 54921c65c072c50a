"""A result as texts, arrays and data frames, which `uns`, an .h5ad file and a pickle can hold."""

import json
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from . import _core
from ._matrices import NO_INDICES
from ._types import Array


def storable(name: str) -> str:
    """In HDF5 and Zarr, a slash starts a group."""
    return name.replace("/", "_")


def usual(values: Array) -> Array:
    """The library's 64-bit integers come as `longlong`, which Zarr does not know."""
    return values.view(values.dtype.str)


def categories(levels: list[str], codes: Array) -> Any:
    """Cells may share a name, and categories may not."""
    merged, distinct = pd.factorize(np.array(levels, object))
    return pd.Categorical.from_codes(merged[codes], pd.Index(distinct, dtype=object))


def to_stored(result: _core.Result, without: Collection[str] = ()) -> dict[str, Any]:
    stored: dict[str, Any] = {"summary": result.summary(), "page": result.page()}
    for key in set(result.matrix_keys()).difference(without):
        stored[key] = result.matrix(key)
        stored[key].flags.writeable = False
    for key in result.name_keys():
        stored[key] = np.array(result.names(key), object)
    for key in result.table_keys():
        stored[key] = pd.DataFrame(
            {
                storable(heading): (
                    categories(*values) if isinstance(values, tuple) else usual(values)
                )
                for heading, values in result.table(key)
            }
        )
    if dropped := result.dropped():
        stored["dropped"] = pd.DataFrame(dropped, columns=["kind", "name", "reason"], dtype=object)
    if parts := result.parts():
        stored["groups"] = {json.loads(each.summary())["folder"]: to_stored(each) for each in parts}
    return stored


def column_values(column: Any) -> Array | tuple[list[str], Array]:
    if column.dtype.kind in "iuf":
        return np.ascontiguousarray(column)
    codes, levels = column.factorize()
    return [str(level) for level in levels], codes.astype(np.int64)


def from_stored(stored: Mapping[str, Any]) -> _core.Result:
    matrices, tables, names = {}, {}, {}
    for key, value in stored.items():
        if key in ("summary", "page", "dropped", "groups", "written"):
            continue
        if isinstance(value, pd.DataFrame):
            tables[key] = [(str(heading), column_values(each)) for heading, each in value.items()]
        elif np.ndim(value) == 2:
            matrices[key] = np.asfortranarray(value, np.float32)
        else:
            names[key] = [str(name) for name in value]
    dropped = list(stored.get("dropped", pd.DataFrame()).itertuples(index=False, name=None))
    parts = [from_stored(part) for part in stored.get("groups", {}).values()]
    summary, page = str(stored["summary"]), str(stored["page"])
    return _core.Result(summary, matrices, tables, names, dropped, page, parts, NO_INDICES)
