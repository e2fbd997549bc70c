"""One step of a dynamic network, as a plan that turns a message about the past into the next one.

A message has a number for each joint state of the variables that cross between two steps (Murphy
2002, "Dynamic Bayesian networks: representation, inference and learning", the interface
algorithm). The old message is one more table in the step's plan, and the new one is the plan's
result. Sweeping down from a message about the future gives that message for the step before, and
every posterior and expected count on the way.

Messages and likelihoods are logs, with a row for each case and a peak of at most zero, so a state
that has been all but ruled out for a million steps can still come back. A sweep uses plain numbers
where even the product of the smallest entries cannot underflow, and logs otherwise.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, log
from ...core.errors import TooLarge
from ...core.factors import FactorGraph, Scope
from ...core.messages import say
from ..chains.chain import LOWEST
from ..exact.algebra import LOG, MAX, SUM, Algebra
from ..exact.plan import Plan, Problem
from ..exact.planner import MAX_BYTES, Planner
from ..exact.sweep import MemoryLayout

SAFE_LOG = -600.0
"""A product whose log is above this has not underflowed, and its reciprocal will not overflow."""

_BATCHES, _BATCH_CELLS = (16, 256, 2048), 2**20


def least(logs: Floats) -> float:
    """The smallest log that is not minus infinity, or zero if that is smaller."""
    return float(logs.min(initial=0.0, where=logs > -math.inf))


def peaked(logs: Floats) -> tuple[Floats, Floats]:
    """Each row less its largest entry, and those entries. A row that is all -inf stays so."""
    peaks = logs.max(axis=1)
    return logs - np.maximum(peaks, LOWEST)[:, None], peaks


class Rows(NamedTuple):
    """The log likelihood of every node's states, with a row for each case.

    Attributes:
        floor: No product of one likelihood for each node has a smaller log, unless it is zero.
    """

    logs: Floats
    floor: float

    def at(self, cases: slice) -> "Rows":
        return Rows(self.logs[cases], self.floor)


class Step:
    """A product of tables between two messages. Table i belongs to node i.

    Args:
        factors: The nodes are its first variables, and the rest are their earlier values.
        before: The variables of the message that comes in.
        after: The variables of the message that goes out.
    """

    def __init__(self, factors: FactorGraph, before: Scope, after: Scope) -> None:
        self.factors, self.before = factors, before
        sizes = factors.sizes
        self.width, self.next_width = (math.prod(sizes[v] for v in s) for s in (before, after))
        self.node_sizes = np.array(sizes[: len(factors.tables)], np.intp)
        self.states = int(self.node_sizes.sum())
        self.plan = _plan(Problem(sizes, (*factors.scopes, before), after))
        self._floor = sum(least(log(table)) for table in factors.tables)
        self._batches = [n for n in _BATCHES if n * sum(self.plan.cells) <= _BATCH_CELLS]
        self._idle: dict[tuple[Algebra, int], _Memory] = {}

    def forward(self, before: Floats, rows: Rows, maximise: bool = False) -> Floats:
        """Each case's next message: a sum over the step's other variables, or a maximum."""
        after = np.empty((len(before), self.next_width))
        for cases, size in self._in_batches(len(before)):
            algebra = MAX if maximise else self._algebra(least(before[cases]) + rows.floor)
            with self._memory(algebra, size) as memory:
                after[cases] = memory.as_logs(memory.up(before[cases], rows.logs[cases]))
        return after

    def backward(
        self,
        before: Floats,
        rows: Rows,
        after: Floats,
        counts: Sequence[Floats] | None = None,
        weights: Floats | None = None,
    ) -> tuple[Floats, Floats]:
        """Each case's message about the future for the step before, and its nodes' posteriors.

        Args:
            before: The messages about the past.
            rows: The evidence in this step, which must be possible.
            after: The messages about the future.
            counts: Arrays in the tables' shapes, to which their posteriors are added.
            weights: How many times each case counts there, if not once. They are positive.
        """
        earlier, posteriors = np.empty(before.shape), np.empty((len(before), self.states))
        shares, most = np.zeros(len(before)), 1.0
        if weights is not None:
            shares = np.log(weights) - math.log(most := float(weights.max()))
        floor = rows.floor + least(shares)
        for cases, size in self._in_batches(len(before)):
            algebra = self._algebra(least(before[cases]) + least(after[cases]) + floor)
            with self._memory(algebra, size) as memory:
                memory.up(before[cases], rows.logs[cases])
                earlier[cases], posteriors[cases] = memory.down(after[cases], shares[cases])
                for number, total in enumerate(counts or ()):
                    total += most * memory.table_posterior(number)
        if self.states:
            # The sums are known but for rounding. Dividing makes a certainty exactly one.
            starts = self.node_sizes.cumsum() - self.node_sizes
            posteriors /= np.add.reduceat(posteriors, starts, axis=1).repeat(self.node_sizes, 1)
        return peaked(earlier)[0], posteriors

    def best(self, before: Floats, row: Floats, after: int) -> tuple[int, list[int]]:
        """The best way to one cell of the next message: the old one's cell, and nodes' states."""
        with self._memory(MAX, 1) as memory:
            memory.up(before[None], row[None])
            states = memory.best_states(after)
        cell = 0
        for v in self.before:
            cell = cell * self.factors.sizes[v] + states[v]
        return cell, states[: len(self.node_sizes)]

    def _algebra(self, floor: float) -> Algebra:
        return SUM if floor + self._floor > SAFE_LOG else LOG

    def _in_batches(self, count: int) -> Iterator[tuple[slice, int]]:
        size = max([1, *[n for n in self._batches if n <= 4 * count]])
        return ((slice(start, start + size), size) for start in range(0, count, size))

    @contextmanager
    def _memory(self, algebra: Algebra, cases: int) -> Iterator["_Memory"]:
        # Memory leaves `_idle` while in use, so another thread makes its own.
        memory = self._idle.pop((algebra, cases), None) or _Memory(self, algebra, cases)
        with np.errstate(all="ignore"):
            yield memory
        self._idle[algebra, cases] = memory


@lru_cache(maxsize=128)
def _plan(problem: Problem) -> Plan:
    """Cached, so that a model with new numbers, as in each round of EM, is not planned again."""
    if plan := Planner(problem, steady=True).fitting_plan():
        return plan
    raise TooLarge(
        say(
            "step_too_wide",
            "One step of {count:,} variables is too wide for exact inference: it needs over "
            "{limit:g} GB. Use fewer edges, states or lags.",
            count=len(problem.sizes),
            limit=MAX_BYTES / 2**30,
        )
    )


@lru_cache(maxsize=128)
def _batch_plan(plan: Plan, cases: int) -> Plan:
    """The same plan with an axis of cases on the likelihoods and on the old message."""
    *tables, message = plan.problem.scopes
    scopes = (*tables, (*message, len(plan.problem.sizes)))
    return Plan(plan.problem._replace(scopes=scopes, cases=cases), plan.order)


class _Memory:
    """A step's plan laid out for a fixed number of cases. Spare cases count for nothing."""

    def __init__(self, step: Step, algebra: Algebra, cases: int) -> None:
        plan = step.plan if cases == 1 else _batch_plan(step.plan, cases)
        self._layout = layout = MemoryLayout(plan, algebra)
        self._algebra, self._cases, self._used = algebra, cases, 0
        self._values, self._slopes = layout.memory
        self._values.fill(0.0 if algebra.in_logs else 1.0)
        sizes, _, tables, _ = step.factors
        self._tables = [
            [layout.table(row, number, table.shape) for row in layout.memory]
            for number, table in enumerate(tables)
        ]
        for (view, _), table in zip(self._tables, tables, strict=True):
            view[...] = log(table) if algebra.in_logs else table
        shape = (*[sizes[v] for v in step.before if sizes[v] > 1], cases)
        self._message, self._message_slope = (
            layout.table(row, len(tables), shape) for row in layout.memory
        )
        cells = layout.likelihood_cells(np.arange(len(sizes)).repeat(sizes))
        self._cells = cells.reshape(-1, cases)[: step.states]
        root = layout.memory[:, layout.span(len(plan.cells) - 1)]
        self._root, self._seed = (row.reshape(-1, cases) for row in root)

    def as_logs(self, columns: Floats) -> Floats:
        rows = columns[:, : self._used].T
        return np.asarray(rows if self._algebra.in_logs else np.log(rows))

    def _columns(self, logs: Floats) -> Floats:
        if len(logs) < self._cases:
            logs = logs.take(range(self._cases), axis=0, mode="clip")
        return logs.T if self._algebra.in_logs else np.exp(logs.T)

    def up(self, before: Floats, rows: Floats) -> Floats:
        self._used = len(before)
        self._message[...] = self._columns(before).reshape(self._message.shape)
        self._values[self._cells] = self._columns(rows)
        for stage in reversed(self._layout.stages):
            stage.up()
        return np.asarray(self._root)

    def down(self, after: Floats, shares: Floats) -> tuple[Floats, Floats]:
        """The old message's log slopes, and numbers in proportion to each node's posterior."""
        seed, used, in_logs = self._columns(after), self._used, self._algebra.in_logs
        if in_logs:
            self._seed[...] = seed - np.logaddexp.reduce(seed + self._root)
            self._seed[:, :used] += shares
        else:
            self._seed[...] = seed / (seed * self._root).sum(axis=0)
            self._seed[:, :used] *= np.exp(shares)
        self._seed[:, used:] = -math.inf if in_logs else 0.0
        for stage in self._layout.stages:
            stage.down(True)
        cells = self._cells[:, :used]
        posteriors = self._algebra.times(self._slopes[cells], self._values[cells])
        earlier = self.as_logs(self._message_slope.reshape(-1, self._cases))
        return earlier, (np.exp(posteriors - shares) if in_logs else posteriors).T

    def table_posterior(self, number: int) -> Floats:
        product: Floats = self._algebra.times(*self._tables[number])
        return np.exp(product) if self._algebra.in_logs else product

    def best_states(self, cell: int) -> list[int]:
        starts = np.array(self._layout.starts)
        chosen = starts.copy()
        chosen[-1] += cell
        for stage in self._layout.stages:
            stage.trace(chosen)
        states: list[int] = (chosen - starts)[len(self._tables) + 1 :].tolist()
        return states
