"""A small network written as a few lines of text, as in the %%bayesnet cell magic.

    Cloudy -> Rain -> Wet           edges, or a lone name
    Rain: none, light, heavy        states; left out, yes and no
    P(Cloudy) = 0.5                 a row; the last number can be left out
    P(Rain | Cloudy = yes) = 20%, 50%, 30%
    observe Wet = yes

Rows left out stay uniform, and are marked as defaults. A # starts a comment.
"""

import re
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from ...core.errors import PGMError, unknown_name
from ...core.graphs.text import parse_graph
from ...core.messages import say
from ...document.document import Document
from ...models.bayes_net import BayesNet
from ...models.conditional import as_conditional
from ...models.definitions.off_states import off_state
from ...models.family import Family
from ..reporting import at_line

_PLAIN_PUNCTUATION = str.maketrans("，、：；（）｜＝％＃", ",,:;()|=%#")
_ROW = re.compile(r"P\s*\((?P<name>[^|]+?)(?:\|(?P<given>.*))?\)\s*=(?P<numbers>[^=]*)")
_STATES = re.compile(r"(?P<name>(?:(?!->|<-)[^:])+):(?P<states>.*)")
_OBSERVE = re.compile(r"observe\s+(?P<given>.*=.*)")


def read_description(text: str) -> Document:
    """The network and the findings that the text describes."""
    reader = _Reader()
    # Structure comes first, so that the lines can be in any order.
    steps: list[tuple[int, int, Callable[[], None]]] = []
    for number, raw in enumerate(text.translate(_PLAIN_PUNCTUATION).splitlines(), 1):
        if line := re.sub(r"(^|\s)#.*", "", raw).strip():
            stage, step = reader.step(line)
            steps.append((stage, number, step))
    for _, number, step in sorted(steps, key=lambda entry: entry[:2]):
        try:
            step()
        except PGMError as error:
            raise at_line(number, error) from None
    return Document(reader.model, reader.evidence)


class _Reader:
    def __init__(self) -> None:
        self.model = BayesNet()
        self.evidence: dict[str, str] = {}
        self.states: dict[str, list[str]] = {}

    def step(self, line: str) -> tuple[int, Callable[[], None]]:
        if row := _ROW.fullmatch(line):
            return 2, lambda: self._row(row["name"].strip(), row["given"] or "", row["numbers"])
        if seen := _OBSERVE.fullmatch(line):
            return 2, lambda: self._observe(seen["given"])
        if states := _STATES.fullmatch(line):
            return 1, lambda: self._states(states["name"].strip(), _items(states["states"]))
        return 0, lambda: self._graph(line)

    def _graph(self, line: str) -> None:
        if re.search(r"[=|]|^P\s*\(", re.sub(r'"[^"]*"', "", line)):
            raise PGMError(
                say(
                    "bad_syntax",
                    "Cannot read {text!r}. A row is written P(B | A = yes) = 0.9, 0.1.",
                    text=line,
                )
            )
        graph = parse_graph(line)
        if graph.links:
            raise PGMError(
                say("undirected_edge", "{edge} has no direction.", edge=" -- ".join(graph.links[0]))
            )
        for name in graph.nodes:
            if name not in self.model.domain:
                self.model = self.model.with_variable(name)
        for edge in graph.arcs:
            if edge not in self.model.edges:
                self.model = self.model.with_edge(*edge)
        if graph.hidden:
            self.model = self.model.with_roles(hidden=[*self.model.hidden, *graph.hidden])

    def _states(self, name: str, states: list[str]) -> None:
        if self.states.setdefault(name, states) != states:
            raise PGMError(
                say("repeated_entry", "The states of {variable} were given already.", variable=name)
            )
        self.model = self.model.with_states(name, states)

    def _observe(self, text: str) -> None:
        self.evidence = self._findings(text, self.evidence)

    def _findings(self, text: str, earlier: dict[str, str]) -> dict[str, str]:
        findings = dict(earlier)
        for item in _items(text):
            name, equals, state = (part.strip() for part in item.partition("="))
            variable = self.model.domain[name]
            if not equals:
                raise PGMError(
                    say(
                        "missing_state",
                        "Say which state, as in {variable} = {state}.",
                        variable=name,
                        state=variable.states[0],
                    )
                )
            state = variable.states[variable.index(state)]
            if findings.setdefault(name, state) != state:
                raise PGMError(
                    say(
                        "conflicting_findings",
                        "{variable} cannot be both {first} and {second}.",
                        variable=name,
                        first=findings[name],
                        second=state,
                    )
                )
        return findings

    def _row(self, name: str, given: str, numbers: str) -> None:
        family, findings = self.model.family(name), self._findings(given, {})
        for stranger in findings.keys() - family.parent_names:
            complaint = say(
                "unknown_parent", "{node} has no parent {name!r}.", node=name, name=stranger
            )
            raise unknown_name(complaint, stranger, family.parent_names)
        if missing := [parent for parent in family.parent_names if parent not in findings]:
            raise PGMError(
                say(
                    "partial_rows",
                    "A row of {node} also needs the state of {parents:and}.",
                    node=name,
                    parents=missing,
                )
            )
        row = [_number(item) for item in re.split(r"[,\s]+(?!%)", numbers.strip())]
        if len(row) == len(family.variable) - 1 and sum(row) <= 1:
            if len(row) == 1 and off_state(family.variable) == 0:
                off, on = family.variable.states
                raise PGMError(
                    say(
                        "ambiguous_row",
                        "One number could be the chance of {node} = {off} or of {node} = {on}. "
                        "Give both, in that order.",
                        node=name,
                        off=off,
                        on=on,
                    )
                )
            row.append(Fraction(1) - sum(row))
        place = tuple(parent.index(findings[parent.name]) for parent in family.parents)
        table, defaults = family.table.copy(), np.array(family.default_rows)
        if not defaults[place]:
            raise PGMError(say("repeated_row", "This row of {node} was given already.", node=name))
        table[place] = as_conditional([float(each) for each in row], [], family.variable)
        defaults[place] = False
        self.model = self.model.with_families(
            [Family.of(family.variable, family.parents, table, defaults)]
        )


def _items(text: str) -> list[str]:
    """Split at commas, other than those inside brackets as in "(0, 5]"."""
    return [
        item.strip() for item in re.findall(r"(?:[(\[][^)\]]*[)\]]|[^,])+", text) if item.strip()
    ]


def _number(text: str) -> Fraction:
    try:
        if re.search(r"[eE][+-]?\d{4}", text):
            raise ValueError
        return Fraction(text.rstrip("% ")) / (100 if text.endswith("%") else 1)
    except (ValueError, ZeroDivisionError):
        raise PGMError(
            say("not_numbers", "{text!r} is not a number such as 0.25, 25% or 1/4.", text=text)
        ) from None
