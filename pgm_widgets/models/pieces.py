"""A wide node as a chain of small tables, which is known as divorcing its parents.

An OR of 50 parents has 2**50 rows, but it is also an OR of two, joined by OR to the third, and so
on. Each partial result is a helper variable with a small table. Helpers are numbered after a
model's own variables, and only the engine sees them.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..core.arrays import MAX_TABLE_CELLS, Floats, Ints, frozen
from ..core.errors import TooLarge
from ..core.factors import FactorGraph, Scope
from ..core.messages import say
from ..core.variable import Variable

MOST_EAGER_CELLS = 2**16
"""A rule's table of up to this many cells is compiled at once, and is never split."""
MAX_MODEL_CELLS = 2**26


class Piece(NamedTuple):
    """One table of a split node, with the axes (*inputs, result).

    The node's parents are numbered from 0, and the results of its pieces follow in order. The last
    piece's result is the node itself.
    """

    inputs: Scope
    table: Floats


class Chain:
    """The pieces of one node, as they are made."""

    def __init__(self, parents: Sequence[Variable], child: Variable) -> None:
        self.pieces: list[Piece] = []
        self._first, self._name, self._cells = len(parents), child.name, 0

    def reserve(self, shape: Iterable[int]) -> None:
        """Count a table before it is made, and refuse one that passes the limit."""
        self._cells += math.prod(shape)
        if self._cells > MAX_TABLE_CELLS:
            raise TooLarge(
                say(
                    "split_too_large",
                    "Even in pairs, {node} would need over {limit:,} cells, since its partial "
                    "results take too many values. Use small whole numbers as weights, or gather "
                    "some of its parents under a new node.",
                    node=self._name,
                    limit=MAX_TABLE_CELLS,
                )
            )

    def add(self, inputs: Iterable[int], table: Floats) -> int:
        """Add a piece, and give the number of its result."""
        self.pieces.append(Piece(tuple(inputs), frozen(np.ascontiguousarray(table, float))))
        return self._first + len(self.pieces) - 1

    def add_function(self, inputs: Iterable[int], places: Ints, size: int) -> int:
        """Add a piece whose result is certain: one of `size` states for each row of inputs."""
        self.reserve([places.size, size])
        table = np.zeros((*places.shape, size))
        np.put_along_axis(table, places[..., None], 1, -1)
        return self.add(inputs, table)


def cell_count(parents: Sequence[Variable], child: Variable) -> int:
    """The size of the full table, or 0 if a variable is numeric."""
    return math.prod([len(each.states) for each in (*parents, child)])


def check_model_cells(cells: int) -> None:
    if cells > MAX_MODEL_CELLS:
        raise TooLarge(
            say(
                "tables_too_large",
                "This needs tables of over {limit:,} cells in all, which is the limit.",
                limit=MAX_MODEL_CELLS,
            )
        )


def joined(
    scopes: Sequence[Scope], nodes: Iterable[Floats | Sequence[Piece]]
) -> tuple[FactorGraph, Mapping[int, list[int]]]:
    """The directed graph of nodes that each have a table or pieces, and each piece's number."""
    every, tables = list(scopes), list[Floats]()
    helpers: list[Floats] = []
    numbers, cells = {}, 0
    for v, node in enumerate(nodes):
        if isinstance(node, np.ndarray):
            tables.append(node)
            continue
        check_model_cells(cells := cells + sum([piece.table.size for piece in node]))
        numbers[v] = results = [*range(len(every), len(every) + len(node) - 1), v]
        known = [*scopes[v][:-1], *results]
        pairs = zip(node, results, strict=True)
        *own, every[v] = [(*[known[at] for at in piece.inputs], to) for piece, to in pairs]
        every += own
        helpers += [piece.table for piece in node[:-1]]
        tables.append(node[-1].table)
    tables += helpers
    sizes = tuple([table.shape[-1] for table in tables])
    return FactorGraph(sizes, tuple(every), tuple(tables), True), numbers
