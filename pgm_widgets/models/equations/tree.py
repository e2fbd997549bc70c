"""An equation as a small immutable tree, checked against the node's parents.

Every part has a `kind`, and a `span` that says where it stands in the text. A truth value may
stand wherever a number may, as 1 or 0. Each `Draw` and `Pick` is independent of all the others.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from ...core.variable import Variable

Kind: TypeAlias = Literal["number", "truth", "label"]
Span: TypeAlias = tuple[int, int]


@dataclass(frozen=True, kw_only=True)
class _Part:
    kind: Kind
    span: Span = field(default=(0, 0), compare=False, repr=False)


@dataclass(frozen=True)
class Constant(_Part):
    """A number, a truth value or a label."""

    value: float | bool | str


@dataclass(frozen=True)
class Parent(_Part):
    """A parent's value. That of a discrete one is its state's number, truth value or label."""

    variable: Variable


@dataclass(frozen=True)
class InStates(_Part):
    """Whether a discrete parent is in one of the states at these places."""

    variable: Variable
    places: tuple[int, ...]


@dataclass(frozen=True)
class Apply(_Part):
    """An operator or a function, by its key in `functions.FUNCTIONS`."""

    function: str
    arguments: tuple["Expression", ...]


@dataclass(frozen=True)
class Compare(_Part):
    """A comparison, or a chain such as `0 < X <= 1`. Operator i follows argument i."""

    operators: tuple[str, ...]
    arguments: tuple["Expression", ...]


@dataclass(frozen=True)
class If(_Part):
    """`then if test else otherwise`. Only the branch that is taken has to be defined."""

    test: "Expression"
    then: "Expression"
    otherwise: "Expression"


@dataclass(frozen=True)
class Draw(_Part):
    """A draw from one of `distributions.DISTRIBUTIONS`, with every parameter in order."""

    distribution: str
    arguments: tuple["Expression", ...]


@dataclass(frozen=True)
class Pick(_Part):
    """`Categorical({...})`: outcome i with the probability that argument i gives."""

    outcomes: tuple[float | bool | str, ...]
    arguments: tuple["Expression", ...]


Expression: TypeAlias = Constant | Parent | InStates | Apply | Compare | If | Draw | Pick


def parts(tree: Expression) -> tuple[Expression, ...]:
    """The trees just below this one."""
    if isinstance(tree, If):
        return tree.test, tree.then, tree.otherwise
    return () if isinstance(tree, Constant | Parent | InStates) else tree.arguments


def with_parts(tree: Expression, new: Sequence[Expression]) -> Expression:
    """The tree with other trees just below it."""
    if isinstance(tree, If):
        return replace(tree, test=new[0], then=new[1], otherwise=new[2])
    if isinstance(tree, Constant | Parent | InStates):
        return tree
    return replace(tree, arguments=tuple(new))


def walk(tree: Expression) -> Iterator[Expression]:
    """The tree and all below it."""
    waiting = [tree]
    while waiting:
        yield (part := waiting.pop())
        waiting += reversed(parts(part))


def variables_in(tree: Expression) -> tuple[Variable, ...]:
    """The parents that it reads."""
    read = (part.variable for part in walk(tree) if isinstance(part, Parent | InStates))
    return tuple({variable.name: variable for variable in read}.values())


def is_random(tree: Expression) -> bool:
    """Whether it makes any draw."""
    return any(isinstance(part, Draw | Pick) for part in walk(tree))


def results_of(tree: Expression) -> list[Expression]:
    """The parts whose value may be the whole tree's."""
    return results_of(tree.then) + results_of(tree.otherwise) if isinstance(tree, If) else [tree]


def labels_of(tree: Expression) -> tuple[str, ...]:
    """The labels that a tree of that kind can give, in the order in which they are written."""
    if isinstance(tree, If):
        return tuple(dict.fromkeys([*labels_of(tree.then), *labels_of(tree.otherwise)]))
    if isinstance(tree, Parent):
        return tree.variable.states
    assert isinstance(tree, Constant | Pick)
    return tuple(map(str, tree.outcomes if isinstance(tree, Pick) else [tree.value]))
