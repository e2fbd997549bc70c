"""Turning many edges at once, where no single edit can gain.

A climb directs its early edges by chance, since both ways score alike, and later edges then patch
the mistake. Given an order of the nodes, though, each node can simply take the best subset of its
earlier neighbours as parents (Teyssier and Koller). So keep the neighbours that the climb found,
score every subset of them, and move nodes through the order while that gains.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import NamedTuple, TypeAlias

import numpy as np

from ...core.arrays import Bools, Floats
from .moves import SearchState

MOST_CELLS = 2**16
IDLE_SWEEPS = 8
FRESH_PLACES = 64
"""Shared among the nodes, this is how many other orders are tried."""


class Choices(NamedTuple):
    """A node's possible parents. In a subset's number, the last candidate is the lowest bit."""

    bits: dict[int, int]
    scores: Floats
    best_within: list[float]
    fixed: tuple[int, ...]
    """The parents that it must keep: those required, or all if they are too many to weigh."""

    def parents(self, earlier: int, tolerance: float) -> list[int]:
        subset, enough = 0, self.best_within[earlier] - tolerance
        while self.scores.item(subset) < enough:
            subset = (subset - earlier) & earlier  # The next subset of the earlier ones.
        return [*self.fixed, *(node for node, bit in self.bits.items() if subset & bit)]

    def unbeaten(self) -> Iterator[tuple[list[int], float]]:
        """Each set of parents that scores as well as all its parts, with its score."""
        for subset in np.flatnonzero(self.scores >= self.best_within).tolist():
            chosen = {node for node, bit in self.bits.items() if subset & bit}
            yield [*chosen.union(self.fixed)], self.scores.item(subset)


BestWithin: TypeAlias = Sequence[float] | Mapping[int, float]
"""By the bits of some candidates, a node's best score with parents among them."""
Tie: TypeAlias = tuple[int, int, bool, bool]
"""A neighbour's bit among the node's candidates and the node's among its own, and whether it
must stay before the node, or after."""


class Reorderer:
    def __init__(self, position: SearchState, seed: int) -> None:
        self.position, self.random = position, Random(int(seed)).random
        self.nodes = position.order.variables
        self._known: dict[tuple[int, tuple[int, ...]], Choices] = {}

    def better_graph(self) -> Bools | None:
        """A graph with a higher score and no new pair of neighbours, if one is found."""
        position, count = self.position, len(self.nodes)
        choices = [self.choices(node, around) for node, around in enumerate(self.neighbours())]
        bits, fixed = [each.bits for each in choices], [each.fixed for each in choices]
        best = [each.best_within for each in choices]
        depths = position.depths().astype(float).tolist()
        total, earlier = self.climbed(list(depths), bits, fixed, best, IDLE_SWEEPS)
        # Only the best order nearby is found, so a small graph also tries some from far away.
        for number in range(FRESH_PLACES // count):
            if total > position.score + count * position.tolerance:
                break
            places = self.fresh_places(fixed, depths, turned=not number)
            total, earlier = self.climbed(places, bits, fixed, best, IDLE_SWEEPS)
        if not total > position.score + count * position.tolerance:
            return None
        arcs = np.zeros_like(position.arcs)
        for node in self.nodes:
            arcs[choices[node].parents(earlier[node], position.tolerance / 2), node] = True
        return arcs

    def neighbours(self) -> list[list[int]]:
        """Each node's parents and children, in the data's order."""
        arcs = self.position.arcs
        around: list[list[int]] = [[] for _ in self.nodes]
        for node, other in np.argwhere((arcs | arcs.T)[:, self.nodes]).tolist():
            around[node].append(self.nodes[other])
        return around

    def climbed(
        self,
        places: list[float],
        bits: list[dict[int, int]],
        fixed: list[tuple[int, ...]],
        best: Sequence[BestWithin],
        idle_sweeps: int,
    ) -> tuple[float, list[int]]:
        """Change `places` until so many sweeps of moves gain nothing.

        It returns the order's score, and each node's earlier candidates in it.
        """
        around = [{*own, *kept} for own, kept in zip(bits, fixed, strict=True)]
        for node, others in enumerate(around):
            for other in others:
                around[other].add(node)
        ties = [
            {
                u: (bits[v].get(u, 0), bits[u].get(v, 0), u in fixed[v], v in fixed[u])
                for u in others
            }
            for v, others in enumerate(around)
        ]
        moving = [(v, list(around[v]), ties[v]) for v in self.nodes if around[v]]
        self._rank(places)
        earlier = [
            sum([b for u, b in own.items() if places[u] < places[v]]) for v, own in enumerate(bits)
        ]
        idle = 0
        while idle < idle_sweeps:
            gains = [self._move(*each, best, earlier, places) for each in moving]
            self._rank(places)
            idle = 0 if any(gains) else idle + 1
        return math.fsum(best[node][earlier[node]] for node in self.nodes), earlier

    def _rank(self, places: list[float]) -> None:
        for rank, node in enumerate(sorted(self.nodes, key=places.__getitem__)):
            places[node] = rank

    def fresh_places(
        self, fixed: list[tuple[int, ...]], depths: list[float], turned: bool
    ) -> list[float]:
        """The present order turned round, or a random one, with fixed parents still first."""
        places = [0.0] * len(depths)
        for node in sorted(self.nodes, key=depths.__getitem__):
            wanted = self.random() - turned * depths[node]
            after = (places[parent] + self.random() for parent in fixed[node])
            places[node] = max([wanted, *after])
        return places

    def _move(
        self,
        node: int,
        around: list[int],
        ties: dict[int, Tie],
        best: Sequence[BestWithin],
        earlier: list[int],
        places: list[float],
    ) -> bool:
        """Put a node in the best gap between its neighbours, or any as good. Did that gain?"""
        around.sort(key=places.__getitem__)
        own, here, mask, others, now = best[node], places[node], 0, 0.0, 0
        totals, masks = [mine := own[0]], [0]
        for other in around:
            bit, back, stays_before, stays_after = ties[other]
            if stays_after:
                break
            if bit:
                mine = own[mask := mask | bit]
            if back:
                theirs, scores = earlier[other] | back, best[other]
                others += scores[theirs ^ back] - scores[theirs]
            if stays_before:
                totals = [-math.inf] * len(totals)
            totals.append(mine + others)
            masks.append(mask)
            if places[other] < here:
                now += 1
        enough = max(totals) - self.position.tolerance
        gaps = [at for at, total in enumerate(totals) if total >= enough]
        gap = gaps[int(self.random() * len(gaps))]
        low = places[around[gap - 1]] if gap else places[around[0]] - len(places)
        high = places[around[gap]] if gap < len(around) else low + len(places)
        place = low + (high - low) * self.random()
        if not low < place < high:
            return False
        places[node], earlier[node] = place, masks[gap]
        for other in around[gap:now] or around[now:gap]:
            earlier[other] ^= ties[other][1]
        return totals[now] < enough

    def choices(self, node: int, neighbours: list[int]) -> Choices:
        position = self.position
        constraints, families = position.constraints, position.families
        sizes = families.sizes
        parents = [other for other in neighbours if position.arcs[other, node]]
        children = [u for u in neighbours if u not in parents and constraints.allowed[u, node]]
        cells = sizes[node] * math.prod(sizes[parent] + 1 for parent in parents)
        if cells > MOST_CELLS:
            score = position.local[node]
            return Choices({}, np.array([score]), [score], tuple(parents))
        # A hub cannot weigh every subset, so only its strongest children may become its parents.
        for child in sorted(children, key=lambda u: round(position.gains.item(node, u), 4)):
            if cells * (sizes[child] + 1) <= MOST_CELLS:
                cells *= sizes[child] + 1
                parents.append(child)
        candidates = tuple(other for other in neighbours if other in parents)
        if (node, candidates) not in self._known:
            scores = families.subsets(node, candidates)
            self._known[node, candidates] = self._allowed(node, candidates, scores)
        return self._known[node, candidates]

    def _allowed(self, node: int, candidates: tuple[int, ...], scores: Floats) -> Choices:
        constraints = self.position.constraints
        bits = {other: 1 << at for at, other in enumerate(reversed(candidates))}
        required = [other for other in candidates if constraints.required[other, node]]
        if required or len(candidates) > constraints.max_parents:
            subsets = np.arange(len(scores))
            needed = sum(bits[other] for other in required)
            too_many = np.bitwise_count(subsets) > min(len(candidates), constraints.max_parents)
            scores[too_many | (subsets & needed != needed)] = -np.inf
        best = scores.copy()
        for bit in range(len(candidates)):
            halves = best.reshape(-1, 2, 1 << bit)
            np.maximum(halves[:, 0], halves[:, 1], out=halves[:, 1])
        return Choices(bits, scores, best.tolist(), tuple(required))
