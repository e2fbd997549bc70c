"""Reading and learning do the same when every sentence is changed: none reads its own English."""

import numpy as np
import pytest

import pgm_widgets as pw
from tests.made_up_language import made_up_language
from tests.widgets.page import Page


@pytest.fixture
def frame():
    return pw.examples.sprinkler().sample(300, seed=2)


def error_of(call):
    with pytest.raises(pw.PGMError) as caught:
        call()
    return caught.value


def test_a_column_that_comes_into_use_is_no_longer_said_to_be_left_out(tmp_path):
    rows = {"id": ["a", "b", "c", "d"], "Empty": [None] * 4, "Rain": ["yes", "no"] * 2}
    model = pw.BayesNet("id -> Rain", states={"id": rows["id"]})
    english = pw.read_table(rows)
    with made_up_language(tmp_path):
        foreign = pw.read_table(rows)
        assert all("LEFT OUT" in remark for remark in foreign.remarks)
        for data in (english, foreign):
            assert list(data.left_out) == ["id", "Empty"]
            assert list(data.aligned(model).left_out) == ["Empty"]
            report = Page(pw.Editor(model, data=data)).call("data_report")
            assert report["remarks"] == [data.left_out["Empty"]]
        assert dict(report["scores"])["loglik"] == "«LOG-LIKELIHOOD»"


def test_a_classifier_advises_on_an_unseen_value_and_on_nothing_else(frame, tmp_path):
    classifier = pw.BayesNetClassifier().fit(frame, "Wet")
    unseen = frame.head(3).assign(Rain=["yes", "no", "hail"])
    misspelt = frame.rename(columns={"Rain": "Rian"})
    english = error_of(lambda: classifier.predict(unseen))
    with made_up_language(tmp_path):
        foreign = error_of(lambda: classifier.predict(unseen))
        assert "UNSEEN='GAP'" not in str(error_of(lambda: classifier.predict(misspelt)))
    assert "unseen='gap'" in str(english)
    assert "UNSEEN='GAP'" in str(foreign)
    assert foreign.code == english.code != ""


def test_the_editor_names_the_row_that_a_typed_zero_rules_out(frame, tmp_path):
    gappy = frame.mask(np.random.default_rng(0).random(frame.shape) < [0, 0, 0.3, 0.2])

    def refusal():
        page = Page(pw.Editor(pw.examples.sprinkler(), data=gappy))
        key = page.call("sheet", scope=["Rain"])["key"]
        answer = page.request("edit_table", scope=["Rain"], key=key, rows=[0], values=[[0, 1]])
        return answer["error"]

    row = refusal().split()[1]
    with made_up_language(tmp_path):
        assert refusal().startswith(f"«ROW {row} (")
        assert "UNDER THE TYPED TABLES" in refusal()


def test_what_is_saved_does_not_depend_on_the_language(frame, tmp_path):
    def saved(name):
        editor = pw.Editor(pw.learn_structure(frame, score="loglik", max_parents=1))
        editor.save(tmp_path / name)
        return (tmp_path / name).read_text(encoding="utf-8")

    english = saved("english.pgm.json")
    with made_up_language(tmp_path):
        assert saved("foreign.pgm.json") == english
        page = Page(pw.Editor(tmp_path / "english.pgm.json", data=frame))
        report = page.call("data_report")
    assert (report["settings"]["score"], report["kept"], report["replaced"]) == ("loglik", [], [])


def test_results_keep_their_values_and_change_their_captions(frame, tmp_path):
    with made_up_language(tmp_path):
        fitted, learned = pw.fit("Rain -> Wet", frame), pw.learn_structure(frame)
        assert (fitted.method, fitted.converged) == ("counting", True)
        assert "BY COUNTING" in repr(fitted)
        assert "ORDER SEARCH" in repr(learned)
    assert "Order search" in repr(learned)
