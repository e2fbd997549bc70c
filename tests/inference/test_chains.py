"""The chain algorithms against enumeration, and against one plain step at a time in logs."""

from itertools import pairwise, product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import logsumexp, softmax

from pgm_widgets.inference import chains
from pgm_widgets.inference.chains.chain import Chain, DeadEnd, bounds_of, path_scores

pytestmark = pytest.mark.usefixtures("either_route")


def chain_of(start, moves, sequences):
    bounds = bounds_of(np.array([len(scores) for scores in sequences], np.intp))
    return Chain(start, moves, np.concatenate(sequences), bounds, np.arange(bounds[-1]))


def score_of(start, moves, scores, path):
    path = np.array(path)
    return start[path[0]] + moves[path[:-1], path[1:]].sum() + scores[range(len(path)), path].sum()


def enumerated(start, moves, scores):
    steps, states = scores.shape

    def weigh(length):
        paths = np.array(list(product(range(states), repeat=length)))
        return paths, np.array([score_of(start, moves, scores, path) for path in paths])

    filtered = [np.bincount(p[:, -1], softmax(s)) for p, s in map(weigh, range(1, steps + 1))]
    paths, logs = weigh(steps)
    counts = np.zeros((states, states))
    np.add.at(counts, (paths[:, :-1], paths[:, 1:]), softmax(logs)[:, None])
    smoothed = [np.bincount(column, softmax(logs)) for column in paths.T]
    return logsumexp(logs), np.array(filtered), np.array(smoothed), counts, logs.max()


def stepped(start, moves, scores):
    add = np.logaddexp.reduce
    ahead, behind, best = [start + scores[0]], [np.zeros(len(start))], start + scores[0]
    for row in scores[1:]:
        ahead.append(add(ahead[-1][:, None] + moves) + row)
        best = (best[:, None] + moves).max(axis=0) + row
    for row in scores[:0:-1]:
        behind.append(add(moves + row + behind[-1], axis=1))
    ahead, behind, total = np.array(ahead), np.array(behind[::-1]), add(ahead[-1])
    counts = np.exp(ahead[:-1, :, None] + moves + (scores + behind)[1:, None] - total).sum(axis=0)
    return total, softmax(ahead, axis=1), softmax(ahead + behind, axis=1), counts, best.max()


def check(start, moves, sequences, reference):
    chain = chain_of(start, moves, sequences)
    totals, filtered, smoothed, counts, best = zip(
        *(reference(start, moves, scores) for scores in sequences), strict=True
    )
    close = {"rtol": 1e-7, "atol": 1e-9}
    expected = chains.expectations(chain)
    for found in (chains.log_partitions(chain), expected[0]):
        assert_allclose(found, totals, rtol=1e-11, atol=1e-11)
    for found in (chains.smoothed(chain), expected[1]):
        assert_allclose(found, np.concatenate(smoothed), **close)
    assert_allclose(chains.filtered(chain), np.concatenate(filtered), **close)
    assert_allclose(expected[2], sum(counts), **close)
    states = chains.viterbi(chain)
    scores = path_scores(chain, states)
    paths = [states[a:b] for a, b in pairwise(chain.bounds)]
    rescored = [score_of(start, moves, *pair) for pair in zip(sequences, paths, strict=True)]
    assert_allclose([scores, rescored], [best, best], rtol=1e-11, atol=1e-11)


def random_scores(rng, shape, spread, zeros):
    return np.where(rng.random(shape) < zeros, -np.inf, rng.normal(0, spread, shape))


def possible_case(rng, allowed, lengths, spread, zeros):
    """Random scores, in which one path through each sequence is kept open."""
    states = len(allowed)
    start, moves = rng.normal(0, spread, states), rng.normal(0, spread, allowed.shape)
    moves[~allowed] = -np.inf
    start[1:][rng.random(states - 1) < zeros] = -np.inf
    sequences = [random_scores(rng, (length, states), spread, zeros) for length in lengths]
    for scores in sequences:
        state = 0
        for row in scores:
            row[state] = rng.normal(0, spread)
            options = np.flatnonzero(allowed[state])
            state = options[rng.integers(len(options))]
    return start, moves, sequences


@pytest.mark.parametrize("seed", range(40))
def test_short_chains_match_enumeration(seed):
    rng = np.random.default_rng(seed)
    states, spread, zeros = rng.integers(1, 4), [1, 30, 200, 900][seed % 4], seed % 3 / 4
    allowed = (rng.random((states, states)) >= zeros) | np.eye(states, dtype=bool)
    lengths = rng.integers(1, 6, rng.integers(1, 4))
    check(*possible_case(rng, allowed, lengths, spread, zeros), enumerated)


SHAPES = {
    "dense": lambda n: np.ones((n, n), bool),
    "frozen": lambda n: np.eye(n, dtype=bool),
    "cycle": lambda n: np.roll(np.eye(n, dtype=bool), 1, axis=1),
    "left to right": lambda n: np.triu(np.ones((n, n), bool)),
    "ring": lambda n: np.eye(n, dtype=bool) | np.roll(np.eye(n, dtype=bool), 1, axis=1),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("states", [3, 18])
@pytest.mark.parametrize(("spread", "zeros"), [(0.05, 0), (2, 0.3), (60, 0), (500, 0.2)])
def test_long_chains_match_single_steps(shape, states, spread, zeros):
    rng = np.random.default_rng(states)
    case = possible_case(rng, SHAPES[shape](states), [7, 500, 1, 96, 49, 289], spread, zeros)
    check(*case, stepped)


def test_many_sequences_match_single_steps():
    rng = np.random.default_rng(0)
    check(*possible_case(rng, SHAPES["dense"](17), rng.integers(1, 6, 2500), 2, 0.2), stepped)


@pytest.mark.parametrize("stay", [3, 6, 12, 40])
def test_chains_that_forget_slowly(stay):
    scores = np.random.default_rng(stay).normal(0, 0.05, (3000, 3))
    check(np.array([0.0, -3, -9]), stay * np.eye(3) - stay, [scores], stepped)


@pytest.mark.parametrize("run", [8, 40, 700])
def test_a_state_that_vanishes_from_both_directions_is_kept(run):
    first, second = [0, -1000 / run], [-1000 / run, 0]
    scores = np.array([first] * run + [second] * (3 * run) + [first] * run)
    moves = np.where(np.eye(2), 0, -np.inf)
    check(np.zeros(2), moves, [scores], stepped)
    assert_allclose(chains.smoothed(chain_of(np.zeros(2), moves, [scores]))[:, 1], 1)


def test_a_state_that_fades_while_every_total_looks_sound_is_kept():
    scores = np.array([[0, -25.0]] * 32 + [[-25.0, 0]] * 38)
    check(np.zeros(2), np.where(np.eye(2), 0, -np.inf), [scores], stepped)


@pytest.mark.parametrize("gap", np.arange(1, 16) / 2)
def test_a_state_that_cannot_occur_does_not_crowd_out_those_that_can(gap):
    """The data favour it, so a product of many steps has next to nothing left for the others."""
    scores = np.random.default_rng(0).normal([-gap, -gap, 0], 0.3, (300, 3))
    moves = np.array([[-1, -2, -np.inf], [-3, 0, -np.inf], [-1, -1, 0]])
    check(np.array([0, 0, -np.inf]), moves, [scores], stepped)


@pytest.mark.parametrize("length", [4, 400])
def test_a_start_too_small_for_a_float_can_still_win(length):
    scores = np.tile([-2000 / length, 0], (length, 1))
    check(np.array([0, -900.0]), np.where(np.eye(2), 0, -np.inf), [scores], stepped)


@pytest.mark.parametrize("steps", [30, 3000])
def test_ties_stay_exact_however_large_the_sums(steps):
    """Two paths take the same scores in another order, so the earlier state must win."""
    rng, moves = np.random.default_rng(steps), np.where(np.eye(2), 0, -np.inf)
    for _ in range(10):
        own = -1e4 - rng.integers(2**36, size=steps) / 2**36
        scores = np.c_[own, rng.permutation(own)]
        assert not chains.viterbi(chain_of(np.zeros(2), moves, [scores])).any()


@pytest.mark.parametrize("length", [5, 2000])
@pytest.mark.parametrize(
    "method", ["log_partitions", "filtered", "smoothed", "expectations", "viterbi"]
)
def test_the_first_impossible_step_is_found(method, length):
    scores = np.zeros((length, 2))
    scores[1, 0] = scores[length - 2, 1] = -np.inf
    sequences = [np.zeros((3, 2)), np.zeros((0, 2)), scores]
    with pytest.raises(DeadEnd) as caught:
        getattr(chains, method)(chain_of(np.zeros(2), np.where(np.eye(2), 0, -np.inf), sequences))
    assert (caught.value.sequence, caught.value.step) == (2, length - 2)


def test_a_dead_end_among_many_sequences_keeps_its_number():
    sequences = [np.zeros((n % 7, 8)) for n in range(300)]
    sequences[200][3] = sequences[250][0] = -np.inf
    for method in (chains.viterbi, chains.smoothed):
        with pytest.raises(DeadEnd) as caught:
            method(chain_of(np.zeros(8), np.zeros((8, 8)), sequences))
        assert (caught.value.sequence, caught.value.step) == (200, 3)


def test_a_left_to_right_chain_keeps_its_first_state_to_the_end(either_route):
    """The last step rules out all but one path, whose weight had long since underflowed."""
    steps = 10**6 if either_route == "compiled" else 3000
    scores = np.tile([-1.0, 0, -0.5], (steps, 1))
    scores[-1, 1:] = -np.inf
    moves = np.where(np.eye(3) + np.eye(3, k=1), np.log(0.5), -np.inf)
    chain = chain_of(np.array([0, -np.inf, -np.inf]), moves, [scores])
    totals, beliefs, counts = chains.expectations(chain)
    assert_allclose(totals, (steps - 1) * np.log(0.5) - steps, rtol=1e-11)
    assert (beliefs == [1, 0, 0]).all()
    assert_allclose(counts, np.diag([steps - 1, 0, 0]), rtol=1e-9)
    assert not chains.viterbi(chain).any()
