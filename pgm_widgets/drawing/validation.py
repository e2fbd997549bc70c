"""A validation's three plots: the confusion matrix, the ROC curves and the calibration.

Text takes the page's own colour and tints are transparent, so they suit a light or a dark theme.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ..core.arrays import Floats
from ..core.messages import tr
from ..learning.validation.results import Validation
from ..models.notes import Point
from .scene import AMBER, BLUE, GREEN, MUTED, RED, Box, Curve, Polygon, Scene, Shape, Text
from .svg import svg_of
from .text_fitting import fitted, text_length

MOST_STATES = 20
"""The confusion matrix shows so many states, and the curves one for each colour: the commonest."""
_COLOURS = (BLUE, AMBER, GREEN, RED, "#8f5fd6", "#0e9aa7")
_INK = "currentColor"  # verbatim
_ROWS_FOR_TEN_BANDS = 200
_SIDE, _TOP, _LEFT, _LINE = 200, 44, 38, 16


def validation_html(result: Validation) -> str:
    """The plots side by side, or under each other where the page is narrow."""
    counts = result.confusion.values
    common = np.argsort(-counts.sum(axis=1), kind="stable")
    curves = sorted(at for at in common[: len(_COLOURS)].tolist() if counts[at].any())
    scenes = [_confusion(result, counts, common)]
    if len(curves) > 1:
        if len(result.states) == 2:
            true = result.variable.true_place
            curves = [int(common[1]) if true is None else true]
        states = [result.states[at] for at in curves]
        scenes += [_roc(result, states), _calibration(result, states)]
        if len(result.states) > len(_COLOURS):
            _add_note(scenes[1], _commonest(len(states), len(result.states)))
    plots = "".join(svg_of(scene, background="none") for scene in scenes)
    style = (
        "display:flex;flex-wrap:wrap;gap:8px 20px;align-items:flex-start;margin-top:8px"  # verbatim
    )
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{plots}</div>'  # verbatim


def _confusion(result: Validation, counts: Floats, common: np.ndarray) -> Scene:
    shown = sorted(common[:MOST_STATES].tolist())
    texts = {(a, b): _count(counts[a, b]) for a in shown for b in shown}
    size = 12 if len(shown) < 7 else 10
    width = max(_SIDE / len(shown), 8 + max(text_length(text, size) for text in texts.values()))
    height, labels = max(_SIDE / len(shown), 20), [result.states[at] for at in shown]
    # Labels that do not fit under their columns are numbered instead.
    is_numbered = width < 56 and any(text_length(label, 11) > width - 2 for label in labels)
    sides = [fitted(label, 130, 11) for label in labels]
    if is_numbered:
        sides = [f"{label}  {number}" for number, label in enumerate(sides, 1)]
    left = max(_LEFT, 12 + max(text_length(label, 11) for label in sides))
    title, bottom = tr("Confusion matrix"), _TOP + height * len(shown)
    shapes = _headings(
        title, tr("true state"), tr("most probable state"), left, width * len(shown), bottom
    )
    for row, actual in enumerate(shown):
        y = _TOP + row * height
        shapes.append(
            Text(left - 6, y + height / 2 + 4, sides[row], 11, _INK, "end", room=left - 6)
        )
        label = str(row + 1) if is_numbered else fitted(labels[row], width - 2, 11)
        shapes.append(
            Text(left + (row + 0.5) * width, bottom + 15, label, 11, _INK, "middle", room=width)
        )
        for column, predicted in enumerate(shown):
            x, count = left + column * width, counts[actual, predicted]
            colour = MUTED if not count else BLUE if row == column else AMBER
            share = count / (counts[actual].sum() or 1)
            corners = _corners(x + 1, y + 1, width - 2, height - 2)
            shapes.append(Polygon(corners, colour, round(0.1 + 0.5 * share, 2)))
            text, ink = texts[actual, predicted], _INK if count else MUTED
            shapes.append(
                Text(x + width / 2, y + height / 2 + 4, text, size, ink, "middle", room=width)
            )
    scene = Scene(0, 0, left + width * len(shown) + 4, bottom + 40, title, shapes)
    if len(shown) < len(counts):
        _add_note(scene, _commonest(len(shown), len(counts)))
    return scene


def _commonest(shown: int, count: int) -> str:
    return tr("The {shown} commonest of {count:,} states", shown=shown, count=count)


def _add_note(scene: Scene, note: str) -> None:
    scene.shapes.append(Text(_LEFT, scene.height + 10, note, 11, MUTED))
    scene.height += _LINE


def _count(count: float) -> str:
    return f"{count:,.0f}" if count % 1 == 0 or count >= 100 else f"{count:.3g}"


def _roc(result: Validation, states: Sequence[str]) -> Scene:
    curves = [result.roc(state) for state in states]
    keys = [
        tr("{state} (AUC {area:.3f})", state=fitted(state, 110, 11), area=curve.auc)
        for state, curve in zip(states, curves, strict=True)
    ]
    scene = _square(tr("ROC curve"), tr("true positive rate"), tr("false positive rate"), keys)
    for (false, true, _, _), colour in zip(curves, _COLOURS, strict=False):
        # Of the points within two pixels along the curve, the first and the last are enough.
        changes = np.diff(np.floor((false + true) * _SIDE / 2)) > 0
        kept = np.append(True, changes) | np.append(changes, True)
        points = list(map(_point, false[kept].tolist(), true[kept].tolist()))
        if len(curves) == 1:
            scene.shapes.append(Polygon((*points, _point(1, 0)), colour, 0.1))
        scene.shapes += _line(points, colour, 1.8)
    return scene


def _calibration(result: Validation, states: Sequence[str]) -> Scene:
    bands = 10 if max(len(result.truth), result.weights.sum()) >= _ROWS_FOR_TEN_BANDS else 5
    keys = [fitted(state, _SIDE - 20, 11) for state in states]
    scene = _square(
        tr("Calibration"), tr("share that came true"), tr("predicted probability"), keys
    )
    for state, colour in zip(states, _COLOURS, strict=False):
        predicted, observed, cases = result.calibration(state, bands)
        points = list(map(_point, predicted.tolist(), observed.tolist()))
        if len(states) == 1:
            scene.shapes += [part._replace(opacity=0.5) for part in _line(points, colour, 1)]
        for (x, y), share in zip(points, cases / cases.sum(), strict=True):
            radius = 2 + 5 * math.sqrt(share)
            scene.shapes.append(Box(x - radius, y - radius, 2 * radius, 2 * radius, radius, colour))
    _add_note(scene, tr("Larger dots have more cases."))
    return scene


def _square(title: str, up: str, along: str, keys: Sequence[str]) -> Scene:
    """Axes from 0 to 1 with a grid and the diagonal, and a key for each colour."""
    bottom = _TOP + _SIDE
    shapes = _headings(title, up, along, _LEFT, _SIDE, bottom)
    for tick in (0, 0.25, 0.5, 0.75, 1):
        for start, end in ((tick, 0), (tick, 1)), ((0, tick), (1, tick)):
            ends = _point(*start), _point(*end)
            shapes.append(Curve(ends[0], *ends, MUTED, 1, opacity=0.2 if tick % 1 else 0.5))
        x, y = _point(tick, tick)
        shapes.append(Text(x, bottom + 15, f"{tick:g}", 10, MUTED, "middle"))
        shapes.append(Text(_LEFT - 8, y + 3.5, f"{tick:g}", 10, MUTED, "end"))
    shapes.append(Curve(_point(0, 0), _point(0, 0), _point(1, 1), MUTED, 1, (4, 4)))
    for line, (key, colour) in enumerate(zip(keys, _COLOURS, strict=False)):
        y = bottom + 50 + line * _LINE
        shapes += [
            Box(_LEFT, y - 6, 12, 4, 2, colour),
            Text(_LEFT + 18, y, key, 11, _INK, room=_SIDE - 8),
        ]
    return Scene(0, 0, _LEFT + _SIDE + 12, bottom + 40 + len(keys) * _LINE, title, shapes)


def _headings(
    title: str, up: str, along: str, left: float, width: float, bottom: float
) -> list[Shape]:
    return [
        Text(4, 14, title, 13, _INK, bold=True),
        Text(4, _TOP - 11, f"↑ {up}", 11, MUTED),
        Text(left + width / 2, bottom + 32, f"{along} →", 11, MUTED, "middle"),
    ]


def _point(x: float, y: float) -> Point:
    return _LEFT + x * _SIDE, _TOP + (1 - y) * _SIDE


def _corners(x: float, y: float, width: float, height: float) -> tuple[Point, ...]:
    return (x, y), (x + width, y), (x + width, y + height), (x, y + height)


def _line(points: Sequence[Point], colour: str, width: float) -> Iterator[Curve]:
    """Straight pieces, each a little too long so that corners have no notch."""
    for start, end in pairwise(points):
        if length := math.dist(start, end):
            x, y = (b + (b - a) * width / 2 / length for a, b in zip(start, end, strict=True))
            yield Curve(start, start, (x, y), colour, width)
