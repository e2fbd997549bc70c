"""What a card shows under its name: one function for each type of answer."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ..core.display import (
    ROUGH_FLOOR,
    format_measure,
    format_percent,
    format_statistic,
    format_utility,
)
from ..core.evidence import Finding
from ..core.messages import tr
from ..core.variable import Variable
from ..document.densities import CURVE_CELLS, LEAST_PRIOR_CELLS, PRIOR_SCALE, NumberAxis, numbers_in
from ..models.node_answers import AnswerType, Density, ExpectedValue, OptionValues, Probabilities
from ..models.notes import Point
from .layout.cards import (
    CARD_WIDTH,
    MOST_ROWS,
    PLOT_HEIGHT,
    READING_HEIGHT,
    SUMMARY_ROWS,
    TICKS_HEIGHT,
    row_height,
)
from .scene import (
    BORDER,
    DIMMED,
    EDGE,
    GREEN,
    INK,
    MUTED,
    TRACK,
    Box,
    Polygon,
    Shape,
    Text,
    paler,
)
from .text_fitting import fitted, text_length
from .time import state_colour

INSET = 9
BEST_MARK = "* "


class NumberLook(NamedTuple):
    """What a number's card shows besides its answer."""

    unit: str
    axis: NumberAxis | None
    prior: Density | None
    finding: Finding | None


class Look(NamedTuple):
    """`chosen` is an observed state. A card is not `lettered` where its text could not be read.

    `floor` is the least probability whose digits are known, which is 0 for an exact answer.
    Bars that are the key to a band have its colours.
    """

    chosen: str | None
    colour: str
    ink: Callable[[str], str]
    floor: float
    lettered: bool
    number: NumberLook | None = None
    is_key: bool = False


class _Bar(NamedTuple):
    """`share` is the length of the bar, from 0 to 1, or None for a label alone."""

    label: str
    share: float | None = None
    number: str = ""
    bold: bool = False


def _probabilities(
    variable: Variable, answer: Probabilities | None, look: Look, x: float, y: float
) -> Iterator[Shape]:
    states, values = variable.states, answer.values if answer else None
    shown = list(range(len(states)))
    if len(states) > MOST_ROWS:
        shown.sort(key=lambda at: (states[at] != look.chosen, -values[at] if values else 0))
        shown = sorted(shown[: SUMMARY_ROWS - 1])
    groups = [(states[at], [at]) for at in shown]
    if rest := sorted(set(range(len(states))).difference(shown)):
        groups.append((tr("{count} more", count=len(rest)), rest))
    possible = {at for at, value in enumerate(values or ()) if value}
    pitch = row_height(len(states))
    for row, (label, group) in enumerate(groups):
        bar = _Bar(label, bold=states[group[0]] == look.chosen)
        if values:
            share = sum(values[at] for at in group)
            is_certain = possible.issubset(group)
            number = format_percent(share, is_certain, look.floor)
            if look.floor >= ROUGH_FLOOR or (look.floor and number[0] not in "<>"):
                number = "≈" + number
            bar = bar._replace(share=share, number=number)
        own = look._replace(colour=state_colour(group[0])) if look.is_key else look
        yield from _bar_shapes(bar, own, x, y + row * pitch, pitch)


def _bar_shapes(bar: _Bar, look: Look, x: float, y: float, pitch: int) -> Iterator[Shape]:
    width, ink = CARD_WIDTH - 2 * INSET, look.ink(INK)
    size, baseline, thin = (12.5, y + 11, 4) if pitch == 20 else (10.5, y + 9.5, 2.5)
    room: float = width
    if bar.share is not None:
        top, thickness = (baseline + size / 4, thin) if look.lettered else (y + 2, pitch - 4)
        if look.lettered:
            yield Box(x, top, width, thickness, thin / 2, look.ink(TRACK))
            yield Text(x + width, baseline, bar.number, size, ink, "end", bar.bold)
            room -= text_length(bar.number, size, bar.bold) + 6
        # From afar, a sliver of a bar is less than a pixel.
        if bar.share > (0 if look.lettered else 0.03):
            length = max(1, width * bar.share)
            yield Box(x, top, length, thickness, min(thin, length) / 2, look.ink(look.colour))
    if look.lettered:
        if look.is_key:
            yield Box(x, baseline - 8, 8, 8, 2, look.colour)
            x, room = x + 12, room - 12
        label = fitted(bar.label, room, size, bar.bold)
        yield Text(x, baseline, label, size, ink, bold=bar.bold, room=room)


def _options(
    variable: Variable, answer: OptionValues | None, look: Look, x: float, y: float
) -> Iterator[Shape]:
    states, pitch = variable.states, row_height(len(variable))
    values = answer.values if answer else [None] * len(states)
    best = answer.best if answer else []
    known = [value for value in values if value is not None]
    shown = list(range(len(states)))
    if len(states) > MOST_ROWS:
        shown.sort(
            key=lambda at: (states[at] != look.chosen, values[at] is None, -(values[at] or 0))
        )
        shown = sorted(shown[: SUMMARY_ROWS - 1])
        more = _Bar(tr("{count} more", count=len(states) - len(shown)))
        yield from _bar_shapes(more, look, x, y + len(shown) * pitch, pitch)
    for row, at in enumerate(shown):
        bar = _Bar(states[at], bold=states[at] == look.chosen if look.chosen else at in best)
        if (value := values[at]) is not None:
            number = f"{BEST_MARK * (at in best)}{format_utility(value)}"
            bar = bar._replace(share=_share(value, min(0, *known), max(0, *known)), number=number)
        colour = look.colour if states[at] == look.chosen else GREEN if at in best else EDGE
        yield from _bar_shapes(bar, look._replace(colour=colour), x, y + row * pitch, pitch)


def _utility(
    variable: Variable, answer: ExpectedValue | None, look: Look, x: float, y: float
) -> Iterator[Shape]:
    if answer and look.lettered:
        room, ink = CARD_WIDTH - 4 * INSET, look.ink(INK)
        text = format_utility(answer.value)
        yield Text(x - INSET + CARD_WIDTH / 2, y + 14, text, 15, ink, "middle", room=room)


def _density(
    variable: Variable, answer: Density | None, look: Look, x: float, y: float
) -> Iterator[Shape]:
    assert look.number is not None
    _, axis, prior, finding = look.number
    if look.lettered:
        yield from _readings(answer, look, x, y)
    if axis is None:
        return
    width, base = CARD_WIDTH - 2 * INSET, y + 2 * READING_HEIGHT + PLOT_HEIGHT
    full, colour = PLOT_HEIGHT - 3, look.ink(look.colour)

    def across(value: float) -> float:
        return x + width * min(max(_share(value, axis.low, axis.high), 0), 1)

    def outline(density: Density, low: float, high: float, scale: float) -> list[Point]:
        low, high = max(low, axis.low), min(high, axis.high)
        if not density.heights or low >= high:
            return []
        middles = np.linspace(density.start, density.stop, 2 * len(density.heights) + 1)[1::2]
        values = [low, *middles[(low < middles) & (middles < high)].tolist(), high]
        tops = base - scale * np.interp(values, middles, density.heights)
        return list(zip(map(across, values), tops.tolist(), strict=True))

    def area(density: Density, low: float, high: float, scale: float, fill: str) -> Iterator[Shape]:
        if top := outline(density, low, high, scale):
            yield Polygon(((top[0][0], base), *top, (top[-1][0], base)), look.ink(fill))

    def stems(density: Density, scale: float, thick: float, fill: str) -> Iterator[Shape]:
        for value, height in density.stems:
            if axis.low <= value <= axis.high:
                tall = max(1, scale * height)
                yield Box(across(value) - thick / 2, base - tall, thick, tall, 0, fill)

    def has_moved(prior: Density, answer: Density) -> bool:
        pairs = (prior.low, answer.low), (prior.high, answer.high), (prior.mean, answer.mean)
        return any(abs(across(a or 0) - across(b or 0)) > 0.3 for a, b in pairs)

    if prior and answer:
        cell = (prior.stop - prior.start) / CURVE_CELLS
        is_drawn = has_moved(prior, answer) and LEAST_PRIOR_CELLS * cell <= axis.high - axis.low
        prior = prior if is_drawn else None
    if prior:
        yield from area(prior, prior.start, prior.stop, PRIOR_SCALE * full, BORDER)
        yield from stems(prior, PRIOR_SCALE * full, 4, look.ink(BORDER))
    if answer:
        yield from area(answer, answer.start, answer.stop, full, paler(look.colour, DIMMED))
        yield from area(answer, answer.low, answer.high, full, paler(look.colour, 0.7))
        # Fills are opaque, so the prior's outline goes over the posterior.
        if prior and (top := outline(prior, prior.start, prior.stop, PRIOR_SCALE * full)):
            under = ((left, min(height + 0.9, base)) for left, height in reversed(top))
            yield Polygon((*top, *under), look.ink(MUTED))
        yield from stems(answer, full, 2, colour)
    yield Box(x, base, width, 1, 0, look.ink(EDGE))
    for value in numbers_in(finding):
        yield Box(across(value) - 1, base - full, 2, full, 0, colour)
    if answer and answer.mean is not None:
        middle = across(answer.mean)
        yield Polygon(
            ((middle, base - 1), (middle + 3.5, base + 4), (middle - 3.5, base + 4)), colour
        )
    for value, label in axis.ticks if look.lettered else ():
        yield Box(across(value) - 0.5, base, 1, 3, 0, look.ink(EDGE))
        half = text_length(label, 9.5) / 2
        middle = min(max(across(value), x + half - 5), x + width - half + 5)
        yield Text(middle, base + TICKS_HEIGHT, label, 9.5, look.ink(MUTED), "middle")


def _readings(answer: Density | None, look: Look, x: float, y: float) -> Iterator[Shape]:
    """Two lines: the mean or the value, and then the interval."""
    assert look.number is not None
    unit, finding = fitted(look.number.unit, CARD_WIDTH / 2, 12.5), look.number.finding
    sign, rows = "≈" * bool(look.floor), []
    if isinstance(finding, float):
        rows = [(tr("value"), f"{format_measure(finding, 1e-9 * abs(finding))} {unit}")]
    elif answer:
        ends = answer.low, answer.high
        low, high = (format_statistic(end, *ends) for end in ends)
        label, centre = (
            (tr("median"), answer.median) if answer.mean is None else (tr("mean"), answer.mean)
        )
        interval = tr("{low} to {high}", low=low, high=high)
        rows = [
            (label, f"{sign}{format_statistic(centre, *ends)} {unit}"),
            ("90%", sign + interval),
        ]
    width = CARD_WIDTH - 2 * INSET
    for row, (label, text) in enumerate(rows):
        baseline, size = y + 11 + row * READING_HEIGHT, 11 if row else 12.5
        room = width - text_length(label, 11) - 6
        # A long number is made smaller, since one that was cut short would read as another.
        size = min(size, int(10 * size * room / text_length(text.strip(), size, not row)) / 10)
        text = text.strip()
        yield Text(x, baseline, label, 11, look.ink(MUTED))
        yield Text(x + width, baseline, text, size, look.ink(INK), "end", not row, room)


def _share(value: float, low: float, high: float) -> float:
    return (value - low) / (high - low) if high > low else 1.0


BODIES: dict[AnswerType, Callable[[Variable, Any, Look, float, float], Iterator[Shape]]] = {
    "probabilities": _probabilities,
    "options": _options,
    "utility": _utility,
    "density": _density,
}
"""Each takes a variable, its answer if there is one, and the top left corner of the body."""
