"""Rows of evidence, one a step, as the codes that inference takes.

Lists and dicts are read here, each cell as a finding. Files and frames go through the reader of
tables, so they mean what they mean to `read_table`. A finding on a static node is about the whole
history: it is known from step 0, and counts once however many rows repeat it.
"""

import math
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence, ValuesView
from datetime import date
from numbers import Real
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np

from ...core.aliases import FilePath
from ...core.arrays import Floats, Ints
from ...core.errors import PGMError, unknown_name
from ...core.evidence import Finding, Likelihood, SoftFinding, check_finding
from ...core.messages import say, tr
from ...core.ranges import Between, OneOf
from ...core.step_reader import step_reader
from ...core.variable import Domain, Variable, first_repeat
from ...inference.draws import Draws
from ...inference.dynamic.findings import GAP, Findings
from ...inference.dynamic.passes import check_held
from .template import Template


class _Frame(Protocol):
    @property
    def columns(self) -> object: ...


Row: TypeAlias = Mapping[Any, object]
"""The findings of one step, by node. None and NaN are gaps."""

_SOFT = (SoftFinding, OneOf, Between)
_DATE_DIGITS = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])([0-3]\d)?")


class CodedRows(NamedTuple):
    """One sequence, checked.

    Attributes:
        findings: Its evidence, with that on static nodes at step 0 alone.
        index: Each step's label: a range of whole numbers, or a pandas index of periods or dates.
        time: The column that the labels came from, if any did.
    """

    findings: Findings
    index: Any
    time: str | None = None


StepRows: TypeAlias = (
    Iterable[Row | None] | Mapping[Any, Iterable[object]] | _Frame | FilePath | CodedRows
)
"""A list of dicts, a dict of lists, any frame or file that `read_table` takes, or CodedRows."""


def read_rows(model: Template, rows: StepRows | None, time: str | None = None) -> CodedRows:
    """A sequence in any form that `DynamicNet.filter` takes."""
    if isinstance(rows, CodedRows):
        return rows
    time = None if time is None else str(time)
    if time is not None and time in model:
        raise PGMError(
            say("time_is_node", "{name} is a node, so it cannot also number the steps.", name=time)
        )
    cells, coded, times, count = _columns(model.domain, [] if rows is None else rows, time)
    unit = model.notes.step_length
    places, index = step_numbers(times, time, unit) if time else (slice(None), range(count))
    check_held(len(index), max(1, len(model.variables)))
    codes = np.full((len(model.variables), len(index)), GAP, np.int32)
    soft = {}
    for name, column in coded.items():
        codes[model.domain.index(name), places] = column
    for name, values in cells.items():
        at = model.domain.index(name)
        codes[at, places], likelihoods = _encoded(model.domain[name], values)
        if likelihoods:
            soft[at] = np.array(likelihoods)
    return CodedRows(findings_of(model, codes, soft), index, time)


def read_step(model: Template, row: Row | None, step: int) -> CodedRows:
    """One row that comes alone, so that an error names its step."""
    try:
        return read_rows(model, [row])
    except PGMError:
        _check_step(model, row, step)
        raise


def _check_step(model: Template, row: Row | None, step: int) -> None:
    """Raise a row's fault in terms of its step, with no advice that is meant for tables."""
    try:
        for name, cell in _keyed(row).items():
            variable = model.domain[name]
            if not _is_gap(cell):
                check_finding(variable, cell)
    except PGMError as error:
        error.args = (error.sentence.then(tr("That is at step {step:,}.", step=step)),)
        raise error from None


def findings_of(
    model: Template, codes: Draws, soft: Mapping[int, Floats] | None = None
) -> Findings:
    """Codes of the shape (nodes, steps), with each static node's one finding moved to step 0."""
    codes = codes.copy() if model.static else codes
    for name in model.static:
        own = codes[model.domain.index(name)]
        if len(steps := np.flatnonzero(own != GAP)):
            code = own[steps[0]]
            for step in steps[own[steps] != code][:1]:
                raise static_changes(name, int(steps[0]), int(step))
            own[0], own[1:] = code, GAP
    return Findings(model.domain.sizes, codes, soft)


def static_changes(name: str, first: int, second: int) -> PGMError:
    return PGMError(
        say(
            "static_changes",
            "{variable} is static, but its findings at steps {first} and {second} differ.",
            variable=name,
            first=first,
            second=second,
        )
    )


def no_findings(model: Template, index: Any, time: str | None = None) -> CodedRows:
    """Steps at which nothing is seen."""
    check_held(len(index), max(1, len(model.variables)))
    codes = np.full((len(model.variables), len(index)), GAP, np.int8)
    return CodedRows(Findings(model.domain.sizes, codes), index, time)


def index_after(index: Any, count: int) -> Any:
    """The labels of the steps that follow."""
    if isinstance(index, range):
        return range(index.stop, index.stop + count)
    pandas = sys.modules["pandas"]
    labels = pandas.period_range if isinstance(index, pandas.PeriodIndex) else pandas.date_range
    return labels(index[-1] + index.freq, periods=count, freq=index.freq)


def listed_findings(domain: Domain, findings: Findings) -> Iterator[tuple[str, int, Finding]]:
    """Each finding, with its node and its step."""
    for at, step in np.argwhere(findings.codes != GAP).tolist():
        variable, code = domain.variables[at], int(findings.codes[at, step])
        if code < len(variable):
            yield variable.name, step, variable.states[code]
        else:
            yield variable.name, step, Likelihood(findings.soft[at][code - len(variable)])


def finding_columns(domain: Domain, rows: CodedRows) -> dict[str, list[Finding | None]]:
    """For each node that has any, its finding at every step, with None for a gap."""
    columns: dict[str, list[Finding | None]] = {}
    for name, step, finding in listed_findings(domain, rows.findings):
        if name not in columns:
            columns[name] = [None] * len(rows.index)
        columns[name][step] = finding
    return columns


def check_columns(names: Sequence[str], domain: Domain, time: str | None) -> list[str]:
    """The columns other than `time`, each of which must be a node."""
    if (twice := first_repeat(names)) is not None:
        raise PGMError(say("repeated_variable", "The evidence names {name!r} twice.", name=twice))
    if time is not None and time not in names:
        complaint = say("unknown_column", "The rows have no column {name!r}.", name=time)
        raise unknown_name(complaint, time, names)
    for name in names:
        if name != time and name not in domain:
            complaint = say("unknown_variable", "The column {name!r} is no node.", name=name)
            advice = tr("Leave it out, or name it with time= if it numbers the steps.")
            raise unknown_name(complaint.then(advice), name, domain.names)
    return [name for name in names if name != time]


def _columns(
    domain: Domain, rows: Any, time: str | None
) -> tuple[dict[str, list[Any]], dict[str, Any], Any, int]:
    """The columns that are still cells, those that are codes, the times, and how many rows."""
    if hasattr(rows, "iloc") and hasattr(rows, "columns"):
        return _frame_columns(domain, rows, time)
    if isinstance(rows, Mapping):
        check_columns(list(map(str, rows)), domain, time)
        indexes = [column.index for column in rows.values() if hasattr(column, "iloc")]
        if not all(index.equals(indexes[0]) for index in indexes):
            raise PGMError(
                say(
                    "not_a_table",
                    "These columns have different indexes, so their rows may not be the same "
                    "steps. Join them in one frame first.",
                )
            )
        cells = {str(name): _listed(name, values) for name, values in rows.items()}
    elif isinstance(rows, Sequence | Iterator | ValuesView) and not (
        isinstance(rows, str) or hasattr(rows, "content")
    ):
        listed = [_keyed(row) for row in rows]
        names = list(dict.fromkeys(name for row in listed for name in row))
        check_columns(names, domain, time if listed else None)
        cells = {name: [row.get(name) for row in listed] for name in names}
        return cells, {}, cells.pop(time, []) if time else None, len(listed)
    else:
        coded, times = step_reader().step_columns(rows, domain, time)
        return {}, coded, times, max(map(len, coded.values()), default=0)
    if len(lengths := set(map(len, cells.values()))) > 1:
        raise PGMError(
            say(
                "not_a_table",
                "The columns have from {least} to {most} steps. Fill the gaps with None.",
                least=min(lengths),
                most=max(lengths),
            )
        )
    return cells, {}, cells.pop(time) if time else None, max(lengths, default=0)


def _frame_columns(
    domain: Domain, frame: Any, time: str | None
) -> tuple[dict[str, list[Any]], dict[str, Any], Any, int]:
    if time is not None and time in frame.index.names and time not in frame.columns:
        frame = frame.reset_index(time)
    if time is None:
        check_in_order(frame.index)
    names = check_columns(list(map(str, frame.columns)), domain, time)
    frame = frame.set_axis(list(map(str, frame.columns)), axis=1)
    cells = {
        name: frame[name].tolist()
        for name in names
        if frame[name].dtype == object and any(isinstance(c, _SOFT) for c in frame[name].tolist())
    }
    plain = frame[[name for name in names if name not in cells]]
    coded = step_reader().step_columns(plain, domain, None)[0] if plain.size else {}
    return cells, coded, frame[time].tolist() if time else None, len(frame)


def check_in_order(index: Any) -> None:
    """Rows are steps in the order given, which a frame's index of dates must not contradict."""
    if hasattr(index, "year") and not index.is_monotonic_increasing:
        raise PGMError(
            say(
                "ambiguous_step",
                "The rows are not in the order of the dates in their index. Sort them, or give "
                "the index a name and pass it as time=.",
            )
        )


def _keyed(row: object) -> dict[str, object]:
    if row is None:
        return {}
    if not hasattr(row, "items"):
        raise PGMError(
            say(
                "bad_evidence",
                "Each row maps nodes to findings, as in {{'Umbrella': 'yes'}}, but one is {row!r}.",
                row=row,
            )
        )
    return {str(name): cell for name, cell in row.items()}


def _listed(name: object, values: object) -> list[Any]:
    if isinstance(values, str | Mapping | set | frozenset) or not isinstance(values, Iterable):
        raise PGMError(
            say(
                "bad_evidence",
                "The findings on {variable} must be a list with one for each step, not {found!r}.",
                variable=name,
                found=values,
            )
        )
    return list(values)


def _is_gap(cell: object) -> bool:
    if cell is None or (isinstance(cell, Real) and cell != cell):
        return True
    return (pandas := sys.modules.get("pandas")) is not None and cell is pandas.NA


def _encoded(variable: Variable, cells: Sequence[Any]) -> tuple[list[int], list[Sequence[float]]]:
    """Each cell's code, and the likelihoods that the codes past the states stand for."""
    labels = {state: at for at, state in enumerate(variable.states)}
    soft: dict[Sequence[float], int] = {}

    def code(row: int, cell: object) -> int:
        if _is_gap(cell):
            return GAP
        try:
            finding = check_finding(variable, cell)
        except PGMError as error:
            error.args = (error.sentence.then(tr("That is in row {row:,}.", row=row + 1)),)
            raise
        if isinstance(finding, str):
            return labels[finding]
        if not isinstance(finding, Likelihood):
            raise PGMError(
                say(
                    "target_in_time",
                    "The Target on {variable} cannot be met one step at a time. Use a Likelihood, "
                    "or give the Target to unroll(steps).",
                    variable=variable.name,
                )
            )
        return len(labels) + soft.setdefault(finding.values, len(soft))

    codes = [
        labels[cell] if type(cell) is str and cell in labels else code(row, cell)
        for row, cell in enumerate(cells)
    ]
    return codes, list(soft)


def step_numbers(times: Sequence[Any], column: str, unit: str) -> tuple[Ints, Any]:
    """Each row's step, counted from the earliest, and the label of every step up to the last.

    Times are whole numbers, one apart, pandas periods of one frequency, or dates. Those are
    counted in `unit` if there is one, and otherwise as their spacing shows.
    """
    if not len(times):
        return np.arange(0), range(0)
    are_dates = all(isinstance(time, str | date | np.datetime64) for time in times)
    dated = step_reader().date_steps(times, column, unit) if are_dates else None
    numbers, index = dated or _counted_steps(times, column, unit)
    order = numbers.argsort(kind="stable")
    for at in np.flatnonzero(np.diff(numbers[order]) == 0)[:1]:
        raise PGMError(
            say(
                "repeated_step",
                "Rows {first:,} and {second:,} both have {column} = {time}. Each step has one row.",
                first=int(order[at]) + 1,
                second=int(order[at + 1]) + 1,
                column=column,
                time=str(index[numbers[order[at]]]),
            )
        )
    return numbers, index


def check_not_dates(numbers: Ints, jumps: Ints, column: str) -> None:
    """Refuse numbers like 20240131 where a month's end would be taken for many missing steps."""
    if jumps.max(initial=0) > 31 and all(_DATE_DIGITS.fullmatch(str(n)) for n in numbers):
        raise PGMError(
            say(
                "ambiguous_step",
                "The numbers in {column!r} look like dates, which are not one apart from a month "
                "or a year to the next. Make dates of them, or number the steps from 0.",
                column=column,
            )
        )


def _counted_steps(times: Sequence[Any], column: str, unit: str) -> tuple[Ints, Any]:
    pandas = sys.modules.get("pandas")
    freq = times[0].freq if pandas and isinstance(times[0], pandas.Period) else None

    def number(row: int, time: Any) -> int:
        if freq is not None and freq.n == 1 and getattr(time, "freq", None) == freq:
            return int(time.ordinal)
        is_number = isinstance(time, Real) and not isinstance(time, bool)
        if freq is None and is_number and abs(time) < 2**53 and time == math.floor(time):
            return int(time)
        raise PGMError(
            say(
                "bad_time",
                "Row {row:,} of the column {column!r} holds {value!r}, but steps are numbered by "
                "whole numbers, by periods of one unit, or by dates. One date alone does not say "
                "how long a step is: make a period of it, as with .dt.to_period('M').",
                row=row + 1,
                column=column,
                value=time,
            )
        )

    numbers = np.array([number(row, time) for row, time in enumerate(times)])
    if freq is None:
        check_not_dates(numbers, np.diff(np.sort(numbers)), column)
    else:
        step_reader().period_unit(times[0].freqstr, column, unit)
    low, high = int(numbers.min()), int(numbers.max())
    check_held(high - low + 1, 1)
    if pandas and freq is not None:
        return numbers - low, pandas.period_range(min(times), periods=high - low + 1)
    return numbers - low, range(low, high + 1)
