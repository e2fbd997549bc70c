"""The margins round a drawing, and the key and note under it."""

import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from ..core.arrays import Floats
from ..core.messages import tr
from .edges import Stroke, line
from .scene import MUTED, Box, Curve, Scene, Shape, Text
from .text_fitting import text_length, wrapped

_MARGIN = 12
_LEAST_CAPTION_EMS = 28

KeyEntry: TypeAlias = tuple[Stroke | Box, str]
"""An edge's stroke or a card's frame, and what it means."""


def page(
    shapes: list[Shape],
    boxes: Floats,
    description: str,
    key: Sequence[KeyEntry] = (),
    note: str = "",
    lettered: bool = True,
) -> Scene:
    """The finished scene: the shapes, then the key and the note below them, within margins.

    A drawing that is not `lettered` is too large for text. It will be shown much reduced, so its
    lines are made heavier.
    """
    extent, notes = longest_side(boxes), [note]
    if not lettered:
        shapes = [_heavier(shape, extent / 1500) for shape in shapes]
        notes.insert(0, tr("{picture}: too large to label at this size", picture=description))
    curves = np.array([shape[:3] for shape in shapes if isinstance(shape, Curve)]).reshape(-1, 3, 2)
    t = np.linspace(0, 1, 9)
    along = np.stack([(1 - t) ** 2, 2 * t * (1 - t), t**2], axis=1) @ curves
    points = np.vstack([boxes.reshape(-1, 2), along.reshape(-1, 2)])
    if not len(points):
        points = np.zeros((1, 2))
    (left, top), (right, bottom) = points.min(axis=0).tolist(), points.max(axis=0).tolist()

    # A large drawing is shown small, so its caption grows with it.
    # In a long strip it would then dwarf the cards' own text.
    size = max(13, round(min(extent, 4 * (bottom - top) if lettered else extent) / 80))
    room = max(right - left, _LEAST_CAPTION_EMS * size)
    x = math.inf
    bottom += 6 * bool(key or any(notes))
    for sample, meaning in key:
        words = text_length(meaning, size)
        length = 3 * size + words
        if x + length > left + room:
            x, bottom = left, bottom + 1.7 * size
        shapes.append(_sample(sample, x, bottom - 0.6 * size, size / 13))
        shapes.append(Text(x + 3 * size, bottom - 0.25 * size, meaning, size, MUTED, room=words))
        right, x = max(right, x + length), x + length + 1.5 * size
    for text in (text for note in notes for text in wrapped(note, room, size)):
        bottom += 1.5 * size
        right = max(right, left + text_length(text, size))
        shapes.append(Text(left, bottom - 0.25 * size, text, size, MUTED, room=right - left))
    left, top = math.floor(left) - _MARGIN, math.floor(top) - _MARGIN
    width, height = math.ceil(right) + _MARGIN - left, math.ceil(bottom) + _MARGIN - top
    return Scene(left, top, width, height, description, shapes)


def longest_side(boxes: Floats) -> float:
    return float(np.ptp(boxes.reshape(-1, 2), axis=0).max()) if len(boxes) else 0.0


def _heavier(shape: Shape, width: float) -> Shape:
    if isinstance(shape, Curve):
        dashes = tuple(dash * width for dash in shape.dashes)
        return shape._replace(width=shape.width * width / 2, dashes=dashes)
    return shape._replace(stroke_width=width) if isinstance(shape, Box) else shape


def _sample(style: Stroke | Box, x: float, y: float, scale: float) -> Shape:
    if isinstance(style, Box):
        return Box(x, y - 7 * scale, 30 * scale, 14 * scale, 4 * scale, *style[5:])
    start = complex(x, y)
    return line(start, start + 15 * scale, start + 30 * scale, style)
