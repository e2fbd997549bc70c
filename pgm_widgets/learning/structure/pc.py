"""PC-stable (Colombo and Maathuis): drop each edge whose ends some set of neighbours separates.

Each level tests against the neighbours as they stood when it began, and keeps the separating set
with the highest p-value, so the order of the columns does not matter. The test is G², with
degrees of freedom from the states that occur in each stratum, on the rows that have every
variable of the test.

Two kinds of test find independence that is not there, and so remove no edge: one whose given
variables leave too few rows to show the dependence at all, and one of a pair of tests in which two
near copies each explain the other's edge away.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, permutations
from typing import TypeAlias

import numpy as np

from ...analysis.independence.equivalence import orient_by_meek
from ...core.arrays import Bools, Floats
from ...core.factors import Scope
from ...core.graphs.graph import Edge, MixedGraph
from ...data.dataset import Dataset
from ..counts import Splitter
from ..independence.g_squared import g_squared, p_values
from ..independence.single import check_alpha
from .constraints import Constraints, graph_of
from .scores import MOST_CELLS

Pair: TypeAlias = frozenset[int]

BEYOND_CHANCE = 1e-4
"""Two chance dependences can explain each other away too, so only one this sure keeps its edge."""


def g_tests(splitter: Splitter, x: int, others: Sequence[int], given: Sequence[int]) -> Floats:
    """The p-value for "x is independent of y given these", for each y of `others`."""
    sizes = splitter.sizes[list(others)]
    starts = sizes.cumsum() - sizes
    counts = splitter.split((*given, x), others).reshape(-1, splitter.sizes[x], sizes.sum())
    return p_values(*g_squared(counts, starts))


class PC:
    """Run `thin` to its end, or as far as time allows, and then take the `pattern`."""

    def __init__(self, data: Dataset, constraints: Constraints, alpha: float) -> None:
        check_alpha(alpha)
        self.splitter, self.constraints, self.alpha = Splitter.shared(data), constraints, alpha
        self.names = data.variables
        self.order = self.splitter.order.variables
        self.joined: Bools = constraints.allowed | constraints.allowed.T
        self.untested: set[Pair] = set()
        """Pairs with a test that was left out, because its table was too large."""
        self.short_of_rows: set[Pair] = set()
        """Pairs with a test that was disregarded, because gaps left it too few rows."""
        self.stands_for: dict[Pair, set[int]] = {}
        """For an edge that stayed in place of another, the end that it could as well have."""
        self.separators: dict[Pair, tuple[float, Scope]] = {}
        self._passed: dict[Pair, dict[frozenset[int], tuple[float, Scope]]] = {}
        """The tests of this level that found independence."""

    def thin(self, max_given: int) -> Iterator[None]:
        """Remove edges, yielding after each batch of tests."""
        pinned = self.constraints.required | self.constraints.required.T
        for level in range(min(max_given + 1, len(self.names))):
            around = [[y for y in self.order if row[y]] for row in self.joined.tolist()]
            done: dict[int, set[int]] = {}
            for x in self.order:
                done[x] = set(around[x])
                testable = [y for y in around[x] if not pinned[x, y]]
                for given in combinations(around[x], level):
                    # A test that both ends would make is made by the first.
                    left = [y for y in testable if not (y in done and done[y].issuperset(given))]
                    if others := self._within_reach(x, left, given):
                        self._test(x, others, given)
                        yield
            self._restore_shared_edges()

    def _within_reach(self, x: int, others: list[int], given: tuple[int, ...]) -> list[int]:
        """Those whose table with x and the given is small enough to count."""
        sizes = self.splitter.data.domain.sizes
        room = MOST_CELLS // math.prod(sizes[v] for v in (x, *given))
        wanted = [y for y in others if y not in given]
        self.untested.update(frozenset((x, y)) for y in wanted if given and sizes[y] > room)
        return [y for y in wanted if sizes[y] <= room or not given]

    def _test(self, x: int, others: list[int], given: tuple[int, ...]) -> None:
        for y, p in zip(others, g_tests(self.splitter, x, others, given).tolist(), strict=True):
            pair = frozenset((x, y))
            if p <= self.alpha or not self.stands_for.get(pair, set()).isdisjoint(given):
                continue
            if self._lacks_rows(x, y, given):
                self.short_of_rows.add(pair)
                continue
            self._passed.setdefault(pair, {})[frozenset(given)] = p, given
            if p > self.separators.get(pair, (0.0,))[0] + 1e-9:
                self.separators[pair] = p, given
                self.joined[x, y] = self.joined[y, x] = False

    def _lacks_rows(self, x: int, y: int, given: Scope) -> bool:
        """Whether gaps in the given take most of the pair's rows, and its dependence with them."""
        if not any(self.splitter.data.gaps[v] for v in given):
            return False
        both = self.splitter.table((x, y))
        left = self.splitter.table((*given, x, y)).reshape(-1, *both.shape).sum(0, keepdims=True)
        return bool(2 * left.sum() < both.sum() and p_values(*g_squared(left, [0]))[0] > self.alpha)

    def _restore_shared_edges(self) -> None:
        """If x explains z -- y away and z explains x -- y away, the stronger edge must stay."""
        passed, self._passed = self._passed, {}
        ranks = self.splitter.order.ranks
        gone: set[Pair] = set()

        def weakest_first(pair: Pair) -> tuple[float, list[int]]:
            return -round(self.separators[pair][0], 9), sorted(-ranks[v] for v in pair)

        def rivals(pair: Pair, given: frozenset[int]) -> set[int]:
            return {
                z
                for x, y in permutations(pair)
                for z in given
                if (other := frozenset((z, y))) in gone and given - {z} | {x} in passed[other]
                if g_tests(self.splitter, x, [y], sorted(given - {z}))[0] < BEYOND_CHANCE
            }

        for pair in sorted(passed, key=weakest_first):
            found = {given: rivals(pair, given) for given in passed[pair]}
            if sound := [test for given, test in passed[pair].items() if not found[given]]:
                self.separators[pair] = max(sound, key=lambda test: round(test[0], 9))
                gone.add(pair)
            else:
                x, y = pair
                self.joined[x, y] = self.joined[y, x] = True
                self.stands_for.setdefault(pair, set()).update(*found.values())
                del self.separators[pair]

    def remaining(self, pairs: Iterable[Pair]) -> list[Edge]:
        """Those of these pairs that are still joined, by name."""
        ends = sorted(map(sorted, pairs))
        return [(self.names[a], self.names[b]) for a, b in ends if self.joined[a, b]]

    def unproven(self, max_given: int) -> list[Edge]:
        """The edges that stayed although not every set of neighbours was tried on them."""
        crowded = self.joined.sum(axis=0) - 1 > max_given
        pinned = self.constraints.required | self.constraints.required.T
        return [
            (self.names[a], self.names[b])
            for a, b in np.argwhere(np.triu(self.joined & ~pinned)).tolist()
            if crowded[a] or crowded[b] or frozenset((a, b)) in self.untested
        ]

    def _pairs(self, chosen: Bools) -> list[tuple[int, int]]:
        order = self.order
        return [(order[a], order[b]) for a, b in np.argwhere(chosen[np.ix_(order, order)]).tolist()]

    def _opens(self, pair: tuple[int, int], given: tuple[int, ...]) -> bool:
        """A true collider makes its parents dependent. A weak chain that a test missed does not."""
        others = self._within_reach(pair[0], [pair[1]], given)
        return bool(others and g_tests(self.splitter, pair[0], others, given)[0] <= self.alpha)

    def pattern(self) -> MixedGraph:
        """Direct what the constraints fix, then colliders from the surest down, then by Meek."""
        constraints, names = self.constraints, self.names
        arcs = constraints.required.copy()

        def direct(tails: Sequence[int], head: int) -> bool:
            below = graph_of(constraints.domain, arcs).descendants([names[head]])
            possible = all(constraints.allowed[t, head] and names[t] not in below for t in tails)
            arcs[list(tails), head] |= possible
            return possible

        for tail, head in self._pairs(self.joined & ~constraints.allowed.T):
            if not direct([tail], head):
                self.joined[tail, head] = self.joined[head, tail] = False
        colliders = []
        for middle in self.order:
            for pair in combinations([y for y in self.order if self.joined[middle, y]], 2):
                p, given = self.separators.get(frozenset(pair), (0.0, (middle,)))
                if middle not in given and self._opens(pair, (*given, middle)):
                    colliders.append((round(p, 9), pair, middle))
        for _, pair, middle in sorted(colliders, key=lambda collider: -collider[0]):
            direct(pair, middle)
        loose = self._pairs(self.joined & ~arcs & ~arcs.T)
        ranks = self.splitter.order.ranks
        links = [(names[a], names[b]) for a, b in loose if ranks[a] < ranks[b]]
        directed = [(names[a], names[b]) for a, b in self._pairs(arcs)]
        return orient_by_meek(MixedGraph([names[v] for v in self.order], directed, links))
