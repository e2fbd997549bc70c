"""What a network says of each row of a data set that is in its own variables.

A discrete network gives all its rows to `inference.rows`. With numeric nodes, a row that has the
parents of each of its numbers is a discrete row times some densities, and these are found for all
such rows at once. Any other row is an ordinary query, made once for each distinct row.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, TypeVar, cast

import numpy as np

from ...core.arrays import Bools, Floats, Ints, log
from ...core.distribution import Distribution
from ...core.errors import ImpossibleEvidence, PGMError
from ...core.evidence import describe_finding
from ...core.messages import tr
from ...core.progress import progress_bar
from ...data.dataset import Dataset
from ...inference.rows.answers import distinct_rows, log_beliefs, log_totals
from ...models.bayes_net import BayesNet
from ...models.model import Model
from ...models.numeric.blocks import LinearNode
from ..parameters.gaussian import discrete_part, gaussian_form, has_numbers, log_densities

T = TypeVar("T")
Row = dict[str, str | float]


class Predictions(NamedTuple):
    """For each target, an array with a column for each row, and the largest error of any.

    A discrete target has its log posterior, give or take a constant for each row. A numeric one
    has its mean and its standard deviation. An impossible row has minus infinity throughout.
    """

    values: list[Floats]
    error: float = 0.0


def given_in(data: Dataset, row: int) -> Row:
    """One row as evidence."""
    return {
        v.name: data.numbers[v.name].item(row) if v.is_numeric else v.states[code]
        for v, code in zip(data.domain, data.codes[:, row].tolist(), strict=True)
        if code >= 0
    }


def row_by_row(data: Dataset, rows: Ints, ask: Callable[[Row], T]) -> Iterator[tuple[Ints, T]]:
    """Each set of equal rows that is possible, with its answer.

    Rows with the same states and gaps come together, so that they share the solver's plans.
    """
    if not len(rows):
        return
    cells = np.vstack([data.codes[:, rows], *(each[rows] for each in data.numbers.values())])
    first, which = distinct_rows(cells)
    groups = np.split(rows[np.argsort(which, kind="stable")], np.cumsum(np.bincount(which))[:-1])
    with progress_bar(tr("Rows"), len(groups)) as bar:
        for row, group in zip(rows[first].tolist(), groups, strict=True):
            if (answer := _asked(ask, given_in(data, row))) is not None:
                yield group, answer
            bar.update()


def _asked(ask: Callable[[Row], T], given: Row) -> T | None:
    """The answer, or None if the row is impossible. Any other error says which row it is."""
    try:
        return ask(given)
    except ImpossibleEvidence:
        return None
    except PGMError as error:
        if findings := [describe_finding(*finding) for finding in given.items()]:
            where = tr("This is in the row with {findings:and}.", findings=findings)
            error.args = (error.sentence.then(where),)
        raise


def predictions(model: Model, data: Dataset, targets: Sequence[str]) -> Predictions:
    """The targets' posteriors. They must be gaps in every row."""
    domain = model.domain
    if not (isinstance(model, BayesNet) and domain.numeric):
        return Predictions(log_beliefs(model.engine, data.codes, [*map(domain.index, targets)]))
    found, error = [], 0.0
    for target in targets:
        if domain[target].is_numeric:
            values, is_open = np.empty((2, len(data))), np.ones(len(data), bool)
        else:
            values, is_open = _from_densities(model, data, target)
        values[:, is_open] = -np.inf
        for rows, answer in row_by_row(data, np.flatnonzero(is_open), partial(model.query, target)):
            if domain[target].is_numeric:
                number = cast(Distribution, answer)
                values[:, rows] = [[number.mean()], [number.std()]]
            else:
                values[:, rows] = log(answer.values)[:, None]
            error = max(error, answer.error or 0.0)
        found.append(values)
    return Predictions(found, error)


def log_likelihoods(model: Model, data: Dataset) -> Floats:
    """The log of each row's probability or density, which is minus infinity if it is impossible."""
    if not (isinstance(model, BayesNet) and model.domain.numeric):
        return log_totals(model.engine, data.codes) - model.engine.log_total({})
    nodes, is_open = _density_nodes(model, data, None)
    part = discrete_part(model)
    logs = log_likelihoods(part, data.discrete) if part.variables else np.zeros(len(data))
    for node, rows in nodes:
        logs[rows] += log_densities(node, data, rows, {})
    logs[is_open] = -np.inf
    for rows, total in row_by_row(data, np.flatnonzero(is_open), model.log_evidence):
        logs[rows] = total
    return logs


def _from_densities(model: BayesNet, data: Dataset, target: str) -> tuple[Floats, Bools]:
    """A discrete target's logs, and the rows for which they do not hold."""
    nodes, is_open = _density_nodes(model, data, target)
    (logs,), _ = predictions(discrete_part(model), data.discrete, [target])
    for node, rows in nodes:
        if any(switch.name == target for switch in node.switches):
            for state, own in enumerate(logs):
                own[rows] += log_densities(node, data, rows, {target: state})
    return logs, is_open


def _density_nodes(
    model: BayesNet, data: Dataset, target: str | None
) -> tuple[list[tuple[LinearNode, Ints]], Bools]:
    """Each Gaussian node with the rows that have its family, and the rows that need more."""
    is_present = dict(zip(data.variables, data.codes >= 0, strict=True))
    if target is not None:
        is_present[target] = np.ones(len(data), bool)
    nodes, is_open = [], np.zeros(len(data), bool)
    for family in filter(has_numbers, model.families):
        if node := gaussian_form(family):
            is_whole = np.all([is_present[n] for n in (family.name, *family.parent_names)], axis=0)
            is_open |= is_present[family.name] & ~is_whole
            nodes.append((node, np.flatnonzero(is_whole)))
        else:
            below = {family.name, *model.graph.descendants([family.name])}
            is_open |= np.any([is_present[name] for name in below], axis=0)
    return nodes, is_open
