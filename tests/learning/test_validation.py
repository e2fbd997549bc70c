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
    for leak in ({"prior": model, "ess": 100}, {"keep": "T"}, {"start": "model"}):
        with pytest.raises(pw.PGMError, match=f"{next(iter(leak))}= .*learned_elsewhere=True"):
            pw.cross_validate(model, cases, "T", 4, **leak)
    assert pw.cross_validate(model, cases, "T", 4, keep="T", learned_elsewhere=True).accuracy > 0.75


def test_a_graph_that_noise_chose_is_searched_for_again_or_refused(tmp_path):
    noise = pd.DataFrame(np.random.default_rng(0).integers(2, size=(60, 60))).add_prefix("V")
    found = pw.learn_structure(noise, "hc", "aic", max_parents=3)
    pw.save(found.model, tmp_path / "found.json")
    for model in (found.model, pw.fit(found.model, noise).model, pw.load(tmp_path / "found.json")):
        with pytest.raises(pw.PGMError, match="A search chose"):
            pw.cross_validate(model, noise, "V0", 3)
    kept = pw.cross_validate(found.model, noise, "V0", 3, learned_elsewhere=True)
    again = pw.cross_validate(found, noise, "V0", 3)
    assert again.auc < 0.6 < 0.8 < kept.auc
    by_hand = pw.learn_structure(noise[again.folds != 0], "hc", "aic", max_parents=3)
    assert again.models[0] == by_hand.model


LEARNERS = {
    "fitted": lambda cases: (pw.fit("X <- Kind -> Y; Kind -> Z", cases).model, cases),
    "read": lambda cases: ("X <- Kind -> Y", pw.read_table(cases, bins={"X": 5})),
    "searched": lambda cases: (pw.learn_structure(cases, required="Z -> X"), cases),
}


@pytest.mark.parametrize("kind", LEARNERS)
def test_bins_that_the_cases_chose_beforehand_are_cut_again(kind):
    cases, folds = measurements(), np.arange(90) % 3
    changed = cases.copy()
    changed.loc[folds == 0, "X"] += 5
    one, other = (pw.cross_validate(*LEARNERS[kind](c), "Kind", folds) for c in (cases, changed))
    assert one.models[0] == other.models[0]
    assert len(one.models[0].states("X")) == (5 if kind == "read" else 3)
    assert kind != "searched" or ("Z", "X") in one.models[0].edges


def test_cuts_that_the_user_stated_stay():
    cases = measurements()
    data = pw.read_table(cases, bins={"X": [0.123], "Y": [1]})
    for model, table in ("X -> Y", data), (pw.fit("X -> Y", data).model, cases):
        assert pw.cross_validate(model, table, "Y", 2).models[0].domain["X"].cuts == (0.123,)
    with pytest.raises(pw.PGMError, match=r"bins=\{'Y': \["):
        pw.cross_validate("X -> Y", cases, "Y", 2)
    assert len(pw.cross_validate("X -> Y", cases, "Y", 2, bins={"Y": [1]}).states) == 2


@pytest.mark.parametrize("graph", ["Kind -> Z", "Kind -> z"])
def test_a_state_that_only_held_out_rows_have_is_a_gap_to_their_fold(graph):
    cases = measurements(30)[["Kind", "Z"]]
    cases.loc[0, "Z"] = -7
    result = pw.cross_validate(graph, cases, "Kind", np.arange(30) % 3)
    by_hand = pw.fit(graph, cases[result.folds != 0], 1).model
    assert result.models[0] == by_hand
    assert result.predictions[0] == pytest.approx(by_hand.query("Kind").values)
    assert result.predictions[3] == pytest.approx(by_hand.predict(cases[3:4], "Kind").values[0])


def test_counted_rows_are_shared_among_folds():
    counts = {"A": ["yes", "yes", "no", "no"], "B": ["yes", "no"] * 2, "n": [90, 10, 20, 80]}
    result = pw.cross_validate("A -> B", counts, "B", 5, weights="n")
    assert (result.weights.sum(), result.accuracy) == (200, 0.85)
    counts["B"][0] = None
    text = repr(pw.cross_validate("A -> B", counts, "B", 5, weights="n"))
    assert "total weight 110," in text
    assert "1 row has no B" in text


def test_folds_that_cannot_be_made():
    cases = measurements(12)
    cases.loc[11, "Kind"] = None
    for model, folds, complaint in [
        ("naive", 13, "more folds"),
        ("naive", 1, "folds"),
        ("naive", [0, 1], "a label for each"),
        ("naive", cases["Kind"].isna(), "Every row that has Kind"),
        ("naiv", 2, "Did you mean 'naive'"),
        (pw.fit("X -> Kind", cases), 2, "fitted afresh"),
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


def test_labels_of_folds_are_read_as_cells_are(tmp_path):
    sites = ["B", "A ", "b", "A", "C"] * 8
    cases = SPRINKLER.sample(40, seed=0).assign(Site=sites)
    cases.to_csv(tmp_path / "cases.csv", index=False)
    for source, folds in [(cases, sites), (cases, "Site"), (tmp_path / "cases.csv", "site")]:
        for model in (SPRINKLER, "Rain -> Wet"):
            result = pw.cross_validate(model, source, "Rain", folds)
            assert result.folds.tolist() == [0, 1, 0, 1, 2] * 8
            assert "5 spellings were read as 3 labels" in repr(result)
    for folds, complaint in [
        ([*sites[:-1], None], "Row 40 has a gap"),
        (["A", "B", "NA", " "] * 10, "Row 3 has a gap.* the 20 such rows"),
        ([None] * 40, "Row 1 has a gap"),
        (["A", "A "] * 20, "two different"),
        ("Sight", "no column 'Sight'"),
    ]:
        with pytest.raises(pw.PGMError, match=complaint):
            pw.cross_validate(SPRINKLER, cases, "Rain", folds)


def test_remarks_stand_in_plain_type_under_the_table():
    cases = SPRINKLER.sample(200, seed=0).astype(object)
    cases.loc[0, "Wet"] = "<NA>"
    for result in (pw.validate(SPRINKLER, cases, "Rain"), pw.check_graph(SPRINKLER, cases)):
        above, below = result._repr_html_().split("</table>")
        assert "read as a gap" not in above
        assert "&lt;NA&gt;" in below
        assert repr(result).endswith(result.remarks[-1])
