"""The distribution of a number: what a question about a numeric variable returns.

`Distribution` is what users see. `GaussianMixture` is the exact engine's answer, and `Histogram`
is that of anything in bins. Either may hold point masses.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .arrays import ROUNDING, Floats, distinct_numbers, snapped_among
from .display import Quantity, Tabular, as_known, format_error, format_statistic
from .errors import PGMError
from .messages import say, tr_later
from .special import special
from .variable import Variable, not_discrete

_MOST_MASSES_SHOWN = 8


class Distribution(Tabular, ABC):
    """The distribution of a numeric variable, as `query` and `marginals` give it.

    Attributes:
        name: The variable.
        unit: What it is measured in, or "".
        error: An estimate of how far out the answer may be. It is 0 where the answer is exact.
            Otherwise it bounds the error of every probability, and that of the mean and the
            standard deviation as a share of the standard deviation.
        has_moments: False where `mean` and `std` are refused, as they may not exist.
        title: The caption.

    Example:
        >>> import pgm_widgets as pw
        >>> load = pw.BayesNet("Load", cpts={"Load": pw.Equation("Normal(60, 10)")}).query("Load")
        >>> load.mean(), load.std(), load.cdf(60), round(load.quantile(0.975), 1), load.error
        (60.0, 10.0, 0.5, 79.6, 0.0)
    """

    has_moments = True

    def __init__(self, name: str, unit: str = "", error: float = 0.0) -> None:
        self.name, self.unit, self.error, self.title = name, unit, error, f"P({name})"

    @abstractmethod
    def mean(self) -> float:
        """The expected value."""

    @abstractmethod
    def std(self) -> float:
        """The standard deviation."""

    @property
    @abstractmethod
    def point_masses(self) -> dict[float, float]:
        """Each value that has a probability of its own, with that probability."""

    @property
    def outline(self) -> "Distribution":
        """The same for drawing: it is within `error`, but does no more work on far tails."""
        return self

    def cdf(self, x: ArrayLike) -> Any:
        """The probability of x or less.

        Args:
            x: A number, or an array of them.
        """
        return as_known(_each(self._cdf, self._past_masses(x)), self.error)

    def sf(self, x: ArrayLike) -> Any:
        """The probability of more than x. Unlike 1 - cdf(x), it keeps its digits when tiny.

        Where `error` is not 0, no digits are promised below 1e-6, and it prints as `<1e-06`.

        Args:
            x: A number, or an array of them.
        """
        return as_known(_each(self._sf, self._past_masses(x)), self.error)

    def pdf(self, x: ArrayLike) -> Any:
        """The density at x. Point masses have none: they are in `point_masses`.

        Args:
            x: A number, or an array of them.
        """
        return _each(self._pdf, x)

    def quantile(self, p: ArrayLike) -> Any:
        """The least value whose `cdf` reaches p.

        Args:
            p: A probability, or an array of them.
        """
        return _each(self._quantile, p, 0, 1)

    def _past_masses(self, x: ArrayLike) -> ArrayLike:
        """Each x, moved just past any point mass that is the same but for rounding."""
        values = np.asarray(x)
        if values.dtype.kind not in "iuf" or not (masses := self.point_masses):
            return x
        points = np.array(sorted(masses))
        near = snapped_among(values, points)
        return np.where(np.isin(near, points), near * (1 + np.sign(near) * ROUNDING), values)

    @abstractmethod
    def _cdf(self, x: float) -> float: ...
    @abstractmethod
    def _sf(self, x: float) -> float: ...
    @abstractmethod
    def _pdf(self, x: float) -> float: ...
    @abstractmethod
    def _quantile(self, p: float) -> float: ...

    @property
    def values(self) -> Floats:
        """Refused: unlike a `Table`, it has no probability for each state."""
        raise not_discrete(self.name)

    def __getitem__(self, state: object) -> float:
        raise PGMError(
            say(
                "numeric_variable",
                "{variable} is numeric, so it has no states. Use mean(), std(), quantile(p) or "
                "cdf(x).",
                variable=self.name,
            )
        )

    def _caption(self) -> str:
        return f"{self.title} [{self.unit}]" if self.unit else self.title

    def _columns(self) -> Sequence[str]:
        return [tr_later("statistic"), tr_later("value")]

    def _rows(self) -> Iterable[Sequence[object]]:
        low, median, high = map(self._quantile, (0.05, 0.5, 0.95))
        if self.has_moments:
            mean, sd = moment_cells(self)
            yield tr_later("mean"), mean
            yield tr_later("standard deviation"), sd
        yield tr_later("5% quantile"), _cell(self, low, low, high)
        yield tr_later("median"), _cell(self, median, low, high)
        yield tr_later("95% quantile"), _cell(self, high, low, high)
        if len(masses := self.outline.point_masses) <= _MOST_MASSES_SHOWN:
            for at, mass in masses.items():
                yield f"P({self.name} = {at:.12g})", as_known(mass, self.error)
        if self.error and self.has_moments:
            error = self.error * self.std()
            yield tr_later("error of the mean"), Quantity.of(error, format_error(error))
        if error := self._probability_error:
            yield tr_later("error of a probability"), Quantity.of(error, format_error(error))

    @property
    def _probability_error(self) -> float:
        return self.error


def _cell(distribution: Distribution, value: float, low: float, high: float) -> Quantity:
    return Quantity.of(value, format_statistic(value, low, high, 1 if distribution.error else 2))


def moment_cells(distribution: Distribution) -> tuple[Quantity, Quantity]:
    """The mean and the standard deviation, with digits that suit the spread."""
    mean, sd = distribution.mean(), distribution.std()
    low, high = distribution.outline.quantile([0.05, 0.95]).tolist()
    if low == high:
        low, high = mean - sd, mean + sd
    return _cell(distribution, mean, low, high), _cell(distribution, sd, 0, sd)


def _each(
    function: Callable[[float], float], given: Any, low: float = -math.inf, high: float = math.inf
) -> Any:
    values = np.asarray(given)
    if values.dtype.kind not in "iuf" or not ((low <= values) & (values <= high)).all():
        raise PGMError(
            say(
                "bad_number",
                "This needs a number from {low:g} to {high:g}, not {value!r}.",
                low=low,
                high=high,
                value=given,
            )
        )
    with np.errstate(over="ignore", under="ignore"):
        results = [float(function(float(value))) for value in values.flat]
    return np.reshape(results, values.shape) if values.ndim else results[0]


def _masses(values: Floats, weights: Floats) -> dict[float, float]:
    distinct, places = distinct_numbers(values)
    return dict(zip(distinct.tolist(), np.bincount(places, weights).tolist(), strict=True))


class GaussianMixture(Distribution):
    """Normal distributions with weights that sum to 1. One whose sd is 0 is a point mass."""

    def __init__(self, name: str, unit: str, weights: Floats, means: Floats, sds: Floats) -> None:
        super().__init__(name, unit)
        self.weights, self.means, self.sds = weights, means, sds

    def mean(self) -> float:
        # Taken about one of the means, so that equal ones give that very number.
        centre = self.means[self.weights.argmax()]
        return float(centre + self.weights @ (self.means - centre))

    def std(self) -> float:
        return math.sqrt(self.weights @ (self.sds**2 + (self.means - self.mean()) ** 2))

    @property
    def point_masses(self) -> dict[float, float]:
        is_point = (self.sds == 0) & (self.weights > 0)
        return _masses(self.means[is_point], self.weights[is_point])

    def _scores(self, x: float) -> Floats:
        steps = np.where(x >= self.means, np.inf, -np.inf)
        return np.divide(x - self.means, self.sds, out=steps, where=self.sds > 0)

    def _cdf(self, x: float) -> float:
        return min(float(self.weights @ special.ndtr(self._scores(x))), 1.0)

    def _sf(self, x: float) -> float:
        return min(float(self.weights @ special.ndtr(-self._scores(x))), 1.0)

    def _pdf(self, x: float) -> float:
        heights = np.exp(-0.5 * self._scores(x) ** 2) / np.where(self.sds > 0, self.sds, 1)
        return float(self.weights @ heights) / math.sqrt(2 * math.pi)

    def _quantile(self, p: float) -> float:
        means, sds = self.means[self.weights > 0], self.sds[self.weights > 0]
        own = means + np.where(sds > 0, special.ndtri(p), 0) * sds
        # The mixture's quantile lies between the least and the greatest of its parts'.
        low, high = float(own.min()), float(own.max())
        if p in (0, 1) or low == high:
            return high if p else low

        def reaches(x: float) -> bool:
            return (
                self._cdf(x) >= p * (1 - 1e-14)
                if p <= 0.5
                else self._sf(x) <= (1 - p) * (1 + 1e-14)
            )

        if reaches(low):
            return low
        while low < (middle := (low + high) / 2) < high:
            low, high = (low, middle) if reaches(middle) else (middle, high)
        return high + 0.0


class Gaussian(GaussianMixture):
    """A mixture of one. A large network gives many on each frame, so it holds plain floats."""

    error = 0.0

    def __init__(self, name: str, unit: str, mean: float, sd: float) -> None:
        self.name, self.unit, self.title, self._mean, self._sd = name, unit, f"P({name})", mean, sd

    @cached_property
    def weights(self) -> Floats:  # type: ignore[override]
        return np.ones(1)

    @cached_property
    def means(self) -> Floats:  # type: ignore[override]
        return np.array([self._mean])

    @cached_property
    def sds(self) -> Floats:  # type: ignore[override]
        return np.array([self._sd])

    def mean(self) -> float:
        return self._mean

    def std(self) -> float:
        return self._sd


class Histogram(Distribution):
    """Probability spread evenly within each of some bins, which rise and do not overlap.

    A bin with no width is a point mass. An answer that rests on the inside of a bin with an open
    end is refused.
    """

    def __init__(
        self,
        name: str,
        unit: str,
        weights: Floats,
        lows: Floats,
        highs: Floats,
        error: float = 0.0,
    ) -> None:
        super().__init__(name, unit, error)
        kept = weights > 0
        self.weights, self.lows, self.highs = weights[kept], lows[kept], highs[kept]

    @classmethod
    def over(cls, variable: Variable, weights: Floats) -> "Histogram":
        """The distribution of the number that a discrete variable's states stand for."""
        if variable.cuts is not None:
            edges = np.array([variable.ends[0], *variable.cuts, variable.ends[1]])
            return cls(variable.name, "", weights, edges[:-1], edges[1:])
        order = np.argsort(numbers := np.array(variable.checked_numbers()))
        return cls(variable.name, "", weights[order], numbers[order], numbers[order])

    def _widths(self, among: Any = slice(None)) -> Floats:
        widths: Floats = self.highs[among] - self.lows[among]
        if np.isinf(widths).any():
            raise PGMError(
                say(
                    "open_bin",
                    "This cannot be known: it depends on where the values of {variable} lie "
                    "within a bin that has an open end.",
                    variable=self.name,
                )
            )
        return widths

    def mean(self) -> float:
        return float(self.weights @ (self._widths() / 2 + self.lows))

    def std(self) -> float:
        widths = self._widths()
        offsets = self.lows + widths / 2 - self.mean()
        return math.sqrt(self.weights @ (offsets**2 + widths**2 / 12))

    @property
    def point_masses(self) -> dict[float, float]:
        is_point = self.lows == self.highs
        return _masses(self.lows[is_point], self.weights[is_point])

    def _cdf(self, x: float) -> float:
        cut = (self.lows < x) & (x < self.highs)
        shares = 1 / self._widths(cut) * (x - self.lows[cut])
        return min(float(self.weights[self.highs <= x].sum() + self.weights[cut] @ shares), 1.0)

    def _sf(self, x: float) -> float:
        cut = (self.lows < x) & (x < self.highs)
        shares = 1 / self._widths(cut) * (self.highs[cut] - x)
        above = (self.lows >= x) & (self.highs > x)
        return min(float(self.weights[above].sum() + self.weights[cut] @ shares), 1.0)

    def _pdf(self, x: float) -> float:
        holds = (self.lows < x) & (x <= self.highs)
        return float((self.weights[holds] / self._widths(holds)).sum())

    def _quantile(self, p: float) -> float:
        reached = np.cumsum(self.weights)
        at = min(int(np.searchsorted(reached, p * (1 - 1e-14))), len(reached) - 1)
        share = (p - (reached[at - 1] if at else 0)) / self.weights[at]
        if p in (0, 1) or share > 1 - 1e-13:
            return float(self.highs[-1 if p == 1 else at] if p else self.lows[0])
        return float(self._widths(at) * share + self.lows[at])
