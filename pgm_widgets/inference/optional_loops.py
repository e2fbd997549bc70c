"""Loading a package's compiled loops, on hosts where numba works."""

from functools import cache
from importlib import import_module
from types import ModuleType

START_UP = 0.5
"""Roughly the seconds that numba takes to start, which a job must repay."""


@cache
def compiled_loops(package: str) -> ModuleType | None:
    """The module `compiled` of a package, or None if it cannot be had."""
    try:
        return import_module(".compiled", package)
    except (ImportError, OSError):  # No numba, or one that does not suit this NumPy or system.
        return None
