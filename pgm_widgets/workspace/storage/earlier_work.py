"""The recovery store's entries as a user picks among them, each told apart from the rest."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath
from typing import NotRequired, TypedDict

from ...core.errors import PGMError
from ...core.messages import Deferred, listed, shown, tr
from ...document.document import Document
from ...io.reporting import FormatWarning
from ...io.serialization import read_bytes, write_bytes
from ...models.directed import DirectedModel
from ...models.dynamic.template import every_edge
from ..repair import checked
from .recovery import Kind, RecoveryEntry


class Sketch(TypedDict):
    names: Sequence[str]
    points: list[list[int]]
    edges: list[list[int]]
    observed: list[str]


class WorkSummary(TypedDict):
    id: str
    time: float
    notebook: str
    file: str
    replacedBy: str
    """The change that it was set aside for, if any."""
    network: Sketch | None
    """None for the old contents of a file that holds no network."""
    difference: NotRequired[str]
    isOwn: NotRequired[bool]


def document_in(entry: RecoveryEntry) -> Document:
    name = entry.about().file if entry.kind is Kind.FILE else entry.path.name
    return read_bytes(entry.path.read_bytes(), name)


def summaries(entries: Iterable[RecoveryEntry], present: Document) -> Iterator[WorkSummary]:
    """Empty work is left out, and so is any that equals the present or one listed before it."""
    seen: set[bytes] = set()
    above = {frozenset(present.model.variables): present}
    for entry in entries:
        about = entry.about()
        if about.widget != "Editor":  # verbatim
            continue
        summary: WorkSummary = {
            "id": entry.id,
            "time": entry.time,
            "notebook": PurePath(about.cell.notebook).name,
            "file": about.file,
            "replacedBy": about.replaced_by and shown(Deferred(about.replaced_by)),
            "network": None,
        }
        try:
            with warnings.catch_warnings(action="ignore", category=FormatWarning):
                document = checked(document_in(entry))
            seen = seen or {write_bytes(present, "native")}
            data = write_bytes(document, "native")
        except (OSError, PGMError):
            if entry.kind is Kind.FILE:  # It is no network, but can still be downloaded.
                yield summary
            continue
        if data in seen or not document.model.variables:
            continue
        seen.add(data)
        names = frozenset(document.model.variables)
        if (alike := above.get(names)) is not None:
            summary["difference"] = _difference(document, alike, is_open=alike is present)
        above[names] = document
        yield summary | {"network": _network(document)}


def _network(document: Document) -> Sketch:
    model = document.model
    return {
        "names": model.variables,
        "points": [[round(x) for x in model.notes.positions[name]] for name in model.variables],
        "edges": [[model.domain.indices[end] for end in edge] for edge in model.edges],
        "observed": [*document.evidence, *document.actions, *document.time.findings],
    }


def _difference(document: Document, other: Document, *, is_open: bool) -> str:
    """How a document differs from another with the same nodes: the open one, or one listed."""
    aspect, names = _first_difference(document, other)
    variables = listed(names, 3)
    if is_open:
        return {
            "kind": tr("Differs from the open model in its kind."),
            "edges": tr(
                "Differs from the open model in the edges of {variables}.", variables=variables
            ),
            "states": tr(
                "Differs from the open model in the states of {variables}.", variables=variables
            ),
            "tables": tr(
                "Differs from the open model in the numbers of {variables}.", variables=variables
            ),
            "numbers": tr("Differs from the open model in its numbers."),
            "findings": tr(
                "Differs from the open model in the findings on {variables}.", variables=variables
            ),
            "scenarios": tr("Differs from the open model in its scenarios."),
            "layout": tr("Differs from the open model in its layout."),
            "notes": tr("Differs from the open model in its notes or marks."),
        }[aspect]
    return {
        "kind": tr("Differs from the similar one above in its kind."),
        "edges": tr(
            "Differs from the similar one above in the edges of {variables}.", variables=variables
        ),
        "states": tr(
            "Differs from the similar one above in the states of {variables}.", variables=variables
        ),
        "tables": tr(
            "Differs from the similar one above in the numbers of {variables}.", variables=variables
        ),
        "numbers": tr("Differs from the similar one above in its numbers."),
        "findings": tr(
            "Differs from the similar one above in the findings on {variables}.",
            variables=variables,
        ),
        "scenarios": tr("Differs from the similar one above in its scenarios."),
        "layout": tr("Differs from the similar one above in its layout."),
        "notes": tr("Differs from the similar one above in its notes or marks."),
    }[aspect]


def _first_difference(document: Document, other: Document) -> tuple[str, list[str]]:
    """The weightiest aspect in which they differ, and the variables where it does."""
    ours, theirs = document.model, other.model
    names = ours.variables
    if ours.kind != theirs.kind:
        return "kind", []
    if edges := set(every_edge(ours)) ^ set(every_edge(theirs)):
        return "edges", sorted({end for edge in edges for end in edge})
    if changed := [name for name in names if ours.states(name) != theirs.states(name)]:
        return "states", changed
    if isinstance(ours, DirectedModel) and isinstance(theirs, DirectedModel):
        if changed := [n for n in names if ours.family(n).to_dict() != theirs.family(n).to_dict()]:
            return "tables", changed
        if ours != theirs:  # A dynamic network has start tables too.
            return "numbers", []
    elif ours != theirs:
        return "numbers", []
    here, there = (
        {
            name: (each.evidence.get(name), each.actions.get(name), each.time.findings.get(name))
            for name in names
        }
        for each in (document, other)
    )
    if changed := [name for name in names if here[name] != there[name]]:
        return "findings", changed
    if document.scenarios != other.scenarios:
        return "scenarios", []
    return "layout" if ours.notes.positions != theirs.notes.positions else "notes", []
