"""Plots on matplotlib axes. Each takes a result, or an AnnData that `scena.tl` wrote it into.

Each draws on `ax`, or on a new figure, and returns the axes.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import pandas as pd
from anndata import AnnData

from . import _core, get
from ._annotate import KEYS
from ._errors import InputError
from ._result import Result
from ._results import Comparison, Correlation, Modules, Network, Scores

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["changed_pairs", "heatmap", "module_activity", "network"]

Kind = TypeVar("Kind", bound=Result)
_MOST_NAMES = 100


def _result(source: Any, key: str | None, *kinds: type[Kind]) -> Kind:
    result = get.result(source, key or KEYS[kinds[0]]) if isinstance(source, AnnData) else source
    if not isinstance(result, kinds):
        raise TypeError(f"this plot takes a scena.{kinds[0].__name__}, not {type(result).__name__}")
    if groups := list(result.groups):
        raise InputError(f"this result has groups; plot one, such as `.groups[{groups[0]!r}]`")
    return result


def _axes(ax: Axes | None, width: float, height: float) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(figsize=(width, height), layout="constrained")[1]


def _say(ax: Axes, text: str) -> Axes:
    ax.text(0.5, 0.5, text, ha="center", va="center", transform=ax.transAxes)
    ax.set_axis_off()
    return ax


def _map(
    ax: Axes, table: pd.DataFrame, limit: float, title: str, size: float, **style: Any
) -> None:
    style = {"cmap": "RdBu_r", "vmin": -limit, "vmax": limit, "interpolation": "nearest", **style}
    ax.figure.colorbar(ax.imshow(table.to_numpy(), **style), ax=ax, label=title, shrink=0.6)
    for axis, names, angle in (ax.xaxis, table.columns, 90), (ax.yaxis, table.index, 0):
        shown = list(names) if len(names) <= _MOST_NAMES else []
        axis.set_ticks(range(len(shown)), shown, rotation=angle, fontsize=size)
    ax.grid(False)


def heatmap(
    fit: Correlation | AnnData,
    genes: int | Iterable[str] = 50,
    *,
    modules: Modules | None = None,
    key: str | None = None,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """The correlations among `genes`: names, or how many of those with the strongest partners.

    With `modules`, about that many lead genes, with each module framed. `style` goes to `imshow`.
    """
    fit = _result(fit, key, Correlation)
    correlation, blocks = fit.correlation, []
    if isinstance(genes, (int, np.integer)):
        if genes < 2:
            raise InputError(f"`genes` must be at least 2, not {genes}")
        if modules is None:
            names = list(fit.genes[_core.heatmap_genes(fit._held, int(genes))])
        else:
            largest = list(modules.members.values())[: max(genes // 4, 1)]
            blocks = [members[: genes // len(largest)] for members in largest]
            names = [gene for block in blocks for gene in block]
    else:
        names = [genes] if isinstance(genes, str) else list(genes)
    if missing := [gene for gene in names if gene not in fit.genes]:
        raise InputError(f"the estimate lacks {', '.join(missing[:5])}; pass them as `include`")
    side = 2.5 + 0.11 * min(len(names), _MOST_NAMES)
    ax = _axes(ax, side + 1, side)
    if not names:
        return _say(ax, "There are no genes to show.")
    shown = correlation.loc[names, names]
    _map(ax, shown, np.abs(np.triu(shown, 1)).max() or 1, "correlation", 7, **style)
    ends = np.cumsum([0, *map(len, blocks)]) - 0.5
    for low, high in zip(ends, ends[1:]):
        ax.fill([low, high, high, low], [low, low, high, high], fill=False, linewidth=1)
    return ax


def network(
    graph: Network | AnnData, *, names: int = 40, key: str | None = None, ax: Axes | None = None
) -> Axes:
    """The linked genes, coloured by community and sized by degree, with up to `names` hubs named.

    A dashed line is a negative partial correlation.
    """
    from matplotlib.collections import LineCollection
    from matplotlib.patheffects import withStroke

    graph = _result(graph, key, Network)
    nodes, edges, ax = graph.nodes, graph.edges, _axes(ax, 9, 7)
    if edges.empty:
        return _say(ax, "The network has no edges.")
    a, b = (nodes.index.get_indexer(pd.Index(edges[end])).tolist() for end in ("gene_a", "gene_b"))
    links = list(zip(a, b, edges["partial_correlation"].tolist()))
    drawn, points, links = _core.network_layout(links, (nodes["community"] - 1).tolist())
    nodes, places = nodes.iloc[drawn], np.array(points)
    lines = LineCollection(
        [places[[first, second]] for first, second, _ in links],
        linestyles=["dashed" if weight < 0 else "solid" for *_, weight in links],
        colors=_core.muted_colour,
        linewidths=0.5,
        alpha=0.6,
        zorder=1,
    )
    ax.add_collection(lines)
    sizes = 8 + 70 * nodes["degree"].to_numpy() / nodes["degree"].max()
    for community in np.unique(nodes["community"]):
        inside = nodes["community"].to_numpy() == community
        listed = community <= len(_core.colours)
        ax.scatter(
            places[inside, 0],
            places[inside, 1],
            sizes[inside],
            color=_core.colours[community - 1] if listed else _core.muted_colour,
            label=f"{community}: {', '.join(nodes.index[inside][:3])}" if listed else None,
            linewidths=0,
        )
    named: list[int] = []
    halo = [withStroke(linewidth=2, foreground="white")]
    for node, (x, y) in enumerate(places):
        if len(named) < names and not (np.abs(places[named] - (x, y)) < (0.08, 0.035)).all(1).any():
            named.append(node)
            ax.text(x, y + 0.012, nodes.index[node], ha="center", size=8, path_effects=halo)
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=3, frameon=False, fontsize=8)
    ax.set_axis_off()
    return ax


def module_activity(
    found: Modules | Scores | AnnData,
    *,
    modules: int | Iterable[str] = 30,
    key: str | None = None,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Each label's mean score on `modules`: their names, or how many of the first.

    The labels are those given to `modules` or `score`. `style` goes to `imshow`.
    """
    result: Any = _result(found, key, Modules, Scores)
    if "labels" not in result.summary:
        raise InputError("the scores have no labels; pass a column as `labels` when making them")
    activity = result.activity.iloc[:, 1:].T
    described = result.overview if isinstance(result, Modules) else result.preservation
    leads = pd.Series(described["lead_genes"].to_numpy(), activity.index)
    if isinstance(modules, (int, np.integer)):
        activity = activity.head(modules)
    else:
        activity = activity.loc[[modules] if isinstance(modules, str) else list(modules)]
    activity.index = [f"{name}: {', '.join(leads[name].split()[:3])}" for name in activity.index]
    ax = _axes(ax, 5 + 0.3 * activity.shape[1], 2.2 + 0.22 * len(activity))
    if activity.empty:
        return _say(ax, "There are no modules to show.")
    limit = np.abs(activity.to_numpy()).max()
    _map(ax, activity, limit, "mean score", 9, **({"aspect": "auto"} | style))
    return ax


def changed_pairs(
    comparison: Comparison | AnnData,
    *,
    top: int = 20,
    condition: str | None = None,
    key: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The correlation, in the reference and in `condition`, of the pairs that changed most surely.

    Only pairs within the comparison's `fdr` are shown. `condition` is needed if there are several.
    """
    comparison = _result(comparison, key, Comparison)
    contrasts = {each["condition"]: each for each in comparison.summary["contrasts"]}
    if condition is None and len(contrasts) == 1:
        [condition] = contrasts
    if condition is None or condition not in contrasts:
        raise InputError(f"`condition` takes one of {', '.join(map(repr, contrasts))}")
    contrast, pairs = contrasts[condition], comparison.differences
    pairs = pairs[(pairs["condition"] == condition) & (pairs["fdr"] <= comparison.summary["fdr"])]
    pairs = pairs.head(top)
    ax = _axes(ax, 6.5, 1.8 + 0.24 * len(pairs))
    if pairs.empty:
        return _say(ax, f"No changed pair is listed for {condition}.")
    rows = np.arange(len(pairs))
    before, after = pairs["correlation_reference"], pairs["correlation_condition"]
    ax.axvline(0, color="black", linewidth=0.5)
    ax.hlines(rows, before, after, color=_core.muted_colour, zorder=1)
    ax.scatter(before, rows, color=_core.colours[0], label=contrast["reference"])
    ax.scatter(after, rows, color=_core.colours[1], marker="D", label=condition)
    ax.set_yticks(rows, list(pairs["gene_a"] + " and " + pairs["gene_b"]), fontsize=9)
    ax.set_ylim(len(pairs) - 0.5, -0.5)
    ax.set_xlabel("correlation")
    ax.set_title(f"{len(pairs):,} of {contrast['changed_pairs']:,} changed pairs")
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return ax
