"""What the rows chose for a linked model, which each fold of a validation must choose again."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ...core.errors import PGMError
from ...core.graphs.graph import Edge
from ...core.messages import say
from ...data.dataset import Dataset
from ...learning.structure.learned import Learned
from ..data_link import Link, Linked
from .scoring import constraint_options


def with_numbers_as_read(rows: Dataset, link: Link) -> Dataset:
    """The rows with the numbers behind their bins, so that a fold can cut bins of its own."""
    cells = {raw.name: raw for raw in link.data.raw}
    numbers = {
        name: replace(cells[binding.column], name=name)
        for name, binding in link.bindings.items()
        if rows.domain[name].cuts is not None and binding.column in cells
    }
    return replace(rows, raw=[numbers.get(raw.name, raw) for raw in rows.sources()])


def _own_search(linked: Linked) -> Learned | None:
    """The search that chose the graph. Saved work and assigned models have only its method."""
    search = linked.link.search
    return search if search and search.options["method"] == linked.model.notes.searched else None


def has_searched_edges(linked: Linked) -> bool:
    """Whether a search chose this graph, or an edge that is still in it."""
    model, link, _ = linked
    if (search := _own_search(linked)) is None:
        return bool(model.notes.searched)
    return not set(map(frozenset, search.edges)).isdisjoint(
        map(frozenset, link.column_edges(model))
    )


def search_options(linked: Linked) -> dict[str, Any]:
    """The arguments that repeat the search, in the present names of the nodes.

    Later pins are left out, since pinning what was found would hand it to every fold.
    """
    model, link, settings = linked
    nodes, method = link.nodes, model.notes.searched
    if search := _own_search(linked):
        options = dict(search.options)
    else:
        options = {"method": method, "score": settings.score, "ess": settings.ess}
        options |= constraint_options(linked)

    def named(edges: Iterable[Edge]) -> list[Edge]:
        return [(nodes[a], nodes[b]) for a, b in edges if a in nodes and b in nodes]

    options |= {key: named(options[key]) for key in ("required", "forbidden")}
    options |= {
        key: nodes.get(str(options[key]))
        for key in ("target", "root")
        if options.get(key) is not None
    }
    options["tiers"] = [[nodes[c] for c in tier if c in nodes] for tier in options["tiers"]]
    if method == "tan" and options.get("target") is None:
        raise PGMError(
            say(
                "missing_argument",
                "A search made this tree around a class that the editor does not know, so the "
                "folds cannot repeat it. Use cross_validate in a cell.",
            )
        )
    return options | {"prior": settings.prior}
