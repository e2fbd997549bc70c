"""The effect of an action, estimated from observed cases, with intervals.

The estimate is the formula of `identify`, with frequencies for its probabilities. The intervals
come from the Bayesian bootstrap (Rubin, 1981), which weights the rows at random and so never loses
a rare combination. No bootstrap varies what was never seen, so each draw is also made with one
imagined case in every row of every table, and an interval spans both kinds of draw.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from ..analysis.causal.evaluation import Evaluation
from ..analysis.causal.expressions import Probability, Product, Ratio, Sum, parts_of
from ..analysis.causal.identification import EffectFormula, Identification, identify
from ..analysis.graphs import GraphSource
from ..core.aliases import Label, Names, Seed
from ..core.arrays import Bools, Floats, Ints
from ..core.checks import as_fraction, as_generator, as_integer
from ..core.display import Tabular, format_number
from ..core.errors import PGMError, TooLarge, UnknownName
from ..core.messages import paragraph, say, say_n, tr, tr_later, tr_n
from ..core.table import Table
from ..core.variable import DEFAULT_STATES, Variable
from ..data.cells import Codes
from ..data.dataset import Dataset, hidden_hint, match_names, reading_lines, unknown_column
from ..data.reading import Weights, dataset_of_columns
from ..data.sources import TableSource
from ..models.bayes_net import BayesNet

if TYPE_CHECKING:
    import pandas as pd

MOST_WORK = 2e9
"""Cells of tables, over all resamples. That is about a minute."""
_BLOCK_CELLS = 2**22

States = Label | Sequence[Label]
"""The state of one variable, or a state for each of several."""


@dataclass(frozen=True, repr=False)
class Contrast:
    """A comparison of two actions, with its interval. `float` gives its value.

    Attributes:
        title: What is compared.
        value: The estimate.
        low: The lower end of the interval.
        high: The upper end.
        level: How often such an interval should hold the truth.
    """

    title: str
    value: float
    low: float
    high: float
    level: float

    def __float__(self) -> float:
        return self.value

    def __repr__(self) -> str:
        numbers = {key: format_number(getattr(self, key)) for key in ("value", "low", "high")}
        return tr(
            "{title} = {value} ({percent:g}% interval: {low} to {high})",
            title=self.title,
            percent=100 * self.level,
            **numbers,
        )


class EffectEstimate(Table):
    """P(effects | do(causes)) from data: a `Table` with the axes (*causes, *effects).

    Args:
        estimate: The table of point values.
        draws: The resampled tables, with the axes (*causes, *effects, kind of draw, resample).
        level: How often an interval should hold the truth.
        identification: How the effect was identified.
        remarks: Sentences on the rows that were used.

    Attributes:
        low: A table of the intervals' lower ends.
        high: A table of their upper ends.
    """

    def __init__(
        self,
        estimate: Table,
        draws: Floats,
        level: float,
        identification: Identification,
        remarks: Sequence[str],
    ) -> None:
        super().__init__(estimate.axes, estimate.values, estimate.title)
        self.level, self.identification, self.remarks = level, identification, tuple(remarks)
        self._draws = draws
        assert identification.formula
        self._causes = len(identification.formula.causes)
        self.low, self.high = (
            Table(self.axes, ends, self.title, estimate.conditional)
            for ends in self._ends(self.values, draws, 0, 1)
        )

    def _ends(self, value: Floats, draws: Floats, least: float, most: float) -> list[Floats]:
        """A draw that has no value counts as the worst for each end."""
        tail, unknown = (1 - self.level) / 2, np.isnan(draws)
        low = np.quantile(np.where(unknown, least, draws), tail, axis=-1, method="lower")
        high = np.quantile(np.where(unknown, most, draws), 1 - tail, axis=-1, method="higher")
        return [np.minimum(low.min(axis=-1), value), np.maximum(high.max(axis=-1), value)]

    def interval(self, *states: Label) -> tuple[float, float]:
        """The interval of one probability.

        Args:
            *states: A state for each cause, and then for each effect.
        """
        place = _place(self.axes, states)
        return float(self.low.values[place]), float(self.high.values[place])

    def difference(self, outcome: States, action: States, baseline: States) -> Contrast:
        """The risk difference: P(outcome | do(action)) - P(outcome | do(baseline)).

        Args:
            outcome: The state of the effect, or a state for each of several.
            action: The state of the cause, or a state for each of several.
            baseline: The state to compare it with.
        """
        titles, first, second = self._pair(outcome, action, baseline)
        value = self.values[first] - self.values[second]
        low, high = self._ends(value, self._draws[first] - self._draws[second], -1, 1)
        return Contrast(" − ".join(titles), float(value), float(low), float(high), self.level)

    def ratio(self, outcome: States, action: States, baseline: States) -> Contrast:
        """The risk ratio: P(outcome | do(action)) / P(outcome | do(baseline)).

        Args:
            outcome: The state of the effect, or a state for each of several.
            action: The state of the cause, or a state for each of several.
            baseline: The state to compare it with.
        """
        titles, first, second = self._pair(outcome, action, baseline)
        if not self.values[second]:
            raise PGMError(
                say(
                    "zero_total",
                    "{probability} is estimated as zero, so there is no ratio. Use difference().",
                    probability=titles[1],
                )
            )
        value = self.values[first] / self.values[second]
        with np.errstate(all="ignore"):
            low, high = self._ends(value, self._draws[first] / self._draws[second], 0, math.inf)
        return Contrast(" / ".join(titles), float(value), float(low), float(high), self.level)

    def _pair(
        self, outcome: States, action: States, baseline: States
    ) -> tuple[list[str], tuple[int, ...], tuple[int, ...]]:
        causes, effects = self.axes[: self._causes], self.axes[self._causes :]
        asked, settings = _place(effects, outcome), [_place(causes, s) for s in (action, baseline)]
        titles = [f"P({_named(effects, asked)} | do({_named(causes, s)}))" for s in settings]
        return titles, settings[0] + asked, settings[1] + asked

    def _first_rows(self) -> tuple[list[Sequence[object]], str]:
        rows, footer = super()._first_rows()
        return rows, paragraph(footer, *self.remarks)

    def _columns(self) -> Sequence[str]:
        return [*self.variables, tr_later("estimate"), tr_later("low"), tr_later("high")]

    def _rows(self) -> Iterable[Sequence[object]]:
        for row, low, high in zip(
            super()._rows(), self.low.values.flat, self.high.values.flat, strict=True
        ):
            yield [*row, float(low), float(high)]

    def to_pandas(self) -> pd.DataFrame:
        """A frame with the columns estimate, low and high, indexed by the states."""
        return Tabular.to_pandas(self).set_index(list(self.variables))


def _place(axes: Sequence[Variable], states: States) -> tuple[int, ...]:
    labels = states if isinstance(states, list | tuple) else [states]
    if len(labels) != len(axes):
        raise PGMError(
            say(
                "wrong_states",
                "Give one state for each of {variables:and}.",
                variables=[axis.name for axis in axes],
            )
        )
    return tuple(axis.index(label) for axis, label in zip(axes, labels, strict=True))


def _named(axes: Sequence[Variable], place: Iterable[int]) -> str:
    return ", ".join(
        f"{axis.name} = {axis.states[at]}" for axis, at in zip(axes, place, strict=True)
    )


def estimate_effect(
    graph: GraphSource,
    data: TableSource,
    cause: Names | None = None,
    effect: Names | None = None,
    *,
    hidden: Names = (),
    weights: Weights = None,
    incomplete: Literal["refuse", "drop"] = "refuse",
    level: float = 0.95,
    resamples: int = 2000,
    seed: Seed = 0,
) -> EffectEstimate:
    """P(effect | do(cause)) from observed cases, with bootstrap intervals.

    Args:
        graph: A Bayesian network, whose tables are not used, or graph text with `A <-> B` for a
            hidden common cause.
        data: Anything that `read_table` takes, or its result. Only the formula's columns are read.
        cause: A variable or several, set together. Left out, those whose role is exposure.
        effect: A variable or several. Left out, those whose role is outcome.
        hidden: Variables that were not measured, besides the graph's own hidden ones.
        weights: A column's name, or a number for each row. A weight of 3 means three such rows.
        incomplete: "drop" leaves out the rows with a gap in the formula's columns. That is right
            where the gaps fell by pure chance.
        level: How often an interval should hold the truth.
        resamples: How many times the rows are weighted afresh.
        seed: The same seed gives the same intervals.

    Returns:
        A table by (*causes, *effects), with `interval`, `difference` and `ratio`.

    Raises:
        PGMError: The effect cannot be identified, or a combination that it needs never occurs.

    Example:
        >>> import pgm_widgets as pw
        >>> bn = pw.examples.sprinkler()
        >>> effect = pw.estimate_effect(bn, bn.sample(5000, seed=1), "Sprinkler", "Wet")
        >>> round(effect["yes", "yes"], 1), round(float(effect.difference("yes", "yes", "no")), 1)
        (0.9, 0.5)
    """
    level = as_fraction(level, tr_later("The level"))
    if not 0 < level < 1:
        raise PGMError(say("bad_level", "The level must be above 0 and below 1, such as 0.95."))
    # With fewer, no draw would lie beyond an end of the interval.
    least = math.ceil(round(2 / (1 - level), 6))
    resamples = as_integer(resamples, tr_later("The number of resamples"), least)
    if incomplete not in ("refuse", "drop"):
        raise PGMError(
            say(
                "unknown_option",
                "incomplete= is 'refuse' or 'drop', not {value!r}.",
                value=incomplete,
            )
        )
    found = identify(graph, cause, effect, hidden=hidden)
    if not (formula := found.formula):
        raise PGMError(found.reason.reworded(paragraph(found.verdict, found.reason)))
    rows = _columns_of(graph, formula, data, weights)
    cases = _Cases.of(formula, rows, _usable(rows, incomplete == "drop"))
    values, cells = cases.estimate()
    ends = [rows.domain[name] for name in cases.ends]
    draws = cases.draws(resamples, cells, as_generator(seed))
    remarks = [
        tr("The intervals are at {percent:g}%.", percent=100 * level),
        *_remarks(formula, rows, float(cases.counts.sum())),
    ]
    return EffectEstimate(formula.table(ends, values), draws, level, found, remarks)


def _columns_of(
    graph: GraphSource, formula: EffectFormula, data: TableSource, weights: Weights
) -> Dataset:
    """The formula's columns, in the model's states where it has stated any."""
    read = dataset_of_columns(data, formula.variables, weights)
    columns = [raw.name for raw in read.sources()]
    found, variables = match_names(formula.variables, columns), []
    for name in formula.variables:
        if name not in found:
            raise UnknownName(unknown_column(name, columns).sentence.then(hidden_hint(name)))
        if (own := _stated(graph, name)) is None:
            if found[name] in read.left_out:
                raise PGMError(read.left_out[found[name]])
            own = replace(read.domain[found[name]], name=name)
            is_binned = read.origins.get(found[name]) == "binned"
            if is_binned and not isinstance(data, Dataset) and name not in formula.effects:
                raise _needs_bins(name)
        variables.append(own)
    rows = read.aligned(variables)
    rows.domain.check_discrete()
    return rows


def _stated(graph: GraphSource, name: str) -> Variable | None:
    """A model's variable, unless it is numeric or has yes and no only by default."""
    if not isinstance(graph, BayesNet):
        return None
    own = graph.domain[name]
    is_default = own.states == DEFAULT_STATES and graph.family(name).is_blank
    return None if own.is_numeric or is_default else own


def _needs_bins(name: str) -> PGMError:
    return PGMError(
        say(
            "needs_bins",
            "{variable} holds measurements, and the estimate needs states. Bins are not chosen for "
            "you, because wide ones leave some confounding in. Choose them with "
            "read_table(data, bins={{{variable!r}: 10}}), and pass its result.",
            variable=name,
        )
    )


def _usable(rows: Dataset, drop: bool) -> Bools:
    """Which rows count: those with some weight and no gap."""
    counted = rows.row_weights > 0
    gaps = (rows.codes < 0) & counted
    usable: Bools = counted & ~gaps.any(axis=0)
    names = [name for name, own in zip(rows.variables, gaps, strict=True) if own.any()]
    if not usable.any():
        raise PGMError(
            say("no_rows", "No row has a value for each of {names:and}.", names=rows.variables)
        )
    if names and not drop:
        complaint = say_n(
            "incomplete_rows",
            "{count:,} row has a gap in {names:or}.",
            "{count:,} rows have a gap in {names:or}.",
            int(gaps.any(axis=0).sum()),
            names=names,
        )
        advice = tr(
            "Leaving such rows out can bias the effect. If the gaps fell by pure chance, pass "
            "incomplete='drop'."
        )
        raise PGMError(complaint.then(advice))
    return usable


def _remarks(formula: EffectFormula, rows: Dataset, used: float) -> list[str]:
    remarks = [tr("Cases used: {count:,.10g}.", count=used)]
    if dropped := int(((rows.codes < 0).any(axis=0) & (rows.row_weights > 0)).sum()):
        remarks.append(
            tr_n(
                "{count:,} row with a gap was left out, as if the gap fell by pure chance.",
                "{count:,} rows with gaps were left out, as if the gaps fell by pure chance.",
                dropped,
            )
        )
    if binned := [v.name for v in rows.domain if v.cuts and v.name not in formula.effects]:
        remarks.append(
            tr(
                "Values in one bin of {names:or} count as equal. The intervals leave out any bias "
                "from that.",
                names=binned,
            )
        )
    return [*remarks, *reading_lines(rows)]


class _Cases(NamedTuple):
    """The distinct rows, with the formula to evaluate on them.

    Variables that the formula only uses together are merged into one, whose states are the
    combinations that occur. So a wide adjustment set costs no more than the rows do.
    """

    factors: Product
    ends: tuple[str, ...]
    codes: dict[str, Ints]
    sizes: dict[str, int]
    counts: Floats
    members: dict[str, tuple[list[Variable], Ints]]
    """For each merged variable: those that it stands for, and their states in each of its own."""

    @classmethod
    def of(cls, formula: EffectFormula, rows: Dataset, usable: Bools) -> _Cases:
        distinct, which = _distinct(rows.codes[:, usable])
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
        counts = np.bincount(which, rows.row_weights[usable]).astype(float)
        return cls(_among(formula.factors, sizes), ends, codes, sizes, counts, members)

    def _tabulated(self, term: Probability, weights: Floats) -> Floats:
        """The rows' weights, of shape (rows, data sets), added up in the cells of a term."""
        names, sets = (*term.given, *term.head), weights.shape[1]
        shape = [self.sizes[name] for name in names]
        cells = np.ravel_multi_index([self.codes[name] for name in names], shape)
        places = (cells[:, None] * sets + np.arange(sets)).ravel()
        totals = np.bincount(places, weights.ravel(), math.prod(shape) * sets)
        return totals.astype(float, copy=False).reshape(*shape, sets)

    def estimate(self) -> tuple[Floats, int]:
        """The point values, and how many cells they took."""

        def describe(name: str, at: int) -> str:
            variables, states = self.members[name]
            return _named(variables, states[:, at])

        evaluation = Evaluation(
            self.sizes, lambda term: self._tabulated(term, self.counts[:, None])
        )
        values = evaluation.of(self.factors, self.ends)
        evaluation.check_known(values, describe)
        return values[..., 0], evaluation.cells + len(self.counts)

    def draws(self, resamples: int, cells: int, random: np.random.Generator) -> Floats:
        """Resampled values, with the axes (*ends, kind of draw, resample)."""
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
