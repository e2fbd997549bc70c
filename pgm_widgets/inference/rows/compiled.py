# mypy: allow-untyped-defs, allow-untyped-calls, disable-error-code="assignment"
"""Variable elimination over the gaps of one row after another, as a loop that numba compiles.

A row's filled cells cut the graph into small parts, so eliminating its gaps costs far less than a
sweep of the whole graph. A posterior needs only the part that has the target. The other parts
matter only if they make the row impossible, which only tables with zeros can do.

Variables are numbered in their usual order of elimination. A factor is a place in one flat array,
with a stride for each of its variables, so slicing a table copies nothing. A row that would
underflow, or need too much memory, gets NaN and is left to the engine.

For a most probable combination, the chosen variables go last, with a maximum in place of the sum.
Each cell of their messages remembers its best state, and these are read back in reverse.
"""

import math
from collections.abc import Sequence
from graphlib import TopologicalSorter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Floats, Ints
from ...core.factors import FactorGraph
from ..compiling import compile_loop
from ..elimination import Heuristic, greedy_order

MOST_BUCKET_CELLS, MOST_MESSAGE_CELLS = 2**18, 2**21
_MOST_AXES = 18
_TINY, _LAST = 1e-280, 1e300
_RESCALE_EVERY = 16
# Where tables are as large as this on average, an order of its own is worth finding for each row.
_LARGE_TABLE, _MOST_ORDERED = 1000, 63
# The first 63 powers of two leave different remainders by 67, which tell the bit that is set.
_BIT_PLACES = np.zeros(67, np.intp)
_BIT_PLACES[2 ** np.arange(63, dtype=np.int64) % 67] = range(63)
# Unsigned indices spare the loop a test for negative ones. Runs of `far` ones can be vectorised.
at, far = np.uint32, np.uintp
Places = NDArray[np.uint32]


class Network(NamedTuple):
    """A factor graph as flat arrays. Table t has `axes[spans[t]:spans[t + 1]]`, with `strides`.

    `columns` has each variable's number in the graph. The tables that have variable v are
    `holders[holder_spans[v]:holder_spans[v + 1]]`. In a directed graph, `owners` has each table's
    variable, and `arcs` has (parent, child), with every node's children before it.
    """

    columns: Places
    sizes: Places
    spans: Places
    axes: Places
    strides: Places
    starts: Places
    holder_spans: Places
    holders: Places
    owners: Places
    arcs: Places
    with_zeros: Places


def eliminated(factors: FactorGraph, codes: Ints, target: int | None) -> tuple[Floats, Floats]:
    """The target's posterior by (row, state), and each row's log Z.

    With a target, log Z only tells a possible row from an impossible one.
    """
    beliefs = np.zeros((codes.shape[1], 0 if target is None else factors.sizes[target]))
    return beliefs, _run(factors, np.ascontiguousarray(codes, np.int32), target, beliefs, ())


def maximised(factors: FactorGraph, codes: Ints, variables: Sequence[int]) -> tuple[Ints, Floats]:
    """The rows with the best states in these variables' gaps, and the log of their weights."""
    filled: Ints = np.array(codes, np.int32, order="C")
    return filled, _run(factors, filled, None, np.zeros((codes.shape[1], 0)), variables)


def _run(
    factors: FactorGraph, codes: Ints, target: int | None, beliefs: Floats, best: Sequence[int]
) -> Floats:
    """Each row's log Z. The target's posterior goes into `beliefs`, and the `best` into `codes`."""
    if lone := set(range(len(factors.sizes))).difference(*factors.scopes):
        # A variable is summed out only where it is in some table.
        scopes = (*factors.scopes, *[(v,) for v in lone])
        tables = (*factors.tables, *[np.ones(factors.sizes[v]) for v in lone])
        factors = FactorGraph(factors.sizes, scopes, tables)
    peaks = [1.0 if factors.directed else float(t.max()) or 1.0 for t in factors.tables]
    cells = [
        (table / peak).transpose(_stored_axes(table)).ravel()
        for table, peak in zip(factors.tables, peaks, strict=True)
    ]
    memory = np.empty(sum(map(len, cells)) + MOST_MESSAGE_CELLS)
    np.concatenate([[], *cells], out=memory[:-MOST_MESSAGE_CELLS])
    totals = np.full(codes.shape[1], math.nan)
    # Scaling can take a potential's small cells to zero, which would rule their rows out.
    if any(
        ((t > 0) & (t < _TINY * peak)).any()
        for t, peak in zip(factors.tables, peaks, strict=True)
        if peak > 1
    ):
        return totals
    network = _network(factors, target, best)
    first_best = len(factors.sizes) - len(best)
    reorders = len(memory) - MOST_MESSAGE_CELLS > _LARGE_TABLE * len(cells)
    # A row's own order might take a maximum before a sum.
    reorders &= first_best in (0, len(factors.sizes))
    _each_row(tuple(network), memory, codes, beliefs, totals, reorders, first_best)
    totals += math.fsum(map(math.log, peaks))
    return totals


def _stored_axes(table: Floats) -> list[int]:
    """A table is stored with its longest axis last, which makes the longest loops contiguous."""
    return sorted(range(table.ndim), key=table.shape.__getitem__)


def _strides(table: Floats) -> list[int]:
    strides, cells = [0] * table.ndim, 1
    for axis in reversed(_stored_axes(table)):
        strides[axis], cells = cells, cells * table.shape[axis]
    return strides


def _network(factors: FactorGraph, target: int | None, last: Sequence[int]) -> Network:
    sizes, scopes, tables, directed = factors
    keep = () if target is None else (target,)
    order = [*greedy_order(sizes, scopes, Heuristic("cells"), keep, set(last)).variables, *keep]
    place = {v: turn for turn, v in enumerate(order)}
    holders: list[list[int]] = [[] for _ in order]
    for table, scope in enumerate(scopes):
        for v in scope:
            holders[place[v]].append(table)
    parents = {v: scope[:-1] for v, scope in enumerate(scopes)} if directed else {}
    upward = reversed(list(TopologicalSorter(parents).static_order()))
    parts = (
        order,
        [sizes[v] for v in order],
        np.cumsum([0, *map(len, scopes)]),
        [place[v] for scope in scopes for v in scope],
        [stride for table in tables for stride in _strides(table)],
        np.cumsum([0, *(table.size for table in tables)]),
        np.cumsum([0, *map(len, holders)]),
        [table for own in holders for table in own],
        [place[v] for v in parents],
        [place[end] for child in upward for parent in parents[child] for end in (parent, child)],
        [number for number, table in enumerate(tables) if not table.all()],
    )
    return Network(*(np.array(part, at) for part in parts))


@compile_loop
def _each_row(network, memory, codes, beliefs, totals, reorders, first_best):
    """The steps are inner functions, which numba inlines. Calls would count references."""
    columns, sizes, spans, axes, strides, starts = network[:6]
    holder_spans, holders, owners, arcs, with_zeros = network[6:]
    count, tables = len(sizes), len(spans) - 1
    target = count - 1 if beliefs.shape[1] else -1
    states, is_needed = np.empty(count, np.int32), np.empty(count, np.bool_)
    # These hold the number of the last row to have met a table or a variable.
    table_seen, gap_seen = np.full(tables, -1), np.full(count, -1)
    chosen, queue = np.empty(tables + 1, at), np.empty(count + 1, at)
    # Factor f begins at offsets[f], and has the axes free[ends[f]:ends[f + 1]], with `steps`.
    free = np.empty(len(axes) + (count + 1) * _MOST_AXES, at)
    steps = np.empty(len(free), at)
    ends, offsets = np.zeros(tables + count + 1, at), np.empty(tables + count, at)
    # A bucket is a linked list of factors. `waiting` has a bit for each that is not empty.
    heads, links = np.full(count, -1), np.empty(tables + count, np.intp)
    waiting = np.zeros(count // 32 + 1, np.intp)
    turns, in_turn, near, costs = (
        np.arange(count),
        np.arange(count),
        np.empty(count, np.intp),
        np.empty(count),
    )
    step_of, in_bucket = np.zeros(count, at), np.zeros(count, np.bool_)
    vector, product = np.empty(MOST_BUCKET_CELLS), np.empty(MOST_BUCKET_CELLS)
    cells = np.empty(MOST_BUCKET_CELLS, at)
    # winners[place] is the best state for the message's cell at memory[place]. Each of `choices`
    # is a maximised variable, with its message's place, and the begin and end of its axes.
    winners, choices = np.empty(len(memory), np.int32), np.empty((count, 4), np.intp)

    def read(row):
        for v in range(count):
            states[v] = codes[columns[v], row] if columns[v] < len(codes) else -1
            is_needed[v] = (states[v] >= 0) | (v == target) | (v >= first_best)
        # A gap with nothing seen below it sums to one.
        for arc in range(len(arcs) // 2):
            is_needed[arcs[at(2 * arc)]] |= is_needed[arcs[at(2 * arc + 1)]]

    def counts(table):
        return is_needed[owners[table]] if len(owners) else True

    def choose_around_target(row):
        queue[0], gap_seen[target], done, found, taken = target, row, 0, 1, 0
        while done < found:
            gap = queue[at(done)]
            done += 1
            for holder in range(holder_spans[gap], holder_spans[gap + 1]):
                table = holders[at(holder)]
                if (table_seen[table] != row) & counts(table):
                    table_seen[table], chosen[at(taken)] = row, table
                    taken += 1
                    for axis in range(spans[table], spans[table + 1]):
                        other = axes[at(axis)]
                        queue[at(found)] = other
                        found += (states[other] < 0) & (gap_seen[other] != row)
                        gap_seen[other] = row
        return taken

    def choose(row):
        taken = choose_around_target(row) if target >= 0 else 0
        for each in range(len(with_zeros) if target >= 0 else tables):
            table = with_zeros[each] if target >= 0 else at(each)
            chosen[at(taken)] = table
            taken += (table_seen[table] != row) & counts(table)
        return taken

    def reorder(taken):
        """Give this row's gaps their turns, fewest cells first. Neighbours are sets of bits."""
        found = 0
        for each in range(taken):
            table, together = chosen[each], 0
            for axis in range(spans[table], spans[table + 1]):
                other = axes[at(axis)]
                if states[other] < 0:
                    if not in_bucket[other]:
                        in_bucket[other], turns[other], queue[found] = True, found, other
                        near[found] = 0
                        found += 1
                    together |= 1 << (turns[other] & 63)
            for axis in range(spans[table], spans[table + 1]):
                if states[axes[at(axis)]] < 0:
                    near[turns[axes[at(axis)]]] |= together
        for gap in range(found):
            in_bucket[queue[gap]] = False
        if found > _MOST_ORDERED:
            for gap in range(found):
                turns[queue[gap]] = in_turn[queue[gap]] = queue[gap]
            return
        changed = (1 << found) - 1
        for turn in range(found):
            while changed:
                gap, changed = _lowest_bit(changed), changed & (changed - 1)
                bits, cost = near[gap], 1.0
                while bits:
                    cost, bits = cost * sizes[queue[_lowest_bit(bits)]], bits & (bits - 1)
                costs[gap] = _LAST if queue[gap] == target else cost
            best = 0
            for gap in range(found):
                best = gap if costs[gap] < costs[best] else best
            turns[queue[best]], in_turn[turn], costs[best] = turn, queue[best], math.inf
            changed = bits = near[best] & ~(1 << best)
            while bits:
                gap, bits = _lowest_bit(bits), bits & (bits - 1)
                near[gap] = (near[gap] | changed) & ~(1 << best)

    def file(factor, offset, end, bucket):
        offsets[at(factor)], ends[at(factor + 1)] = offset, end
        links[at(factor)], heads[at(bucket)] = heads[at(bucket)], factor
        waiting[at(bucket >> 5)] |= 1 << (bucket & 31)

    def sliced(table, end):
        """Note a table's free axes from `end` on. Gives its place, their end, and its bucket."""
        offset, bucket = np.intp(starts[table]), count
        for axis in range(spans[table], spans[table + 1]):
            other, stride = axes[at(axis)], strides[at(axis)]
            state = states[other]
            free[at(end)], steps[at(end)] = other, stride
            end += state < 0
            offset += max(state, 0) * np.intp(stride)
            bucket = min(bucket, turns[other] if state < 0 else count)
        return offset, end, bucket

    def message_axes(v, factor, begin):
        """Note the bucket's other axes from `begin` on. Gives their cells, end and bucket."""
        length, end, bucket = 1, begin, count
        while factor >= 0:
            for axis in range(ends[at(factor)], ends[at(factor + 1)]):
                other = free[at(axis)]
                if other != v and not in_bucket[other]:
                    if end - begin == _MOST_AXES or length > MOST_BUCKET_CELLS:
                        length = MOST_BUCKET_CELLS + 1
                        break
                    in_bucket[other], free[at(end)], steps[at(end)] = True, other, length
                    length, bucket = length * np.intp(sizes[other]), min(bucket, turns[other])
                    end += 1
            factor = links[at(factor)]
        for axis in range(begin, end):
            in_bucket[free[at(axis)]] = False
        return length, end, bucket

    def times_vector(factor, size):
        """Multiply `vector` by a factor of one axis. Gives whether that underflowed."""
        offset, step, is_lost = np.intp(offsets[factor]), np.intp(steps[ends[factor]]), False
        for state in range(size):
            old, value = vector[far(state)], memory[far(offset + state * step)]
            vector[far(state)] = old * value
            is_lost |= (old * value < _TINY) & (old > 0) & (value > 0)
        return is_lost

    def times_product(factor, v, begin, end, is_first):
        """The same for `product`, whose axes are v and then those of the message."""
        for axis in range(ends[factor], ends[factor + 1]):
            step_of[free[at(axis)]] = steps[at(axis)]
        cells[0], length, is_lost = offsets[factor], 1, False
        for axis in range(begin, end):
            other = free[at(axis)]
            more, step = length * np.intp(sizes[other]), step_of[other]
            for cell in range(length, more):
                cells[far(cell)] = cells[far(cell - length)] + step
            length = more
        for state in range(np.intp(sizes[v])):
            shift = state * step_of[v]
            for cell in range(length):
                place, value = far(state * length + cell), memory[far(cells[far(cell)] + shift)]
                old = 1.0 if is_first else product[place]
                product[place] = old * value
                is_lost |= (old * value < _TINY) & (old > 0) & (value > 0)
        for axis in range(ends[factor], ends[factor + 1]):
            step_of[free[at(axis)]] = 0
        return is_lost

    def sum_out(size, length, top):
        """Write the message at `top`. Gives whether anything underflowed."""
        is_lost = False
        for cell in range(length):
            memory[far(top + cell)] = 0.0
        for state in range(size):
            value = vector[far(state)]
            for cell in range(length if value else 0):
                old = product[far(state * length + cell)]
                memory[far(top + cell)] += old * value
                is_lost |= (old * value < _TINY) & (old > 0)
        return is_lost

    def max_out(size, length, top):
        """The same with a maximum. Of equal states, the first wins."""
        is_lost = False
        for cell in range(length):
            memory[far(top + cell)], winners[far(top + cell)] = 0.0, 0
        for state in range(size):
            value = vector[far(state)]
            for cell in range(length if value else 0):
                old = product[far(state * length + cell)]
                if old * value > memory[far(top + cell)]:
                    memory[far(top + cell)], winners[far(top + cell)] = old * value, state
                is_lost |= (old * value < _TINY) & (old > 0)
        return is_lost

    def read_back(row, taken):
        for each in range(taken - 1, -1, -1):
            v, place = choices[each, 0], choices[each, 1]
            for axis in range(choices[each, 2], choices[each, 3]):
                place += states[free[axis]] * np.intp(steps[axis])
            states[v] = codes[columns[v], row] = winners[place]

    def normalise(values, begin, length):
        mass = 0.0
        for cell in range(length):
            mass += values[far(begin + cell)]
        scale = 1 / mass if mass > 0 else 0.0
        for cell in range(length):
            values[far(begin + cell)] *= scale
        return mass

    for row in range(len(totals)):
        read(row)
        # Z is total * exp(log_total), which spares a log for each factor.
        total, log_total, made, is_lost = 1.0, 0.0, 0, False
        taken = choose(row)
        if reorders:
            reorder(taken)
        for each in range(taken):
            offset, end, bucket = sliced(chosen[each], np.intp(ends[at(made)]))
            if bucket < count:
                file(made, offset, end, bucket)
                made += 1
            else:
                total, log_total = _times(total, log_total, memory[at(offset)])

        top, word, decided = np.intp(starts[tables]), 0, 0
        while word < len(waiting):
            if not waiting[word]:
                word += 1
                continue
            turn = 32 * word + _lowest_bit(waiting[word])
            v = in_turn[turn]
            waiting[word] &= waiting[word] - 1
            factor, size, begin = heads[at(turn)], np.intp(sizes[at(v)]), np.intp(ends[at(made)])
            heads[at(turn)] = -1
            length, end, bucket = message_axes(v, factor, begin)
            is_lost |= (length * size > MOST_BUCKET_CELLS) | (top + length > len(memory))
            if is_lost:
                continue
            for state in range(size):
                vector[far(state)] = 1.0
            vectors, is_first = 0, True
            while factor >= 0:
                if ends[at(factor + 1)] - ends[at(factor)] > 1:
                    is_lost |= times_product(at(factor), at(v), begin, end, is_first)
                    is_first = False
                else:
                    is_lost |= times_vector(at(factor), size)
                    vectors += 1
                    if vectors % _RESCALE_EVERY == 0:
                        total, log_total = _times(total, log_total, normalise(vector, 0, size))
                factor = links[at(factor)]
            if v >= first_best:
                for state in range(size if is_first else 0):
                    product[far(state)] = 1.0
                is_lost |= max_out(size, length, top)
                choices[decided, 0], choices[decided, 1] = v, top
                choices[decided, 2], choices[decided, 3] = begin, end
                decided += 1
            elif not is_first:
                is_lost |= sum_out(size, length, top)
            if is_first and v < first_best:
                mass = normalise(vector, 0, size)
                for state in range(size if v == target else 0):
                    beliefs[row, state] = vector[state]
            else:
                mass = normalise(memory, top, length)
                if not is_first:
                    file(made, top, end, bucket)
                    made += 1
                top += length
            total, log_total = _times(total, log_total, mass)
        totals[row] = math.nan if is_lost else log_total + math.log(total)
        read_back(row, 0 if is_lost else decided)


@compile_loop
def _lowest_bit(bits):
    return _BIT_PLACES[far(bits & -bits) % far(67)]


@compile_loop
def _times(total, log_total, value):
    if _TINY < total * value < 1 / _TINY:
        return total * value, log_total
    return 1.0, log_total + math.log(total) + math.log(value)
