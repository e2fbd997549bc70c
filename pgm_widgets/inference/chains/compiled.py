# mypy: allow-untyped-defs, allow-untyped-calls
"""Forward-backward and Viterbi as loops that numba compiles.

The weight that arrives at a state is a plain number times exp(base), with a base for each state.
Bases are zero until a step could underflow. That step is taken in logs, and its result gives new
bases, which are absorbed into the moves so that the next steps are plain again (Schmitzer, 2019).
"""

import numpy as np

from ...core.arrays import frozen
from ..compiling import compile_loop
from .chain import LOWEST, DeadEnd

# Weights stay under 1e10 and moves under 1e50, so underflow cannot matter to a sum of this size.
SMALL = 1e-200


def _inline(function):
    return compile_loop(function, forceinline=True, fastmath={"reassoc", "contract"})


def _typed(chain):
    """A chain and its moves by target, always of the same types: others would compile afresh."""
    kinds = (float, float, float, np.intp, np.intp, float)
    parts = map(np.ascontiguousarray, (*chain, chain.transition.T), kinds)
    return tuple(frozen(part.view()) for part in parts)


def sums(chain, peaks, filters, smooths, counts):
    size, steps, parts = len(chain.start), len(chain.codes), _typed(chain)
    rows = np.empty((steps if filters or smooths else 1, size))
    totals, pairs = np.empty(len(chain.bounds) - 1), np.zeros((size * counts, size))
    # Each step's rescaling (0 if taken in logs), its row in the bases, and room for those.
    notes = np.empty(steps), np.empty(steps, np.int32), np.empty((steps + 1, size))
    work = parts, rows, np.exp(parts[2]), *notes
    if (dead := _forward(*work, peaks, totals, filters)) >= 0:
        raise DeadEnd(chain.bounds, dead)
    if smooths:
        _backward(*work, pairs)
    return totals, rows, pairs


def viterbi(chain):
    size, states = len(chain.start), np.empty(len(chain.codes), np.intp)
    if (dead := _viterbi(_typed(chain), np.empty((chain.longest, size)), states)) >= 0:
        raise DeadEnd(chain.bounds, dead)
    return states


@_inline
def _product(m, v, out):
    """`m @ v`, four rows at a time for speed. `m` and `out` have three rows to spare."""
    for k in range((len(v) + 3) // 4):
        j, a, b, c, d = 4 * k, 0.0, 0.0, 0.0, 0.0
        for i in range(len(v)):
            a, b = a + v[i] * m[j, i], b + v[i] * m[j + 1, i]
            c, d = c + v[i] * m[j + 2, i], d + v[i] * m[j + 3, i]
        out[j], out[j + 1], out[j + 2], out[j + 3] = a, b, c, d


@compile_loop
def _exp(x):
    return np.exp(x) if x > -746 else 0.0  # The library is slow to underflow.


@compile_loop
def _log_dot(first, second):
    top, total = LOWEST, 0.0
    for i in range(len(first)):
        top = max(top, first[i] + second[i])
    for i in range(len(first)):
        total += _exp(first[i] + second[i] - top)
    return np.log(total) + top


@compile_loop
def _belief(arrived, base, score, logs, plain):
    """Writes a step's filtered belief in two forms, and returns the log of its total weight."""
    for i in range(len(logs)):
        logs[i] = np.log(arrived[i]) + base[i]
    total = _log_dot(logs, score)
    for i in range(len(logs)):
        logs[i] += score[i] - total
        plain[i] = _exp(logs[i])
    return total


@_inline
def _normalise(weights, rows, t):
    total = 0.0
    for i in range(len(weights)):
        total += weights[i]
    for i in range(len(weights)):
        rows[t, i] = weights[i] / total


@compile_loop
def _absorb(logs, base, sign, out):
    """The moves under these bases. One too large to trust is inf, which sends its step to logs."""
    for i, j in np.ndindex(logs.shape):
        x = logs[i, j] + sign * (base[i] - base[j])
        out[i, j] = np.inf if x > 115 else _exp(x)


@compile_loop
def _forward(chain, rows, weights, scales, base_at, bases, peaks, totals, filters):
    start, _, scores, bounds, codes, into = chain
    size, used, base, kept = len(start), 0, -1, len(rows) > 1
    v, seen, sent = np.empty(size), np.empty(size), np.empty(size + 3)
    moves, bases[0] = np.zeros((size + 3, size)), 0
    for n in range(len(totals)):
        scale, total, end = 0.0, 0.0, bounds[n + 1]
        for t in range(bounds[n], end):
            if scale == 0:  # What arrives is in logs.
                top, low, far = LOWEST, -LOWEST, False
                for j in range(size):
                    sent[j] = _log_dot(seen, into[j]) if t > bounds[n] else start[j]
                    top, low = max(top, sent[j]), min(low, sent[j]) if sent[j] > -np.inf else low
                for j in range(size):  # A dead state lies lowest, so that its moves stay small.
                    bases[used + 1, j] = max(sent[j], low) - top
                    far |= bases[used + 1, j] < -200
                if far or base:
                    used, base = used + far, (used + 1) * far
                    _absorb(into, bases[base], -1.0, moves)
                for j in range(size):
                    sent[j] = _exp(sent[j] - top - bases[base, j])
                scale, total = 1.0, total + top
            code, base_at[t], mass, least = codes[t], base, 0.0, np.inf
            for i in range(size):
                rows[t * kept, i] = v[i] = sent[i] * scale
                seen[i] = v[i] * weights[code, i]
            _product(moves, seen, sent)
            for j in range(size):
                mass, least = mass + sent[j], min(least, sent[j])
            if t + 1 == end:  # Nothing moves on, so without bases the step's own weight counts.
                mass, least = 0.0 if base else seen.sum(), 1.0
            scale, sound = 1.0, SMALL < mass < np.inf
            for j in range(size if least < SMALL else 0):
                for i in range(size if sent[j] < SMALL else 0):  # Sound if no path leads here.
                    sound &= v[i] == 0 or scores[code, i] + into[j, i] == -np.inf
            if sound and not (filters and base):
                if t + 1 == end or not 1e-10 < mass < 1e10:
                    scale, total = 1 / mass, total + np.log(mass)
                if filters:
                    _normalise(seen, rows, t)
            else:
                gain = _belief(v, bases[base], scores[code], seen, rows[t] if filters else sent)
                if gain == -np.inf:
                    return t
                scale, total = 0.0, total + gain
            scales[t], total = scale, total + peaks[code]
        totals[n] = total
    return -1


@compile_loop
def _backward(chain, rows, weights, scales, base_at, bases, pairs):
    """Turns arriving weights into beliefs. `ratio` is the next step's belief over its weight."""
    start, logs, scores, bounds, codes, into = chain
    size, base, moves = len(start), -1, np.zeros((len(start) + 3, len(start)))
    belief, seen, ratio, back = np.empty(size), np.empty(size), np.empty(size), np.empty(size + 3)
    for n in range(len(bounds) - 1):
        for t in range(bounds[n + 1] - 1, bounds[n] - 1, -1):
            code, scale, goes_on = codes[t], scales[t - 1], t + 1 < bounds[n + 1]
            if scales[t]:
                if base != base_at[t]:
                    base = base_at[t]
                    _absorb(logs, bases[base], 1.0, moves)
                for i in range(len(pairs) * goes_on):
                    x = rows[t, i] * weights[code, i]
                    for j in range(size):
                        pairs[i, j] += x * moves[i, j] * ratio[j]
                _product(moves, ratio, back)
                for i in range(size):
                    x = (
                        (back[i] if goes_on else scales[t]) * weights[code, i]
                        if rows[t, i]
                        else 0.0
                    )
                    ratio[i], belief[i] = x * scale, x * rows[t, i]
            else:
                _belief(rows[t], bases[base_at[t]], scores[code], seen, belief)
                for j in range(size * goes_on):
                    arrived = _log_dot(seen, into[j])
                    for i in range(size):
                        x = rows[t + 1, j] and rows[t + 1, j] * _exp(seen[i] + into[j, i] - arrived)
                        belief[i] = belief[i] + x if j else x
                        if len(pairs):
                            pairs[i, j] += x
                for i in range(size):
                    ratio[i] = belief[i] / rows[t, i] * scale if rows[t, i] else 0.0
            _normalise(belief, rows, t)


@compile_loop
def _viterbi(chain, best, states):
    start, logs, scores, bounds, codes, into = chain
    size, few, wide = len(start), len(start) * (len(start) <= 12), (len(start) + 3) // 4 * 4
    v, sent, moves = np.zeros(wide), np.empty(wide), np.full((wide, wide), -np.inf)
    for i, j in np.ndindex(size, size):
        moves[i, j] = logs[i, j]
    for n in range(len(bounds) - 1):
        first, steps, state, top = bounds[n], bounds[n + 1] - bounds[n], -1, 0.0
        for t in range(steps):
            code, lead, top = codes[first + t], top, -np.inf
            for k in range(wide // 4 if few == 0 and t else 0):  # This order suits many states.
                i, a, b, c, d = 4 * k, v[4 * k], v[4 * k + 1], v[4 * k + 2], v[4 * k + 3]
                for j in range(wide):
                    x = max(a + moves[i, j], b + moves[i + 1, j])
                    sent[j] = max(sent[j], max(x, max(c + moves[i + 2, j], d + moves[i + 3, j])))
            for j in range(size):
                x, sent[j] = sent[j] if t else start[j], -np.inf
                for i in range(few if t else 0):
                    x = max(x, best[t - 1, i] + into[j, i])
                best[t, j] = v[j] = x + (scores[code, j] - lead)  # Small sums keep ties exact.
                top = max(top, v[j])
            if top == -np.inf:
                return first + t
        for t in range(steps - 1, -1, -1):
            top, after = -np.inf, state
            for i in range(size):
                x = best[t, i] + (into[after, i] if after >= 0 else 0.0)
                top, state = max(top, x), i if x > top else state
            states[first + t] = state
    return -1
