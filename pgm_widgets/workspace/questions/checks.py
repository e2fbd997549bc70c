"""The Data panel's checks of a model against its rows: cases, validation, tests and strengths.

A reply with `progress` comes from a background job, and its `result` is None until that ends.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypedDict, TypeVar

from ...core.errors import ImpossibleEvidence, PGMError
from ...core.graphs.graph import Edge
from ...core.messages import Sentence, say, shown, tr, tr_n
from ...data.dataset import Dataset
from ...learning.cases.surprises import SurprisingRow, surprising_rows
from ...learning.independence.graph_check import check_graph
from ...learning.independence.single import IndependenceTest, Verdict
from ...learning.structure.learners import learn_structure
from ...learning.validation.folds import cross_validate
from ...learning.validation.results import Validation
from ...learning.validation.scoring import validate
from ...models.bayes_net import BayesNet
from ..data.background import Job, job_for
from ..data.folds import has_searched_edges, search_options, with_numbers_as_read
from ..data.scoring import IdentityKey, check_has_columns, scored_rows, scorer_of
from ..data_link import Link, Linked, is_blank, linked_parts
from ..operations import QUESTIONS
from ..shown_case import cells_of, identifiers_of, line_of
from ..workspace import Workspace

T = TypeVar("T")

FOLDS = 5
MOST_SURPRISES = 10
MOST_MISSING = 30


def _job(linked: Linked, what: str, work: Callable[[BayesNet, Dataset], T], *key: object) -> Job[T]:
    """Work on the model and its rows. Findings and the places of cards do not begin it again."""
    model, link, _ = linked
    check_has_columns(link)
    parts = IdentityKey([*model.families, *link.bindings.values()])

    def run() -> T:
        # A model of its own, so that two threads never share a compiled plan.
        return work(model.uncompiled(), link.rows(model.domain))

    return job_for(link, what, (parts, model.roles, *key), run)


class CaseColumns(TypedDict):
    rows: int
    targets: list[str]
    """The nodes that have a column."""


@QUESTIONS
def case_columns(workspace: Workspace) -> CaseColumns:
    model, link, _ = linked_parts(workspace.document)
    check_has_columns(link)
    return {"rows": len(link.data), "targets": [n for n in model.variables if n in link.bindings]}


class SentSurprise(TypedDict):
    row: int
    logLikelihood: float | None
    """None for an impossible row, whose `cells` cannot hold together."""
    cells: list[tuple[str, str, float]]
    """Nodes, each with its state and that state's probability given the rest of the row."""


def _surprise(found: SurprisingRow) -> SentSurprise:
    return {
        "row": found.position,
        "logLikelihood": found.log_likelihood if found.log_likelihood > -math.inf else None,
        "cells": [(name, str(state), chance) for name, state, chance in found.cells],
    }


class CaseReport(TypedDict):
    row: int
    line: int | None
    identifiers: list[tuple[str, str]]
    cells: list[tuple[str, str]]
    gaps: list[str]
    isFitted: bool
    conflict: list[tuple[str, str]]
    """If the row is impossible, the cells that cannot hold together."""


@QUESTIONS
def case_report(workspace: Workspace, row: int) -> CaseReport:
    model, link, _ = linked_parts(workspace.document)
    cells = cells_of(workspace.document, row)
    conflict: Sequence[str] = ()
    if workspace.answers.method is None and not workspace.answers.too_large:
        try:
            model.log_evidence(cells)
        except ImpossibleEvidence as error:
            conflict = error.variables
    return {
        "row": row,
        "line": line_of(link, row),
        "identifiers": identifiers_of(link, row),
        "cells": list(cells.items()),
        "gaps": [name for name in link.bindings if name not in cells],
        "isFitted": any(family.fitted for family in model.families),
        "conflict": [(name, cells[name]) for name in conflict],
    }


class SurprisesSoFar(TypedDict):
    progress: float
    result: list[SentSurprise] | None


@QUESTIONS
def surprising_cases(workspace: Workspace) -> SurprisesSoFar:
    def find(model: BayesNet, rows: Dataset) -> list[SentSurprise]:
        return list(map(_surprise, surprising_rows(model, rows, MOST_SURPRISES, n_jobs=1)))

    job = _job(linked_parts(workspace.document), "surprises", find)
    return {"progress": job.progress, "result": job.result()}


class SentValidation(TypedDict):
    isCrossValidated: bool
    method: str
    html: str
    """The scores and the plots, as a notebook shows them."""
    remarks: list[str]


class ValidationSoFar(TypedDict):
    progress: float
    result: SentValidation | None


@QUESTIONS
def validation(workspace: Workspace, target: str) -> ValidationSoFar:
    """Cross-validated scores if any table was fitted, and otherwise those of the model as it is."""
    model, link, settings = linked = linked_parts(workspace.document)
    if model.domain[target].name not in link.bindings:
        raise PGMError(
            say(
                "no_column",
                "{variable} is hidden, so there are no true values to score it against.",
                variable=target,
            )
        )
    families = list(map(model.family, sorted(link.informed(model), key=model.domain.index)))
    typed = [family.name for family in families if not family.fitted and not is_blank(family)]
    if len(typed) == len(families):
        job = _job(linked, "validation", partial(_validated, target), target)
    elif has_searched_edges(linked):
        options = search_options(linked)
        job = _job(
            linked, "validation", partial(_searched_again, target, options, link), target, options
        )
    else:
        work = partial(_cross_validated, target, typed, settings.prior, link)
        job = _job(linked, "validation", work, target, settings.prior)
    return {"progress": job.progress, "result": job.result()}


def _searched_again(
    target: str, options: dict[str, Any], link: Link, model: BayesNet, rows: Dataset
) -> SentValidation:
    rows = rows.with_columns([c for c in rows.columns() if c.variable.name in link.bindings])
    rows = with_numbers_as_read(rows, link)
    found = learn_structure(rows, **options)
    result = cross_validate(found, rows, target, FOLDS, impossible="gap", n_jobs=1)
    method = tr(
        "A search chose edges of this graph, so each row is predicted by a graph and tables that "
        "the same search ({method}) learned without it. Edits by hand are not scored.",
        method=shown(found.method),
    )
    remarks = _pseudo_count_advice(result, options["prior"])
    if options["required"] or options["forbidden"]:
        remarks.append(
            tr(
                "Every fold kept the pins and bans of that search. If these rows chose them, the "
                "scores are still too good."
            )
        )
    return _sent(result, method, remarks)


def _pseudo_count_advice(result: Validation, prior: float) -> list[str]:
    codes = {remark.code for remark in result.remarks if isinstance(remark, Sentence)}
    if prior or codes.isdisjoint(["ruled_out", "impossible_rows"]):
        return []
    return [
        tr("With a pseudo-count of 0, a fold rules out what it has not seen. Set one in Learn.")
    ]


def _sent(result: Validation, method: str, remarks: Sequence[str] = ()) -> SentValidation:
    return {
        "isCrossValidated": result.folds is not None,
        "method": method,
        "html": replace(result, remarks=())._repr_html_(),
        "remarks": [*result.remarks, *remarks],
    }


def _validated(target: str, model: BayesNet, rows: Dataset) -> SentValidation:
    result = validate(model, rows, target, impossible="gap", n_jobs=1)
    method = tr(
        "Every table is typed, so the model is scored as it is. If its numbers came from "
        "these rows, the scores are too good."
    )
    return _sent(result, method)


def _cross_validated(
    target: str, typed: list[str], prior: float, link: Link, model: BayesNet, rows: Dataset
) -> SentValidation:
    result = cross_validate(
        model.with_notes(searched=""),
        with_numbers_as_read(rows, link),
        target,
        FOLDS,
        impossible="gap",
        n_jobs=1,
        prior=prior,
        keep=typed,
    )
    remarks = _pseudo_count_advice(result, prior)
    if typed:
        remarks.append(
            tr_n(
                "Every fold kept the typed table of {variables:and}. If its numbers came from "
                "these rows, the scores are too good.",
                "Every fold kept the typed tables of {variables:and}. If their numbers came from "
                "these rows, the scores are too good.",
                len(typed),
                variables=typed,
            )
        )
    remarks.append(
        tr("Every fold kept this graph. If these rows chose it, the scores are still too good.")
    )
    method = tr(
        "Fitted tables do too well on their own rows, so each row is predicted by tables that "
        "were fitted without it, with a pseudo-count of {prior:g}.",
        prior=prior,
    )
    return _sent(result, method, remarks)


class MissingEdge(TypedDict):
    """A pair that failed a test, with the surest of its tests."""

    pair: Edge
    given: list[str]
    adjusted: float
    rows: int
    arrows: list[Edge]
    """The ways to join the pair that make no cycle."""


class SentGraphCheck(TypedDict):
    verdict: Verdict
    summary: list[str]
    missing: list[MissingEdge]
    unlisted: int


class GraphCheckSoFar(TypedDict):
    progress: float
    result: SentGraphCheck | None


@QUESTIONS
def graph_tests(workspace: Workspace) -> GraphCheckSoFar:
    job = _job(linked_parts(workspace.document), "tests", _tested)
    return {"progress": job.progress, "result": job.result()}


def _tested(model: BayesNet, rows: Dataset) -> SentGraphCheck:
    check = check_graph(model, rows, numeric="bins")
    surest = {frozenset((test.first, test.second)): test for test in reversed(check.failed)}
    pairs = check.missing_edges
    return {
        "verdict": check.verdict,
        "summary": check.summary,
        "missing": [_missing(model, surest[frozenset(pair)]) for pair in pairs[:MOST_MISSING]],
        "unlisted": len(pairs[MOST_MISSING:]),
    }


def _missing(model: BayesNet, test: IndependenceTest) -> MissingEdge:
    pair = test.first, test.second
    return {
        "pair": pair,
        "given": list(test.given),
        "adjusted": test.adjusted_p_value,
        "rows": test.rows,
        "arrows": [(a, b) for a, b in (pair, pair[::-1]) if b not in model.graph.ancestors([a])],
    }


class ScorerSoFar(TypedDict):
    progress: float
    result: bool | None


@QUESTIONS
def scorer_ready(workspace: Workspace) -> ScorerSoFar:
    """Asked before any score, since a new scorer takes seconds to fill the gaps in many rows."""
    model, link, settings = linked = linked_parts(workspace.document)
    key = scored_rows(model, link), settings.score, settings.ess
    job = job_for(link, "preparing", key, lambda: scorer_of(linked) is not None)
    return {"progress": job.progress, "result": job.result()}


class EdgeStrengths(TypedDict):
    score: str
    """The title of the score that the strengths are in."""
    edges: list[tuple[str, str, float]]
    """Strongest first. An edge into a node that no data bear on has no strength."""
    filled: bool


@QUESTIONS
def edge_strengths(workspace: Workspace) -> EdgeStrengths:
    model, link, _ = linked = linked_parts(workspace.document)
    scorer, nodes = scorer_of(linked), link.nodes
    strengths = scorer.edge_strengths(link.column_edges(model))
    return {
        "score": shown(scorer.measure.title),
        "edges": [(nodes[a], nodes[b], float(value)) for (a, b), value in strengths.items()],
        "filled": any(scorer.data.gaps),
    }
