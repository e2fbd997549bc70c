"""Sums, products and ratios of observed probabilities: how they are simplified and written.

A product is a tuple of factors. A sum binds its variables, so inside it a name may stand for
another value than outside. Such a name is written with a prime.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import TypeAlias

from ..notation import Notation


@dataclass(frozen=True)
class Probability:
    """P(head | given), as it is observed."""

    head: tuple[str, ...]
    given: tuple[str, ...] = ()

    @cached_property
    def free(self) -> frozenset[str]:
        return frozenset((*self.head, *self.given))


@dataclass(frozen=True)
class Sum:
    """A product, added up over every state of some variables."""

    over: tuple[str, ...]
    factors: Product

    @cached_property
    def free(self) -> frozenset[str]:
        return free_in(self.factors).difference(self.over)


@dataclass(frozen=True)
class Ratio:
    """A product divided by its sum over `head`, which makes it a distribution of that variable."""

    head: str
    above: Product
    below: Product

    @cached_property
    def free(self) -> frozenset[str]:
        return free_in(self.above)


Factor: TypeAlias = Probability | Sum | Ratio
Product: TypeAlias = tuple[Factor, ...]


def free_in(factors: Iterable[Factor]) -> frozenset[str]:
    """The variables on whose values a product depends."""
    return frozenset().union(*(factor.free for factor in factors))


def parts_of(factors: Product) -> Iterator[Factor]:
    """The factors, and all that are inside them."""
    for factor in factors:
        yield factor
        if not isinstance(factor, Probability):
            inside = factor.factors if isinstance(factor, Sum) else factor.above + factor.below
            yield from parts_of(inside)


def summed(over: Collection[str], factors: Iterable[Factor]) -> Product:
    """The sum of a product, with what adds up to one dropped, and what is constant moved out."""
    left, rest = sorted(over), list(factors)
    while step := next(filter(None, (_sum_out(name, rest) for name in left)), None):
        left.remove(step[0])
        rest = step[1]
    outside = [factor for factor in rest if factor.free.isdisjoint(left)]
    inside = tuple(factor for factor in rest if not factor.free.isdisjoint(left))
    return (*outside, Sum(tuple(left), inside)) if left else tuple(outside)


def _sum_out(name: str, factors: list[Factor]) -> tuple[str, list[Factor]] | None:
    """The name and the factors once it is summed out, if that takes no new sum."""
    having = [factor for factor in factors if name in factor.free]
    others = [factor for factor in factors if name not in factor.free]
    if len(having) == 2:
        having = _chained(having)
    match having:
        case [Probability(head, given)] if name in head:
            rest = tuple(each for each in head if each != name)
            return name, [*others, Probability(rest, given)] if rest else others
        case [Ratio(head)] if name == head:
            return name, others
        case [Sum(over, inside)]:
            return name, [*others, *summed([name, *over], inside)]
    return None


def _chained(pair: list[Factor]) -> list[Factor]:
    """The chain rule: P(A | B, C) P(B | C) is P(A, B | C)."""
    for late, early in permutations(pair):
        if isinstance(late, Probability) and isinstance(early, Probability):  # noqa: SIM102
            if early.free == set(late.given):
                return [Probability(early.head + late.head, early.given)]
    return pair


def normalised(name: str, factors: Product) -> Product:
    """A product as a distribution of one of its variables. Factors without it cancel."""
    above = tuple(factor for factor in factors if name in factor.free)
    below = summed([name], above)
    match above:
        case [Probability(head, given)] if name in head:
            return (Probability((name,), (*given, *(each for each in head if each != name))),)
    return (Ratio(name, above, below),) if below else above


def written(factors: Product, notation: Notation, primes: Mapping[str, int]) -> str:
    """A product as text. `primes` has the names in use outside it, with their numbers of primes."""

    def names(variables: Sequence[str], marks: Mapping[str, int]) -> str:
        return ", ".join(notation.name(name) + notation.prime * marks[name] for name in variables)

    def one(factor: Factor) -> str:
        if isinstance(factor, Probability):
            sides = [names(side, primes) for side in (factor.head, factor.given) if side]
            return notation.probability.format(notation.bar.join(sides))
        if isinstance(factor, Ratio):
            halves = (written(half, notation, primes) for half in (factor.above, factor.below))
            return notation.ratio.format(*halves)
        inner = {**primes, **{name: primes.get(name, -1) + 1 for name in factor.over}}
        return notation.sum.format(
            names(factor.over, inner), written(factor.factors, notation, inner)
        )

    # A sum reaches to the end of its product, so sums go last, and all but one in brackets.
    plain = [one(f) for kind in (Probability, Ratio) for f in factors if isinstance(f, kind)]
    sums = [one(factor) for factor in factors if isinstance(factor, Sum)]
    return notation.times.join([*plain, *map(notation.brackets.format, sums[:-1]), *sums[-1:]])
