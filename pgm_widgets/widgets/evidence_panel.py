"""Evidence sliders and chosen bars, without the canvas."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypedDict

from ..core.aliases import Names
from ..core.evidence import Given
from ..models.dynamic.rows import StepRows
from ..workspace.channels import WorkspaceChannels
from .base.view import opening_traits
from .base.workspace_view import WorkspaceView
from .editor import ModelSource, open_workspace


class EvidenceOptions(TypedDict):
    show: tuple[str, ...] | None
    isShared: bool


class EvidenceChannels(WorkspaceChannels, total=False):
    options: EvidenceOptions


class EvidencePanel(WorkspaceView):
    """Bars to click and drag, the findings with their likelihoods, and saved scenarios.

    It has the traits of an `Editor`, such as `evidence` and `posteriors`.

    Args:
        model: A model, as for `Editor`, or an editor whose state the panel is to share.
        show: The variables whose bars are drawn. By default these are all of a small model, and
            none of a large one until they are picked.
        evidence: The findings to start with. A DynamicNet's are rows, as for its `filter`.
        **traits: Traits that any widget has, such as `layout`.

    Example:
        >>> import pgm_widgets as pw
        >>> ed = pw.Editor("Rain -> Wet")
        >>> panel = pw.EvidencePanel(ed, show="Rain")
        >>> panel.evidence = {"Wet": "yes"}
        >>> ed.evidence
        {'Wet': 'yes'}
    """

    entry = "evidence_panel"

    channels = EvidenceChannels

    def __init__(
        self,
        model: ModelSource,
        show: Names | None = None,
        *,
        evidence: Given | StepRows = None,
        **traits: Any,
    ) -> None:
        workspace = open_workspace(model, {} if evidence is None else {"evidence": evidence})
        names = None if show is None else workspace.document.model.names(show)
        self._show = names or ()
        options = EvidenceOptions(show=names, isShared=isinstance(model, WorkspaceView))
        super().__init__(workspace, **opening_traits(EvidenceChannels(options=options)), **traits)

    def _listed_nodes(self) -> Sequence[str]:
        """A page has no menu of other nodes, so those that `show` names come first, then all."""
        names = self.workspace.document.model.variables
        return [*dict.fromkeys(name for name in (*self._show, *names) if name in names)]
