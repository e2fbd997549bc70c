"""Fitting the grids to the posterior: build the tables, solve, move the edges, and do it again."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from ....core.arrays import Floats, spread
from ....core.errors import ImpossibleEvidence, PGMError
from ....core.messages import say
from ...equations.tree import Apply, Compare, Draw, is_random, results_of, variables_in, walk
from .breaks import Marks, marks_of
from .cells import Cells
from .grid import Curve, Grid, centred_edges, rises
from .layout import DEPTH, Sketch, first_sketch, laid_out, reach_of, stretched
from .lowering import STEPPED
from .network import MAX_CELLS, Flag, Network, Tables, log_likelihoods, number_table, too_large
from .noise import Noise
from .spacing import Spacing, kink_needs, needs_of
from .steps import Program, Step

_MOST_PASSES = 14
_MOST_WIDENINGS = 4
_MOST_LISTED, _FEW_LISTED = 4096, 96
_SURVEYED = 14
_GROWTH = (1, 7, 1)
"""At the middle level, room is kept for tables over bins to grow so many times at the finest."""
_ASKED = 5.0
"""The need that a number's children may ask for in all."""


def reads_smoothly(step: Step, name: str) -> bool:
    """Whether a step can take a whole number in bins of several values, as if it were not whole."""
    for part in walk(step.tree):
        is_rough = isinstance(part, Apply) and part.function in (*STEPPED, "**")
        if is_rough and name in [each.name for each in variables_in(part)]:
            return False
    if step.kind == "test":
        return False
    if step.kind == "state":
        return step.tree.kind != "number" or step.variable.cuts is not None
    if step.kind == "chance" or step.is_whole:
        return True
    has_test = any(isinstance(part, Compare) for part in walk(step.tree))
    return not has_test and all(isinstance(leaf, Draw) for leaf in results_of(step.tree))


class Binning:
    """The grids of one program, which improve each time that `adapt` is called.

    Attributes:
        program: The steps. It may be replaced by a pruned one.
        grids: Each number's grid, with all its levels.
        marks: The breaks and pins that later steps ask of each number.
        lists_counts: Whether whole numbers get a bin for each value where that is better.
    """

    def __init__(self, program: Program, *, lists_counts: bool = True) -> None:
        self.program, self.lists_counts = program, lists_counts
        self.grids: dict[str, Grid] = {}
        self.marks: dict[str, Marks] = {}
        self._sketches: dict[str, Sketch] = {}
        self._observed_or_above = program.ancestors(program.findings)
        self._readers: dict[str, list[Step]] = {name: [] for name in program.steps}
        for step in program.steps.values():
            for each in step.inputs:
                self._readers[each.name].append(step)
        self._needs_marks = True
        self._told: dict[tuple[str, str], Curve] = {}

    def adapt(self, count: int, *, tails: bool) -> Network:
        """Settle on grids of about `count` bins at the first level, and solve the middle level.

        With `tails`, go on until the far tails have settled too.
        """
        if not self.grids:
            self._build(1, _SURVEYED, surveys=True)
        widenings = 0
        for passes in range(1, _MOST_PASSES + 1):
            if self._needs_marks:
                self.marks, self._needs_marks = marks_of(self.program, self.grids), False
            try:
                network = Network(self.program, self._build(1, count), families=True)
            except ImpossibleEvidence:
                widenings += 1
                if widenings > _MOST_WIDENINGS or passes == _MOST_PASSES or not self._widen_all():
                    raise
                continue
            sketches, is_settled = self._resketched(network, count, tails)
            if is_settled or passes == _MOST_PASSES:
                break
            self._sketches |= sketches
            self._tell(network)
        self._last = sketches, network
        self._check_underflow(network)
        return network

    def move_on(self) -> None:
        """Let the next grids follow the last posterior, whose levels are no longer needed."""
        sketches, network = self._last
        self._sketches |= sketches
        self._tell(network)

    def solve(self, level: int) -> Network:
        """The network at another level of the present grids."""
        return Network(self.program, self._build(level))

    def _build(self, level: int, count: int = 0, *, surveys: bool = False) -> Tables:
        """Every table, parents first. Given a `count`, each grid is first laid out anew.

        A survey ignores the evidence, and sketches each number from its parents' sketches.
        """
        built, room = Tables(), MAX_CELLS // _GROWTH[level]
        plain: dict[str, Floats] = {}
        centred: dict[str, Floats] = {}
        priors: dict[str, Floats] = {}
        for name, step in self.program.steps.items():
            if surveys and step.kind == "observed":
                continue
            ranges, slopes = centred, None
            if not surveys and name in self._observed_or_above:
                ranges = self._ranges_for(step, built.grids, plain)
            elif not surveys and (slopes := self._rises_for(step, built.grids)) is not None:
                ranges = plain
            if step.kind == "observed":
                own = [
                    n for n in step.numeric_inputs if self.marks.get(n, Marks()).pinned_by == name
                ]
                ranges = ranges | {n: built.grids[n].ranges(pins_are_points=False) for n in own}
            shape = [built.grids[v.name].size if v.is_numeric else len(v) for v in step.inputs]
            if (rows := math.prod(shape)) > room // 16 and step.table is None:
                raise too_large()
            weights = np.ones(1)
            for each in step.inputs if surveys else ():
                weights = np.outer(weights, priors[each.name]).ravel()
            if step.table is not None:
                table = step.table
                if step.values is not None:
                    built.grids[name] = self.grids[name] = Grid.of_atoms(step.values)
            else:
                cells = Cells(step, built.grids, ranges, slopes)
                if step.kind == "number":
                    table = self._number(step, cells, built, level, count, weights, room)
                else:
                    table = self._discrete(step, cells, built)
                if cells.faults:
                    built.undefined[name] = self._where_used(step, cells, built.grids, plain)
                    built.faults[name] = cells.faults
                grows = any(
                    g.bins for n in (*step.numeric_inputs, name) if (g := built.grids.get(n))
                )
                room -= table.size if grows else table.size // _GROWTH[level]
            if step.kind != "observed":
                built.tables[name] = table.reshape(*shape, -1)
            if surveys:
                priors[name] = weights @ table.reshape(rows, -1)
            if grid := built.grids.get(name):
                if surveys and (sketch := _sketch_of(grid, priors[name], 0)):
                    self._sketches[name] = sketch
                plain[name] = centred[name] = grid.ranges()
                if grid.bins and self._readers[name]:
                    masses = priors[name] if surveys else self._sketches[name].curve.on(grid.edges)
                    centred[name] = grid.ranges(centred_edges(grid, masses))
        return built

    def _ranges_for(
        self, step: Step, grids: Mapping[str, Grid], plain: Mapping[str, Floats]
    ) -> dict[str, Floats]:
        """The inputs of a step that bears evidence, centred on what it is told of them."""
        ranges = {name: plain[name] for name in step.numeric_inputs}
        for name, grid in [(name, grids[name]) for name in ranges]:
            if grid.bins and (curve := self._told.get((step.name, name))):
                ranges[name] = grid.ranges(centred_edges(grid, curve.on(grid.edges)))
        return ranges

    def _rises_for(self, step: Step, grids: Mapping[str, Grid]) -> Floats | None:
        """For a function of one number, its density's slopes. Even bins would show as steps."""
        if step.kind != "number" or len(step.numeric_inputs) != 1 or is_random(step.tree):
            return None
        grid = grids[name := step.numeric_inputs[0]]
        if not grid.bins or grid.is_whole:
            return None
        return rises(grid, self._sketches[name].curve.on(grid.edges))

    def _tell(self, network: Network) -> None:
        """Note each number's distribution without the evidence that comes through one reader.

        Evidence through its other readers counts half, since each pair shares one correction.
        """
        for name, grid in network.built.grids.items():
            readers = [s for s in self._readers[name] if s.name in self._observed_or_above]
            if not (readers and grid.bins):
                continue
            logs = []
            for step in readers:
                slopes = network.slopes[step.name]
                axis = [each.name for each in step.inputs].index(name)
                logs.append(np.log(slopes.sum(axis=tuple({*range(slopes.ndim)} - {axis}))))
            posterior = np.log(network.masses[name])
            others = posterior * (len(logs) - 1) - sum(logs)
            for step, own in zip(readers, logs, strict=True):
                told = own - (others + own) / 2 if len(logs) > 1 else own
                told = np.where(np.isfinite(told), told, -np.inf)
                if told.max() > -np.inf:
                    self._told[step.name, name] = Curve.through(grid, np.exp(told - told.max()))

    def _number(
        self,
        step: Step,
        cells: Cells,
        built: Tables,
        level: int,
        count: int,
        weights: Floats,
        room: int,
    ) -> Floats:
        name, pieces = step.name, cells.pieces()
        reach = reach_of(pieces, step.is_whole)
        if count and reach.low > reach.high:
            self.grids[name] = Grid.of_atoms(reach.atoms)
        elif count:
            if name not in self._sketches:
                weights = np.broadcast_to(weights, cells.count)
                self._sketches[name] = first_sketch(pieces, weights, reach, step.is_whole)
            near = [step, *self._readers[name]]
            # Bins are cheap where no table has three numbers.
            is_cheap = all(len(s.numeric_inputs) + (s.kind == "number") < 3 for s in near)
            marks, listed = self.marks.get(name, Marks()), self._most_listed(step)
            if is_cheap and count != _SURVEYED:
                turns = len(marks.breaks) if len(marks.breaks) in range(4, 65) else 0
                count = count * (8 + turns) // 4
            self.grids[name] = laid_out(self._sketches[name], reach, marks, count, listed)
        grid = built.grids[name] = stretched(self.grids[name].at_level(level), reach)
        points = max(len(p.shape.weights) if isinstance(p.shape, Noise) else 1 for p in pieces)
        if cells.count * grid.size * points > room:
            raise too_large()
        if cells.at_poles.any():
            inputs = tuple(each.name for each in step.inputs)
            built.straddling[name] = Flag(inputs, cells.at_poles.reshape(cells.shape))
        return number_table(pieces, cells.count, grid)

    def _most_listed(self, step: Step) -> int:
        if not step.is_whole:
            return 0
        is_smooth = all(reads_smoothly(each, step.name) for each in self._readers[step.name])
        is_alone = not step.numeric_inputs and not self._readers[step.name]
        return _MOST_LISTED if self.lists_counts and (is_alone or not is_smooth) else _FEW_LISTED

    def _discrete(self, step: Step, cells: Cells, built: Tables) -> Floats:
        if step.kind == "observed":
            logs = built.likelihoods[step.name] = log_likelihoods(step, cells.pieces(), cells.count)
            return logs
        if step.kind != "test":
            return cells.chances() if step.kind == "chance" else cells.states()
        table, straddles = cells.test()
        inputs = tuple(each.name for each in step.inputs)
        built.straddling[step.name] = Flag(inputs, straddles.astype(float).reshape(cells.shape))
        return table

    def _where_used(
        self, step: Step, cells: Cells, grids: Mapping[str, Grid], ranges: Mapping[str, Floats]
    ) -> Flag:
        """The cells in which a step is undefined, and its guards hold."""
        names, shares = [each.name for each in step.inputs], cells.undefined.reshape(cells.shape)
        for guard in step.guards:
            test = Cells(step._replace(tree=guard, inputs=variables_in(guard)), grids, ranges)
            own = [each.name for each in variables_in(guard)]
            scope = list(dict.fromkeys(names + own))
            if shares.size * test.count > MAX_CELLS and len(scope) > len(names):
                raise too_large()
            holds = test.holds().astype(float).reshape(test.shape)
            shares = np.multiply(spread(shares, names, scope), spread(holds, own, scope))
            names = scope
        return Flag(tuple(names), shares)

    def _resketched(
        self, network: Network, count: int, tails: bool
    ) -> tuple[dict[str, Sketch], bool]:
        """New sketches, children first, and whether the present grids already suit them."""
        steps = self.program.steps
        at_poles = sum(p for n, p in network.straddling.items() if steps[n].kind == "number")
        sketches, is_settled = {}, at_poles < (1e-8 if tails else 2e-4)
        asked: dict[str, list[Floats]] = {name: [] for name in self.program.steps}
        for name, step in reversed([*self.program.steps.items()]):
            masses, grid = network.masses[name], network.built.grids.get(name)
            wishes = np.mean(asked[name], axis=0) if asked[name] else np.zeros(len(masses))
            attention = 1.0 * (masses > 1e-14) if grid is None else np.zeros(len(masses))
            if grid and (sketch := _sketch_of(grid, masses, _ASKED * wishes[: grid.bins])):
                sketches[name], beyond = _extended(sketch, grid, masses)
                is_short = beyond > (3e-9 if tails else 1e-6)
                self._needs_marks |= beyond > 3e-9
                needs = sketch.spacing.needs
                attention[: grid.bins] = needs.reshape(grid.bins, -1).sum(axis=1)
                if is_settled:
                    needs = needs if tails else needs_of(sketch.curve, (False, False), 3.7)
                    needs = needs.reshape(grid.bins, -1).sum(axis=1)
                    needs[(grid.widths <= grid.is_whole) | _is_finest(grid)] = 0
                    fair = sketch.spacing.needs.sum() / min(grid.bins, 2 * count)
                    is_settled = not is_short and needs.max() < (2.2 if tails else 2) * fair
            else:
                attention = attention / max(attention.sum(), 1) + wishes
            for each, wish in _wishes(step, network.families[name], masses, attention):
                asked[each].append(wish)
        return sketches, is_settled

    def _widen_all(self) -> bool:
        """Look further out for the evidence. False if every number's whole range is covered."""
        grids = [(n, self.grids[n]) for n in self._observed_or_above if n in self.grids]
        grids = [(name, grid) for name, grid in grids if any(grid.is_open)]
        for name, grid in grids:
            self._sketches[name] = _widened(self._sketches[name], grid, grid.is_open)
        if grids:
            for name in self._observed_or_above & self._sketches.keys():
                self._sketches[name] = _widened(
                    self._sketches[name], self.grids[name], (True, True)
                )
            self._build(0, _SURVEYED)
            self._needs_marks = True
        return bool(grids)

    def _check_underflow(self, network: Network) -> None:
        """A posterior that rests on the smallest floats has been cut short by them."""
        for name in sorted(self._observed_or_above, key=network.numbers.__getitem__):
            step, table = (
                self.program.steps[name],
                network.engine.factors.tables[network.numbers[name]],
            )
            if step.table is None and network.families[name][table < 1e-270].sum() > 1e-7:
                raise PGMError(
                    say(
                        "float_range",
                        "The evidence puts {node} so far into a tail that its probability passes "
                        "the range of a float. Check the findings and their units.",
                        node=step.node,
                    )
                )


def _is_finest(grid: Grid) -> np.ndarray:
    """The bins that floats do not allow to be split much further."""
    return np.asarray(grid.widths < np.maximum(1e-12 * np.abs(grid.edges[1:]), 1e-280))


def _sketch_of(grid: Grid, masses: Floats, asked: Floats | float) -> Sketch | None:
    """None if the bins, apart from pins, have no probability."""
    if not grid.bins or not (curve := Curve.through(grid, masses)).masses.sum() > 1e-200:
        return None
    needs = needs_of(curve, grid.is_open, DEPTH).reshape(grid.bins, -1)
    needs += np.reshape(asked + kink_needs(grid, curve), (-1, 1)) / needs.shape[1]
    low, high = grid.edges[[0, -1]]
    # A closed end follows the inputs, wherever they can reach next time, within reason.
    slack = [0 if is_open else (high - low) for is_open in grid.is_open]
    spacing = Spacing(curve.edges, needs.ravel())
    return Sketch(curve, spacing, low - slack[0], high + slack[1], grid.powers_at_ends(masses))


def _extended(sketch: Sketch, grid: Grid, masses: Floats) -> tuple[Sketch, float]:
    """The sketch, widened where an open end holds probability or variance, and that probability."""
    if not any(grid.is_open):
        return sketch, 0.0
    own, centres = masses[: grid.bins], grid.edges[:-1] + grid.widths / 2
    squares = own * ((centres - own @ centres / own.sum()) / grid.widths.sum()) ** 2
    ends = own[[0, -1]] * grid.is_open
    sides = ends > (1e-12 if grid.is_whole else 1e-9)
    sides |= squares[[0, -1]] * grid.is_open > 3e-4 * squares.sum()
    return _widened(sketch, grid, (sides[0], sides[1])), float(ends.max())


def _widened(sketch: Sketch, grid: Grid, sides: tuple[bool, bool]) -> Sketch:
    if not grid.bins:
        return sketch
    low, high = grid.edges[[0, -1]]
    # Where the last bin is most of the range, the tail is heavy, and doubling would be too slow.
    further = (high - low) * (1 + 1000 * (grid.widths[[0, -1]] / (high - low)) ** 4)
    return sketch._replace(
        low=max(min(sketch.low, low - further[0]), -1e300) if sides[0] else sketch.low,
        high=min(max(sketch.high, high + further[1]), 1e300) if sides[1] else sketch.high,
    )


def _wishes(
    step: Step, family: Floats, masses: Floats, attention: Floats
) -> Iterator[tuple[str, Floats]]:
    """For each input, how much of the step's attention comes from each of its cells."""
    if not step.inputs:
        return
    shares = family @ np.where(masses > 1e-200, attention / masses, 0)
    for axis, each in enumerate(step.inputs):
        others = tuple(at for at in range(shares.ndim) if at != axis)
        wish = shares.sum(axis=others)
        if step.kind == "chance" and each.is_numeric:
            # A probability that changes quickly needs bins just where it does.
            joint = family.sum(axis=others)
            own = joint.sum(axis=1)
            changes = np.nan_to_num(np.abs(np.diff(joint / own[:, None], axis=0))).max(axis=1)
            rough = np.cbrt(own * np.maximum(np.append(changes, 0), np.append(0, changes)) ** 2)
            wish = wish + 2 * rough * wish.sum()
        if (total := wish.sum()) > 0:
            yield each.name, wish / total
