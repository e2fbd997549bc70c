"""The formula that the ID algorithm's steps spell out, made as short as a greedy search can.

The distribution of a district, with all else set by force, is the product of its variables'
conditionals in causal order. Each step sums some variables out, and takes conditionals again.
"""

from collections.abc import Collection, Sequence
from itertools import chain

from ...core.graphs.graph import MixedGraph
from ...core.graphs.identifiability import Hedge, reductions
from ...core.graphs.separation import requisite
from .expressions import Probability, Product, Sum, free_in, normalised, parts_of, summed

MOST_PRUNED = 60
"""Among more variables than this, the search for a shorter formula would take seconds."""


def derived(
    graph: MixedGraph, hidden: Collection[str], causes: Sequence[str], effects: Sequence[str]
) -> Product | Hedge:
    """P(effects | do(causes)) in observed probabilities, or the proof that there is no formula.

    A formula that ignores a variable is still right, so each is hidden in turn, and stays so if
    that shortens the formula (after Tikka and Karvanen, 2018).
    """
    best = _formula(graph, hidden, causes, effects)
    if isinstance(best, Hedge):
        return best
    ignored = set(hidden)
    spare = graph.ancestors(effects).difference(hidden, causes, effects)
    for name in sorted(spare, key=graph.ranks.__getitem__) if len(spare) <= MOST_PRUNED else ():
        other = _formula(graph, ignored | {name}, causes, effects)
        if not isinstance(other, Hedge) and _length(other) <= _length(best):
            best = other
            ignored.add(name)
    return best


def _length(factors: Product) -> int:
    return sum(len(part.free) for part in parts_of(factors) if isinstance(part, Probability))


def _formula(
    graph: MixedGraph, hidden: Collection[str], causes: Sequence[str], effects: Sequence[str]
) -> Product | Hedge:
    found = reductions(graph, hidden, causes, effects)
    if isinstance(found, Hedge):
        return found
    rank = graph.ranks.__getitem__
    order = sorted(graph.ancestors(effects).difference(hidden), key=rank)

    def observed(name: str) -> Probability:
        given = requisite(graph, [name], set(order[: order.index(name)]))
        return Probability((name,), tuple(sorted(given, key=rank)))

    def conditional(name: str, among: set[str], factors: Product) -> Product:
        return normalised(name, summed([v for v in among if rank(v) > rank(name)], factors))

    whole: Product = ()
    for around, steps, _ in found:
        factors: Product = tuple(map(observed, sorted(around, key=rank)))
        for kept, district in steps:
            factors = summed(around - kept, factors)
            if district != kept:
                each = [conditional(name, kept, factors) for name in sorted(district, key=rank)]
                factors = tuple(chain.from_iterable(each))
            around = district
        whole += factors
    whole = summed({v for each in found for v in each.district}.difference(effects), whole)
    # Any value of a variable that is left over gives the same answer, so their average does too.
    if spare := tuple(sorted(free_in(whole).difference(causes, effects), key=rank)):
        return (Sum(spare, (Probability(spare), *whole)),)
    return whole
