"""The few shapes that every picture is made of, in pixels with y growing downward."""

import math
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from ..models.notes import Point

WHITE = "#ffffff"
INK = "#1f2733"
MUTED = "#717a88"  # As easy to read on a dark notebook as on a light one.
BORDER = "#c9ced6"
TRACK = "#e9edf3"
EDGE = "#7d8694"
BLUE = "#2f6fde"
AMBER = "#d97706"
DARK_AMBER = "#92400e"
TINT = "#fdf7f0"
GREEN = "#1c9a5b"
RED = "#c62f3e"
PURPLE = "#9256d9"
STATE_COLOURS = (
    *("#3576e6", "#72cdb8", "#8a63d2", "#ec8fae"),
    *("#24786d", "#c9c25a", "#a33d63", "#9aa3b0"),
)
"""The states of a band, in turn. Their hues differ, since paleness marks the forecast."""
DIMMED = 0.42

Dashes: TypeAlias = tuple[float, ...]


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    radius: float
    fill: str
    stroke: str = ""
    stroke_width: float = 1
    dashes: Dashes = ()


class Text(NamedTuple):
    """`y` is the baseline. `room` is the width that the text must not pass, in any font."""

    x: float
    y: float
    text: str
    size: float
    colour: str = INK
    anchor: Literal["start", "middle", "end"] = "start"
    bold: bool = False
    room: float = math.inf


class Curve(NamedTuple):
    """A quadratic curve."""

    start: Point
    control: Point
    end: Point
    colour: str
    width: float
    dashes: Dashes = ()
    opacity: float = 1


class Polygon(NamedTuple):
    points: tuple[Point, ...]
    fill: str
    opacity: float = 1


Shape: TypeAlias = Box | Text | Curve | Polygon


@dataclass
class Scene:
    """Shapes in the order of painting. `description` is for readers who cannot see them."""

    left: float
    top: float
    width: float
    height: float
    description: str
    shapes: list[Shape] = field(default_factory=list)


def paler(colour: str, strength: float) -> str:
    """The colour mixed with white. Unlike transparency, this hides the edges behind a card."""
    channels = (255 - (255 - value) * strength for value in bytes.fromhex(colour[1:]))
    return "#" + bytes(map(round, channels)).hex()
