"""The chain graph (Lauritzen, Wermuth and Frydenberg): arrows between undirected components.

Each component is a Markov network given its parents, with its own factor 1 / Z(parents).
Without that factor, a child's potentials would shift the priors of its parents.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import combinations
from typing import Any, Self

import numpy as np

from ..core.aliases import Label
from ..core.arrays import Floats, check_table_size, frozen, log
from ..core.errors import PGMError, TooLarge
from ..core.factors import FactorGraph
from ..core.graphs.graph import MixedGraph
from ..core.graphs.text import Structure, parse_graph
from ..core.messages import Sentence, listed, say, tr_later
from ..core.variable import Domain
from ..inference.exact.engine import Engine
from .conditional import row_name
from .directed import declare_variables
from .potential_tables import (
    Clique,
    PotentialNumbers,
    Potentials,
    as_potential,
    check_mapping,
    ones,
)
from .potentials import PotentialModel

SMALLEST_SHARE = 1e-300


class ChainGraph(PotentialModel):
    """An immutable chain graph, read as by Lauritzen and Wermuth (1989) and Frydenberg (1990).

    Args:
        structure: Text such as "A -> C; B -> D; C -- D", or a list of edges and lone names.
        states: The states of each variable. Those left out are yes and no.
        potentials: A mapping from tuples of names to tables. Each covers linked variables of one
            component, and any parents that they all share. Those left out are ones.

    Example:
        >>> import pgm_widgets as pw
        >>> alike = [[3, 1], [1, 3]]
        >>> cg = pw.ChainGraph("A -> C; C -- D", potentials={("A", "C"): alike, ("C", "D"): alike})
        >>> cg.components
        (('A',), ('C', 'D'))
        >>> round(cg.query("D", given={"A": "yes"})["yes"], 3)
        0.625
    """

    kind = "chain_graph"

    def __init__(
        self,
        structure: Structure = (),
        states: Mapping[Any, Iterable[Label]] | None = None,
        potentials: Mapping[Any, PotentialNumbers] | None = None,
    ) -> None:
        potentials = {} if potentials is None else potentials
        check_mapping(potentials, tr_later("Potentials"))
        names = states if isinstance(states, Mapping) else ()
        if isinstance(structure, Mapping) or any(isinstance(name, tuple) for name in names):
            raise PGMError(
                say(
                    "wrong_type",
                    "A ChainGraph takes its graph first, and tables by keyword: {example}.",
                    example="ChainGraph(\"A -> B\", potentials={('A', 'B'): [[3, 1], [1, 3]]})",
                )
            )
        graph = parse_graph(structure)
        domain = declare_variables(graph.nodes, states)
        tables = [as_potential(domain, *item) for item in potentials.items()]
        self._adopt(domain, graph, tables)
        self._notes = self.with_roles(hidden=graph.hidden).notes

    def _adopt(self, domain: Domain, graph: MixedGraph, potentials: Potentials) -> None:
        super()._adopt(domain, graph, potentials)
        self._rank = graph.ranks
        for scope in self._potentials:
            self._check_clique(scope)
        if not all(table.all() for table in self._potentials.values()):
            with suppress(TooLarge):
                _ = self.factors  # Only zeros can make some Z zero; refuse that now.

    def _check_clique(self, scope: Clique) -> None:
        last = max(self._rank[name] for name in scope)
        for pair in combinations(scope, 2):
            early, late = sorted(pair, key=self._rank.__getitem__)
            joined = self._graph.parents[late] + self._graph.neighbours[late]
            if self._rank[late] == last and early not in joined:
                raise PGMError(
                    say(
                        "not_a_clique",
                        "The potential on ({scope}) needs an edge between {first} and {second}.",
                        scope=", ".join(scope),
                        first=early,
                        second=late,
                    )
                )

    def _needs_edge(self, scope: Clique, ends: Clique) -> bool:
        # Parents can share a potential without being joined.
        last = max(self._rank[name] for name in scope)
        return super()._needs_edge(scope, ends) and last in map(self._rank.get, ends)

    def _shrunk(self, scope: Clique, table: Floats, name: str) -> list[tuple[Clique, Floats]]:
        # What is left on the parents alone would be cancelled by Z(parents).
        others = (self._rank[each] for each in scope if each != name)
        return [] if self._rank[name] > max(others) else super()._shrunk(scope, table, name)

    @property
    def components(self) -> tuple[Clique, ...]:
        """The groups joined by undirected edges, parents' groups first."""
        return self._graph.components

    @cached_property
    def factors(self) -> FactorGraph:
        """The potentials and each 1 / Z(parents), rescaled to stay in the range of a float."""
        return self._potential_factors(
            factor for part in self._parts() for factor in self._normalised(*part)
        )

    def partition_functions(self) -> list[tuple[Clique, Floats]]:
        """For each component, its parents and the log of Z for each of their states."""
        found = []
        for component, potentials in self._parts():
            parents, _, engine = self._local(component, potentials)
            shares = engine.joint(tuple(range(len(parents))), {}) if parents else np.ones(())
            found.append((parents, np.asarray(log(shares) + engine.log_total({}))))
        return found

    def _parts(self) -> list[tuple[Clique, list[tuple[Clique, Floats]]]]:
        """Each component with its potentials."""
        owned: list[list[tuple[Clique, Floats]]] = [[] for _ in self.components]
        for scope, table in self._potentials.items():
            owned[max(self._rank[name] for name in scope)].append((scope, table))
        return [
            (component, own or [(component[:1], ones(self._domain, component[:1]))])
            for component, own in zip(self.components, owned, strict=True)
        ]

    def _local(
        self, component: Clique, potentials: list[tuple[Clique, Floats]]
    ) -> tuple[Clique, Domain, Engine]:
        """A component's parents, and the product of its potentials with those parents first."""
        used = dict.fromkeys(name for scope, _ in potentials for name in scope)
        parents = tuple(name for name in used if self._rank[name] < self._rank[component[0]])
        local = Domain(self._domain[name] for name in (*parents, *component))
        scopes = tuple(tuple(map(local.index, scope)) for scope, _ in potentials)
        tables = tuple(table for _, table in potentials)
        return parents, local, Engine(FactorGraph(local.sizes, scopes, tables))

    def _normalised(
        self, component: Clique, potentials: list[tuple[Clique, Floats]]
    ) -> list[tuple[Clique, Floats]]:
        """Its potentials and 1 / Z(parents), whose product is P(component | parents)."""
        inside = set(component)
        potentials = [(scope, _levelled(scope, table, inside)) for scope, table in potentials]
        parents, local, engine = self._local(component, potentials)
        try:
            check_table_size(local.sizes[: len(parents)], "Z", "")
            log_total = engine.log_total({})
            shares = np.zeros(local.sizes[: len(parents)])
            if log_total > -math.inf:
                shares = engine.joint(tuple(range(len(parents))), {}) if parents else np.ones(())
        except TooLarge:
            if not parents:
                return potentials  # This Z is a constant, which the approximate methods never need.
            raise TooLarge(
                say(
                    "component_too_large",
                    "The component {component} needs its own Z for each state of {parents}, "
                    "which is too much to compute. Use a MarkovNet, or fewer parents and links.",
                    component=listed(component, 3),
                    parents=listed(parents, 3),
                )
            ) from None
        if shares.min() < SMALLEST_SHARE:
            row = int(shares.argmin())
            states = map(int, np.unravel_index(row, shares.shape)) if parents else ()
            is_zero = engine.log_total(dict(enumerate(states))) == -math.inf
            where = row_name(local.variables[: len(parents)], row)
            raise PGMError(_no_weight(component, where, is_zero))
        # The total can pass the range of a float, so each potential takes an equal part of it.
        scale = math.exp(-log_total / len(potentials))
        factors = [(scope, frozen(table * scale)) for scope, table in potentials]
        return [*factors, (parents, frozen(1 / shares))] if parents else factors

    def with_edge(self, first: str, second: str) -> Self:
        """Add an arrow, with a potential of ones.

        Args:
            first: The parent.
            second: The child.
        """
        return self._joined(first, second, directed=True)

    def with_link(self, first: str, second: str) -> Self:
        """Add an undirected edge, with a potential of ones.

        Args:
            first: One end.
            second: The other end.
        """
        return self._joined(first, second, directed=False)


def _no_weight(component: Clique, row: str, is_zero: bool) -> Sentence:
    """Why a component cannot be normalised. `row` is its parents' states, if it has parents."""
    if is_zero and row:
        return say(
            "zero_partition",
            "The potentials of {component:and} give every state weight zero when {row}, so Z = 0 "
            "and there is no distribution.",
            component=component,
            row=row,
        )
    if is_zero:
        return say(
            "zero_partition",
            "The potentials of {component:and} give every state weight zero, so Z = 0 and there "
            "is no distribution.",
            component=component,
        )
    if row:
        return say(
            "float_range",
            "The potentials of {component:and} give every state so little weight when {row} that "
            "1 / Z cannot be held as a number.",
            component=component,
            row=row,
        )
    return say(
        "float_range",
        "The potentials of {component:and} give every state so little weight that 1 / Z cannot "
        "be held as a number.",
        component=component,
    )


def _levelled(scope: Clique, table: Floats, component: set[str]) -> Floats:
    """Divide out the potential's largest value for each state of the parents, as Z would."""
    top = table.max(tuple(at for at, name in enumerate(scope) if name in component), keepdims=True)
    return frozen(table / np.where(top > 0, top, 1))
