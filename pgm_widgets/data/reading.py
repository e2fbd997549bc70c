"""`read_table`, and the conversions by which every learner turns its argument into a Dataset."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..core.aliases import Label, Names
from ..core.arrays import Floats, as_weights, frozen
from ..core.checks import as_integer
from ..core.errors import PGMError
from ..core.messages import say, tr
from ..core.variable import Domain, Variable, as_labels
from ..models.model import Model
from .bins import with_labelled_bins
from .cells import RawColumn, cell_text, numbers_of
from .columns import DEFAULT_BINS, Bins, matched_column, own_column, why_left_out
from .dataset import Dataset, match_names, unknown_column
from .gaps import check_gaps
from .sources import FileOptions, RawTable, TableSource, read_source
from .totals import check_counts

Weights: TypeAlias = str | ArrayLike | None
"""How many cases each row stands for: a column's name, or a number for each row."""


def read_table(
    source: TableSource,
    *,
    columns: Names | None = None,
    weights: Weights = None,
    states: Mapping[Any, Iterable[Label]] | None = None,
    bins: Bins | Mapping[str, Bins] = DEFAULT_BINS,
    gaps: Names | Mapping[Any, Names] | None = None,
    decimal: Literal[".", ","] | None = None,
    header: int | Sequence[str] | None = None,
    skip: Iterable[int] | None = None,
    separator: str | None = None,
    quotes: bool | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Dataset:
    """Read a table of cases, one row a case. The result reports all that the reader changed.

    A table that could be read in two ways is refused, and the error names the option to give.

    Args:
        source: The path of a CSV, TSV, Netica case, Excel, ODS or Parquet file, which may be
            compressed. Or a pandas, Polars or Arrow frame, or a dict of columns.
        columns: The columns to read. They are kept even if they look like identifiers.
        weights: A column's name, or a number for each row. A weight of 3 means three such rows.
        states: Some columns' states, in order.
        bins: How many bins of about equal frequency to cut a column into, if it has more than ten
            distinct numbers. A mapping gives single columns a count, a list of cuts, or 0 for none.
        gaps: The values that mean "missing", in place of the usual ones. A mapping gives single
            columns their own. An empty cell is always a gap.
        decimal: The decimal mark, "." or ",".
        header: The line that holds the names, counted from 1, or the names where no line does.
        skip: The lines that are not data, such as a row of units. `[]` says that every line
            under the header is data.
        separator: The character between the columns. " " stands for any run of spaces and tabs.
        quotes: Whether double quotes enclose cells, or are plain text.
        sheet: The name of the workbook's sheet. By default, the largest that is not hidden.
        encoding: The text's encoding, such as "big5". By default it is detected.

    Returns:
        The encoded table. Its `changes` list what was merged, binned or left out.

    Raises:
        FormatError: The file cannot be opened, or its layout is ambiguous.
        PGMError: A cell or a column could be read in two ways.

    Example:
        >>> import pgm_widgets as pw
        >>> data = pw.read_table({"Rain": ["yes", "Yes", "no", "yes", "?"]})
        >>> data.states("Rain"), data.gaps
        (('no', 'yes'), (1,))
        >>> print(*data.changes)
        In Rain, 'Yes' read as 'yes'; '?' read as a gap.
    """
    if decimal not in (None, ".", ","):
        raise PGMError(
            say("bad_decimal", "The decimal mark is '.' or ',', not {value!r}.", value=decimal)
        )
    if separator is not None and (
        not isinstance(separator, str) or len(separator) != 1 or separator in '"\r\n'
    ):
        raise PGMError(
            say(
                "bad_separator",
                "The separator is one character, such as ';' or ' ', not {value!r}.",
                value=separator,
            )
        )
    options = FileOptions(
        _checked_header(header), _checked_lines(skip), sheet, encoding, separator, quotes
    )
    uncoded = _raw_dataset(source, weights, options, decimal)
    raw = _with_gaps(uncoded.raw, gaps)
    labels = {find_column(raw, name).name: own for name, own in (states or {}).items()}
    fixed = {name: Variable.of(name, own) for name, own in labels.items()}
    asked = (
        {find_column(raw, n).name: b for n, b in bins.items()} if isinstance(bins, Mapping) else {}
    )
    usual = DEFAULT_BINS if isinstance(bins, Mapping) else bins
    chosen = raw if columns is None else [find_column(raw, name) for name in as_labels(columns)]
    left_out = {
        column.name: reason
        for column in (chosen if columns is None else ())
        if column.name not in fixed and column.name not in asked
        if (reason := why_left_out(column))
    }
    chosen = [column for column in chosen if column.name not in left_out]
    remarks = (*uncoded.remarks, *left_out.values())
    if not chosen:
        raise PGMError(say("no_variables", "No column can be a variable.").then(*remarks))
    if uncoded.weights is None and columns is None and not isinstance(source, Dataset):
        check_counts(chosen)
    table = {c: fixed[c.name].states if c.name in fixed else () for c in raw}
    check_gaps([column for column in chosen if column.name not in fixed], table)
    made = [
        matched_column(column, with_labelled_bins(fixed[column.name]), table=table)
        if column.name in fixed
        else own_column(
            column, asked.get(column.name, usual), uncoded.weights, column.name in asked, table
        )
        for column in chosen
    ]
    return replace(uncoded, raw=raw, remarks=remarks).with_columns(made)


def as_dataset(data: TableSource, weights: Weights = None) -> Dataset:
    """Whatever a learner was given, as a data set."""
    if not isinstance(data, Dataset):
        return read_table(data, weights=weights)
    if weights is None:
        return data
    if not isinstance(weights, str):
        return replace(data, weights=checked_weights(weights, len(data)))
    raw, row_weights = _take_weights(data.sources(), weights)
    kept = Domain(v for v in data.domain if any(column.name == v.name for column in raw))
    return replace(data.aligned(kept), raw=raw, weights=row_weights)


def dataset_of_columns(data: TableSource, names: Iterable[str], weights: Weights = None) -> Dataset:
    """As `as_dataset`, but of a table's other columns nothing is interpreted, or refused."""
    if isinstance(data, Dataset) and data.variables:
        return as_dataset(data, weights)
    uncoded = _raw_dataset(data, weights, FileOptions())
    found = match_names(names, [column.name for column in uncoded.raw]).values()
    wanted = [column for column in uncoded.raw if column.name in found]
    # The advice is for reading the whole table, so it must know the other columns' gaps too.
    check_gaps([c for c in wanted if not why_left_out(c)], dict.fromkeys(uncoded.raw, ()))
    return replace(read_table(replace(uncoded, raw=wanted or uncoded.raw)), raw=uncoded.raw)


def uncoded_dataset(data: TableSource, weights: Weights = None) -> Dataset:
    """As `as_dataset`, but no column of a table is interpreted until it is `aligned`."""
    if isinstance(data, Dataset):
        return as_dataset(data, weights)
    return _raw_dataset(data, weights, FileOptions())


def aligned_dataset(
    data: TableSource,
    model: Model,
    weights: Weights = None,
    hidden: Names = (),
    forgiving: bool = False,
) -> Dataset:
    """Data in a model's terms. Columns that the model lacks are not even interpreted."""
    data = uncoded_dataset(data, weights)
    check_rows_are_cases(data, model.variables)
    return data.aligned(model, hidden, forgiving)


def check_rows_are_cases(data: Dataset, names: Iterable[str]) -> None:
    """Refuse rows without weights that a column other than these may count."""
    if data.weights is None and data.raw:
        check_counts(data.raw, match_names(names, [column.name for column in data.raw]).values())


def column_names(data: TableSource) -> list[str]:
    """The names of a table's columns, none of which is interpreted."""
    return [column.name for column in _raw_dataset(data, None, FileOptions()).raw]


def weights_of(data: TableSource, weights: Weights = None) -> Floats | None:
    """The weight of each row: as given, from the column so named, or the table's own."""
    return _raw_dataset(data, weights, FileOptions()).weights


def _raw_dataset(
    source: Any, weights: Any, options: FileOptions, decimal: str | None = None
) -> Dataset:
    """A data set that has its raw columns and its weights, and no variables yet."""
    if isinstance(source, Dataset):
        remarks = source.remarks_after_using(source.left_out)
        found = RawTable(source.sources(), remarks, source.encoding)
        weights = source.weights if weights is None else weights
    else:
        found = read_source(source, options)
        weights = _in_row_order(weights, source)
    raw = [replace(c, decimal=decimal) for c in found.columns] if decimal else found.columns
    empty = np.empty((0, len(raw[0].codes)), np.int8)
    is_same = isinstance(weights, str) and weights == found.weights
    if found.weights and weights is not None and not is_same:
        raise PGMError(
            say(
                "conflicting_weights",
                "The file's rows are weighted by {column}. Leave out weights=.",
                column=found.weights,
            )
        )
    raw, row_weights = _take_weights(raw, found.weights or weights)
    return Dataset(
        Domain(()), empty, row_weights, raw, remarks=tuple(found.remarks), encoding=found.encoding
    )


def _in_row_order(weights: Any, frame: Any) -> Any:
    """A Series of weights in the frame's order, where the two have the same row labels."""
    if hasattr(weights, "reindex") and hasattr(frame, "reindex"):
        labels = weights.index
        if labels.is_unique and len(labels) == len(frame) and frame.index.isin(labels).all():
            return weights.reindex(frame.index) if frame.index.is_unique else weights
    return weights


def _checked_header(header: object) -> int | list[str] | None:
    if isinstance(header, Integral) and not isinstance(header, bool):
        return int(header)
    if isinstance(header, Iterable) and not isinstance(header, str):
        return [str(name) for name in header]
    if header is not None:
        raise PGMError(
            say(
                "bad_header",
                "The header is a line's number, or a list of names, not {value!r}.",
                value=header,
            )
        )
    return None


def _checked_lines(skip: object) -> list[int] | None:
    if skip is None:
        return None
    if not isinstance(skip, Iterable) or isinstance(skip, str):
        raise PGMError(
            say(
                "bad_skip",
                "skip= lists the lines to leave out, as in skip=[2, 3], not {value!r}.",
                value=skip,
            )
        )
    return [as_integer(line, tr("A line to skip"), 1) for line in skip]


def _with_gaps(raw: Sequence[RawColumn], gaps: Any) -> list[RawColumn]:
    def spellings(values: Any) -> frozenset[str]:
        return frozenset(
            cell_text(v).strip() for v in ([values] if np.isscalar(values) else values)
        )

    if isinstance(gaps, Mapping):
        stated = {find_column(raw, name).name: spellings(values) for name, values in gaps.items()}
    else:
        stated = {} if gaps is None else dict.fromkeys((c.name for c in raw), spellings(gaps))
    return [replace(c, gaps=stated[c.name]) if c.name in stated else c for c in raw]


def find_column(raw: Sequence[RawColumn], name: object) -> RawColumn:
    by_name = {column.name: column for column in raw}
    for found in match_names([str(name)], by_name).values():
        return by_name[found]
    raise unknown_column(name, by_name)


def _take_weights(raw: list[RawColumn], weights: Any) -> tuple[list[RawColumn], Floats | None]:
    if weights is None:
        return raw, None
    rows = len(raw[0].codes) if raw else 0
    if isinstance(weights, str):
        column = find_column(raw, weights)
        raw = [other for other in raw if other is not column]
        weights = np.append(numbers_of(column), np.nan)[column.codes]
        for row in np.flatnonzero(np.isnan(weights))[:1]:
            raise PGMError(
                say(
                    "bad_weights",
                    "{place} has no number to be its weight.",
                    place=column.place(column.codes[row]),
                    column=column.name,
                )
            )
    return raw, checked_weights(weights, rows)


def checked_weights(weights: object, rows: int) -> Floats:
    array = as_weights(weights, tr("The weights"))
    if array.shape != (rows,) or not array.any():
        raise PGMError(
            say(
                "bad_weights",
                "The weights must be one number for each of {rows:,} rows, not all zero.",
                rows=rows,
            )
        )
    return frozen(array)
