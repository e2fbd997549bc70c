"""Forward-backward and Viterbi in NumPy, taking each step along all the sequences at once.

Arrays have a row for each state, and columns for all first steps, then all second steps, and so
on, longest sequence first. Sums use plain numbers, and are redone in logs if any could underflow.
Long sequences with few states would take too many calls that way, so their steps' matrices are
multiplied in pairs instead: a prefix scan (Hassan, Särkkä and García-Fernández, 2021).
"""

from functools import partial, reduce
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from ...core.arrays import Floats, Ints
from .chain import LOWEST, Chain, DeadEnd, bounds_of, sequence_sums

SMALL = 1e-100  # What underflow loses cannot matter to a sum that is at least this.


def _merged(merge: np.ufunc, left: Floats, right: Floats) -> Any:
    """A matrix product in logs, where `merge` joins the paths into each state."""
    if left.size * right.shape[-1] <= 2**16:
        return merge.reduce(left[..., None] + right[..., None, :, :], axis=-2)
    paths = (left[..., [k]] + right[..., k, None, :] for k in range(left.shape[-1]))
    return reduce(lambda kept, more: merge(kept, more, out=kept), paths)


# Ways to count: times, over, plus, the matrix product, and the least divisor.
PLAIN: Any = np.multiply, np.divide, np.add, np.matmul, 1e-300
LOGS: Any = np.add, np.subtract, np.logaddexp, partial(_merged, np.logaddexp), LOWEST
BEST: Any = np.add, np.subtract, np.maximum, partial(_merged, np.maximum), LOWEST


def _scan(way: Any, steps: Floats) -> Any:
    """Rows in proportion to the first row of each running product of some matrices."""
    (_, over, plus, product, least), rows = way, steps[:, :1].copy()
    if len(steps) > 1:
        pairs = product(steps[:-1:2], steps[1::2])
        over(pairs, plus.reduce(pairs, axis=(1, 2), keepdims=True, initial=least), out=pairs)
        rows[1::2] = _scan(way, pairs)
        rows[2::2] = product(rows[1:-1:2], steps[2::2])
    return rows


class _Layout:
    """`links` pairs the columns of each step with those of the next, in the same sequences."""

    def __init__(self, chain: Chain, way: Any) -> None:
        # Sums in logs are never scanned: rounding would grow with the length.
        self.scans = way is not LOGS and chain.scan_cost < chain.longest
        lengths = np.diff(chain.bounds)
        widths = np.bincount(lengths)[:0:-1].cumsum()[::-1]
        edges, steps = bounds_of(widths), np.arange(len(widths)).repeat(widths)
        columns, self.heads = np.arange(len(steps)), len(chain.firsts)
        self.positions = chain.bounds[np.argsort(-lengths)][columns - edges[:-1].repeat(widths)]
        self.positions += steps
        self.columns, self.codes = np.empty_like(columns), chain.codes[self.positions]
        self.columns[self.positions] = columns
        self.lasts = self.columns[chain.firsts - 1]
        self.before = columns[self.heads :] - widths[:-1].repeat(widths[1:])
        spans = pairwise(pairwise([] if self.scans else edges.tolist()))
        self.links = [(slice(a, a + end - b), slice(b, end)) for (a, _), (b, end) in spans]


def _forward(chain: Chain, lay: _Layout, way: Any) -> tuple[Floats, Floats, Floats]:
    """What arrives at each step, its belief, and its total: 0 if a scan's beliefs do not follow."""
    times, over, plus, product, least = way
    start, moves, local = map(np.exp, chain[:3]) if way is PLAIN else chain[:3]
    beliefs = scanned = local.T.take(lay.codes, axis=1)
    arriving, totals = np.empty_like(beliefs), np.empty(len(lay.codes))
    arriving[:, : lay.heads] = start[:, None]
    if lay.scans:
        steps = times(moves, local[:, None]).take(chain.codes, axis=0)
        steps[chain.firsts] = times(start, local[chain.codes[chain.firsts], None])
        scanned = _scan(way, steps)[:, 0].T.take(lay.positions, axis=1)
        over(scanned, plus.reduce(scanned, initial=least), out=scanned)
        arriving[:, lay.heads :] = product(moves.T, scanned.take(lay.before, axis=1))
    for source, target in [(None, slice(None if lay.scans else lay.heads)), *lay.links]:
        if source:
            arriving[:, target] = product(moves.T, beliefs[:, source])
        seen = times(own := beliefs[:, target], arriving[:, target], out=own)
        over(seen, plus.reduce(seen, initial=least, out=totals[target]), out=seen)
    if way is not PLAIN and (dead := beliefs.max(axis=0) == -np.inf).any():
        raise DeadEnd(chain.bounds, lay.positions[dead].min())
    if way is PLAIN and lay.scans:
        totals *= (abs(scanned - beliefs) <= 1e-11 * beliefs + 1e-250).all()
    return arriving, beliefs, totals


@np.errstate(all="ignore")
def sums(
    chain: Chain, peaks: Floats, filters: bool, smooths: bool, counts: bool, way: Any = PLAIN
) -> Any:
    """None if plain numbers could have underflowed."""
    lay, moves = _Layout(chain, way), np.exp(chain.transition) if way is PLAIN else chain.transition
    arriving, beliefs, totals = _forward(chain, lay, way)
    if way is PLAIN and (totals.min(initial=1) < SMALL or _underflowed(chain, lay, arriving)):
        return None
    times, over, plus, product, least = way
    gains = (totals if way is LOGS else np.log(totals)) + peaks[lay.codes]
    pairs, earlier = None, beliefs.take(lay.before, axis=1) if counts else beliefs
    ratios = np.maximum(arriving, least, out=arriving)
    if smooths and lay.scans:
        # P(state | the next state), on which the last step of a sequence does not depend.
        steps = beliefs.T[lay.columns, None] / ratios.T[np.roll(lay.columns, -1), :, None]
        steps *= moves.T
        steps[chain.firsts - 1] = beliefs.T[lay.lasts, None]
        beliefs = _scan(way, steps[::-1])[::-1, 0].T.take(lay.positions, axis=1)
        ratios = beliefs / beliefs.sum(axis=0) / ratios
    for source, target in reversed(lay.links if smooths else []):
        ratio = over(beliefs[:, target], ratios[:, target], out=ratios[:, target])
        times(beliefs[:, source], product(moves, ratio), out=beliefs[:, source])
    if counts:
        later = ratios[:, lay.heads :]
        if way is LOGS:
            pairs = np.exp(moves + [plus.reduce(row + later, axis=1) for row in earlier])
        else:
            pairs = moves * (earlier @ later.T)
    if filters or smooths:
        beliefs = np.exp(beliefs) if way is LOGS else beliefs
        beliefs = np.divide(beliefs, beliefs.sum(axis=0), out=beliefs).take(lay.columns, axis=1).T
    return sequence_sums(chain, gains[lay.columns]), beliefs, pairs


def _underflowed(chain: Chain, lay: _Layout, arriving: Floats) -> bool:
    """Whether a state that a move can reach was given next to no weight."""
    if not (small := arriving[:, lay.heads :] < SMALL).any():
        return False
    alive = arriving > 0
    alive[:, : lay.heads] = chain.start[:, None] > -np.inf
    alive &= (-np.inf < chain.scores.T).take(lay.codes, axis=1)
    reached = (-np.inf < chain.transition.T).astype(np.float32) @ alive[:, lay.before] > 0
    return bool((small & reached).any())


def viterbi(chain: Chain) -> Ints:
    lay, moves = _Layout(chain, BEST), chain.transition
    best = _forward(chain, lay, BEST)[1]
    states = np.empty(len(lay.codes), np.intp)
    states[lay.lasts] = best[:, lay.lasts].argmax(axis=0)
    if lay.scans:
        choices = (best.T[lay.columns, None] + moves.T).argmax(axis=2)
        choices[chain.firsts - 1] = states[lay.lasts, None]
        path = accumulate(choices[::-1].tolist(), lambda after, row: row[after], initial=0)
        return np.array(list(path)[:0:-1], np.intp)
    for source, target in reversed(lay.links):
        states[source] = (best[:, source] + moves.take(states[target], axis=1)).argmax(axis=0)
    return np.asarray(states[lay.columns])
