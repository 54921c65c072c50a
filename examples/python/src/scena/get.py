"""Results that `scena.tl` wrote into an AnnData, also after `write_h5ad` and `read_h5ad`."""

from collections.abc import Mapping

from anndata import AnnData

from ._errors import InputError
from ._result import Origin, Result, restore

__all__ = ["result"]


def result(adata: AnnData, key: str) -> Result:
    """The result under `adata.uns[key]`, such as "scena_correlation" or "scena_modules".

    Imputed values are not part of it, since they are in `adata.layers`.
    """
    keys = [
        name for name, each in adata.uns.items() if isinstance(each, Mapping) and "written" in each
    ]
    if key not in keys:
        others = (
            f"it has {', '.join(map(repr, keys))}" if keys else "a function of `scena.tl` adds one"
        )
        raise InputError(f"the AnnData has no result {key!r}; {others}")
    return restore(adata.uns[key], Origin(adata))
