"""A question as a list of small steps, each of which becomes one table of a discrete network."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple, TypeAlias

from ....core.arrays import Floats
from ....core.evidence import Finding
from ....core.variable import Variable
from ...equations.functions import COMPARISONS
from ...equations.tree import Compare, Constant, Expression, parts

Kind: TypeAlias = Literal["table", "number", "observed", "state", "chance", "test", "sum"]
ORDERS = ("<", "=", ">")


class Place(tuple[int, int]):
    """A span that also says in whose equation it is, since one node's parts move into others."""

    node: str


class Step(NamedTuple):
    """One variable, given a few earlier ones.

    Attributes:
        variable: A node of the model, or a part of one node's equation.
        node: That node.
        kind: How the variable follows from its inputs.
            "table": by `table`.
            "number": it is the value of `tree`, whose branches may each be one draw.
            "observed": its first state means that such a tree gave one of the `observed` values.
            "state": it is the state for the value of `tree`, which is constant between breaks.
            "chance": `tree` is a Pick, which gives the probability of each state.
            "test": its state is the one of ORDERS that holds between the two sides of `tree`.
            "sum": it adds many terms that read only states. `sums.py` makes it a "number".
        inputs: The variables that it reads.
        guards: Tests that all hold wherever the step's value is used.
        is_whole: Whether the value is always a whole number.
        values: For a number that has a `table`, the value in each column.
    """

    variable: Variable
    node: str
    kind: Kind
    inputs: tuple[Variable, ...]
    tree: Expression = Constant(0.0, kind="number")
    table: Floats | None = None
    observed: tuple[float, ...] = ()
    guards: tuple[Expression, ...] = ()
    is_whole: bool = False
    values: Floats | None = None

    @property
    def name(self) -> str:
        return self.variable.name

    @property
    def numeric_inputs(self) -> list[str]:
        return [each.name for each in self.inputs if each.is_numeric]


def orders_for(sign: str) -> tuple[int, ...]:
    """The states of a test in which a comparison holds."""
    return tuple(at for at, each in enumerate(ORDERS) if (each in sign) != (sign == "!="))


def comparison_in(step: Step, places: tuple[int, ...]) -> Expression | None:
    """What it means that a step is in one of these states, if its tree says so outright."""
    if step.kind == "test":
        sign = next(each for each in COMPARISONS if orders_for(each) == places)
        return Compare((sign,), parts(step.tree), kind="truth")
    is_plain = step.kind == "state" and step.tree.kind == "truth"
    return step.tree if is_plain and places == (step.variable.true_place,) else None


class Program(NamedTuple):
    """Steps by name with inputs first, and the findings, all of which are on discrete steps."""

    steps: Mapping[str, Step]
    findings: Mapping[str, Finding]

    def ancestors(self, names: Iterable[str]) -> set[str]:
        """These steps, and all that they read at any remove."""
        found = set(queue := list(names))
        for name in queue:
            for each in self.steps[name].inputs:
                if each.name not in found:
                    found.add(each.name)
                    queue.append(each.name)
        return found

    def pruned(self, wanted: Iterable[str]) -> "Program":
        """Only the steps that bear on these, or on the findings."""
        kept = self.ancestors([*wanted, *self.findings])
        return Program({n: step for n, step in self.steps.items() if n in kept}, self.findings)
