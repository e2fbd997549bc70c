"""The rows that a model finds least probable, and the cells that make them so."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple, cast

import numpy as np

from ...core.checks import as_integer
from ...core.display import Listing, format_percent
from ...core.distribution import Distribution
from ...core.evidence import describe_finding
from ...core.messages import tr_later
from ...data.cells import GAP, Codes
from ...data.dataset import Dataset
from ...data.sources import TableSource
from ...inference.rows.answers import batches
from ...models.cases import Remedy
from ...models.model import Model
from .answers import Row, given_in, log_likelihoods
from .matching import Cases, read_cases
from .scoring import row_logs

MOST_CELLS = 3
UNLIKELY = 0.1
"""A row's least probable cell is always listed, and others if they are less probable than this."""


class Cell(NamedTuple):
    """A filled cell, with its probability given the rest of its row.

    For a number, that is the probability of one as far out in either tail.
    """

    variable: str
    value: str | float
    probability: float


class SurprisingRow(NamedTuple):
    """A row by its `position` from 0 and its `label` in the index, with its least probable cells.

    An impossible row has the cells that cannot hold together.
    """

    position: int
    label: Hashable
    log_likelihood: float
    cells: tuple[Cell, ...]


class SurprisingRows(Listing[SurprisingRow]):
    """The least probable rows, in that order."""

    def _caption(self) -> str:
        return tr_later("The least probable rows, with each cell's probability given the others")

    def _columns(self) -> Sequence[str]:
        return [tr_later("index"), tr_later("log-likelihood"), tr_later("surprising cells")]

    def _row(self, item: SurprisingRow) -> Sequence[object]:
        zero = "0" if item.log_likelihood == -math.inf else f"<{1e-300:g}"
        cells = (
            f"{describe_finding(name, value)} ({format_percent(p, p == 1) if p else zero})"
            for name, value, p in item.cells
        )
        return item.label, item.log_likelihood, ", ".join(cells)


def surprising_rows(
    model: Model,
    cases: TableSource,
    count: int = 10,
    *,
    unseen: Remedy = "error",
    n_jobs: int | None = None,
) -> SurprisingRows:
    """The rows of lowest log-likelihood, with the cells that the rest of each row makes unlikely.

    Impossible rows come first. Gaps are summed out, so a row with many is seldom listed.

    Args:
        model: A Bayesian network, a Markov network or a chain graph.
        cases: Whatever `read_table` takes.
        count: How many rows to list.
        unseen: What a value that the model lacks is: an "error", or a "gap" with a warning.
        n_jobs: How many processes to use: one, unless `joblib.parallel_config` says more.

    Example:
        >>> import pgm_widgets as pw
        >>> rows = {"Rain": ["yes", "yes", "no"], "Wet": ["yes", "no", "no"]}
        >>> worst = pw.surprising_rows(pw.examples.sprinkler(), rows, 1)[0]
        >>> worst.label, worst.cells[0].variable
        (1, 'Wet')
    """
    count = as_integer(count, "count", 1)
    read = read_cases(model, cases, (), unseen)
    logs = row_logs(read, n_jobs)
    rows = np.argsort(logs, kind="stable")[:count]
    return SurprisingRows(
        SurprisingRow(row, label, logs.item(row), _blamed(read, row, logs.item(row)))
        for row, label in zip(rows.tolist(), read.index[rows].tolist(), strict=True)
    )


def _blamed(cases: Cases, row: int, log_likelihood: float) -> tuple[Cell, ...]:
    given = given_in(cases.data, row)
    if log_likelihood == -math.inf:
        return tuple(Cell(name, given[name], 0.0) for name in cases.conflict(row).variables)
    if cases.model.domain.numeric:
        ranks = [_rank(cases.model, given, name) for name in given]
    else:
        without = _without_each_cell(cases.model, cases.data.codes[:, row])
        ranks = [(min(1.0, math.exp(log_likelihood - rest)), -rest) for rest in without]
    # The second part of a rank orders cells whose probabilities are too small for a float.
    ranked = sorted(zip(ranks, given, strict=True), key=lambda pair: pair[0])
    cells = [Cell(name, given[name], chance) for (chance, _), name in ranked]
    return (*cells[:1], *[cell for cell in cells[1:MOST_CELLS] if cell.probability < UNLIKELY])


def _without_each_cell(model: Model, case: Codes) -> Iterator[float]:
    """The row's log-likelihood with each filled cell in turn made a gap."""
    filled = np.flatnonzero(case >= 0)
    for batch in batches(len(case), len(filled)):
        codes = np.repeat(case[:, None], len(filled[batch]), axis=1)
        codes[filled[batch], np.arange(codes.shape[1])] = GAP
        yield from log_likelihoods(model, Dataset(model.domain, codes)).tolist()


def _rank(model: Model, given: Row, name: str) -> tuple[float, float]:
    answer = model.query(name, {other: each for other, each in given.items() if other != name})
    if isinstance(value := given[name], str):
        return float(answer[value]), 0.0
    number = cast(Distribution, answer)
    at_least = number.sf(value) + number.point_masses.get(value, 0.0)
    chance = float(min(1.0, 2 * min(number.cdf(value), at_least)))
    return chance, 0.0 if chance else -abs(value - number.mean()) / (number.std() or 1.0)
