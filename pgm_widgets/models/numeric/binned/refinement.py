"""Using more and more bins, until each answer is accurate or the tables grow too large."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ....core.arrays import ROUNDING
from ....core.errors import ImpossibleEvidence, PGMError, TooLarge
from ....core.evidence import describe_finding
from ....core.messages import say, tr
from ...definitions.equation import Equation
from ...equations.chances import state_places
from ...equations.distributions import BERNOULLI
from ...equations.evaluation import Rows, Undefined, evaluate, not_finite
from ...equations.tree import Apply, Draw, Pick, is_random, walk
from ...findings import cannot_hold
from ..question import Question
from .adaptation import Binning, reads_smoothly
from .breaks import TooManyBreaks
from .estimates import PROBABILITY_ERROR
from .lowering import STEPPED
from .network import Network
from .poles import pole_shares, without_moments
from .steps import Place, Program, Step

_FIRST_COUNTS, _MOST_COUNT = (20, 16, 12, 8), 128
"""The bins of a number at the first level. The last level has four times as many.

The first round takes the most that fit, and each later one half as many again.
"""
_FINE_GRAIN = 0.017
"""Where no integer is likelier than this, adding counts in bins moves a 1e-6 tail by under 0.5%."""
NEGLIGIBLE = 1e-6
"""An equation may be undefined with this much probability, which is added to the error."""


class Levels(NamedTuple):
    """The network at each level, and the errors that comparing its answers would not show.

    Attributes:
        doubts: For some steps, an error in the probabilities of all that depends on them.
        faults: For each step that is undefined with real probability, the error to raise.
        without_moments: The numbers that a pole leaves with no mean or standard deviation.
        pole_shares: For other numbers with a pole, the share of their variance that is next to it.
    """

    networks: Sequence[Network]
    doubts: dict[str, float]
    faults: dict[str, PGMError]
    without_moments: set[str]
    pole_shares: dict[str, float]

    def doubt(self, names: Sequence[str]) -> float:
        """The sum of the doubts that bear on these steps. Raises any fault that does."""
        program = self.networks[0].program
        if not (self.doubts or self.faults):
            return 0.0
        above = program.ancestors([*names, *program.findings])
        for name, fault in self.faults.items():
            if name in above:
                raise fault
        return sum(doubt for name, doubt in self.doubts.items() if name in above)

    def moment_doubt(self, name: str) -> float:
        """The error of a standard deviation, if the variance next to poles is twice as found."""
        above = self.networks[0].program.ancestors([name]) if self.pole_shares else ()
        return max((share for n, share in self.pole_shares.items() if n in above), default=0) / 2


def rounds(
    question: Question, program: Program, pending: Callable[[], Sequence[str]], *, tails: bool
) -> Iterator[Levels]:
    """Ever finer solutions, each for the steps that are still `pending`.

    Raises:
        TooLarge: Not even the coarsest fits.
    """
    binning, count, levels = _first(question, program.pruned(pending()), tails)
    yield levels
    while count < _MOST_COUNT:
        count = min(round(1.5 * count), _MOST_COUNT)
        binning.program = program.pruned(pending())
        binning.move_on()
        try:
            levels = _levels(question, binning, count, tails)
        except TooLarge:
            break
        yield levels
    else:
        return
    with suppress(TooLarge):  # Half a round's growth may still fit.
        yield _levels(question, binning, round(0.82 * count), tails)


def _first(question: Question, program: Program, tails: bool) -> tuple[Binning, int, Levels]:
    has_counts = any(step.is_whole for step in program.steps.values())
    tries = [(n, True) for n in _FIRST_COUNTS[:2] if has_counts] + [
        (n, False) for n in _FIRST_COUNTS
    ]
    for count, lists_counts in tries:
        binning = Binning(program, lists_counts=lists_counts)
        try:
            return binning, count, _levels(question, binning, count, tails)
        except TooLarge as error:
            if isinstance(error, TooManyBreaks) or count == _FIRST_COUNTS[-1]:
                raise
    raise AssertionError


def _levels(question: Question, binning: Binning, count: int, tails: bool) -> Levels:
    try:
        middle = binning.adapt(count, tails=tails)
        fine = binning.solve(2)
        networks = [binning.solve(0), middle, fine]
    except ImpossibleEvidence as error:
        if error.code == "unmet_target":
            raise
        _check_turning_points(binning, None)
        raise _impossible(question, binning) from None
    _check_turning_points(binning, fine)
    doubts, faults = dict.fromkeys(binning.program.steps, 0.0), {}
    undefined = dict(fine.undefined())
    before = dict(middle.undefined()) if max(undefined.values(), default=0) > NEGLIGIBLE else {}
    for name, chance in undefined.items():
        # Bins blur two numbers that are always in order. That share shrinks with the bins.
        if chance > NEGLIGIBLE and chance > 0.8 * before.get(name, 0):
            faults[name] = _fault(question, fine, binning.program.steps[name], chance)
        doubts[name] += chance
    for name, chance in fine.straddling.items():
        is_test = binning.program.steps[name].kind == "test"
        if not is_test or chance > 0.75 * middle.straddling[name]:
            doubts[name] += chance
    for step in binning.program.steps.values():
        for reader, doubt in _doubts(binning, networks, step):
            doubts[reader] += doubt
        for name in step.numeric_inputs if step.kind != "chance" else ():
            doubts[step.name] += (share := _rounded_share(fine, name))
            if share > PROBABILITY_ERROR:
                faults[step.name] = _too_narrow(binning.program.steps[name])
    doubts = {name: each for name, each in doubts.items() if each}
    endless = without_moments(middle, binning.marks)
    return Levels(networks, doubts, faults, endless, dict(pole_shares(fine, endless)))


def _check_turning_points(binning: Binning, network: Network | None) -> None:
    """Refuse a function that is observed where it turns, unless that value is a point mass."""
    for name in [each.touched_by for each in binning.marks.values() if each.touched_by]:
        if network is None or network.built.likelihoods[name][0].max() == -np.inf:
            raise PGMError(
                say(
                    "turning_point",
                    "{node} is observed just where its equation turns back, so the value has no "
                    "density that can be weighed. Give a narrow range in its place.",
                    node=binning.program.steps[name].node,
                )
            ) from None


def _doubts(
    binning: Binning, networks: Sequence[Network], step: Step
) -> Iterator[tuple[str, float]]:
    fine = networks[2]
    if (grid := fine.built.grids.get(step.name)) and grid.bins:
        yield step.name, float(fine.masses[step.name][[0, grid.bins - 1]] @ grid.is_open)
        # A test of a difference that the bins cannot resolve would give the same at every level.
        is_tested = len(binning.marks[step.name].breaks) if step.name in binning.marks else 0
        if is_tested and len(step.numeric_inputs) > 1 and not is_random(step.tree):
            coarse = networks[0].built.grids[step.name]
            sums = [
                coarse.gathered(n.built.grids[step.name], n.masses[step.name]) for n in networks
            ]
            first, second = np.abs(np.diff(np.cumsum(sums, axis=1), axis=0)).max(axis=1)
            if second > max(0.6 * first, 0.01):
                for reader in binning.program.steps.values():
                    if step.name in reader.numeric_inputs:
                        yield reader.name, float(second)
    for name in step.numeric_inputs:
        if (grid := fine.built.grids[name]).is_whole and (wide := grid.widths > 1).any():
            masses = fine.masses[name][wide]
            likeliest = float((masses / grid.widths[wide]).max())
            if not reads_smoothly(step, name):
                is_rough = step.kind != "test" and not _is_gentle(step)
                yield step.name, float(masses.sum()) if is_rough else likeliest
            elif step.is_whole and likeliest > _FINE_GRAIN:
                yield step.name, likeliest**2 / 2


def _rounded_share(network: Network, name: str) -> float:
    """About how much of a number's probability lies within rounding of any one value."""
    grid = network.built.grids[name]
    if grid.is_whole or not (masses := network.masses[name][: grid.bins]).any():
        return 0.0
    centres, total = grid.edges[:-1] + grid.widths / 2, masses.sum()
    mean = masses @ centres / total
    spread = masses @ np.maximum(np.abs(centres - mean), grid.widths / 2) / total
    return float(total * min(1, ROUNDING * abs(mean) / (4 * spread)))


def _too_narrow(step: Step) -> PGMError:
    return PGMError(
        say(
            "not_accurate",
            "{node} varies too little beside its size for a float to tell its values apart. "
            "Measure it from a nearer origin.",
            node=step.node,
        )
    )


def _is_gentle(step: Step) -> bool:
    """Whether it has no function that tells a whole number from its neighbours."""
    return (
        not any(isinstance(part, Apply) and part.function in STEPPED for part in walk(step.tree))
        and step.kind == "number"
    )


def _impossible(question: Question, binning: Binning) -> ImpossibleEvidence:
    findings = [describe_finding(*finding) for finding in question.evidence.items()]
    sentence = cannot_hold(findings)
    has_sums = any(step.values is not None for step in binning.program.steps.values())
    if has_sums or any(any(grid.is_open) for grid in binning.grids.values()):
        sentence = say(
            "impossible_evidence",
            "The evidence {findings:and} is impossible, or so improbable that it passes the range "
            "of a float.",
            findings=findings,
        )
    return ImpossibleEvidence(sentence, question.evidence)


def _fault(question: Question, network: Network, step: Step, chance: float) -> PGMError:
    """Work the step out at its likeliest bad point, to get the error with its place."""
    weights = np.ones(1)
    for each in step.inputs:
        masses = network.masses[each.name]  # Where the evidence leaves none, take the nearest.
        nearness = 1e-100 / (1 + np.abs(np.arange(len(masses)) - masses.argmax()))
        weights = np.outer(weights, masses + nearness).ravel()
    cells, columns = max(network.built.faults[step.name], key=lambda f: weights[f[0]].max())
    at, tree = weights[cells].argmax(), step.tree
    if isinstance(tree, Pick) and tree.outcomes == (True, False):
        tree = Draw(BERNOULLI, tree.arguments[:1], kind="truth", span=tree.span)
    rows = Rows.of(1, {name: column[at : at + 1] for name, column in columns.items()})
    try:
        values = evaluate(tree, rows, np.random.default_rng(0))
        if step.kind == "state":
            state_places(tree, values, step.variable)
        fault = not_finite(tree)
    except Undefined as error:
        fault = error
    node = fault.span.node if isinstance(fault.span, Place) else step.node
    equation = question.model.family(node).rule
    assert isinstance(equation, Equation)
    try:
        with equation.explaining(node):
            often = tr(
                "It fails with a probability of roughly {chance:.1g}, and {most:g} is allowed.",
                chance=chance,
                most=NEGLIGIBLE,
            )
            raise Undefined(fault.sentence.then(often), fault.span, fault.repair)
    except PGMError as error:
        return error
