"""Patterns in a graph that have names: back doors, front doors and instruments (Pearl, 2009)."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from ...core.graphs.graph import MixedGraph
from ...core.graphs.separation import reachable
from ...core.graphs.trails import find_trails
from ...core.messages import say, tr
from ..independence.separators import minimal_separators


class Instrument(NamedTuple):
    """A variable that is tied to the cause, and to the effect only by way of the cause.

    Attributes:
        name: The variable.
        given: The variables that must be adjusted for to make it so.
    """

    name: str
    given: tuple[str, ...] = ()

    def __str__(self) -> str:
        if not self.given:
            return self.name
        return tr("{name} (given {given:and})", name=self.name, given=self.given)


class CausalQuestion(NamedTuple):
    """The effect of some causes, in a graph with hidden variables and perhaps selected cases."""

    graph: MixedGraph
    causes: tuple[str, ...]
    effects: tuple[str, ...]
    hidden: frozenset[str]
    selected: tuple[str, ...] = ()

    def _in_order(self, names: Collection[str]) -> tuple[str, ...]:
        return tuple(name for name in self.graph.nodes if name in names)

    def selection_bias(self) -> str:
        """Why the selected cases cannot stand for all (after Correa and Bareinboim, 2017).

        Once the causes are set, the selection must say nothing of the effects. And where a cause
        affects the selection, which then distorts the covariates, there must be no back door.
        """
        graph, causes, effects, _, selected = self
        if not selected:
            return ""
        if ends := [name for name in effects if name in selected]:
            return say("selection_bias", "cases are selected on the effect {names:and}", names=ends)
        forced = graph.without_arcs_into(causes)
        others = [name for name in selected if name not in causes]
        trails = (
            find_trails(forced, others, list(effects), set(causes), limit=1) if others else None
        )
        if trails is not None and not trails.separated:
            return say(
                "selection_bias",
                "cases are selected on {name}, which {trail} ties to the effect",
                name=trails[0].nodes[0],
                trail=str(trails[0]),
            )
        affected = self._in_order(graph.descendants(causes).intersection(selected))
        if affected and not reachable(graph.without_arcs_from(causes), causes).isdisjoint(effects):
            return say(
                "selection_bias",
                "a back door is open, and the cause affects the selection on {names:and}",
                names=affected,
            )
        return ""

    def back_door(self) -> tuple[str, ...] | None:
        """A minimal set that blocks every back door, and holds nothing that a cause affects.

        Where cases are selected, it gives the whole population's effect from those cases alone.
        """
        graph, causes, effects, hidden, selected = self
        behind, affected = graph.without_arcs_from(causes), graph.descendants(causes)
        if self.selection_bias():
            return None
        if not affected.isdisjoint(selected):  # It distorts every covariate, and none is needed.
            return ()
        # The sets nearest to each end. The smaller needs fewer combinations to occur in the data.
        cuts = [
            next(minimal_separators(behind, *ends, (), selected, affected | hidden), None)
            for ends in ((effects, causes), (causes, effects))
        ]
        return min((self._in_order(cut) for cut in cuts if cut is not None), key=len, default=None)

    def front_door(self) -> tuple[str, ...] | None:
        """A minimal set of mediators that meets the front-door criterion."""
        graph, causes, effects, hidden, _ = self

        def unconfounded(names: set[str]) -> set[str]:
            while bad := names & reachable(graph.without_arcs_from(names), effects, causes):
                names = names - bad
            return names

        def intercepts(names: set[str]) -> bool:
            return graph.without_arcs_from(names).descendants(causes).isdisjoint(effects)

        between = graph.descendants(causes) & graph.ancestors(effects)
        confounded = reachable(graph.without_arcs_from(causes), causes)
        found = unconfounded(between.difference(confounded, effects, hidden))
        if not found or not intercepts(found):
            return None
        for name in reversed(self._in_order(found)):
            if name in found and intercepts(fewer := unconfounded(found - {name})):
                found = fewer
        return self._in_order(found)

    def instruments(self) -> Sequence[Instrument]:
        """The instruments for one cause and one effect (van der Zander and others, 2015)."""
        graph, causes, effects, hidden, selected = self
        if len(causes) > 1 or len(effects) > 1 or selected:
            return ()
        behind = graph.without_arcs_from(causes)
        barred = graph.descendants([*causes, *effects]) | hidden
        found = []
        for name in self._in_order(reachable(behind, causes) - barred):
            cut = next(minimal_separators(behind, effects, [name], barred=barred), None)
            if cut is not None and name in reachable(behind, causes, cut):
                found.append(Instrument(name, self._in_order(cut)))
        return sorted(found, key=lambda instrument: len(instrument.given))
