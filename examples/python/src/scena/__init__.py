"""Gene-by-gene correlations from single-cell RNA-seq counts.

>>> fit = scena.correlate(adata, genes=2000, covariates="donor")
>>> fit.partners("CD79A")
>>> scena.tl.modules(adata, fit)

The functions here return results. Those of `scena.tl` write them into an AnnData, `scena.get` takes
them out again, and `scena.pl` draws them. Notes go to the logger "scena", at the level INFO.
"""

from . import _core, datasets, get, pl, tl
from ._errors import Error, InputError, MemoryBudgetError, ScenaWarning, SettingError
from ._result import Result, load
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
from ._workflows import (
    cluster,
    compare,
    correlate,
    impute,
    modules,
    nearest,
    network,
    regulons,
    score,
)

__version__ = _core.version

__all__ = [
    "Clusters",
    "Comparison",
    "Correlation",
    "Error",
    "Imputation",
    "InputError",
    "MemoryBudgetError",
    "Modules",
    "Nearest",
    "Network",
    "Regulons",
    "Result",
    "ScenaWarning",
    "Scores",
    "SettingError",
    "cluster",
    "compare",
    "correlate",
    "datasets",
    "get",
    "impute",
    "load",
    "modules",
    "nearest",
    "network",
    "pl",
    "regulons",
    "score",
    "tl",
]
