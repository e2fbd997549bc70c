"""A graph under local search: what every single edit would gain, kept up to date.

A score is a sum over families, so an edit changes the gains of one child, or of two if it
reverses an edge. All the others stand.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...core.arrays import Bools, Ints
from ...core.graphs.graph import Edge
from ...core.messages import tr
from .constraints import Constraints, graph_of
from .scores import Scores

KINDS = ("add", "remove", "reverse")
ADD, REMOVE, REVERSE = range(3)
MOST_LOOKED_AHEAD = 4
"""More edits than this tie only among copies of a column, where looking ahead cannot help."""


class Move(NamedTuple):
    """One edit of parent -> child, what it gains, and the graph's score after it.

    `kind` is "add", "remove" or "reverse", or in a search "reorder", which edits several edges at
    once. Every kind is made by taking out the `removed` edges and putting in the `added` ones.
    """

    kind: str
    parent: str
    child: str
    gain: float
    score: float
    removed: tuple[Edge, ...]
    added: tuple[Edge, ...]

    def __str__(self) -> str:
        if self.kind == "add":
            return tr("add {parent} -> {child}", parent=self.parent, child=self.child)
        if self.kind == "remove":
            return tr("remove {parent} -> {child}", parent=self.parent, child=self.child)
        if self.kind == "reverse":
            return tr("reverse {parent} -> {child}", parent=self.parent, child=self.child)
        turned = sum(edge[::-1] in self.added for edge in self.removed)
        if len(self.added) > turned:
            return tr(
                "reorder: reverse {reversed}, remove {removed} and add {added} at once",
                reversed=turned,
                removed=len(self.removed) - turned,
                added=len(self.added) - turned,
            )
        return tr(
            "reorder: reverse {reversed} and remove {removed} at once",
            reversed=turned,
            removed=len(self.removed) - turned,
        )


class EdgeEdit(NamedTuple):
    """Adding, removing or reversing one edge, whose ends are given by their indices."""

    kind: int
    parent: int
    child: int
    gain: float


class SearchState:
    """`arcs[parent, child]` is the graph, and `gains[parent, child]` what toggling it is worth."""

    def __init__(self, families: Scores, constraints: Constraints, arcs: Bools) -> None:
        self.families, self.constraints, self.arcs = families, constraints, arcs.copy()
        count = len(arcs)
        self.gains, self.local = np.empty((count, count)), np.empty(count)
        self._open = np.empty((count, count), bool)
        for child in range(count):
            self._rescore(child)
        self._trace_paths()
        # Equal gains differ by rounding alone, and a look ahead or the data's order settles them.
        self.order = families.order
        self.tolerance = 1e-11 * (1 + abs(self.score))

    @property
    def score(self) -> float:
        return float(self.local.sum())

    def _rescore(self, child: int) -> None:
        parents = tuple(self.arcs[:, child].nonzero()[0].tolist())
        self.local[child], self.gains[:, child] = self.families.toggles(child, parents)
        has_room = len(parents) < self.constraints.max_parents
        self._open[:, child] = self.constraints.allowed[:, child] & has_room

    def _trace_paths(self) -> None:
        """`_above[node, other]`: a directed path leads from other down to node."""
        self._above = above = self.arcs.T.copy()
        waiting = self.arcs.sum(axis=0).tolist()
        children: list[list[int]] = [[] for _ in waiting]
        for parent, child in np.argwhere(self.arcs).tolist():
            children[parent].append(child)
        order = [node for node, count in enumerate(waiting) if not count]
        for node in order:
            for child in children[node]:
                above[child] |= above[node]
                waiting[child] -= 1
                if not waiting[child]:
                    order.append(child)

    def apply(self, edit: EdgeEdit) -> Move:
        kind, parent, child, gain = edit
        self.arcs[parent, child] = kind == ADD
        self._rescore(child)
        if kind == REVERSE:
            self.arcs[child, parent] = True
            self._rescore(parent)
        if kind == ADD:
            above = self._above[parent].copy()
            above[parent] = True
            self._above[self._above[:, child]] |= above
            self._above[child] |= above
        else:
            self._trace_paths()
        return self.described(edit, self.score - gain)

    def described(self, edit: EdgeEdit, before: float) -> Move:
        names = self.constraints.domain.names
        kind, parent, child, gain = edit
        edge = names[parent], names[child]
        removed, added = [((), (edge,)), ((edge,), ()), ((edge,), (edge[::-1],))][kind]
        return Move(KINDS[kind], *edge, gain, before + gain, removed, added)

    def ranked(self, barred: Bools | None = None) -> Iterator[EdgeEdit]:
        """The legal edits from the best down, leaving alone the pairs that are `barred`."""
        arcs, free = self.arcs, ~self.constraints.required
        legal = np.where(arcs, free, self._open & ~self._above)
        if barred is not None:
            legal &= ~barred
        toggles = np.where(legal, self.gains, -np.inf).ravel()
        tails, heads = (arcs & legal & self._open.T).nonzero()
        # Reversing an edge closes a cycle where another path joins its ends.
        alone = ~(arcs[tails] & self._above[heads]).any(axis=1)
        tails, heads = tails[alone], heads[alone]
        gains = np.concatenate([toggles, self.gains[tails, heads] + self.gains[heads, tails]])
        ranks = self.order.ranks
        while (best := gains.max()) > -np.inf:
            edits = []
            for at in (gains >= best - self.tolerance).nonzero()[0].tolist():
                if at < arcs.size:
                    parent, child = divmod(at, len(arcs))
                    kind = REMOVE if arcs[parent, child] else ADD
                else:
                    kind, turned = REVERSE, at - arcs.size
                    parent, child = int(tails[turned]), int(heads[turned])
                edits.append(EdgeEdit(kind, parent, child, float(gains[at])))
                gains[at] = -np.inf
            edits.sort(key=lambda edit: (edit.kind, ranks[edit.parent], ranks[edit.child]))
            if 1 < len(edits) <= MOST_LOOKED_AHEAD and best > self.tolerance:
                edits.sort(key=lambda edit: (edit.kind, -self._promise(edit)))
            yield from edits

    def _promise(self, edit: EdgeEdit) -> float:
        """The best gain from a further parent that a new edge makes more useful.

        Both directions of an edge often gain the same. This prefers the one into a collider.
        """
        kind, parent, child, _ = edit
        parents = sorted([parent, *self.arcs[:, child].nonzero()[0].tolist()])
        if kind != ADD or len(parents) >= self.constraints.max_parents:
            return 0.0
        gains = self.families.toggles(child, tuple(parents))[1]
        helped = gains > self.gains[:, child] + self.tolerance
        helped &= self._open[:, child] & ~self._above[:, child] & ~self.arcs[:, child]
        return round(float(gains[helped].max(initial=0)), 5)

    def depths(self) -> Ints:
        """How many ancestors each node has, which sorts parents before their children."""
        return np.asarray(self._above.sum(axis=1))

    def jump(self, arcs: Bools) -> Move:
        """Go to another graph in one move."""
        before, domain = self.score, self.constraints.domain
        removed = graph_of(domain, self.arcs & ~arcs).arcs
        added = graph_of(domain, arcs & ~self.arcs).arcs
        changed, self.arcs = np.flatnonzero((arcs != self.arcs).any(axis=0)), arcs
        for child in changed.tolist():
            self._rescore(child)
        self._trace_paths()
        parent, child_name = (removed or added)[0]
        return Move("reorder", parent, child_name, self.score - before, self.score, removed, added)
