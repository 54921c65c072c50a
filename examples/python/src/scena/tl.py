"""The workflows as scanpy's tools: each writes its result into the AnnData.

The whole result goes to `adata.uns[key_added]`, from where `scena.get.result` and `scena.pl` take
it. A second run under one key replaces all that the first wrote. Nothing else is replaced without
`overwrite=True`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import pandas as pd
from anndata import AnnData

from . import _workflows, get
from ._annotate import KEYS, annotate, written_under
from ._help import with_settings_of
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
from ._types import GeneSets, path_text
from ._workflows import Estimate

__all__ = [
    "add",
    "cluster",
    "compare",
    "correlate",
    "impute",
    "modules",
    "network",
    "regulons",
    "score",
]


def add(
    adata: AnnData, result: Result, *, key_added: str | None = None, overwrite: bool = False
) -> None:
    """Writes a result that is at hand, as the tool of its workflow does."""
    if type(result) not in KEYS:
        raise TypeError(f"a {type(result).__name__} has no place in an AnnData")
    gene_map = result.summary.get("reading", {}).get("gene_map", "")
    annotate(adata, result, key_added or KEYS[type(result)], overwrite, gene_map)


def _run(
    kind: type[Result],
    workflow: Callable[[], Result],
    adata: AnnData,
    key_added: str,
    overwrite: bool,
    copy: bool,
    settings: dict[str, Any],
) -> AnnData | None:
    if not isinstance(adata, AnnData):
        raise TypeError(
            f"the first argument is the AnnData to write to, not {type(adata).__name__}"
        )
    # Before the work, where it can be known.
    written_under(adata, key_added, kind, overwrite)
    result = workflow()
    if copy:
        adata = adata.to_memory(copy=True) if adata.isbacked else adata.copy()
    annotate(adata, result, key_added, overwrite, path_text(settings.get("gene_map") or ""))
    return adata if copy else None


def _estimate(adata: AnnData, given: Estimate | None) -> Estimate:
    """A text is a key of `uns`, or else a path."""
    if given is None or (isinstance(given, str) and given in adata.uns):
        return get.result(adata, KEYS[Correlation] if given is None else given)
    return given


@with_settings_of(_workflows.correlate)
def correlate(
    adata: AnnData,
    *,
    key_added: str = KEYS[Correlation],
    overwrite: bool = False,
    copy: bool = False,
    **settings: Any,
) -> AnnData | None:
    """Runs `scena.correlate`, and writes the edges' correlations to `varp[key_added]`.

    With `group_by`, each group's go to `varp[key_added + "_" + group]`.
    """
    return _run(
        Correlation,
        lambda: _workflows.correlate(adata, **settings),
        adata,
        key_added,
        overwrite,
        copy,
        settings,
    )


@with_settings_of(_workflows.compare)
def compare(
    adata: AnnData,
    *,
    key_added: str = KEYS[Comparison],
    overwrite: bool = False,
    copy: bool = False,
    **settings: Any,
) -> AnnData | None:
    """Runs `scena.compare`, and writes its tables, such as "differences", to `uns[key_added]`."""
    return _run(
        Comparison,
        lambda: _workflows.compare(adata, **settings),
        adata,
        key_added,
        overwrite,
        copy,
        settings,
    )


@with_settings_of(_workflows.modules)
def modules(
    adata: AnnData,
    estimate: Estimate | None = None,
    *,
    key_added: str = KEYS[Modules],
    overwrite: bool = False,
    copy: bool = False,
    **settings: Any,
) -> AnnData | None:
    """Runs `scena.modules`, by default on the estimate of `tl.correlate`.

    The cells' scores go to `obs["module1"]`, `obs["module2"]`, ..., after any other `key_added`
    and "_". Each gene's module goes to `var[key_added]`.
    """
    return _run(
        Modules,
        lambda: _workflows.modules(_estimate(adata, estimate), counts=adata, **settings),
        adata,
        key_added,
        overwrite,
        copy,
        settings,
    )


@with_settings_of(_workflows.score)
def score(
    adata: AnnData,
    modules: Result | GeneSets | pd.DataFrame,
    *,
    key_added: str = KEYS[Scores],
    overwrite: bool = False,
    copy: bool = False,
    **settings: Any,
) -> AnnData | None:
    """Runs `scena.score`, and writes a column of `obs` for each module or gene set.

    The columns have their names, after any other `key_added` and "_".
    """
    return _run(
        Scores,
        lambda: _workflows.score(modules, adata, **settings),
        adata,
        key_added,
        overwrite,
        copy,
        settings,
    )


@with_settings_of(_workflows.regulons)
def regulons(
    adata: AnnData,
    estimate: Estimate | None = None,
    *,
    key_added: str = KEYS[Regulons],
    overwrite: bool = False,
    copy: bool = False,
    **settings: Any,
) -> AnnData | None:
    """Runs `scena.regulons`, by default on the estimate of `tl.correlate`.

    The cells' scores go to `obsm[key_added]`, a DataFrame with a column for each regulator.
    """
    return _run(
        Regulons,
        lambda: _workflows.regulons(_estimate(adata, estimate), counts=adata, **settings),
        adata,
        key_added,
        overwrite,
        copy,
        settings,
    )


@with_settings_of(_workflows.network)
def network(
    adata: AnnData,
    estimate: Estimate | None = None,
    *,
    key_added: str = KEYS[Network],
    overwrite: bool = False,
    copy: bool = False,
    **settings: Any,
) -> AnnData | None:
    """Runs `scena.network`, by default on the estimate of `tl.correlate`.

    The partial correlations go to `varp[key_added]`, and each gene's community and degree to `var`.
    """
    # Without labels, counts would only change how the genes are ranked.
    counts = adata if settings.get("labels") is not None else None
    return _run(
        Network,
        lambda: _workflows.network(_estimate(adata, estimate), counts=counts, **settings),
        adata,
        key_added,
        overwrite,
        copy,
        settings,
    )


@with_settings_of(_workflows.impute)
def impute(
    adata: AnnData,
    *,
    key_added: str = KEYS[Imputation],
    overwrite: bool = False,
    copy: bool = False,
    **settings: Any,
) -> AnnData | None:
    """Runs `scena.impute`, and writes `layers[key_added]`, with NaN for what was left out.

    The factors go to `obsm["X_" + key_added]` and `varm[key_added]`.
    """
    return _run(
        Imputation,
        lambda: _workflows.impute(adata, **settings),
        adata,
        key_added,
        overwrite,
        copy,
        settings,
    )


@with_settings_of(_workflows.cluster)
def cluster(
    adata: AnnData,
    *,
    key_added: str = KEYS[Clusters],
    overwrite: bool = False,
    copy: bool = False,
    **settings: Any,
) -> AnnData | None:
    """Runs `scena.cluster`, and writes each cell's cluster to `obs[key_added]`.

    The other levels go to `obs[key_added + "_coarse"]` and `obs[key_added + "_fine"]`.
    The components go to `obsm["X_" + key_added]` and `varm[key_added]`.
    """
    return _run(
        Clusters,
        lambda: _workflows.cluster(adata, **settings),
        adata,
        key_added,
        overwrite,
        copy,
        settings,
    )
