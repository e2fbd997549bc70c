"""Keeping equations whole through the editor's edits, which a model alone would refuse.

Where an equation loses a parent, a typical value of that parent takes its place in the text.
Each function gives the new model, and sentences that say what it discarded.
"""

import ast
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from ..core.display import format_measure
from ..core.distribution import Distribution
from ..core.errors import PGMError, abridged, unknown_name
from ..core.graphs.graph import Edge
from ..core.messages import say, tr
from ..core.variable import DEFAULT_STATES, Variable
from ..models.decisions.network import DecisionNet
from ..models.definitions.equation import Equation, as_utility
from ..models.definitions.utility import Utility
from ..models.directed import DirectedModel
from ..models.dynamic.network import DynamicNet
from ..models.equations.syntax import parse, pointed
from ..models.equations.tree import Expression, If, InStates, Parent, Span, parts
from ..models.equations.writing import literal, rewritten
from ..models.family import Family
from ..models.model import Model
from .losses import lost_with_edges

_MOST_QUOTED = 120


def blank_family(variable: Variable, parents: Sequence[Variable], unit: str = "") -> Family:
    """A chance node that nobody has filled in. A number is then a standard Normal."""
    if not variable.is_numeric:
        return Family.of(variable, parents)
    blank = {"text": "Normal(0, 1)", "unit": unit, "unfilled": True}  # verbatim
    return Family.of(variable, parents, Equation.from_json(blank))


def freed(model: Model, edges: Iterable[Edge], *, keeping: bool = True) -> tuple[Model, list[str]]:
    """The model with no equation in the way of removing these edges, which are still there.

    Without `keeping` those equations are simply dropped, which needs no inference.
    """
    if not isinstance(model, DirectedModel):
        return model, []
    changed: dict[str, Family] = {}
    lost = []
    for parent, child in in_the_way(model, edges):
        family = changed.get(child) or model.family(child)
        if _uses(family, parent):
            changed[child], loss = _without_use(family, model if keeping else None, parent)
            lost.append(loss)
    return model.with_families(changed.values()) if changed else model, lost


def in_the_way(model: Model, edges: Iterable[Edge]) -> list[Edge]:
    """The edges that cannot be removed unless the child's equation is rewritten."""
    if not isinstance(model, DirectedModel):
        return []
    return [
        (parent, child)
        for parent, child in edges
        if _uses(family := model.family(child), parent)
        and (family.is_lazy or family.kind == "utility")
    ]


def pasted_without(family: Family, parent: str) -> str:
    """Says what became of an equation that was copied without a parent that it used."""
    if not isinstance(family.rule, Equation) or family.is_blank:
        return tr(
            "{parent} was not copied, so the equation of {node}, which used it, was deleted.",
            parent=parent,
            node=family.name,
        )
    return tr(
        "{parent} was not copied, so a typical value takes its place. The equation of {node} is "
        "now: {text}",
        parent=parent,
        node=family.name,
        text=abridged(family.rule.text, _MOST_QUOTED),
    )


def _uses(family: Family, parent: str) -> bool:
    names, rule = family.parent_names, family.rule
    is_possible = isinstance(rule, Equation) and parent in names
    return is_possible and family.definition.depends_on(family, names.index(parent))


def _without_use(family: Family, model: DirectedModel | None, parent: str) -> tuple[Family, str]:
    equation = family.rule
    assert isinstance(equation, Equation)
    fields = {"node": family.name, "parent": parent, "text": abridged(equation.text, _MOST_QUOTED)}
    if model is not None:
        with suppress(PGMError):
            shown, place = _typical(model, parent)
            changes = _fixing(equation.text, equation.tree, parent, shown, place)
            fixed = type(equation)(rewritten(equation.text, changes), equation.unit)
            edited = Family.of(family.variable, family.parents, fixed)
            if not _uses(edited, parent):
                return edited, tr(
                    "The equation of {node} now takes {parent} to be {value}. It was: {text}",
                    value=shown,
                    **fields,
                )
    if family.kind == "utility":
        blank = Family.of(family.variable, family.parents, Utility.unfilled(family.parents))
    elif family.variable.is_numeric:
        blank = blank_family(family.variable, family.parents, family.unit)
    else:
        uniform = Equation.nearest(Family.of(family.variable), {}).definition
        blank = Family.of(family.variable, family.parents, uniform)
    return blank, tr("The equation of {node} used {parent}, and was deleted: {text}", **fields)


def _typical(model: DirectedModel, name: str) -> tuple[str, int | None]:
    """A number's prior mean, or the most probable state with its place."""
    prior = model.marginals()[name] if isinstance(model, DecisionNet) else model.query(name)
    if isinstance(prior, Distribution):
        return format_measure(prior.mean(), prior.std()), None
    place = int(np.argmax(prior.values))
    return model.states(name)[place], place


def _fixing(
    text: str, tree: Expression, name: str, shown: str, place: int | None
) -> dict[Span, str]:
    """The changes to an equation's text that put a constant wherever it reads one parent."""

    def constant(part: Expression) -> str | None:
        if not isinstance(part, Parent | InStates) or part.variable.name != name:
            return None
        if isinstance(part, InStates):
            return literal(place in part.places)
        if part.kind != "number":
            return literal(place == part.variable.true_place if part.kind == "truth" else shown)
        number = shown if place is None else literal(float(part.variable.checked_numbers()[place]))
        return f"({number})" if number.startswith("-") else number

    def changes(part: Expression) -> dict[Span, str]:
        if (value := constant(part)) is not None:
            return {part.span: value}
        if isinstance(part, If) and (test := constant(part.test)) is not None:
            kept = part.then if test == literal(True) else part.otherwise
            start, end = kept.span
            inner = {(a - start, b - start): new for (a, b), new in changes(kept).items()}
            branch = rewritten(text[start:end], inner)
            return {part.span: branch}
        return {span: new for each in parts(part) for span, new in changes(each).items()}

    return changes(tree)


def with_family(model: DirectedModel, family: Family) -> tuple[DirectedModel, list[str]]:
    """The model with a node defined afresh, even as a number in place of states or the reverse."""
    name, variable = family.name, family.variable
    if isinstance(model, DynamicNet):
        if variable != model.domain[name]:
            raise only_chance_in_time()
        for parent in family.parent_names[len(model.parents(name)) :]:
            model = model.with_edge(parent, name)  # Its start tables need the new parents too.
    if variable == model.domain[name]:
        return model.with_families([family]), []
    if variable.is_numeric and isinstance(model, DecisionNet):
        raise no_numbers_with_decisions(name)
    changed, lost = {name: family}, []
    for child in map(model.family, model.children(name)):
        parents = [variable if each.name == name else each for each in child.parents]
        if child.kind == "chance" and child.is_blank:
            changed[child.name] = blank_family(child.variable, parents, child.unit)
            continue
        check_takes(child, variable)
        if isinstance(child.rule, Equation):
            with suppress(PGMError):
                changed[child.name] = Family.of(child.variable, parents, child.rule)
                continue
        loose, replaced = freed(model, [(name, child.name)])
        assert isinstance(loose, DirectedModel)
        lost += [*replaced, *lost_with_edges(loose, [(name, child.name)])]
        changed[child.name] = loose.family(child.name).without_parent(name).with_parent(variable)
        lost += became_equation(child, changed[child.name], name)
    edited = model.from_families(changed.get(each.name, each) for each in model.families)
    return edited.with_notes(**model.notes.to_dict()), lost


def check_takes(child: Family, parent: Variable) -> None:
    """Refuse a numeric parent for a rule that is too wide to be written out as an equation."""
    if parent.is_numeric and child.is_lazy and not child.definition.takes_numbers:
        raise PGMError(
            say(
                "needs_equation",
                "The rule of {node} cannot take a number such as {parent}. Put a node between "
                "them that turns {parent} into states.",
                node=child.name,
                parent=parent.name,
            )
        )


def became_equation(before: Family, after: Family, parent: str) -> list[str]:
    """Says so if a numeric parent has turned a node's table or rule into an equation."""
    if isinstance(before.rule, Equation) or not isinstance(after.rule, Equation) or before.is_blank:
        return []
    sentence = tr(
        "The table of {node} is now written as an equation, since {parent} is a number. Edit it "
        "to say what {parent} does.",
        node=after.name,
        parent=parent,
    )
    return [sentence]


def only_chance_in_time() -> PGMError:
    return PGMError(
        say(
            "needs_bayes_net",
            "A dynamic network holds only chance nodes with listed states. For a number, a "
            "decision or a utility, make every node static, or open model.unroll(steps).",
        )
    )


def no_numbers_with_decisions(name: str) -> PGMError:
    return PGMError(
        say(
            "numeric_variable",
            "A network cannot have both numbers, such as {variable}, and decisions or utilities. "
            "Use a Chance node whose states are numbers, such as 0, 10, 20.",
            variable=name,
        )
    )


def family_from(model: DirectedModel, name: str, text: str, unit: str) -> Family:
    """A node with a typed equation. Other nodes that the text names become its parents.

    The result decides afresh what the node is, unless someone has given it states of its own.
    """
    family, source = model.family(name), parse(text)
    calls = {id(part.func) for part in ast.walk(source.root) if isinstance(part, ast.Call)}
    words = [p for p in ast.walk(source.root) if isinstance(p, ast.Name) and id(p) not in calls]
    parents, free = list(family.parents), possible_parents(model, name)
    for word in sorted(words, key=source.span):
        each, span = source.name(word), source.span(word)
        if source.spelling(word) == "pi" and each not in family.parent_names:
            continue
        if each in family.parent_names:
            continue
        if each in free:
            parents += [] if model.domain[each] in parents else [model.domain[each]]
        elif each in model.domain and model.family(each).kind != "utility":
            complaint = say(
                "cycle",
                "An arrow from {parent} to {child} would close a cycle.",
                parent=each,
                child=name,
            )
            raise pointed(complaint, text, span)
        elif not _is_misquoted(each, parents):
            complaint = say("unknown_variable", "There is no node {name!r} to use.", name=each)
            raise pointed(unknown_name(complaint, each, free), text, span)
    equation, variable = Equation(text, unit), family.variable
    if family.kind == "utility":
        return Family.of(variable, parents, as_utility(equation))
    if variable.states in ((), DEFAULT_STATES):
        variable = equation.variable_for(parents, variable)
    return Family.of(variable, parents, equation)


def _is_misquoted(word: str, variables: Sequence[Variable]) -> bool:
    """Whether a word is a state or a truth value, for which the binder has better advice."""
    return word.casefold() in ("true", "false") or any(word in each.states for each in variables)


def possible_parents(model: DirectedModel, name: str) -> list[str]:
    """The nodes that are its parents, or from which an arrow to it would close no cycle."""
    below = {name}
    for each in model.graph.order:
        if not below.isdisjoint(model.graph.parents[each]):
            below.add(each)
    free = [f.name for f in model.families if f.name not in below and f.kind != "utility"]
    return free + [parent for parent in model.parents(name) if parent not in model]
