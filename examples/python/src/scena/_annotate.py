"""Where each result goes in an AnnData."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from ._counts import from_anndata
from ._errors import InputError
from ._result import Result
from ._results import (
    Clusters,
    Comparison,
    Correlation,
    Imputation,
    Modules,
    Network,
    Regulons,
    Scores,
)
from ._stored import storable, to_stored
from ._types import Array

KEYS: dict[type[Result], str] = {
    Correlation: "scena_correlation",
    Comparison: "scena_comparison",
    Modules: "scena_modules",
    Scores: "scena_scores",
    Regulons: "scena_regulons",
    Network: "scena_network",
    Imputation: "scena_imputed",
    Clusters: "scena_cluster",
}

#: The attribute of the AnnData, the key there, and the value.
Entry = tuple[str, str, Any]


def spread(values: Any, rows: Array, size: int) -> Array:
    """The values in those rows, where a row of -1 is left out, and NaN in the others."""
    values = np.asarray(values)
    full = np.full((size, *values.shape[1:]), np.nan, np.result_type(values, np.float32))
    full[rows[rows >= 0]] = values[rows >= 0]
    return full


def numbered(numbers: Any, rows: Array, size: int, prefix: str = "") -> Any:
    """Groups that count from 1, as categories. Any other row has none."""
    codes = np.nan_to_num(spread(numbers, rows, size)).astype(np.int64) - 1
    names = [f"{prefix}{code + 1}" for code in range(np.asarray(numbers).max(initial=0))]
    return pd.Categorical.from_codes(codes, pd.Index(names, dtype=object))


class Placement:
    """The entries of one result, in the order of an AnnData's genes and cells."""

    def __init__(self, adata: AnnData, key: str, gene_map: str) -> None:
        self.adata, self.key, self.gene_map = adata, key, gene_map

    def genes(self, names: Any) -> Array:
        rows = from_anndata(self.adata).locate_genes(list(names), self.gene_map)
        if not (rows >= 0).any():
            raise InputError(f"the AnnData has none of the result's genes, such as {names[0]!r}")
        return rows

    def cells(self, result: Result, names: Any) -> Array:
        # Positions also tell cells of one name apart.
        own, rows = self.adata.obs_names, result._held.cells()
        if len(rows) == len(names) and rows.max() < len(own) and own[rows].equals(names):
            return rows
        if own.equals(names):
            return np.arange(len(own))
        if not (own.is_unique and names.is_unique):
            raise InputError("cells share a name; call `adata.obs_names_make_unique()` first")
        if not ((rows := own.get_indexer(names)) >= 0).any():
            raise InputError(f"the AnnData has none of the result's cells, such as {names[0]!r}")
        return np.asarray(rows)

    def graph(self, genes: Any, edges: pd.DataFrame, weight: str) -> Any:
        rows = self.genes(genes)
        a, b = (rows[genes.get_indexer(edges[end])] for end in ("gene_a", "gene_b"))
        kept = (a >= 0) & (b >= 0)
        values = edges[weight].to_numpy(np.float32)[kept]
        half = sparse.csr_matrix((values, (a[kept], b[kept])), (self.adata.n_vars,) * 2)
        return half + half.T

    def entries(self, result: Result) -> Iterator[Entry]:
        key, (n_obs, n_vars) = self.key, self.adata.shape
        if isinstance(result, Correlation):
            for group, fit in (result.groups or {"": result}).items():
                graph = self.graph(fit.genes, fit.edges, "correlation")
                yield "varp", f"{key}_{fit.summary['folder']}" if group else key, graph
        if isinstance(result, (Modules, Network)) and result.groups:
            for part in result.groups.values():
                part_key = f"{key}_{part.summary['folder']}"
                yield from Placement(self.adata, part_key, self.gene_map).entries(part)
            return
        if isinstance(result, Network):
            nodes = result.nodes
            yield "varp", key, self.graph(nodes.index, result.edges, "partial_correlation")
            rows = self.genes(nodes.index)
            yield "var", f"{key}_community", numbered(nodes["community"], rows, n_vars)
            yield "var", f"{key}_degree", spread(nodes["degree"], rows, n_vars)
        if isinstance(result, Modules):
            rows = self.genes(result.modules.index)
            yield "var", key, numbered(result.modules["module"], rows, n_vars, "module")
            yield "var", f"{key}_centrality", spread(result.modules["centrality"], rows, n_vars)
        if isinstance(result, (Modules, Scores)) and "cells" in result.summary:
            rows = self.cells(result, result.scores.index)
            prefix = "" if key == KEYS[type(result)] else f"{key}_"
            for name, scores in result.scores.items():
                yield "obs", storable(f"{prefix}{name}"), spread(scores, rows, n_obs)
        if isinstance(result, Regulons) and "cells" in result.summary:
            values = spread(result.scores, self.cells(result, result.scores.index), n_obs)
            names = [storable(name) for name in result.scores.columns]
            yield "obsm", key, pd.DataFrame(values, self.adata.obs_names, names)
        if isinstance(result, Clusters):
            rows = self.cells(result, result.clusters.index)
            yield "obs", key, numbered(result.clusters, rows, n_obs)
            for level in result.levels.columns.drop("cluster"):
                yield "obs", f"{key}_{level}", numbered(result.levels[level], rows, n_obs)
            yield "obsm", f"X_{key}", spread(result.scores, rows, n_obs)
            yield "varm", key, spread(result.loadings, self.genes(result.loadings.index), n_vars)
        if isinstance(result, Imputation):
            yield from self.imputed(result)

    def imputed(self, result: Imputation) -> Iterator[Entry]:
        key, (n_obs, n_vars), held = self.key, self.adata.shape, result._held
        genes, cells = self.genes(result._names("genes")), self.cells(
            result, result._names("cells")
        )
        if "W" in held.matrix_keys():
            yield "obsm", f"X_{key}", spread(result.H, cells, n_obs)
            yield "varm", key, spread(result.W, genes, n_vars)
        for name, target in ("imputed", key), ("standard_error", f"{key}_standard_error"):
            if name not in held.matrix_keys():
                continue
            values = held.matrix(name).T
            if not np.array_equal(cells, np.arange(n_obs)):
                values = spread(values, cells, n_obs)
            if not np.array_equal(genes, np.arange(n_vars)):
                values = np.ascontiguousarray(spread(values.T, genes, n_vars).T)
            yield "layers", target, values


def written_under(adata: AnnData, key: str, kind: type[Result], overwrite: bool) -> list[str]:
    """What an earlier result of this kind and key wrote, which the next may replace."""
    if not key or key != storable(key):
        raise InputError(f"`key_added` must be a name without a slash, not {key!r}")
    earlier = adata.uns.get(key, {})
    if isinstance(earlier, dict) and "written" in earlier:
        if overwrite or Result._kinds[json.loads(earlier["summary"])["command"]] is kind:
            return [f"uns/{key}", *json.loads(earlier["written"])]
    if key in adata.uns and not overwrite:
        raise taken([f"uns/{key}"])
    return []


def taken(places: list[str]) -> InputError:
    slot, name = places[0].split("/", 1)
    return InputError(
        f"`adata.{slot}[{name!r}]` is there already, and nothing was written; "
        "pass another `key_added`, or `overwrite=True`"
    )


def annotate(adata: AnnData, result: Result, key: str, overwrite: bool, gene_map: str) -> None:
    """Writes all of the result, or nothing."""
    replaced = written_under(adata, key, type(result), overwrite)
    entries = list(Placement(adata, key, gene_map).entries(result))
    places = [f"{slot}/{name}" for slot, name, _ in entries]
    there = [f"{slot}/{name}" for slot, name, _ in entries if name in getattr(adata, slot)]
    if not overwrite and (clashes := [place for place in there if place not in replaced]):
        raise taken(clashes)
    stored = to_stored(result._held, without=("imputed", "standard_error"))
    if adata.is_view:
        # As scanpy does. Writing would do it too, with a warning for each entry.
        adata._init_as_actual(adata.copy())
    for slot, name in (place.split("/", 1) for place in replaced):
        if name in getattr(adata, slot):
            del getattr(adata, slot)[name]
    # At once, since pandas is slow to add many columns one by one.
    columns = {name: values for slot, name, values in entries if slot == "obs"}
    if columns:
        kept = adata.obs.drop(columns=list(columns), errors="ignore")
        adata.obs = pd.concat([kept, pd.DataFrame(columns, kept.index)], axis="columns")
    for slot, name, values in entries:
        if slot != "obs":
            getattr(adata, slot)[name] = values
    adata.uns[key] = stored | {"written": json.dumps(places)}
