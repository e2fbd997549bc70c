"""A sum of many terms that read only states, as one table that is found by convolution.

Added in pairs, a total with a thousand values needs millions of cells at each step. But most terms
read a variable that nothing else does, and that can be summed out as its term is added.
"""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction

import numpy as np

from ....core.arrays import Floats, equal, spread
from ....core.variable import Variable
from ...equations.tree import Constant, Expression, parts, variables_in
from .cells import Cells
from .steps import Program, Step
from .values import value_of

_MOST_CELLS, _MOST_WORK = 2**21, 2**27
_FINEST_UNIT = 10**6


def convolved(program: Program, wanted: Collection[str]) -> Program | None:
    """The program with a table for each step of the kind "sum". None if one would be too large."""
    steps = dict(program.steps)
    if not (sums := [step for step in steps.values() if step.kind == "sum"]):
        return program
    reads = Counter([*wanted, *program.findings])
    for step in steps.values():
        reads.update(each.name for each in step.inputs if step.kind != "sum")
        for tree in (*step.guards, *(parts(step.tree) if step.kind == "sum" else ())):
            reads.update(each.name for each in variables_in(tree))
    for step in sums:
        tables = {v.name: _table(steps[v.name]) for v in step.inputs if reads[v.name] == 1}
        private = {n: steps[n]._replace(table=t) for n, t in tables.items() if t is not None}
        if (total := _total(step, private)) is None:
            return None
        steps = {n: each for n, each in (steps | {step.name: total}).items() if n not in private}
    return Program(steps, program.findings)


def _table(step: Step) -> Floats | None:
    """A discrete step's table, if it needs no bins and is always defined."""
    if step.table is not None or step.kind != "chance" or step.numeric_inputs:
        return step.table
    cells = Cells(step, {}, {})
    table = cells.chances().reshape(*cells.shape, -1)
    return None if cells.faults else table


def _total(step: Step, private: Mapping[str, Step]) -> Step | None:
    """The sum as a table, given the variables that are not summed out."""
    read = (private[v.name].inputs if v.name in private else (v,) for v in step.inputs)
    inputs = tuple(dict.fromkeys(each for own in read for each in own))
    terms = parts(step.tree)
    rows = math.prod(map(len, inputs))
    if rows * sum(math.prod(map(len, variables_in(term))) for term in terms) > _MOST_CELLS:
        return None
    outcomes = [_outcomes(term, inputs, private) for term in terms]
    every = np.unique(np.concatenate([values for values, _ in outcomes]))
    if not (np.abs(every) < 1e9 * _FINEST_UNIT).all() or not (scale := _scale(every)):
        return None
    wholes = [[round(value * scale) for value in values.tolist()] for values, _ in outcomes]
    unit = math.gcd(*[each - own[0] for own in wholes for each in own]) or 1
    size = 1 + sum(own[-1] - own[0] for own in wholes) // unit
    if rows * size > _MOST_CELLS or rows * size * sum(map(len, wholes)) > _MOST_WORK:
        return None
    table = np.ones((rows, 1))
    for own, (_, chances) in zip(wholes, outcomes, strict=True):
        before, width = table, table.shape[1]
        table = np.zeros((rows, width + (own[-1] - own[0]) // unit))
        for value, chance in zip(own, chances, strict=True):
            start = (value - own[0]) // unit
            table[:, start : start + width] += chance[:, None] * before
    places = np.flatnonzero(table.any(axis=0))
    return step._replace(
        kind="number",
        inputs=inputs,
        tree=Constant(0.0, kind="number"),
        table=table[:, places].reshape(*map(len, inputs), -1),
        values=(sum(own[0] for own in wholes) + float(unit) * places) / scale,
    )


def _outcomes(
    term: Expression, inputs: Sequence[Variable], private: Mapping[str, Step]
) -> tuple[Floats, Floats]:
    """A term's values, rising, and the probability of each in every row of the inputs."""
    own = [each for each in variables_in(term) if each.name in private]
    read = [
        each for v in variables_in(term) for each in (private[v.name].inputs if v in own else [v])
    ]
    shared = [each.name for each in inputs if each in read]
    names = [*(each.name for each in own), *shared]
    shape = [*map(len, own), *(len(each) for each in inputs if each in read)]
    columns = dict(zip(names, np.indices(shape, sparse=True), strict=True))
    values, chances = value_of(term, columns) + np.zeros(shape), np.ones(shape)
    for step in (private[each.name] for each in own):
        assert step.table is not None
        chances = chances * spread(step.table, [*(v.name for v in step.inputs), step.name], names)
    distinct, whole = np.unique(values), [len(each) for each in inputs]
    found = ((chances * (values == value)).sum(axis=tuple(range(len(own)))) for value in distinct)
    rows = (spread(np.asarray(each), shared, [v.name for v in inputs]) for each in found)
    return distinct, np.array([np.broadcast_to(each, whole).ravel() for each in rows])


def _scale(values: Floats) -> int:
    """The least factor that makes them all whole, or 0 if that is too large."""
    scale = 1
    for value in values.tolist():
        scale = math.lcm(scale, Fraction(value).limit_denominator(_FINEST_UNIT).denominator)
        if scale > _FINEST_UNIT:
            return 0
    return scale if equal(np.rint(values * scale), values * scale).all() else 0
