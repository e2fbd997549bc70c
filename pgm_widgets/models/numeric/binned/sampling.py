"""Joint draws from a posterior over bins, which satisfy the equations and the evidence.

Cells are drawn exactly from the finest level. A number that has noise of its own is then placed
within its cell, and a function of others is worked out from them. Draws are moved the last small
way onto any observed function, and those that break a test are placed again.
"""

from collections.abc import Iterable, Mapping

import numpy as np

from ....core.arrays import Bools, Floats
from ....core.errors import PGMError
from ....core.messages import Sentence, say
from ....inference.sampling.sequential import exact_draws
from ...equations.budget import DrawingBudget
from ...equations.distributions import DISTRIBUTIONS
from ...equations.evaluation import Values
from ...equations.tree import Draw, Expression, If, is_random, results_of
from ..question import Question
from .cells import places_of
from .estimates import bias_of
from .lowering import lowered
from .network import Network
from .noise import Noise
from .posterior import way_out, why_bins
from .refinement import Levels, rounds
from .steps import Step
from .values import Columns, order_of, value_of

_TRIES, _NEWTON_STEPS, _BATCHES = 40, 4, 20
_MOST_BIAS = 0.002


def draws(
    question: Question, reason: Sentence, count: int, rng: np.random.Generator
) -> Mapping[str, Values]:
    """Joint posterior draws of the wanted variables, which are the evidence and its ancestors.

    A numeric variable's draws are floats, and a discrete one's are the places of states.
    """
    program = lowered(question)
    names = [name for name in question.wanted if name in program.steps]
    with np.errstate(all="ignore"):
        solutions = rounds(question, program, lambda: names, tails=False)
        levels = next((each for each in solutions if _is_fine(each, names)), None)
        batches, missing = list[Columns](), count
        budget = DrawingBudget(step.tree for step in program.steps.values())
        while levels and (missing > 0 or not batches) and len(batches) < _BATCHES:
            columns, is_good = _batch(levels.networks[2], missing + missing // 16 + 8, rng, budget)
            batches.append({name: columns[name][is_good] for name in names})
            missing -= int(is_good.sum())
    if missing > 0 or not batches:
        complaint = say("not_accurate", "No bins that fit are fine enough to draw from.")
        raise PGMError(complaint.then(way_out(question), *why_bins(reason)))
    return {
        name: np.concatenate([batch[name] for batch in batches])[:count]
        if name in program.steps
        else np.full(count, question.evidence[name])
        for name in question.wanted
    }


def _is_fine(levels: Levels, names: list[str]) -> bool:
    """Draws cannot be extrapolated, so the finest level must itself be near enough."""
    doubt = levels.doubt(names)
    for name in names:
        grids = [each.built.grids.get(name) for each in levels.networks]
        masses = [each.masses[name] for each in levels.networks]
        if not bias_of([grid for grid in grids if grid], masses) + doubt <= _MOST_BIAS:
            return False
    return True


def _batch(
    network: Network, count: int, rng: np.random.Generator, budget: DrawingBudget
) -> tuple[Columns, Bools]:
    steps = network.program.steps.values()
    # A Newton step works everything out again for each noise, and placing a value is twice as dear.
    moves = len(_observed_functions(steps)) * (1 + sum(is_random(step.tree) for step in steps))
    cost = 2 * (1 + _NEWTON_STEPS * moves)
    budget.spend(cost * count)
    drawn = exact_draws(network.engine.factors, network.weights, count, rng).astype(np.intp)
    columns: dict[str, Values] = {}
    rows = np.arange(count)
    for _ in range(_TRIES):
        cells = dict(zip(network.numbers, drawn[:, rows], strict=False))
        values, is_good = _Placing(network, cells, rng).placed()
        for name, each in values.items():
            columns.setdefault(name, each.copy())[rows] = each
        if not len(rows := rows[~is_good]):
            break
        budget.spend(cost * len(rows))
    return columns, ~np.isin(np.arange(count), rows)


def _observed_functions(steps: Iterable[Step]) -> list[Step]:
    """The observed steps that have no noise of their own in some branch."""
    observed = (step for step in steps if step.kind == "observed")
    return [s for s in observed if not all(isinstance(each, Draw) for each in results_of(s.tree))]


class _Placing:
    """Values for some draws of cells. Each number with noise has a *share*, which places it."""

    def __init__(self, network: Network, cells: Columns, rng: np.random.Generator) -> None:
        self._steps, self._cells = network.program.steps, cells
        self._grids, self._count = network.built.grids, len(next(iter(cells.values())))
        self._ranges = {name: grid.ranges()[:, cells[name]] for name, grid in self._grids.items()}
        noisy = [name for name in self._grids if is_random(self._steps[name].tree)]
        self._shares = {name: rng.random(self._count) for name in noisy}
        self._functions = _observed_functions(self._steps.values())

    def placed(self) -> tuple[Columns, Bools]:
        """Every step's values, and the draws in which they agree with the cells that were drawn."""
        for _ in range(_NEWTON_STEPS):
            for step in self._functions:
                self._move_onto(step)
        values, is_good = self._values(), np.ones(self._count, bool)
        for name, step in self._steps.items():
            if step.kind == "test":
                is_good &= order_of(step.tree, values) == self._cells[name]
            elif step.kind == "state":
                own = np.broadcast_to(value_of(step.tree, values), self._count)
                is_good &= places_of(step, own) == self._cells[name]
            elif step.kind == "observed":
                is_good &= np.abs(self._miss(step, values)) <= self._slack(step, values)
            elif step.kind == "number":
                is_good &= np.isfinite(values[name])
        return values, is_good

    def _values(self) -> dict[str, Values]:
        values: dict[str, Values] = {}
        for name, step in self._steps.items():
            if step.values is not None:
                values[name] = step.values[self._cells[name]]
            elif step.kind == "number":
                values[name] = self._number(name, step.tree, values)
            else:
                values[name] = self._cells[name]
        return values

    def _number(self, name: str, tree: Expression, values: Columns) -> Floats:
        zeros = np.zeros(self._count)
        if isinstance(tree, If):
            sides = [self._number(name, side, values) for side in (tree.then, tree.otherwise)]
            return np.where(value_of(tree.test, values) > 0, *sides)
        if not isinstance(tree, Draw):
            return value_of(tree, values) + zeros
        law, (low, high) = DISTRIBUTIONS[tree.distribution], self._ranges[name]
        given, share = (
            [value_of(part, values) + zeros for part in tree.arguments],
            self._shares[name],
        )
        own = low + (high - low) * share
        # Noise that is narrower than the bin is drawn about its parents' values.
        if (is_narrow := Noise(tree.distribution, given, zeros).moments()[1] < high - low).any():
            is_narrow &= bool(self._steps[name].numeric_inputs)
            own[is_narrow] = law.quantile(share[is_narrow], *[each[is_narrow] for each in given])
        own = np.rint(own) if law.is_whole else own
        return np.where(
            law.is_valid(*given) & (law.log_density(own, *given) > -np.inf), own, np.nan
        )

    def _miss(self, step: Step, values: Columns, tree: Expression | None = None) -> Floats:
        """How far an observed step is from the nearest observed value: 0 for a possible draw."""
        tree, targets = tree or step.tree, np.array(step.observed)[:, None]
        if isinstance(tree, If):
            sides = [self._miss(step, values, side) for side in (tree.then, tree.otherwise)]
            return np.where(value_of(tree.test, values) > 0, *sides)
        if isinstance(tree, Draw):
            given = [value_of(part, values) + np.zeros(self._count) for part in tree.arguments]
            logs = DISTRIBUTIONS[tree.distribution].log_density(targets, *given)
            return np.where((logs > -np.inf).any(axis=0), 0, np.nan)
        gaps = value_of(tree, values) + np.zeros(self._count) - targets
        return np.asarray(gaps[np.abs(gaps).argmin(axis=0), np.arange(self._count)])

    def _slack(self, step: Step, values: Columns) -> Floats | float:
        sizes = [np.abs(values[name]) for name in step.numeric_inputs]
        return 1e-9 * (max(map(abs, step.observed)) or sum(sizes, np.zeros(1)))

    def _move_onto(self, step: Step) -> None:
        """One Newton step, by the shortest move of the shares."""
        values = self._values()
        miss = np.nan_to_num(self._miss(step, values))
        if (np.abs(miss) <= self._slack(step, values) / 1000).all():
            return
        slopes = {}
        for name, share in self._shares.items():
            self._shares[name] = share + 1e-5
            slopes[name] = np.nan_to_num((self._miss(step, self._values()) - miss) / 1e-5)
            self._shares[name] = share
        size = np.hypot.reduce([np.zeros(self._count), *slopes.values()])
        for name, slope in slopes.items():
            self._shares[name] -= np.where(size > 0, miss / size * slope / size, 0)
