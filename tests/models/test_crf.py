import json
import math
import pickle
from itertools import pairwise, product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import pgm_widgets as pw
from benchmarks.areas.sequences import read_tagged, train_crfsuite, word_features
from pgm_widgets.models.sequences import crf_training
from tests.support import shared

WORDS = ["they", "fish", "the", "ducks"]


@pytest.fixture(scope="module")
def tagger():
    return pw.examples.tagger()


def path_chances(crf, steps):
    """Every path's probability, from the labelled tables alone."""
    weights = {}
    for path in product(crf.states, repeat=len(steps)):
        score = sum(crf.transition[move] for move in pairwise(path))
        for features, state in zip(steps, path, strict=True):
            score += sum(value * crf.weights[name, state] for name, value in features.items())
        weights[path] = math.exp(score)
    total = sum(weights.values())
    return np.reshape(list(weights.values()), [len(crf.states)] * len(steps)) / total


def test_answers_match_enumeration(tagger):
    steps = tagger.features_of(WORDS)
    joint = path_chances(tagger, steps)
    for step in range(4):
        assert_allclose(tagger.posterior(WORDS)[step], np.einsum(joint, range(4), [step]))
        so_far = path_chances(tagger, steps[: step + 1])
        assert_allclose(tagger.filter(WORDS)[step], np.einsum(so_far, range(step + 1), [step]))
    path = tagger.decode(WORDS)
    assert path == ["PRON", "VERB", "DET", "NOUN"]
    assert path.probability == pytest.approx(joint.max())
    assert tagger.log_probability(WORDS, ["DET"] * 4) == pytest.approx(math.log(joint[0, 0, 0, 0]))


def with_lengths(unit):
    sentences, tags = pw.examples.tagged_sentences()
    return [[{"w": w, "n": unit * len(w), "s": w[-1] == "s"} for w in s] for s in sentences], tags


def test_training_finds_crfsuites_weights(tmp_path):
    sequences, tags = with_lengths(1)
    exact = {"feature.possible_transitions": True, "epsilon": 1e-10, "delta": 1e-12}
    peer = train_crfsuite(sequences, tags, tmp_path / "model", c2=0.5, num_memories=60, **exact)
    crf = pw.CRF(c2=0.5, tolerance=1e-13).fit(sequences, tags)
    assert crf.training.converged
    for move, weight in peer.info().transitions.items():
        assert crf.transition[move] == pytest.approx(weight, abs=1e-3)
    peer.set(sequences[2])
    expected = [[peer.marginal(state, step) for state in crf.states] for step in range(5)]
    assert_allclose(crf.posterior(sequences[2]), expected, atol=1e-3)


@pytest.mark.parametrize("unit", [1, 1000, 100_000])
def test_large_values_do_not_stop_training_early(unit):
    # A larger unit needs smaller weights for the same scores, so the least loss can only fall.
    least = pw.CRF(tolerance=1e-13).fit(*with_lengths(1)).training.history[-1]
    assert pw.CRF().fit(*with_lengths(unit)).training.history[-1] < least * 1.0001


def test_chinese_tagging_is_as_good_as_crfsuites(tmp_path):
    words, tags = read_tagged(shared("data/ud_zh_gsdsimp_dev.tsv"))
    test_words, test_tags = read_tagged(shared("data/ud_zh_gsdsimp_test.tsv"))
    peer = train_crfsuite(map(word_features, words), tags, tmp_path / "model")
    guesses = np.concatenate([peer.tag(word_features(sentence)) for sentence in test_words])
    accuracy = np.mean(guesses == np.concatenate(test_tags))
    assert pw.CRF(c2=0.1).fit(words, tags).score(test_words, test_tags) == pytest.approx(
        accuracy, abs=0.003
    )


def test_the_history_is_the_falling_loss(tagger):
    sentences, tags = pw.examples.tagged_sentences()
    penalty = 0.1 * sum(np.sum(np.square(table)) for table in tagger.tables.values())
    misfit = -sum(map(tagger.log_probability, sentences, tags))
    assert tagger.training.history[-1] == pytest.approx(misfit + penalty)
    assert np.diff(tagger.training.history).max() < 0
    assert tagger.predict(sentences) == tags


def test_training_with_nothing_to_gain_or_no_penalty_ends():
    assert pw.CRF().fit([["a", "b"]], [["s", "s"]]).training.converged
    sentences, tags = pw.examples.tagged_sentences()
    crf = pw.CRF(c2=0).fit(sentences, tags)
    assert crf.training.converged
    assert crf.decode(sentences[0]).probability > 0.999


def test_every_form_of_feature():
    names = ["a", "a=x", "b=y", "c=d"]
    crf = pw.CRF.from_weights(["s"], [[0]], {name: [1] for name in names})
    tokens = [["a", "a", "new"], {"a"}, {"a": "x", "b": ["y"], "c": {"d": 2}}, {"a": False}, None]
    expected = [{"a": 2}, {"a": 1}, {"a=x": 1, "b=y": 1, "c=d": 2}, {"a": 0}, {}]
    assert crf.features_of(tokens) == expected


def test_plain_tokens_see_their_neighbours(tagger):
    assert list(tagger.features_of(["the", "ducks", None])[1]) == [
        "word=ducks",
        "first=d",
        "last=s",
        "previous=the",
    ]
    assert tagger.decode(["the", "otters", "swim"]) == ["DET", "NOUN", "VERB"]
    assert tagger.predict([[], ["we", None]]) == [[], ["PRON", "VERB"]]


def test_huge_weights_do_not_overflow():
    moves = [[0, -5000], [-5000, 0]]
    crf = pw.CRF.from_weights(["a", "b"], moves, {"word=a": [900, 0], "word=b": {"b": 901}})
    assert_allclose(crf.posterior(["a", "b"])["b"], 1 / (1 + math.exp(-1)))


def test_edits_make_new_models(tagger):
    before = pw.CRF.from_dict(tagger.to_dict())
    edited = tagger.with_weights({"word=fish": {"NOUN": 50}})
    assert edited.decode(WORDS)[1] == "NOUN"
    assert np.count_nonzero(np.asarray(edited.weights) != np.asarray(tagger.weights)) == 1
    assert edited.with_table("weights", tagger.weights) == tagger == before != edited
    assert tagger.with_transition(tagger.transition.to_pandas().iloc[::-1]) == tagger
    assert not np.any(tagger.with_transition(np.zeros((5, 5))).transition.values)


def test_round_trips(tagger):
    for crf in (tagger, pw.CRF(c2=3)):
        assert json.loads(json.dumps(crf.to_dict())) == crf.to_dict()
        assert pickle.loads(pickle.dumps(crf)) == crf
        assert repr(pw.CRF.from_dict(crf.to_dict())) == repr(crf)
    assert pw.CRF.from_dict(tagger.to_dict()).posterior(WORDS) == tagger.posterior(WORDS)


def test_unfinished_training_says_so(monkeypatch):
    data = pw.examples.tagged_sentences()
    assert "stopped short" in repr(pw.CRF(max_iterations=2).fit(*data))
    real, calls = crf_training.expectations, iter(range(99))

    def interrupted(chain):
        if next(calls) == 6:
            raise KeyboardInterrupt
        return real(chain)

    monkeypatch.setattr(crf_training, "expectations", interrupted)
    crf = pw.CRF().fit(*data)
    assert "interrupted" in repr(crf)
    assert crf == crf.with_transition(crf.transition)
    rounds = len(crf.training.history) - 1
    assert crf.weights == pw.CRF(max_iterations=rounds).fit(*data).weights


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: pw.CRF().predict([WORDS]), "fit"),
        (lambda m: pw.CRF(c2=-1), "c2"),
        (lambda m: m.predict(WORDS), "list of such lists"),
        (lambda m: m.decode("they fish"), "split"),
        (lambda m: m.decode(["they", ["a"]]), "step 0, .* either plain text"),
        (lambda m: m.decode([["a", 1]]), "only text"),
        (lambda m: m.decode([{"a": math.nan}]), "feature a is nan"),
        (lambda m: m.decode([json.loads('{"a":' * 50 + "1" + "}" * 50)]), "nested"),
        (lambda m: m.fit([WORDS], [["A"]]), "4 steps, but 1 state\\."),
        (lambda m: m.fit([WORDS], []), "1 sequence, but states for 0"),
        (lambda m: m.fit([], []), "nothing to learn"),
        (lambda m: m.fit([[[], []]], [["A", "B"]]), "no token has a feature"),
        (lambda m: pw.CRF().fit([[["a"]]], [["A"]]).predict([["a"]]), "plain text"),
        (lambda m: m.log_probability(["we"], ["PRONN"]), "Did you mean 'PRON'"),
        (lambda m: m.with_weights({"word=fsh": [0] * 5}), "Did you mean 'word=fish'"),
        (lambda m: m.with_transition([0] * 5), "shape"),
        (lambda m: m.with_transition({"DET": {"DET": math.inf}}), "within"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(tagger, call, message):
    before = tagger.to_dict()
    with pytest.raises(pw.PGMError, match=message):
        call(tagger)
    assert tagger.to_dict() == before


def test_scikit_learn_clones_pipes_and_searches(tagger):
    sentences, tags = pw.examples.tagged_sentences()
    blank = clone(tagger)
    assert (blank, blank.get_params()) == (pw.CRF(), tagger.get_params())
    lower = FunctionTransformer(lambda batch: [[word.lower() for word in s] for s in batch])
    search = GridSearchCV(
        make_pipeline(lower, pw.CRF()), {"crf__c2": [1e4, 0.1]}, cv=2, error_score="raise"
    ).fit(sentences * 2, tags * 2)
    assert search.best_params_ == {"crf__c2": 0.1}
    assert search.predict([["THEY", "fish"]]) == [["PRON", "VERB"]]
    assert "CRF" in search._repr_html_()
    with pytest.raises(pw.PGMError, match="c2"):
        blank.set_params(c2=-1).fit(sentences, tags)


@pytest.mark.parametrize("labels", [[2, 10], [True, False], ["0", "1"]])
def test_labels_come_back_in_their_type_and_are_saved_so(labels, tmp_path):
    crf = pw.CRF().fit([["a", "b"]], [np.array(labels)])
    pw.save(crf, tmp_path / "tagger.pgm.json")
    for each in (crf, pw.load(tmp_path / "tagger.pgm.json")):
        assert repr(each.predict([["a", "b"]])) == repr([labels])
        assert each.score([["a", "b"]], [[str(label) for label in labels]]) == 1


def test_tags_spelt_another_way_do_not_score_zero(tagger):
    with pytest.raises(pw.PGMError, match="Spell them as in training"):
        tagger.score([WORDS], [["pron", "verb", "det", "noun"]])
    with pytest.warns(UserWarning, match="misses: 'NAME'"):
        assert (
            tagger.score([WORDS] * 2, [["PRON", "VERB", "DET", tag] for tag in ("NOUN", "NAME")])
            == 7 / 8
        )


def test_sentences_are_not_taken_for_the_features_of_one(tagger):
    with pytest.raises(pw.PGMError, match="several sequences"):
        tagger.decode([WORDS, WORDS])
    assert tagger.decode([["word=the"], ["word=ducks"]]) == ["DET", "NOUN"]


def test_labelled_weights_are_never_read_by_position(tagger):
    moves, weights = tagger.transition.to_pandas(), tagger.weights.to_pandas()
    assert tagger.with_transition(moves.T) == tagger
    assert tagger.with_transition([row[::-1] for _, row in moves.iterrows()]) == tagger
    assert tagger.with_weights({"word=fish": weights.loc["word=fish"][::-1]}) == tagger
    assert pw.CRF.from_weights(tagger.states, moves.T, weights.T) == tagger
