"""Training a linear-chain conditional random field by penalised maximum likelihood.

The loss is -log P(states | tokens), plus c2 times the sum of the squared weights. It is convex,
and its gradient is the counts that the model expects less the counts in the data, plus the
penalty's. There is a weight for every move, and for every feature and state seen together.
"""

from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.messages import tr
from ...core.progress import Interruptible
from ...inference.chains import expectations
from ...inference.chains.chain import Chain
from ...inference.threads import one_blas_thread

# Gains are averaged over this many rounds, since one short step proves nothing.
PATIENCE = 3
# How many past steps L-BFGS uses to estimate the curvature.
MEMORY = 6


class Training(NamedTuple):
    """How training went.

    Attributes:
        history: The loss at the start and after each round.
        converged: Whether the loss had stopped falling.
        interrupted: Whether an interrupt ended the training.
    """

    history: tuple[float, ...]
    converged: bool
    interrupted: bool


class Loss:
    """The loss as a function of one vector: the features' weights, then the moves'.

    `matrix` has a row for each step and a column for each feature; `path` has each step's state.
    """

    def __init__(self, matrix: Any, path: Ints, bounds: Ints, states: int, c2: float) -> None:
        self.matrix, self.bounds, self.states, self.c2 = matrix, bounds, states, c2
        cells = self.matrix.indices.astype(np.intp) * states
        cells += path.repeat(np.diff(self.matrix.indptr))
        self.cells, pairs = np.unique(cells, return_inverse=True)
        moves = np.delete(np.roll(path, 1) * states + path, bounds[bounds < len(path)])
        move_counts = np.bincount(moves, minlength=states**2)
        self.counts = np.concatenate([np.bincount(pairs, self.matrix.data), move_counts])
        self._uses = np.concatenate([np.bincount(pairs), move_counts])
        self._squares = np.concatenate([np.bincount(pairs, self.matrix.data**2), move_counts])
        self._weights = np.zeros((matrix.shape[1], states))
        # By column, both products with this matrix are quicker than by row.
        self.matrix = self.matrix.tocsc()
        self._steps = np.arange(len(path))

    def natural_scale(self) -> Floats:
        """Units in which the loss curves about equally along every weight, which saves rounds.

        The curvature grows with a feature's squared values, but less than in proportion to its
        uses, since a common feature is mostly predicted well.
        """
        curvature = 0.1 * self._squares + 2 * self.c2 + 1e-3
        return np.asarray((1 + 0.1 * self._uses) ** 0.2 / np.sqrt(curvature))

    def tables(self, vector: Floats) -> tuple[Floats, Floats]:
        """The weights of the moves and of the features. Each call overwrites the last."""
        self._weights.ravel()[self.cells] = vector[: len(self.cells)]
        return vector[len(self.cells) :].reshape(self.states, self.states), self._weights

    def __call__(self, vector: Floats) -> tuple[float, Floats]:
        transition, weights = self.tables(vector)
        scores = self.matrix @ weights
        chain = Chain(np.zeros(self.states), transition, scores, self.bounds, self._steps)
        log_partitions, beliefs, moves = expectations(chain)
        expected = np.concatenate([(self.matrix.T @ beliefs).take(self.cells), moves.ravel()])
        loss = log_partitions.sum() + (vector * (self.c2 * vector - self.counts)).sum()
        return float(loss), expected - self.counts + 2 * self.c2 * vector


def train(loss: Loss, max_iterations: int, tolerance: float) -> tuple[Floats, Training]:
    """Minimise the loss by L-BFGS. An interrupt keeps the vector of the last whole round."""
    from scipy.optimize import minimize

    scale = loss.natural_scale()
    best = np.zeros(len(scale))
    history: tuple[float, ...] = ()
    converged = True

    def scaled_loss(point: Floats) -> tuple[float, Floats]:
        nonlocal history
        value, gradient = loss(point * scale)
        history = history or (value,)
        return value, gradient * scale

    def after_round(intermediate_result: Any) -> None:
        nonlocal best, history, converged
        value = float(intermediate_result.fun)
        best, history = intermediate_result.x * scale, (*history, value)
        bar.update()
        earlier = history[-1 - PATIENCE] if len(history) > PATIENCE else np.inf
        if earlier - value <= PATIENCE * tolerance * max(value, 1):
            raise StopIteration
        if len(history) > max_iterations:
            converged = False
            raise StopIteration

    # With its own limits off, SciPy stops only where rounding allows no lower loss.
    options = {"maxcor": MEMORY, "ftol": 0, "gtol": 0, "maxiter": np.inf, "maxfun": np.inf}
    # SciPy hands short vector sums to BLAS, whose threads cost many times what the sums do.
    with one_blas_thread(), Interruptible(tr("Training the CRF")) as bar:
        minimize(
            scaled_loss, best, jac=True, method="L-BFGS-B", callback=after_round, options=options
        )
    if bar.interrupted and len(history) < 2:
        raise KeyboardInterrupt
    return best, Training(history, converged and not bar.interrupted, bar.interrupted)
