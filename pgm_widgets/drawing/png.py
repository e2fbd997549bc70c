"""A scene as PNG, drawn by resvg from its SVG."""

import sys
from io import BytesIO

import numpy as np

from ..core.errors import FormatError
from ..core.messages import say
from .scene import (
    AMBER,
    BLUE,
    BORDER,
    DARK_AMBER,
    DIMMED,
    EDGE,
    INK,
    PURPLE,
    RED,
    STATE_COLOURS,
    TINT,
    TRACK,
    WHITE,
    Polygon,
    Scene,
    paler,
)
from .svg import svg_of
from .time import FORECAST_STRENGTH

# The greys also smooth the edges of letters and lines.
_PALETTE = [
    *(WHITE, TRACK, BORDER, paler(INK, DIMMED), EDGE, paler(INK, 0.8), INK),
    *(BLUE, paler(BLUE, 0.7), paler(BLUE, DIMMED)),
    *(DARK_AMBER, AMBER, paler(AMBER, DIMMED), TINT),
    *(RED, paler(TRACK, DIMMED)),
]
_BAND_COLOURS = [*STATE_COLOURS, *(paler(each, FORECAST_STRENGTH) for each in STATE_COLOURS)]
_OPACITIES = (0, 85, 170, 255)


def png_of(scene: Scene, scale: float, background: str = WHITE) -> bytes:
    if sys.platform == "emscripten":
        raise FormatError(
            say("not_in_browser", "Python in a browser cannot draw a PNG. Save the picture as SVG.")
        )
    import resvg_py

    width, height = (max(1, round(side * scale)) for side in (scene.width, scene.height))
    return bytes(resvg_py.svg_to_bytes(svg_of(scene, background), width=width, height=height))


def small_png_of(scene: Scene, scale: float) -> bytes:
    """The picture in few colours, for a third of the bytes, and transparent, for any theme."""
    from PIL import Image

    fills = {shape.fill for shape in scene.shapes if isinstance(shape, Polygon)}
    inks = _PALETTE + [colour for colour in (PURPLE, *_BAND_COLOURS) if colour in fills]
    colours = bytes.fromhex("".join(colour[1:] for colour in inks))
    palette = Image.new("P", (1, 1))
    palette.putpalette(colours)
    image = Image.open(BytesIO(png_of(scene, scale, background="none")))
    nearest = np.asarray(image.convert("RGB").quantize(palette=palette, dither=Image.Dither.NONE))
    level = np.asarray(image.getchannel("A").point(lambda alpha: round(alpha / _OPACITIES[1])))
    # The palette is repeated at each opacity, and fully transparent pixels take entry 0.
    small = Image.fromarray((level * len(inks) + nearest) * (level > 0))
    small.putpalette(colours * len(_OPACITIES))
    file = BytesIO()
    small.save(file, "png", transparency=bytes(alpha for alpha in _OPACITIES for _ in inks))
    return file.getvalue()
