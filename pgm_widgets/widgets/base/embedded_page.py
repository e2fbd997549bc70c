"""A live page in a notebook's outputs, which js/entries/embedded_page.ts shows after an export.

The page's file is cut in two. Its content, a few kilobytes, is in the caption of each picture and
is refreshed with it. The rest is the same for every model, so a notebook holds it once. Both are
attributes, which a host that distrusts the notebook drops without showing them.
"""

import hashlib
import os
import re
from collections.abc import Sequence
from functools import cache
from typing import TypedDict

from ...core.errors import PGMError
from ...document.document import Document
from ...models.bayes_net import BayesNet
from ...models.model import Model
from ...workspace.built import built_file
from ...workspace.page.export import check_servable, packed
from ...workspace.page.html import page_of

# Within these, a page costs less than the picture does, both to make and to keep.
MOST_NODES, MOST_TABLE_NUMBERS, MOST_NANOSECONDS = 100, 5000, 2e7

_CONTENT = re.compile(r'id="pgmw-model">([^<]*)')
_CODE = (  # verbatim
    '<div class="pgmw-page-code" data-version="{}" data-file="{}"><script>{}</script></div>'
)


class PageFile(TypedDict):
    """What comes before and after the content."""

    before: str
    after: str


def are_pages_embedded() -> bool:
    return os.environ.get("PGM_WIDGETS_EMBED") != "0"


def page_attributes(document: Document, show: Sequence[str] | None) -> str:
    """For the caption. There are none if a page cannot serve the model, or would cost too much."""
    model = document.model
    try:
        check_servable(model)
        if not _is_small(model):
            return ""
        content, _ = _cut(page_of(document, model.summary, show))
    except PGMError:
        return ""
    return f' data-version="{_version()}" data-content="{content}"'  # verbatim


def _is_small(model: Model) -> bool:
    return (
        len(model.variables) <= MOST_NODES
        and sum(table.size for table in model.engine.factors.tables) <= MOST_TABLE_NUMBERS
        and model.engine.plan().cost <= MOST_NANOSECONDS
    )


@cache
def code_output() -> str:
    """HTML that shows nothing, and brings every page of an exported notebook to life."""
    _, file = _cut(page_of(Document(BayesNet("A")), ""))
    return _CODE.format(_version(), packed(file), built_file("embedded_page.js"))


@cache
def _version() -> str:
    """A notebook may keep outputs from before an upgrade. Content only meets its own script."""
    return hashlib.blake2b(built_file("page.js").encode(), digest_size=8).hexdigest()


def _cut(page: bytes) -> tuple[str, PageFile]:
    text = page.decode()
    found = _CONTENT.search(text)
    assert found
    return found[1], PageFile(before=text[: found.start(1)], after=text[found.end(1) :])
