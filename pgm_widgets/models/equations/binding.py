"""From syntax to a checked tree: names become parents, labels become states, and kinds agree.

Only the syntax that is listed here has a meaning. All the rest of Python is refused.
"""

import ast
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ...core.errors import PGMError, unknown_name
from ...core.messages import Sentence, say
from ...core.variable import Variable
from .distributions import BERNOULLI, DISTRIBUTIONS
from .functions import COUNTING, FUNCTIONS, KTH, SAME_AS
from .syntax import CATEGORICAL, MAX_DEPTH, Source, miswritten, pointed, too_deep, unreadable
from .tree import (
    Apply,
    Compare,
    Constant,
    Draw,
    Expression,
    If,
    InStates,
    Kind,
    Parent,
    Pick,
    Span,
)

_SIGNS: dict[type, str] = {ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%"}
_SIGNS |= {ast.Pow: "**", ast.And: "and", ast.Or: "or", ast.Eq: "==", ast.NotEq: "!="}
_SIGNS |= {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
_Listed = ast.Tuple | ast.List | ast.Set


class Mention(NamedTuple):
    """A place in the text that names a parent, or with `state` one of its states.

    `parent` is None for a label that the equation gives as its result.
    """

    span: Span
    parent: str | None
    state: str | None = None


def bind(source: Source, parents: Sequence[Variable]) -> tuple[Expression, tuple[Mention, ...]]:
    """The checked tree, and each place where the text names a parent or a state."""
    binder = _Binder(source, parents)
    tree = binder.read(source.root)
    results = (Mention(source.span(n), None, source.label(n)) for n in _result_labels(source.root))
    return tree, (*binder.mentions.values(), *results)


def _result_labels(node: ast.expr | None) -> list[ast.Constant]:
    """The labels that may be the result. One that is only compared is no state of the child."""
    match node:
        case ast.Constant(value=str()):
            return [node]
        case ast.IfExp():
            return _result_labels(node.body) + _result_labels(node.orelse)
        case ast.Call(args=[ast.Dict(keys=keys)]):
            return [label for key in keys for label in _result_labels(key)]
    return []


def kind_of(variable: Variable) -> Kind:
    """What a parent's name stands for."""
    are_truths = variable.levels is None and set(map(type, variable.given_states)) == {bool}
    if variable.is_numeric or (variable.numbers is not None and not are_truths):
        return "number"
    return "label" if variable.true_place is None else "truth"


class _Binder:
    def __init__(self, source: Source, parents: Sequence[Variable]) -> None:
        self.source, self.depth = source, 0
        self.parents = {parent.name: parent for parent in parents}
        self.mentions: dict[Span, Mention] = {}

    def error(self, complaint: PGMError | Sentence, span: Span) -> PGMError:
        return pointed(complaint, self.source.text, span)

    def read(self, node: ast.expr, kind: Kind | None = None) -> Expression:
        span = self.source.span(node)
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise too_deep(self.source.text, span)
        tree = self._read(node, span)
        self.depth -= 1
        return tree if kind is None else self.as_kind(tree, kind)

    def _read(self, node: ast.expr, span: Span) -> Expression:
        match node:
            case ast.Constant(value=bool(value)):
                return Constant(value, kind="truth", span=span)
            case ast.Constant(value=str()):
                return Constant(self.source.label(node), kind="label", span=span)
            case ast.Constant(value=int(number) | float(number)):
                if number > 1e308:
                    raise self.error(say("number_too_large", "This number is too large."), span)
                return Constant(float(number), kind="number", span=span)
            case ast.Name():
                return self.name(node, span)
            case ast.UnaryOp(op=ast.Not()):
                return self.applied("not", [node.operand], span)
            case ast.UnaryOp(op=ast.USub()):
                return _negated(self.read(node.operand, "number"), span)
            case ast.UnaryOp(op=ast.UAdd()):
                return self.read(node.operand, "number")
            case ast.BinOp(op=ast.Add() | ast.Sub()):
                return self.sum(node, span)
            case ast.BinOp() if type(node.op) in _SIGNS:
                return self.applied(_SIGNS[type(node.op)], [node.left, node.right], span)
            case ast.BoolOp():
                return self.applied(_SIGNS[type(node.op)], node.values, span)
            case ast.Compare(ops=[ast.In() | ast.NotIn() as sign], comparators=[among]) if (
                isinstance(among, _Listed) and among.elts
            ):
                test = self.membership(self.read(node.left), list(map(self.read, among.elts)), span)
                return test if isinstance(sign, ast.In) else _denied(test)
            case ast.Compare() if all(type(sign) in _SIGNS for sign in node.ops):
                return self.comparison(node, span)
            case ast.Compare(ops=[ast.Is()]):
                between = self.source.span(node.left)[1], self.source.span(node.comparators[0])[0]
                at = self.source.text.index("is", *between)
                raise miswritten(self.source.text, (at, at + 2), "==")
            case ast.IfExp():
                then, test = self.read(node.body), self.read(node.test, "truth")
                kind, branches = self.alike([then, self.read(node.orelse)])
                return If(test, *branches, kind=kind, span=span)
            case ast.Call(func=ast.Name(id=name)):
                if name in DISTRIBUTIONS:
                    return self.draw(name, node, span)
                return self.pick(node, span) if name == CATEGORICAL else self.call(name, node, span)
        raise unreadable(self.source.text, span)

    def name(self, node: ast.Name, span: Span) -> Expression:
        if (name := self.source.name(node)) in self.parents:
            self.mentions[span] = Mention(span, name)
            return Parent(self.parents[name], kind=kind_of(self.parents[name]), span=span)
        if self.source.spelling(node) == "pi":
            return Constant(math.pi, kind="number", span=span)
        if any(name in parent.states for parent in self.parents.values()):
            raise miswritten(self.source.text, span, repr(name))
        if name.casefold() in ("true", "false"):
            raise miswritten(self.source.text, span, name.capitalize())
        complaint = say(
            "unknown_parent",
            "{name!r} is not a parent of this node, and an equation can use only its parents.",
            name=name,
        )
        raise self.error(unknown_name(complaint, name, self.parents), span)

    def as_kind(self, tree: Expression, kind: Kind) -> Expression:
        """The tree where a number, a truth value or a label is needed."""
        if tree.kind == kind or (tree.kind, kind) == ("truth", "number"):
            return tree
        if isinstance(tree, Parent) and not tree.variable.is_numeric:
            variable = tree.variable
            if kind == "label" or (kind == "truth" and variable.true_place is not None):
                return replace(tree, kind=kind)
            complaint = say(
                "state_as_value",
                "{variable} has named states, so it cannot be used like this. Test for a state, "
                "as in {variable} == {state!r}.",
                variable=variable.name,
                state=variable.states[0],
            )
        elif kind == "truth":
            complaint = say("needs_truth", "This must be true or false, as X > 0 is.")
        elif kind == "number":
            complaint = say("needs_number", "This must be a number, not a label.")
        else:
            complaint = say("needs_label", "This must be a label, like the value beside it.")
        raise self.error(complaint, tree.span)

    def alike(self, trees: Sequence[Expression]) -> tuple[Kind, list[Expression]]:
        """Alternatives as one kind."""
        kinds = {tree.kind for tree in trees}
        kind: Kind = "label" if "label" in kinds else "number" if "number" in kinds else "truth"
        return kind, [self.as_kind(tree, kind) for tree in trees]

    def applied(self, name: str, nodes: Sequence[ast.expr], span: Span) -> Apply:
        function = FUNCTIONS[name]
        arguments = [
            self.read(node, "number" if name in COUNTING and not at else function.takes)
            for at, node in enumerate(nodes)
        ]
        return Apply(SAME_AS.get(name, name), tuple(arguments), kind=function.gives, span=span)

    def sum(self, node: ast.expr, span: Span) -> Apply:
        """A run of + and - as one sum, so that its length does not count as depth."""
        later = []
        while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
            later.append(node)
            node = node.left
        terms = [self.read(node, "number")]
        for step in reversed(later):
            term = self.read(step.right, "number")
            terms.append(_negated(term, term.span) if isinstance(step.op, ast.Sub) else term)
        return Apply("+", tuple(terms), kind="number", span=span)

    def comparison(self, node: ast.Compare, span: Span) -> Expression:
        signs = tuple(_SIGNS[type(sign)] for sign in node.ops)
        sides = [self.read(side) for side in (node.left, *node.comparators)]
        if signs in (("==",), ("!=",)):
            for subject, other in (sides, sides[::-1]):
                if test := self.in_states(subject, [other], span):
                    return test if signs == ("==",) else _denied(test)
        if set(signs) <= {"==", "!="}:
            sides = self.alike(sides)[1]
        else:
            for side in sides:
                if isinstance(side, Parent) and side.kind == "truth" and not side.variable.values:
                    self.as_kind(replace(side, kind="label"), "number")
            sides = [self.as_kind(side, "number") for side in sides]
        return Compare(signs, tuple(sides), kind="truth", span=span)

    def membership(self, subject: Expression, among: list[Expression], span: Span) -> Expression:
        return self.in_states(subject, among, span) or Apply(
            "in", tuple(self.alike([subject, *among])[1]), kind="truth", span=span
        )

    def in_states(
        self, subject: Expression, among: Sequence[Expression], span: Span
    ) -> InStates | None:
        """A discrete parent's test against constants, each of which must be one of its states."""
        constants = [each for each in among if isinstance(each, Constant)]
        is_discrete = isinstance(subject, Parent) and not subject.variable.is_numeric
        if not (is_discrete and isinstance(subject, Parent)) or len(constants) < len(among):
            return None
        variable, places = subject.variable, set()
        for constant in constants:
            if variable.cuts is not None and constant.kind != "label":
                self.as_kind(subject, "number")
            try:
                found = places_of(variable, constant.value)
            except PGMError as error:
                raise self.error(error, constant.span) from None
            places.update(found)
            state = variable.states[found[0]]
            self.mentions[constant.span] = Mention(constant.span, variable.name, state)
        return InStates(variable, tuple(sorted(places)), kind="truth", span=span)

    def call(self, name: str, node: ast.Call, span: Span) -> Apply:
        function, nodes = FUNCTIONS[name], node.args
        if function.most is None and nodes and isinstance(nodes[-1], _Listed):
            nodes = [*nodes[:-1], *nodes[-1].elts]
        if node.keywords or not function.least <= len(nodes) <= (function.most or len(nodes)):
            usual = (
                "k, a, b, ..." if name in COUNTING + KTH else "x" if function.most else "a, b, ..."
            )
            raise self.wrong_arguments(f"{name}({usual})", span)
        tree = self.applied(name, nodes, span)
        k, count = tree.arguments[0], len(nodes) - 1
        if name in KTH and not (isinstance(k, Constant) and k.value in range(1, count + 1)):
            complaint = say(
                "wrong_arguments", "Write k as a whole number from 1 to {count}.", count=count
            )
            raise self.error(complaint, k.span)
        return tree

    def wrong_arguments(self, usage: str, span: Span) -> PGMError:
        complaint = say("wrong_arguments", "The arguments do not fit. Write {usage}.", usage=usage)
        return self.error(complaint, span)

    def draw(self, name: str, node: ast.Call, span: Span) -> Draw:
        names = DISTRIBUTIONS[name].parameters
        named = {each.arg or "": each.value for each in node.keywords}
        rest = names[len(node.args) :]
        if len(node.args) + len(node.keywords) != len(names) or set(named) != set(rest):
            raise self.wrong_arguments(f"{name}({', '.join(names)})", span)
        arguments = [
            self.read(each, "number") for each in (*node.args, *map(named.__getitem__, rest))
        ]
        kind: Kind = "truth" if name == BERNOULLI else "number"
        return Draw(name, tuple(arguments), kind=kind, span=span)

    def pick(self, node: ast.Call, span: Span) -> Pick:
        match node:
            case ast.Call(args=[ast.Dict(keys=keys, values=values)], keywords=[]) if keys:
                kind, trees = self.alike([self.read(key) for key in keys if key])
                outcomes = tuple(each.value for each in trees if isinstance(each, Constant))
                if len(set(outcomes)) == len(keys):
                    chances = tuple(self.read(value, "number") for value in values)
                    return Pick(outcomes, chances, kind=kind, span=span)
        raise self.wrong_arguments("Categorical({'low': 0.2, 'high': 0.8})", span)  # verbatim


def places_of(variable: Variable, value: float | bool | str) -> list[int]:
    """The places of the states that a constant names."""
    if isinstance(value, bool) and (true := variable.true_place) is not None:
        return [true if value else 1 - true]
    numbers = variable.numbers or ()
    return [at for at, number in enumerate(numbers) if number == value] or [variable.index(value)]


def _negated(tree: Expression, span: Span) -> Expression:
    if isinstance(tree, Constant):
        return Constant(-float(tree.value), kind="number", span=span)
    return Apply("negative", (tree,), kind="number", span=span)


def _denied(test: Expression) -> Apply:
    return Apply("not", (test,), kind="truth", span=test.span)
