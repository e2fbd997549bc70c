"""A table's columns matched to a model's variables, and its rows named in errors."""

from __future__ import annotations

from collections.abc import Collection, Container, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import TYPE_CHECKING, get_args

import numpy as np

from ...core.arrays import Bools
from ...core.errors import ImpossibleEvidence, PGMError, UnknownName, unknown_name
from ...core.labelled import row_by_label
from ...core.messages import say, tr, tr_n
from ...data.cells import RawColumn
from ...data.columns import UnknownValue, is_identifier_name, why_left_out
from ...data.dataset import Dataset, match_names
from ...data.reading import Weights, uncoded_dataset
from ...models.cases import CaseTable, Remedy
from ...models.decisions.network import DecisionNet
from ...models.dynamic.network import DynamicNet
from ...models.model import Model
from .answers import given_in

if TYPE_CHECKING:
    import pandas as pd

MOST_COMPARED = 8


@dataclass(frozen=True)
class Cases:
    """The rows in the model's states, the index that results keep, and the table as it was read."""

    model: Model
    data: Dataset
    index: pd.Index
    source: Dataset

    def name(self, row: int) -> str:
        """A row as a noun phrase for a message."""
        if self.data.raw and (lines := self.data.raw[0].lines) is not None:
            return tr("Line {line:,}", line=int(lines[row]))
        label = self.index[row : row + 1].tolist()[0]
        return tr("Row {row:,} (index {label!r})", row=row + 1, label=label)

    def conflict(self, row: int) -> ImpossibleEvidence:
        """The model's own account of why a row is impossible."""
        given = given_in(self.data, row)
        try:
            self.model.log_evidence(given)
        except ImpossibleEvidence as error:
            return error
        return ImpossibleEvidence("", given)

    def check_possible(self, is_impossible: Bools, remedy: Remedy) -> None:
        if remedy == "gap" or not len(rows := np.flatnonzero(is_impossible)):
            return
        row = int(rows[0])
        cause = self.conflict(row)
        complaint = say(
            "impossible_row",
            "{place} has probability zero under the model.",
            place=self.name(row),
            row=row + 1,
            rows=(rows + 1).tolist(),
        )
        advice = tr_n(
            "To go on without this {count:,} row, give impossible='gap'.",
            "To go on without the {count:,} such rows, give impossible='gap'.",
            len(rows),
        )
        raise ImpossibleEvidence(complaint.then(str(cause), advice), cause.variables)


def check_remedy(argument: str, choice: object) -> None:
    if choice not in get_args(Remedy):
        complaint = say(
            "unknown_option", "{argument}= has no choice {name!r}.", argument=argument, name=choice
        )
        raise unknown_name(complaint, choice, get_args(Remedy))


def check_answers_cases(model: object) -> None:
    """Refuse whatever does not give each row a posterior of its own."""
    if isinstance(model, DecisionNet):
        complaint = say(
            "wrong_model",
            "A DecisionNet cannot score a table, since its probabilities depend on its policies. "
            "Use solve(given=row) for each case, or make the decisions chance nodes.",
        )
    elif isinstance(model, DynamicNet):
        complaint = say(
            "wrong_model",
            "To a DynamicNet, rows are steps and not separate cases. Use filter(rows), "
            "posterior(rows) or log_likelihood(rows), or score the network that unroll() gives.",
        )
    elif isinstance(model, Model):
        return
    else:
        complaint = say(
            "wrong_model",
            "This needs a network, not a {type}. What a learner returns has one as .model, and a "
            "classifier as .network().",
            type=type(model).__name__,
        )
    raise PGMError(complaint)


def is_row(cases: CaseTable, names: Container[object]) -> bool:
    """Whether this is a frame's row over some of these variables, and not one of its columns."""
    if not hasattr(cases, "iloc") or cases.ndim != 1:
        return False
    is_column = isinstance(cases.name, str) and cases.name in names
    return not is_column and any(name in names for name in cases.index[:100])


def as_table(cases: CaseTable, names: Container[object] = ()) -> CaseTable:
    """One case, or one column, of these variables as a frame. Any other table stays as it is."""
    import pandas as pd

    if isinstance(cases, pd.Series):
        if not is_row(cases, names):
            return cases.to_frame()
        return pd.DataFrame([row_by_label(cases)], [0 if cases.name is None else cases.name])
    if isinstance(cases, Mapping):
        is_case = not any(map(pd.api.types.is_list_like, cases.values()))
        cases = pd.DataFrame([cases]) if is_case else dict(cases)
    if isinstance(cases, dict) and any(isinstance(each, pd.Series) for each in cases.values()):
        return pd.DataFrame(cases)
    return cases


def read_cases(
    model: Model,
    cases: CaseTable,
    targets: Collection[str] = (),
    unseen: Remedy = "error",
    weights: Weights = None,
) -> Cases:
    """Any table in the model's states. The columns of the `targets` are not read."""
    check_answers_cases(model)
    cases = as_table(cases, model)
    source = uncoded_dataset(cases, weights)
    return Cases(
        model, matched(model, source, targets, unseen), index_of(cases, len(source)), source
    )


def index_of(cases: CaseTable, rows: int) -> pd.Index:
    import pandas as pd

    return cases.index if isinstance(cases, pd.DataFrame) else pd.RangeIndex(rows)


def matched(
    model: Model,
    data: Dataset,
    targets: Collection[str],
    unseen: str,
    known: Sequence[str] = (),
    is_case: bool = False,
) -> Dataset:
    """The rows in the model's states, with the targets unknown.

    `known` is as for `unobserved`. In one case that was typed by hand, no value is forgiven.
    """
    check_remedy("unseen", unseen)
    missing = unobserved(model, data.sources(), known, targets)
    data = _without_index(data, [name for name in missing if name not in targets])
    try:
        return data.aligned(model, [*missing, *targets], unseen == "gap" and not is_case)
    except UnknownValue as error:
        if unseen == "gap" or is_case:
            raise
        advice = tr("To sum such values out, set unseen='gap'.")
        raise UnknownValue(error.sentence.then(advice)) from None


def _without_index(data: Dataset, missing: Sequence[str]) -> Dataset:
    """Results keep a frame's index, so that needs no remark, unless it holds a variable."""
    for remark in data.remarks:
        if remark.code == "index_left_out":
            if match_names(missing, remark.fields["names"]):
                raise PGMError(remark)
            return replace(data, remarks=tuple(each for each in data.remarks if each != remark))
    return data


def unobserved(
    model: Model, columns: Sequence[RawColumn], known: Sequence[str], targets: Collection[str] = ()
) -> list[str]:
    """The variables without a column. Refused while a spare column might be one, misspelt.

    Columns with `known` names are not spare, and the `targets` need no column.
    """
    found = match_names(model.variables, [column.name for column in columns])
    missing = [name for name in model.variables if name not in found]
    used, excused = {*found.values(), *known}, {*model.hidden, *targets}
    doubted = [name for name in missing if name not in excused]
    spare = [c for c in columns if c.name not in used] if doubted else []

    def alike(column: str) -> list[str]:
        return get_close_matches(column, doubted, 1, 0.75)

    # One row cannot show that a column is an identifier, so there the name decides.
    spare = [
        c for c in spare if len(c.codes) > 1 or not is_identifier_name(c.name) or alike(c.name)
    ]
    # A column of measurements or of rare labels may look like an identifier, but for its name.
    if usable := [c.name for c in spare if not why_left_out(c) or alike(c.name)]:
        likeliest = [name for column in usable[:MOST_COMPARED] for name in alike(column)]
        raise UnknownName(
            say(
                "unknown_column",
                "The data have no column {name!r}, but have {spare!r:and}, which the network "
                "lacks. Rename the column that holds it. If it was not observed, drop the spare "
                "columns, or add it as an empty one: frame[{name!r}] = None.",
                name=[*likeliest, *doubted][0],
                spare=usable,
            )
        )
    return missing
