"""Names in time: `Rain[t-1]` is a parent one step back, and `Rain[3]` an unrolled node.

No node of a dynamic network may have a name of the first form, so a parent's name says exactly
which node it is and how far back.
"""

import re
from dataclasses import replace
from typing import NamedTuple

from ...core.checks import as_count
from ...core.errors import PGMError, TooLarge
from ...core.graphs.graph import MixedGraph
from ...core.graphs.text import Structure
from ...core.messages import say, tr
from ...core.variable import Variable
from ..directed import directed_graph
from ..family import Family

MAX_LAG = 1000

_IN_TIME = re.compile(r"(.+)\[\s*t\s*(?:([-+−])\s*(\d{1,18})\s*)?\]", re.DOTALL)
_LOOKALIKE = re.compile(r"(.+?)[\s_]*[\[(（]\s*[tT]?\s*[-+−]\s*\w+\s*[\])）]")


class LaggedEdge(NamedTuple):
    """An arrow from `parent`, `lag` steps back, to `child`."""

    parent: str
    child: str
    lag: int


def split_lag(name: str) -> tuple[str, int]:
    """The node and the lag that a parent's name stands for: ("Rain", 1) for "Rain[t-1]"."""
    if not (found := _IN_TIME.fullmatch(name)):
        return name, 0
    return found[1], int(found[3] or 0) * (-1 if found[2] == "+" else 1)


def lagged_name(name: str, lag: int) -> str:
    """What a node is called as a parent `lag` steps back."""
    return f"{name}[t-{lag}]" if lag else name


def lagged(variable: Variable, lag: int) -> Variable:
    """A node's variable as a parent `lag` steps back."""
    return replace(variable, name=lagged_name(variable.name, lag)) if lag else variable


def at_step(name: str, step: int) -> str:
    """What a node in time is called at one step of the unrolled network."""
    return f"{name}[{step}]"


def split_step(name: str) -> tuple[str, int] | None:
    """The node and the step of a name that `at_step` gave."""
    found = re.fullmatch(r"(.+)\[(0|[1-9][0-9]{0,17})\]", name, re.DOTALL)
    return (found[1], int(found[2])) if found else None


def lags_of(family: Family) -> list[int]:
    """Each parent's lag, in edge order."""
    return [split_lag(name)[1] for name in family.parent_names]


def first_step(family: Family) -> int:
    """The first step at which all of a table's parents exist."""
    return max(lags_of(family), default=0)


def checked_lag(lag: object) -> int:
    count = as_count(lag, tr("A lag"), 0)
    if count > MAX_LAG:
        raise TooLarge(
            say(
                "lag_too_long",
                "A lag of {lag:,} steps is too long; the limit is {limit:,}.",
                lag=count,
                limit=MAX_LAG,
            )
        )
    return count


def check_node_name(name: str) -> None:
    if _IN_TIME.fullmatch(name):
        raise PGMError(
            say(
                "name_in_time",
                "A node cannot be called {name!r}, which stands for another node at some step.",
                name=name,
            )
        )


def parse_template(structure: Structure) -> dict[str, list[tuple[str, int]]]:
    """Each node of graph text, with its parents and their lags in edge order."""
    graph: MixedGraph = directed_graph(structure)
    if graph.hidden:
        raise PGMError(
            say(
                "bidirected_edge",
                "{edge}: in a DynamicNet, draw a hidden common cause as a node of its own.",
                edge=graph.hidden[0],
            )
        )
    meant = {name: split_lag(name) for name in graph.nodes}
    meant = {n: (node if n == node else node.rstrip(), lag) for n, (node, lag) in meant.items()}
    parents: dict[str, list[tuple[str, int]]] = {node: [] for node, _ in meant.values()}
    for name, (node, lag) in meant.items():
        alike = _LOOKALIKE.fullmatch(node)
        if lag < 0 or (lag and graph.parents[name]) or (alike and alike[1] in parents):
            raise PGMError(
                say(
                    "bad_lag",
                    "Cannot read {name!r} here. An arrow ends in the present step, and starts "
                    "there or earlier, as in {example}.",
                    name=name,
                    example="Rain[t-1] -> Rain",  # verbatim
                )
            )
        checked_lag(lag)
    for parent, child in graph.arcs:
        if meant[parent] not in (own := parents[meant[child][0]]):
            own.append(meant[parent])
    return parents
