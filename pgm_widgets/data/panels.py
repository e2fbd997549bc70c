"""A panel: a table of several sequences, with one row for each step of each.

Rows are sorted by sequence and time, and each missing step gets a row of gaps. After that the row
above is always the step before, except where a sequence begins. Sequences are sorted by their
labels, so nothing depends on the order of the table.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..core.aliases import Label
from ..core.arrays import Floats, Ints, frozen
from ..core.errors import PGMError, TooLarge
from ..core.messages import Sentence, say, say_n, tr, tr_n
from ..core.variable import Domain
from ..inference.dynamic.passes import MAX_HELD_CELLS
from ..models.dynamic.lags import lagged
from ..models.dynamic.rows import check_in_order
from .cells import GAP, RawColumn, tidy
from .dataset import Dataset
from .reading import Weights, _raw_dataset, as_dataset, find_column
from .sources import FileOptions, TableSource
from .steps import check_no_blank_line
from .times import UNITS, time_order


@dataclass(frozen=True, eq=False)
class Layout:
    """Where the rows of a table go when its sequences are laid end to end.

    Attributes:
        places: Each row's place.
        lengths: Each sequence's number of steps, the missing ones too.
        keys: The columns that name a row's sequence and its time, as far as there are any.
        unit: For dates and periods, the name of the unit that is one step.
    """

    places: Ints
    lengths: Ints
    keys: tuple[RawColumn, ...]
    unit: str | None

    @cached_property
    def starts(self) -> Ints:
        """The place of each sequence's step 0."""
        return np.asarray(self.lengths.cumsum() - self.lengths)

    @cached_property
    def steps(self) -> Ints:
        """The step at each place."""
        return np.arange(self.lengths.sum()) - self.starts.repeat(self.lengths)

    def row_at(self, place: int) -> str:
        """The table's row at a place, or the last before it, with its sequence and its time."""
        return _row_name(self.keys, int(np.where(self.places > place, -1, self.places).argmax()))

    def first_known(self, values: Any, is_known: Any) -> tuple[Any, tuple[str, str] | None]:
        """Each sequence's first known value, and two rows of one sequence that differ, if any."""
        places = np.where(is_known, np.arange(len(values)), len(values))
        firsts = np.minimum.reduceat(places, self.starts)
        found = np.append(values, GAP)[firsts]
        for place in np.flatnonzero(is_known & (values != found.repeat(self.lengths)))[:1]:
            return found, (self.row_at(firsts.repeat(self.lengths)[place]), self.row_at(place))
        return found, None

    def remarks(self) -> list[Sentence]:
        """How the rows were taken as steps."""
        total = int(self.lengths.sum())
        remarks = [
            say(
                "panel_size",
                "The panel has {steps} in {sequences}.",
                steps=tr_n("{count:,} step", "{count:,} steps", total),
                sequences=tr_n("{count:,} sequence", "{count:,} sequences", len(self.lengths)),
            )
        ]
        if self.unit:
            remarks.append(
                say("step_length", "The length of a step: {unit}.", unit=UNITS[self.unit].words)
            )
        if missing := total - len(self.places):
            remarks.append(
                say_n(
                    "missing_steps",
                    "{count:,} step has no row, and counts as a row of gaps.",
                    "{count:,} steps have no row, and count as rows of gaps.",
                    missing,
                )
            )
        return remarks


@dataclass(frozen=True, eq=False)
class Panel:
    """Encoded sequences, end to end. A static node's state stands in all of a sequence's steps."""

    data: Dataset
    layout: Layout

    @classmethod
    def of(cls, rows: Dataset, layout: Layout, static: Iterable[str]) -> "Panel":
        """A table's encoded rows, put in their places."""
        rows.domain.check_discrete()
        codes = np.full((len(rows.domain), len(layout.steps)), GAP, rows.codes.dtype)
        codes[:, layout.places] = rows.codes
        for name in static:
            own = codes[rows.domain.index(name)]
            states, clash = layout.first_known(own, own != GAP)
            if clash:
                raise PGMError(
                    say(
                        "static_changes",
                        "{variable} is static, but differs within a sequence: see the rows "
                        "{rows:and}.",
                        variable=name,
                        rows=clash,
                    )
                )
            own[:] = states.repeat(layout.lengths)
        return cls(rows.with_codes(codes, _step_weights(rows.weights, layout)), layout)

    def remarks(self, static: Collection[str]) -> list[Sentence]:
        """How the rows were taken as steps, and which nodes in time look as if they were static."""
        layout, constant = self.layout, []
        for name, own in zip(self.data.variables, self.data.codes, strict=True):
            states, clash = layout.first_known(own, own != GAP)
            known = states[states != GAP]
            repeats = np.count_nonzero(own != GAP) > len(known)
            if name not in static and not clash and repeats and len(set(known)) > 1:
                constant.append(name)
        remark = say(
            "seems_static",
            "No sequence shows a change in {variables:or}. If that cannot happen, say so with "
            "static=, or each step counts as a new draw.",
            variables=constant,
        )
        return [*layout.remarks(), *([remark] if constant else [])]

    def windows(self, earlier: Collection[tuple[str, int]]) -> Dataset:
        """Each step beside some nodes at some lags, in columns named like `Rain[t-1]`.

        A lag that reaches back past step 0 stops there, so such cells must not be counted.
        """
        data, places = self.data, np.arange(len(self.data))
        _check_size(len(data), len(data.domain) + len(earlier))
        domain = Domain([*data.domain, *(lagged(data.domain[name], lag) for name, lag in earlier)])
        columns = [
            data.codes[data.domain.index(name), places - np.minimum(self.layout.steps, lag)]
            for name, lag in earlier
        ]
        return replace(data, domain=domain, codes=frozen(np.vstack([data.codes, *columns])))


def read_panel(
    source: TableSource,
    sequence: Label | None,
    time: Label | None,
    weights: Weights,
    unit: str = "",
) -> tuple[Dataset, Layout]:
    """A table without its columns `sequence` and `time`, and where those put each row.

    Unless the source is a Dataset, the other columns are left raw. `unit` is the length of a
    step, if a model states it.
    """
    frame: Any = source
    if hasattr(frame, "reset_index") and hasattr(frame, "columns"):
        levels = [n for n in (sequence, time) if n is not None and n in frame.index.names]
        if levels := [name for name in levels if name not in frame.columns]:
            frame = frame.assign(**{str(n): frame.index.get_level_values(n) for n in levels})
            frame = frame.rename_axis([None if n in levels else n for n in frame.index.names])
    if isinstance(frame, Dataset):
        table = as_dataset(frame, weights)
    else:
        table = _raw_dataset(frame, weights, FileOptions())
    raw = table.sources()
    labels, times = (None if name is None else _key(raw, name) for name in (sequence, time))
    keys = tuple(column for column in (labels, times) if column is not None)
    if (labels is not None and labels is times) or len(keys) == len(raw):
        raise PGMError(
            say(
                "conflicting_arguments",
                "sequence= and time= name two different columns, and the variables are in others.",
            )
        )
    owners, found = np.zeros(len(table), np.intp), None
    if labels is not None:
        owners = np.unique(list(map(tidy, labels.texts())), return_inverse=True)[1][labels.codes]
    if times is None:
        check_no_blank_line(raw[0])
        if labels is None and hasattr(frame, "iloc"):
            check_in_order(frame.index)
        order, jumps = owners.argsort(kind="stable"), np.ones(len(table) - 1, np.intp)
    else:
        order, jumps, found = time_order(times, _periods(frame, times.name), owners, unit)
    begins = np.diff(owners[order]) != 0
    jumps = np.where(begins, 1, jumps)
    for at in np.flatnonzero(jumps == 0)[:1]:
        raise PGMError(_repeated(keys, order[at : at + 2].tolist(), labels is None))
    _check_size(int(jumps.sum(dtype=float)) + 1, len(raw))
    ranked, places = np.append(0, jumps.cumsum()), np.empty(len(table), np.intp)
    places[order] = ranked
    lengths = np.diff([0, *ranked[1:][begins], ranked[-1] + 1])
    names = [column.name for column in keys]
    kept = [at for at, name in enumerate(table.variables) if name not in names]
    rest = replace(
        table,
        domain=Domain(table.domain.variables[at] for at in kept),
        codes=frozen(table.codes[kept]),
        raw=[column for column in raw if column.name not in names],
        notes={name: note for name, note in table.notes.items() if name not in names},
        origins={name: origin for name, origin in table.origins.items() if name not in names},
        remarks=table.remarks_after_using(names),
    )
    return rest, Layout(places, lengths, keys, found)


def _key(raw: list[RawColumn], name: Label) -> RawColumn:
    column = find_column(raw, name)
    for row in np.flatnonzero(np.append(column.missing, True)[column.codes])[:1]:
        raise PGMError(
            say(
                "row_without_place",
                "{place} is a gap, so the row has no place in a sequence. Fill it or drop the row.",
                place=column.place(column.codes[row]),
                column=column.name,
            )
        )
    return column


def _periods(source: Any, name: str) -> Any:
    """The column as pandas periods of one unit, if it is that. Their text would not say which."""
    import pandas as pd

    if isinstance(source, dict | pd.DataFrame) and name in source:
        array = pd.Series(source[name]).array
        if isinstance(array.dtype, pd.PeriodDtype) and array.dtype.freq.n == 1:
            return array
    return None


def _row_name(keys: Iterable[RawColumn], row: int) -> str:
    cells = [f"{column.name} = {column.text(column.codes[row])}" for column in keys]
    return f"{row + 1:,} ({', '.join(cells)})" if cells else f"{row + 1:,}"


def _repeated(keys: tuple[RawColumn, ...], rows: list[int], is_alone: bool) -> Sentence:
    complaint = say(
        "repeated_step",
        "Rows {rows:and} are the same step. Each step has one row.",
        rows=[_row_name(keys, row) for row in rows],
    )
    advice = tr("If they are in different sequences, name the column that says so with sequence=.")
    return complaint.then(advice if is_alone else None)


def _step_weights(weights: Floats | None, layout: Layout) -> Floats | None:
    if weights is None:
        return None
    placed = np.full(len(layout.steps), np.nan)
    placed[layout.places] = weights
    found, clash = layout.first_known(placed, ~np.isnan(placed))
    if clash:
        raise PGMError(
            say(
                "bad_weights",
                "A weight counts a whole sequence, but the rows {rows:and} have different ones.",
                rows=clash,
            )
        )
    return np.asarray(found.repeat(layout.lengths))


def _check_size(steps: int, columns: int) -> None:
    if steps * columns > MAX_HELD_CELLS:
        raise TooLarge(
            say(
                "too_many_steps",
                "With its missing steps and its lags, the panel has {steps:,} steps of "
                "{columns:,} cells, and the limit is {limit:,} cells. Check that times are one "
                "apart, or use fewer rows or lags.",
                steps=steps,
                columns=columns,
                limit=MAX_HELD_CELLS,
            )
        )
