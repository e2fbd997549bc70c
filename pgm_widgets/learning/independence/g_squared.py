"""The G² statistic of tables split into strata, for PC and for single tests.

G² follows the chi-squared law only where cells are well filled. With one to five rows in a cell it
runs higher, and over many strata that excess alone would reject. Its mean under independence is
known exactly, though, since a cell is hypergeometric given its margins.
"""

import math
from collections.abc import Sequence

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.special import special
from ..counts import x_log_x

_WELL_FILLED, _MOST_IN_THIN_CELL = 10, 36
"""A cell that expects fewer rows than the first is summed over its counts, up to the second."""
_LEAST_EXPECTED = 5
"""The tail of the chi-squared law is trusted where every cell expects this many rows."""
_BATCH_CELLS = 2**14


def g_squared(counts: Floats, starts: Sequence[int] | Ints) -> tuple[Floats, Ints]:
    """For each y, G² and the degrees of freedom of the states that occur in each stratum.

    `counts` has the axes (stratum, x, states of every y), and each y has one of `starts`.
    """
    by_y = counts.sum(axis=1)
    by_x = np.add.reduceat(counts, starts, axis=2)
    strata = by_x.sum(axis=1)
    half = np.add.reduceat(x_log_x(counts).sum(axis=(0, 1)) - x_log_x(by_y).sum(axis=0), starts)
    half += x_log_x(strata).sum(axis=0) - x_log_x(by_x).sum(axis=(0, 1))
    x_free = np.maximum((by_x > 0).sum(axis=1) - 1, 0)
    freedom = (x_free * (np.add.reduceat(by_y > 0, starts, axis=1, dtype=int) - 1)).sum(axis=0)
    return np.maximum(2 * half, 0), freedom


def p_values(statistics: Floats | float, freedom: Ints | float) -> Floats:
    """The chi-squared law's upper tail, or 1 where nothing is free to vary."""
    return np.where(freedom > 0, special.chdtrc(np.maximum(freedom, 1), statistics), 1.0)


def least_p_value(counts: Floats) -> float:
    """For a sparse table, the chance that a shuffle gives just these counts.

    No p-value can be less, but the chi-squared law's is where two rare states meet in one row.
    """
    by_x, by_y, strata = counts.sum(axis=2), counts.sum(axis=1), counts.sum(axis=(1, 2))
    rarest = [np.where(each > 0, each, math.inf).min(axis=1) for each in (by_x, by_y)]
    if (rarest[0] * rarest[1] >= _LEAST_EXPECTED * strata).all():
        return 0.0
    x, y, whole, cells = (special.gammaln(n[n > 1] + 1).sum() for n in (by_x, by_y, strata, counts))
    return min(math.exp(x + y - whole - cells), 1.0)


def mean_by_chance(counts: Floats) -> float:
    """The mean of G² over all shuffles of y within strata. The axes are (stratum, x, y)."""
    by_x, by_y = counts.sum(axis=2), counts.sum(axis=1)
    strata, xs, ys = ((by_x[:, :, None] > 0) & (by_y[:, None, :] > 0)).nonzero()
    a, b, n = by_x[strata, xs], by_y[strata, ys], by_x.sum(axis=1)[strata]
    means = a * b / n
    varies = (a < n) & (b < n)
    thin = np.flatnonzero(varies & (means < _WELL_FILLED))
    full = varies & (means >= _WELL_FILLED)
    half = _excess_by_moments(a[full], b[full], n[full]).sum() - x_log_x(means[thin]).sum()
    for start in range(0, len(thin), _BATCH_CELLS):
        cells = thin[start : start + _BATCH_CELLS]
        half += _mean_x_log_x(a[cells], b[cells], n[cells]).sum()
    return 2 * float(half)


def _excess_by_moments(a: Floats, b: Floats, n: Floats) -> Floats:
    """E[x ln x] - m ln m for a cell with the margins a and b of n rows, by Taylor's series."""
    mean = a * b / n
    variance = mean * (n - a) * (n - b) / (n * (n - 1))
    third = variance * (n - 2 * a) * (n - 2 * b) / (n * (n - 2))
    return variance / (2 * mean) - third / (6 * mean**2) + variance**2 / (4 * mean**3)


def _mean_x_log_x(a: Floats, b: Floats, n: Floats) -> Floats:
    """E[x ln x] for such a cell, with each count's chance found from that of the one before."""
    steps = np.arange(min(_MOST_IN_THIN_CELL, np.minimum(a, b).max()) + 1)[:, None]
    x = np.maximum(a + b - n, 0) + steps
    ratios = np.maximum(a - x, 0) * np.maximum(b - x, 0) / ((x + 1) * (n - a - b + x + 1))
    chances = np.vstack([np.ones(len(a)), ratios[:-1].cumprod(axis=0)])
    return np.asarray((chances * x_log_x(x)).sum(axis=0) / chances.sum(axis=0))
