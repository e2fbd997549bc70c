"""Values that may or may not mean "missing". Only the user can say, so they are refused."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from string import ascii_lowercase
from typing import TypeAlias

import numpy as np

from ..core.errors import PGMError
from ..core.messages import say
from .cells import GAP_SPELLINGS, RawColumn, number_label, numbers_of, spelling_key

_DOUBTFUL = frozenset(
    {spelling_key(gap) for gap in GAP_SPELLINGS}
    | {".", "..", "...", "-", "--", "---", "–", "—", "——", "/", "*", "??", "n.a", "\\n", "(blank)"}
    | {"missing", "缺失", "缺失值", "空值", "(空)", "(跳过)"}
    | {f".{letter}" for letter in ascii_lowercase}  # Stata's
)
_CODE = re.compile(r"-[1237-9]|-?9+[6-9]")
LEAST_OTHER_NUMBERS = 3

WholeTable: TypeAlias = Mapping[RawColumn, Collection[str]]
"""Every column of a table, with the states that a model or the caller gives it, if any."""


def may_be_gap(text: str) -> bool:
    return spelling_key(text) in _DOUBTFUL


def check_gaps(columns: Sequence[RawColumn], table: WholeTable, among_words: bool = True) -> None:
    """Refuse words such as "-" and codes such as -999, in columns whose gaps were not stated."""
    for column in columns:
        if column.gaps is not None or column.declared:
            continue
        for at in [*(_doubtful_words(column) if among_words else ()), *_doubtful_numbers(column)]:
            raise PGMError(
                say(
                    "ambiguous_gap",
                    "{place} holds {value!r}, which may mean that the value is missing. If so, use "
                    "read_table(..., gaps={with_value}). If it is a real value, use "
                    "gaps={without_value}. One column's own are given as "
                    "gaps={{{column!r}: [...]}}.",
                    place=column.place(at),
                    column=column.name,
                    value=column.text(at).strip(),
                    with_value=gaps_option(table, column, [at]),
                    without_value=gaps_option(table, column, []),
                )
            )


def gaps_option(
    table: WholeTable, column: RawColumn, values: Sequence[int]
) -> list[str] | dict[str, list[str]]:
    """What to pass as `gaps=` so that these values of a column, and all like them, are gaps.

    The option replaces the usual spellings and any earlier list, so it repeats what the table has
    of those. It goes by column where one column's gap is a real value in another. With no
    `values`, whatever is doubtful stays a real value.
    """
    own: dict[RawColumn, set[str]] = {}
    named: set[RawColumn] = set()
    for each, states in {column: (), **table}.items():
        doubtful = _doubts(each, states, reopened=column.gaps is not None)
        if doubtful or each is column or each.gaps is not None:
            named.add(each)
        gaps = [
            at
            for at in np.flatnonzero(each.missing).tolist()
            if each.text(at).strip() not in states
        ]
        gaps += [*(doubtful if values else ()), *(values if each is column else ())]
        own[each] = {each.text(at).strip() for at in gaps} - {""}
    every: set[str] = set().union(*own.values())
    for each, spellings in own.items():
        widely, narrowly = (replace(each, gaps=gaps).missing for gaps in (every, spellings))
        if (widely != narrowly).any():
            return {c.name: sorted(found) for c, found in own.items() if c in named}
    return sorted(every)


def _doubts(column: RawColumn, states: Collection[str], reopened: bool) -> list[int]:
    """The values that may be gaps. Stated gaps settle that, unless they are `reopened`."""
    if (column.gaps is not None and not reopened) or (column.declared and not states):
        return []
    found = list(_doubtful_words(column))
    with suppress(PGMError):  # An unclear decimal mark gets its own error, where it matters.
        found += _doubtful_numbers(column) if column.gaps is None else ()
    return [at for at in found if column.text(at).strip() not in states]


def _doubtful_words(column: RawColumn) -> Iterable[int]:
    present = column.present
    return (
        at
        for at, word in column.words.items()
        if present[at] and may_be_gap(word) and word not in column.settled_states
    )


def _is_code(number: float) -> bool:
    return bool(_CODE.fullmatch(number_label(float(number))))


def _doubtful_numbers(column: RawColumn) -> Iterable[int]:
    """The least and the greatest numbers, if they are usual codes and stand far from all others."""
    if len(column.values) - len(column.words) <= LEAST_OTHER_NUMBERS:
        return
    numbers = np.where(column.present, numbers_of(column), np.nan)
    known = numbers[~np.isnan(numbers)]
    if not len(known) or not (_is_code(known.min()) or _is_code(known.max())):
        return
    known = np.unique(known)
    below, above = (list(takewhile(_is_code, end)) for end in (known, known[::-1]))
    if len(others := known[len(below) : len(known) - len(above)]) < LEAST_OTHER_NUMBERS:
        return
    low, high, step = others[0], others[-1], np.diff(others).max()
    for code in [*below[::-1], *above[::-1]]:
        distance = max(low - code, code - high)
        # Where no other number is negative, two steps below zero are already far.
        is_lone_negative = code < 0 <= low and distance > 2 * step
        if is_lone_negative or distance > (high - low) * (1 if len(others) > 10 else 10):
            yield int(np.argmax(numbers == code))
        else:
            low, high = min(low, code), max(high, code)
