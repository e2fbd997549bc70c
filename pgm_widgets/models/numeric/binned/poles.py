"""Which numbers have no mean or standard deviation, because an input can pass through a pole.

Strictly, no ratio over a Normal has them. The rule here is that a pole counts unless the
probability beyond it is under FAR_TAIL. Each step is worked out along paths that close in on every
place where it could have a pole, in every cell of its other inputs. So an `if`, `min` or `max`
excuses a pole only where it really cuts it off.
"""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from ....core.arrays import Floats, Ints
from ...equations.distributions import DISTRIBUTIONS
from ...equations.tree import (
    Apply,
    Constant,
    Draw,
    Expression,
    If,
    InStates,
    parts,
    variables_in,
    walk,
    with_parts,
)
from .breaks import Marks, changes
from .network import Network
from .steps import Program, Step, comparison_in
from .values import Columns, bounds_of, value_of

FAR_TAIL = 1e-15
"""For a Normal, this is about eight standard deviations from the mean."""
_NEARER = np.array([[1], [1e-2], [1e-4]])
_TOO_FAST = 4.9
"""Tenfold growth from row to row leaves no variance. Near that, bins cannot measure it."""
_WITH_POLES = ("/", "//", "**", "tan")


class _Paths(NamedTuple):
    """The inputs' values as columns, each of which closes in on a pole in three rows.

    From row to row, the probability of being nearer falls a hundredfold. `weights` shares the
    probability beyond the pole among the columns.
    """

    columns: Columns
    weights: Floats


def without_moments(network: Network, marks: Mapping[str, Marks]) -> set[str]:
    """The steps that grow without limit at a pole that counts, or as such a step does.

    The network must have its `families`.
    """
    # The probability beyond the poles that send each step down, and beyond those that send it up.
    found: dict[str, Floats] = {}
    for name, step in network.program.steps.items():
        grid = network.built.grids.get(name)
        if not (grid and grid.bins and step.numeric_inputs):
            continue
        if not (_may_have_pole(step.tree) or found.keys() & step.numeric_inputs):
            continue
        masses, inputs = network.masses[name], _Inputs(network, step)
        tree = _where_used(network.program, step)
        middle = grid.ranges()[0, masses.argmax()]
        every = (*inputs.fixed_paths(marks, found), *inputs.moving_paths())
        beyond = sum((_escaping(tree, paths, middle) for paths in every), np.zeros(2))
        # The evidence may bound it.
        if beyond.sum() > FAR_TAIL and masses[[0, grid.bins - 1]].any():
            found[name] = beyond
    return set(found)


def pole_shares(network: Network, endless: Collection[str]) -> Iterator[tuple[str, float]]:
    """Each step that has moments despite a pole, and the share of its variance in cells beside it.

    Those cells have the same shape at every level, so comparing levels shows little of their error.
    """
    for name, (_, shares) in network.built.straddling.items():
        step = network.program.steps[name]
        if step.kind != "number" or step.guards or name in endless or not network.straddling[name]:
            continue
        masses, centres = network.masses[name], network.built.grids[name].ranges().mean(axis=0)
        squares = (centres - masses @ centres) ** 2
        order = np.argsort(-squares)
        variances = (masses * squares)[order].cumsum()
        last = masses[order].cumsum()[:-1].searchsorted(network.straddling[name] / shares.max())
        yield name, float(variances[last] / variances[-1])


def _may_have_pole(tree: Expression) -> bool:
    return any(
        isinstance(part, Draw) or (isinstance(part, Apply) and part.function in _WITH_POLES)
        for part in walk(tree)
    )


def _where_used(program: Program, step: Step) -> Expression:
    """The step's tree, but 0 where its inputs show that a guard fails."""

    def is_known(tree: Expression) -> bool:
        return {*variables_in(tree)} <= {*step.inputs}

    def written_out(tree: Expression) -> Expression:
        """A test that has a step of its own is settled by the very values, not by their cells."""
        if isinstance(tree, InStates):
            own = comparison_in(program.steps[tree.variable.name], tree.places)
            return own if own and is_known(own := written_out(own)) else tree
        return with_parts(tree, [written_out(part) for part in parts(tree)])

    tree = written_out(step.tree)
    for guard in filter(is_known, map(written_out, step.guards)):
        tree = If(guard, tree, Constant(0.0, kind="number"), kind="number")
    return tree


class _Inputs:
    """The joint posterior of one step's inputs, and the paths through it."""

    def __init__(self, network: Network, step: Step) -> None:
        self._network, self._step, self._grids = network, step, network.built.grids
        self._names = [each.name for each in step.inputs]
        self._joint = network.families[step.name].sum(axis=-1)
        # Off the middle, so that two inputs with the same bins do not tie.
        self._points = {
            name: np.array([share, 1 - share]) @ self._grids[name].ranges()
            for name, share in zip(step.numeric_inputs, (0.447, 0.541), strict=False)
        }

    def _at(self, cells: tuple[Ints, ...]) -> dict[str, np.ndarray]:
        pairs = zip(self._names, cells, strict=True)
        return {n: self._points[n][at] if n in self._points else at for n, at in pairs}

    def fixed_paths(
        self, marks: Mapping[str, Marks], endless: Mapping[str, Floats]
    ) -> Iterator[_Paths]:
        """Paths to the places where one input alone could make a pole."""
        for name in self._points:
            breaks, axis = marks.get(name, Marks()).breaks, self._names.index(name)
            if not (found := [*self._approaches(name, breaks, endless.get(name))]):
                continue
            cells, values, beyond = (np.hstack(each) for each in zip(*found, strict=True))
            joint = self._joint.take(cells, axis)
            at = joint.nonzero()
            shares = joint[at] / np.bincount(at[axis], joint[at])[at[axis]]
            columns = self._at((*at[:axis], cells[at[axis]], *at[axis + 1 :]))
            yield _Paths(columns | {name: values[:, at[axis]]}, shares * beyond[at[axis]])

    def _approaches(
        self, name: str, breaks: Floats, endless: Floats | None
    ) -> Iterator[tuple[Ints, Floats, Floats]]:
        """Bins of one input, a path within each, and the probability beyond its end."""
        grid = self._grids[name]
        if not grid.bins:
            return
        masses, ends = self._network.masses[name][: grid.bins], np.array([0, grid.bins - 1])
        if endless is not None:
            yield ends, np.array([-1e4, 1e4]) * np.abs(grid.edges).max() / _NEARER, endless
        if grid.is_whole or grid.bins < 3:
            return
        if len(breaks):
            at = np.flatnonzero(np.isin(grid.edges[1:-1], breaks))
            beyond = np.minimum(masses.cumsum()[at], masses[::-1].cumsum()[::-1][at + 1])
            at, beyond = at[beyond > FAR_TAIL], beyond[beyond > FAR_TAIL]
            for sign, near in ((-1, at), (1, at + 1)):
                values = grid.edges[at + 1] + sign * 1e-4 * grid.widths[near] * _NEARER
                yield near, values, beyond * (masses[near] > FAR_TAIL**2)
        for end, is_open, sign, power in zip(
            ends, grid.is_open, (1, -1), grid.powers_at_ends(masses), strict=True
        ):
            if not is_open and masses[end] > 0:
                offsets = sign * 1e-4 * grid.widths[end] * _NEARER ** (1 / power)
                yield end[None], grid.edges[::sign][0] + offsets, np.ones(1)

    def moving_paths(self) -> Iterator[_Paths]:
        """Paths to poles that move with two numbers, as that of `X / (X - Y)` does."""
        if len(self._points) < 2:
            return
        joint, everywhere = self._joint, self._at(np.indices(self._joint.shape, sparse=True))
        for change in changes(self._step):
            read = {each.name for tree in change.trees for each in variables_in(tree)}
            if change.peaks or not read.issuperset(self._points):
                continue
            labels = change.labels(everywhere) + np.zeros(joint.shape)
            sides = np.bincount(np.unique(labels.ravel(), return_inverse=True)[1], joint.ravel())
            if (beyond := np.sort(sides)[:-1].sum()) <= FAR_TAIL:
                continue
            for name in self._points:
                axis, bins = self._names.index(name), self._grids[name].bins
                if self._grids[name].is_whole or bins < 2:
                    continue
                before, after = np.arange(bins - 1), np.arange(1, bins)
                shares = np.minimum(joint.take(before, axis), joint.take(after, axis))
                at = (shares * (labels.take(before, axis) != labels.take(after, axis))).nonzero()
                columns, starts = self._at(at), labels[at]
                low, high = columns[name], self._points[name][at[axis] + 1]
                offsets = 1e-4 * (high - low) * _NEARER
                for _ in range(40):
                    middle = (low + high) / 2
                    is_same = change.labels(columns | {name: middle}) == starts
                    low, high = np.where(is_same, middle, low), np.where(is_same, high, middle)
                for values in (low - offsets, high + offsets):
                    yield _Paths(columns | {name: values}, shares[at] / shares[at].sum() * beyond)


def _escaping(tree: Expression, paths: _Paths, middle: float) -> Floats:
    """The weight of the paths on which the tree falls, or rises, too fast to have a variance."""
    if not len(paths.weights):
        return np.zeros(2)
    lows, highs = (
        each + np.zeros((3, len(paths.weights))) for each in _typical(tree, paths.columns)
    )
    sizes = np.array([[-lows, middle - lows], [highs, highs - middle]])
    grows = (sizes[:, :, 1:] > _TOO_FAST * np.abs(sizes[:, :, :-1])) | (sizes[:, :, 1:] == np.inf)
    escapes = grows.all(axis=2).any(axis=1)
    return np.asarray(escapes @ paths.weights)


def _typical(tree: Expression, columns: Columns) -> tuple[Floats, Floats]:
    """A low and a high value of the tree, which may be infinite. A draw gives its quartiles."""
    if isinstance(tree, If):
        holds = value_of(tree.test, columns) > 0
        yes, no = _typical(tree.then, columns), _typical(tree.otherwise, columns)
        return np.where(holds, yes[0], no[0]), np.where(holds, yes[1], no[1])
    if not isinstance(tree, Draw):
        return bounds_of(tree, columns, {})
    law, given = DISTRIBUTIONS[tree.distribution], [_typical(p, columns)[1] for p in tree.arguments]
    if law.is_whole:
        mean = np.prod(np.broadcast_arrays(*given), axis=0)
        return mean, mean
    low, high = (np.where(law.is_valid(*given), law.quantile(p, *given), 0) for p in (0.25, 0.75))
    return low, high
