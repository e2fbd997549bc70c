"""Fitting numeric nodes as conditional linear Gaussians (Lauritzen and Wermuth, 1989).

While every row that has a numeric node also has its parents, the likelihood is a product: the
discrete nodes' tables, and one regression for each numeric node. So each is fitted alone, and the
result is exact even with gaps. Gaps in Gaussian parents call for EM, and other gaps are refused.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...core.arrays import Bools, Floats, Ints
from ...core.errors import PGMError, TooLarge
from ...core.messages import listed, say
from ...core.variable import Variable
from ...data.dataset import Dataset, row_place
from ...data.incomplete import dropping_advice
from ...data.numeric import unit_of
from ...models.bayes_net import BayesNet
from ...models.definitions.equation import Equation
from ...models.equations.evaluation import Rows
from ...models.equations.writing import by_states, linear_text, with_noise
from ...models.family import Family
from ...models.notes import Fitted
from ...models.numeric.blocks import LinearNode, linear_node, row_numbers
from .gaussian_em import Lines, climbed
from .regression import (
    Regression,
    centred,
    check_varies,
    groups_of,
    has_enough,
    least_sd,
    regression,
    rounded,
    too_few_rows,
)

MOST_GROUPS = 1000
"""The most combinations of discrete parents for which an equation is written."""


def numeric_parent_error(parent: str, child: str) -> PGMError:
    return PGMError(
        say(
            "discrete_child",
            "{parent} -> {child} cannot be learned: {parent} is numeric and {child} has states, "
            "and a Gaussian network has no such edge. Turn the edge round, or list the Gaussian "
            "columns in numeric=[...], with {child} or without {parent}. In a model, give {child} "
            "an Equation and name it in keep=.",
            parent=parent,
            child=child,
        )
    )


def has_numbers(family: Family) -> bool:
    """Whether a node or one of its parents is numeric."""
    return any(each.is_numeric for each in (family.variable, *family.parents))


def gaussian_form(family: Family) -> LinearNode | None:
    """A numeric node's linear form, if it has one with some noise in every case."""
    node = linear_node(family) if family.variable.is_numeric else None
    return node if node and node.form.sd.all() else None


def log_densities(node: LinearNode, data: Dataset, rows: Ints, known: Mapping[str, int]) -> Floats:
    """The log density of a node in some rows that have its parents. `known` overrides states."""

    def column(name: str) -> Ints:
        if name in known:
            return np.full(len(rows), known[name])
        return np.asarray(data.codes[data.domain.index(name), rows], np.intp)

    form = node.form
    cells = row_numbers(node.switches, Rows(len(rows), column)) if node.switches else 0
    means = form.constant[cells] + sum(
        slope[cells] * data.numbers[parent][rows] for parent, slope in form.slopes.items()
    )
    scores = (data.numbers[node.name][rows] - means) / form.sd[cells]
    return np.asarray(-0.5 * scores**2 - np.log(form.sd * math.sqrt(2 * math.pi))[cells])


def discrete_part(model: BayesNet) -> BayesNet:
    """The nodes with states. One that has a numeric parent stands as a uniform root."""
    families = (f for f in model.families if not f.variable.is_numeric)
    return BayesNet.from_families(Family.of(f.variable) if has_numbers(f) else f for f in families)


class GaussianFit(NamedTuple):
    """The fitted families, and what is to be added to the log-likelihood of the `discrete_part`.

    `history` is empty unless EM was needed.
    """

    families: list[Family]
    log_likelihood: float
    remarks: list[str]
    history: Sequence[float]
    ending: str


def fitted_numbers(
    model: BayesNet,
    data: Dataset,
    keep: Collection[str],
    replaces_any: bool,
    max_iterations: int,
    tolerance: float,
) -> GaussianFit:
    """Fit the numeric nodes. Only with `replaces_any` is an equation of another form replaced."""
    own = [family for family in model.families if has_numbers(family)]
    for family in own:
        if family.name not in keep:
            _check_form(family, replaces_any)
    gaussian = {f.name: f for f in own if f.name not in keep or gaussian_form(f)}
    is_seen = dict(zip(data.variables, (data.codes >= 0) & (data.row_weights > 0), strict=True))
    is_read = dict(is_seen)
    for name in reversed([name for name in model.graph.order if name in gaussian]):
        for parent in gaussian.keys() & gaussian[name].parent_names:
            is_read[parent] = is_read[parent] | is_read[name]
    for family in own:
        _check_gaps(family, model, data, gaussian, is_read)
    names = [*gaussian, *(name for name in model.domain.numeric if name not in gaussian)]
    values = np.column_stack([np.where(is_seen[n], data.numbers[n], np.nan) for n in names])
    remarks: list[str] = []
    nodes = [
        _lines(family, name in keep, data, names, values, is_read[name], remarks)
        for name, family in gaussian.items()
    ]
    history, ending, total = list[float](), "converged", 0.0
    if any((is_read[name] != is_seen[name]).any() for name in gaussian):
        climb = climbed(nodes, values, data.row_weights, max_iterations, tolerance * data.total)
        nodes, history, ending = [*climb.nodes], [*climb.history], climb.ending
        total = climb.log_likelihood
    families, uncounted = [], []
    for (name, family), node in zip(gaussian.items(), nodes, strict=True):
        if name not in keep:
            families.append(family := _written(family, node, family.unit or unit_of(data, name)))
            if any(line.sd == node.least_sd for line in node.lines):
                remarks.append(no_spread(name))
        if not history and (form := gaussian_form(family)):
            rows = np.flatnonzero(is_seen[name])
            total += float(data.row_weights[rows] @ log_densities(form, data, rows, {}))
    for family in own:
        if family.name not in gaussian and (seen := data.row_weights @ is_seen[family.name]):
            uncounted.append(family.name)
            # This cancels the uniform root that stands for a node with states.
            total += (extra := seen * math.log(len(family.variable.states) or 1))
            history = [each + extra for each in history]
    if uncounted:
        remarks.append(
            say(
                "not_in_likelihood",
                "The log-likelihood leaves out the kept equations of {variables:and}.",
                variables=uncounted,
            )
        )
    return GaussianFit(families, total, remarks, history, ending)


def _check_form(family: Family, replaces_any: bool) -> None:
    if not family.variable.is_numeric:
        raise numeric_parent_error(
            next(p.name for p in family.parents if p.is_numeric), family.name
        )
    if not (replaces_any or gaussian_form(family)):
        raise PGMError(
            say(
                "not_linear_gaussian",
                "The equation of {node} is not linear with Normal noise, so it cannot be fitted. "
                "Name it in keep=, or give numeric='gaussian' to replace it by one that is.",
                node=family.name,
            )
        )


def _check_gaps(
    family: Family,
    model: BayesNet,
    data: Dataset,
    gaussian: Collection[str],
    is_read: Mapping[str, Bools],
) -> None:
    """Refuse a row that lacks a parent which EM cannot fill. Leaving it out could bias the fit."""

    def is_filled(parent: str, child: str) -> bool:
        return parent in gaussian and child in gaussian and parent not in data.hidden

    edges = [(name, family.name) for name in family.parent_names]
    if not family.variable.is_numeric:
        # The tables below it could not be fitted without its own probabilities.
        below = model.graph.descendants([family.name])
        edges += [(family.name, name) for name in model.variables if name in below]
    for parent, child in edges:
        is_lacking = (data.codes[data.domain.index(parent)] < 0) & is_read[child]
        for row in () if is_filled(parent, child) else np.flatnonzero(is_lacking)[:1]:
            complaint = say(
                "gaps_among_numbers",
                "{place} lacks {parent}, on which {child} depends. A Gaussian network is "
                "fitted across such a gap only where both nodes are Gaussian, and neither is "
                "hidden. Use bins, which take any gaps.",
                place=row_place(data, int(row)),
                child=child,
                parent=parent,
            )
            raise PGMError(complaint.then(dropping_advice(data)))


def _lines(
    family: Family,
    is_kept: bool,
    data: Dataset,
    names: Sequence[str],
    table: Floats,
    is_read: Bools,
    remarks: list[str],
) -> Lines:
    """A node's lines through the rows that have all of its family, or else as they are kept.

    `table` has a column for each of `names`. What the rows leave open is added to `remarks`.
    """
    name, kept = family.name, gaussian_form(family) if is_kept else None
    switches = kept.switches if kept else [each for each in family.parents if not each.is_numeric]
    parents = kept.parents if kept else [each.name for each in family.parents if each.is_numeric]
    if (count := math.prod(map(len, switches))) > MOST_GROUPS and not kept:
        raise too_many_groups(name, switches)
    columns = np.array([names.index(each) for each in (*parents, name)])
    states = Rows(len(data), lambda each: data.codes[data.domain.index(each)])
    cells = np.where(is_read, row_numbers(switches, states), -1)
    if kept:
        constants, slopes, sds = kept.form
        matrix = np.reshape([slopes.get(each, 0 * sds) for each in parents], (-1, count)).T
        return Lines(columns, cells, [*map(Regression, constants, matrix, sds, [False] * count)])
    rows = np.flatnonzero(~np.isnan(table[:, columns]).any(axis=1))
    values, weights = table[rows[:, None], columns], data.row_weights[rows]
    if not has_enough(weights.sum(), len(parents)):
        raise too_few_rows(name, weights.sum(), len(parents))
    check_varies(name, values[:, -1])
    lines = {
        cell: regression(centred(values[own], weights[own]))
        for cell, own in groups_of(cells[rows])
        if has_enough(weights[own].sum(), len(parents))
    }
    if thin := [cell for cell in range(count) if cell not in lines]:
        lacking = np.setdiff1d(np.flatnonzero(~np.isnan(table[:, columns[-1]])), rows)
        totals = np.bincount(cells[lacking], data.row_weights[lacking], count)
        if misled := [cell for cell in thin if has_enough(totals[cell], len(parents))]:
            raise _too_few_complete(name, parents, switches, misled)
        lines |= dict.fromkeys(thin, regression(centred(values, weights)))
        remarks.append(
            say(
                "too_few_rows",
                "{variable} has fewer than {least} rows with {cases}, so there it takes the "
                "equation that fits all rows.",
                variable=name,
                least=len(parents) + 2,
                cases=_cases(switches, thin),
            )
        )
    least = 0.0
    if flat := [cell for cell, line in lines.items() if not line.sd]:
        least = rounded(sd := least_sd(values[:, -1]), 1e8 * sd)
        lines |= {cell: lines[cell]._replace(sd=least) for cell in flat}
    if any(line.is_collinear for line in lines.values()):
        remarks.append(
            say(
                "collinear_parents",
                "The data do not settle the slopes of {variable}, since among {parents:and} one "
                "is constant or follows from the others. The least slopes that fit were taken.",
                variable=name,
                parents=parents,
            )
        )
    own = [cell for cell in range(count) if cell not in thin]
    return Lines(columns, cells, [lines[cell] for cell in range(count)], own, thin, least)


def _too_few_complete(
    name: str, parents: Sequence[str], switches: Sequence[Variable], cells: Sequence[int]
) -> PGMError:
    """The line through all rows would fill these groups' gaps, and so spoil the parents' fit."""
    return PGMError(
        say(
            "too_few_rows",
            "{variable} cannot be fitted for {cases}. Fewer than {least} of those rows also have "
            "{parents:and}, which is too few to fill the gaps in the others. Give {variable} fewer "
            "parents, leave out those rows, or use bins.",
            variable=name,
            cases=_cases(switches, cells),
            least=len(parents) + 2,
            parents=parents,
        )
    )


def _written(family: Family, node: Lines, unit: str) -> Family:
    name, switches = family.name, [each for each in family.parents if not each.is_numeric]
    parents = [each.name for each in family.parents if each.is_numeric]
    text = by_states(switches, [_text(line, parents) for line in node.lines])
    try:
        equation = Equation(text, unit)
        fitted = Family.of(family.variable, family.parents, equation)
    except TooLarge:
        raise too_many_groups(name, switches) from None
    return fitted.with_fitted(Fitted(unseen=len(node.thin)))


def no_spread(name: str) -> str:
    return say(
        "no_spread",
        "In some or all cases, the parents of {variable} give it exactly. There its standard "
        "deviation is set to that of rounding, on which the score depends.",
        variable=name,
    )


def too_many_groups(name: str, switches: Sequence[Variable]) -> TooLarge:
    return TooLarge(
        say(
            "too_many_groups",
            "{variable} needs a Gaussian for each of the {count:,} cases of {parents:and}, which "
            "is more than an equation holds. Give it fewer parents or states, or use bins.",
            variable=name,
            count=math.prod(map(len, switches)),
            parents=[each.name for each in switches],
        )
    )


def _cases(switches: Sequence[Variable], cells: Sequence[int]) -> str:
    places = np.transpose(np.unravel_index(cells, [len(each) for each in switches]))
    cases = (
        ", ".join(f"{v.name} = {v.states[at]}" for v, at in zip(switches, case, strict=True))
        for case in places
    )
    return listed((f"({case})" for case in cases), 3)


def _text(line: Regression, parents: Sequence[str]) -> str:
    slopes = zip(parents, line.slopes.tolist(), strict=True)
    return with_noise(linear_text(line.constant, slopes), line.sd)
