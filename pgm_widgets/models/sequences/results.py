"""What is concluded about a sequence: a belief at each step, or one best path."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from ...core.arrays import Floats, Ints, frozen
from ...core.display import Tabular, format_number
from ...core.messages import tr, tr_later
from ...core.variable import Variable
from ...inference.chains import log_partitions
from ...inference.chains.chain import Chain, path_scores
from ..series import StateSeries

T = TypeVar("T")
MOST_SHOWN = 3


@dataclass(frozen=True, eq=False)
class Reading:
    """Sequences as a model read them, shared by the results that came from them.

    Position p saw `labels[codes[p]]`, where the last label stands for a gap.
    """

    state: Variable
    chain: Chain
    labels: Sequence[str | None]
    codes: Ints

    @cached_property
    def log_partitions(self) -> Floats:
        return log_partitions(self.chain)

    @cached_property
    def bounds(self) -> list[int]:
        """Sequence n has the positions from `bounds[n]` up to `bounds[n + 1]`."""
        return list(self.chain.bounds.tolist())

    def span(self, number: int) -> slice:
        return slice(self.bounds[number], self.bounds[number + 1])


class Decoding:
    """The best paths through a reading. Their scores are added up only when asked for."""

    def __init__(self, reading: Reading, states: Ints) -> None:
        self.reading, self.bounds, self.states = reading, reading.bounds, frozen(states)

    @cached_property
    def scores(self) -> Floats:
        return path_scores(self.reading.chain, self.states)


class Results(Sequence[T]):
    """A result for each sequence, read like a list. Each is a view of the arrays they share."""

    def __init__(self, result: Callable[[int], T], count: int) -> None:
        self._result, self._numbers = result, range(count)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return list(map(self._result, self._numbers[key]))
        return self._result(self._numbers[key])

    def __iter__(self) -> Iterator[T]:
        return map(self._result, self._numbers)

    def __len__(self) -> int:
        return len(self._numbers)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Results | list | tuple):
            return NotImplemented
        return list(self) == list(other)

    def __repr__(self) -> str:
        parts = [f"[{number}] {result!r}" for number, result in enumerate(self[:MOST_SHOWN])]
        if len(self) > MOST_SHOWN:
            parts.append(tr("... and {count:,} more", count=len(self) - MOST_SHOWN))
        return "\n\n".join(parts) or tr("No sequences")


class Beliefs(StateSeries):
    """A distribution over the states at each step: an array of shape (steps, states).

    `beliefs[3]` is step 3's distribution, `beliefs["rain"]` is one state's probability at every
    step, and `beliefs[3, "rain"]` is a number. Steps count from 0.
    """

    __slots__ = ("_codes", "_labels", "state", "title", "values")

    def __init__(self, reading: Reading, every: Floats, title: str, number: int) -> None:
        span = reading.span(number)
        self.state, self.values, self.title = reading.state, every[span], title
        self._labels, self._codes = reading.labels, reading.codes[span]

    @property
    def _axis(self) -> Variable:
        return self.state

    def to_pandas(self) -> Any:
        """A frame with a row for each step and a column for each state."""
        import pandas as pd

        steps, states = pd.RangeIndex(len(self), name="step"), pd.Index(self.states, name="state")
        return pd.DataFrame(self.values, steps, states, copy=True)

    def _caption(self) -> str:
        return self.title

    def _columns(self) -> Sequence[str]:
        return [tr_later("step"), tr_later("observed"), *self.states]

    def _rows(self) -> Iterable[Sequence[object]]:
        for step, (code, row) in enumerate(zip(self._codes, self.values, strict=True)):
            yield [step, self._labels[code], *row.tolist()]


class StatePath(Tabular, Sequence[str]):
    """The most probable states of a sequence, as a sequence of labels.

    `indices` gives their places among the model's states.
    """

    __slots__ = ("_decoding", "_number", "indices")

    def __init__(self, decoding: Decoding, number: int) -> None:
        self._decoding, self._number, bounds = decoding, number, decoding.bounds
        self.indices = decoding.states[bounds[number] : bounds[number + 1]]

    @property
    def _reading(self) -> Reading:
        return self._decoding.reading

    @property
    def log_score(self) -> float:
        """The log of the path's weight: for a hidden Markov model, log P(path, sequence)."""
        return float(self._decoding.scores[self._number])

    @property
    def log_probability(self) -> float:
        """log P(path | sequence)."""
        return min(self.log_score - float(self._reading.log_partitions[self._number]), 0.0)

    @property
    def probability(self) -> float:
        """P(path | sequence). For a long sequence it rounds to 0: use `log_probability`."""
        return math.exp(self.log_probability)

    def __getitem__(self, key: Any) -> Any:
        states = self._reading.state.states
        if isinstance(key, slice):
            return [states[at] for at in self.indices[key].tolist()]
        return states[self.indices[key]]

    def __iter__(self) -> Iterator[str]:
        return map(self._reading.state.states.__getitem__, self.indices.tolist())

    def __len__(self) -> int:
        return len(self.indices)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(self._reading.state.states, dtype=dtype)[self.indices]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, StatePath | list | tuple):
            return NotImplemented
        return list(other) in (list(self), [str(state) for state in self])

    def _caption(self) -> str:
        chance = self.probability
        number = format_number(chance) if chance else f"exp({self.log_probability:.1f})"
        return tr("Most probable path, with probability {probability}", probability=number)

    def _columns(self) -> Sequence[str]:
        return [tr_later("step"), tr_later("observed"), tr_later("state")]

    def _rows(self) -> Iterable[Sequence[object]]:
        reading = self._reading
        observed = map(reading.labels.__getitem__, reading.codes[reading.span(self._number)])
        return zip(range(len(self)), observed, self, strict=True)
