"""Edits to nodes, states and edges."""

from dataclasses import replace

import numpy as np

from ...core.errors import PGMError, unknown_name
from ...core.graphs.graph import common_cause
from ...core.messages import say, tr
from ...core.variable import DEFAULT_STATES, Variable
from ...document.document import Document
from ...io.serialization import read_bytes
from ...models.bayes_net import BayesNet
from ...models.chain_graph import ChainGraph
from ...models.decisions.kinds import simplest, with_kind
from ...models.directed import DirectedModel
from ...models.dynamic.kinds import timeless
from ...models.dynamic.lags import split_lag
from ...models.dynamic.network import DynamicNet
from ...models.markov_net import MarkovNet
from ..data.opening import holds_data, with_data
from ..data_link import link_in
from ..equations import (
    became_equation,
    blank_family,
    check_takes,
    freed,
    no_numbers_with_decisions,
    only_chance_in_time,
    with_family,
)
from ..losses import (
    at_stake,
    edges_out_of,
    is_unused,
    losing,
    lost_rules,
    lost_start_tables,
    lost_with_edges,
    lost_with_kind,
    lost_with_nodes,
    lost_with_states,
    unlinked,
)
from ..operations import EDITS, replacing
from ..repair import placed, with_model, with_room
from .time import open_rows, with_arrow

KINDS = {kind.kind: kind for kind in (BayesNet, MarkovNet, ChainGraph, DynamicNet)}


@EDITS
def add_node(
    document: Document,
    name: str,
    x: float,
    y: float,
    parent: str | None = None,
    undirected: bool = False,
) -> Document:
    model = document.model.with_variable(name)
    model = model.with_notes(positions={**model.notes.positions, name: (x, y)})
    document = replace(document, model=model)
    if parent is not None:
        document = add_edge(document, parent, name, undirected)
    return with_room(document, [name])


@EDITS
def rename_node(document: Document, name: str, new: str) -> Document:
    model = document.model.renamed(name, new)
    pairs = zip(document.model.variables, model.variables, strict=True)
    names = {old: now for old, now in pairs if old != now or old == name}
    document = replace(document, renames=document.renames.then(None, names))
    return with_model(document, model, names=names)


@EDITS
def delete(document: Document, names: list[str], edges: list[list[str]]) -> Document:
    names = [*names, *(n for n, ends in document.model.bidirected.items() if {*ends} & {*names})]
    pairs, gone = [(first, second) for first, second in edges], document.model.names(names)
    going = [*(pair for pair in pairs if pair[1] not in gone), *edges_out_of(document.model, gone)]
    model, rewritten = freed(document.model, going)
    before = at_stake(replace(document, model=model))
    model, _ = freed(model, pairs, keeping=False)
    for first, second in pairs:
        model = model.without_edge(first, second)
    edited = with_model(document, simplest(timeless(model.without_variables(gone))))
    lost = [*lost_with_edges(before, pairs), *lost_with_nodes(before, gone)]
    lost += [each for _, child in going for each in lost_start_tables(before, edited.model, child)]
    return losing(edited, *lost, *rewritten)


@EDITS
def set_node_kind(document: Document, name: str, kind: str) -> Document:
    """Make a node a chance node, a number, a decision or a utility. Its numbers and findings go."""
    before = document.model
    if not isinstance(before, DirectedModel):
        raise PGMError(
            say("needs_bayes_net", "Only a Bayesian network can gain decisions and utilities.")
        )
    if isinstance(before, DynamicNet) and kind != "chance":
        raise only_chance_in_time()
    if kind == "number" or (kind == "chance" and name in before.domain.numeric):
        return _with_values(document, before, name, () if kind == "number" else DEFAULT_STATES)
    if kind in ("decision", "utility") and before.domain.numeric:
        raise no_numbers_with_decisions(before.domain.numeric[0])
    if (model := with_kind(before, name, kind)) is before:
        return document
    lost = [*lost_with_kind(before, name, kind)]
    if link_in(document) and isinstance(before, BayesNet):
        lost.append(
            tr("The tables are not refitted to the data while there are decisions or utilities.")
        )
    # A state that was seen is not an option that was chosen, so no finding carries over.
    cleared = with_model(document, before.without_variable(name))
    kept = replace(cleared, model=before, source=document.source, collapsed=document.collapsed)
    return with_room(losing(with_model(kept, model), *lost), [name])


def _with_values(
    document: Document, before: DirectedModel, name: str, states: tuple[str, ...]
) -> Document:
    """Turn a node with states into a number, or with `states` the other way."""
    if before.states(name) == states:
        return document
    lost = [*lost_with_kind(before, name, "chance" if states else "number")]
    plain = with_kind(before, name, "chance")
    family = blank_family(Variable(name, states), plain.family(name).parents)
    model, rewritten = with_family(plain, family)
    edited = losing(with_model(document, model), *lost, *rewritten, *unlinked(document, model))
    return with_room(edited, [name])


@EDITS
def set_comment(document: Document, name: str, text: str) -> Document:
    comments = {**document.model.notes.comments, document.model.domain[name].name: text}
    kept = {key: comment for key, comment in comments.items() if comment}
    return replace(document, model=document.model.with_notes(comments=kept))


@EDITS
def set_roles(document: Document, name: str, roles: list[str]) -> Document:
    model = document.model
    return replace(document, model=model.with_notes(roles={**model.notes.roles, name: roles}))


@EDITS
def set_hidden(document: Document, names: list[str]) -> Document:
    return replace(document, model=document.model.with_roles(hidden=names))


@EDITS
def add_edge(document: Document, first: str, second: str, undirected: bool = False) -> Document:
    """`undirected` draws a link in a chain graph, and `<->` in a Bayesian network."""
    model = document.model
    if undirected and isinstance(model, BayesNet):
        return _with_common_cause(document, *model.names([first]), *model.names([second]))
    if undirected and isinstance(model, ChainGraph):
        return replace(document, model=model.with_link(first, second))
    if isinstance(model, DynamicNet):
        return with_arrow(document, first, second)
    if isinstance(model, BayesNet):
        check_takes(model.family(second), model.domain[first])
    edited = replace(document, model=model.with_edge(first, second))
    if not (isinstance(model, BayesNet) and isinstance(edited.model, BayesNet)):
        return edited
    return losing(
        edited, *became_equation(model.family(second), edited.model.family(second), first)
    )


def _with_common_cause(document: Document, first: str, second: str) -> Document:
    """Add `first <-> second`. Its hidden parent is placed above them, should it gain a card."""
    model, name = document.model, common_cause(first, second)
    if first == second:
        raise PGMError(say("self_loop", "{node} cannot be joined to itself.", node=first))
    if any({*ends} == {first, second} for ends in model.bidirected.values()):
        raise PGMError(say("edge_exists", "There is already an edge {edge}.", edge=name))
    (x1, y1), (x2, y2) = (model.notes.positions[end] for end in (first, second))
    positions = {**model.notes.positions, name: ((x1 + x2) / 2, min(y1, y2) - 150)}
    model = model.with_variable(name).with_notes(positions=positions)
    drawn = add_edge(
        replace(document, model=model.with_roles(hidden=[*model.hidden, name])), name, first
    )
    return add_edge(drawn, name, second)


@EDITS
def reverse_edge(document: Document, first: str, second: str) -> Document:
    model, rewritten = freed(document.model, [(first, second)])
    lost = lost_with_edges(at_stake(replace(document, model=model)), [(first, second)])
    cut = replace(document, model=model.without_edge(first, second))
    cut = losing(cut, *lost, *rewritten, *lost_start_tables(model, cut.model, second))
    if isinstance(cut.model, DynamicNet) and first not in cut.model:
        parent, lag = split_lag(first)
        return replace(cut, model=cut.model.with_edge(second, parent, lag))
    return add_edge(cut, second, first)


@EDITS
def switch_edge(document: Document, first: str, second: str) -> Document:
    """Turn a chain graph's arrow into a line, or its line into an arrow from `first`."""
    before = document.model
    if not isinstance(before, ChainGraph):
        raise PGMError(say("wrong_model", "Only a chain graph has both arrows and lines."))
    ends, bare = (first, second), before.without_edge(first, second)
    is_line = second in before.graph.neighbours[first]
    model = bare.with_edge(first, second) if is_line else bare.with_link(first, second)
    # The edge's own potential stays. Only larger ones are split, as when an edge is removed.
    own = before.potential(first, second).values
    lost = lost_with_edges(before.with_potential(ends, np.ones_like(own)), [ends])
    return losing(replace(document, model=model.with_potential(ends, own)), *lost)


@EDITS
def add_state(document: Document, name: str, state: str) -> Document:
    return set_states(document, name, [*document.model.states(name), state])


@EDITS
def add_states(document: Document, name: str, states: list[str]) -> Document:
    """Several states take the place of a new node's yes and no, while nothing uses those."""
    present = document.model.states(name)
    if len(states) > 1 and present == DEFAULT_STATES and is_unused(document, name):
        return set_states(document, name, states)
    for state in [state for state in states if state not in present] or states:
        document = add_state(document, name, state)
    return document


@EDITS
def remove_state(document: Document, name: str, state: str) -> Document:
    variable = document.model.domain[name]
    states = list(variable.states)
    del states[variable.index(state)]
    return set_states(document, name, states)


@EDITS
def move_state(document: Document, name: str, state: str, by: int) -> Document:
    variable = document.model.domain[name]
    states, at = list(variable.states), variable.index(state)
    states.insert(max(at + by, 0), states.pop(at))
    return set_states(document, name, states)


@EDITS
def rename_state(document: Document, name: str, state: str, new: str) -> Document:
    states = [new if each == state else each for each in document.model.states(name)]
    return set_states(document, name, states, {state: new})


@EDITS
def set_states(
    document: Document, name: str, states: list[str], renamed: dict[str, str] | None = None
) -> Document:
    model = document.model.with_states(name, states, renamed, discard=True)
    lost = lost_with_states(at_stake(document), model, name, renamed or {})
    document = replace(losing(document, *lost), renames=document.renames.then(name, renamed or {}))
    return with_room(with_model(document, model, states={name: renamed or {}}), [name])


@EDITS
@replacing
def change_kind(document: Document, kind: str) -> Document:
    """Start a blank canvas as another kind of model, or turn any model into a Markov network."""
    if kind not in KINDS:
        raise unknown_name(
            say("unknown_option", "There is no kind of model called {name!r}.", name=kind),
            kind,
            KINDS,
        )
    if not document.model.variables:
        return Document(KINDS[kind]())
    if kind != MarkovNet.kind:
        raise PGMError(
            say("wrong_model", "A model that has nodes can only be turned into a Markov network.")
        )
    model = MarkovNet.from_model(document.model)
    return losing(with_model(document, model), *lost_rules(document.model, model, model.variables))


@EDITS
@replacing
def open_file(document: Document, filename: str, data: bytes) -> Document:
    """Open a network or a table. `filename` gives its format, and is never used as a path."""
    if holds_data(filename, data):
        if isinstance(document.model, DynamicNet) and document.model.variables:
            return open_rows(document, filename, data)
        return with_data(document, filename, data)
    return placed(read_bytes(data, filename))
