"""Posteriors and totals for rows of states with gaps.

`codes[v, row]` is the state of variable v, or -1 for a gap. Variables past the last of `codes`,
such as the helpers of a split node, are gaps in every row.

A row that has the target's Markov blanket only looks tables up. The other rows go to the engine in
batches, until that has cost as much as starting numba would, and from then on to `compiled`.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate
from types import ModuleType

import numpy as np

from ...core.arrays import Bools, Floats, Ints, log
from ...core.errors import ImpossibleEvidence, TooLarge
from ...core.factors import FactorGraph
from ..exact.engine import Engine
from ..optional_loops import START_UP, compiled_loops

BATCH_CELLS = 2**21
# Rough seconds: for a cell of a plan in a batch, and for one row asked by itself.
_BATCHED_CELL, _SINGLE_ROW = 1.5e-9, 5e-4
_spent = 0.0
MANY_ROWS = 1000
"""From so many rows on, gaps are filled by `compiled`. Not by time spent, as ties might differ."""


def likelihoods(sizes: Sequence[int], codes: Ints) -> Floats:
    """Rows as the engine's cases: 1 for the observed state, and for every state of a gap."""
    spread = np.repeat(codes, sizes, axis=0)
    states = np.concatenate([np.arange(size, dtype=codes.dtype) for size in sizes])
    possible: Bools = (spread == states[:, None]) | (spread < 0)
    return np.ascontiguousarray(possible.T).astype(float)


def batches(width: int, rows: int) -> Iterator[slice]:
    """Runs of rows that are short enough to have `width` numbers each in memory."""
    step = max(1, BATCH_CELLS // max(1, width))
    return (slice(start, start + step) for start in range(0, rows, step))


def distinct_rows(cells: np.ndarray) -> tuple[Ints, Ints]:
    """For cells by (variable, row): where each distinct row first is, and which one each row is."""
    rows = np.ascontiguousarray(cells.T)
    packed = rows.view(np.dtype((np.void, rows.shape[1] * rows.itemsize))).ravel()
    _, first, which = np.unique(packed, return_index=True, return_inverse=True)
    return first, which


def findings(case: Ints) -> dict[int, int]:
    """One row as the engine's evidence."""
    return {v: state for v, state in enumerate(case.tolist()) if state >= 0}


def log_totals(engine: Engine, codes: Ints) -> Floats:
    """Each row's log Z, which is minus infinity if the row is impossible."""
    return _summed(engine, codes, ())[1]


def log_beliefs(engine: Engine, codes: Ints, targets: Sequence[int]) -> list[Floats]:
    """Each target's log posterior by (state, row), give or take a constant for each row.

    The targets must be gaps. An impossible row has minus infinity throughout.
    """
    factors, count = engine.factors, codes.shape[1]
    # A zero outside the blanket can make a row impossible, which only the engine would see.
    is_open = np.full(count, not all(table.all() for table in factors.tables))
    found = [np.empty((factors.sizes[target], count)) for target in targets]
    for target in targets:
        is_open |= _lacks_blanket(factors, codes, target)
    if len(rows := np.flatnonzero(~is_open)):
        whole = codes.take(rows, axis=1) if len(rows) < count else codes
        for logs, target in zip(found, targets, strict=True):
            logs[:, rows] = _looked_up(factors, whole, target)
    if len(rows := np.flatnonzero(is_open)):
        rest = codes.take(rows, axis=1) if len(rows) < count else codes
        for logs, beliefs in zip(found, _summed(engine, rest, targets)[0], strict=True):
            logs[:, rows] = log(beliefs.T)
    return found


def best_states(engine: Engine, codes: Ints, variables: Sequence[int]) -> tuple[Ints, Floats]:
    """The rows with these variables' gaps at their best, the rest summed out, and their logs.

    The log is minus infinity for an impossible row, and NaN for one that must be asked by itself.
    """
    if codes.shape[1] < MANY_ROWS or not (loops := _compiled()):
        return codes, np.full(codes.shape[1], np.nan)
    found: tuple[Ints, Floats] = loops.maximised(engine.factors, codes, variables)
    return found


def _lacks_blanket(factors: FactorGraph, codes: Ints, target: int) -> Bools:
    """The rows in which a table of the target has another gap that must be summed out."""
    lacks = np.zeros(codes.shape[1], bool)
    parents = {v for scope in factors.scopes for v in scope[:-1]}
    for scope in factors.scopes:
        if target not in scope or not (others := [v for v in scope if v != target]):
            continue
        if max(others) >= len(codes):
            return ~np.zeros_like(lacks)
        has_gap = (codes[others] < 0).any(axis=0)
        # A missing child with no children sums to one, and simply drops out.
        if factors.directed and scope[-1] != target and scope[-1] not in parents:
            has_gap &= codes[scope[-1]] >= 0
        lacks |= has_gap
    return lacks


def _looked_up(factors: FactorGraph, codes: Ints, target: int) -> Floats:
    size = factors.sizes[target]
    logs = np.zeros((size, codes.shape[1]))
    for scope, table in zip(factors.scopes, factors.tables, strict=True):
        if target not in scope:
            continue
        by_state = np.moveaxis(log(table), scope.index(target), 0).reshape(size, -1)
        cells = np.zeros(codes.shape[1], np.intp)
        for v in scope:
            if v != target:
                cells = cells * factors.sizes[v] + codes[v]
        if scope[-1] != target:
            # A child that drops out points past the last cell, where it finds zeros.
            cells[codes[scope[-1]] < 0] = -1
        logs += np.hstack([by_state, np.zeros((size, 1))]).take(cells, axis=1)
    return logs


def _summed(engine: Engine, codes: Ints, targets: Sequence[int]) -> tuple[list[Floats], Floats]:
    """Posteriors by (row, state), with zeros for an impossible row. With no target, log Z."""
    global _spent
    if _spent < START_UP:
        _spent += codes.shape[1] * min(_batched_seconds(engine), _SINGLE_ROW)
    if _spent < START_UP or not (loops := _compiled()):
        return _by_engine(engine, codes, targets)
    asked: Sequence[int | None] = targets if targets else [None]
    found = [loops.eliminated(engine.factors, codes, target) for target in asked]
    beliefs = [each for each, _ in found[: len(targets)]]
    totals = np.sum([each for _, each in found], axis=0)
    for own in beliefs:
        own[totals == -np.inf] = 0
    if len(rows := np.flatnonzero(np.isnan(totals))):
        redone, totals[rows] = _by_engine(engine, codes[:, rows], targets)
        for own, new in zip(beliefs, redone, strict=True):
            own[rows] = new
    return beliefs, totals


def _batched_seconds(engine: Engine) -> float:
    try:
        return _BATCHED_CELL * sum(engine.plan().cells)
    except TooLarge:
        return math.inf


def _by_engine(engine: Engine, codes: Ints, targets: Sequence[int]) -> tuple[list[Floats], Floats]:
    first, which = distinct_rows(codes)
    codes, sizes = codes[:, first], engine.factors.sizes[: len(codes)]
    beliefs = [np.zeros((len(first), sizes[target])) for target in targets]
    totals = np.full(len(first), -np.inf)
    if _batched_seconds(engine) < _SINGLE_ROW:
        offsets = [0, *accumulate(sizes)]
        for batch in batches(offsets[-1], len(first)):
            flats, totals[batch] = engine.case_marginals(likelihoods(sizes, codes[:, batch]))
            for own, target in zip(beliefs, targets, strict=True):
                own[batch] = flats[:, offsets[target] : offsets[target + 1]]
    else:
        # Asked by itself, a row is answered from only the tables that it needs.
        for row, weights in enumerate(map(findings, codes.T)):
            with suppress(ImpossibleEvidence):
                for own, target in zip(beliefs, targets, strict=True):
                    own[row] = engine.joint((target,), weights)
                totals[row] = 0.0 if targets else engine.log_total(weights)
    return [own[which] for own in beliefs], totals[which]


def _compiled() -> ModuleType | None:
    return compiled_loops(__package__)
