"""The template of a dynamic network: its nodes, their tables, and its edits.

Each node has one `Family`, whose parents are nodes of the same step, static nodes, or variables
named like `Rain[t-1]`. In the first steps some of those parents do not exist yet. So a node also
has a start family for step 0 and for each of its lags but the longest, with just the parents that
exist by then, in the same order. A family serves from its `first_step` until the next one's.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, reduce
from typing import Any, Self

from ...core.aliases import Names
from ...core.arrays import Floats
from ...core.checks import as_count
from ...core.errors import PGMError
from ...core.factors import FactorGraph, Scope
from ...core.graphs.graph import Edge, MixedGraph
from ...core.messages import say, tr, tr_n
from ...core.renderer import Bundle, renderer
from ...core.table import Table
from ...core.variable import Domain, Variable, as_labels
from ..definitions.definition import Origin
from ..directed import DirectedModel, NodeNumbers
from ..family import Family, variable_from_dict
from ..model import Model
from .lags import (
    LaggedEdge,
    check_node_name,
    checked_lag,
    first_step,
    lagged,
    lagged_name,
    lags_of,
    split_lag,
)


class Template(DirectedModel):
    """What a `DynamicNet` is, apart from the questions that it answers.

    Its `graph` and `edges` have only the arrows within a step, and `lagged_edges` has the rest.
    """

    _start: Mapping[str, tuple[Family, ...]]
    _static: frozenset[str]

    @classmethod
    def from_families(
        cls, families: Iterable[Family], start: Iterable[Family] = (), static: Names = ()
    ) -> Self:
        """A network from checked families, as readers and learners make them.

        Args:
            families: One for each node, in order. A lagged parent is named like `Rain[t-1]`.
            start: The families of the first steps, each known by its name and its longest lag.
                Those of a node with no numbers may be left out.
            static: The nodes that keep one state through all steps.
        """
        model = object.__new__(cls)
        model._assemble(families, start, static)
        return model

    def _assemble(self, families: Iterable[Family], start: Iterable[Family], static: Names) -> None:
        self._families = tuple(families)
        self._domain = Domain(family.variable for family in self._families)
        self._check_domain(self._domain)
        self._static = frozenset(self.names(static))
        for family in self._families:
            self._check_parents(family)
        self._graph.check_acyclic()
        given = {(self._domain[f.name].name, first_step(f)): f for f in start}
        self._start = {
            family.name: tuple(
                _checked_start(family, step, given.pop((family.name, step), None))
                for step in start_steps(family)
            )
            for family in self._families
        }
        for name, step in given:
            raise no_start(self.family(name), step)

    def _check_domain(self, domain: Domain) -> None:
        for name in domain.names:
            check_node_name(name)
        if domain.numeric:
            raise PGMError(
                say(
                    "numeric_variable",
                    "{variable} is numeric, and a DynamicNet holds only discrete nodes. List its "
                    "states in states=, as numbers or bins.",
                    variable=domain.numeric[0],
                )
            )

    def _check_parents(self, family: Family) -> None:
        if family.kind != "chance":
            raise PGMError(
                say(
                    "needs_decision_net",
                    "{node} is a decision or a utility, which only a DecisionNet can hold.",
                    node=family.name,
                )
            )
        for parent in family.parents:
            name, lag = split_lag(parent.name)
            if parent != lagged(self._domain[name], checked_lag(lag)):
                raise _misfit(family.name)
            if lag and (fixed := [n for n in (name, family.name) if n in self._static]):
                raise PGMError(
                    say(
                        "static_with_lag",
                        "{node} cannot be static and have the lagged edge {parent} -> {child}: a "
                        "static node is the same at every step.",
                        node=fixed[0],
                        parent=parent.name,
                        child=family.name,
                    )
                )
            if family.name in self._static and name not in self._static:
                raise PGMError(
                    say(
                        "static_child",
                        "{child} cannot be static while its parent {parent} is in time, since "
                        "nothing says which step it would depend on. Put both in time, or add "
                        "{child} to the network that unroll() gives.",
                        child=family.name,
                        parent=name,
                    )
                )

    # What it holds

    @cached_property
    def _arcs(self) -> list[LaggedEdge]:
        parents = ((f.name, *split_lag(name)) for f in self._families for name in f.parent_names)
        return [LaggedEdge(parent, child, lag) for child, parent, lag in parents]

    @cached_property
    def _graph(self) -> MixedGraph:  # type: ignore[override]
        return MixedGraph(self.variables, [arc[:2] for arc in self._arcs if not arc.lag])

    @property
    def lagged_edges(self) -> tuple[LaggedEdge, ...]:
        """Each arrow from an earlier step, as (parent, child, lag). `edges` has the others."""
        return tuple(arc for arc in self._arcs if arc.lag)

    @property
    def max_lag(self) -> int:
        """The longest lag, or 0 where there is none."""
        return max((arc.lag for arc in self._arcs), default=0)

    @property
    def static(self) -> tuple[str, ...]:
        """The nodes that keep one state through all steps."""
        return tuple(name for name in self.variables if name in self._static)

    @property
    def bidirected(self) -> dict[str, Edge]:
        """Empty: a hidden cause is static or in time, which an edge `A <-> B` would not show."""
        return {}

    @property
    def lagged_graph(self) -> MixedGraph:
        """Every arrow, with a node of its own for each lagged parent. It shows no independence."""
        arcs = [(parent, f.name) for f in self._families for parent in f.parent_names]
        return MixedGraph(dict.fromkeys([*self.variables, *(parent for parent, _ in arcs)]), arcs)

    def parents(self, name: str) -> tuple[str, ...]:
        """A node's parents in edge order, the lagged ones named like `Rain[t-1]`.

        Args:
            name: The node.
        """
        return self.family(name).parent_names

    def children(self, name: str) -> tuple[str, ...]:
        """The nodes that have this one as a parent, with any lag. It may be among them.

        Args:
            name: The node.
        """
        name = self._domain[name].name
        return tuple(dict.fromkeys(arc.child for arc in self._arcs if arc.parent == name))

    def families_by_step(self, name: str) -> dict[int, Family]:
        """A node's start families and then its usual one, each under the first step it serves.

        Args:
            name: The node.
        """
        family = self.family(name)
        return {first_step(each): each for each in (*self._start[family.name], family)}

    @property
    def start_families(self) -> tuple[Family, ...]:
        """Every node's families for the steps before its longest lag."""
        return tuple(family for own in self._start.values() for family in own)

    def family(self, name: str, step: int | None = None) -> Family:
        """A node with its parents, its definition and its table.

        Args:
            name: The node.
            step: A step, counted from 0, for the family that serves there. By default, the
                usual one, which has all the parents.
        """
        if step is None:
            return super().family(name)
        by_step, step = self.families_by_step(name), as_count(step, tr("A step"), 0)
        return by_step[max(first for first in by_step if first <= step)]

    def cpt(self, name: str, step: int | None = None) -> Table:
        """P(name | its parents), with the node's own states on the last axis.

        Args:
            name: The node.
            step: A step, for the table that serves there. By default, the usual one.
        """
        return self.family(name, step).labelled()

    @property
    def stored_tables(self) -> tuple[Floats, ...]:
        return tuple(family.stored for family in (*self._families, *self.start_families))

    @property
    def separation_graph(self) -> MixedGraph:
        raise needs_unrolling()

    @cached_property
    def factors(self) -> FactorGraph:
        raise needs_unrolling()

    def _scope(self, family: Family) -> Scope:
        raise needs_unrolling()

    def _inherit_engine(self, other: Model) -> None:
        """It has no `engine`, and the plans of its steps are quick to make."""

    # Edits

    def _rebuilt(self, stages: Iterable[Sequence[Family]], static: Iterable[str]) -> Self:
        """A model with these notes, from each node's start families followed by its usual one."""
        stages = list(stages)
        start = [family for own in stages for family in own[:-1]]
        model = self.from_families([own[-1] for own in stages], start, list(static))
        model._notes = self._notes
        return model

    def _stages(self) -> dict[str, list[Family]]:
        return {f.name: [*self._start[f.name], f] for f in self._families}

    def _with_stages(self, name: str, stages: Iterable[Family]) -> Self:
        return self._rebuilt((self._stages() | {name: list(stages)}).values(), self._static)

    def _derived(self, families: Iterable[Family]) -> Self:
        families = list(families)
        static = self._static.intersection(family.name for family in families)
        return self._rebuilt(([*self._start_for(f), f] for f in families), static)

    def _start_for(self, family: Family) -> list[Family]:
        """The start families that this model has, and that would still suit a family."""
        suited = {start_parents(family, step) for step in start_steps(family)}
        return [each for each in self._start.get(family.name, ()) if each.parents in suited]

    def with_families(self, families: Iterable[Family], start: Iterable[Family] = ()) -> Self:
        """Replace the families of these nodes, which keep their states.

        Args:
            families: The new usual families. Their parents may differ from the old.
            start: New start families, each known by its name and its longest lag. Old ones stay
                where they still have the right parents.
        """
        every = {f.name: f for f in (*self._families, *families)}
        self.names(list(every))
        kept = [each for family in every.values() for each in self._start_for(family)]
        model = self.from_families(every.values(), [*kept, *start], self.static)
        model._notes = self._notes
        return model

    def with_cpt(self, name: str, table: NodeNumbers) -> Self:
        """Replace one node's usual table. Its states and its start tables stay.

        Args:
            name: The node.
            table: Its numbers, in any form that `cpts=` takes.
        """
        family = self.family(name)
        return self.with_families([Family.of(family.variable, family.parents, table)])

    def with_start(self, name: str, table: NodeNumbers, step: int = 0) -> Self:
        """Replace one of a node's start tables.

        Args:
            name: The node.
            table: Its numbers, over the parents that exist at that step.
            step: The first step that the table serves: 0, or one of the node's shorter lags.
        """
        return self.with_families((), [start_family(self.family(name), step, table)])

    def with_edge(self, first: str, second: str, lag: int = 0) -> Self:
        """Add first -> second. Rows are copied, to any new start table too, so no answer changes.

        Args:
            first: The parent, which with a lag may be the child itself.
            second: The child.
            lag: How many steps back the parent is. `first` may say so instead, as `Rain[t-1]`.
        """
        parent, lag = self._parent(first, lag)
        family = self.family(second)
        if parent in family.parents:
            raise PGMError(
                say(
                    "edge_exists",
                    "There is already an edge {parent} -> {child}.",
                    parent=parent.name,
                    child=family.name,
                )
            )
        stages = self.families_by_step(second) | {lag: self.family(second, lag)}
        return self._with_stages(
            family.name,
            (f.with_parent(parent) if step >= lag else f for step, f in sorted(stages.items())),
        )

    def without_edge(self, first: str, second: str, lag: int = 0) -> Self:
        """Remove first -> second. The child's rows are averaged over the parent's states.

        Where two of its tables are left with the same parents, the later one serves for both.

        Args:
            first: The parent.
            second: The child.
            lag: How many steps back the parent is. `first` may say so instead, as `Rain[t-1]`.
        """
        parent, family = self._parent(first, lag)[0], self.family(second)
        if parent not in family.parents:
            raise PGMError(
                say(
                    "no_such_edge",
                    "There is no edge {parent} -> {child}.",
                    parent=parent.name,
                    child=family.name,
                )
            )
        stages = self.families_by_step(second).values()
        return self._with_stages(family.name, _without(stages, parent.name.__eq__))

    def with_lag(self, first: str, second: str, new: int, lag: int = 0) -> Self:
        """Give first -> second another lag. The child keeps its usual table.

        So does each start table whose parents still suit. One that is now needed is left unfilled.

        Args:
            first: The parent.
            second: The child.
            new: The lag from now on.
            lag: The present lag. `first` may say so instead, as `Rain[t-1]`.
        """
        old, name = self._parent(first, lag)[0], self._domain[second].name
        parent = lagged(self._domain[split_lag(old.name)[0]], checked_lag(new))
        self.without_edge(old.name, name).with_edge(parent.name, name)  # These say what is wrong.
        *start, usual = (
            f.with_parent_replaced(old.name, parent, range(len(old))) if old in f.parents else f
            for f in self.families_by_step(name).values()
        )
        known = {family.parents: family for family in start}
        needed = (start_parents(usual, step) for step in start_steps(usual))
        start = [known.get(parents) or Family.of(usual.variable, parents) for parents in needed]
        return self._with_stages(name, [*start, usual])

    def _parent(self, first: str, lag: int) -> tuple[Variable, int]:
        name, lag = (first, lag) if lag else split_lag(as_labels(first)[0])
        return lagged(self._domain[name], lag := checked_lag(lag)), lag

    def with_static(self, names: Names, static: bool = True) -> Self:
        """Make nodes static, or put them in time. Their tables stay.

        Args:
            names: A node or several. A static node has no lagged edge, and no parent in time.
            static: False puts them in time.
        """
        chosen = set(self.names(names))
        return self._rebuilt(
            self._stages().values(), self._static | chosen if static else self._static - chosen
        )

    def _has_numbers_for(self, name: str) -> bool:
        stages = self._stages()
        return any(f.has_numbers for node in (name, *self.children(name)) for f in stages[node])

    def _all_removed(self, names: Sequence[str]) -> Self:
        gone = set(names)
        left = [own for name, own in self._stages().items() if name not in gone]
        stages = (_without(own, lambda parent: split_lag(parent)[0] in gone) for own in left)
        return self._rebuilt(stages, self._static - gone)

    def _replaced(self, name: str, variable: Variable, origin: Origin) -> Self:
        check_node_name(variable.name)

        def followed(family: Family) -> Family:
            for node, lag in map(split_lag, family.parent_names):
                if node == name:
                    old, new = lagged_name(name, lag), lagged(variable, lag)
                    family = family.with_parent_replaced(old, new, origin)
            return family.with_variable(variable, origin) if family.name == name else family

        static = [variable.name if each == name else each for each in self._static]
        return self._rebuilt((list(map(followed, own)) for own in self._stages().values()), static)

    # As data

    def to_dict(self) -> dict[str, Any]:
        start = [family.to_dict() for family in self.start_families]
        return {**super().to_dict(), "start": start, "static": list(self.static)}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        domain = Domain(map(variable_from_dict, data["nodes"]))

        def family(node: Mapping[str, Any]) -> Family:
            named = map(split_lag, node["parents"])
            parents = [lagged(domain[name], checked_lag(lag)) for name, lag in named]
            return Family.from_dict(node, variable_from_dict(node), parents)

        model = cls.from_families(
            map(family, data["nodes"]), map(family, data.get("start", ())), data.get("static", ())
        )
        return model.with_notes(**data.get("notes", {}))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Template):
            return NotImplemented
        return (
            super().__eq__(other)
            and self._static == other._static
            and all(map(Family.has_same_numbers, self.start_families, other.start_families))
        )

    def __hash__(self) -> int:
        return hash((self.variables, tuple(self._arcs)))

    @property
    def summary(self) -> str:
        return tr(
            "{model} with {variables} and {edges}",
            model=type(self).__name__,
            variables=tr_n("{count} variable", "{count} variables", len(self.variables)),
            edges=tr_n("{count} edge", "{count} edges", len(self._arcs)),
        )

    def _repr_mimebundle_(self, **_: object) -> Bundle:
        data, metadata = renderer().graph_mimebundle(self.lagged_graph, None)
        return {**data, "text/plain": repr(self)}, metadata


def in_time(model: Model) -> tuple[str, ...]:
    """Any model's nodes that have a state for each step."""
    if not isinstance(model, Template):
        return ()
    return tuple(name for name in model.variables if name not in model._static)


def lagged_edges(model: Model) -> tuple[LaggedEdge, ...]:
    """Any model's arrows from earlier steps."""
    return model.lagged_edges if isinstance(model, Template) else ()


def every_edge(model: Model) -> tuple[Edge, ...]:
    """Any model's `edges`, and then its lagged ones, from parents named like `Rain[t-1]`."""
    return model.edges + tuple((lagged_name(p, lag), c) for p, c, lag in lagged_edges(model))


def needs_unrolling() -> PGMError:
    return PGMError(
        say(
            "needs_unrolling",
            "A DynamicNet is a template for any number of steps, so this has no single answer. "
            "Ask it of unroll(steps), which is a BayesNet, or use filter, posterior or forecast.",
        )
    )


def start_steps(family: Family) -> list[int]:
    """The first step of each start table that a node with these parents needs."""
    return sorted({0, *lags_of(family)})[:-1]


def start_parents(family: Family, step: int) -> tuple[Variable, ...]:
    """Those of a node's parents that exist at a step."""
    return tuple(p for p, lag in zip(family.parents, lags_of(family), strict=True) if lag <= step)


def start_family(family: Family, step: int, table: object) -> Family:
    """A node's start family from one step on. A table of None is uniform, and marked unfilled."""
    if as_count(step, tr("A step"), 0) not in start_steps(family):
        raise no_start(family, step)
    try:
        return Family.of(family.variable, start_parents(family, step), table)
    except PGMError as error:
        where = tr(
            "This is the start table of {node} for step {step}.", node=family.name, step=step
        )
        error.args = (error.sentence.then(where),)
        raise


def no_start(family: Family, step: int) -> PGMError:
    if not (steps := start_steps(family)):
        return PGMError(
            say(
                "no_start_table",
                "{node} has no lagged parent, so its one table serves every step and it takes no "
                "start table.",
                node=family.name,
            )
        )
    return PGMError(
        say(
            "no_start_table",
            "No start table of {node} begins at step {step}. They begin at: {steps:and}.",
            node=family.name,
            step=step,
            steps=list(map(str, steps)),
        )
    )


def _checked_start(family: Family, step: int, given: Family | None) -> Family:
    parents = start_parents(family, step)
    if given is not None:
        if (given.variable, given.parents, given.kind) != (family.variable, parents, "chance"):
            raise _misfit(family.name)
        return given
    if family.has_numbers:
        raise PGMError(
            say(
                "needs_start",
                "{node} needs a start table for step {step}, where it has no {missing:or} yet. "
                "Give it as start={{{key!r}: ...}}.",
                node=family.name,
                step=step,
                missing=[parent.name for parent in family.parents if parent not in parents],
                key=(family.name, step) if step else family.name,
            )
        )
    return Family.of(family.variable, parents)


def _misfit(name: str) -> PGMError:
    return PGMError(
        say(
            "wrong_parents",
            "A table of {node} has other parents or states than the network gives it.",
            node=name,
        )
    )


def _without(stages: Iterable[Family], is_gone: Callable[[str], bool]) -> list[Family]:
    """A node's families without some parents. Of those that then begin together, the last stays."""
    left = (reduce(Family.without_parent, filter(is_gone, f.parent_names), f) for f in stages)
    return list({first_step(family): family for family in left}.values())
