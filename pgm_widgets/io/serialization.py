"""From a file's bytes to a document and back, with no paths, so that uploads behave as files do."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, cast

import numpy as np

from ..core.encodings import decode_text, encoding_of
from ..core.errors import FormatError, PGMError, TooLarge
from ..core.evidence import Given, check_evidence
from ..core.messages import paragraph, say, tr
from ..document.document import Document
from ..document.timeline import checked_time, with_rows
from ..models.decisions.network import DecisionNet
from ..models.directed import DirectedModel
from ..models.dynamic.network import DynamicNet
from ..models.model import Model
from . import registry as formats
from .interop.recognition import as_model
from .limits import MAX_BYTES, FileTooLarge, check_cells
from .losses import lost_meaning, lost_rules, lost_work, no_decisions, no_numbers, ruled
from .naming import with_writable_names
from .reporting import report

# A network has too few words to tell more encodings apart: Chinese names would pass for Korean.
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_ENCODINGS = (*_UNICODE, "gb18030", "big5", "cp932", "cp1252")


def read_bytes(data: bytes, filename: str, *, hidden_causes: bool = True) -> Document:
    """As `load_document`, but `filename` is only a name: no path is touched."""
    remarks: list[str] = []
    document = decode(bytes(data), filename, remarks, hidden_causes)[0]
    check_network(document, filename)
    report(filename, remarks)
    return document


def write_bytes(
    document: Document, format: str, *, rename: bool = False, portable: bool = True
) -> bytes:
    """The content of a file in one of `WRITABLE_FORMATS`. The options are as in `save`."""
    remarks: list[str] = []
    data = encode(checked(document), formats.for_writing(format), remarks, rename, portable)
    report(formats.WRITABLE_FORMATS[format].title, remarks)
    return data


@contextmanager
def reading(filename: str) -> Iterator[None]:
    """Whatever is wrong inside is a FormatError that names the file."""
    try:
        with np.errstate(all="ignore"):  # Sums that overflow are refused, not warned of.
            yield
    except PGMError as error:
        kind = FileTooLarge if isinstance(error, TooLarge) else FormatError
        text = paragraph(tr("Cannot read {file}.", file=filename), str(error))
        raise kind(error.sentence.reworded(text, file=filename)) from None


def decode(
    data: bytes, filename: str, remarks: list[str], hidden_causes: bool, encoding: str | None = None
) -> tuple[Document, str]:
    """The document, and the format that it was in."""
    with reading(filename):
        formats.check_not_binary(data, filename)
        text = text_of(data, remarks, encoding)
        format = formats.for_reading(text, filename)
        options = {"hidden_causes": hidden_causes} if format in formats.GRAPHS else {}
        return formats.module(format).read(text, remarks, **options), format


def check_network(document: Document, filename: str) -> None:
    if not isinstance(document.model, Model):
        kind = type(document.model).__name__
        raise FormatError(
            say(
                "wrong_model",
                "{file} holds a {kind}, not a network. Open it with pw.load.",
                file=filename,
                kind=kind,
            )
        )


def text_of(data: bytes, remarks: list[str], encoding: str | None = None) -> str:
    _check_size(len(data))
    data = _unpacked(data) if data.startswith(b"\x1f\x8b") else data
    chosen = encoding or encoding_of(data, _ENCODINGS)
    text = decode_text(data, chosen)
    guessed = not encoding and chosen not in _UNICODE
    if guessed and (word := re.search(r"[^\x00-\x7f]\w{0,12}", text)):
        remarks.append(
            say(
                "guessed_encoding",
                "It is not in UTF-8, and was read as {encoding}, which gives text such as "
                "{sample!r}. If that is garbled, pass encoding= to pw.load, or save the file as "
                "UTF-8.",
                encoding=chosen,
                sample=word[0],
            )
        )
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _unpacked(data: bytes) -> bytes:
    import gzip
    import io
    import zlib

    pieces, size = [], 0
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
            while piece := file.read(2**20):
                pieces.append(piece)
                _check_size(size := size + len(piece))
    except (OSError, EOFError, zlib.error) as error:
        raise FormatError(
            say("damaged_archive", "The gzip data is damaged: {detail}.", detail=error)
        ) from None
    return b"".join(pieces)


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise FileTooLarge(
            say(
                "file_too_large",
                "The content passes the limit of {megabytes} MB for a file.",
                megabytes=MAX_BYTES // 2**20,
            )
        )


def checked(value: object, evidence: Given = None) -> Document:
    """A document that will load again: everything in it fits its model."""
    document = value if isinstance(value, Document) else Document(as_model(value))
    if not isinstance(model := as_model(document.model), Model):
        if evidence or document.evidence:
            raise FormatError(
                say(
                    "wrong_model",
                    "Evidence cannot be saved with a {kind}.",
                    kind=type(model).__name__,
                )
            )
        return Document(model)
    domain = model.domain
    check_evidence(domain, document.actions)
    model.names([*document.collapsed, *filter(None, [document.source])])
    document = checked_time(replace(document, model=model))
    if isinstance(model, DynamicNet) and evidence is not None:
        document, evidence = with_rows(document, cast(Any, evidence)), None
    return replace(
        document,
        evidence=check_evidence(domain, document.evidence if evidence is None else evidence),
        scenarios={name: check_evidence(domain, e) for name, e in document.scenarios.items()},
    )


def encode(
    document: Document, format: str, remarks: list[str], rename: bool, portable: bool
) -> bytes:
    """The content of a file, for a `checked` document."""
    if isinstance(document.model, DirectedModel) and format != "dot":  # Or it would not load.
        start = document.model.start_families if isinstance(document.model, DynamicNet) else ()
        held = (
            f for f in (*document.model.families, *start) if not (format == "native" and f.is_lazy)
        )
        scopes = ((*family.parents, family.variable) for family in held)
        check_cells(sum(math.prod(len(each.states) for each in scope) for scope in scopes))
    if format != "native":
        document = _adapted(document, format, remarks, rename, portable)
    try:
        data: bytes = formats.module(format).write(document, remarks).encode()
    except UnicodeEncodeError as error:
        piece = error.object[max(error.start - 10, 0) : error.end + 10]
        raise FormatError(
            say("not_unicode", "The text {text!r} is not valid Unicode.", text=piece)
        ) from None
    _check_size(len(data))
    return data


def _adapted(
    document: Document, format: str, remarks: list[str], rename: bool, portable: bool
) -> Document:
    """The document as another tool's format can hold it, with remarks on what is lost."""
    model, writer = document.model, formats.module(format)
    title = formats.WRITABLE_FORMATS[format].title
    kind = type(model).__name__
    if not isinstance(model, Model):
        raise FormatError(
            say(
                "wrong_model",
                "{format} cannot hold a {kind}. Save as .pgm.json.",
                format=title,
                kind=kind,
            )
        )
    if isinstance(model, DynamicNet) and format != "xdsl":
        raise FormatError(
            say(
                "needs_unrolling",
                "A DynamicNet cannot be written as {format}. Save it as .pgm.json or GeNIe "
                "(.xdsl), or save the network that unroll(steps) gives.",
                format=title,
            )
        )
    if isinstance(model, DecisionNet) and format not in formats.WITH_DECISIONS:
        raise no_decisions(title)
    if model.domain.numeric and format not in formats.WITH_NUMBERS:
        raise no_numbers(title, model.domain.numeric[0])
    if not isinstance(model, DirectedModel) and format not in ("uai", *formats.GRAPHS):
        raise FormatError(
            say(
                "needs_bayes_net",
                "{format} holds Bayesian networks, not a {kind}. Save as .pgm.json.",
                format=title,
                kind=kind,
            )
        )
    lost = lost_work(document, keeps_scenarios=format == "xdsl")
    if format == "uai":  # The others have properties that carry these.
        lost += lost_meaning(model.domain.variables, model.notes)
    if lost and format != "dot":
        remarks.append(
            say("left_out", "This format leaves out {lost:and}, which .pgm.json keeps.", lost=lost)
        )
    # In a plate, whether a rule stays depends on all of a node's tables, so its writer decides.
    keeps_tables = format not in formats.GRAPHS and not isinstance(model, DynamicNet)
    if isinstance(model, DirectedModel) and keeps_tables:
        holds_rule = getattr(writer, "holds_rule", lambda family: False)
        if others := [f for f in ruled(model) if not holds_rule(f)]:
            remarks += lost_rules(others)
            tables = [replace(family, rule=None) for family in others]
            document = replace(document, model=model.with_families(tables))
    strict = portable and hasattr(writer, "PORTABLE")
    if naming := getattr(writer, "PORTABLE" if strict else "NAMING", None):
        if model.domain.numeric and any(naming.variable(n, 0) != n for n in model.variables):
            # An equation that no renaming would help is refused first, and by the user's own name.
            writer.write(document, [])
        return with_writable_names(document, naming, title, remarks, rename=rename, strict=strict)
    return document
