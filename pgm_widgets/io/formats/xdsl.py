"""GeNIe's .xdsl. The model is under <nodes>; names, comments and positions are in an extension.

A noisy-max node lists each parent's rows in the order of its `strengths`, which ends with the
state that has no effect, and then the leak. Its own states run from strongest to absent.
Several utilities are written with a <mau> node that adds them, in which GeNIe shows the total.
A dynamic network is a temporal plate, as `xdsl_plates` describes.
"""

import math
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import TypeAlias, cast

import numpy as np

from ...core.errors import FormatError
from ...core.messages import say, tr, tr_later
from ...document.document import Document
from ...models.bayes_net import BayesNet
from ...models.conditional import table_shape
from ...models.definitions.decision import Decision
from ...models.definitions.deterministic import Deterministic
from ...models.definitions.noisy_max import NoisyMax
from ...models.definitions.utility import Utility
from ...models.directed import DirectedModel
from ...models.dynamic.lags import split_lag
from ...models.dynamic.network import DynamicNet
from ...models.family import Family
from ...models.notes import Notes
from .. import losses
from ..builder import NetworkBuilder
from ..exporting import directed, has_numbers, pixels
from ..implied_arrows import with_order_drawn
from ..naming import Naming, matching
from ..node_properties import ADDED, own_properties, table_origin
from ..numeric_states import binned, numbered
from ..reporting import at_line, located, node_kind
from ..syntax.c_like import number_rows, numbers
from ..syntax.xml import DECLARATION, Element, escaped, parse
from ..table_layout import agrum_order_remark, check_count, from_agrum_order
from . import xdsl_equations as equations
from .xdsl_mau import total_of
from .xdsl_plates import PLATE, PlateBuilder, has_plate, place_of, written_tables

# Readers split lists of names at any kind of space, so those are not letters here.
_LETTERS = r"A-Za-z\xa1-\u167f\u1681-\u1fff\u200b-\u2027\u2030-\u205e\u2060-\u2fff\u3001-\U0010ffff"
# A name that is respelt keeps only true letters, with their accents and vowel marks.
_IDENTIFIER = matching(f"[{_LETTERS}][{_LETTERS}0-9_]*", r"\w\u0300-\u036f\u0900-\u0eff")
NAMING = Naming(
    tr_later("Its names have only letters, digits and underscores, and start with a letter."),
    _IDENTIFIER,
    _IDENTIFIER,
    two_states=True,
)
_HALF_WIDTH, _HALF_HEIGHT = 40, 20
_APP = "pgm-widgets"
_STEP_LENGTH = "pgm_step_length"
_PANEL_WIDTH = 100
_TAGS = ("cpt", "deterministic", "noisymax", "equation", "decision", "utility", "mau")

_Written: TypeAlias = tuple[str, dict[str, list[str]]]
"""A node's tag, and the words in each element that holds its numbers."""


def read(text: str, remarks: list[str]) -> Document:
    root = parse(text)
    if root.tag != "smile" or not root.all("nodes"):
        raise at_line(root.line, say("wrong_format", "A GeNIe file has <nodes> inside <smile>."))
    nodes = [node for group in root.all("nodes") for node in group.children]
    extensions = [genie for each in root.all("extensions") for genie in each.all("genie")]
    saved_here = any(genie.get("app") == _APP for genie in extensions)
    builder, tables = NetworkBuilder(remarks), nodes
    if has_plate(root, nodes, saved_here):
        builder = PlateBuilder(remarks)
        tables = builder.tables(root, nodes, saved_here)
    is_ours = equations.is_as_written(nodes)
    for node in nodes:
        name = node.get("id")
        if node.tag not in _TAGS:
            builder.refuse(node_kind(node.tag), name)
        elif node.tag == "equation":
            with located(node.line):
                equations.declare(builder, node, is_ours)
        elif node.tag != "mau":
            with located(node.line):
                _variable(builder, name, node)
    builder.check_supported()
    agrum = any(genie.get("app").startswith("aGrUM") for genie in extensions)
    total = total_of(nodes, builder)
    coded = {node.get("id") for node in nodes if node.tag == "equation" and is_ours}
    for node in tables:
        name = node.get("id")
        with located(node.line):
            if node.tag == "utility":
                _utility(builder, node, total.weights[name])
            elif node.tag == "equation":
                equations.add_family(builder, node, is_ours)
            elif node.tag != "mau":
                _family(builder, node, agrum, coded)
            elif name in total.constants:
                builder.utility(name)
                builder.add_utilities(*builder.scope(name, []), np.array([total.constants[name]]))
    equations.read_bounds(builder, root, nodes)
    if agrum and any(len(node.text_of("parents").split()) > 1 for node in nodes):
        remarks.append(agrum_order_remark())
    for genie in extensions:
        builder.title = genie.get("name")
        builder.comment = "\n".join(genie.texts("comment"))
        _read_notes(builder, genie)
        if genie.get("app") == _APP:  # Its boxes are in the model's order, and <nodes> may not be.
            known = builder.variables
            boxes = (node.get("id") for node in genie.all("node"))
            builder.variables = {name: known[name] for name in boxes if name in known} | known
    scenarios = _scenarios(builder, root, {n.get("id") for n in nodes if place_of(n) == PLATE})
    document = replace(builder.document(), scenarios=scenarios)
    units = {equations.properties_of(node).get(_STEP_LENGTH, "") for node in nodes} - {""}
    if len(units) == 1 and isinstance(document.model, DynamicNet):
        return replace(document, model=document.model.with_notes(step_length=units.pop()))
    return document


def _variable(builder: NetworkBuilder, name: str, node: Element) -> None:
    states = [state.get("id") for state in node.all("state")]
    properties = equations.properties_of(node)
    if node.tag == "decision":
        builder.kinds[name] = "decision"
    if node.tag == "utility":
        builder.utility(name, properties)
    elif bounds := node.text_of("intervals").split():
        builder.declare(binned(name, states, bounds), properties)
    elif levels := node.text_of("pointvalues").split():
        builder.declare(numbered(name, states, levels), properties)
    else:
        builder.variable(name, states, properties)


def _utility(builder: NetworkBuilder, node: Element, weight: float) -> None:
    scope = builder.table_scope(node.get("id"), node.text_of("parents").split())
    builder.add_utilities(*scope, numbers(node.text_of("utilities").split()) * weight)


def _family(builder: NetworkBuilder, node: Element, agrum: bool, coded: Collection[str]) -> None:
    child, parents = builder.table_scope(node.get("id"), node.text_of("parents").split())
    if node.tag == "cpt":
        values, shape = numbers(node.text_of("probabilities").split()), table_shape(parents, child)
        check_count(child, values.size, math.prod(shape))
        if coded:
            values = np.flip(values.reshape(shape), equations.turned_axes(parents, coded))
        builder.add_table(child, parents, from_agrum_order(values, shape) if agrum else values)
    elif node.tag == "decision":
        builder.add_rule(child, parents, None)
    elif node.tag == "deterministic":
        builder.add_rule(child, parents, Deterministic(node.text_of("resultingstates").split()))
    else:
        values = numbers(node.text_of("parameters").split())
        check_count(child, values.size, (sum(map(len, parents)) + 1) * len(child))
        rows = builder.distributions(child, None, values.reshape(-1, len(child)))[0]
        if not values.reshape(rows.shape).any(axis=1).all():
            raise FormatError(
                say("all_zero", "A row of the parameters of {node} is all zero.", node=child.name)
            )
        strengths, effects, start = numbers(node.text_of("strengths").split()), {}, 0
        off: dict[str, str] = {}
        if not strengths.size:
            strengths = np.array([at for parent in parents for at in range(len(parent))])
        for parent in parents:
            order = strengths[start : start + len(parent)]
            if sorted(order) != list(range(len(parent))) or len(strengths) != len(rows) - 1:
                raise FormatError(
                    say(
                        "bad_strengths",
                        "The strengths of {node} must list each state of {parent} once.",
                        node=child.name,
                        parent=parent.name,
                    )
                )
            effects[parent.name] = rows[start + order.argsort()]
            start += len(parent)
            if not rows[start - 1, :-1].any():  # The last in strength is the state with no effect.
                off[parent.name] = parent.states[int(order[-1])]
        builder.add_rule(child, parents, NoisyMax(effects, rows[-1], absent_first=False, off=off))


def _read_notes(builder: NetworkBuilder, group: Element) -> None:
    for node in group.all("node"):
        if (name := node.get("id")) in builder.variables:
            with located(node.line):
                builder.labels[name] = node.text_of("name")
                builder.comments[name] = node.text_of("comment")
                if len(box := numbers(node.text_of("position").split())) == 4:
                    builder.place(name, (box[0] + box[2]) / 2, (box[1] + box[3]) / 2)
    for submodel in group.all("submodel"):
        _read_notes(builder, submodel)


def _scenarios(
    builder: NetworkBuilder, root: Element, in_time: set[str]
) -> dict[str, dict[str, str]]:
    scenarios: dict[str, dict[str, str]] = {}
    for case in (case for cases in root.all("cases") for case in cases.all("case")):
        title = case.get("name") or tr("Case {number}", number=len(scenarios) + 1)
        pairs = [(e.get("node"), e.get("state")) for e in case.children if "evidence" in e.tag]
        known = all(n in builder.variables and s in builder.variables[n].states for n, s in pairs)
        if known and title not in scenarios and in_time.isdisjoint(dict(pairs)):
            scenarios[title] = dict(pairs)
        else:
            builder.remarks.append(
                say(
                    "scenario_left_out",
                    "The case {scenario!r} on line {line} was left out.",
                    scenario=title,
                    line=case.line,
                )
            )
    return scenarios


def write(document: Document, remarks: list[str]) -> str:
    drawn = with_order_drawn(directed(document), remarks)
    model = drawn.model
    coded = {f.name for f in model.families if has_numbers(f) and f.variable.states}
    if coded:
        model = _with_tables_below(model, coded, remarks)
    # pyAgrum and pgmpy read no decisions or equations from these files.
    if isinstance(model, BayesNet) and not model.domain.numeric:
        ruled = [family.name for family in model.families if holds_rule(family)]
        remarks += losses.misread_rules(ruled) or losses.misread_order(model, "xdsl")
    in_time = set(model.variables) - set(model.static) if isinstance(model, DynamicNet) else set()
    lines: list[str] = []
    later: list[str] = []
    for name in _parents_first(model.variables, model.graph.order, model.graph.parents):
        properties = own_properties(model, name) | table_origin(model, name)
        family = model.family(name)
        if isinstance(model, DynamicNet):
            tags = {(_rule(f) or ["cpt"])[0] for f in model.families_by_step(name).values()}
            families, parent_order = written_tables(model, name, tags, remarks)
            family, properties = families.pop(0), properties | parent_order
            if name in in_time and model.notes.step_length:
                properties |= {_STEP_LENGTH: escaped(model.notes.step_length)}
            later += [line for pair in families.items() for line in _temporal_table(*pair)]
        lines += _node(family, properties | drawn.properties(name), coded, name in in_time)
    names = model.variables
    if len(utilities := [f.name for f in model.families if f.kind == "utility"]) > 1:
        names = (*names, _name_for_total(model))
        lines += _total(names[-1], utilities)
    head = [DECLARATION, '<smile version="1.0" id="Network" numsamples="10000">', "\t<nodes>"]
    lines = [*head, *equations.sealed(lines), "\t</nodes>"]
    if isinstance(model, DynamicNet):
        slices = max(document.time.steps, model.max_lag + 1)
        lines += [f'\t<dynamic numslices="{slices}">', *later, "\t</dynamic>"]
    lines += [*_cases(document, coded, in_time, remarks), "\t<extensions>"]
    lines += [*_extension(names, model.notes, in_time), "\t</extensions>", "</smile>", ""]
    return "\n".join(lines)


def _with_tables_below(
    model: DirectedModel, coded: Collection[str], remarks: list[str]
) -> DirectedModel:
    """The model with full tables for the discrete children of equation nodes."""
    below = [
        family
        for family in losses.ruled(model)
        if not has_numbers(family) and any(p in coded for p in family.parent_names)
    ]
    remarks += losses.lost_rules(below)
    return model.with_families(
        [Family(f.variable, f.parents, f.table, fitted=f.fitted) for f in below]
    )


def _name_for_total(model: DirectedModel) -> str:
    name, taken = "Total", {name.lower() for name in model.variables}  # verbatim
    while name.lower() in taken:
        name += "_"
    return name


def _total(name: str, utilities: list[str]) -> list[str]:  # verbatim
    return [
        f'\t\t<mau id="{name}">',
        f"\t\t\t<parents>{' '.join(utilities)}</parents>",
        f"\t\t\t<weights>{' '.join('1' for _ in utilities)}</weights>",
        f'\t\t\t<property id="{ADDED}">total</property>',
        "\t\t</mau>",
    ]


def _parents_first(
    names: tuple[str, ...], order: tuple[str, ...], parents: dict[str, list[str]]
) -> tuple[str, ...]:
    """GeNIe needs a node's parents before it. The model's own order is kept where it serves."""
    place = {name: at for at, name in enumerate(names)}
    return names if all(place[p] < place[n] for n in names for p in parents[n]) else order


def _node(
    family: Family, properties: dict[str, str], coded: Collection[str], in_plate: bool
) -> list[str]:  # verbatim
    parts, others = {"parents": list(family.parent_names)}, list[str]()
    if has_numbers(family):
        tag, (others, own) = "equation", equations.content(family, coded)
        properties = properties | own
    else:
        tag, words = _content(family, coded)
        parts |= words
    states = () if tag in ("utility", "equation") else family.variable.states
    place = f' dynamic="{PLATE}"' if in_plate else ""
    return [
        f'\t\t<{tag} id="{escaped(family.name)}"{place}>',
        *[f'\t\t\t<state id="{escaped(state)}" />' for state in states],
        *_listed_words(parts),
        *[f"\t\t\t{line}" for line in others],
        *[f'\t\t\t<property id="{key}">{text}</property>' for key, text in properties.items()],
        f"\t\t</{tag}>",
    ]


def _temporal_table(order: int, family: Family) -> list[str]:  # verbatim
    tag, words = _content(family, ())
    parents = [name for name, lag in map(split_lag, family.parent_names) if lag == order]
    return [
        f'\t\t<{tag} id="{escaped(family.name)}" order="{order}">',
        *_listed_words({"parents": parents} | words),
        f"\t\t</{tag}>",
    ]


def _listed_words(parts: dict[str, list[str]]) -> list[str]:  # verbatim
    return [f"\t\t\t<{key}>{' '.join(words)}</{key}>" for key, words in parts.items() if words]


def _content(family: Family, coded: Collection[str]) -> _Written:
    """A discrete node as its rule, if GeNIe has that kind of node, or else as its table."""
    if ruled := _rule(family):
        return ruled
    table = np.flip(family.table, equations.turned_axes(family.parents, coded))
    return "cpt", {"probabilities": number_rows(table)}


def holds_rule(family: Family) -> bool:
    """Whether GeNIe has a kind of node for this rule. Any other is written as its table."""
    return has_numbers(family) or _rule(family) is not None


def _rule(family: Family) -> _Written | None:
    writer = family.rule and _RULE_WRITERS.get(family.rule.form)
    return writer(family) if writer else None


def _deterministic(family: Family) -> _Written:
    return "deterministic", {"resultingstates": family.definition.to_json(family)}


def _noisy_max(family: Family) -> _Written | None:
    """The rule in GeNIe's terms, if it has the absent state last and each cause can be off."""
    if (rule := cast(NoisyMax, family.rule)).absent_first:
        return None
    idle, rows = rule.no_effect(family.variable), []
    strengths: list[str] = []
    for parent in family.parents:
        effects = rule.effects[parent.name]
        if idle not in effects:
            return None
        off = rule.off_by_parent.get(parent.name)
        ranks = [(row == idle, at == off) for row, at in zip(effects, parent.states, strict=True)]
        order = sorted(range(len(parent)), key=ranks.__getitem__)
        strengths += map(str, order)
        rows += [effects[at] for at in order]
    parameters = number_rows(np.array([*rows, rule.leak]))
    return "noisymax", {"strengths": strengths, "parameters": parameters}


_RULE_WRITERS: dict[str, Callable[[Family], _Written | None]] = {
    Deterministic.form: _deterministic,
    NoisyMax.form: _noisy_max,
    Decision.form: lambda family: ("decision", {}),
    Utility.form: lambda family: ("utility", {"utilities": number_rows(family.table)}),
}


def _cases(
    document: Document, coded: Collection[str], in_time: set[str], remarks: list[str]
) -> list[str]:
    lines = []
    for title, evidence in document.scenarios.items():
        hard = {name: state for name, state in evidence.items() if isinstance(state, str)}
        if on_numbers := [n for n in evidence if n in coded or n in document.model.domain.numeric]:
            remarks.append(
                say(
                    "scenario_left_out",
                    "The scenario {scenario!r} has findings on equation nodes ({nodes:and}), and "
                    "was left out.",
                    scenario=title,
                    nodes=on_numbers,
                )
            )
            continue
        if timed := [name for name in evidence if name in in_time]:
            remarks.append(
                say(
                    "scenario_left_out",
                    "The scenario {scenario!r} has findings on nodes in time ({nodes:and}), and "
                    "was left out.",
                    scenario=title,
                    nodes=timed,
                )
            )
            continue
        if len(hard) < len(evidence):
            remarks.append(
                say(
                    "scenario_left_out",
                    "The scenario {scenario!r} has soft evidence, and was left out.",
                    scenario=title,
                )
            )
            continue
        lines.append(f'\t\t<case name="{escaped(title)}">')
        lines += [f'\t\t\t<evidence node="{name}" state="{s}" />' for name, s in hard.items()]
        lines.append("\t\t</case>")
    return ["\t<cases>", *lines, "\t</cases>"] if lines else []


def _extension(names: tuple[str, ...], notes: Notes, in_time: set[str]) -> list[str]:
    def comment(text: str | None, indent: str) -> list[str]:
        return [f"{indent}<comment>{escaped(text)}</comment>"] if text else []

    lines = [f'\t\t<genie version="1.0" app="{_APP}" name="{escaped(notes.title)}">']
    lines += comment(notes.comment, "\t\t\t")
    centres = pixels(notes, margin=_HALF_WIDTH)
    below = max((y for _, y in centres.values()), default=-40) + 100
    # GeNIe needs a box for every node, so those with no place stand in rows below the rest.
    rows = {name: (60 + at % 8 * 120, below + at // 8 * 80) for at, name in enumerate(names)}
    centres = rows | centres
    if in_time:
        lines.append(_plate_around([centres[name] for name in in_time]))
    for name in names:
        x, y = centres[name]
        box = f"{x - _HALF_WIDTH} {y - _HALF_HEIGHT} {x + _HALF_WIDTH} {y + _HALF_HEIGHT}"
        lines += [
            f'\t\t\t<node id="{name}">',
            f"\t\t\t\t<name>{escaped(notes.labels.get(name, name))}</name>",
            '\t\t\t\t<interior color="e5f6f7" />',
            '\t\t\t\t<outline color="000080" />',
            '\t\t\t\t<font color="000000" name="Arial" size="8" />',
            f"\t\t\t\t<position>{box}</position>",
            *comment(notes.comments.get(name), "\t\t\t\t"),
            "\t\t\t</node>",
        ]
    return [*lines, "\t\t</genie>"]


def _plate_around(centres: list[tuple[int, int]]) -> str:  # verbatim
    """The plate's box. It has a panel at each side, for anchors and for terminal nodes."""
    xs, ys = zip(*centres, strict=True)
    left = max(min(xs) - _HALF_WIDTH - _PANEL_WIDTH, 0)
    top, bottom = max(min(ys) - 3 * _HALF_HEIGHT, 0), max(ys) + 2 * _HALF_HEIGHT
    box = f"{left} {top} {max(xs) + 2 * _HALF_WIDTH + _PANEL_WIDTH} {bottom}"
    panels = f'leftwidth="{(min(xs) - _HALF_WIDTH - left) // 2}" rightwidth="{_PANEL_WIDTH}"'
    return f"\t\t\t<plate {panels}>{box}</plate>"
