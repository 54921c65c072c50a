"""One run of a workflow, from Python's arguments to its result."""

from typing import Any, TypeVar

from . import _core
from ._arguments import Arguments
from ._errors import warn
from ._result import Result
from ._running import wait_for

Kind = TypeVar("Kind", bound=Result)


def run_held(workflow: str, progress: bool = True, **given: Any) -> _core.Result:
    return wait_for(Arguments(workflow, given).job, f"scena.{workflow}", progress)


def run(kind: type[Kind], workflow: str, progress: bool, **given: Any) -> Kind:
    arguments = Arguments(workflow, given)
    result = kind(wait_for(arguments.job, f"scena.{workflow}", progress), arguments.origin)
    for group, each in (result.groups or {"": result}).items():
        for doubt in doubts_of(each.summary):
            warn(f"{group}: {doubt}" if group else doubt)
    return result


def doubts_of(summary: dict[str, Any]) -> list[str]:
    """What the library flags in a summary."""
    doubts = []
    if (verdict := summary.get("verdict", {})).get("grade") == "poor":
        doubts.append(f"{verdict['finding']} {verdict['reason']}")
    if False in (summary.get("converged"), summary.get("projection", {}).get("converged")):
        doubts.append(f"{summary['command']} did not fully converge; see the result's `.notes`")
    return doubts
