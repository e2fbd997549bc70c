"""Expected counts, on which all fitting rests.

Complete rows are counted once and for all. Rows with gaps go to the exact engine in batches,
each distinct row once.
"""

from collections.abc import Sequence

import numpy as np

from ...core.arrays import Floats
from ...core.errors import ImpossibleEvidence
from ...core.factors import Scope
from ...core.messages import say
from ...data.cells import Codes
from ...data.dataset import Dataset, row_place
from ...inference.exact.engine import Engine
from ...inference.rows.answers import batches, distinct_rows, likelihoods
from ...models.model import Model
from ..counts import count_tables


class ImpossibleRow(ImpossibleEvidence):
    """A row of the data has probability zero. Its `fields` are its `row` and its `findings`."""


class Expectation:
    """The E step for one data set and one list of scopes, under any tables."""

    def __init__(self, data: Dataset, scopes: Sequence[Scope]) -> None:
        self.data, self.scopes = data, scopes
        whole = data
        self._batches: list[tuple[Codes, Floats]] = []
        if any(data.gaps):
            weights = data.row_weights
            has_gap = (data.codes < 0).any(axis=0)
            whole = data.with_codes(np.compress(~has_gap, data.codes, axis=1), weights[~has_gap])
            rows = np.flatnonzero(has_gap & (weights > 0))
            for batch in batches(data.domain.offsets[-1], len(rows)):
                self._batches.append(_distinct(data.codes[:, rows[batch]], weights[rows[batch]]))
        self.complete_counts = count_tables(whole, scopes)
        # One batch is worth keeping ready; many would take eight bytes a state and row.
        self._ready = [likelihoods(data.domain.sizes, c) for c, _ in self._batches[:1]]

    def under(self, model: Model) -> tuple[list[Floats], float]:
        """Each table's expected counts, and the sum over rows of the log of their total weight."""
        return self.summed(model.factors.tables, model.table_engine if self._batches else None)

    def summed(self, tables: Sequence[Floats], engine: Engine | None) -> tuple[list[Floats], float]:
        counts = list(self.complete_counts)
        total = 0.0
        for scope, table, seen in zip(self.scopes, tables, counts, strict=True):
            used = seen > 0
            if not (values := table[used]).all():
                raise self._impossible(scope, np.argwhere(used & (table == 0))[0].tolist())
            total += float(seen[used] @ np.log(values))
        for number, (codes, weights) in enumerate(self._batches):
            assert engine is not None
            cases = likelihoods(self.data.domain.sizes, codes) if number else self._ready[0]
            sums, logs = engine.expected_counts(cases, weights)
            if logs.min() == -np.inf:
                case = codes[:, logs.argmin()]
                raise self._impossible(np.flatnonzero(case >= 0).tolist(), case[case >= 0].tolist())
            counts = [so_far + more for so_far, more in zip(counts, sums, strict=True)]
            total += float(weights @ logs)
        return counts, total

    def _impossible(self, scope: Sequence[int], states: Sequence[int]) -> ImpossibleRow:
        row = np.equal(self.data.codes[list(scope)].T, states).all(axis=1).argmax()
        variables = [self.data.domain.variables[index] for index in scope]
        findings = [f"{v.name} = {v.states[at]}" for v, at in zip(variables, states, strict=True)]
        fault = say(
            "impossible_row",
            "{place} ({findings:and}) has probability zero under the tables that fitting "
            "starts from or must keep. Correct the row, or start with start='random'.",
            place=row_place(self.data, int(row)),
            row=row + 1,
            findings=findings,
        )
        return ImpossibleRow(fault, (variable.name for variable in variables))


def _distinct(codes: Codes, weights: Floats) -> tuple[Codes, Floats]:
    first, which = distinct_rows(codes)
    return codes.take(first, axis=1), np.bincount(which, weights).astype(float)
