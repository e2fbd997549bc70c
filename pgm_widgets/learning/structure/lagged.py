"""Structure in time, by the usual search (Friedman, Murphy and Russell, 1998).

Each step is set beside the steps before it in its own sequence, in columns named like `Rain[t-1]`.
No edge may end in such a column, or in a static one. Every graph is scored on the same steps: those
that have all the lags behind them. Edges among static nodes have a search of their own, in which
each sequence counts once.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...core.aliases import Label, Names
from ...core.arrays import Bools, frozen
from ...core.checks import as_integer
from ...core.errors import PGMError
from ...core.graphs.graph import MixedGraph
from ...core.messages import say
from ...core.variable import as_labels
from ...data.dataset import Dataset
from ...data.numeric import Numeric
from ...data.panels import Panel, read_panel
from ...data.reading import Weights, read_table
from ...models.dynamic.lags import check_node_name, checked_lag, split_lag
from ...models.dynamic.network import DynamicNet
from ..parameters.dynamic import check_bins, template_of
from ..parameters.fitting import Fit, fit
from .completion import check_observed
from .constraints import Constraints, GraphSource, arc_matrix, graph_of
from .learned import Learned
from .scorer import Scorer


def check_search(method: str, data: object, numeric: Numeric) -> None:
    check_bins(numeric)
    if method not in ("order", "hc", "tabu"):
        raise PGMError(
            say(
                "conflicting_arguments",
                "Structure in time is learned by 'order', 'hc' or 'tabu', not by {method!r}.",
                method=method,
            )
        )
    if isinstance(data, Scorer):
        raise PGMError(
            say("conflicting_arguments", "A Scorer knows no steps. Pass the panel itself.")
        )


def with_lags(graph: Any) -> Any:
    """A DynamicNet as the graph of all its arrows, and any other graph as it is."""
    return graph.lagged_graph if isinstance(graph, DynamicNet) else graph


@dataclass(frozen=True, eq=False)
class Windows:
    """A panel, and as `data` the steps that a search scores, each beside its earlier steps."""

    panel: Panel
    data: Dataset
    static: tuple[str, ...]

    @classmethod
    def read(
        cls,
        source: Any,
        sequence: Label | None,
        time: Label | None,
        lags: int | Iterable[int] | None,
        static: Names,
        weights: Weights,
    ) -> "Windows":
        """From the arguments of `learn_structure`."""
        if not isinstance(lags, Iterable) or isinstance(lags, str):
            lags = range(1, checked_lag(1 if lags is None else lags) + 1)
        tried = sorted({checked_lag(as_integer(lag, "lags", 1)) for lag in lags})
        table, layout = read_panel(source, sequence, time, weights)
        rows = table if table.variables else read_table(table)
        for name in rows.variables:
            check_node_name(name)
        check_observed(rows)
        fixed = tuple(rows.domain[name].name for name in as_labels(static))
        panel, moving = Panel.of(rows, layout, fixed), [n for n in rows.variables if n not in fixed]
        longest = max(tried, default=0)
        is_seen = (panel.data.codes[list(map(rows.domain.index, moving))] >= 0).any(axis=0)
        scored = (layout.steps >= longest) & is_seen & (panel.data.row_weights > 0)
        if not scored.any():
            raise PGMError(
                say(
                    "too_few_steps",
                    "No sequence shows a variable in time at step {lag:,} or later, so there is "
                    "nothing to learn from. Use shorter lags, or longer sequences.",
                    lag=longest,
                )
            )
        every = panel.windows([(name, lag) for lag in tried for name in moving])
        shares = None if every.weights is None else every.weights[scored]
        return cls(panel, every.with_codes(np.compress(scored, every.codes, 1), shares), fixed)

    @property
    def in_time(self) -> list[str]:
        """The variables whose parents are searched for."""
        return [name for name in self.panel.data.variables if name not in self.static]

    def constrained(self, given: Constraints) -> Constraints:
        """The user's constraints, and those of time."""
        names = given.domain.names
        is_static = np.isin(names, self.static)
        possible = np.isin(names, self.in_time) | (given.required & np.outer(is_static, is_static))
        for parent, child in np.argwhere(given.required & ~possible)[:1]:
            raise PGMError(
                say(
                    "conflicting_constraints",
                    "The required edges include {parent} -> {child}, but no edge ends in an "
                    "earlier step, and a static node has only static parents.",
                    parent=names[parent],
                    child=names[child],
                )
            )
        earlier = names[len(self.panel.data.variables) :]
        tiers = (earlier, *given.tiers) if given.tiers else ()
        return replace(given, allowed=frozen(given.allowed & possible), tiers=tiers)

    def among_static(
        self, search: Callable[..., Learned], given: Constraints, start: GraphSource | None
    ) -> Learned | None:
        """What `search` finds among the static nodes, with one row for each sequence."""
        if len(names := [n for n in self.panel.data.variables if n in self.static]) < 2:
            return None
        data, firsts = self.panel.data, self.panel.layout.starts
        shares = None if data.weights is None else data.weights[firsts]
        rows = data.with_codes(data.codes[:, firsts], shares).aligned(
            [data.domain[n] for n in names]
        )
        places = list(map(given.domain.index, names))

        def among(arcs: Bools) -> MixedGraph:
            return graph_of(
                rows.domain, arcs[np.ix_(places, places)] & ~np.eye(len(names), dtype=bool)
            )

        return search(
            rows,
            required=among(given.required),
            forbidden=among(~given.allowed),
            start=among(arc_matrix(given.domain, start)),
            max_parents=given.max_parents,
        )

    def result(self, learned: Learned, static: Learned | None) -> "LearnedInTime":
        """The search's result, without unused lags and the scores of what was only given."""
        scores = learned.scorer.family_scores(learned.graph)
        given = sum(scores.values()) - sum(scores[name] for name in self.in_time)
        nodes = dict.fromkeys([*self.panel.data.variables, *(edge[0] for edge in learned.edges)])
        remarks = [*self.panel.remarks(self.static), *learned.remarks]
        changed: dict[str, Any] = {
            "graph": MixedGraph(nodes, learned.edges),
            "moves": tuple(move._replace(score=move.score - given) for move in learned.moves),
            "remarks": tuple(remarks),
            "like": None,
        }
        if static:
            # The moves replay only the search in time, so these edges are there from its start.
            changed |= {
                "graph": MixedGraph(nodes, dict.fromkeys([*static.edges, *learned.edges])),
                "start": MixedGraph(
                    learned.start.nodes, dict.fromkeys([*static.edges, *learned.start.arcs])
                ),
                "reversible": (*static.reversible, *learned.reversible),
                "undetermined": (*static.undetermined, *learned.undetermined),
                "interrupted": static.interrupted or learned.interrupted,
            }
        return LearnedInTime(**(vars(learned) | changed), windows=self)


@dataclass(frozen=True, repr=False, eq=False)
class LearnedInTime(Learned):
    """What `learn_structure` returns for a panel. Its `model` is a DynamicNet.

    Attributes:
        windows: The panel, to all of whose steps the tables are fitted.
    """

    windows: Windows = field(kw_only=True)

    @cached_property
    def score(self) -> float:
        """The score of the nodes in time, given the earlier steps and the static nodes."""
        scores = self.scorer.family_scores(self.graph)
        return sum(scores[name] for name in self.windows.in_time)

    @property
    def model(self) -> DynamicNet:  # type: ignore[override]
        """The network with its tables fitted, which is done when first asked for."""
        model: DynamicNet = self.fit.model
        return model

    def _advice(self) -> Sequence[str]:
        return ()  # Numbers in time have no alternative to bins.

    def _fitted(self) -> Fit:
        panel: Any = self.windows.panel
        parents = {n: list(map(split_lag, self.graph.parents[n])) for n in panel.data.variables}
        return fit(template_of(parents, panel.data.domain, self.windows.static), panel, self.prior)
