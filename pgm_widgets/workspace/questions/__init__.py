"""What a page can ask about a workspace. Importing this package registers the questions."""

from . import (
    checks,
    data,
    decisions,
    diagnosis,
    dragging,
    equations,
    files,
    independence,
    scenarios,
    tables,
    viewing,
)

__all__ = [
    "checks",
    "data",
    "decisions",
    "diagnosis",
    "dragging",
    "equations",
    "files",
    "independence",
    "scenarios",
    "tables",
    "viewing",
]
