"""Learning with numeric="gaussian", against NumPy, pgmpy and calculations by hand."""

import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import pgm_widgets as pw

E = pw.Equation
GAUSSIAN = {"numeric": "gaussian"}
GRAPH = "G -> X -> Y <- Z; H -> Y -> W; G -> H"


def table(rows=600, seed=0):
    rng = np.random.default_rng(seed)
    g = rng.random(rows) < 0.4
    h = np.where(rng.random(rows) < 0.7, 2 * g, rng.integers(3, size=rows))
    x, z = rng.normal(3 * g, 1 + g), rng.normal(10, 2, rows)
    y = rng.normal(h + (1 + h) * x - z, 1)
    columns = {"G": np.where(g, "a", "b"), "H": h, "X": x, "Z": z, "Y": y}
    return pd.DataFrame(columns | {"W": rng.normal(0.5 * y, 2)})


def least_squares(frame, child, parents):
    design = np.column_stack([np.ones(len(frame)), frame[parents]])
    beta = np.linalg.lstsq(design, frame[child])[0]
    return beta, np.sum((frame[child] - design @ beta) ** 2)


def codes(result):
    return {remark.code for remark in result.remarks}


def refusal(call, *arguments, **options):
    with pytest.raises(pw.PGMError) as caught:
        call(*arguments, **options)
    return caught.value.code


def test_a_mixed_fit_is_least_squares_in_each_group():
    frame = table()
    fitted = pw.fit(GRAPH, frame, **GAUSSIAN)
    assert fitted.model.domain.numeric == ("X", "Y", "Z", "W")
    assert "few numbers in H were read as states" in repr(fitted)
    for h, rows in frame.groupby("H"):
        beta, squares = least_squares(rows, "Y", ["X", "Z"])
        y = fitted.model.query("Y", {"H": h, "X": 1.5, "Z": 9.0})
        assert y.mean() == pytest.approx(beta @ [1, 1.5, 9], abs=1e-8)
        assert y.std() == pytest.approx((squares / (len(rows) - 3)) ** 0.5, abs=1e-9)
    few = pw.fit(GRAPH, frame[:60], **GAUSSIAN)
    by_engine = sum(map(few.model.log_evidence, frame[:60].to_dict("records")))
    assert few.log_likelihood == pytest.approx(by_engine)
    assert fitted.data.head(2)["X"].tolist() == frame["X"][:2].tolist()


def test_fit_and_scores_agree_with_pgmpy():
    pytest.importorskip("pgmpy")
    from pgmpy.models import LinearGaussianBayesianNetwork
    from pgmpy.structure_score import BICGauss

    frame, edges = table()[["X", "Y", "Z"]], [("X", "Y"), ("Z", "Y")]
    theirs = LinearGaussianBayesianNetwork(edges).fit(frame)
    _, mean, covariance = theirs.predict_probability(pd.DataFrame({"Y": [1.0], "Z": [9.0]}))
    x = pw.fit(edges, frame, **GAUSSIAN).model.query("X", {"Y": 1.0, "Z": 9.0})
    assert (x.mean(), x.std() ** 2) == pytest.approx((mean.item(), covariance.item()), abs=1e-6)
    assert pw.Scorer(frame, **GAUSSIAN).score(edges) == pytest.approx(BICGauss(frame).score(theirs))


def test_the_conditional_gaussian_bic_and_every_way_to_it():
    frame = table(200)
    scorer = pw.Scorer(frame, **GAUSSIAN)
    expected = -3 * 4 * np.log(200) / 2
    for _, rows in frame.groupby("H"):
        variance = least_squares(rows, "Y", ["X", "Z"])[1] / len(rows)
        expected -= len(rows) / 2 * np.log(2 * np.pi * np.e * variance)
    assert scorer.family_scores(GRAPH)["Y"] == pytest.approx(expected)
    # So few rows leave some groups too small.
    for scores in (scorer.families, pw.Scorer(frame[:24], **GAUSSIAN).families):
        others = (2, 0, 3, 1, 5)
        every = [tuple(itertools.compress(others, s)) for s in itertools.product([0, 1], repeat=5)]
        local = {frozenset(parents): scores.local(4, parents) for parents in every}
        np.testing.assert_allclose(scores.subsets(4, others), list(local.values()))
        for parents, own in local.items():
            gains = scores.toggles(4, tuple(sorted(parents)))[1][list(others)]
            np.testing.assert_allclose(gains, [local[parents ^ {o}] - own for o in others])


@pytest.mark.parametrize("method", ["order", "hc", "tabu", "chow-liu"])
def test_structure_is_found_in_any_order_and_units(method):
    frame = table()
    learned = pw.learn_structure(frame, method, **GAUSSIAN)
    if method != "chow-liu":
        assert pw.compare_graphs(learned, GRAPH, up_to_equivalence=True).shd == 0
    other = frame.iloc[::-1, ::-1].assign(X=frame["X"] * 1000 + 1.7e9)
    assert set(pw.learn_structure(other, method, **GAUSSIAN).edges) == set(learned.edges)
    assert set(learned.model.edges) == set(learned.edges)
    assert "cause" in repr(learned)
    assert pickle.loads(pickle.dumps(learned)).score == learned.score


def test_constraints():
    frame = table()
    options = {"required": "W -> Z", "forbidden": "X -- Y", "max_parents": 2}
    learned = pw.learn_structure(frame, tiers=[["G", "H"], "W", "Y"], **options, **GAUSSIAN)
    assert ("W", "Z") in learned.edges
    assert not {("X", "Y"), ("Y", "X")} & set(learned.edges)
    assert max(map(len, learned.graph.parents.values())) <= 2
    assert ("Y", "W") not in learned.edges


def test_what_cannot_be_gaussian_is_refused_by_name():
    frame = table(60)
    for options in ({"required": "X -> G"}, {"start": "X -> G"}, {"tiers": ["X", "G"]}):
        assert refusal(pw.learn_structure, frame, **options, **GAUSSIAN) == "discrete_child"
    assert refusal(pw.fit, "X -> H", frame, **GAUSSIAN) == "discrete_child"
    assert pw.fit("X -> H", frame, numeric=["X", "H"]).model.domain.numeric == ("X", "H")
    for options in ({"method": "pc"}, {"score": "bdeu"}, {"method": "tan", "target": "X"}):
        assert refusal(pw.learn_structure, frame, **options, **GAUSSIAN) == "numeric_variable"
    assert refusal(pw.bootstrap_edges, frame, 2, **GAUSSIAN) == "numeric_variable"
    assert refusal(pw.learn_structure, pw.Scorer(frame), **GAUSSIAN) == "conflicting_arguments"
    assert refusal(pw.fit, pw.MarkovNet("X -- Y"), frame, **GAUSSIAN) == "conflicting_arguments"
    assert refusal(pw.fit, "X", frame, numeric="normal") == "unknown_option"
    assert refusal(pw.fit, "X", frame, numeric=["x2"]) == "unknown_column"
    assert refusal(pw.fit, "G", frame, numeric=["G"]) == "text_among_numbers"
    assert refusal(pw.fit, "X", {"X": [0.5, 1, np.inf]}, **GAUSSIAN) == "text_among_numbers"
    assert refusal(pw.fit, "X", {"X": [0.5] * 4}, numeric=["X"]) == "constant_column"
    assert refusal(pw.fit, "X -> Y", frame[:2], **GAUSSIAN) == "too_few_rows"
    assert refusal(pw.fit, "X", frame, weights=[1 / 60] * 60, **GAUSSIAN) == "too_few_rows"


def test_which_columns_are_numbers():
    frame = table(60).assign(Flag=[0, 1] * 30, Dose=[0.5, 1] * 30, Same=2.5)
    frame["Kind"] = frame["Dose"].astype("category")
    data = pw.read_table(frame, bins={"Z": [10]})
    learned = pw.learn_structure(data, max_parents=0, **GAUSSIAN)
    assert learned.model.domain.numeric == ("X", "Y", "W", "Dose")
    assert "numeric='gaussian'" not in repr(learned)
    assert "numbers" in repr(learned.data)
    for binned in (pw.learn_structure(frame), pw.fit("X -> Y", frame)):
        assert "numeric='gaussian'" in repr(binned)
    assert "numeric='gaussian'" not in repr(pw.fit(binned.model, frame))


def test_timestamps_keep_their_small_differences():
    rng = np.random.default_rng(0)
    start, load = 1.7e9 + rng.uniform(0, 3e7, 300), rng.normal(size=300)
    took = rng.normal(5 + 0.2 * load, 0.1)
    frame = pd.DataFrame({"Start": start, "Load": load, "End": start + took})
    learned = pw.learn_structure(frame, tiers=[["Start", "Load"], "End"], **GAUSSIAN)
    assert set(learned.edges) == {("Start", "End"), ("Load", "End")}
    assert not learned.remarks
    end = learned.model.query("End", {"Start": 1.71e9, "Load": 1.0})
    shifted = frame.assign(Start=(start - 1.71e9) / 1e7, End=frame["End"] - start)
    beta, squares = least_squares(shifted, "End", ["Start", "Load"])
    assert end.mean() - 1.71e9 == pytest.approx(beta[0] + beta[2], abs=1e-5)
    assert end.std() == pytest.approx((squares / 297) ** 0.5, rel=1e-5)


def test_copies_sums_and_thin_groups_are_named():
    frame = table(80).assign(Copy=lambda f: 2 * f["X"], Sum=lambda f: f["X"] + f["Z"])
    given = {"X": 1.0, "Copy": 0.0}
    one, other = (pw.fit(g, frame, **GAUSSIAN) for g in ("X -> Y <- Copy", "Copy -> Y <- X"))
    assert codes(one) == {"collinear_parents"}
    assert one.model.query("Y", given).mean() == pytest.approx(other.model.query("Y", given).mean())
    exact = pw.fit("X -> Sum <- Z", frame, **GAUSSIAN)
    assert codes(exact) == {"no_spread"}
    assert "(0 + 1 * X + 1 * Z," in exact.model.family("Sum").rule.text
    learned = pw.learn_structure(frame[["X", "Copy", "Y"]], **GAUSSIAN)
    assert codes(learned) == {"no_spread", "indistinguishable"}
    assert len(learned.edges) == 2
    frame.loc[0, "G"] = "rare"
    thin = pw.fit("G -> X", frame, **GAUSSIAN)
    assert thin.empty_rows == {"X": 1}
    assert "G = rare" in repr(thin)
    assert thin.model.query("X", {"G": "rare"}).std() == pytest.approx(frame["X"].std())
    assert pw.learn_structure(frame[["G", "X"]], **GAUSSIAN).edges == (("G", "X"),)


def test_too_few_rows_and_too_many_states_are_named():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(8, 10)))
    assert codes(pw.learn_structure(noise, **GAUSSIAN)) == {"too_few_rows"}
    towns = table()[["X"]].assign(Town=[f"t{row % 100}" for row in range(600)])
    assert "too_many_groups" in codes(pw.learn_structure(towns, **GAUSSIAN))
    assert refusal(pw.fit, "Town -> X", towns, **GAUSSIAN) == "too_many_groups"


def test_weights_are_repeated_rows():
    frame, weights = table(90), np.arange(90) % 3
    repeated = frame.loc[frame.index.repeat(weights)]
    one = pw.learn_structure(frame.assign(n=weights), weights="n", **GAUSSIAN)
    other = pw.learn_structure(repeated, **GAUSSIAN)
    assert one.edges == other.edges
    assert one.score == pytest.approx(other.score)
    assert one.fit.log_likelihood == pytest.approx(other.fit.log_likelihood)


def test_gaps_are_exact_or_refused():
    frame = table(200)
    frame.loc[frame["Y"] > -5, "W"] = None
    model = pw.fit("Y -> W", frame, **GAUSSIAN).model
    assert model.query("Y").mean() == pytest.approx(frame["Y"].mean())
    beta, _ = least_squares(frame.dropna(), "W", ["Y"])
    assert model.query("W").mean() == pytest.approx(beta @ [1, frame["Y"].mean()])
    assert pw.fit("W -> Y", frame, **GAUSSIAN).method == "EM"
    assert refusal(pw.fit, "U -> Y", frame, hidden=["U"], **GAUSSIAN) == "gaps_among_numbers"
    assert refusal(pw.learn_structure, frame, **GAUSSIAN) == "gaps_among_numbers"
    frame.loc[:20, "H"] = None
    assert refusal(pw.fit, "H -> X", frame, **GAUSSIAN) == "gaps_among_numbers"
    both, alone = pw.fit("H -> G -> X", frame, **GAUSSIAN), pw.fit("H -> G", frame)
    assert both.method == "EM"
    assert both.model.cpt("G") == alone.model.cpt("G")


def test_awkward_names_and_states():
    frame = table(90).rename(columns={"X": "a `b` (m)", "Z": "pi", "W": "Normal", "H": "if"})
    frame["G"] = frame["G"] == "a"
    frame["班级"] = ["it's", 'a "b"', "x if y"] * 30
    edges = [(name, "Y") for name in frame if name not in ("Y", "if")] + [("if", "pi")]
    model = pw.fit(edges, frame, **GAUSSIAN).model
    rows = frame[frame["G"] & (frame["班级"] == "it's")]
    beta, _ = least_squares(rows, "Y", ["a `b` (m)", "pi", "Normal"])
    given = {"G": True, "班级": "it's", "a `b` (m)": 1.0, "pi": 1.0, "Normal": 1.0}
    assert model.query("Y", given).mean() == pytest.approx(beta.sum())


def test_a_model_with_equations_is_refitted():
    cpts = {"X": E("Normal(0, 1)", unit="m"), "Y": E("Normal(X, 1)"), "High": E("Y > 0")}
    model = pw.BayesNet("X -> Y -> High -> G", states={"G": ["a", "b"]}, cpts=cpts)
    frame = table(90).assign(High=lambda f: np.where(f["Y"] > 0, "yes", "no"))
    assert refusal(pw.fit, model, frame) == "discrete_child"
    fitted = pw.fit(model, frame, keep=["High"])
    apart = pw.fit("X -> Y; High -> G", frame, **GAUSSIAN)
    assert fitted.model.family("Y").rule == apart.model.family("Y").rule
    assert fitted.model.family("X").unit == "m"
    assert codes(fitted) == {"not_in_likelihood"}
    own = pw.fit("High", frame).log_likelihood
    assert fitted.log_likelihood == pytest.approx(apart.log_likelihood - own)
    skewed = pw.BayesNet("X", cpts={"X": E("Gumbel(0, 1)")})
    assert refusal(pw.fit, skewed, frame) == "not_linear_gaussian"
    assert pw.fit(skewed, frame, **GAUSSIAN).model.query("X").std() == pytest.approx(frame.X.std())


MELONS = {
    "Density": [
        697,
        774,
        634,
        608,
        556,
        403,
        481,
        437,
        666,
        243,
        245,
        343,
        639,
        657,
        360,
        593,
        719,
    ],
    "Sugar": [460, 376, 264, 318, 215, 237, 149, 211, 91, 267, 57, 99, 161, 198, 370, 42, 103],
}


def test_gaussian_naive_bayes_by_hand(tmp_path):
    """Zhou's Machine Learning, section 7.3, prints these four densities."""
    frame = pd.DataFrame(MELONS) / 1000
    frame["Touch"] = ["soft" if at in (5, 6, 9, 11, 14) else "hard" for at in range(17)]
    frame["Good"] = ["yes"] * 8 + ["no"] * 9
    bayes = pw.BayesNetClassifier(prior=0, **GAUSSIAN).fit(frame, "Good")
    case = {"Density": 0.697, "Sugar": 0.460, "Touch": "hard"}
    no, yes = 9 / 17 * 6 / 9 * 1.203 * 0.066, 8 / 17 * 6 / 8 * 1.959 * 0.788
    assert bayes.predict_proba(case)[0, 1] == pytest.approx(yes / (yes + no), abs=3e-4)
    joint = [
        stats.norm.pdf(0.697, rows["Density"].mean(), rows["Density"].std()) * len(rows)
        for _, rows in frame.groupby("Good")
    ]
    gappy = pd.DataFrame({"Density": [0.697], "Sugar": [None], "Touch": [None]})
    np.testing.assert_allclose(bayes.predict_proba(gappy)[0], joint / np.sum(joint), rtol=1e-9)
    assert bayes.predict(case).tolist() == ["yes"]
    assert bayes.predict(case, loss=[[0, 99], [1, 0]]).tolist() == ["no"]
    assert np.isfinite(bayes.predict_log_proba({"Sugar": 500.0})).all()
    pw.save(bayes, tmp_path / "melons.pgm.json")
    loaded = pw.load(tmp_path / "melons.pgm.json")
    assert loaded.numeric == "gaussian"
    assert loaded.score(frame) == bayes.score(frame)
    np.testing.assert_array_equal(loaded.predict_proba(frame), bayes.predict_proba(frame))
    assert not any("bins" in remark for remark in bayes.remarks_)
    assert "numeric='gaussian'" in pw.BayesNetClassifier().fit(frame, "Good").remarks_[-1]


@pytest.mark.parametrize("structure", ["naive", "tan", "learned", GRAPH])
def test_classifiers_agree_with_queries_across_gaps(structure):
    frame = table(300)
    classifier = pw.BayesNetClassifier(structure, **GAUSSIAN).fit(frame.drop(columns="H"), frame.H)
    cases = frame[:25].drop(columns="H").mask(np.random.default_rng(0).random((25, 5)) < 0.25)
    model = classifier.network()
    expected = [model.query("H", row.dropna().to_dict()).values for _, row in cases.iterrows()]
    np.testing.assert_allclose(classifier.predict_proba(cases), expected, atol=1e-10)
    again = pw.BayesNetClassifier(model).fit(frame, "H")
    np.testing.assert_allclose(again.predict_proba(cases), expected, atol=1e-10)
    assert not any("bins" in remark for remark in again.remarks_)


def test_a_given_network_may_have_a_class_below_numbers():
    cpts = {"X": E("Normal(0, 1)"), "Y": E("Normal(X, 1)"), "High": E("Y > 0")}
    classifier = pw.BayesNetClassifier.from_model(pw.BayesNet("X -> Y -> High", cpts=cpts), "High")
    assert classifier.predict_proba({"X": 1.0})[0, 1] == pytest.approx(stats.norm.cdf(1))


def test_arrays_and_features_that_are_constant_in_a_class():
    from sklearn.datasets import load_digits
    from sklearn.model_selection import cross_val_score

    X, y = load_digits(return_X_y=True)
    pixels = X[:, [20, 21, 26, 28, 30, 36, 42, 43, 61]]
    assert cross_val_score(pw.BayesNetClassifier(**GAUSSIAN), pixels, y, cv=2).mean() > 0.65
