"""What a cell means: a gap, a number, or one spelling of a state.

A column arrives as its distinct values and a code for each row, so the work on spellings and
numbers is done once for each value, however many rows there are.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Bools, Floats, Ints
from ..core.errors import PGMError
from ..core.messages import say, tr

Codes: TypeAlias = NDArray[np.signedinteger[Any]]
GAP = -1
INVISIBLE = "\0\u200b\ufeff"
MANY_VALUES = 200
"""With more distinct values than this, Arrow parses numbers faster than a Python loop."""

GAP_SPELLINGS = frozenset(
    {"?", "？", "NA", "N/A", "n/a", "<NA>", "NaN", "nan", "NULL", "null"}
    | {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}
)
_STATE_BESIDE = {
    **dict.fromkeys(["NA", "na"], ("eu", "emea", "apac", "latam")),
    "Na": ("k", "ca", "cl", "mg"),  # verbatim
    "-": ("+", "++", "1+", "±"),
}
"""North America, sodium and a negative test look like gaps until their neighbours are seen."""

_WITHOUT_INVISIBLE = dict.fromkeys(map(ord, INVISIBLE))


class ArrowTexts(Sequence[str]):
    """A long column's values, left in Arrow because most turn out to be numbers."""

    def __init__(self, cells: Any) -> None:
        self.cells = cells

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, at: Any) -> Any:
        return self.cells[at].as_py()

    def __iter__(self) -> Iterator[str]:
        yield from self.cells.to_pylist()

    def __arrow_array__(self, type: Any = None) -> Any:
        return self.cells


@dataclass(frozen=True, eq=False)
class RawColumn:
    """Row i holds `values[codes[i]]`, or nothing where the code is GAP.

    `declared` values are the categories of a frame, and are taken as they stand. `is_text` says
    that the caller gave them as text, even if they spell numbers. `lines` gives each row's line in
    its file. `decimal` is the decimal mark where that is known, or "?" where the file gives reason
    to doubt that it is a point. `gaps` are the spellings of a gap, where the user named them.
    """

    name: str
    values: Sequence[str] | Floats
    codes: Codes
    declared: bool = False
    is_text: bool = False
    lines: Ints | None = None
    decimal: str = ""
    gaps: Collection[str] | None = None

    def texts(self) -> list[str]:
        if isinstance(self.values, np.ndarray):
            return [number_label(value) for value in self.values.tolist()]
        return list(self.values)

    def text(self, value: int | np.integer[Any]) -> str:
        cell = self.values[int(value)]
        return cell if isinstance(cell, str) else number_label(float(cell))

    def has_any(self, characters: str) -> bool:
        """Whether one of these characters stands in some value."""
        if isinstance(self.values, ArrowTexts):
            every = bytes(self.values.cells.buffers()[-1] or b"")
        else:
            every = b"" if isinstance(self.values, np.ndarray) else "".join(self.values).encode()
        # A search for one byte is far quicker, and nearly always settles it.
        return any(sign[:1] in every and sign in every for sign in map(str.encode, characters))

    @cached_property
    def counts(self) -> Ints:
        """How many rows hold each value."""
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.values))

    @cached_property
    def readings(self) -> Floats:
        """Two rows: each value's number if the decimal mark is a point, and if it is a comma."""
        if isinstance(self.values, np.ndarray):
            return np.stack([self.values, self.values])
        return _readings(self.values)

    @cached_property
    def words(self) -> dict[int, str]:
        """The values that are not numbers, by their places."""
        places = np.flatnonzero(np.isnan(self.readings).all(axis=0)).tolist()
        return {at: self.text(at).strip() for at in places}

    @cached_property
    def settled_states(self) -> set[str]:
        """Words that might have been gaps, but which the column's other words show to be states."""
        folded = {word.casefold() for word in self.words.values()}
        return {word for word, others in _STATE_BESIDE.items() if not folded.isdisjoint(others)}

    @cached_property
    def missing(self) -> Bools:
        """Which values stand for a gap."""
        gaps = self.gaps
        missing: Bools
        if gaps is None:
            gaps = () if self.declared else GAP_SPELLINGS - self.settled_states
            missing = np.zeros(len(self.values), bool)
        else:
            missing = np.logical_or(*np.isin(self.readings, _readings(list(gaps))[0]))
        missing[[at for at, word in self.words.items() if word in gaps or not tidy(word)]] = True
        return missing

    @property
    def present(self) -> Bools:
        """Which values are no gap, and stand in some row."""
        return (self.counts > 0) & ~self.missing

    def place(self, value: int) -> str:
        """Where a value first stands, as a noun phrase for a message."""
        row = int(np.argmax(self.codes == value))
        if self.lines is None:
            return tr("Row {row:,} of the column {column!r}", row=row + 1, column=self.name)
        return tr("Line {line:,} of the column {column!r}", line=self.lines[row], column=self.name)

    def take(self, rows: slice | NDArray[Any]) -> "RawColumn":
        """Some of the rows, with only the values that they hold, unless those were declared."""
        lines = None if self.lines is None else self.lines[rows]
        part = replace(self, codes=self.codes[rows], lines=lines)
        if self.declared:
            return part
        kept = np.flatnonzero(part.counts)
        values = self.values
        return replace(
            part,
            values=values[kept] if isinstance(values, np.ndarray) else [*map(self.text, kept)],
            codes=part.recoded(np.cumsum(part.counts > 0) - 1),
        )

    def recoded(self, states: Sequence[int] | Ints) -> Codes:
        """The codes with value i replaced by `states[i]`."""
        lookup = np.append(np.asarray(states, np.intp), GAP)
        if np.array_equal(lookup[:-1], np.arange(len(states))):
            return self.codes
        compact: Codes = lookup.astype(code_type(int(lookup.max()) + 1))
        return compact[self.codes]


def code_type(states: int) -> np.dtype[Any]:
    """The narrowest type that holds GAP and the number of states."""
    return np.min_scalar_type(-states - 1)


def tidy(text: str) -> str:
    """Text without stray spaces or invisible padding, with accents in their composed form."""
    return " ".join(normalize("NFC", text).translate(_WITHOUT_INVISIBLE).split())


def spelling_key(text: str) -> str:
    """What the spellings of one state share: all but case, width, spaces and a final stop."""
    key = tidy(normalize("NFKC", text)).casefold()
    number = _number(key, ".") if "," not in key else None
    return (key.rstrip(".。") or key) if number is None else number_label(number)


def number_label(value: float) -> str:
    return str(int(value)) if value.is_integer() and abs(value) < 1e15 else repr(value)


def cell_text(value: object) -> str:
    return number_label(float(value)) if isinstance(value, float) else str(value)


# Digits after a leading zero, or more than a float can hold, are a code and not an amount.
_WHOLE = r"0|[1-9]\d{0,14}"


def _number_pattern(decimal: str, grouping: str) -> re.Pattern[str]:
    whole = rf"(?:{_WHOLE}|[1-9]\d{{0,2}}(?:[{grouping} ']\d{{3}})+)"
    body = rf"(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:e[-+]?\d+)?"
    return re.compile(rf"[-+]?(?:{body}|inf|infinity)", re.IGNORECASE | re.ASCII)


_PATTERNS = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_PLAIN = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}


def _number(text: str, decimal: str) -> float | None:
    return float(text.translate(_PLAIN[decimal])) if _PATTERNS[decimal].fullmatch(text) else None


def is_number(text: str) -> bool:
    return any(pattern.fullmatch(_bare(text)) for pattern in _PATTERNS.values())


def _bare(text: str) -> str:
    """A number without its percent or currency sign, in ASCII."""
    if not text.isascii():
        text = tidy(normalize("NFKC", text)).replace("−", "-")
    return text.strip().removesuffix("%").strip("$€£¥ ")


def _readings(texts: Sequence[str]) -> Floats:
    readings = (
        _plain_readings(texts) if len(texts) > MANY_VALUES else np.full((2, len(texts)), np.nan)
    )
    rest = np.flatnonzero(np.isnan(readings).all(axis=0))
    bare = [_bare(texts[at]) for at in rest.tolist()]
    readings[:, rest] = np.array([[_number(text, mark) for text in bare] for mark in ".,"], float)
    return readings


def _plain_readings(texts: Sequence[str]) -> Floats:
    """The readings of numbers that have at most one mark among their digits, and NaN elsewhere."""
    import pyarrow as pa
    import pyarrow.compute as pc

    cells = pa.array(texts, pa.large_string())

    def matching(values: Any, pattern: str) -> Bools:
        return np.asarray(pc.match_substring_regex(values, pattern), bool)

    is_plain = matching(cells, rf"^-?({_WHOLE})([.,]\d+)?([eE][-+]?\d\d?)?$")
    plain = cells if is_plain.all() else cells.filter(pa.array(is_plain))
    point = np.asarray(pc.find_substring(plain, "."))
    comma = np.full(len(plain), -1)
    if (point < 0).any() and (comma := np.asarray(pc.find_substring(plain, ","))).max() >= 0:
        plain = pc.replace_substring(plain, ",", ".")
    numbers = np.asarray(plain.cast(pa.float64()))
    is_grouped = np.maximum(point, comma) == np.asarray(pc.binary_length(plain)) - 4
    is_grouped[is_grouped] = matching(
        plain.filter(pa.array(is_grouped)), r"^-?[1-9]\d{0,2}\.\d{3}$"
    )
    thousands = np.where(is_grouped, np.rint(numbers * 1000), np.nan)
    readings = np.full((2, len(texts)), np.nan)
    for reading, other_mark in zip(readings, (comma, point), strict=True):
        reading[is_plain] = np.where(other_mark >= 0, thousands, numbers)
    return readings


def numbers_of(column: RawColumn) -> Floats:
    """The number that each value spells, or NaN. The whole column shares one decimal mark."""
    if isinstance(column.values, np.ndarray):
        return np.where(column.missing, np.nan, column.values)
    readings: list[Floats] = list(np.where(column.missing, np.nan, column.readings))
    by_point, by_comma = readings
    if column.decimal in _PATTERNS:
        return by_point if column.decimal == "." else by_comma
    if lead := int(np.isnan(by_comma).sum()) - int(np.isnan(by_point).sum()):
        return by_point if lead > 0 else by_comma
    # Three digits after a point are decimals, unless amounts such as 950 stand beside them.
    doubts_point = column.decimal == "?" or (abs(by_point[by_point == by_comma]) >= 10).any()
    has_comma, has_point = abs(by_point) > abs(by_comma), abs(by_point) < abs(by_comma)
    for at in np.flatnonzero(has_comma | (has_point & doubts_point))[:1]:
        raise PGMError(
            say(
                "ambiguous_decimal",
                "{place} holds {value!r}, which could be {by_point:g} or {by_comma:g}. Say which "
                "with read_table(..., decimal='.') or decimal=','.",
                place=column.place(at),
                column=column.name,
                value=column.text(at),
                by_point=by_point[at],
                by_comma=by_comma[at],
            )
        )
    return by_point
