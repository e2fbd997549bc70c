"""A model and its rows, made ready for each other before any fitting."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from ...core.aliases import Names
from ...core.errors import PGMError, UnknownName
from ...core.messages import say
from ...core.variable import Variable, as_labels
from ...data.cells import RawColumn
from ...data.dataset import Dataset, hidden_hint, match_names, unknown_column
from ...data.numeric import Numeric, checked_numeric, with_numbers
from ...data.reading import Weights, aligned_dataset, dataset_of_columns
from ...data.sources import TableSource
from ...models.bayes_net import BayesNet
from ...models.definitions.equation import Equation
from ...models.dynamic.network import DynamicNet
from ...models.family import Family
from ...models.markov_net import MarkovNet
from ...models.model import Model
from .priors import Prior, expert_variable, goes_by_position

M = TypeVar("M", bound=Model)


def prepared(
    model: Any,
    data: TableSource,
    weights: Weights,
    hidden: Names,
    prior: Prior,
    numeric: Numeric = "bins",
) -> tuple[BayesNet | MarkovNet, Dataset]:
    """The model with every unobserved variable marked as hidden, and the rows in its states."""
    if isinstance(model, str | list | tuple) and isinstance(prior, BayesNet):
        model = network_like(BayesNet(model), prior)
    if isinstance(model, str | list | tuple):
        is_read = isinstance(data, Dataset) and bool(data.variables)
        plain = BayesNet(model)
        data, weights = dataset_of_columns(data, plain.variables, weights), None
        data = with_numbers(data, numeric)
        model = _network_over(plain, data, hidden := (*plain.hidden, *as_labels(hidden)))
        if isinstance(prior, Mapping) and not is_read:
            _check_states_are_named(prior, model, data)
    elif isinstance(model, BayesNet | MarkovNet):
        _check_numeric(model, numeric)
    elif isinstance(model, DynamicNet):
        raise PGMError(
            say("wrong_model", "EM is not stepped through for a DynamicNet. Use fit() for one.")
        )
    if not isinstance(model, BayesNet | MarkovNet):
        raise PGMError(
            say(
                "wrong_model",
                "A DynamicNet, a BayesNet or a MarkovNet can be fitted, not a {type}.",
                type=type(model).__name__,
            )
        )
    rows = aligned_dataset(data, model, weights, [*model.hidden, *model.names(hidden)])
    return with_hidden(model, rows.hidden), rows


def _check_numeric(model: Model, numeric: Numeric) -> None:
    """A model has said which of its nodes are numeric, and `numeric=` cannot change that."""
    if (choice := checked_numeric(numeric)) == "gaussian":
        asked = () if model.domain.numeric else model.variables
    else:
        asked = () if choice == "bins" else model.names(choice)
    if discrete := [name for name in asked if name not in model.domain.numeric]:
        raise PGMError(
            say(
                "conflicting_arguments",
                "The model gives states to {variables:and}, which numeric= does not change. For a "
                "Gaussian network, pass directed graph text or a list of edges in its place.",
                variables=discrete,
            )
        )


def with_hidden(model: M, names: Collection[str]) -> M:
    """The model with just these variables hidden. What was not measured cannot be adjusted for."""
    if set(names) == set(model.hidden):
        return model
    adjusted = [name for name in model.roles["adjusted"] if name not in names]
    return model.with_roles(hidden=list(names), adjusted=adjusted)


def network_of(parents: dict[str, list[str]], variables: Any) -> BayesNet:
    """A network with default tables, from each node's parents and the variables by name."""
    return BayesNet.from_families(
        _blank(variables[name], [variables[parent] for parent in above])
        for name, above in parents.items()
    )


def network_like(plain: BayesNet, expert: BayesNet) -> BayesNet:
    """A graph over the expert's variables, which may have states that the data lack."""
    return network_of(plain.graph.parents, {n: expert_variable(expert, n) for n in plain.variables})


def _blank(variable: Variable, parents: Sequence[Variable]) -> Family:
    equation = Equation("Normal(0, 1)") if variable.is_numeric else None  # verbatim
    return Family.of(variable, parents, equation)


def _network_over(plain: BayesNet, data: Dataset, hidden: Sequence[str]) -> BayesNet:
    cells = {raw.name: raw for raw in data.sources()}
    found, variables = match_names(plain.variables, [*cells, *data.variables]), {}
    empty = set(data.hidden)
    for variable in plain.domain:
        name, column = variable.name, found.get(variable.name)
        if column is not None and column in data.domain and column not in empty:
            variable = replace(data.domain[column], name=name)
        elif column is None and name not in hidden:
            raise UnknownName(unknown_column(name, cells).sentence.then(hidden_hint(name)))
        elif name not in hidden and column not in empty and not _is_empty(cells[str(column)]):
            raise left_out_error(str(column))
        variables[name] = variable
    return network_of(plain.graph.parents, variables)


def left_out_error(column: str) -> PGMError:
    return PGMError(
        say(
            "column_left_out",
            "The column {column!r} was left out when the table was read. To use it, name "
            "it in read_table(..., columns=[...]).",
            column=column,
        )
    )


def _is_empty(raw: RawColumn) -> bool:
    return not raw.present.any()


def _check_states_are_named(prior: Mapping[str, Any], model: BayesNet, data: Dataset) -> None:
    """The reader sorts a column's states, and a list written for another order would still fit."""
    ordered = {raw.name for raw in data.sources() if raw.declared}
    for name, counts in prior.items():
        family = model.family(name)
        if goes_by_position(counts) and family.name not in ordered:
            states = family.variable.states
            raise PGMError(
                say(
                    "unordered_states",
                    "Graph text gives the states of {variable} ({states:and}) no order, so its "
                    "prior must name them, as in {{{first!r}: 2, {last!r}: 1}}.",
                    variable=family.name,
                    states=states,
                    first=states[0],
                    last=states[-1],
                )
            )
