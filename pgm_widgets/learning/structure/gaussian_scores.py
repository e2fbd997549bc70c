"""Scores of families in a table with numeric columns, as a conditional linear Gaussian network.

A numeric node has a regression for each combination of its discrete parents, each with a constant,
slopes and a variance as parameters. A node with states is scored by its counts, and cannot have
a numeric parent.

Each group of rows is reduced once to a triangle with the same inner products, so that a score
costs the same however many rows there are. Taking a parent's direction out of every column leaves
the residuals, from which the gain of each further parent follows at once.
"""

import math
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...core.arrays import Bools, Floats, frozen
from ...core.errors import PGMError
from ...core.factors import Scope
from ...core.messages import say
from ...data.dataset import Dataset
from ...data.incomplete import dropping_advice
from ..counts import Splitter, cell_numbers
from ..parameters.gaussian import (
    MOST_GROUPS,
    numeric_parent_error,
    too_many_groups,
)
from ..parameters.regression import (
    centred,
    check_varies,
    groups_of,
    has_enough,
    least_sd,
    too_few_rows,
)
from .scores import FamilyScores, Score, Scores

_CACHED_CELLS = 2**24
MOST_STATES = 90
"""An equation's choices nest, one for each state of its parents, and may be only 100 deep."""
_MOST_TERMS = 1000
"""This many coefficients still fit in the length of an equation."""


class _Groups(NamedTuple):
    """Rows by the states of some discrete variables. The first axis is the group, the last the
    column. `cases` counts also the combinations that have fewer than two rows, and so no group."""

    triangles: Floats
    rounding: Floats
    totals: Floats
    cases: int


class NumericOrder(NamedTuple):
    """As `DataOrder`, for a table with numeric columns."""

    variables: list[int]
    ranks: list[int]
    twins: list[list[int]]


class GaussianScores(Scores):
    """Scores of families in complete data, of which some columns are numbers."""

    def __init__(self, data: Dataset, score: Score) -> None:
        _check_complete(data)
        if score.name == "bdeu":
            raise PGMError(
                say(
                    "numeric_variable",
                    "The score 'bdeu' needs states, and {variable} is numeric. Use 'bic', 'aic' "
                    "or 'loglik', or use bins.",
                    variable=data.domain.numeric[0],
                )
            )
        super().__init__(data.domain, score)
        self._data, self._rows = data, np.flatnonzero(data.row_weights > 0)
        self._numeric = [at for at, v in enumerate(data.domain) if v.is_numeric]
        self._discrete = [at for at, v in enumerate(data.domain) if not v.is_numeric]
        # Each variable's place among those of its own kind.
        self._places = {
            v: at for own in (self._numeric, self._discrete) for at, v in enumerate(own)
        }
        columns = [data.numbers[name][self._rows] for name in data.domain.numeric]
        for name, column in zip(data.domain.numeric, columns, strict=True):
            check_varies(name, column)
        self._values, self._weights = np.array(columns).T, data.row_weights[self._rows]
        self._floors: dict[int, float] = {}
        self._known_groups: dict[Scope, _Groups] = {}
        if self._discrete:
            self._tables = FamilyScores(Splitter.shared(data.discrete), score)

    def with_score(self, score: Score) -> "GaussianScores":
        return GaussianScores(self._data, score)

    @cached_property
    def order(self) -> NumericOrder:
        """Discrete variables first, and then the numbers by the shape of their distribution."""
        variables: list[int] = []
        twins: list[list[int]] = []
        if self._discrete:
            variables = [self._discrete[at] for at in self._tables.order.variables]
            twins = [[self._discrete[at] for at in group] for group in self._tables.order.twins]
        whole = centred(self._values, self._weights)
        lengths = np.linalg.norm(whole.rows, axis=0)
        units = whole.rows / lengths
        tails = ((whole.total / self._weights) @ np.square(np.square(units))).round(8)
        means = (whole.means / lengths).round(8)
        names = self.domain.numeric
        places = sorted(range(len(names)), key=lambda at: (tails[at], means[at], names[at]))
        alike = [[self._numeric[places[0]]]]
        for before, at in pairwise(places):
            one, other = units[:, before], units[:, at]
            if np.linalg.norm(one - np.sign(one @ other) * other) > 1e-11:
                alike.append([])
            alike[-1].append(self._numeric[at])
        variables += [self._numeric[at] for at in places]
        twins += [group for group in alike if len(group) > 1]
        return NumericOrder(variables, np.argsort(variables).tolist(), twins)

    def _groups(self, switches: Scope) -> _Groups:
        switches = tuple(sorted(switches))
        if (known := self._known_groups.get(switches)) is not None:
            return known
        if switches:
            cells = cell_numbers(self._data, switches, self._rows)
            members = [rows for _, rows in groups_of(cells)]
            parts = [centred(self._values[rows], self._weights[rows]) for rows in members]
        else:
            parts = [centred(self._values, self._weights)]
        parts = [part for part in parts if has_enough(part.total, 0)]
        width = len(self._numeric)
        height = min(width, max((len(part.rows) for part in parts), default=1))
        triangles = np.zeros((len(parts), height, width))
        for triangle, part in zip(triangles, parts, strict=True):
            triangle[: len(part.rows)] = np.linalg.qr(part.rows, "r")
        rounding = np.reshape([part.rounding for part in parts], (-1, width))
        totals = np.array([part.total for part in parts])
        if sum(each.triangles.size for each in self._known_groups.values()) > _CACHED_CELLS:
            self._known_groups.clear()
        count = math.prod(self.domain.sizes[each] for each in switches)
        groups = self._known_groups[switches] = _Groups(triangles, rounding, totals, count)
        return groups

    def _split(self, parents: Scope) -> tuple[Scope, list[int]]:
        """The discrete parents, and the columns of the numeric ones."""
        sizes = self.domain.sizes
        switches = tuple(parent for parent in parents if sizes[parent])
        return switches, [self._places[parent] for parent in parents if not sizes[parent]]

    def _fits_in_equation(self, switches: Scope, slopes: int) -> bool:
        sizes = [self.domain.sizes[each] for each in switches]
        most = min(MOST_GROUPS, _MOST_TERMS // (slopes + 2))
        return not switches or (sum(sizes) <= MOST_STATES and math.prod(sizes) <= most)

    def _scores(
        self, column: int, groups: _Groups, squares: Floats, slopes: np.ndarray, overall: Floats
    ) -> Floats:
        """Scores from residual sums of squares, with the axes (family, group).

        A group with too few rows is fitted by the regression on all rows, so its rows score as
        that does on average, which `overall` gives.
        """
        totals = groups.totals
        variances = squares / totals
        if (is_flat := squares <= groups.rounding[:, column] ** 2).any():
            if column not in self._floors:
                self._floors[column] = least_sd(self._values[:, column]) ** 2
            variances[is_flat] = self._floors[column]
        counted = totals * has_enough(totals, slopes[:, None])
        rest = self.score.rows - counted.sum(axis=1)
        fit = -0.5 * (counted * np.log(2 * math.pi * math.e * variances)).sum(axis=1)
        fit += np.where(rest > 1e-9 * self.score.rows, overall, 0) * rest
        scores = fit - self.score.price * groups.cases * (slopes + 2)
        return np.where(counted.any(axis=1), scores, -np.inf)

    def _overall(self, scores: Floats, slopes: np.ndarray) -> Floats:
        """The mean log density of a row, from the scores of families with no discrete parent."""
        return np.asarray((scores + self.score.price * (slopes + 2)) / self.score.rows)

    def _of_subsets(
        self, column: int, switches: Scope, parents: list[int], subsets: Bools
    ) -> Floats:
        """The score with each subset of some numeric parents, which `subsets` has as its rows."""
        slopes, groups = subsets.sum(axis=1), self._groups(switches)
        overall = np.zeros(1)
        if switches:
            overall = self._overall(self._of_subsets(column, (), parents, subsets), slopes)
        squares = _residual_squares(groups, column, parents, subsets)
        return self._scores(column, groups, squares, slopes, overall)

    def _with_one_more(self, column: int, switches: Scope, parents: list[int]) -> Floats:
        """The score with each numeric column as a further parent."""
        slopes, groups = np.full(len(self._numeric), len(parents) + 1), self._groups(switches)
        overall = np.zeros(1)
        if switches:
            overall = self._overall(self._with_one_more(column, (), parents), slopes)
        left = groups.triangles
        for parent in parents:
            left = _without(left, left[..., parent], groups.rounding[:, parent])
        own, squares = left[..., column, None], np.einsum("gij,gij->gj", left, left)
        is_new = squares > groups.rounding**2
        shares = np.einsum("gij,gi->gj", left, own[..., 0]) / np.where(is_new, squares, np.inf)
        residuals = own - left * shares[:, None]
        squares = np.einsum("gij,gij->jg", residuals, residuals)
        return self._scores(column, groups, squares, slopes, overall)

    def _of_family(self, child: int, parents: Scope) -> float:
        switches, columns = self._split(parents)
        if not self._fits_in_equation(switches, len(columns)):
            return -math.inf
        every = np.ones((1, len(columns)), bool)
        return self._of_subsets(self._places[child], switches, columns, every).item()

    def _among_tables(self, child: int, parents: Scope) -> tuple[int, Scope]:
        for parent in parents:
            if not self.domain.sizes[parent]:
                raise numeric_parent_error(self.domain.names[parent], self.domain.names[child])
        return self._places[child], tuple(self._places[parent] for parent in parents)

    def local(self, child: int, parents: Scope) -> float:
        if self.domain.sizes[child]:
            return self._tables.local(*self._among_tables(child, parents))
        if (score := self._of_family(child, parents)) == -math.inf:
            raise self._unfit(child, parents)
        return score

    def can_have(self, child: int, parents: Scope) -> bool:
        if self.domain.sizes[child]:
            return not self._split(parents)[1] and super().can_have(child, parents)
        return self._of_family(child, parents) > -math.inf

    def _unfit(self, child: int, parents: Scope) -> PGMError:
        name, (switches, columns) = self.domain.names[child], self._split(parents)
        if not self._fits_in_equation(switches, len(columns)):
            return too_many_groups(name, [self.domain.variables[each] for each in switches])
        return too_few_rows(name, self._groups(switches).totals.max(initial=1), len(columns))

    def _toggles(self, child: int, parents: Scope) -> tuple[float, Floats]:
        scores = np.full(len(self.domain), -np.inf)
        if self.domain.sizes[child]:
            local, scores[self._discrete] = self._tables.toggles(
                *self._among_tables(child, parents)
            )
            return local, frozen(scores)
        column, (switches, columns) = self._places[child], self._split(parents)
        if not self._fits_in_equation(switches, len(columns)):
            raise self._unfit(child, parents)
        # Each numeric parent is left out in turn, and then none.
        subsets = ~np.eye(len(columns) + 1, len(columns), dtype=bool)
        *fewer, local = self._of_subsets(column, switches, columns, subsets).tolist()
        if local == -math.inf:
            raise self._unfit(child, parents)
        if self._fits_in_equation(switches, len(columns) + 1):
            scores[self._numeric] = self._with_one_more(column, switches, columns)
        scores[[self._numeric[each] for each in columns]] = fewer
        for other in self._discrete:
            scores[other] = self._of_family(child, tuple(sorted({*parents} ^ {other})))
        scores[child] = -np.inf
        return local, frozen(scores - local)

    def subsets(self, child: int, candidates: Scope) -> Floats:
        bits = 1 << np.arange(len(candidates))[::-1]
        is_switch = np.array([self.domain.sizes[each] > 0 for each in candidates], bool)
        switches, columns = self._split(candidates)
        scores = np.full(2 ** len(candidates), -np.inf)
        by_switches, by_columns = _every_subset(len(switches)), _every_subset(len(columns))
        if self.domain.sizes[child]:
            own = self._tables.subsets(*self._among_tables(child, switches))
            scores[by_switches @ bits[is_switch]] = own
            return scores
        for chosen in by_switches:
            some = tuple(each for each, is_in in zip(switches, chosen, strict=True) if is_in)
            fits = np.array([self._fits_in_equation(some, n) for n in range(len(columns) + 1)])
            if len(usable := by_columns[fits[by_columns.sum(axis=1)]]):
                places = chosen @ bits[is_switch] + usable @ bits[~is_switch]
                scores[places] = self._of_subsets(self._places[child], some, columns, usable)
        return scores

    def is_exact(self, child: int, parents: Scope) -> bool:
        """Whether the parents give a numeric node exactly, in some group with enough rows."""
        if self.domain.sizes[child] or (column := self._places[child]) not in self._floors:
            return False
        switches, columns = self._split(parents)
        groups = self._groups(switches)
        squares = _residual_squares(groups, column, columns, np.ones((1, len(columns)), bool))
        is_flat = squares <= groups.rounding[:, column] ** 2
        return bool((is_flat & has_enough(groups.totals, len(columns))).any())


def _every_subset(count: int) -> Bools:
    """A row for each subset, numbered with the last member as the lowest bit."""
    return np.asarray(np.arange(2**count)[:, None] >> np.arange(count)[::-1] & 1, bool)


def _without(columns: Floats, direction: Floats, rounding: Floats) -> Floats:
    """Columns without their part along a direction, unless that is only rounding."""
    square = np.einsum("...i,...i->...", direction, direction)
    shares = direction[..., None, :] @ columns
    shares /= np.where(square > rounding**2, square, np.inf)[..., None, None]
    return np.asarray(columns - direction[..., None] * shares)


def _residual_squares(groups: _Groups, column: int, parents: list[int], subsets: Bools) -> Floats:
    """What each subset of the parents leaves of a column, with the axes (subset, group)."""
    left = groups.triangles[None, :, :, [*parents, column]]
    if len(subsets) > 16 and left.size:
        left = np.asarray(np.linalg.qr(left, "r"))
    for parent, is_in in zip(parents, subsets.T, strict=True):
        direction = left[..., 0] * is_in[:, None, None]
        left = _without(left[..., 1:], direction, groups.rounding[:, parent])
    return np.asarray(np.einsum("sgi,sgi->sg", left[..., 0], left[..., 0]))


def _check_complete(data: Dataset) -> None:
    if not any(data.gaps):
        return
    lacking = (data.codes[:, data.row_weights > 0] < 0).any(axis=1)
    if names := [data.variables[at] for at in np.flatnonzero(lacking)]:
        raise PGMError(
            say(
                "gaps_among_numbers",
                "A Gaussian network's structure is learned only from complete rows, and there are "
                "gaps in {variables:and}. Use bins, which take any gaps.",
                variables=names,
            ).then(dropping_advice(data))
        )
