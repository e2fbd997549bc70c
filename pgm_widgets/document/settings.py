"""What a user has decided in an editor about learning and time. A document holds and saves it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal, TypeAlias

from ..core.checks import as_count
from ..core.errors import PGMError, TooLarge, unknown_name
from ..core.evidence import Finding
from ..core.graphs.graph import Edge
from ..core.messages import say, tr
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


Column: TypeAlias = tuple[Finding | None, ...]
"""One node's finding at each step from 0, with None for a gap."""


@dataclass(frozen=True)
class StepLabels:
    """What a table's `column` called the steps. The labels go on through the forecast.

    `first` is that of step 0: a whole number, or with a pandas `frequency`, a date or a period.
    """

    column: str
    first: int | str
    frequency: str = ""
    are_periods: bool = False

    @classmethod
    def of(cls, column: str, index: Any) -> "StepLabels":
        if isinstance(index, range):
            return cls(column, index.start)
        return cls(column, str(index[0]), index.freqstr, not hasattr(index, "tz"))

    def index(self, steps: int) -> Any:
        """A label for each step, as `DynamicNet.filter` gives them."""
        if not self.frequency:
            return range(int(self.first), int(self.first) + steps)
        import pandas as pd

        labels = pd.period_range if self.are_periods else pd.date_range
        try:
            return labels(self.first, periods=steps, freq=self.frequency)
        except (ValueError, OverflowError):
            raise PGMError(
                say(
                    "bad_time",
                    "The dates of {column!r} cannot be counted from {first} to step {last:,}.",
                    column=self.column,
                    first=self.first,
                    last=steps - 1,
                )
            ) from None

    def texts(self, steps: int) -> list[str]:
        index = self.index(steps)
        return list(map(str, index) if isinstance(index, range) else index.astype(str))


@dataclass(frozen=True)
class TimeSettings:
    """The timeline of a dynamic network. Any other model's document has the default.

    `findings` has a column for each node in time that has any, which ends at its last. `step` is
    the one whose numbers the cards show. `source` is a node of the unrolled network.
    `smoothed` is the choice for the template, which is kept while it is unrolled.
    """

    MOST_STEPS: ClassVar[int] = 10_000

    steps: int = 10
    step: int = 0
    smoothed: bool = True
    unrolled: bool = False
    source: str | None = None
    findings: Mapping[str, Column] = field(default_factory=dict)
    labels: StepLabels | None = None

    def __post_init__(self) -> None:
        steps = as_count(self.steps, tr("The number of steps"), 1)
        step = as_count(self.step, tr("A step"), 0)
        vars(self).update(steps=steps, step=step)
        if steps > self.MOST_STEPS:
            raise self.too_many(steps, self.MOST_STEPS)
        if step >= steps:
            raise PGMError(
                say(
                    "no_such_step",
                    "There is no step {step:,}. The steps run from 0 to {last:,}.",
                    step=step,
                    last=steps - 1,
                )
            )
        for name in "smoothed", "unrolled":
            if not isinstance(value := getattr(self, name), bool):
                raise PGMError(
                    say(
                        "wrong_type",
                        "{name} is True or False, not {value!r}.",
                        name=name,
                        value=value,
                    )
                )

    @property
    def seen(self) -> int:
        """How many steps there are up to the last finding. The rest are a forecast."""
        return max(map(len, self.findings.values()), default=0)

    @property
    def shows_smoothed(self) -> bool:
        """The unrolled network is always given all the findings."""
        return self.smoothed or self.unrolled

    @staticmethod
    def too_many(steps: int, most: int) -> TooLarge:
        return TooLarge(
            say(
                "too_many_steps",
                "The editor shows up to {limit:,} steps of this model, not {steps:,}. In Python, "
                "filter and posterior take more.",
                limit=most,
                steps=steps,
            )
        )
