"""Scores of one family, in natural logs; higher is better. A graph's score is their sum.

| Score | Value |
|---|---|
| loglik | The log-likelihood at the best tables. |
| aic | loglik - the number of free parameters. |
| bic | loglik - parameters * ln(rows) / 2, which is also MDL. |
| bdeu | The log probability of the data, with `ess` imaginary rows spread over each table. |
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, Protocol, TypeAlias, cast

import numpy as np

from ...core.arrays import Bools, Floats, Ints, frozen
from ...core.errors import PGMError, unknown_name
from ...core.messages import say, shown, tr_later
from ...core.variable import Domain
from ...models.conditional import table_shape
from ..counts import Splitter, x_log_x

ScoreName: TypeAlias = Literal["bic", "aic", "loglik", "bdeu", "ll", "loglikelihood", "mdl"]

TITLES = {"loglik": tr_later("log-likelihood"), "aic": "AIC", "bic": "BIC", "bdeu": "BDeu"}
_ALIASES = {"ll": "loglik", "loglikelihood": "loglik", "mdl": "bic"}
MOST_CELLS = 2**16
"""Search never makes a table larger than this."""
FEW_CELLS, BATCH_CELLS = 2**15, 2**21
"""Where a family's extensions have more than a few cells, those that must lose are left out."""
CACHED_GAINS = 2**23


@dataclass(frozen=True)
class Score:
    """Which score to use, for so many rows, and with BDeu's `ess`."""

    name: ScoreName
    rows: float
    ess: float

    @classmethod
    def of(cls, name: str, rows: float, ess: float) -> "Score":
        key = "".join(filter(str.isalpha, str(name).lower()))
        key = _ALIASES.get(key, key)
        if key not in TITLES:
            complaint = say("unknown_option", "There is no score {name!r}.", name=name)
            raise unknown_name(complaint, name, TITLES)
        if not 0 < ess < math.inf:
            raise PGMError(
                say(
                    "bad_prior",
                    "ess is a number of imaginary rows above zero, not {value!r}.",
                    value=ess,
                )
            )
        return cls(cast(ScoreName, key), rows, ess)

    @property
    def title(self) -> str:
        """The score's name as it is shown, such as "BIC"."""
        return shown(TITLES[self.name])

    @property
    def price(self) -> float:
        """What each free parameter costs."""
        return math.log(self.rows) / 2 if self.name == "bic" else float(self.name == "aic")

    def of_table(self, counts: Floats) -> float:
        """The score of counts with axes (*parents, child)."""
        rows = counts.reshape(-1, counts.shape[-1])
        return float(self._of_rows(rows.T, len(rows)).sum())

    def of_extensions(self, counts: Floats, sizes: Ints) -> Floats:
        """The family's score with each candidate as one more parent.

        `counts` has the axes (parents' states, child's state, the candidates' states side by side).
        """
        heights = np.repeat(len(counts) * sizes, sizes) if self.name == "bdeu" else 0
        by_state = self._of_rows(counts.swapaxes(0, 1), heights).sum(axis=0)
        return np.add.reduceat(by_state, sizes.cumsum() - sizes)

    def of_subsets(self, counts: Floats) -> Floats:
        """The score with each subset of the parents, numbered with the last as the lowest bit.

        Each parent gains a first state that sums the others, so one array holds every table.
        """
        *sizes, states = counts.shape
        heights: Any = 1
        for size in sizes:
            counts = counts.reshape(size, -1).T @ _with_sum(size)
            if self.name == "bdeu":
                heights = np.multiply.outer(heights, [1, *[size] * size]).ravel()
        scores = self._of_rows(counts.reshape(states, -1), heights)
        for size in sizes:
            scores = scores.reshape(size + 1, -1).T @ _out_or_in(size)
        return scores.ravel()

    def _of_rows(self, counts: Floats, heights: Any) -> Floats:
        """Each row's part. The child is on the first axis, and the tables have `heights` rows."""
        totals, states = np.add.reduce(counts), len(counts)
        scores: Floats
        if self.name == "bdeu":
            from scipy.special import gammaln

            row_prior = self.ess / heights
            scores = (gammaln(counts + row_prior / states) - gammaln(row_prior / states)).sum(
                axis=0
            )
            scores -= gammaln(totals + row_prior) - gammaln(row_prior)
        else:
            scores = np.add.reduce(x_log_x(counts)) - x_log_x(totals) - self.price * (states - 1)
        return scores


@lru_cache(64)
def _with_sum(size: int) -> Floats:
    return np.hstack([np.ones((size, 1)), np.eye(size)])


@lru_cache(64)
def _out_or_in(size: int) -> Floats:
    return np.eye(2)[[0, *[1] * size]]


class Order(Protocol):
    """The order in which ties are broken: see `DataOrder`."""

    @property
    def variables(self) -> list[int]: ...
    @property
    def ranks(self) -> list[int]: ...
    @property
    def twins(self) -> list[list[int]]: ...


class Scores(ABC):
    """All that a search asks of the data. A family that cannot be had scores minus infinity."""

    def __init__(self, domain: Domain, score: Score) -> None:
        self.domain, self.score = domain, score
        # A numeric variable is as much work as one with two states.
        self.sizes = tuple(size or 2 for size in domain.sizes)
        self._toggled: dict[tuple[int, tuple[int, ...]], tuple[float, Floats]] = {}

    @property
    @abstractmethod
    def order(self) -> Order:
        """An order of the variables that the data alone decide."""

    @abstractmethod
    def with_score(self, score: Score) -> "Scores":
        """Another score of the same rows."""

    @abstractmethod
    def local(self, child: int, parents: tuple[int, ...]) -> float:
        """One family's score."""

    @abstractmethod
    def subsets(self, child: int, candidates: tuple[int, ...]) -> Floats:
        """The score with each subset as parents, numbered with the last as the lowest bit."""

    def can_have(self, child: int, parents: tuple[int, ...]) -> bool:
        """Whether a search may give a node these parents."""
        return math.prod(self.sizes[each] for each in (child, *parents)) <= MOST_CELLS

    def toggles(self, child: int, parents: tuple[int, ...]) -> tuple[float, Floats]:
        """The family's score, and the gain from adding or dropping each variable as a parent."""
        if (child, parents) not in self._toggled:
            if len(self._toggled) * len(self.domain) > CACHED_GAINS:
                del self._toggled[next(iter(self._toggled))]
            self._toggled[child, parents] = self._toggles(child, parents)
        return self._toggled[child, parents]

    @abstractmethod
    def _toggles(self, child: int, parents: tuple[int, ...]) -> tuple[float, Floats]: ...


class FamilyScores(Scores):
    """Scores of families in complete discrete data, each computed once."""

    def __init__(self, splitter: Splitter, score: Score) -> None:
        super().__init__(splitter.data.domain, score)
        self.splitter = splitter
        self._locals: dict[tuple[int, tuple[int, ...]], float] = {}

    @property
    def order(self) -> Order:
        return self.splitter.order

    def with_score(self, score: Score) -> "FamilyScores":
        return FamilyScores(self.splitter, score)

    def _table(self, child: int, parents: tuple[int, ...]) -> Floats:
        variables = self.domain.variables
        table_shape([variables[parent] for parent in parents], variables[child])
        return self.splitter.table((*parents, child))

    def local(self, child: int, parents: tuple[int, ...], counts: Floats | None = None) -> float:
        """One family's score. `counts` saves counting, where they are at hand."""
        if (child, parents) not in self._locals:
            table = self._table(child, parents) if counts is None else counts
            self._locals[child, parents] = self.score.of_table(table)
        return self._locals[child, parents]

    def subsets(self, child: int, candidates: tuple[int, ...]) -> Floats:
        return self.score.of_subsets(self.splitter.table((*candidates, child)))

    def _toggles(self, child: int, parents: tuple[int, ...]) -> tuple[float, Floats]:
        scope, sizes = (*parents, child), self.splitter.sizes
        shape = [self.domain.sizes[variable] for variable in scope]
        cells = math.prod(shape)
        wanted, table = sizes * cells <= MOST_CELLS, None
        if (work := cells * self.splitter.offsets[-1]) > FEW_CELLS:
            table = self._table(child, parents)
            wanted &= self._could_gain(table)
        if table is None or (work <= BATCH_CELLS and 2 * sizes[wanted].sum() > sizes.sum()):
            counts = self.splitter.split(scope)
            table = counts[:, : sizes[0]].sum(axis=1).reshape(shape)
            scores = self.score.of_extensions(counts.reshape(-1, shape[-1], counts.shape[1]), sizes)
        else:
            scores, others = np.empty(len(sizes)), np.flatnonzero(wanted)
            for start in range(0, len(others), step := BATCH_CELLS // MOST_CELLS):
                some = others[start : start + step]
                counts = self.splitter.split(scope, some.tolist())
                counts = counts.reshape(-1, shape[-1], counts.shape[1])
                scores[some] = self.score.of_extensions(counts, sizes[some])
        scores[~wanted] = scores[child] = -np.inf
        for axis, parent in enumerate(parents):
            fewer = parents[:axis] + parents[axis + 1 :]
            scores[parent] = self.local(child, fewer, np.add.reduce(table, axis))
        local = self.local(child, parents, table)
        return local, frozen(scores - local)

    def _could_gain(self, table: Floats) -> Bools:
        """The further parents whose parameters cost less than a perfect fit would gain."""
        rows = table.reshape(-1, table.shape[-1])
        unexplained = x_log_x(rows.sum(axis=1)).sum() - x_log_x(rows).sum()
        cost = self.score.price * (rows.size - len(rows)) * (self.splitter.sizes - 1)
        return np.asarray(cost <= max(unexplained, 0) + 1e-6)
