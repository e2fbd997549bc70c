"""The Data panel's edits. They change the graph or the settings, and the tables then follow."""

import warnings
from collections.abc import Iterable
from dataclasses import replace

from ...core.errors import PGMError, unknown_name
from ...core.graphs.graph import Edge
from ...core.messages import say
from ...core.variable import Variable
from ...document.document import Document
from ...drawing.layout.automatic import arrange
from ...drawing.layout.overlaps import place
from ...learning.structure.constraints import graph_of
from ...learning.structure.learners import learn_structure
from ..data.binding import with_parents
from ..data.following import with_prior
from ..data.opening import with_data
from ..data.scoring import constraint_options, constraints_of, scorer_of
from ..data_link import kept_tables, linked_parts, released, relinked, with_settings
from ..losses import losing, lost_with_edges
from ..operations import EDITS, replacing
from ..repair import with_room


@EDITS
@replacing
def open_data(document: Document, filename: str, data: bytes) -> Document:
    """Link a table to the document. `filename` gives its format, and is never used as a path."""
    return with_data(document, filename, data)


@EDITS
def set_learning(
    document: Document, score: str, method: str, prior: float, max_parents: int | None
) -> Document:
    document = with_prior(document, prior)
    return with_settings(document, score=score, method=method, max_parents=max_parents)


@EDITS
def refit_tables(document: Document, names: list[str]) -> Document:
    model, link, settings = linked_parts(document)
    chosen = link.informed(model).intersection(model.names(names))
    return replace(document, model=released(model, chosen, settings.prior))


@EDITS
def continue_fitting(document: Document) -> Document:
    return relinked(document, resumes=True)


@EDITS
def add_columns(document: Document, columns: list[str]) -> Document:
    """Bring in columns that have no node, under their own names."""
    model, link, _ = linked_parts(document)
    for column in columns:
        model = model.with_variable(link.data.domain[column].name)
    model = model.with_notes(positions=place(model, collapsed=document.collapsed))
    return with_room(replace(document, model=model), columns)


def _columns(document: Document, first: str, second: str) -> Edge:
    bindings = linked_parts(document).link.bindings
    for name in (first, second):
        if name not in bindings:
            raise unknown_name(
                say("unknown_column", "The data have no column for {name!r}.", name=name),
                name,
                bindings,
            )
    return bindings[first].column, bindings[second].column


@EDITS
def pin_edge(document: Document, first: str, second: str, on: bool) -> Document:
    model, _, settings = linked_parts(document)
    edge = _columns(document, first, second)
    if not on:
        return with_settings(document, pinned=settings.pinned - {edge})
    if (first, second) not in model.edges:
        raise PGMError(
            say(
                "unknown_edge",
                "There is no edge {first} -> {second} to pin.",
                first=first,
                second=second,
            )
        )
    rank = {column: at for at, tier in enumerate(settings.tiers) for column in tier}
    if rank.keys() >= set(edge) and rank[edge[0]] > rank[edge[1]]:
        raise PGMError(
            say(
                "against_tiers",
                "{first} -> {second} points to an earlier tier. Lift the tiers first.",
                first=first,
                second=second,
            )
        )
    return with_settings(document, pinned=settings.pinned | {edge})


@EDITS
def ban_edge(document: Document, first: str, second: str, on: bool) -> Document:
    """Keep two nodes apart, whichever way an edge would point. One that is there goes."""
    model, _, settings = linked_parts(document)
    pair = _columns(document, first, second)
    both = {pair, pair[::-1]}
    if not on:
        return with_settings(document, banned=settings.banned - both)
    edges = [edge for edge in model.edges if set(edge) == {first, second}]
    document = losing(document, *lost_with_edges(model, _into_kept(document, edges)))
    for edge in edges:
        document = replace(document, model=model.without_edge(*edge))
    return with_settings(document, banned=settings.banned | both, pinned=settings.pinned - both)


@EDITS
def lift_tiers(document: Document) -> Document:
    return with_settings(document, tiers=())


@EDITS
@replacing
def search(document: Document) -> Document:
    """Search from the present graph. Cards that nobody has moved are laid out afresh."""
    model, link, settings = linked = linked_parts(document)
    scorer, start = scorer_of(linked), link.column_edges(model)
    found = learn_structure(scorer, settings.method, start=start, **constraint_options(linked))
    if set(found.edges) == set(start):
        warnings.warn(
            say("no_better_graph", "The search found nothing better than this graph."), stacklevel=2
        )
        return document
    document = _with_column_edges(document, found.edges)
    learned = document.model.with_notes(searched=found.options["method"])
    places, layout = model.notes.positions, link.layout
    if layout.issuperset(places.values()) or places == arrange(model):
        learned = learned.with_notes(positions=arrange(learned))
        layout = frozenset(learned.notes.positions.values())
    return relinked(replace(document, model=learned), search=found, layout=layout)


@EDITS
@replacing
def go_back_in_search(document: Document, moves: int) -> Document:
    """Take up a graph of the last search, made to obey the pins and bans that were set since."""
    linked = linked_parts(document)
    found = linked.link.search
    if found is None or not set(found.graph.nodes) <= linked.link.nodes.keys():
        raise PGMError(say("no_search", "There is no search over these nodes to go back in."))
    then, constraints = found.edges_after(moves), constraints_of(linked)
    arcs = constraints.start_from(then, scorer_of(linked).families)
    edges = graph_of(constraints.domain, arcs).arcs
    if set(edges) != set(then):
        warnings.warn(
            say("graph_constrained", "The graph was changed to obey the pins, bans and limit."),
            stacklevel=2,
        )
    return _with_column_edges(document, edges)


def _into_kept(document: Document, edges: Iterable[Edge]) -> list[Edge]:
    model, _, settings = linked_parts(document)
    kept = kept_tables(model, settings.prior)
    return [edge for edge in edges if edge[1] in kept]


def _with_column_edges(document: Document, edges: Iterable[Edge]) -> Document:
    model, link, _ = linked_parts(document)
    nodes = link.nodes
    parents: dict[str, list[Variable]] = {name: [] for name in link.bindings}
    for parent, child in edges:
        parents[nodes[child]].append(model.domain[nodes[parent]])
    families = [with_parents(model.family(name), wanted) for name, wanted in parents.items()]
    changed = [family for family in families if family is not model.family(family.name)]
    if not changed:
        return document
    learned = model.with_families(changed)
    cut = _into_kept(document, sorted(set(model.edges) - set(learned.edges)))
    return losing(replace(document, model=learned), *lost_with_edges(model, cut))
