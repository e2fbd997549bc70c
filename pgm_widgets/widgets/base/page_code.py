"""What a widget's page is sent to run: its script, its style and the language's catalogue.

scripts/bundle.mjs builds the files. A widget keeps the language that was chosen when it was made.
"""

import hashlib
import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ...core.messages import chosen_language, page_catalogue
from ...workspace.built import STATIC, built_file


class PageCode(NamedTuple):
    parts: tuple[Any, ...]
    """The script, the style, and the catalogue if there is one. See js/entries/loader.ts."""
    panels: tuple[str, ...]
    """A second script and style, which the page asks for when it needs them. Most have none."""
    digest: str
    """The key under which a page keeps one copy for all the widgets that share this code."""


def page_code(entry: str) -> PageCode:
    """The code of a module of js/entries, in the language that is chosen now."""
    return _page_code(entry, *chosen_language())


@cache
def _page_code(entry: str, language: str, folder: Path) -> PageCode:
    parts: tuple[Any, ...] = (built_file(f"{entry}.js"), built_file(f"{entry}.css"))
    if catalogue := page_catalogue(language, folder):
        parts += (catalogue,)
    # These are read now, so that an upgrade cannot leave a kernel with parts of two versions.
    names = (f"{entry}_panels.js", f"{entry}_panels.css")
    panels = tuple(map(built_file, names)) if (STATIC / names[0]).exists() else ()
    digest = hashlib.blake2b(json.dumps([parts, panels]).encode(), digest_size=8)
    return PageCode(parts, panels, digest.hexdigest())
