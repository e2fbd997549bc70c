"""Keeping the positions that a person chose, while no two cards overlap."""

from collections import deque
from collections.abc import Collection, Iterable, Mapping

import numpy as np

from ...core.arrays import Floats
from ...core.graphs.graph import MixedGraph
from ...models.model import Model
from ...models.notes import Point
from .automatic import arrange_graph
from .boxes import boxes_at, crowded, overlap
from .cards import card_sizes
from .lagged import drawn_graph, loop_room

_PUSHED_GAP = 20
_NEW_GAP = 36
_MOST_FITTED_IN = 60
_SCALE_SAMPLE = 300
_FARTHEST = 1e9


def place(model: Model, collapsed: Collection[str] = ()) -> dict[str, Point]:
    """A position for every variable, as near to `model.notes.positions` as cards allow."""
    sizes, known = card_sizes(model, collapsed), model.notes.positions
    return place_graph(drawn_graph(model), sizes if known else sizes + loop_room(model), known)


def make_room(
    model: Model, fixed: Collection[str], collapsed: Collection[str] = ()
) -> dict[str, Point]:
    """Positions after the `fixed` cards have pushed aside those they overlap, and so on in turn.

    Where fixed cards overlap each other, the later variable gives way.
    """
    boxes = card_boxes(model, collapsed)
    _push_aside(boxes, sorted(map(model.domain.index, model.names(fixed))))
    return _named(model.variables, boxes)


def card_boxes(model: Model, collapsed: Collection[str] = ()) -> Floats:
    """The cards as they stand, overlapping or not. They are placed only if some lack a position."""
    positions = model.notes.positions
    if len(positions) < len(model.variables):
        positions = place(model, collapsed)
    corners = np.array([positions[name] for name in model.variables], float).reshape(-1, 2)
    return boxes_at(corners.clip(-_FARTHEST, _FARTHEST), card_sizes(model, collapsed))


def place_graph(
    graph: MixedGraph, sizes: Floats, positions: Mapping[str, Point]
) -> dict[str, Point]:
    # Some programs write the same position for every node that was never moved.
    first_at = {tuple(positions[n]): n for n in reversed(graph.nodes) if n in positions}
    usable = {name for (x, y), name in first_at.items() if abs(x) + abs(y) < _FARTHEST}
    known = np.array([name in usable for name in graph.nodes], bool)
    names = [name for name in graph.nodes if name in usable]
    if not names or (len(names) == 1 and len(positions) > 2):
        return arrange_graph(graph, sizes)
    corners = np.array([positions[name] for name in names], float)
    placed = boxes_at(corners, sizes[known])
    if len(crowded(placed)):
        placed = _spread(placed)
    elif known.all():
        return {name: positions[name] for name in names}
    boxes = boxes_at(np.full_like(sizes, np.nan), sizes)
    boxes[known] = placed
    if len(known) - len(names) > _MOST_FITTED_IN:
        _add_below(graph, boxes, sizes)
    else:
        _fit_in(graph, boxes, sizes)
    return _named(graph.nodes, boxes)


def _named(names: Iterable[str], boxes: Floats) -> dict[str, Point]:
    return {name: (x, y) for name, (x, y) in zip(names, boxes[:, :2].tolist(), strict=True)}


def _spread(boxes: Floats) -> Floats:
    """Enlarge a drawing made for smaller nodes. A few close pairs are pushed apart instead."""
    corners, sizes = boxes[:, :2], boxes[:, 2:] - boxes[:, :2]
    scales = np.sort(_scales(boxes))
    if len(crowded(boxes)) > max(2, 0.1 * len(boxes)) or scales[0] > 1.6:
        usual = scales[int(0.75 * (len(scales) - 1))]
        scale = max(1.0, scales[scales <= 1.5 * usual].max())
        scale = min(scale, _FARTHEST / 4 / np.ptp(corners, axis=0).max(initial=1e-200))
        boxes = boxes_at(np.round((corners - corners.min(axis=0)) * scale), sizes)
    for card in crowded(boxes).tolist():
        if overlap(boxes, boxes[card]).sum() > 1:
            _push_aside(boxes, [card])
    return boxes


def _scales(boxes: Floats) -> Floats:
    """For a sample of cards, the enlargement at which each is clear of all others."""
    sample = boxes[:: 1 + len(boxes) // _SCALE_SAMPLE, None]
    with np.errstate(divide="ignore", over="ignore"):
        apart = boxes[:, :2] - sample[..., :2]
        size = np.where(apart > 0, sample[..., 2:] - sample[..., :2], boxes[:, 2:] - boxes[:, :2])
        needed = ((size + _NEW_GAP) / np.abs(apart)).min(axis=2)
    return np.asarray(np.where(np.isfinite(needed), needed, 0).max(axis=1))


def _push_aside(boxes: Floats, fixed: Iterable[int]) -> None:
    """Each card moves at most once, to a spot clear of every card that has already settled."""
    settled = np.zeros(len(boxes), bool)
    queue: deque[int] = deque()

    def settle(card: int) -> None:
        if overlap(boxes[settled], boxes[card]).any():
            boxes[card] = _nearest_free(boxes[card], boxes[settled], _PUSHED_GAP)
        settled[card] = True
        queue.append(card)

    for card in fixed:
        settle(card)
    while queue:
        for card in np.flatnonzero(overlap(boxes, boxes[queue.popleft()]) & ~settled).tolist():
            settle(card)


def _nearest_free(box: Floats, others: Floats, gap: int) -> Floats:
    """The nearest clear spot lines up, on each axis, with where it was or with some card's side."""
    size = box[2:] - box[:2]
    barred = np.hstack([np.floor(others[:, :2] - size - gap), np.ceil(others[:, 2:] + gap)])
    barred -= np.tile(box[:2], 2)
    reach = 256.0
    while True:
        near = barred[overlap(barred, np.array([-reach, -reach, reach, reach]))]
        # Descending, so that of two equal moves the one rightward or downward is taken.
        xs, ys = (np.unique(np.append(near[:, axis::2], 0))[::-1] for axis in (0, 1))
        in_x = (near[:, 0] < xs[:, None]) & (xs[:, None] < near[:, 2])
        in_y = (near[:, 1] < ys[:, None]) & (ys[:, None] < near[:, 3])
        taken = in_x.astype(np.float32) @ in_y.T.astype(np.float32) > 0
        distance = np.where(taken, np.inf, np.hypot(xs[:, None], ys))
        column, row = np.unravel_index(distance.argmin(), distance.shape)
        if distance[column, row] < reach:
            return np.asarray(box + np.tile([xs[column], ys[row]], 2))
        reach *= 2


def _fit_in(graph: MixedGraph, boxes: Floats, sizes: Floats) -> None:
    """Put each new card under its parents, over its children or beside its neighbours."""
    index = {name: number for number, name in enumerate(graph.nodes)}
    missing = np.isnan(boxes[:, 0])

    def placed(names: Iterable[str]) -> Floats:
        return boxes[[index[name] for name in names if not missing[index[name]]]]

    def relatives(card: int) -> list[Floats]:
        name = graph.nodes[card]
        return [placed(side[name]) for side in (graph.parents, graph.children, graph.neighbours)]

    while missing.any():
        waiting = np.flatnonzero(missing).tolist()
        card = next((card for card in waiting if any(map(len, relatives(card)))), waiting[0])
        parents, children, neighbours = relatives(card)
        others = boxes[~missing]
        if len(parents):
            wish = parents[:, 0].mean(), parents[:, 3].max() + _NEW_GAP
        elif len(children):
            wish = children[:, 0].mean(), children[:, 1].min() - _NEW_GAP - sizes[card, 1]
        elif len(neighbours):
            wish = neighbours[:, 0].mean(), neighbours[:, 1].mean()
        else:
            wish = others[:, 0].mean(), others[:, 1].mean()
        corner = np.round(wish)
        boxes[card] = _nearest_free(np.append(corner, corner + sizes[card]), others, _NEW_GAP)
        missing[card] = False


def _add_below(graph: MixedGraph, boxes: Floats, sizes: Floats) -> None:
    """Lay out many new cards as a network of their own, under the old one."""
    missing = np.isnan(boxes[:, 0])
    new = dict.fromkeys(name for name, absent in zip(graph.nodes, missing, strict=True) if absent)
    arcs, links = (
        [(a, b) for a, b in edges if a in new and b in new] for edges in (graph.arcs, graph.links)
    )
    corners = np.array([*arrange_graph(MixedGraph(new, arcs, links), sizes[missing]).values()])
    origin = np.round([boxes[~missing, 0].min(), boxes[~missing, 3].max() + 2 * _NEW_GAP])
    boxes[missing] = boxes_at(corners + origin, sizes[missing])
