"""A scene as a LaTeX document that holds one tikzpicture, no wider than a page's text."""

from ..analysis.notation import LATEX_ESCAPES
from ..models.notes import Point
from .scene import Box, Curve, Dashes, Polygon, Scene, Shape, Text, paler
from .text_fitting import is_wide

_POINTS_A_PIXEL = 0.6
_WIDEST, _TALLEST = 430, 600
_ANCHORS = {"start": "base west", "middle": "base", "end": "base east"}  # verbatim
_ESCAPES = LATEX_ESCAPES | str.maketrans(
    {
        '"': r"\textquotedbl{}",
        "'": r"\textquotesingle{}",
        "`": r"\textasciigrave{}",
        # TeX would join two of these into one sign.
        "-": "-{}",
        ",": ",{}",
        "…": r"\dots{}",
        "\ufffd": "?",
        "≤": r"$\leq$",
        "≥": r"$\geq$",
        "±": r"$\pm$",
        "≈": r"$\approx$",
        "∞": r"$\infty$",
        "−": "$-$",
    }
)


def tikz_of(scene: Scene) -> str:
    # TeX cannot hold a length above 16,383 pt, so every coordinate is scaled here.
    unit = min(_POINTS_A_PIXEL, _WIDEST / scene.width, _TALLEST / scene.height)
    colours: dict[str, None] = {}

    def length(pixels: float) -> str:
        return f"{pixels * unit:z.2f}".rstrip("0").rstrip(".")

    def at(point: Point) -> str:
        return f"({length(point[0] - scene.left)},{length(point[1] - scene.top)})"

    def named(colour: str) -> str:
        colours[colour[1:]] = None
        return f"pgm{colour[1:]}"

    def stroke(colour: str, width: float, dashes: Dashes) -> str:  # verbatim
        pattern = ", dash pattern=on {}pt off {}pt".format(*map(length, dashes)) if dashes else ""
        return f"draw={named(colour)}, line width={length(width)}pt{pattern}"

    def command(shape: Shape) -> str:  # verbatim
        if isinstance(shape, Box):
            x, y, width, height, radius, fill = shape[:6]
            outline = f", {stroke(*shape[6:])}" if shape.stroke else ""
            return (
                rf"\path[fill={named(fill)}, rounded corners={length(radius)}pt{outline}] "
                f"{at((x, y))} rectangle {at((x + width, y + height))};"
            )
        if isinstance(shape, Curve):
            x, y = shape.control
            first, second = (at(((a + 2 * x) / 3, (b + 2 * y) / 3)) for a, b in shape[:3:2])
            outline = stroke(paler(shape.colour, shape.opacity), shape.width, shape.dashes)
            return (
                rf"\path[{outline}] "
                f"{at(shape.start)} .. controls {first} and {second} .. {at(shape.end)};"
            )
        if isinstance(shape, Polygon):
            fill = named(paler(shape.fill, shape.opacity))
            return rf"\fill[{fill}] {' -- '.join(map(at, shape.points))} -- cycle;"
        options = f"anchor={_ANCHORS[shape.anchor]}, text={named(shape.colour)}"
        options += f", scale={shape.size * unit / 10:.3f}" + r", node font=\bfseries" * shape.bold
        return (
            rf"\node[{options}] at {at((shape.x, shape.y))} {{{shape.text.translate(_ESCAPES)}}};"
        )

    commands = [command(shape) for shape in scene.shapes]
    texts = "".join(shape.text for shape in scene.shapes if isinstance(shape, Text))
    return "\n".join(
        [
            *_preamble(texts.translate(_ESCAPES)),
            r"\begin{document}",
            r"\begin{tikzpicture}[x=1pt, y=-1pt, inner sep=0pt,",
            r"  font=\fontsize{10}{12}\sffamily\selectfont]",
            *(rf"\definecolor{{pgm{code}}}{{HTML}}{{{code.upper()}}}" for code in colours),
            *commands,
            r"\end{tikzpicture}",
            "\\end{document}\n",
        ]
    )


def _preamble(text: str) -> list[str]:
    lines = [r"\documentclass[tikz, border=4pt]{standalone}"]
    if any(map(is_wide, text)):
        return ["% !TeX program = xelatex", *lines, r"\usepackage{ctex}"]
    if max(text, default=" ") > "\xff":
        return ["% !TeX program = xelatex", *lines, r"\usepackage{fontspec}"]
    return [*lines, r"\usepackage[T1]{fontenc}", r"\usepackage[scaled=0.95]{helvet}"]
