"""Writing a model as the Python that rebuilds it exactly.

The code is first made as a tree of calls and plain values. Where the ordinary constructor would
not give back an equal model (it takes no bins, for one), `from_dict` is written instead.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from ..analysis.arguments import as_network
from ..core.display import text_width
from ..core.errors import PGMError
from ..core.evidence import Evidence, Finding, Given, SoftFinding, check_evidence
from ..core.graphs.graph import Edge
from ..core.graphs.text import quote_name
from ..core.messages import say, tr
from ..core.ranges import Between, OneOf
from ..core.variable import DEFAULT_STATES, StateValue, Variable
from ..models.bayes_net import BayesNet
from ..models.chain_graph import ChainGraph
from ..models.decisions.network import DecisionNet
from ..models.definitions.definition import Call, filled
from ..models.directed import DirectedModel
from ..models.dynamic.lags import first_step, split_lag
from ..models.dynamic.network import DynamicNet
from ..models.dynamic.rows import StepRows, finding_columns, read_rows
from ..models.markov_net import MarkovNet
from ..models.model import Model

LINE_WIDTH = 88
_KINDS = (BayesNet, DecisionNet, DynamicNet, MarkovNet, ChainGraph)


@dataclass(frozen=True)
class State:
    """A state, whose spelling is its label: 1.0 must not be shortened to 1."""

    value: StateValue


_SCALARS = (str, float, int, State, type(None))


class PythonStatements(tuple[str, ...]):
    """Graph text, which may be broken into several string literals between its statements."""


def to_python(model: Model, evidence: Given | StepRows = None, *, actions: Given = None) -> str:
    """Python code that makes an equal network, called `model`.

    Args:
        model: A BayesNet, DecisionNet, DynamicNet, MarkovNet or ChainGraph.
        evidence: Findings, which the code calls `evidence`. A DynamicNet's are rows.
        actions: Variables to set by force. The code ends by applying them to `model` with `do`.

    Example:
        >>> import pgm_widgets as pw
        >>> print(pw.to_python(pw.BayesNet("Rain", cpts={"Rain": [0.2, 0.8]})).splitlines()[-1])
        model = pw.BayesNet("Rain", cpts={"Rain": [0.2, 0.8]})
    """
    if not isinstance(model, _KINDS):
        raise PGMError(
            say("wrong_type", "to_python takes a network, not {type}.", type=type(model).__name__)
        )
    lines = ["import pgm_widgets as pw", ""]  # verbatim
    lines.append(_written(_construction(model), "model = "))
    if roles := {role: list(names) for role, names in model.roles.items() if names}:
        lines.append(_written(Call("model.with_roles", (), roles), "model = "))
    if unit := model.notes.step_length:  # It decides which dates are gaps, and so the answers.
        lines.append(_written(Call("model.with_notes", (), {"step_length": unit}), "model = "))
    if forced := check_evidence(model.domain, actions):
        as_network(model, tr("An intervention")).do(forced)
        lines.append(_written(Call("model.do", (_findings(forced),)), "model = "))
    if isinstance(model, DynamicNet):
        if rows := finding_columns(model.domain, read_rows(model, cast(StepRows, evidence))):
            columns = {name: list(map(_finding, column)) for name, column in rows.items()}
            lines.append(_written(columns, "evidence = "))
    elif findings := check_evidence(model.domain, cast(Given, evidence)):
        lines.append(_written(_findings(findings), "evidence = "))
    return "\n".join(lines) + "\n"


def _findings(evidence: Evidence) -> dict[str, Any]:
    return {name: _finding(finding) for name, finding in evidence.items()}


def _finding(finding: Finding | None) -> Any:
    kind = f"pw.{type(finding).__name__}"
    if isinstance(finding, Between | OneOf):
        return Call(kind, finding.arguments)
    return Call(kind, (list(finding.values),)) if isinstance(finding, SoftFinding) else finding


def _construction(model: DirectedModel | MarkovNet | ChainGraph) -> Call:
    kind = next(f"pw.{each.__name__}" for each in _KINDS if isinstance(model, each))
    states = {v.name: _states(v) for v in model.domain if v.states not in ((), DEFAULT_STATES)}
    if _fits_constructor(model):
        if isinstance(model, DirectedModel):
            return Call(kind, (_structure(model),), _node_arguments(model, states))
        potentials = {
            scope if len(scope) > 1 else scope[0]: model.potential(scope).values.tolist()
            for scope in model.scopes
        }
        if isinstance(model, ChainGraph):
            return Call(kind, (_structure(model),), filled(states=states, potentials=potentials))
        if {name for scope in model.scopes for name in scope} == set(model.variables):
            sized = {v.name: list(v.states) for v in model.domain}
            if MarkovNet(potentials, sized) == model:
                return Call(kind, (potentials,), filled(states=states))
    data = {key: value for key, value in model.to_dict().items() if key != "notes"}
    for node, variable in zip(data["nodes"], model.domain, strict=True):
        if not variable.is_numeric:
            node["states"] = _states(variable)
    return Call(f"{kind}.from_dict", (data,))


def _node_arguments(model: DirectedModel, states: Mapping[str, list[State]]) -> dict[str, Any]:
    numbers: dict[str, dict[str, Any]] = {"chance": {}, "decision": {}, "utility": {}}
    for family in model.families:
        is_stated = family.has_numbers or family.variable.is_numeric
        stated = family.definition.to_python(family) if is_stated else None
        numbers[family.kind][family.name] = stated
    return filled(
        states={name: own for name, own in states.items() if name not in numbers["utility"]},
        cpts={name: table for name, table in numbers["chance"].items() if table is not None},
        decisions=list(numbers["decision"]),
        utilities=numbers["utility"],
        **(_time_arguments(model) if isinstance(model, DynamicNet) else {}),
    )


def _time_arguments(model: DynamicNet) -> dict[str, Any]:
    start = {
        (f.name, step) if (step := first_step(f)) else f.name: (
            f.definition.to_python(f) if f.has_numbers else None
        )
        for f in model.start_families
        if f.has_numbers or model.family(f.name).has_numbers
    }
    return {"start": start, "static": list(model.static)}


def _fits_constructor(model: Model) -> bool:
    """It takes no bins or levels, nor the record of a fit by which `do` knows what to refuse."""
    is_doubtful = model.hidden or model.roles["selected"]
    if is_doubtful and isinstance(model, BayesNet) and any(f.fitted for f in model.families):
        return False
    return all(variable.cuts is None and variable.levels is None for variable in model.domain)


def _states(variable: Variable) -> list[State]:
    return [State(value) for value in variable.given_states]


def _structure(model: Model) -> PythonStatements:
    """The edges, after as few lone names as will put the variables in their order."""
    graph = model.lagged_graph if isinstance(model, DynamicNet) else model.graph
    steps: list[tuple[Edge, str]] = [(arc, "->") for arc in graph.arcs]
    steps += [(link, "--") for link in graph.links]
    ends = (name for edge, _ in steps for name in edge)
    mentioned = dict.fromkeys(name if name in model else split_lag(name)[0] for name in ends)
    names = list(model.variables)
    lone_after: list[str] = []
    while names and names[-1] not in mentioned:
        lone_after.insert(0, names.pop())
    rank = {name: at for at, name in enumerate(mentioned)}
    # The last names need no mention of their own while the edges meet them in the same order.
    later = len(rank)
    while names and rank.get(names[-1], later) < later:
        later = rank[names.pop()]
    edges = [f"{quote_name(a)} {joint} {quote_name(b)}" for (a, b), joint in steps]
    return PythonStatements([*map(quote_name, names), *edges, *map(quote_name, lone_after)])


def _written(value: Any, before: str = "", after: str = "", indent: str = "") -> str:
    """A value on one line where it fits, and otherwise with a line for each of its parts."""
    flat = _flat(value, LINE_WIDTH)
    if flat is not None and text_width(line := indent + before + flat + after) <= LINE_WIDTH:
        return line
    if isinstance(value, PythonStatements):
        pieces = [f"{statement}; " for statement in value[:-1]] + [*value[-1:]]
        lines = _packed(pieces, LINE_WIDTH - len(indent) - 3)
        return "\n".join(indent + _literal(text) for text in lines) + after
    if not (parted := _parted(value)):
        return indent + before + _literal(value) + after
    opening, parts, closing = parted
    inner = indent + "    "
    if isinstance(value, list | tuple) and all(isinstance(v, _SCALARS) for v in value):
        packed = _packed([f"{_literal(item)}, " for item in value], LINE_WIDTH - len(inner) + 1)
        lines = [inner + text.rstrip() for text in packed]
    else:
        lines = [_written(part, label, ",", inner) for label, part in parts]
    return "\n".join([indent + before + opening, *lines, indent + closing + after])


def _flat(value: Any, room: float) -> str | None:
    """A value on one line, or None as soon as it is plain that there is no room."""
    if isinstance(value, PythonStatements):
        return _literal("; ".join(value))
    if not (parted := _parted(value)):
        return _literal(value)
    opening, parts, closing = parted
    texts = []
    for label, part in parts:
        if (text := _flat(part, room)) is None or (room := room - len(label + text)) < 0:
            return None
        texts.append(label + text)
    return opening + ", ".join(texts) + closing


def _parted(value: Any) -> tuple[str, list[tuple[str, Any]], str] | None:
    """A container's opening, its parts with what goes before each, and its closing."""
    if isinstance(value, Call):
        keywords = [(f"{key}=", part) for key, part in value.keywords.items()]
        return f"{value.function}(", [("", part) for part in value.arguments] + keywords, ")"
    if isinstance(value, Mapping):
        return "{", [(f"{_literal(key)}: ", part) for key, part in value.items()], "}"
    return ("[", [("", part) for part in value], "]") if isinstance(value, list | tuple) else None


def _literal(value: Any) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(_literal, value))})"
    if isinstance(value, State):
        return _literal(value.value) if isinstance(value.value, str) else repr(value.value)
    if isinstance(value, float):
        return repr(value).removesuffix(".0") if np.isfinite(value) else f'float("{value}")'
    text = repr(value)
    return f'"{text[1:-1]}"' if isinstance(value, str) and '"' not in value else text


def _packed(pieces: list[str], room: int) -> list[str]:
    lines = [""]
    for piece in pieces:
        if lines[-1] and text_width(lines[-1] + piece) > room:
            lines.append("")
        lines[-1] += piece
    return lines
