"""Edits to what is in time, to lags, and to the timeline."""

import csv
import io
from collections.abc import Iterator
from dataclasses import replace

from ...core.errors import PGMError, unknown_name
from ...core.messages import say, tr, tr_n
from ...data.sources import Upload
from ...data.times import UNITS, period_unit, unit_named
from ...document.document import Document
from ...document.timeline import dynamic_in, located, trimmed, with_findings, with_rows
from ...models.dynamic.kinds import timeless, with_in_time
from ...models.dynamic.lags import lagged_name
from ...models.dynamic.network import DynamicNet
from ...models.dynamic.template import in_time
from ...models.model import Model
from ..data_link import link_in
from ..losses import losing, lost_findings, lost_start_tables, lost_steps
from ..operations import EDITS
from ..repair import with_model, with_room


@EDITS
def set_in_time(document: Document, names: list[str], is_in_time: bool) -> Document:
    """Put nodes in time, with all that depend on them, or make them static."""
    before = document.model
    if is_in_time:
        return _retimed(document, with_in_time(before, names), names)
    if not isinstance(before, DynamicNet):
        return document
    return with_model(document, timeless(before.with_static(names)))


def _retimed(document: Document, model: DynamicNet, asked: list[str]) -> Document:
    """The document with a model that may have more nodes in time, and says which."""
    before = document.model
    earlier = {*in_time(before)}
    if not (moved := [name for name in in_time(model) if name not in earlier]):
        return replace(document, model=model)
    edited = losing(with_model(document, model), *_entailed(before, model, moved, asked))
    if link_in(document) and not isinstance(before, DynamicNet):
        edited = losing(edited, tr("The tables are not refitted while any node is in time."))
    return with_room(edited, moved)


def _entailed(
    before: Model, model: DynamicNet, moved: list[str], asked: list[str]
) -> Iterator[str]:
    if others := [name for name in moved if name not in asked]:
        yield tr_n(
            "{nodes:and} is now in time, since a static node cannot have a lagged arrow or a "
            "parent in time.",
            "{nodes:and} are now in time, since a static node cannot have a lagged arrow or a "
            "parent in time.",
            len(others),
            nodes=others,
        )
    if model.static and not isinstance(before, DynamicNet):
        yield tr_n(
            "{nodes:and} is static: it keeps one state through all steps.",
            "{nodes:and} are static: each keeps one state through all steps.",
            len(model.static),
            nodes=model.static,
        )


def with_arrow(document: Document, first: str, second: str) -> Document:
    """A drawn arrow. Where one within the step is there already or cannot be, it has a lag."""
    document.model.names([first, second])
    moving = [second] if first == second or first in in_time(document.model) else []
    model = with_in_time(document.model, moving)
    parents = model.parents(second)
    if first in model.static or not (first in parents or second in model.graph.ancestors([first])):
        return _retimed(document, model.with_edge(first, second), [])
    lag = next(k for k in range(1, len(parents) + 2) if lagged_name(first, k) not in parents)
    edited = _retimed(document, model.with_edge(first, second, lag), [])
    if first == second:
        return edited
    reason = (
        tr("{parent} was a parent of {child} already.", parent=first, child=second)
        if first in parents
        else tr("An arrow within the step would close a cycle.")
    )
    parent = lagged_name(first, lag)
    return losing(edited, reason, tr("So the new arrow is from {parent}.", parent=parent))


@EDITS
def add_lagged_edge(document: Document, first: str, second: str, lag: int) -> Document:
    model = with_in_time(document.model, [first, second])
    return _retimed(document, model.with_edge(first, second, lag), [])


@EDITS
def set_lag(document: Document, first: str, second: str, lag: int, new: int) -> Document:
    """Give an arrow another lag. Its child keeps its usual table."""
    if lag == new:
        return document
    before = with_in_time(document.model, [first, second])
    model = before.with_lag(first, second, new, lag)
    return losing(_retimed(document, model, []), *lost_start_tables(before, model, second))


@EDITS
def set_steps(document: Document, steps: int, retract: bool = False) -> Document:
    """Show more steps or fewer. Findings past the last are retracted only if that is asked for."""
    dynamic_in(document)
    time = replace(document.time, steps=steps, step=0)
    if time.seen > time.steps and not retract:
        raise PGMError(
            say(
                "too_few_steps",
                "The findings cover {count:,} steps, so there cannot be fewer. Retract the later "
                "findings first.",
                count=time.seen,
            )
        )
    columns = time.findings.items()
    kept = {name: trimmed(column[: time.steps]) for name, column in columns}
    is_cut = time.source and located(document, time.source)[1].start >= time.steps
    source = None if is_cut and time.source not in dynamic_in(document).static else time.source
    step = min(document.time.step, time.steps - 1)
    edited = replace(document, time=replace(time, step=step, findings=kept, source=source))
    lost = [each for name, column in columns for each in lost_steps(name, column, kept[name])]
    return losing(edited, *lost_findings(lost, {}))


@EDITS
def set_smoothed(document: Document, smoothed: bool) -> Document:
    """Only the template can be filtered, so that switches the unrolled graph off."""
    document = replace(document, time=replace(document.time, smoothed=smoothed))
    return document if smoothed else set_unrolled(document, False)


@EDITS
def set_unrolled(document: Document, unrolled: bool) -> Document:
    source = document.time.source if unrolled else None
    return replace(document, time=replace(document.time, unrolled=unrolled, source=source))


@EDITS
def observe_steps(
    document: Document, name: str, first: int, last: int, state: str | None
) -> Document:
    """Observe a state at each step from `first` to `last`, which is then shown. None retracts."""
    document = replace(document, time=replace(document.time, step=last))
    return with_findings(document, name, range(min(first, last), max(first, last) + 1), state)


@EDITS
def open_rows(
    document: Document, filename: str, data: bytes, time: str = "", unit: str | None = None
) -> Document:
    """Take a table with a row for each step as the evidence. `time` may name a column of steps.

    A `unit` becomes the model's step length. An empty one leaves that to the dates' spacing.
    """
    model = dynamic_in(document)
    if unit:
        unit_named(unit)
    if unit is not None and unit != model.notes.step_length:
        document = replace(document, model=(model := model.with_notes(step_length=unit)))
    try:
        edited = with_rows(document, Upload(filename, data), time or None)  # type: ignore[arg-type]
    except PGMError as error:
        raise _for_the_table_form(error, model, time) from None
    if document.evidence or document.time.findings:
        edited = losing(edited, tr("The table replaced the earlier findings."))
    labels = edited.time.labels
    if not labels or not (used := period_unit(labels.frequency, time, "")):
        return edited
    length = tr("A step is {unit}.", unit=UNITS[used].words)
    if model.notes.step_length:
        return losing(edited, length)
    guess = tr("The spacing of the dates suggests that. Choose another under “From a table”.")
    return losing(edited, length, guess)


def _for_the_table_form(error: PGMError, model: DynamicNet, time: str) -> PGMError:
    """The error, with advice that can be followed in the page in place of advice in Python."""
    code, fields = error.code, error.fields
    choose = tr("Choose the length of a step under “From a table”.")
    if code == "unknown_variable":
        complaint = say("unknown_variable", "The column {name!r} is no node.", name=fields["name"])
        advice = tr("Leave it out, or name it under “From a table” if it numbers the steps.")
        return unknown_name(complaint.then(advice), fields["name"], model.variables)
    if code == "ambiguous_step" and "units" in fields:
        complaint = say(
            "ambiguous_step", "The dates in {column!r} do not say how long a step is.", column=time
        )
        return PGMError(complaint.then(choose))
    if code == "wrong_step_length":
        return PGMError(error.sentence.then(tr("Or choose another length under “From a table”.")))
    if code == "bad_time" and "value" in fields:
        complaint = say(
            "bad_time",
            "The column {column!r} holds {value!r}. Each row needs a whole number there, or each "
            "a date with the year first, like 2024-01-31.",
            column=time,
            value=fields["value"] or "",
        )
        is_lone_date = fields.get("row") == 1 and not model.notes.step_length
        lone = tr("For a single date, choose the length of a step under “From a table”.")
        return PGMError(complaint.then(lone if is_lone_date else None))
    if code == "ambiguous_step" and "line" in fields:
        return PGMError(
            say(
                "ambiguous_step",
                "Line {line:,} holds no row, so it may or may not be a step. Number the steps in "
                "a column, and name it under “From a table”.",
                line=fields["line"],
            )
        )
    return error


@EDITS
def paste_rows(document: Document, text: str, time: str = "", unit: str | None = None) -> Document:
    """As `open_rows`, for cells copied from a spreadsheet, where an empty line is a row of gaps."""
    lines = text.lstrip("\r\n").splitlines()
    if len(lines) < 2:
        raise PGMError(
            say("not_a_table", "Paste the names of nodes, and under them a row for each step.")
        )
    marks = [] if lines[0] in document.model else [mark for mark in "\t,;" if mark in lines[0]]
    try:
        header, *rows = csv.reader(lines, delimiter=[*marks, "\t"][0])
    except csv.Error as error:
        complaint = say("not_a_table", "These cells cannot be read: {cause}.", cause=str(error))
        raise PGMError(complaint) from None
    if not time:  # A file's reader passes over empty lines, so each row is given its number.
        time = "_" * (1 + max(map(len, [*header, *document.model.variables])))
        header = [time, *header]
        rows = [[str(step), *row] for step, row in enumerate(rows)]
    table = io.StringIO()
    padded = (row + [""] * (len(header) - len(row)) for row in rows)
    csv.writer(table, delimiter="\t").writerows([header, *padded])
    return open_rows(document, "pasted.tsv", table.getvalue().encode(errors="replace"), time, unit)
