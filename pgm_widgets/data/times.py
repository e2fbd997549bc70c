"""A column of times as whole numbers that are one step apart.

Whole numbers and pandas periods say how long a step is. Dates do not, so they are taken only where
their spacing is plain: most rows of a sequence are one calendar unit apart, and the others a whole
number of those.
"""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any, Literal, NamedTuple

import numpy as np

from ..core.arrays import Bools, Ints
from ..core.errors import PGMError, unknown_name
from ..core.messages import say, tr, tr_later
from ..models.dynamic.rows import check_not_dates
from .cells import RawColumn, numbers_of


class Unit(NamedTuple):
    """A length of a step: so many ticks of the calendar, the local clock or the time elapsed."""

    words: str
    clock: Literal["months", "local", "elapsed"]
    ticks: int
    frequency: str


UNITS = {
    "month": Unit(tr_later("one month"), "months", 1, "M"),
    "quarter": Unit(tr_later("one quarter"), "months", 3, "Q"),
    "year": Unit(tr_later("one year"), "months", 12, "Y"),
    "day": Unit(tr_later("one day"), "local", 86400 * 10**6, "D"),
    "week": Unit(tr_later("one week"), "local", 7 * 86400 * 10**6, "7D"),
    "second": Unit(tr_later("one second"), "elapsed", 10**6, "s"),
    "minute": Unit(tr_later("one minute"), "elapsed", 60 * 10**6, "min"),
    "hour": Unit(tr_later("one hour"), "elapsed", 3600 * 10**6, "h"),
}
SHORTEST_FIRST = ("second", "minute", "hour", "day", "week", "month", "quarter", "year")
# With the year first, nobody writes the day before the month.
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年](\d\d?)(?:[-/.月](\d\d?)日?|月)?(?:[ T](\d\d?)(:.*))?")


def time_order(
    column: RawColumn, periods: Any, owners: Ints, unit: str = ""
) -> tuple[Ints, Ints, str | None]:
    """Rows in the order of their sequences and times.

    Args:
        column: The times, with no gap.
        periods: The same as a pandas PeriodArray, if that is what they were.
        owners: The number of each row's sequence.
        unit: The one of UNITS that dates or periods must be counted in, if that is known.

    Returns:
        The order, how many steps each row is after the one before it there (which means nothing
        between two sequences), and for dates and periods the name of their unit.
    """
    dates, used = None, np.flatnonzero(column.present)
    if periods is not None:
        times = periods.asi8
    elif not np.isnan((numbers := numbers_of(column))[used]).all():
        for at in used[~((abs(numbers[used]) < 2**53) & (numbers[used] == numbers[used].round()))]:
            raise _bad_time(column, at)
        times = numbers[column.codes].astype(np.int64)
    else:
        dates = [date_in(column, at) for at in used.tolist()]
        places = used.searchsorted(column.codes)
        offsets = np.array([date.utcoffset() or timedelta() for date in dates], "m8[us]")[places]
        local = np.array([date.replace(tzinfo=None) for date in dates], "M8[us]")[places]
        times = (local - offsets).astype(np.int64)
    order = np.lexsort((times, owners))
    jumps = np.diff(times[order])
    apart = (np.diff(owners[order]) == 0) & (jumps > 0)
    if dates is not None and (unit or apart.any()):
        return order, *_date_jumps(column, local[order], jumps, apart, unit)
    if apart.any():
        _check_one_apart(column, jumps[apart])
    if periods is not None:
        return order, jumps, period_unit(periods.freqstr, column.name, unit)
    check_not_dates(times, jumps[apart], column.name)
    return order, jumps, None


def period_unit(frequency: str, name: str, known: str) -> str | None:
    """Which of UNITS the periods in a column are, if any. It must be the `known` one."""
    units = {unit.frequency: word for word, unit in UNITS.items()} | {"W": "week"}
    found = units.get(frequency.partition("-")[0])
    if known and found != known:
        raise PGMError(
            say(
                "wrong_step_length",
                "A step of this model is {unit}, but the periods in {column!r} have the frequency "
                "{frequency}. Give dates, or periods of that length.",
                unit=unit_named(known).words,
                column=name,
                frequency=frequency,
            )
        )
    return found


def unit_named(name: str) -> Unit:
    if name not in UNITS:
        complaint = say("unknown_option", "A step_length cannot be {name!r}.", name=name)
        raise unknown_name(complaint, name, UNITS)
    return UNITS[name]


def date_in(column: RawColumn, value: int) -> datetime:
    """The date that one of a column's values writes."""
    text = column.text(value).strip()
    if found := _YEAR_FIRST.fullmatch(text):
        year, month, day, hour, rest = found.groups()
        text = f"{year}-{month:0>2}-{day or 1:0>2}" + (f" {hour:0>2}{rest}" if hour else "")
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    raise _bad_time(column, value)


def _bad_time(column: RawColumn, value: int) -> PGMError:
    return PGMError(
        say(
            "bad_time",
            "{place} holds {value!r}, but times are all whole numbers, all pandas periods, or all "
            "dates with the year first, like 2024-01-31. Convert other dates with their format "
            "stated, as in pandas.to_datetime(column, format='%d/%m/%Y').",
            place=column.place(value),
            column=column.name,
            value=column.text(value),
        )
    )


def _check_one_apart(column: RawColumn, jumps: Ints) -> None:
    """Refuse numbers whose missing steps are more likely a matter of how they are written."""
    if (spacing := int(np.gcd.reduce(jumps))) > 1:
        raise PGMError(
            say(
                "ambiguous_step",
                "The times in {column!r} are always a multiple of {spacing:,} apart, so no two "
                "rows are neighbouring steps. Number the steps one apart, or add an empty row for "
                "a step between.",
                column=column.name,
                spacing=spacing,
            )
        )


def _date_jumps(
    column: RawColumn, local: Any, elapsed: Ints, apart: Bools, known: str
) -> tuple[Ints, str]:
    """Days go by the local clock, which summer time moves, and hours by the time elapsed."""
    months, days = local.astype("M8[M]"), local.astype("M8[D]")
    is_last = (days + 1).astype("M8[M]") != months
    same_day = (np.diff(days - months).astype(np.int64) == 0) | (is_last[1:] & is_last[:-1])
    jumps = {
        "months": np.diff(months).astype(np.int64) * same_day,
        "local": np.diff(local).astype(np.int64),
        "elapsed": elapsed,
    }
    for name in [known] if known else UNITS:
        steps, rest = np.divmod(jumps[unit_named(name).clock], unit_named(name).ticks)
        is_whole = (steps[apart] > 0).all() and not rest[apart].any()
        if is_whole and (known or np.median(steps[apart]) < 2):
            return steps, name
    if known:
        raise PGMError(
            say(
                "wrong_step_length",
                "A step of this model is {unit}, but the dates in {column!r} are not a whole "
                "number of steps apart. Round them, or number the steps.",
                unit=UNITS[known].words,
                column=column.name,
            )
        )
    complaint = say(
        "ambiguous_step",
        "The dates in {column!r} do not say how long a step is: they are not spaced by the "
        "second, minute, hour, day, week, month, quarter or year.",
        column=column.name,
        units=SHORTEST_FIRST,
    )
    advice = tr("Make periods of them, as with .dt.to_period('M'), or number the steps.")
    raise PGMError(complaint.then(advice))
