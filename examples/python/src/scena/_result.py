"""What all results share: their parts as data frames, their summary, and saving."""

import html
import json
import os
from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from . import _core
from ._errors import InputError
from ._stored import from_stored, to_stored, usual
from ._types import Array, File, path_text

Self = TypeVar("Self", bound="Result")


class Origin(NamedTuple):
    """The caller's objects that a result was made from."""

    counts: Any = None
    columns: pd.DataFrame | None = None


class Result:
    """What a workflow returns. Its matrices are read-only views of the library's memory."""

    _kinds: ClassVar[dict[str, type["Result"]]] = {}
    #: The attribute whose first rows a notebook shows.
    _preview: ClassVar[str] = ""

    def __init_subclass__(cls, command: str) -> None:
        cls._kinds[command] = cls

    def __init__(self, held: _core.Result, origin: Origin = Origin()) -> None:
        self._held = held
        self._origin = origin

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The settings and figures of the run, as in summary.json."""
        return dict(json.loads(self._held.summary()))

    @property
    def notes(self) -> list[str]:
        """What the run had to tell, such as which layer it took."""
        return list(self.summary.get("notes", []))

    @cached_property
    def dropped(self) -> pd.DataFrame:
        """The genes and cells that are not in the result, and why."""
        return pd.DataFrame(self._held.dropped(), columns=["kind", "name", "reason"])

    @property
    def groups(self: Self) -> dict[str, Self]:
        """With `group_by`, each group's result by its name."""
        parts = [type(self)(part, self._origin) for part in self._held.parts()]
        by_name = {part.summary["group"]: part for part in parts}
        # A folder or a file keeps the parts in another order than the cells'.
        return (
            {each["name"]: by_name[each["name"]] for each in self.summary["groups"]}
            if parts
            else {}
        )

    def save(self, out: File) -> None:
        """Writes the folder that the command would, with the page as report.html."""
        self._held.save(path_text(out))

    def save_page(self, file: File) -> None:
        """Writes the page alone: one HTML file that needs no network."""
        if not self._held.page():
            raise InputError("this result has no page")
        self._held.save_page(path_text(file))

    def _lacks(self, key: str, remedy: str) -> AttributeError:
        if groups := list(self.groups):
            remedy = f"it has a result for each group, such as `.groups[{groups[0]!r}]`"
        return AttributeError(f"this result has no {key}" + (f"; {remedy}" if remedy else ""))

    def _table(self, key: str, index: str | None = None, remedy: str = "") -> pd.DataFrame:
        if key not in self._held.table_keys():
            raise self._lacks(key, remedy)
        columns = [
            np.array(values[0], object)[values[1]] if isinstance(values, tuple) else usual(values)
            for _, values in self._held.table(key)
        ]
        # By position, since a gene set may be called as another column is.
        frame = pd.DataFrame(dict(enumerate(columns)))
        headings = [heading for heading, _ in self._held.table(key)]
        if index is not None:
            frame = frame.set_index(headings.index(index)).rename_axis(index)
            headings.remove(index)
        return frame.set_axis(headings, axis="columns")

    def _matrix(self, key: str, remedy: str = "") -> Array:
        if key not in self._held.matrix_keys():
            raise self._lacks(key, remedy)
        values = self._held.matrix(key)
        values.flags.writeable = False
        return values

    def _names(self, key: str) -> "pd.Index[str]":
        if key not in self._held.name_keys():
            raise self._lacks(key, "")
        return pd.Index(self._held.names(key))

    def _gene_matrix(self, key: str, remedy: str = "") -> pd.DataFrame:
        # Symmetric, and its transpose is in numpy's usual order.
        values = self._matrix(key, remedy).T
        return pd.DataFrame(values, self._names("genes"), self._names("genes"), copy=False)

    def _findings(self) -> list[str]:
        """A few sentences, after the size."""
        return []

    def _describe(self) -> tuple[str, list[str], list[str]]:
        """A title, findings, and the attributes that hold something."""
        sizes = [
            f"{self.summary[key]:,} {key}" for key in ("genes", "cells") if key in self.summary
        ]
        title = ", ".join([f"scena.{type(self).__name__}", *sizes])
        if groups := self.groups:
            found = [f"{name}: {' '.join(each._findings())}" for name, each in groups.items()]
            return title, found, ["groups", "summary", "notes", "dropped"]
        held = {*self._held.matrix_keys(), *self._held.table_keys(), *self._held.name_keys()}
        own = [name for name in vars(type(self)) if name in held]
        return title, self._findings(), [*own, "summary", "notes", "dropped"]

    def __repr__(self) -> str:
        title, findings, attributes = self._describe()
        return "\n    ".join([title, *findings, " ".join(f".{name}" for name in attributes)])

    def _repr_html_(self) -> str:
        title, findings, attributes = self._describe()

        def items(texts: list[str]) -> str:
            return "<ul>" + "".join(f"<li>{html.escape(text)}</li>" for text in texts) + "</ul>"

        parts = [f"<strong>{html.escape(title)}</strong>", items(findings)]
        if self._preview in attributes:
            parts.append(getattr(self, self._preview).head().to_html(float_format="{:.3g}".format))
        parts.append("<p>" + " ".join(f"<code>.{name}</code>" for name in attributes) + "</p>")
        if self.notes:
            parts.append(f"<details><summary>Notes</summary>{items(self.notes)}</details>")
        return "<div>" + "".join(parts) + "</div>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle leaves out the counts that the result was made from."""
        return restore, (to_stored(self._held),)


def wrap(held: _core.Result, origin: Origin = Origin()) -> Result:
    command = json.loads(held.summary()).get("command")
    if command not in Result._kinds:
        raise InputError(f"this is a result of {command!r}, which only the command reads")
    return Result._kinds[command](held, origin)


def restore(stored: Mapping[str, Any], origin: Origin = Origin()) -> Result:
    return wrap(from_stored(stored), origin)


def load(folder: File) -> Result:
    """The result in a folder that the command or `Result.save` wrote."""
    return wrap(_core.load(os.path.normpath(path_text(folder))))
