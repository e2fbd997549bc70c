"""No learner's answer depends on a name or on an order, and none shares a caller's array."""

from itertools import islice

import numpy as np
import pandas as pd
import pytest

import pgm_widgets as pw
from tests.support import random_bayes_net

SEEDS = range(4)


class Disguise:
    """The same table with new names for all, and its columns, states and rows in other orders."""

    def __init__(self, model, frame, seed):
        self.rng = rng = np.random.default_rng(seed)
        self.names = self._new_names(model.variables)
        self.states = {v.name: self._new_names(v.states) for v in model.domain}
        columns = {
            self.names.get(name, name): frame[name].map(self.states.get(name, lambda x: x))
            for name in rng.permutation(frame.columns).tolist()
        }
        self.frame = pd.DataFrame(columns).iloc[rng.permutation(len(frame))]

    def _new_names(self, labels):
        return dict(zip(labels, (f"x{n}" for n in self.rng.permutation(len(labels))), strict=True))

    def edges(self, edges):
        return {(self.names[a], self.names[b]) for a, b in edges}

    def blank(self, model, hidden=()):
        """A hidden variable's states keep their order: no data could say which is which."""
        edges = [(self.names[a], self.names[b]) for a, b in model.edges]
        nodes = self.rng.permutation(list(self.names.values())).tolist()
        states = {
            self.names[name]: (list if name in hidden else sorted)(labels.values())
            for name, labels in self.states.items()
        }
        return type(model)(
            [*nodes, *(edges[at] for at in self.rng.permutation(len(edges)))], states
        )

    def assert_same_joint(self, plain, disguised, tolerance):
        joint = disguised.query([self.names[name] for name in plain.variables])
        places = [
            [axis.index(self.states[v.name][state]) for state in v.states]
            for v, axis in zip(plain.domain, joint.axes, strict=True)
        ]
        expected = plain.query(list(plain.variables)).values
        np.testing.assert_allclose(joint.values[np.ix_(*places)], expected, atol=tolerance)


def sampled(seed, nodes, rows, gaps=0.0):
    """Zeros leave table rows empty. In a search they make copies of columns, which truly tie."""
    rng = np.random.default_rng(seed)
    model = random_bayes_net(rng, nodes=nodes, zeros=0.2 * (nodes < 6))
    frame = model.sample(rows, seed=seed).astype(object)
    return model, frame.mask(rng.random(frame.shape) < gaps)


def blank(kind, model):
    return kind([*model.variables, *model.edges], {v.name: v.states for v in model.domain})


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("kind", "gaps", "hides", "options"),
    [
        (pw.BayesNet, 0, False, {"ess": 2}),
        (pw.BayesNet, 0.2, False, {"prior": 0.5}),
        (pw.BayesNet, 0.2, False, {"start": "random", "max_iterations": 3}),
        (pw.BayesNet, 0, True, {"max_iterations": 20}),
        (pw.MarkovNet, 0, False, {"prior": 1}),
        (pw.MarkovNet, 0.1, True, {"prior": 1, "max_iterations": 4, "restarts": 1}),
    ],
)
def test_fitting_ignores_names_and_orders(kind, gaps, hides, options, seed):
    truth, frame = sampled(seed, 5, 120, gaps)
    hidden = [truth.edges[0][0]] * hides
    model, frame = blank(kind, truth), frame.drop(columns=hidden)
    disguise = Disguise(truth, frame, seed)
    plain = pw.fit(model, frame, **options)
    other = pw.fit(disguise.blank(model, hidden), disguise.frame, **options)
    assert other.log_likelihood == pytest.approx(plain.log_likelihood, abs=1e-4)
    assert other.empty_rows == {disguise.names[n]: rows for n, rows in plain.empty_rows.items()}
    disguise.assert_same_joint(plain.model, other.model, 1e-5 if kind is pw.MarkovNet else 1e-9)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("gaps", [0, 0.15])
def test_scores_and_best_moves_ignore_names_and_orders(gaps, seed):
    truth, frame = sampled(seed, 6, 200, gaps)
    disguise = Disguise(truth, frame, seed)
    edges = list(disguise.edges(truth.edges))
    for score in ("bic", "aic", "loglik", "bdeu"):
        plain, other = pw.Scorer(frame, score), pw.Scorer(disguise.frame, score)
        assert other.score(edges) == pytest.approx(plain.score(truth), abs=1e-8)
        moves = [disguise.edges(move.added) for move in plain.best_moves([])]
        assert [set(move.added) for move in other.best_moves([])] == moves


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("method", ["order", "hc", "tabu", "pc", "chow-liu", "tan"])
@pytest.mark.parametrize("case", ["whole", "few", "gaps", "weights", "constrained"])
def test_structure_ignores_names_and_orders(case, method, seed):
    truth, frame = sampled(seed, 8, 40 if case == "few" else 400, 0.1 * (case == "gaps"))
    if case == "weights":
        frame["n"] = np.random.default_rng(seed).uniform(0.5, 3, len(frame))
    disguise = Disguise(truth, frame, seed)

    def learned(rows, names):
        options = {"target": names["V0"]} if method == "tan" else {}
        if case == "weights":
            options["weights"] = "n"
        if case == "constrained":
            tiers = [[names["V0"], names["V1"]], [names["V6"], names["V7"]]]
            options |= {"tiers": tiers, "max_parents": 2, "required": [(names["V5"], names["V2"])]}
            if method in ("order", "hc", "tabu"):
                options["start"] = [(names[a], names[b]) for a, b in truth.edges]
        return pw.learn_structure(rows, method, **options)

    plain = learned(frame, {name: name for name in truth.variables})
    other = learned(disguise.frame, disguise.names)
    assert set(other.edges) == disguise.edges(plain.edges)
    assert set(other.undetermined) == disguise.edges(plain.undetermined)
    assert other.score == pytest.approx(plain.score)


@pytest.mark.parametrize("seed", SEEDS)
def test_equal_counts_are_told_apart_by_the_rows_that_they_occur_in(seed):
    truth, frame = sampled(seed, 6, 200)
    rng, column = np.random.default_rng(seed), np.repeat(["yes", "no"], 100)
    for name in "ABCD":
        truth, frame[name] = truth.with_variable(name), column
        turned = rng.choice(200, 60, replace=False)
        column = column.copy()
        column[turned] = rng.permutation(column[turned])
    disguise = Disguise(truth, frame, seed)
    plain, other = pw.learn_structure(frame), pw.learn_structure(disguise.frame)
    assert set(other.edges) == disguise.edges(plain.edges)
    assert plain.remarks == ()


@pytest.mark.parametrize("seed", SEEDS)
def test_the_bootstrap_ignores_names_and_orders(seed):
    truth, frame = sampled(seed, 5, 150, 0.05 * (seed % 2))
    disguise = Disguise(truth, frame, seed)
    plain, other = (pw.bootstrap_edges(rows, 5, n_jobs=1) for rows in (frame, disguise.frame))
    names = disguise.names
    assert other.votes == {(names[a], names[b]): votes for (a, b), votes in plain.votes.items()}
    assert set(other.edges()) == disguise.edges(plain.edges())


@pytest.mark.parametrize("method", ["order", "hc", "tabu", "chow-liu"])
def test_edges_that_copies_of_a_column_tie_for_are_undetermined(method):
    frame = pw.examples.sprinkler().sample(3000, seed=0)
    learned = pw.learn_structure(frame.assign(Copy=frame.Rain), method)
    tied = {edge for edge in learned.edges if {"Rain", "Copy"} & set(edge)}
    assert len(tied) > 1
    assert tied <= set(learned.undetermined)
    assert "cannot tell Rain and Copy apart" in repr(learned)


@pytest.mark.parametrize("gaps", [0, 0.2])
def test_no_array_is_shared_with_the_caller(gaps):
    model, frame = sampled(0, 4, 100, gaps)
    frame, weights = frame.astype("category"), np.arange(100.0) % 3 + 1
    prior = {"V0": np.arange(len(model.states("V0"))) + 1.0}

    def calls(frame, weights, prior):
        return (
            pw.fit(model, frame, prior, weights=weights),
            pw.em_steps(model, frame, prior, weights=weights),
            pw.Scorer(frame, weights=weights),
            pw.learn_structure(frame, weights=weights),
        )

    def answers(fitted, steps, scorer, learned):
        step = next(islice(steps, 2, None))
        arrays = [*step.counts, *fitted.model.stored_tables, *learned.model.stored_tables]
        arrays += [fitted.data.codes, fitted.data.weights, learned.constraints.allowed]
        assert not any(array.flags.writeable for array in arrays)
        again = pw.fit(model, fitted.data, fitted.prior).model
        return again, step.model, scorer.score(model), learned.model

    expected = answers(*calls(frame.copy(), weights.copy(), {"V0": prior["V0"].copy()}))
    results = calls(frame, weights, prior)
    weights[:], prior["V0"][:] = 1, 50
    frame.iloc[:50, 0] = frame.iloc[:, 0].dropna().iloc[-1]
    assert answers(*results) == expected
