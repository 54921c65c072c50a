"""The workflows. An argument that is None has the library's default, which the docstring gives."""

from __future__ import annotations

from typing import TypeAlias

import pandas as pd

from ._errors import warn
from ._help import document
from ._job import run
from ._result import Result
from ._results import (
    Clusters,
    Comparison,
    Correlation,
    Imputation,
    Modules,
    Nearest,
    Network,
    Regulons,
    Scores,
)
from ._types import Array, Column, Counts, File, GeneSets, Genes, Labels, Names, Where

Estimate: TypeAlias = Result | pd.DataFrame | Array | File


@document
def correlate(
    counts: Counts,
    *,
    genes: Genes | None = None,
    variable: bool = False,
    exclude: Names | None = None,
    include: Names | File | None = None,
    against_all: Names | File | None = None,
    covariates: Names | None = None,
    group_by: Names | None = None,
    method: str | None = None,
    normalize: str | None = None,
    values: str | None = None,
    depth: Column | None = None,
    noise: str | None = None,
    link: str | None = None,
    projection: str | None = None,
    fdr: float | None = None,
    max_edges: int | None = None,
    annotation: File | None = None,
    layer: str | None = None,
    cells: pd.DataFrame | File | None = None,
    where: Where | None = None,
    gene_map: File | None = None,
    cells_in_rows: bool = False,
    genes_in_rows: bool = False,
    gene_sets: GeneSets | None = None,
    kegg: GeneSets | None = None,
    kegg_genes: File | None = None,
    kegg_pathways: File | None = None,
    biogrid: File | None = None,
    organism: int | None = None,
    string: File | None = None,
    string_info: File | None = None,
    string_aliases: File | None = None,
    string_min_score: float | None = None,
    string_no_coexpression: bool = False,
    bulk: Counts | None = None,
    single_cell: Counts | None = None,
    seed: int | None = None,
    threads: int | None = None,
    memory: int | str | None = None,
    progress: bool = True,
) -> Correlation:
    """Estimates the correlations between genes without the counting noise, and tests each pair.

    >>> fit = scena.correlate(adata, genes=2000, covariates="donor")
    >>> fit.correlation, fit.edges, fit.partners("CD79A")
    """
    return run(Correlation, "correlate", **locals())


@document
def compare(
    counts: Counts,
    *,
    condition: Column,
    replicates: Column | None = None,
    cells_as_replicates: bool = False,
    reference: str | None = None,
    group_by: Names | None = None,
    genes: Genes | None = None,
    variable: bool = False,
    exclude: Names | None = None,
    include: Names | File | None = None,
    covariates: Names | None = None,
    normalize: str | None = None,
    values: str | None = None,
    depth: Column | None = None,
    noise: str | None = None,
    min_cells: int | None = None,
    fdr: float | None = None,
    max_edges: int | None = None,
    layer: str | None = None,
    cells: pd.DataFrame | File | None = None,
    where: Where | None = None,
    gene_map: File | None = None,
    cells_in_rows: bool = False,
    genes_in_rows: bool = False,
    seed: int | None = None,
    threads: int | None = None,
    memory: int | str | None = None,
    progress: bool = True,
) -> Comparison:
    """Tests which correlations and modules change between conditions, with donors as replicates.

    >>> scena.compare(adata, condition="disease", replicates="donor").differences
    """
    return run(Comparison, "compare", **locals())


@document
def modules(
    estimate: Estimate,
    *,
    resolution: float | None = None,
    min_size: int | None = None,
    min_correlation: float | None = None,
    replicates: str | None = None,
    counts: Counts | None = None,
    labels: Labels | None = None,
    layer: str | None = None,
    cells: pd.DataFrame | File | None = None,
    where: Where | None = None,
    gene_map: File | None = None,
    cells_in_rows: bool = False,
    genes_in_rows: bool = False,
    gene_sets: GeneSets | None = None,
    kegg: GeneSets | None = None,
    kegg_genes: File | None = None,
    kegg_pathways: File | None = None,
    seed: int | None = None,
    threads: int | None = None,
    memory: int | str | None = None,
    progress: bool = True,
) -> Modules:
    """Finds modules of genes that rise together, and scores each cell on them.

    >>> scena.modules(fit, labels="cell_type").overview
    """
    found = run(Modules, "modules", **locals())
    had_counts = isinstance(estimate, Result) and estimate._origin.counts is not None
    parts = list(found.groups.values()) or [found]
    if had_counts and any("cells" not in part.summary for part in parts):
        warn("the counts have changed since the estimate was made, so no cell is scored")
    return found


@document
def score(
    modules: Result | GeneSets | pd.DataFrame,
    counts: Counts,
    *,
    labels: Labels | None = None,
    layer: str | None = None,
    cells: pd.DataFrame | File | None = None,
    where: Where | None = None,
    gene_map: File | None = None,
    cells_in_rows: bool = False,
    genes_in_rows: bool = False,
    seed: int | None = None,
    threads: int | None = None,
    memory: int | str | None = None,
    progress: bool = True,
) -> Scores:
    """Scores other cells on modules or gene sets, and says how well each is preserved there.

    >>> scena.score(found, other).preservation
    """
    return run(Scores, "score", **locals())


@document
def regulons(
    estimate: Estimate,
    network: GeneSets | pd.DataFrame | None = None,
    *,
    regulators: Names | File | None = None,
    min_targets: int | None = None,
    min_support: float | None = None,
    counts: Counts | None = None,
    labels: Labels | None = None,
    layer: str | None = None,
    cells: pd.DataFrame | File | None = None,
    where: Where | None = None,
    gene_map: File | None = None,
    cells_in_rows: bool = False,
    genes_in_rows: bool = False,
    seed: int | None = None,
    threads: int | None = None,
    memory: int | str | None = None,
    progress: bool = True,
) -> Regulons:
    """Keeps the targets of each regulator that the cells support, and scores each cell on them.

    >>> scena.regulons(fit, "collectri.csv", labels="cell_type").overview
    """
    return run(Regulons, "regulons", **locals())


@document
def network(
    estimate: Estimate,
    *,
    top: int | None = None,
    lambda_: float | None = None,
    edges: int | None = None,
    ebic: bool = False,
    gamma: float | None = None,
    sample_size: int | None = None,
    communities: str | None = None,
    counts: Counts | None = None,
    labels: Labels | None = None,
    layer: str | None = None,
    cells: pd.DataFrame | File | None = None,
    where: Where | None = None,
    gene_map: File | None = None,
    cells_in_rows: bool = False,
    genes_in_rows: bool = False,
    gene_sets: GeneSets | None = None,
    kegg: GeneSets | None = None,
    kegg_genes: File | None = None,
    kegg_pathways: File | None = None,
    seed: int | None = None,
    threads: int | None = None,
    memory: int | str | None = None,
    progress: bool = True,
) -> Network:
    """Finds the direct links between genes by the graphical lasso, and their communities.

    >>> scena.network(fit, top=300).edges
    """
    return run(Network, "network", **locals())


@document
def impute(
    counts: Counts,
    *,
    method: str | None = None,
    genes: Genes | None = None,
    variable: bool = False,
    exclude: Names | None = None,
    include: Names | File | None = None,
    rank: int | None = None,
    lambda_: float | str | None = None,
    rounds: int | None = None,
    tolerance: float | None = None,
    factors_only: bool = False,
    slow: bool = False,
    layer: str | None = None,
    cells: pd.DataFrame | File | None = None,
    where: Where | None = None,
    gene_map: File | None = None,
    cells_in_rows: bool = False,
    genes_in_rows: bool = False,
    seed: int | None = None,
    threads: int | None = None,
    memory: int | str | None = None,
    progress: bool = True,
) -> Imputation:
    """Estimates each cell's expression without the counting noise.

    >>> scena.impute(adata, genes=2000).imputed
    """
    return run(Imputation, "impute", **locals())


@document
def cluster(
    counts: Counts,
    *,
    clusters: int | None = None,
    resolution: float | None = None,
    correlation: Estimate | None = None,
    genes: Genes | None = None,
    variable: bool = False,
    exclude: Names | None = None,
    include: Names | File | None = None,
    covariates: Names | None = None,
    labels: Labels | None = None,
    recipe: str | None = None,
    components: int | None = None,
    variance: float | None = None,
    layer: str | None = None,
    cells: pd.DataFrame | File | None = None,
    where: Where | None = None,
    gene_map: File | None = None,
    cells_in_rows: bool = False,
    genes_in_rows: bool = False,
    seed: int | None = None,
    threads: int | None = None,
    memory: int | str | None = None,
    progress: bool = True,
) -> Clusters:
    """Clusters the cells on the principal components of the estimated correlations.

    >>> scena.cluster(adata).markers
    """
    return run(Clusters, "cluster", **locals())


@document
def nearest(
    matrix: Estimate,
    *,
    tolerance: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
    memory: int | str | None = None,
    progress: bool = True,
) -> Nearest:
    """Finds the correlation matrix that is nearest to a symmetric one.

    >>> scena.nearest(frame.corr()).correlation
    """
    return run(Nearest, "nearest", **locals())
