"""Gibbs sampling in slow motion: one variable, one conditional and one random number at a time."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from html import escape
from typing import Any

from ...analysis.worked.watched_chain import WatchedChain
from ...core.arrays import Floats
from ...core.checks import as_count
from ...core.errors import PGMError
from ...core.evidence import Evidence, Given, is_certain
from ...core.messages import Sentence, say, tr, tr_later
from ...core.table import Table
from ...document.document import Document
from ...inference.sampling.state_counts import MAX_BURN_IN
from ...models.dynamic.template import Template, needs_unrolling
from ...models.model import Model
from ...workspace.edits.findings import observe, retract
from ...workspace.operations import Operations
from ...workspace.workspace import Workspace
from ..base.preview import PreviewContent
from ..base.settings import Committed, Configurable, Setting, with_progress
from ..base.workspace_view import (
    Network,
    ReadOnlyDict,
    WorkspaceView,
    as_graphical_model,
    view_repr,
    with_any_model,
)
from ..editor import open_workspace
from .channels import ExactComparison, GibbsChannels, GibbsSettings, chain_view, graph_view

FRAME_SECONDS = 0.04


class GibbsExplorer(Configurable):
    """One plain Gibbs chain to step through, with its running estimate beside the exact value.

    The chain starts again whenever the model or the evidence changes. `model`, `evidence`,
    `watch`, `burn_in` and `seed` can be assigned and observed.

    Args:
        model: A network, or an editor whose model and evidence the explorer is to follow.
        given: The findings.
        watch: The variable whose trace and estimate are shown. By default it is the first one
            that is not fixed.
        seed: Decides the start and every draw.
        burn_in: How many of the first sweeps are left out of the estimate.
        **traits: Traits that any widget has, such as `layout`.

    Example:
        >>> import pgm_widgets as pw
        >>> explorer = pw.GibbsExplorer(pw.BayesNet("Rain -> Wet"), {"Wet": "yes"}, "Rain")
        >>> explorer.sweep(100)
        >>> explorer.sweeps, explorer.exact["yes"]
        (100, 0.5)
    """

    entry = "gibbs_explorer"
    operations = Operations()

    model = Committed(with_any_model, tr_later("set model"), "The model that is sampled.")
    evidence = Committed(
        lambda document, given: replace(document, evidence=given),
        tr_later("set evidence"),
        "The findings that it is given.",
    )
    watch = Setting("The variable whose trace and estimate are shown.")
    burn_in = Setting("How many of the first sweeps are left out of the estimate.")
    seed = Setting("Decides the start and every draw.")

    channels = GibbsChannels
    page_settings = GibbsSettings

    def __init__(
        self,
        model: Network | WorkspaceView,
        given: Given = None,
        watch: str | None = None,
        seed: int = 0,
        *,
        burn_in: int = 0,
        **traits: Any,
    ) -> None:
        if isinstance(model, WorkspaceView):
            self.workspace = open_workspace(model, {} if given is None else {"evidence": given})
        else:
            evidence: Any = {} if given is None else given
            self.workspace = Workspace(Document(as_graphical_model(model), evidence))
        self._watch: str | None = None
        self._burn_in = self._seed = 0
        self._run: WatchedChain | Sentence | None = None
        """The chain, why there can be none, or None until one is next needed."""
        self._shown = self._subject()
        self._placed = False
        self._apply(watch=watch, seed=seed, burn_in=burn_in)
        super().__init__(self.workspace.lock, **traits)
        with self._changing():
            self._started()
            self.workspace.viewers.append(self)

    def step(self, count: int = 1) -> None:
        """Redraw the next variable, or the next few.

        Args:
            count: How many variables to redraw.
        """
        with self._changing():
            chain = self._running()
            for _ in with_progress(count, tr("The number of steps"), tr("Steps")):
                chain.advance(1)

    def sweep(self, count: int = 1) -> None:
        """Run to the end of this sweep, or of several. Each sweep gives one sample.

        Args:
            count: How many sweeps to finish.
        """
        with self._changing():
            chain = self._running()
            for _ in with_progress(count, tr("The number of sweeps"), tr("Sweeps")):
                chain.advance(len(chain.free) - chain.turn)

    @operations
    def reset(self) -> None:
        """Go back to the start. The same seed gives the same run."""
        with self._changing():
            self._run = None
            self._started()

    @property
    def state(self) -> dict[str, str]:
        """The state that each variable now has in the chain."""
        return self._running().state

    @property
    def sweeps(self) -> int:
        """How many sweeps are finished, those of the burn-in included."""
        return self._running().counts.sweeps

    @property
    def problem(self) -> str:
        """Why there is no chain, or why its counts are no estimate; empty if nothing is known."""
        with self._lock:
            run = self._started()
            return run if isinstance(run, Sentence) else run.doubt(str(self._watch), self._burn_in)

    @property
    def estimate(self) -> Table | None:
        """The watched variable's shares of the kept sweeps. None without any, or if stuck."""
        with self._lock:
            counted = None if self.problem else self._running().counts.estimate(self._burn_in)
            if counted is None:
                return None
            shares = counted[0][self._running().span(str(self._watch))]
            if (exact := self.exact) is None:
                return self._table(
                    shares, tr("Unchecked Gibbs estimate of {variable}", variable=self._watch)
                )
            error = abs(shares - exact.values).max()
            title = tr(
                "Gibbs estimate of {variable} (error {error:.3f})",
                variable=self._watch,
                error=error,
            )
            return self._table(shares, title)

    @property
    def exact(self) -> Table | None:
        """The watched variable's posterior, where exact inference can give it."""
        with self._lock:
            run = self._started()
            if isinstance(run, Sentence) or run.exact is None:
                return None
            name = str(self._watch)
            title = tr("Exact posterior of {variable}", variable=name)
            return self._table(run.exact[run.span(name)], title)

    def _table(self, values: Floats, title: str) -> Table:
        return Table((self._running().domain[str(self._watch)],), values.copy(), title)

    @operations
    def advance(self, count: int, sweeps: bool) -> None:
        """Take `count` steps, or with `sweeps` that many sweeps, as far as one frame allows."""
        with self._changing():
            chain = self._running()
            steps = count * len(chain.free) - chain.turn if sweeps else count
            chain.advance(steps, FRAME_SECONDS if count > 1 else float("inf"))

    @operations
    def catch_up(self) -> None:
        """Start the new chain that a change of the model or the evidence calls for."""
        with self._changing():
            self._started()

    @operations
    def set_finding(self, name: str, state: str | None) -> None:
        """Observe the variable `name` in `state`, or with None retract its finding."""

        def change(document: Document) -> Document:
            document = retract(document, [name])
            return document if state is None else observe(document, name, state)

        self.workspace.commit(tr_later("set evidence"), change)

    def commit(self, label: str, change: Callable[[Document], Document]) -> None:
        """Make one edit, which Undo calls `label`. `change` gives the new document from the old."""
        self.workspace.commit(label, change)

    def show(self) -> None:
        """The workspace changed. A new chain waits until it is wanted, so editing stays quick."""
        model, evidence = self._subject()
        before, given = self._shown
        if not model.shares_numbers(before) or evidence != given:
            self._run = None
        self._placed &= model is before and evidence == given
        self._shown = model, evidence
        self._apply()
        self._draw()

    def _subject(self) -> tuple[Model, Evidence]:
        """A variable that is set by do has lost its parents, so it can be held like a finding."""
        document = self.workspace.document
        model = document.model if document.time.unrolled else self.workspace.answers.model
        return model, {**document.evidence, **document.actions}

    def _apply(self, **settings: Any) -> None:
        model, evidence = self._shown
        free = [
            variable.name
            for variable in model.domain
            if len(variable) > 1
            and not (variable.name in evidence and is_certain(evidence[variable.name]))
        ]
        watch = self._watch if self._watch in free else next(iter(free), None)
        if settings.get("watch") is not None:
            watch = model.domain[settings["watch"]].name
            if watch not in free:
                raise PGMError(
                    say(
                        "fixed_variable",
                        "{variable} is fixed, so it is never redrawn. Watch another variable.",
                        variable=watch,
                    )
                )
        burn_in = as_count(settings.get("burn_in", self._burn_in), tr("The burn-in"), 0)
        if burn_in > MAX_BURN_IN:
            raise PGMError(
                say(
                    "out_of_range",
                    "The burn-in can be at most {most:,} sweeps, not {count:,}.",
                    most=MAX_BURN_IN,
                    count=burn_in,
                )
            )
        seed = as_count(settings.get("seed", self._seed), tr("The seed"), 0)
        if seed != self._seed:
            self._run = None
        self._watch, self._burn_in, self._seed = watch, burn_in, seed

    def _started(self) -> WatchedChain | Sentence:
        with self._lock:
            if self._run is None:
                self._run = self._new_chain()
            return self._run

    def _new_chain(self) -> WatchedChain | Sentence:
        answers, (model, evidence) = self.workspace.answers, self._shown
        if not model.variables:
            return say("too_few_variables", "The model has no variables yet.")
        if isinstance(model, Template):
            return needs_unrolling().sentence
        if answers.problem is not None and not answers.too_large:
            return answers.problem.sentence
        posteriors = None if answers.too_large else answers.posteriors
        try:
            exact = None if posteriors is None else posteriors.flat
            return WatchedChain(model, evidence, exact, self._seed)
        except PGMError as error:
            return error.sentence

    def _running(self) -> WatchedChain:
        if isinstance(run := self._started(), Sentence):
            raise PGMError(run)
        return run

    def _draw(self) -> None:
        run = self._run
        problem = run if isinstance(run, Sentence) else ""
        waiting = self.workspace.revision + 1 if run is None else 0
        channels = GibbsChannels(
            status={"problem": problem, "waiting": waiting, "seed": self._seed}
        )
        # Until there is a new chain, the page keeps the old graph and the old numbers, faded.
        if run is not None:
            if not self._placed:
                channels["graph"] = graph_view(*self._shown, self.workspace.document.actions)
                self._placed = True
            channels["chain"] = (
                None
                if isinstance(run, Sentence)
                else chain_view(run, str(self._watch), self._burn_in)
            )
        self.publish(channels)

    def _values(self) -> dict[str, Any]:
        document = self.workspace.document
        return {
            "model": document.model,
            "evidence": ReadOnlyDict(document.evidence),
            "watch": self._watch,
            "burn_in": self._burn_in,
            "seed": self._seed,
        }

    def draw_preview(self) -> PreviewContent:
        with self._lock:
            if isinstance(run := self._started(), Sentence):
                return escape(run)
            return ExactComparison(run, str(self._watch), self._burn_in)._repr_html_()

    def close(self) -> None:
        if hasattr(self, "workspace") and self in self.workspace.viewers:
            self.workspace.viewers.remove(self)
        super().close()

    def __repr__(self) -> str:
        return view_repr(self, self.workspace.document.model)
