"""A workspace as a page sees it, in channels split by how often they change.

Moving a slider changes `answers` alone, so the graph and the positions are not sent again.
"""

from collections.abc import Sequence
from typing import Literal, TypeAlias, TypedDict, cast

import numpy as np

from ..core.errors import BadEvidence, ImpossibleEvidence
from ..core.evidence import Finding, Likelihood, Target, describe_finding
from ..core.marginals import Marginals
from ..core.messages import shown
from ..core.ranges import Between, OneOf
from ..data.times import SHORTEST_FIRST, UNITS
from ..document.answers import APPROXIMATIONS, Answers, in_words
from ..document.densities import NumberAxis
from ..document.document import Document, Renames
from ..document.timeline import every_step, findings_shown
from ..drawing.layout.bends import edge_bends
from ..models.definitions.equation import Equation
from ..models.directed import DirectedModel
from ..models.dynamic.lags import first_step
from ..models.dynamic.network import DynamicNet
from ..models.dynamic.template import in_time, lagged_edges
from ..models.model import ModelKind
from ..models.node_answers import AnswerType, Density, NodeAnswer
from ..models.notes import Role
from .protocol import AsDict
from .shown_case import ShownCase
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
    lagged: list[tuple[str, str, int]]
    """Each lagged arrow's parent, child and lag. Their bends follow those of `edges`."""
    inTime: Sequence[str]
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
    unfilledSteps: list[tuple[str, int]]
    """In a dynamic network, each unfilled table's node and first step."""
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


class SentTime(TypedDict):
    step: int
    """The step that `posteriors` and `findings` are for, unless the graph is unrolled."""
    smoothed: bool
    unrolled: bool
    impossible: int | None
    """The first step at which the evidence is impossible."""


class TimelineChannel(TypedDict):
    steps: int
    seen: int
    """The number of steps up to the last finding. The rest are a forecast."""
    labels: tuple[str, list[str]] | None
    """The column of a table that numbered the steps, and its label for each."""
    stepLength: str
    """The unit in which the model counts dates, if it has one."""
    stepLengths: list[tuple[str, str]]
    """The name and the words of each unit on offer."""
    nodes: list[tuple[str, Sequence[str], bool]]
    """Each node of the template, with its states and whether it is static."""
    beliefs: bytes | None
    """All the posteriors of step 0, then those of step 1, and so on."""
    codes: bytes
    """32 bits for each node and step: -1 for a gap, a state's place, or more for a likelihood."""
    logLikelihood: float | None


class AnswersChannel(SentAnswers):
    time: SentTime | None
    case: AsDict[ShownCase] | None
    """The row of the data that `findings` come from, where they are not the document's."""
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
    timeline: TimelineChannel | None
    storage: StorageChannel


class Channels:
    """Remembers what one view was last given, and makes only the channels that changed."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._document: Document | None = None
        self._beliefs: object = ()
        self._revision = -1
        self._shape = self._numbers = 0

    def changes(self) -> WorkspaceChannels:
        workspace = self._workspace
        channels = WorkspaceChannels(storage=workspace.storage.status())
        if workspace.revision == self._revision:
            return channels
        old, new = self._document, workspace.as_shown().document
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
        beliefs = workspace.answers.timeline
        is_dynamic = isinstance(workspace.document.model, DynamicNet)
        if reshaped or beliefs is not self._beliefs or (is_dynamic and beliefs is None):
            channels["timeline"], self._beliefs = self._timeline(), beliefs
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
            "lagged": [(parent, child, lag) for parent, child, lag in lagged_edges(model)],
            "inTime": in_time(model),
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
        start = document.model.start_families if isinstance(document.model, DynamicNet) else ()
        unfilled = [family for family in (*families, *start) if family.is_unfilled]
        answers = self._workspace.answers
        return {
            "numbers": self._numbers,
            "priors": _bytes(answers.priors),
            "priorDensities": [(n, AsDict(each)) for n, each in answers.prior_densities.items()],
            "equations": [(f.name, f.unit) for f in families if isinstance(f.rule, Equation)],
            "unfilled": list(dict.fromkeys(family.name for family in unfilled)),
            "unfilledSteps": [(f.name, first_step(f)) for f in unfilled] if start else [],
        }

    def _timeline(self) -> TimelineChannel | None:
        document, beliefs = self._workspace.document, self._workspace.answers.timeline
        if not isinstance(model := document.model, DynamicNet):
            return None
        steps, labels = document.time.steps, document.time.labels
        codes = every_step(document).findings.codes
        return {
            "steps": steps,
            "seen": document.time.seen,
            "labels": (labels.column, labels.texts(steps)) if labels else None,
            "stepLength": model.notes.step_length,
            "stepLengths": [(name, shown(UNITS[name].words)) for name in SHORTEST_FIRST],
            "nodes": [(v.name, v.states, v.name in model.static) for v in model.domain],
            "beliefs": None if beliefs is None else beliefs.flat.tobytes(),
            "codes": codes.astype(np.int32).tobytes(),
            "logLikelihood": None if beliefs is None else float(beliefs.log_likelihood),
        }

    def _time(self) -> SentTime | None:
        document, problem = self._workspace.document, self._workspace.answers.problem
        if not isinstance(document.model, DynamicNet):
            return None
        is_impossible = isinstance(problem, ImpossibleEvidence)
        return {
            "step": document.time.step,
            "smoothed": document.time.shows_smoothed,
            "unrolled": document.time.unrolled,
            "impossible": problem.fields.get("step") if problem and is_impossible else None,
        }

    def _answers(self, document: Document) -> AnswersChannel:
        workspace, answers = self._workspace, self._workspace.as_shown().answers
        past, future, problem = workspace.history.past, workspace.history.future, answers.problem
        return {
            "shape": self._shape,
            "numbers": self._numbers,
            "revision": workspace.revision,
            "time": self._time(),
            "case": None if workspace.case is None else AsDict(workspace.case),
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
                *(
                    self._finding(name, finding)
                    for name, finding in findings_shown(document).items()
                ),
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
    edges = graph.arcs, graph.links, lagged_edges(model)
    return model.kind, model.domain.variables, edges, model.other_answer_types, in_time(model)


def sent_answers(answers: Answers) -> SentAnswers:
    return {
        "posteriors": _bytes(answers.posteriors),
        "errors": list(answers.errors.items()),
        "others": [(name, AsDict(answer)) for name, answer in answers.others.items()],
        "expectedUtility": answers.expected_utility,
    }


def _bytes(marginals: Marginals | None) -> bytes | None:
    return None if marginals is None else marginals.flat.tobytes()
