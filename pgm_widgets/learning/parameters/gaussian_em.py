"""EM for linear Gaussian nodes whose numeric parents have gaps (Little and Rubin, 2002).

A row's density is a sum of squared residuals, one for each node. So its gaps are Gaussian. Their
means solve a small least-squares problem, whose triangular factor gives their covariance. Each node
is then regressed on the filled rows, with further rows that stand for that covariance.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...core.arrays import Bools, Floats, Ints
from ...core.progress import Interruptible
from .regression import Regression, centred, groups_of, regression

_BLOCK_CELLS = 2**21


class Lines(NamedTuple):
    """One node's regressions.

    Attributes:
        columns: The places of its numeric parents in the table, and last its own.
        cells: For each row, the combination of its discrete parents, or -1 if the row shows neither
            the node nor any below it.
        lines: One for each combination.
        own: The combinations that are fitted to their own rows.
        thin: Those with too few, which take the line through all rows. A kept node has neither.
        least_sd: If a line fits its complete rows exactly, the spread below which EM puts no line.
    """

    columns: Ints
    cells: Ints
    lines: Sequence[Regression]
    own: Sequence[int] = ()
    thin: Sequence[int] = ()
    least_sd: float = 0.0


class Climb(NamedTuple):
    """The fitted nodes and their log-likelihood, and how the run went."""

    nodes: Sequence[Lines]
    log_likelihood: float
    history: Sequence[float]
    ending: str


class _Expected(NamedTuple):
    """The filled table, and by node and combination, rows whose squares sum to a covariance."""

    values: Floats
    spreads: list[dict[int, list[Floats]]]
    log_likelihood: float


def climbed(
    nodes: Sequence[Lines], values: Floats, weights: Floats, max_iterations: int, least_gain: float
) -> Climb:
    """Go from these lines to the likeliest. Their variances are then made unbiased.

    `values` has NaN for gaps. Its first columns are the nodes, in order, and any others have no
    gaps where they are read.
    """
    expected, ending = _expected(nodes, values, weights), "limit"
    history = [expected.log_likelihood]
    with Interruptible("EM") as bar:
        while len(history) <= max_iterations and ending == "limit":
            nodes = _refitted(nodes, expected, weights, unbiased=False)
            expected = _expected(nodes, values, weights)
            history.append(expected.log_likelihood)
            ending = "converged" if abs(history[-1] - history[-2]) < least_gain else "limit"
            bar.update()
    nodes = _refitted(nodes, expected, weights, unbiased=True)
    total = _expected(nodes, values, weights).log_likelihood
    return Climb(nodes, total, history, "interrupted" if bar.interrupted else ending)


def _expected(nodes: Sequence[Lines], values: Floats, weights: Floats) -> _Expected:
    count = len(nodes)
    is_read = np.column_stack([node.cells >= 0 for node in nodes])
    is_gap = np.isnan(values[:, :count]) & is_read
    # Gaps start at a value of their column, so that a number far from zero keeps its digits.
    firsts = values[np.isnan(values).argmin(axis=0), np.arange(values.shape[1])]
    filled = np.nan_to_num(np.where(np.isnan(values), firsts, values))
    residuals, logs, scaled = np.empty(is_gap.shape), np.zeros(len(values)), []
    for at, (columns, cells, lines, *_) in enumerate(nodes):
        sds = np.array([line.sd for line in lines])
        factors = np.array([[*-line.slopes, 1] for line in lines]) / sds[:, None]
        shifts = np.array([line.constant for line in lines]) / sds
        own = np.einsum("ij,ij->i", factors[cells], filled[:, columns]) - shifts[cells]
        residuals[:, at] = own * is_read[:, at]
        logs -= np.log(sds * math.sqrt(2 * math.pi))[cells] * is_read[:, at]
        scaled.append(np.zeros((len(lines) + 1, values.shape[1])))  # The last row is for cell -1.
        scaled[-1][:-1, columns] = factors
    spreads: list[dict[int, list[Floats]]] = [{} for _ in nodes]
    for rows, gaps in _alike(is_gap):
        pairs = zip(nodes, scaled, strict=True)
        slopes = np.stack([each[node.cells[rows, None], gaps] for node, each in pairs], axis=1)
        basis, triangle = np.linalg.qr(slopes)
        roots, along = np.linalg.inv(triangle), basis.mT @ residuals[rows, :, None]
        filled[rows[:, None], gaps] -= (roots @ along)[..., 0]
        residuals[rows] -= (basis @ along)[..., 0]
        sizes = np.abs(np.diagonal(roots, axis1=1, axis2=2))
        logs[rows] += np.log(sizes * math.sqrt(2 * math.pi)).sum(axis=1)
        roots *= np.sqrt(weights[rows, None, None])
        for node, found in zip(nodes, spreads, strict=True):
            is_own = gaps[:, :, None] == node.columns
            chosen = np.flatnonzero(is_own.any(axis=(1, 2)) & (node.cells[rows] >= 0))
            loadings = roots[chosen].mT @ is_own[chosen]
            for cell, own in groups_of(node.cells[rows[chosen]]):
                flat = loadings[own].reshape(-1, len(node.columns))
                found.setdefault(cell, []).append(np.asarray(np.linalg.qr(flat, mode="r")))
    return _Expected(filled, spreads, float(weights @ (logs - (residuals**2).sum(axis=1) / 2)))


def _alike(is_gap: Bools) -> Iterator[tuple[Ints, Ints]]:
    """Blocks of rows that have equally many gaps, with the columns of those gaps."""
    for count, rows in groups_of(is_gap.sum(axis=1)):
        size = max(_BLOCK_CELLS // (is_gap.shape[1] * max(count, 1)), 1)
        for block in np.split(rows, range(size, len(rows), size)) if count else ():
            yield block, is_gap[block].nonzero()[1].reshape(-1, count)


def _refitted(
    nodes: Sequence[Lines], expected: _Expected, weights: Floats, *, unbiased: bool
) -> list[Lines]:
    def line(node: Lines, rows: Ints, spreads: Sequence[Floats]) -> Regression:
        group = centred(expected.values[rows[:, None], node.columns], weights[rows])
        group = group._replace(rows=np.vstack([group.rows, *spreads]))
        found = regression(group, unbiased=unbiased)
        return found._replace(sd=max(found.sd, node.least_sd))

    fitted = []
    for node, spreads in zip(nodes, expected.spreads, strict=True):
        groups = dict(groups_of(node.cells))
        new = {cell: line(node, groups[cell], spreads.get(cell, [])) for cell in node.own}
        if node.thin:
            every = [each for own in spreads.values() for each in own]
            new |= dict.fromkeys(node.thin, line(node, np.flatnonzero(node.cells >= 0), every))
        # The complete rows may not settle a slope that the filled ones seem to.
        lines = [
            new[cell]._replace(is_collinear=old.is_collinear) if cell in new else old
            for cell, old in enumerate(node.lines)
        ]
        fitted.append(node._replace(lines=lines))
    return fitted
