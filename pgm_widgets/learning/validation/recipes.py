"""What `cross_validate` fits in each fold, and the rows that it fits it to.

A fold's learner gets a data set from which the held-out rows have been cut, cells and all. What
the whole table chose is chosen again, or else refused. Only the target's states are common to all
folds, since those are the question.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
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
from ..parameters.fitting import Fit, fit
from ..parameters.preparation import network_like, network_of
from ..structure.lagged import LearnedInTime
from ..structure.learned import Learned
from ..structure.learners import MethodName, learn_structure
from .coding import bins_from_cases, recoded, states_from_cases, without_new_states
from .scoring import column_of

if TYPE_CHECKING:
    import pandas as pd

Learner: TypeAlias = Callable[[Any], object]
"""Takes the training rows, and gives a network, or a result that has one as its `model`."""

METHODS = ("learned", "naive", *get_args(MethodName))


@dataclass(frozen=True)
class Recipe:
    """How to fit a fold. `learn` gets rows of the `frame` if there is one, and else of `data`.

    `bins` says how many bins to cut each of some columns into, from the training rows. The
    `listed` variables have only the states that those rows show.
    """

    data: Dataset
    target: Variable
    learn: Learner
    bins: Mapping[str, int]
    remarks: tuple[str, ...] = ()
    frame: pd.DataFrame | None = None
    listed: tuple[str, ...] = ()

    def training(self, rows: Ints, weights: Floats) -> Dataset | pd.DataFrame:
        """These rows with these weights, in bins and states of their own."""
        if self.frame is not None:
            return self.frame.iloc[rows]
        data = self.data.take(rows)
        if data.weights is not None:
            data = replace(data, weights=weights)
        return recoded(data, self.bins, self.listed) if self.bins or self.listed else data

    def held_out(self, rows: Ints, training: Ints) -> Dataset:
        """These rows, with a gap for each state that the fold's model has not met."""
        return without_new_states(self.data, self.listed, training).take(rows)


def recipe_for(
    model: Model | Learned | Structure | Learner,
    cases: TableSource,
    target: str,
    weights: Weights,
    unseen: Remedy,
    bins: Bins | Mapping[str, Bins] | None,
    numeric: Numeric,
    learned_elsewhere: bool,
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
    if isinstance(model, Learned):
        if options or bins is not None or numeric != "bins" or learned_elsewhere:
            raise PGMError(
                say(
                    "conflicting_arguments",
                    "A search is repeated with its own bins and options. For others, give a "
                    "method such as 'learned'. To keep its graph, give its .model.",
                )
            )
        return _search_recipe(model, source, target, unseen)
    if not learned_elsewhere:
        _check_nothing_is_learned(model, options)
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
    recipe = _model_recipe(model, source, target, unseen, bins, numeric, options)
    if isinstance(model, BayesNet) and not learned_elsewhere:
        return _recut(recipe, _open_bins(model, recipe.data, options), ())
    return _recut(recipe, {}, ())


def _check_nothing_is_learned(model: object, options: Mapping[str, Any]) -> None:
    """Refuse what data have chosen, where it would reach every fold unchanged."""
    if isinstance(model, Model) and model.notes.searched:
        raise PGMError(
            say(
                "learned_from_data",
                "A search chose this network's graph. If it saw these cases, the scores would be "
                "too good. To search again in each fold, give what learn_structure returned, or "
                "'learned'. If it saw only other cases, give learned_elsewhere=True.",
            )
        )
    sources = {name: options.get(name) for name in ("prior", "start")}
    if isinstance(model, BayesNet):
        sources["start"] = model if options.get("start") == "model" else None
        kept = model.names(options.get("keep", ()))
        sources["keep"] = model if any(model.family(name).fitted for name in kept) else None
    for argument, source in sources.items():
        if isinstance(source, Learned) or (
            isinstance(source, BayesNet) and any(family.fitted for family in source.families)
        ):
            raise PGMError(
                say(
                    "learned_from_data",
                    "{argument}= gives every fold something that was learned from data. If that "
                    "saw these cases, the scores would be too good. If it saw only other cases, "
                    "give learned_elsewhere=True.",
                    argument=argument,
                )
            )


def _open_bins(model: BayesNet, data: Dataset, options: Mapping[str, Any]) -> dict[str, int]:
    """A network's bins that these cases chose, and for which the user has stated no numbers."""
    prior = options.get("prior")
    stated = {*model.names(options.get("keep", ())), *_tables_in(prior, model.variables)}
    fixed = {n for f in model.families if f.name in stated for n in (f.name, *f.parent_names)}
    return {
        name: count
        for name, count in bins_from_cases(data).items()
        if name not in fixed and (model.family(name).fitted or model.family(name).is_unfilled)
    }


def _tables_in(prior: object, names: Sequence[str]) -> Collection[str]:
    """The variables whose prior depends on their states."""
    if isinstance(prior, Mapping):
        return match_names(names, map(str, prior))
    return names if isinstance(prior, BayesNet) else ()


def _recut(recipe: Recipe, bins: Mapping[str, int], listed: Sequence[str]) -> Recipe:
    """The recipe with these bins and states found in each fold, and with the reader's remarks."""
    data = recipe.data
    target = match_names([recipe.target.name], data.variables).values()
    bins = {name: count for name, count in bins.items() if name not in target}
    notes = {name: note for name, note in data.notes.items() if name not in bins}
    remarks = [*recipe.remarks, *reading_lines(replace(data, notes=notes))]
    if bins:
        remarks.append(
            say(
                "bins_by_fold",
                "The numbers in {columns:and} were cut into bins in each fold.",
                columns=list(bins),
            )
        )
    listed = tuple(name for name in listed if name not in target)
    return replace(recipe, bins=bins, listed=listed, remarks=tuple(remarks))


def _search_recipe(found: Learned, source: Dataset, target: str, unseen: Remedy) -> Recipe:
    if isinstance(found, LearnedInTime):
        check_answers_cases(found.model)
    domain, origins = found.data.domain, found.data.origins
    variable = domain[target]
    column_of(source, variable.name)
    check_rows_are_cases(source, domain.names)
    data = matched(network_of({name: [] for name in domain.names}, domain), source, (), unseen)
    data, remarks = replace(data, origins=origins), []
    if found.moves and found.start.arcs != found.options["required"]:
        remarks.append(
            say(
                "start_dropped",
                "Each fold's search began afresh, since these cases may have chosen the start.",
            )
        )
    learn = partial(learn_structure, **found.options)
    recipe = Recipe(data, variable, learn, {}, tuple(remarks))
    return _recut(recipe, _bin_counts(found.data, None), states_from_cases(data))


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
                "A {type} cannot be fitted afresh in each fold. Give a network, graph text, what "
                "learn_structure returned, a method such as 'learned', or a function of the "
                "training rows.",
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
    return Recipe(data, variable, partial(_refitted, model, options), {})


def _refitted(model: Model, options: Mapping[str, Any], rows: Dataset) -> Fit:
    """Fit the network in the rows' own bins."""
    recut = {v.name for v in rows.domain if v != model.domain[v.name]}
    if recut and isinstance(model, BayesNet):
        blank = network_of(model.graph.parents, rows.domain)
        model = BayesNet.from_families(
            blank.family(f.name) if recut.intersection([f.name, *f.parent_names]) else f
            for f in model.families
        ).with_notes(**model.notes.to_dict())
    if rows.hidden and isinstance(model, BayesNet) and any(f.fitted for f in model.families):
        # Tables that have seen the held-out rows must not be where EM starts.
        options = {"start": "random", **options}
    # Without their cells, the columns that the network lacks cannot be taken for its own.
    return fit(cast(BayesNet, model), replace(rows, raw=()), **options)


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
        bins = DEFAULT_BINS if bins is None else bins
        data = read_table(source, columns=columns, bins=bins)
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
    counts = _bin_counts(data, bins)
    if column in counts and bins is not None:
        raise PGMError(
            say(
                "target_bins",
                "{target} holds numbers, and its bins must not depend on the held-out rows. State "
                "the cuts, as in bins={{{target!r}: {cuts}}}, or give numeric='gaussian'.",
                target=column,
                cuts=repr([float(cut) for cut in data.domain[column].cuts or ()]),
            )
        )
    recipe = Recipe(data, replace(data.domain[column], name=target), learn, {})
    has_tables = isinstance(options.get("prior"), Mapping)
    return _recut(recipe, counts, () if has_tables else states_from_cases(data))


def _bin_counts(data: Dataset, bins: Bins | Mapping[str, Bins] | None) -> dict[str, int]:
    """How many bins each column is to have, where the data and not the user chose the cuts."""
    binned = [name for name, origin in data.origins.items() if origin == "binned"]
    if bins is None:
        return {name: len(data.domain[name]) for name in binned} | bins_from_cases(data)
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
