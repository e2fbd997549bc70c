"""The hidden Markov model whose states emit numbers, each from a normal distribution."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Literal, Self

import numpy as np

from ...core.aliases import Label, Names, Seed
from ...core.arrays import Floats, Ints, check_table_size, frozen
from ...core.checks import as_count, as_generator, as_numbers
from ...core.errors import PGMError
from ...core.messages import say, tr, tr_n
from ...core.table import Table
from ...core.variable import Variable, as_labels
from ...inference.chains.chain import Chain, bounds_of
from ..conditional import as_conditional, by_label
from .baum_welch import EMSettings, HMMFit
from .gaussian_fitting import fit_normals, starting_tables
from .hidden import HiddenMarkovModel, axis_of, keys_of, numbered, rows_of, states_of
from .inputs import NEXT_STATE, Row, Rows, Steps, check_trellis_size, lengths_of, upright
from .measured import (
    as_array,
    as_number_batch,
    as_steps,
    check_sizes,
    check_spreads,
    column_names,
    in_order,
    place_of,
    step_text,
)
from .model import precedence
from .normals import Measurements, NormalTables
from .results import Reading, Results

FLOOR = 1e-6
"""The default least variance, as a share of the data's own."""
MOST_DEVIATIONS = 100_000
"""A step further than this from every state has a score whose rounding would swamp the rest."""


class GaussianHMM(HiddenMarkovModel):
    """An immutable hidden Markov model whose steps are numbers, or rows of numbers.

    A sequence is a list, an array or a table with a row for each step. None or NaN marks a gap,
    in a whole step or in part of one. Give `variances` or `covariances`, not both.

    Args:
        start: A probability for each state.
        transition: A row for each state, over the next state.
        means: For each state a number, or a row with one for each dimension.
        variances: In the shape of `means`, if dimensions are independent within a state.
        covariances: A full matrix for each state.
        states: The states' labels. By default they are the tables' keys, or "0", "1", and so on.
        dimensions: The dimensions' names, by which a table's columns are then found.

    Example:
        >>> import pgm_widgets as pw
        >>> moves = [[0.9, 0.1], [0.1, 0.9]]
        >>> hmm = pw.GaussianHMM([0.5, 0.5], moves, [0, 5], [1, 1], states=["off", "on"])
        >>> list(hmm.decode([0.2, None, -0.4, 4.6]))
        ['off', 'off', 'off', 'on']
    """

    _tables: NormalTables
    kind = "gaussian_hmm"
    table_names = NormalTables._fields

    def __init__(
        self,
        start: Row,
        transition: Rows,
        means: Rows,
        variances: Rows | None = None,
        *,
        covariances: Rows | None = None,
        states: Iterable[Label] | None = None,
        dimensions: Iterable[Label] | None = None,
    ) -> None:
        if (variances is None) == (covariances is None):
            raise PGMError(say("needs_one_spread", "Give either variances or covariances."))
        start, transition = by_label(start), by_label(upright(transition, NEXT_STATE))
        states = states_of(start, transition, by_label(means)) if states is None else states
        self._hidden = hidden = Variable.of("state", states)
        self._next = replace(hidden, name=NEXT_STATE)
        row = next(iter(rows_of(by_label(means))), 0)
        if dimensions is None and (dimensions := keys_of(row)) is None:
            dimensions = numbered(len(row) if hasattr(row, "__len__") else 1)
        self._dimension = across = Variable.of("dimension", dimensions)

        def table(values: Any, name: str, *axes: Variable) -> Floats:
            shape = tuple(map(len, axes))
            shorter = [shape[:1]] if len(across) == 1 else []
            return as_array(in_order(values, axes, name), name, shape, *shorter)

        self._tables = NormalTables(
            frozen(as_conditional(start, (), hidden)),
            frozen(as_conditional(transition, [hidden], self._next)),
            table(means, "means", hidden, across),
            table(variances, "variances", hidden, across)
            if covariances is None
            else table(covariances, "covariances", hidden, across, across),
        )
        check_spreads(self._tables.covariances, self.states)

    @classmethod
    def from_clusters(
        cls,
        sequences: Iterable[Steps],
        states: int | Iterable[Label],
        covariance: Literal["diagonal", "full"] = "diagonal",
        seed: Seed = 0,
    ) -> Self:
        """A place for `baum_welch` to start: means from k-means, in rising order, and even moves.

        Args:
            sequences: A list of sequences. A table's columns name the dimensions.
            states: The labels, or how many.
            covariance: "diagonal" or "full".
            seed: A whole number or a NumPy Generator.
        """
        if covariance not in ("diagonal", "full"):
            raise PGMError(
                say(
                    "unknown_option",
                    "covariance is 'diagonal' or 'full', not {value!r}.",
                    value=covariance,
                )
            )
        batch, state = as_number_batch(sequences), axis_of("state", states)
        names = column_names(batch[0]) if batch else None
        width = as_steps(batch[0], names, None).shape[1] if batch else 1
        data = _measured(batch, names, width, len(state))[0]
        if (steps := int(data.seen.any(axis=1).sum())) < len(state):
            raise PGMError(
                say(
                    "no_data",
                    "There are more states ({states:,}) than observed steps ({steps:,}).",
                    states=len(state),
                    steps=steps,
                )
            )
        _variances(data, names or numbered(width))
        size, full = len(state), covariance == "full"
        check_table_size(
            [size, size + width ** (1 + full)], tr("A table of the states"), tr("Ask for fewer.")
        )
        even = np.full((size, size), 1 / size)
        tables = starting_tables(data, even[0], even, full, as_generator(seed))
        return cls._of(tables, full, state.given_states, names)

    @classmethod
    def _of(cls, tables: Any, full: bool, states: Any, dimensions: Any) -> Self:
        start, transition, means, spreads = tables
        given = {"covariances" if full else "variances": spreads}
        return cls(start, transition, means, **given, states=states, dimensions=dimensions)

    def baum_welch(
        self,
        sequences: Iterable[Steps],
        *,
        keep: Names = (),
        min_variance: float | Iterable[float] | None = None,
        restarts: int = 0,
        max_iterations: int = 200,
        tolerance: float = 1e-6,
        seed: Seed = 0,
    ) -> HMMFit[Self]:
        """Fit where the states are unknown, from this model and from `restarts` clusterings.

        Zeros in `start` and `transition` stay zero, and diagonal covariances stay diagonal.

        Args:
            sequences: A list of sequences.
            keep: The tables that stay as they are: any of "start", "transition", "means" and
                "covariances" or "variances".
            min_variance: The floor under each state's variance: one number, or one for each
                dimension. By default it is a millionth of the data's variance.
            restarts: How many more runs to make.
            max_iterations: The most rounds in one run.
            tolerance: A run stops when a round gains less than this for each observed number.
            seed: For the restarts.
        """
        data, reading = self._measure(self._batch(sequences))
        observed = int(data.seen.sum())
        keep = ["covariances" if name == "variances" else name for name in as_labels(keep)]
        settings = EMSettings.of(
            self.table_names, observed, keep, 0, restarts, max_iterations, tolerance, seed
        )
        if min_variance is None:
            floor = FLOOR * _variances(data, self.dimensions)
        else:
            _variances(data, self.dimensions, may_be_constant=True)
            least = in_order(min_variance, [self._dimension], "min_variance")
            floor = as_numbers(least, "min_variance", (len(self.dimensions),))
            if floor.min() <= 0:
                raise PGMError(say("bad_variance", "min_variance must be above zero."))
        return fit_normals(self._tables, data, reading, self._with, settings, floor)

    @property
    def dimensions(self) -> tuple[str, ...]:
        """The dimensions' names, which are "0", "1", and so on if none were given."""
        return self._dimension.states

    @property
    def means(self) -> Table:
        """The mean of each dimension, with a row for each state."""
        return Table(
            (self._hidden, self._dimension), self._tables.means, tr("Means"), conditional=True
        )

    @property
    def covariances(self) -> Table:
        """A matrix for each state or, in a diagonal model, a row of variances."""
        axes, spreads = (self._hidden, self._dimension), self._tables.covariances
        if not self._tables.is_full:
            return Table(axes, spreads, tr("Variances"), conditional=True)
        other = replace(self._dimension, name="other dimension")  # verbatim: the name of an axis
        return Table((*axes, other), spreads, tr("Covariances"), conditional=True)

    def with_means(self, values: Rows) -> Self:
        """A new model with `means` replaced.

        Args:
            values: A number or a row for each state, in order or by label.
        """
        return self._with((*self._tables[:2], values, self._tables.covariances))

    def with_covariances(self, values: Rows) -> Self:
        """A new model with `covariances` replaced.

        Args:
            values: For each state a matrix or, in a diagonal model, its variances.
        """
        return self._with((*self._tables[:3], values))

    def _with(self, tables: Any) -> Self:
        return self._of(tables, self._tables.is_full, self._hidden.given_states, self.dimensions)

    def sample(self, steps: int, seed: Seed = None) -> Any:
        """One run of the model: a pandas DataFrame with `state` and a column for each dimension.

        Args:
            steps: How many rows.
            seed: A whole number or a NumPy Generator.
        """
        import pandas as pd

        steps, rng = as_count(steps, tr("The number of steps"), 0), as_generator(seed)
        check_trellis_size(steps, len(self.dimensions))
        states = self._sample_states(rng.random(steps))
        values = rng.standard_normal((steps, len(self.dimensions)))
        for state, (mean, spread) in enumerate(zip(*self._tables[2:], strict=True)):
            noise = values[here := states == state]
            full = self._tables.is_full
            values[here] = mean + (
                noise @ np.linalg.cholesky(spread).T if full else noise * np.sqrt(spread)
            )
        frame = pd.DataFrame(values, columns=list(self.dimensions))
        frame.insert(
            0, "state", pd.Categorical.from_codes(states, self.states), allow_duplicates=True
        )
        return frame

    @cached_property
    def _precedence(self) -> Ints:
        start, moves, means, spreads = self._tables
        return precedence(self.states, start, np.diag(moves), moves, moves.T, means, spreads)

    def _one(self, sequence: Any) -> Any:
        return sequence

    def _batch(self, sequences: Any) -> list[Any]:
        return as_number_batch(sequences)

    def _read(self, batch: list[Any]) -> Reading:
        return self._measure(batch)[1]

    def _measure(self, batch: list[Any]) -> tuple[Measurements, Reading]:
        names = list(self.dimensions)
        # With no names of its own, a model takes a table's columns as they come.
        by_name = names != numbered(len(names)) or all(
            {*names} <= {*(column_names(each) or ())} for each in batch
        )
        data, bounds = _measured(batch, names if by_name else None, len(names), len(self.states))
        chain = Chain(*data.logs(self._tables), bounds, np.arange(len(data.values)))
        least = -(MOST_DEVIATIONS**2) / 2
        if chain.scores.min(initial=0) < least and (far := chain.scores.max(axis=1) < least).any():
            raise PGMError(
                say(
                    "far_from_every_state",
                    "At {place}, {value} is over {limit:,} standard deviations from every state. "
                    "Check its units, or mark it as a gap with None.",
                    place=place_of(bounds, int(far.argmax())),
                    value=step_text(data.values, int(far.argmax())),
                    limit=MOST_DEVIATIONS,
                )
            )
        labels = Results(partial(step_text, data.values), len(data.values))
        return data, Reading(self._hidden, chain, labels, chain.codes)

    def to_dict(self) -> dict[str, Any]:
        names = (*self.table_names[:3], "covariances" if self._tables.is_full else "variances")
        tables = {name: table.tolist() for name, table in zip(names, self._tables, strict=True)}
        return {
            "states": list(self._hidden.given_states),
            "dimensions": list(self.dimensions),
            **tables,
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        spreads = data["covariances" if (full := "covariances" in data) else "variances"]
        tables = data["start"], data["transition"], data["means"], spreads
        return cls._of(tables, full, data["states"], data["dimensions"])

    def __hash__(self) -> int:
        return hash((self.states, self.dimensions))

    def __repr__(self) -> str:
        return tr(
            "<GaussianHMM with {states} and {dimensions}>",
            states=tr_n("{count:,} state", "{count:,} states", len(self.states)),
            dimensions=tr_n("{count:,} dimension", "{count:,} dimensions", len(self.dimensions)),
        )


def _measured(
    batch: list[Any], names: list[str] | None, width: int, states: int
) -> tuple[Measurements, Ints]:
    # Tables are all read in the order of the first one's columns.
    names = names or next(filter(None, map(column_names, batch)), None)
    parts = [as_steps(sequence, names, width) for sequence in batch]
    bounds = bounds_of(lengths_of(parts))
    check_trellis_size(int(bounds[-1]), states)
    check_sizes(values := np.concatenate([np.empty((0, width)), *parts]), bounds)
    return Measurements(values), bounds


def _variances(data: Measurements, names: Iterable[str], may_be_constant: bool = False) -> Floats:
    """The data's variance in each dimension, which must have something to learn from."""
    variances = []
    for name, column, seen in zip(names, data.values.T, data.seen.T, strict=True):
        if not len(values := column[seen]) or not (may_be_constant or np.ptp(values)):
            raise PGMError(
                say(
                    "no_variation",
                    "The dimension {name!r} never varies in the data. Leave it out.",
                    name=name,
                )
            )
        variances.append(values.var())
    return np.array(variances)
