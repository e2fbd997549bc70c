"""One HTML file that holds an exported model and the script that shows it."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Mapping
from dataclasses import replace
from html import escape
from pathlib import Path
from typing import Any, Protocol, TypedDict, runtime_checkable

from ...core.aliases import FilePath, Names
from ...core.errors import FormatError, PGMError
from ...core.evidence import Given
from ...core.messages import chosen_language, page_catalogue, say, tr
from ...document.answers import compute
from ...document.document import Document
from ...io.atomic import write_atomically
from ...models.model import Model
from ..built import built_file
from ..repair import checked, with_scenarios
from ..workspace import Workspace
from .export import ExportedModel, check_servable, exported, exported_form, is_solved_ahead, packed

# The policy lets the one script run, and lets nothing be fetched or sent.
_BEFORE = """<!doctype html>
<html lang="{language}">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; \
script-src 'sha256-{digest}'; style-src 'unsafe-inline'; worker-src blob:; img-src data:; \
base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>{style}</style>
<body>
<p id="pgmw-unopened">{unopened}</p>
<script type="text/plain" id="pgmw-model">"""  # verbatim
_AFTER = """</script>
<script type="module">{script}</script>
<script type="text/plain" id="pgmw-licences">{licences}</script>
</body>
</html>
"""  # verbatim


class PageForm(TypedDict):
    inputs: list[str] | None
    """None where each output can also be set."""
    outputs: list[str]


class SavedPage(TypedDict):
    title: str
    comment: str
    form: PageForm | None
    catalogue: dict[str, Any] | None
    model: ExportedModel


class PageShell(TypedDict):
    """The text of a page's file before and after its content. It suits any model."""

    before: str
    after: str


@runtime_checkable
class HasWorkspace(Protocol):
    """An editor, or another view of one's work."""

    workspace: Workspace


def save_page(
    model: Model | Document | HasWorkspace,
    path: FilePath,
    given: Given = None,
    show: Names | Mapping[str, Names] | None = None,
) -> None:
    """Write one HTML file in which a reader can set evidence, with no Python and no network.

    The file holds the whole model, with its comments and scenarios, and never any attached data.

    Args:
        model: A network, or an editor or a `Document`, which brings its findings and scenarios.
            One with decisions or numeric nodes needs a form with inputs: see `show`.
        path: The file to write. Its name ends in .html.
        given: The evidence that the page opens with, in place of an editor's findings and actions.
        show: For a plain form in place of the graph, `{"inputs": [...], "outputs": [...]}`.
            A list of names shows those nodes, each of which can be both set and read.

    Raises:
        PGMError: A page could not keep this model's answers right. The text says what to do.
        TooLarge: The page would be too slow.

    Example:
        >>> import pgm_widgets as pw
        >>> import pathlib, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "wet.html")
        ...     pw.save_page(pw.examples.sprinkler(), path, given={"Wet": "yes"})
        ...     path.stat().st_size < 300_000
        True
    """
    document = _document_of(model)
    target = Path(path).expanduser()
    if target.suffix.lower() not in (".html", ".htm"):
        raise FormatError(
            say("unknown_format", "A page's name ends in .html, unlike {name!r}.", name=target.name)
        )
    if given is not None:
        document = replace(document, evidence=given, actions={})  # type: ignore[arg-type]
    write_atomically(target, page_of(document, target.stem, show))


def page_of(
    document: Document, name: str, show: Names | Mapping[str, Names] | None = None
) -> bytes:
    """The file's contents. `name` is its title, unless the model has one."""
    content = page_content(document, name, show)
    shell = page_shell(content["title"])
    return (shell["before"] + packed(content) + shell["after"]).encode(errors="replace")


def page_content(
    document: Document, name: str, show: Names | Mapping[str, Names] | None = None
) -> SavedPage:
    """All that a page knows of its model. The arguments are those of `page_of`."""
    form, notes = _form(document.model, show), document.model.notes
    inputs = form["inputs"] if form else None
    check_servable(document.model, bool(inputs))
    document = checked(with_scenarios(document, document.scenarios))
    if form and inputs and is_solved_ahead(document.model):
        _check_start(document)  # First, since the cases can take minutes.
        model = exported_form(document, inputs, form["outputs"])
    else:
        model = exported(document)  # First, since it refuses a slow model without running it.
        _check_start(document)
    title, catalogue = notes.title or name, page_catalogue(*chosen_language())
    return SavedPage(
        title=title, comment=notes.comment, form=form, catalogue=catalogue, model=model
    )


def page_shell(title: str) -> PageShell:
    script, catalogue = built_file("page.js"), page_catalogue(*chosen_language())
    before = _BEFORE.format(
        language=catalogue["language"] if catalogue else "en",
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        title=escape(title),
        style=built_file("page.css"),
        unopened=escape(
            tr(
                "This page has not opened yet. It needs a recent web browser with JavaScript, "
                "and a complete copy of the file."
            )
        ),
    )
    after = _AFTER.format(script=script, licences=built_file("LICENSES.txt"))
    return PageShell(before=before, after=after)


def _check_start(document: Document) -> None:
    if problem := compute(document).problem:
        raise problem


def _document_of(source: object) -> Document:
    if isinstance(source, HasWorkspace):
        return source.workspace.document
    if isinstance(source, Document):
        return source
    if isinstance(source, Model):
        return Document(source)
    complaint = say(
        "not_a_model",
        "save_page takes a network or an editor, and then a path, not {type}.",
        type=type(source).__name__,
    )
    if hasattr(source, "unroll"):
        raise PGMError(complaint.then(tr("Pass its unroll(steps).")))
    has_model = isinstance(getattr(source, "model", None), Model)
    raise PGMError(complaint.then(tr("Pass its .model.") if has_model else None))


def _form(model: Model, show: Names | Mapping[str, Names] | None) -> PageForm | None:
    if show is None:
        return None
    if not isinstance(show, Mapping):
        if names := model.names(show):
            return {"inputs": None, "outputs": list(names)}
    elif set(show) == {"inputs", "outputs"}:
        inputs, outputs = model.names(show["inputs"]), model.names(show["outputs"])
        if inputs and outputs:
            return {"inputs": list(inputs), "outputs": list(outputs)}
    raise PGMError(
        say(
            "bad_show",
            "show= takes a list of nodes, or {example}. No list may be empty.",
            example="{'inputs': [...], 'outputs': [...]}",
        )
    )
