"""Bending edges round the cards in their way.

An edge is a quadratic curve between two centres, whose control point is the midpoint moved by
`bend` along the normal (-dy, dx) / length. A share t of the way along, it lies 2t(1 - t) * bend
off the straight line. So each card forbids one interval of bends, read off from its outline, and
the edge takes the gentlest bend that the fewest cards forbid.
"""

from collections.abc import Collection

import numpy as np

from ...core.arrays import Floats
from ...models.dynamic.template import lagged_edges
from ...models.model import Model
from .boxes import Indices, edge_ends, overlap, overlapping_pairs
from .lagged import lag_offsets
from .overlaps import card_boxes

_STEP = 5
_STEPS = 68
_CLEARANCE = 6
_LEVEL = 0.5  # An arrow with a gentler slope leaves a card where its loops would be.
_LONGEST_BENT = 1400
_ARC_BENDS = np.array([1, -1, 1.6, -1.6, 2.3, -2.3])
_ARC_SHARES = np.array([0.15, 0.3, 0.4, 0.5, 0.6, 0.7, 0.85])
_OUTLINE = np.array([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y]).T


def edge_bends(model: Model, collapsed: Collection[str] = ()) -> list[int]:
    """A bend for each of `every_edge`: 0 unless it must clear a card or another arrow."""
    boxes = card_boxes(model, collapsed)
    edges = [*model.edges, *(edge[:2] for edge in lagged_edges(model))]
    bends = bends_among(boxes, ends := edge_ends(model.variables, edges))
    bends[len(model.edges) :] += np.array(lag_offsets(model), np.intp)
    for loop in np.flatnonzero(ends[:, 0] == ends[:, 1]):
        bends[loop] *= _loop_side(boxes, ends, ends[loop, 0])
    return [*bends.tolist()]


def _loop_side(boxes: Floats, ends: Indices, card: int) -> int:
    """1 for the card's right side, or -1 for its left, if fewer arrows pass through that."""
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2
    across, down = (centres[ends[(ends == card).any(axis=1)].ravel()] - centres[card]).T
    sides = np.sign(across[np.abs(down) < _LEVEL * np.abs(across)])
    return -1 if sides.sum() > 0 else 1


def arc_bends(boxes: Floats, ends: Indices) -> Indices:
    """For edges `A <-> B`: as on the canvas, the gentlest bend that passes behind the fewest cards.

    It is never 0, where an arrow may run.
    """
    centres = (boxes[:, :2] + boxes[:, 2:]) @ np.array([0.5, 0.5j])
    bends = np.zeros(len(ends), np.intp)
    for at, (tail, head) in enumerate(centres[ends]):
        length, t = max(abs(head - tail), 1), _ARC_SHARES
        choices = _ARC_BENDS * (125 + length / 12) * (-1 if head.real > tail.real else 1)
        points = tail + (head - tail) * (t + 2j * t * (1 - t) * choices[:, None] / length)
        spots = np.stack([points.real, points.imag] * 2, axis=-1) + np.array([-12, -12, 12, 12])
        behind = overlap(spots[..., None, :], np.delete(boxes, ends[at], axis=0)).any(axis=1)
        bends[at] = choices[behind.sum(axis=1).argmin()]
    return bends


def bends_among(boxes: Floats, ends: Indices) -> Indices:
    centres, halves = (boxes[:, :2] + boxes[:, 2:]) / 2, (boxes[:, 2:] - boxes[:, :2]) / 2
    tails, heads = centres[ends[:, 0]], centres[ends[:, 1]]
    lengths = np.hypot(*(heads - tails).T)
    along = (heads - tails) / np.maximum(lengths, 1)[:, None]
    normals = along[:, ::-1] * (-1, 1)
    limits = np.minimum(1.2 * lengths, _STEP * _STEPS)

    def near(edges: Indices, reach: Floats) -> tuple[Indices, Indices]:
        """Pairs of an edge and another card, within `reach` of the straight line."""
        margin = np.abs(normals[edges]) * reach[edges, None]
        low, high = np.minimum(tails, heads)[edges], np.maximum(tails, heads)[edges]
        edge, card = overlapping_pairs(np.hstack([low - margin, high + margin]), boxes)
        edge = edges[edge]
        aside = np.einsum("ij,ij->i", centres[card] - tails[edge], normals[edge])
        room = np.einsum("ij,ij->i", halves[card], np.abs(normals)[edge]) + reach[edge]
        keep = (np.abs(aside) < room) & (card != ends[edge, 0]) & (card != ends[edge, 1])
        return edge[keep], card[keep]

    bends = np.zeros(len(ends), np.intp)
    in_way = near(np.flatnonzero((lengths > 1) & (lengths < _LONGEST_BENT)), 0 * lengths)[0]
    blocked = np.flatnonzero(np.bincount(in_way))
    edge, card = near(blocked, limits / 2)

    choices = np.arange(-_STEPS, _STEPS + 1) * _STEP
    width = len(choices) + 1
    row = np.searchsorted(blocked, edge) * width
    offsets, (dx, dy) = (centres[card] - tails[edge]).T, along[edge].T

    def cards_within(clearance: float) -> Indices:
        """For each blocked edge and each choice of bend, how many cards come that close."""
        x, y = offsets[:, None] + _OUTLINE[..., None] * (halves[card].T[:, None] + clearance)
        share = np.clip((x * dx + y * dy) / lengths[edge], 0.01, 0.99)
        touching = (y * dx - x * dy) / (2 * _STEP * share * (1 - share)) + _STEPS
        first, after = (
            row + np.clip(np.ceil(bound), 0, width - 1).astype(np.intp)
            for bound in (touching.min(axis=0), touching.max(axis=0))
        )
        size = len(blocked) * width
        changes = np.bincount(first, None, size) - np.bincount(after, None, size)
        return changes.reshape(-1, width).cumsum(axis=1)[:, :-1]

    hidden = cards_within(0.5)
    cost = hidden + 0.2 * cards_within(_CLEARANCE) + np.abs(choices) / (_STEP * _STEPS)
    helps = (hidden < np.bincount(in_way)[blocked, None]) & (
        np.abs(choices) <= limits[blocked, None]
    )
    best = choices[np.where(helps, cost, np.inf).argmin(axis=1)]
    bends[blocked] = np.where(helps.any(axis=1), best, 0)
    return bends
