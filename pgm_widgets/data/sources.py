"""Files and frames of every kind, as raw columns."""

import bz2
import gzip
import io
import lzma
import os
import zipfile
import zlib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..core.aliases import FilePath
from ..core.encodings import decode_text, encoding_of
from ..core.errors import FormatError, PGMError, file_errors
from ..core.messages import Sentence, say, tr
from .cells import Codes, RawColumn, cell_text, code_type
from .delimited import case_file_sheet, text_sheet
from .sheets import find_table
from .workbooks import workbook_sheet

TEXT = {".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".cas"}
WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
PARQUET = {".parquet", ".pq"}
COMPRESSED: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
MOST_UNPACKED_BYTES = 2**30
CASE_FILE_MARK = "~->[CASE-1]->~"


class Upload(NamedTuple):
    """A file that came from a browser, and so has no path."""

    name: str
    content: bytes


class Frame(Protocol):
    """A Dataset, or a frame from pandas, Polars, Arrow or another library that narwhals knows."""

    @property
    def columns(self) -> object: ...


TableSource: TypeAlias = (
    FilePath | Upload | Frame | Mapping[Any, object] | Sequence[object] | NDArray[Any]
)
"""Whatever `read_table` takes: a path, a frame, columns by name, rows, or a Dataset."""


class FileOptions(NamedTuple):
    """What the user said about a file's form. See `read_table`."""

    header: int | Sequence[str] | None = None
    skip: Collection[int] | None = None
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    quotes: bool | None = None


class RawTable(NamedTuple):
    """Columns, and remarks on how they were read. `weights` names a column that counts the rows."""

    columns: list[RawColumn]
    remarks: Sequence[Sentence] = ()
    encoding: str = ""
    weights: str | None = None


def is_table_file(name: str) -> bool:
    """Whether a file's name says that it holds a table, compressed or not."""
    path = Path(name.lower())
    inner = Path(path.stem) if path.suffix in (*COMPRESSED, ".zip") else path
    return inner.suffix in TEXT | WORKBOOKS | PARQUET


def is_file(source: TableSource) -> bool:
    return isinstance(source, str | os.PathLike | Upload)


def read_source(source: TableSource, options: FileOptions | None = None) -> RawTable:
    """The columns of a file or a frame."""
    options = options or FileOptions()
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        with file_errors("read", path):
            source = Upload(path.name, path.read_bytes())
    if not isinstance(source, Upload):
        if given := [f"{key}=" for key, value in options._asdict().items() if value is not None]:
            raise PGMError(
                say("file_option", "Only a file can be read with {options:and}.", options=given)
            )
        return _frame_source(as_pandas(source))
    try:
        content, suffix = _unpacked(source.content, Path(source.name.lower()))
        if suffix in PARQUET:
            return _parquet_source(content)
        if suffix in WORKBOOKS:
            sheet = workbook_sheet(content, options.sheet)
            return RawTable(*find_table(sheet, options.header, options.skip))
        return _text_source(content, suffix, options)
    except (FormatError, LookupError) as error:
        if isinstance(error, PGMError):
            cause = error.sentence
        else:
            cause = Sentence(str(error), "unreadable_file")
        text = tr("Cannot read {file}. {cause}", file=source.name, cause=cause)
        raise FormatError(cause.reworded(text, file=source.name)) from None


def _unpacked(content: bytes, name: Path) -> tuple[bytes, str]:
    """The file inside a compressed one, and its suffix."""
    file: IO[bytes]
    try:
        if name.suffix == ".zip":
            archive = zipfile.ZipFile(io.BytesIO(content))
            inside = [n for n in archive.namelist() if n[-1] != "/" and "__MACOSX" not in n]
            if len(inside) != 1:
                raise FormatError(
                    say(
                        "several_files",
                        "It holds {count} files. Unpack it, and read the table.",
                        count=len(inside),
                    )
                )
            file, name = archive.open(inside[0]), Path(inside[0].lower())
        elif name.suffix in COMPRESSED:
            file, name = COMPRESSED[name.suffix](io.BytesIO(content)), Path(name.stem)
        else:
            return content, name.suffix
        with file:
            content = file.read(MOST_UNPACKED_BYTES + 1)
    except (
        OSError,
        EOFError,
        RuntimeError,
        zlib.error,
        lzma.LZMAError,
        zipfile.BadZipFile,
    ) as error:
        raise FormatError(
            say("damaged_archive", "It cannot be unpacked: {cause}.", cause=str(error))
        ) from None
    if len(content) > MOST_UNPACKED_BYTES:
        raise FormatError(
            say("file_too_large", "Unpacked, it passes the limit of 1 GB. Unpack it first.")
        )
    return content, name.suffix


def _text_source(content: bytes, suffix: str, options: FileOptions) -> RawTable:
    try:
        encoding = options.encoding or encoding_of(content)
        text = decode_text(content, encoding)
    except FormatError as error:
        advice = tr("Name its encoding with read_table(..., encoding=...).")
        raise FormatError(error.sentence.then(advice)) from None
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    is_case_file = suffix == ".cas" or CASE_FILE_MARK in text[:1000]
    split = case_file_sheet if is_case_file else text_sheet
    sheet = split(text, options.separator, options.quotes)
    columns, remarks = find_table(sheet, options.header, options.skip)
    if not options.encoding and not encoding.startswith("utf"):
        remarks.insert(
            0,
            say(
                "guessed_encoding",
                "The text was read as {encoding}. If it looks garbled, give encoding=.",
                encoding=encoding,
            ),
        )
    names = {column.name.casefold().replace(" ", ""): column.name for column in columns}
    if not is_case_file and not {"idnum", "numcases"} <= names.keys():
        return RawTable(columns, remarks, encoding)
    if weights := names.get("numcases"):
        remarks.append(
            say(
                "weighted_rows",
                "Each row counts as many times as its {column} says.",
                column=weights,
            )
        )
    return RawTable(list(map(_case_column, columns)), remarks, encoding, weights)


def _case_column(column: RawColumn) -> RawColumn:
    """In a case file, an asterisk is a gap by definition."""
    texts = ["" if text.strip() == "*" else text for text in column.texts()]
    return replace(column, values=texts)


def raw_column(name: str, values: Any) -> RawColumn:
    """One pandas Series, or any sequence of cells."""
    import pandas as pd

    array = values.array if isinstance(values, pd.Series) else pd.Series(values).array
    if isinstance(array, pd.Categorical):
        declared = "?" not in array.categories and all(str(c).strip() for c in array.categories)
        return _listed_column(name, array.categories.tolist(), array.codes.copy(), declared)
    try:
        codes, distinct = array.factorize()
    except TypeError:
        raise PGMError(
            say(
                "nested_cells",
                "The column {column!r} holds lists or the like, not single values.",
                column=name,
            )
        ) from None
    codes = codes.astype(code_type(len(distinct)))
    kind = distinct.dtype.kind
    if kind == "f" and distinct.dtype.itemsize < 8:
        # Widening 0.1 directly would give 0.10000000149, on the wrong side of a cut at 0.1.
        distinct = np.asarray(distinct).astype(str)
    if kind == "f" or (kind in "iu" and (abs(np.asarray(distinct, float)) < 1e15).all()):
        return RawColumn(name, np.asarray(distinct, float), codes)
    return _listed_column(name, distinct.tolist(), codes, declared=False)


def _listed_column(name: str, values: list[Any], codes: Codes, declared: bool) -> RawColumn:
    is_text = all(isinstance(value, str) for value in values)
    decimal = "." if any(isinstance(value, float) and value % 1 for value in values) else ""
    return RawColumn(name, list(map(cell_text, values)), codes, declared, is_text, decimal=decimal)


def as_pandas(source: Any) -> Any:
    import pandas as pd

    if isinstance(source, pd.DataFrame):
        return source
    if isinstance(source, dict | list | tuple | np.ndarray):
        try:
            return pd.DataFrame(source)
        except ValueError as error:
            raise PGMError(
                say("not_a_table", "These data do not make a table. {cause}.", cause=str(error))
            ) from None
    import narwhals

    try:
        frame = narwhals.from_native(source)
    except TypeError:
        raise PGMError(
            say(
                "not_a_table",
                "Data are a path to a CSV, TSV, Excel or Parquet file, or a pandas, Polars or "
                "Arrow frame, not a {type}.",
                type=type(source).__name__,
            )
        ) from None
    return frame.lazy().collect().to_pandas() if hasattr(frame, "collect") else frame.to_pandas()


def _frame_source(frame: Any) -> RawTable:
    if not frame.size:
        raise PGMError(say("empty_table", "The table has no rows, or no columns."))
    columns = [raw_column(str(name), series) for name, series in frame.items()]
    name, uses = Counter(column.name for column in columns).most_common(1)[0]
    if uses > 1:
        raise PGMError(
            say(
                "repeated_column",
                "The table has {count} columns called {name!r}.",
                count=uses,
                name=name,
            )
        )
    index = [str(name) for name in frame.index.names if name not in (None, *frame.columns)]
    remark = say(
        "index_left_out",
        "The index ({names:and}) was not read. The frame's reset_index() makes columns of it.",
        names=index,
    )
    return RawTable(columns, [remark] if index else [])


def _parquet_source(content: bytes) -> RawTable:
    import pyarrow
    import pyarrow.parquet

    try:
        table = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(content)).read()
    except (pyarrow.ArrowException, OSError) as error:
        raise FormatError(Sentence(str(error), "unreadable_file")) from None
    return _frame_source(table.to_pandas())
