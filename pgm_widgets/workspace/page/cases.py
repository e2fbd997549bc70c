"""Answers found ahead for every way to fill in a form, where no fixed plan could give them.

A best policy, and the bins of a number, depend on the evidence. But a form's menus allow only so
many cases, so Python solves each afresh and the page looks them up. Other findings stay fixed.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import TypedDict

from ...core.errors import PGMError, TooLarge
from ...core.evidence import Evidence
from ...core.marginals import Marginals
from ...core.messages import say
from ...document.answers import Answers, compute, in_words
from ...document.densities import NumberAxis
from ...document.document import Document
from ...models.node_answers import NodeAnswer
from ..protocol import AsDict

MAX_CASES = 2000
MAX_NUMERIC_CASES = 250
"""An answer over bins can take a second."""


class FormCase(TypedDict):
    """The parts of the answers channel that concern a form's outputs."""

    posteriors: list[tuple[str, list[float | None]]] | None
    others: list[tuple[str, AsDict[NodeAnswer]]]
    axes: list[tuple[str, AsDict[NumberAxis]]]
    errors: list[tuple[str, float]]
    expectedUtility: float | None
    logEvidence: float | None
    problem: str | None


class FormCases(TypedDict):
    inputs: Sequence[str]
    cases: list[FormCase]
    """Each input runs through no finding and then its states, the last input fastest."""


def split_inputs(evidence: Evidence, inputs: Sequence[str]) -> tuple[Evidence, Evidence]:
    """The findings that the menus can show, and the rest."""
    chosen = {n: f for n, f in evidence.items() if n in inputs and isinstance(f, str)}
    return chosen, {name: f for name, f in evidence.items() if name not in chosen}


def form_cases(fixed: Document, inputs: Sequence[str], outputs: Sequence[str]) -> FormCases:
    """`fixed` has the findings and actions that a reader cannot change."""
    model = fixed.model
    for name in inputs:
        is_held = name in fixed.evidence or name in fixed.actions
        if is_held or model.answer_type(name) in ("density", "utility"):
            raise PGMError(
                say(
                    "page_input",
                    "{variable} cannot be an input of this form. An input is a decision or a node "
                    "with states, and has no soft evidence and no do.",
                    variable=name,
                )
            )
    menus = [(None, *model.states(name)) for name in inputs]
    limit = MAX_NUMERIC_CASES if model.domain.numeric else MAX_CASES
    if (count := math.prod(map(len, menus))) > limit:
        raise TooLarge(
            say(
                "page_too_many_cases",
                "This form can be filled in {count:,} ways. Each is solved when the page is "
                "saved, and the limit is {limit:,}. Use fewer inputs.",
                count=count,
                limit=limit,
            )
        )
    cases, earlier = [], None
    for states in product(*menus):
        chosen = {n: state for n, state in zip(inputs, states, strict=True) if state is not None}
        document = replace(fixed, evidence={**fixed.evidence, **chosen})
        earlier = document, compute(document, earlier=earlier)
        cases.append(_case(*earlier, outputs))
    return {"inputs": inputs, "cases": cases}


def _case(document: Document, answers: Answers, outputs: Sequence[str]) -> FormCase:
    offsets, index = answers.model.domain.offsets, answers.model.domain.index
    flat = as_numbers(answers.posteriors)
    posteriors = [(n, flat[offsets[index(n)] : offsets[index(n) + 1]]) for n in outputs]
    axes = answers.axes(document.evidence)
    return {
        "posteriors": None if answers.posteriors is None else posteriors,
        "others": [(n, AsDict(each)) for n, each in answers.others.items() if n in outputs],
        "axes": [(name, AsDict(axis)) for name, axis in axes.items() if name in outputs],
        "errors": [(name, error) for name, error in answers.errors.items() if name in outputs],
        "expectedUtility": answers.expected_utility,
        "logEvidence": answers.log_evidence,
        "problem": None if answers.problem is None else in_words(answers.problem),
    }


def as_numbers(marginals: Marginals | None) -> list[float | None]:
    """JSON has no NaN, so None stands for a refused answer."""
    flat = [] if marginals is None else marginals.flat.tolist()
    return [None if math.isnan(value) else value for value in flat]
