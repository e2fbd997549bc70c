"""The dynamic Bayesian network: how one is written, and the questions that it answers."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ...core.aliases import Label, Names, Seed
from ...core.arrays import as_weights
from ...core.checks import as_count, as_generator
from ...core.errors import PGMError
from ...core.evidence import Evidence
from ...core.graphs.graph import MixedGraph
from ...core.graphs.text import Structure
from ...core.labelled import by_name, check_ordered
from ...core.messages import say, tr
from ...core.variable import Domain
from ...inference.dynamic.passes import Progress
from ..approximate.sampled import draws_frame
from ..bayes_net import BayesNet
from ..definitions.equation import Equation
from ..directed import NodeNumbers, declare_variables, states_by_name
from ..family import Family
from ..notes import Notes
from .compiled import Compiled, ExpectedCounts
from .lags import at_step, lagged, parse_template
from .results import History, Timeline
from .rows import StepRows, index_after, listed_findings, no_findings, read_rows
from .template import Template, start_family
from .tracker import Tracker
from .unrolling import drawn, unrolled

if TYPE_CHECKING:
    import pandas as pd


class DynamicNet(Template):
    """An immutable dynamic Bayesian network: one step's graph, with tables that all steps share.

    See Murphy, "Dynamic Bayesian networks: representation, inference and learning", 2002.

    Args:
        structure: Text such as "Rain[t-1] -> Rain -> Umbrella", or a list of edges and lone names.
            `Rain[t-2]` is Rain two steps back.
        states: The states of each node. Those left out are yes and no.
        cpts: The table of each node, as for a BayesNet, with its lagged parents among the others
            in edge order. An Equation puts one in backticks.
        start: The tables of the first steps, where a node's lagged parents do not all exist yet.
            Each has the parents that do. The key "Rain" is for step 0. A node with several lags
            also has one for each but the longest, such as ("Rain", 1). A table serves until the
            next begins. A node in `cpts` needs all of its own; None leaves one uniform.
        static: The nodes that keep one state through all steps. Their parents are static too.
        hidden: The nodes that cannot be measured.

    Example:
        >>> import pgm_widgets as pw
        >>> dbn = pw.DynamicNet(
        ...     "Rain[t-1] -> Rain -> Umbrella",
        ...     cpts={"Rain": [[0.7, 0.3], [0.3, 0.7]], "Umbrella": [[0.9, 0.1], [0.2, 0.8]]},
        ...     start={"Rain": [0.5, 0.5]},
        ... )
        >>> dbn.filter({"Umbrella": ["yes", "yes"]})["Rain"]["yes"].round(3).tolist()
        [0.818, 0.883]
    """

    kind = "dynamic_net"

    def __init__(
        self,
        structure: Structure = (),
        states: Mapping[Any, Iterable[Label]] | None = None,
        cpts: "Mapping[Any, NodeNumbers] | None" = None,
        *,
        start: "Mapping[Any, NodeNumbers | None] | None" = None,
        static: Names = (),
        hidden: Names = (),
    ) -> None:
        parents = parse_template(structure)
        domain = declare_variables(parents, states)
        tables = {domain[n].name: t for n, t in by_name(cpts, "cpts", "[0.2, 0.8]").items()}
        if any(len(parents[n]) > 1 and not isinstance(t, Equation) for n, t in tables.items()):
            check_ordered(structure, tr("Edges, which order the axes of a table,"))
        variables, stated = {v.name: v for v in domain}, states_by_name(states)
        arcs = [(p, child) for child, own in parents.items() for p, lag in own if not lag]
        for name in MixedGraph(parents, arcs).order:
            if isinstance(equation := tables.get(name), Equation) and name not in stated:
                known = [lagged(variables[parent], lag) for parent, lag in parents[name]]
                variables[name] = equation.variable_for(known, variables[name])
        self._check_domain(Domain(variables.values()))
        families = {
            name: Family.of(
                variables[name], [lagged(variables[p], k) for p, k in own], tables.get(name)
            )
            for name, own in parents.items()
        }
        first = []
        starts = start if isinstance(start, Mapping) else by_name(start, "start", "[0.5, 0.5]")
        for key, table in starts.items():
            node, step = key if isinstance(key, tuple) and len(key) == 2 else (key, 0)
            first.append(start_family(families[domain[node].name], step, table))
        self._assemble(families.values(), first, static)
        self._notes = Notes(roles=dict.fromkeys(self.names(hidden), ("hidden",)))

    @cached_property
    def compiled(self) -> Compiled:
        """The plans of its steps, which later questions reuse. Too wide a step is refused here."""
        return Compiled(self)

    def uncompiled(self) -> Self:
        model = super().uncompiled()
        vars(model).pop("compiled", None)
        return model

    def filter(self, rows: StepRows, *, time: str | None = None) -> Timeline:
        """Every node's distribution at each step, given the rows up to and including that step.

        Args:
            rows: One row a step: a list of dicts, a dict of lists, or any frame or file that
                `read_table` takes. A cell is a state, a `Likelihood`, a `OneOf` or a gap. Each
                column must be a node. A finding on a static node is known from step 0.
            time: The column that numbers the steps, with whole numbers, periods or dates. Rows
                are then sorted, a missing step is a gap, and a repeated one is an error.

        Raises:
            ImpossibleEvidence: The rows have probability zero. `fields["step"]` says from where.
            TooLarge: One step is too wide, or the answer too long to hold.

        Example:
            >>> import pgm_widgets as pw
            >>> rows = [{"Umbrella": "yes"}, {}, {"Umbrella": "no"}]
            >>> pw.examples.umbrella().filter(rows)["Rain"]["yes"].round(3).tolist()
            [0.818, 0.627, 0.133]
        """
        compiled, series = self.compiled, read_rows(self, rows, time)
        values, end = compiled.filtered(series, Progress(), series.findings)
        title = tr("Filtered, given the steps so far")
        return Timeline(self._domain, values, series.index, series.time, title, end.log_total)

    def posterior(self, rows: StepRows, *, time: str | None = None) -> Timeline:
        """Every node's distribution at each step, given all the rows. This is smoothing.

        Args:
            rows: One row a step, as for `filter`.
            time: The column that numbers the steps, as for `filter`.

        Example:
            >>> import pgm_widgets as pw
            >>> rain = pw.examples.umbrella().posterior({"Umbrella": ["yes", "yes"]})["Rain"]
            >>> round(rain[0, "yes"], 3)
            0.883
        """
        compiled, series = self.compiled, read_rows(self, rows, time)
        values, total = compiled.smoothed(series)
        title = tr("Smoothed, given all steps")
        return Timeline(self._domain, values, series.index, series.time, title, total)

    def forecast(
        self, steps: int, given: StepRows | None = None, *, time: str | None = None
    ) -> Timeline:
        """Every node's distribution at each of the steps that follow some rows.

        Args:
            steps: How many steps ahead.
            given: The rows so far, as for `filter`. Without any, the forecast begins at step 0.
            time: The column that numbers the steps, as for `filter`.
        """
        count, compiled = as_count(steps, tr("The number of steps"), 0), self.compiled
        past = read_rows(self, given, time)
        end = compiled.advanced(past, Progress())
        ahead = no_findings(self, index_after(past.index, count))
        values = compiled.filtered(ahead, end, (past if end.steps else ahead).findings)[0]
        return Timeline(self._domain, values, ahead.index, past.time, tr("Forecast"), end.log_total)

    def decode(self, rows: StepRows, *, time: str | None = None) -> History:
        """The most probable history: a state for every node at every step, chosen together.

        Args:
            rows: One row a step, as for `filter`.
            time: The column that numbers the steps, as for `filter`.

        Example:
            >>> import pgm_widgets as pw
            >>> pw.examples.umbrella().decode({"Umbrella": ["yes", "yes", "no"]})["Rain"]
            ['yes', 'yes', 'no']
        """
        compiled, series = self.compiled, read_rows(self, rows, time)
        states, score = compiled.best(series)
        chance = min(score - compiled.advanced(series, Progress()).log_total, 0.0)
        return History(self._domain, states, series.index, series.time, chance)

    def log_likelihood(self, rows: StepRows, *, time: str | None = None) -> float:
        """The natural log of the probability of one sequence of rows.

        Args:
            rows: One row a step, as for `filter`.
            time: The column that numbers the steps, as for `filter`.
        """
        return self.compiled.advanced(read_rows(self, rows, time), Progress()).log_total

    def tracker(self) -> Tracker:
        """A filter that takes one row at a time, and keeps only what the next step needs.

        Example:
            >>> import pgm_widgets as pw
            >>> tracker = pw.examples.umbrella().tracker()
            >>> round(tracker.update({"Umbrella": "yes"})["Rain"]["yes"], 3)
            0.818
        """
        return Tracker(self, self.compiled)

    def expected_counts(
        self,
        sequences: Iterable[StepRows],
        weights: "ArrayLike | None" = None,
        *,
        time: str | None = None,
    ) -> ExpectedCounts:
        """How often each entry of each shared table is expected to have been used, as EM needs.

        Args:
            sequences: A list of sequences, each as the rows of `filter`.
            weights: A positive number for each: how many times it counts.
            time: The column that numbers the steps, as for `filter`.
        """
        if isinstance(sequences, str | Mapping) or hasattr(sequences, "columns"):
            raise PGMError(
                say(
                    "not_a_batch",
                    "This takes a list of sequences, but got a single one. Write [sequence].",
                )
            )
        compiled, every = self.compiled, [read_rows(self, rows, time) for rows in sequences]
        shares = np.ones(len(every)) if weights is None else as_weights(weights, tr("The weights"))
        if shares.shape != (len(every),) or not shares.all():
            raise PGMError(say("bad_weight", "Each sequence needs one positive weight."))
        return compiled.expected_counts(every, shares)

    def unroll(self, steps: int) -> BayesNet:
        """The Bayesian network of the first steps, with nodes named `Rain[0]`, `Rain[1]`...

        Static nodes keep their names. Ask it about separation, interventions and joint posteriors.

        Args:
            steps: How many steps.

        Example:
            >>> import pgm_widgets as pw
            >>> pw.examples.umbrella().unroll(3).separated("Rain[0]", "Rain[2]", ["Rain[1]"])
            True
        """
        return unrolled(self, as_count(steps, tr("The number of steps"), 1))

    def unrolled_evidence(self, rows: StepRows, *, time: str | None = None) -> Evidence:
        """Rows as evidence for the network that `unroll` gives.

        Args:
            rows: One row a step, as for `filter`.
            time: The column that numbers the steps, as for `filter`.
        """
        findings = listed_findings(self._domain, read_rows(self, rows, time).findings)
        return {n if n in self._static else at_step(n, step): f for n, step, f in findings}

    def sample(
        self,
        n: int,
        given: StepRows | None = None,
        *,
        seed: Seed = None,
        sequences: int | None = None,
        time: str | None = None,
    ) -> "pd.DataFrame":
        """A random history, as a pandas DataFrame of categoricals with one row a step.

        Args:
            n: How many steps.
            given: Rows for the first steps or for all, to draw from the posterior. This unrolls.
            seed: A whole number or a NumPy Generator, to repeat a run.
            sequences: How many independent histories. The frame then has two more columns,
                "sequence" and "step", which count from 0.
            time: The column of `given` that numbers its steps, as for `filter`.

        Example:
            >>> import pgm_widgets as pw
            >>> pw.examples.umbrella().sample(30, sequences=4, seed=1).shape
            (120, 4)
        """
        steps, rng = as_count(n, tr("The number of steps"), 0), as_generator(seed)
        count = 1 if sequences is None else as_count(sequences, tr("The number of sequences"), 0)
        for name in ("sequence", "step") if sequences is not None else ():
            self._check_unused(name)
        series = read_rows(self, given, time)
        if len(series.index) > steps:
            raise PGMError(
                say(
                    "too_few_steps",
                    "The rows given reach step {last:,}, so n must be at least {least:,}.",
                    last=len(series.index) - 1,
                    least=len(series.index),
                )
            )
        if evidence := self.unrolled_evidence(series):
            self.log_likelihood(series)  # An impossible row is refused by its step.
            wide = self.unroll(steps).sample(count, evidence, seed=rng)
            columns = (
                [name if name in self._static else at_step(name, step) for step in range(steps)]
                for name in self.variables
            )
            draws = np.array([np.transpose([wide[c].array.codes for c in own]) for own in columns])
            draws = draws.reshape(len(self.variables), -1)
        else:
            draws = drawn(self, steps, count, rng)
        frame = draws_frame(self._domain, draws)
        if sequences is not None:
            frame.insert(0, "step", np.tile(np.arange(steps), count))
            frame.insert(0, "sequence", np.arange(count).repeat(steps))
        return frame
