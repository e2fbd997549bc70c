"""A table encoded once as state numbers, which every learner and widget can share."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.aliases import Label, Names
from ..core.arrays import Floats, frozen
from ..core.display import Tabular
from ..core.errors import PGMError, UnknownName, unknown_name
from ..core.messages import Sentence, listed, say, tr, tr_later, tr_n
from ..core.variable import Domain, Variable, as_labels
from ..models.model import Model
from .cells import GAP, Codes, RawColumn, code_type, spelling_key
from .columns import Column, Origin, matched_column, why_left_out

MOST_CHANGES = 12
"""How many of the reader's changes a result lists before it only counts the rest."""


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """A table of cases with every cell encoded as a state. `read_table` makes one.

    Every learner takes it, so a table is read only once. It displays as its `report`. Index it as a
    pandas frame, or take the whole frame with `to_pandas()`.

    Args:
        domain: The variables, with their states.
        codes: `codes[i, row]` is the state of variable i, or -1 for a gap.
        weights: How many cases each row stands for, or None for one each.
        raw: The cells as they were read, including the columns that were left out.
        notes: What was done to each variable's cells.
        remarks: How the file was read, and which of its rows and columns were left out.
        encoding: The text's encoding, if the table came from a text file.
        origins: The variables whose states the caller "stated", or the reader "binned".
        numbers: The values of each numeric variable, with NaN for a gap. Its codes only mark those.
    """

    domain: Domain
    codes: Codes
    weights: Floats | None = None
    raw: Sequence[RawColumn] = ()
    notes: Mapping[str, str] = field(default_factory=dict)
    remarks: tuple[Sentence, ...] = ()
    encoding: str = ""
    origins: Mapping[str, Origin] = field(default_factory=dict)
    numbers: Mapping[str, Floats] = field(default_factory=dict)

    @classmethod
    def of(cls, columns: Sequence[Column], weights: Floats | None = None, **rest: Any) -> Dataset:
        """A data set from encoded columns.

        Args:
            columns: Each variable, with its codes and its note.
            weights: How many cases each row stands for.
            **rest: The constructor's `raw`, `remarks` and `encoding`.
        """
        domain = Domain(column.variable for column in columns)
        codes = np.array([c.codes for c in columns], code_type(max(domain.sizes)))
        notes = {column.variable.name: column.note for column in columns if column.note}
        rest["origins"] = {c.variable.name: c.origin for c in columns if c.origin != "cells"}
        rest["numbers"] = {
            c.variable.name: np.full(len(c.codes), np.nan) if c.numbers is None else c.numbers
            for c in columns
            if c.variable.is_numeric
        }
        return cls(domain, frozen(codes), weights, notes=notes, **rest)

    @property
    def variables(self) -> tuple[str, ...]:
        """The variables' names, in the order of the columns."""
        return self.domain.names

    def states(self, name: Label) -> tuple[str, ...]:
        """A variable's states, in order.

        Args:
            name: The variable.
        """
        return self.domain[name].states

    def __len__(self) -> int:
        return int(self.codes.shape[1])

    @cached_property
    def total(self) -> float:
        """The number of rows, each counted by its weight."""
        return float(len(self) if self.weights is None else self.weights.sum())

    @property
    def row_weights(self) -> Floats:
        """`weights`, or ones where there are none."""
        return np.ones(len(self)) if self.weights is None else self.weights

    @cached_property
    def gaps(self) -> tuple[int, ...]:
        """How many cells each variable lacks."""
        return tuple(int(np.count_nonzero(column < 0)) for column in self.codes)

    @cached_property
    def derived(self) -> dict[str, Any]:
        """A cache, in which learners keep other encodings of these rows."""
        return {}

    @property
    def hidden(self) -> tuple[str, ...]:
        """The variables that no row observes."""
        return tuple(
            n for n, gaps in zip(self.variables, self.gaps, strict=True) if gaps == len(self)
        )

    @property
    def left_out(self) -> dict[str, Sentence]:
        """The remark on each column that was left out."""
        return {r.fields["column"]: r for r in self.remarks if r.code == "column_left_out"}

    def remarks_after_using(self, columns: Iterable[str]) -> tuple[Sentence, ...]:
        """The remarks, without those which say that one of these columns was left out.

        Args:
            columns: The columns that are now in use.
        """
        used = set(columns)
        return tuple(
            r for r in self.remarks if r.code != "column_left_out" or r.fields["column"] not in used
        )

    @property
    def changes(self) -> tuple[str, ...]:
        """What the reader changed, in sentences: rows and columns left out, spellings, bins."""
        return (*self.remarks, *(_note_on([name], note) for name, note in self.notes.items()))

    def columns(self) -> list[Column]:
        """Each variable with its codes and its note."""
        return list(map(self._column, self.variables))

    def _column(self, name: str) -> Column:
        at, note = self.domain.indices[name], self.notes.get(name, "")
        variable, origin = self.domain.variables[at], self.origins.get(name, "cells")
        return Column(variable, self.codes[at], note, origin, self.numbers.get(name))

    @cached_property
    def discrete(self) -> Dataset:
        """The same rows without the numeric variables. Some variable must have states."""
        return self.with_columns([c for c in self.columns() if not c.variable.is_numeric])

    def with_codes(self, codes: Codes, weights: Floats | None) -> Dataset:
        """Other rows over the same variables. Arrays that could still change are copied.

        Args:
            codes: The states, with a row for each variable and a column for each case.
            weights: How many cases each stands for, or None for one each.
        """
        self.domain.check_discrete()
        return replace(
            self, codes=_own(codes), weights=None if weights is None else _own(weights), raw=()
        )

    def take(self, rows: slice | NDArray[Any]) -> Dataset:
        """Some of the rows, over the same variables. Nothing is kept of the others' cells.

        Args:
            rows: A slice, the rows' positions, or a truth value for each row.
        """
        return replace(
            self,
            codes=frozen(self.codes[:, rows]),
            weights=None if self.weights is None else frozen(self.weights[rows]),
            raw=[column.take(rows) for column in self.raw],
            numbers={name: values[rows] for name, values in self.numbers.items()},
        )

    def sources(self) -> list[RawColumn]:
        """The cells as they were read, or failing that the states."""
        return list(self.raw) or [
            RawColumn(v.name, v.states, codes, declared=True, is_text=v.values is None)
            for v, codes in zip(self.domain, self.codes, strict=True)
        ]

    def aligned(
        self, model: Model | Iterable[Variable], hidden: Names = (), forgiving: bool = False
    ) -> Dataset:
        """The rows in a model's variables, states and bins. `model` may be a list of variables.

        A variable without a column is hidden. While a spare column might be its misspelling,
        that is an error unless `hidden` names the variable.

        Args:
            model: A model, or a list of variables.
            hidden: Variables that were not observed. Their columns, if any, are not used.
            forgiving: Whether a few values that the model lacks become gaps, with a warning.

        Raises:
            UnknownName: A value is none of its variable's states, or a name may be misspelt.
        """
        domain = model.domain if isinstance(model, Model) else Domain(model)
        unseen = {domain[name].name for name in as_labels(hidden)}
        if domain.variables == self.domain.variables and not unseen:
            return self
        # An editor asks for the same alignment after every edit.
        key = domain.variables, unseen, forgiving
        if self.derived.get("aligned", (None,))[0] != key:
            self.derived["aligned"] = key, self._aligned(domain, unseen, forgiving)
        aligned: Dataset = self.derived["aligned"][1]
        return aligned

    def _aligned(self, domain: Domain, unseen: set[str], forgiving: bool) -> Dataset:
        sources = {raw.name: raw for raw in self.sources()}
        found = match_names(domain.names, sources)
        if not found:
            raise PGMError(
                say(
                    "no_matching_columns",
                    "The data have none of the model's variables ({variables:and}). Their columns "
                    "are {columns:and}.",
                    variables=domain.names,
                    columns=list(sources),
                )
            )
        for name in domain.names:
            if name not in found and name not in unseen:
                _refuse_if_misspelt(
                    name, [c for n, c in sources.items() if n not in found.values()]
                )

        states = {column: domain[name].states for name, column in found.items()}
        table = {raw: states.get(name, ()) for name, raw in sources.items()}

        def column(variable: Variable) -> Column:
            if variable.name in unseen or variable.name not in found:
                return Column(variable, np.full(len(self), GAP, np.int8))
            if variable.name in self.domain and self.domain[variable.name] == variable:
                return self._column(variable.name)._replace(variable=variable)
            return matched_column(sources[found[variable.name]], variable, forgiving, table)

        used = {found[name] for name in found.keys() - unseen}
        return self.with_columns([*map(column, domain)], used)

    def with_columns(self, columns: Sequence[Column], used: Iterable[str] = ()) -> Dataset:
        """Other variables on the same rows.

        Args:
            columns: Each variable, with its codes and its note.
            used: The columns that they came from, which no longer count as left out.
        """
        remarks = self.remarks_after_using(used)
        return Dataset.of(
            columns, self.weights, raw=self.sources(), remarks=remarks, encoding=self.encoding
        )

    def to_pandas(self) -> Any:
        """A frame of categoricals, with floats for numeric variables, and without the weights."""
        import pandas as pd

        return pd.DataFrame(
            {
                v.name: self.numbers[v.name]
                if v.is_numeric
                else pd.Categorical.from_codes(codes, v.states, ordered=v.cuts is not None)
                for v, codes in zip(self.domain, self.codes, strict=True)
            }
        )

    def __getitem__(self, key: object) -> Any:
        return self.to_pandas()[self.domain[key].name if isinstance(key, str) else key]

    def __iter__(self) -> Iterator[str]:
        return iter(self.variables)

    def head(self, rows: int = 5) -> Any:
        """The first rows, as a pandas frame.

        Args:
            rows: How many.
        """
        numbers = {name: values[:rows] for name, values in self.numbers.items()}
        return Dataset(self.domain, self.codes[:, :rows], numbers=numbers).to_pandas()

    @property
    def report(self) -> Report:
        """Each variable's states and gaps, and whatever was merged, binned or left out."""
        return Report(self)

    def __repr__(self) -> str:
        return repr(self.report)

    def _repr_html_(self) -> str:
        return self.report._repr_html_()


def _own(array: NDArray[Any]) -> NDArray[Any]:
    return frozen(array.copy()) if array.flags.writeable else array


def match_names(wanted: Iterable[str], columns: Iterable[str]) -> dict[str, str]:
    """The column for each wanted name that has one: its own, or the only one spelt like it."""
    names, have = list(wanted), set(columns)
    found = {name: name for name in names if name in have}
    if len(found) < len(names):
        alike: dict[str, list[str]] = {}
        for column in have.difference(found):
            alike.setdefault(spelling_key(column), []).append(column)
        for name in names:
            if name not in found and len(alike.get(spelling_key(name), ())) == 1:
                found[name] = alike.pop(spelling_key(name))[0]
    return found


def unknown_column(name: object, columns: Iterable[str]) -> UnknownName:
    complaint = say("unknown_column", "The data have no column {name!r}.", name=name)
    return unknown_name(complaint, name, columns)


def row_place(data: Dataset, row: int) -> str:
    """A row as a noun phrase for a message: by its line, if it came from a file."""
    if data.raw and (lines := data.raw[0].lines) is not None:
        return tr("Line {line:,}", line=int(lines[row]))
    return tr("Row {row:,}", row=row + 1)


def hidden_hint(name: str) -> str:
    return tr("If it was never observed, say so with hidden=[{name!r}].", name=name)


def _refuse_if_misspelt(name: str, spare: Sequence[RawColumn]) -> None:
    if usable := [column.name for column in spare if not why_left_out(column)]:
        complaint = say(
            "unknown_column", "Beside those in use, the data have no column {name!r}.", name=name
        )
        raise UnknownName(unknown_name(complaint, name, usable).sentence.then(hidden_hint(name)))


class Report(Tabular):
    """Each variable's states and gaps, and whatever was merged, binned or left out."""

    def __init__(self, data: Dataset) -> None:
        self.data = data

    def _caption(self) -> str:
        data = self.data
        sizes = {
            "rows": tr_n("{count:,} row", "{count:,} rows", len(data)),
            "variables": tr_n("{count:,} variable", "{count:,} variables", len(data.domain)),
            "gaps": tr_n("{count:,} gap", "{count:,} gaps", sum(data.gaps)),
        }
        if data.weights is None:
            size = tr("{rows}, {variables}, {gaps}", **sizes)
        else:
            size = tr(
                "{rows} (total weight {weight:,.10g}), {variables}, {gaps}",
                weight=data.total,
                **sizes,
            )
        if data.encoding:
            # Translators: {size} is a whole caption, such as "5 rows, 2 variables, 0 gaps".
            size = tr("{size}, read as {encoding}", size=size, encoding=data.encoding)
        return "\n".join([size, *data.remarks])

    def _columns(self) -> Sequence[str]:
        return [tr_later("variable"), tr_later("states"), tr_later("gaps"), tr_later("note")]

    def _rows(self) -> Iterable[Sequence[object]]:
        for v, gaps in zip(self.data.domain, self.data.gaps, strict=True):
            more = [tr("{count:,} more", count=len(v) - 6)] if v.states[6:] else []
            more = [tr("numbers")] if v.is_numeric else more
            note = self.data.notes.get(v.name, tr("hidden") if gaps == len(self.data) else "")
            yield v.name, " | ".join([*v.states[:6], *more]), gaps, note


def reading_lines(data: Dataset) -> list[str]:
    """The reader's changes. Where they are very many, those that columns share are said once."""
    if len(data.changes) <= MOST_CHANGES:
        return list(data.changes)
    lines = [*data.remarks, *shared_notes(data.notes)]
    if len(lines) > MOST_CHANGES + 1:
        more = len(lines) - MOST_CHANGES
        lines[MOST_CHANGES:] = [
            say(
                "more_changes",
                "The reader made {count:,} more changes: see .data.changes.",
                count=more,
            )
        ]
    return lines


def _note_on(columns: Sequence[str], note: str) -> Sentence:
    # Translators: {note} also stands alone in a table, as in "'?' read as a gap".
    return say("cells_changed", "In {columns}, {note}.", columns=listed(columns, 2), note=note)


def shared_notes(notes: Mapping[str, str]) -> list[str]:
    """A sentence for each different note on some columns, the least usual first."""
    columns: dict[str, list[str]] = {}
    for name, note in notes.items():
        columns.setdefault(note, []).append(name)
    usual_last = sorted(columns, key=lambda note: len(columns[note]))
    return [_note_on(columns[note], note) for note in usual_last if note]
