"""From a graph and a table to an estimate: which columns and rows are used, and what is refused."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from ...analysis.causal.identification import EffectFormula, causal_model, identify
from ...analysis.graphs import GraphSource
from ...core.aliases import Names, Seed
from ...core.arrays import Bools, Floats
from ...core.checks import as_fraction, as_generator, as_integer
from ...core.errors import PGMError, UnknownName
from ...core.messages import paragraph, say, say_n, tr, tr_later
from ...core.variable import DEFAULT_STATES, Variable
from ...data.columns import DEFAULT_BINS
from ...data.dataset import Dataset, hidden_hint, match_names, reading_lines, unknown_column
from ...data.incomplete import drops_rows, rows_dropped
from ...data.numeric import with_numbers
from ...data.reading import Weights, dataset_of_columns
from ...data.sources import TableSource
from ...models.bayes_net import BayesNet
from .cases import Cases
from .results import EffectEstimate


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
        hidden: Variables that were not measured, besides the graph's own hidden ones. Every other
            variable of graph text needs a column, so that a misspelt name cannot pass.
        weights: A column's name, or a number for each row. A weight of 3 means three such rows.
        incomplete: "drop" leaves out the rows with a gap in the formula's columns. That is right
            where the gaps fell by pure chance.
        level: How often an interval should hold the truth.
        resamples: How many times the rows are weighted afresh.
        seed: The same seed gives the same intervals.

    Returns:
        A table by (*causes, *effects), with `interval`, `difference` and `ratio`, and for an
        effect that is a number `mean_under` and `mean_difference`. An action has no estimate if
        it needs a combination that never occurs.

    Raises:
        PGMError: The effect cannot be identified, or no action has an estimate.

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
    drops = drops_rows(incomplete, "refuse")
    found = identify(graph, cause, effect, hidden=hidden)
    if not (formula := found.formula):
        raise PGMError(found.reason.reworded(paragraph(found.verdict, found.reason)))
    model = causal_model(graph)[0]
    unseen = {*model.hidden, *model.names(hidden)}
    if unmeasured := [name for name in formula.causes if name in unseen]:
        complaint = say("hidden_variable", "{names:and} cannot be measured.", names=unmeasured)
        raise PGMError(complaint.then(found.reason))
    rows = _columns_of(graph, formula, data, weights)
    _check_names(model, model.names(hidden), [raw.name for raw in rows.sources()])
    usable, random = _usable(rows, drops), as_generator(seed)
    for name in formula.effects:
        if len(rows.domain[name]) == 1:
            raise _never_varies(name)
    cases = Cases.of(formula, rows, usable)
    resampled = cases.estimate(resamples, random)
    ends = [rows.domain[name] for name in cases.ends]
    basis = [found.reason, *_bin_remarks(formula, rows)]
    remarks = [
        *basis,
        tr("The intervals are at {percent:g}%.", percent=100 * level),
        *_remarks(rows, float(cases.counts.sum())),
    ]
    means = partial(_means, formula, rows, usable, resamples, int(random.integers(2**63)))
    return EffectEstimate(
        formula.table(ends, resampled.values), resampled, level, found, remarks, means, basis
    )


def _means(
    formula: EffectFormula, rows: Dataset, usable: Bools, resamples: int, seed: int
) -> tuple[Floats, Floats]:
    """The effect's mean by (*causes) and its draws, from the cells themselves and not the bins."""
    if len(formula.effects) > 1:
        raise PGMError(
            say("too_many_variables", "Name one effect, not {names:and}.", names=formula.effects)
        )
    (column,) = match_names(formula.effects, [raw.name for raw in rows.sources()]).values()
    numbers = with_numbers(rows, [column]).numbers[column][usable]
    if not np.isfinite(numbers).all():
        raise PGMError(
            say("not_numeric", "Some cells of {name} are not finite numbers.", name=column)
        )
    low, span = numbers.min(), np.ptp(numbers)
    if not span:
        raise _never_varies(column)
    cases = Cases.of(formula, rows, usable, (numbers - low) / span)
    values, draws, _ = cases.estimate(resamples, as_generator(seed))
    return low + span * values[..., 1], low + span * draws[..., 1, :, :]


def _check_names(model: BayesNet, hidden: Sequence[str], columns: Sequence[str]) -> None:
    """Refuse a node with no table and no column. As a misspelling it would have cost an edge."""
    excused = {*match_names(model.variables, columns), *hidden, *model.hidden}
    excused.update(model.roles["selected"])
    if lacking := [n for n in model.variables if n not in excused and model.family(n).is_blank]:
        advice = tr(
            "List the variables that were never observed, as in hidden={names}.",
            names=[*hidden, *lacking],
        )
        raise UnknownName(unknown_column(lacking[0], columns).sentence.then(advice))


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
        own, is_effect = _stated(graph, name), name in formula.effects
        if own is None or (not is_effect and _may_have_default_bins(graph, own)):
            if found[name] in read.left_out:
                raise PGMError(read.left_out[found[name]])
            own = replace(read.domain[found[name]], name=name)
            is_binned = read.origins.get(found[name]) == "binned"
            if is_binned and len(own) <= DEFAULT_BINS and not is_effect:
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


def _may_have_default_bins(graph: GraphSource, own: Variable) -> bool:
    """Whether a learner may have cut a model's variable unasked. Then the data's own bins count."""
    is_fitted = isinstance(graph, BayesNet) and graph.family(own.name).fitted is not None
    return is_fitted and own.cuts is not None and len(own) <= DEFAULT_BINS


def _never_varies(name: str) -> PGMError:
    return PGMError(
        say(
            "constant_effect",
            "{variable} has the same value in every case, so the data cannot show how far it might "
            "vary. For the chance of a value that was never seen, pass a model that lists the "
            "states of {variable}, and read the table of probabilities.",
            variable=name,
        )
    )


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


def _remarks(rows: Dataset, used: float) -> list[str]:
    remarks = [tr("Cases used: {count:,.10g}.", count=used)]
    if dropped := int(((rows.codes < 0).any(axis=0) & (rows.row_weights > 0)).sum()):
        remarks.append(rows_dropped(dropped))
    return [*remarks, *reading_lines(rows)]


def _bin_remarks(formula: EffectFormula, rows: Dataset) -> list[str]:
    binned = [v.name for v in rows.domain if v.cuts and v.name not in formula.effects]
    remark = tr(
        "Values in one bin of {names:or} count as equal. The intervals leave out any bias from "
        "that.",
        names=binned,
    )
    return [remark] if binned else []
