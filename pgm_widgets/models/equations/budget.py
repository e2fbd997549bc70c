"""Limits on the work of making a table, checked before it is done: a short text can ask for years.

Work is counted in values: one for each outcome of a draw, in each row of the parents' states.
"""

from collections.abc import Iterable

from ...core.arrays import MAX_TABLE_CELLS
from ...core.errors import TooLarge
from ...core.messages import say
from .evaluation import Rows, Undefined
from .tree import Expression, If, parts, walk

MAX_WORK = 2**26
"""The most values for one equation. One step may have MAX_TABLE_CELLS."""
_LEAST_ROWS = 1024  # An outcome takes about this long, however few rows it has.
_FEW_TERMS = 64
MAX_DRAWING = 2**31
"""The most values for one sample: one for each part of each equation, in each draw."""


class Budget:
    """The work that one equation may still do."""

    def __init__(self) -> None:
        self._left = MAX_WORK

    def spend(self, tree: Expression, outcomes: int, rows: int) -> None:
        """Allow for a step with this many outcomes in each row, or refuse it."""
        self._left -= outcomes * max(rows, _LEAST_ROWS)
        if self._left < 0 or outcomes * rows > MAX_TABLE_CELLS:
            raise _too_much(tree)


class DrawingBudget:
    """The work that one sample may still do, if it works out these trees for each draw."""

    def __init__(self, trees: Iterable[Expression]) -> None:
        self._left, self._parts = MAX_DRAWING, sum(1 for tree in trees for _ in walk(tree))

    def spend(self, draws: int) -> None:
        """Allow for working the trees out once more, or refuse it."""
        self._left -= self._parts * max(draws, _LEAST_ROWS)
        if self._left < 0:
            raise TooLarge(
                say(
                    "too_much_work",
                    "These draws would need over {most:,} values of the equations, which is the "
                    "limit. Ask for fewer draws at a time.",
                    most=MAX_DRAWING,
                )
            )


def rows_at_once(tree: Expression) -> int:
    """In how many rows a tree can be worked out together without filling the memory."""
    return max(MAX_TABLE_CELLS // _held(tree), _LEAST_ROWS)


def check_terms(tree: Expression, rows: Rows) -> None:
    """Refuse a tree with so many terms that their values in these rows would fill the memory."""
    if rows.size > _LEAST_ROWS and _held(tree) > max(_FEW_TERMS, MAX_TABLE_CELLS // rows.size):
        raise _too_much(tree)


def _held(tree: Expression) -> int:
    """The most values that a row holds at once while the tree is worked out."""
    step = 0 if isinstance(tree, If) else 1
    return max((at * step + _held(part) for at, part in enumerate(parts(tree))), default=1)


def _too_much(tree: Expression) -> Undefined:
    complaint = say(
        "too_much_work",
        "This is too much to work out for every combination of the parents and the draws. The "
        "limit is {step:,} values in one step, and {most:,} in all. Give parts of it nodes of "
        "their own.",
        step=MAX_TABLE_CELLS,
        most=MAX_WORK,
    )
    return Undefined(complaint, tree.span)
