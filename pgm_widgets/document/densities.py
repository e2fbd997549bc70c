"""A number's distribution as a card shows it, and the axis that it is drawn on.

A `Density` does not depend on any axis. So while a value is dragged, new densities are drawn on
the old axes, which stay still. The page has a twin of `density_of`, for Gaussian mixtures.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..core.display import format_measure
from ..core.distribution import Distribution
from ..core.errors import PGMError
from ..core.evidence import Finding
from ..core.ranges import Between, OneOf
from ..models.node_answers import Density

CURVE_CELLS = 48
CURVE_TAIL = 0.0005
"""The probability that is left undrawn on each side."""
PRIOR_SCALE = 0.7
"""The height of a prior, as a share of that of the posterior in front of it."""
LEAST_PRIOR_CELLS = 8
"""A prior is left undrawn on an axis that spans fewer of its cells, which would show no shape."""
_SLIVER = 0.05
_AXIS_LETTERS = 21
MOST_STEMS = 100
"""More point masses than this are drawn as a curve."""


@dataclass(frozen=True)
class NumberAxis:
    """`step` is what a click rounds to, and `ticks` has each marked value with its label."""

    low: float
    high: float
    step: float
    ticks: list[tuple[float, str]]


def density_of(distribution: Distribution) -> Density:
    """The mean, the 90% interval and the outline of a distribution."""
    low, median, high = distribution.quantile([0.05, 0.5, 0.95])
    try:
        mean, mean_error = distribution.mean(), distribution.error * distribution.std()
    except PGMError:
        mean, mean_error = None, 0.0
    distribution = distribution.outline
    start, stop = distribution.quantile([CURVE_TAIL, 1 - CURVE_TAIL])
    if width := high - low:  # A long tail must not squeeze the rest into a corner.
        start, stop = max(start, low - width), min(stop, high + width)
    masses = distribution.point_masses
    points = [(at, mass) for at, mass in masses.items() if start <= at <= stop]
    is_whole = len(points) > 1 and all(at % 1 == 0 for at, _ in points)
    is_whole &= sum(masses.values()) > 1 - CURVE_TAIL
    edges = np.linspace(start, stop, CURVE_CELLS + 1)
    reached = distribution.cdf(edges)
    if len(points) > MOST_STEMS:
        # Taken as they are, some cells would hold one point more than their neighbours.
        values = [at for at, _ in points]
        reached, masses, points = np.interp(edges, values, distribution.cdf(values)), {}, []
    spread = 1 - sum(masses.values())
    tallest = max([spread, *masses.values()])
    heights = np.empty(0)
    if spread > CURVE_TAIL and start < stop:
        for at, mass in points:
            reached -= mass * (edges >= at)
        cells = np.diff(reached).clip(0)
        heights = cells / (cells.max() or 1) * spread / tallest
    return Density(
        mean=mean,
        median=float(median),
        low=float(low),
        high=float(high),
        start=float(start),
        stop=float(stop),
        heights=heights.round(3).tolist(),
        stems=[(at, mass / tallest) for at, mass in points],
        is_whole=is_whole,
        mean_error=mean_error,
    )


def axis_of(
    prior: Density | None, posterior: Density | None, finding: Finding | None = None
) -> NumberAxis | None:
    """The prior's axis, widened only if the posterior or the finding would fall off it.

    Where a prior's long tail would leave the posterior a sliver, it is the posterior's axis.
    """
    if (base := prior or posterior) is None:
        return None
    if posterior and finding is None and _is_squeezed(posterior, base):
        base = posterior
    low, high = base.start, base.stop
    if posterior and not all(low <= each <= high for each in _visible(posterior)):
        low, high = min(low, posterior.start), max(high, posterior.stop)
    stated = numbers_in(finding)
    low, high = min([low, *stated]), max([high, *stated])
    is_whole = base.is_whole
    is_flat = high - low <= 1e-12 * abs(high)
    margin = (abs(high) / 2 or 1) if is_flat else 0.04 * (high - low)
    low, high = low - margin, high + margin
    step = max(_round_above((high - low) / 250), is_whole)
    for most in 6, 4, 3:
        ticks = _ticks(low, high, most, is_whole)
        if sum(len(label) + 1 for _, label in ticks) <= _AXIS_LETTERS:
            break
    return NumberAxis(low, high, step, ticks)


def _is_squeezed(posterior: Density, prior: Density) -> bool:
    sliver = _SLIVER * (prior.stop - prior.start)
    has_long_tail = min(prior.median - prior.start, prior.stop - prior.median) < sliver
    return has_long_tail and bool(posterior.heights) and 0 < posterior.high - posterior.low < sliver


def _visible(density: Density) -> list[float]:
    """Values that span the 90% interval, and all of the drawing that is high enough to be seen."""
    cell = (density.stop - density.start) / CURVE_CELLS
    curve = [(density.start + (at + 0.5) * cell, high) for at, high in enumerate(density.heights)]
    return [density.low, density.high, *(x for x, high in [*curve, *density.stems] if high > 0.03)]


def numbers_in(finding: Finding | None) -> list[float]:
    """The finite numbers that a finding on a numeric node names."""
    if isinstance(finding, Between | OneOf):
        return [each for each in finding.arguments if each is not None]
    return [finding] if isinstance(finding, float) else []


def _ticks(low: float, high: float, most: int, is_whole: bool) -> list[tuple[float, str]]:
    gap = max(_round_above((high - low) / most), is_whole)
    values = [gap * at for at in range(math.ceil(low / gap), math.floor(high / gap) + 1)]
    return [(value, format_measure(value, gap)) for value in values]


def _round_above(size: float) -> float:
    """The least of 1, 2 and 5 times a power of ten that is at least this size."""
    power = math.floor(math.log10(size))
    return next(x for digit in (1, 2, 5, 10) if (x := float(f"{digit}e{power}")) >= size)
