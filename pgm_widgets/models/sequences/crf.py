"""The linear-chain conditional random field: P(states | tokens), with no model of the tokens.

A path's score adds a weight for each move, and at each step the weights that the token's features
give its state. Its probability is exp(score), divided by the total of that over all paths.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np

from ...core.aliases import Label
from ...core.arrays import Floats, Ints, frozen
from ...core.checks import as_amount, as_count
from ...core.errors import PGMError, TooLarge
from ...core.labelled import row_by_label
from ...core.messages import say, tr, tr_n
from ...core.table import Table
from ...core.variable import StateValue, Variable
from ...inference.chains.chain import Chain, bounds_of, path_scores
from ..conditional import by_label
from ..estimator import Estimator, accuracy, check_same_rows
from .crf_training import Loss, Training, train
from .features import MAX_MAGNITUDE, PLAIN_PREFIXES, read_features
from .inputs import (
    NEXT_STATE,
    Codebook,
    Paths,
    Rows,
    Steps,
    as_sequence,
    as_tagged,
    check_paired,
    check_trellis_size,
    encode_paths,
    labels_in,
    lengths_of,
    upright,
)
from .model import SequenceModel, precedence
from .results import Reading

MAX_WEIGHTS = 2**26


@dataclass(frozen=True, eq=False)
class _WeightTables:
    """A CRF's two tables of weights, with their labels.

    `plain_tokens` says whether the features are the ones that plain text is given.
    """

    state: Variable
    feature: Variable
    transition: Floats
    weights: Floats
    plain_tokens: bool

    @classmethod
    def of(cls, states: Iterable[Label], transition: Rows, weights: Rows) -> _WeightTables:
        weights = _keyed(weights, "state")
        if not isinstance(weights, Mapping) or not weights:
            raise PGMError(
                say(
                    "not_a_mapping",
                    "The weights map features to rows, as in {{'word=dog': {{'noun': 2}}}}.",
                )
            )
        state = Variable.of("state", states)
        feature = cls.feature_axis(map(str, weights), state)
        plain = all(name.startswith(PLAIN_PREFIXES) for name in feature.states)
        zeros = np.zeros((len(state), len(state))), np.zeros((len(feature), len(state)))
        return cls(state, feature, *zeros, plain).with_transition(transition).with_weights(weights)

    @staticmethod
    def feature_axis(names: Iterable[str], state: Variable) -> Variable:
        feature = Variable("feature", tuple(names))
        if (cells := (len(feature) + len(state)) * len(state)) > MAX_WEIGHTS:
            raise TooLarge(
                say(
                    "too_many_weights",
                    "{features:,} features and {states:,} states need {weights:,} weights; the "
                    "limit is {limit:,}. Leave out the rarest features, or merge states.",
                    features=len(feature),
                    states=len(state),
                    weights=cells,
                    limit=MAX_WEIGHTS,
                )
            )
        return feature

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {name: at for at, name in enumerate(self.feature.states)}

    @cached_property
    def precedence(self) -> Ints:
        moves = self.transition
        return precedence(self.state.states, self.weights.T, np.diag(moves), moves, moves.T)

    def transition_table(self) -> Table:
        axes = (self.state, replace(self.state, name=NEXT_STATE))
        return Table(axes, self.transition, tr("Weights of moves"), conditional=True)

    def feature_table(self) -> Table:
        axes = (self.feature, self.state)
        return Table(axes, self.weights, tr("Weights of features"), conditional=True)

    def with_transition(self, values: Rows) -> _WeightTables:
        return replace(
            self, transition=_edited(self.transition_table(), values, tr("The weights of moves"))
        )

    def with_weights(self, values: Rows) -> _WeightTables:
        return replace(
            self, weights=_edited(self.feature_table(), values, tr("The weights of features"))
        )

    def to_dict(self) -> dict[str, Any]:
        """Most weights are 0, and are left out."""
        weights: dict[str, dict[str, float]] = {name: {} for name in self.feature.states}
        rows, columns = self.weights.nonzero()
        cells = zip(
            rows.tolist(), columns.tolist(), self.weights[rows, columns].tolist(), strict=True
        )
        for row, column, weight in cells:
            weights[self.feature.states[row]][self.state.states[column]] = weight
        return {
            "states": list(self.state.given_states),
            "transition": self.transition.tolist(),
            "weights": weights,
            "plain_tokens": self.plain_tokens,
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> _WeightTables:
        weights = cls.of(data["states"], data["transition"], data["weights"])
        return replace(weights, plain_tokens=bool(data["plain_tokens"]))


def _keyed(values: Any, across: str) -> Any:
    """Labelled tables are matched by label, not by position. `across` names the columns' axis."""
    if not isinstance(values, Table) or len(values.axes) != 2:
        return by_label(upright(values, across))
    turned = values.variables[0] == across
    rows, columns = (axis.states for axis in values.axes[:: -1 if turned else 1])
    numbers = (values.values.T if turned else values.values).tolist()
    return dict(zip(rows, (dict(zip(columns, row, strict=True)) for row in numbers), strict=True))


def _edited(table: Table, values: Any, what: str) -> Floats:
    """A whole new table, or a copy with the rows or cells that a mapping names changed."""
    values = _keyed(values, table.variables[-1])
    if isinstance(values, list | tuple) and len(values) == len(table):
        values = dict(zip(table.axes[0].states, values, strict=True))  # A row may have labels.
    result = table.values.copy()
    try:
        if isinstance(values, Mapping):
            _write(result, table.axes, values)
        else:
            _fill(result, values)
    except PGMError:
        raise
    except (TypeError, ValueError, OverflowError):
        raise PGMError(
            say(
                "table_shape",
                "{what} must be numbers in the shape {shape}, for {axes:and}.",
                what=what,
                shape=table.shape,
                axes=table.variables,
            )
        ) from None
    if not (sound := np.abs(result) <= MAX_MAGNITUDE).all():
        raise PGMError(
            say(
                "out_of_range",
                "{what} must lie within ±{limit:,.0f}, unlike {value}.",
                what=what,
                limit=MAX_MAGNITUDE,
                value=result[~sound][0],
            )
        )
    return frozen(result)


def _write(result: Floats, axes: tuple[Variable, ...], rows: Mapping[Any, Any]) -> None:
    numbers = {label: at for at, label in enumerate(axes[0].states)}
    for label, row in rows.items():
        cells = result[numbers[label] if label in numbers else axes[0].index(label)]
        if isinstance(row := row_by_label(row), Mapping):
            for state, weight in row.items():
                cells[axes[1].index(state)] = weight
        else:
            _fill(cells, row)


def _fill(cells: Floats, values: Any) -> None:
    if np.shape(values) != cells.shape:
        raise ValueError  # Assignment alone would broadcast.
    cells[:] = values


class CRF(SequenceModel, Estimator):
    """A tagger with `fit` and `predict`. Only `fit` changes it; `with_...` makes a new one.

    A sequence is a list of tokens: plain text, or a list or dict of features for each. After
    `fit`, `training` says how it went. The model is that of Lafferty, McCallum and Pereira (2001).

    Args:
        c2: The penalty on the sum of squared weights.
        max_iterations: The most rounds of training.
        tolerance: Training stops when rounds lower the loss by less than this fraction each.

    Example:
        >>> import pgm_widgets as pw
        >>> sentences = [["dogs", "bark"], ["cats", "purr"]]
        >>> crf = pw.CRF().fit(sentences, [["noun", "verb"], ["noun", "verb"]])
        >>> crf.predict([["cats", "bark"]])
        [['noun', 'verb']]
    """

    kind = "crf"
    table_names = ("transition", "weights")

    def __init__(
        self, c2: float = 0.1, max_iterations: int = 1000, tolerance: float = 1e-6
    ) -> None:
        self.c2, self.max_iterations, self.tolerance = c2, max_iterations, tolerance
        self._settings()
        self.training: Training | None = None
        self._fitted: _WeightTables | None = None

    @classmethod
    def from_weights(cls, states: Iterable[Label], transition: Rows, weights: Rows) -> Self:
        """A field written by hand.

        Args:
            states: The labels.
            transition: The weights of moves: a row for each state, over the next state.
            weights: For each feature, its weights for the states.
        """
        return cls()._with(_WeightTables.of(states, transition, weights))

    def fit(self, sequences: Iterable[Steps], paths: Paths) -> Self:
        """Learn from sequences and their states. An interrupt keeps the best weights so far.

        Args:
            sequences: A list of sequences of tokens.
            paths: For each sequence, its state at every step.
        """
        c2, max_iterations, tolerance = self._settings().values()
        sequences, paths = as_tagged(sequences, paths)
        found = read_features(sequences)
        state = Variable.of("state", labels_in(paths))
        path = encode_paths(state, paths)
        if not found.names:
            raise PGMError(
                say("no_data", "There is nothing to learn from: no token has a feature.")
            )
        feature = _WeightTables.feature_axis(dict.fromkeys(found.names), state)
        check_trellis_size(len(path), len(state))
        numbers = found.numbered({name: at for at, name in enumerate(feature.states)})
        bounds = bounds_of(lengths_of(paths))
        loss = Loss(found.matrix(numbers, len(feature)), path, bounds, len(state), c2)
        vector, training = train(loss, max_iterations, tolerance)
        transition, weights = map(frozen, loss.tables(vector))
        fitted = _WeightTables(state, feature, transition, weights, any(found.words))
        self._fitted, self.training = fitted, training
        return self

    def predict(self, sequences: Iterable[Steps]) -> list[list[StateValue]]:
        """The most probable states of each sequence, as plain lists of training's own labels.

        Args:
            sequences: A list of sequences.
        """
        decoding = self._decoding(self._batch(sequences))
        labels = np.array(self._state.given_states, object).take(decoding.states).tolist()
        return [labels[start:end] for start, end in pairwise(decoding.bounds)]

    def score(self, sequences: Iterable[Steps], paths: Paths) -> float:
        """The share of steps whose state is predicted rightly.

        Args:
            sequences: A list of sequences.
            paths: For each sequence, its true state at every step.
        """
        sequences, paths = as_tagged(sequences, paths)
        codebook = Codebook(self._state)
        new = [label for label in labels_in(paths) if not codebook.knows(label)]
        every = [*self._state.given_states, *new]
        truth = encode_paths(Variable.of("state", every), paths)
        return accuracy(self._decoding(sequences).states, truth, every, len(self.states))

    def log_probability(self, sequence: Steps, path: Iterable[Label]) -> float:
        """log P(path | sequence).

        Args:
            sequence: The steps, in order.
            path: A state for each step.
        """
        check_same_rows(sequence=sequence, path=path)
        sequence, path = as_sequence(sequence), as_sequence(path)
        check_paired([sequence], [path])
        reading, states = self._read([sequence]), encode_paths(self._state, [path])
        score = path_scores(reading.chain, states)
        return min(float(score[0] - reading.log_partitions[0]), 0.0)

    @property
    def _weights(self) -> _WeightTables:
        if self._fitted is None:
            raise PGMError(
                say("not_fitted", "This CRF has no weights yet. Call fit(sequences, paths) first.")
            )
        return self._fitted

    @property
    def _state(self) -> Variable:
        return self._weights.state

    @property
    def _precedence(self) -> Ints:
        return self._weights.precedence

    @property
    def features(self) -> tuple[str, ...]:
        """The features' names, in the order of the rows of `weights`."""
        return self._weights.feature.states

    @property
    def transition(self) -> Table:
        """What a move from each state to each next state adds to a path's score."""
        return self._weights.transition_table()

    @property
    def weights(self) -> Table:
        """What each feature adds to the score of each state."""
        return self._weights.feature_table()

    def features_of(self, sequence: Steps) -> list[dict[str, float]]:
        """For each step, the features that the model has weights for, with their values.

        Args:
            sequence: The tokens, in order.
        """
        found, known = read_features([as_sequence(sequence)]), self._weights.numbers
        steps: list[dict[str, float]] = [{} for _ in found.counts]
        owners = np.arange(len(steps)).repeat(found.counts).tolist()
        for step, name, value in zip(owners, found.names, found.values.tolist(), strict=True):
            if name in known:
                steps[step][name] = steps[step].get(name, 0) + value
        return steps

    def with_transition(self, values: Rows) -> Self:
        """A new CRF with `transition` changed.

        Args:
            values: A whole table, or a mapping that names only the rows or cells to change.
        """
        return self._with(self._weights.with_transition(values))

    def with_weights(self, values: Rows) -> Self:
        """A new CRF with `weights` changed.

        Args:
            values: A whole table, or a mapping such as {'word=dog': {'noun': 2}} that names only
                the rows or cells to change.
        """
        return self._with(self._weights.with_weights(values))

    def _with(self, weights: _WeightTables | None) -> Self:
        model = type(self)(**self._settings())
        model._fitted = weights
        return model

    def _read(self, batch: list[Any]) -> Reading:
        fitted, lengths = self._weights, lengths_of(batch)
        check_trellis_size(int(lengths.sum()), len(fitted.state))
        found = read_features(batch)
        if any(found.words) and not fitted.plain_tokens:
            raise PGMError(
                say(
                    "needs_features",
                    "This CRF needs a list or dict of features for each token, as in training, but "
                    "got plain text. predict and the _all methods take a list of sequences.",
                )
            )
        numbers = found.numbered(fitted.numbers)
        if (
            fitted.plain_tokens
            and len(numbers)
            and numbers.max() < 0
            and not any(name.startswith(PLAIN_PREFIXES) for name in found.names)
        ):
            raise PGMError(
                say(
                    "needs_words",
                    "This CRF reads a word at each step, but got lists or dicts, with none of its "
                    "features. For several sequences, use predict or the methods that end in _all.",
                )
            )
        scores = found.matrix(numbers, len(fitted.feature)) @ fitted.weights
        start = np.zeros(len(fitted.state))
        chain = Chain(start, fitted.transition, scores, bounds_of(lengths), np.arange(len(scores)))
        return Reading(fitted.state, chain, found.words, chain.codes)

    def _settings(self) -> dict[str, Any]:
        """The parameters, checked. They are kept as they came, as scikit-learn's `clone` needs."""
        return {
            "c2": as_amount(self.c2, "c2"),
            "max_iterations": as_count(self.max_iterations, "max_iterations", 1),
            "tolerance": as_amount(self.tolerance, tr("The tolerance")),
        }

    def __sklearn_is_fitted__(self) -> bool:
        return self._fitted is not None

    def __sklearn_tags__(self) -> Any:
        # Only scikit-learn calls this. It must not stratify by y, so this is no "classifier".
        from sklearn.utils import InputTags, Tags, TargetTags

        tokens = InputTags(two_d_array=False, string=True, dict=True)
        return Tags(estimator_type=None, target_tags=TargetTags(required=True), input_tags=tokens)

    def to_dict(self) -> dict[str, Any]:
        return self._settings() | ({} if self._fitted is None else self._fitted.to_dict())

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        model = cls(data["c2"], data["max_iterations"], data["tolerance"])
        return model._with(_WeightTables.from_dict(data) if "states" in data else None)

    def __repr__(self) -> str:
        if self._fitted is None:
            return tr("<CRF, not yet fitted>")
        sizes = {
            "states": tr_n("{count:,} state", "{count:,} states", len(self.states)),
            "features": tr_n("{count:,} feature", "{count:,} features", len(self.features)),
        }
        if self.training is None or self.training.converged:
            return tr("<CRF with {states} and {features}>", **sizes)
        if self.training.interrupted:
            return tr("<CRF with {states} and {features}; training was interrupted>", **sizes)
        return tr("<CRF with {states} and {features}; training stopped short>", **sizes)
