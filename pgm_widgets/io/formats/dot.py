"""Graphviz's DOT, which holds a graph and no numbers. Its y grows upward.

A hidden node has `observed="no"`, as in DoWhy. Decisions and utilities get their usual shapes, but
are read by an option of our own, since a shape may mean anything.
"""

import html
import re

from ...core.messages import listed, say
from ...document.document import Document
from ...models.directed import DirectedModel
from ..builder import NetworkBuilder
from ..diagrams import network, own_options, two_headed
from ..exporting import pixels
from ..node_properties import KIND
from ..syntax.c_like import quoted
from ..syntax.dot_like import parse

_SHAPES = {"decision": "box", "utility": "diamond"}


def read(text: str, remarks: list[str], hidden_causes: bool = True) -> Document:
    diagram = parse(text, dot=True)
    builder = NetworkBuilder(remarks, title=diagram.title)
    if diagram.invisible:
        remarks.append(
            say(
                "edges_left_out",
                "Invisible edges were left out: {edges}.",
                edges=listed(diagram.invisible, 20),
            )
        )
    for name, options in diagram.nodes.items():
        builder.read_roles(name, options)
        builder.labels[name] = _plain(options.get("label", "").replace("\\N", name))
        builder.comments[name] = _plain(options.get("tooltip", ""))
        if "pos" in options:
            builder.place(name, *options["pos"].rstrip("!").partition(",")[::2], upward=True)
    return network(diagram, builder, hidden_causes)


def _plain(text: str) -> str:
    return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text)


def write(document: Document, remarks: list[str]) -> str:
    model = document.model
    graph, notes = model.graph, model.notes
    kinds = {f.name: f.kind for f in model.families} if isinstance(model, DirectedModel) else {}
    directed, points = bool(graph.arcs) or not graph.links, pixels(notes)
    lines = [f"{'digraph' if directed else 'graph'} {quoted(notes.title)} {{"]
    causes = two_headed(model)
    for name in graph.nodes:
        if name in causes:
            continue
        texts = {"label": notes.labels.get(name, name), "tooltip": notes.comments.get(name)}
        # Graphviz reads entities even in plain strings.
        options = [f"{k}={quoted(text.replace('&', '&amp;'))}" for k, text in texts.items() if text]
        own, kind = own_options(model, name), kinds.get(name, "chance")
        if kind in _SHAPES:
            own |= {"shape": _SHAPES[kind], KIND: kind}
        if kind == "utility":
            del own["states"]
        options += [f"{key}={quoted(text)}" for key, text in own.items()]
        if "hidden" in notes.roles.get(name, ()):
            options += ['observed="no"', "style=dashed"]
        if name in points:
            options.append(f'pos="{points[name][0]},{-points[name][1]}"')
        lines.append(f"  {quoted(name)} [{', '.join(options)}];")
    lines += [
        f"  {quoted(tail)} -> {quoted(head)};" for tail, head in graph.arcs if tail not in causes
    ]
    both = "  {} -> {} [dir=both, style=dashed];"
    lines += [both.format(quoted(one), quoted(other)) for one, other in causes.values()]
    link = "  {} -> {} [dir=none];" if directed else "  {} -- {};"
    lines += [link.format(quoted(one), quoted(other)) for one, other in graph.links]
    return "\n".join([*lines, "}", ""])
