"""The edits that a page can ask for. Importing this package registers them."""

from . import clipboard, data, findings, graph, layout, tables, time

__all__ = ["clipboard", "data", "findings", "graph", "layout", "tables", "time"]
