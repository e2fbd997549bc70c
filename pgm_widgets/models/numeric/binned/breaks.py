"""Finding where an equation jumps or bends, so that an edge can be put exactly there.

Those places are the zeros of a test's two sides, of a divisor, of what a logarithm is taken of, and
so on. Each is bracketed between two probes, and then closed in on to the last digit. The zeros of
"value minus observation" are found in the same way, and become pins. The probes take in both
sides of each jump, and the top of each peak, so that no pair of zeros hides between two of them.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from ....core.arrays import Floats, Ints
from ....core.errors import TooLarge
from ....core.messages import Sentence, say
from ...equations.chances import difference
from ...equations.distributions import DISTRIBUTIONS
from ...equations.tree import (
    Apply,
    Compare,
    Constant,
    Draw,
    Expression,
    Parent,
    Pick,
    results_of,
    variables_in,
    walk,
)
from .grid import Grid
from .peaks import Section, beside, may_turn
from .steps import Program, Step
from .values import Columns, value_of

MAX_BREAKS = 5000
_MOST_PROBES, _MOST_LINES = 2**21, 64
_SECTIONS = np.linspace(0, 1, 65)
_AT_ZERO = ("abs", "log", "log10", "sqrt", "**")
_SMOOTH = ("+", "negative", "*", "/", "exp", "sin", "cos")
_PHASES = {"floor": (1, 0), "ceil": (-1, 0), "cos": (1 / math.pi, 0)} | dict.fromkeys(
    ("sin", "tan"), (1 / math.pi, 0.5)
)


class Marks(NamedTuple):
    """A number's breaks; its pins, as rows of a value and its bin's ends; and who made the pins.

    `touched_by` is a step whose observed value is met at a turning point of this number.
    """

    breaks: Floats = np.empty(0)
    pins: Floats = np.empty((0, 3))
    pinned_by: str = ""
    touched_by: str = ""


class TooManyBreaks(TooLarge):
    """One step cannot be binned. Its name is in `step`."""

    step = ""


class Change(NamedTuple):
    """Something happens where `label` of the trees' values changes, or else at narrow `peaks`."""

    trees: tuple[Expression, ...]
    label: Callable[..., Any] = np.sign
    pins: bool = False
    peaks: bool = False

    def labels(self, columns: Columns) -> Floats:
        """The label at each point. Undefined points share one."""
        labels = self.label(*[value_of(tree, columns, snaps=False) for tree in self.trees])
        return np.where(np.isnan(labels), 0.25, labels)


def marks_of(program: Program, grids: Mapping[str, Grid]) -> dict[str, Marks]:
    """The breaks and pins that the steps ask of their inputs, within the range of these grids."""
    found: dict[str, Marks] = {}
    for step in program.steps.values():
        for change in changes(step) if step.numeric_inputs else ():
            read = {each.name: each for tree in change.trees for each in variables_in(tree)}
            # A peak in two numbers at once shows only along a line through its top.
            lines = {n: found[n].breaks for n in read if change.peaks and n in found}
            for name in step.numeric_inputs:
                if change.peaks and not may_turn(change.trees[0], name):
                    continue
                if name in read and grids[name].bins:
                    marks = found.get(name, Marks())
                    others = {
                        n: grids[n] if v.is_numeric else len(v)
                        for n, v in read.items()
                        if n != name
                    }
                    search = _Search(step, change, name, others, lines)
                    found[name] = search.added_to(marks, grids[name])
    return found


def changes(step: Step) -> Iterator[Change]:
    """Inner parts come first, since their breaks are good probes for the outer ones."""
    for part in reversed(list(walk(step.tree))):
        match part:
            case Compare(_, (left, right)) if left.kind != "label":
                yield Change((difference(left, right),))
            case Apply("min" | "max", terms):
                yield from (Change((difference(*pair),)) for pair in combinations(terms, 2))
            case Apply("in", (value, *among)) if value.kind != "label":
                yield from (Change((difference(value, each),)) for each in among)
            case Apply("*", factors) if all(_reads_a_number(each) for each in factors):
                yield from (Change((each,)) for each in factors)
            case Apply("/", (_, divisor)):
                yield Change((divisor,))
            case Apply("//" | "%", terms):
                yield Change(terms, np.floor_divide)
            case Apply("round", terms):
                yield Change(terms, lambda x, digits=0.0: np.floor(x * 10.0**digits + 0.5))
            case Apply(function, (value, *_)) if function in _AT_ZERO:
                yield Change((value,))
            case Apply(function, terms) if function in _PHASES:
                rate, phase = _PHASES[function]
                yield Change(terms, lambda x, a=rate, b=phase: np.floor(a * x + b))
            case Draw(name, given):
                yield Change(given, DISTRIBUTIONS[name].is_valid)
    if step.kind == "state" and step.variable.cuts is not None and step.tree.kind == "number":
        cuts = np.array([step.variable.ends[0], *step.variable.cuts, step.variable.ends[1]])
        yield Change((step.tree,), lambda x: cuts.searchsorted(x) + cuts.searchsorted(x, "right"))
    for leaf in results_of(step.tree):
        trees = leaf.arguments if isinstance(leaf, Draw | Pick | Compare) else (leaf,)
        # The last probability of a pick is what the others leave.
        for tree in trees[:-1] if isinstance(leaf, Pick) else trees:
            if tree.kind == "number":
                yield Change((tree,), peaks=True)
    for seen in step.observed:
        for leaf in results_of(step.tree):
            if isinstance(leaf, Draw):
                law = DISTRIBUTIONS[leaf.distribution]
                yield Change(leaf.arguments, _supporting(law.support, seen))
            else:
                yield Change((difference(leaf, Constant(seen, kind="number")),), pins=True)


def _is_smooth(tree: Expression) -> bool:
    """Whether it surely has no corner, jump or flat stretch."""
    match tree:
        case Apply("**", (base, Constant(power))):
            return isinstance(power, int | float) and power % 1 == 0 and _is_smooth(base)
        case Apply(function, terms):
            return function in _SMOOTH and all(map(_is_smooth, terms))
    return isinstance(tree, Constant | Parent)


def _reads_a_number(tree: Expression) -> bool:
    return any(each.is_numeric for each in variables_in(tree))


def _supporting(support: Callable[..., tuple[Floats, Floats]], x: float) -> Callable[..., Floats]:
    def side(*parameters: Floats) -> Floats:
        low, high = support(*parameters)
        return np.asarray(1.0 * (x > high) - 1.0 * (x < low))

    return side


class _Search:
    """One change along one input, for each *row* of values of the others.

    Another number stands in by its atoms, and by a few *samples* of its bins. A place counts only
    if several samples agree on it: one that moves with the other number is no break.
    """

    def __init__(
        self,
        step: Step,
        change: Change,
        name: str,
        others: Mapping[str, Grid | int],
        lines: Mapping[str, Floats],
    ) -> None:
        """`lines` has further values of the others, each of which counts as several samples."""
        self._step, self._change, self._name = step, change, name
        axes, sampled, middles = [], [], {}
        for each, other in others.items():
            if isinstance(other, int):
                axes.append(np.arange(other))
                sampled.append(np.zeros(other, bool))
                continue
            lows, highs = other.ranges()
            wide = (0.382 * lows + 0.618 * highs)[lows < highs]
            samples = wide[[0, 1, len(wide) // 2, -2, -1]] if len(wide) > 4 else wide
            middles[each] = wide[len(wide) // 2] if len(wide) else np.nan
            if len(lines.get(each, ())) in range(1, _MOST_LINES):
                samples = np.append(samples, lines[each].repeat(2))
            axes.append(np.append(lows[lows == highs], samples))
            sampled.append(np.arange(len(axes[-1])) >= len(axes[-1]) - len(samples))
        places = [each.ravel() for each in np.indices([len(axis) for axis in axes])]
        self._columns = {n: axis[at] for n, axis, at in zip(others, axes, places, strict=True)}
        self._count = len(places[0]) if places else 1
        self._is_sample = np.zeros(self._count, bool)
        for marks, at in zip(sampled, places, strict=True):
            self._is_sample |= marks[at]
        self._is_central = np.zeros(self._count, bool)
        for each, middle in middles.items():
            self._is_central |= self._columns[each] == middle

    def _at(self, x: Floats, rows: Ints) -> Columns:
        return {name: each[rows, None] for name, each in self._columns.items()} | {self._name: x}

    def _values(self, x: Floats, rows: Ints) -> list[Floats]:
        return [value_of(tree, self._at(x, rows), snaps=False) for tree in self._change.trees]

    def added_to(self, marks: Marks, grid: Grid) -> Marks:
        """`marks` with what this search finds."""
        trees = self._change.trees
        sections = [Section(tree, self._name, self._columns, self._count) for tree in trees]
        if self._count * (grid.bins + 3 * len(marks.breaks)) > _MOST_PROBES:
            raise self._too_many()
        if self._change.peaks:
            return self._with(marks, self._round_peaks(sections[0], marks, grid))
        tops = [
            each.turns(grid.edges, marks.breaks, to_zero=True)[0]
            for each in sections
            if may_turn(each.tree, self._name)
        ]
        known = np.concatenate([[0.0], grid.edges[[0, -1]], marks.breaks, *tops])
        if self._change.pins and tops and self._touches(known, grid):
            marks = marks._replace(touched_by=self._step.name)
        probes = grid.edges[:-1, None] + grid.widths[:, None] * _SECTIONS[:-1:8]
        extra = np.append(known, beside(marks.breaks, grid.edges))
        extra = extra[(grid.edges[0] <= extra) & (extra <= grid.edges[-1])]
        probes = np.unique(np.append(probes, extra))
        if self._count * len(probes) > _MOST_PROBES:
            raise self._too_many()
        rows = np.arange(self._count)
        roots, rows = self._roots(np.tile(probes, (self._count, 1)), rows)
        distinct, first, back = np.unique(roots, return_index=True, return_inverse=True)
        kept = np.bincount(back, np.where(self._is_sample[rows], 1, 2), len(distinct)) > 1
        moves = ~kept[back] & self._is_central[rows]
        is_close = (np.diff(rows) == 0) & (np.diff(roots) < _too_fine(grid))
        if self._step.kind == "test" and (moves[1:] & moves[:-1] & is_close).any():
            raise self._too_narrow()
        # Samples beside a turning point agree by rounding alone, as 0 and 1e-9 do in X**2 + N. A
        # smooth function's root that truly stays put does so everywhere, so in the middle too.
        sure = roots[~self._is_sample[rows] | self._is_central[rows] | (not _is_smooth(trees[0]))]
        roots, rows = distinct[kept], rows[first[kept]]
        if self._change.pins and len(roots) and not grid.is_whole:
            stays = np.isclose(roots[:, None], sure, rtol=1e-12, atol=0).any(axis=1)
            marks, others = self._pinned(marks, grid, roots[stays], rows[stays])
            roots = np.append(others, roots[~stays])
        return self._with(marks, roots)

    def _with(self, marks: Marks, more: Floats) -> Marks:
        if len(marks.pins) + len(breaks := _merged(np.append(marks.breaks, more))) > MAX_BREAKS:
            raise self._too_many()
        return marks._replace(breaks=breaks)

    def _round_peaks(self, section: Section, marks: Marks, grid: Grid) -> Floats:
        """Edges for the narrow peaks. One that moves with another number can have none."""
        if self._count * len(marks.breaks) > _MOST_PROBES // 64:
            raise self._too_many()
        places, widths, needed = section.narrow_peaks(grid.edges, marks.breaks)
        edges = np.empty(0)
        for place, width, own in zip(places, widths, needed, strict=True):
            # A peak that stays where it is has two sides in each of several samples.
            alike = (np.abs(places - place) < width) & (np.abs(np.log2(widths / width)) < 2.5)
            if self._is_sample.any() and alike.sum() < 3:
                is_ridge = alike.sum() == 2 and place not in (*marks.breaks, *grid.edges[[0, -1]])
                if is_ridge and width < _too_fine(grid):
                    raise self._too_narrow()
            elif not (np.abs(edges - own[-2]) < width / 8).any():
                edges = np.append(edges, own)
        return edges

    def _touches(self, places: Floats, grid: Grid) -> bool:
        """Whether the value comes to zero at one of these places, and turns back."""
        places = places[(grid.edges[0] <= places) & (places <= grid.edges[-1])]
        reach = 0.1 * grid.widths[grid.edges[1:-1].searchsorted(places)]
        x = places + reach * np.array([[-1], [0], [1]])
        (values,) = self._values(x.reshape(1, -1), np.arange(self._count))
        before, at, after = values.reshape(-1, *x.shape).swapaxes(0, 1)
        is_touch = (before * after > 0) & (np.abs(at) < 1e-9 * np.abs(before))
        return not grid.is_whole and bool(is_touch.any())

    def _roots(self, x: Floats, rows: Ints) -> tuple[Floats, Ints]:
        """Split each bracket whose ends differ, again and again, keeping every part that does."""
        for _ in range(10):
            labels = self._change.labels(self._at(x, rows)) + np.zeros(x.shape)
            at, left = np.nonzero(labels[:, 1:] != labels[:, :-1])
            lows, highs, rows = x[at, left], x[at, left + 1], rows[at]
            if len(rows) > 3 * MAX_BREAKS + 8 * self._count:
                raise self._too_many()
            if (highs - lows <= 4e-16 * np.abs(lows)).all():
                break
            x = lows[:, None] + (highs - lows)[:, None] * _SECTIONS
            x[:, -1] = highs
        # Of the last two numbers, take the one with fewer digits.
        is_round = (highs == 0) | ((lows != 0) & (highs.astype(np.float32) == highs))
        roots = np.where(is_round, highs, lows)
        order = np.lexsort((roots, rows))
        roots, rows = roots[order], rows[order]
        is_new = np.ones(len(rows), bool)
        is_new[1:] = (np.diff(rows) > 0) | (np.diff(roots) > 1e-13 * np.abs(roots[1:]))
        return roots[is_new], rows[is_new]

    def _pinned(self, marks: Marks, grid: Grid, roots: Floats, rows: Ints) -> tuple[Marks, Floats]:
        """Pin the roots where the value passes smoothly through the observation."""
        reach = 1e-6 * grid.widths[grid.edges[1:-1].searchsorted(roots)]
        gaps = np.diff(roots, prepend=grid.edges[0], append=grid.edges[-1])
        gaps[gaps <= 0] = np.inf
        reach = np.minimum(reach, 1e-3 * np.minimum(gaps[:-1], gaps[1:]))
        reach = np.maximum(reach, 1e-11 * np.abs(roots))
        (near,) = self._values(roots[:, None] + reach[:, None] * [-1, -0.5, 0.5, 1], rows)
        rises = np.abs(near[:, 3] - near[:, 0]) > 1.1 * np.abs(near[:, 2] - near[:, 1])
        is_pin = rises & (np.sign(near[:, 0]) * np.sign(near[:, 3]) < 0)
        pins = np.vstack([marks.pins, (roots[:, None] + reach[:, None] * [0, -1, 1])[is_pin]])
        pins = pins[np.argsort(pins[:, 0], kind="stable")]
        pins = pins[pins[:, 1] > np.append(-np.inf, pins[:-1, 2])[: len(pins)]]
        owner = marks.pinned_by or (self._step.name if is_pin.any() else "")
        return marks._replace(pins=pins, pinned_by=owner), roots[~is_pin]

    def _too_many(self) -> TooManyBreaks:
        return self._refusal(
            say(
                "too_many_breaks",
                "The equation of {node} jumps or turns in too many places: the limit is {most:,}.",
                node=self._step.node,
                most=MAX_BREAKS,
            )
        )

    def _too_narrow(self) -> TooManyBreaks:
        return self._refusal(
            say(
                "narrow_ridge",
                "The equation of {node} has a peak that is too narrow for bins, and that moves "
                "with two numbers. Give their difference a node of its own.",
                node=self._step.node,
            )
        )

    def _refusal(self, sentence: Sentence) -> TooManyBreaks:
        error = TooManyBreaks(sentence)
        error.step = self._step.name
        return error


def _too_fine(grid: Grid) -> float:
    """A width that the bins in the middle of this grid could step over at every level."""
    return float(grid.widths[grid.bins // 3 : 2 * grid.bins // 3 + 1].mean()) / 16


def _merged(values: Floats) -> Floats:
    """Sorted, without those that only rounding tells from the one before."""
    values = np.sort(values)
    return values[np.diff(values, prepend=-np.inf) > 1e-13 * np.abs(values)]
