"""Scores, searches and resamples of a linked document, all in the names of its columns."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from ...core.errors import PGMError
from ...core.graphs.graph import Edge, MixedGraph
from ...core.messages import say
from ...core.variable import Domain
from ...data.dataset import Dataset
from ...learning.structure.bootstrap import EdgeConfidence, bootstrap_edges
from ...learning.structure.constraints import Constraints
from ...learning.structure.scorer import Scorer
from ...models.bayes_net import BayesNet
from ..data_link import Link, Linked

T = TypeVar("T")
RESAMPLES = 100
RESAMPLING_SECONDS = 0.3


def remembered(link: Link, what: object, key: object, make: Callable[[], T]) -> T:
    # Read once, since a background job may put its own value there at any moment.
    entry = link.memory.get(what)
    if entry is None or entry[0] != key:
        entry = link.memory[what] = key, make()
    value: T = entry[1]
    return value


def columns_of(model: BayesNet, link: Link) -> list[tuple[str, int]]:
    """All that scores depend on besides the graph: neither names nor the order of states."""
    return [(link.bindings[v.name].column, len(v)) for v in model.domain if v.name in link.bindings]


def check_has_columns(link: Link) -> None:
    if not link.bindings:
        raise PGMError(
            say(
                "no_matching_columns",
                "No node has a column in the data, so there is nothing to score.",
            )
        )


def scored_rows(model: BayesNet, link: Link) -> Dataset:
    check_has_columns(link)
    if hidden := sorted(link.informed(model) - link.bindings.keys()):
        raise PGMError(
            say(
                "hidden_variable",
                "Scores and searches need every parent to be observed, and {variables:and} is "
                "hidden.",
                variables=hidden,
            )
        )

    def make() -> Dataset:
        nodes = Domain(v for v in model.domain if v.name in link.bindings)
        columns = Domain(replace(v, name=link.bindings[v.name].column) for v in nodes)
        return replace(link.rows(nodes), domain=columns)

    # The key keeps the arrays alive, so that their identities cannot be reused.
    arrays = IdentityKey([binding.codes for binding in link.bindings.values()])
    return remembered(link, "rows", (columns_of(model, link), arrays), make)


class IdentityKey:
    """Equal to another that holds the very same objects."""

    def __init__(self, objects: list[Any]) -> None:
        self._objects = {id(each): each for each in objects}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, IdentityKey) and self._objects.keys() == other._objects.keys()


def scorer_of(linked: Linked) -> Scorer:
    model, link, settings = linked
    rows, score, ess = scored_rows(model, link), settings.score, settings.ess
    return remembered(link, ("scorer", score, ess), rows, lambda: Scorer(rows, score, ess=ess))


def remember_scorer(linked: Linked, scorer: Scorer) -> None:
    """Go on with a search's own scorer, whose seed decided how gaps were filled."""
    model, link, settings = linked
    link.memory["scorer", settings.score, settings.ess] = scored_rows(model, link), scorer


def constraint_options(linked: Linked) -> dict[str, Any]:
    """The settings as arguments of a search, over the columns that have nodes."""
    settings, columns = linked.settings, linked.link.nodes.keys()
    return {
        "required": [edge for edge in sorted(settings.pinned) if columns >= set(edge)],
        "forbidden": [edge for edge in sorted(settings.banned) if columns >= set(edge)],
        "tiers": [[name for name in tier if name in columns] for tier in settings.tiers],
        "max_parents": settings.max_parents,
    }


def constraints_of(linked: Linked) -> Constraints:
    domain = scored_rows(linked.model, linked.link).domain
    return Constraints.of(domain, **constraint_options(linked))


def reversible(graph: MixedGraph, constraints: Constraints, link: Link) -> tuple[Edge, ...]:
    """The edges that an equivalent graph under the same constraints has the other way."""

    def stated(graph: MixedGraph, rules: Constraints) -> object:
        return set(graph.arcs), rules.required_edges, set(rules.forbidden), rules.tiers

    result = link.result
    if result and stated(graph, constraints) == stated(result.graph, result.constraints):
        return result.reversible
    return constraints.undetermined(graph)


def confidence(linked: Linked, *, more: bool) -> EdgeConfidence:
    """The bootstrap so far, after a short spell of further resamples if `more`.

    Each choice of score and search keeps its own. Pins and bans are left out: they would come
    back as certainty that the data did not give.
    """
    model, link, settings = linked
    rows = scored_rows(model, link)
    options = {key: getattr(settings, key) for key in ("method", "score", "ess", "max_parents")}
    done: list[EdgeConfidence] = remembered(link, ("bootstrap", *options.values()), rows, list)
    end = time.monotonic() + RESAMPLING_SECONDS
    while more and len(done) < RESAMPLES and time.monotonic() < end:
        done.append(bootstrap_edges(rows, 1, seed=len(done), n_jobs=1, **options))
    votes: Counter[Edge] = Counter()
    for each in done:
        votes.update(each.votes)
    return EdgeConfidence(rows, votes, len(done))
