"""Everything that a file can hold: a model, and the state of the work on it.

A document also records what edits have renamed, so that the page's choices can follow.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple
from uuid import uuid4

from ..core.evidence import Evidence
from ..models.model import Model
from .settings import LearningSettings, TimeSettings


class Rename(NamedTuple):
    """New names by old ones: of the states of `node`, or of nodes where that is None."""

    node: str | None
    names: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Renames:
    """Every rename since a document was made or opened. It is not saved.

    Undo brings back a document with fewer `steps`. Steps are comparable only within one `origin`.
    """

    origin: str = field(default_factory=lambda: uuid4().hex)
    steps: tuple[Rename, ...] = ()

    def then(self, node: str | None, names: Mapping[str, str]) -> Renames:
        """With one more step, unless `names` changes nothing. The arguments are as in `Rename`."""
        changed = tuple((old, new) for old, new in names.items() if old != new)
        return replace(self, steps=(*self.steps, Rename(node, changed))) if changed else self


@dataclass(frozen=True)
class Document:
    """A model with the state of the work on it. Positions travel in the model's notes.

    Attributes:
        model: The network.
        evidence: The findings, by variable.
        source: The variable whose separation from the others is shown, if any.
        actions: The state or number that `do` sets, by variable.
        scenarios: Named sets of evidence.
        collapsed: The variables whose cards are shown small.
        learning: The choices made in the Data panel.
        time: A dynamic network's steps, and the findings on its nodes in time.
        renames: What edits have renamed since the document was opened. It is not saved.
        losses: What the edit that made this document discarded. It is not saved.

    Example:
        >>> import pgm_widgets as pw
        >>> work = pw.Document(pw.BayesNet("Rain -> Wet"), scenarios={"Puddles": {"Wet": "yes"}})
        >>> work.scenarios["Puddles"]
        {'Wet': 'yes'}
    """

    model: Model
    evidence: Evidence = field(default_factory=dict)
    source: str | None = None
    actions: Mapping[str, str | float] = field(default_factory=dict)
    scenarios: Mapping[str, Evidence] = field(default_factory=dict)
    collapsed: frozenset[str] = frozenset()
    learning: LearningSettings | None = None
    time: TimeSettings = field(default_factory=TimeSettings)
    renames: Renames = field(default_factory=Renames, compare=False, repr=False)
    losses: tuple[str, ...] = field(default=(), compare=False)
