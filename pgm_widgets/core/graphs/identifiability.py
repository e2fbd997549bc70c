"""The ID algorithm: whether observations fix the effect of an action when some causes are hidden.

A district (or c-component) is a set of observed variables that hidden causes tie together. The
effect is identifiable exactly when each district among the effects' ancestors can be reached from
the district that contains it, by repeatedly dropping the variables that are not its ancestors and
splitting the rest into districts again (Tian and Pearl, 2002). Where that gets stuck, the two
districts form a hedge, which proves that no formula exists (Shpitser and Pearl, 2006).
"""

from collections.abc import Collection, Iterable
from itertools import pairwise
from typing import NamedTuple

from .graph import MixedGraph


class Hedge(NamedTuple):
    """Why an effect cannot be identified.

    Attributes:
        district: Observed variables that hidden causes tie together. Some of them are causes.
        affected: Those of them to which all the others lead, and which lead on to an effect. The
            causes reach at least one of these.
        hidden: The hidden variables that tie the district together.
    """

    district: tuple[str, ...]
    affected: tuple[str, ...]
    hidden: tuple[str, ...]


class Reduction(NamedTuple):
    """The way to one district: each step keeps some ancestors, and then one district of those."""

    start: set[str]
    steps: list[tuple[set[str], set[str]]]
    district: set[str]


def reductions(
    graph: MixedGraph, hidden: Collection[str], causes: Iterable[str], effects: Iterable[str]
) -> list[Reduction] | Hedge:
    """The way to each district that P(effects | do(causes)) needs. Neither may be hidden."""
    latent, effects = set(hidden), set(effects)
    observed = graph.ancestors(effects) - latent
    onward = MixedGraph(graph.nodes, [arc for arc in graph.arcs if arc[0] in latent])
    reached = {name: onward.descendants([name]) for name in graph.nodes if name in latent}

    def ancestors(nodes: set[str], kept: set[str]) -> set[str]:
        within = kept | latent
        arcs = [arc for arc in graph.arcs if within.issuperset(arc)]
        return MixedGraph(within, arcs).ancestors(nodes) & kept

    def in_order(nodes: set[str]) -> tuple[str, ...]:
        return tuple(sorted(nodes, key=graph.ranks.__getitem__))

    def districts(kept: set[str]) -> list[set[str]]:
        ties = [tie for each in reached.values() for tie in pairwise(each & kept)]
        return [set(group) for group in MixedGraph(in_order(kept), (), ties).components]

    found, whole = [], districts(observed)
    for district in districts(ancestors(effects, observed.difference(causes))):
        around = next(group for group in whole if district <= group)
        found.append(Reduction(around, [], district))
        while around != district:
            if (needed := ancestors(district, around)) == around:
                ties = tuple(name for name, each in reached.items() if len(each & around) > 1)
                return Hedge(in_order(around), in_order(district), ties)
            around = next(group for group in districts(needed) if district <= group)
            found[-1].steps.append((needed, around))
    return found


def without_idle_hidden(
    graph: MixedGraph, hidden: Collection[str], causes: Collection[str], effects: Collection[str]
) -> tuple[str, ...]:
    """The causes, less the hidden ones that reach no effect: setting those changes nothing."""
    if set(hidden).isdisjoint(causes):
        return tuple(causes)
    acting = graph.without_arcs_into(causes).ancestors(effects)
    return tuple(name for name in causes if name in acting or name not in hidden)


def is_identifiable(
    graph: MixedGraph, hidden: Collection[str], causes: Collection[str], effects: Collection[str]
) -> bool:
    """Whether P(effects | do(causes)) follows from the joint of all but the hidden variables."""
    causes = without_idle_hidden(graph, hidden, causes, effects)
    if not set(hidden).isdisjoint([*causes, *effects]):
        return False
    return not isinstance(reductions(graph, hidden, causes, set(effects) - set(causes)), Hedge)
