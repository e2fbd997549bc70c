"""A graph as one line of text, "Rain -> Wet; Sprinkler -> Wet; Lone", or as a list of edges.

Text may hold comments, or be a model string of bnlearn. "A <-> B" gives A and B a hidden parent,
which has that text as its name.
"""

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping, Set
from typing import Any, TypeAlias

from ..aliases import Label
from ..errors import PGMError, unknown_name
from ..labelled import check_ordered
from ..messages import say, tr_later
from ..variable import as_label, as_labels, first_repeat
from .graph import Edge, MixedGraph, common_cause

Structure: TypeAlias = str | Iterable[Label | Iterable[Label]]
"""Graph text, a list of edges and lone names, or a networkx graph."""

# A number sign inside a word or before a digit belongs to a name, as in "C#" and "Pump #1".
_COMMENT = r"(?<![^\s;；])(?:#(?!\d)|//).*\n"
_TOKEN = re.compile(rf'("(?:[^"\\\n]|\\.)*")|(<?-+>|<-+|--|→|←|↔)|([;；\n]|{_COMMENT})')
_ARROW = re.compile(r"->|<-|--|→|←|↔")
_NUMBERING = re.compile(rf"# +\d+ *([;；\n]|{_ARROW.pattern})")
_FAMILY = re.compile(rf"{_COMMENT}|\[([^\[\]]+)\]")
_MODEL_STRING = re.compile(rf"(?:\s|{_COMMENT})*+(?=\[)(?:\s|{_FAMILY.pattern})++")
_NOT_IN_NAMES = re.compile(r'[,，、"{}]')
_EDGE_AS_TEXT = re.compile(r"[\w\]] *(<->|->|<-|--|→|←|↔) *\w")
_FALSE_ARROW = re.compile(r"[-=~—–−─<>] *>|< *<|~~|[<>](?!=? *[-+−.$€£¥]*\d)")
"""A head on a shaft, or any < or > that does not compare with a number."""
_BRACKETED = re.compile(r"<[/\w][^<>]*(?<![-=~—–−─ ])>")
_ARROW_SIGN = re.compile(r"\bARROW|HARPOON|MULTIMAP|(LEFT|RIGHT)-POINTING .*(TRIANGLE|POINTER)")
_RISE_OR_FALL = re.compile(r"(?<=\S)[↑↓]|[↑↓](?=\S)|[↑↓]$")
_CIRCLE_END = re.compile(r"\s[o*]-+>|<-+[o*]\s")
_ENDS = tr_later("The ends of an arrow")


def parse_graph(structure: Structure, *, pairs_are_links: bool = False) -> MixedGraph:
    """Nodes in order of first mention. In a list, a pair is an edge and a lone name a node."""
    foreign: Any = structure
    if isinstance(structure, str):
        is_bracketed = _MODEL_STRING.fullmatch(f"{structure}\n")
        steps = (_steps_of_model_string if is_bracketed else _steps_of_text)(structure)
    elif hasattr(foreign, "is_directed"):
        arrow = "->" if foreign.is_directed() else "--"  # A networkx graph.
        steps = [_step_of_item(item, arrow) for item in [*foreign.nodes, *foreign.edges()]]
    else:
        steps = _steps_of_list(structure, "--" if pairs_are_links else "->")
    nodes: dict[str, None] = {}
    arcs: dict[Edge, None] = {}
    links: dict[frozenset[str], Edge] = {}
    hidden: dict[frozenset[str], str] = {}
    for left, joint, right in steps:
        nodes[left] = nodes[right] = None
        is_two_headed = joint == "↔" or (joint.startswith("<") and joint.endswith(">"))
        if left == right and (is_two_headed or joint == "--"):
            raise PGMError(say("self_loop", "{node} cannot be joined to itself.", node=left))
        if is_two_headed:
            cause = hidden.setdefault(frozenset((left, right)), common_cause(left, right))
            nodes[cause] = arcs[cause, left] = arcs[cause, right] = None
        elif joint == "--":
            links.setdefault(frozenset((left, right)), (left, right))
        elif joint:
            arcs[(right, left) if joint[0] in "<←" else (left, right)] = None
    return MixedGraph(nodes, arcs, links.values(), hidden=hidden.values())


def graph_in(source: Any) -> MixedGraph:
    """The graph of a model or a result, or whatever `parse_graph` reads. It may have cycles."""
    graph = getattr(source, "separation_graph", None) or getattr(source, "graph", source)
    return graph if isinstance(graph, MixedGraph) else parse_graph(source)


def quote_name(name: str) -> str:
    """A name as graph text must spell it."""
    plain = name == name.strip() and name.isprintable() and not re.search(r"-$|^[>\[]", name)
    plain = plain and not _NOT_IN_NAMES.search(name) and not _holds_arrow(name)
    plain = plain and _TOKEN.split(f"{name}\n")[0] == name
    return name if plain else json.dumps(name, ensure_ascii=False)


def _steps_of_list(structure: object, joint: str) -> list[tuple[str, str, str]]:
    # Iterating over a mapping or a frame would give its keys, and quietly lose the rest.
    keyed = isinstance(structure, Mapping) and not isinstance(structure, Set)
    keyed = keyed or hasattr(structure, "columns")
    if keyed or isinstance(structure, bytes) or not isinstance(structure, Iterable):
        raise PGMError(
            say(
                "wrong_type",
                'A graph is text such as "A -> B" or a list of edges, not {kind}.',
                kind=type(structure).__name__,
            )
        )
    items = (
        sorted(structure, key=as_labels) if isinstance(structure, set | frozenset) else structure
    )
    items = list(items)
    if all(isinstance(item, str) for item in items) and any(map(_EDGE_AS_TEXT.search, items)):
        return _steps_of_text("\n".join(items))
    return [_step_of_item(item, joint) for item in items]


def _step_of_item(item: object, joint: str) -> tuple[str, str, str]:
    if isinstance(item, str) or not isinstance(item, Iterable):
        return as_label(item), "", as_label(item)
    if joint == "->":
        check_ordered(item, _ENDS)
    ends = as_labels(item)
    if len(ends) != 2:
        raise PGMError(say("bad_edge", "An edge is a pair of names, not {found!r}.", found=item))
    return ends[0], joint, ends[1]


def _steps_of_model_string(text: str) -> list[tuple[str, str, str]]:
    """bnlearn's way of writing a graph: "[A][B|A][C|A:B]"."""
    families = [family.partition("|") for family in _FAMILY.findall(f"{text}\n") if family]
    names = tuple(as_label(name.strip()) for name, _, _ in families)
    if twice := first_repeat(names):
        raise PGMError(say("repeated_variable", "The model string has {name!r} twice.", name=twice))
    steps = [(name, "", name) for name in names]
    for name, (_, bar, parents) in zip(names, families, strict=True):
        for parent in map(str.strip, parents.split(":") if bar else ()):
            if parent not in names:
                complaint = say(
                    "unknown_variable", "The model string has no node {name!r}.", name=parent
                )
                raise unknown_name(complaint, parent, names)
            steps.append((parent, "->", name))
    return steps


def _steps_of_text(text: str) -> list[tuple[str, str, str]]:
    steps = []
    name = joint = previous = ""
    pieces = _TOKEN.split(text + "\n")
    for start in range(0, len(pieces) - 1, 4):
        bare, quoted, arrow, end = pieces[start : start + 4]
        for word in filter(None, [_bare_name(bare), quoted and _quoted_name(quoted)]):
            if name:
                raise PGMError(
                    say(
                        "bad_syntax",
                        "Expected an arrow or ';' between {first!r} and {second!r}.",
                        first=name,
                        second=word,
                    )
                )
            name = word
        if quoted:
            continue
        if arrow and (mark := _CIRCLE_END.search(bare[-2:] + arrow + pieces[start + 4][:2])):
            raise _unknown_arrow(mark[0])
        if end and _ARROW.search(end) and ((name and not joint) or re.match(r"#\S", end)):
            raise PGMError(
                say(
                    "ambiguous_text",
                    "{text!r} could be a comment or an edge. Start a comment's line with '# ', or "
                    "put the name in double quotes.",
                    text=(bare + end).strip(),
                )
            )
        if name and end and _NUMBERING.match(end):
            raise PGMError(
                say(
                    "ambiguous_text",
                    "{text!r} could hold a comment or a numbered name. Put the name in double "
                    "quotes, or the comment on a line of its own.",
                    text=(bare + end).strip(),
                )
            )
        if not name and (joint or arrow):
            edge = f"{previous} {joint or arrow}".lstrip()
            raise PGMError(say("bad_edge", "{edge} needs a name on both sides.", edge=edge))
        if name:
            steps.append((previous, joint, name) if joint else (name, "", name))
        previous, joint, name = ("", "", "") if end else (name, arrow, "")
    return steps


def _holds_arrow(name: str) -> bool:
    """Whether some sign in a name may be meant as an edge. "Age > 65" and "BP↑" have none."""
    name = _RISE_OR_FALL.sub("", unicodedata.normalize("NFKC", name).strip())
    if _FALSE_ARROW.search(_BRACKETED.sub("_", name)):
        return True
    return not name.isascii() and any(_ARROW_SIGN.search(unicodedata.name(c, "")) for c in name)


def _unknown_arrow(text: str) -> PGMError:
    return PGMError(
        say(
            "bad_syntax",
            "Cannot read {text!r}: write an arrow as -> or <->, or put the name in double quotes.",
            text=text.strip(),
        )
    )


def _bare_name(text: str) -> str:
    if _holds_arrow(text):
        raise _unknown_arrow(text)
    if _NOT_IN_NAMES.search(text):
        raise PGMError(
            say(
                "bad_syntax",
                "Cannot read {text!r}: separate edges with ';', and put a name that holds a comma "
                "or a brace in double quotes.",
                text=text.strip(),
            )
        )
    return text.strip()


def _quoted_name(text: str) -> str:
    try:
        return as_label(json.loads(text, strict=False))
    except json.JSONDecodeError:
        raise PGMError(
            say("bad_syntax", "Cannot read the name {text}: write a backslash as two.", text=text)
        ) from None
