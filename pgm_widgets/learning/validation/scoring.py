"""`validate`: a model's predictions of one variable, beside the truth."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

import numpy as np

from ...core.aliases import Label
from ...core.arrays import Floats, Ints
from ...core.distribution import Distribution
from ...core.errors import PGMError
from ...core.messages import Sentence, say, say_n
from ...core.variable import Variable, as_label
from ...data.dataset import Dataset, match_names, reading_lines, unknown_column
from ...data.reading import Weights, check_rows_are_cases
from ...data.sources import TableSource
from ...models.cases import Remedy
from ...models.model import Model
from ..cases.matching import check_answers_cases, read_cases
from ..cases.scoring import posteriors
from .results import NumericValidation, Validation

if TYPE_CHECKING:
    import pandas as pd


def validate(
    model: Model,
    cases: TableSource,
    target: Label,
    *,
    weights: Weights = None,
    impossible: Remedy = "error",
    unseen: Remedy = "error",
    n_jobs: int | None = None,
) -> Validation:
    """Predict one variable in each row from the other cells, and score that against its column.

    The model is used as it is. If it was fitted to these cases, use `cross_validate`.

    Args:
        model: A Bayesian network, a Markov network or a chain graph.
        cases: Whatever `read_table` takes. Rows that lack the target are left out, and counted.
        target: The variable to predict.
        weights: A column's name, or a number for each row: how many cases it stands for.
        impossible: With "gap", a row whose evidence is impossible is left out, and is no "error".
        unseen: What evidence that the model lacks is: an "error", or a "gap" with a warning.
        n_jobs: How many processes to use: one, unless `joblib.parallel_config` says more.

    Returns:
        The `accuracy`, `auc`, `log_loss` and `brier` score, the prior's as `baseline`, and
        `confusion`, `roc(state)` and `calibration(state)`. For a numeric target, `scores` and
        `baseline` have `rmse`, `mae` and `r2`.

    Example:
        >>> import pgm_widgets as pw
        >>> rows = {"Wet": ["yes", "yes", "yes", "no"], "Rain": ["yes", "yes", "no", "no"]}
        >>> result = pw.validate(pw.examples.sprinkler(), rows, "Rain")
        >>> result.accuracy, result.auc
        (0.75, 0.75)
    """
    check_answers_cases(model)
    variable = model.domain[as_label(target)]
    read = read_cases(model, cases, [variable.name], unseen, weights)
    check_rows_are_cases(read.source, model.variables)
    truth = truth_of(read.source, variable)
    (predictions,), _ = posteriors(read, [variable.name], impossible, n_jobs)
    prior = np.broadcast_to(prior_of(model, variable.name), predictions.shape)
    remarks = reading_lines(read.data)
    return verdict(variable, read.index, truth, predictions, prior, read.data.row_weights, remarks)


def column_of(data: Dataset, target: str) -> str:
    """The name of the target's column."""
    columns = [raw.name for raw in data.sources()]
    if target not in (found := match_names([target], columns)):
        raise unknown_column(target, columns)
    return found[target]


def truth_of(data: Dataset, variable: Variable) -> Floats:
    """Each row's number, or the place of its state, with NaN for a gap."""
    column_of(data, variable.name)
    own = data.aligned([variable])
    if variable.is_numeric:
        return own.numbers[variable.name]
    return np.where(own.codes[0] < 0, np.nan, own.codes[0])


def prior_of(model: Model, target: str) -> Floats:
    """What `predict` says of a row with no evidence."""
    answer = model.query(target)
    if model.domain[target].is_numeric:
        return np.array([cast(Distribution, answer).mean(), cast(Distribution, answer).std()])
    return answer.values


def verdict(
    variable: Variable,
    index: pd.Index,
    truth: Floats,
    predictions: Floats,
    prior: Floats,
    weights: Floats,
    remarks: Sequence[str],
    folds: Ints | None = None,
    models: Sequence[Model] = (),
    sources: Ints | None = None,
) -> Validation:
    """The result for the rows that can be scored, with remarks on the others.

    Where folds share a row's cases, `sources` has each share's row in the table.
    """
    sources = np.arange(len(truth)) if sources is None else sources
    name, is_known = variable.name, ~np.isnan(truth)
    is_impossible = is_known & np.isnan(predictions[:, 0])
    if not len(rows := np.flatnonzero(is_known & ~is_impossible & (weights > 0))):
        raise nothing_to_score(name)
    own = []
    if count := len(np.unique(sources[~is_known])):
        own.append(
            say_n(
                "rows_without_target",
                "{count:,} row has no {target}, and was left out.",
                "{count:,} rows have no {target}, and were left out.",
                count,
                target=name,
            )
        )
    if count := len(np.unique(sources[is_impossible])):
        own.append(
            say_n(
                "impossible_rows",
                "{count:,} row is impossible under the model, and was left out.",
                "{count:,} rows are impossible under the model, and were left out.",
                count,
            )
        )
    if not variable.is_numeric:
        own += _state_remarks(variable, truth[rows].astype(np.intp), predictions[rows])
    kind = NumericValidation if variable.is_numeric else Validation
    arrays = truth[rows], predictions[rows], prior[rows], weights[rows]
    held = None if folds is None else folds[rows]
    # Typed for states, so that most callers need no check.
    return cast(
        Validation, kind(variable, index[rows], *arrays, (*own, *remarks), held, tuple(models))
    )


def nothing_to_score(target: str) -> PGMError:
    return PGMError(
        say("no_labels", "No row can be scored: none is possible and has {target}.", target=target)
    )


def _state_remarks(variable: Variable, actual: Ints, probabilities: Floats) -> list[Sentence]:
    remarks = []
    if count := int(np.count_nonzero(probabilities[np.arange(len(actual)), actual] == 0)):
        remarks.append(
            say_n(
                "ruled_out",
                "In {count:,} row the true state had probability 0, so the log loss is infinite.",
                "In {count:,} rows the true state had probability 0, so the log loss is infinite.",
                count,
            )
        )
    seen = np.bincount(actual, minlength=len(variable)) > 0
    if seen.sum() == 1:
        remarks.append(say("one_class", "All the rows have the same state, so there is no AUC."))
    elif not seen.all():
        remarks.append(
            say(
                "absent_states",
                "No row has {states!r:or}, so the AUC is the mean over the other states.",
                states=[variable.states[at] for at in np.flatnonzero(~seen)],
            )
        )
    return remarks
