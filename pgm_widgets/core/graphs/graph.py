"""The mixed graph that directed, undirected and chain models share."""

from collections import deque
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import TypeAlias

from ..errors import PGMError, abridged, unknown_name
from ..messages import say

Edge: TypeAlias = tuple[str, str]


class MixedGraph:
    """Named nodes with directed `arcs` and undirected `links`. Treat it as immutable.

    Args:
        nodes: The names, in order.
        arcs: Pairs of a parent and its child.
        links: Pairs that are joined with no direction.
        hidden: In a graph read from text, the nodes that stand for its edges `A <-> B`.

    Attributes:
        parents: For each node, the tails of the arcs into it.
        children: For each node, the heads of the arcs out of it.
        neighbours: For each node, those linked to it.
    """

    def __init__(
        self,
        nodes: Iterable[str],
        arcs: Iterable[Edge] = (),
        links: Iterable[Edge] = (),
        *,
        hidden: Iterable[str] = (),
    ) -> None:
        self.hidden = tuple(hidden)
        self.nodes = tuple(nodes)
        self.arcs = tuple(arcs)
        self.links = tuple(links)
        self.parents: dict[str, list[str]] = {node: [] for node in self.nodes}
        self.children: dict[str, list[str]] = {node: [] for node in self.nodes}
        self.neighbours: dict[str, list[str]] = {node: [] for node in self.nodes}
        try:
            for parent, child in self.arcs:
                self.parents[child].append(parent)
                self.children[parent].append(child)
            for one, other in self.links:
                self.neighbours[one].append(other)
                self.neighbours[other].append(one)
        except KeyError as missing:
            name = missing.args[0]
            complaint = say("unknown_variable", "There is no variable {name!r}.", name=name)
            raise unknown_name(complaint, name, self.nodes) from None

    def ancestors(self, nodes: Iterable[str]) -> set[str]:
        """The given `nodes`, and all from which arcs lead to them."""
        return _closure(nodes, self.parents)

    def descendants(self, nodes: Iterable[str]) -> set[str]:
        """The given `nodes`, and all to which arcs lead from them."""
        return _closure(nodes, self.children)

    def without_arcs_into(self, nodes: Collection[str]) -> "MixedGraph":
        """The graph once these `nodes` are set by force."""
        return MixedGraph(self.nodes, [a for a in self.arcs if a[1] not in nodes], self.links)

    def without_arcs_from(self, nodes: Collection[str]) -> "MixedGraph":
        """The graph in which only back doors leave these `nodes`."""
        return MixedGraph(self.nodes, [a for a in self.arcs if a[0] not in nodes], self.links)

    @cached_property
    def components(self) -> tuple[tuple[str, ...], ...]:
        """Groups joined by links, parents' groups first. Raises where a cycle prevents that."""
        group_of: dict[str, str] = {}
        groups: dict[str, list[str]] = {}
        for node in self.nodes:
            if node not in group_of:
                group_of.update(dict.fromkeys(_closure([node], self.neighbours), node))
            groups.setdefault(group_of[node], []).append(node)
        waiting = dict.fromkeys(groups, 0)
        for _, child in self.arcs:
            waiting[group_of[child]] += 1
        order = [group for group in groups if not waiting[group]]
        for group in order:
            for node in groups[group]:
                for child in self.children[node]:
                    waiting[group_of[child]] -= 1
                    if not waiting[group_of[child]]:
                        order.append(group_of[child])
        if len(order) < len(groups):
            raise self._cycle_error({node for node in self.nodes if waiting[group_of[node]]})
        return tuple(tuple(groups[group]) for group in order)

    @cached_property
    def ranks(self) -> dict[str, int]:
        """Where each node's group stands in `components`."""
        return {node: at for at, group in enumerate(self.components) for node in group}

    @property
    def order(self) -> tuple[str, ...]:
        """Every node after its parents."""
        return tuple(node for component in self.components for node in component)

    def check_acyclic(self) -> None:
        """Raise an error that names a directed or partly directed cycle, if there is one."""
        _ = self.components

    def _cycle_error(self, suspects: set[str]) -> PGMError:
        import networkx as nx

        steps = nx.DiGraph([*self.arcs, *self.links, *(link[::-1] for link in self.links)])
        parts = nx.strongly_connected_components(steps.subgraph(suspects).copy())
        part_of = {node: number for number, part in enumerate(parts) for node in part}
        tail, head = next(
            (a, b) for a, b in reversed(self.arcs) if a in part_of and part_of[a] == part_of.get(b)
        )
        way_back = nx.shortest_path(steps, head, tail)
        joints = ["->" if b in self.children[a] else "--" for a, b in pairwise(way_back)]
        rest = "".join(f" {joint} {node}" for joint, node in zip(joints, way_back[1:], strict=True))
        fields = {"cycle": abridged(f"{tail} -> {head}{rest}"), "nodes": way_back}
        if "--" in joints:
            return PGMError(
                say("cycle", "These edges would form a partly directed cycle: {cycle}.", **fields)
            )
        return PGMError(say("cycle", "These edges would form a cycle: {cycle}.", **fields))


def common_cause(one: str, other: str) -> str:
    """The name of the hidden parent that a two-headed edge stands for."""
    return f"{one} <-> {other}"


def _closure(start: Iterable[str], steps: Mapping[str, Sequence[str]]) -> set[str]:
    found = set(start)
    queue = deque(found)
    while queue:
        for node in steps[queue.popleft()]:
            if node not in found:
                found.add(node)
                queue.append(node)
    return found
