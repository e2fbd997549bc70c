"""Contingency tables, one at a time or for every extension of a family at once.

Search asks the same question again and again: how do these variables' cells split by each other
variable? Bit sets answer it fastest, since an AND and a population count handle 64 rows at once.
A row that occurs many times is stored once for each binary digit of its count: 5 copies are one
bit in the words worth 1, and one in the words worth 4. Fractional weights and very wide tables
are counted row by row instead.

Where rows spread over many cells, most bits of each cell's words are empty. It is then quicker to
keep a byte for each state of each row, and to add up the rows of each cell.
"""

import math
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats, Ints
from ..core.factors import Scope
from ..data.cells import GAP, Codes
from ..data.dataset import Dataset
from .data_order import DataOrder

Bits: TypeAlias = NDArray[np.uint64]

BLOCK_WORDS = 512
BATCH_WORDS = 2**16
"""Work goes in pieces that stay in the processor's cache."""
BLOCK_ROWS = 2**16
KNOWN_CELLS = 2**23
FEW_CELLS = 48
"""A table this small is split by all states and cached, once a sixth of them are asked for."""
MOST_BIT_PASSES = 256
"""Past this many passes over a variable's bits, one pass over its rows is cheaper."""
MOST_BYTES = 2**26
BYTE_RUN = 96
"""So many rows are added at a time, which cannot overflow a byte."""
WORD_COST, BYTE_COST, CODE_COST = 6, 1, 25
"""The time to count one word of bits, one byte and one code, relative to each other."""


def x_log_x(counts: Floats) -> Floats:
    logs = np.log(counts + 1e-300)
    logs *= counts
    return logs


def _merged(data: Dataset) -> Dataset:
    """Equal rows as one with a weight, if a row fits one machine word; wider ones seldom repeat."""
    radices = [size + bool(gaps) for size, gaps in zip(data.domain.sizes, data.gaps, strict=True)]
    if math.prod(radices) >= 2**62:
        return data.with_codes(data.codes, data.weights)
    keys = np.zeros(len(data), np.int64)
    for radix, column in zip(radices, data.codes, strict=True):
        keys *= radix
        keys += column
    order = keys.argsort()
    starts = np.flatnonzero(np.append(True, np.diff(keys[order])))
    weights = np.ones(len(data)) if data.weights is None else data.weights[order]
    return data.with_codes(data.codes.take(order[starts], axis=1), np.add.reduceat(weights, starts))


def has_whole_weights(data: Dataset) -> bool:
    return data.weights is None or (data.total < 2**53 and not (data.weights % 1).any())


class _BitTable:
    """`blocks[b][s]` marks the rows of block b that have state s, as numbered by the domain."""

    def __init__(self, data: Dataset) -> None:
        self.domain = data.domain
        codes, worth = _by_binary_digit(data)
        # Sums in single precision are exact up to here, and quicker.
        self._float: Any = np.float32 if data.total <= 2**24 else np.float64
        starts = range(0, len(worth), BLOCK_WORDS)
        self._worth: list[Any] = [worth[at : at + BLOCK_WORDS].astype(self._float) for at in starts]
        self.blocks = [self._packed(codes[:, 64 * at : 64 * (at + BLOCK_WORDS)]) for at in starts]

    def _packed(self, codes: Codes) -> Bits:
        offsets, sizes = self.domain.offsets, self.domain.sizes
        states = np.arange(max(sizes), dtype=codes.dtype)[:, None]
        bits = np.zeros((offsets[-1], -(-codes.shape[1] // 64) * 8), np.uint8)
        for column, first, size in zip(codes, offsets, sizes, strict=False):
            packed = np.packbits(column == states[:size], axis=1)
            bits[first : first + size, : packed.shape[1]] = packed
        return bits.view(np.uint64)

    def count(self, spans: Sequence[slice], targets: Sequence[Bits] | None = None) -> Floats:
        """A row for each combination of one state from each span, and a column for each target.

        `targets[b]` has a column of block b's words for each target.
        """
        cells = math.prod([span.stop - span.start for span in spans])
        counts: Floats = np.zeros((cells, 1 if targets is None else targets[0].shape[1]))
        for number, (block, worth) in enumerate(zip(self.blocks, self._worth, strict=True)):
            masks: Any = block[spans[0]]
            for span in spans[1:]:
                masks = (masks[:, None] & block[span]).reshape(-1, len(worth))
            if targets is None:
                counts[:, 0] += np.bitwise_count(masks).astype(self._float) @ worth
            else:
                self._add_overlaps(masks, targets[number], worth, counts)
        return counts

    def _add_overlaps(self, masks: Bits, targets: Bits, worth: Any, counts: Floats) -> None:
        """Most cells are rare, so only the words in which a cell has some row are visited."""
        used, width = (masks.ravel() != 0).nonzero()[0], len(worth)
        step = BATCH_WORDS // targets.shape[1] + 1
        for at in range(0, len(used), step):
            places = used[at : at + step]
            words = places % width
            shared = targets.take(words, axis=0)
            shared &= masks.take(places)[:, None]
            ones, each = np.bitwise_count(shared).astype(self._float), worth.take(words)
            low, high = places.item(0) // width, places.item(-1) // width + 1
            bounds = places.searchsorted(np.arange(low * width, high * width + 1, width)).tolist()
            found = np.empty((high - low, ones.shape[1]), self._float)
            # One product for all the cells would be shared among threads, which is far slower.
            for row, start, end in zip(found, bounds, bounds[1:], strict=False):
                np.dot(each[start:end], ones[start:end], row)
            counts[low:high] += found


class _ByteTable:
    """A row of bytes for each row of unweighted data, with a 1 for each of its states."""

    def __init__(self, data: Dataset) -> None:
        offsets = data.domain.offsets
        self._rows = np.zeros((len(data), offsets[-1]), np.uint8)
        starts = np.arange(len(data)) * offsets[-1]
        for column, first in zip(data.codes, offsets, strict=False):
            self._rows.ravel()[starts + column + first] = 1

    def count(self, numbers: Ints, totals: Ints) -> Floats:
        """A row for each cell, and a column for each state, from the rows' cells and their totals.

        Each cell's rows are cut into runs. With the longest runs first, one addition takes the
        next row of every run that still has one.
        """
        order = numbers.astype(np.min_scalar_type(len(totals))).argsort(kind="stable")
        runs, ends = -(-totals // BYTE_RUN), totals.cumsum()
        cells, firsts = np.repeat(np.arange(len(totals)), runs), runs.cumsum() - runs
        starts = (ends - totals)[cells] + (np.arange(len(cells)) - firsts[cells]) * BYTE_RUN
        lengths = np.minimum(ends[cells] - starts, BYTE_RUN)
        longest = (-lengths).argsort()
        unfinished = len(cells) - np.bincount(lengths).cumsum()[:-1]
        steps = order.take(starts[longest] + np.arange(len(unfinished))[:, None], mode="clip")
        sums = np.zeros((len(cells), self._rows.shape[1]), np.uint8)
        for rows, count in zip(steps, unfinished.tolist(), strict=True):
            sums[:count] += self._rows.take(rows[:count], axis=0)
        counts = np.zeros((len(totals), sums.shape[1]))
        wide = np.min_scalar_type(totals.max())
        counts[runs > 0] = np.add.reduceat(sums[longest.argsort()], firsts[runs > 0], dtype=wide)
        return counts


def _by_binary_digit(data: Dataset) -> tuple[Codes, Floats]:
    """The rows in groups padded to whole words, and what a bit of each word is worth."""
    if data.weights is None:
        return data.codes, np.ones(-(-len(data) // 64))
    copies = data.weights.astype(np.int64)
    rows, worth = [], []
    for digit in range(int(copies.max()).bit_length()):
        having = np.flatnonzero(copies & (1 << digit))
        rows += [having, np.full(-len(having) % 64, -1)]
        worth += [2.0**digit] * -(-len(having) // 64)
    chosen = np.concatenate(rows)
    codes = data.codes.take(chosen, axis=1)
    codes[:, chosen < 0] = GAP
    return codes, np.array(worth)


def cell_numbers(data: Dataset, scope: Sequence[int], rows: Any = slice(None)) -> Ints:
    """Each row's cell in the table over `scope`. Rows with a gap there get one past the last."""
    sizes = data.domain.sizes
    total = math.prod(sizes[variable] for variable in scope)
    cells: Codes = data.codes[scope[0], rows].astype(np.int16 if total < 2**15 else np.intp)
    for variable in scope[1:]:
        cells *= sizes[variable]
        cells += data.codes[variable, rows]
    for variable in scope:
        if data.gaps[variable]:
            cells[data.codes[variable, rows] < 0] = total
    return cells.astype(np.intp, copy=False)


def count_table(data: Dataset, scope: Sequence[int]) -> Floats:
    """Weighted counts with an axis for each variable, over the rows that have them all."""
    data.domain.check_discrete()
    shape = [data.domain.sizes[variable] for variable in scope]
    counts = np.zeros(math.prod(shape) + 1)
    step = max(BLOCK_ROWS, len(counts))
    for start in range(0, len(data), step):
        rows = slice(start, start + step)
        weights = None if data.weights is None else data.weights[rows]
        counts += np.bincount(cell_numbers(data, scope, rows), weights, len(counts))
    return counts[:-1].reshape(shape)


def count_tables(data: Dataset, scopes: Sequence[Scope]) -> list[Floats]:
    """Count by rows the first time, and by bit sets after that: packing pays only when reused."""
    if "counted" in data.derived or "splitter" in data.derived:
        return [Splitter.shared(data).table(scope) for scope in scopes]
    data.derived["counted"] = True
    return [count_table(data, scope) for scope in scopes]


def data_order(data: Dataset, scopes: Sequence[Scope] = ()) -> DataOrder:
    """The order that the rows give, and then the tables that the variables are in."""
    return DataOrder(data, partial(count_table, data), scopes)


class Splitter:
    """Splits the cells of a table by the states of other variables."""

    def __init__(self, data: Dataset) -> None:
        self.data = _merged(data)
        self._whole = has_whole_weights(self.data)
        self.sizes = np.array(data.domain.sizes)
        self.offsets = np.array(data.domain.offsets)
        self._last = self.offsets[1:] - 1
        self._not_last = np.delete(np.arange(self.offsets[-1]), self._last)
        self._complete = not any(data.gaps)
        self._known: dict[Scope, Floats] = {}
        self._known_cells = 0

    @classmethod
    def shared(cls, data: Dataset) -> "Splitter":
        """The data set's own, made when first needed."""
        if "splitter" not in data.derived:
            data.derived["splitter"] = cls(data)
        splitter: Splitter = data.derived["splitter"]
        return splitter

    @cached_property
    def order(self) -> DataOrder:
        return DataOrder(self.data, self.table)

    @cached_property
    def _bits(self) -> _BitTable:
        return _BitTable(self.data)

    @cached_property
    def _bytes(self) -> _ByteTable:
        return _ByteTable(self.data)

    @cached_property
    def _targets(self) -> list[Bits]:
        """All rows, then each state but a variable's last, which has what the others leave."""
        first = self.offsets[1]
        return [
            np.vstack([np.bitwise_or.reduce(block[:first]), block[self._not_last]]).T.copy()
            for block in self._bits.blocks
        ]

    def _spans(self, scope: Sequence[int]) -> list[slice]:
        return list(map(self.data.domain.span, scope))

    def table(self, scope: Sequence[int]) -> Floats:
        """As `count_table`, by whichever way is quicker."""
        shape = [self.data.domain.sizes[variable] for variable in scope]
        if not self._whole or math.prod(shape) > MOST_BIT_PASSES:
            return count_table(self.data, scope)
        return self._bits.count(self._spans(scope)).reshape(shape)

    def split(self, scope: Sequence[int], among: Sequence[int] | None = None) -> Floats:
        """Counts with a row for each cell of `scope`, and a column for each state of `among`.

        `among` defaults to every variable. A row with a gap counts wherever the gap is not needed.
        """
        sizes, offsets = self.data.domain.sizes, self.data.domain.offsets
        if among is None and self._complete and self._whole:
            ordered = tuple(sorted(scope))
            counts = self._by_everything(ordered)
            return counts.transpose([*map(ordered.index, scope), -1]).reshape(-1, offsets[-1])
        others = range(len(sizes)) if among is None else among
        cells = math.prod(sizes[variable] for variable in scope)
        states = [state for v in others for state in range(offsets[v], offsets[v + 1])]
        if self._complete and self._whole and cells <= FEW_CELLS and 6 * len(states) > offsets[-1]:
            return self.split(scope).take(states, axis=1)
        if not self._whole or cells * len(states) > MOST_BIT_PASSES * len(others):
            return self._split_by_rows(scope, others, cells)
        return self._bits.count(self._spans(scope), [b[states].T.copy() for b in self._bits.blocks])

    def _by_everything(self, scope: Scope) -> Floats:
        """Counts by every state. Where a smaller table is cached, subtraction gives one slice."""
        if scope in self._known:
            return self._known[scope]
        sizes, offsets = self.data.domain.sizes, self.data.domain.offsets
        shape = [sizes[variable] for variable in scope]
        smaller = [self._known.get(scope[:at] + scope[at + 1 :]) for at in range(len(scope))]
        counted = [size - (known is not None) for size, known in zip(shape, smaller, strict=True)]
        if (by_rows := self._by_rows_if_quicker(scope, math.prod(counted))) is not None:
            counts = by_rows.reshape(*shape, -1)
        else:
            spans = [slice(offsets[v], offsets[v] + n) for v, n in zip(scope, counted, strict=True)]
            found = self._bits.count(spans, self._targets)
            part = np.zeros((len(found), offsets[-1]))
            part[:, self._not_last] = found[:, 1:]
            part[:, self._last] = found[:, :1] - np.add.reduceat(part, self.offsets[:-1], axis=1)
            counts = np.zeros((*shape, offsets[-1]))
            counts[tuple(map(slice, counted))] = part.reshape(*counted, offsets[-1])
            for axis, known in enumerate(smaller):
                if known is not None:
                    before: tuple[Any, ...] = (slice(None),) * axis
                    counts[(*before, -1)] = known - counts[(*before, slice(-1))].sum(axis=axis)
        self._known[scope] = counts
        self._known_cells += counts.size
        while self._known_cells > KNOWN_CELLS:
            self._known_cells -= self._known.pop(next(iter(self._known))).size
        return counts

    def _by_rows_if_quicker(self, scope: Scope, counted: int) -> Floats | None:
        """Counts by every state, unless bits would take less time over so many of the cells."""
        data, states = self.data, len(self._not_last) + 1
        has_bytes = data.weights is None and len(data) * self.offsets[-1] <= MOST_BYTES
        by_bytes = BYTE_COST * self.offsets[-1] if has_bytes else math.inf
        by_codes = CODE_COST * len(self.sizes)
        words = len(data) / 64
        affordable = len(data) * min(by_bytes, by_codes) / (WORD_COST * states)
        if counted * words <= affordable:
            return None
        cells = math.prod(data.domain.sizes[variable] for variable in scope)
        numbers = cell_numbers(data, scope)
        totals = np.bincount(numbers, minlength=cells)
        # Bits visit only the words in which a cell has some row.
        visited = -words * np.expm1(totals / -words).sum() * counted / cells
        if counted <= MOST_BIT_PASSES and visited <= affordable:
            return None
        if by_bytes < by_codes:
            return self._bytes.count(numbers, totals)
        return self._split_by_rows(scope, range(len(self.sizes)), cells)

    def _split_by_rows(self, scope: Sequence[int], others: Sequence[int], cells: int) -> Floats:
        data = self.data
        numbers = cell_numbers(data, scope)
        # Each table has a spare row and column, where the rows with gaps fall.
        starts = {size: numbers * (size + 1) + 1 for size in {data.domain.sizes[v] for v in others}}
        parts = []
        for other in others:
            size = data.domain.sizes[other]
            places = starts[size] + data.codes[other]
            counts = np.bincount(places, data.weights, (cells + 1) * (size + 1))
            parts.append(counts.reshape(-1, size + 1)[:-1, 1:])
        return np.concatenate(parts, axis=1, dtype=float)
