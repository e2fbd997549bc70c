"""Edits to a node's numbers, and to the form that they take."""

from dataclasses import replace

from ...core.errors import PGMError
from ...core.messages import say, tr
from ...document.document import Document
from ...models.directed import DirectedModel
from ...models.family import Family
from ..equations import family_from, with_family
from ..losses import losing, lost_rules, unlinked
from ..operations import EDITS
from ..repair import with_model, with_room
from ..sheets import sheet_of


@EDITS
def edit_table(
    document: Document, scope: list[str], key: str, rows: list[int], values: list[list[float]]
) -> Document:
    if len(rows) != len(values):
        raise PGMError(
            say(
                "row_count",
                "There are {rows} rows to set, but numbers for {given}.",
                rows=len(rows),
                given=len(values),
            )
        )
    sheet = sheet_of(document.model, scope)
    model = sheet.with_rows(key, dict(zip(rows, values, strict=True)))
    return losing(replace(document, model=model), *lost_rules(document.model, model, scope[-1:]))


@EDITS
def set_form(
    document: Document,
    name: str,
    form: str,
    off: dict[str, str] | None = None,
    nearest: bool = False,
    if_exact: bool = False,
) -> Document:
    """Give a node a definition of another form.

    A form that would change the numbers is refused, unless `nearest` accepts that. With
    `if_exact`, a form that needs the user's word is passed over without complaint.
    """
    family = family_in(document, name)
    found = family.converted(form, off)
    if if_exact and (found.error or not found.is_settled):
        return document
    if not found.is_settled:
        raise PGMError(
            say(
                "off_state_unknown",
                "Neither labels nor numbers say which state of {node} is off. Choose one.",
                node=name,
            )
        )
    if found.family is family:
        return document
    edited = _with_family(document, found.family)
    if not found.error:
        return edited
    if not nearest:
        raise PGMError(
            say(
                "inexact_form",
                "The form {form} cannot give the table of {node}. The nearest changes {entry}, "
                "from {before:.4g} to {after:.4g}.",
                form=found.family.definition.title(family.variable),
                node=name,
                entry=entry_name(family, found.cell),
                before=family.table[found.cell],
                after=found.family.table[found.cell],
            )
        )
    loss = tr(
        "The nearest rule replaced the table of {node}, changing entries by up to {change:.3g}.",
        node=name,
        change=found.error,
    )
    return losing(edited, loss)


@EDITS
def set_off(document: Document, name: str, variable: str, state: str) -> Document:
    """Change one setting of a node's definition, such as which state of a parent is off."""
    family = family_in(document, name)
    changed, loss = family.with_setting(variable, state)
    if changed is family:
        return document
    edited = _with_family(document, changed)
    return losing(edited, loss) if loss else edited


@EDITS
def set_equation(document: Document, name: str, text: str, unit: str = "") -> Document:
    """Give a node a typed equation, with an arrow from each node that the text names."""
    before = directed_in(document)
    old, new = before.family(name), family_from(before, name, text, unit)
    if (old.rule, old.parents) == (new.rule, new.parents) and not old.is_unfilled:
        return document
    model, lost = with_family(before, new)
    if new.variable == old.variable:
        return replace(document, model=model)
    return with_room(losing(with_model(document, model), *lost, *unlinked(document, model)), [name])


def family_in(document: Document, name: str) -> Family:
    return directed_in(document).family(name)


def entry_name(family: Family, cell: tuple[int, ...]) -> str:
    axes = zip((*family.parents, family.variable), cell, strict=True)
    *given, own = (f"{variable.name} = {variable.states[at]}" for variable, at in axes)
    return f"P({own} | {', '.join(given)})" if given else f"P({own})"


def directed_in(document: Document) -> DirectedModel:
    if not isinstance(document.model, DirectedModel):
        raise PGMError(
            say("needs_bayes_net", "Only the nodes of a Bayesian network can follow a rule.")
        )
    return document.model


def _with_family(document: Document, family: Family) -> Document:
    return replace(document, model=directed_in(document).with_families([family]))
