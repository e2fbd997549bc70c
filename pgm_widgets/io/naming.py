"""Names that a format cannot hold: refused, or on request replaced by ones that it can."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple, TypeAlias
from unicodedata import combining, normalize
from uuid import uuid4

import numpy as np

from ..core.errors import FormatError
from ..core.evidence import Evidence
from ..core.messages import listed, say, tr
from ..core.variable import Variable
from ..document.document import Document
from ..document.settings import TimeSettings
from ..models.directed import DirectedModel
from ..models.dynamic.lags import lagged, split_lag
from ..models.dynamic.network import DynamicNet
from ..models.family import Family, variable_from_dict, variable_to_dict
from ..models.model import Model
from .numeric_states import levels_of

Speller: TypeAlias = Callable[[str, int], str]
"""From a name and its place in its list to a name that can be held: the same one if possible."""

# Dropping these would make "<5" look like ">5", and "-1" like "1".
_SIGNS = {"<=": "le_", "≤": "le_", ">=": "ge_", "≥": "ge_", "<": "lt_", ">": "gt_"}
_SIGNS |= {"+": "_plus", "%": "_pct", "-": "minus", ".": "p"}
_SIGN = re.compile(r"[<>]=?|[≤≥+%]|(?<![\w.])-(?=[\d.]|inf|$)|(?<![^\W\d])\.(?=\d)")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


class Naming(NamedTuple):
    """`rule` is a sentence for users. With `two_states`, a variable cannot have only one.

    With `ignores_case`, variables called x and X would be taken for one.
    """

    rule: str
    variable: Speller
    state: Speller
    two_states: bool = False
    ignores_case: bool = False


def as_it_is(name: str, place: int) -> str:
    return name


def matching(pattern: str, letters: str = "A-Za-z") -> Speller:
    """Names that match the pattern. Others are respelt in `letters`, digits and underscores."""
    fits, other = re.compile(pattern).fullmatch, re.compile(f"[^{letters}0-9_]+")

    def unaccented(match: re.Match[str]) -> str:
        return "".join(each for each in normalize("NFKD", match[0]) if not combining(each))

    def spell(name: str, place: int) -> str:
        if fits(name):
            return name
        plain = other.sub(unaccented, _SIGN.sub(lambda match: _SIGNS[match[0]], name))
        plain = re.sub("_+", "_", other.sub("_", plain)).strip("_")
        # What is left of a longer name must not pass for a number.
        choices = [f"x{plain}"] if plain.isdecimal() else [plain, f"x{plain}", plain.upper()]
        return next(filter(fits, choices if plain else []), f"x{place + 1}")

    return spell


def with_writable_names(
    document: Document,
    naming: Naming,
    title: str,
    remarks: list[str],
    *,
    rename: bool,
    strict: bool,
) -> Document:
    """The document in names that can be held. A `strict` naming is one that can be turned off."""
    domain = document.model.domain
    names = _spelt(domain.names, naming.variable, str.lower if naming.ignores_case else str)
    spell_states = cache(partial(_spelt, spell=naming.state))  # Most variables share their states.
    states = {variable.name: spell_states(variable.states) for variable in domain}
    changes = [(repr(old), new) for old, new in names.items() if old != new]
    for name, spelt in states.items():
        changes += [
            (tr("{state!r} of {variable}", state=old, variable=name), new)
            for old, new in spelt.items()
            if old != new
        ]
    lone = _with_one_state(document.model) if naming.two_states else {}
    if not changes and not lone:
        return document
    in_xml = isinstance(document.model, DirectedModel) and title != "XMLBIF"
    in_xml = in_xml and not isinstance(document.model, DynamicNet) and not domain.numeric
    keepers = [".pgm.json", "XMLBIF (.xml)"] if in_xml else [".pgm.json"]
    if not rename:
        if changes:
            refusal = say(
                "unwritable_name",
                "{format} cannot hold {names:and}.",
                format=title,
                names=[old for old, _ in changes],
            ).then(
                naming.rule,
                tr(
                    "Save as {formats:or}, or pass rename=True to have such names replaced.",
                    formats=keepers,
                ),
            )
        else:
            refusal = say(
                "single_state",
                "{format} cannot hold a variable with one state ({variables:and}). Save as "
                ".pgm.json, or pass rename=True to have a second state added, with probability 0.",
                format=title,
                variables=list(lone),
            )
        way_out = tr("With portable=False, fewer are refused, but some tools cannot open the file.")
        raise FormatError(refusal.then(way_out) if strict else refusal)
    if changes:
        pairs = listed((tr("{old} by {new}", old=old, new=new) for old, new in changes), 20)
        remarks.append(
            say(
                "names_replaced",
                "Names were replaced: {pairs}. To keep them, save as {formats:or}.",
                pairs=pairs,
                formats=keepers,
            )
        )
        document = _renamed(document, names, states)
    for name in map(names.__getitem__, lone):
        document = replace(document, model=_with_second_state(document.model, name))
    if variables := listed((name for name, kind in lone.items() if kind == "chance"), 20):
        remarks.append(
            say(
                "state_added",
                "A second state, with probability 0, was added to {variables}.",
                variables=variables,
            )
        )
    if decisions := listed((name for name, kind in lone.items() if kind == "decision"), 20):
        remarks.append(
            say(
                "option_added",
                "A second option, with the same effects as the first, was added to {decisions}.",
                decisions=decisions,
            )
        )
    return document


def _with_one_state(model: Model) -> dict[str, str]:
    """The kind of each such node. A utility is written with no states."""
    assert isinstance(model, DirectedModel)
    return {
        f.name: f.kind
        for f in model.families
        if len(f.variable.states) == 1 and f.kind != "utility"
    }


def _with_second_state(model: Model, name: str) -> Model:
    assert isinstance(model, DirectedModel)
    family = model.family(name)
    (only,) = family.variable.states
    if family.kind == "decision":
        both = Variable.of(name, [only, f"{only}_2"])
        families = [
            family.with_variable(both, [0, 0])
            if f is family
            else f.with_parent_replaced(name, both, [0, 0])
            if name in f.parent_names
            else f
            for f in model.families
        ]
        return model.from_families(families).with_notes(**model.notes.to_dict())
    model = model.with_states(name, [only, "never" if only == "impossible" else "impossible"])
    if isinstance(model, DynamicNet):
        *start, usual = map(_always_first, model.families_by_step(name).values())
        return model.with_families([usual], start)
    return model.with_families([_always_first(model.family(name))])


def _always_first(family: Family) -> Family:
    return Family.of(family.variable, family.parents, np.ones_like(family.table) * [1, 0])


def _spelt(names: Sequence[str], spell: Speller, key: Callable[[str], str] = str) -> dict[str, str]:
    """Names with the same `key` clash. The first that needs no change keeps its spelling."""
    spelt = {name: spell(name, place) for place, name in enumerate(names)}
    taken = {key(name): name for name in reversed(names) if name == spelt[name]}
    for place, (name, new) in enumerate(spelt.items()):
        while taken.setdefault(key(new), name) != name:
            new += f"_{place + 1}"
        spelt[name] = new
    return spelt


def _renamed(
    document: Document, names: Mapping[str, str], states: Mapping[str, Mapping[str, str]]
) -> Document:
    """All names change at once, since a new one may be another's old one."""

    def keyed(mapping: Mapping[str, Any]) -> dict[str, Any]:
        return {names[name]: value for name, value in mapping.items()}

    def findings(evidence: Evidence) -> Evidence:
        return keyed({n: states[n][f] if isinstance(f, str) else f for n, f in evidence.items()})

    model = document.model
    variables = {v.name: _relabelled(v, names[v.name], states[v.name]) for v in model.domain}
    former = {old: _CONTROL.sub("\ufffd", old) for old, new in names.items() if old != new}
    notes = {**model.notes.to_dict(), "labels": former | dict(model.notes.labels)}
    notes.pop("columns", None)  # No other format holds them.
    notes = {key: keyed(v) if isinstance(v, Mapping) else v for key, v in notes.items()}
    if isinstance(model, DynamicNet):
        parents = {name: split_lag(name) for f in model.families for name in f.parent_names}
        variables |= {name: lagged(variables[node], lag) for name, (node, lag) in parents.items()}
        model = model.from_families(
            [renamed_family(family, variables) for family in model.families],
            [renamed_family(family, variables) for family in model.start_families],
            [names[name] for name in model.static],
        ).with_notes(**notes)
    elif isinstance(model, DirectedModel):
        families = [renamed_family(family, variables) for family in model.families]
        model = model.from_families(families).with_notes(**notes)
    else:
        data: dict[str, Any] = model.to_dict() | {"notes": notes}
        data["nodes"] = list(map(variable_to_dict, variables.values()))
        for potential in data["potentials"]:
            potential["scope"] = [names[name] for name in potential["scope"]]
        for key in ("arcs", "links"):
            data[key] = [(names[one], names[other]) for one, other in data.get(key, ())]
        model = model.from_dict(data)
    scenarios = {name: findings(each) for name, each in document.scenarios.items()}
    return Document(
        model,
        findings(document.evidence),
        scenarios=scenarios,
        time=TimeSettings(document.time.steps),
    )


def _relabelled(variable: Variable, name: str, states: Mapping[str, str]) -> Variable:
    """Under new labels, states that were numbers keep those as their levels."""
    if (labels := tuple(states.values())) == variable.states:
        return replace(variable, name=name)
    changes = {"name": name, "states": labels, "levels": levels_of(variable) or None}
    return variable_from_dict(variable_to_dict(variable) | changes)


def renamed_family(family: Family, variables: Mapping[str, Variable]) -> Family:
    """`variables` has the new ones by their old names. A rule follows as it would an edit."""
    child = variables[family.name]
    parents = tuple(variables[name] for name in family.parent_names)
    if (child, parents) == (family.variable, family.parents):
        return family
    if family.rule is None:
        return replace(family, variable=child, parents=parents)
    # A rule may hold names, and those must not clash midway, so each goes by way of a spare one.
    spares = [replace(old, name=uuid4().hex) for old in (*family.parents, family.variable)]
    for *new_parents, new_child in (spares, [*parents, child]):
        for old, new in zip(family.parents, new_parents, strict=True):
            family = family.with_parent_replaced(old.name, new, range(len(new.states)))
        if new_child.is_numeric:
            family = Family.of(new_child, family.parents, family.rule).with_fitted(family.fitted)
        else:
            family = family.with_variable(new_child, range(len(new_child)))
    return family
