"""What Bayesian networks and decision networks share: a family for each node, and their edits."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, reduce
from typing import Any, ClassVar, Self, TypeAlias

from numpy.typing import ArrayLike

from ..core.aliases import Names
from ..core.arrays import Floats
from ..core.errors import PGMError
from ..core.factors import Scope
from ..core.graphs.graph import MixedGraph
from ..core.graphs.text import Structure, parse_graph
from ..core.labelled import by_name, check_ordered
from ..core.messages import say, tr
from ..core.table import Table
from ..core.variable import DEFAULT_STATES, Domain, Variable
from ..inference.exact.pruning import ancestors
from .definitions.definition import Declaration, NodeKind, Origin
from .definitions.equation import Equation
from .family import Family, variable_from_dict
from .model import Model
from .notes import Notes

NodeNumbers: TypeAlias = ArrayLike | Mapping[Any, Any] | Table | Declaration
"""A table as an array, as labelled rows or as a pandas table, or a definition such as NoisyOr."""


class DirectedModel(Model):
    """A directed acyclic graph in which each node has a definition in terms of its parents."""

    node_kinds: ClassVar[tuple[NodeKind, ...]] = ("chance",)
    """The kinds of node that it can hold."""

    def _declare(
        self,
        structure: Structure,
        graph: MixedGraph,
        domain: Domain,
        numbers: Mapping[str, object],
        hidden: Names,
        stated: Iterable[object],
    ) -> None:
        """Become the model that a constructor describes. The `stated` nodes were given states."""
        tables = {domain[name].name: table for name, table in numbers.items()}
        equations = {name: each for name, each in tables.items() if isinstance(each, Equation)}
        if undecided := equations.keys() - map(str, stated):
            variables = dict(zip(domain.names, domain, strict=True))
            for name in filter(undecided.__contains__, graph.order):
                parents = [variables[parent] for parent in graph.parents[name]]
                variables[name] = equations[name].variable_for(parents, variables[name])
            domain = Domain(variables.values())
        self._check_domain(domain)
        if any(len(graph.parents[name]) > 1 for name in tables.keys() - equations):
            check_ordered(structure, tr("Edges, which order the axes of a table,"))
        self._adopt(
            Family.of(v, [domain[parent] for parent in graph.parents[v.name]], tables.get(v.name))
            for v in domain
        )
        if names := self.names([*graph.hidden, *self.names(hidden)]):
            self._notes = Notes(roles=dict.fromkeys(names, ("hidden",)))

    @classmethod
    def from_families(cls, families: Iterable[Family]) -> Self:
        """A network from checked families, as readers and learners make them.

        Args:
            families: One for each variable, in order.
        """
        model = object.__new__(cls)
        model._adopt(families)
        return model

    def _adopt(self, families: Iterable[Family]) -> None:
        self._families = tuple(families)
        self._domain = Domain(family.variable for family in self._families)
        self._check_domain(self._domain)
        self._check()

    def _check_domain(self, domain: Domain) -> None:
        """Refuse variables that this kind of model cannot hold."""

    def _check(self) -> None:
        self._graph.check_acyclic()

    @cached_property
    def _graph(self) -> MixedGraph:  # type: ignore[override]
        arcs = [(parent.name, f.name) for f in self._families for parent in f.parents]
        return MixedGraph(self._domain.names, arcs)

    @property
    def families(self) -> tuple[Family, ...]:
        """Each node with its parents and table, in the order of the variables."""
        return self._families

    @property
    def stored_tables(self) -> tuple[Floats, ...]:
        return tuple(family.stored for family in self._families)

    @property
    def _numbers_id(self) -> int:
        return id(self._families)

    def family(self, name: str) -> Family:
        """A node with its parents, its definition and its table.

        Args:
            name: The node.
        """
        return self._families[self._domain.index(name)]

    def cpt(self, name: str) -> Table:
        """P(name | its parents), with the node's own states on the last axis.

        Args:
            name: The node.
        """
        table = (family := self.family(name)).labelled()
        if family.rule and (lines := family.rule.assumptions()):
            table.title = "\n".join([table.title, *lines])
        return table

    def __repr__(self) -> str:
        lines = [line for f in self.families if f.rule for line in f.rule.assumptions()]
        return "\n".join([super().__repr__(), *lines])

    @cached_property
    def _scopes(self) -> tuple[Scope, ...]:
        return tuple(map(self._scope, self._families))

    def _scope(self, family: Family) -> Scope:
        return tuple([self._domain.index(v.name) for v in (*family.parents, family.variable)])

    def with_families(self, families: Iterable[Family]) -> Self:
        """Replace the families of these variables, which keep their states.

        Args:
            families: The new families. Their parents may differ from the old.
        """
        every = list(self._families)
        for family in families:
            every[self._domain.index(family.name)] = family
        return self._derived(every)

    def with_cpt(self, name: str, table: NodeNumbers) -> Self:
        """Replace one node's table.

        Args:
            name: The node.
            table: Its numbers, in any form that `cpts=` takes. On a node that is numeric or has
                the states yes and no, an equation decides afresh what values the node takes.
        """
        family = self.family(name)
        variable = family.variable
        if isinstance(table, Declaration) and variable.states in ((), DEFAULT_STATES):
            variable = table.variable_for(family.parents, variable)
        if variable == family.variable:
            return self.with_families([Family.of(family.variable, family.parents, table)])
        self._check_domain(Domain([variable]))
        changed = {family.name: Family.of(variable, family.parents, table)}
        for child in map(self.family, self._graph.children[family.name]):
            changed[child.name] = _under_new_values(child, variable)
        return self._derived(changed.get(each.name, each) for each in self._families)

    def with_edge(self, first: str, second: str) -> Self:
        """Add first -> second. Rows are copied, so no posterior changes.

        Args:
            first: The parent.
            second: The child.
        """
        parent, family = self._domain[first], self.family(second)
        if parent in family.parents:
            raise PGMError(
                say(
                    "edge_exists",
                    "There is already an edge {parent} -> {child}.",
                    parent=parent.name,
                    child=family.name,
                )
            )
        if self._domain.index(second) in ancestors(self._scopes, [self._domain.index(first)]):
            self._refuse_cycle(
                MixedGraph(self.variables, [*self.edges, (parent.name, family.name)])
            )
        return self.with_families([family.with_parent(parent)])

    def without_edge(self, first: str, second: str) -> Self:
        """Remove first -> second. The child's rows are averaged over the parent's states.

        Args:
            first: The parent.
            second: The child.
        """
        parent, family = self._domain[first], self.family(second)
        if parent not in family.parents:
            raise PGMError(
                say(
                    "no_such_edge",
                    "There is no edge {parent} -> {child}.",
                    parent=parent.name,
                    child=family.name,
                )
            )
        return self.with_families([family.without_parent(parent.name)])

    def _refuse_cycle(self, graph: MixedGraph) -> None:
        graph.check_acyclic()

    def _derived(self, families: Iterable[Family]) -> Self:
        model = self.from_families(families)
        model._notes = self._notes
        model._inherit_engine(self)
        return model

    def _added(self, variable: Variable) -> Self:
        return self._derived([*self._families, Family.of(variable)])

    def _has_numbers_for(self, name: str) -> bool:
        families = map(self.family, [name, *self._graph.children[name]])
        return any(family.has_numbers for family in families)

    def _all_removed(self, names: Sequence[str]) -> Self:
        gone = set(names)
        return self._derived(
            reduce(Family.without_parent, [p for p in family.parent_names if p in gone], family)
            for family in self._families
            if family.name not in gone
        )

    def _replaced(self, name: str, variable: Variable, origin: Origin) -> Self:
        families = list(self._families)
        families[self._domain.index(name)] = self.family(name).with_variable(variable, origin)
        for child in map(self._domain.index, self._graph.children[name]):
            families[child] = families[child].with_parent_replaced(name, variable, origin)
        return self._derived(families)

    def to_dict(self) -> dict[str, Any]:
        return {"nodes": [f.to_dict() for f in self._families], "notes": self._notes.to_dict()}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        domain = Domain(map(variable_from_dict, data["nodes"]))
        model = cls.from_families(
            Family.from_dict(node, variable, [domain[parent] for parent in node["parents"]])
            for node, variable in zip(data["nodes"], domain, strict=True)
        )
        for family in model.families:
            if family.kind not in cls.node_kinds:
                raise PGMError(
                    say(
                        "needs_decision_net",
                        "{node} is a decision or a utility, which only a DecisionNet can hold.",
                        node=family.name,
                    )
                )
        return model.with_notes(**data.get("notes", {}))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, DirectedModel) or other.kind != self.kind:
            return NotImplemented
        return self.variables == other.variables and all(
            a is b
            or (
                (a.variable, a.parents, a.kind) == (b.variable, b.parents, b.kind)
                and a.has_same_numbers(b)
            )
            for a, b in zip(self._families, other._families, strict=True)
        )

    def __hash__(self) -> int:
        return hash((self.variables, self.edges))


def _under_new_values(child: Family, parent: Variable) -> Family:
    """A family whose parent now takes other values altogether, such as numbers for yes and no."""
    parents = [parent if each.name == parent.name else each for each in child.parents]
    if child.kind == "chance" and child.is_blank:
        return Family.of(child.variable, parents)
    if isinstance(child.rule, Equation):
        return Family.of(child.variable, parents, child.rule)
    if not child.definition.depends_on(child, child.parent_names.index(parent.name)):
        return child.without_parent(parent.name).with_parent(parent)
    raise PGMError(
        say(
            "would_discard",
            "This changes the values that {variable} takes, which would discard the table of "
            "{node}. Remove the edge between them first.",
            variable=parent.name,
            node=child.name,
        )
    )


def directed_graph(structure: Structure) -> MixedGraph:
    """The graph that text or a list of edges describes. It may still have a cycle."""
    graph = parse_graph(structure)
    if graph.links:
        raise PGMError(
            say(
                "undirected_edge",
                "{edge} has no direction. Use ->, or a ChainGraph.",
                edge=" -- ".join(graph.links[0]),
            )
        )
    return graph


def states_by_name(states: object) -> dict[str, Any]:
    return by_name(states, "states", "['yes', 'no']")


def declare_variables(names: Iterable[str], states: Mapping[Any, Iterable[Any]] | None) -> Domain:
    """Variables with the given states, or yes and no. States of an unknown name are an error."""
    plain = Domain(Variable(name, DEFAULT_STATES) for name in names)
    given = {plain[name].name: labels for name, labels in states_by_name(states).items()}
    return Domain(Variable.of(v.name, given[v.name]) if v.name in given else v for v in plain)
