"""What a page needs to show exact posteriors on every frame of a drag, with no round trip.

Every posterior is a ratio of two linear functions of one variable's likelihood, and likewise of
one table row. So it is a weighted mean of the posteriors at a few corner settings. A basis is
those corners: a flat vector of posteriors for each, and the log of its total weight.
A number in a Gaussian network has a basis of its own kind: see models/numeric/sliding.py.
Where answers are not linear there is no basis, and the page tries each setting in the kernel.
"""

from dataclasses import replace
from typing import TypedDict

import numpy as np

from ...core.arrays import Floats
from ...core.errors import ImpossibleEvidence
from ...core.evidence import Target
from ...document.answers import acted_on, answered, compute
from ...document.document import Document
from ...models.bayes_net import BayesNet
from ...models.chain_graph import ChainGraph
from ...models.definitions.equation import Equation
from ...models.directed import DirectedModel
from ...models.dynamic.network import DynamicNet
from ...models.family import Family
from ...models.numeric.sliding import Case, MovingMixture
from ..channels import SentAnswers, sent_answers
from ..edits.findings import retract, set_likelihood, set_number, set_probability
from ..edits.tables import edit_table
from ..operations import QUESTIONS
from ..protocol import AsDict
from ..sheets import sheet_of
from ..workspace import Workspace

# By the plan's estimate, which unlike a measured time does not depend on the machine's load.
HOVER_SECONDS = 0.5
DRAG_SECONDS = 5.0
MAX_BASIS_CELLS = 2_000_000
# Within these, every node's basis is sent ahead, so that even a click needs no round trip.
FEW_STATES = 200
AHEAD_SECONDS = 0.02


class SentBasis(TypedDict):
    posteriors: bytes
    logTotals: bytes


@QUESTIONS
def node_basis(workspace: Workspace, name: str, dragging: bool) -> SentBasis | None:
    """One corner for each state of a variable, in place of its own finding."""
    document = workspace.document
    corners = len(document.model.states(name))
    budget = DRAG_SECONDS if dragging else HOVER_SECONDS
    if name in document.actions or not _worthwhile(workspace, corners, budget, name):
        return None
    return _basis(*_corners(workspace, name))


@QUESTIONS
def every_basis(workspace: Workspace) -> SentBasis | None:
    """Each node's corners in turn, for a small network. Those of a node set by do mean nothing."""
    domain = workspace.document.model.domain
    states = domain.offsets[-1]
    if not 0 < states <= FEW_STATES or not _worthwhile(workspace, states, AHEAD_SECONDS):
        return None
    flats, totals = zip(*(_corners(workspace, name) for name in domain.names), strict=True)
    return _basis(np.concatenate(flats), np.concatenate(totals))


def _corners(workspace: Workspace, name: str) -> tuple[Floats, Floats]:
    others = {key: finding for key, finding in workspace.document.evidence.items() if key != name}
    model = workspace.answers.model
    return model.engine.marginals_by_state(model.domain.index(name), model.weights(others))


@QUESTIONS
def row_basis(
    workspace: Workspace,
    scope: list[str],
    key: str,
    row: int,
    ends: list[list[float]],
    dragging: bool,
) -> SentBasis | None:
    """One corner for each end of the line along which a dragged cell moves its row."""
    document = workspace.document
    budget = DRAG_SECONDS if dragging else HOVER_SECONDS
    # A chain graph divides by Z(parents), which makes its answers non-linear in a potential.
    if isinstance(document.model, ChainGraph) or not _worthwhile(workspace, len(ends), budget):
        return None
    sheet = sheet_of(document.model, scope)
    own = document.model
    if isinstance(own, DirectedModel) and not own.family(scope[-1]).definition.is_linear:
        return None
    flats = np.zeros((len(ends), document.model.domain.offsets[-1]))
    totals = np.full(len(ends), -np.inf)
    for corner, numbers in enumerate(ends):
        model = acted_on(replace(document, model=sheet.with_rows(key, {row: numbers})))
        try:
            flats[corner], totals[corner] = model.engine.marginals(model.weights(document.evidence))
        except ImpossibleEvidence:
            continue
    return _basis(flats, totals)


class NumberBasis(TypedDict):
    posteriors: bytes
    """Those of the discrete nodes, in each case."""
    cases: list[Case]
    mixtures: list[AsDict[MovingMixture]]


@QUESTIONS
def number_basis(workspace: Workspace, name: str, force: bool) -> NumberBasis | None:
    """The answers for any observed value of a number, or with `force` any that it is set to."""
    document = retract(workspace.document, [name])
    model = acted_on(set_number(document, name, 0, 0, force) if force else document)
    if not (isinstance(model, BayesNet) and name in model.domain.numeric):
        return None
    if force:  # Setting a number is the same as observing it once it has no causes.
        if (axis := workspace.answers.axes(workspace.document.evidence).get(name)) is None:
            return None
        wide = Equation(f"Normal({axis.low!r}, {axis.high - axis.low!r})")  # verbatim
        model = model.with_families([Family.of(model.domain[name], (), wide)])
    if (found := model.sliding(name, document.evidence)) is None:
        return None
    mixtures = [AsDict(each) for each in found.mixtures]
    return {"posteriors": found.tables.tobytes(), "cases": found.cases, "mixtures": mixtures}


@QUESTIONS
def try_number(
    workspace: Workspace, name: str, low: float | None, high: float | None, force: bool
) -> SentAnswers:
    """The answers under a number or a range, which is not kept."""
    return _tried(set_number(workspace.document, name, low, high, force))


@QUESTIONS
def try_finding(workspace: Workspace, name: str, values: list[float], shares: bool) -> SentAnswers:
    """The answers under a likelihood, or with `shares` a distribution, which is not kept."""
    edit = set_probability if shares else set_likelihood
    return _tried(edit(workspace.document, name, values))


@QUESTIONS
def try_row(
    workspace: Workspace, scope: list[str], key: str, row: int, values: list[float]
) -> SentAnswers:
    """The answers with other numbers in one row of a table, which are not kept."""
    return _tried(edit_table(workspace.document, scope, key, [row], [values]))


def _tried(document: Document) -> SentAnswers:
    if isinstance(document.model, DynamicNet):
        return sent_answers(compute(document))
    return sent_answers(answered(acted_on(document), document.evidence))


def _worthwhile(workspace: Workspace, corners: int, budget: float, own: str = "") -> bool:
    document, answers = workspace.document, workspace.answers
    # A change can alter the best policy, so a decision network's answers are not linear.
    # Nor is a number's answer a vector that could be mixed. Shared tables are not linear either.
    if answers.model.other_answer_types or isinstance(answers.model, DynamicNet):
        return False
    # A Target is fitted afresh after every change, so the answers are no longer linear.
    if any(isinstance(f, Target) and name != own for name, f in document.evidence.items()):
        return False
    if answers.too_large or corners * document.model.domain.offsets[-1] > MAX_BASIS_CELLS:
        return False
    return corners * answers.model.engine.plan().cost / 1e9 < budget


def _basis(flats: Floats, log_totals: Floats) -> SentBasis:
    return {"posteriors": flats.tobytes(), "logTotals": log_totals.tobytes()}
