"""A formula's value on the rows of a table, and on those rows weighted afresh.

The estimate is the formula of `identify`, with frequencies for its probabilities. The intervals
come from the Bayesian bootstrap (Rubin, 1981), which weights the rows at random and so never loses
a rare combination. No bootstrap varies what was never seen, so each draw is also made with one
imagined case in every row of every table, and an interval spans both kinds of draw.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ...analysis.causal.evaluation import Evaluation
from ...analysis.causal.expressions import Probability, Product, Ratio, Sum, parts_of
from ...analysis.causal.identification import EffectFormula
from ...core.arrays import Bools, Floats, Ints
from ...core.errors import PGMError, TooLarge
from ...core.messages import Sentence, say
from ...core.variable import Variable
from ...data.cells import Codes
from ...data.dataset import Dataset

MOST_WORK = 2e9
"""Cells of tables, over all resamples. That is about a minute."""
_BLOCK_CELLS = 2**22


def named(axes: Sequence[Variable], place: Iterable[int]) -> str:
    return ", ".join(
        f"{axis.name} = {axis.states[at]}" for axis, at in zip(axes, place, strict=True)
    )


class Resampled(NamedTuple):
    """An estimate, with the draws that its intervals come from.

    Attributes:
        values: By (*causes, *effects). NaN under an action that needs cases which never occur.
        draws: By (*causes, *effects, kind of draw, resample).
        why_unknown: For such an action, as the places of its states, names the cases.
    """

    values: Floats
    draws: Floats
    why_unknown: Callable[[tuple[int, ...]], Sentence]


class Cases(NamedTuple):
    """The distinct rows, with the formula to evaluate on them.

    Variables that the formula only uses together are merged into one, whose states are the
    combinations that occur. So a wide adjustment set costs no more than the rows do.
    """

    factors: Product
    ends: tuple[str, ...]
    causes: int
    """How many of the `ends` are causes. The rest are effects."""
    codes: dict[str, Ints]
    sizes: dict[str, int]
    counts: Floats
    members: dict[str, tuple[list[Variable], Ints]]
    """For each merged variable: those that it stands for, and their states in each of its own."""
    shares: Floats | None = None
    """For a mean: how much of each row counts toward the second of the effect's two states."""

    @classmethod
    def of(
        cls, formula: EffectFormula, rows: Dataset, usable: Bools, shares: Floats | None = None
    ) -> Cases:
        """The usable rows. `shares` puts a number from 0 to 1 for each in the effect's place.

        A formula is linear in its one effect, so the second state's chance is then their mean.
        """
        columns = list(rows.codes[:, usable])
        if shares is not None:
            columns[rows.domain.index(formula.effects[0])][:] = 0
        distinct, which = _distinct(np.array(columns))
        ends = (*formula.causes, *formula.effects)
        places = [names for part in parts_of(formula.factors) for names in _name_lists(part)]
        groups: dict[object, list[str]] = {}
        for name in rows.variables:
            key = name if name in ends else tuple(name in names for names in places)
            groups.setdefault(key, []).append(name)
        codes, members = {}, {}
        for group in groups.values():
            variables, first = [rows.domain[name] for name in group], group[0]
            own = distinct[[rows.domain.index(name) for name in group]]
            if first in ends:
                states, codes[first] = np.arange(len(variables[0]))[None], own[0]
            else:
                states, codes[first] = _distinct(own)
            members[first] = variables, states
        sizes = {name: states.shape[1] for name, (_, states) in members.items()}
        weights = rows.row_weights[usable]
        counts = np.bincount(which, weights).astype(float)
        if shares is not None:
            shares, counts = _two_for_each(which, shares, weights)
            effect, codes = formula.effects[0], {n: np.tile(own, 4) for n, own in codes.items()}
            codes[effect], sizes[effect] = np.repeat([0, 1], len(counts)), 2
        factors, causes = _among(formula.factors, sizes), len(formula.causes)
        return cls(factors, ends, causes, codes, sizes, counts, members, shares)

    def _tabulated(self, term: Probability, weights: Floats) -> Floats:
        """The rows' weights, of shape (rows, data sets), added up in the cells of a term."""
        names, sets = (*term.given, *term.head), weights.shape[1]
        if self.shares is not None:
            shares = self.shares[:, None]
            weights = np.concatenate([weights * (1 - shares), weights * shares])
        shape = [self.sizes[name] for name in names]
        cells = np.ravel_multi_index([self.codes[name] for name in names], shape)
        places = (cells[:, None] * sets + np.arange(sets)).ravel()
        totals = np.bincount(places, weights.ravel(), math.prod(shape) * sets)
        return totals.astype(float, copy=False).reshape(*shape, sets)

    def estimate(self, resamples: int, random: np.random.Generator) -> Resampled:
        """The effect of each action that the rows can tell. With no such action, it is refused."""

        def describe(name: str, at: int) -> str:
            variables, states = self.members[name]
            return named(variables, states[:, at])

        evaluation = Evaluation(
            self.sizes, lambda term: self._tabulated(term, self.counts[:, None])
        )
        values = evaluation.of(self.factors, self.ends)[..., 0]
        cells = evaluation.cells + len(self.counts)

        def why_unknown(place: tuple[int, ...]) -> Sentence:
            return evaluation.why_unknown(values[place], describe)

        unknown = (values < 0).any(axis=tuple(range(self.causes, values.ndim)), keepdims=True)
        if unknown.all():
            raise PGMError(why_unknown(()))
        draws = self._draws(resamples, cells, random)
        return Resampled(np.where(unknown, np.nan, values), draws, why_unknown)

    def _draws(self, resamples: int, cells: int, random: np.random.Generator) -> Floats:
        kept = math.prod(self.sizes[name] for name in self.ends)
        if resamples * max(cells, 50 * kept) > MOST_WORK:
            raise TooLarge(
                say(
                    "too_large",
                    "{count:,} resamples of this formula would take too long. Use fewer.",
                    count=resamples,
                )
            )
        step = max(1, _BLOCK_CELLS // cells)
        blocks = [min(step, resamples - start) for start in range(0, resamples, step)]
        return np.concatenate([self._block(size, random) for size in blocks], axis=-1)

    def _block(self, size: int, random: np.random.Generator) -> Floats:
        weights = random.standard_gamma(self.counts[:, None], (len(self.counts), size))

        @cache  # A term that stands twice in the formula gets the same numbers.
        def counts(term: Probability) -> Floats:
            plain = self._tabulated(term, weights)
            share = 1 / math.prod(self.sizes[name] for name in term.head)
            return np.concatenate([plain, plain + random.standard_gamma(share, plain.shape)], -1)

        values = Evaluation(self.sizes, counts).of(self.factors, self.ends)
        return np.where(values < 0, np.nan, values).reshape(*values.shape[:-1], 2, size)


def _two_for_each(groups: Ints, shares: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Two shares and weights in place of each group's: all the lower ones, then all the higher.

    They keep the group's weight, mean, variance and skewness (Gauss quadrature), and so the first
    three moments of its resampled mean. A resample then costs two draws a group, not one a row.
    """
    totals = np.bincount(groups, weights)

    def average(values: Floats) -> Floats:
        return np.bincount(groups, weights * values) / totals

    mean = average(shares)
    offsets = shares - mean[groups]
    spread = np.sqrt(average(offsets**2))
    half_skew = average((offsets / np.where(spread > 0, spread, 1)[groups]) ** 3) / 2
    scores = half_skew + np.array([[-1], [1]]) * np.hypot(1, half_skew)
    return (mean + spread * scores).clip(0, 1).ravel(), (totals / (1 + scores**2)).ravel()


def _distinct(codes: Codes | Ints) -> tuple[Ints, Ints]:
    """The distinct columns, and for each column which of those it is."""
    which = np.zeros(codes.shape[1], np.intp)
    for own in codes:
        _, first, which = np.unique(which * (int(own.max()) + 1) + own, True, True)
    return codes[:, first].astype(np.intp), which


def _name_lists(part: Probability | Sum | Ratio) -> list[tuple[str, ...]]:
    if isinstance(part, Probability):
        return [part.head, part.given]
    return [part.over if isinstance(part, Sum) else (part.head,)]


def _among(factors: Product, kept: Mapping[str, int]) -> Product:
    """The formula with one name left for each merged variable."""

    def one(part: Probability | Sum | Ratio) -> Probability | Sum | Ratio:
        lists = [tuple(name for name in names if name in kept) for names in _name_lists(part)]
        if isinstance(part, Probability):
            return Probability(*lists)
        if isinstance(part, Sum):
            return Sum(lists[0], _among(part.factors, kept))
        return Ratio(part.head, _among(part.above, kept), _among(part.below, kept))

    return tuple(map(one, factors))
