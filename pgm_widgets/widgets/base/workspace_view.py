"""A widget that shows a workspace, with the document's parts as traits to read, assign and link."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NoReturn, Protocol, TypeAlias

from ...core.errors import PGMError
from ...core.messages import say, tr, tr_later
from ...document.document import Document
from ...document.timeline import rows_of, with_rows, with_source
from ...drawing.notebook import document_mimebundle
from ...io.interop.recognition import as_model
from ...models.dynamic.network import DynamicNet
from ...models.model import Model
from ...workspace.channels import Channels, WorkspaceChannels
from ...workspace.commands import handle
from ...workspace.edits.time import set_smoothed, set_steps, set_unrolled
from ...workspace.repair import with_assigned_model, with_scenarios
from ...workspace.workspace import Workspace
from .embedded_page import packed_page
from .preview import PreviewContent
from .requests import Reply, Request
from .settings import Committed, result
from .view import View, opening_traits


class ReadOnlyDict(dict[str, Any]):
    """Changing a trait's dict in place would tell nobody, so it is refused."""

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        example = "ed.evidence = {**ed.evidence, 'Wet': 'yes'}"  # verbatim
        raise PGMError(say("read_only", "Assign a new dict instead: {example}.", example=example))

    __setitem__ = __delitem__ = clear = pop = popitem = setdefault = update = _refuse

    def __ior__(self, other: Any) -> Any:  # type: ignore[misc]
        return {**self, **other}

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


class ForeignNetwork(Protocol):
    """A model of pgmpy or pyAgrum, or a graph of networkx."""

    @property
    def nodes(self) -> object: ...


Network: TypeAlias = Model | ForeignNetwork


def as_graphical_model(source: object) -> Model:
    """One of our networks, from ours or another library's. A sequence model is refused."""
    model = as_model(source)
    if isinstance(model, Model):
        return model
    kind = type(model).__name__
    complaint = say("wrong_model", "A {kind} is not a network that can be drawn.", kind=kind)
    hint = tr("Pass its unroll(steps).") if hasattr(model, "unroll") else None
    raise PGMError(complaint.then(hint))


def with_any_model(document: Document, source: object) -> Document:
    return with_assigned_model(document, as_graphical_model(source))


def _with_evidence(document: Document, evidence: Any) -> Document:
    if isinstance(document.model, DynamicNet):
        return with_rows(document, evidence)
    named = {str(name) for name in evidence} if hasattr(evidence, "items") else set()
    actions = {name: state for name, state in document.actions.items() if name not in named}
    return replace(document, evidence=evidence, actions=actions)


def _with_actions(document: Document, actions: Any) -> Document:
    named = {str(name) for name in actions} if hasattr(actions, "items") else set()
    evidence = {name: finding for name, finding in document.evidence.items() if name not in named}
    return replace(document, evidence=evidence, actions=actions)


class WorkspaceView(View):
    """A view of a workspace. Assigning one of its traits is an edit, which can be undone."""

    preview_follows_theme = True

    model = Committed(
        with_any_model,
        tr_later("set model"),
        "The model. Assigning one keeps the findings that still apply.",
    )
    evidence = Committed(
        _with_evidence,
        tr_later("set evidence"),
        "A finding for each observed variable, or a dynamic network's rows.",
    )
    actions = Committed(
        _with_actions, tr_later("set actions"), "The state of each variable that is set by do."
    )
    source = Committed(
        with_source,
        tr_later("set source"),
        "The variable from which separation is shown, or None.",
    )
    scenarios = Committed(with_scenarios, tr_later("set scenarios"), "Sets of evidence, by name.")
    steps = Committed(set_steps, tr_later("set steps"), "How many steps a dynamic network shows.")
    step = Committed(
        lambda document, step: replace(document, time=replace(document.time, step=step)),
        tr_later("choose a step"),
        "The step whose numbers the cards show.",
    )
    smoothed = Committed(
        set_smoothed, tr_later("switch smoothing"), "Whether later findings count, or it filters."
    )
    unrolled = Committed(
        set_unrolled, tr_later("switch unrolling"), "Whether the unrolled graph is shown."
    )
    posteriors = result("Every posterior, or None: see problem.")
    problem = result("The error that left no posteriors, if any.")

    channels = WorkspaceChannels

    def __init__(self, workspace: Workspace, **traits: Any) -> None:
        self.workspace = workspace
        self._snapshots = Channels(workspace)
        with workspace.lock:
            super().__init__(**opening_traits(self._snapshots.changes()), **traits)
            self.announce()
            workspace.viewers.append(self)

    def commit(self, label: str, change: Callable[[Document], Document]) -> None:
        """Make one edit, which Undo calls `label`. `change` gives the new document from the old."""
        self.workspace.commit(label, change)

    def undo(self) -> None:
        """Take back the last edit, whether it came from a page or from Python."""
        self.workspace.undo()

    def redo(self) -> None:
        """Make again the edit that was last undone."""
        self.workspace.redo()

    def show(self) -> None:
        """Bring the page up to date with the workspace."""
        self.publish(self._snapshots.changes())

    def announce(self) -> None:
        """Bring the public traits up to date, and tell their observers."""
        document, answers = self.workspace.document, self.workspace.answers
        time, is_dynamic = document.time, isinstance(document.model, DynamicNet)
        values = {
            **{name: getattr(time, name) for name in ("steps", "step", "unrolled")},
            "smoothed": time.shows_smoothed,
            "model": document.model,
            "evidence": ReadOnlyDict(rows_of(document) if is_dynamic else document.evidence),
            "actions": ReadOnlyDict(document.actions),
            "source": document.source or time.source,
            "scenarios": ReadOnlyDict({k: ReadOnlyDict(v) for k, v in document.scenarios.items()}),
            "posteriors": answers.timeline if is_dynamic else answers.probabilities,
            "problem": answers.problem,
        }
        self.mirror(values)

    def _carry_out(self, request: Request) -> Reply:
        if request.is_question:
            return super()._carry_out(request)
        with self.workspace.lock:  # No other change may be saved with this edit's receipt.
            self.workspace.storage.receipts.note(request.client, request.id)
            return super()._carry_out(request)

    def answer(self, operation: str, arguments: dict[str, Any]) -> Any:
        return handle(self.workspace, operation, arguments)

    def draw_preview(self) -> PreviewContent:
        document, answers = self.workspace.document, self.workspace.answers
        data, metadata = document_mimebundle(document, answers)
        if "image/png" not in data:
            return str(data["image/svg+xml"])
        return base64.b64decode(data["image/png"]), metadata["image/png"]["width"]

    def _embed_page(self) -> str | None:
        return packed_page(self.workspace.document, self._listed_nodes(), self._preview.token)

    def _listed_nodes(self) -> Sequence[str] | None:
        """The nodes that an exported notebook lists, or None for the graph."""
        return None

    def close(self) -> None:
        if hasattr(self, "workspace") and self in self.workspace.viewers:
            self.workspace.viewers.remove(self)
        super().close()

    def __repr__(self) -> str:
        return view_repr(self, self.workspace.document.model)


def view_repr(view: View, model: Model) -> str:
    return tr("<{widget} of a {model}>", widget=type(view).__name__, model=model.summary)
