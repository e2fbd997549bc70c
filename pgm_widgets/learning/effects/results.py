"""An estimated effect with its intervals, and comparisons of two actions."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ...analysis.causal.identification import Identification
from ...core.aliases import Label
from ...core.arrays import Floats
from ...core.display import format_number
from ...core.errors import PGMError
from ...core.messages import Sentence, paragraph, say, tr, tr_later
from ...core.table import Table
from ...core.variable import Variable
from .cases import Resampled, named

if TYPE_CHECKING:
    import pandas as pd

States = Label | Sequence[Label]
"""The state of one variable, or a state for each of several."""
_MOST_EXPLAINED = 3


@dataclass(frozen=True, repr=False)
class Contrast:
    """A comparison of two actions, or a mean, with its interval. `float` gives its value.

    Attributes:
        title: What is compared.
        value: The estimate.
        low: The lower end of the interval.
        high: The upper end.
        level: How often such an interval should hold the truth.
        remarks: What was adjusted for, and what the interval leaves out.
    """

    title: str
    value: float
    low: float
    high: float
    level: float
    remarks: tuple[str, ...] = ()

    def __float__(self) -> float:
        return self.value

    def __repr__(self) -> str:
        numbers = {key: format_number(getattr(self, key)) for key in ("value", "low", "high")}
        line = tr(
            "{title} = {value} ({percent:g}% interval: {low} to {high})",
            title=self.title,
            percent=100 * self.level,
            **numbers,
        )
        return "\n".join([line, *self.remarks])


class EffectEstimate(Table):
    """P(effects | do(causes)) from data: a `Table` with the axes (*causes, *effects).

    An action that needs cases which never occur has NaN in `values`, and looking it up is refused.

    Args:
        estimate: The table of point values.
        resampled: The resampled tables, and why some actions have no estimate.
        level: How often an interval should hold the truth.
        identification: How the effect was identified.
        remarks: Sentences on the rows that were used.
        means: Works out the effect's mean under each action, and its resampled values.
        basis: Those of the remarks that every comparison repeats.

    Attributes:
        low: A table of the intervals' lower ends.
        high: A table of their upper ends.
    """

    def __init__(
        self,
        estimate: Table,
        resampled: Resampled,
        level: float,
        identification: Identification,
        remarks: Sequence[str],
        means: Callable[[], tuple[Floats, Floats]],
        basis: Sequence[str],
    ) -> None:
        super().__init__(estimate.axes, estimate.values, estimate.title)
        self.level, self.identification, self.remarks = level, identification, tuple(remarks)
        self._draws, self._why_unknown = resampled.draws, resampled.why_unknown
        self._find_means, self._basis = means, tuple(basis)
        assert identification.formula
        self._causes = len(identification.formula.causes)
        self.low, self.high = (
            Table(self.axes, ends, self.title, estimate.conditional)
            for ends in self._ends(self.values, self._draws, 0, 1)
        )
        unknown = np.isnan(self.values).any(axis=tuple(range(self._causes, len(self.axes))))
        self._unknown_actions = [tuple(place) for place in np.argwhere(unknown).tolist()]

    def _lack(self, action: tuple[int, ...]) -> Sentence:
        states = named(self.axes[: self._causes], action)
        reason = self._why_unknown(action)
        lack = tr("There is no estimate for do({states}).", states=states)
        return reason.reworded(paragraph(lack, reason))

    def _known_place(self, action: States) -> tuple[int, ...]:
        if (place := _place(self.axes[: self._causes], action)) in self._unknown_actions:
            raise PGMError(self._lack(place))
        return place

    def __getitem__(self, key: object) -> Any:
        found = super().__getitem__(key)
        if np.isnan(found).any():
            # The same look-up in a table of the cells' numbers says which cells were asked for.
            numbers = Table(self.axes, np.arange(float(self.values.size)).reshape(self.shape))
            cell = np.asarray(numbers[key], int)[np.isnan(found)][0]
            action = np.unravel_index(cell, self.shape)[: self._causes]
            raise PGMError(self._lack(tuple(map(int, action))))
        return found

    def _ends(self, value: Floats, draws: Floats, least: float, most: float) -> list[Floats]:
        """A draw that has no value counts as the worst for each end."""
        tail, unknown = (1 - self.level) / 2, np.isnan(draws)
        low = np.quantile(np.where(unknown, least, draws), tail, axis=-1, method="lower")
        high = np.quantile(np.where(unknown, most, draws), 1 - tail, axis=-1, method="higher")
        return [np.minimum(low.min(axis=-1), value), np.maximum(high.max(axis=-1), value)]

    def interval(self, *states: Label) -> tuple[float, float]:
        """The interval of one probability.

        Args:
            *states: A state for each cause, and then for each effect.
        """
        place = _place(self.axes, states)
        self._known_place(states[: self._causes])
        return float(self.low.values[place]), float(self.high.values[place])

    def difference(self, outcome: States, action: States, baseline: States) -> Contrast:
        """The risk difference: P(outcome | do(action)) - P(outcome | do(baseline)).

        Args:
            outcome: The state of the effect, or a state for each of several.
            action: The state of the cause, or a state for each of several.
            baseline: The state to compare it with.
        """
        titles, first, second = self._pair(outcome, action, baseline)
        value = self.values[first] - self.values[second]
        draws = self._draws[first] - self._draws[second]
        return self._contrast(" − ".join(titles), value, draws, -1, 1)

    def ratio(self, outcome: States, action: States, baseline: States) -> Contrast:
        """The risk ratio: P(outcome | do(action)) / P(outcome | do(baseline)).

        Args:
            outcome: The state of the effect, or a state for each of several.
            action: The state of the cause, or a state for each of several.
            baseline: The state to compare it with.
        """
        titles, first, second = self._pair(outcome, action, baseline)
        if not self.values[second]:
            raise PGMError(
                say(
                    "zero_total",
                    "{probability} is estimated as zero, so there is no ratio. Use difference().",
                    probability=titles[1],
                )
            )
        value = self.values[first] / self.values[second]
        with np.errstate(all="ignore"):
            draws = self._draws[first] / self._draws[second]
        return self._contrast(" / ".join(titles), value, draws, 0, math.inf)

    @cached_property
    def _means(self) -> tuple[Floats, Floats]:
        return self._find_means()

    def _mean(self, action: States) -> tuple[str, Floats, Floats]:
        causes = self.axes[: self._causes]
        place, (values, draws) = self._known_place(action), self._means
        title = f"E[{self.variables[-1]} | do({named(causes, place)})]"
        return title, values[place], draws[place]

    def mean_under(self, action: States) -> Contrast:
        """The mean of an effect that is a number. It is taken from the cells, not from bins.

        Args:
            action: The state of the cause, or a state for each of several.
        """
        return self._contrast(*self._mean(action), -math.inf, math.inf)

    def mean_difference(self, action: States, baseline: States) -> Contrast:
        """The average treatment effect: `mean_under(action)` less `mean_under(baseline)`.

        Args:
            action: The state of the cause, or a state for each of several.
            baseline: The state to compare it with.
        """
        (title, value, draws), (other, less, lesser) = self._mean(action), self._mean(baseline)
        title = f"{title} − {other}"
        return self._contrast(title, value - less, draws - lesser, -math.inf, math.inf)

    def _contrast(
        self, title: str, value: Floats, draws: Floats, least: float, most: float
    ) -> Contrast:
        low, high = self._ends(value, draws, least, most)
        return Contrast(title, float(value), float(low), float(high), self.level, self._basis)

    def _pair(
        self, outcome: States, action: States, baseline: States
    ) -> tuple[list[str], tuple[int, ...], tuple[int, ...]]:
        causes, effects = self.axes[: self._causes], self.axes[self._causes :]
        asked, settings = (
            _place(effects, outcome),
            [self._known_place(s) for s in (action, baseline)],
        )
        titles = [f"P({named(effects, asked)} | do({named(causes, s)}))" for s in settings]
        return titles, settings[0] + asked, settings[1] + asked

    def _first_rows(self) -> tuple[list[Sequence[object]], str]:
        rows, footer = super()._first_rows()
        lacks = map(self._lack, self._unknown_actions[:_MOST_EXPLAINED])
        return rows, paragraph(footer, *lacks, *self.remarks)

    def _columns(self) -> Sequence[str]:
        return [*self.variables, tr_later("estimate"), tr_later("low"), tr_later("high")]

    def _rows(self) -> Iterable[Sequence[object]]:
        for row, low, high in zip(
            super()._rows(), self.low.values.flat, self.high.values.flat, strict=True
        ):
            yield (
                [*row[:-1], None, None, None] if np.isnan(low) else [*row, float(low), float(high)]
            )

    def to_pandas(self) -> pd.DataFrame:
        """A frame with the columns estimate, low and high, indexed by the states."""
        import pandas as pd

        index = pd.MultiIndex.from_tuples(self.keys(), names=self.variables)
        columns = {"estimate": self, "low": self.low, "high": self.high}
        return pd.DataFrame({name: each.values.ravel() for name, each in columns.items()}, index)


def _place(axes: Sequence[Variable], states: States) -> tuple[int, ...]:
    labels = states if isinstance(states, list | tuple) else [states]
    if len(labels) != len(axes):
        raise PGMError(
            say(
                "wrong_states",
                "Give one state for each of {variables:and}.",
                variables=[axis.name for axis in axes],
            )
        )
    return tuple(axis.index(label) for axis, label in zip(axes, labels, strict=True))
