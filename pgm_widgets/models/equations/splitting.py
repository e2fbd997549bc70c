"""Splitting an equation over many discrete parents into small tables.

A part that reads too many parents is replaced by a helper variable, whose states are the values
that the part can take. Sums, gates, counts, minima and maxima take in one argument at a time.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core.arrays import distinct_numbers
from ...core.variable import Variable
from ..pieces import Chain, Piece
from .budget import Budget, check_terms
from .chances import chances, outcomes
from .evaluation import Rows
from .functions import COUNTING
from .tree import (
    Apply,
    Constant,
    Expression,
    InStates,
    Parent,
    is_random,
    parts,
    variables_in,
    with_parts,
)

_FOLDED = ("+", "and", "or", "min", "max")
_FEW_ROWS = 64


def split(tree: Expression, parents: Sequence[Variable], child: Variable) -> list[Piece]:
    """Pieces whose product, summed over the helpers, is the equation's table."""
    splitter = _Splitter(parents, child)
    narrow = splitter.narrowed(tree)
    read = variables_in(narrow)
    splitter.chain.reserve(shape := [*map(len, read), len(child)])
    table = chances(narrow, Rows.every(read), child, splitter.budget)
    splitter.chain.add(splitter.inputs(read), table.reshape(shape))
    return splitter.chain.pieces


class _Splitter:
    def __init__(self, parents: Sequence[Variable], child: Variable) -> None:
        self.chain, self.budget = Chain(parents, child), Budget()
        self._numbers = {parent.name: at for at, parent in enumerate(parents)}
        self._helpers: dict[Expression, Parent] = {}

    def inputs(self, variables: Sequence[Variable]) -> list[int]:
        return [self._numbers[variable.name] for variable in variables]

    def narrowed(self, tree: Expression) -> Expression:
        """The same value, from a tree that reads few variables."""
        if isinstance(tree, Constant | Parent | InStates) or _rows(tree) <= _FEW_ROWS:
            return tree
        if isinstance(tree, Apply) and tree.function in _FOLDED:
            return replace(tree, arguments=self._folded(tree))
        if isinstance(tree, Apply) and tree.function in COUNTING:
            count, *truths = tree.arguments
            total = Apply("+", tuple(truths), kind="number", span=tree.span)
            # All counts above the one that is asked about give the same answer.
            most = max(float(count.value), 0) + 1 if isinstance(count, Constant) else None
            return replace(tree, arguments=(self.narrowed(count), *self._folded(total, most)))
        below = list(map(self.narrowed, parts(tree)))
        for at in sorted(range(len(below)), key=lambda at: -_rows(below[at])):
            is_wide = _rows(with_parts(tree, below)) > _FEW_ROWS
            if is_wide and len(variables_in(below[at])) > 1:
                below[at] = self._helper(below[at])
        return with_parts(tree, below)

    def _folded(self, tree: Apply, most: float | None = None) -> tuple[Expression, ...]:
        """Arguments with the same result: one helper, then any draws that read no parent."""
        so_far: tuple[Expression, ...] = ()
        noise = []
        for argument in tree.arguments:
            if is_random(argument) and not variables_in(argument):
                noise.append(argument)
                continue
            argument = self.narrowed(argument)
            if len(variables_in(argument)) > 1:
                argument = self._helper(argument)
            pair = replace(tree, arguments=(*so_far, argument))
            if most is not None:
                limit = Constant(most, kind="number")
                pair = Apply("min", (pair, limit), kind="number", span=tree.span)
            so_far = (self._helper(pair),)
        return (*so_far, *noise)

    def _helper(self, tree: Expression) -> Parent:
        """A variable that has the tree's value. Equal trees share one, unless they make draws."""
        if tree in self._helpers:
            return self._helpers[tree]
        read = variables_in(tree)
        self.chain.reserve(shape := [len(variable) for variable in read])
        check_terms(tree, rows := Rows.every(read))
        values, shares = map(np.array, zip(*outcomes(tree, rows, self.budget), strict=True))
        which, row = shares.nonzero()
        if tree.kind == "truth":
            distinct, places = np.arange(2.0), values[which, row].astype(np.intp)
        elif tree.kind == "label":
            distinct, places = np.unique(values[which, row], return_inverse=True)
        else:
            distinct, places = distinct_numbers(values[which, row])
        self.chain.reserve([rows.size, len(distinct)])
        table = np.zeros((rows.size, len(distinct)))
        np.add.at(table, (row, places), shares[which, row])
        number = self.chain.add(self.inputs(read), table.reshape(*shape, -1))
        name = f"\0{number}"
        self._numbers[name] = number
        states = ("no", "yes") if tree.kind == "truth" else tuple(map(str, distinct.tolist()))
        levels = tuple(distinct.tolist()) if tree.kind == "number" else None
        helper = Parent(Variable(name, states, levels=levels), kind=tree.kind, span=tree.span)
        if not is_random(tree):
            self._helpers[tree] = helper
        return helper


def _rows(tree: Expression) -> int:
    return math.prod(map(len, variables_in(tree)))
