"""The F test of whether some columns improve a regression.

Its p-value needs Normal noise. With long tails, as incomes have, one row that is extreme in two
columns passes for a dependence. Such a test is made again on the Normal scores of the residuals
(van der Waerden), and the weaker result stands.
"""

import math
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats
from ...core.special import special
from ..parameters.regression import centred

LONG_TAIL = 2
"""A tail is long if the skew or the kurtosis passes the Normal's by this many standard errors."""


class FTest(NamedTuple):
    """One test. `spare_rows` are those left after the fit, by which its power is judged.

    It has no `freedom` if the known columns give the last one (`is_explained`) or the middle
    ones (`adds_nothing`), or if no row is spare.
    """

    f: float
    freedom: int
    spare_rows: float
    p_value: float
    is_explained: bool = False
    adds_nothing: bool = False


def f_test(values: Floats, weights: Floats, known: int) -> FTest:
    """Whether the middle columns improve the regression of the last on the first `known`."""
    group = centred(values, weights)
    # In these units, whatever is no longer than 1 is only rounding.
    columns = group.rows / np.where(group.rounding > 0, group.rounding, 1.0)
    few, many = _axes(columns[:, :known]), _axes(columns[:, :-1])
    freedom, left = many.shape[1] - few.shape[1], group.total - many.shape[1] - 1
    residuals = _without(few, columns[:, -1])
    squares = float(residuals @ residuals)
    if freedom < 1 or left < 1 or squares <= 1:
        return FTest(0.0, 0, max(left, 0), 1.0, squares <= 1, freedom < 1)

    after = _without(many, residuals)
    rest, spare = float(after @ after), left
    f = max(squares - rest, 0) / freedom / (rest / left) if rest > 1 else math.inf
    # The F test holds if either side is Normal.
    if _has_long_tail(residuals, weights) and any(
        _has_long_tail(_without(few, column), weights) for column in columns[:, known:-1].T
    ):
        scores = _normal_scores(residuals, weights)
        shown = float(np.square(_without(few, scores) @ many).sum())
        # Scores of untied rows have a variance of 1. Ties have less to show, and so less power.
        f = min(f, shown / freedom / ((group.total - shown) / left))
        spare *= float(scores @ scores) / group.total
    return FTest(f, freedom, spare, float(special.fdtrc(freedom, left, f)))


def _axes(columns: Floats) -> Floats:
    """Unit vectors at right angles that span the columns."""
    axes, lengths, _ = np.linalg.svd(columns, full_matrices=False)
    return np.asarray(axes[:, lengths > 1])


def _without(axes: Floats, column: Floats) -> Floats:
    return np.asarray(column - axes @ (column @ axes))


def _standardised(column: Floats, weights: Floats) -> Floats:
    """A centred column's own values, without the roots of the weights and with a variance of 1."""
    return np.asarray(column * np.sqrt(weights.sum() / (column @ column) / weights))


def _has_long_tail(column: Floats, weights: Floats) -> bool:
    if column @ column <= 1:
        return False
    values, rows = _standardised(column, weights), weights.sum()
    cubes = weights * values * values * values / rows
    skew, kurtosis = abs(cubes.sum()), cubes @ values - 3
    return bool(max(skew / math.sqrt(6), kurtosis / math.sqrt(24)) > LONG_TAIL / math.sqrt(rows))


def _normal_scores(column: Floats, weights: Floats) -> Floats:
    """The centred column with each value replaced by the Normal's mean over its ranks."""
    ranks = np.unique(_standardised(column, weights).round(9), return_inverse=True)[1]
    counts = np.bincount(ranks, weights)
    edges = special.ndtri(np.append(0, counts.cumsum()) / counts.sum())
    means = -np.diff(np.exp(-edges * edges / 2)) / math.sqrt(2 * math.pi) * counts.sum() / counts
    return np.asarray(means[ranks] * np.sqrt(weights))
