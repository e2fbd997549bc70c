"""The editor: draw a network, fill its tables, set evidence, and see every answer follow."""

from __future__ import annotations

import os
from dataclasses import replace
from functools import partial
from typing import Any, Protocol, TypeAlias, TypedDict, TypeGuard

from ..core.aliases import FilePath, Names
from ..core.errors import PGMError
from ..core.evidence import Given
from ..core.graphs.text import parse_graph
from ..core.messages import say, tr_later
from ..data.sources import TableSource
from ..document.document import Document
from ..document.settings import TimeSettings
from ..document.timeline import with_rows
from ..io.files import load_document
from ..models.bayes_net import BayesNet
from ..models.dynamic.lags import split_lag
from ..models.dynamic.network import DynamicNet
from ..models.dynamic.rows import StepRows
from ..models.model import Model
from ..workspace.channels import WorkspaceChannels
from ..workspace.data.following import follow
from ..workspace.data.opening import Start, linked_workspace, starting_point
from ..workspace.data_link import link_in
from ..workspace.edits.time import set_steps
from ..workspace.storage.storage import Storage
from ..workspace.workspace import Workspace
from .base.view import opening_traits
from .base.workspace_view import Network, WorkspaceView, as_graphical_model

DATA_HEIGHT = 560

ModelSource: TypeAlias = Network | Document | FilePath | WorkspaceView
"""A network, graph text, the path of a network file, or a view whose work is to be shared."""


class HasModel(Protocol):
    """What `fit` or `learn_structure` returns."""

    @property
    def model(self) -> Model: ...


class EditorOptions(TypedDict):
    select: str | None
    panel: str | None
    height: int | None


class DataChannel(TypedDict):
    name: str
    rows: str | None
    """Tells one opened table from another, and is None where only the settings are left."""


class EditorChannels(WorkspaceChannels, total=False):
    options: EditorOptions
    data: DataChannel | None
    """None where the work never had data."""


class Editor(WorkspaceView):
    """A live, editable view of a network.

    Args:
        model: A model of this package or of pgmpy, pyAgrum or networkx; graph text; the path of a
            network file; a table or its path, as for `data`; what `fit` or `learn_structure`
            returned, which brings its data; or another view, whose work this one then shares.
            Left out, the canvas is blank.
        data: A table or its path. The tables are then refitted as the graph is edited. Without a
            model, each column becomes a node.
        prior: With data, the pseudo-count for every cell.
        hidden: With data, the nodes that were not observed.
        evidence: The findings to start with. A DynamicNet's are rows, as for its `filter`.
        steps: How many steps of a DynamicNet are shown.
        source: The variable from which separation is shown.
        actions: The variables that are set by do.
        file: A .pgm.json to which every edit is saved, and which a re-run reopens; `model` is then
            only what a new file starts from. Without it, edits go to the recovery store.
        select: A node whose table is opened.
        panel: A side panel to open, by name.
        height: The canvas's height in pixels.
        **traits: Traits that any widget has, such as `layout`.

    Attributes:
        model: The model. Like the next four, it can be assigned, observed and linked.
        evidence: A finding for each observed variable.
        actions: The state of each variable that is set by do.
        source: The variable from which separation is shown, or None.
        scenarios: Sets of evidence, by name.
        steps: A DynamicNet's number of steps. `step`, `smoothed` and `unrolled` go with it.
        posteriors: Every posterior, or None where there is a `problem`. A DynamicNet's are a
            timeline.
        problem: The error that left no posteriors, or None.

    Example:
        >>> import pgm_widgets as pw
        >>> ed = pw.Editor("Rain -> Wet")
        >>> ed.evidence = {"Wet": "yes"}
        >>> ed.posteriors["Wet"]["yes"]
        1.0
        >>> ed.undo()
        >>> ed.evidence
        {}
    """

    entry = "editor"

    channels = EditorChannels

    def __init__(
        self,
        model: ModelSource | TableSource | HasModel | None = None,
        *,
        data: TableSource | None = None,
        prior: float | None = None,
        hidden: Names = (),
        evidence: Given | StepRows = None,
        steps: int | None = None,
        source: str | None = None,
        actions: Given = None,
        file: FilePath | None = None,
        select: str | None = None,
        panel: str | None = None,
        height: int | None = None,
        **traits: Any,
    ) -> None:
        given = {"evidence": evidence, "steps": steps, "source": source, "actions": actions}
        settings = {k: v for k, v in given.items() if v is not None}
        path = next(filter(_is_path, (model, data)), None)
        model, start = starting_point(model, data, prior, hidden)
        workspace = open_workspace(model, settings, file, start, path)
        options: EditorOptions = {
            "select": select and workspace.document.model.domain[select].name,
            "panel": "data" if panel is None and start else panel,
            "height": int(height) if height else DATA_HEIGHT if start else None,
        }
        channels = EditorChannels(options=options, data=_about_data(workspace))
        super().__init__(workspace, **opening_traits(channels), **traits)

    def show(self) -> None:
        """Bring the page up to date with the workspace and its data."""
        super().show()
        self.publish(EditorChannels(data=_about_data(self.workspace)))

    def save(self, path: FilePath, *, rename: bool = False, portable: bool = True) -> None:
        """Write the model with its positions and evidence.

        Args:
            path: The file, whose suffix gives the format. What it held goes to Earlier work.
            rename: Whether names that the format cannot hold are replaced, and not refused.
            portable: Whether to keep to the names that other tools can read, as in `pw.save`.
        """
        self.workspace.save_as(path, rename=rename, portable=portable)

    def approximate(self, method: str | None) -> None:
        """Choose how to answer where exact inference is too large.

        Args:
            method: An approximate method's name, such as "gibbs". None shows no numbers.
        """
        self.workspace.approximate(method)


def _about_data(workspace: Workspace) -> DataChannel | None:
    settings, link = workspace.document.learning, link_in(workspace.document)
    if settings is None:
        return None
    return {"name": settings.data, "rows": None if link is None else str(id(link.data))}


def _is_path(source: object) -> TypeGuard[FilePath]:
    return isinstance(source, os.PathLike) or (isinstance(source, str) and "->" not in source)


def open_workspace(
    source: Any,
    settings: dict[str, Any],
    file: FilePath | None = None,
    start: Start | None = None,
    path: FilePath | None = None,
) -> Workspace:
    """A new workspace, or that of the view given, with `settings` as fields of its document."""
    if isinstance(source, WorkspaceView):
        if file is not None or start is not None:
            raise PGMError(
                say(
                    "conflicting_arguments",
                    "A view that shares another's work also shares its file and data.",
                )
            )
        source.workspace.commit(tr_later("set up a view"), partial(_with_settings, settings))
        return source.workspace
    storage = Storage(_as_document(source), file, path)
    opened = replace(storage.opened, model=as_graphical_model(storage.opened.model))
    create = Workspace if start is None else partial(linked_workspace, start=start)
    is_saved = storage.state == "saved"
    workspace = create(opened if is_saved else _with_settings(settings, opened), storage)
    workspace.follow = follow
    if is_saved:
        # What the cell sets over saved work is an edit, so that it can be undone.
        workspace.commit(tr_later("apply the cell's settings"), partial(_with_settings, settings))
    return workspace


def _with_settings(settings: dict[str, Any], document: Document) -> Document:
    rest = dict(settings)
    if isinstance(document.model, DynamicNet) and "evidence" in rest:
        document = with_rows(document, rest.pop("evidence"))
    if "steps" in rest:
        seen, steps = document.time.seen, TimeSettings(rest.pop("steps")).steps
        document = set_steps(document, max(steps, seen))  # Saved findings may reach further.
        if seen > steps and "evidence" in settings:
            raise PGMError(
                say(
                    "too_few_steps",
                    "The findings cover {given:,} steps, so steps= cannot be {steps:,}.",
                    given=seen,
                    steps=steps,
                )
            )
    return replace(document, **rest)


def _as_document(source: Any) -> Document:
    if source is None:
        return Document(BayesNet())
    if _is_path(source):
        source = load_document(source)
    elif isinstance(source, str):
        has_lags = any(split_lag(name)[1] for name in parse_graph(source).nodes)
        return Document(DynamicNet(source) if has_lags else BayesNet(source))
    if isinstance(source, Document):
        return replace(source, model=as_graphical_model(source.model))
    return Document(as_graphical_model(source))
