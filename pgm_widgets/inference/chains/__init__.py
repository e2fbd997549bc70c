"""Forward-backward and Viterbi on a `Chain`, by a NumPy sweep or by compiled loops.

Beliefs have a row for each step. A chain with no path of positive weight raises `DeadEnd`.
"""

from typing import Any

import numpy as np

from ...core.arrays import Floats, Ints
from ..optional_loops import START_UP, compiled_loops
from . import sweep
from .chain import LOWEST, Chain

# Rough costs in seconds. They are not measured, so that a script always takes the same route.
SWEEP_ROUND, SWEEP_CELL = 7e-6, 3e-8
_swept = 0.0
Sums = tuple[Floats, Floats, Floats]


def log_partitions(chain: Chain) -> Floats:
    """For each sequence, the log of the total weight of its paths."""
    return _sums(chain)[0]


def filtered(chain: Chain) -> Floats:
    """Each step's distribution, given the steps up to and including it."""
    return _sums(chain, filters=True)[1]


def smoothed(chain: Chain) -> Floats:
    """Each step's distribution, given its whole sequence."""
    return _sums(chain, smooths=True)[1]


def expectations(chain: Chain) -> Sums:
    """`log_partitions`, `smoothed`, and how often each move is expected in all the sequences."""
    return _sums(chain, smooths=True, counts=True)


def viterbi(chain: Chain) -> Ints:
    """The state at each step of the best paths. Ties go to the earlier state."""
    return np.asarray(
        _route(chain, min(chain.longest, 2 * chain.scan_cost)).viterbi(chain.trimmed())
    )


def _sums(chain: Chain, filters: bool = False, smooths: bool = False, counts: bool = False) -> Sums:
    start, moves, scores, bounds, codes = chain.trimmed()
    # Routes get weights of at most one, and the log of what each step's were divided by.
    peaks, shift = scores.max(axis=1, initial=LOWEST), max(start.max(), moves.max(), LOWEST)
    scaled = Chain(start - shift, moves - shift, scores - peaks[:, None], bounds, codes)
    job, longest = (scaled, peaks + shift, filters, smooths, counts), chain.longest
    # Many sequences with many states make large matrix products, which BLAS does best.
    is_wide = len(start) >= 96 and len(codes) >= 64 * longest
    if found := (sweep if is_wide else _route(chain, min(longest, chain.scan_cost))).sums(*job):
        return tuple(found)
    route = _route(chain, 2 * longest + len(codes) * moves.size / 250)
    return tuple(sweep.sums(*job, sweep.LOGS) if route is sweep else route.sums(*job))


def _route(chain: Chain, rounds: float) -> Any:
    """The sweep, until its jobs so far and this one would have paid for starting numba."""
    global _swept
    _swept += SWEEP_ROUND * rounds + SWEEP_CELL * len(chain.codes) * len(chain.start)
    return sweep if _swept < START_UP else _compiled()


def _compiled() -> Any:
    return compiled_loops(__name__) or sweep
