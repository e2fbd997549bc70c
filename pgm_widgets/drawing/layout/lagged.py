"""Making room for the lagged arrows of a dynamic network, and keeping them apart."""

from collections import Counter

import numpy as np

from ...core.arrays import Floats
from ...core.graphs.graph import MixedGraph
from ...models.dynamic.template import lagged_edges
from ...models.model import Model

_FIRST_LOOP, _NEXT_LOOP, _LABEL_WIDTH = 30, 34, 30
_BEND_APART = 70


def drawn_graph(model: Model) -> MixedGraph:
    """The model's graph, with an arrow for each pair of nodes that only lagged arrows join."""
    graph = model.graph
    joined = set(map(frozenset, graph.arcs)) if lagged_edges(model) else set()
    pairs = {frozenset(edge[:2]): edge[:2] for edge in lagged_edges(model)}
    extra = [arc for pair, arc in pairs.items() if len(pair) == 2 and pair not in joined]
    return MixedGraph(graph.nodes, [*graph.arcs, *extra]) if extra else graph


def lag_offsets(model: Model) -> list[int]:
    """For each lagged arrow, a bend that clears the others of its pair. A loop has its reach."""
    edges, offsets = lagged_edges(model), {}
    taken = Counter(model.graph.arcs if edges else ())
    pairs = {*taken, *(edge[:2] for edge in edges)}
    for edge in sorted(edges, key=lambda each: each.lag):
        parent, child, _ = edge
        rank = taken[parent, child]
        if parent == child:
            offsets[edge] = _FIRST_LOOP + _NEXT_LOOP * rank
        else:
            rank = rank or int((child, parent) in pairs)
            offsets[edge] = _BEND_APART * rank
        taken[parent, child] = rank + 1
    return [offsets[edge] for edge in edges]


def loop_room(model: Model) -> Floats:
    """A row for each variable of the width and the height that its loops add to its card."""
    room = np.zeros((len(model.variables), 2))
    for (parent, child, _), reach in zip(lagged_edges(model), lag_offsets(model), strict=True):
        if parent == child:
            at = model.domain.index(child)
            room[at, 0] = max(room[at, 0], reach + _LABEL_WIDTH / 2)
    return room
