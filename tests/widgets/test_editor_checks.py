"""The Data panel's cases, validation, tests and strengths, against the public functions."""

import threading
import time

import numpy as np
import pandas as pd
import pytest

import pgm_widgets as pw
from pgm_widgets.core.progress import progress_bar
from pgm_widgets.workspace.data import background
from pgm_widgets.workspace.questions import checks
from tests.widgets.page import Page

GRAPH = "Cloudy -> Sprinkler -> Wet <- Rain"


@pytest.fixture(scope="module")
def frame():
    rows = pw.examples.sprinkler().sample(600, seed=0).astype(object)
    rows.loc[1, "Cloudy"] = None
    return rows


def opened(*arguments, **options):
    editor = pw.Editor(*arguments, **options)
    return editor, Page(editor)


def finished(page, question, **arguments):
    while (result := page.call(question, **arguments)["result"]) is None:
        time.sleep(0.01)
    return result


def findings(page):
    return {each["name"]: each["state"] for each in page.state["_answers"]["findings"]}


def typed(model):
    """The same numbers, with no record of a fit."""
    return model.with_families(type(f).of(f.variable, f.parents, f.table) for f in model.families)


def test_a_case_is_shown_and_the_document_keeps_its_own_findings(frame):
    editor, page = opened(GRAPH, data=frame, evidence={"Wet": "no"}, actions={"Cloudy": "yes"})
    before, steps = page.posteriors, len(editor.workspace.history.past)
    page.call("show_case", row=1, target="Rain")
    assert findings(page) == dict(frame.loc[1, ["Sprinkler", "Wet"]])
    at = 2 * editor.model.variables.index("Rain")
    assert page.posteriors[at : at + 2] == pytest.approx(editor.model.predict(frame, "Rain").loc[1])
    assert page.call("case_report", row=1)["gaps"] == ["Cloudy"]
    assert (editor.evidence, len(editor.workspace.history.past)) == ({"Wet": "no"}, steps)
    assert "Row 2 of" in page.request("observe", name="Rain", state="yes")["error"]
    for row in (-1, 600):
        assert "from 1 to 600" in page.request("show_case", row=row)["error"]
    page.call("show_case", row=None)
    assert findings(page) == {"Wet": "no", "Cloudy": "yes"}
    assert page.posteriors == pytest.approx(before)


def test_a_case_follows_edits_and_gives_way_to_new_findings(frame):
    editor, page = opened(GRAPH, data=frame)
    page.call("show_case", row=0, target="Rain")
    page.call("add_edge", first="Cloudy", second="Rain")
    at = 2 * editor.model.variables.index("Rain")
    assert page.posteriors[at : at + 2] == pytest.approx(editor.model.predict(frame, "Rain").loc[0])
    editor.evidence = {"Wet": "no"}
    assert (findings(page), page.state["_answers"]["case"]) == ({"Wet": "no"}, None)
    page.call("show_case", row=0, target="Rain")
    page.call("delete", names=["Rain"], edges=[])
    assert findings(page) == {"Wet": "no"}


def test_typed_tables_name_impossible_rows_and_are_scored_as_they_are(frame):
    rows = frame.copy()
    rows.loc[7, ["Sprinkler", "Rain", "Wet"]] = "no", "no", "yes"
    truth = typed(pw.examples.sprinkler())
    editor, page = opened(truth, data=rows)
    editor.model = truth
    worst = finished(page, "surprising_cases")[0]
    assert (worst["row"], worst["logLikelihood"]) == (7, None)
    conflict = dict(page.call("case_report", row=7)["conflict"])
    assert conflict == {"Sprinkler": "no", "Rain": "no", "Wet": "yes"}
    result = finished(page, "validation", target="Cloudy")
    assert not result["isCrossValidated"]
    assert f"{pw.validate(truth, rows, 'Cloudy', impossible='gap').brier:.4f}" in result["html"]
    assert any("1 row is impossible" in remark for remark in result["remarks"])


def test_fitted_tables_are_not_scored_on_their_own_rows():
    noise = pd.DataFrame(np.random.default_rng(0).choice([*"abc"], (150, 4)), columns=[*"ABCT"])
    editor, page = opened("A -> T; B -> T; C -> T", data=noise, prior=0.5)
    result = finished(page, "validation", target="T")
    fair = pw.cross_validate(editor.model, noise, "T", 5, prior=0.5).accuracy
    flattered = pw.validate(editor.model, noise, "T").accuracy
    assert result["isCrossValidated"]
    assert flattered > fair + 0.1
    assert f"{fair:.4f}" in result["html"]


def test_a_searched_graph_is_searched_for_again_in_each_fold(frame):
    editor, page = opened(frame, prior=1)
    page.call("search")
    result = finished(page, "validation", target="Cloudy")
    assert "A search chose" in result["method"]
    assert f"{pw.cross_validate('learned', frame, 'Cloudy', 5).log_loss:.4f}" in result["html"]
    page.call("delete", names=[], edges=[list(edge) for edge in editor.model.edges])
    assert "A search chose" not in finished(page, "validation", target="Cloudy")["method"]


@pytest.mark.parametrize("search", [{"method": "tan", "target": "Sprinkler"}, {"max_parents": 1}])
def test_folds_repeat_the_search_that_was_run_under_the_present_names(frame, search):
    found = pw.learn_structure(frame, **search)
    editor, page = opened(found)
    expected = f"{pw.cross_validate(found, frame, 'Rain', 5).log_loss:.4f}"
    assert expected in finished(page, "validation", target="Rain")["html"]
    page.call("set_learning", score="loglik", method="hc", prior=1, max_parents=None)
    for first, second in editor.model.edges:
        page.call("pin_edge", first=first, second=second, on=True)
    page.call("rename_node", name="Sprinkler", new="Hose")
    page.call("rename_node", name="Rain", new="雨")
    page.call("rename_state", name="雨", state="yes", new="下雨")
    result = finished(page, "validation", target="雨")
    assert (expected in result["html"], result["remarks"]) == (True, [])
    assert "下雨" in result["html"]
    assert "Rain" not in result["html"]


def test_a_tree_whose_class_is_not_recorded_is_not_scored_as_another_graph(frame):
    _, page = opened(pw.learn_structure(frame, "tan", target="Wet").model, data=frame)
    assert "cannot repeat it" in page.request("validation", target="Rain")["error"]


@pytest.mark.parametrize("graph", ["Size -> Big", "learned"])
def test_each_fold_cuts_its_own_bins(graph):
    rng = np.random.default_rng(0)
    size = rng.normal(size=200)
    rows = pd.DataFrame({"Size": size, "Big": np.where(size + rng.normal(size=200) > 0, "y", "n")})
    rows["Id"] = [f"P{number}" for number in range(200)]
    _, page = opened(rows, prior=1)
    page.call("rename_node", name="Size", new="Mass")
    if graph == "learned":
        page.call("search")
    else:
        page.call("add_edge", first="Mass", second="Big")
    expected = pw.cross_validate(graph, rows, "Big", 5).log_loss
    assert f"{expected:.4f}" in finished(page, "validation", target="Big")["html"]
    assert page.call("case_report", row=7)["identifiers"] == [("Id", "P7")]


def test_a_case_outlasts_renames_and_their_undo(frame):
    _, page = opened(GRAPH, data=frame, evidence={"Wet": "no"})
    page.call("show_case", row=0, target="Rain")
    before = page.posteriors
    page.call("rename_node", name="Wet", new="Damp")
    page.call("rename_node", name="Rain", new="Wet")
    assert page.state["_answers"]["case"] == {"row": 0, "target": "Wet"}
    assert page.posteriors == pytest.approx(before)
    page.call("undo")
    assert page.state["_answers"]["case"] == {"row": 0, "target": "Rain"}


def test_a_kernel_without_threads_does_the_work_at_once(frame, monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    editor, page = opened(GRAPH, data=frame)
    monkeypatch.setattr(threading.Thread, "start", refuse)
    monkeypatch.setattr(background, "PAUSE_AFTER", 0)
    monkeypatch.setattr(background, "GIVE_UP_AFTER", 0)
    worst = page.call("surprising_cases")["result"][0]
    assert worst["row"] == pw.surprising_rows(editor.model, frame)[0].position


def test_work_that_nobody_asks_about_ends(monkeypatch):
    threads = []

    def endless():
        threads.append(threading.current_thread())
        with progress_bar("") as bar:
            while True:
                bar.update()

    monkeypatch.setattr(background, "PAUSE_AFTER", 0.05)
    monkeypatch.setattr(background, "GIVE_UP_AFTER", 0.1)
    job = background.Job(endless)
    while not threads:
        time.sleep(0.01)
    threads[0].join(60)
    assert (job.is_cancelled, threads[0].is_alive()) == (True, False)


def test_checks_follow_renames_bins_and_hidden_nodes():
    rng = np.random.default_rng(0)
    size = rng.normal(size=500)
    rows = pd.DataFrame({"Size": size, "Big": np.where(size + rng.normal(size=500) > 0, "y", "n")})
    editor, page = opened(rows, prior=1)
    page.call("rename_node", name="Size", new="<b>")
    (missing,) = finished(page, "graph_tests")["missing"]
    assert set(missing["pair"]) == {"<b>", "Big"}
    page.call("add_edge", first="<b>", second="Big")
    assert "&lt;b&gt;" in finished(page, "validation", target="<b>")["html"]
    assert page.call("edge_strengths")["edges"][0][:2] == ("<b>", "Big")
    editor.model = editor.model.with_variable("H").with_edge("H", "Big")
    assert "H is hidden" in page.request("validation", target="H")["error"]
    assert "H is hidden" in page.request("edge_strengths")["error"]
    assert finished(page, "validation", target="Big")["isCrossValidated"]
    assert finished(page, "graph_tests")["verdict"] == "undecided"
    assert finished(page, "surprising_cases")


def test_a_missing_edge_is_offered_only_where_it_makes_no_cycle(frame):
    editor, page = opened("Rain -> Cloudy -> Wet; Sprinkler", data=frame)
    missing = finished(page, "graph_tests")["missing"]
    assert [each["pair"] for each in missing] == [
        *pw.check_graph(editor.model, frame).missing_edges
    ]
    arrows = {frozenset(each["pair"]): each["arrows"] for each in missing}
    assert arrows[frozenset(["Rain", "Wet"])] == [("Rain", "Wet")]
    assert len(arrows[frozenset(["Sprinkler", "Wet"])]) == 2


def test_long_work_lets_edits_through_and_stops_when_it_is_out_of_date(frame, monkeypatch):
    release, begun, ended, check_graph = threading.Event(), [], [], checks.check_graph

    def held_up(model, rows, **options):
        begun.append(threading.current_thread())
        with progress_bar("", 1) as bar:
            release.wait(60)
            bar.update()
        ended.append(len(model.edges))
        return check_graph(model, rows, **options)

    monkeypatch.setattr(checks, "check_graph", held_up)
    editor, page = opened(GRAPH, data=frame)
    assert page.call("graph_tests")["result"] is None
    editor.evidence = {"Wet": "no"}
    page.call("auto_layout")
    assert page.call("graph_tests")["result"] is None
    page.call("add_edge", first="Cloudy", second="Rain")
    assert page.call("graph_tests")["result"] is None
    release.set()
    assert finished(page, "graph_tests")["missing"] == []
    begun[0].join()
    assert (len(begun), ended) == (2, [4])


def test_another_kind_of_model_ends_the_case_and_is_refused(frame):
    _, page = opened(GRAPH, data=frame)
    page.call("show_case", row=0)
    page.call("change_kind", kind="markov_net")
    assert findings(page) == {}
    for question in ("case_columns", "surprising_cases", "graph_tests", "edge_strengths"):
        assert "No Bayesian network is linked" in page.request(question)["error"]
