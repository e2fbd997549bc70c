"""One step, worked out in every combination of its inputs' cells.

The cells are sorted by the branch that they take, and each branch makes a `Piece`. A cell in which
the step is undefined borrows the values of a neighbour and is noted, so that its probability can be
measured.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from ....core.arrays import Bools, Floats, Ints, equal
from ....core.evidence import SUM_TOLERANCE
from ...equations.chances import difference, state_places
from ...equations.distributions import DISTRIBUTIONS
from ...equations.evaluation import Undefined, Values
from ...equations.tree import Apply, Compare, Draw, Expression, If, Pick, variables_in, walk
from .grid import Grid
from .noise import Noise
from .steps import Step
from .triangles import Triangles
from .values import Columns, is_undefined, order_of, value_of

_LATTICE = (np.outer([1, 377], np.arange(610)) % 610 + 0.5)[:, :, None] / 610
"""Points spread evenly over a square: a Fibonacci lattice."""
_WITH_POLES = ("/", "**", "tan")
_INSET = 1e-10
"""Corners are taken this far inside a cell, so as to be on its side of any jump."""
_SEGMENTS = 8
"""A function of one number is followed through this many parts of each bin."""


class Piece(NamedTuple):
    """The step in some cells. `marked` has its values where every input is at a break."""

    cells: Ints
    shape: Triangles | Noise
    marked: Floats


@cache
def _rule(points: int, inputs: int, corners: bool) -> tuple[Floats, Floats]:
    """Gauss-Legendre points in a unit cube as one row an input, and their weights."""
    if not inputs:
        return np.empty((0, 1)), np.ones(1)
    nodes, weights = np.polynomial.legendre.leggauss(points)
    places = np.indices([points] * inputs).reshape(inputs, -1)
    nodes, weights = (nodes[places] + 1) / 2, (weights[places] / 2).prod(axis=0)
    if corners:
        nodes = np.hstack([nodes, np.indices([2] * inputs).reshape(inputs, -1)])
        weights = np.append(weights, np.zeros(2**inputs))
    return nodes, weights


class Cells:
    """The cells of a step's inputs, flattened with the last input changing fastest.

    Attributes:
        shape: The number of cells of each input.
        undefined: The share of each cell in which the step has no value.
        at_poles: The share of each cell that is cut off, since it is too near a pole.
        faults: Points at which it has none, as a cell and the inputs' values.
    """

    def __init__(
        self,
        step: Step,
        grids: Mapping[str, Grid],
        ranges: Mapping[str, Floats],
        rises: Floats | None = None,
    ) -> None:
        """`ranges` has the ends of each numeric input's cells.

        For a function of one number, `rises` may say how the density slopes within each.
        """
        self._step, self._grids, self._rises = step, grids, rises
        self.shape = tuple(grids[v.name].size if v.is_numeric else len(v) for v in step.inputs)
        self.count = math.prod(self.shape)
        places = np.indices(self.shape).reshape(len(self.shape), self.count)
        self._places = dict(zip([each.name for each in step.inputs], places, strict=True))
        self._ranges = {name: ranges[name][:, self._places[name]] for name in step.numeric_inputs}
        self.undefined = np.zeros(self.count)
        self.at_poles = np.zeros(self.count)
        self.faults: list[tuple[Ints, Columns]] = []

    def _at(self, cells: Ints, shares: Mapping[str, Floats], insets: float = 1) -> Columns:
        """The inputs at these shares of the way across each cell, or else halfway."""
        columns = {name: places[cells] for name, places in self._places.items()}
        for name, ends in self._ranges.items():
            low, high = ends[:, cells]
            columns[name] = low + (high - low) * shares.get(name, 0.5)
            if name in shares:
                inset = insets * np.maximum(_INSET * (high - low), 3e-15 * np.abs(high))
                inset = np.minimum(inset, (high - low) / 4)
                columns[name] = np.minimum(np.maximum(columns[name], low + inset), high - inset)
        return columns

    def _spread(self, tree: Expression, cells: Ints) -> list[str]:
        """The inputs that the tree reads, and that vary within some of these cells."""
        names = [each.name for each in variables_in(tree) if each.is_numeric]
        return [n for n in names if (self._ranges[n][0, cells] < self._ranges[n][1, cells]).any()]

    def _stand_ins(self, cells: Ints, is_bad: Bools, columns: Columns) -> Ints | slice | None:
        """Note the bad points, and give for each cell the nearest that has none, if any has."""
        if not is_bad.any():
            return slice(None)
        flat = is_bad.reshape(-1, len(cells))
        self.undefined[cells] = flat.mean(axis=0)
        bad = np.flatnonzero(is_spoilt := flat.any(axis=0))
        worst = flat.argmax(axis=0)[bad]
        spread = {
            n: np.broadcast_to(c, is_bad.shape).reshape(flat.shape) for n, c in columns.items()
        }
        self.faults.append((cells[bad], {n: each[worst, bad] for n, each in spread.items()}))
        if not len(good := np.flatnonzero(~is_spoilt)):
            return None
        return np.asarray(good[((good[1:] + good[:-1]) / 2).searchsorted(np.arange(len(cells)))])

    def pieces(self) -> list[Piece]:
        """The step's value, if it is a number."""
        return list(self._pieces(self._step.tree, np.arange(self.count)))

    def _pieces(self, tree: Expression, cells: Ints) -> Iterator[Piece]:
        if isinstance(tree, Draw):
            yield self._drawn(tree, cells)
        elif not isinstance(tree, If):
            yield self._function(tree, cells)
        else:
            columns = self._at(cells, {})
            holds = value_of(tree.test, columns) + np.zeros(len(cells))
            for branch, taken in ((tree.then, holds > 0), (tree.otherwise, holds == 0)):
                if taken.any():
                    yield from self._pieces(branch, cells[taken])
            if (is_bad := np.isnan(holds)).any():
                yield self._function(tree.test, cells[is_bad])

    def _function(self, tree: Expression, cells: Ints) -> Piece:
        names = self._spread(tree, cells)
        steps = np.linspace(0, 1, 1 + (_SEGMENTS if len(self._ranges) == 1 else 1))
        shares = dict(zip(names, (steps[:, None, None], steps[:, None]), strict=False))
        columns = self._at(cells, shares)
        shape = [*[len(steps)] * len(names), 1, 1][:2]
        mesh = value_of(tree, columns) + np.zeros((*shape, len(cells)))
        if names and any(isinstance(p, Apply) and p.function in _WITH_POLES for p in walk(tree)):
            # A corner at a pole is moved well inside. Finer bins then reach further up the pole.
            is_pole = np.abs(mesh) > 3 * np.abs(value_of(tree, self._at(cells, shares, 100)))
            if is_pole.any():
                has_pole = np.asarray(is_pole.any(axis=(0, 1)))
                shares = {n: self._off_ends(n, cells, has_pole, s) for n, s in shares.items()}
                inside = value_of(tree, self._at(cells, shares, steps[1] / 4 / _INSET))
                mesh = np.where(is_pole, inside, value_of(tree, self._at(cells, shares)))
                self.at_poles[cells] = has_pole * steps[1] / 2
        if (kept := self._stand_ins(cells, np.isnan(mesh), columns)) is None:
            return _nothing(cells)
        mesh = mesh[..., kept]
        is_marked = np.ones((2, 2, len(cells)), bool)
        for name, at in zip(names, (np.s_[:, None], np.s_[None]), strict=False):
            is_break = np.append(self._grids[name].is_break, False)
            places = self._places[name][cells]
            is_marked &= is_break.take([places, places + 1], mode="clip")[at]
        marked = mesh[[0, -1]][:, [0, -1]][is_marked] if names else np.empty(0)
        sides = (
            _extreme_sides(tree, names, columns, mesh.shape) if isinstance(kept, slice) else None
        )
        if not sides:
            triangles = Triangles.of(mesh)
            if names and self._rises is not None:
                rises = self._rises[self._places[names[0]][cells]] * (self.at_poles[cells] == 0)
                heights = np.tile(np.exp(steps[1:, None] * rises), (2, 1))
                triangles = triangles._replace(weights=heights / heights.sum(axis=0))
            return Piece(cells, triangles, marked)
        sign, first, second = sides
        greater = Triangles.of_maximum(sign * first[:, 0], sign * second[0])
        return Piece(cells, greater if sign > 0 else greater.negated(), marked)

    def _off_ends(self, name: str, cells: Ints, has_pole: Bools, shares: Floats) -> Floats:
        """Shares that keep away from an end where the density vanishes.

        Next to a pole, an even spread over the whole bin would make a heavy tail that is not there.
        The part that is kept gives 1 / x its true mean square.
        """
        grid, places = self._grids[name], self._places[name][cells]
        low, high = (
            max(1 - 2 / power, 0) * (has_pole & (places == end))
            for power, end in zip(grid.powers, (0, grid.bins - 1), strict=True)
        )
        return np.asarray(low + (1 - low - high) * shares)

    def _sampled(
        self, tree: Draw | Pick, cells: Ints, points: int, corners: bool = False
    ) -> tuple[list[Floats], Floats] | None:
        """The arguments at some points in each cell, and the points' weights."""
        names = self._spread(tree, cells)
        nodes, weights = _rule(points, len(names), corners)
        columns = dict(self._at(cells, dict(zip(names, nodes[:, :, None], strict=True))))
        for name in names:
            if self._grids[name].is_whole:
                # Rounded outwards from the centre, so that a bin's mean is kept.
                centres = self._ranges[name][:, cells].mean(axis=0)
                sides = np.where(columns[name] < centres, -1, 1)
                columns[name] = np.rint(columns[name] + 1e-12 * sides)
        zeros = np.zeros((len(weights), len(cells)))
        given = [value_of(part, columns) + zeros for part in tree.arguments]
        total = sum(given, zeros)
        if isinstance(tree, Draw):
            is_valid = DISTRIBUTIONS[tree.distribution].is_valid(*given) & ~np.isnan(total)
        else:
            is_valid = (np.min(given, axis=0) >= 0) & (np.abs(total - 1) <= SUM_TOLERANCE)
        if (kept := self._stand_ins(cells, ~is_valid, columns)) is None:
            return None
        return [each[:, kept] for each in given], weights

    def _drawn(self, tree: Draw, cells: Ints) -> Piece:
        is_observed = self._step.kind == "observed"
        if not (sampled := self._sampled(tree, cells, 2 + is_observed, is_observed)):
            return _nothing(cells)
        noise = Noise(tree.distribution, *sampled)
        ends = [np.asarray(end) for end in noise.law.support(*noise.parameters)]
        fixed = [end[0, end[0] == end[-1]] if end.ndim else end[None] for end in ends]
        return Piece(cells, noise, np.concatenate(fixed))

    def chances(self) -> Floats:
        """The table of a step that picks among states."""
        tree = self._step.tree
        assert isinstance(tree, Pick)
        points = 6 if len(self._ranges) == 1 else 2
        if not (sampled := self._sampled(tree, np.arange(self.count), points)):
            return np.full((self.count, len(tree.outcomes)), 1 / len(tree.outcomes))
        table = (sampled[1] @ np.array(sampled[0])).T
        return np.asarray(table / table.sum(axis=1, keepdims=True))

    def test(self) -> tuple[Floats, Bools]:
        """The table of a comparison, and the cells that lie partly on each side of it."""
        tree, cells = self._step.tree, np.arange(self.count)
        assert isinstance(tree, Compare)
        gap = self._function(difference(*tree.arguments), cells).shape
        assert isinstance(gap, Triangles)
        under, over = gap.below(0), gap.negated().below(0)
        table = np.stack([under, gap.mass(0), over], axis=-1)
        is_point = gap.low.min(axis=0) == gap.high.max(axis=0)
        # Where a tie covers part of a cell, as in max(X, Y) == X, the corners cannot say how much.
        is_partly_tied = ~is_point & ((gap.low == 0) | (gap.high == 0)).any(axis=0)
        lattice = dict(zip(self._ranges, _LATTICE, strict=True))
        for chosen, shares in ((is_point, {}), (is_partly_tied, lattice)):
            if chosen.any():
                orders = np.atleast_2d(order_of(tree, self._at(cells[chosen], shares)))
                table[chosen] = (orders[..., None] == np.arange(3)).mean(axis=0)
        return table, (under > 0) & (over > 0)

    def holds(self) -> Bools:
        """Whether the step's tree, a test, holds in each cell."""
        return np.broadcast_to(
            value_of(self._step.tree, self._at(np.arange(self.count), {})) > 0, self.count
        )

    def states(self) -> Floats:
        """The table of a step whose value is constant in each cell."""
        cells = np.arange(self.count)
        columns = self._at(cells, {})
        values = np.broadcast_to(value_of(self._step.tree, columns), self.count)
        places = places_of(self._step, values)
        self._stand_ins(cells, places < 0, columns)
        table = np.zeros((self.count, len(self._step.variable)))
        table[cells, places] = 1
        return table


def _extreme_sides(
    tree: Expression, names: list[str], columns: Columns, shape: tuple[int, ...]
) -> tuple[int, Floats, Floats] | None:
    """For a maximum (1) or minimum (-1) whose terms each read one input: that of each input's."""
    if not (isinstance(tree, Apply) and tree.function in ("min", "max") and len(names) == 2):
        return None
    groups: tuple[list[Expression], ...] = ([], [])
    for term in tree.arguments:
        read = {each.name for each in variables_in(term)}
        if read.issuperset(names):
            return None
        groups[names[1] in read].append(term)
    first, second = (
        value_of(replace(tree, arguments=(*g,)), columns) + np.zeros(shape) for g in groups
    )
    return 1 if tree.function == "max" else -1, first, second


def places_of(step: Step, values: Values) -> Ints:
    """The state for each value of a step's tree, or -1 where there is none."""
    variable, is_good = step.variable, ~is_undefined(values)
    if step.tree.kind == "number" and variable.cuts is not None:
        is_good &= (variable.ends[0] <= values) & (values <= variable.ends[1])
    elif step.tree.kind == "number" and variable.numbers:
        is_good &= equal(values[:, None], np.array(variable.numbers)).any(axis=1)
    places = np.full(len(values), -1)
    try:
        places[is_good] = state_places(step.tree, values[is_good], variable)
    except Undefined:
        places[:] = -1
    return places


def _nothing(cells: Ints) -> Piece:
    return Piece(cells, Triangles.of(np.zeros((1, 1, len(cells)))), np.empty(0))
