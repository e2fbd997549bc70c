"""The posterior of a number over bins, which refuses each reading that it cannot vouch for."""

import math
from functools import cached_property
from typing import Literal, Protocol, TypeAlias

import numpy as np

from ....core.arrays import Bools
from ....core.distribution import Histogram
from ....core.errors import PGMError, TooLarge
from ....core.messages import Sentence, say
from ...definitions.equation import Equation
from ...equations.functions import KTH
from ...equations.tree import Apply, walk
from ..question import Question
from .estimates import MOMENT_ERROR, Estimate, allowed
from .lowering import count_instead

_GUESSES = 10
_MOST_MASSES = 1_000_000
ValueSet: TypeAlias = Literal["any", "whole", "separate"]
"""What a number can be. A function of counts has separate values, though bins may hold them."""


class Solver(Protocol):
    """Solves the same question again, for a far tail that the first answer cannot vouch for."""

    def sharpened(self) -> Estimate:
        """The whole posterior, with more care for its tails."""

    def tails(self, x: float) -> tuple[float, float]:
        """The probability of x or less, and that of more, from bins that suit that one value."""


def way_out(question: Question) -> Sentence:
    rules = (question.model.family(name).rule for name in (*question.wanted, *question.evidence))
    parts = (part for rule in rules if isinstance(rule, Equation) for part in walk(rule.tree))
    if any(isinstance(part, Apply) and part.function in ("median", *KTH) for part in parts):
        return count_instead()
    if not any(isinstance(finding, float) for finding in question.evidence.values()):
        return say(
            "loosen_model",
            "Try fewer numbers in one equation, each named once, or a little more noise.",
        )
    return say(
        "loosen_model",
        "Try a wider range in place of an observed number, or a little more noise.",
    )


def why_bins(reason: Sentence) -> list[Sentence]:
    """Why the exact method was not used, if it met a limit. Otherwise no one node is to blame."""
    return [reason] if reason.code in ("mixture_too_large", "block_too_large") else []


class BinnedPosterior(Histogram):
    """A `Histogram` whose mean and standard deviation are worked out apart from its bins."""

    def __init__(
        self, name: str, unit: str, estimate: Estimate, again: Solver, values: ValueSet
    ) -> None:
        self.has_moments = estimate.moment_error <= MOMENT_ERROR
        error = max(estimate.cdf_error, estimate.moment_error if self.has_moments else 0)
        super().__init__(name, unit, estimate.weights, estimate.lows, estimate.highs, error)
        self._estimate, self._again, self._values = estimate, again, values

    @property
    def point_masses(self) -> dict[float, float]:
        if self._values == "any" or (self.lows == self.highs).all():
            return super().point_masses
        # A bin of a whole number holds the integers above its low end, up to its high end.
        counts = np.maximum(self.highs - self.lows, 1)
        if self._values != "whole" or counts.sum() > _MOST_MASSES:
            raise TooLarge(
                say(
                    "too_many_masses",
                    "{variable} has too many separate values to list. Use cdf(x) or quantile(p).",
                    variable=self.name,
                )
            )
        counts = counts.astype(np.intp)
        values = (self.highs - counts.cumsum()).repeat(counts) + np.arange(1, counts.sum() + 1)
        masses = (self.weights / counts).repeat(counts)
        return dict(zip(values.tolist(), masses.tolist(), strict=True))

    def _pdf(self, x: float) -> float:
        return super()._pdf(x) if self._values == "any" else 0.0

    def mean(self) -> float:
        return self._with_moments().mean

    def std(self) -> float:
        return self._with_moments().sd

    def _with_moments(self) -> Estimate:
        if not self.has_moments:
            raise PGMError(
                say(
                    "no_moments",
                    "The mean and standard deviation of {variable} do not settle as its bins are "
                    "refined. They may not exist, as for a ratio whose divisor can be near zero. "
                    "Use quantile(p) or cdf(x).",
                    variable=self.name,
                )
            )
        return self._estimate

    @property
    def _probability_error(self) -> float:
        return self._estimate.cdf_error

    @property
    def outline(self) -> Histogram:
        return Histogram(self.name, self.unit, self.weights, self.lows, self.highs, self.error)

    @cached_property
    def _sharper(self) -> "BinnedPosterior":
        return BinnedPosterior(
            self.name, self.unit, self._again.sharpened(), self._again, self._values
        )

    def _vouches(self, x: float) -> bool:
        """Whether the cdf of its own bins is accurate at x."""
        estimate = self._estimate
        error = estimate.errors[estimate.knots.searchsorted(x, "right")]
        return estimate.has_tails or error <= allowed(min(super()._cdf(x), super()._sf(x)))

    def _vouches_for_quantile(self, x: float, p: float) -> bool:
        """Whether x, the quantile of its own bins, is accurate. The cdf may jump past p there."""
        error = self._estimate.cdf_error
        if error <= allowed(p) or self._vouches(x):
            return True
        mass, above = float(self.weights[self._is_mass_at(x)].sum()), super()._sf(x)
        below = float(self.weights[self.lows < x].sum())
        # No error can put p past an end of the jump that has nothing beyond it.
        is_inside = (not below or below + error <= p) and (not above or above + error <= 1 - p)
        return mass > error and is_inside

    def _is_mass_at(self, x: float) -> Bools:
        return np.asarray((self.lows == x) & (self.highs == x))

    def _tails(self, x: float) -> tuple[float, float]:
        if math.isinf(x):
            return float(x > 0), float(x < 0)
        x = float(math.floor(x)) if self._values == "whole" else x
        if self._vouches(x) or self._sharper._vouches(x):
            bins = self if self._vouches(x) else self._sharper
            return Histogram._cdf(bins, x), Histogram._sf(bins, x)
        return self._again.tails(x)

    def _cdf(self, x: float) -> float:
        return self._tails(x)[0]

    def _sf(self, x: float) -> float:
        return self._tails(x)[1]

    def _quantile(self, p: float) -> float:
        x = self._checked_quantile(p)
        return float(np.ceil(x)) if self._values == "whole" else x

    def _checked_quantile(self, p: float) -> float:
        if self._vouches_for_quantile(x := super()._quantile(p), p) or p in (0, 1):
            return x
        # The sharper bins make guesses, and each is checked. The tail asked of them is corrected.
        wanted = asked = min(p, 1 - p)
        before, rate = tuple[float, ...](), 1.0
        for _ in range(_GUESSES):
            x = Histogram._quantile(self._sharper, asked if p < 0.5 else 1 - asked)
            if asked == wanted and self._sharper._vouches_for_quantile(x, p):
                return x
            # Where the cdf jumps, it is enough that the probability lies within the jump.
            sides = [x - 1e-9 * (abs(x) or 1e-100), x] if self._is_mass_at(x).any() else [x]
            sides = [math.ceil(x) - 1, math.ceil(x)] if self._values == "whole" else sides
            tails = [self._again.tails(side)[p >= 0.5] for side in sides]
            found = min(max(wanted, min(tails)), max(tails))
            if abs(found - wanted) <= allowed(wanted) / 2:
                return x
            now = math.log(asked), math.log(max(found, wanted / 30))
            if before and now[1] != before[1]:
                rate = min(max((now[0] - before[0]) / (now[1] - before[1]), 0.3), 4)
            before, asked = now, min(asked * math.exp(rate * (math.log(wanted) - now[1])), 0.5)
        complaint = say(
            "not_accurate",
            "The quantile of {variable} at {p:g} lies too far in a tail to be found accurately. "
            "Ask for cdf(x) or sf(x) there.",
            variable=self.name,
            p=p,
        )
        raise PGMError(complaint)
