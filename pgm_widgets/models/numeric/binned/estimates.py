"""From the posteriors at three levels to one answer, and its error.

The error of binning falls to a quarter when the bins are halved. So two levels give a far better
answer than either (Richardson extrapolation), and three levels give two such answers. How far
those differ is the estimate of the error. It is made larger where the levels do not behave so.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ....core.arrays import Floats
from .grid import Curve, Grid

MOMENT_ERROR = 0.005
"""The most that a mean or a standard deviation may be out, in standard deviations."""
PROBABILITY_ERROR, RELATIVE_ERROR, LEAST_PROBABILITY = 0.002, 0.05, 1e-6
_ROUNDING = 1e-10
_MOST_SPELT_OUT = 20_000


def allowed(probability: Any) -> Any:
    """How far out a probability may be."""
    smaller = np.maximum(np.minimum(probability, 1 - probability), LEAST_PROBABILITY)
    return np.minimum(RELATIVE_ERROR * smaller, PROBABILITY_ERROR)


def error_of(coarse: Any, middle: Any, fine: Any) -> Any:
    """The error that is left in a value that is extrapolated from three levels."""
    first, second = np.subtract(middle, coarse), np.subtract(fine, middle)
    ratio = first / second
    is_regular = (ratio > 3) & (ratio < 5.5)
    is_slow = (ratio > 0) & (ratio < 1.9)
    gap = np.abs(4 * second - first) / 3
    return gap * np.where(is_regular, 0.5, 1 + is_slow) + np.abs(second) * np.where(
        is_regular, 0.1, 0.35
    )


def _factors(middle: Floats, fine: Floats) -> Floats:
    """What to multiply the finer probabilities by. Extrapolating their logs keeps them positive."""
    ratios = fine / middle
    return np.asarray(np.cbrt(np.where(np.isnan(ratios), 1, ratios).clip(1 / 8, 8)))


def _probability_errors(levels: Sequence[Floats]) -> Floats:
    """Small probabilities are compared by their ratios, and ones near zero as they are."""
    by_ratio = levels[2] * np.expm1(error_of(*[np.log(each) for each in levels]))
    errors = np.where((by_ratio < 0.5 * levels[2]) & (levels[2] < 0.1), by_ratio, error_of(*levels))
    return np.asarray(errors + _floor(levels, allowed(levels[2])))


def _floor(levels: Any, most: Any) -> Any:
    """Levels can agree by luck. So no error is put far below both their spread and its limit."""
    return np.minimum(0.1 * most, 30 * np.ptp(levels, axis=0) + 1e-5 * most)


def table_estimate(levels: Sequence[Floats], doubt: float) -> tuple[Floats, Floats]:
    """Probabilities, and the error of each. `doubt` is an error from other causes."""
    values = levels[2] * _factors(levels[1], levels[2])
    values /= values.sum()
    errors = _probability_errors(levels)
    # The likeliest is what the others leave.
    errors.flat[values.argmax()] = 0
    errors.flat[values.argmax()] = errors.sum()
    return values, errors + doubt + _ROUNDING


class Estimate(NamedTuple):
    """A number's posterior, as cells that rise and do not overlap.

    Attributes:
        moment_error: That of the mean and the standard deviation, in standard deviations.
        knots: Rising values, which cut the axis into parts.
        errors: The error of the cdf in each part.
        has_tails: Whether small tail probabilities have their accuracy in every part.
    """

    weights: Floats
    lows: Floats
    highs: Floats
    mean: float
    sd: float
    moment_error: float
    knots: Floats
    errors: Floats
    has_tails: bool

    @property
    def cdf_error(self) -> float:
        return float(self.errors.max())


def number_estimate(grids: Sequence[Grid], levels: Sequence[Floats], doubt: float) -> Estimate:
    """`levels` has the posterior over each of the grids. `doubt` is an error from other causes."""
    coarse, middle, fine = grids
    factors = _factors(levels[1], middle.gathered(fine, levels[2]))
    masses = levels[2] * factors[middle.owners(fine)]
    masses /= masses.sum()

    on_coarse = [coarse.gathered(g, each) for g, each in zip(grids, levels, strict=True)]
    lows, highs = coarse.ranges()
    order = np.lexsort((highs, lows))
    below = [each[order].cumsum()[:-1] for each in on_coarse]
    above = [each[order[::-1]].cumsum()[-2::-1][: len(order) - 1] for each in on_coarse]
    tails = [np.where(below[2] < 0.5, b, a) for b, a in zip(below, above, strict=True)]
    at_knots = np.concatenate([[0], _probability_errors(tails), [0]])
    tail = np.concatenate([[0], tails[2], [0]])
    knots, curve = lows[order][1:], None
    errors = np.maximum(at_knots[:-1], at_knots[1:])
    if fine.bins:
        # Within a coarse bin, judge by how well the middle level foretells the fine one.
        curve = Curve.through(fine, masses, 8)
        own = masses[: fine.bins].copy()
        own[fine.pinned] = 0
        guess = Curve.through(middle, middle.gathered(fine, masses)).on(fine.edges)
        cuts = np.maximum(np.abs(guess - own) / 2, _spike_errors(fine, own))
        moved = np.abs(masses - levels[2])[: fine.bins] / 2
        inner = np.zeros(coarse.size)
        np.maximum.at(inner, coarse.owners(fine)[: fine.bins], cuts + moved)
        errors = errors + inner[order]
        knots, errors, tail = _tapered(coarse, fine, masses, knots, errors, tail)
    else:
        tail = np.minimum(tail[:-1], tail[1:]) if len(errors) < 3 else _inner_tails(tail)
    errors = errors + doubt + _ROUNDING

    moments = np.array([_moments(g, each) for g, each in zip(grids, levels, strict=True)])
    (mean, sd, _), far = moments[2] + (moments[2] - moments[1]) / 3, moments[2, 2]
    moment_error = 0.0 if not moments[:, 1].any() else math.inf
    if moments[:, 1].all():
        sd = moments[2, 1] * np.cbrt(moments[2, 1] / moments[1, 1])
        worst = max(error_of(*moments[:, 0]) / sd, error_of(*np.log(moments[:, 1])))
        worst += _floor(moments[:, :2] / sd, MOMENT_ERROR).max()
        moment_error = float(worst + far + 3 * doubt + 1e-15 * abs(mean) / sd + _ROUNDING)
        moment_error = moment_error if math.isfinite(moment_error) else math.inf
    weights, ends, grain = _cells(fine, masses, curve)
    errors += grain
    has_tails = bool((errors <= allowed(tail)).all())
    return Estimate(
        weights, ends[0], ends[1], float(mean), float(sd), moment_error, knots, errors, has_tails
    )


def _spike_errors(grid: Grid, masses: Floats) -> Floats:
    """How far the cdf may be out within each bin that stands above the bins on both sides.

    A pole of the density, as `X ** 3` has at 0, looks the same at every level, so comparing levels
    misses how unevenly it fills its bin. A side that is a break is taken to be like the other.
    """
    if grid.is_whole:
        return np.zeros(grid.bins)
    heights, stretches = masses / grid.widths, grid.is_break[:-1].cumsum()
    # The pole may lie at an edge, and so raise the next bin too.
    near = (np.arange(grid.bins) + np.array([[[-1], [-2]], [[1], [2]]])).clip(0, grid.bins - 1)
    drops = np.where(stretches[near] == stretches, 1 - heights[near] / heights, 0)
    left, right = np.nan_to_num(drops.max(axis=1).clip(0, 1))
    is_first, is_last = np.append(True, grid.is_break[1:-1]), np.append(grid.is_break[1:-1], True)
    both = np.where(is_first, right, left) * np.where(is_last, left, right)
    return np.asarray(
        masses * both**1.5
    )  # This covers any power law, and is tiny at a smooth peak.


def _inner_tails(tail: Floats) -> Floats:
    """The smaller tail at either end of each part, leaving out the zeros at the very ends."""
    ends = np.concatenate([tail[1:2], tail[1:-1], tail[-2:-1]])
    return np.asarray(np.minimum(ends[:-1], ends[1:]))


def _tapered(
    coarse: Grid, fine: Grid, masses: Floats, knots: Floats, errors: Floats, tail: Floats
) -> tuple[Floats, Floats, Floats]:
    """Errors for each fine cell: within a coarse bin they shrink as the tail does."""
    lows, highs = fine.ranges()
    order = np.lexsort((highs, lows))
    parts = knots.searchsorted(lows[order], "right")
    own = masses[order]
    larger = np.minimum(own.cumsum(), own[::-1].cumsum()[::-1])
    whole = np.maximum(tail[:-1], tail[1:])[parts]
    shares = np.where(whole > 0, np.minimum(1.5 * larger / whole, 1), 1)
    return lows[order][1:], errors[parts] * shares, np.maximum(larger - own, 0)


def _moments(grid: Grid, masses: Floats) -> tuple[float, float, float]:
    """The mean, the standard deviation, and the share of the variance that lies at the far ends.

    Those ends are cut short, so a variance that rests on them is not known.
    """
    lows, highs = grid.ranges()
    is_point = lows == highs
    centres, weights, widths = lows[is_point], masses[is_point], np.zeros(is_point.sum())
    if not is_point.all():
        curve = Curve.through(grid, masses, 8)
        wide = (~is_point[: grid.bins]).repeat(8)
        own = np.diff(curve.edges)
        centres = np.append(centres, (curve.edges[:-1] + own / 2)[wide])
        weights, widths = np.append(weights, curve.masses[wide]), np.append(widths, own[wide])
    kept = weights > 0
    centres, weights, widths = centres[kept], weights[kept] / weights.sum(), widths[kept]
    offsets = centres - (anchor := centres[weights.argmax()])
    shift = weights @ offsets
    if not (scale := (np.abs(offsets) + widths).max()):
        return anchor, 0.0, 0.0
    squares = weights * (((offsets - shift) / scale) ** 2 + (widths / scale) ** 2 / 12)
    variance = squares.sum()
    if grid.is_whole:
        variance -= weights[widths > 0].sum() / 12 / scale**2
    order = np.argsort(centres)
    outer = np.minimum(weights[order].cumsum(), weights[order[::-1]].cumsum()[::-1])
    is_far = outer < 1e-13 * bool(grid.bins)
    if any(grid.is_open):
        is_wide = widths[order] > 0
        is_far |= is_wide & (centres[order] < grid.edges[1]) & grid.is_open[0]
        is_far |= is_wide & (centres[order] > grid.edges[-2]) & grid.is_open[1]
    far = squares[order][is_far].sum() / variance
    return anchor + shift, scale * np.sqrt(variance), far


def _cells(grid: Grid, masses: Floats, curve: Curve | None) -> tuple[Floats, Floats, float]:
    """Narrow bins and point masses in order, and the error of not spelling out a whole number."""
    points, weights = grid.atoms, masses[grid.bins :]
    if curve is None:
        return weights, np.array([points, points]), 0.0
    edges, grain = curve.edges, 0.0
    if grid.is_whole:
        below, above = curve.tails()
        held = edges[(below > 1e-16) & (above > 1e-16)]
        low, high = max(held.min(initial=edges[-1]) - 1, edges[0]), held.max(initial=edges[0]) + 1
        if 0 < (high := min(high, edges[-1])) - low <= _MOST_SPELT_OUT:
            edges = np.arange(np.floor(low - 0.5) + 0.5, high + 1)
            return curve.on(edges), np.array([edges[:-1] + 0.5] * 2), 0.0
        return _partly_spelt(curve)
    points, weights = np.append(points, grid.pins), np.append(weights, masses[grid.pinned])
    inner = points[(edges[0] < points) & (points < edges[-1])]
    own = curve.on(edges := np.union1d(edges, inner)) if len(inner) else curve.masses
    ends = np.array([np.append(edges[:-1], points), np.append(edges[1:], points)])
    order = np.lexsort(ends[::-1])
    return np.append(own, weights)[order], ends[:, order], grain


def _partly_spelt(curve: Curve) -> tuple[Floats, Floats, float]:
    """A whole number with very many values: the likeliest as point masses, and the rest in bins."""
    heights = np.nan_to_num(curve.masses / np.diff(curve.edges))
    peak = np.floor(curve.edges[heights.argmax()]) + 0.5
    units = peak + np.arange(-_MOST_SPELT_OUT // 2, _MOST_SPELT_OUT // 2)
    units = units[(curve.edges[0] <= units) & (units <= curve.edges[-1])]
    # Further out, the value k is spread over (k - 1, k], so that the cdf is right at integers.
    edges = np.union1d(np.floor(curve.edges) + 0.5, units)
    weights, widths = curve.on(edges), np.diff(edges)
    ends = np.array([np.where(widths == 1, edges[1:], edges[:-1]), edges[1:]]) - 0.5
    return weights, ends, 0.0


def bias_of(grids: Sequence[Grid], levels: Sequence[Floats]) -> float:
    """How far the finest level's own cdf may be out. A discrete variable has no grids."""
    if grids:
        pairs = zip(grids, levels, strict=True)
        levels = [grids[0].gathered(grid, each).cumsum() for grid, each in pairs]
    return float((np.abs(levels[2] - levels[1]) / 3 + error_of(*levels)).max())
