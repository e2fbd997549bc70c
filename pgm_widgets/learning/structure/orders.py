"""The default search, which moves through orders of the nodes and may join any two of them.

Given an order, each node simply takes its best parents among the earlier nodes. As in BOSS (Andrews
and others, 2023), nodes are moved to their best places, and parents are found by growing and
shrinking a set. Counting for every trial move would be slow, though. So each node keeps the good
sets of parents that have been scored so far, moves are judged by those alone, and only the order
that they lead to has its sets grown, which adds to what is known.

Rounds start from the best order so far, or from a random one. A far start seldom wins as a whole,
but the score is a sum, so each region in which it wins is kept.
"""

import math
from bisect import bisect
from collections.abc import Iterator

import numpy as np

from ...core.arrays import Bools
from .moves import Move, SearchState
from .reorder import Reorderer
from .search import climb

KEPT_EXTENSIONS = 8
"""Of all the ways to add one parent to a set, this many of the best are remembered."""
FEW_SETS = 64
"""So many sets are tried in turn. Among more, it is quicker to strike out by candidates."""
IDLE_SWEEPS = 2
LEAST_PATIENCE, MOST_PATIENCE, MOST_ROUNDS = 2, 6, 30
"""Rounds without a gain before the search ends. Each gain shows a hard problem, and adds one."""
FEW_NODES, SMALL_PATIENCE = 10, 4
"""Rounds are cheap on a small graph, so it has more, and looks around each order that failed."""


def order_search(position: SearchState, reorderer: Reorderer) -> Iterator[Move]:
    """Climb, and then look for better orders while rounds find them. Every move gains."""
    search = _OrderSearch(position, reorderer)
    yield from search.climb()
    idle, patience = 0, SMALL_PATIENCE if len(position.arcs) <= FEW_NODES else LEAST_PATIENCE
    for _ in range(MOST_ROUNDS):
        if (arcs := search.better_graph(idle)) is not None:
            yield position.jump(arcs)
            yield from search.climb()
            idle, patience = 0, patience + (patience < MOST_PATIENCE)
        elif (idle := idle + 1) >= patience:
            return


class _ParentSets(dict[int, float]):
    """A node's known sets of parents. Looking up some nodes gives the best score among them.

    A set of nodes is a number with a bit for each, by its rank in the data's order.
    """

    def __init__(self, tolerance: float) -> None:
        self.scores: dict[int, float] = {}
        self.holders: dict[int, int] = {}
        """For each candidate's bit, the places among the ranked sets of those that hold it."""
        self._tolerance = tolerance
        self._ranked: list[tuple[int, int, float]] = []

    def add(self, parents: int, score: float) -> None:
        if parents in self.scores or score == -math.inf:
            return
        self.scores[parents] = score
        # A set is never chosen if a part of it scores as well.
        if self._best(parents)[2] >= score - self._tolerance:
            return
        entry = -round(score / self._tolerance), parents, score
        self._ranked.insert(place := bisect(self._ranked, entry), entry)
        holders, own = self.holders, 1 << place
        for bit, places in holders.items():
            holders[bit] = places + (places & -own)  # The later sets move up by one.
        while parents:
            bit = parents & -parents
            holders[bit] = holders.get(bit, 0) | own
            parents ^= bit
        self.clear()

    def _best(self, nodes: int) -> tuple[int, int, float]:
        """The first ranked set that lies among these nodes."""
        if len(self._ranked) <= FEW_SETS:
            for entry in self._ranked:
                if entry[1] & nodes == entry[1]:
                    return entry
        barred = 0
        for bit, places in self.holders.items():
            if not bit & nodes:
                barred |= places
        first = (barred + 1 & ~barred).bit_length() - 1
        return self._ranked[first] if first < len(self._ranked) else (0, 0, -math.inf)

    def best_among(self, nodes: int) -> int:
        return self._best(nodes)[1]

    def __missing__(self, nodes: int) -> float:
        score = self[nodes] = self._best(nodes)[2]
        return score


class _OrderSearch:
    def __init__(self, position: SearchState, reorderer: Reorderer) -> None:
        self.position, self.reorderer = position, reorderer
        self.nodes = position.order.variables
        self.bits = [1 << rank for rank in position.order.ranks]
        self._by_rank = np.array(self.nodes)
        constraints = position.constraints
        self._allowed = self._sets(constraints.allowed)
        self._required = self._sets(constraints.required)
        self._fixed = list(map(self._members, self._required))
        self._free = (constraints.allowed & ~constraints.required)[self.nodes].T
        self._known = [_ParentSets(position.tolerance) for _ in self.nodes]
        self._last_found = self._required
        self._weighed: set[tuple[int, int]] = set()
        self._extended: dict[tuple[int, int], list[int]] = {}
        for node, parents in enumerate(self._required):
            self._better_sets(node, parents)

    def _sets(self, arcs: Bools) -> list[int]:
        """Each node's parents."""
        packed = np.packbits(arcs[self.nodes].T, axis=1, bitorder="little")
        return [int.from_bytes(row.tobytes(), "little") for row in packed]

    def _members(self, nodes: int) -> tuple[int, ...]:
        members = []
        while nodes:
            members.append(self.nodes[(nodes & -nodes).bit_length() - 1])
            nodes &= nodes - 1
        return tuple(members)

    def climb(self) -> Iterator[Move]:
        """The plain climb, whose sets of parents are counted already."""
        index, arcs = self.position.constraints.domain.indices, self.position.arcs
        for move in climb(self.position):
            for node in (index[child] for _, child in (*move.removed, *move.added)):
                parents = arcs[:, node].nonzero()[0].tolist()
                self._better_sets(node, sum(self.bits[parent] for parent in parents))
            yield move

    def _better_sets(self, node: int, parents: int) -> list[int]:
        """The ranks whose change improves a set, best first. The sets near it become known."""
        if (node, parents) not in self._extended:
            position, known = self.position, self._known[node]
            members = self._members(parents)
            score, gains = position.families.toggles(node, tuple(sorted(members)))
            for member in self._members(parents & ~self._required[node]):
                known.add(parents ^ self.bits[member], score + gains.item(member))
            known.add(parents, score)
            gains = gains[self._by_rank]
            useful = ((gains > position.tolerance) & self._free[node]).nonzero()[0]
            useful = useful[(gains[useful] / -position.tolerance).round().argsort(kind="stable")]
            ranks = useful.tolist()
            if len(members) >= position.constraints.max_parents:
                ranks = [rank for rank in ranks if parents >> rank & 1]
            for rank in ranks[:KEPT_EXTENSIONS]:
                known.add(parents ^ 1 << rank, score + gains.item(rank))
            self._extended[node, parents] = ranks
        return self._extended[node, parents]

    def _weigh_neighbours(self) -> None:
        """Score each subset of a node's neighbours, since some parents help only together."""
        bits = self.bits
        for node, neighbours in enumerate(self.reorderer.neighbours()):
            known, around = self._known[node], sum(bits[other] for other in neighbours)
            if (node, around) not in self._weighed:
                self._weighed.add((node, around))
                choices = self.reorderer.choices(node, neighbours)
                for parents, score in choices.unbeaten():
                    known.add(sum(bits[parent] for parent in parents), score)

    def _explore(self, graph: list[int]) -> None:
        """Score what a small change of order could use: a parent less, or a family turned round."""
        bits = self.bits
        for node, parents in enumerate(graph):
            self._better_sets(node, parents)
            for parent in self._members(parents & ~self._required[node]):
                if parents ^ bits[parent] in self._known[node].scores:
                    self._better_sets(node, parents ^ bits[parent])
                turned = parents ^ bits[parent] | bits[node]
                if self._is_possible(parent, turned):
                    self._better_sets(parent, turned)

    def _is_possible(self, node: int, parents: int) -> bool:
        if parents & ~self._allowed[node] or self._required[node] & ~parents:
            return False
        return self.position.families.can_have(node, self._members(parents))

    def better_graph(self, failures: int) -> Bools | None:
        """One round. After a failure, it starts from far away."""
        position, reorderer = self.position, self.reorderer
        present = self._sets(position.arcs)
        depths = position.depths().astype(float).tolist()
        if failures:
            if failures > 1 and len(present) <= FEW_NODES:
                self._explore(self._last_found)
            places = reorderer.fresh_places(self._fixed, depths, turned=failures == 1)
        else:
            self._weigh_neighbours()
            self._explore(present)
            places = depths
        reached = -math.inf
        while True:
            bits = [{self.nodes[b.bit_length() - 1]: b for b in k.holders} for k in self._known]
            promised, _ = reorderer.climbed(places, bits, self._fixed, self._known, IDLE_SWEEPS)
            found = self._last_found = self._grown(places)
            expected, reached = max(promised, reached), self._score(found)
            if reached <= expected + len(found) * position.tolerance:
                break
        best = max(found, self._crossed(present, found), key=self._rounded_score)
        if self._score(best) <= position.score + len(best) * position.tolerance:
            return None
        arcs = np.zeros_like(position.arcs)
        for node, parents in enumerate(best):
            arcs[self._members(parents), node] = True
        return arcs

    def _score(self, graph: list[int]) -> float:
        return math.fsum(known.scores[own] for known, own in zip(self._known, graph, strict=True))

    def _rounded_score(self, graph: list[int]) -> int:
        return round(self._score(graph) / self.position.tolerance)

    def _grown(self, places: list[float]) -> list[int]:
        """Each node's best known parents among those before it, changed while that gains."""
        graph, earlier = [0] * len(places), 0
        for node in sorted(self.nodes, key=places.__getitem__):
            parents = self._known[node].best_among(earlier)
            while change := next(
                (1 << rank for rank in self._better_sets(node, parents) if earlier >> rank & 1), 0
            ):
                parents ^= change
            graph[node], earlier = parents, earlier | self.bits[node]
        return graph

    def _crossed(self, present: list[int], found: list[int]) -> list[int]:
        """The present graph, with each region of the other that gains and closes no cycle."""
        changed = sum(bit for bit, a, b in zip(self.bits, present, found, strict=True) if a != b)
        regions: list[int] = []
        for node in self._members(changed):
            region = self.bits[node] | (present[node] ^ found[node]) & changed
            touching = sum(other for other in regions if other & region)
            regions = [other for other in regions if not other & region] + [region | touching]
        for nodes in map(self._members, regions):
            gain = sum(
                self._known[v].scores[found[v]] - self._known[v].scores[present[v]] for v in nodes
            )
            if gain > len(found) * self.position.tolerance:
                mixed = [found[v] if v in nodes else own for v, own in enumerate(present)]
                present = mixed if self._is_acyclic(mixed) else present
        return present

    def _is_acyclic(self, graph: list[int]) -> bool:
        left, waiting = (1 << len(graph)) - 1, self.nodes
        while roots := sum(self.bits[node] for node in waiting if not graph[node] & left):
            left ^= roots
            waiting = [node for node in waiting if self.bits[node] & left]
        return not left
