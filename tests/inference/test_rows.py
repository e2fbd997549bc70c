"""Rows with gaps, by the engine and by the compiled loop, against enumeration."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

import pgm_widgets as pw
from pgm_widgets.inference.rows import answers
from tests.models.undirected import random_chain_graph, random_markov_net
from tests.support import enumerate_joint, random_bayes_net, shared


@pytest.fixture(autouse=True, params=["batches", "single rows", "compiled", "reordered", "cramped"])
def route(request, monkeypatch):
    if request.param in ("batches", "single rows"):
        monkeypatch.setattr(answers, "_compiled", lambda: None)
        monkeypatch.setattr(answers, "_SINGLE_ROW", math.inf if request.param == "batches" else 0)
        return
    loops = pytest.importorskip("pgm_widgets.inference.rows.compiled")
    monkeypatch.setattr(answers, "_spent", math.inf)
    monkeypatch.setattr(answers, "MANY_ROWS", 1)
    monkeypatch.setattr(loops, "_LARGE_TABLE", 0 if request.param == "reordered" else math.inf)
    if request.param == "cramped":
        monkeypatch.setattr(loops, "MOST_MESSAGE_CELLS", 12)


def with_joint(kind, rng):
    if kind == "bayes":
        model = random_bayes_net(rng, 7, zeros=rng.choice([0, 0.3]))
        return model, enumerate_joint(model)
    model = (random_markov_net if kind == "markov" else random_chain_graph)(rng)[0]
    model = model.with_variable("Lone", ["a", "b", "c"]).with_variable("Sure", ["only"])
    return model, enumerate_joint(model)


@pytest.mark.parametrize("kind", ["bayes", "markov", "chain"])
def test_any_row_agrees_with_enumeration(kind):
    rng, impossible = np.random.default_rng(0), 0
    for _ in range(8):
        model, joint = with_joint(kind, rng)
        joint /= joint.sum()
        codes = np.array([rng.integers(size, size=25) for size in joint.shape], np.int8)
        codes[rng.random(codes.shape) < rng.random(25)] = -1
        targets = rng.choice(joint.ndim, 2, replace=False).tolist()
        codes[targets] = -1
        totals = answers.log_totals(model.engine, codes) - model.engine.log_total({})
        beliefs = answers.log_beliefs(model.engine, codes, targets)
        for row, case in enumerate(codes.T):
            part = joint[tuple(slice(None) if s < 0 else slice(s, s + 1) for s in case)]
            assert math.exp(totals[row]) == pytest.approx(part.sum(), rel=1e-10, abs=0)
            impossible += not part.any()
            for logs, target in zip(beliefs, targets, strict=True):
                own = np.einsum(part, range(joint.ndim), [target])
                if part.any():
                    assert softmax(logs[:, row]) == pytest.approx(own / own.sum(), abs=1e-12)
                else:
                    assert (logs[:, row] == -np.inf).all()
    assert impossible or kind == "chain"


@pytest.mark.parametrize("kind", ["bayes", "markov", "chain"])
def test_filled_gaps_are_the_best_by_enumeration(kind):
    rng = np.random.default_rng(1)
    for absent in (0, 0, 1, 2):
        model, joint = with_joint(kind, rng)
        summed = rng.choice(joint.ndim, absent, replace=False).tolist()
        joint = joint.sum(axis=tuple(summed))
        kept = [v for at, v in enumerate(model.domain) if at not in summed]
        codes = np.array([rng.integers(size, size=20) for size in joint.shape])
        codes[rng.random(codes.shape) < rng.random(20)] = -1
        columns = zip(kept, codes, strict=True)
        cases = pd.DataFrame({v.name: pd.Categorical.from_codes(c, v.states) for v, c in columns})
        filled = model.impute(cases, impossible="gap").apply(lambda column: column.cat.codes)
        for case, whole in zip(codes.T, filled.to_numpy(), strict=True):
            best = joint[tuple(slice(None) if s < 0 else s for s in case)].max()
            assert (whole == case)[(case >= 0) | (best == 0)].all()
            if best:
                assert whole.min() >= 0
                assert joint[tuple(whole)] == pytest.approx(best, rel=1e-10, abs=0)


def test_evidence_that_first_buries_a_state_and_then_revives_it():
    """With the middle node unseen, its 1,200 children must be summed, far below any float."""
    names = [f"X{at}" for at in range(1200)]
    sharp = [[0.999, 0.001], [0.001, 0.999]]
    cpts = {"Top": [0.3, 0.7], "Middle": [[0.9, 0.1], [0.2, 0.8]]} | dict.fromkeys(names, sharp)
    model = pw.BayesNet([("Top", "Middle"), *[("Middle", name) for name in names]], cpts=cpts)
    codes = np.array([[-1, -1], [-1, -1], *[[at >= 600, at % 2] for at in range(1200)]], np.int8)
    (logs,) = answers.log_beliefs(model.engine, codes, [0])
    assert softmax(logs, axis=0)[0] == pytest.approx([0.3, 0.3])
    assert answers.log_totals(model.engine, codes) == pytest.approx(600 * math.log(0.999 * 0.001))


def test_a_potential_that_spans_more_than_a_float_rules_nothing_out():
    model = pw.MarkovNet({("A", "B"): [[1e200, 1e200], [1e-200, 3e-200]]})
    logs = model.log_likelihood_all({"A": ["no"]})
    assert logs[0] == pytest.approx(math.log(2) - 400 * math.log(10))


def test_a_public_network_agrees_with_single_queries():
    model = pw.load(shared("networks/insurance.bif.gz"))
    cases = model.sample(30, seed=0)
    cases = cases.mask(np.random.default_rng(0).random(cases.shape) < 0.5)
    found = model.predict(cases, "Accident")
    for at, row in cases.drop(columns="Accident").iterrows():
        assert found.loc[at].to_numpy() == pytest.approx(model.query("Accident", row).values)


def test_the_helpers_of_a_wide_gate_are_summed_out():
    causes = [f"C{at}" for at in range(30)]
    cpts = dict.fromkeys(causes, (0.1, 0.9)) | {"Alarm": pw.NoisyOr(0.5, off="no")}
    model = pw.BayesNet([(cause, "Alarm") for cause in causes], cpts=cpts)
    quiet = model.predict({"C0": ["yes", "no", None]}, "Alarm")["no"]
    assert quiet.to_numpy() == pytest.approx(np.array([0.5, 1, 0.95]) * 0.95**29)
