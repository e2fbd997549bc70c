"""Working a tree out on arrays, for many combinations of the parents' values at once."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Bools, Floats, added
from ...core.errors import PGMError
from ...core.evidence import SUM_TOLERANCE
from ...core.messages import Sentence, say, tr
from ...core.variable import Variable
from .distributions import DISTRIBUTIONS
from .functions import COMPARISONS, FUNCTIONS
from .tree import (
    Apply,
    Compare,
    Constant,
    Draw,
    Expression,
    If,
    InStates,
    Kind,
    Parent,
    Pick,
    parts,
    walk,
)

Values: TypeAlias = NDArray[Any]
"""One value for each row: floats (1 and 0 for true and false), or labels."""

_REPAIRS: dict[str, Callable[[Any], Any]] = {  # verbatim
    "max({}, 0)": lambda x: np.maximum(x, 0),
    "abs({})": np.abs,
    "min(max({}, 0), 1)": lambda x: np.clip(x, 0, 1),
}
_AT_LEAST_ZERO, _SIZE, _CHANCE = _REPAIRS


def as_values(given: object, kind: Kind) -> Values:
    """Constants as an array. It refers to each label, so a long one is not copied for each row."""
    return np.array(given, object if kind == "label" else float)


class Rows(NamedTuple):
    """Combinations of parents' values. `column(name)` has numbers, or the places of states."""

    size: int
    column: Callable[[str], Values]

    @classmethod
    def of(cls, size: int, columns: Mapping[str, Values]) -> "Rows":
        return cls(size, columns.__getitem__)

    @classmethod
    def every(cls, variables: Sequence[Variable]) -> "Rows":
        """Every combination of discrete variables' states, the last changing fastest."""
        names, sizes = [each.name for each in variables], [len(each) for each in variables]

        def column(name: str) -> Values:
            at = names.index(name)
            run = np.repeat(np.arange(sizes[at]), math.prod(sizes[at + 1 :]))
            return np.tile(run, math.prod(sizes[:at]))

        return cls(math.prod(sizes), column)

    def where(self, chosen: Bools) -> "Rows":
        if chosen.all():
            return self
        return Rows(int(np.count_nonzero(chosen)), lambda name: self.column(name)[chosen])

    def in_blocks(self, most: int) -> list["Rows"]:
        """The rows in order, no more than `most` at a time."""

        def block(start: int) -> Rows:
            end = min(start + most, self.size)
            return Rows(end - start, lambda name: self.column(name)[start:end])

        return [*map(block, range(0, self.size or 1, most))]


class Undefined(PGMError):
    """Part of an equation has no value for some row. `span` is its place in the text.

    `repair` has the number of an argument there, and a pattern that would keep it in range.
    """

    def __init__(
        self,
        message: Sentence,
        span: tuple[int, int] = (0, 0),
        repair: tuple[int, str] | None = None,
    ) -> None:
        super().__init__(message)
        self.span, self.repair = span, repair


def evaluate(tree: Expression, rows: Rows, rng: np.random.Generator | None = None) -> Values:
    """The tree's value in each row. Draws come from `rng`.

    Raises:
        Undefined: A value is not a finite number, or a distribution's parameters are not valid.
    """
    match tree:
        case Constant(value):
            return np.full(rows.size, as_values(value, tree.kind))
        case Parent(variable):
            column = rows.column(variable.name)
            return column if variable.is_numeric else _state_values(tree)[column]
        case InStates(variable, places):
            is_in = np.zeros(len(variable))
            is_in[list(places)] = 1
            return is_in[rows.column(variable.name)]
        case If(test, then, otherwise):
            holds = evaluate(test, rows, rng) > 0
            first = evaluate(then, rows.where(holds), rng)
            return merged(holds, first, evaluate(otherwise, rows.where(~holds), rng))
        case Apply("and" | "or" as function, arguments):
            # As in Python, a later test is reached only where the earlier ones leave it open.
            is_open = np.ones(rows.size, bool)
            for part in arguments:
                is_open[is_open] = evaluate(part, rows.where(is_open.copy()), rng) == (
                    function == "and"
                )
            return np.asarray(is_open == (function == "and"), float)
    values = [evaluate(part, rows, rng) for part in tree.arguments]
    if isinstance(tree, Apply | Compare):
        return combined(tree, values)
    assert rng is not None
    check_parameters(tree, values)
    if isinstance(tree, Pick):
        return outcome_values(tree)[drawn_places(np.stack(values, axis=1), rng)]
    return _finite(tree, DISTRIBUTIONS[tree.distribution].draw(rng, *values))


def drawn_places(chances: Floats, rng: np.random.Generator) -> Values:
    """A column drawn for each row of probabilities."""
    sums = chances.cumsum(axis=1)
    return np.asarray((sums[:, :-1] <= rng.random((len(sums), 1)) * sums[:, -1:]).sum(axis=1))


def outcome_values(tree: Pick) -> Values:
    return as_values(tree.outcomes, tree.kind)


def merged(holds: Bools, first: Values, second: Values) -> Values:
    """The rows of `first` where a test holds, and those of `second` elsewhere."""
    values = np.empty((len(holds), *first.shape[1:]), np.result_type(first, second))
    values[holds], values[~holds] = first, second
    return values


def combined(tree: Apply | Compare, values: Sequence[Values]) -> Values:
    """An operator, a function or a comparison, given the values of its arguments."""
    with np.errstate(all="ignore"):
        if isinstance(tree, Apply) and tree.function == "+":
            return _finite(tree, added(values))
        if isinstance(tree, Apply):
            return _finite(tree, FUNCTIONS[tree.function].apply(*values), values)
        tests = zip(tree.operators, pairwise(values), strict=True)
        return np.asarray(np.all([COMPARISONS[sign](*pair) for sign, pair in tests], 0), float)


def _finite(tree: Expression, result: Values, arguments: Sequence[Values] = ()) -> Floats:
    if not (is_finite := np.isfinite(values := np.asarray(result, float))).all():
        error = not_finite(tree)
        if not arguments:
            raise error
        given = [f"{each[is_finite.argmin()]:g}" for each in arguments]
        example = tr("For example, it is given {values:and}.", values=given)
        raise _with_remedy(
            error.sentence.then(example), tree, [a[is_finite.argmin()] for a in arguments]
        )
    return values


def _with_remedy(complaint: Sentence, tree: Expression, given: Sequence[Any]) -> Undefined:
    """The error for arguments that have these values, with a way to keep them in range."""
    varies = [any(isinstance(p, Parent | Draw) for p in walk(part)) for part in parts(tree)]
    if not any(varies) or not isinstance(tree, Apply | Draw):
        return Undefined(complaint, tree.span)
    law = DISTRIBUTIONS[tree.distribution] if isinstance(tree, Draw) else None
    for at in np.flatnonzero(varies).tolist():
        role = law.parameters[at] if law else ""
        # A spread of 0 would make a point mass, which outweighs every density.
        for pattern in {"p": [_CHANCE], "sd": [_SIZE]}.get(role, [_AT_LEAST_ZERO, _SIZE]):
            values = [*given[:at], _REPAIRS[pattern](given[at]), *given[at + 1 :]]
            if isinstance(tree, Apply):
                is_valid = np.isfinite(FUNCTIONS[tree.function].apply(*values)) and given[at] < 0
            else:
                is_valid = DISTRIBUTIONS[tree.distribution].is_valid(*values)
            if is_valid:
                return Undefined(complaint, tree.span, (at, pattern))
    remedy = tr("Keep the value in range, as with abs(X), max(X, 0) or a test with if and else.")
    return Undefined(complaint.then(remedy), tree.span)


def not_finite(tree: Expression) -> Undefined:
    complaint = say(
        "not_finite",
        "This is not always a finite number: it divides by zero, overflows, or takes a value "
        "for which a function is not defined.",
    )
    return Undefined(complaint, tree.span)


def check_parameters(tree: Draw | Pick, values: Sequence[Floats]) -> None:
    """Refuse the first row whose parameters make no distribution."""
    if isinstance(tree, Pick):
        valid = (np.min(values, axis=0) >= 0) & (abs(np.sum(values, axis=0) - 1) <= SUM_TOLERANCE)
    else:
        valid = DISTRIBUTIONS[tree.distribution].is_valid(*values)
    if valid.all():
        return
    given = [f"{each[valid.argmin()]:g}" for each in values]
    if isinstance(tree, Pick):
        complaint = say(
            "bad_parameters",
            "Probabilities must be 0 or more and sum to 1, but these are {given:and}.",
            given=given,
        )
    else:
        law = DISTRIBUTIONS[tree.distribution]
        complaint = say(
            "bad_parameters",
            "{distribution} needs {condition}, but has {given:and}.",
            distribution=tree.distribution,
            condition=law.requires,
            given=[f"{name} = {value}" for name, value in zip(law.parameters, given, strict=True)],
        )
    raise _with_remedy(complaint, tree, [each[valid.argmin()] for each in values])


def _state_values(tree: Parent) -> Values:
    variable = tree.variable
    if tree.kind == "truth":
        return np.asarray(np.arange(2) == variable.true_place, float)
    return as_values(variable.states if tree.kind == "label" else variable.numbers, tree.kind)
