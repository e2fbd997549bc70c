"""How a model or a graph draws itself in a cell, although drawing lies in a higher layer."""

from collections.abc import Mapping
from html import escape
from importlib import import_module
from typing import Any, Protocol, TypeAlias, cast

from .graphs.graph import Edge, MixedGraph
from .messages import tr

Bundle: TypeAlias = tuple[dict[str, Any], dict[str, Any]]
"""A notebook output: its data by media type, and their metadata."""


class Renderer(Protocol):
    """What the registered module offers."""

    def mimebundle(self, model: object) -> Bundle: ...

    def graph_mimebundle(self, graph: MixedGraph, styles: Mapping[Edge, str] | None) -> Bundle: ...

    def validation_html(self, result: object) -> str: ...


_modules: list[str] = []


def register_renderer(module: str) -> None:
    """Name the module that draws. It is imported when the first picture is wanted."""
    _modules.append(module)


def renderer() -> Renderer:
    return cast(Renderer, import_module(_modules[-1]))


def picture(graph: MixedGraph, styles: Mapping[Edge, str] | None = None) -> dict[str, Any]:
    """A graph's picture by media type. An edge's style is same, added, missing, reversed or marked.

    The PNG has two pixels to a point, so the HTML is there to say how wide it is.
    """
    data, metadata = renderer().graph_mimebundle(graph, styles)
    if "image/png" in data:
        source, width = data["image/png"], metadata["image/png"]["width"]
        name = escape(tr("Graph"))
        data["text/html"] = (  # verbatim
            f'<img alt="{name}" width="{width}" src="data:image/png;base64,{source}">'
        )
    return data
