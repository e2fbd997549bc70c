"""DAGitty text, which holds a graph with causal roles, and no numbers.

Its present syntax is parsed by `dot_like`. Its legacy format has a line for each node, an empty
line, then each node's children. A node's line is its name, its marks (or 1) and its place, as in
`T E @0,0`. Names are escaped as in a URL. An adjacency matrix may stand for the lists, and an arrow
each way is a bidirected edge.
"""

import re
from itertools import product
from urllib.parse import unquote

import numpy as np

from ...core.errors import FormatError, unknown_name
from ...core.messages import say, tr_later
from ...document.document import Document
from ...models.bayes_net import BayesNet
from ...models.markov_net import MarkovNet
from ..builder import NetworkBuilder
from ..diagrams import network, own_options, two_headed
from ..naming import Naming, as_it_is, matching
from ..node_properties import ROLES
from ..reporting import at_line
from ..role_marks import MARKS, marked_roles
from ..syntax import dot_like
from ..syntax.c_like import quoted
from ..syntax.dot_like import Diagram
from ..syntax.lookalikes import Lookalikes

_NODE = re.compile(r"\s*(\S+)(?:[ \t]+([EOAU\d]+))?(?:[ \t]+@(\S+))?\s*")
# DAGitty keeps nodes in a JavaScript object, whose own members are taken too.
_RESERVED = (
    "node|graph|__proto__|constructor|hasOwnProperty|isPrototypeOf|propertyIsEnumerable|"
    "toLocaleString|toString|valueOf"
)
PORTABLE = Naming(
    tr_later(
        "Its nodes have no quotes, backslashes or line breaks, and are not called node or graph."
    ),
    matching(rf'(?!(?:{_RESERVED})\Z|\x27|.*\x27\Z)[^"\\\x00-\x1f\x7f]+', r"\w"),
    as_it_is,
)
_TEXT = Lookalikes('"\\\n')


def read(text: str, remarks: list[str], hidden_causes: bool = True) -> Document:
    diagram = _parse_legacy(text) if _is_legacy(text) else dot_like.parse(text)
    builder = NetworkBuilder(remarks)
    if diagram.kind in ("mag", "pag"):
        raise FormatError(
            say(
                "unsupported_content",
                "An arrow of a {kind} may hide a common cause, which a network cannot say. If each "
                "is a direct cause, with any common cause drawn, change {kind} to dag.",
                kind=diagram.kind,
            )
        )
    if any("beta" in options for options in diagram.edges.values()):
        remarks.append(
            say("coefficients_left_out", "The coefficients (beta) on the edges were left out.")
        )
    for name, options in diagram.nodes.items():
        builder.roles[name] = marked_roles(name, options, remarks, dagitty=True)
        builder.labels[name] = _TEXT.read(options.get("label", ""))
        if "pos" in options:
            builder.place(name, *options["pos"].partition(",")[::2])
    return network(diagram, builder, hidden_causes)


def _is_legacy(text: str) -> bool:
    first = _NODE.fullmatch(text.lstrip().partition("\n")[0])
    return bool(first and first[2] and not re.search(r"\{|->|<-|--", text))


def _parse_legacy(text: str) -> Diagram:
    diagram, rows = Diagram("dag"), list[tuple[int, list[str]]]()
    in_edges = False
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            in_edges = bool(diagram.nodes)
        elif in_edges:
            rows.append((number, [unquote(word) for word in line.split() if word[0] != "@"]))
        elif (node := _NODE.fullmatch(line)) and unquote(node[1]) not in diagram.nodes:
            marks = dict.fromkeys(filter(str.isalpha, (node[2] or "").lower()), "true")
            diagram.nodes[unquote(node[1])] = marks | ({"pos": node[3]} if node[3] else {})
        else:
            raise at_line(
                number,
                say(
                    "bad_syntax",
                    "Expected a new node, such as T E @0,0, but found {found!r}.",
                    found=line[:40],
                ),
            )
    arcs = _arcs(rows, list(diagram.nodes))
    for tail, head in arcs:
        diagram.join(tail, "<->" if (head, tail) in arcs else "->", head, {})
    return diagram


def _arcs(rows: list[tuple[int, list[str]]], names: list[str]) -> dict[tuple[str, str], None]:
    cells, known = [word for _, words in rows for word in words], set(names)
    if len(cells) == len(names) ** 2 and {*cells} <= {"0", "1"}:
        pairs = zip(product(names, names), cells, strict=True)
        return dict.fromkeys(pair for pair, cell in pairs if cell == "1")
    for number, words in rows:
        for word in words:
            if word not in known:
                complaint = say("unknown_variable", "There is no node {name!r}.", name=word)
                raise at_line(number, unknown_name(complaint, word, names))
    return dict.fromkeys((words[0], head) for _, words in rows for head in words[1:])


def write(document: Document, remarks: list[str]) -> str:
    model = document.model
    graph, notes = model.graph, model.notes
    if not isinstance(model, BayesNet) or not all(f.is_blank for f in model.families):
        remarks.append(say("left_out", "Only the graph is written, without the tables."))
    kind = "graph" if isinstance(model, MarkovNet) else "pdag" if graph.links else "dag"
    lines = [f"{kind} {{"]
    causes = two_headed(model)
    for name in model.variables:
        if name in causes:
            continue
        roles, point = notes.roles.get(name, ()), notes.positions.get(name, ())
        texts = {
            "pos": ",".join(map(_decimal, point)),
            **own_options(model, name),
            ROLES: "",  # The marks say them.
            "label": _TEXT.written(
                re.sub(r"[\x00-\t\x0b-\x1f\x7f]", " ", notes.labels.get(name, ""))
            ),
        }
        options = [marks[0] for role, marks in MARKS.items() if role in roles]
        options += [f"{key}={quoted(text)}" for key, text in texts.items() if text]
        lines.append(_word(name) + (f" [{','.join(options)}]" if options else ""))
    lines += [f"{_word(tail)} -> {_word(head)}" for tail, head in graph.arcs if tail not in causes]
    lines += [f"{_word(one)} <-> {_word(other)}" for one, other in causes.values()]
    lines += [f"{_word(one)} -- {_word(other)}" for one, other in graph.links]
    return "\n".join([*lines, "}", ""])


def _decimal(number: float) -> str:
    """DAGitty reads no exponents."""
    return np.format_float_positional(number, 10, fractional=False, trim="-")


def _word(name: str) -> str:
    return name if re.fullmatch("[0-9A-Za-z_.]+", name) and name != "graph" else quoted(name)
