"""The rows that a model finds least probable, and the cells that make them so."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, cast

import numpy as np

from ...core.arrays import Ints
from ...core.checks import as_integer
from ...core.display import Listing, format_percent
from ...core.distribution import Distribution
from ...core.errors import PGMError
from ...core.evidence import describe_finding
from ...core.messages import tr_later
from ...data.cells import GAP, Codes, RawColumn
from ...data.columns import is_identifier_name, why_left_out
from ...data.dataset import Dataset, match_names
from ...data.sources import TableSource
from ...inference.rows.answers import batches
from ...models.cases import Remedy
from ...models.model import Model
from .answers import Row, given_in, log_likelihoods
from .matching import Cases, as_table, check_answers_cases, read_cases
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
    """The least probable rows, in that order. `to_pandas()` has the columns that name them."""

    def __init__(
        self, items: Iterable[SurprisingRow], names: Sequence[tuple[str, Sequence[object]]]
    ) -> None:
        super().__init__(items)
        self._names = names

    def _caption(self) -> str:
        return tr_later("The least probable rows, with each cell's probability given the others")

    def _columns(self) -> Sequence[str]:
        headings = [heading for heading, _ in self._names]
        return [*headings, tr_later("log-likelihood"), tr_later("surprising cells")]

    def _rows(self) -> Iterable[Sequence[object]]:
        for at, item in enumerate(self):
            yield *(cells[at] for _, cells in self._names), *self._row(item)

    def _row(self, item: SurprisingRow) -> Sequence[object]:
        zero = "0" if item.log_likelihood == -math.inf else f"<{1e-300:g}"
        cells = (
            f"{describe_finding(name, value)} ({format_percent(p, p == 1) if p else zero})"
            for name, value, p in item.cells
        )
        return item.log_likelihood, ", ".join(cells)


def surprising_rows(
    model: Model,
    cases: TableSource,
    count: int = 10,
    *,
    unseen: Remedy = "error",
    n_jobs: int | None = None,
) -> SurprisingRows:
    """The rows of lowest log-likelihood, with the cells that the rest of each row makes unlikely.

    Impossible rows come first. Gaps are summed out, so a row with many is seldom listed. Each is
    shown with its line in the file, or its index or its row from 1, and with any identifier.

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
    import pandas as pd

    count = as_integer(count, "count", 1)
    check_answers_cases(model)
    read = read_cases(model, cases := as_table(cases, model), (), unseen)
    logs = row_logs(read, n_jobs)
    rows = np.argsort(logs, kind="stable")[:count]
    found = (
        SurprisingRow(row, label, logs.item(row), _blamed(read, row, logs.item(row)))
        for row, label in zip(rows.tolist(), read.index[rows].tolist(), strict=True)
    )
    return SurprisingRows(found, _naming_columns(read, rows, isinstance(cases, pd.DataFrame)))


def _naming_columns(cases: Cases, rows: Ints, has_index: bool) -> list[tuple[str, list[object]]]:
    """The headings and cells by which a user finds these rows. They count as errors do."""
    columns = cases.source.sources()
    names: list[tuple[str, list[object]]] = []
    if (lines := columns[0].lines) is not None:
        names.append((tr_later("line"), lines[rows].tolist()))
    elif not (has_index and cases.index.is_unique):
        names.append((tr_later("row"), (rows + 1).tolist()))
    if has_index:
        names.append((tr_later("index"), cases.index[rows].tolist()))
    used = set(match_names(cases.model.variables, [raw.name for raw in columns]).values())
    if (own := _identifier([raw for raw in columns if raw.name not in used])) is not None:
        names.append((own.name, [None if at < 0 else own.text(at) for at in own.codes[rows]]))
    return names


def _identifier(spare: Sequence[RawColumn]) -> RawColumn | None:
    """The first column that is an identifier by its name, or else by its cells."""
    for raw in spare:
        if is_identifier_name(raw.name):
            return raw
    for raw in spare:
        with suppress(PGMError):  # A spare column need not be readable.
            if (remark := why_left_out(raw)) and "values" in remark.fields:
                return raw
    return None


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
