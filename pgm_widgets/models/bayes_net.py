"""The Bayesian network: a directed acyclic graph with one conditional table for each node."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, cast

from ..core.aliases import Label, Names, Seed
from ..core.arrays import MAX_TABLE_CELLS, Floats
from ..core.errors import PGMError
from ..core.evidence import Given, Likelihood, Target, check_evidence
from ..core.factors import FactorGraph
from ..core.graphs.identifiability import is_identifiable
from ..core.graphs.text import Structure
from ..core.labelled import by_name
from ..core.marginals import Marginals, MixedMarginals
from ..core.messages import say
from ..core.table import Table
from ..inference.exact.engine import Engine
from ..inference.exact.pruning import ancestors
from ..inference.exact.split_engine import SplitEngine
from .definitions.equation import Equation
from .directed import DirectedModel, NodeNumbers, declare_variables, directed_graph, states_by_name
from .equations.writing import literal
from .family import Family
from .findings import condition, no_event
from .model import Model
from .node_answers import NodeAnswers
from .numeric import solver
from .numeric.exact import ExactSolver
from .numeric.question import Posteriors, Question
from .numeric.sliding import Sliding, sliding
from .pieces import cell_count, check_model_cells, joined

if TYPE_CHECKING:
    import pandas as pd


class BayesNet(DirectedModel):
    """An immutable Bayesian network.

    Args:
        structure: Text such as "Rain -> Wet; Sprinkler -> Wet; Lone", or a list of edges and lone
            names. "A <-> B" gives A and B a hidden parent of that name.
        states: The states of each variable. Those left out are yes and no.
        cpts: The table of each variable: an array with the axes (*parents in edge order, child),
            rows keyed by the parents' states, a labelled pandas table, or a NoisyOr, NoisyMax,
            Ranked, Deterministic or Equation. Those left out are uniform. An Equation can make its
            node numeric.
        hidden: The variables that cannot be measured, so that no advice relies on them.

    Example:
        >>> import pgm_widgets as pw
        >>> tables = {"Rain": [0.25, 0.75], "Wet": {"yes": [0.75, 0.25], "no": [0.25, 0.75]}}
        >>> bn = pw.BayesNet("Rain -> Wet", cpts=tables)
        >>> bn.query("Rain", given={"Wet": "yes"})["yes"]
        0.5
    """

    kind = "bayes_net"

    def __init__(
        self,
        structure: Structure = (),
        states: Mapping[Any, Iterable[Label]] | None = None,
        cpts: Mapping[Any, NodeNumbers] | None = None,
        *,
        hidden: Names = (),
    ) -> None:
        graph = directed_graph(structure)
        graph.check_acyclic()
        tables = by_name(cpts, "cpts", "[0.2, 0.8]")
        domain = declare_variables(graph.nodes, states)
        self._declare(structure, graph, domain, tables, hidden, states_by_name(states))

    @cached_property
    def factors(self) -> FactorGraph:
        self._domain.check_discrete()
        sizes = [cell_count(f.parents, f.variable) for f in self._families if f.is_lazy]
        if sizes and max(sizes) > MAX_TABLE_CELLS:
            widest = max(self._families, key=lambda f: cell_count(f.parents, f.variable))
            widest.table  # noqa: B018  It is refused before any other is compiled.
        check_model_cells(sum(sizes))
        tables = tuple(family.table for family in self._families)
        return FactorGraph(self._domain.sizes, self._scopes, tables, directed=True)

    @property
    def stored_tables(self) -> tuple[Floats, ...]:
        return super().stored_tables if self._has_lazy else self.factors.tables

    @cached_property
    def _has_lazy(self) -> bool:
        """Whether reading `factors` might compile a huge table, or be refused."""
        return any(family.is_lazy for family in self._families)

    @cached_property
    def engine(self) -> Engine:
        """Exact inference, in which wide nodes are split. It keeps its plans."""
        self._domain.check_discrete()
        if not (self._has_lazy and any(family.pieces for family in self._families)):
            return Engine(self.factors)
        nodes = (family.pieces or family.table for family in self._families)
        return SplitEngine(joined(self._scopes, nodes)[0], len(self._families))

    def _inherit_engine(self, other: Model) -> None:
        if "engine" not in vars(other):
            return
        if not self._has_lazy:
            super()._inherit_engine(other)
        elif isinstance(other.engine, SplitEngine) and other.engine.own == len(self._families):
            with suppress(PGMError):  # A fault shows when a question is asked.
                if self.engine.factors[:2] == other.engine.factors[:2]:
                    self.engine = other.engine.with_tables(self.engine.factors.tables)

    @cached_property
    def _exact(self) -> ExactSolver:
        return ExactSolver(self)

    def uncompiled(self) -> Self:
        model = super().uncompiled()
        vars(model).pop("_exact", None)
        return model

    def _answered(
        self, given: Given, wanted: tuple[str, ...], is_joint: bool = False
    ) -> Posteriors:
        evidence = check_evidence(self._domain, given)
        return solver.answered(self._exact, Question(self, evidence, wanted, is_joint))

    def query(self, variables: Names, given: Given = None) -> Table:
        """The posterior of one variable, or the joint posterior of several discrete ones.

        Args:
            variables: A name or a list of names, which become the axes in that order.
            given: The evidence: for each variable a state or a number, a `Between`, a `OneOf`, a
                `Likelihood` or a `Target`.

        Returns:
            A `Table`, or for a numeric variable a `Distribution`.

        Raises:
            ImpossibleEvidence: The evidence has probability zero.
            TooLarge: Exact inference would pass its limit of memory or time.

        Example:
            >>> import pgm_widgets as pw
            >>> round(pw.examples.sprinkler().query("Rain", given={"Wet": "yes"})["yes"], 4)
            0.7079
        """
        domain = self._domain
        if not domain.numeric or not (asked := self._asked(variables, "query")):
            return super().query(variables, given)
        names = tuple([domain.names[at] for at in asked])
        if len(names) > 1 and (numeric := [name for name in names if name in domain.numeric]):
            raise PGMError(
                say(
                    "numeric_variable",
                    "{variable} is numeric, so it cannot be part of a joint table. Ask about it "
                    "alone, or use marginals().",
                    variable=numeric[0],
                )
            )
        by_name, _, refused = self._answered(given, names, len(names) > 1)
        if refused:
            raise refused[names[0]]
        posterior = by_name[names[0]]
        posterior.title = f"P({', '.join(names)}{condition(domain, given)})"
        # Typed as a Table, so that discrete callers need no check. A Distribution refuses lookups.
        return cast(Table, posterior)

    def marginals(self, given: Given = None) -> Marginals:
        if not self._domain.numeric:
            return super().marginals(given)
        return self.answers(given).posteriors

    def answers(self, given: Given = None) -> NodeAnswers:
        if not self._domain.numeric:
            return super().answers(given)
        posteriors, log_evidence, refused = self._answered(given, self.variables)
        marginals = MixedMarginals(self._domain, posteriors, refused)
        return NodeAnswers(marginals, log_total=log_evidence)

    def log_partition(self, given: Given = None) -> float:
        if not self._domain.numeric:
            return super().log_partition(given)
        if (log_evidence := self._answered(given, ()).log_evidence) is None:
            raise no_event()
        return log_evidence

    def sample(self, n: int, given: Given = None, *, seed: Seed = None) -> pd.DataFrame:
        if not self._domain.numeric:
            return super().sample(n, given, seed=seed)
        question = Question(self, check_evidence(self._domain, given))
        return solver.sample(self._exact, question, n, seed)

    def sliding(self, name: str, given: Given = None) -> Sliding | None:
        """Every posterior as a function of one number's value, or None if that is not exact.

        The editor uses it to follow a drag.

        Args:
            name: A numeric variable.
            given: The evidence on the other variables.
        """
        return sliding(self._exact, Question(self, check_evidence(self._domain, given)), name)

    def with_families(self, families: Iterable[Family]) -> Self:
        families = list(families)
        if self._has_lazy or any(family.is_lazy for family in families):
            return super().with_families(families)
        # Only the changed families are looked at, so that a large network is edited quickly.
        sizes, scopes, old_tables, _ = self.factors
        every, tables, moved = list(self._families), list(old_tables), {}
        for family in families:
            index = self._domain.index(family.name)
            if family.parents != every[index].parents:
                moved[index] = self._scope(family)
            every[index], tables[index] = family, family.table
        model = object.__new__(type(self))
        model._families, model._domain, model._notes = tuple(every), self._domain, self._notes
        if moved:
            before, scopes = scopes, tuple(map(moved.get, range(len(sizes)), scopes))
            # Any new cycle leads from a changed family up to one of its new parents.
            gained = [
                p for v, scope in moved.items() for p in scope[:-1] if p not in before[v][:-1]
            ]
            if not ancestors(scopes, gained).isdisjoint(moved):
                model._graph.check_acyclic()
        elif "_graph" in vars(self):
            model._graph = self._graph
        model._scopes, model.factors = scopes, FactorGraph(sizes, scopes, tuple(tables), True)
        model._has_lazy = False
        model._inherit_engine(self)
        return model

    def do(self, actions: Given, *, effects: Names | None = None) -> Self:
        """The network after setting variables by force: their incoming edges are cut.

        Where tables were fitted with hidden variables or to selected cases, many networks suit the
        data equally well. An action on whose effects they would disagree is refused.

        Args:
            actions: A state or a number for each variable to set, or a Target to draw it from.
            effects: The only variables that will be asked about or observed, if not all.

        Example:
            >>> import pgm_widgets as pw
            >>> round(pw.examples.sprinkler().do({"Sprinkler": "yes"}).query("Rain")["yes"], 4)
            0.5
        """
        families = []
        for name, action in check_evidence(self._domain, actions).items():
            if isinstance(action, float):
                constant = Equation(literal(action), self.family(name).unit)
                families.append(Family.of(self._domain[name], (), constant))
                continue
            if not isinstance(action, str | Target | Likelihood):
                raise PGMError(
                    say("bad_action", "do() sets {variable} to one number.", variable=name)
                )
            if isinstance(action, Likelihood):
                raise PGMError(
                    say(
                        "bad_action",
                        "do() sets {variable} to a state or a Target, not to a Likelihood.",
                        variable=name,
                    )
                )
            row = {action: 1.0} if isinstance(action, str) else action.values
            families.append(Family.of(self._domain[name], (), row))
        model = self.with_families(families)
        if families and self._notes.roles and any(family.fitted for family in self._families):
            asked = None if effects is None else self.names(effects)
            self._check_identifiable(model, [family.name for family in families], asked)
        return model

    def _check_identifiable(
        self, after: BayesNet, causes: list[str], asked: Sequence[str] | None
    ) -> None:
        """Refuse effects that rest on more than the data behind fitted tables could show."""
        latent = [name for name in self.hidden if self._is_fitted_unseen(name)]
        selected = self.roles["selected"]
        if asked is None:
            asked = [name for name in self.variables if name not in (*latent, *selected)]
        used = after.graph.ancestors(asked).difference(causes)
        if not is_identifiable(self._graph, latent, causes, asked):
            raise PGMError(
                say(
                    "not_identifiable",
                    "The data cannot tell what setting {causes:and} would do: the tables were "
                    "fitted with {hidden:and} hidden, and other tables that explain the data just "
                    "as well give other effects. To take these tables as true, use "
                    "with_roles(hidden=[]).",
                    causes=causes,
                    hidden=latent,
                )
            )
        if any(self.family(name).fitted for name in used & self._graph.ancestors(selected)):
            raise PGMError(
                say(
                    "not_identifiable",
                    "The data cannot tell what setting {causes:and} would do: the tables were "
                    "fitted to cases selected on {selected:and}, and other tables that explain "
                    "the data just as well give other effects. To take these tables as true, use "
                    "with_roles(selected=[]).",
                    causes=causes,
                    selected=selected,
                )
            )

    def _is_fitted_unseen(self, name: str) -> bool:
        families = map(self.family, [name, *self._graph.children[name]])
        return any(family.fitted and family.fitted.unseen for family in families)
