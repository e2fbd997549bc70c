"""A template as the steps that inference runs, and their answers in the template's terms.

What crosses from one step to the next is each node that some later step looks back to, for as many
steps as its longest lag, and each static node with a child in time. The tables of static nodes, and
the findings on them, belong to step 0.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints, frozen
from ...core.errors import ImpossibleEvidence, TooLarge
from ...core.factors import FactorGraph, Scope
from ...core.messages import magnitude, say, tr
from ...inference.draws import Draws
from ...inference.dynamic.findings import GAP, Findings
from ...inference.dynamic.passes import (
    ImpossibleStep,
    Passes,
    Progress,
    check_held,
    expected_counts,
)
from ...inference.dynamic.step import Step
from ...inference.exact.conflicts import culprits_among
from ...inference.exact.engine import Engine
from .lags import first_step, lagged_name, split_lag
from .rows import CodedRows
from .template import Template

MAX_CARRIED_STATES = 2**22


class ExpectedCounts(NamedTuple):
    """What a round of EM needs.

    Attributes:
        counts: For each node and each key of its `families_by_step`, an array in the shape of
            that table: how often each entry is expected to have been used.
        log_likelihoods: Each sequence's own, not weighted.
    """

    counts: dict[str, dict[int, Floats]]
    log_likelihoods: Floats


class Compiled:
    """Exact inference on one template. Making it refuses a step that is too wide."""

    def __init__(self, model: Template) -> None:
        self._model, self._domain = model, model.domain
        self._static = static = set(model.static)
        self._reach = dict.fromkeys(model.variables, 0)
        for parent, _, lag in model.lagged_edges:
            self._reach[parent] = max(self._reach[parent], lag)
        self._carried = [n for n in model.static if not static.issuperset(model.children(n))]
        self._check_width()
        last = max(model.max_lag, 1)
        self.steps = [self._step(t) for t in range(last, -1, -1)][::-1]

    def __reduce__(self) -> tuple[type, tuple[Template]]:
        return Compiled, (self._model,)  # So that a tracker can be pickled, without the plans.

    def _crossing(self, step: int) -> list[tuple[str, int]]:
        """What comes into a step, as nodes and lags. The static ones are first."""
        earlier = [(n, k + 1) for n, reach in self._reach.items() for k in range(min(reach, step))]
        return [(name, 0) for name in self._carried if step] + earlier

    def _check_width(self) -> None:
        crossing = self._crossing(max(self._model.max_lag, 1))
        width = math.prod(len(self._domain[name]) for name, _ in crossing)
        if width > MAX_CARRIED_STATES:
            raise TooLarge(
                say(
                    "step_too_wide",
                    "One step is too wide for exact inference: what it passes to the next "
                    "({variables:and}) has {states} joint states, and the limit is {limit:,}. Use "
                    "fewer lagged edges, states or lags, or estimate on unroll(steps).",
                    variables=[lagged_name(*each) for each in crossing],
                    states=magnitude(width),
                    limit=MAX_CARRIED_STATES,
                )
            )

    def _step(self, step: int) -> Step:
        before, scopes, tables = self._crossing(step), list[Scope](), list[Floats]()
        held = dict.fromkeys([*((name, 0) for name in self._domain.names), *before])
        number = {each: at for at, each in enumerate(held)}
        for at, variable in enumerate(self._domain):
            if step and variable.name in self._static:
                # It was drawn in step 0. One that is not carried sits in any one state.
                is_carried = variable.name in self._carried
                scopes.append((at,))
                tables.append(np.ones(len(variable)) if is_carried else np.eye(1, len(variable))[0])
            else:
                family = self._model.family(variable.name, step)
                scopes.append((*[number[split_lag(name)] for name in family.parent_names], at))
                tables.append(family.table)
        sizes = tuple(len(self._domain[name]) for name, _ in held)
        after = tuple(number[name, max(lag - 1, 0)] for name, lag in self._crossing(step + 1))
        factors = FactorGraph(sizes, tuple(scopes), tuple(tables))
        return Step(factors, tuple(number[each] for each in before), after)

    @contextmanager
    def _naming_the_step(
        self, every: Sequence[CodedRows], start: Progress | None = None
    ) -> Iterator[None]:
        try:
            yield
        except ImpossibleStep as dead:
            series, start = every[dead.sequence], start or Progress()
            names = self._conflict(series.findings, dead.step - start.steps, start)
            error = _impossible(names, series, dead.step, start.steps)
            if len(every) > 1:
                number = dead.sequence
                where = say("sequence", "That is in sequence {sequence}.", sequence=number)
                error.args = (error.sentence.then(where),)
            raise error from None

    def _conflict(self, findings: Findings, column: int, start: Progress) -> list[str]:
        """Nodes whose findings in a column cannot follow those before, with none to spare."""

        def after(codes: Draws, progress: Progress) -> Progress:
            return Passes(self.steps, Findings(findings.sizes, codes, findings.soft)).end(progress)

        before, own = after(findings.codes[:, :column], start), findings.codes[:, [column]]

        def are_impossible(nodes: list[int]) -> bool:
            codes = np.full_like(own, GAP)
            codes[nodes] = own[nodes]
            try:
                after(codes, before)
            except ImpossibleStep:
                return True
            return False

        seen = np.flatnonzero(own != GAP).tolist()
        return [self._domain.names[at] for at in culprits_among(seen, are_impossible)]

    def advanced(self, series: CodedRows, progress: Progress) -> Progress:
        """Where the forward pass stands after some more rows."""
        with self._naming_the_step([series], progress):
            return Passes(self.steps, series.findings).end(progress)

    def filtered(
        self, series: CodedRows, progress: Progress, opening: Findings
    ) -> tuple[Floats, Progress]:
        """Each step's posteriors given the rows so far. `opening` has the static findings."""
        check_held(len(series.findings), self.steps[-1].states)
        values = np.empty((len(series.findings), self.steps[-1].states))
        passes, links = Passes(self.steps, series.findings), None
        with self._naming_the_step([series], progress):
            for block in passes.forward(progress):
                found, progress = values[block.columns], block.end
                found[...] = passes.filtered(block)
                if progress.steps == 1 or len(self._carried) == len(self._static):
                    continue
                links = links or self._links(opening)
                logs = np.vstack(
                    [block.before[1:].reshape(-1, len(progress.message)), progress.message]
                )
                for span, link in links:
                    joint = np.exp(logs).reshape(len(logs), len(link), -1).sum(axis=2) @ link
                    found[:, span] = joint / joint.sum(axis=1, keepdims=True)
        return frozen(values), progress

    @cached_property
    def _static_engine(self) -> Engine:
        families = list(map(self._model.family, names := self._model.static))
        scopes = tuple(tuple(map(names.index, (*f.parent_names, f.name))) for f in families)
        sizes = tuple(len(family.variable) for family in families)
        return Engine(FactorGraph(sizes, scopes, tuple(f.table for f in families), True))

    def _links(self, opening: Findings) -> list[tuple[slice, Floats]]:
        """For each static node that is not carried, its states and P(it | those carried)."""
        names, row = self._model.static, np.exp(opening.rows(slice(1)).logs[0])
        spans = [self._domain.span(self._domain.index(name)) for name in names]
        weights = {at: row[span] for at, span in enumerate(spans)}
        carried, links = tuple(map(names.index, self._carried)), []
        for at in set(weights).difference(carried):
            joint = self._static_engine.joint((*carried, at), weights).reshape(-1, len(weights[at]))
            sums = joint.sum(axis=1, keepdims=True)
            links.append((spans[at], joint / np.where(sums > 0, sums, 1)))
        return links

    def smoothed(self, series: CodedRows) -> tuple[Floats, float]:
        """Each step's posteriors given all the rows, and the log likelihood."""
        with self._naming_the_step([series]):
            values, total = Passes(self.steps, series.findings).smoothed()
        for at in map(self._domain.index, self._static):
            values[1:, self._domain.span(at)] = values[:1, self._domain.span(at)]
        return frozen(values), total

    def best(self, series: CodedRows) -> tuple[Ints, float]:
        """The most probable state of each node at each step, and its log joint with the rows."""
        with self._naming_the_step([series]):
            states, score = Passes(self.steps, series.findings, maximise=True).best()
        for at in map(self._domain.index, self._static):
            states[at, 1:] = states[at, :1]
        return frozen(states), score

    def expected_counts(self, every: Sequence[CodedRows], weights: Floats) -> ExpectedCounts:
        """The counts of each shared table over some sequences, whose weights are positive."""
        with self._naming_the_step(every):
            found, totals = expected_counts(self.steps, [s.findings for s in every], weights)
        counts: dict[str, dict[int, Floats]] = {}
        for at, name in enumerate(self._domain.names):
            own = counts[name] = {}
            for step, tables in enumerate(found[:1] if name in self._static else found):
                first = first_step(self._model.family(name, step))
                own[first] = own.get(first, 0) + tables[at]
        return ExpectedCounts(counts, totals)


def _impossible(names: list[str], series: CodedRows, step: int, first: int) -> ImpossibleEvidence:
    if step:
        complaint = say(
            "impossible_evidence",
            "The evidence is impossible at step {step}: what is seen there of {variables:and} has "
            "probability zero, given the steps before.",
            step=step,
            variables=names,
        )
    else:
        complaint = say(
            "impossible_evidence",
            "The evidence is impossible at step {step}: what is seen there of {variables:and} has "
            "probability zero.",
            step=step,
            variables=names,
        )
    if series.time is not None:
        label = str(series.index[step - first])
        where = tr("That step has {column} = {time}.", column=series.time, time=label)
        complaint = complaint.then(where)
    return ImpossibleEvidence(complaint, names)
