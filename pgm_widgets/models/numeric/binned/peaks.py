"""Finding the peaks and dips of a function of one number, however narrow they are.

Probes can step over a narrow peak at every level, and then the levels agree on a wrong answer. So
each gap between probes is split for as long as interval arithmetic allows values there that its
ends do not show. A peak that is far narrower than its bin is then given bins of its own.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ....core.arrays import Floats, Ints
from ...equations.tree import Apply, Compare, Expression, If, variables_in, walk
from .values import bounds_of, value_of

_EIGHTHS = np.linspace(0, 1, 9)
_MOST_SPLITS, _MOST_GAPS = 14, 1024
_LAST_DIGITS = 1e-13 * np.arange(24) ** 1.5
_HALVINGS = 0.5 ** np.arange(48)


def may_turn(tree: Expression, name: str) -> bool:
    """False if the tree plainly has no peak along this input, even at an end of its range."""

    def reads(part: Expression) -> bool:
        return any(each.name == name for each in variables_in(part))

    for part in walk(tree):
        if isinstance(part, If) and reads(part):
            return True
        if isinstance(part, Apply | Compare) and (count := sum(map(reads, part.arguments))):
            function = part.function if isinstance(part, Apply) else ""
            is_scaled = function == "/" and not reads(part.arguments[1])
            if count > 1 or not (is_scaled or function in ("+", "*", "negative", "log")):
                return True
    return False


def beside(places: Floats, edges: Floats) -> Floats:
    """A value just below each place, and in a second row one just above it."""
    gaps = 1e-12 * np.maximum(np.abs(places), np.diff(edges).min())
    return np.array([places - gaps, places + gaps])


class Narrow(NamedTuple):
    """Sides of narrow peaks: each one's top, how far off it levels out, and the edges it needs."""

    places: Floats
    widths: Floats
    edges: list[Floats]


class Section(NamedTuple):
    """A tree as a function of the input `name`, for each row of the other inputs' `columns`."""

    tree: Expression
    name: str
    columns: Mapping[str, np.ndarray]
    row_count: int

    def _others(self, rows: Ints) -> dict[str, np.ndarray]:
        return {name: column[rows, None] for name, column in self.columns.items()}

    def at(self, x: Floats, rows: Ints) -> Floats:
        """The values at x, which has a line for each of `rows`."""
        columns = {**self._others(rows), self.name: x}
        return np.asarray(value_of(self.tree, columns, snaps=False) + 0 * x)

    def turns(self, edges: Floats, breaks: Floats, *, to_zero: bool = False) -> tuple[Floats, Ints]:
        """The tops of peaks and dips other than at breaks, and the row of each.

        With `to_zero`, each is followed until it is known whether it reaches zero.
        """
        sides = beside(breaks, edges)
        knots = np.unique(np.append(edges, sides).clip(edges[0], edges[-1]))
        middles = knots[:-1] / 2 + knots[1:] / 2
        is_smooth = sides[0].searchsorted(middles) == sides[1].searchsorted(middles)
        rows = np.arange(self.row_count).repeat(is_smooth.sum())
        x = np.tile(np.array([knots[:-1], knots[1:]]).T[is_smooth], (self.row_count, 1))
        seen, spans = [], np.zeros(len(rows))
        for splits in range(_MOST_SPLITS):
            values = self.at(x, rows)
            seen.append((x.ravel(), values.ravel(), rows.repeat(x.shape[1])))
            ends = values[:, :-1], values[:, 1:]
            ranges = {self.name: (x[:, :-1], x[:, 1:])}
            low, high = bounds_of(self.tree, self._others(rows), ranges)
            unseen = np.fmax(np.minimum(*ends) - low, high - np.maximum(*ends))
            spans = np.fmax(spans, np.ptp(values, axis=1))
            nearest = np.minimum(*np.abs(ends))
            slack = 1e-3 * spans[:, None] + 1e-9 * nearest + 1e-290
            if to_zero:
                slack = np.where(nearest > 0, np.minimum(slack, nearest), slack)
            doubts = np.where(np.diff(x) > 1e-14 * np.abs(x[:, 1:]), unseen / slack, 0)
            at, left = np.nonzero(doubts > 1)
            if not len(at):
                break
            if len(at) > _MOST_GAPS and splits:
                # Bounds that are merely loose shrink with each split, so true peaks come first.
                worst = np.argpartition(-doubts[at, left], _MOST_GAPS)[:_MOST_GAPS]
                at, left = at[worst], left[worst]
            x = x[at, left, None] * (1 - _EIGHTHS) + x[at, left + 1, None] * _EIGHTHS
            rows, spans = rows[at], spans[at]
        x, values, rows = (np.concatenate(each) for each in zip(*seen, strict=True))
        order = np.lexsort((x, rows))
        x, values, rows = x[order], values[order], rows[order]
        moves = np.flatnonzero(np.abs(np.diff(values)) > 1e-13 * np.abs(values[1:]))
        rises = values[moves + 1] > values[moves]
        is_turn = (rises[1:] != rises[:-1]) & (rows[moves[:-1]] == rows[moves[1:] + 1])
        tops = (moves[:-1] + 1 + moves[1:])[is_turn] // 2
        tops = tops[sides[0].searchsorted(x[tops], "right") == sides[1].searchsorted(x[tops])]
        # Rounding makes pairs of turns that differ by no more than it does.
        noise, kept = 10 * self._jitter(x[tops], rows[tops])[:, 0], list[int]()
        for top, least in zip(tops.tolist(), noise.tolist(), strict=True):
            if (
                kept
                and rows[kept[-1]] == rows[top]
                and abs(values[kept[-1]] - values[top]) <= least
            ):
                kept.pop()
            else:
                kept.append(top)
        return x[kept], rows[kept]

    def _jitter(self, x: Floats, rows: Ints, sides: Floats | float = 1) -> Floats:
        """How far the value moves, as a column, when only the last digits of x do."""
        values = self.at(x[:, None] + np.abs(x[:, None]) * sides * _LAST_DIGITS, rows)
        return np.asarray(np.ptp(values, axis=1, keepdims=True))

    def narrow_peaks(self, edges: Floats, breaks: Floats) -> Narrow:
        """The sides of peaks and dips that level out within a small part of a bin."""
        tops, rows = self.turns(edges, breaks)
        fixed = np.append(breaks, edges[[0, -1]])
        tops = np.append(tops, np.tile(fixed, self.row_count))
        rows = np.append(rows, np.arange(self.row_count).repeat(len(fixed)))
        order = np.lexsort((tops, rows))
        tops, rows = tops[order], rows[order]
        # Each side reaches over a few bins, or to the next top. A row's ends have no outer side.
        gaps = np.diff(tops).clip(0)
        most = 4 * np.diff(edges)[edges[1:-1].searchsorted(tops)]
        reaches = np.append(-np.minimum(gaps, most[1:]), np.minimum(gaps, most[:-1]))
        tops, rows = np.append(tops[1:], tops[:-1]), np.append(rows[1:], rows[:-1])
        offsets = reaches[:, None] * _HALVINGS[1:]
        values = self.at(tops[:, None] + offsets, rows)
        top = self.at(tops[:, None], rows)
        drops = np.abs(values - top)
        # A jump or a pole has dropped at once, and an ordinary peak keeps on dropping.
        at_once = self._jitter(tops, rows, np.sign(offsets[:, :1]))
        least = 100 * np.maximum(at_once, drops[:, -1:]) + 1e-9 * np.abs(top) + 1e-280
        is_level = (drops[:, 2:] > least) & (drops[:, :-2] < 1.3 * drops[:, 2:])
        found = np.flatnonzero(is_level.any(axis=1))
        nearest = is_level.shape[1] + 1 - is_level[found, ::-1].argmax(axis=1)
        needed = [
            tops[at] + np.append(offsets[at, : last + 3], 0)
            for at, last in zip(found, nearest, strict=True)
        ]
        return Narrow(tops[found], np.abs(offsets[found, nearest]), needed)
