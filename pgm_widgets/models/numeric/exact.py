"""Exact answers for conditional linear Gaussian networks (Lauritzen and Wermuth, 1989).

Only the ancestors of the question and of the evidence count. Their numeric nodes fall into blocks,
each a Gaussian network for every combination of its switches. Conditioning a block gives the
likelihood of each combination. The discrete nodes form an ordinary network, to which those
likelihoods are added as one observed child. Its posterior over a block's switches gives the
weights of that block's mixture.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

import numpy as np

from ...core.arrays import ROUNDING, Floats, frozen, log, spread
from ...core.distribution import Distribution, Gaussian, GaussianMixture
from ...core.errors import ImpossibleEvidence, PGMError
from ...core.evidence import Finding, Target, describe_finding
from ...core.messages import say
from ...core.table import Table
from ...core.variable import Variable
from ...inference.gaussian.conditioning import Conditioned, Conditioner
from ...inference.sampling.sequential import exact_draws
from ..definitions.equation import Equation
from ..directed import DirectedModel
from ..equations.evaluation import Rows, Values
from ..equations.tree import variables_in
from ..family import Family
from ..findings import cannot_hold
from .blocks import (
    MAX_COMPONENTS,
    Block,
    LinearNode,
    add_up_points,
    blocks_of,
    linear_node,
    row_numbers,
    too_many,
)
from .question import NotExact, Posteriors, Question

_PLANS_KEPT = 4
LOG_RANGE = 500
"""Log likelihoods that are further apart than this may underflow."""
_READINGS = Variable("\0readings", ("seen", "unseen"))  # verbatim


class _Plan(NamedTuple):
    """`switches` are those of the blocks with observations. `weighed` has a child of them.

    Each block comes with its observed nodes.
    """

    blocks: list[tuple[Block, list[str], Conditioner]]
    switches: tuple[Variable, ...]
    discrete: DirectedModel
    weighed: DirectedModel


class _Solved(NamedTuple):
    """The discrete nodes' posterior is that of `network` given `findings`."""

    blocks: list[tuple[Block, Conditioned]]
    network: DirectedModel
    findings: dict[str, Finding]
    log_evidence: float | None


class ExactSolver:
    """What is kept of one model from question to question: its linear forms, and a few plans.

    Attributes:
        families: Each node's family without the parents that its equation does not read, parents
            first.
    """

    def __init__(self, model: DirectedModel) -> None:
        self._network_of = type(model).from_families
        self.families = {n: _trimmed(model.family(n)) for n in model.graph.order}
        self._parents = {name: family.parent_names for name, family in self.families.items()}
        self._linear: dict[str, LinearNode | None] = {}
        self._tabular: set[str] = set()
        for name, family in self.families.items():
            if not family.variable.is_numeric and self._tabular.issuperset(self._parents[name]):
                self._tabular.add(name)
        self._relevant = lru_cache(_PLANS_KEPT)(self.ancestors)
        self._prior = lru_cache(_PLANS_KEPT)(self._new_prior)
        self._plan = lru_cache(_PLANS_KEPT)(self._new_plan)

    def ancestors(self, names: Iterable[str]) -> frozenset[str]:
        """These nodes, and all that their definitions read at any remove."""
        found = set(queue := list(names))
        for name in queue:
            for parent in self._parents[name]:
                if parent not in found:
                    found.add(parent)
                    queue.append(parent)
        return frozenset(found)

    def posteriors(self, question: Question) -> Posteriors:
        """The exact answer.

        Raises:
            NotExact: The nodes that count are not of this form, or the mixture is too large.
        """
        blocks, network, findings, log_evidence = self.solved(question)
        wanted, found = set(question.wanted), dict[str, Table | Distribution]()
        if question.is_joint:
            for name in question.wanted:
                if name not in self._tabular:
                    raise _numeric_parents(name)
            joint = network.query(question.wanted, findings)
            return Posteriors({question.wanted[0]: joint}, log_evidence)
        if tabular := self._tabular & wanted:
            marginals = network.marginals(findings)
            found |= {name: marginals[name] for name in tabular}
        for block, (posterior, _, _) in blocks:
            if not block.switches and not block.has_thresholds:
                moments = zip(
                    block.nodes, posterior.means[0].tolist(), posterior.sds[0].tolist(), strict=True
                )
                for node, mean, sd in moments:
                    if (name := node.name) in wanted:
                        found[name] = Gaussian(name, node.unit, mean, sd)
                continue
            asked = [(at, node) for at, node in enumerate(block.nodes) if node.name in wanted]
            if not asked:
                continue
            weights = switch_weights(network, block.switches, findings).ravel()
            kept = weights > 0
            weights, means, sds = weights[kept], posterior.means[kept].T, posterior.sds[kept].T
            for at, node in asked:
                mixture = GaussianMixture(node.name, node.unit, weights, means[at], sds[at])
                found[node.name] = (
                    self._threshold(node, mixture, posterior.sizes[kept, at])
                    if node.sign
                    else mixture
                )
        return Posteriors(found, log_evidence)

    def _threshold(self, node: LinearNode, gap: GaussianMixture, sizes: Floats) -> Table:
        """The posterior of a comparison, from that of the difference between its sides."""
        variable = self.families[node.name].variable
        rounding = ROUNDING * sizes
        gap.means = np.where((gap.sds == 0) & (np.abs(gap.means) <= rounding), 0.0, gap.means)
        edge = 0.0 if node.sign in (">", "<=") else -math.ulp(0)
        true, false = gap.sf(edge), gap.cdf(edge)
        if node.sign in ("<", "<="):
            true, false = false, true
        values = np.bincount(node.places, [true, false], len(variable))
        return Table((variable,), values.astype(float), error=0.0)

    def draws(self, question: Question, count: int, rng: np.random.Generator) -> dict[str, Values]:
        """Joint posterior draws of the evidence and its ancestors: floats, or places of states."""
        blocks, network, findings, _ = self.solved(question)
        columns: dict[str, Values] = {}
        if network.variables:
            states = exact_draws(network.engine.factors, network.weights(findings), count, rng)
            states = states[: len(network.variables)]
            columns |= zip(network.variables, states.astype(np.intp), strict=True)
            columns.pop(_READINGS.name, None)
        for block, (posterior, _, _) in blocks:
            values = posterior.draw(row_numbers(block.switches, Rows.of(count, columns)), rng)
            columns |= zip([node.name for node in block.nodes], values.T, strict=True)
        return columns

    def solved(self, question: Question) -> _Solved:
        """The blocks given the observed numbers, and the discrete nodes' network."""
        numbers, findings, known = {}, dict[str, Finding](), []
        for name, finding in question.evidence.items():
            variable = self.families[name].variable
            if isinstance(finding, float):
                numbers[name] = finding
            elif name in self._tabular:
                findings[name] = finding
                if isinstance(finding, str):
                    known.append((name, variable.index(finding)))
            elif variable.is_numeric:
                reason = say(
                    "range_finding", "The finding on {variable} is not one number.", variable=name
                )
                raise NotExact(reason)
            else:
                raise _numeric_parents(name)
        relevant = self._relevant(frozenset((*question.evidence, *question.wanted)))
        plan = self._plan(relevant, frozenset(numbers), frozenset(known))
        with np.errstate(over="ignore"):
            blocks = [
                (block, conditioner.given([numbers[name] for name in seen]))
                for block, seen, conditioner in plan.blocks
            ]
        for block, (posterior, _, fixed) in blocks:
            if posterior.sums and fixed.shape[1]:
                sums = posterior.sums.items()
                add_up_points(posterior, (s for s in sums if block.nodes[s[0]].name not in numbers))
        events = {name: each for name, each in findings.items() if not isinstance(each, Target)}
        is_event = len(events) == len(findings)
        log_evidence = plan.discrete.log_evidence(events) if events else 0.0
        network = plan.discrete
        if plan.switches:
            prior = switch_weights(network, plan.switches, events)
            logs = _log_likelihoods(blocks, plan.switches, prior, question.evidence)
            log_evidence += float(np.logaddexp.reduce(logs + log(prior), axis=None))
            if is_event or np.ptp(logs[logs > -np.inf]) < LOG_RANGE:
                network = plan.weighed.with_families([_readings(plan.switches, logs)])
            else:
                readings = _readings_for_targets(network, plan.switches, logs, findings)
                network = self._network_of([*network.families, readings])
            findings[_READINGS.name] = _READINGS.states[0]
            if not is_event:
                _check_targets(network, findings, question.evidence)
        elif (density := sum([each.log_density.item(0) for _, each in blocks])) > -math.inf:
            log_evidence += density
        else:
            raise _impossible(question.evidence)
        return _Solved(blocks, network, findings, log_evidence if is_event else None)

    def _new_prior(
        self, relevant: frozenset[str], known: frozenset[tuple[str, int]]
    ) -> tuple[list[Block], DirectedModel]:
        """The blocks and the discrete nodes' network, which serve whatever numbers are observed."""
        names = [name for name in self.families if name in relevant]
        nodes = [self._linear_node(name) for name in names if name not in self._tabular]
        blocks = blocks_of(nodes, dict(known))
        return blocks, self._network_of([self.families[n] for n in names if n in self._tabular])

    def _new_plan(
        self, relevant: frozenset[str], observed: frozenset[str], known: frozenset[tuple[str, int]]
    ) -> _Plan:
        blocks, discrete = self._prior(relevant, known)
        places = [sorted([b.places[name] for name in b.places.keys() & observed]) for b in blocks]
        read = compress(blocks, places)
        switches = tuple({each.name: each for block in read for each in block.switches}.values())
        if math.prod(map(len, switches)) > MAX_COMPONENTS:
            raise too_many(switches)
        weighed = discrete
        if switches:
            flat = np.zeros([len(each) for each in switches])
            weighed = self._network_of([*discrete.families, _readings(switches, flat)])
            weighed.engine  # noqa: B018  Networks with other likelihoods then share its plans.
        conditioners = [
            (block, [block.nodes[at].name for at in own], Conditioner(block.prior, own))
            for block, own in zip(blocks, places, strict=True)
        ]
        return _Plan(conditioners, switches, discrete, weighed)

    def _linear_node(self, name: str) -> LinearNode:
        family = self.families[name]
        for parent in family.parents:
            if not parent.is_numeric and parent.name not in self._tabular:
                raise _numeric_parents(parent.name)
        if name not in self._linear:
            self._linear[name] = linear_node(family)
        node = self._linear[name]
        if not family.variable.is_numeric and not node:
            raise _numeric_parents(name)
        if node is None:
            raise NotExact(
                say(
                    "not_linear_gaussian",
                    "The equation of {node} is not linear with Normal noise.",
                    node=name,
                )
            )
        return node


def _trimmed(family: Family) -> Family:
    if not (isinstance(family.rule, Equation) and family.is_lazy):
        return family
    read = variables_in(family.rule.tree)
    return (
        family
        if len(read) == len(family.parents)
        else Family.of(family.variable, read, family.rule)
    )


def _numeric_parents(name: str) -> NotExact:
    return NotExact(
        say("depends_on_numbers", "{node} is discrete, and depends on a numeric node.", node=name)
    )


def _impossible(evidence: Mapping[str, Finding]) -> ImpossibleEvidence:
    findings = [describe_finding(*finding) for finding in evidence.items()]
    return ImpossibleEvidence(cannot_hold(findings), evidence)


def switch_weights(
    network: DirectedModel, switches: Sequence[Variable], findings: Mapping[str, Finding]
) -> Floats:
    if not switches:
        return np.ones(())
    return network.query([each.name for each in switches], findings).values


def _readings(switches: tuple[Variable, ...], logs: Floats) -> Family:
    """A child of the switches, whose first state has a likelihood in proportion to these."""
    seen = np.exp(logs - np.nan_to_num(logs.max(), neginf=0))
    return Family(_READINGS, switches, frozen(np.stack([seen, 1 - seen], axis=-1)))


def _readings_for_targets(
    network: DirectedModel,
    switches: tuple[Variable, ...],
    logs: Floats,
    findings: Mapping[str, Finding],
) -> Family:
    """The same child, scaled so that no state which a Target asks for is lost to underflow.

    A Target undoes any factor that depends on its variable alone. So each of its states may have
    a scale of its own.
    """
    targets = {name: each for name, each in findings.items() if isinstance(each, Target)}
    events = {name: each for name, each in findings.items() if name not in targets}
    own = [each.name for each in switches]
    names = list(dict.fromkeys([*own, *targets]))
    parents = tuple(network.domain[name] for name in names)
    if math.prod(map(len, parents)) > MAX_COMPONENTS:
        raise too_many(parents)
    logs = np.where(switch_weights(network, parents, events) > 0, spread(logs, own, names), -np.inf)
    for name, target in targets.items():
        is_asked = spread(target.vector(network.domain[name]), [name], names) > 0
        logs = np.where(is_asked, logs, -np.inf)
    for name in targets:
        others = tuple(at for at, each in enumerate(names) if each != name)
        logs = logs - np.nan_to_num(logs.max(axis=others, keepdims=True), neginf=0)
    return _readings(parents, logs)


def _check_targets(
    network: DirectedModel, findings: Mapping[str, Finding], evidence: Mapping[str, Finding]
) -> None:
    """Refuse Targets that the observed numbers rule out, and name those numbers."""
    try:
        network.weights(findings)
    except ImpossibleEvidence as error:
        if _READINGS.name not in error.variables:
            raise
        blamed = {n: f for n, f in evidence.items() if n in error.variables or n not in findings}
        raise _impossible(blamed) from None


def _log_likelihoods(
    blocks: Sequence[tuple[Block, Conditioned]],
    switches: Sequence[Variable],
    prior: Floats,
    evidence: Mapping[str, Finding],
) -> Floats:
    """The observed numbers' log density for each combination of the switches that they leave open.

    A value that has a probability of its own is infinitely more likely than one that has only a
    density. So only the combinations with the most point masses are left.
    """
    names = [each.name for each in switches]
    logs, masses = np.where(prior > 0, 0.0, -np.inf), []
    for block, (_, density, fixed) in blocks:
        if fixed.shape[1]:
            own, shape = [s.name for s in block.switches], [len(s) for s in block.switches]
            logs = logs + spread(density.reshape(shape), own, names)
            for column in fixed.T[fixed.any(axis=0)]:
                masses.append(
                    np.broadcast_to(spread(column.reshape(shape), own, names), logs.shape)
                )
    if logs.max() == -np.inf:
        raise _impossible(evidence)
    if not masses:
        return logs
    counts = np.where(logs > -np.inf, np.sum(masses, axis=0), -1)
    best = counts == counts.max()
    if any(each[best].any() != each[best].all() for each in masses):
        raise PGMError(
            say(
                "incomparable_evidence",
                "The evidence cannot be weighed: which of the observed numbers is a point mass "
                "depends on {variables:and}. Give those variables some noise.",
                variables=names,
            )
        )
    return np.where(best, logs, -np.inf)
