"""Whether two columns are independent given others: by counts, or by regression for numbers.

The given variables that have states split the rows into strata. Two columns with states are tested
by G². Where one is a number, each stratum has an F test of whether the other column improves its
regression on the given numbers. Strata may differ in their spread, so each F is turned into the
chi-squared value with the same tail, and those are added.
"""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.errors import PGMError, TooLarge
from ...core.factors import Scope
from ...core.messages import say
from ...core.special import special
from ...data.dataset import Dataset
from ..counts import has_whole_weights
from ..parameters.regression import groups_of
from .f_test import f_test
from .g_squared import g_squared, least_p_value, mean_by_chance, p_values

MOST_CELLS = 2**24
NEGLIGIBLE_SHIFT = 0.05
"""While G² runs high by less than this many standard deviations, the usual freedom stands."""
EFFECT, POWER = 0.2, 0.8
"""A test can tell if it would find this correlation, or Cohen's w, with this probability."""
LEAST_ROWS = 5
"""It also needs this many rows for each degree of freedom, and outside a column's usual state."""


class Measured(NamedTuple):
    """A test's numbers.

    `spare_rows` are those that could show a dependence, after the given variables are fitted.
    `fixed` names those of the pair that the given variables settle, so that the test cannot fail.
    The spare rows are then those that show this.
    """

    method: Literal["G²", "F", "χ²"]
    statistic: float
    freedom: float
    p_value: float
    rows: int
    spare_rows: float
    fixed: tuple[str, ...]

    def can_tell(self, alpha: float) -> bool:
        """Whether a test at this level would probably have found a modest dependence."""
        freedom = max(self.freedom, 1)
        if self.spare_rows < LEAST_ROWS * freedom:
            return False
        critical, shift = special.chdtri(freedom, alpha), self.spare_rows * EFFECT**2
        return bool(special.chndtr(critical, freedom, shift) <= 1 - POWER)


class Tester:
    """Tests on one data set, each on the rows that have all its variables."""

    def __init__(self, data: Dataset) -> None:
        if not has_whole_weights(data):
            raise PGMError(
                say(
                    "bad_weights",
                    "A test takes each weight as a number of rows, and these are not whole "
                    "numbers. With survey weights its p-value would be wrong.",
                )
            )
        self.data, self._sizes = data, data.domain.sizes
        self._last_strata: tuple[Scope, Ints, int] | None = None

    def measure(self, x: int, y: int, given: Scope) -> Measured:
        """Test x against y. Where both are numbers, x is the one that is regressed."""
        sizes, names = self._sizes, self.data.variables
        numbers = [v for v in given if not sizes[v]]
        if sizes[x] and sizes[y] and numbers:
            raise PGMError(
                say(
                    "numeric_variable",
                    "{first} and {second} have states, and cannot be tested given the numbers in "
                    "{columns:and}. For a rough test, give numeric='bins'.",
                    first=names[x],
                    second=names[y],
                    columns=[names[v] for v in numbers],
                )
            )
        strata, count = self._strata(tuple(v for v in given if sizes[v]))
        if sizes[x] and sizes[y]:
            return self._by_counts(x, y, strata, count)
        return self._by_regression(*((y, x) if sizes[x] else (x, y)), numbers, strata)

    def _strata(self, given: Scope) -> tuple[Ints, int]:
        """Each row's number among the combinations that occur, or -1, and how many there are."""
        if self._last_strata is None or self._last_strata[0] != given:
            codes = self.data.codes[list(given)]
            usable = (codes >= 0).all(axis=0) & (self.data.row_weights > 0)
            numbers = np.zeros(np.count_nonzero(usable), np.intp)
            for variable, column in zip(given, codes, strict=True):
                cells = numbers * self._sizes[variable] + column[usable]
                numbers = (np.bincount(cells) > 0).cumsum()[cells] - 1
            strata = np.full(len(usable), -1)
            strata[usable] = numbers
            self._last_strata = given, strata, int(strata.max(initial=0)) + 1
        return self._last_strata[1:]

    def _by_counts(self, x: int, y: int, strata: Ints, count: int) -> Measured:
        data = self.data
        # Each axis has a spare first place, where the rows with gaps fall.
        shape = count + 1, self._sizes[x] + 1, self._sizes[y] + 1
        if math.prod(shape) > MOST_CELLS:
            raise TooLarge(
                say(
                    "table_too_large",
                    "The test of {first} and {second} needs a table of more than {limit:,} cells. "
                    "Merge some states, or give fewer variables.",
                    first=data.variables[x],
                    second=data.variables[y],
                    limit=MOST_CELLS,
                )
            )
        cells = ((strata + 1) * shape[1] + data.codes[x] + 1) * shape[2] + data.codes[y] + 1
        table = np.bincount(cells, data.weights, math.prod(shape)).reshape(shape)
        counts = table[1:, 1:, 1:].astype(float)
        statistic, freedom = (float(each[0]) for each in g_squared(counts, [0]))
        if (mean := mean_by_chance(counts)) > freedom + NEGLIGIBLE_SHIFT * math.sqrt(2 * freedom):
            freedom = mean
        p_value = max(float(p_values(statistic, freedom)), least_p_value(counts))
        margins, spare = {x: counts.sum(axis=2), y: counts.sum(axis=1)}, counts.sum(axis=(1, 2)) - 1
        fixed = [v for v, margin in margins.items() if not _unusual(margin).any()]
        if fixed:
            varies = all(_unusual(each.sum(axis=0)) >= LEAST_ROWS for each in margins.values())
        else:
            # Only a stratum in which both vary can show a dependence.
            telling = (_unusual(margins[x]) > 0) & (_unusual(margins[y]) > 0)
            varies = all(_unusual(each[telling]).sum() >= LEAST_ROWS for each in margins.values())
            spare = spare[telling]
        return Measured(
            "G²",
            statistic if freedom else 0.0,
            freedom,
            p_value,
            int(counts.sum()),
            varies * float(spare.clip(0).sum()),
            tuple(data.variables[v] for v in fixed),
        )

    def _by_regression(self, x: int, y: int, numbers: Sequence[int], strata: Ints) -> Measured:
        data, names = self.data, self.data.variables
        rows = np.flatnonzero((strata >= 0) & (data.codes[[x, y, *numbers]] >= 0).all(axis=0))
        if not len(rows):
            return Measured("F", 0.0, 0, 1.0, 0, 0.0, ())
        weights = data.row_weights[rows]
        if self._sizes[y]:
            added = data.codes[y, rows] == np.arange(self._sizes[y])[:, None]
        else:
            added = data.numbers[names[y]][None, rows]
        *known, own = (data.numbers[names[v]][rows] for v in (*numbers, x))
        values = np.column_stack([*known, *added, own])
        groups = [at for _, at in groups_of(strata[rows])]
        parts = [f_test(values[at], weights[at], len(known)) for at in groups]
        fixed = [names[x]] * all(part.is_explained for part in parts)
        fixed += [names[y]] * all(part.adds_nothing for part in parts)
        telling = [at for at, part in zip(groups, parts, strict=True) if part.freedom]
        varies = np.ptp(own) > 0 and (added != added[:, :1]).any()
        if self._sizes[y]:
            counted = telling or [np.arange(len(rows))]
            unusual = (_unusual(added[:, at] @ weights[at]) for at in counted)
            varies = varies and sum(unusual) >= LEAST_ROWS
        spare = float(varies) * sum(part.spare_rows for part in parts if fixed or part.freedom)
        sample = int(weights.sum()), spare, tuple(fixed)
        parts = [part for part in parts if part.freedom]
        if len(parts) == 1:
            return Measured("F", parts[0].f, parts[0].freedom, parts[0].p_value, *sample)
        freedom = sum(part.freedom for part in parts)
        statistic = math.fsum(special.chdtri(p.freedom, max(p.p_value, 1e-300)) for p in parts)
        return Measured("χ²", statistic, freedom, float(p_values(statistic, freedom)), *sample)


def _unusual(counts: Floats) -> Floats:
    """How many rows are outside the most usual state. The states are on the last axis."""
    return np.asarray(counts.sum(axis=-1) - counts.max(axis=-1))
