"""A learned graph, with what is needed to judge it: its moves, and its doubtful directions."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...core.display import Tabular
from ...core.errors import PGMError, TooLarge
from ...core.graphs.graph import Edge, MixedGraph
from ...core.messages import say, tr, tr_later, tr_n
from ...data.dataset import Dataset, reading_lines
from ...data.numeric import binning_lines
from ...models.bayes_net import BayesNet
from ..parameters.fitting import Fit, fit
from ..parameters.preparation import network_of
from .constraints import Constraints
from .moves import Move
from .scorer import Scorer


@dataclass(frozen=True, repr=False, eq=False)
class Learned(Tabular):
    """What `learn_structure` returns: a graph, how it was found, and which directions are open.

    Attributes:
        method: The method's English title, such as "Hill climbing".
        scorer: The data and the score, with every family scored so far.
        constraints: What the graph had to obey.
        graph: The learned graph.
        reversible: The edges that an equivalent graph has the other way.
        undetermined: Those, and the edges with an end that the data cannot tell from another
            variable.
        start: The graph that the search began with.
        moves: The edits that lead from `start` to `graph`.
        interrupted: Whether this is only the best graph so far.
        prior: The pseudo-count with which `model` is fitted.
        options: The arguments with which `learn_structure` repeats the search on other rows.
        remarks: What the data and the method leave open.
        like: The starting model, whose notes the learned one keeps.
    """

    method: str
    scorer: Scorer
    constraints: Constraints
    graph: MixedGraph
    reversible: tuple[Edge, ...]
    undetermined: tuple[Edge, ...]
    start: MixedGraph
    moves: tuple[Move, ...]
    interrupted: bool
    prior: float
    options: Mapping[str, Any]
    remarks: tuple[str, ...] = ()
    like: BayesNet | None = None

    @property
    def data(self) -> Dataset:
        """The rows that the graph was learned from."""
        return self.scorer.data

    @property
    def edges(self) -> tuple[Edge, ...]:
        """The graph's edges, as (parent, child)."""
        return self.graph.arcs

    @cached_property
    def score(self) -> float:
        """The graph's score, in natural logs. Higher is better."""
        return self.moves[-1].score if self.moves else self.scorer.score(self.graph)

    @cached_property
    def fit(self) -> Fit:
        """The fitting of the tables, done when first asked for."""
        try:
            return self._fitted()
        except TooLarge as error:
            if self.data.numbers:
                raise
            advice = tr("A lower max_parents gives a network that EM can fit.")
            raise TooLarge(error.sentence.then(advice)) from None

    def _fitted(self) -> Fit:
        network = network_of(self.graph.parents, self.data.domain)
        if self.like is not None:
            # Every variable has a column here, so none is hidden.
            network = network.with_notes(**vars(self.like.notes)).with_roles(hidden=())
        return fit(network.with_notes(searched=self.options["method"]), self.data, self.prior)

    @property
    def model(self) -> BayesNet:
        """The network with its tables fitted, which is done when first asked for."""
        model: BayesNet = self.fit.model
        return model

    def edges_after(self, moves: int) -> tuple[Edge, ...]:
        """The graph after this many moves, for replay.

        Args:
            moves: From 0, for the starting graph, to the number of `moves`.
        """
        if not 0 <= moves <= len(self.moves):
            raise PGMError(
                say(
                    "no_such_move",
                    "The search made {count} moves, so there is no move {move}.",
                    count=len(self.moves),
                    move=moves,
                )
            )
        edges = dict.fromkeys(self.start.arcs)
        for move in self.moves[:moves]:
            edges = dict.fromkeys([*(e for e in edges if e not in move.removed), *move.added])
        return tuple(edges)

    def _caption(self) -> str:
        count, rows = len(self.edges), tr_n("{count:,} row", "{count:,} rows", len(self.data))
        fields: dict[str, Any] = {"method": self.method, "rows": rows}
        if self.interrupted:
            head = tr_n(
                "{method} on {rows}: {count} edge",
                "{method} on {rows}: {count} edges",
                count,
                **fields,
            )
            lines = [head, tr("Interrupted: this is the best so far.")]
        else:
            fields |= {"measure": self.scorer.measure.title, "score": self.score}
            lines = [
                tr_n(
                    "{method} on {rows}: {count} edge, {measure} {score:,.2f}",
                    "{method} on {rows}: {count} edges, {measure} {score:,.2f}",
                    count,
                    **fields,
                )
            ]
        if gaps := sum(self.data.gaps):
            lines.append(
                tr(
                    "Missing cells: {count:,}. Scores fill them by draws; tables come from EM.",
                    count=gaps,
                )
            )
        return "\n".join([*lines, *self.remarks, *reading_lines(self.data), *self._advice()])

    def _advice(self) -> Sequence[str]:
        return binning_lines(self.data)

    def _columns(self) -> Sequence[str]:
        return [tr_later("parent"), tr_later("child"), tr_later("direction")]

    def _rows(self) -> Iterable[Sequence[Any]]:
        loose = set(self.undetermined)
        return (
            (*edge, tr_later("undetermined") if edge in loose else tr_later("settled"))
            for edge in self.edges
        )
