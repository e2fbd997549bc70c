"""Working out a tree with no draws on arrays that broadcast, giving NaN where it is undefined.

Bins reach far into the tails, where an equation may well fail. Whether that matters depends on the
probability of those bins, which is known only later.

Interval arithmetic (Moore, 1966) gives bounds on the values while the inputs cross ranges. They may
be too wide where an input is read twice, but they are never too narrow. So they show where a
function may do something that its values at a few points do not.
"""

import math
from collections.abc import Mapping
from functools import reduce

import numpy as np

from ....core.arrays import Floats, Ints, added, equal
from ...equations.evaluation import Rows, Values, as_values, evaluate
from ...equations.functions import COMPARISONS, FUNCTIONS
from ...equations.tree import Apply, Compare, Constant, Expression, If, InStates, Parent, parts

Columns = Mapping[str, Values]
"""For each input, numbers or the places of states."""

Bounds = tuple[Floats, Floats]
_RISING = ("+", "min", "max", "exp", "floor", "ceil")
_RISING_FROM_ZERO = ("log", "log10", "sqrt")
NO_LABEL = "\0"
_NO_LABELS = as_values(NO_LABEL, "label")


def value_of(tree: Expression, columns: Columns, *, snaps: bool = True) -> Values:
    """The tree's values. A label that is undefined is NO_LABEL.

    With `snaps`, sums drop their rounding, as in any equation. A search for a root needs them raw.
    """
    match tree:
        case Constant(value):
            return as_values(value, tree.kind)
        case Parent(variable) if variable.is_numeric:
            return columns[variable.name]
        case Parent() | InStates():
            return evaluate(tree, Rows.of(0, columns))
        case If(test, then, otherwise):
            holds = value_of(test, columns, snaps=snaps)
            sides = (value_of(side, columns, snaps=snaps) for side in (then, otherwise))
            chosen = np.where(holds > 0, *sides)
            return np.where(np.isnan(holds), _NO_LABELS if tree.kind == "label" else np.nan, chosen)
    assert isinstance(tree, Apply | Compare)
    given = [value_of(part, columns, snaps=snaps) for part in tree.arguments]
    if isinstance(tree, Compare):
        result = COMPARISONS[tree.operators[0]](*given)
    elif tree.function in ("and", "or"):
        goes_on = float(tree.function == "and")
        return reduce(lambda first, second: np.where(first == goes_on, second, first), given)
    else:
        spread = np.broadcast_arrays(*given) if tree.function == "in" else given
        apply = FUNCTIONS[tree.function].apply
        result = np.asarray(added(given) if snaps and tree.function == "+" else apply(*spread))
        if tree.kind == "number":
            return np.asarray(result + (result - result))  # This turns an infinity into NaN.
    return np.where(reduce(np.logical_or, map(is_undefined, given)), np.nan, result)


def order_of(test: Expression, columns: Columns) -> Ints:
    """The state of a step of the kind "test": how its left side stands to its right."""
    left, right = (value_of(side, columns) for side in parts(test))
    return np.where(equal(left, right), 1, 2 * (left > right))


def is_undefined(values: Values) -> Values:
    return np.asarray(values == _NO_LABELS if values.dtype.kind == "O" else np.isnan(values))


def bounds_of(tree: Expression, columns: Columns, ranges: Mapping[str, Bounds]) -> Bounds:
    """The least and greatest value. Inputs that have no range have their value in `columns`."""
    match tree:
        case Parent(variable) if variable.name in ranges:
            return ranges[variable.name]
        case Constant() | Parent() | InStates():
            value = np.asarray(value_of(tree, columns), float)
            return value, value
        case If(test, then, otherwise):
            always, ever = bounds_of(test, columns, ranges)
            yes, no = bounds_of(then, columns, ranges), bounds_of(otherwise, columns, ranges)
            low, high = (
                np.where(always > 0, a, np.where(ever > 0, pick(a, b), b))
                for pick, a, b in zip((np.fmin, np.fmax), yes, no, strict=True)
            )
            return low, high
    assert isinstance(tree, Apply | Compare)
    if any(part.kind == "label" for part in tree.arguments):
        return np.zeros(()), np.ones(())
    given = [bounds_of(part, columns, ranges) for part in tree.arguments]
    if isinstance(tree, Compare):
        return _compared(tree.operators[0], *given)
    return _applied(tree.function, given)


def _compared(sign: str, left: Bounds, right: Bounds) -> Bounds:
    under, over = left[1] < right[0], left[0] > right[1]
    always = (under & (sign in ("<", "<=", "!="))) | (over & (sign in (">", ">=", "!=")))
    return np.asarray(always, float), np.asarray(always | ~(under | over), float)


def _applied(function: str, given: list[Bounds]) -> Bounds:
    function = {"and": "min", "or": "max"}.get(function, function)
    apply, (low, high), last = FUNCTIONS[function].apply, given[0], given[-1]
    if function in _RISING:
        return apply(*[each[0] for each in given]), apply(*[each[1] for each in given])
    if function in _RISING_FROM_ZERO:
        return apply(np.maximum(low, 0)), apply(high)
    match function:
        case "negative":
            return -high, -low
        case "not":
            return 1 - high, 1 - low
        case "in":
            return _applied("or", [_compared("==", given[0], each) for each in given[1:]])
        case "abs":
            return np.maximum(np.maximum(low, -high), 0), np.maximum(-low, high)
        case "sin" | "cos":
            top = math.pi / 2 * (function == "sin")
            least, most = _hull(apply(low), apply(high))
            has_top, has_bottom = (_meets(given[0], at, 2 * math.pi) for at in (top, top + math.pi))
            return np.where(has_bottom, -1, least), np.where(has_top, 1, most)
        case "tan":
            return _endless_where(_meets(given[0], math.pi / 2, math.pi), (apply(low), apply(high)))
        case "%":
            first, final = _applied("//", given)
            within = _applied("+", [given[0], _applied("*", [(-first, -first), last])])
            whole = np.minimum(last[0], 0), np.maximum(last[1], 0)
            low, high = (
                np.where(first == final, *pair) for pair in zip(within, whole, strict=True)
            )
            return low, high
        case "round" if len(given) == 1:
            return apply(low), apply(high)
    bases = [low, high, np.clip(0, low, high)] if function == "**" else [low, high]
    corners = _hull(*[apply(a, b) for a in bases for b in last])
    if function == "**":
        return _endless_where((low < 0) & (high >= 0) & (last[0] < 0), corners)
    return _endless_where((function in ("/", "//")) & (last[0] <= 0) & (last[1] >= 0), corners)


def _hull(*values: Floats) -> Bounds:
    return reduce(np.fmin, values), reduce(np.fmax, values)


def _meets(bounds: Bounds, first: float, period: float) -> np.ndarray:
    """Whether the range holds `first` plus some whole number of periods."""
    return np.asarray(np.ceil((bounds[0] - first) / period) <= (bounds[1] - first) / period)


def _endless_where(has_pole: np.ndarray, bounds: Bounds) -> Bounds:
    return np.where(has_pole, -np.inf, bounds[0]), np.where(has_pole, np.inf, bounds[1])
