"""The base of every graphical model: immutable, and edited by making new ones.

A subclass supplies a graph and a product of tables. This class has what follows from those: the
questions about the graph, then the exact ones, the approximate ones, the notes and the edits.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, TypeAlias, cast

from ..core.aliases import Label, Names, Seed
from ..core.arrays import Floats, frozen
from ..core.assignment import Assignment
from ..core.errors import ImpossibleEvidence, PGMError, unknown_name
from ..core.evidence import Given, Target, check_evidence, evidence_items, is_certain, is_pairs
from ..core.factors import FactorGraph, Scope
from ..core.graphs.graph import Edge, MixedGraph, common_cause
from ..core.graphs.node_set import NodeSet
from ..core.graphs.separation import blanket, reachable
from ..core.graphs.trails import DEFAULT_TRAILS, Trails, find_trails
from ..core.labelled import by_name
from ..core.marginals import Marginals
from ..core.messages import say, tr, tr_n
from ..core.renderer import Bundle, renderer
from ..core.table import Table
from ..core.variable import (
    DEFAULT_STATES,
    Domain,
    Variable,
    as_label,
    as_labels,
    first_repeat,
    not_discrete,
    spelt_value,
)
from ..inference.exact.engine import Engine
from ..inference.exact.split_engine import SplitEngine
from .approximate import estimates
from .approximate.gibbs_steps import GibbsSteps
from .approximate.runs import GibbsRun, WeightedRun
from .approximate.variational import Approximation, MeanFieldApproximation
from .cases import CaseMethods
from .definitions.definition import Origin
from .findings import condition, explained, impossible, no_event, split_findings, weights_of
from .node_answers import AnswerType, NodeAnswers
from .notes import ROLES, DataColumn, Notes, as_roles

if TYPE_CHECKING:
    import pandas as pd

Conditioning: TypeAlias = Given | Names
"""Observed names, or evidence, in which soft findings open colliders and block nothing."""


ModelKind: TypeAlias = Literal[
    "bayes_net", "markov_net", "chain_graph", "decision_net", "dynamic_net"
]


class Model(CaseMethods):
    """What every network can do.

    Two models are equal when their variables, edges and tables are; notes do not count.
    """

    kind: ClassVar[ModelKind]
    """The model's tag in the native format."""

    _domain: Domain
    _graph: MixedGraph
    _notes = Notes()

    # The graph

    @property
    def domain(self) -> Domain:
        """The variables in order, each with its states."""
        return self._domain

    @property
    def graph(self) -> MixedGraph:
        """The arrows and undirected links."""
        return self._graph

    @property
    def separation_graph(self) -> MixedGraph:
        """The graph from which independence is read. In a DecisionNet it has more arrows."""
        return self._graph

    @property
    def variables(self) -> tuple[str, ...]:
        """The variables' names, in order."""
        return self._domain.names

    @property
    def edges(self) -> tuple[Edge, ...]:
        """Each arrow as (parent, child), then each undirected link."""
        return self._graph.arcs + self._graph.links

    def __contains__(self, name: object) -> bool:
        return name in self._domain

    def states(self, name: str) -> tuple[str, ...]:
        """A variable's states, in order.

        Args:
            name: The variable.
        """
        return self._domain[name].states

    def parents(self, name: str) -> tuple[str, ...]:
        """A variable's parents, in edge order.

        Args:
            name: The variable.
        """
        return tuple(self._graph.parents[self._domain[name].name])

    def children(self, name: str) -> tuple[str, ...]:
        """A variable's children.

        Args:
            name: The variable.
        """
        return tuple(self._graph.children[self._domain[name].name])

    def names(self, names: Names) -> tuple[str, ...]:
        """One name or several, checked against the model, without repeats.

        Args:
            names: A name or several.
        """
        known = self._domain.indices
        if type(names) is str and names in known:
            return (names,)
        labels = names if type(names) is list else as_labels(names)
        checked = [n if type(n) is str and n in known else self._name(n) for n in labels]
        return tuple(dict.fromkeys(checked))

    def _name(self, name: object) -> str:
        return self._domain[as_label(name)].name

    def conditioning(
        self, given: Conditioning, ends: Iterable[str] = ()
    ) -> tuple[set[str], set[str]]:
        """The variables that `given` observes, and those it has only soft evidence on.

        Args:
            given: Observed names, or evidence.
            ends: The ends of a question. Findings on them are left out, since it asks what such
                a finding would reach.
        """
        if not hasattr(given, "items") and not is_pairs(given):
            return set(() if given is None else self.names(given)).difference(ends), set()
        evidence = check_evidence(self._domain, cast(Given, given))
        others = set(evidence).difference(ends)
        observed = {name for name in others if is_certain(evidence[name])}
        return observed, others - observed

    def _graph_under(self, given: Conditioning) -> MixedGraph:
        return self.separation_graph

    def separated(self, first: Names, second: Names, given: Conditioning = None) -> bool:
        """Whether the graph guarantees that two variables, or two sets, are independent.

        Args:
            first: A name or several.
            second: A name or several.
            given: Observed names, or evidence. Findings on `first` and `second` are left out.
        """
        sources, targets = self.names(first), self.names(second)
        joined = reachable(
            self._graph_under(given), sources, *self.conditioning(given, sources + targets)
        )
        return joined.isdisjoint(targets)

    def separated_from(self, source: Names, given: Conditioning = None) -> set[str]:
        """Every unobserved variable that a finding on the source cannot move.

        Args:
            source: A name or several.
            given: Observed names, or evidence. Findings on the source are left out.
        """
        sources = self.names(source)
        observed, soft = self.conditioning(given, sources)
        joined = reachable(self._graph_under(given), sources, observed, soft)
        return set(self.variables).difference(joined, sources, observed)

    def trails(
        self,
        first: Names,
        second: Names,
        given: Conditioning = None,
        *,
        limit: int = DEFAULT_TRAILS,
    ) -> Trails:
        """The trails between two variables or sets, open ones first, each with its reason.

        Args:
            first: A name or several.
            second: A name or several.
            given: Observed names, or evidence. Findings on `first` and `second` are left out.
            limit: The most trails to list. The verdict covers them all.
        """
        ends = self.names(first), self.names(second)
        known = self.conditioning(given, sum(ends, ()))
        return find_trails(self._graph_under(given), *ends, *known, limit)

    def markov_blanket(self, name: str) -> NodeSet:
        """The smallest set that separates a variable from all the others.

        Args:
            name: The variable.
        """
        name = self._domain[name].name
        return NodeSet(
            blanket(self.separation_graph, name), tr("Markov blanket of {variable}", variable=name)
        )

    # Exact answers

    @cached_property
    def factors(self) -> FactorGraph:
        """The model as a product of tables."""
        raise NotImplementedError

    @cached_property
    def engine(self) -> Engine:
        """Exact inference on `factors`. It keeps its plans, so later questions are quicker."""
        return Engine(self.factors)

    @cached_property
    def table_engine(self) -> Engine:
        """An engine whose tables are `factors`, even where `engine` splits a wide node."""
        return Engine(self.factors) if isinstance(self.engine, SplitEngine) else self.engine

    def _inherit_engine(self, other: Model) -> None:
        """Reuse the plan of the model that this one was edited from, if it still fits."""
        if "engine" not in vars(other) or isinstance(other.engine, SplitEngine):
            return
        if (
            other.factors[:2] == self.factors[:2]
            and other.factors.directed == self.factors.directed
        ):
            self.engine = other.engine.with_tables(self.factors.tables)
        elif other.factors.sizes == self.factors.sizes:
            self.engine = Engine(self.factors, like=other.engine)

    def weights(self, given: Given) -> dict[int, int | Floats]:
        """Evidence in the engine's terms. A Target becomes the likelihood that meets it.

        Args:
            given: The evidence.
        """
        return weights_of(self, given)

    def query(self, variables: Names, given: Given = None) -> Table:
        """The posterior of one variable, or the joint posterior of several.

        Args:
            variables: A name or a list of names, which become the axes in that order.
            given: The evidence: for each variable a state or a number, a `Between`, a `OneOf`, a
                `Likelihood` or a `Target`.

        Raises:
            ImpossibleEvidence: The evidence has probability zero.
            TooLarge: Exact inference would pass its limit of memory or time.

        Example:
            >>> import pgm_widgets as pw
            >>> round(pw.examples.sprinkler().query("Rain", given={"Wet": "yes"})["yes"], 4)
            0.7079
        """
        indices = self._asked(variables, "query")
        if not indices:
            raise PGMError(
                say(
                    "no_variables",
                    "query needs at least one variable. For all of them, use marginals().",
                )
            )
        try:
            values = self.engine.joint(indices, weights_of(self, given))
        except ImpossibleEvidence as error:
            raise explained(self, error, given) from None
        axes = tuple([self._domain.variables[index] for index in indices])
        names = ", ".join([axis.name for axis in axes])
        return Table(axes, values, f"P({names}{condition(self._domain, given)})", error=0.0)

    def marginals(self, given: Given = None) -> Marginals:
        """Every variable's posterior, for about the cost of one.

        Args:
            given: The evidence, as for `query`.

        Example:
            >>> import pgm_widgets as pw
            >>> round(pw.examples.sprinkler().marginals({"Wet": "yes"})["Sprinkler"]["yes"], 4)
            0.4298
        """
        try:
            return Marginals(
                self._domain, self.engine.marginals(weights_of(self, given))[0], error=0.0
            )
        except ImpossibleEvidence as error:
            raise explained(self, error, given) from None

    def answer_type(self, name: str) -> AnswerType:
        """The type of a node's answer, which decides how its card is drawn.

        Args:
            name: The node.
        """
        return self.other_answer_types.get(name, "probabilities")

    @cached_property
    def other_answer_types(self) -> Mapping[str, AnswerType]:
        """The nodes whose answers are not probabilities, each with the type of its answer."""
        return dict.fromkeys(self._domain.numeric, "density")

    def answers(self, given: Given = None) -> NodeAnswers:
        """Every node's answer, as editors and pictures show them.

        Args:
            given: The evidence, as for `query`.
        """
        weights = weights_of(self, given)
        try:
            flat, log_total = self.engine.marginals(weights)
        except ImpossibleEvidence as error:
            raise explained(self, error, given) from None
        is_event = not any(isinstance(finding, Target) for _, finding in evidence_items(given))
        return NodeAnswers(
            Marginals(self._domain, frozen(flat), error=0.0),
            weights,
            log_total if is_event else None,
        )

    def log_partition(self, given: Given = None) -> float:
        """The natural log of Z: the tables' product, summed over the states the evidence allows.

        Args:
            given: Observed states and likelihoods. A `Target` is refused.
        """
        weights, targets = split_findings(self._domain, given)
        if targets:
            raise no_event()
        total = self.engine.log_total(weights)
        if total == -math.inf:
            raise impossible(self, given)
        return total

    def log_evidence(self, given: Given = None) -> float:
        """The natural log of the evidence's probability, or of its density where it has numbers.

        Args:
            given: Observed states and likelihoods. A `Target` is refused.
        """
        return self.log_partition(given) - self._log_normaliser

    @cached_property
    def _log_normaliser(self) -> float:
        return self.log_partition()

    def most_probable(self, variables: Names | None = None, given: Given = None) -> Assignment:
        """The most probable combination of states.

        Args:
            variables: Those to choose states for, with the rest summed out. By default, all.
            given: The evidence, as for `query`.

        Example:
            >>> import pgm_widgets as pw
            >>> dict(pw.examples.sprinkler().most_probable(["Rain", "Sprinkler"], {"Wet": "yes"}))
            {'Rain': 'yes', 'Sprinkler': 'no'}
        """
        every = self._domain.variables
        indices = (
            range(len(every)) if variables is None else self._asked(variables, "most_probable")
        )
        try:
            best, log_probability = self.engine.most_probable(tuple(indices), self.weights(given))
        except ImpossibleEvidence as error:
            raise explained(self, error, given) from None
        states = {every[v].name: every[v].states[at] for v, at in zip(indices, best, strict=True)}
        return Assignment(states, log_probability)

    def _asked(self, variables: Names, call: str) -> Scope:
        if isinstance(variables, str):
            return (self._domain.index(variables),)
        if isinstance(variables, Mapping):
            raise PGMError(
                say(
                    "evidence_as_variables",
                    "The first argument of {call} names the variables to ask about. Evidence goes "
                    "in `given`, as in {call}(..., given={{'Wet': 'yes'}}).",
                    call=call,
                )
            )
        return tuple(map(self._domain.index, self.names(variables)))

    # Samples and approximate answers

    def sample(self, n: int, given: Given = None, *, seed: Seed = None) -> pd.DataFrame:
        """Independent, exact draws, as a pandas DataFrame of categoricals.

        Args:
            n: How many rows to draw.
            given: Evidence, to draw from the posterior.
            seed: A whole number or a NumPy Generator, to repeat a run.

        Example:
            >>> import pgm_widgets as pw
            >>> pw.examples.sprinkler().sample(100, seed=1).shape
            (100, 4)
        """
        return estimates.sample(self, n, given, seed)

    def likelihood_weighting(
        self, given: Given = None, *, draws: int = 10_000, seed: Seed = None
    ) -> WeightedRun:
        """Estimate posteriors from independent draws, weighted by how well each fits.

        Args:
            given: The evidence.
            draws: How many draws to make.
            seed: A whole number or a NumPy Generator, to repeat a run.
        """
        return estimates.likelihood_weighting(self, given, draws, seed)

    def gibbs(
        self,
        given: Given = None,
        *,
        draws: int = 10_000,
        burn_in: int | None = None,
        chains: int | None = None,
        blocks: bool = True,
        seed: Seed = None,
    ) -> GibbsRun:
        """Estimate posteriors by Gibbs sampling.

        Args:
            given: The evidence.
            draws: How many draws to keep, counted over all chains.
            burn_in: The sweeps that each chain discards first.
            chains: How many chains to run.
            blocks: False redraws strictly one variable at a time, as textbooks do.
            seed: A whole number or a NumPy Generator, to repeat a run.
        """
        return estimates.gibbs(self, given, draws, burn_in, chains, blocks, seed)

    def gibbs_steps(
        self, given: Given = None, *, start: Mapping[Any, Any] | None = None, seed: Seed = None
    ) -> GibbsSteps:
        """One Gibbs chain to step through, a variable at a time.

        Args:
            given: The evidence.
            start: A state for each unobserved variable. By default, a possible one is drawn.
            seed: A whole number or a NumPy Generator, to repeat a run.
        """
        return estimates.gibbs_steps(self, given, start, seed)

    def loopy_belief(
        self,
        given: Given = None,
        *,
        damping: float | None = None,
        max_iterations: int = 500,
        tolerance: float = 1e-6,
    ) -> Approximation:
        """Approximate posteriors by message passing, which is exact where there is no loop.

        The beliefs are audited when first read, and refused if any is over 0.05 out.

        Args:
            given: The evidence.
            damping: The share of its old value that each message keeps, which calms oscillation.
                By default damping begins only if the messages have not settled soon.
            max_iterations: How many times at most to send every message.
            tolerance: The change below which the messages count as settled.
        """
        return estimates.loopy_belief(self, given, damping, max_iterations, tolerance)

    def mean_field(
        self, given: Given = None, *, max_iterations: int = 500, tolerance: float = 1e-6
    ) -> MeanFieldApproximation:
        """Approximate posteriors as if independent, with a lower bound on log Z.

        The beliefs are audited when first read, and refused if any is over 0.05 out.

        Args:
            given: The evidence.
            max_iterations: How many times at most to update every variable.
            tolerance: The change below which the beliefs count as settled.
        """
        return estimates.mean_field(self, given, max_iterations, tolerance)

    # Notes

    @property
    def notes(self) -> Notes:
        """What the model carries besides its mathematics: titles, comments, positions and roles."""
        return self._notes

    def with_notes(self, **changes: str | Mapping[str, Any]) -> Self:
        """The same model with other notes.

        Args:
            **changes: Any of `title` and `comment`, which are text, and `positions`, `labels`,
                `comments` and `roles`, which map names to values. Each replaces the whole note.
        """
        notes: dict[str, Any] = changes
        for key in sorted(notes.keys() - vars(self._notes)):
            raise unknown_name(
                say("unknown_note", "There is no note {name!r}.", name=key), key, vars(self._notes)
            )
        for key in notes.keys() & {"positions", "labels", "comments"}:
            convert = _as_point if key == "positions" else str
            values = by_name(notes[key], key, "...")
            notes[key] = {self._domain[name].name: convert(v) for name, v in values.items()}
        if "roles" in notes:
            given = by_name(notes["roles"], "roles", "['hidden']")
            roles = {self._domain[name].name: as_roles(name, each) for name, each in given.items()}
            notes["roles"] = {name: each for name, each in roles.items() if each}
        if "columns" in notes:
            columns = notes["columns"].items()
            notes["columns"] = {self._domain[n].name: DataColumn.of(c) for n, c in columns}
        for key in notes.keys() & {"title", "comment", "step_length", "searched"}:
            notes[key] = str(notes[key])
        model = copy(self)
        model._notes = replace(self._notes, **notes)
        return model

    @property
    def roles(self) -> dict[str, tuple[str, ...]]:
        """The variables that have each role: hidden, selected, adjusted, exposure and outcome."""
        marked = sorted(self._notes.roles.items(), key=lambda item: self._domain.index(item[0]))
        return {role: tuple(name for name, own in marked if role in own) for role in ROLES}

    @property
    def hidden(self) -> tuple[str, ...]:
        """The variables that cannot be measured."""
        return self.roles["hidden"]

    @property
    def bidirected(self) -> dict[str, Edge]:
        """Each hidden variable that stands for an edge `A <-> B`, with the edge's two ends."""
        return {
            name: (one, other)
            for name, roles in self._notes.roles.items()
            if roles == ("hidden",) and len(ends := self._graph.children[name]) == 2
            for one, other in (ends, ends[::-1])
            if name == common_cause(one, other) and not self._graph.parents[name]
        }

    def with_roles(self, **roles: Names) -> Self:
        """Say which variables have a role. Roles that are not named stay as they are.

        Args:
            **roles: One name or several for any of `hidden` (it cannot be measured), `selected`
                (cases were chosen by it), `adjusted` (the analysis conditions on it), `exposure`
                and `outcome`. An empty list takes the role from every variable.
        """
        by_variable: dict[str, list[str]] = {}
        for role, names in {**self.roles, **roles}.items():
            if role not in ROLES:
                raise unknown_name(
                    say("unknown_role", "There is no role {name!r}.", name=role), role, ROLES
                )
            for name in self.names(names):
                by_variable.setdefault(name, []).append(role)
        return self.with_notes(roles=by_variable)

    @property
    def stored_tables(self) -> tuple[Floats, ...]:
        """The arrays that define the model. Edits share those that they leave alone."""
        raise NotImplementedError

    def shares_numbers(self, other: Model) -> bool:
        """Whether one model was made from the other by changing notes at most.

        Args:
            other: The other model.
        """
        return self.kind == other.kind and self._numbers_id == other._numbers_id

    @property
    def _numbers_id(self) -> int:
        raise NotImplementedError

    def uncompiled(self) -> Self:
        """The same model without its engine, which can hold a great deal of memory."""
        model = copy(self)
        vars(model).pop("engine", None)
        vars(model).pop("table_engine", None)
        return model

    def compiled_like(self, other: Model) -> Self:
        """The same model, with as much of another's engine as fits it.

        Args:
            other: A model that has answered questions, such as the one that this was edited from.
        """
        model = copy(cast(Self, other) if self.shares_numbers(other) else self)
        model._notes = self._notes
        if not self.shares_numbers(other):
            model._inherit_engine(other)
        return model

    def __copy__(self) -> Self:
        model = object.__new__(type(self))
        vars(model).update(vars(self))
        return model

    def __reduce__(self) -> tuple[Any, ...]:
        # The compiled engine is not worth shipping, and arrays must come back read-only.
        return type(self).from_dict, (self.to_dict(),)

    # Edits

    def with_variable(self, name: str, states: Iterable[Label] = DEFAULT_STATES) -> Self:
        """Add a variable with no edges.

        Args:
            name: Its name.
            states: Its states.
        """
        variable = Variable.of(name, states)
        self._check_unused(variable.name)
        return self._added(variable)

    def without_variable(self, name: str) -> Self:
        """Remove a variable, each of its edges going as in `without_edge`.

        Args:
            name: The variable.
        """
        return self.without_variables([name])

    def without_variables(self, names: Names) -> Self:
        """Remove several variables at once.

        Args:
            names: The variables.
        """
        gone = self.names(names)
        if not gone:
            return self
        model = self._all_removed(gone)
        model._notes = self._notes.without(set(gone))
        return model

    def renamed(self, old: str, new: str) -> Self:
        """Rename a variable, keeping its numbers and notes.

        The hidden parent of an edge `A <-> B` is named after its ends, so it is renamed with them.

        Args:
            old: Its present name.
            new: Its name from now on.
        """
        old, new = self._domain[old].name, as_label(new, tr("A variable's name"))
        if old == new:
            return self
        self._check_unused(new)
        before = self._domain[old]
        model = self._replaced(old, replace(before, name=new), range(len(before.states)))
        model._notes = self._notes.renamed(old, new)
        for cause, ends in self.bidirected.items():
            name = common_cause(*(new if end == old else end for end in ends))
            if old in ends and name not in model:
                model = model.renamed(cause, name)
        return model

    def with_states(
        self,
        name: str,
        states: Iterable[Label],
        renamed: Mapping[Any, Any] | None = None,
        *,
        discard: bool = False,
    ) -> Self:
        """Add, remove, reorder or rename a variable's states. Numbers follow their labels.

        Args:
            name: The variable.
            states: All its states from now on.
            renamed: The new label of each state that is renamed, as `{old: new}`.
            discard: Whether states may be replaced by others, losing their numbers. Otherwise
                that is refused, since it looks just like a renaming.
        """
        before, after = self._domain[name], Variable.of(name, states)
        if before.is_numeric:
            raise not_discrete(before.name)
        successors = {before.index(old): after.index(new) for old, new in (renamed or {}).items()}
        if twice := first_repeat([after.states[at] for at in successors.values()]):
            raise PGMError(say("repeated_state", "renamed= gives {name!r} twice.", name=twice))
        known = {state: at for at, state in enumerate(before.states) if at not in successors}
        origin = [known.get(state) for state in after.states]
        for old, new in successors.items():
            origin[new] = old
        gone = [state for at, state in enumerate(before.states) if at not in origin]
        come = [state for state, at in zip(after.states, origin, strict=True) if at is None]
        is_replacing = gone and (come or not set(gone).isdisjoint(after.states))
        if is_replacing and not discard and self._has_numbers_for(before.name):
            raise PGMError(
                say(
                    "would_discard",
                    "This would discard the numbers for {states!r:and} of {variable}. To keep "
                    "them, say what each becomes, with renamed={{{example}}}; to drop them, pass "
                    "discard=True.",
                    states=gone,
                    variable=before.name,
                    example=", ".join(f"{state!r}: ..." for state in gone[:8]),
                )
            )
        model = self._replaced(before.name, _restated_variable(before, after, origin), origin)
        if column := self._notes.columns.get(before.name):
            pairs = zip(after.states, origin, strict=True)
            column = column.restated(
                {new: before.states[at] for new, at in pairs if at is not None}
            )
            model = model.with_notes(columns={**self._notes.columns, before.name: column})
        return model

    def with_edge(self, first: str, second: str) -> Self:
        """Add an edge, in such a way that no posterior changes.

        Args:
            first: Where it starts.
            second: Where it ends.
        """
        raise NotImplementedError

    def without_edge(self, first: str, second: str) -> Self:
        """Remove an edge.

        Args:
            first: Where it starts.
            second: Where it ends.
        """
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values from which `from_dict` rebuilds the model exactly."""
        raise NotImplementedError

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """The model that `to_dict` described.

        Args:
            data: What `to_dict` returned.
        """
        raise NotImplementedError

    def _added(self, variable: Variable) -> Self:
        raise NotImplementedError

    def _has_numbers_for(self, name: str) -> bool:
        """Whether any table over this variable has been filled in."""
        raise NotImplementedError

    def _all_removed(self, names: Sequence[str]) -> Self:
        raise NotImplementedError

    def _replaced(self, name: str, variable: Variable, origin: Origin) -> Self:
        """Swap in a variable whose state i was state `origin[i]`, or is new where that is None."""
        raise NotImplementedError

    def _check_unused(self, name: str) -> None:
        if name in self._domain:
            raise PGMError(
                say("name_taken", "There is already a variable called {name!r}.", name=name)
            )

    @property
    def summary(self) -> str:
        """Its class and size in words, such as "BayesNet with 4 variables and 4 edges"."""
        return tr(
            "{model} with {variables} and {edges}",
            model=type(self).__name__,
            variables=tr_n("{count} variable", "{count} variables", len(self.variables)),
            edges=tr_n("{count} edge", "{count} edges", len(self.edges)),
        )

    def __repr__(self) -> str:
        return f"<{self.summary}>"

    def _repr_mimebundle_(self, **_: object) -> Bundle:
        return renderer().mimebundle(self)


def _restated_variable(before: Variable, after: Variable, origin: Origin) -> Variable:
    """The new states, with what was known of the old ones: their bins, levels and types."""
    if after.cuts is not None:
        return after
    if before.values:
        # The editor sends only text, and a "2" added to 0 and 1 is a number like them.
        values = tuple(map(spelt_value, after.states))
        after = replace(after, values=None if values == after.states else values)
    if list(origin) == list(range(len(before))):
        return replace(before, states=after.states, values=after.values)
    if before.levels is not None and None not in origin:
        return replace(after, levels=tuple(before.levels[at or 0] for at in origin))
    return after


def _as_point(point: Any) -> tuple[float, float]:
    try:
        x, y = map(float, point)
    except (TypeError, ValueError):
        x = y = math.nan
    if not math.isfinite(x + y):
        raise PGMError(
            say("bad_position", "A position is two finite numbers, not {value!r}.", value=point)
        )
    return x, y
