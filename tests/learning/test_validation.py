"""Validation against scikit-learn, folds that cannot see their own rows, and an expert's prior."""

import math
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.calibration import calibration_curve

import pgm_widgets as pw
from tests.learning.test_cases import SPRINKLER, gaussian, with_gaps
from tests.support import random_bayes_net


def reference(actual, chances, weights):
    given = {"sample_weight": weights}
    ranks = chances[:, 1] if chances.shape[1] == 2 else chances
    return (
        metrics.accuracy_score(actual, chances.argmax(axis=1), **given),
        metrics.roc_auc_score(actual, ranks, multi_class="ovr", **given),
        metrics.log_loss(actual, chances, **given),
        np.average((ranks - actual) ** 2, weights=weights)
        if ranks.ndim == 1
        else metrics.brier_score_loss(actual, chances, **given),
    )


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("size", [2, 3])
def test_measures_equal_scikit_learn_s(size, weighted):
    rng = np.random.default_rng(5)
    cpts = {"T": rng.dirichlet([3] * size, 2), "B": rng.dirichlet([1] * 4, size)}
    model, target = pw.BayesNet("A -> T -> B", {"T": range(size), "B": range(4)}, cpts), "T"
    cases = with_gaps(model, 500)
    weights = rng.random(500) + 0.1 if weighted else np.ones(500)
    result = pw.validate(model, cases, target, weights=weights)
    known = cases[target].notna().to_numpy()
    assert f"{np.count_nonzero(~known)} rows have no {target}" in repr(result)
    actual, weights = cases[target].cat.codes[known].to_numpy(), weights[known]
    chances = model.predict(cases, target).to_numpy()[known]
    assert result.scores == pytest.approx(reference(actual, chances, weights), rel=1e-10)
    prior = np.tile(model.query(target).values, (len(actual), 1))
    assert result.baseline == pytest.approx(reference(actual, prior, weights), rel=1e-10)
    matrix = metrics.confusion_matrix(actual, chances.argmax(axis=1), sample_weight=weights)
    assert np.asarray(result.confusion) == pytest.approx(matrix)
    for at, state in enumerate(model.states(target)):
        own = actual == at, chances[:, at]
        curve = metrics.roc_curve(*own, sample_weight=weights, drop_intermediate=False)
        assert np.array(result.roc(state)[:3]) == pytest.approx(np.array(curve))
        if not weighted:
            predicted, observed, _ = result.calibration(state, 7)
            expected = np.array(calibration_curve(*own, n_bins=7))
            assert np.array([observed, predicted]) == pytest.approx(expected)


def test_evidence_that_says_nothing_ranks_nothing():
    model = random_bayes_net(np.random.default_rng(1)).with_variable("Apart")
    model = model.with_cpt("Apart", [0.3, 0.7])
    assert pw.validate(model, with_gaps(model, 300), "Apart").auc == 0.5


def test_a_numeric_target():
    model = gaussian()
    cases = model.sample(60, seed=0)
    means = model.predict(cases, "Strain")["mean"]
    measures = metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score
    expected = [measure(cases["Strain"], means) for measure in measures]
    assert pw.validate(model, cases, "Strain").scores == pytest.approx(expected)
    graph = "Season -> Load -> Strain"
    held_out = pw.cross_validate(graph, cases, "Strain", 3, numeric="gaussian")
    assert 4 < held_out.scores.rmse < 6.5 < 20 < held_out.baseline.rmse


def test_what_cannot_be_measured_is_said():
    rows = {"Rain": ["no", "no"], "Sprinkler": ["no", "no"], "Wet": ["yes", "yes"]}
    result = pw.validate(SPRINKLER, rows, "Wet")
    assert result.log_loss == math.inf
    assert math.isnan(result.auc)
    assert [remark.code for remark in result.remarks] == ["ruled_out", "one_class"]
    assert "<svg" in result._repr_html_()
    with pytest.raises(pw.PGMError, match="some without"):
        result.roc("yes")
    with pytest.raises(pw.PGMError, match="no column 'Cloudy'"):
        pw.validate(SPRINKLER, rows, "Cloudy")
    with pytest.raises(pw.PGMError, match="No row can be scored"):
        pw.validate(SPRINKLER, rows | {"Cloudy": ["no", "no"]}, "Cloudy", impossible="gap")
    counts = {"A": ["yes", "yes", "no", "no"], "B": ["yes", "no"] * 2, "Freq": [9, 1, 2, 8]}
    with pytest.raises(pw.PGMError, match="weights='Freq'"):
        pw.validate(pw.BayesNet("A -> B"), counts, "B")


def test_the_plots_keep_users_text_as_text():
    model = pw.BayesNet("A -> B", {"A": ["<b>", "a & b", "坏"]}, {"B": [[0.9, 0.1]] * 3})
    html = pw.validate(model, model.sample(50, seed=0), "A")._repr_html_()
    page = ElementTree.fromstring(f"<p>{html.replace('<br>', '')}</p>")
    plots = list(page.iter("{http://www.w3.org/2000/svg}svg"))
    assert len(plots) == 3
    assert all("<b>" in "".join(plot.itertext()) for plot in plots)


def measurements(rows=90):
    rng = np.random.default_rng(0)
    kind = rng.integers(2, size=rows)
    columns = {name: kind * 2 + rng.normal(size=rows) for name in "XY"}
    return pd.DataFrame(columns | {"Z": rng.integers(2, size=rows), "Kind": kind})


@pytest.mark.parametrize("bins", [None, 4, {"X": 2}])
@pytest.mark.parametrize("recipe", ["learned", "tan", "naive", "X <- Kind -> Y"])
def test_a_fold_s_model_knows_nothing_of_its_rows(recipe, bins):
    """Whatever the held-out rows hold, the bins, the graph and the tables stay the same."""
    cases, folds = measurements(), np.arange(90) % 3
    changed = cases.copy()
    changed.loc[folds == 0, ["X", "Y"]] = cases[["X", "Y"]] * 0.3 + 5
    changed.loc[folds == 0, "Z"] = cases["Kind"]
    one, other = (pw.cross_validate(recipe, c, "Kind", folds, bins=bins) for c in (cases, changed))
    assert one.models[0] == other.models[0]
    assert one.models[0].domain["X"].cuts == other.models[0].domain["X"].cuts
    assert one.models[1].domain["X"].cuts != other.models[1].domain["X"].cuts


def test_folds_equal_a_loop_by_hand():
    cases = measurements()
    cases.index = cases.index[::-1] // 2
    result = pw.cross_validate("learned", cases, "Kind", 3, seed=4)
    assert pd.crosstab(result.folds, cases["Kind"].to_numpy()).std().max() < 1
    for fold in range(3):
        held = result.folds == fold
        model = pw.learn_structure(cases[~held]).model
        assert result.predictions[held] == pytest.approx(model.predict(cases[held], "Kind").values)
    by_function = pw.cross_validate(pw.learn_structure, cases, "Kind", 3, seed=4)
    assert by_function.scores == pytest.approx(result.scores)


def test_a_model_that_has_learned_noise_by_heart_is_found_out():
    cases = pd.DataFrame(
        np.random.default_rng(0).integers(3, size=(120, 6)), columns=list("ABCDET")
    )
    model = pw.fit([(name, "T") for name in "ABCDE"], cases, 0.01).model
    assert pw.validate(model, cases, "T").accuracy > 0.75
    result = pw.cross_validate(model, cases, "T", 4)
    assert result.accuracy < 0.45
    assert "graph_kept" in [remark.code for remark in result.remarks]


def test_counted_rows_are_shared_among_folds():
    counts = {"A": ["yes", "yes", "no", "no"], "B": ["yes", "no"] * 2, "n": [90, 10, 20, 80]}
    result = pw.cross_validate("A -> B", counts, "B", 5, weights="n")
    assert (result.weights.sum(), result.accuracy) == (200, 0.85)


def test_folds_that_cannot_be_made():
    cases = measurements(12)
    for model, folds, complaint in [
        ("naive", 13, "more folds"),
        ("naive", 1, "folds"),
        ("naive", [0, 1], "a label for each"),
        ("naiv", 2, "Did you mean 'naive'"),
        (pw.learn_structure(cases), 2, "fitted afresh"),
    ]:
        with pytest.raises(pw.PGMError, match=complaint):
            pw.cross_validate(model, cases, "Kind", folds)


def test_an_expert_counts_as_so_many_rows():
    states = {"A": ["low", "high", "never"]}
    expert = pw.BayesNet(
        "A -> B", states, {"A": [0.2, 0.8, 0], "B": [[0.5, 0.5], [0.25, 0.75], [0.9, 0.1]]}
    )
    real = [("low", "yes")] * 3 + [("high", "no")]
    imagined = [("low", "yes"), ("low", "no")] + [("high", "yes")] * 2 + [("high", "no")] * 6
    rows, both = (pd.DataFrame(each, columns=["A", "B"]) for each in (real, real + imagined))
    for graph in ("B -> A", "A -> B"):
        fitted = pw.fit(graph, rows, expert, ess=10).model
        pooled = pw.fit(pw.BayesNet(graph, states), both).model
        assert fitted.query(["A", "B"]).values == pytest.approx(pooled.query(["A", "B"]).values)
    assert fitted.cpt("B")["never", "yes"] == pytest.approx(0.9)
    reordered = pw.fit(expert.with_states("A", ["never", "high", "low"]), rows, expert, ess=10)
    assert reordered.model.cpt("B")["low", "yes"] == pytest.approx(4 / 5)
    with pytest.raises(pw.PGMError, match="ess=20"):
        pw.fit(expert, rows, expert)
    with pytest.raises(pw.PGMError, match="prior network has no variable 'C'"):
        pw.fit(expert.with_variable("C"), rows, expert, ess=5)
