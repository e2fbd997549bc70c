"""A workspace as a page sees it, in channels split by how often they change.

Moving a slider changes `answers` alone, so the graph and the positions are not sent again.
"""

from collections.abc import Sequence
from typing import Literal, TypeAlias, TypedDict, cast

import numpy as np

from ..core.errors import BadEvidence
from ..core.evidence import Finding, Likelihood, Target, describe_finding
from ..core.marginals import Marginals
from ..core.messages import shown
from ..core.ranges import Between, OneOf
from ..document.answers import APPROXIMATIONS, Answers, in_words
from ..document.densities import NumberAxis
from ..document.document import Document, Renames
from ..drawing.layout.bends import edge_bends
from ..models.definitions.equation import Equation
from ..models.directed import DirectedModel
from ..models.model import ModelKind
from ..models.node_answers import AnswerType, Density, NodeAnswer
from ..models.notes import Role
from .protocol import AsDict
from .storage.storage import StorageChannel
from .workspace import Workspace


class GraphChannel(TypedDict):
    shape: int
    """Counts changes of structure. Other channels carry the count that they belong to."""
    kind: ModelKind
    nodes: list[tuple[str, Sequence[str]]]
    """Each node's name and states."""
    types: list[tuple[str, AnswerType]]
    """The nodes whose answers are not probabilities, each with the type of its answer."""
    edges: list[int]
    """Node numbers, two for each edge. The first `arcs` edges are directed."""
    arcs: int
    renames: AsDict[Renames]


class PlacesChannel(TypedDict):
    shape: int
    points: list[float]
    """The x and y of each node in turn."""
    bends: list[int]
    collapsed: list[str]
    labels: list[tuple[str, str]]
    comments: list[tuple[str, str]]
    roles: list[tuple[str, Sequence[Role]]]
    bidirected: list[tuple[str, str, str]]
    """Each hidden node that stands for an edge with two heads, and that edge's ends."""


class TablesChannel(TypedDict):
    numbers: int
    """Counts changes of any number in the model."""
    priors: bytes | None
    priorDensities: list[tuple[str, AsDict[Density]]]
    unfilled: list[str]
    equations: list[tuple[str, str]]
    """The nodes that are defined by an equation, each with its unit."""


class StateFinding(TypedDict):
    name: str
    kind: Literal["observed", "do"]
    state: str


class SoftFinding(TypedDict):
    name: str
    kind: Literal["likelihood", "target"]
    values: Sequence[float]
    likelihood: list[float]


class NumberFinding(TypedDict):
    """One number, where `low` is `high`, or a range, in which None is an open end."""

    name: str
    kind: Literal["observed", "do", "range"]
    low: float | None
    high: float | None
    among: Sequence[float]
    """The only numbers in that range that it leaves, if it is a list of them."""
    text: str


SentFinding: TypeAlias = StateFinding | SoftFinding | NumberFinding


class SentAnswers(TypedDict):
    posteriors: bytes | None
    others: list[tuple[str, AsDict[NodeAnswer]]]
    """The answers that are not probabilities, by node."""
    errors: list[tuple[str, float]]
    """The nodes that were answered over bins, each with its error."""
    expectedUtility: float | None


class AnswersChannel(SentAnswers):
    shape: int
    numbers: int
    revision: int
    axes: list[tuple[str, AsDict[NumberAxis]]]
    problem: str | None
    conflict: Sequence[str]
    """The variables whose findings cause the problem."""
    method: str | None
    accuracy: str
    """How far out approximate numbers may be."""
    methods: list[tuple[str, str]]
    """The name and title of each approximate method on offer."""
    findings: list[SentFinding]
    logEvidence: float | None
    logPartition: float | None
    source: str | None
    separated: list[str]
    scenarios: list[str]
    losses: Sequence[str]
    """What the last edit discarded."""
    undo: str | None
    redo: str | None


class WorkspaceChannels(TypedDict, total=False):
    graph: GraphChannel
    places: PlacesChannel
    tables: TablesChannel
    answers: AnswersChannel
    storage: StorageChannel


class Channels:
    """Remembers what one view was last given, and makes only the channels that changed."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._document: Document | None = None
        self._revision = -1
        self._shape = self._numbers = 0

    def changes(self) -> WorkspaceChannels:
        workspace = self._workspace
        channels = WorkspaceChannels(storage=workspace.storage.status())
        if workspace.revision == self._revision:
            return channels
        old, new = self._document, workspace.document
        model = new.model
        renumbered = old is None or not old.model.shares_numbers(model)
        renamed = old is None or old.renames != new.renames
        reshaped = old is None or (renumbered and _shape(old) != _shape(new))
        renoted = old is None or old.model.notes is not model.notes
        self._shape += reshaped
        self._numbers += renumbered
        if reshaped or renamed:
            channels["graph"] = self._graph(new)
        if reshaped or renoted or (old and old.collapsed != new.collapsed):
            channels["places"] = self._places(new)
        if renumbered:
            channels["tables"] = self._tables(new)
        channels["answers"] = self._answers(new)
        self._document, self._revision = new, workspace.revision
        return channels

    def _graph(self, document: Document) -> GraphChannel:
        model = document.model
        return {
            "shape": self._shape,
            "kind": model.kind,
            "nodes": [(variable.name, variable.states) for variable in model.domain],
            "types": list(model.other_answer_types.items()),
            "edges": [model.domain.indices[end] for edge in model.edges for end in edge],
            "arcs": len(model.graph.arcs),
            "renames": AsDict(document.renames),
        }

    def _places(self, document: Document) -> PlacesChannel:
        model, notes = document.model, document.model.notes
        return {
            "shape": self._shape,
            "points": [number for name in model.variables for number in notes.positions[name]],
            "bends": [int(bend) for bend in edge_bends(model, collapsed=document.collapsed)],
            "collapsed": sorted(document.collapsed),
            "bidirected": [(name, *ends) for name, ends in model.bidirected.items()],
            "labels": list(notes.labels.items()),
            "comments": list(notes.comments.items()),
            "roles": cast(list[tuple[str, Sequence[Role]]], list(notes.roles.items())),
        }

    def _tables(self, document: Document) -> TablesChannel:
        families = document.model.families if isinstance(document.model, DirectedModel) else ()
        answers = self._workspace.answers
        return {
            "numbers": self._numbers,
            "priors": _bytes(answers.priors),
            "priorDensities": [(n, AsDict(each)) for n, each in answers.prior_densities.items()],
            "equations": [(f.name, f.unit) for f in families if isinstance(f.rule, Equation)],
            "unfilled": [f.name for f in families if f.is_unfilled],
        }

    def _answers(self, document: Document) -> AnswersChannel:
        workspace, answers = self._workspace, self._workspace.answers
        past, future, problem = workspace.history.past, workspace.history.future, answers.problem
        return {
            "shape": self._shape,
            "numbers": self._numbers,
            "revision": workspace.revision,
            **sent_answers(answers),
            "axes": [(n, AsDict(axis)) for n, axis in answers.axes(document.evidence).items()],
            "problem": None if problem is None else in_words(problem),
            "conflict": problem.variables if isinstance(problem, BadEvidence) else [],
            "method": answers.method,
            "accuracy": answers.accuracy,
            "methods": [(m, shown(title)) for m, title in APPROXIMATIONS.items()]
            if answers.too_large
            else [],
            "findings": [
                *(self._finding(name, finding) for name, finding in document.evidence.items()),
                *(_action(name, action) for name, action in document.actions.items()),
            ],
            "logEvidence": answers.log_evidence,
            "logPartition": answers.log_partition,
            "source": document.source,
            "separated": sorted(answers.separated),
            "scenarios": list(document.scenarios),
            "losses": document.losses,
            "undo": past[-1].label if past else None,
            "redo": future[-1].label if future else None,
        }

    def _finding(self, name: str, finding: Finding) -> SentFinding:
        if isinstance(finding, str):
            return {"name": name, "kind": "observed", "state": finding}
        if not isinstance(finding, Likelihood | Target):
            return _number_finding(name, finding)
        answers = self._workspace.answers
        weights = np.asarray(answers.weights.get(answers.model.domain.index(name), finding.values))
        is_target = isinstance(finding, Target)
        scale = weights.max() if is_target or weights.max() > 1 else 1
        return {
            "name": name,
            "kind": "target" if is_target else "likelihood",
            "values": finding.values,
            "likelihood": (weights / scale).tolist(),
        }


def _action(name: str, action: str | float) -> SentFinding:
    if isinstance(action, str):
        return StateFinding(name=name, kind="do", state=action)
    sent = _number_finding(name, action)
    sent["kind"], sent["text"] = "do", f"do({sent['text']})"
    return sent


def _number_finding(name: str, finding: float | Between | OneOf) -> NumberFinding:
    ends = finding.arguments if isinstance(finding, Between | OneOf) else (finding,)
    return {
        "name": name,
        "kind": "observed" if len(ends) == 1 else "range",
        "low": ends[0],
        "high": ends[-1],
        "among": finding.arguments if isinstance(finding, OneOf) else (),
        "text": describe_finding(name, finding),
    }


def _shape(document: Document) -> object:
    model = document.model
    graph = model.graph
    return model.kind, model.domain.variables, graph.arcs, graph.links, model.other_answer_types


def sent_answers(answers: Answers) -> SentAnswers:
    return {
        "posteriors": _bytes(answers.posteriors),
        "errors": list(answers.errors.items()),
        "others": [(name, AsDict(answer)) for name, answer in answers.others.items()],
        "expectedUtility": answers.expected_utility,
    }


def _bytes(marginals: Marginals | None) -> bytes | None:
    return None if marginals is None else marginals.flat.tobytes()
