"""From a diagram, as DAGitty and DOT hold one, to a network with no numbers.

States other than yes and no are written as an option of our own, `states`. A numeric node is
marked as one, and comes back with an equation that is not filled in.
"""

import re
from unicodedata import normalize
from urllib.parse import quote, unquote

from ..core.graphs.graph import Edge, common_cause
from ..core.messages import say, tr
from ..core.variable import DEFAULT_STATES, Variable
from ..document.document import Document
from ..models.chain_graph import ChainGraph
from ..models.family import variable_to_dict
from ..models.markov_net import MarkovNet
from ..models.model import Model
from .builder import NetworkBuilder
from .limits import check_cells
from .node_properties import KIND, own_properties
from .reporting import unsupported
from .syntax.dot_like import Diagram


def network(diagram: Diagram, builder: NetworkBuilder, hidden_causes: bool) -> Document:
    """The diagram's network. The builder has what the format says of labels, places and roles."""
    if diagram.preamble:
        builder.remarks.append(
            say(
                "lines_skipped",
                "The text before the graph was skipped: {text!r}.",
                text=diagram.preamble[:60],
            )
        )
    looks: dict[str, str] = {}
    for name, options in diagram.nodes.items():
        # Nodes need no declaration here, so a stray space in a name would quietly make another.
        if (twin := looks.setdefault(" ".join(normalize("NFKC", name).split()), name)) != name:
            builder.remarks.append(
                say(
                    "names_alike",
                    "{first!r} and {second!r} look alike, but are two nodes.",
                    first=twin,
                    second=name,
                )
            )
        states = options["states"].split("|") if "states" in options else DEFAULT_STATES
        if options.get(KIND) == "utility":
            builder.utility(name, options)
        elif options.get(KIND) == "numeric":
            builder.declare(Variable(Variable.of(name).name, ()), options)
        else:
            builder.variable(name, map(unquote, states), options)
        if options.get(KIND) == "decision":
            builder.kinds[name] = "decision"
    arcs, links = _edges(diagram, builder, hidden_causes)
    if links and builder.kinds:
        edges = [f"{one} -- {other}" for one, other in links]
        raise unsupported({tr("undirected edges beside decisions or utilities"): edges})
    if links and any(variable.is_numeric for variable in builder.variables.values()):
        edges = [f"{one} -- {other}" for one, other in links]
        raise unsupported({tr("undirected edges beside numeric nodes"): edges})
    if links or (diagram.kind == "graph" and not arcs and not builder.kinds):
        return _undirected(builder, arcs, links)
    parents: dict[str, list[str]] = {name: [] for name in builder.variables}
    for tail, head in arcs:
        parents[head].append(tail)
    for name, given in parents.items():
        builder.add_rule(*builder.scope(name, given), None)
    return builder.document(expect_tables=False)


def _edges(
    diagram: Diagram, builder: NetworkBuilder, hidden_causes: bool
) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
    arcs, links, causes, seen = [], [], [], set()
    for tail, kind, head in diagram.edges:
        if kind in ("--", "<->") and (head, kind, tail) in seen:
            continue
        seen.add((tail, kind, head))
        name = f"{tail} {kind} {head}"
        if tail == head:
            builder.refuse(tr("loops"), name)
        elif kind == "->":
            arcs.append((tail, head))
        elif kind == "--":
            links.append((tail, head))
        elif kind == "<->":
            causes.append((common_cause(tail, head), tail, head))
        else:
            builder.refuse(tr("edges with circle marks"), name)
    builder.check_supported()
    if causes and not hidden_causes:
        raise unsupported(
            {tr("bidirected edges"): [name for name, _, _ in causes]},
            tr("Without hidden_causes=False, each becomes a hidden common cause."),
        )
    for name, *ends in causes:
        builder.variable(name, DEFAULT_STATES)
        builder.roles[name] = ["hidden"]
        arcs += [(name, end) for end in ends]
        if all(end in builder.positions for end in ends):
            (x1, y1), (x2, y2) = (builder.positions[end] for end in ends)
            builder.place(name, (x1 + x2) / 2, min(y1, y2) - abs(x1 - x2) / 4)
    return arcs, links


def _undirected(
    builder: NetworkBuilder, arcs: list[tuple[str, str]], links: list[tuple[str, str]]
) -> Document:
    sizes = {name: len(variable) for name, variable in builder.variables.items()}
    check_cells(sum(sizes[one] * sizes[other] for one, other in links))
    nodes = list(map(variable_to_dict, builder.variables.values()))
    data = {"nodes": nodes, "arcs": arcs, "links": links, "potentials": []}
    if arcs:
        undirected = [f"{one} -- {other}" for one, other in links]
        builder.remarks.append(
            say(
                "read_as_chain_graph",
                "With no direction on {edges:and}, this is read as a ChainGraph.",
                edges=undirected,
            )
        )
    return Document(builder.annotated((ChainGraph if arcs else MarkovNet).from_dict(data)))


def two_headed(model: Model) -> dict[str, Edge]:
    """The hidden causes that a diagram loses nothing by writing as edges `A <-> B`."""
    notes = model.notes
    return {
        name: ends
        for name, ends in model.bidirected.items()
        if model.domain[name].states == DEFAULT_STATES
        and not (notes.labels.get(name) or notes.comments.get(name))
    }


def own_options(model: Model, name: str) -> dict[str, str]:
    """A node's options that only this package reads."""
    if model.domain[name].is_numeric:
        return {KIND: "numeric", **own_properties(model, name)}
    if (states := model.states(name)) == DEFAULT_STATES:
        return own_properties(model, name)
    plain = (re.sub(r'[%|"\\\x00-\x1f\x7f]', lambda c: quote(c[0]), state) for state in states)
    return {"states": "|".join(plain), **own_properties(model, name)}
