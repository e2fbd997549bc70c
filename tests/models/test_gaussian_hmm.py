"""Gaussian emissions against enumeration, hmmlearn and direct maximisation."""

import pickle
from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import logsumexp, softmax
from scipy.stats import multivariate_normal

import pgm_widgets as pw

pytestmark = pytest.mark.usefixtures("either_route")

CHAIN = [0.6, 0.4], [[0.9, 0.1], [0.2, 0.8]]
MEANS = np.array([[0.0, 1], [3, -1]])
FULL = np.array([[[1, 0.6], [0.6, 2]], [[0.5, -0.3], [-0.3, 1]]])


def model(full=True):
    spread = {"covariances": FULL} if full else {"variances": FULL.diagonal(0, 1, 2)}
    return pw.GaussianHMM(*CHAIN, MEANS, **spread, states=["a", "b"], dimensions=["x", "y"])


def draws(steps, gaps=0.0):
    values = model().sample(steps, seed=1)[["x", "y"]].to_numpy()
    return np.where(np.random.default_rng(0).random(values.shape) < gaps, np.nan, values)


@pytest.mark.parametrize("full", [False, True])
def test_answers_with_gaps_match_enumeration(full):
    steps = [[0.5, 1], None, [None, -2], [2, np.nan], [3, 0]]
    spreads, scores = FULL if full else FULL * np.eye(2), np.zeros((5, 2))
    for t, k in product([0, 2, 3, 4], range(2)):
        has = ~np.isnan(row := np.array(steps[t], float))
        scores[t, k] = multivariate_normal(MEANS[k, has], spreads[k][has][:, has]).logpdf(row[has])
    paths, (start, moves) = np.array(list(product(range(2), repeat=5))), map(np.log, CHAIN)
    logs = np.array(
        [start[p[0]] + moves[p[:-1], p[1:]].sum() + scores[range(5), p].sum() for p in paths]
    )
    hmm = model(full)
    assert hmm.log_likelihood(steps) == pytest.approx(logsumexp(logs), abs=1e-11)
    assert_allclose(hmm.posterior(steps)["b"], softmax(logs) @ paths, atol=1e-11)
    assert list(hmm.decode(steps).indices) == list(paths[logs.argmax()])
    assert hmm.decode(steps).log_score == pytest.approx(logs.max())
    assert "?, -2" in repr(hmm.filter(steps))


@pytest.mark.parametrize("kind", ["diag", "full", "tied", "spherical"])
def test_hmmlearn_agrees(kind):
    peer = pytest.importorskip("hmmlearn.hmm").GaussianHMM
    data, lengths = draws(120), [70, 50]
    theirs = peer(2, kind, covars_prior=0, n_iter=2, random_state=0).fit(data, lengths)
    ours, batch = pw.from_hmmlearn(theirs), np.split(data, [70])
    assert ours.log_likelihood_all(batch).sum() == pytest.approx(theirs.score(data, lengths))
    assert_allclose(ours.posterior(data), theirs.predict_proba(data), atol=1e-9)
    if kind in ("diag", "full"):
        theirs.set_params(init_params="", n_iter=3, tol=-np.inf)
        theirs.monitor_.n_iter, theirs.monitor_.tol = 3, -np.inf
        fitted = ours.baum_welch(batch, max_iterations=3, tolerance=0).model
        for name, table in pw.from_hmmlearn(theirs.fit(data, lengths)).tables.items():
            assert_allclose(fitted.tables[name], table, atol=1e-8)


def test_variances_are_kept_under_the_name_that_the_constructor_takes():
    first = model(False)
    data = first.sample(60, seed=2).drop(columns="state").to_numpy()
    fitted = first.baum_welch([data], keep="variances").model
    assert fitted.covariances == first.covariances
    assert fitted.means != first.means


@pytest.mark.parametrize("keep", [(), "means"])
@pytest.mark.parametrize("full", [False, True])
def test_a_fit_with_gaps_ends_on_a_peak(full, keep):
    data = draws(100, gaps=0.25)
    fit = model(full).baum_welch([data], keep=keep, tolerance=1e-11)
    assert np.diff(fit.history).min() > -1e-9
    assert (fit.model.means == model().means) == bool(keep)
    for name in {"means", "covariances"} - {keep}:
        table = np.asarray(fit.model.tables[name])
        for cell, step in product(np.ndindex(table.shape), (-1e-3, 1e-3)):
            moved = table.copy()
            moved[cell] = moved[cell[0], *cell[:0:-1]] = table[cell] + step
            assert fit.model.with_table(name, moved).log_likelihood(data) < fit.log_likelihood


def test_fitting_from_clusters_recovers_the_model():
    frame = model().sample(1500, seed=2)[["x", "y"]]
    first = pw.GaussianHMM.from_clusters([frame], ["a", "b"], "full")
    fit = first.baum_welch([frame], restarts=1, tolerance=1e-4)
    for name in ("transition", "means", "covariances"):
        assert_allclose(fit.model.tables[name], model().tables[name], atol=0.2)
    assert fit.model.dimensions == ("x", "y")


@pytest.mark.parametrize("spread", ["variances", "covariances"])
def test_the_floor_holds_a_collapsing_state(spread):
    data = [5.0] * 20 + list(np.random.default_rng(0).normal(size=20))
    first = pw.GaussianHMM(*CHAIN, [0, 4], **{spread: [1, 1]})
    fit = first.baum_welch([data], min_variance=0.01)
    assert np.ravel(fit.model.covariances)[1] == pytest.approx(0.01)
    assert [remark.code for remark in fit.remarks] == ["variance_floor"]


def test_labels_are_matched_by_name():
    hmm, data = model(False), draws(6)
    frame = pd.DataFrame({"note": "hi", "y": data[:, 1], "x": data[:, 0]}).convert_dtypes()
    assert hmm.posterior(frame) == hmm.posterior(data)
    turned = pd.DataFrame(MEANS, ["a", "b"], ["x", "y"]).iloc[::-1, ::-1]
    assert hmm.with_means(turned) == hmm == hmm.with_means(hmm.means)
    assert hmm.with_means({"b": {"y": -1, "x": 3}, "a": [0, 1]}) == hmm
    assert model().with_covariances(model().covariances) == pickle.loads(pickle.dumps(model()))
    assert len(hmm.decode([])) == 0 == len(hmm.posterior_all([]))
    assert "Covariances" in model()._repr_html_()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: pw.GaussianHMM(*CHAIN, [0, 1]), "either variances or"),
        (lambda: pw.GaussianHMM(*CHAIN, [0, 1], [1, 0]), "above zero"),
        (lambda: pw.GaussianHMM(*CHAIN, [0, 1, 2], [1, 1]), "shape"),
        (lambda: model().with_covariances([[[1, 2], [2, 1]]] * 2), "positive definite"),
        (lambda: model().decode([1, 2, 3]), "must be 2, not 1"),
        (lambda: model().decode([["1", "2"]]), "must be a number"),
        (lambda: model().decode([[1, 2], [3]]), "must be a number"),
        (lambda: model().decode([[0, 0], [0, np.inf]]), "step 1, inf is too large"),
        (lambda: model().decode([[0, 1e9]]), "from every state"),
        (lambda: model().decode(pd.DataFrame({"x": [1], "z": [2]})), "column for each of y"),
        (lambda: model().baum_welch(draws(5)), "single one"),
        (lambda: model().baum_welch([[[1, 2], [1, 3]]]), "'x' never varies"),
        (lambda: pw.Trellis(model(), []), "emits numbers"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(pw.PGMError, match=words):
        call()


def test_masks_and_labels_are_not_dropped():
    hmm = pw.GaussianHMM([1], [[1]], [[0, 5]], [[1, 1]], dimensions=["a", "b"])
    masked = np.ma.array([[0, 99.0]], mask=[[False, True]])
    assert hmm.log_likelihood(masked) == pytest.approx(-np.log(2 * np.pi) / 2)
    with pytest.raises(pw.PGMError, match="labels would be lost"):
        hmm.posterior([pd.Series({"b": 5, "a": 0})])
