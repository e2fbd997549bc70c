"""Learning a hidden Markov model's tables: count, or count in expectation, then rescale the rows.

Where the states are known the counts are plain. Where they are not, Baum-Welch takes the counts
that the present tables expect, makes new tables from them, and repeats. No round lowers the
likelihood (with a prior, the posterior), but different starts may end on different peaks.

A round treats alike states alike, so from such tables it stops at a saddle of the likelihood, which
looks just like a peak. Runs from randomly disturbed tables tell the two apart. Where such a run or
a restart wins, its states are matched to the starting model's, so that they keep their names.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from ...core.aliases import Names, Seed
from ...core.arrays import Bools, Floats, Ints
from ...core.checks import as_amount, as_count, as_generator
from ...core.display import Tabular
from ...core.errors import PGMError
from ...core.messages import say, tr, tr_later, tr_n
from ...core.progress import Interruptible
from ...core.variable import Variable, as_labels
from ...inference.chains import expectations
from ...inference.chains.chain import Chain
from ..conditional import table_shape
from .inputs import GAP, Codebook, as_tagged, encode_paths, labels_in, lengths_of
from .model import check_table_name, solve
from .results import Reading

ALIKE = 0.05
"""Rows are alike within this total variation distance."""
IDENTICAL = 1e-9
M = TypeVar("M")
T = TypeVar("T", bound=tuple[Any, ...])

FEW_ROUNDS = 5
"""A run that stops this soon may have started where EM cannot move."""
TRIES = 2
"""Pairs of runs from disturbed tables that must all fail, for a stop to be taken as a peak."""


class HMMTables(NamedTuple):
    """A hidden Markov model's three tables, as plain arrays."""

    start: Floats
    transition: Floats
    emission: Floats

    def logs(self) -> "HMMTables":
        """The chain's scores. Emissions gain a last row for a gap, which fits every state."""
        scores = np.zeros((self.emission.shape[1] + 1, len(self.start)))
        with np.errstate(divide="ignore"):
            np.log(self.emission.T, out=scores[:-1])
            return HMMTables(np.log(self.start), np.log(self.transition), scores)


def rescaled(counts: Any, otherwise: Floats | float) -> Floats:
    """Rows that sum to one. A row with no counts takes `otherwise`."""
    sums = counts.sum(axis=-1, keepdims=True)
    if sums.all():
        return np.asarray(counts / sums)
    return np.where(sums > 0, counts / np.where(sums > 0, sums, 1), otherwise)


def random_tables(like: HMMTables, rng: np.random.Generator) -> HMMTables:
    """Random rows, with zeros in the same places."""
    return HMMTables(*(rescaled(rng.exponential(size=t.shape) * (t > 0), t) for t in like))


class StateOrder(NamedTuple):
    """The states and the symbols in an order that does not depend on how they were listed."""

    states: Ints
    symbols: Ints

    def applied(self, tables: HMMTables) -> HMMTables:
        states, symbols = self
        start, transition, emission = tables
        return HMMTables(
            start[states], transition[np.ix_(states, states)], emission[np.ix_(states, symbols)]
        )

    def undone(self, tables: HMMTables) -> HMMTables:
        return StateOrder(np.argsort(self.states), np.argsort(self.symbols)).applied(tables)


def _distances(first: Floats, second: Floats) -> Floats:
    """The total variation distance from each row of one table to each of another."""
    if first.size * len(second) <= 2**16:
        return np.asarray(np.abs(first[:, None] - second).sum(axis=2) / 2)
    return np.array([np.abs(second - row).sum(axis=1) / 2 for row in first])


def _alike_states(rows: Floats, visited: Bools, within: float = ALIKE) -> Bools:
    """The visited states whose row is like another's."""
    close = (_distances(rows, rows) < within) & visited & visited[:, None]
    return np.asarray(close.sum(axis=1) > 1)


def _remembers_little(tables: HMMTables) -> bool:
    """Whether the next symbol's distribution is much the same after every state."""
    following = tables.transition @ tables.emission
    return bool(_distances(following, following).max() < ALIKE)


def _redundant(tables: HMMTables, visited: Bools) -> Bools:
    """States that emit alike, or lead on alike: one state could do the work of two."""
    return _alike_states(tables.emission, visited) | _alike_states(tables.transition, visited)


def _disturbed(
    tables: HMMTables, allowed: HMMTables, states: Bools, stay: bool, rng: np.random.Generator
) -> HMMTables:
    """Tables with some states' rows moved at random, and zeros only where `allowed` has them.

    States that emit alike are told apart by how long they last. With `stay` they last longer,
    and otherwise less long.
    """
    noise = random_tables(allowed, rng)
    start = 0.9 * tables.start + 0.1 * noise.start
    transition = tables.transition + noise.transition
    np.fill_diagonal(transition, np.diag(transition) * (2 * len(start) if stay else 0.2))
    transition = rescaled(transition, tables.transition)
    # States that emit differently have a meaning already, which a mild push leaves them.
    spread = np.where(_alike_states(tables.emission, states), 1.0, 0.2)[:, None]
    factors = np.exp(spread * rng.standard_normal(tables.emission.shape))
    emission = rescaled((tables.emission + 0.05 * noise.emission) * factors, tables.emission)
    rows = states[:, None]
    return HMMTables(
        start,
        np.where(rows, transition, tables.transition),
        np.where(rows, emission, tables.emission),
    )


def _states_like(tables: HMMTables, first: HMMTables) -> Ints:
    """For each state of `first`, the one in `tables` that resembles it, where zeros allow.

    A random start ends with its states in any order, and would call the loaded die "fair".
    """
    from scipy.optimize import linear_sum_assignment

    apart = _distances(first.emission, tables.emission) ** 2
    apart += 1e-3 * np.subtract.outer(np.diag(first.transition), np.diag(tables.transition)) ** 2
    states = linear_sum_assignment(apart.round(9))[1]
    renamed = StateOrder(states, np.arange(first.emission.shape[1])).applied(tables)
    keeps_zeros = not any(new[old == 0].any() for new, old in zip(renamed, first, strict=True))
    return np.asarray(states) if keeps_zeros else np.arange(len(states))


def count_tagged(
    sequences: Any, paths: Any, prior: float, states: Any, symbols: Any
) -> tuple[HMMTables, Variable, Variable]:
    prior = as_amount(prior, tr("The prior"))
    sequences, paths = as_tagged(sequences, paths)
    state = Variable.of("state", labels_in(paths) if states is None else states)
    symbol = Variable.of("symbol", labels_in(sequences) if symbols is None else symbols)
    hidden, seen = encode_paths(state, paths), Codebook(symbol).encode(sequences)
    lengths = lengths_of(paths)
    firsts = (lengths.cumsum() - lengths)[lengths > 0]
    later = np.delete(np.arange(len(hidden)), firsts)
    counts = (
        np.bincount(hidden[firsts], minlength=len(state)),
        _pair_counts(hidden[later - 1], hidden[later], table_shape([state], state)),
        _pair_counts(hidden[seen != GAP], seen[seen != GAP], table_shape([state], symbol)),
    )
    return HMMTables(*(_smoothed(each, prior) for each in counts)), state, symbol


def _smoothed(counts: Ints, prior: float) -> Floats:
    """Whole counts are added up before the prior, so that their order cannot change a digit."""
    if not prior:
        return rescaled(counts, 1 / counts.shape[-1])
    totals = counts.sum(axis=-1, keepdims=True) + prior * counts.shape[-1]
    return np.asarray((counts + prior) / totals)


def _pair_counts(rows: Ints, columns: Ints, shape: tuple[int, ...]) -> Ints:
    return np.bincount(rows * shape[1] + columns, minlength=shape[0] * shape[1]).reshape(shape)


class Attempt(NamedTuple):
    """One run of EM, as far as it has come."""

    tables: Any
    history: tuple[float, ...] = ()
    objective: float = -np.inf
    converged: bool = False
    visited: Bools = np.zeros(0, bool)


@dataclass(frozen=True, repr=False)
class HMMFit(Tabular, Generic[M]):
    """What Baum-Welch found.

    Attributes:
        model: The best model found.
        history: The best run's log-likelihood before each round and at its end.
        histories: One such list for every run.
        converged: Whether the best run had stopped gaining.
        interrupted: Whether an interrupt ended the search.
        remarks: Where the starting tables held the fit back, and what was done about it.
    """

    model: M
    history: tuple[float, ...]
    histories: tuple[tuple[float, ...], ...]
    converged: bool
    interrupted: bool
    remarks: tuple[str, ...] = ()

    @property
    def log_likelihood(self) -> float:
        """The natural log of the data's probability under `model`."""
        return self.history[-1]

    def _caption(self) -> str:
        rounds, value = len(self.history) - 1, self.log_likelihood
        if self.interrupted and self.converged:
            summary = tr_n(
                "Baum-Welch was interrupted. Its best run converged after {count:,} round, with "
                "log-likelihood {value:.4f}",
                "Baum-Welch was interrupted. Its best run converged after {count:,} rounds, with "
                "log-likelihood {value:.4f}",
                rounds,
                value=value,
            )
        elif self.interrupted:
            summary = tr_n(
                "Baum-Welch was interrupted. Its best run had not converged after {count:,} round, "
                "with log-likelihood {value:.4f}",
                "Baum-Welch was interrupted. Its best run had not converged after {count:,} "
                "rounds, with log-likelihood {value:.4f}",
                rounds,
                value=value,
            )
        elif self.converged:
            summary = tr_n(
                "Baum-Welch converged after {count:,} round, with log-likelihood {value:.4f}",
                "Baum-Welch converged after {count:,} rounds, with log-likelihood {value:.4f}",
                rounds,
                value=value,
            )
        else:
            summary = tr_n(
                "Baum-Welch had not converged after {count:,} round, with log-likelihood "
                "{value:.4f}",
                "Baum-Welch had not converged after {count:,} rounds, with log-likelihood "
                "{value:.4f}",
                rounds,
                value=value,
            )
        return "\n".join([summary, *self.remarks])

    def _columns(self) -> Sequence[str]:
        return [
            tr_later("run"),
            tr_later("rounds"),
            tr_later("first log-likelihood"),
            tr_later("last log-likelihood"),
        ]

    def _rows(self) -> Iterable[Sequence[object]]:
        return ([at, len(run) - 1, run[0], run[-1]] for at, run in enumerate(self.histories))


class EMSettings(NamedTuple):
    """Baum-Welch's arguments, checked. `kept` has a flag for each table."""

    kept: tuple[bool, ...]
    prior: float
    restarts: int
    most: int
    least_gain: float
    rng: np.random.Generator

    @classmethod
    def of(
        cls,
        tables: Sequence[str],
        observed: int,
        keep: Names,
        prior: float,
        restarts: int,
        max_iterations: int,
        tolerance: float,
        seed: Seed,
    ) -> "EMSettings":
        for name in (keep := as_labels(keep)):
            check_table_name(name, tables)
        if not observed:
            raise PGMError(
                say("no_data", "There is nothing to learn from: the sequences hold no symbols.")
            )
        return cls(
            tuple(name in keep for name in tables),
            as_amount(prior, tr("The prior")),
            as_count(restarts, "restarts", 0),
            as_count(max_iterations, "max_iterations", 0),
            as_amount(tolerance, tr("The tolerance")) * observed,
            # A stream of its own, or the first restart would repeat HMM.random with the same seed.
            as_generator(as_generator(seed).integers(2**63)),
        )

    def keeping(self, first: T, tables: Iterable[Floats]) -> T:
        """`tables`, with those of `first` in place of the ones to keep."""
        each = zip(self.kept, first, tables, strict=True)
        return type(first)(*(old if kept else new for kept, old, new in each))

    def allows(self, first: T, tables: T) -> bool:
        """Whether `tables` have the kept tables of `first`."""
        return all(map(np.array_equal, self.keeping(first, tables), tables))


def baum_welch(
    first: HMMTables,
    order: StateOrder,
    reading: Reading,
    make_model: Callable[[HMMTables], M],
    settings: EMSettings,
) -> HMMFit[M]:
    kept, prior, restarts, most, least_gain, rng = settings
    size, rows = first.emission.shape
    # The cell of the emission counts that each belief adds to. The first row takes the gaps.
    cells = np.arange((rows + 1) * size).reshape(-1, size).take(reading.codes - GAP, axis=0).ravel()

    def emitted(tables: HMMTables, beliefs: Floats) -> list[Floats]:
        counts = np.bincount(cells, beliefs.ravel(), (rows + 1) * size)[size:].reshape(-1, size).T
        return [_refitted(tables.emission, counts, first.emission, prior)]

    # Random numbers are drawn in `order`, so that the listing of the labels changes nothing.
    ordered, runs = order.applied(first), list[Attempt]()
    parted = np.zeros(len(first.start), bool)

    def run_from(tables: HMMTables) -> Attempt:
        runs.append(Attempt(tables := settings.keeping(first, tables)))
        for run in em_rounds(tables, first, reading, settings, HMMTables.logs, emitted):
            runs[-1] = run
            bar.update()
        bar.update(most + 1 - len(runs[-1].history))
        return runs[-1]

    def escape(run: Attempt, states: Bools) -> Attempt | None:
        """A clearly better run from near this one's end, if that was a saddle."""
        for _ in range(TRIES):
            end, chosen = order.applied(run.tables), states[order.states]
            starts = (_disturbed(end, ordered, chosen, stay, rng) for stay in (True, False))
            found = max((run_from(order.undone(each)) for each in starts), key=_objective)
            if found.objective > run.objective + max(100 * least_gain, 0.01):
                return found
        return None

    best = None
    with Interruptible(tr("Baum-Welch"), (restarts + 1) * (most + 1)) as bar:
        run_from(first)
        for _ in range(restarts):
            run_from(order.undone(random_tables(ordered, rng)))
        best = max(runs, key=_objective)
        for _ in first.start:
            if not (stuck := _maybe_stuck(best)).any():
                break
            if (better := escape(best, stuck)) is None:
                break
            best, parted = better, parted | stuck
    if not (runs := [run for run in runs if run.history]):
        raise KeyboardInterrupt  # It came before the first round had anything to keep.
    if best is None or bar.interrupted:
        best = max(runs, key=_objective)
    if best is not runs[0]:
        like = order.states[_states_like(order.applied(best.tables), ordered)]
        places = StateOrder(like[np.argsort(order.states)], np.arange(len(order.symbols)))
        if settings.allows(first, renamed := places.applied(best.tables)):
            best = best._replace(tables=renamed, visited=best.visited[places.states])
    remarks = tuple(_remarks(first, kept, best, parted, reading.state.states))
    if best.converged and not (restarts or all(kept)) and _gains_little(best, reading.codes):
        remarks += (
            say(
                "low_peak",
                "The fit is hardly better than independent symbols. It may be a low peak, which "
                "restarts=5 can show.",
            ),
        )
    histories = tuple(run.history for run in runs)
    model = make_model(best.tables)
    return HMMFit(model, best.history, histories, best.converged, bar.interrupted, remarks)


def _objective(run: Attempt) -> float:
    return run.objective


def _maybe_stuck(run: Attempt) -> Bools:
    """The states to disturb, where a run may have ended at a saddle."""
    rounds = len(run.history) - 1
    if not run.converged:
        return _alike_states(run.tables.emission, run.visited & (rounds > 0), IDENTICAL)
    if len(run.visited) > 1 and (rounds <= FEW_ROUNDS or _remembers_little(run.tables)):
        return np.ones(len(run.visited), bool)
    return _redundant(run.tables, run.visited)


def _gains_little(run: Attempt, codes: Ints) -> bool:
    """Whether a model with one state would be preferred, by Akaike's criterion."""
    uses = np.bincount(codes[codes != GAP])
    uses = uses[uses > 0]
    states = len(run.visited)
    further_parameters = (states - 1) * (states + len(uses))
    gain = run.history[-1] - uses @ np.log(uses / uses.sum())
    return bool(states > 1 and gain < further_parameters)


def _remarks(
    first: HMMTables, kept: Sequence[bool], best: Attempt, parted: Bools, states: Sequence[str]
) -> Iterator[str]:
    def named(which: Bools) -> list[str]:
        return list(compress(states, which))

    if parted.any():
        yield say(
            "tie_broken",
            "EM had stalled, as it does where states are alike. The tie among {states:and} was "
            "broken at random, which gave a better fit; check which state is which.",
            states=named(parted),
        )
    if (same := _alike_states(best.tables.emission, best.visited, 1e-3)).any():
        yield say(
            "states_alike",
            "Among {states:and}, states emit alike, so the symbols do not tell them apart.",
            states=named(same),
        )
    yield from chain_remarks(first._asdict(), kept, best, states)


def chain_remarks(
    first: dict[str, Floats], kept: Sequence[bool], best: Attempt, states: Sequence[str]
) -> Iterator[str]:
    """What could not be learned. `first` has the starting tables of probabilities."""
    if not best.visited.all():
        yield say(
            "states_unvisited",
            "No step visits {states:and}, so nothing was learned there.",
            states=list(compress(states, ~best.visited)),
        )
    zeros = {
        name: int((table == 0).sum())
        for (name, table), fixed in zip(first.items(), kept, strict=False)
        if not fixed
    }
    places = [tr("{count:,} in {table}", count=n, table=name) for name, n in zeros.items() if n]
    if places:
        yield say(
            "zeros_stay",
            "Zeros in the starting tables stay zero, whatever the data: {places:and}.",
            places=places,
        )


def em_rounds(
    tables: T,
    first: T,
    reading: Reading,
    settings: EMSettings,
    logs_of: Callable[[T], tuple[Floats, Floats, Floats]],
    emitted: Callable[[T, Floats], Iterable[Floats]],
) -> Iterator[Attempt]:
    """The run after each round, complete in itself, so that an interrupt can come at any time.

    `logs_of` gives the chain's scores, and `emitted` the emission tables that best fit beliefs.
    """
    run, prior, least_gain = Attempt(tables), settings.prior, settings.least_gain
    bounds, codes, firsts = reading.chain.bounds, reading.chain.codes, reading.chain.firsts
    while True:
        logs = logs_of(tables)
        chain = Chain(*logs, bounds, codes)
        totals, beliefs, moves = solve(
            expectations, Reading(reading.state, chain, reading.labels, codes)
        )
        likelihood = objective = float(totals.sum())
        if prior:
            objective += prior * sum(each[each > -np.inf].sum() for each in logs)
        converged = least_gain > 0 and objective - run.objective < least_gain
        starts = beliefs[firsts].sum(axis=0)
        visited = starts + moves.sum(axis=0) > 1e-6
        run = Attempt(tables, (*run.history, likelihood), objective, converged, visited)
        yield run
        if converged or len(run.history) > settings.most:
            return
        chain_tables = map(_refitted, tables, (starts, moves), first, (prior, prior))
        tables = settings.keeping(first, [*chain_tables, *emitted(tables, beliefs)])


def _refitted(old: Floats, counts: Any, first: Floats, prior: float) -> Floats:
    return rescaled(counts + prior * (first > 0) if prior else counts, old)
