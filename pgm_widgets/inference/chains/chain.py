"""The input of every algorithm on chains: log scores for first states, transitions and steps."""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints

LOWEST = -1e300  # Subtracted in place of -inf, so that -inf stays -inf.


class Chain(NamedTuple):
    """Natural logs of weights, with -inf for what cannot happen.

    Sequences lie end to end: number n has the steps from `bounds[n]` up to `bounds[n + 1]`. A
    path's score is `start[y[0]]`, plus every `transition[y[t - 1], y[t]]`, plus every
    `scores[codes[t], y[t]]`. Steps that saw the same thing can so share a row of scores.
    """

    start: Floats
    transition: Floats
    scores: Floats
    bounds: Ints
    codes: Ints

    @property
    def longest(self) -> int:
        return int((self.bounds[1:] - self.bounds[:-1]).max(initial=0))

    @property
    def scan_cost(self) -> float:
        """The time for a matrix at every step, in rounds of NumPy calls. Few states allow it."""
        cells = len(self.codes) * (len(self.start) + 2) ** 2
        return 40 + cells / 2000 if cells < 2**23 and len(self.start) <= 10 else np.inf

    @property
    def firsts(self) -> Ints:
        """The first step of each sequence that has one."""
        return np.asarray(self.bounds[:-1][self.bounds[:-1] < self.bounds[1:]])

    def trimmed(self) -> "Chain":
        """The same chain, with no more rows of scores than it has steps."""
        if len(self.codes) >= len(self.scores):
            return self
        return self._replace(scores=self.scores[self.codes], codes=np.arange(len(self.codes)))


def bounds_of(lengths: Ints) -> Ints:
    return np.concatenate(([0], lengths.cumsum()))


class DeadEnd(Exception):
    """No path of positive weight reaches `step` of `sequence`."""

    def __init__(self, bounds: Ints, position: int) -> None:
        self.sequence = int(bounds.searchsorted(position, side="right")) - 1
        self.step = int(position - bounds[self.sequence])


def sequence_sums(chain: Chain, values: Floats) -> Floats:
    totals = np.zeros(len(chain.bounds) - 1)
    totals[np.diff(chain.bounds) > 0] = np.add.reduceat(values, chain.firsts)
    return totals


def path_scores(chain: Chain, states: Ints) -> Floats:
    """The score of each sequence's path, given the state at each step."""
    gains = chain.transition[np.roll(states, 1), states]
    gains[chain.firsts] = chain.start[states[chain.firsts]]
    return sequence_sums(chain, gains + chain.scores[chain.codes, states])
