"""`check_graph`: a test for each pair of variables that a graph leaves unjoined.

A variable is independent of all but its descendants, given its parents. Testing that pair by pair
keeps the tables small, and a failure points at the family that lacks an edge. Where a parent is
hidden, some other separating set takes the parents' place, if there is one.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice

import numpy as np

from ...analysis.graphs import GraphSource, adjacency, as_graph
from ...analysis.independence.separators import minimal_separators
from ...analysis.independence.statements import Statement
from ...core.aliases import Names
from ...core.arrays import Floats
from ...core.display import Tabular
from ...core.errors import PGMError, UnknownName, unknown_name
from ...core.graphs.graph import Edge, MixedGraph
from ...core.graphs.separation import reachable
from ...core.messages import listed, say, tr, tr_later, tr_n
from ...core.progress import Interruptible
from ...core.variable import Domain, as_labels
from ...data.dataset import hidden_hint
from ...data.numeric import Numeric
from ...data.reading import Weights
from ...data.sources import TableSource
from ...models.dynamic.network import DynamicNet
from ...models.model import Model
from .single import (
    VERDICTS,
    IndependenceTest,
    Verdict,
    assumptions,
    check_alpha,
    columns_for_tests,
    judged,
)
from .tester import Measured, Tester


@dataclass(frozen=True, repr=False, eq=False)
class GraphCheck(Tabular):
    """What `check_graph` returns. It is true only if every implied independence passed its test.

    Attributes:
        graph: The graph that was tested.
        tests: The failed tests, then the undecided, then the passed, each by rising p-value.
        untested: The implied independences for which no test could be made.
        alpha: The most chance that a true graph fails any test.
        remarks: What the tests assumed, why some were not made, and what the reader changed.
    """

    graph: MixedGraph
    tests: tuple[IndependenceTest, ...]
    untested: tuple[Statement, ...]
    alpha: float
    remarks: tuple[str, ...]

    @property
    def failed(self) -> tuple[IndependenceTest, ...]:
        """The tests that found a dependence which the graph rules out, surest first."""
        return tuple(test for test in self.tests if test.verdict == "failed")

    @property
    def undecided(self) -> tuple[IndependenceTest, ...]:
        """The tests that had too few rows to tell."""
        return tuple(test for test in self.tests if test.verdict == "undecided")

    @property
    def missing_edges(self) -> tuple[Edge, ...]:
        """Each pair that failed, surest first. A test does not say which way an edge points."""
        pairs: dict[frozenset[str], Edge] = {}
        for test in self.failed:
            pairs.setdefault(frozenset((test.first, test.second)), (test.first, test.second))
        return tuple(pairs.values())

    @property
    def verdict(self) -> Verdict:
        """One of "failed", "passed" and "undecided". With nothing to test, it is the last."""
        if self.failed:
            return "failed"
        return "undecided" if self.undecided or self.untested or not self.tests else "passed"

    def __bool__(self) -> bool:
        return self.verdict == "passed"

    def _headline(self) -> str:
        if self.failed:
            return tr_n(
                "The data contradict the graph: {count:,} test of {total:,} failed.",
                "The data contradict the graph: {count:,} tests of {total:,} failed.",
                len(self.failed),
                total=len(self.tests),
            )
        if self:
            return tr_n(
                "The data agree with the graph: its {count:,} test passed.",
                "The data agree with the graph: all {count:,} tests passed.",
                len(self.tests),
            )
        if self.tests or self.untested:
            return tr("No test failed, but the graph has not passed.")
        return tr("The graph implies no independence that these data could test.")

    @property
    def summary(self) -> list[str]:
        """The verdict in a sentence, followed by what limits it."""
        return [*self._outcome(), *self.remarks]

    def _outcome(self) -> list[str]:
        lines = [self._headline()]
        if self.undecided:
            lines.append(
                tr_n(
                    "{count:,} test of {total:,} had too few rows to tell.",
                    "{count:,} tests of {total:,} had too few rows to tell.",
                    len(self.undecided),
                    total=len(self.tests),
                )
            )
        if self.untested:
            lines.append(tr("Not tested: {tests}.", tests=listed(map(repr, self.untested), 3)))
        return lines

    def _caption(self) -> str:
        return "\n".join(self._outcome())

    def _footnotes(self) -> Sequence[str]:
        return self.remarks

    def _columns(self) -> Sequence[str]:
        names = [tr_later("first"), tr_later("second"), tr_later("given"), tr_later("rows")]
        return [*names, tr_later("p-value"), tr_later("adjusted"), tr_later("result")]

    def _rows(self) -> Iterable[Sequence[object]]:
        for test in self.tests:
            names = test.first, test.second, ", ".join(test.given)
            yield *names, test.rows, test.p_value, test.adjusted_p_value, VERDICTS[test.verdict]


def check_graph(
    graph: GraphSource,
    data: TableSource,
    *,
    alpha: float = 0.05,
    hidden: Names = (),
    weights: Weights = None,
    numeric: Numeric = "gaussian",
) -> GraphCheck:
    """Test the independences that a graph implies against data.

    Each pair with no edge is tested as by `independence_test`, and the p-values are corrected for
    the number of tests by the method of Holm (1979). A model's tables play no part.

    Args:
        graph: A model, graph text or a list of edges. A model's hidden and selected variables are
            honoured, and so are its bins.
        data: A path, a frame or a Dataset.
        alpha: The most chance that a true graph fails any test.
        hidden: Variables that were not observed, besides the model's own.
        weights: A column's name, or a whole number for each row: how many cases it stands for.
        numeric: What becomes of columns of measurements: "gaussian" keeps them as numbers, and
            "bins" cuts them. A list names the Gaussian columns.

    Returns:
        The `verdict`, the `tests`, and the pairs that failed as `missing_edges`.

    Example:
        >>> import pgm_widgets as pw
        >>> rows = pw.examples.sprinkler().sample(2000, seed=0)
        >>> pw.check_graph(pw.examples.sprinkler(), rows).verdict
        'passed'
        >>> pw.check_graph("Cloudy -> Sprinkler; Rain", rows).missing_edges[0]
        ('Cloudy', 'Rain')
    """
    check_alpha(alpha)
    if isinstance(graph, DynamicNet):
        raise PGMError(
            say("wrong_model", "The rows of a DynamicNet depend on each other, so no test holds.")
        )
    structure = as_graph(graph)
    for name in (unseen := as_labels(hidden)):
        if name not in structure.nodes:
            complaint = say("unknown_variable", "There is no variable {name!r}.", name=name)
            raise unknown_name(complaint, name, structure.nodes)
    model = graph if isinstance(graph, Model) else None
    selected = model.roles["selected"] if model else ()
    unseen += (*model.hidden, *selected) if model else structure.hidden
    names = [name for name in structure.nodes if name not in (*unseen, *structure.hidden)]
    if not names:
        return GraphCheck(structure, (), (), alpha, ())
    stated = [v for v in model.domain if v.is_numeric or v.cuts or v.numbers] if model else []
    try:
        table = columns_for_tests(data, names, weights, numeric, stated)
    except UnknownName as error:
        if error.code != "unknown_column" or error.fields.get("name") not in names:
            raise
        raise UnknownName(error.sentence.then(hidden_hint(error.fields["name"]))) from None
    seen = Domain(v for v in table.domain if v.name not in table.hidden)
    wanted = sorted(_implied(structure, seen, selected), key=lambda each: each[2:])
    made, reasons = _measured(Tester(table), wanted)
    untested = tuple(Statement(s[:1], s[1:2], s[2:]) for s in wanted if s not in made)
    # What the given variables fix is independent of everything, which says nothing of the graph.
    if idle := [s for s, found in made.items() if found.fixed and found.can_tell(alpha)]:
        fixed = dict.fromkeys(name for asked in idle for name in made.pop(asked).fixed)
        reasons += (
            say(
                "fixed_by_given",
                "Tests in which the given variables fix {variables:or} could not fail, and were "
                "left out.",
                variables=list(fixed),
            ),
        )
    adjusted = holm(np.array([found.p_value for found in made.values()])).tolist()
    tests = [
        judged(asked, found, p, alpha, len(made))
        for (asked, found), p in zip(made.items(), adjusted, strict=True)
    ]
    order = ["failed", "undecided", "passed"]
    tests.sort(key=lambda test: (order.index(test.verdict), test.p_value, -test.statistic))
    given = {name for test in tests for name in test.given}
    return GraphCheck(structure, tuple(tests), untested, alpha, reasons + assumptions(table, given))


def holm(p_values: Floats) -> Floats:
    """For each test, the least level of the whole family at which it fails."""
    order = p_values.argsort()
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def _measured(
    tester: Tester, wanted: Sequence[tuple[str, ...]]
) -> tuple[dict[tuple[str, ...], Measured], tuple[str, ...]]:
    """The tests that could be made, and each kind of reason why others were not."""
    made = {}
    reasons: dict[str, str] = {}
    with Interruptible(tr("Testing the graph"), len(wanted)) as bar:
        for names in wanted:
            x, y, *given = map(tester.data.domain.indices.__getitem__, names)
            try:
                made[names] = tester.measure(x, y, tuple(given))
            except PGMError as error:
                reasons.setdefault(error.code, str(error))
            bar.update()
    stopped = [tr("Interrupted: some tests were not made.")] if bar.interrupted else []
    return made, (*reasons.values(), *stopped)


def _implied(
    graph: MixedGraph, seen: Domain, selected: Collection[str]
) -> Iterator[tuple[str, ...]]:
    """Each pair that observed variables can separate, followed by those variables.

    Choosing cases by a variable need not fix its state, so it opens colliders and blocks nothing.
    """
    unseen, joined = set(graph.nodes) - set(seen.names), adjacency(graph)
    boundaries, tied = {}, {}
    for name in seen.names:
        boundary = {*graph.parents[name], *graph.neighbours[name]} - unseen
        boundaries[name] = tuple(sorted(boundary, key=seen.index))
        tied[name] = reachable(graph, [name], boundary, selected)

    def cost(test: tuple[str, ...]) -> tuple[bool, int]:
        """A number's regression on its own parents is exact, and a small table has more power."""
        return not seen[test[0]].is_numeric, math.prod(len(seen[v].states) or 2 for v in test[2:])

    for pair in combinations(seen.names, 2):
        if pair[0] in joined[pair[1]]:
            continue
        sides = [pair, pair[::-1]]
        tests = [(x, y, *boundaries[x]) for x, y in sides if y not in tied[x]] or [
            (x, y, *sorted(cut, key=seen.index))
            for x, y in sides
            for cut in islice(minimal_separators(graph, [x], [y], (), selected, unseen), 1)
        ]
        # Equally good sets are both tested, or the order of the names would choose one.
        least = min(map(cost, tests), default=None)
        yield from {test[2:]: test for test in tests[::-1] if cost(test) == least}.values()
