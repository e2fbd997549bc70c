"""One node's card: a frame with its name and roles, round the body that its answer needs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..core.display import format_error, format_measure, format_statistic
from ..core.messages import shown, tr
from ..core.ranges import Between, OneOf
from ..core.variable import Variable
from ..models.node_answers import AnswerType, Density, NodeAnswer, OptionValues, Refusal
from ..models.notes import ROLE_WORDS, Point
from .card_bodies import BODIES, INSET, Look, NumberLook
from .layout.cards import (
    BAND_HEIGHT,
    CARD_WIDTH,
    CORNER_RADIUS,
    HEADER_HEIGHT,
    HEXAGON_TIP,
    card_height,
)
from .scene import (
    AMBER,
    BLUE,
    BORDER,
    DARK_AMBER,
    DIMMED,
    EDGE,
    GREEN,
    INK,
    TINT,
    TRACK,
    WHITE,
    Box,
    Polygon,
    Shape,
    Text,
    paler,
)
from .text_fitting import fitted, text_length
from .time import Band

_FRAME = Box(0, 0, CARD_WIDTH, HEADER_HEIGHT, CORNER_RADIUS, WHITE, BORDER)
DIMMED_FRAME = _FRAME._replace(stroke=EDGE, stroke_width=1.5, dashes=(4, 3))


@dataclass(frozen=True)
class Card:
    """`tag` says in a word what kind of evidence it has, and `chosen` is an observed state.

    `floor` is as in `Look`, and `error` is that of an answer found over bins.
    """

    variable: Variable
    answer_type: AnswerType
    answer: NodeAnswer | None = None
    tag: str = ""
    chosen: str | None = None
    collapsed: bool = False
    dimmed: bool = False
    source: bool = False
    roles: Sequence[str] = ()
    floor: float = 0
    error: float = 0
    number: NumberLook | None = None
    band: Band | None = None
    static: bool = False

    def shapes(self, x: float, y: float, lettered: bool = True) -> Iterator[Shape]:
        height = card_height(len(self.variable.states), self.collapsed, self.band is not None)
        frame = (DIMMED_FRAME if self.dimmed else _FRAME)._replace(x=x, y=y, height=height)
        if self.source:
            yield _source_ring(frame)
        if self.tag:
            frame = frame._replace(fill=TINT, stroke=self._ink(AMBER), stroke_width=2)
        yield from self._outline(frame)
        if lettered:
            yield from self._header(x, y)
        elif self.answer_type != "utility":
            band = self._ink(AMBER if self.tag else EDGE)
            yield Box(x, y, CARD_WIDTH, HEADER_HEIGHT - 4, CORNER_RADIUS, band)
        if not self.collapsed:
            colour = AMBER if self.tag else BLUE
            look = Look(self.chosen, colour, self._ink, self.floor, lettered, self.number)
            top = y + HEADER_HEIGHT
            if self.band is not None:
                yield from self.band.shapes(x + INSET, top + 2, INSET)
                look, top = look._replace(is_key=True), top + BAND_HEIGHT
            answer = None if isinstance(self.answer, Refusal) else self.answer
            body = BODIES[self.answer_type]
            yield from body(self.variable, answer, look, x + INSET, top)
        if lettered:
            yield from self._roles(x + 6, y + height - 4)
        if lettered and (remark := self._remark()):
            advice = fitted(remark[0], CARD_WIDTH - 20, 10, bold=True)
            width = text_length(advice, 10, bold=True) + 8
            left = x + CARD_WIDTH - 6 - width
            top = y + height - (2 if self.number else 4)  # A number's ticks come lower.
            yield Box(left, top, width, 14, 4, remark[1])
            yield Text(left + width / 2, top + 10.5, advice, 10, INK, "middle", True, width - 2)

    def _remark(self) -> tuple[str, str] | None:
        """A few words for the lower border, and the colour behind them."""
        if isinstance(self.answer, OptionValues) and self.answer.waits_for:
            return tr("depends on {variables:and}", variables=self.answer.waits_for), paler(
                GREEN, 0.2
            )
        if isinstance(self.answer, Refusal):
            return tr("no answer"), paler(AMBER, DIMMED)
        if isinstance(own := self.answer, Density) and own.mean is not None and own.mean_error:
            # It must hold of the mean as the card rounds it.
            written = float(format_statistic(own.mean, own.low, own.high))
            error = own.mean_error + abs(written - own.mean)
            return tr("mean ±{error}", error=format_error(error)), TRACK
        if self.error:
            return tr("probabilities ±{error}", error=format_error(self.error)), TRACK
        return (tr("static"), TRACK) if self.static else None

    def _outline(self, frame: Box) -> Iterator[Shape]:
        """A chance node is rounded, a decision is square, and a utility is a hexagon."""
        if self.answer_type == "options":
            own = frame if self.tag or self.dimmed else frame._replace(stroke=INK, stroke_width=1.5)
            yield own._replace(radius=0)
        elif self.answer_type == "utility":
            yield Polygon(_hexagon(frame, 0.75), self._ink(GREEN))
            yield Polygon(_hexagon(frame, -0.75), paler(GREEN, 0.07))
        else:
            yield frame

    def _ink(self, colour: str) -> str:
        return paler(colour, DIMMED) if self.dimmed else colour

    def _header(self, x: float, y: float) -> Iterator[Shape]:
        is_centred = self.answer_type == "utility"
        room: float = CARD_WIDTH - 2 * INSET - 2 * HEXAGON_TIP * is_centred
        tag = f"= {self.chosen}" if self.collapsed and self.chosen else self.tag
        if tag:
            tag = self._condition() or fitted(tag, 60, 10, bold=True)
            right = x + CARD_WIDTH - INSET
            taken = text_length(tag, 10, bold=True) + 4
            yield Text(right, y + 18.5, tag, 10, self._ink(DARK_AMBER), "end", True, taken)
            room -= taken
        name = self.variable.name
        size = next((s for s in (15, 14, 13, 12) if text_length(name, s, bold=True) <= room), 11)
        name = fitted(name, room, size, bold=True)
        title = Text(x + INSET, y + 19, name, size, self._ink(INK), bold=True, room=room)
        yield title._replace(x=x + CARD_WIDTH / 2, anchor="middle") if is_centred else title

    def _condition(self) -> str:
        """A range on a number, if there is room for it. A number that is cut reads as another."""
        finding = self.number.finding if self.number else None
        if not isinstance(finding, Between | OneOf):
            return ""
        ends = [None if x is None else format_measure(x, 1e-9 * abs(x)) for x in finding.arguments]
        if isinstance(finding, OneOf):
            text = tr("{values:or}", values=ends)
        elif all(ends):
            text = tr("{low} to {high}", low=ends[0], high=ends[1])
        else:
            text = f"≥ {ends[0]}" if ends[0] else f"≤ {ends[1]}" if ends[1] else ""
        return text if text_length(text, 10, bold=True) <= 0.6 * CARD_WIDTH else ""

    def _roles(self, x: float, y: float) -> Iterator[Shape]:
        """A word for each role, on the lower border. The two ends of an effect are filled."""
        for role in self.roles:
            word = shown(ROLE_WORDS[role])
            width = text_length(word, 10, bold=True) + 8
            fill, colour = (INK, WHITE) if role in ("exposure", "outcome") else (WHITE, INK)
            yield Box(x, y, width, 14, 4, fill, EDGE, dashes=(3, 2) if role == "hidden" else ())
            yield Text(
                x + width / 2, y + 10.5, word, 10, colour, "middle", bold=True, room=width - 2
            )
            x += width + 3


def _hexagon(frame: Box, margin: float) -> tuple[Point, ...]:
    left, top = frame.x - margin, frame.y - margin
    right, bottom = frame.x + frame.width + margin, frame.y + frame.height + margin
    middle, tip = (top + bottom) / 2, HEXAGON_TIP
    upper = (left, middle), (left + tip, top), (right - tip, top)
    return *upper, (right, middle), (right - tip, bottom), (left + tip, bottom)


def _source_ring(frame: Box) -> Box:
    x, y, width, height, radius = frame[:5]
    return Box(x - 3, y - 3, width + 6, height + 6, radius + 3, WHITE, BLUE, 2)
