"""How results show themselves: stable text, escaped HTML and a pandas frame from one listing."""

import math
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import islice
from typing import Any, TypeVar, overload
from unicodedata import east_asian_width

from .errors import abridged
from .messages import Deferred, shown, tr

MAX_SHOWN_ROWS = 64
NOISE = 1e-8
"""Less than this share of the last digit shown is taken for an error of floating point."""
PERCENT_DECIMALS = 1
"""Below the last of these digits a probability has an exponent. As near 100% it is a bound."""
ROUGH_FLOOR, BINNED_FLOOR = 1e-3, 1e-6
"""The least probability whose digits are known: by sampling or the like, and over bins."""
_LEFT = 'style="text-align:left"'

Item = TypeVar("Item")  # verbatim


class BelowFloor(float):
    """A probability found over bins that is too small for its digits to be known."""

    __slots__ = ()

    def __repr__(self) -> str:
        return f"<{BINNED_FLOOR:g}"


class Quantity(float):
    """A cell that is no probability. A frame gets the float, and a reader gets `text`."""

    text: str

    @classmethod
    def of(cls, value: float, text: str) -> "Quantity":
        quantity = cls(value)
        quantity.text = text
        return quantity


def as_known(probability: Any, error: float | None) -> Any:
    """The same, but a float under the floor in an answer with an error prints as a bound."""
    is_unknown = error and isinstance(probability, float) and probability < BINNED_FLOOR
    return BelowFloor(probability) if is_unknown else probability


def format_number(value: float) -> str:
    """Four decimals, except that a number which is not 0 or 1 never reads as 0 or 1."""
    if isinstance(value, BelowFloor):
        return repr(value)
    if isinstance(value, Quantity):
        return value.text
    if not abs(value) < 1e9:
        return f"{value:.2e}"
    rounded = _nearest(1e4 * value) / 1e4
    if rounded == 0 and value != 0:
        return f"{value:.2e}"
    return ">0.9999" if rounded == 1 and value < 1 - 1e-12 else f"{rounded:.4f}"


def format_percent(probability: float, certain: bool, floor: float = 0) -> str:
    """A probability as a card shows it.

    `certain` says that every other state has probability 0, which a rounded 1.0 cannot.
    Below `floor`, an approximate one reads only as a bound.
    The page has the same function, and is tested on cases that scripts/protocol.py makes with this.
    """
    if probability == 0:
        return "0"
    if certain:
        return "100%"
    scale = 10**PERCENT_DECIMALS
    units, most = 100 * scale * probability, 100 * scale - 1
    if probability < floor < ROUGH_FLOOR:
        return f"<{format_measure(floor, 0)}"
    if units < 1 - NOISE and floor < ROUGH_FLOOR:
        mantissa, power = f"{probability:.14e}".split("e")
        tenths = _nearest(10 * float(mantissa))
        return f"{tenths / 10 if tenths < 100 else 1:.1f}e{int(power) + (tenths == 100)}"
    sign = "<" if units < 1 - NOISE else ">" if units > most + NOISE else ""
    return f"{sign}{min(max(_nearest(units), 1), most) / scale:.{PERCENT_DECIMALS}f}%"


def format_utility(value: float) -> str:
    """Six significant digits, or a whole number in full, with no needless zeros."""
    if not 1e-4 <= abs(value) < 1e12:
        return f"{value + 0.0:.6g}"
    text = f"{value:,.{max(0, 5 - math.floor(math.log10(abs(value))))}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def format_measure(value: float, spread: float) -> str:
    """A number to the third digit of its spread, or with no spread to six digits of its own."""
    if value == 0:
        return "0"
    own, place = (int(f"{each:.14e}".split("e")[1]) for each in (value, spread))
    place = max(place - 2, own - 11) if spread else own - 5
    rounded = float(f"{_nearest(value / float(f'1e{max(place, -300)}'))}e{max(place, -300)}")
    if rounded == 0 or 1e-4 <= abs(rounded) < 1e6:
        return repr(rounded).removesuffix(".0")
    mantissa, power = f"{rounded:.11e}".split("e")
    return f"{mantissa.rstrip('0').rstrip('.')}e{int(power)}"


def format_statistic(value: float, low: float, high: float, more_digits: int = 0) -> str:
    """A mean or a quantile, to the third digit of the width of its interval from low to high.

    An interval on one side of zero may span many powers of ten, so there it keeps two digits.
    """
    spread = high - low if low < 0 < high else min(high - low, 10 * abs(value))
    return format_measure(value, spread / 10**more_digits)


def format_error(error: float) -> str:
    """An error, to two digits."""
    return format_measure(error, 10 * error)


def _nearest(number: float) -> int:
    """A half goes to the even side, however the arithmetic that led to it was rounded."""
    below = math.floor(number)
    return below + below % 2 if abs(number - below - 0.5) < NOISE else round(number)


def text_width(text: str) -> int:
    """Columns that text fills: Chinese characters take two."""
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)


class Tabular:
    """A result that reads as a table. Subclasses give a caption, columns and rows.

    A caption, heading or cell made by `tr_later` is shown in the user's language, and stays in
    English in a frame, where programs look it up.
    """

    __slots__ = ()

    def _caption(self) -> str:
        raise NotImplementedError

    def _columns(self) -> Sequence[str]:
        raise NotImplementedError

    def _rows(self) -> Iterable[Sequence[object]]:
        raise NotImplementedError

    def _footnotes(self) -> Sequence[str]:
        """Sentences in plain type under the table, where they do not bury the result."""
        return ()

    def to_pandas(self) -> Any:
        """Every row as a pandas frame, whose columns have the same names in every language."""
        import pandas as pd

        rows = [
            [str(cell) if isinstance(cell, Deferred) else cell for cell in row]
            for row in self._rows()
        ]
        return pd.DataFrame(rows, columns=list(map(str, self._columns())))

    def _first_rows(self) -> tuple[list[Sequence[object]], str]:
        """The rows to show, and a footer if there are more."""
        rows = list(islice(self._rows(), MAX_SHOWN_ROWS + 1))
        if len(rows) <= MAX_SHOWN_ROWS:
            return rows, ""
        return rows[:-1], tr(
            "Only the first {count} rows are shown; to_pandas() has all.", count=MAX_SHOWN_ROWS
        )

    def __repr__(self) -> str:
        rows, footer = self._first_rows()
        grid = [[_text(cell) for cell in row] for row in [self._columns(), *rows]] if rows else []
        widths = [max(map(text_width, column)) for column in zip(*grid, strict=True)]
        lines = [
            "  ".join(
                cell + " " * (width - text_width(cell))
                for cell, width in zip(row, widths, strict=True)
            ).rstrip()
            for row in grid
        ]
        return "\n".join(filter(None, [shown(self._caption()), *lines, footer, *self._footnotes()]))

    def _repr_html_(self) -> str:
        rows, footer = self._first_rows()
        head = "".join(f"<th {_LEFT}>{escape(shown(column))}</th>" for column in self._columns())
        body = "".join(
            "<tr>" + "".join(f"<td {_LEFT}>{escape(_text(cell))}</td>" for cell in row) + "</tr>"
            for row in rows
        )
        table = (
            f'<table style="margin:4px 0"><thead><tr>{head}</tr></thead>'
            f"<tbody>{body}</tbody></table>"
        )
        caption = escape(shown(self._caption())).replace("\n", "<br>")
        footer = "<br>".join(map(escape, filter(None, [footer, *self._footnotes()])))
        # The classes keep MathJax away from dollar signs in users' names.
        return (  # verbatim
            f'<div class="tex2jax_ignore mathjax_ignore"><div><b>{caption}</b></div>'
            f"{table if rows else ''}<div>{footer}</div></div>"
        )


def _text(cell: object) -> str:
    if cell is None:
        return ""
    if isinstance(cell, Deferred):
        return shown(cell)
    return format_number(cell) if isinstance(cell, float) else abridged(str(cell))


class Listing(Tabular, Sequence[Item]):
    """A result that is a list of records. Subclasses give a caption, columns and an item's row."""

    def __init__(self, items: Iterable[Item]) -> None:
        self._items = tuple(items)

    @overload
    def __getitem__(self, at: int) -> Item: ...
    @overload
    def __getitem__(self, at: slice) -> Sequence[Item]: ...
    def __getitem__(self, at: int | slice) -> Item | Sequence[Item]:
        return self._items[at]

    def __iter__(self) -> Iterator[Item]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Listing | list | tuple):
            return NotImplemented
        return self._items == tuple(other)

    def _row(self, item: Item) -> Sequence[object]:
        raise NotImplementedError

    def _rows(self) -> Iterable[Sequence[object]]:
        return map(self._row, self._items)
