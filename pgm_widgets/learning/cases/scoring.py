"""`predict`, `log_likelihood_all` and `impute`: from any table to a frame with the same index.

`models/cases.py` documents the calls.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ...core.aliases import Names
from ...core.arrays import Floats
from ...core.errors import PGMError
from ...core.labelled import row_by_label
from ...core.messages import say
from ...core.variable import Variable
from ...data.dataset import Dataset, match_names
from ...data.reading import uncoded_dataset
from ...models.cases import CaseTable, Remedy
from ...models.model import Model
from .answers import Row, given_in, log_likelihoods, predictions
from .filling import completed, filled_frame
from .jobs import in_parts
from .matching import Cases, as_table, check_answers_cases, check_remedy, matched, read_cases

if TYPE_CHECKING:
    import pandas as pd

MOMENTS = ("mean", "std")  # verbatim
DIGITS = 13
"""Probabilities are rounded to so many digits, so that equal ones tie whatever their route."""
_POWERS = np.array([float(f"1e{power}") for power in range(309)])


def predict(
    model: Model,
    cases: CaseTable,
    targets: Names,
    *,
    impossible: Remedy,
    unseen: Remedy,
    n_jobs: int | None,
) -> pd.DataFrame:
    import pandas as pd

    check_answers_cases(model)
    if not (names := model.names(targets)):
        raise PGMError(say("no_variables", "predict needs at least one variable to predict."))
    read = read_cases(model, cases, names, unseen)
    values, error = posteriors(read, names, impossible, n_jobs)
    frames = {
        name: pd.DataFrame(own, read.index, _headings(model.domain[name]), copy=False)
        for name, own in zip(names, values, strict=True)
    }
    is_several = pd.api.types.is_list_like(targets)
    frame = pd.concat(frames, axis=1) if is_several else frames[names[0]]
    frame.attrs["error"] = error
    return frame


def read_case(model: Model, case: CaseTable, without: Names, *, unseen: Remedy) -> Row:
    source = uncoded_dataset(as_table(row_by_label(case), model))
    if len(source) != 1:
        raise PGMError(
            say(
                "several_cases",
                "read_case takes one row, such as frame.iloc[0], but this table has {rows:,}.",
                rows=len(source),
            )
        )
    return given_in(matched(model, source, model.names(without), unseen), 0)


def _headings(variable: Variable) -> pd.Index:
    import pandas as pd

    return pd.Index(MOMENTS if variable.is_numeric else variable.given_states)


def posteriors(
    cases: Cases, targets: Sequence[str], impossible: Remedy, n_jobs: int | None
) -> tuple[list[Floats], float]:
    """Each target's probabilities or moments by row, with NaN if impossible, and their error."""
    check_remedy("impossible", impossible)
    model = cases.model
    task = partial(_normalised, model, targets)
    parts = in_parts(task, cases.data, n_jobs, bool(model.domain.numeric))
    values = [np.concatenate(own) for own in zip(*(part for part, _ in parts), strict=True)]
    is_impossible = np.any([np.isnan(own[:, 0]) for own in values], axis=0)
    cases.check_possible(is_impossible, impossible)
    for own in values:
        own[is_impossible] = np.nan
    return values, max(error for _, error in parts)


def _normalised(model: Model, targets: Sequence[str], data: Dataset) -> tuple[list[Floats], float]:
    found, error = predictions(model, data, targets)
    for name, values in zip(targets, found, strict=True):
        if model.domain[name].is_numeric:
            values[:, values[1] < 0] = np.nan
            continue
        with np.errstate(all="ignore"):
            values -= values.max(axis=0)
            chances = np.exp(values)
            chances /= chances.sum(axis=0)
            places = np.fmin(DIGITS - values / np.log(10), len(_POWERS) - 1).astype(np.intp)
            scales = _POWERS[places]
            values[...] = np.where(chances < 1e-290, chances, np.rint(chances * scales) / scales)
    return [values.T for values in found], error


def row_logs(cases: Cases, n_jobs: int | None) -> Floats:
    """Each row's log-likelihood."""
    task, is_numeric = partial(log_likelihoods, cases.model), bool(cases.model.domain.numeric)
    return np.concatenate(in_parts(task, cases.data, n_jobs, is_numeric))


def log_likelihood_all(
    model: Model, cases: CaseTable, *, impossible: Remedy, unseen: Remedy, n_jobs: int | None
) -> pd.Series:
    import pandas as pd

    check_remedy("impossible", impossible)
    read = read_cases(model, cases, (), unseen)
    logs = row_logs(read, n_jobs)
    read.check_possible(logs == -np.inf, impossible)
    return pd.Series(logs, read.index, name="log_likelihood")


def impute(
    model: Model, cases: CaseTable, *, impossible: Remedy, unseen: Remedy, n_jobs: int | None
) -> pd.DataFrame:
    check_remedy("impossible", impossible)
    read = read_cases(model, cases := as_table(cases, model), (), unseen)
    columns = match_names(model.variables, [raw.name for raw in read.data.sources()])
    task = partial(completed, model, [name for name in model.variables if name in columns])
    parts = in_parts(task, read.data, n_jobs, bool(model.domain.numeric))
    read.check_possible(np.concatenate([~is_possible for _, is_possible in parts]), impossible)
    return filled_frame(cases, read.data, columns, np.hstack([cells for cells, _ in parts]))
