"""The picture that stands in for a widget when a notebook is read without a kernel.

It is a second output, refreshed through its display id: JupyterLab ignores a picture inside a
dead widget's own output, and updating that output would destroy the live view. The live view
hides the picture with a style rule that finds it by a token. In a PNG the token is a private
chunk, aligned so that it appears as it is in the base64 text of the image's address.

Other chunks may hold a live page for exports: see embedded_page.py. A caption follows the picture.
It is the same in every run and every host, so that nbval finds what was saved.
"""

import base64
import os
import secrets
import struct
import weakref
import zlib
from collections import Counter
from collections.abc import Callable
from functools import cache
from html import escape
from typing import Any, TypeAlias, TypedDict

from IPython.core.getipython import get_ipython
from IPython.display import display, update_display
from ipywidgets import Box

from ...core.messages import tr
from ...workspace.built import built_file
from ...workspace.storage.host import cell_request
from .embedded_page import are_pages_embedded, packed_shell
from .pacing import PACER

PreviewContent: TypeAlias = tuple[bytes, int] | str
"""A PNG with its width in pixels, or HTML."""

_PNG_HEADER_BYTES = 33
# The style hides JupyterLab's "model not found", which is a widget output with nothing but text,
# and in a dark theme inverts the pictures whose mark allows it.
_CAPTION = (  # verbatim
    '<small class="pgmw-caption"><style>.jp-OutputArea:has(.pgmw-caption) '
    ".jp-OutputArea-output.jupyter-widgets:not(:has(*)) {{ display: none }} "
    '[data-jp-theme-light="false"] img[src*="{mark}"] {{ filter: invert(0.88) hue-rotate(180deg) }}'
    "</style>{text}{script}</small>"
)
_PAGE, _SHELL = "pgMP", "pgMS"  # The last capital tells programs that edit a PNG to drop the chunk.
_THEMED_MARK = base64.b64encode(b"\x0dpgMw\1").decode() + "pgmw"  # From the chunk's length on.
# JupyterLab draws only the first 50 outputs of a cell, so not every widget can have a caption.
_MOST_CAPTIONS = 8
_captions: Counter[str] = Counter()
"""How many captions the latest run of a cell has shown, by the id of its request."""
_shell_holder: tuple[str, str] | None = None
"""The token of the picture that holds the pages' shell, and its cell's id if the host gives one."""
_shown: "weakref.WeakSet[Preview]" = weakref.WeakSet()
_boxed: dict[int, "Preview"] = {}
"""The previews inside the boxes that the running cell has displayed, one for each piece of work."""


class PreviewOutput(TypedDict):
    """An output as a notebook stores it."""

    data: dict[str, str]
    metadata: dict[str, Any]


class Preview:
    def __init__(
        self,
        draw: Callable[[], PreviewContent],
        follows_theme: bool,
        embed: Callable[[], str | None] | None = None,
    ) -> None:
        """`embed` gives the packed page, for a widget that may have one."""
        self.token = f"pgmw{secrets.token_hex(6)}"
        self._draw = draw
        self._follows_theme = follows_theme
        self._embed = embed if are_pages_embedded() else None
        self._outdated = False
        self.latest: PreviewOutput | None = None
        """The last picture, for a reloaded page that no longer knows the display id."""

    def display_beside(self, widget_bundle: Any) -> None:
        data, metadata = widget_bundle
        if _is_vs_code():
            picture, about = self._bundle({})
            display(picture | data, metadata=about | metadata, raw=True)
            return
        # Where the widget cannot be drawn, empty HTML is shown rather than its repr.
        display(data | {"text/html": ""}, metadata=metadata, raw=True)
        self.display()

    def display(self) -> None:
        global _shell_holder
        has_caption = _takes_caption()
        if has_caption and self._embed and _shell_holder is None:
            _shell_holder = self.token, _cell_id()
        picture, about = self._bundle(self._page_parts())
        display(picture, metadata=about, raw=True, display_id=self.token)
        self.latest = {"data": picture, "metadata": about}
        _shown.add(self)
        if has_caption:
            display({"text/html": self._caption()}, raw=True)

    def outdate(self) -> None:
        self._outdated = True

    def refresh(self) -> None:
        if self._outdated and self in _shown:
            picture, about = self._bundle(self._page_parts())
            self.latest = {"data": picture, "metadata": about}
            update_display(picture, metadata=about, raw=True, display_id=self.token)

    def close(self) -> None:
        _shown.discard(self)

    def _caption(self) -> str:
        text = escape(tr("This is a saved picture. Run the cell in Jupyter to use the widget."))
        script = f"<script>{built_file('embedded_page.js')}</script>" if self._embed else ""
        return _CAPTION.format(mark=_THEMED_MARK, text=text, script=script)

    def _page_parts(self) -> dict[str, str]:
        """What the picture carries for an export, in base64, by the name of its chunk."""
        parts = {}
        if self._embed and (page := self._embed()):
            parts[_PAGE] = page
        if _shell_holder and _shell_holder[0] == self.token:
            parts[_SHELL] = packed_shell()
        return parts

    def _bundle(self, parts: dict[str, str]) -> tuple[dict[str, Any], dict[str, Any]]:
        self._outdated = False
        content = self._draw()
        if isinstance(content, str):
            held = "".join(f' data-{name.lower()}="{part}"' for name, part in parts.items())
            return {"text/html": f'<div class="{self.token}"{held}>{content}</div>'}, {}
        png, width = content
        chunks = _chunk("pgMw", bytes([self._follows_theme]) + base64.b64decode(self.token))
        chunks += b"".join(_chunk(name, base64.b64decode(part)) for name, part in parts.items())
        marked = png[:_PNG_HEADER_BYTES] + chunks + png[_PNG_HEADER_BYTES:]
        return {"image/png": base64.b64encode(marked).decode()}, {"image/png": {"width": width}}


def _chunk(name: str, data: bytes) -> bytes:
    body = name.encode() + data
    return struct.pack(">I", len(data)) + body + struct.pack(">I", zlib.crc32(body))


@cache
def follow_cells() -> None:
    """Refresh the previews around each cell, and add those of widgets that it showed in a box."""
    shell: Any = get_ipython()
    if shell is not None:
        shell.events.register("pre_run_cell", _before_cell)
        shell.events.register("post_run_cell", _after_cell)
        # A box does not tell its children that it is shown, but IPython asks it for a PNG.
        shell.display_formatter.formatters["image/png"].for_type(Box, _note_previews)


def _takes_caption() -> bool:
    """Whether the running cell has room for a caption. If so, one more is counted."""
    request = cell_request()
    # Only a notebook open in a browser names its cells, and there a caption hides the error.
    if not request or not (are_pages_embedded() or _cell_id()):
        return False
    run = request["header"]["msg_id"]
    if run not in _captions:
        _captions.clear()
    if _captions[run] >= _MOST_CAPTIONS:
        return False
    _captions[run] += 1
    return True


def _cell_id() -> str:
    return str((cell_request().get("metadata") or {}).get("cellId", ""))


def _forget_lost_shell() -> None:
    """A cell loses its outputs when it is run again or deleted."""
    global _shell_holder
    deleted = (cell_request().get("metadata") or {}).get("deletedCells") or ()
    if _shell_holder and (cell := _shell_holder[1]) and cell in (_cell_id(), *deleted):
        _shell_holder = None


def _note_previews(widget: object) -> None:
    if isinstance(preview := getattr(widget, "_preview", None), Preview) and not _is_vs_code():
        _boxed.setdefault(id(getattr(widget, "workspace", widget)), preview)
    for child in widget.children if isinstance(widget, Box) else ():
        _note_previews(child)


def _before_cell(_: object) -> None:
    """A page cannot have its preview refreshed while a cell runs, which may be for long."""
    _boxed.clear()
    _forget_lost_shell()
    _refresh_all()


def _after_cell(_: object) -> None:
    PACER.release()
    for preview in list(_boxed.values()):
        preview.display()
    _boxed.clear()
    _refresh_all()


def _refresh_all() -> None:
    for preview in list(_shown):
        preview.refresh()


def _is_vs_code() -> bool:
    """VS Code gives images other addresses, so a second output could not be hidden there."""
    return "VSCODE_PID" in os.environ
