"""Fitting a dynamic network to a panel, with tables that all steps and sequences share.

Each step is set beside the earlier cells that its tables need. A table then counts the steps that
it serves, and a static node's table only step 0. Sequences with gaps get expected counts from
smoothing instead. Priors, starts and the M step are those of any Bayesian network.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ...core.aliases import Label, Names
from ...core.arrays import Bools, Floats
from ...core.errors import ImpossibleEvidence, PGMError
from ...core.factors import Scope
from ...core.graphs.text import parse_graph
from ...core.labelled import row_by_label
from ...core.messages import say
from ...core.table import Table
from ...core.variable import Domain, as_labels
from ...data.dataset import Dataset, match_names
from ...data.numeric import Numeric, checked_numeric
from ...data.panels import Layout, Panel, read_panel
from ...data.reading import Weights, column_names
from ...data.sources import TableSource
from ...models.bayes_net import BayesNet
from ...models.dynamic.lags import first_step, lagged, parse_template, split_lag
from ...models.dynamic.network import DynamicNet
from ...models.dynamic.rows import CodedRows, findings_of
from ...models.dynamic.template import no_start, start_steps
from ...models.family import Family
from ...models.notes import Fitted
from ..counts import cell_numbers, count_table
from .coverage import undetermined_hidden
from .em import EMFitter
from .preparation import network_of, prepared, with_hidden
from .priors import Prior, pseudo_counts


def is_dynamic(model: object, data: TableSource) -> bool:
    """Whether this is a DynamicNet, or a graph with lags that are not simply columns' names."""
    if not isinstance(model, str | list | tuple) or "[" not in str(model)[1:]:
        return isinstance(model, DynamicNet)
    earlier = {name for name in parse_graph(model).nodes if split_lag(name)[1]}
    return bool(earlier) and earlier.isdisjoint(column_names(data))


def check_bins(numeric: Numeric) -> None:
    if checked_numeric(numeric) != "bins":
        raise PGMError(
            say("numeric_variable", "A DynamicNet holds only discrete nodes. Leave out numeric=.")
        )


def template_of(
    parents: Mapping[str, Sequence[tuple[str, int]]], domain: Domain, static: Names
) -> DynamicNet:
    """A network with default tables, from each node's parents and their lags."""
    families = (
        Family.of(domain[name], [lagged(domain[parent], lag) for parent, lag in own])
        for name, own in parents.items()
    )
    return DynamicNet.from_families(families, static=static)


def prepared_panel(
    model: Any,
    data: TableSource | Panel,
    sequence: Label | None,
    time: Label | None,
    static: Names,
    weights: Weights,
    hidden: Names,
    prior: Prior,
) -> tuple[DynamicNet, Panel, Dataset]:
    """The network with its unobserved nodes marked as hidden, its panel, and the table's rows."""
    if isinstance(data, Panel):
        return _with_step_length(model, data.layout), data, data.data
    nodes: BayesNet | list[str]
    if isinstance(model, str | list | tuple):
        names = nodes = list(parents := parse_template(model))
    elif not isinstance(model, DynamicNet):
        raise PGMError(
            say(
                "wrong_model",
                "sequence=, time= and static= go with a DynamicNet or graph text, not a {type}.",
                type=type(model).__name__,
            )
        )
    elif as_labels(static):
        raise PGMError(
            say(
                "conflicting_arguments",
                "A DynamicNet says which of its nodes are static. Change that with with_static().",
            )
        )
    else:
        names = list(model.variables)
        nodes = with_hidden(network_of({name: [] for name in names}, model.domain), model.hidden)
    unit = model.notes.step_length if isinstance(model, DynamicNet) else ""
    table, layout = read_panel(data, sequence, time, weights, unit)
    _check_columns(names, table, layout, time is not None)
    if isinstance(prior, Mapping):
        prior = {key[0] if isinstance(key, tuple) else key: each for key, each in prior.items()}
    alone, rows = prepared(nodes, table, None, hidden, prior)
    if not isinstance(model, DynamicNet):
        model = template_of(parents, alone.domain, static)
    model = _with_step_length(with_hidden(model, rows.hidden), layout)
    return model, Panel.of(rows, layout, model.static), rows


def _with_step_length(model: DynamicNet, layout: Layout) -> DynamicNet:
    """Later rows may be sparser than these, so their own spacing cannot say what a step is."""
    return model.with_notes(step_length=layout.unit) if layout.unit else model


def _check_columns(names: Sequence[str], table: Dataset, layout: Layout, has_time: bool) -> None:
    for name in (column.name for column in layout.keys if column.name in names):
        raise PGMError(
            say(
                "time_is_node",
                "{name} is a node, so it cannot also name the sequences or number the steps.",
                name=name,
            )
        )
    columns = [column.name for column in table.raw]
    used = match_names(names, columns).values()
    if not has_time and (spare := [name for name in columns if name not in used]):
        raise PGMError(
            say(
                "ambiguous_step",
                "Without time=, rows are steps in the order given, but {columns!r:or} may say "
                "otherwise. Name the columns for sequence= and time=, or leave out those that "
                "are no nodes.",
                columns=spare,
            )
        )


class PanelFitter(EMFitter):
    """EM for a DynamicNet. Its tables are the usual ones and then the start tables.

    Its `data` are the panel's steps, with a column more for each lagged parent.
    """

    def __init__(
        self, model: DynamicNet, panel: Panel, prior: Prior, ess: float, keep: Names
    ) -> None:
        self._layout = panel.layout
        earlier = dict.fromkeys((parent, lag) for parent, _, lag in model.lagged_edges)
        super().__init__(model, panel.windows(earlier), prior, ess, keep)

    def families(self, model: Any) -> Sequence[Family]:
        return (*model.families, *model.start_families)

    def _with_families(self, model: Any, families: Sequence[Family]) -> Any:
        usual = [f for f in families if f.parents == model.family(f.name).parents]
        return model.with_families(usual, [f for f in families if f not in usual])

    @cached_property
    def scopes(self) -> Sequence[Scope]:
        index = self.data.domain.index
        return [tuple(map(index, (*f.parent_names, f.name))) for f in self.families(self.model)]

    def _pseudo_counts(self, prior: Any, ess: float) -> list[tuple[Floats, Fitted]]:
        """A node's prior serves all its tables, unless it is a whole table: then the usual one."""
        model, prior, given = self.model, row_by_label(prior), {}
        for key, counts in prior.items() if isinstance(prior, Mapping) else ():
            name, step = key if isinstance(key, tuple) and len(key) == 2 else (key, None)
            family = model.family(name)
            if step is not None and step not in start_steps(family):
                raise no_start(family, step)
            is_table = isinstance(counts, Table) or np.asarray(counts, object).ndim > 1
            given[family.name, first_step(family) if step is None and is_table else step] = counts

        def of(family: Family) -> tuple[Floats, Fitted]:
            own, name = prior, family.name
            if isinstance(prior, Mapping):
                own = {name: given.get((name, first_step(family)), given.get((name, None), 0))}
            alone = BayesNet.from_families([*map(Family.of, family.parents), family])
            return pseudo_counts(alone, own, ess)[-1]

        return list(map(of, self.families(model)))

    def _barren(self) -> list[str]:
        model = self.model
        arcs = {*model.edges, *(edge[:2] for edge in model.lagged_edges)}
        informed = set(model.variables) - set(model.hidden)
        while more := {parent for parent, child in arcs if child in informed} - informed:
            informed |= more
        return [name for name in model.hidden if name not in informed]

    def undetermined(self) -> list[str]:
        """As in one step alone. A hidden node that links steps shows in more, and is not judged."""
        model, domain = self.model, self.data.domain
        linking = {*model.static, *(parent for parent, _, _ in model.lagged_edges)}
        if not model.hidden or linking.intersection(model.hidden):
            return []
        earlier = map(Family.of, domain.variables[len(model.variables) :])
        step = with_hidden(BayesNet.from_families([*model.families, *earlier]), model.hidden)
        return undetermined_hidden(step, self.kept)

    @cached_property
    def _silent(self) -> dict[int, Bools]:
        return {}

    def _serves(self, family: Family) -> Bools:
        """The places at which a table is used."""
        steps, first = self._layout.steps, first_step(family)
        later = [step for step in self.model.families_by_step(family.name) if step > first]
        end = 1 if family.name in self.model.static else min(later, default=len(steps))
        return (first <= steps) & (steps < end)

    def _counts(self, weights: Floats) -> list[Floats]:
        return [
            count_table(replace(self.data, weights=weights * self._serves(family)), scope)
            for family, scope in zip(self.families(self.model), self.scopes, strict=True)
        ]

    @cached_property
    def observed_counts(self) -> list[Floats]:
        return self._counts(self.data.row_weights)

    @cached_property
    def _has_gap(self) -> Bools:
        """For each sequence, whether it needs inference."""
        return np.logical_or.reduceat((self.data.codes < 0).any(axis=0), self._layout.starts)

    @cached_property
    def _complete_weights(self) -> Floats:
        return self.data.row_weights * ~self._has_gap.repeat(self._layout.lengths)

    @cached_property
    def _complete_counts(self) -> list[Floats]:
        return self._counts(self._complete_weights) if any(self.data.gaps) else self.observed_counts

    @cached_property
    def _incomplete(self) -> tuple[list[int], list[CodedRows]]:
        """The sequences with gaps: where each begins, and its findings."""
        layout, codes = self._layout, self.data.codes[: len(self.model.variables)]
        chosen = self._has_gap & (self.data.row_weights[layout.starts] > 0)
        starts = layout.starts[chosen].tolist()
        return starts, [
            CodedRows(findings_of(self.model, codes[:, start : start + length]), range(length))
            for start, length in zip(starts, layout.lengths[chosen].tolist(), strict=True)
        ]

    def _expected(self, model: Any) -> tuple[list[Floats], float]:
        families, counts, total = self.families(model), self._complete_counts, 0.0
        for family, scope, seen in zip(families, self.scopes, counts, strict=True):
            if not (values := family.table[seen > 0]).all():
                chances = np.append(family.table, 1)[cell_numbers(self.data, scope)]
                counted = self._serves(family) & (self._complete_weights > 0)
                raise self._impossible(int((counted & (chances == 0)).argmax()), [family.name])
            total += float(seen[seen > 0] @ np.log(values))
        starts, sequences = self._incomplete
        if not sequences:
            return counts, total
        weights = self.data.row_weights[starts]
        try:
            found, logs = model.compiled.expected_counts(sequences, weights)
        except ImpossibleEvidence as error:
            fields = error.sentence.fields
            place = starts[fields.get("sequence", 0)] + fields["step"]
            raise self._impossible(place, fields["variables"]) from None
        more = (found[family.name][first_step(family)] for family in families)
        return [a + b for a, b in zip(counts, more, strict=True)], total + float(weights @ logs)

    def _impossible(self, place: int, names: Sequence[str]) -> ImpossibleEvidence:
        fault = say(
            "impossible_row",
            "In row {row}, what is seen of {variables:and} has probability zero under the tables "
            "that fitting starts from or must keep. Correct the row, or start with start='random'.",
            row=self._layout.row_at(place),
            variables=names,
        )
        return ImpossibleEvidence(fault, names)
