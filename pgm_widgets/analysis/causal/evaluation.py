"""The numbers of a formula, from counts or probabilities, for many data sets at once.

Sums are done by variable elimination, so no table is wider than the formula needs. A probability
given something that never occurs is unknown. It is held as a negative number, which says which
combination that is, and which spreads to every result that gives it any weight.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, check_table_size, spread
from ...core.messages import Sentence, say, tr_later
from ...inference.elimination import Buckets, Heuristic, greedy_order
from .expressions import Factor, Probability, Product, Ratio

_SUBJECT = tr_later("A table of this formula")
_WAY_OUT = tr_later("Ask about fewer variables, or merge some of their states.")


class _Array(NamedTuple):
    names: tuple[str, ...]
    values: Floats
    """An axis for each name, and a last one for the data sets."""

    def along(self, names: Sequence[str]) -> Floats:
        return spread(self.values, (*self.names, None), (*names, None))


class Evaluation:
    """One pass over a formula.

    Args:
        sizes: The number of states of each variable.
        counts: For P(head | given), weights with the axes (*given, *head, data sets).
    """

    def __init__(self, sizes: Mapping[str, int], counts: Callable[[Probability], Floats]) -> None:
        self._sizes, self._counts = sizes, counts
        self._divisors: list[tuple[str, ...]] = []
        self.cells = 0
        """The cells of all tables so far, for one data set."""

    def of(self, factors: Product, names: Sequence[str]) -> Floats:
        """The product's values, with the axes (*names, data sets)."""
        values = self._product(factors).along(names)
        return np.broadcast_to(values, (*self._shape(names), values.shape[-1]))

    def why_unknown(self, values: Floats, describe: Callable[[str, int], str]) -> Sentence:
        """Name a combination that some of these values need. `describe` names a state."""
        place = -int(values[values < 0].max()) - 1
        for names in self._divisors:
            if place < (cells := math.prod(shape := self._shape(names))):
                break
            place -= cells
        return say(
            "never_observed",
            "The formula needs cases with {states}, but that never occurs. So these "
            "observations cannot tell the effect.",
            states=", ".join(map(describe, names, map(int, np.unravel_index(place, shape)))),
        )

    def _shape(self, names: Sequence[str]) -> list[int]:
        shape = [self._sizes[name] for name in names]
        check_table_size(shape, _SUBJECT, _WAY_OUT)
        self.cells += math.prod(shape)
        return shape

    def _product(self, factors: Product) -> _Array:
        return reduce(self._times, map(self._factor, factors))

    def _factor(self, factor: Factor) -> _Array:
        if isinstance(factor, Probability):
            self._shape(names := (*factor.given, *factor.head))
            counts = self._counts(factor)
            totals = counts.sum(axis=tuple(range(len(factor.given), len(names))))
            return self._divided(_Array(names, counts), _Array(factor.given, totals))
        if isinstance(factor, Ratio):
            return self._divided(self._product(factor.above), self._product(factor.below))
        return self._summed(factor.over, list(map(self._factor, factor.factors)))

    def _summed(self, over: Sequence[str], arrays: list[_Array]) -> _Array:
        names = list(dict.fromkeys(name for array in arrays for name in array.names))
        order = greedy_order(
            [self._sizes[name] for name in names],
            [list(map(names.index, array.names)) for array in arrays],
            Heuristic("cells"),
            keep=[at for at, name in enumerate(names) if name not in over],
        )
        buckets: Buckets[str, _Array] = Buckets([names[at] for at in order.variables])
        for array in arrays:
            buckets.add(array.names, array)
        for name, meeting in buckets:
            own, values = reduce(self._times, meeting)
            least, total = values.min(axis=own.index(name)), values.sum(axis=own.index(name))
            rest = tuple(each for each in own if each != name)
            buckets.add(rest, _Array(rest, np.where(least < 0, least, total)))
        return reduce(self._times, buckets.remaining)

    def _paired(self, first: _Array, second: _Array) -> tuple[tuple[str, ...], Floats, Floats]:
        self._shape(names := tuple(dict.fromkeys(first.names + second.names)))
        return names, first.along(names), second.along(names)

    def _times(self, first: _Array, second: _Array) -> _Array:
        names, a, b = self._paired(first, second)
        product, least = a * b, np.minimum(a, b)
        return _Array(names, np.where((least < 0) & (product != 0), least, product))

    def _divided(self, above: _Array, below: _Array) -> _Array:
        before = sum(math.prod(self._sizes[name] for name in names) for names in self._divisors)
        self._divisors.append(below.names)
        shape = self._shape(below.names)
        marks = -1.0 - before - np.arange(math.prod(shape)).reshape(*shape, 1)
        marked = below._replace(values=np.where(below.values == 0, marks, below.values))
        names, a, b = self._paired(above, marked)
        least = np.minimum(a, b)
        return _Array(names, np.where(least < 0, least, a / b))
