"""How well graphs fit one data set, and which edits would help most."""

from __future__ import annotations

from itertools import islice
from typing import Any

import numpy as np

from ...core.errors import PGMError, TooLarge
from ...core.graphs.graph import Edge
from ...core.messages import say, tr, tr_n
from ...data.dataset import reading_lines
from ...data.numeric import Numeric, with_numbers
from ...data.reading import Weights, as_dataset
from ...data.sources import TableSource
from ..counts import Splitter
from .completion import completed
from .constraints import Constraints, GraphSource, arc_matrix, graph_of
from .gaussian_scores import GaussianScores
from .moves import Move, SearchState
from .scores import FamilyScores, Score, ScoreName, Scores

MAX_VARIABLES = 3000


class Scorer:
    """Scores of graphs over a data set's variables. It remembers every family that it has seen.

    A graph is a model, graph text or a list of edges; variables that it leaves out count as lone
    nodes. Gaps are filled once, by draws, so that all graphs are judged on the same rows.

    Args:
        data: A path, a frame or a Dataset.
        score: "bic", "aic", "loglik" or "bdeu", in natural logs; higher is better.
        ess: BDeu's number of imaginary rows.
        weights: A column's name, or a number for each row: how many cases it stands for.
        numeric: What becomes of columns of measurements: "bins", or "gaussian" for numeric
            nodes that are linear in their parents. A list names the Gaussian columns.
        seed: Fixes the draws that fill gaps.

    Example:
        >>> import pgm_widgets as pw
        >>> scorer = pw.Scorer({"Rain": ["yes", "no"] * 10, "Wet": ["yes", "no"] * 10})
        >>> scorer.score("Rain -> Wet") > scorer.score("Rain; Wet")
        True
    """

    def __init__(
        self,
        data: TableSource,
        score: ScoreName = "bic",
        *,
        ess: float = 1.0,
        weights: Weights = None,
        numeric: Numeric = "bins",
        seed: int = 0,
    ) -> None:
        self.data = with_numbers(as_dataset(data, weights), numeric)
        if self.data.total < min(2, len(self.data)):
            raise PGMError(
                say(
                    "bad_weights",
                    "The weights add up to {total:.3g}, but a score takes them as numbers of "
                    "rows. Scale them to the size of the sample.",
                    total=self.data.total,
                )
            )
        if len(self.data.domain) > MAX_VARIABLES:
            raise TooLarge(
                say(
                    "too_many_variables",
                    "The data have {count:,} variables, and structure is learned for at most "
                    "{limit:,}. Choose some with read_table(..., columns=[...]).",
                    count=len(self.data.domain),
                    limit=MAX_VARIABLES,
                )
            )
        self.measure = Score.of(score, self.data.total, ess)
        self.families: Scores = (
            GaussianScores(self.data, self.measure)
            if self.data.numbers
            else FamilyScores(Splitter.shared(completed(self.data, seed)), self.measure)
        )

    def score(self, graph: GraphSource) -> float:
        """A graph's score, in natural logs. Higher is better.

        Args:
            graph: A model, graph text or a list of edges.
        """
        return sum(self.family_scores(graph).values())

    def family_scores(self, graph: GraphSource) -> dict[str, float]:
        """Each variable's share of the score.

        Args:
            graph: A model, graph text or a list of edges.
        """
        arcs = arc_matrix(self.data.domain, graph)
        graph_of(self.data.domain, arcs).check_acyclic()
        return {
            name: self.families.local(child, tuple(np.flatnonzero(arcs[:, child]).tolist()))
            for child, name in enumerate(self.data.variables)
        }

    def edge_strengths(self, graph: GraphSource) -> dict[Edge, float]:
        """What the score would lose without each edge, strongest first.

        Below zero, the graph scores better without the edge. Under "loglik", a strength over the
        number of rows is the mutual information of the ends, given the child's other parents.

        Args:
            graph: A model, graph text or a list of edges.

        Example:
            >>> import pgm_widgets as pw
            >>> scorer = pw.Scorer({"Rain": ["yes", "no"] * 10, "Wet": ["yes", "no"] * 10})
            >>> round(scorer.edge_strengths("Rain -> Wet")["Rain", "Wet"], 2)
            12.37
        """
        whole, names, strengths = self.family_scores(graph), self.data.variables, {}
        for child, column in enumerate(arc_matrix(self.data.domain, graph).T):
            parents = np.flatnonzero(column).tolist()
            for parent in parents:
                rest = self.families.local(child, tuple(p for p in parents if p != parent))
                strengths[names[parent], names[child]] = whole[names[child]] - rest
        return dict(sorted(strengths.items(), key=lambda item: -item[1]))

    def best_moves(self, graph: GraphSource, count: int = 5, **constraints: Any) -> list[Move]:
        """The best legal edits, best first. At a local optimum, none has a gain above zero.

        Args:
            graph: A model, graph text or a list of edges.
            count: The most edits to return.
            **constraints: `required`, `forbidden`, `tiers` and `max_parents`, as in
                `learn_structure`.
        """
        domain = self.data.domain
        arcs = arc_matrix(domain, graph)
        graph_of(domain, arcs).check_acyclic()
        position = SearchState(self.families, Constraints.of(domain, **constraints), arcs)
        return [position.described(e, position.score) for e in islice(position.ranked(), count)]

    def __repr__(self) -> str:
        rows = tr_n("{count:,} row", "{count:,} rows", len(self.data))
        head = tr("<Scorer: {score} on {rows}>", score=self.measure.title, rows=rows)
        return "\n".join([head, *reading_lines(self.data)])
