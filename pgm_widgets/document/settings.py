"""What a user has decided about learning in an editor. A document holds it, and a file saves it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from ..core.errors import PGMError, unknown_name
from ..core.graphs.graph import Edge
from ..core.messages import say
from ..learning.structure.scores import TITLES, ScoreName

SEARCHES = ("order", "hc", "tabu")


@dataclass(frozen=True)
class LearningSettings:
    """Edges and tiers go by the names of the data's columns, which no edit changes.

    `data` is the name of the file that the rows came from, if any. Two nodes are kept apart by
    banning both directions.
    """

    data: str = ""
    prior: float = 0.0
    score: ScoreName = "bic"
    ess: float = 1.0
    method: Literal["order", "hc", "tabu"] = "order"
    max_parents: int | None = None
    pinned: frozenset[Edge] = frozenset()
    banned: frozenset[Edge] = frozenset()
    tiers: tuple[tuple[str, ...], ...] = ()

    def __post_init__(self) -> None:
        if self.score not in TITLES:
            complaint = say("unknown_option", "There is no score {name!r}.", name=self.score)
            raise unknown_name(complaint, self.score, TITLES)
        if self.method not in SEARCHES:
            complaint = say("unknown_option", "There is no search {name!r}.", name=self.method)
            raise unknown_name(complaint, self.method, SEARCHES)
        if not (0 <= self.prior < math.inf and 0 < self.ess < math.inf):
            raise PGMError(
                say("bad_prior", "The pseudo-count cannot be negative, and ess must be above zero.")
            )
        if (most := self.max_parents) is not None and (type(most) is not int or most < 0):
            raise PGMError(
                say(
                    "bad_integer",
                    "The limit on parents is a whole number from 0, not {value!r}.",
                    value=most,
                )
            )

    def with_columns_renamed(self, names: Mapping[str, str]) -> "LearningSettings":
        def renamed(edges: frozenset[Edge]) -> frozenset[Edge]:
            return frozenset((names.get(a, a), names.get(b, b)) for a, b in edges)

        tiers = tuple(tuple(names.get(column, column) for column in tier) for tier in self.tiers)
        return replace(self, pinned=renamed(self.pinned), banned=renamed(self.banned), tiers=tiers)

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"pinned": sorted(self.pinned), "banned": sorted(self.banned)}

    @classmethod
    def from_dict(cls, plain: Mapping[str, Any]) -> "LearningSettings":
        given = {**plain, "data": str(plain.get("data", ""))}
        for key in ("pinned", "banned"):
            given[key] = frozenset((str(a), str(b)) for a, b in plain.get(key, ()))
        given["tiers"] = tuple(tuple(map(str, tier)) for tier in plain.get("tiers", ()))
        return cls(**given)
