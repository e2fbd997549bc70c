"""The questions that a hidden Markov model and a conditional random field both answer.

A model only turns sequences into a chain of scores. Each method has a twin ending in `_all`,
which takes many sequences and is much faster than a loop.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, ClassVar, Self, TypeVar

import numpy as np

from ...core.arrays import Floats, Ints, frozen
from ...core.errors import ImpossibleEvidence, unknown_name
from ...core.messages import say, tr
from ...core.table import Table
from ...core.variable import Variable
from ...inference.chains import filtered, smoothed, viterbi
from ...inference.chains.chain import Chain, DeadEnd
from .inputs import Rows, Steps, as_batch, as_sequence, place
from .results import Beliefs, Decoding, Reading, Results, StatePath

T = TypeVar("T")


class SequenceModel:
    """Filtering, smoothing and decoding, for any model that can score a chain of states."""

    kind: ClassVar[str]
    """The model's tag in the native format."""

    table_names: ClassVar[tuple[str, ...]]

    @property
    def _state(self) -> Variable:
        raise NotImplementedError

    @property
    def _precedence(self) -> Ints:
        """The states, in the order in which they win ties."""
        raise NotImplementedError

    def _read(self, batch: list[Any]) -> Reading:
        raise NotImplementedError

    def _one(self, sequence: Any) -> Any:
        return as_sequence(sequence)

    def _batch(self, sequences: Any) -> list[Any]:
        return as_batch(sequences)

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values from which `from_dict` rebuilds the model exactly."""
        raise NotImplementedError

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """The model that `to_dict` described.

        Args:
            data: What `to_dict` returned.
        """
        raise NotImplementedError

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_dict, (self.to_dict(),)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, SequenceModel):
            return NotImplemented
        return self is other or self._content() == other._content()

    def _content(self) -> dict[str, Any]:
        """What equality compares. As for any variable, the label 1 is the label "1"."""
        data = self.to_dict()
        return data | {key: [*map(str, data[key])] for key in data.keys() & {"states", "symbols"}}

    @property
    def states(self) -> tuple[str, ...]:
        """The states' labels, in the order of the tables."""
        return self._state.states

    @property
    def tables(self) -> dict[str, Table]:
        """Every table of the model, by its name."""
        return {name: getattr(self, name) for name in self.table_names}

    def with_table(self, name: str, values: Rows) -> Self:
        """A new model with one of `tables` replaced.

        Args:
            name: Which table.
            values: Its numbers: rows, a mapping by label, or a pandas table.
        """
        check_table_name(name, self.table_names)
        model: Self = getattr(self, f"with_{name}")(values)
        return model

    def filter(self, sequence: Steps) -> Beliefs:
        """The belief at each step, given only the steps up to it.

        Args:
            sequence: The steps, in order.
        """
        return self._beliefs([self._one(sequence)], filtered)[0]

    def filter_all(self, sequences: Iterable[Steps]) -> Sequence[Beliefs]:
        """`filter` for each of many sequences.

        Args:
            sequences: A list of sequences.
        """
        return self._beliefs(self._batch(sequences), filtered)

    def posterior(self, sequence: Steps) -> Beliefs:
        """The smoothed belief at each step, given the whole sequence.

        Args:
            sequence: The steps, in order.
        """
        return self._beliefs([self._one(sequence)], smoothed)[0]

    def posterior_all(self, sequences: Iterable[Steps]) -> Sequence[Beliefs]:
        """`posterior` for each of many sequences.

        Args:
            sequences: A list of sequences.
        """
        return self._beliefs(self._batch(sequences), smoothed)

    def decode(self, sequence: Steps) -> StatePath:
        """The most probable path, which need not pass through each step's most probable state.

        Which of several equal paths is given does not depend on the order of the states.

        Args:
            sequence: The steps, in order.
        """
        return self._paths([self._one(sequence)])[0]

    def decode_all(self, sequences: Iterable[Steps]) -> Sequence[StatePath]:
        """`decode` for each of many sequences.

        Args:
            sequences: A list of sequences.
        """
        return self._paths(self._batch(sequences))

    def _beliefs(self, batch: list[Any], method: Callable[[Chain], Floats]) -> Sequence[Beliefs]:
        reading = self._read(batch)
        values = frozen(solve(method, reading))
        title = tr("Filtered beliefs") if method is filtered else tr("Smoothed beliefs")
        return Results(partial(Beliefs, reading, values, title), len(batch))

    def _paths(self, batch: list[Any]) -> Sequence[StatePath]:
        return Results(partial(StatePath, self._decoding(batch)), len(batch))

    def _decoding(self, batch: list[Any]) -> Decoding:
        reading = self._read(batch)
        best = partial(_best_paths, order=self._precedence)
        return Decoding(reading, solve(best, reading))


def check_table_name(name: str, names: Sequence[str]) -> None:
    if name not in names:
        complaint = say("unknown_table", "There is no table {name!r}.", name=name)
        raise unknown_name(complaint, name, names)


def _best_paths(chain: Chain, order: Ints) -> Ints:
    """As `viterbi`, with ties going to the states that come earlier in `order`."""
    start, moves, scores, bounds, codes = chain.trimmed()
    moves, scores = moves.take(order, axis=0).take(order, axis=1), scores.take(order, axis=1)
    # Rounded to multiples of 2 ** -36, scores add up exactly, so paths that tie do so exactly.
    for part in (start := start.take(order), moves, scores):
        part += 2.0**17
        part -= 2.0**17
    states = viterbi(Chain(start, moves, scores, bounds, codes))
    return order.take(states, out=states, mode="clip")


def precedence(labels: Sequence[str], *tables: Floats) -> Ints:
    """Labels in order of their rows' numbers in some tables, and by spelling where those agree.

    Rows count by their sums of squares, so the order of the columns does not matter either.
    """
    alphabetical = np.argsort(sorted(range(len(labels)), key=labels.__getitem__))
    sizes = [-np.square(table).reshape(len(labels), -1).sum(axis=1).round(9) for table in tables]
    return np.lexsort([alphabetical, *reversed(sizes)])


def solve(method: Callable[[Chain], T], reading: Reading) -> T:
    """Run an algorithm, and say in the user's terms where an impossible sequence fails."""
    try:
        return method(reading.chain)
    except DeadEnd as end:
        bounds = reading.chain.bounds
        code = reading.codes[bounds[end.sequence] + end.step]
        fields = {
            "symbol": reading.labels[code],
            "place": place(end.sequence, end.step, len(bounds) - 1),
            "sequence": int(end.sequence),
            "step": int(end.step),
        }
        if np.all(reading.chain.scores[code] == -np.inf):
            complaint = say(
                "never_emitted",
                "The model gives {symbol!r} probability zero at {place}: no state emits it.",
                **fields,
            )
        elif end.step == 0:
            complaint = say(
                "impossible_start",
                "The model gives {symbol!r} probability zero at {place}: no state that emits it "
                "can come first.",
                **fields,
            )
        else:
            complaint = say(
                "impossible_move",
                "The model gives {symbol!r} probability zero at {place}: no state that emits it "
                "can follow the steps before.",
                **fields,
            )
        raise ImpossibleEvidence(complaint, [f"X{end.step}"]) from None
