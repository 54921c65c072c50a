"""Counts to try things on."""

import pandas as pd
from anndata import AnnData
from scipy import sparse

from . import _core
from ._arguments import text_of
from ._result import Result

__all__ = ["simulated"]


def simulated(*, seed: int = 1, **settings: float) -> AnnData:
    """The counts of `scena simulate`, whose flags are the settings.

    >>> scena.datasets.simulated(genes=300, cells=4000, density=0.3, donors=4)

    With `donors`, that many in each of two conditions, `obs` has "donor" and "condition".
    """
    texts = {name: text_of(name, value) for name, value in settings.items()}
    arrays, genes, held = _core.simulate(texts, seed)
    obs = Result(held)._table("labels", "cell").rename_axis(None).astype("category")
    counts = sparse.csr_matrix(arrays, (len(obs), len(genes)))
    return AnnData(counts, obs, pd.DataFrame(index=genes))
