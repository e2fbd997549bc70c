"""What `cross_validate` fits in each fold, and the rows that it fits it to.

A fold's learner gets a data set from which the held-out rows have been cut, cells and all. Only
the lists of states come from the whole table, with the target's bins, since those are the question.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from typing import TYPE_CHECKING, Any, TypeAlias, cast, get_args

from ...core.arrays import Floats, Ints
from ...core.errors import PGMError, unknown_name
from ...core.graphs.text import Structure
from ...core.messages import say
from ...core.variable import Variable
from ...data.columns import DEFAULT_BINS, Bins, own_column
from ...data.dataset import Dataset, match_names, reading_lines
from ...data.numeric import Numeric, is_measurement, with_numbers
from ...data.reading import Weights, check_rows_are_cases, read_table, uncoded_dataset
from ...data.sources import TableSource
from ...models.bayes_net import BayesNet
from ...models.cases import Remedy
from ...models.model import Model
from ..cases.filling import frame_of
from ..cases.matching import check_answers_cases, matched
from ..parameters.fitting import fit
from ..parameters.preparation import network_like
from ..structure.learners import MethodName, learn_structure
from .scoring import column_of

if TYPE_CHECKING:
    import pandas as pd

Learner: TypeAlias = Callable[[Any], object]
"""Takes the training rows, and gives a network, or a result that has one as its `model`."""

METHODS = ("learned", "naive", *get_args(MethodName))


@dataclass(frozen=True)
class Recipe:
    """How to fit a fold. `learn` gets rows of the `frame` if there is one, and else of `data`.

    `bins` says how many bins to cut each of some columns into, from the training rows.
    """

    data: Dataset
    target: Variable
    learn: Learner
    bins: Mapping[str, int]
    remarks: tuple[str, ...] = ()
    frame: pd.DataFrame | None = None

    def training(self, rows: Ints, weights: Floats) -> Dataset | pd.DataFrame:
        """These rows with these weights, in bins of their own."""
        if self.frame is not None:
            return self.frame.iloc[rows]
        data = self.data.take(rows)
        if data.weights is not None:
            data = replace(data, weights=weights)
        if not self.bins:
            return data
        columns, raws = data.columns(), {raw.name: raw for raw in data.sources()}
        for at, (variable, _, _, origin, _) in enumerate(columns):
            if count := self.bins.get(variable.name):
                column = own_column(raws[variable.name], count, data.weights, asked=True)
                columns[at] = column._replace(origin=origin)
        return data.with_columns(columns)


def recipe_for(
    model: Model | Structure | Learner,
    cases: TableSource,
    target: str,
    weights: Weights,
    unseen: Remedy,
    bins: Bins | Mapping[str, Bins] | None,
    numeric: Numeric,
    options: dict[str, Any],
) -> Recipe:
    """`cross_validate` explains the arguments."""
    source = uncoded_dataset(cases, weights)
    if callable(model):
        if options or bins is not None or numeric != "bins" or source.weights is not None:
            raise PGMError(
                say(
                    "conflicting_arguments",
                    "A function does its own fitting to plain rows, so it takes no weights, bins "
                    "or other options.",
                )
            )
        return _function_recipe(model, frame_of(cases, source), source, target)
    if "prior" not in options and "ess" not in options:
        options = {**options, "prior": 1.0}
    if isinstance(model, str | list | tuple):
        expert = options.get("prior")
        if not isinstance(expert, BayesNet):
            return _graph_recipe(model, source, target, bins, numeric, options)
        if _is_method(model):
            raise PGMError(
                say("bad_prior", "A network can be the prior only where the graph is given.")
            )
        model = network_like(BayesNet(model), expert)
    return _model_recipe(model, source, target, unseen, bins, numeric, options)


def _is_method(graph: Structure) -> bool:
    return isinstance(graph, str) and graph in METHODS


def _model_recipe(
    model: object,
    source: Dataset,
    target: str,
    unseen: Remedy,
    bins: object,
    numeric: Numeric,
    options: dict[str, Any],
) -> Recipe:
    if not isinstance(model, Model):
        raise PGMError(
            say(
                "wrong_model",
                "A {type} cannot be fitted afresh in each fold. Give a network, graph text, a "
                "method such as 'learned' with its options, or a function of the training rows.",
                type=type(model).__name__,
            )
        )
    check_answers_cases(model)
    if bins is not None:
        raise PGMError(
            say("conflicting_arguments", "A network has its own bins. For others, give graph text.")
        )
    variable = model.domain[target]
    if variable.name in (hidden := [*model.hidden, *model.names(options.get("hidden", ()))]):
        raise PGMError(
            say(
                "hidden_variable",
                "{target} is marked as hidden, so no fold would learn from its column. Clear the "
                "mark with with_roles(hidden=[]).",
                target=variable.name,
            )
        )
    column_of(source, variable.name)
    check_rows_are_cases(source, model.variables)
    data = matched(model, source, hidden, unseen)
    options = {**options, "hidden": data.hidden, "numeric": numeric}
    remarks = reading_lines(data)
    if isinstance(model, BayesNet) and any(family.fitted for family in model.families):
        if data.hidden:
            # Tables that have seen the held-out rows must not be where EM starts.
            options.setdefault("start", "random")
        remarks.append(
            say(
                "graph_kept",
                "Every fold kept this network's graph and bins. If these cases chose them, the "
                "scores are too good: give 'learned' or graph text in its place.",
            )
        )
    learn = partial(fit, cast(BayesNet, model), **options)
    return Recipe(replace(data, raw=()), variable, learn, {}, tuple(remarks))


def _graph_recipe(
    graph: Structure,
    source: Dataset,
    target: str,
    bins: Bins | Mapping[str, Bins] | None,
    numeric: Numeric,
    options: dict[str, Any],
) -> Recipe:
    columns, nodes = None, [target]
    if not _is_method(graph):
        plain = BayesNet(graph)
        if isinstance(graph, str) and len(plain.variables) < 2:
            complaint = say("unknown_option", "There is no structure {name!r}.", name=graph)
            raise unknown_name(complaint, graph, METHODS)
        target, nodes = plain.domain[target].name, list(plain.variables)
        columns = list(match_names(nodes, [raw.name for raw in source.sources()]).values())
    column, data = column_of(source, target), source
    check_rows_are_cases(source, nodes)
    if not source.variables or bins is not None:
        data = read_table(source, columns=columns, bins=DEFAULT_BINS if bins is None else bins)
    data = with_numbers(data, numeric)
    if column in data.left_out:
        raise PGMError(data.left_out[column])
    if graph == "naive":
        graph = [column, *[(column, name) for name in data.variables if name != column]]
        target = column
    learn: Learner = partial(fit, graph, **options)
    if _is_method(graph):
        chosen: dict[str, Any] = {} if graph == "learned" else {"method": graph}
        chosen |= {"target": column} if graph == "tan" else {}
        learn, target = partial(learn_structure, **chosen, **options), column
    counts = {name: count for name, count in _bin_counts(data, bins).items() if name != column}
    recut = replace(data, notes={n: note for n, note in data.notes.items() if n not in counts})
    remarks = reading_lines(recut)
    if counts:
        remarks.append(
            say(
                "bins_by_fold",
                "The numbers in {columns:and} were cut into bins in each fold.",
                columns=list(counts),
            )
        )
    return Recipe(data, replace(data.domain[column], name=target), learn, counts, tuple(remarks))


def _bin_counts(data: Dataset, bins: Bins | Mapping[str, Bins] | None) -> dict[str, int]:
    """How many bins each column is to have, where the data and not the user chose the cuts."""
    binned = [name for name, origin in data.origins.items() if origin == "binned"]
    if bins is None:
        return {name: len(data.domain[name]) for name in binned}
    if not isinstance(bins, Mapping):
        return dict.fromkeys(binned, int(bins)) if isinstance(bins, Integral) else {}
    asked = {str(name): int(count) for name, count in bins.items() if isinstance(count, Integral)}
    found = match_names(asked, data.variables).items()
    own = {column: asked[name] for name, column in found if data.domain[column].cuts is not None}
    return dict.fromkeys(binned, DEFAULT_BINS) | {name: n for name, n in own.items() if n}


def _function_recipe(learn: Learner, frame: pd.DataFrame, data: Dataset, target: str) -> Recipe:
    column = column_of(data, target)
    raw = next(raw for raw in data.sources() if raw.name == column)
    variable = Variable(target, ()) if is_measurement(raw) else own_column(raw, 0, None).variable
    return Recipe(data, replace(variable, name=target), learn, {}, frame=frame)
