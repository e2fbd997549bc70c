"""Seeing beside doing for each state of a cause, and whether data could tell the two apart."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypedDict

from ....analysis.causal.back_door import adjustment_sets, check_adjustment
from ....analysis.causal.identification import identify
from ....analysis.causal.interventions import seeing_and_doing
from ....analysis.notation import HTML
from ....core.errors import ImpossibleEvidence, PGMError
from ....core.evidence import Evidence
from ....core.graphs.graph import Edge
from ....core.messages import say, tr
from ....document.answers import acted_on, for_the_page
from ....models.bayes_net import BayesNet
from ...operations import QUESTIONS
from ...workspace import Workspace
from .limits import Wait, check_exact, event_title, long_wait

MOST_SETS, MOST_TRAILS = 8, 4


def _setting(workspace: Workspace, cause: str, outcome: str) -> tuple[BayesNet, Evidence]:
    """The workspace without the two variables' own findings, which would settle the question."""
    document = workspace.document
    if not isinstance(document.model, BayesNet):
        raise PGMError(say("wrong_model", "Only a Bayesian network has causes."))
    ends = document.model.domain[cause].name, document.model.domain[outcome].name
    if cause == outcome:
        raise PGMError(say("same_variable", "Choose two different variables."))
    actions = {name: state for name, state in document.actions.items() if name not in ends}
    model = acted_on(replace(document, actions=actions))
    assert isinstance(model, BayesNet)
    return model, {name: f for name, f in document.evidence.items() if name not in ends}


class CauseRow(TypedDict):
    state: str
    seeing: float | None
    doing: float | None


class SeeAndDo(TypedDict):
    cause: str
    event: str
    before: float | None
    rows: list[CauseRow]


@QUESTIONS
def see_and_do(
    workspace: Workspace, cause: str, outcome: str, state: str, patient: bool = False
) -> SeeAndDo | Wait:
    """P(outcome = state) for each state of the cause, with None for what is impossible."""
    check_exact(workspace)
    model, evidence = _setting(workspace, cause, outcome)
    if wait := long_wait(workspace, 2 * len(model.states(cause)), patient):
        return wait
    before: float | None = None
    rows: list[CauseRow] = []
    for setting in model.states(cause):
        seeing = doing = None
        try:
            both = seeing_and_doing(model, {cause: setting}, outcome, evidence)
        except ImpossibleEvidence:
            pass  # What cannot be done under this evidence cannot be seen either.
        except PGMError as error:
            raise for_the_page(error) from None
        else:
            before, seeing, doing = (
                None if table is None else table[state]
                for table in (both.before, both.seeing, both.doing)
            )
        rows.append({"state": setting, "seeing": seeing, "doing": doing})
    if all(row["doing"] is None for row in rows):
        model.query(outcome, evidence)  # Raises, naming the findings that conflict.
    return {
        "cause": cause,
        "event": event_title(outcome, state, evidence),
        "before": before,
        "rows": rows,
    }


class Identified(TypedDict):
    identified: bool | None
    """None where a selection of cases leaves it undecided."""
    verdict: str
    formula: str
    """HTML, in which names are escaped."""
    sentences: list[str]
    frontDoor: Sequence[str]
    instruments: list[str]
    hedge: Sequence[str]
    """The hidden variables that are in the way."""


@QUESTIONS
def identification(workspace: Workspace, cause: str, outcome: str) -> Identified:
    """Whether observations could tell the effect. It depends on the graph and the roles alone."""
    model = _setting(workspace, cause, outcome)[0]
    try:
        found = identify(model, cause, outcome)
    except PGMError as error:
        if error.code != "selection_bias":
            raise
        return {
            "identified": None,
            "verdict": tr("It is not known whether this effect can be identified."),
            "formula": "",
            "sentences": [str(error)],
            "frontDoor": (),
            "instruments": [],
            "hedge": (),
        }
    sentences = [found.reason, *found.remarks]
    if forced := [name for name in workspace.document.actions if name not in (cause, outcome)]:
        note = tr("This is for cases in which {names:and} had been set by force.", names=forced)
        sentences.append(note)
    return {
        "identified": bool(found),
        "verdict": found.verdict,
        "formula": found.formula.written(HTML) if found.formula else "",
        "sentences": sentences,
        "frontDoor": (found.method == "front_door" and found.front_door) or (),
        "instruments": [] if found else [each.name for each in found.instruments],
        "hedge": found.hedge.hidden if found.hedge else (),
    }


class BackDoorTrail(TypedDict):
    text: str
    edges: Sequence[Edge]
    harmless: bool
    """Whether it could be blocked, while another trail cannot be."""


class BackDoors(TypedDict):
    sets: list[list[str]]
    reason: str
    """Why there is no set, where there is none."""
    moreSets: bool
    trails: list[BackDoorTrail]
    moreTrails: bool


@QUESTIONS
def back_doors(workspace: Workspace, cause: str, outcome: str) -> BackDoors:
    """The trails that are open with no adjustment, and the minimal sets that block them all."""
    model = _setting(workspace, cause, outcome)[0]
    sets = adjustment_sets(model, cause, outcome, limit=MOST_SETS)
    trails = check_adjustment(model, cause, outcome).trails.open
    barred = {*model.hidden, *model.graph.descendants([cause])}
    obstacles = [] if sets else [t for t in trails if barred.issuperset(t.nodes[1:-1])]
    shown = [*obstacles, *(t for t in trails if t not in obstacles)][:MOST_TRAILS]
    return {
        "sets": [list(names) for names in sets],
        "reason": sets.reason,
        "moreSets": not sets.complete,
        "trails": [
            {"text": str(t), "edges": t.edges, "harmless": bool(obstacles) and t not in obstacles}
            for t in shown
        ],
        "moreTrails": len(trails) > len(shown),
    }
