"""Python's arguments, as the settings and inputs of a job."""

import numbers
import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from . import _core
from ._columns import columns_of, names_of, texts_of
from ._counts import held_counts, values_of
from ._errors import InputError, SettingError
from ._matrices import arrays_of
from ._result import Origin, Result
from ._types import is_file, path_text

COUNTS = ("counts", "bulk", "single_cell")
COLUMNS = ("labels", "covariates", "group_by", "condition", "replicates", "depth")
EARLIER = ("estimate", "modules", "correlation", "matrix")


def text_of(name: str, value: object) -> str:
    if isinstance(value, (bool, np.bool_)):
        return "true" if value else "false"
    if isinstance(value, numbers.Real):
        whole = isinstance(value, numbers.Integral) or float(value).is_integer()
        return str(int(value) if whole else float(value))  # type: ignore[call-overload]
    if isinstance(value, (str, os.PathLike)):
        return path_text(value)
    raise TypeError(f"`{name}` takes no {type(value).__name__}")


def is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, (str, bytes))


def conditions(where: Mapping[str, Any]) -> list[str]:
    texts = []
    for column, wanted in where.items():
        if not (values := list(wanted) if is_collection(wanted) else [wanted]):
            raise SettingError(f"`where` lists no value of {column!r}")
        texts += [f"{column}={text}" for text in texts_of(values)[1]]
    return texts


def gene_names(genes: Any, arguments: Mapping[str, Any]) -> list[str]:
    """From names, or from a mask of the counts' genes."""
    listed = np.asarray(list(genes))
    if listed.dtype.kind in "iuf" and listed.size:
        raise TypeError("`genes` takes names or a mask, not a list of numbers")
    if listed.dtype.kind != "b":
        return [str(name) for name in listed]
    counts = arguments["counts"]
    if isinstance(genes, pd.Series) and names_of(genes.index):
        names = genes.index
    elif isinstance(counts, pd.DataFrame):
        names = counts.index if arguments.get("genes_in_rows") else counts.columns
    elif isinstance(counts, AnnData):
        names = counts.var_names
    else:
        raise TypeError("a mask as `genes` needs counts whose genes have names; pass the names")
    if len(names) != len(listed):
        raise InputError(f"`genes` is a mask of {len(listed)} genes, and there are {len(names)}")
    return names_of(names[listed])


def take_columns(arguments: dict[str, Any]) -> pd.DataFrame | None:
    """Takes the annotations in memory out of the arguments, and leaves their names there."""
    frame: pd.DataFrame | None = None
    if isinstance(arguments.get("cells"), pd.DataFrame):
        frame = arguments.pop("cells")
    for setting in COLUMNS:
        values: Any = arguments.get(setting)
        if not (isinstance(values, pd.Series) or (setting == "labels" and is_collection(values))):
            continue
        own = getattr(values, "name", None)
        name = arguments[setting] = own if isinstance(own, str) else f"the {setting}"
        frame = pd.DataFrame({name: values}) if frame is None else frame.assign(**{name: values})
    return frame


def split_targets(name: str, table: pd.DataFrame) -> dict[Any, Any]:
    """For each source of a table its targets, as a Series of weights if the table has any."""
    source, target, weight = (
        next((heading for heading in headings if heading in table.columns), None)
        for headings in (("source", "regulator", "tf"), ("target",), ("weight", "mor"))
    )
    if source is None or target is None:
        raise InputError(
            f"`{name}` has the columns {list(table.columns)}; "
            "it needs source, target and, optionally, weight"
        )
    if table[[source, target]].isna().any(axis=None):
        raise InputError(f"`{name}` has rows without a {source} or a target; drop them")
    return {
        key: list(rows[target]) if weight is None else rows.set_index(target)[weight]
        for key, rows in table.groupby(source, sort=False, observed=True)
    }


class Arguments:
    """Fills in one job."""

    def __init__(self, workflow: str, given: Mapping[str, Any]) -> None:
        self.job = _core.Job(workflow)
        self._workflow = workflow
        self._lists = {setting.name for setting in self.job.settings() if setting.is_list}
        self._held: dict[int, _core.Counts | None] = {}
        # A switch that is off was not given, so it excludes no other setting.
        switches = {setting.name for setting in self.job.settings() if setting.default == ["false"]}
        self._given = {
            name.rstrip("_"): value
            for name, value in given.items()
            if value is not None and not (name in switches and value in (False, 0))
        }
        self.origin = Origin(self._given.get("counts"), take_columns(self._given))
        if self.origin.columns is not None:
            self.job.set_columns(columns_of(self.origin.columns))
        for name, value in self._given.items():
            self._set(name, value)

    def _held_once(self, counts: object) -> _core.Counts | None:
        """The library tells an estimate's own counts by their identity."""
        key = (
            hash(os.path.abspath(counts)) if isinstance(counts, (str, os.PathLike)) else id(counts)
        )
        if key not in self._held:
            self._held[key] = held_counts(counts)
        return self._held[key]

    def _set(self, name: str, value: Any) -> None:
        if name in COUNTS and (held := self._held_once(value)) is not None:
            self.job.set_counts(name, held)
        elif name in ("modules", "network") and isinstance(value, pd.DataFrame):
            self._set_gene_sets(split_targets(name, value))
        elif name in ("gene_sets", "kegg", "modules", "network") and isinstance(value, Mapping):
            self._set_gene_sets(value)
        elif name in EARLIER and isinstance(value, Result):
            groups = list(value.groups)
            if groups and self._workflow not in ("modules", "network", "query"):
                raise InputError(f"`{name}` has groups; pass one, such as `.groups[{groups[0]!r}]`")
            self._set_result(value)
        elif name == "modules" and not is_file(value):
            raise TypeError('`modules` is a result, a path, or a dict such as {"name": genes}')
        elif name in EARLIER and not is_file(value):
            self._set_matrix(name, value)
        elif name == "genes" and name not in self._lists:
            self._set_genes(value)
        elif name == "where" and isinstance(value, Mapping):
            self.job.set(name, conditions(value))
        elif name == "where" and getattr(value, "dtype", None) == bool:
            raise TypeError("`where` takes no mask; pass `adata[mask]`, which is not copied")
        elif name == "group_by" and is_collection(value):
            self.job.set(name, [",".join(value)])
        elif name in self._lists and isinstance(value, str):
            self.job.set(name, value.split(","))
        elif name in self._lists and is_collection(value):
            self.job.set(name, [text_of(name, each) for each in value])
        else:
            self.job.set(name, [text_of(name, value)])

    def _set_genes(self, genes: Any) -> None:
        counts = self._given.get("counts")
        if isinstance(genes, str) and isinstance(counts, AnnData) and genes in counts.var.columns:
            genes = counts.var[genes]
        if is_collection(genes):
            self.job.set_genes(gene_names(genes, self._given))
        else:
            self.job.set("genes", [text_of("genes", genes)])

    def _set_gene_sets(self, sets: Mapping[Any, Any]) -> None:
        if not all(map(is_collection, sets.values())):
            raise TypeError("each gene set is a list of names, or a dict of weights by name")
        members: list[tuple[str, list[str]]] = []
        weights: list[list[float]] = []
        for name, genes in sets.items():
            is_weighted = isinstance(genes, Mapping) or (
                isinstance(genes, pd.Series) and pd.api.types.is_numeric_dtype(genes)
            )
            pairs = list(genes.items()) if is_weighted else []
            if not all(isinstance(weight, numbers.Real) for _, weight in pairs):
                raise TypeError(f"the weights of the gene set {name!r} must be numbers")
            members.append((str(name), list(map(str, genes.keys() if is_weighted else genes))))
            weights.append([float(weight) for _, weight in pairs])
        self.job.set_gene_sets(members, weights)

    def _set_result(self, result: Result) -> None:
        origin = _core.Origin()
        counts, columns = result._origin
        if counts is not None and (held := self._held_once(counts)) is not None:
            origin.counts = held
        if columns is not None:
            origin.columns = columns_of(columns)
        self.job.set_result(result._held, origin)

    def _set_matrix(self, name: str, matrix: Any) -> None:
        genes: list[str] = []
        if isinstance(matrix, pd.DataFrame):
            genes, rows = names_of(matrix.columns), names_of(matrix.index)
            if genes and rows and genes != rows:
                raise InputError(f"`{name}` has other genes in its rows than in its columns")
            genes, matrix = genes or rows, values_of(matrix)
        elif isinstance(matrix, AnnData) or not is_collection(matrix):
            raise TypeError(
                f"`{name}` is a result, a path or a matrix, not {type(matrix).__name__}"
            )
        values = matrix.toarray() if sparse.issparse(matrix) else np.asarray(matrix)
        if values.ndim != 2 or values.shape[0] != values.shape[1]:
            raise InputError(f"`{name}` has the shape {values.shape}; give genes x genes")
        # It must be symmetric, so either order serves.
        self.job.set_matrix(arrays_of(values, not values.flags.f_contiguous), len(values), genes)
