"""The cells of one number, and the smooth curve that is read from their probabilities.

A number's cells are its bins, followed by its *atoms*: values with a probability of their own. A
*break* is an edge where the density may jump. A *pin* is a tiny bin round a value that the
evidence singles out, as `X * X = 4` does 2. Later steps read a pin as that one value.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ....core.arrays import Bools, Floats, Ints

LEVELS = 3
"""Each grid comes at this many levels. One level's bins are halved to make the next."""
_PARTS = 4


@dataclass(frozen=True, eq=False)
class Grid:
    """`levels` has the first level at which each edge appears, and `pins` the pinned values.

    The edges of a whole number lie halfway between integers. `is_open` says of each end whether
    values can lie beyond it. They are counted in the last bin. `powers` is as `powers_at_ends`
    last found it.
    """

    edges: Floats
    levels: Ints
    is_break: Bools
    atoms: Floats
    pins: Floats = field(default_factory=lambda: np.empty(0))
    is_whole: bool = False
    is_open: tuple[bool, bool] = (False, False)
    powers: tuple[float, ...] = (1.0, 1.0)

    @classmethod
    def of_atoms(cls, atoms: Floats) -> "Grid":
        return cls(np.empty(0), np.empty(0, np.intp), np.empty(0, bool), atoms)

    @property
    def bins(self) -> int:
        return max(len(self.edges) - 1, 0)

    @property
    def size(self) -> int:
        return self.bins + len(self.atoms)

    @cached_property
    def widths(self) -> Floats:
        return self.edges[1:] - self.edges[:-1]

    @cached_property
    def pinned(self) -> Ints:
        """The bin of each pin."""
        return self.edges.searchsorted(self.pins) - 1

    def at_level(self, level: int) -> "Grid":
        kept = self.levels <= level
        return replace(
            self, edges=self.edges[kept], levels=self.levels[kept], is_break=self.is_break[kept]
        )

    def ranges(self, edges: Floats | None = None, *, pins_are_points: bool = True) -> Floats:
        """The least and the greatest value in each cell, as two rows."""
        edges = self.edges if edges is None else edges
        ends = np.empty((2, self.size))
        bins = ends[:, : self.bins]
        bins[0], bins[1], ends[:, self.bins :] = edges[:-1], edges[1:], self.atoms
        if self.is_whole:
            bins[:] = np.where(self.widths == 1, bins[0] + 0.5, bins)
        elif len(self.pins) and pins_are_points:
            bins[:, self.pinned] = self.pins
        return ends

    def cells_of(self, values: Floats) -> Ints:
        """The atom that each value is, but for rounding, or else its bin."""
        bins = self.edges[1:-1].searchsorted(values, "right")
        if not len(atoms := self.atoms):
            return bins
        nearest = (atoms[:-1] / 2 + atoms[1:] / 2).searchsorted(values)
        is_atom = is_same(atoms[nearest], values) | (self.bins == 0)
        return np.where(is_atom, self.bins + nearest, bins)

    def powers_at_ends(self, masses: Floats) -> tuple[float, ...]:
        """For each end, the power of the distance by which the probability near it grows.

        It is 1 unless the end is closed and the density vanishes there.
        """
        powers = [1.0, 1.0]
        for at, sign in enumerate((1, -1) if self.bins > 2 else ()):
            (first, second), widths = masses[: self.bins][::sign][:2], self.widths[::sign]
            if not self.is_open[at] and min(first, second) > 0:
                powers[at] = max(np.log1p(second / first) / np.log1p(widths[1] / widths[0]), 1)
        return tuple(powers)

    def gathered(self, finer: "Grid", masses: Floats) -> Floats:
        """The probabilities of a finer level's cells, summed into these cells."""
        return np.bincount(self.owners(finer), masses, self.size).astype(float)

    def owners(self, finer: "Grid") -> Ints:
        """The cell here that holds each cell of a finer level."""
        bins = self.edges[1:-1].searchsorted(finer.edges[:-1], "right")
        return np.concatenate([bins, np.arange(self.bins, self.size)])


def is_same(first: Floats, second: Floats | float) -> Bools:
    """Whether numbers are equal but for the rounding of a few operations."""
    return np.abs(first - second) <= 1e-14 * np.abs(first)


class Curve(NamedTuple):
    """Probabilities of narrow bins, each taken as even within. They leave out atoms and pins."""

    edges: Floats
    masses: Floats

    @classmethod
    def through(cls, grid: Grid, masses: Floats, parts: int = _PARTS) -> "Curve":
        """Split each bin, so that widths and densities change smoothly from one to the next."""
        masses, widths = masses[: grid.bins].copy(), grid.widths
        masses[grid.pinned] = 0
        logs = np.log(widths)
        is_joined = ~grid.is_break[1:-1]
        growth = _slopes(logs, is_joined)
        rise = _slopes(np.log(np.maximum(masses, 1e-320)) - logs, is_joined)
        steps = np.arange(parts) / parts
        shares = np.exp(np.multiply.outer(np.array([growth, growth + rise]), steps))
        shares /= shares.sum(axis=2, keepdims=True)
        starts = grid.edges[:-1, None] + widths[:, None] * (shares[0].cumsum(axis=1) - shares[0])
        edges = np.maximum.accumulate(np.append(starts, grid.edges[-1]))
        return cls(edges, (masses[:, None] * shares[1]).ravel())

    def tails(self) -> tuple[Floats, Floats]:
        """The probability below each edge, and that above it."""
        sums = np.zeros((2, len(self.edges)))
        self.masses.cumsum(out=sums[0, 1:])
        self.masses[::-1].cumsum(out=sums[1, -2::-1])
        return sums[0], sums[1]

    def on(self, edges: Floats) -> Floats:
        """The probabilities of other bins."""
        below, above = (np.interp(edges, self.edges, tail) for tail in self.tails())
        return np.where(below[1:] < above[1:], below[1:] - below[:-1], above[:-1] - above[1:])


def _slopes(values: Floats, is_joined: Bools) -> Floats:
    """The change across each bin, limited so that a jump is not spread (van Leer, 1977)."""
    steps = np.full(len(values) + 1, np.nan)
    steps[1:-1] = np.where(is_joined, values[1:] - values[:-1], np.nan)
    before, after = steps[:-1], steps[1:]
    before, after = (
        np.where(before == before, before, after),
        np.where(after == after, after, before),
    )
    # A little slack keeps the slope exact at a smooth peak.
    limit = np.minimum(2 * np.minimum(np.abs(before), np.abs(after)) + 0.3, 12)
    slopes = np.maximum(np.minimum((before + after) / 2, limit), -limit)
    return np.where(slopes == slopes, slopes, 0.0)


def rises(grid: Grid, masses: Floats) -> Floats:
    """How much the log of the density rises across each cell."""
    logs = np.log(np.maximum(masses[: grid.bins], 1e-320)) - np.log(grid.widths)
    return np.append(_slopes(logs, ~grid.is_break[1:-1]), np.zeros(len(grid.atoms)))


def centred_edges(grid: Grid, masses: Floats) -> Floats:
    """Edges moved uphill, so that an even spread within each bin has the true centre of mass.

    Where a density slopes, taking it as even within a bin moves probability downhill, and so widens
    the distribution at each step of a chain. This undoes that, much as in Smolarkiewicz (1983).
    """
    if grid.is_whole or grid.bins < 2:
        return grid.edges
    first, second = grid.widths[:-1], grid.widths[1:]
    logs = np.log(masses[: grid.bins] / grid.widths)
    shifts = (logs[1:] - logs[:-1]) * first * (second / (first + second)) / 6
    shifts = np.maximum(np.minimum(shifts, 0.4 * second), -0.4 * first)
    edges = grid.edges.copy()
    edges[1:-1] += np.where(np.isnan(shifts) | grid.is_break[1:-1], 0, shifts)
    return edges
