"""`cross_validate`: each row is predicted by a model that was fitted without it."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...core.aliases import Label, Seed
from ...core.arrays import Floats, Ints
from ...core.checks import as_generator, as_integer
from ...core.errors import PGMError
from ...core.graphs.text import Structure
from ...core.messages import say, tr, tr_n
from ...core.variable import Variable, as_label
from ...data.cells import GAP, RawColumn
from ...data.columns import Bins, own_column
from ...data.dataset import Dataset, row_place
from ...data.numeric import Numeric
from ...data.reading import Weights, find_column
from ...data.sources import TableSource, raw_column
from ...models.cases import Remedy
from ...models.model import Model
from ..cases.jobs import each_of
from ..cases.matching import Cases, as_table, check_answers_cases, check_remedy, index_of, matched
from ..cases.scoring import posteriors
from ..structure.learned import Learned
from .recipes import Learner, Recipe, recipe_for
from .results import Validation
from .scoring import nothing_to_score, prior_of, truth_of, verdict

if TYPE_CHECKING:
    import pandas as pd


def cross_validate(
    model: Model | Learned | Structure | Learner,
    cases: TableSource,
    target: Label,
    folds: int | str | Iterable[Hashable] = 10,
    *,
    bins: Bins | Mapping[str, Bins] | None = None,
    numeric: Numeric = "bins",
    weights: Weights = None,
    learned_elsewhere: bool = False,
    impossible: Remedy = "error",
    unseen: Remedy = "error",
    seed: Seed = 0,
    n_jobs: int | None = None,
    **options: Any,
) -> Validation:
    """Score each row by a model that was fitted to the other folds, as `validate` would.

    Args:
        model: What to fit in each fold. A network or graph text keeps its graph, and gets new
            tables, and new bins where these cases chose them. What `learn_structure` returned,
            "learned", "naive", or a method such as "tan", gets a new graph as well. A function
            takes the training rows as a frame, and returns a network.
        cases: Whatever `read_table` takes. Rows that lack the target help to fit, unscored.
        target: The variable to predict.
        folds: How many folds to draw, each with about the same share of each state. Or a label
            for each row, such as its hospital, or the name of a column of labels: rows with one
            label are held out together. Case and stray spaces do not matter.
        bins: How numbers are cut, as in `read_table`. Cuts that were not listed are found in each
            fold. The target's must be listed.
        numeric: What becomes of columns of measurements, as in `fit`.
        weights: A column's name, or a number for each row. Whole numbers count cases, which are
            shared out among the folds that are drawn.
        learned_elsewhere: Whether the network, and any that is the prior, has seen only other
            cases. Then every fold may keep its searched graph, its bins and its fitted tables.
        impossible: With "gap", a row whose evidence is impossible is left out, and is no "error".
        unseen: What a value that a model lacks is: an "error", or a "gap" with a warning.
        seed: Fixes the folds.
        n_jobs: How many processes to use: one, unless `joblib.parallel_config` says more.
        **options: Arguments for `fit` or `learn_structure`. Unless `prior` or `ess` is among them,
            the prior is 1, so that no fold rules out what it has not seen.

    Returns:
        As `validate`, over all the rows, with each row's fold in `folds` and the fitted `models`.

    Example:
        >>> import pgm_widgets as pw
        >>> rows = {"Rain": ["yes", "no"] * 10, "Wet": ["yes", "no"] * 10}
        >>> pw.cross_validate("Rain -> Wet", rows, "Rain", folds=5).accuracy
        1.0
    """
    check_remedy("impossible", impossible)
    cases = as_table(cases)
    recipe = recipe_for(
        model, cases, as_label(target), weights, unseen, bins, numeric, learned_elsewhere, options
    )
    data, index, variable = recipe.data, index_of(cases, len(recipe.data)), recipe.target
    truth = truth_of(data, variable)
    if np.isnan(truth).all():
        raise nothing_to_score(variable.name)
    merged: list[str] = []
    if isinstance(folds, Iterable):
        rows, row_weights = np.arange(len(data)), data.row_weights
        fold_of, merged = _grouped(_labels(folds, data, index), data)
    else:
        rows, fold_of, row_weights = _dealt(folds, truth, variable, data.row_weights, seed)
    if len(np.unique(fold_of[~np.isnan(truth[rows]) & (row_weights > 0)])) < 2:
        raise PGMError(
            say(
                "bad_folds",
                "Every row that has {target} is in the same fold, so the other folds cannot "
                "teach a model to predict it.",
                target=variable.name,
            )
        )
    splits = [
        _Split(rows[fold_of != number], row_weights[fold_of != number], rows[fold_of == number])
        for number in range(fold_of.max() + 1)
    ]
    found = each_of(partial(_held_out, recipe, unseen), splits, tr("Folds"), n_jobs)
    predictions, prior = np.empty((2, len(rows), found[0].predictions.shape[1]))
    for number, fold in enumerate(found):
        own = fold_of == number
        predictions[own], prior[own] = fold.predictions, fold.prior
        is_impossible = np.zeros(len(data), bool)
        is_impossible[rows[own]] = np.isnan(fold.predictions[:, 0])
        if impossible == "error" and is_impossible.any():
            every_row = recipe.held_out(np.arange(len(data)), splits[number].training)
            evidence = _evidence(fold.model, every_row, variable.name, "gap")
            Cases(fold.model, evidence, index, data).check_possible(is_impossible, impossible)
    remarks = dict.fromkeys(
        [*merged, *recipe.remarks, *(line for fold in found for line in fold.remarks)]
    )
    models = [fold.model for fold in found]
    arrays = truth[rows], predictions, prior, row_weights
    return verdict(variable, index[rows], *arrays, list(remarks), fold_of, models, rows)


def _labels(folds: Iterable[Hashable], data: Dataset, index: pd.Index) -> RawColumn:
    """The column that `folds` names, or its own labels in the rows' order."""
    import pandas as pd

    if isinstance(folds, str):
        return replace(find_column(data.sources(), folds), declared=False)
    if isinstance(folds, pd.Series) and not folds.index.equals(index):
        folds = folds.reindex(index) if folds.index.is_unique else []
    if len(labels := list(folds)) != len(data):
        raise PGMError(
            say(
                "bad_folds",
                "folds= needs a label for each of the {rows:,} rows. A Series needs their index.",
                rows=len(data),
            )
        )
    return raw_column("folds", pd.Series(labels, dtype=object))


def _grouped(labels: RawColumn, data: Dataset) -> tuple[Ints, list[str]]:
    """Each row's fold, numbered as the labels first appear, and a remark if any were merged."""
    import pandas as pd

    codes = own_column(labels, 0, None).codes if labels.present.any() else np.full(len(data), GAP)
    if len(gaps := np.flatnonzero(codes < 0)):
        complaint = say(
            "bad_folds",
            "{place} has a gap for its label in folds=, so it belongs to no fold.",
            place=row_place(data, int(gaps[0])),
        )
        advice = tr_n(
            "Give this {count:,} row a label, or leave it out.",
            "Give the {count:,} such rows a label, or leave them out.",
            len(gaps),
        )
        raise PGMError(complaint.then(advice))
    fold_of, groups = pd.factorize(codes)
    if len(groups) < 2:
        raise PGMError(say("bad_folds", "folds= needs at least two different labels."))
    values, first = np.unique(labels.codes, return_index=True)
    if len(values) == len(groups):
        return fold_of, []
    example = values[fold_of[first] == np.bincount(fold_of[first]).argmax()]
    remark = say(
        "folds_merged",
        "In folds=, {spellings:,} spellings were read as {labels:,} labels. For example, "
        "{example!r:and} are one.",
        spellings=len(values),
        labels=len(groups),
        example=[*map(labels.text, example[:2])],
    )
    return fold_of, [remark]


def _dealt(
    folds: int, truth: Floats, target: Variable, weights: Floats, seed: Seed
) -> tuple[Ints, Ints, Floats]:
    """Each share of a row, with its fold and its weight. A row of weight one has one share."""
    rows = np.arange(len(truth))
    count, is_counted = as_integer(folds, "folds", 2), not (weights % 1).any()
    cases = weights.astype(np.int64) if is_counted else (weights > 0).astype(np.int64)
    if count > (known := int(cases[~np.isnan(truth)].sum())):
        raise PGMError(
            say(
                "bad_folds",
                "There cannot be more folds ({folds:,}) than cases that have {target} ({cases:,}).",
                folds=count,
                target=target.name,
                cases=known,
            )
        )
    # The rows are shuffled, sorted by state and dealt like cards.
    rng = as_generator(seed)
    rows = rng.permutation(rows[cases > 0])
    rows = rows[
        np.argsort(np.isnan(truth[rows]) if target.is_numeric else truth[rows], kind="stable")
    ]
    if cases.max() == 1:
        order = np.argsort(rows)
        return rows[order], order % count, weights[rows[order]]
    # Dealt evenly, every fold would be a small copy of the whole table, so these fall at random.
    rows = np.sort(rows)
    shares = rng.multinomial(cases[rows], np.full(count, 1 / count))
    shares = shares[:, shares.any(axis=0)]
    places, fold_of = shares.nonzero()
    return rows[places], fold_of, shares[places, fold_of].astype(float)


class _Split(NamedTuple):
    training: Ints
    weights: Floats
    held: Ints


class _Fold(NamedTuple):
    model: Model
    predictions: Floats
    prior: Floats
    remarks: Sequence[str]


def _held_out(recipe: Recipe, unseen: Remedy, split: _Split) -> _Fold:
    import pandas as pd

    target, remarks = recipe.target.name, []
    learned: Any = recipe.learn(recipe.training(split.training, split.weights))
    model = getattr(learned, "model", learned)
    check_answers_cases(model)
    if not getattr(learned, "converged", True):
        remarks.append(say("not_converged", "Fitting had not converged in every fold."))
    if getattr(learned, "interrupted", False) or getattr(learned, "ending", "") == "interrupted":
        raise KeyboardInterrupt  # Learners keep their work so far, but scores would mislead.
    remarks += [line for line in getattr(learned, "remarks", ()) if _is_about_rules(line)]
    held = recipe.held_out(split.held, split.training)
    cases = Cases(model, _evidence(model, held, target, unseen), pd.RangeIndex(len(held)), held)
    (predictions,), _ = posteriors(cases, [target], "gap", 1)
    both = np.vstack([predictions, prior_of(model, target)])
    both = _in_states(both, model.domain[target], recipe.target)
    return _Fold(model.uncompiled(), both[:-1], both[-1], remarks)


def _is_about_rules(remark: str) -> bool:
    """Whether a remark says that the fold's model has lost a rule of the user's network."""
    return getattr(remark, "code", "") == "rule_replaced"


def _in_states(predictions: Floats, own: Variable, target: Variable) -> Floats:
    """A fold's probabilities in the whole table's states. A function may order them otherwise."""
    if own.states == target.states:
        return predictions
    if own.is_numeric or target.is_numeric or not set(own.states) <= set(target.states):
        raise PGMError(
            say(
                "different_states",
                "A fold's model gives {target} other states than its column has, so the folds "
                "cannot be scored together. Put the states or bins that you want in the column.",
                target=target.name,
            )
        )
    found = np.zeros((len(predictions), len(target))) * predictions[:, :1]  # NaN stays NaN.
    found[:, [*map(target.index, own.states)]] = predictions
    return found


def _evidence(model: Model, data: Dataset, target: str, unseen: Remedy) -> Dataset:
    """The rows without the target, and without whatever the fold's model has no use for."""
    columns = [raw.name for raw in data.sources()]
    return matched(model, data, [target, *model.hidden], unseen, known=columns)
