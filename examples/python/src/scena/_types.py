"""What the arguments may be."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray
from scipy.sparse import sparray, spmatrix

File: TypeAlias = str | os.PathLike[str]
Array: TypeAlias = NDArray[Any]
Counts: TypeAlias = AnnData | sparray | spmatrix | Array | pd.DataFrame | File
Names: TypeAlias = str | Iterable[str]
Genes: TypeAlias = int | File | Iterable[str] | Iterable[bool]
GeneSets: TypeAlias = File | Mapping[str, Iterable[str]]
Labels: TypeAlias = File | Iterable[Any]
Column: TypeAlias = "str | pd.Series[Any]"
Where: TypeAlias = Names | Mapping[str, Any]


def is_file(value: object) -> bool:
    return isinstance(value, (str, os.PathLike))


def path_text(file: File) -> str:
    return os.path.expanduser(os.fspath(file))
