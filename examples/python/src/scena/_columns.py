"""Data frames, as the library's names and columns."""

from typing import Any

import numpy as np
import pandas as pd

from . import _core


def names_of(index: Any) -> list[str]:
    """None for an index that only numbers its rows."""
    numbered = isinstance(index, pd.RangeIndex) and (index.start, index.step) == (0, 1)
    return [] if numbered else [str(name) for name in index.tolist()]


def texts_of(values: Any) -> tuple[_core.ColumnType, list[str]]:
    """Spelt as the library spells the values of an .h5ad file."""
    values = pd.Index(values).infer_objects()
    if values.dtype.kind == "f":
        single = values.dtype.itemsize == 4
        kind = _core.ColumnType.float32 if single else _core.ColumnType.float64
        return kind, _core.number_texts(np.ascontiguousarray(values.to_numpy(kind.name)))
    kind = _core.ColumnType[
        {"b": "boolean", "i": "integer", "u": "integer"}.get(values.dtype.kind, "text")
    ]
    return kind, [str(value) for value in values.tolist()]


def column_of(name: object, values: Any) -> _core.Column:
    values = pd.Series(values)
    categorical = isinstance(values.dtype, pd.CategoricalDtype)
    codes, levels = (values.cat.codes, values.cat.categories) if categorical else values.factorize()
    return _core.Column(str(name), *texts_of(levels), np.asarray(codes, np.int64), categorical)


def axis_of(frame: Any) -> _core.Axis:
    """A column is converted only if the library asks for it."""
    headings = list(frame.columns)

    def read(position: int) -> _core.Column:
        in_memory = isinstance(frame, pd.DataFrame)
        values = frame.iloc[:, position] if in_memory else frame[headings[position]].to_series()
        return column_of(headings[position], values)

    return _core.Axis(names_of(frame.index), [str(heading) for heading in headings], read)


def columns_of(frame: pd.DataFrame) -> _core.Columns:
    """Its rows are matched to the cells by name, or by position if they have no names."""
    return _core.Columns(names_of(frame.index), [column_of(*each) for each in frame.items()])
