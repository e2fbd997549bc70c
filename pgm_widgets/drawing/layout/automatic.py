"""Automatic layout: compact, with arrows running down the page and few crossings.

Each connected part is laid out alone, and the parts are packed to suit a landscape screen. Effort
is a count of moves, never a time, so the same graph always gets the same layout.
"""

import math

import numpy as np

from ...core.arrays import Floats
from ...core.graphs.graph import MixedGraph
from ...models.model import Model
from ...models.notes import Point
from .boxes import Indices, edge_ends
from .cards import card_sizes
from .component import SCREEN, ComponentLayout
from .lagged import drawn_graph, loop_room
from .stress import hops_from, neighbour_lists

_PART_GAP = 40


def arrange(model: Model) -> dict[str, Point]:
    """Fresh positions for every variable, whatever positions the model has."""
    return arrange_graph(drawn_graph(model), card_sizes(model) + loop_room(model))


def arrange_graph(graph: MixedGraph, sizes: Floats) -> dict[str, Point]:
    if not graph.nodes:
        return {}
    names, arcs, links = _parents_first(graph)
    index = {name: number for number, name in enumerate(graph.nodes)}
    declared = np.array([index[name] for name in names])
    sizes = sizes[declared]
    parts = _parts(len(names), arcs, links)
    # Large networks often repeat one small part many times.
    known: dict[tuple[bytes, bytes, int], Floats] = {}
    layouts = []
    for nodes, ends, arrows in parts:
        key = sizes[nodes].tobytes(), ends.tobytes(), arrows
        if len(nodes) == 1:
            known[key] = np.zeros((1, 2))
        elif key not in known:
            part = ComponentLayout(sizes[nodes], ends, arrows, len(nodes) / len(names))
            known[key] = part.corners(declared[nodes])
        layouts.append(known[key])
    extents = [(at + sizes[each[0]]).max(axis=0) for at, each in zip(layouts, parts, strict=True)]
    corners = np.empty_like(sizes)
    for (nodes, *_), layout, origin in zip(parts, layouts, _packed(np.array(extents)), strict=True):
        corners[nodes] = layout + origin
    found = dict(zip(names, corners.astype(int).tolist(), strict=True))
    return {name: (found[name][0], found[name][1]) for name in graph.nodes}


def _parents_first(graph: MixedGraph) -> tuple[list[str], Indices, Indices]:
    """Nodes in an order that arcs follow. An arc that closes a cycle is laid out as a link."""
    waiting = {name: len(parents) for name, parents in graph.parents.items()}
    order: list[str] = []
    for start in sorted(graph.nodes, key=lambda name: waiting[name] > 0):
        queue = [start] if waiting[start] >= 0 else []
        waiting[start] = -1
        for name in queue:
            for child in graph.children[name]:
                waiting[child] -= 1
                if waiting[child] == 0:
                    waiting[child] = -1
                    queue.append(child)
        order += queue
    arcs, links = edge_ends(order, graph.arcs), edge_ends(order, graph.links)
    forward = arcs[:, 0] < arcs[:, 1]
    return order, arcs[forward], np.vstack([links, arcs[~forward]])


def _parts(count: int, arcs: Indices, links: Indices) -> list[tuple[list[int], Indices, int]]:
    """Each connected part's nodes, its edges in its own numbering, and how many are arcs."""
    ends = np.vstack([arcs, links])
    neighbours = neighbour_lists(count, ends)
    part_of, number = np.full(count, -1), np.empty(count, np.intp)
    groups: list[list[int]] = []
    for node in range(count):
        if part_of[node] < 0:
            group = sorted(hops_from(node, neighbours))
            part_of[group], number[group] = len(groups), range(len(group))
            groups.append(group)
    owner = part_of[ends[:, 0]]
    edges = np.split(
        np.argsort(owner, kind="stable"), np.bincount(owner, None, len(groups)).cumsum()
    )
    return [
        (group, number[ends[own]], int((own < len(arcs)).sum()))
        for group, own in zip(groups, edges, strict=False)
    ]


def _packed(extents: Floats) -> Floats:
    """Corners for rectangles, tallest first, each as high as it fits: the best of a few widths."""
    padded = extents + _PART_GAP
    order = np.argsort(-padded[:, 1], kind="stable").tolist()
    ideal = math.sqrt(padded.prod(axis=1).sum() * SCREEN[0] / SCREEN[1])
    sizes = padded.tolist()

    def attempt(limit: float) -> Floats:
        corners = np.empty_like(extents)
        # A shelf is filled with stacks, each as wide as its first rectangle.
        top = bottom = left = right = y = 0.0
        for part in order:
            width, height = sizes[part]
            if y + height > bottom or left + width > right:
                if right + width > limit or not bottom:
                    top, bottom, right = bottom, bottom + height, 0.0
                left, right, y = right, right + width, top
            corners[part], y = (left, y), y + height
        return corners

    attempts = [attempt(max(ideal * share, SCREEN[0] + _PART_GAP)) for share in (1, 1.15, 1.3, 1.6)]
    return min(attempts, key=lambda corners: ((corners + extents).max(axis=0) / SCREEN).max())
