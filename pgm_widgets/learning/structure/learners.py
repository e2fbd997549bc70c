"""`learn_structure`: a graph from data, by search, by tests of independence, or as a tree."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from ...analysis.independence.equivalence import extend_to_dag
from ...core.aliases import Label, Names
from ...core.arrays import Bools, as_weights
from ...core.checks import as_integer
from ...core.errors import PGMError, unknown_name
from ...core.graphs.graph import Edge
from ...core.messages import listed, say, shown, tr, tr_later
from ...core.progress import Interruptible
from ...core.variable import as_labels, not_discrete
from ...data.incomplete import complete_rows, drops_rows, not_for_panels
from ...data.numeric import Numeric, checked_numeric, with_numbers
from ...data.reading import Weights, as_dataset
from ...data.sources import TableSource
from ...models.bayes_net import BayesNet
from ..parameters.gaussian import numeric_parent_error
from .ambiguity import left_open, numeric_remarks, twin_edges
from .constraints import Constraints, GraphSource, arc_matrix, graph_of
from .lagged import Windows, check_search, with_lags
from .learned import Learned
from .moves import Move, SearchState
from .orders import order_search
from .pc import PC
from .reorder import Reorderer
from .scorer import Scorer
from .scores import MOST_CELLS, Score, ScoreName
from .search import hill_climb, tabu_search
from .trees import best_tree

MethodName: TypeAlias = Literal[
    "order", "hc", "tabu", "pc", "chow-liu", "tan", "hill-climbing", "pc-stable", "tree", "chowliu"
]

METHODS = {
    "order": tr_later("Order search"),
    "hc": tr_later("Hill climbing"),
    "tabu": tr_later("Tabu search"),
    "pc": tr_later("PC-stable"),
    "chow-liu": tr_later("Chow-Liu tree"),
    "tan": tr_later("Tree-augmented naive Bayes"),
}
_SEARCHES = {"order": order_search, "hc": hill_climb, "tabu": tabu_search}
_ALIASES = {"pc-stable": "pc", "tree": "chow-liu", "chowliu": "chow-liu", "hill-climbing": "hc"}


class _Found(NamedTuple):
    arcs: Bools
    interrupted: bool = False
    moves: tuple[Move, ...] = ()
    undetermined: tuple[Edge, ...] | None = None
    remarks: tuple[str, ...] = ()


def learn_structure(
    data: TableSource | Scorer,
    method: MethodName = "order",
    score: ScoreName | None = None,
    *,
    required: GraphSource = (),
    forbidden: GraphSource = (),
    tiers: Iterable[Names] = (),
    max_parents: int | None = None,
    start: GraphSource | None = None,
    target: Label | None = None,
    root: Label | None = None,
    alpha: float = 0.05,
    max_given: int = 4,
    ess: float | None = None,
    prior: float = 1.0,
    weights: Weights = None,
    numeric: Numeric = "bins",
    incomplete: Literal["keep", "drop"] = "keep",
    seed: int = 0,
    sequence: Label | None = None,
    time: Label | None = None,
    lags: int | Iterable[int] | None = None,
    static: Names = (),
) -> Learned:
    """Learn a network from a file, a frame, a data set, or a Scorer with its score and memory.

    An interrupt returns the best graph so far. PC-stable is from Colombo and Maathuis (2014), the
    tree from Chow and Liu (1968), and TAN from Friedman, Geiger and Goldszmidt (1997).

    Args:
        data: A path, a frame, a Dataset or a Scorer.
        method: "order" (a search over orders of the variables), "hc" (hill climbing), "tabu",
            "pc" (tests of independence), "chow-liu" (a tree) or "tan" (a tree under a class).
        score: "bic" (the default), "aic", "loglik" or "bdeu".
        required: Edges that the graph must have, as text or pairs.
        forbidden: Edges that it must not have. "A -- B" forbids both directions.
        tiers: Variables or lists of them, earliest first. No edge points to an earlier tier.
        max_parents: The most parents that a node may have.
        start: The graph that a search starts from.
        target: The class of a tree-augmented network.
        root: The variable that a tree's edges point away from.
        alpha: The significance level of PC's tests.
        max_given: The most variables that one of PC's tests is given.
        ess: BDeu's number of imaginary rows, 1 by default.
        prior: The pseudo-count for each cell of the model's tables.
        weights: A column's name, or a number for each row: how many cases it stands for.
        numeric: What becomes of columns of measurements: "bins", or "gaussian" for numeric
            nodes that are linear in their parents. A list names the Gaussian columns.
            The method "pc" and the score "bdeu" need bins.
        incomplete: "drop" leaves out the rows with gaps, which a Gaussian network cannot use.
            That is right only if the gaps fell by pure chance.
        seed: Fixes the draws that fill gaps, and the search's random choices.
        sequence: The column that says which sequence of a panel a row is in, as for `fit`. With
            this or any of the next three, a search learns a DynamicNet, and constraints
            name an earlier step like `Rain[t-1]`. Tiers order only the edges within a step.
        time: The column that orders the steps, as for `fit`.
        lags: The longest lag to try, 1 by default, or a list of just those to try.
        static: The variables that keep one state through a sequence.

    Returns:
        The `edges`, those whose direction is `undetermined`, and the fitted `model`.

    Example:
        >>> import pgm_widgets as pw
        >>> rows = {"Rain": ["yes", "no"] * 10, "Wet": ["yes", "no"] * 10}
        >>> pw.learn_structure(rows, tiers=["Rain", "Wet"]).edges
        (('Rain', 'Wet'),)
    """
    key = str(method).lower().replace("_", "-")
    key = _ALIASES.get(key, key)
    if key not in METHODS:
        complaint = say("unknown_option", "There is no method {name!r}.", name=method)
        raise unknown_name(complaint, method, METHODS)
    for name, value, methods in [
        ("start", start, list(_SEARCHES)),
        ("target", target, ["tan"]),
        ("root", root, ["chow-liu", "tan"]),
    ]:
        if value is not None and key not in methods:
            raise PGMError(
                say(
                    "conflicting_arguments",
                    "{argument}= goes with the method {methods:or}, not with {method}.",
                    argument=name,
                    methods=methods,
                    method=key,
                )
            )
    if key == "tan" and target is None:
        raise PGMError(
            say("missing_argument", "A tree-augmented network needs its class: give target=.")
        )
    as_weights(prior, tr("The prior"))
    windows, drops = None, drops_rows(incomplete, "keep")
    if any(each is not None for each in (sequence, time, lags)) or as_labels(static):
        check_search(key, data, numeric)
        if drops:
            raise not_for_panels()
        windows = Windows.read(data, sequence, time, lags, static, weights)
        data, weights = windows.data, None
        required, forbidden, start = map(with_lags, (required, forbidden, start))
    if drops and isinstance(data, Scorer):
        raise PGMError(
            say(
                "conflicting_arguments",
                "A Scorer has its rows already. To drop some, pass its .data.",
            )
        )
    if drops and not isinstance(data, Scorer):
        data, weights = complete_rows(with_numbers(as_dataset(data, weights), numeric)), None
    scorer = _scorer(data, score, ess, weights, numeric, seed)
    domain = scorer.data.domain
    if key == "pc" and domain.numeric:
        raise PGMError(
            say(
                "numeric_variable",
                "The method 'pc' tests counts, and {variable} is numeric. Use another method, "
                "or use bins.",
                variable=domain.numeric[0],
            )
        )
    constraints = Constraints.of(domain, required, forbidden, tiers, max_parents)
    given = constraints
    if windows:
        constraints = windows.constrained(given)
    if domain.numeric:
        _check_directions(constraints, start, target)
    first = constraints.start_from(start, scorer.families)
    if key in _SEARCHES:
        found = _search(SearchState(scorer.families, constraints, first), key, seed)
    elif key == "pc":
        found = _by_tests(scorer, constraints, alpha, max_given)
    else:
        ends = [None if name is None else domain.index(name) for name in (target, root)]
        found = _Found(best_tree(scorer.families, constraints, *ends))
    graph = graph_of(domain, found.arcs)
    undetermined = found.undetermined
    if undetermined is None:
        undetermined = constraints.undetermined(graph)
    movable, doubts = twin_edges(scorer, constraints, graph)
    learned = Learned(
        method=METHODS[key],
        scorer=scorer,
        constraints=constraints,
        graph=graph,
        reversible=undetermined,
        undetermined=tuple(dict.fromkeys([*undetermined, *movable])),
        start=graph_of(domain, first if key in _SEARCHES else found.arcs),
        moves=found.moves,
        interrupted=found.interrupted,
        prior=prior,
        options={
            "method": key,
            "score": scorer.measure.name,
            "ess": scorer.measure.ess,
            "required": graph_of(domain, given.required).arcs,
            "forbidden": given.forbidden,
            "tiers": given.tiers,
            "max_parents": max_parents,
            "target": target,
            "root": root,
            "alpha": alpha,
            "max_given": max_given,
            "prior": prior,
            "seed": seed,
        },
        remarks=(
            *found.remarks,
            *doubts,
            *left_open(scorer.data, constraints),
            *numeric_remarks(scorer, found.arcs),
        ),
        like=start if isinstance(start, BayesNet) else None,
    )
    if not windows:
        return learned
    search = partial(learn_structure, method=method, score=score, ess=ess, seed=seed)
    return windows.result(learned, windows.among_static(search, given, start))


def _scorer(
    data: TableSource | Scorer,
    score: ScoreName | None,
    ess: float | None,
    weights: Weights,
    numeric: Numeric,
    seed: int,
) -> Scorer:
    if not isinstance(data, Scorer):
        ess = 1.0 if ess is None else ess
        return Scorer(data, score or "bic", ess=ess, weights=weights, numeric=numeric, seed=seed)
    if weights is not None:
        raise PGMError(say("conflicting_arguments", "A Scorer has its weights already."))
    if (choice := checked_numeric(numeric)) != "bins" and not (
        data.data.numbers if choice == "gaussian" else set(choice) == set(data.data.numbers)
    ):
        raise PGMError(
            say("conflicting_arguments", "Give numeric= to the Scorer, which has read its data.")
        )
    own = data.measure
    if Score.of(score or own.name, own.rows, own.ess if ess is None else ess) != own:
        raise PGMError(
            say(
                "conflicting_arguments",
                "This Scorer has its score already: {score}, with ess={ess:g}. For another, pass "
                "its .data.",
                score=own.title,
                ess=own.ess,
            )
        )
    return data


def _check_directions(
    constraints: Constraints, start: GraphSource | None, target: Label | None
) -> None:
    """Refuse what asks for an edge from a number to a variable with states."""
    domain, allowed = constraints.domain, constraints.allowed
    if target is not None and domain[target].is_numeric:
        raise not_discrete(domain[target].name)
    is_numeric = np.array(domain.sizes) == 0
    impossible = is_numeric[:, None] & ~is_numeric
    asked = constraints.required | (arc_matrix(domain, start) & allowed)
    for parent, child in np.argwhere(impossible & asked)[:1]:
        raise numeric_parent_error(domain.names[parent], domain.names[child])
    for parent, child in np.argwhere(impossible & allowed & ~allowed.T)[:1]:
        raise PGMError(
            say(
                "discrete_child",
                "The constraints let {parent} and {child} be joined only as {parent} -> {child}, "
                "but a number cannot be the parent of a variable with states. Allow the other "
                "direction, or forbid both, or list the Gaussian columns in numeric=[...], with "
                "{child} or without {parent}.",
                parent=domain.names[parent],
                child=domain.names[child],
            )
        )


def _exhaust(work: Iterator[Any], description: str) -> bool:
    """Run work to its end, and say whether an interrupt cut it short."""
    with Interruptible(shown(description)) as bar:
        for _ in work:
            bar.update()
    return bar.interrupted


def _search(position: SearchState, method: str, seed: int) -> _Found:
    moves: list[Move] = []
    # The position may be half changed when an interrupt comes, so the best is kept apart.
    best = [(position.score, 0, position.arcs.copy())]

    def work() -> Iterator[None]:
        for move in _SEARCHES[method](position, Reorderer(position, seed)):
            moves.append(move)
            if move.score > best[0][0] + position.tolerance and move.gain > position.tolerance:
                best[0] = move.score, len(moves), position.arcs.copy()
            yield

    interrupted = _exhaust(work(), METHODS[method])
    _, count, arcs = best[0]
    return _Found(arcs, interrupted, tuple(moves[:count]))


def _by_tests(scorer: Scorer, constraints: Constraints, alpha: float, max_given: int) -> _Found:
    max_given = as_integer(max_given, "max_given", 0)
    pc = PC(scorer.data, constraints, alpha)
    interrupted = _exhaust(pc.thin(max_given), METHODS["pc"])
    pattern, domain = pc.pattern(), constraints.domain
    arcs = arc_matrix(domain, extend_to_dag(pattern))
    remarks: list[str] = []
    if any(scorer.data.gaps):
        remarks.append(
            say("testwise_deletion", "Each test used the rows that have all its variables.")
        )
    if unproven := [" -- ".join(edge) for edge in pc.unproven(max_given)]:
        remarks.append(
            say(
                "tests_limited",
                "Tests were given at most max_given={max_given} variables and {cells:,} cells, "
                "and larger ones might remove {edges}.",
                max_given=max_given,
                cells=MOST_CELLS,
                edges=listed(unproven, 4),
            )
        )
    if thin := [" -- ".join(edge) for edge in pc.remaining(pc.short_of_rows)]:
        remarks.append(
            say(
                "too_few_rows",
                "Gaps left too few rows for some tests, which might remove {edges}.",
                edges=listed(thin, 4),
            )
        )
    if shared := [" -- ".join(edge) for edge in pc.remaining(pc.stands_for)]:
        remarks.append(
            say(
                "indistinguishable",
                "Tests cannot tell an end of {edges} from a variable much like it, to which the "
                "edge could as well belong.",
                edges=listed(shared, 4),
            )
        )
    remarks += _drop_weakest_parents(arcs, scorer, constraints)
    loose = set(map(frozenset, pattern.links))
    undetermined = tuple(arc for arc in graph_of(domain, arcs).arcs if frozenset(arc) in loose)
    return _Found(arcs, interrupted, (), undetermined, tuple(remarks))


def _drop_weakest_parents(arcs: Bools, scorer: Scorer, constraints: Constraints) -> list[str]:
    """Tests know no limit on parents or on a table's size, so apply both, and say where."""
    names, sizes = constraints.domain.names, constraints.domain.sizes
    ranks = scorer.families.order.ranks
    remarks: list[str] = []
    cut_to_size = []

    def is_too_large(child: int) -> bool:
        parents = np.flatnonzero(arcs[:, child]).tolist()
        return len(parents) > 1 and math.prod(sizes[v] for v in (child, *parents)) > MOST_CELLS

    for child, name in enumerate(names):
        excess = max(arcs[:, child].sum() - constraints.max_parents, 0)
        if not excess and not is_too_large(child):
            continue
        spare = np.flatnonzero(arcs[:, child] & ~constraints.required[:, child]).tolist()
        worth = scorer.families.toggles(child, ())[1]
        spare.sort(key=lambda parent: (round(worth.item(parent), 6), ranks[parent]))
        if excess:
            arcs[spare[:excess], child] = False
            remarks.append(
                say(
                    "parents_dropped",
                    "{variable} has {count} fewer parents than the tests gave it.",
                    variable=name,
                    count=excess,
                )
            )
        if spare[excess:] and is_too_large(child):
            cut_to_size.append(name)
            for parent in spare[excess:]:
                arcs[parent, child] = not is_too_large(child)
    if cut_to_size:
        remarks.append(
            say(
                "parents_dropped",
                "The weakest parents of {variables:and} were dropped, to keep each table within "
                "{cells:,} cells.",
                variables=cut_to_size,
                cells=MOST_CELLS,
            )
        )
    return remarks
