"""Docstrings, whose settings are described by the library."""

import inspect
import textwrap
from collections.abc import Callable
from typing import Any, TypeVar

from . import _core

Function = TypeVar("Function", bound=Callable[..., Any])

# What Python can pass beside what a command line can.
ALSO = {
    "counts": "Or an AnnData, a Zarr store, or a matrix or data frame of cells x genes.",
    "layer": "The same for an AnnData.",
    "cells": "Or a data frame.",
    "where": 'Or {"label": ["B cells", "NK cells"]}.',
    "genes": "Or names, a mask, or the name of such a column of `var`.",
    "labels": "Or a label for each cell.",
    "gene_sets": "Or a dict of lists of genes.",
    "kegg": "Or a dict of lists of genes.",
    "bulk": "Or an object, as for `counts`.",
    "single_cell": "Or an object, as for `counts`.",
    "estimate": "Or the result of `correlate`, or a data frame or array.",
    "correlation": "Or the result of `correlate`.",
    "modules": "Or the result of `modules`, a dict of genes, or a data frame of weights.",
    "network": "Or a data frame of source, target and weight, or a dict of targets.",
    "matrix": "Or a data frame, an array or a result.",
}
OWN = {
    "progress": "Show a bar while long work runs.",
    "adata": "The counts, and where the result goes.",
    "key_added": "The key in `uns`, and the start of the other names.",
    "overwrite": "Replace what is there under these names, even if scena did not write it.",
    "copy": "Write into a copy, and return it.",
}


def descriptions(workflow: str) -> dict[str, str]:
    texts = dict(OWN)
    for setting in _core.Job(workflow).settings():
        words = [setting.help + "."]
        if setting.choices:
            words.append(f"One of {', '.join(setting.choices)}.")
        words.append(ALSO.get(setting.name, ""))
        if (default := ", ".join(setting.default)) not in ("", "0", "false"):
            words.append(f"Default: {default}.")
        texts[setting.name] = " ".join(filter(None, words))
    return texts


def document(function: Function) -> Function:
    """Lists the parameters of the function, which is named after its workflow."""
    texts = descriptions(function.__name__)
    lines = [inspect.cleandoc(function.__doc__ or ""), "", "Parameters", "----------"]
    for name in inspect.signature(function).parameters:
        lines += [name, textwrap.indent(textwrap.fill(texts[name.rstrip("_")], 90), "    ")]
    function.__doc__ = "\n".join(lines)
    return function


def with_settings_of(workflow: Callable[..., Any]) -> Callable[[Function], Function]:
    """Shows the workflow's keywords in place of a function's `**settings`."""

    def extend(function: Function) -> Function:
        own = inspect.signature(function)
        kept = [each for each in own.parameters.values() if each.kind != each.VAR_KEYWORD]
        for each in inspect.signature(workflow).parameters.values():
            if each.kind == each.KEYWORD_ONLY and each.name not in (*own.parameters, "counts"):
                kept.append(each)
        setattr(function, "__signature__", own.replace(parameters=kept))
        return document(function)

    return extend
