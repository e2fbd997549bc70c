"""Downloads and recovery. A page gets bytes and opaque ids, and never names a path."""

from typing import Any, TypedDict

from ...core.messages import shown
from ...document.timeline import rows_of
from ...drawing.exports import to_png, to_svg, to_tikz
from ...io.python_code import to_python
from ...io.registry import WRITABLE_FORMATS
from ...io.serialization import write_bytes
from ...models.dynamic.network import DynamicNet
from ..operations import QUESTIONS
from ..page.html import page_of
from ..storage.copies import find
from ..storage.earlier_work import WorkSummary
from ..workspace import Workspace

PICTURES = {"svg": ("SVG", ".svg"), "png": ("PNG", ".png"), "tikz": ("TikZ", ".tex")}


class Formats(TypedDict):
    """Each format has its name, its title and its suffix."""

    models: list[tuple[str, str, str]]
    pictures: list[tuple[str, str, str]]


@QUESTIONS
def formats(workspace: Workspace) -> Formats:
    return {
        "models": [(name, shown(f.title), f.suffix) for name, f in WRITABLE_FORMATS.items()],
        "pictures": [(name, *about) for name, about in PICTURES.items()],
    }


class Download(TypedDict):
    data: bytes


@QUESTIONS
def export(workspace: Workspace, format: str) -> Download:
    document, answers = workspace.document, workspace.answers
    if format == "page":
        return {"data": page_of(document, workspace.storage.status()["stem"])}
    if format not in PICTURES:
        return {"data": write_bytes(document, format, rename=True)}
    draw: Any = {"svg": to_svg, "png": to_png, "tikz": to_tikz}[format]
    picture = draw(document, answers)
    return {"data": picture if isinstance(picture, bytes) else picture.encode()}


@QUESTIONS
def python_code(workspace: Workspace) -> str:
    document = workspace.document
    evidence = rows_of(document) if isinstance(document.model, DynamicNet) else document.evidence
    return to_python(document.model, evidence, actions=document.actions)


@QUESTIONS
def earlier_work(workspace: Workspace, count: int = 20) -> list[WorkSummary]:
    return workspace.storage.earlier_work(workspace.document, count)


@QUESTIONS
def last_edits(workspace: Workspace) -> dict[str, int]:
    """The id of the last edit that the work holds, for each page."""
    return dict(workspace.storage.receipts.last_edits)


@QUESTIONS
def earlier_file(workspace: Workspace, entry: str) -> Download:
    return {"data": find(entry).path.read_bytes()}
