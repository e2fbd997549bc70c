"""The picture that stands in for a widget when a notebook is read without a kernel.

It is a second output, refreshed through its display id: JupyterLab ignores a picture inside a
dead widget's own output, and updating that output would destroy the live view. The live view
hides the picture with a style rule that finds it by a token. In a PNG the token is a private
chunk, aligned so that it appears as it is in the base64 text of the image's address.

A caption follows the picture. It may hold a live page for exports: see embedded_page.py.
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
from ...workspace.storage.host import cell_request
from .embedded_page import are_pages_embedded, code_output
from .pacing import PACER

PreviewContent: TypeAlias = tuple[bytes, int] | str
"""A PNG with its width in pixels, or HTML."""

_PNG_HEADER_BYTES = 33
# The style hides JupyterLab's "model not found", which is a widget output with nothing but text,
# and the row of the pages' code. In a dark theme it inverts the pictures whose mark allows it.
_CAPTION = (  # verbatim
    '<small class="pgmw-caption {token}"{page}><style>'
    ".jp-OutputArea-child:has(.pgmw-page-code), .jp-OutputArea:has(.pgmw-caption) "
    ".jp-OutputArea-output.jupyter-widgets:not(:has(*)) {{ display: none }} "
    '[data-jp-theme-light="false"] img[src*="{mark}"] {{ filter: invert(0.88) hue-rotate(180deg) }}'
    "</style>{text}</small>"
)
_THEMED_MARK = base64.b64encode(b"\x0dpgMw\1").decode() + "pgmw"  # From the chunk's length on.
# JupyterLab draws only the first 50 outputs of a cell, so not every widget can have a caption.
_MOST_CAPTIONS = 8
_captions: Counter[str] = Counter()
"""How many captions the latest run of a cell has shown, by the id of its request."""
_code_cell: str | None = None
"""The id of the cell whose output holds the pages' code. It is empty if the host names none."""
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
        embed: Callable[[], str] | None = None,
    ) -> None:
        """`embed` gives the caption's attributes, for a widget that may have a live page."""
        self.token = f"pgmw{secrets.token_hex(6)}"
        self._draw = draw
        self._follows_theme = follows_theme
        self._embed = embed if are_pages_embedded() else None
        self._outdated = False
        self.latest: dict[str, PreviewOutput] = {}
        """The outputs that are refreshed, by display id, which a reloaded page no longer knows."""

    def display_beside(self, widget_bundle: Any) -> None:
        data, metadata = widget_bundle
        if _is_vs_code():
            picture, about = self._bundle()
            display(picture | data, metadata=about | metadata, raw=True)
            return
        # Where the widget cannot be drawn, empty HTML is shown rather than its repr.
        display(data | {"text/html": ""}, metadata=metadata, raw=True)
        self.display()

    def display(self) -> None:
        self._show_picture(display)
        _shown.add(self)
        if not _takes_caption():
            self._refresh_page()  # The picture that an earlier cell shows has changed too.
        elif self._embed:
            self._show_page(display)
            _display_code_once()
        else:
            display(self._caption(), raw=True)

    def outdate(self) -> None:
        self._outdated = True

    def refresh(self) -> None:
        if self._outdated and self in _shown:
            self._show_picture(update_display)
            self._refresh_page()

    def close(self) -> None:
        _shown.discard(self)

    @property
    def _page_id(self) -> str:
        return f"{self.token}-page"

    def _show_picture(self, show: Callable[..., object]) -> None:
        picture, about = self._bundle()
        self.latest[self.token] = {"data": picture, "metadata": about}
        show(picture, metadata=about, raw=True, display_id=self.token)

    def _show_page(self, show: Callable[..., object]) -> None:
        caption = self._caption(self._embed() if self._embed else "")
        self.latest[self._page_id] = {"data": caption, "metadata": {}}
        show(caption, raw=True, display_id=self._page_id)

    def _refresh_page(self) -> None:
        if self._page_id in self.latest:
            self._show_page(update_display)

    def _caption(self, page: str = "") -> dict[str, str]:
        text = escape(tr("This is a saved picture. Run the cell in Jupyter to use the widget."))
        html = _CAPTION.format(token=self.token, page=page, mark=_THEMED_MARK, text=text)
        return {"text/html": html}

    def _bundle(self) -> tuple[dict[str, Any], dict[str, Any]]:
        self._outdated = False
        content = self._draw()
        if isinstance(content, str):
            return {"text/html": f'<div class="{self.token}">{content}</div>'}, {}
        png, width = content
        body = b"pgMw" + bytes([self._follows_theme]) + base64.b64decode(self.token)
        chunk = struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))
        marked = png[:_PNG_HEADER_BYTES] + chunk + png[_PNG_HEADER_BYTES:]
        return {"image/png": base64.b64encode(marked).decode()}, {"image/png": {"width": width}}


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


def _display_code_once() -> None:
    global _code_cell
    if _code_cell is None:
        _code_cell = _cell_id()
        display({"text/html": code_output()}, raw=True)


def _forget_lost_code() -> None:
    """A cell loses its outputs when it is run again or deleted."""
    global _code_cell
    deleted = (cell_request().get("metadata") or {}).get("deletedCells") or ()
    if _code_cell and _code_cell in (_cell_id(), *deleted):
        _code_cell = None


def _note_previews(widget: object) -> None:
    if isinstance(preview := getattr(widget, "_preview", None), Preview) and not _is_vs_code():
        _boxed.setdefault(id(getattr(widget, "workspace", widget)), preview)
    for child in widget.children if isinstance(widget, Box) else ():
        _note_previews(child)


def _before_cell(_: object) -> None:
    """A page cannot have its preview refreshed while a cell runs, which may be for long."""
    _boxed.clear()
    _forget_lost_code()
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
