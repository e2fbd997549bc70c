"""Answering a question over bins: each answer is given once it is accurate, or else refused."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ....core.arrays import Floats
from ....core.distribution import Distribution, Histogram
from ....core.errors import PGMError, TooLarge
from ....core.evidence import Target
from ....core.messages import Sentence, say
from ....core.table import Table
from ...equations.tree import is_random
from ..question import Posteriors, Question
from .estimates import (
    MOMENT_ERROR,
    PROBABILITY_ERROR,
    Estimate,
    allowed,
    error_of,
    number_estimate,
    table_estimate,
)
from .lowering import AT_MOST, lowered
from .posterior import BinnedPosterior, ValueSet, way_out, why_bins
from .refinement import Levels, rounds
from .steps import Program, Step

_HOPELESS = 0.3
"""Moments that are still this far from settled after two rounds are given up."""
_LOG_ERROR = 0.005


class _Found(NamedTuple):
    """`misses` is the error as a multiple of what is allowed."""

    value: Estimate | tuple[Floats, Floats] | float
    misses: float
    is_final: bool


def posteriors(question: Question, reason: Sentence, *, with_total: bool = False) -> Posteriors:
    """The wanted posteriors, each with its error. `reason` says why they cannot be exact.

    One that cannot be given is put in `refused`. A fault in the evidence is raised. The evidence's
    probability is found unless just one posterior is wanted, and even then `with_total`.
    """
    program, model = lowered(question), question.model
    names = [name for name in question.wanted if name in program.steps]
    keys: list[tuple[str, ...]] = (
        [tuple(names)] if question.is_joint else [(name,) for name in names]
    )
    is_event = not any(isinstance(each, Target) for each in question.evidence.values())
    if not keys or (question.evidence and is_event and (with_total or len(keys) > 1)):
        keys.append(())
    found = _solved(question, program, keys)
    by_name, refused = dict[str, Table | Distribution](), dict[str, PGMError]()
    log_evidence = 0.0 if not question.evidence else None
    for key, result in found.items():
        if isinstance(result, _Found) and result.misses > 1:
            result = _refusal(question, key, result.misses, reason)
        if isinstance(result, PGMError):
            if not question.wanted:
                raise result
            refused |= dict.fromkeys(key, result)
        elif isinstance(value := result.value, float):
            log_evidence = value if is_event else None
        elif isinstance(value, Estimate):
            again = _Again(replace(question, wanted=key), value, reason)
            unit, values = model.family(key[0]).unit, _values_of(program, key[0])
            by_name[key[0]] = BinnedPosterior(key[0], unit, value, again, values)
        else:
            axes = tuple(model.domain[name] for name in key)
            is_certain = all(isinstance(question.evidence.get(name), str) for name in key)
            error = 0.0 if is_certain else float(value[1].max())
            by_name[key[0]] = Table(axes, value[0], error=error)
    for name in question.wanted:
        if name not in program.steps:
            at = np.array([question.evidence[name]])
            by_name[name] = Histogram(name, model.family(name).unit, np.ones(1), at, at)
    return Posteriors(by_name, log_evidence, refused)


def _values_of(program: Program, name: str) -> ValueSet:
    if (step := program.steps[name]).is_whole:
        return "whole"
    above = (program.steps[each] for each in _numbers_behind(program, step))
    return "separate" if all(s.is_whole or not is_random(s.tree) for s in above) else "any"


def _numbers_behind(program: Program, step: Step) -> list[str]:
    """The step, and the numbers that it is a function of, back as far as any counts."""
    names = [step.name]
    for name in names:
        if not program.steps[name].is_whole:
            names += [each for each in program.steps[name].numeric_inputs if each not in names]
    return names


def _solved(
    question: Question, program: Program, keys: Sequence[tuple[str, ...]], *, tails: bool = False
) -> dict[tuple[str, ...], _Found | PGMError]:
    """The best answer for each key: one step, several for a joint table, or none for the evidence.

    What cannot be had together is tried in halves, which have fewer ancestors.
    """
    found: dict[tuple[str, ...], _Found | PGMError] = {}
    pending, count = list(keys), 0
    with np.errstate(all="ignore"):
        try:
            names = lambda: [name for key in pending for name in key]  # noqa: E731
            for count, levels in enumerate(rounds(question, program, names, tails=tails), 1):
                levels.doubt(())
                for key in pending[:]:
                    try:
                        found[key] = _unless_stuck(
                            _judged(levels, key, tails, count), found.get(key)
                        )
                    except PGMError as error:
                        found[key] = error
                    if not isinstance(result := found[key], _Found) or result.is_final:
                        pending.remove(key)
                if not pending:
                    return found
        except TooLarge as error:
            found |= dict.fromkeys(pending, TooLarge(error.sentence.then(way_out(question))))
    if len(pending) > 1 and count < 4:
        half = len(pending) // 2
        for part in (pending[:half], pending[half:]):
            own = replace(question, wanted=tuple(name for key in part for name in key))
            found |= _solved(own, lowered(own), part, tails=tails)
    return found


def _judged(levels: Levels, key: tuple[str, ...], tails: bool, count: int) -> _Found:
    networks, doubt = levels.networks, levels.doubt(key)
    if not key:
        logs = [each.log_total for each in networks]
        misses = _finite((error_of(*logs) + doubt) / _LOG_ERROR)
        return _Found(float(logs[2] + (logs[2] - logs[1]) / 3), misses, misses <= 1)
    if key[0] not in networks[0].built.grids:
        tables = [
            each.engine.joint(tuple(each.numbers[name] for name in key), each.weights)
            if len(key) > 1
            else each.masses[key[0]]
            for each in networks
        ]
        values, errors = table_estimate(tables, doubt)
        misses = _finite((errors / allowed(values)).max())
        return _Found((values, errors), misses, misses <= 1)
    grids = [each.built.grids[key[0]] for each in networks]
    estimate = number_estimate(grids, [each.masses[key[0]] for each in networks], doubt)
    misses = _finite(estimate.cdf_error / PROBABILITY_ERROR)
    has_pole = key[0] in levels.without_moments
    more = math.inf if has_pole else levels.moment_doubt(key[0])
    estimate = estimate._replace(moment_error=estimate.moment_error + more)
    if tails:
        return _Found(estimate, misses, (misses <= 1 and estimate.has_tails) or count > 2)
    is_hopeless = has_pole or (count > 1 and estimate.moment_error > _HOPELESS)
    return _Found(
        estimate, misses, misses <= 1 and (estimate.moment_error <= MOMENT_ERROR or is_hopeless)
    )


def _unless_stuck(now: _Found, before: object) -> _Found:
    """Give up on an answer that is far from accurate, and that more bins have not improved."""
    if not isinstance(before, _Found):
        return now
    is_stuck = now.misses > max(20, 0.9 * before.misses)
    if isinstance(now.value, Estimate) and isinstance(before.value, Estimate) and now.misses <= 1:
        is_stuck = now.value.moment_error > max(_HOPELESS / 10, 0.9 * before.value.moment_error)
    return now._replace(is_final=now.is_final or is_stuck)


def _finite(misses: float) -> float:
    return math.inf if math.isnan(misses) else float(misses)


class _Again(NamedTuple):
    """A question about one number, and its first answer."""

    question: Question
    first: Estimate
    reason: Sentence

    def sharpened(self) -> Estimate:
        key = self.question.wanted
        found = _solved(self.question, lowered(self.question), [key], tails=True)[key]
        if isinstance(found, _Found) and isinstance(found.value, Estimate):
            return found.value if found.value.cdf_error <= self.first.cdf_error else self.first
        return self.first

    def tails(self, x: float) -> tuple[float, float]:
        key = (AT_MOST.name,)
        found = _solved(self.question, lowered(self.question, x), [key], tails=True)[key]
        if isinstance(found, PGMError):
            raise found
        if found.misses > 1 or not isinstance(found.value, tuple):
            raise _refusal(self.question, self.question.wanted, found.misses, self.reason)
        below, above = found.value[0]
        return float(below), float(above)


def _refusal(question: Question, key: tuple[str, ...], misses: float, reason: Sentence) -> PGMError:
    if key:
        complaint = say(
            "not_accurate",
            "No accurate answer was found for {variables:and}: with the finest bins that fit, the "
            "error may be {times:.2g} times what is allowed.",
            variables=key,
            times=misses,
        )
    else:
        complaint = say(
            "not_accurate",
            "The probability of the evidence was not found accurately: with the finest bins that "
            "fit, the error may be {times:.2g} times what is allowed.",
            times=misses,
        )
    return PGMError(complaint.then(way_out(question), *why_bins(reason)))
