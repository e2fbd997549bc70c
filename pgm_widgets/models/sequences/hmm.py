"""The hidden Markov model: a chain of hidden states, each of which emits one symbol."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from ...core.aliases import Label, Names, Seed
from ...core.arrays import Ints, frozen
from ...core.checks import as_count, as_generator
from ...core.errors import PGMError, TooLarge
from ...core.messages import say, tr, tr_n
from ...core.table import Table
from ...core.variable import Variable
from ...inference.chains.chain import Chain, bounds_of
from ..bayes_net import BayesNet
from ..conditional import as_conditional, by_label, table_shape
from ..family import Family
from .baum_welch import (
    EMSettings,
    HMMFit,
    HMMTables,
    StateOrder,
    baum_welch,
    count_tagged,
    random_tables,
)
from .hidden import (
    HiddenMarkovModel,
    axis_of,
    cut_points,
    keys_of,
    length_of,
    numbered,
    rows_of,
    states_of,
)
from .inputs import (
    GAP,
    NEXT_STATE,
    Codebook,
    Paths,
    Row,
    Rows,
    Steps,
    as_batch,
    as_sequence,
    check_trellis_size,
    lengths_of,
    pass_a_list,
    upright,
)
from .model import precedence
from .results import Reading

MAX_UNROLLED_STEPS = 10_000
# The editor's cards, roughly: it moves any that overlap.
CARD_WIDTH, CARD_HEAD, CARD_ROW, CARD_GAP = 168, 34, 20, 56


class HMM(HiddenMarkovModel):
    """An immutable hidden Markov model over labelled states and symbols.

    A sequence is a list of symbols, in which None marks a step that was not observed. Tables may
    be mappings or pandas tables, which are matched by label.

    Args:
        start: A probability for each state.
        transition: A row for each state, over the next state.
        emission: A row for each state, over the symbols.
        states: The states' labels. By default they are the tables' keys, or "0", "1", and so on.
        symbols: The symbols' labels, with the same default.

    Example:
        >>> import pgm_widgets as pw
        >>> hmm = pw.HMM(
        ...     start=[0.5, 0.5],
        ...     transition=[[0.7, 0.3], [0.3, 0.7]],
        ...     emission=[[0.9, 0.1], [0.2, 0.8]],
        ...     states=["rain", "dry"],
        ...     symbols=["umbrella", "none"],
        ... )
        >>> round(hmm.filter(["umbrella", "umbrella"])[1, "rain"], 3)
        0.883
        >>> list(hmm.decode(["umbrella", "umbrella", "none"]))
        ['rain', 'rain', 'dry']
    """

    _tables: HMMTables
    kind = "hmm"
    table_names = ("start", "transition", "emission")

    def __init__(
        self,
        start: Row,
        transition: Rows,
        emission: Rows,
        states: Iterable[Label] | None = None,
        symbols: Iterable[Label] | None = None,
    ) -> None:
        tables = start, upright(transition, NEXT_STATE), upright(emission, "symbol")
        start, transition, emission = map(by_label, tables)
        states = states_of(start, transition, emission) if states is None else states
        symbols = _symbols_of(emission) if symbols is None else symbols
        self._hidden, self._symbol = Variable.of("state", states), Variable.of("symbol", symbols)
        self._next = replace(self._hidden, name=NEXT_STATE)
        self._tables = HMMTables(
            frozen(as_conditional(start, (), self._hidden)),
            frozen(as_conditional(transition, [self._hidden], self._next)),
            frozen(as_conditional(emission, [self._hidden], self._symbol)),
        )

    @classmethod
    def random(
        cls, states: int | Iterable[Label], symbols: int | Iterable[Label], seed: Seed = 0
    ) -> Self:
        """Random tables, as a place for `baum_welch` to start.

        Args:
            states: The labels, or how many.
            symbols: The labels, or how many.
            seed: A whole number or a NumPy Generator.
        """
        state, symbol = axis_of("state", states), axis_of("symbol", symbols)
        ones = (np.ones(table_shape(*axes)) for axes in _axes(state, symbol))
        tables = random_tables(HMMTables(*ones), as_generator(seed))
        return cls(*tables, state.given_states, symbol.given_states)

    @classmethod
    def from_tagged(
        cls,
        sequences: Iterable[Steps],
        paths: Paths,
        prior: float = 1,
        states: Iterable[Label] | None = None,
        symbols: Iterable[Label] | None = None,
    ) -> Self:
        """Fit by counting, where the states are known.

        Args:
            sequences: A list of sequences of symbols.
            paths: For each sequence, its state at every step.
            prior: What is added to every count.
            states: The labels. By default, those of the data in order of first appearance.
            symbols: The symbols' labels, with the same default.
        """
        tables, state, symbol = count_tagged(sequences, paths, prior, states, symbols)
        return cls(*tables, state.given_states, symbol.given_states)

    def baum_welch(
        self,
        sequences: Iterable[Steps],
        *,
        keep: Names = (),
        prior: float = 0,
        restarts: int = 0,
        max_iterations: int = 200,
        tolerance: float = 1e-6,
        seed: Seed = 0,
    ) -> HMMFit[Self]:
        """Fit where the states are unknown, from this model and from `restarts` random ones.

        Zeros in the tables stay zero. Where EM stalls on states that are alike, the tie is broken
        at random, and the result says so. Its `model` is the best found, even if interrupted.

        Args:
            sequences: A list of sequences of symbols.
            keep: The tables that stay as they are: any of "start", "transition" and "emission".
            prior: What is added to every expected count.
            restarts: How many more runs to make, from random tables.
            max_iterations: The most rounds in one run.
            tolerance: A run stops when a round gains less than this for each observed symbol.
            seed: For the restarts and for breaking ties.
        """
        reading = self._read(self._batch(sequences))
        uses = np.bincount(reading.codes - GAP, minlength=len(self.symbols) + 1)[1:]
        symbols = precedence(self.symbols, uses.astype(float), self._tables.emission.T)
        observed = int(uses.sum())
        settings = EMSettings.of(
            self.table_names, observed, keep, prior, restarts, max_iterations, tolerance, seed
        )
        order = StateOrder(self._precedence, symbols)
        return baum_welch(self._tables, order, reading, self._fitted, settings)

    @cached_property
    def _precedence(self) -> Ints:
        start, moves, emission = self._tables
        return precedence(self.states, start, np.diag(moves), moves, moves.T, emission)

    @property
    def symbols(self) -> tuple[str, ...]:
        """The symbols' labels, in the order of the emission table's columns."""
        return self._symbol.states

    @property
    def emission(self) -> Table:
        """The probability of each symbol, with a row for each state."""
        axes = (self._hidden, self._symbol)
        return Table(axes, self._tables.emission, tr("P(symbol | state)"), conditional=True)

    def with_emission(self, values: Rows) -> Self:
        """A new model with `emission` replaced.

        Args:
            values: A row for each state, over the symbols, in order or by label.
        """
        return self._with((self._tables.start, self._tables.transition, values))

    def _with(self, tables: tuple[Row, Rows, Rows]) -> Self:
        return type(self)(*tables, self._hidden.given_states, self._symbol.given_states)

    def _fitted(self, tables: HMMTables) -> Self:
        """As `_with`, for tables that need no checking."""
        model = object.__new__(type(self))
        model._hidden, model._next, model._symbol = self._hidden, self._next, self._symbol
        model._tables = HMMTables(*map(frozen, tables))
        return model

    def mask_unknown(self, sequence: Steps) -> list[Any]:
        """The sequence with a gap in place of each symbol that the model does not have.

        Args:
            sequence: The steps, in order.
        """
        if isinstance(sequence, str) and (long := self._codebook.long_labels):
            complaint = say(
                "ambiguous_text",
                "Text is read one character at a time, but this model has symbols such as "
                "{label!r}.",
                label=long[0],
            )
            raise PGMError(complaint.then(pass_a_list()))
        return [item if self._codebook.knows(item) else None for item in as_sequence(sequence)]

    def sample(self, steps: int, seed: Seed = None) -> Any:
        """One run of the model: a pandas DataFrame with the columns `state` and `symbol`.

        Args:
            steps: How many rows.
            seed: A whole number or a NumPy Generator.
        """
        import pandas as pd

        steps = as_count(steps, tr("The number of steps"), 0)
        check_trellis_size(steps, 1)
        moves, emits = as_generator(seed).random((steps, 2)).T
        states, symbols = self._sample_states(moves), np.empty(steps, np.intp)
        for state, cuts in enumerate(cut_points(self._tables.emission)):
            here = states == state
            symbols[here] = cuts.searchsorted(emits[here], side="right")
        columns = (self._hidden, states), (self._symbol, symbols)
        return pd.DataFrame(
            {v.name: pd.Categorical.from_codes(codes, v.states) for v, codes in columns}
        )

    def unroll(self, steps: int) -> BayesNet:
        """The first steps as a Bayesian network: states Y0, Y1, ... above symbols X0, X1, ...

        Args:
            steps: How many steps, up to 10,000.
        """
        return _unrolled(self._tables, self._hidden, self._symbol, steps)

    def as_evidence(self, sequence: Steps) -> dict[str, str]:
        """A sequence as findings for the unrolled network.

        Args:
            sequence: The symbols, in order, with None for a gap.
        """
        codes = self._codebook.encode([as_sequence(sequence)]).tolist()
        return {f"X{step}": self.symbols[code] for step, code in enumerate(codes) if code != GAP}

    @cached_property
    def _codebook(self) -> Codebook:
        return Codebook(self._symbol)

    @cached_property
    def _logs(self) -> HMMTables:
        return self._tables.logs()

    @cached_property
    def _labels(self) -> tuple[str | None, ...]:
        return (*self.symbols, None)

    def _batch(self, sequences: Any) -> list[Any]:
        return as_batch(sequences, self._codebook)

    def _read(self, batch: list[Any]) -> Reading:
        bounds = bounds_of(lengths_of(batch))
        check_trellis_size(int(bounds[-1]), len(self.states))
        codes = self._codebook.encode(batch)
        chain = Chain(*self._logs, bounds, codes)
        return Reading(self._hidden, chain, self._labels, codes)

    def to_dict(self) -> dict[str, Any]:
        tables = {name: table.tolist() for name, table in self._tables._asdict().items()}
        states, symbols = (list(each.given_states) for each in (self._hidden, self._symbol))
        return {"states": states, "symbols": symbols, **tables}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        tables = data["start"], data["transition"], data["emission"]
        return cls(*tables, data["states"], data["symbols"])

    def __hash__(self) -> int:
        return hash((self.states, self.symbols))

    def __repr__(self) -> str:
        states = tr_n("{count:,} state", "{count:,} states", len(self.states))
        symbols = tr_n("{count:,} symbol", "{count:,} symbols", len(self.symbols))
        return tr("<HMM with {states} and {symbols}>", states=states, symbols=symbols)


def _axes(state: Variable, symbol: Variable) -> list[tuple[list[Variable], Variable]]:
    return [([], state), ([state], state), ([state], symbol)]


def _symbols_of(emission: Any) -> Iterable[Any]:
    if isinstance(emission, Table):
        return emission.axes[-1].given_states
    rows = rows_of(emission)
    orders = [keys_of(row) for row in rows]
    if not (named := [order for order in orders if order is not None]):
        return numbered(length_of(rows[0] if rows else None, "emission"))
    if None in orders and (other := next((o for o in named if o != named[0]), None)):
        raise PGMError(
            say(
                "ambiguous_order",
                "The tables list the symbols both as {first:and} and as {second:and}, so the "
                "numbers without labels could be in either order. Say which with symbols=[...].",
                first=named[0],
                second=other,
            )
        )
    return dict.fromkeys(label for order in named for label in order)


def _unrolled(tables: HMMTables, hidden: Variable, seen: Variable, steps: int) -> BayesNet:
    """The first steps as a Bayesian network, laid out as a trellis is drawn."""
    if (steps := as_count(steps, tr("The number of steps"), 1)) > MAX_UNROLLED_STEPS:
        raise TooLarge(
            say(
                "too_many_steps",
                "The limit on unrolling is {limit:,} steps, not {steps:,}. filter, posterior and "
                "decode take far longer sequences.",
                limit=MAX_UNROLLED_STEPS,
                steps=steps,
            )
        )
    start, transition, emission = tables
    below = CARD_HEAD + CARD_ROW * len(hidden) + CARD_GAP
    families: list[Family] = []
    positions: dict[str, tuple[int, int]] = {}
    for step in range(steps):
        state, symbol = replace(hidden, name=f"Y{step}"), replace(seen, name=f"X{step}")
        before = (families[-2].variable,) if step else ()
        families.append(Family(state, before, transition if step else start))
        families.append(Family(symbol, (state,), emission))
        left = step * (CARD_WIDTH + CARD_GAP)
        positions |= {state.name: (left, 0), symbol.name: (left, below)}
    return BayesNet.from_families(families).with_notes(positions=positions)
