"""Seeing a state against setting it by force.

Seeing a state is evidence about its causes too. Setting it cuts the edges from its causes, so only
its effects can change (Pearl, Causality, 2009, chapter 3).
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ...core.aliases import Names
from ...core.display import Tabular
from ...core.errors import ImpossibleEvidence, PGMError
from ...core.evidence import Given, check_evidence
from ...core.graphs.graph import Edge
from ...core.messages import say, tr, tr_later
from ...core.table import Table
from ...core.variable import Domain
from ...models.bayes_net import BayesNet
from ..arguments import as_network
from ..information import describe_evidence
from .roles import named_or_marked
from .spelling import check_spelling


@dataclass(frozen=True, repr=False)
class SeeingAndDoing(Tabular):
    """An effect's distribution with nothing done, after seeing some states, and after doing them.

    Attributes:
        actions: The states, as text.
        before: The distribution given the evidence alone, or None if that is impossible.
        seeing: The distribution once the states are seen too, or None if that is impossible.
        doing: The distribution once they are set by force.
        cut: The edges that the action cuts.
        model: The network after the action.
    """

    actions: str
    before: Table | None
    seeing: Table | None
    doing: Table
    cut: tuple[Edge, ...]
    model: BayesNet

    def _caption(self) -> str:
        if self.cut:
            edges = [" -> ".join(edge) for edge in self.cut]
            caption = tr(
                "Seeing against doing {actions}, which cuts {edges:and}",
                actions=self.actions,
                edges=edges,
            )
        else:
            caption = tr("Seeing against doing {actions}, which cuts no edge", actions=self.actions)
        if self.seeing is None:
            caption += "\n" + tr("It can never be seen here, though it can be done.")
        return caption

    def _columns(self) -> Sequence[str]:
        return [
            ", ".join(self.doing.variables),
            tr_later("before"),
            tr_later("seeing"),
            tr_later("doing"),
        ]

    def _rows(self) -> Iterable[Sequence[object]]:
        tables = (self.before, self.seeing, self.doing)
        for key in self.doing.keys():  # noqa: SIM118 (iterating a table gives its numbers)
            label = key if isinstance(key, str) else ", ".join(key)
            yield [label, *(None if table is None else table[key] for table in tables)]


def seeing_and_doing(
    model: BayesNet, actions: Given, effect: Names | None = None, given: Given = None
) -> SeeingAndDoing:
    """P(effect | actions) beside P(effect | do(actions)).

    Args:
        model: A Bayesian network whose arrows are causes.
        actions: The state to see, or to set by force, for each cause.
        effect: A variable or several. Left out, those whose role is outcome.
        given: Evidence that is observed after the action.

    Example:
        >>> import pgm_widgets as pw
        >>> both = pw.seeing_and_doing(pw.examples.sprinkler(), {"Sprinkler": "yes"}, "Rain")
        >>> round(both.seeing["yes"], 2), round(both.doing["yes"], 2)
        (0.3, 0.5)
    """
    forced = check_evidence(as_network(model, tr_later("An intervention")).domain, actions)
    check_spelling(model, model.graph)
    evidence = check_evidence(model.domain, given)
    if not forced:
        raise PGMError(
            say("missing_argument", "Name something to do, as in {{'Sprinkler': 'yes'}}.")
        )
    if both := [name for name in forced if name in evidence]:
        raise PGMError(
            say(
                "forced_and_observed",
                "{names:and} cannot be both set by force and given as evidence.",
                names=both,
            )
        )

    effects = list(named_or_marked(model, effect, "outcome"))
    Domain(model.domain[name] for name in effects).check_discrete()

    def observing(findings: Given) -> Table | None:
        try:
            return model.query(effects, findings)
        except ImpossibleEvidence:
            return None

    after = model.do(forced, effects=[*effects, *evidence])
    doing = after.query(effects, evidence)
    cut = tuple(edge for edge in model.edges if edge[1] in forced)
    before, seeing = observing(evidence), observing(evidence | forced)
    return SeeingAndDoing(describe_evidence(model, forced), before, seeing, doing, cut, after)
