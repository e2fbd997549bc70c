import json
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, MultinomialNB
from sklearn.pipeline import make_pipeline

import pgm_widgets as pw
from tests.support import enumerate_posterior, random_bayes_net, shared

PAIRS = [(pw.BernoulliNaiveBayes, BernoulliNB), (pw.MultinomialNaiveBayes, MultinomialNB)]
KINDS = [ours for ours, _ in PAIRS]
TEXTS = ["Win cash now, win!", "cash prize now", "lunch at noon?", "see you at lunch", "noon is ok"]
LABELS = ["spam", "spam", "ham", "ham", "ham"]


def copies(classifier):
    plain = json.loads(json.dumps(classifier.to_dict()))
    return type(classifier).from_dict(plain), pickle.loads(pickle.dumps(classifier))


@pytest.mark.parametrize(("ours", "theirs"), PAIRS)
def test_sms_spam_matches_scikit_learn(ours, theirs):
    lines = shared("data/sms_spam_ids.tsv").read_text(encoding="utf-8").splitlines()
    labels, texts = zip(*(line.split("\t") for line in lines), strict=True)
    peer = make_pipeline(CountVectorizer(), theirs()).fit(texts[:4000], labels[:4000])
    found = ours().fit(texts[:4000], labels[:4000]).predict_log_proba(texts[4000:])
    np.testing.assert_allclose(found, peer.predict_log_proba(texts[4000:]), rtol=0, atol=1e-9)


@pytest.mark.parametrize(("ours", "theirs"), PAIRS)
@pytest.mark.parametrize("classes", [3, 60])
def test_every_form_of_input_matches_scikit_learn(ours, theirs, classes):
    rng = np.random.default_rng(0)
    tokens = [[f"w{n}" for n in rng.integers(0, 30, rng.integers(0, 12))] for _ in range(200)]
    texts, labels, weights = (
        list(map(" ".join, tokens)),
        rng.integers(0, classes, 200),
        rng.random(200),
    )
    counts = CountVectorizer().fit_transform(texts)
    expected = theirs(alpha=0.3).fit(counts, labels, weights).predict_proba(counts)
    before = counts.indices.copy(), counts.data.copy()
    for cases in (
        texts,
        tokens,
        pd.Series(texts),
        counts,
        counts.toarray(),
        counts.toarray().tolist(),
    ):
        found = ours(0.3).fit(cases, labels, weights).predict_proba(cases)
        np.testing.assert_allclose(found, expected, atol=1e-12)
    np.testing.assert_array_equal(before, (counts.indices, counts.data))


@pytest.mark.parametrize("kind", KINDS)
def test_contributions_add_up_to_the_log_odds(kind):
    classifier, text = kind().fit(TEXTS, LABELS), "win win lunch zebra"
    explanation, logs = classifier.explain(text), classifier.predict_log_proba([text])[0]
    assert (explanation.label, explanation.unknown) == ("spam", ("zebra",))
    assert explanation.log_odds == pytest.approx(logs[1] - logs[0])
    assert classifier.explain(text, "ham").log_odds == pytest.approx(logs[0] - logs[1])
    assert [term[:2] for term in explanation.present] == [("win", 2), ("lunch", 1)]
    absent = {term.word: term.log_odds for term in explanation.absent}
    if kind is pw.BernoulliNaiveBayes:
        assert absent["cash"] == pytest.approx(np.log((1 / 4) / (4 / 5)))
    else:
        assert not absent
    assert "zebra (unknown)" in repr(explanation)


def test_chinese_needs_no_spaces():
    texts = [
        "恭喜您中奖了，请领取奖金",
        "中奖通知：免费领取iPhone",
        "明天一起吃饭吗",
        "下午开会，晚上吃饭",
    ]
    classifier = pw.MultinomialNaiveBayes().fit(texts, ["垃圾", "垃圾", "正常", "正常"])
    assert classifier.predict(["你中奖啦", "去吃饭"]).tolist() == ["垃圾", "正常"]
    assert {"中奖", "奖", "iphone"} <= set(classifier.words)
    assert "了请" not in classifier.words


def test_the_networks_give_the_classifiers_answers():
    bernoulli = pw.BernoulliNaiveBayes().fit(TEXTS, LABELS)
    given = dict.fromkeys(bernoulli.words, "absent") | {"cash": "present"}
    found = bernoulli.network(bernoulli.words).query("Class", given)
    assert list(found) == pytest.approx(bernoulli.predict_proba("cash")[0])
    assert set(bernoulli.network(2).variables) == {"Class", "cash", "now"}
    multinomial = pw.MultinomialNaiveBayes().fit(TEXTS, LABELS)
    found = multinomial.network(["win", "at"]).query("Class", {"Word 1": "win", "Word 3": "at"})
    assert list(found) == pytest.approx(multinomial.predict_proba("win at")[0])


@pytest.mark.parametrize("kind", KINDS)
def test_text_classifiers_in_scikit_learn_and_saved(kind):
    assert is_classifier(kind())
    assert repr(clone(kind(alpha=2))) == f"{kind.__name__}(alpha=2)"
    for estimator in (kind(), make_pipeline(CountVectorizer(), kind())):
        assert cross_val_score(estimator, TEXTS * 4, LABELS * 4, cv=2, scoring="roc_auc").min() == 1
    fitted = (
        GridSearchCV(kind(), {"alpha": [0.5, 1]}, cv=2).fit(TEXTS * 4, LABELS * 4).best_estimator_
    )
    for copy in copies(fitted):
        np.testing.assert_array_equal(copy.predict_proba(TEXTS), fitted.predict_proba(TEXTS))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda c: c.predict(TEXTS), "not been fitted"),
        (lambda c: c.fit(TEXTS, LABELS[1:]), "4 labels for 5"),
        (lambda c: c.fit(["a", None], [0, 1]), "Case 2"),
        (lambda c: c.fit(["a", "b"], [0, None]), "needs a label"),
        (lambda c: c.fit(["", "!"], [0, 1]), "no words"),
        (lambda c: c.fit([[1, -1]], [0]), "not negative"),
        (lambda c: c.fit([[1, 1]], [0]).predict([[1]]), "1 features, .* expecting 2"),
        (lambda c: c.fit([[1, 1]], [0]).predict(["a"]), "knows no words"),
        (lambda c: c.set_params(alpha=0).fit(TEXTS, LABELS), "alpha"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(pw.PGMError, match=message):
        call(pw.MultinomialNaiveBayes())


def test_the_naive_network_matches_scikit_learn():
    rng = np.random.default_rng(0)
    cases, labels = rng.integers(0, 3, (300, 5)), rng.integers(0, 12, 300)
    smoothed = (np.bincount(labels) + 1) / 312
    expected = CategoricalNB(class_prior=smoothed).fit(cases, labels).predict_proba(cases)
    frame = pd.DataFrame(cases)
    for arguments in [(cases, labels), (frame.assign(y=labels), "y")]:
        classifier = pw.BayesNetClassifier().fit(*arguments)
        assert classifier.classes_.tolist() == list(range(12))
        np.testing.assert_allclose(classifier.predict_proba(cases), expected)


@pytest.mark.parametrize("seed", range(6))
def test_missing_features_are_summed_out(seed):
    model = random_bayes_net(np.random.default_rng(seed), zeros=0.2 * (seed % 2))
    model = model.with_states("V2", model.states("V2")[::-1])
    frame = model.sample(40, seed=0)
    frame = frame.mask(np.random.default_rng(0).random(frame.shape) < 0.25)
    classifier = pw.BayesNetClassifier.from_model(model, "V2")
    for row, found in zip(frame.to_dict("records"), classifier.predict_proba(frame), strict=True):
        given = {k: v for k, v in row.items() if isinstance(v, str) and k != "V2"}
        expected = enumerate_posterior(model, ["V2"], given)[::-1]
        np.testing.assert_allclose(
            [found, classifier.predict_proba(given)[0]], [expected] * 2, atol=1e-12
        )


@pytest.mark.parametrize(
    "structure", ["naive", "tan", "learned", "Grade -> Letter", pw.examples.student()]
)
def test_network_classifiers_in_scikit_learn_and_saved(structure):
    frame = pw.examples.student().sample(600, seed=0).astype(str)
    cases, labels = frame.drop(columns="Letter"), frame["Letter"]
    classifier = pw.BayesNetClassifier(structure)
    assert (
        cross_val_score(make_pipeline(classifier), cases, labels, cv=2, error_score="raise").min()
        > 0.7
    )
    assert set(classifier.fit(cases, labels).network().variables) >= {"Grade", "Letter"}
    for copy in copies(classifier):
        assert copy.classes_.tolist() == ["strong", "weak"]
        np.testing.assert_array_equal(copy.predict_proba(cases), classifier.predict_proba(cases))


def test_bins_are_reapplied_and_strange_values_never_pass_quietly():
    table = {"Size": np.arange(30) / 10, "Colour": ["red", "blue"] * 15, "Big": [0] * 20 + [1] * 10}
    classifier = pw.BayesNetClassifier().fit(table, "Big")
    assert classifier.predict({"Size": [-3, 50.0]}).tolist() == [0, 1]
    with pytest.raises(pw.PGMError, match=r"no state 'green'.*unseen='gap'"):
        classifier.predict_proba({"Size": [1.0], "Colour": ["green"]})
    classifier = pw.BayesNetClassifier.from_dict(classifier.set_params(unseen="gap").to_dict())
    with pytest.warns(UserWarning, match="does not fit the model: 'green'"):
        found = classifier.predict_proba({"Size": [1.0], "Colour": ["green"]})
    np.testing.assert_allclose(found, classifier.predict_proba({"Size": 1.0}))
    for case in ({"Colour": "rde"}, {"Color": "red"}, {"Colour": ["r", "b", "r"]}):
        with pytest.raises(pw.PGMError):
            classifier.predict(case)
    with pytest.raises(pw.PGMError, match="include the class"):
        classifier.fit(table, pd.Series(table["Big"], name="Big"))


@pytest.mark.parametrize(("name", "target"), [("house_votes_84", "Class"), ("soybean", "class")])
@pytest.mark.filterwarnings("ignore:.*counts as a gap")
def test_public_data_are_classified_well(name, target):
    frame = pd.read_csv(shared(f"data/{name}.csv")).sample(frac=1, random_state=0)
    cases, labels = frame.drop(columns=target), frame[target]
    classifier = pw.BayesNetClassifier("tan", unseen="gap")
    assert cross_val_score(classifier, cases, labels, cv=3).mean() > 0.9


def test_thousands_of_features_do_not_underflow():
    table = {f"F{n}": ["a", "b"] for n in range(3001)}
    classifier = pw.BayesNetClassifier(prior=0.001).fit(table, ["x", "y"])
    case = {name: ["a" if at <= 1500 else "b"] for at, name in enumerate(table)}
    assert classifier.predict_proba(case)[0, 0] == pytest.approx(1.001 / 1.002)


@pytest.mark.parametrize("kind", [pw.BernoulliNaiveBayes, pw.MultinomialNaiveBayes])
def test_a_frame_of_counts_is_matched_by_its_names(kind):
    counts = pd.DataFrame({"cash": [3, 0], "lunch": [0, 3]})
    classifier = kind().fit(counts, ["spam", "ham"])
    assert classifier.predict(counts[["lunch", "cash"]]).tolist() == ["spam", "ham"]
    with pytest.raises(pw.PGMError, match="no column 'cash'"):
        classifier.predict(counts.rename(columns={"cash": "cahs"}))


def test_cases_come_as_rows_and_are_scored_against_a_column():
    frame = pw.examples.sprinkler().sample(200, seed=0)
    classifier = pw.BayesNetClassifier().fit(frame, "Rain")
    np.testing.assert_allclose(
        classifier.predict_proba(frame.iloc[3]), classifier.predict_proba(frame)[3:4]
    )
    assert classifier.score(frame, "Rain") == np.mean(classifier.predict(frame) == frame["Rain"])
    with pytest.raises(pw.PGMError, match="a value for each"):
        pw.BayesNetClassifier().fit([[0, 1], [1, 0]], [0, 1]).predict([[0]])


def test_a_column_left_out_is_reported():
    table = {"id": range(20), "A": ["x", "y"] * 10, "Class": ["p", "q"] * 10}
    (remark,) = pw.BayesNetClassifier().fit(table, "Class").remarks_
    assert remark.startswith("id was left out")
