"""Keeping the hidden parent of an edge `A <-> B` in step with its ends, whose names it bears."""

from typing import TypeVar

from ..core.graphs.graph import common_cause
from ..models.model import Model

M = TypeVar("M", bound=Model)


def renamed_with_arcs(model: M, old: str, new: str) -> M:
    """The model with one node renamed, and with it the hidden parents that are named after it."""
    edited = model.renamed(old, new)
    for cause, ends in model.bidirected.items():
        name = common_cause(*(new if end == old else end for end in ends))
        if old in ends and name not in edited:
            edited = edited.renamed(cause, name)
    return edited
