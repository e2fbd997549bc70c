"""A live page in a notebook's outputs, which js/entries/embedded_page.ts shows after an export.

A widget's picture carries the page's content, a few kilobytes. The page's shell is the same for
every model, so only one picture of a notebook carries it. They are in pictures because nbval
compares all HTML with what is saved, and a saved page may have later edits or other last digits.
"""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import TypedDict

from ...core.errors import PGMError
from ...document.document import Document
from ...models.model import Model
from ...workspace.built import built_file
from ...workspace.page.export import check_servable, packed
from ...workspace.page.html import PageShell, page_content, page_shell

# Within these, a page costs less than the picture does, both to make and to keep.
MOST_NODES, MOST_TABLE_NUMBERS, MOST_NANOSECONDS = 100, 5000, 2e7


class EmbeddedPage(TypedDict):
    version: str
    token: str
    content: str


class EmbeddedShell(PageShell):
    version: str


def are_pages_embedded() -> bool:
    return os.environ.get("PGM_WIDGETS_EMBED") != "0"


def packed_page(document: Document, show: Sequence[str] | None, token: str) -> str | None:
    """None if a page cannot serve the model, or would cost too much."""
    model = document.model
    try:
        check_servable(model)
        if not _is_small(model):
            return None
        # Nobody asked to share this page, so it leaves out notes that the picture does not show.
        bare = model.with_notes(comment="", comments={})
        content = page_content(replace(document, model=bare, scenarios={}), model.summary, show)
    except PGMError:
        return None
    return packed(EmbeddedPage(version=_version(), token=token, content=packed(content)))


def _is_small(model: Model) -> bool:
    return (
        len(model.variables) <= MOST_NODES
        and sum(table.size for table in model.engine.factors.tables) <= MOST_TABLE_NUMBERS
        and model.engine.plan().cost <= MOST_NANOSECONDS
    )


@cache
def packed_shell() -> str:
    return packed(EmbeddedShell(**page_shell(""), version=_version()))


@cache
def _version() -> str:
    """A notebook may keep outputs from before an upgrade. Content only meets its own script."""
    return hashlib.blake2b(built_file("page.js").encode(), digest_size=8).hexdigest()
