"""Laying out one number's grid: its atoms, its range, its breaks and its edges."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ....core.arrays import Floats
from ....core.special import special
from .breaks import Marks
from .cells import Piece
from .grid import Curve, Grid, is_same
from .noise import Noise
from .spacing import Spacing, distinct, needs_of, placed

DEPTH = 5.3
"""Tails are followed to this normal score, which is a probability of 6e-8."""
_SCORES = np.linspace(-8, 8, 33)
_MOST_INHERITED = 12


class Sketch(NamedTuple):
    """What is known of the part of a number that is not in atoms, and the range to cover."""

    curve: Curve
    spacing: Spacing
    low: float
    high: float
    powers: tuple[float, ...] = (1.0, 1.0)


class Reach(NamedTuple):
    """The least and greatest value outside atoms, the atoms, and where the density may jump."""

    low: float
    high: float
    atoms: Floats
    jumps: Floats


def reach_of(pieces: Sequence[Piece], is_whole: bool) -> Reach:
    low, high, points = np.inf, -np.inf, [np.empty(0)]
    for _, shape, _ in pieces:
        if isinstance(shape, Noise):
            lows, highs = shape.support()
        else:
            is_flat = (shape.low == shape.high) & (not is_whole)
            points.append(shape.low[is_flat])
            lows, highs = shape.low[~is_flat], shape.high[~is_flat]
        low, high = lows.min(initial=low), highs.max(initial=high)
    atoms = np.unique(np.concatenate(points))
    if len(atoms) > 1:
        atoms = atoms[np.append(True, ~is_same(atoms[1:], atoms[:-1]))]
    return Reach(float(low), float(high), atoms, np.concatenate([each.marked for each in pieces]))


def first_sketch(pieces: Sequence[Piece], weights: Floats, reach: Reach, is_whole: bool) -> Sketch:
    """A sketch from a weighted cloud of values, given the probability of each input cell."""
    values, shares, weights = [], [], np.maximum(weights, 1e-250)
    for cells, shape, _ in pieces:
        if isinstance(shape, Noise):
            scores = _SCORES if len(cells) < 100 else _SCORES[::4]
            values.append(shape.quantiles(scores).ravel())
            heights = np.exp(-(scores**2) / 2)
            shares.append(np.outer(heights / heights.sum(), weights[cells]).ravel())
        else:
            kept = (shape.low < shape.high) | is_whole
            values += [shape.low[kept], shape.high[kept]]
            shares += [(weights[cells] * shape.weights / 2)[kept]] * 2
    cloud, share = np.concatenate(values), np.concatenate(shares)
    order = np.argsort(cloud := cloud.clip(-1e300, 1e300))
    order = order[~np.isnan(cloud[order])]
    cloud, share = cloud[order], share[order] / share[order].sum()
    tails = special.ndtr(_SCORES[:17])
    lower = np.interp(tails, share.cumsum() - share / 2, cloud)
    upper = np.interp(tails[:-1], share[::-1].cumsum() - share[::-1] / 2, cloud[::-1])
    edges = np.maximum.accumulate(np.append(lower, upper[::-1]))
    masses = np.append(np.diff(tails), np.diff(tails)[::-1])
    is_new = np.diff(edges) > 1e-13 * np.abs(edges[1:])
    if is_new.sum() < 2:
        half = max(1e-12 * abs(edges[16]), float(is_whole), 1e-280)
        edges, masses = edges[16] + half * np.array([-1, 0, 1]), np.full(2, 0.5)
    else:
        starts = np.flatnonzero(is_new)
        edges = np.append(edges[starts], edges[-1])
        masses = np.add.reduceat(masses, np.append(0, starts[1:]))
    flags = np.zeros(len(edges), np.intp)
    curve = Curve.through(Grid(edges, flags, flags > 0, np.empty(0)), masses)
    # An end that is nearly reached is taken in, so that nothing lies beyond it.
    span = edges[-1] - edges[0]
    low = reach.low if edges[0] - reach.low < span / 4 else edges[0]
    high = reach.high if reach.high - edges[-1] < span / 4 else edges[-1]
    needs = needs_of(curve, (low > reach.low, high < reach.high), DEPTH)
    return Sketch(curve, Spacing(curve.edges, needs), low, high)


def laid_out(sketch: Sketch, reach: Reach, marks: Marks, count: int, most_listed: int) -> Grid:
    """A grid with all its levels. `most_listed` is 0 unless the number is whole.

    A whole number with no more values than that has a bin for each.
    """
    low, high = max(sketch.low, reach.low), min(sketch.high, reach.high)
    if not low < high:
        low, high = (reach.low, reach.high) if np.isfinite(reach[:2]).all() else sketch[2:4]
    is_open = (bool(low > reach.low), bool(high < reach.high))
    for _, start, end in marks.pins[[0, -1]] if len(marks.pins) else ():
        if start <= high and low <= end:  # A pin at the very end of the range needs its whole bin.
            low, high = min(low, start - (end - start)), max(high, end + (end - start))
    if most_listed:
        grid = _whole(sketch.spacing, low, high, marks.breaks, count, most_listed)
        return replace(grid, is_open=is_open)
    # Insets from the corners blur what is inherited, so one that is near another mark is that mark.
    near = 1e-8 * (high - low)
    jumps = np.unique(reach.jumps[(reach.jumps >= low - near) & (reach.jumps <= high + near)])
    jumps = jumps[np.diff(jumps, prepend=-np.inf) > near]
    known = np.append(marks.breaks, [low, high])
    gaps = np.abs(jumps[: _MOST_INHERITED + 1, None] - known)
    new = jumps[gaps.min(axis=1) > near] if len(jumps) <= _MOST_INHERITED else jumps[:0]
    grid = placed(sketch.spacing, low, high, np.append(marks.breaks, new), marks.pins, count)
    grid.is_break[[0, -1]] = (gaps[:, -2:] <= near).any(axis=0)
    return replace(grid, atoms=reach.atoms, is_open=is_open, powers=sketch.powers)


def _whole(
    spacing: Spacing, low: float, high: float, breaks: Floats, count: int, most: int
) -> Grid:
    low = np.ceil(low - 0.499) - 0.5
    high = max(np.floor(high + 0.499) + 0.5, low + 1)
    if high - low <= most:
        edges = np.arange(low, high + 0.5)
        flags = np.zeros(len(edges), np.intp)
        return Grid(edges, flags, flags > 0, np.empty(0), is_whole=True)
    breaks = np.append(np.rint(breaks) - 0.5, np.rint(breaks) + 0.5)
    grid = placed(spacing, low, high, breaks, np.empty((0, 3)), count)
    return distinct(replace(grid, edges=np.floor(grid.edges) + 0.5, is_whole=True))


def stretched(grid: Grid, reach: Reach) -> Grid:
    """The grid with each closed end moved out to what a finer level of its inputs can reach."""
    if not grid.bins or grid.is_whole:
        return grid
    edges = grid.edges.copy()
    if not grid.is_open[0] and np.isfinite(reach.low):
        edges[0] = min(edges[0], reach.low)
    if not grid.is_open[1] and np.isfinite(reach.high):
        edges[-1] = max(edges[-1], reach.high)
    return replace(grid, edges=edges)
