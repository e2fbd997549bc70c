"""A node that is defined by an equation in its parents, which may hold random draws.

| Edit | Equation |
|---|---|
| Rename a parent or a state | Those places in the text are rewritten. |
| Add a parent or a state | The text stays. |
| Remove a parent or a state that it uses | A discrete node keeps its table. Any other is refused. |
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from typing import Any, Self

import numpy as np

from ...core.arrays import Floats
from ...core.errors import PGMError
from ...core.messages import paragraph, say, tr
from ...core.variable import DEFAULT_STATES, Variable, not_discrete
from ..conditional import table_shape
from ..equations.binding import Mention, bind, kind_of
from ..equations.budget import check_terms
from ..equations.chances import chances
from ..equations.evaluation import Rows, Undefined, check_parameters, evaluate
from ..equations.splitting import split
from ..equations.syntax import parse, pointed, quoted_name
from ..equations.tree import (
    Draw,
    Expression,
    Parent,
    Pick,
    Span,
    is_random,
    labels_of,
    parts,
    results_of,
    variables_in,
    walk,
)
from ..equations.writing import by_states, literal, respelt, rewritten, state_test, table_text
from ..pieces import MOST_EAGER_CELLS, Piece, cell_count
from .definition import (
    Call,
    Declaration,
    Definition,
    Nearest,
    Node,
    Origin,
    Parameters,
    Settings,
    filled,
)
from .table import FullTable, table_sheet
from .utility import Utility


class Equation(Definition):
    """A node's value as an equation in its parents. The text is parsed, and never run as code.

    An equation that gives a number makes a numeric node. One that gives a truth value makes a
    node with the states yes and no, and one that gives labels makes a node with those. States
    that are given in `states=` are kept. The manual's page "Numbers" lists all that can be written.

    Args:
        text: An expression as in Python, with names that are not identifiers in backticks.
        unit: What the node's numbers are measured in. It is shown, and never converted.

    Attributes:
        text: The equation as it was written.
        unit: Its unit, or "".

    Example:
        >>> import pgm_widgets as pw
        >>> bn = pw.BayesNet("Load -> Fail <- Strength", cpts={
        ...     "Load": pw.Equation("Normal(80, 6)", unit="kN"),
        ...     "Strength": pw.Equation("Normal(110, 8)", unit="kN"),
        ...     "Fail": pw.Equation("Load > Strength"),
        ... })
        >>> round(bn.query("Fail")["yes"], 5)
        0.00135
    """

    form, key, menu_place, takes_numbers = "equation", "equation", 30, True

    # These are set by `bound`.
    tree: Expression
    _mentions: tuple[Mention, ...]

    _is_placeholder = False

    def __init__(self, text: str, unit: str = "") -> None:
        if not isinstance(text, str) or not isinstance(unit, str | None):
            raise PGMError(
                say(
                    "wrong_type",
                    "An equation and its unit are text, such as 'Normal(0, 1)', not {value!r}.",
                    value=unit if isinstance(text, str) else text,
                )
            )
        self._source, self._unit = parse(text), unit or ""

    @property
    def text(self) -> str:
        """The equation as it was written."""
        return self._source.text

    @property
    def unit(self) -> str:
        """What its numbers are measured in, or ""."""
        return self._unit

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Equation):
            return NotImplemented
        return (self.text, self.unit) == (other.text, other.unit)

    def __hash__(self) -> int:
        return hash((self.text, self.unit))

    def __repr__(self) -> str:
        unit = f", unit={self.unit!r}" if self.unit else ""
        return f"Equation({self.text!r}{unit})"  # verbatim

    @contextmanager
    def explaining(self, node: str) -> Iterator[None]:
        """Make an error that is raised inside name the node, and point at its place in the text.

        Args:
            node: The node's name.
        """
        try:
            yield
        except PGMError as error:
            if error.code == "split_too_large":
                raise
            if isinstance(error, Undefined):
                error = pointed(self._with_repair(error), self.text, error.span)
            text = paragraph(tr("The equation of {node} has a fault.", node=node), str(error))
            raise type(error)(error.sentence.reworded(text, node=node)) from None

    def _with_repair(self, error: Undefined) -> Undefined:
        """The error, with the text to write in place of the part that fails."""
        if not error.repair:
            return error
        (at, pattern), (start, end) = error.repair, error.span
        part = next(p for p in walk(self.tree) if p.span == error.span and len(parts(p)) > at)
        first, last = parts(part)[at].span
        text = self.text[start:first] + pattern.format(self.text[first:last]) + self.text[last:end]
        advice = tr("To keep the value in range, write {text} in its place.", text=text)
        return Undefined(error.sentence.then(advice), error.span)

    @classmethod
    def title(cls, child: Variable) -> str:
        return tr("Equation")

    @classmethod
    def nearest(cls, node: Node, settings: Settings) -> Nearest:
        equation = cls(table_text(node.parents, node.variable, node.table))
        equation._is_placeholder = bool(node.default_rows.all())
        return Nearest(equation)

    @classmethod
    def check_size(cls, parents: Sequence[Variable], child: Variable) -> None:
        """An equation of any width can be stated. Only its table has a limit."""

    def is_lazy(self, parents: Sequence[Variable], child: Variable) -> bool:
        return not 0 < cell_count(parents, child) <= MOST_EAGER_CELLS

    def split(self, parents: Sequence[Variable], child: Variable) -> list[Piece]:
        with self.explaining(child.name):
            return split(self.tree, parents, child)

    def variable_for(self, parents: Sequence[Variable], child: Variable) -> Variable:
        with self.explaining(child.name):
            tree = bind(self._source, parents)[0]
        if tree.kind == "number":
            return Variable(child.name, ())
        labels = DEFAULT_STATES if tree.kind == "truth" else labels_of(tree)
        return child if set(labels) <= set(child.states) else Variable.of(child.name, labels)

    def bound(self, parents: Sequence[Variable], child: Variable) -> Self:
        equation = copy(self)
        with self.explaining(child.name):
            equation.tree, equation._mentions = bind(self._source, parents)
            equation._check_result(child)
            equation._check_constants()
        return equation

    def _check_result(self, child: Variable) -> None:
        tree = self.tree
        if tree.kind == "label" and not child.is_numeric:
            spans = {m.state: m.span for m in self._mentions if m.parent is None}
            for label in labels_of(tree):
                try:
                    child.index(label)
                except PGMError as error:
                    raise pointed(error, self.text, spans.get(label, tree.span)) from None
        elif tree.kind == "label":
            raise Undefined(say("needs_number", "This must be a number, not a label."), tree.span)
        elif kind_of(child) != "number" and child.cuts is None and kind_of(child) != tree.kind:
            complaint = say(
                "unclear_outcome",
                "The result does not say which of the states {states!r:and} is meant. Give a "
                "label, as in {first!r} if ... else {last!r}.",
                states=child.states,
                first=child.states[0],
                last=child.states[-1],
            )
            raise Undefined(complaint, tree.span)

    def _check_constants(self) -> None:
        """Refuse at once a value or a draw's parameters that are wrong whatever the parents are."""
        one = Rows.every(())
        for part in walk(self.tree):
            if isinstance(part, Draw | Pick) and all(map(_is_constant, part.arguments)):
                check_parameters(part, [evaluate(each, one) for each in part.arguments])
        if _is_constant(self.tree):
            evaluate(self.tree, one)

    def compile(self, parents: Sequence[Variable], child: Variable) -> Floats:
        for variable in (child, *parents):
            if variable.is_numeric:
                raise not_discrete(variable.name)
        shape = table_shape(parents, child)
        with self.explaining(child.name):
            return chances(self.tree, Rows.every(parents), child).reshape(shape)

    def sheet(self, node: Node) -> Parameters:
        return table_sheet(node)

    def with_sheet(self, node: Node, values: Floats) -> Declaration:
        return FullTable(values)

    def to_json(self, node: Node) -> dict[str, Any]:
        return filled(text=self.text, unit=self.unit, unfilled=self._is_placeholder)

    @classmethod
    def from_json(cls, data: Any) -> Self:
        equation = cls(data["text"], data.get("unit", ""))
        equation._is_placeholder = data.get("unfilled") is True
        return equation

    def to_python(self, node: Node) -> Call:
        return Call("pw.Equation", (self.text,), filled(unit=self.unit))

    def is_unfilled(self, node: Node) -> bool:
        return self._is_placeholder

    def depends_on(self, node: Node, axis: int) -> bool:
        return any(mention.parent == node.parents[axis].name for mention in self._mentions)

    def has_numbers_for(self, node: Node, axis: int, states: Sequence[int]) -> bool:
        return self.depends_on(node, axis)

    def with_parent(self, node: Node, parent: Variable) -> Declaration | None:
        # A parent called pi would take the place of the constant.
        return self._with_text(self._keeping_pi(parent.name, {}))

    def without_parent(self, node: Node, axis: int) -> Declaration | None:
        if self.depends_on(node, axis):
            return self._lost(node, node.parents[axis].name)
        return self

    def with_parent_replaced(
        self, node: Node, axis: int, parent: Variable, origin: Origin
    ) -> Declaration | None:
        old = node.parents[axis]
        changes = self._restated(old.name, old, parent, origin)
        if changes is None:
            return self._lost(node, old.name)
        if parent.name != old.name:
            named = (m.span for m in self._mentions if (m.parent, m.state) == (old.name, None))
            changes |= dict.fromkeys(named, quoted_name(parent.name))
        for part in walk(self.tree):
            if not (isinstance(part, Parent) and part.variable.name == old.name):
                continue
            if part.kind == "truth" and not _keeps_truth(old, parent, origin):
                if old.true_place not in origin:
                    return self._lost(node, old.name)
                changes[part.span] = f"({state_test(parent, [origin.index(old.true_place)])})"
            elif part.kind == "label" and _is_relabelled(old, parent, origin):
                return self._lost(node, old.name)
        parents = (*node.parents[:axis], parent, *node.parents[axis + 1 :])
        text = self._keeping_pi(parent.name, changes)
        return self._checked(text, parents, node.variable) or self._lost(node, old.name)

    def with_variable(self, node: Node, child: Variable, origin: Origin) -> Declaration | None:
        old, text = node.variable, self.text
        if self._is_placeholder and not child.is_numeric:
            uniform = np.full(len(child), 1 / len(child))
            return self._with_text(table_text((), child, uniform))
        if self.tree.kind == "label":
            # A parent's label that is passed on as the result has no place in the text to rewrite.
            passes_on = any(isinstance(part, Parent) for part in results_of(self.tree))
            changes = self._restated(None, old, child, origin)
            if changes is None or (passes_on and _is_relabelled(old, child, origin)):
                return self._lost(node, old.name)
            text = rewritten(text, changes)
        elif self.tree.kind == "truth" and not _keeps_truth(old, child, origin):
            if (true := old.true_place) is None or not {0, 1} <= set(origin):
                return self._lost(node, old.name)
            yes, no = (child.states[origin.index(at)] for at in (true, 1 - true))
            text = f"{yes!r} if ({text}) else {no!r}"  # verbatim
        return self._checked(text, node.parents, child) or self._lost(node, old.name)

    def _restated(
        self, owner: str | None, old: Variable, new: Variable, origin: Origin
    ) -> dict[Span, str] | None:
        """The new spelling of each renamed state, or None if one that is used has gone."""
        changes = {}
        for span, parent, state in self._mentions:
            if parent == owner and state is not None:
                if (was := old.index(state)) not in origin:
                    return None
                if new.states[place := origin.index(was)] != old.states[was]:
                    changes[span] = respelt(self.text[slice(*span)], new, place)
        return changes

    def _keeping_pi(self, name: str, changes: Mapping[Span, str]) -> str:
        spans = [part.span for part in walk(self.tree) if not isinstance(part, Parent)]
        constants = [span for span in spans if name == "pi" == self.text[slice(*span)]]
        return rewritten(self.text, {**changes, **dict.fromkeys(constants, repr(math.pi))})

    def _with_text(self, text: str) -> Self:
        equation = type(self)(text, self.unit)
        equation._is_placeholder = self._is_placeholder
        return equation

    def _checked(self, text: str, parents: Sequence[Variable], child: Variable) -> Self | None:
        with suppress(PGMError):
            equation = self._with_text(text).bound(parents, child)
            if not equation.is_lazy(parents, child):
                equation.compile(parents, child)
            return equation
        return None

    def _lost(self, node: Node, name: str) -> Declaration | None:
        """The text cannot follow an edit. A small table can; otherwise the edit is refused."""
        if self.node_kind == "chance" and not self.is_lazy(node.parents, node.variable):
            return None
        raise PGMError(
            say(
                "equation_in_the_way",
                "The equation of {node} uses {variable} as it is now. Change the equation first.",
                node=node.variable.name,
                variable=name,
            )
        )


class UtilityEquation(Equation):
    """An equation that gives a utility node's number from its discrete parents."""

    form, key, node_kind, takes_numbers = "utility_equation", "utility_equation", "utility", False

    @classmethod
    def nearest(cls, node: Node, settings: Settings) -> Nearest:
        rows = list(map(literal, node.table.ravel().tolist()))
        return Nearest(cls(by_states(node.parents, rows)))

    def is_lazy(self, parents: Sequence[Variable], child: Variable) -> bool:
        return False

    def variable_for(self, parents: Sequence[Variable], child: Variable) -> Variable:
        return child

    def _check_result(self, child: Variable) -> None:
        super()._check_result(Variable(child.name, ()))
        if is_random(self.tree):
            complaint = say(
                "random_utility",
                "A utility cannot hold a draw. Write its expected value, or give the draw a "
                "chance node of its own.",
            )
            raise Undefined(complaint, self.tree.span)

    def compile(self, parents: Sequence[Variable], child: Variable) -> Floats:
        table_shape(parents, child)
        with self.explaining(child.name):
            check_terms(self.tree, rows := Rows.every(parents))
            values = evaluate(self.tree, rows)
        return Utility(values).bound(parents, child).compile(parents, child)

    def sheet(self, node: Node) -> Parameters:
        return table_sheet(node)._replace(cells="numbers")

    def with_sheet(self, node: Node, values: Floats) -> Declaration:
        return Utility(values)


def as_utility(numbers: object) -> Definition:
    """What `utilities=` was given for a node, as its definition."""
    if isinstance(numbers, Equation):
        return UtilityEquation(numbers.text, numbers.unit)
    return Utility(numbers)


def _is_constant(tree: Expression) -> bool:
    return not variables_in(tree) and not is_random(tree)


def _keeps_truth(old: Variable, new: Variable, origin: Origin) -> bool:
    true = new.true_place
    return true is not None and origin[true] == old.true_place and None not in origin


def _is_relabelled(old: Variable, new: Variable, origin: Origin) -> bool:
    pairs = zip(new.states, origin, strict=True)
    return any(at is not None and old.states[at] != label for label, at in pairs)
