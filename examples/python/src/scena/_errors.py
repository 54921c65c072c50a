"""The library's errors, as Python's."""

import sys
import warnings
from pathlib import Path
from types import FrameType


class Error(Exception):
    """The base of all that scena raises."""


class InputError(Error, ValueError):
    """Data or settings that cannot be used. The message gives the cause and the remedy."""


class SettingError(InputError):
    """Settings that no data could make usable."""


class MemoryBudgetError(Error, MemoryError):
    """A job that does not fit `memory`, refused before it allocates."""


class ScenaWarning(UserWarning):
    """A result that should not be taken at face value."""


def warn(message: str) -> None:
    """Points at the caller's line, however deep in this package it is raised."""
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame and Path(frame.f_code.co_filename).parent == Path(__file__).parent:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, ScenaWarning, stacklevel=level)
