"""Least squares within groups of rows, on which Gaussian fitting and Gaussian scores both rest.

A numeric node has one regression on its numeric parents for each combination of its discrete
ones. Columns are centred and then factorised, and no covariance is formed, so a spread of a second
survives beside timestamps that span years.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.errors import PGMError
from ...core.messages import say

_DIGITS = 10
"""Coefficients are rounded to this many places of the noise's standard deviation."""


class Centred(NamedTuple):
    """Rows about their `means`, each times the root of its weight, and their `total` weight.

    What is left of a column is only rounding if its length is at most the column's `rounding`.
    """

    rows: Floats
    means: Floats
    total: float
    rounding: Floats


def centred(values: Floats, weights: Floats) -> Centred:
    """Centre a matrix that has a row for each case."""
    total = float(weights.sum())
    # Taken about one of the rows, a constant column is exactly zero.
    rows = values - values[0]
    shift = weights @ rows / total
    rows -= shift
    rows *= np.sqrt(weights)[:, None]
    means, lengths = values[0] + shift, np.sqrt(np.einsum("ij,ij->j", rows, rows))
    return Centred(rows, means, total, 1e-12 * lengths + 1e-15 * math.sqrt(total) * np.abs(means))


def groups_of(cells: Ints) -> Iterator[tuple[int, Ints]]:
    """Each cell that occurs, with its rows."""
    order = np.argsort(cells, kind="stable")
    distinct, starts = np.unique(cells[order], return_index=True)
    return zip(distinct.tolist(), np.split(order, starts[1:]), strict=False)


def least_sd(values: Floats) -> float:
    """The spread given to rows that show none: that of rounding to the column's finest step."""
    distinct = np.unique(values)
    span = float(distinct[-1] - distinct[0])
    return min(max(float(np.diff(distinct).min()) / math.sqrt(12), 1e-9 * span), 0.01 * span)


def check_varies(name: str, values: Floats) -> None:
    """Refuse a column from which no variance can be had."""
    if len(values) < 2 or values.min() == values.max():
        raise PGMError(
            say(
                "constant_column",
                "The data have fewer than two different values of {variable}, so no Gaussian fits "
                "it. Leave it out, or let it have states.",
                variable=name,
            )
        )


def too_few_rows(name: str, total: float, slopes: int) -> PGMError:
    return PGMError(
        say(
            "too_few_rows",
            "A Gaussian for {variable} needs at least {least} rows, and the data have {rows:g}. "
            "Weights count as numbers of rows.",
            variable=name,
            least=slopes + 2,
            rows=total,
        )
    )


def has_enough(total: Floats | float, slopes: Ints | int) -> np.ndarray:
    """Whether so many rows leave one to spare for the variance, after the mean and the slopes."""
    return np.asarray(total >= slopes + 2 - 1e-9)


class Regression(NamedTuple):
    """constant + slopes @ parents + Normal(0, sd). The sd is 0 where the rows fit exactly."""

    constant: float
    slopes: Floats
    sd: float
    is_collinear: bool


def regression(group: Centred, *, unbiased: bool = True) -> Regression:
    """The last column on the others, with the unbiased variance or else the likeliest.

    Where parents are collinear, it takes the least slopes that fit, whatever their order.
    """
    scales = np.where(group.rounding > 0, group.rounding, 1.0)[:-1]
    parents, child = group.rows[:, :-1] / scales, group.rows[:, -1]
    left, strengths, right = np.linalg.svd(parents, full_matrices=False)
    rank = int(np.count_nonzero(strengths > 1))
    along = child @ left[:, :rank]
    slopes = (along / strengths[:rank]) @ right[:rank] / scales
    residual = float(np.linalg.norm(child - left[:, :rank] @ along))
    spare = group.total - (rank + 1) * unbiased
    sd = residual / math.sqrt(spare) if residual > group.rounding[-1] else 0.0
    spreads = np.linalg.norm(group.rows, axis=0) / math.sqrt(group.total)
    unit = sd or float(spreads[-1])
    slopes = np.array(
        [rounded(b, unit / s) if s else 0.0 for b, s in zip(slopes, spreads, strict=False)]
    )
    # From the rounded slopes, or a parent far from zero would magnify their rounding.
    constant = rounded(group.means[-1] - slopes @ group.means[:-1], unit)
    return Regression(constant, slopes, rounded(sd, sd), rank < len(slopes))


def rounded(value: float, unit: float) -> float:
    """A number without the digits that are far below `unit`."""
    places = _DIGITS - math.floor(math.log10(unit)) if unit else 400
    return round(float(value), places) + 0.0
