"""What the dock asks about a node: its sheet, its potentials, and the rule nearest its table."""

from collections import deque
from collections.abc import Iterator, Mapping
from itertools import combinations, islice
from typing import Any, TypedDict

from ...analysis.graphs import adjacency
from ...core.errors import PGMError
from ...core.graphs.graph import MixedGraph
from ...core.messages import say, tr
from ...document.document import Renames
from ...models.directed import DirectedModel
from ...models.dynamic.network import DynamicNet
from ...models.potentials import PotentialModel
from ..edits.tables import entry_name, family_in
from ..operations import QUESTIONS
from ..protocol import AsDict
from ..sheets import Axis, SentSheet, sent_axis, sheet_of
from ..workspace import Workspace

MOST_CLIQUES = 200


class RuleSettings(TypedDict):
    parents: list[Axis]
    settings: list[tuple[str, str]]
    """The definition's choices that are not numbers, such as each variable's off state."""


class Rule(RuleSettings):
    """What a definition's own part of the page needs besides the sheet."""

    details: Mapping[str, Any]


class NodeSheet(SentSheet):
    scope: list[str]
    renames: AsDict[Renames]
    hint: str
    rule: Rule | None


@QUESTIONS
def sheet(workspace: Workspace, scope: list[str]) -> NodeSheet:
    model, renames = workspace.document.model, AsDict(workspace.document.renames)
    found, rule = sheet_of(model, scope), None
    hint = tr("Only ratios matter. The menu has a potential for any nodes that are all joined.")
    if isinstance(model, DynamicNet) and found.column.name != scope[-1]:
        hint = tr("This table serves until the node's next lagged parent exists.")
        if model.family(scope[1], int(scope[0])).rule:
            hint = tr("A rule gave these numbers. If you edit one, it becomes a plain table.")
    elif isinstance(model, DirectedModel):
        family = model.family(found.column.name)
        hint = family.definition.hint()
        if family.rule:
            rule = Rule(
                parents=list(map(sent_axis, family.parents)),
                settings=list(family.settings.items()),
                details=found.details or {},
            )
    return {**found.sent(), "scope": scope, "renames": renames, "hint": hint, "rule": rule}


class Forms(TypedDict):
    present: str
    titles: list[tuple[str, str]]


@QUESTIONS
def forms(workspace: Workspace, name: str) -> Forms:
    """The forms that a node's definition can take, each with its title."""
    family = family_in(workspace.document, name)
    has_numbers = any(each.is_numeric for each in (family.variable, *family.parents))
    titles = [
        (form, kind.title(family.variable))
        for form, kind in family.forms.items()
        if kind.takes_numbers or not has_numbers
    ]
    return {"present": family.definition.form, "titles": titles}


class NearestRule(RuleSettings):
    title: str
    error: float
    entry: str
    """The entry that would change most, from `before` to `after`."""
    before: float
    after: float
    isSettled: bool


@QUESTIONS
def nearest_rule(workspace: Workspace, name: str, form: str, off: dict[str, str]) -> NearestRule:
    """What `set_form` would do to a node's table."""
    family = family_in(workspace.document, name)
    found = family.converted(form, off)
    known = {n: s for n, s in found.family.settings.items() if found.is_settled or n in off}
    return {
        "error": found.error,
        "entry": entry_name(family, found.cell),
        "before": family.table[found.cell].item(),
        "after": found.family.table[found.cell].item(),
        "isSettled": found.is_settled,
        "parents": list(map(sent_axis, family.parents)),
        "title": found.family.definition.title(family.variable),
        "settings": list(known.items()),
    }


@QUESTIONS
def scopes(workspace: Workspace, name: str) -> list[tuple[str, ...]]:
    """The potentials that a node could edit: its own, those it is in, and new ones on cliques."""
    model = workspace.document.model
    if not isinstance(model, PotentialModel):
        raise PGMError(say("needs_potentials", "A Bayesian network has tables, not potentials."))
    name = model.domain[name].name
    held = [scope for scope in model.scopes if name in scope and len(scope) > 1]
    known = set(map(frozenset, held))
    edges = [edge for edge in model.edges if name in edge]
    larger = islice(_larger_cliques(model.graph, edges), MOST_CLIQUES)
    cliques = [tuple(sorted(clique, key=model.domain.index)) for clique in larger]
    return [(name,), *held, *(s for s in (*edges, *cliques) if frozenset(s) not in known)]


def _larger_cliques(graph: MixedGraph, edges: list[tuple[str, str]]) -> Iterator[frozenset[str]]:
    """The sets that hold one of these edges and can share a potential, smallest first.

    In a chain graph, the parents in such a set need not be joined to each other.
    """
    ranks = graph.ranks
    joined = adjacency(graph)

    def innermost(names: frozenset[str]) -> set[str]:
        last = max(ranks[name] for name in names)
        return {name for name in names if ranks[name] == last}

    waiting = deque(map(frozenset, edges))
    seen = set(waiting)
    while waiting:
        clique = waiting.popleft()
        for other in sorted(set.intersection(*(joined[name] for name in innermost(clique)))):
            grown = clique | {other}
            inner = innermost(grown)
            pairs = (pair for pair in combinations(grown, 2) if not inner.isdisjoint(pair))
            if grown not in seen and all(a in joined[b] for a, b in pairs):
                seen.add(grown)
                waiting.append(grown)
                yield grown
