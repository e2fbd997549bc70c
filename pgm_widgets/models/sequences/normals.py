"""Normal emissions as plain arrays: their densities, their best fit, and where to start from.

A step may lack some of its numbers. Its density is then that of the rest, and fitting fills in
what each state expects there (Ghahramani and Jordan, 1994).
"""

import math
import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...core.arrays import Bools, Floats, Ints, log

BLOCK_CELLS = 2**15


class NormalTables(NamedTuple):
    """`covariances` has a matrix for each state or, if they are diagonal, a row of variances."""

    start: Floats
    transition: Floats
    means: Floats
    covariances: Floats

    @property
    def is_full(self) -> bool:
        return self.covariances.ndim == 3

    def reordered(self, states: Ints) -> "NormalTables":
        moves = self.transition[np.ix_(states, states)]
        return NormalTables(self.start[states], moves, self.means[states], self.covariances[states])


class Measurements:
    """Steps of numbers, in groups that lack the same dimensions. Whole gaps are in no group."""

    def __init__(self, values: Floats) -> None:
        self.values, self.seen = values, ~np.isnan(values)
        self.groups: list[tuple[Ints | slice, Bools, Floats]] = []
        """Each group's steps, the dimensions that they have, and a row for each of those."""
        if self.seen.all():
            self.groups.append((slice(None), np.ones(values.shape[1], bool), values.T.copy()))
            return
        order = np.lexsort(self.seen.T)
        changes = np.flatnonzero(np.diff(self.seen[order], axis=0).any(axis=1))
        for steps in np.split(order, changes + 1):
            if (has := self.seen[steps[0]]).any():
                self.groups.append((steps, has, values[np.ix_(steps, has)].T.copy()))

    def logs(self, tables: NormalTables) -> tuple[Floats, Floats, Floats]:
        """The chain's scores: the last has each step's log density under each state."""
        scores = np.zeros((len(tables.start), len(self.values)))
        for steps, has, rows in self.groups:
            if tables.is_full:
                roots = np.linalg.cholesky(tables.covariances[:, has][:, :, has])
                whiten, widths = np.linalg.inv(roots), np.diagonal(roots, axis1=1, axis2=2)
            else:
                widths = np.sqrt(tables.covariances[:, has])
            halves = -0.5 / (np.ones_like(widths) if tables.is_full else widths**2)[:, None]
            peaks = -np.log(widths * math.sqrt(2 * math.pi)).sum(axis=1, keepdims=True)
            squares = scores if isinstance(steps, slice) else np.empty((len(scores), len(steps)))
            for block, apart in _differences(rows, tables.means[:, has]):
                apart = whiten @ apart if tables.is_full else apart
                np.matmul(halves, np.square(apart, out=apart), out=squares[:, None, block])
            squares += peaks
            scores[:, steps] = squares
        return log(tables.start), log(tables.transition), scores.T

    def fitted(self, tables: NormalTables, beliefs: Floats, keep_means: bool) -> list[Floats]:
        """The most likely means and covariances. A state with no weight keeps its own."""
        means, old = tables.means, tables.covariances
        # Sums are taken about the old means, so that large values do not swamp small spreads.
        weight, first, second = np.zeros(means.shape), np.zeros(means.shape), np.zeros(old.shape)
        for steps, has, rows in self.groups:
            shares = np.ascontiguousarray(beliefs[steps].T)
            total, fills = shares.sum(axis=1, keepdims=True), tables.is_full and not has.all()
            covered = slice(None) if tables.is_full else has
            weight[:, covered] += total
            if fills:
                slopes = np.linalg.solve(old[:, has][:, :, has], old[:, has]).mT
                second += total[:, :, None] * (old - slopes @ old[:, has])
            for block, apart in _differences(rows, means[:, has]):
                apart = slopes @ apart if fills else apart
                own = shares[:, block, None]
                first[:, covered] += (apart @ own)[:, :, 0]
                if tables.is_full:
                    second += (apart * own.mT) @ apart.mT
                else:
                    second[:, has] += (np.square(apart, out=apart) @ own)[:, :, 0]
        known = weight > 1e-100
        weight[~known] = 1
        moved = first / weight * (known & (not keep_means))
        if not tables.is_full:
            return [means + moved, np.where(known, second / weight - moved**2, old)]
        new = second / weight[:, :, None] - moved[:, :, None] * moved[:, None]
        return [means + moved, np.where(known[:, :, None], (new + new.mT) / 2, old)]

    def clustered(self, states: int, rng: np.random.Generator) -> Floats:
        """Means for a start, by k-means on some of the steps, with each dimension standardised."""
        from scipy.cluster.vq import kmeans2

        centre, scale = np.nanmean(self.values, axis=0), np.nanstd(self.values, axis=0)
        steps = rng.permutation(np.flatnonzero(self.seen.any(axis=1)))[: 200 * states]
        scale[scale == 0] = 1
        points = np.nan_to_num((self.values[steps] - centre) / scale)
        points += rng.normal(0, 1e-3, points.shape)  # Repeated values must not give equal states.
        with warnings.catch_warnings(action="ignore"):  # An empty cluster keeps its centre.
            centres = kmeans2(points, states, minit="++", seed=rng)[0]
        return np.asarray(centre + scale * centres[np.argsort(centres[:, 0])])


def _differences(rows: Floats, means: Floats) -> Iterator[tuple[slice, Floats]]:
    """Steps less means, of shape (states, dimensions, steps), in blocks that fit the cache."""
    width = max(BLOCK_CELLS // means.size, 64)
    for low in range(0, rows.shape[1], width):
        block = slice(low, low + width)
        yield block, rows[:, block] - means[:, :, None]


def floored(covariances: Floats, floor: Floats) -> tuple[Floats, Bools]:
    """The most likely covariances with no direction under the floor, and which states are on it."""
    if covariances.ndim == 2:
        return np.maximum(covariances, floor), (covariances / floor).min(axis=1) <= 1.001
    units = np.outer(np.sqrt(floor), np.sqrt(floor))
    sizes, axes = np.linalg.eigh(covariances / units)
    lift = (axes * np.maximum(1 - sizes, 0)[:, None]) @ axes.mT
    return covariances + units * (lift + lift.mT) / 2, sizes[:, 0] <= 1.001
