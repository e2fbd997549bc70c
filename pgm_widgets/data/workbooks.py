"""One sheet of an Excel or OpenDocument workbook, with its merged cells filled."""

import io
import re
import sys
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias
from xml.etree.ElementTree import ParseError

import numpy as np

from ..core.errors import FormatError, unknown_name
from ..core.messages import say
from .cells import cell_text
from .sheets import Worksheet, sheet_column

Span: TypeAlias = tuple[tuple[int, int], tuple[int, int]]
"""The first and the last cell of a merged range, as (row, column) from zero."""
Rows: TypeAlias = dict[int, list[Any]]
"""The rows that hold anything, by their numbers from zero."""

SPARSE_CELLS = 2_000_000
_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
_UNCALCULATED = re.compile(rb'<f(?<!t="str"><f)>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


class _SheetCells(NamedTuple):
    name: str
    rows: Rows
    spans: Sequence[Span]

    def size(self) -> tuple[bool, int]:
        """A sheet of notes has one column, or few cells beside the data's."""
        counts = list(map(_filled, self.rows.values()))
        return max(counts, default=0) > 1, sum(counts)


def workbook_sheet(content: bytes, name: str | None) -> Worksheet:
    """The sheet of that name, or else the visible one with the most cells."""
    if sys.platform == "emscripten":
        raise FormatError(
            say("not_in_browser", "Python in a browser cannot read a workbook. Save it as CSV.")
        )
    import pyarrow as pa
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        if name is not None and name not in book.sheet_names:
            complaint = say("unknown_sheet", "There is no sheet {name!r}.", name=name)
            raise unknown_name(complaint, name, book.sheet_names)
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        names = (shown or book.sheet_names) if name is None else [name]
        parts = _worksheet_parts(content)
        read = _sparse_worksheets if any(map(_is_sparse, parts)) else _worksheets
        worksheets = list(read(book, content, names))
    except (CalamineError, zipfile.BadZipFile, zlib.error, ParseError) as error:
        raise FormatError(
            say(
                "unreadable_file",
                "It is not a workbook that can be opened: {cause}.",
                cause=str(error),
            )
        ) from None
    chosen = max(worksheets, key=_SheetCells.size) if len(worksheets) > 1 else worksheets[0]
    remarks = []
    if name is None and len(book.sheet_names) > 1:
        remarks.append(
            say(
                "sheet_chosen",
                "Read the largest visible sheet, {sheet!r}; sheet= chooses another.",
                sheet=chosen.name,
            )
        )
    if any(map(_UNCALCULATED.search, parts)):
        remarks.append(
            say(
                "unsaved_formulas",
                "Some of the workbook's formulas have no saved result, so their cells are empty. "
                "Open it in a spreadsheet program and save it again.",
            )
        )
    rows = chosen.rows
    width = max(map(len, rows.values()), default=0)
    for cells in rows.values():
        cells += [""] * (width - len(cells))
    if _fill(rows, chosen.spans, width):
        remarks.append(
            say(
                "merged_cells",
                "The value of each merged cell was read in all the cells that it covers.",
            )
        )
    # One empty row stands for each run of them.
    numbers = sorted({*rows, *(number + 1 for number in rows)})
    columns = []
    for column in zip(*(rows.get(number) or [""] * width for number in numbers), strict=True):
        if column.count("") < len(column):
            has_fractions = any(type(cell) is float and cell % 1 for cell in column)
            texts = pa.array(list(map(cell_text, column)), pa.large_string())
            columns.append(sheet_column(texts, "." if has_fractions else ""))
    return Worksheet(columns, np.array(numbers) + 1, tuple(remarks))


def _filled(cells: Sequence[Any]) -> int:
    return len(cells) - cells.count("")


def _fill(rows: Rows, spans: Iterable[Span], width: int) -> bool:
    """Copy each merged value over its range, and say whether there was any to copy."""
    last, was_filled = max(rows, default=0), False
    for (top, left), (bottom, right) in sorted(spans):
        if top not in rows or left >= width or (value := rows[top][left]) == "":
            continue
        # Titles, group headings and footnotes are merged across for their looks. Data stand
        # beside other cells, and under a fuller row.
        above = (_filled(rows.get(number, ())) for number in range(top - 1, max(-1, top - 9), -1))
        is_caption = (count := _filled(rows[top])) == 1 or max(above, default=0) <= count
        end = left + 1 if is_caption else min(right + 1, width)
        for number in range(top, min(bottom, last) + 1):
            if number in rows:
                rows[number][left:end] = [value] * (end - left)
                was_filled |= number > top or end > left + 1
    return was_filled


def _worksheets(book: Any, content: bytes, names: Sequence[str]) -> Iterator[_SheetCells]:
    open_spans = _open_document_spans(content)
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=open_spans is None)
        every = sheet.to_python(skip_empty_area=False)
        rows = {number: cells for number, cells in enumerate(every) if _filled(cells)}
        spans = sheet.merged_cell_ranges if open_spans is None else open_spans.get(name, [])
        yield _SheetCells(name, rows, spans)


def _parts(content: bytes) -> zipfile.ZipFile | None:
    """The workbook as a zip archive, or None for the old binary .xls format."""
    return zipfile.ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None


def _worksheet_parts(content: bytes) -> list[bytes]:
    """The XML of each of Excel's sheets."""
    if (archive := _parts(content)) is None:
        return []
    return [archive.read(name) for name in archive.namelist() if name.startswith("xl/worksheets/")]


def _is_sparse(part: bytes) -> bool:
    """Whether a stray cell makes a sheet so large that calamine's full grid would waste memory."""
    if not (corner := _DIMENSION.search(part, endpos=4096)):
        return False
    width = sum((letter - ord("A") + 1) * 26**at for at, letter in enumerate(corner[1][::-1]))
    return bool(width * int(corner[2]) > max(SPARSE_CELLS, len(part)))


def _sparse_worksheets(book: Any, content: bytes, names: Sequence[str]) -> Iterator[_SheetCells]:
    import openpyxl

    # Only the streaming reader passes over empty rows, and only the other knows merged ranges.
    streamed, whole = (
        openpyxl.load_workbook(io.BytesIO(content), read_only=streams, data_only=True)
        for streams in (True, False)
    )
    for sheet in streamed.worksheets:
        if sheet.title in names:
            sheet.reset_dimensions()
            rows = {
                number: ["" if cell is None else cell for cell in cells]
                for number, cells in enumerate(sheet.values)
                if cells and cells.count(None) < len(cells)
            }
            spans = [
                ((span.min_row - 1, span.min_col - 1), (span.max_row - 1, span.max_col - 1))
                for span in whole[sheet.title].merged_cells.ranges
            ]
            yield _SheetCells(sheet.title, rows, spans)


def _open_document_spans(content: bytes) -> dict[str, list[Span]] | None:
    """Each sheet's merged ranges, which calamine does not read from ODS. None for Excel's."""
    from defusedxml import ElementTree

    archive = _parts(content)
    if archive is None or "content.xml" not in archive.namelist():
        return None
    if b"-spanned" not in (document := archive.read("content.xml")):
        return {}

    def count(element: Any, what: str) -> int:
        return int(element.get(f"{_TABLE}number-{what}", 1))

    found: dict[str, list[Span]] = {}
    for table in ElementTree.fromstring(document).iter(f"{_TABLE}table"):
        spans, top = found.setdefault(table.get(f"{_TABLE}name"), []), 0
        for row in table.iter(f"{_TABLE}table-row"):
            left = 0
            for cell in row:
                down, across = count(cell, "rows-spanned"), count(cell, "columns-spanned")
                if down * across > 1:
                    spans.append(((top, left), (top + down - 1, left + across - 1)))
                left += count(cell, "columns-repeated")
            top += count(row, "rows-repeated")
    return found
