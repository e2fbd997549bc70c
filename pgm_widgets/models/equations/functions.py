"""The operators and functions of equations. Each takes arrays and gives an array."""

from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import equal, snapped
from .tree import Kind


class Function(NamedTuple):
    """`most` is None where any number of arguments will do. `takes` is the kind of each."""

    apply: Callable[..., Any]
    least: int = 1
    most: int | None = 1
    takes: Kind = "number"
    gives: Kind = "number"


def _folded(operation: Any, kind: Kind = "number") -> Function:
    return Function(lambda *values: reduce(operation, values), 1, None, kind, kind)


def _counting(compare: Any) -> Function:
    return Function(lambda k, *truths: compare(sum(truths), k), 2, None, "truth", "truth")


def _in_order(values: tuple[Any, ...]) -> Any:
    return np.sort(np.broadcast_arrays(*values), axis=0)


def _kth(pick: Callable[[int], int]) -> Function:
    """k is a constant, so it is the same in every row."""
    return Function(lambda k, *rest: _in_order(rest)[pick(int(np.max(k, initial=1)))], 2, None)


def _rounded(value: Any, digits: Any = 0.0) -> Any:
    return np.rint(value * 10.0**digits) / 10.0**digits


def _to_whole(direction: Any) -> Function:
    return Function(lambda value: direction(snapped(value, np.rint(value))))


COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "==": equal,
    "!=": lambda a, b: ~equal(a, b),
    "<": lambda a, b: (a < b) & ~equal(a, b),
    "<=": lambda a, b: (a < b) | equal(a, b),
    ">": lambda a, b: (a > b) & ~equal(a, b),
    ">=": lambda a, b: (a > b) | equal(a, b),
}

OPERATORS: dict[str, Function] = {
    "+": _folded(np.add),  # A difference is a sum with a negated term.
    "negative": Function(np.negative),
    "*": Function(np.multiply, 2, 2),
    "/": Function(np.divide, 2, 2),
    "//": Function(np.floor_divide, 2, 2),
    "%": Function(np.mod, 2, 2),
    "**": Function(np.power, 2, 2),
    "and": _folded(np.logical_and, "truth"),
    "or": _folded(np.logical_or, "truth"),
    "not": Function(np.logical_not, 1, 1, "truth", "truth"),
    "in": Function(
        lambda x, *among: np.any([equal(x, a) for a in among], 0), 2, None, gives="truth"
    ),
}

NAMED: dict[str, Function] = {
    **{
        name: Function(getattr(np, name))
        for name in ("exp", "log", "log10", "sqrt", "abs", "sin", "cos", "tan")
    },
    "floor": _to_whole(np.floor),
    "ceil": _to_whole(np.ceil),
    "round": Function(_rounded, 1, 2),
    "min": _folded(np.minimum),
    "max": _folded(np.maximum),
    "median": Function(lambda *values: np.median(_in_order(values), axis=0), 1, None),
    "sum": OPERATORS["+"],
    "all": OPERATORS["and"],
    "any": OPERATORS["or"],
    # The first argument of these is a number.
    "kth_smallest": _kth(lambda k: k - 1),
    "kth_largest": _kth(lambda k: -k),
    "at_least": _counting(COMPARISONS[">="]),
    "at_most": _counting(COMPARISONS["<="]),
    "exactly": _counting(equal),
}
SAME_AS = {"sum": "+", "all": "and", "any": "or"}
COUNTING = ("at_least", "at_most", "exactly")
KTH = ("kth_smallest", "kth_largest")

FUNCTIONS = OPERATORS | NAMED
