"""A table with one row a step, as the states of a dynamic network."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.arrays import Ints
from ..core.errors import PGMError
from ..core.messages import say
from ..core.variable import Domain
from ..inference.dynamic.passes import check_held
from ..models.dynamic.rows import check_columns
from .cells import Codes, RawColumn, numbers_of
from .dataset import Dataset
from .reading import _raw_dataset
from .sources import FileOptions, TableSource
from .times import UNITS, date_in, period_unit, time_order

__all__ = ["check_no_blank_line", "date_steps", "period_unit", "step_columns"]


def step_columns(
    source: TableSource, domain: Domain, time: str | None
) -> tuple[dict[str, Codes], Sequence[object] | None]:
    """The codes of each variable that has a column, and the cells of the column `time`."""
    data = source if isinstance(source, Dataset) else _raw_dataset(source, None, FileOptions())
    if data.weights is not None:
        raise PGMError(
            say("weighted_steps", "These rows have weights, but each row must be one step.")
        )
    raw = {column.name: column for column in data.sources()}
    names, times = check_columns(list(raw), domain, time), None
    if time is not None:
        column = raw[time]
        pairs = zip(numbers_of(column).tolist(), column.texts(), strict=True)
        cells = [*(number if number == number else text for number, text in pairs), None]
        times = [cells[code] for code in column.codes.tolist()]
    else:
        check_no_blank_line(next(iter(raw.values())))
    codes = data.aligned([domain[name] for name in names]).codes if names else ()
    return dict(zip(names, codes, strict=True)), times


def date_steps(dates: Sequence[object], name: str, unit: str) -> tuple[Ints, Any] | None:
    """Each date's step and every step's label, or None for a gap or an unknown unit."""
    import pandas as pd

    column = _raw_dataset({name: dates}, None, FileOptions()).sources()[0]
    if np.append(column.missing, True)[column.codes].any():
        return None
    order, jumps, found = time_order(column, None, np.zeros(len(dates), np.intp), unit)
    if found is None:
        return None
    steps = np.empty(len(dates), np.intp)
    steps[order] = np.append(0, jumps.cumsum())
    check_held(count := int(steps.max()) + 1, 1)
    first, (_, clock, _, frequency) = date_in(column, column.codes[order[0]]), UNITS[found]
    first = first if clock == "elapsed" else first.replace(tzinfo=None)
    labels = pd.period_range if clock == "months" else pd.date_range
    return steps, labels(first, periods=count, freq=frequency)


def check_no_blank_line(column: RawColumn) -> None:
    """Where only their order numbers the rows of a file, none may have been skipped."""
    if (lines := column.lines) is not None:
        for at in np.flatnonzero(np.diff(lines) != 1)[:1]:
            raise PGMError(
                say(
                    "ambiguous_step",
                    "Line {line:,} holds no row, so it may or may not be a step. Number the steps "
                    "in a column, and name it with time=.",
                    line=int(lines[at]) + 1,
                )
            )
