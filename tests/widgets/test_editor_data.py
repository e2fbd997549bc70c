"""The editor with data: whatever is edited, the tables are the counts of the right cells."""

import json

import numpy as np
import pandas as pd
import pytest

import pgm_widgets as pw
from pgm_widgets.document.document import Document
from pgm_widgets.workspace.data import refitting, scoring
from pgm_widgets.workspace.data.opening import with_data
from tests.support import shared
from tests.widgets.page import Page


@pytest.fixture
def frame():
    return pw.examples.asia().sample(2000, seed=1)


@pytest.fixture
def gappy():
    frame = pw.examples.sprinkler().sample(400, seed=2)
    return frame.mask(np.random.default_rng(0).random(frame.shape) < [0, 0, 0.3, 0.2])


def opened(*arguments, **options):
    editor = pw.Editor(*arguments, **options)
    return editor, Page(editor)


def assert_counted(model, frame, names=None):
    for name in names or model.variables:
        family = model.family(name)
        axes = [*family.parents, family.variable]
        counts = np.zeros(family.table.shape)
        np.add.at(counts, tuple([v.states.index(s) for s in frame[v.name]] for v in axes), 1)
        empty = counts.sum(-1) == 0
        counts[empty] = 1
        assert np.allclose(family.table, counts / counts.sum(-1, keepdims=True)), name
        assert np.array_equal(family.default_rows, empty), name


def assert_close(first, second, tolerance):
    for name in first.variables:
        assert np.allclose(first.cpt(name), second.cpt(name), atol=tolerance), name


def type_row(page, name, row, values):
    key = page.call("sheet", scope=[name])["key"]
    return page.request("edit_table", scope=[name], key=key, rows=[row], values=[values])


def test_a_file_opens_as_lone_nodes_and_an_edge_refits_in_one_step(frame, tmp_path):
    frame.to_csv(tmp_path / "rows.csv", index=False)
    editor, page = opened(data=tmp_path / "rows.csv")
    start = editor.model
    assert (start.variables, start.edges) == (tuple(frame), ())
    assert page.state["_options"]["panel"] == "data"
    assert page.state["_answers"]["undo"] is None
    page.call("add_edge", first="Smoker", second="Cancer")
    assert_counted(editor.model, frame)
    editor.undo()
    assert editor.model == start


@pytest.mark.parametrize("seed", range(4))
def test_random_edits_never_miscount(seed):
    rng = np.random.default_rng(seed)
    whole = pd.DataFrame(
        {n: rng.choice(list("abc")[: 2 + i % 2], 30) for i, n in enumerate("PQRST")}
    )
    editor, page = opened(data=whole)
    past, frame = [], whole

    def pick(options):
        return list(options)[rng.integers(len(options))]

    for turn in range(70):
        model, after = editor.model, frame
        name, other = pick(model.variables), pick(model.variables)
        state, fresh = pick(model.states(name)), f"new {turn}"
        kind = rng.integers(10)
        if kind == 0 and past:
            editor.undo()
            frame = past.pop()
            assert_counted(editor.model, frame)
            continue
        if kind == 1:
            edit, after = (
                ("rename_node", {"name": name, "new": fresh}),
                frame.rename(columns={name: fresh}),
            )
        elif kind == 2:
            edit = "rename_state", {"name": name, "state": state, "new": fresh}
            after = frame.replace({name: {state: fresh}})
        elif kind == 3:
            edit = "move_state", {"name": name, "state": state, "by": 1}
        elif kind == 4:
            edit = (
                pick(["add_state", "remove_state"]),
                {"name": name, "state": pick([fresh, state])},
            )
        elif kind == 5 and len(model.variables) > 3:
            edit = "delete", {"names": [name], "edges": []}
        elif kind == 6 and model.edges:
            edit = "reverse_edge", dict(zip(["first", "second"], pick(model.edges), strict=True))
        elif kind == 7:
            edit = "search", {}
        else:
            edit = "add_edge", {"first": name, "second": other}
        steps = len(editor.workspace.history.past)
        page.request(edit[0], **edit[1])
        if len(editor.workspace.history.past) > steps:
            past.append(frame)
            frame = after
        assert_counted(editor.model, frame)
        assert page.call("data_report")["kept"] == []
        expected = pw.Scorer(pw.read_table(frame).aligned(editor.model)).score(editor.model)
        assert page.call("graph_score")["score"] == pytest.approx(expected)


def test_states_with_equal_counts_keep_their_cells_when_moved():
    frame = pd.DataFrame({"A": list("xxyy"), "B": list("uuuv")})
    editor, page = opened(data=frame)
    page.call("move_state", name="A", state="x", by=1)
    page.call("add_edge", first="A", second="B")
    assert editor.model.query("B", given={"A": "x"})["u"] == 1


def test_a_state_that_rows_have_cannot_go(frame):
    editor, page = opened(data=frame)
    rows = (frame.Smoker == "yes").sum()
    assert f"in {rows:,} rows" in page.request("remove_state", name="Smoker", state="yes")["error"]
    assert editor.model.states("Smoker") == ("yes", "no")


def test_a_node_named_after_a_free_column_takes_its_bins():
    frame = pd.DataFrame({"Age": np.arange(60) * 1.5, "Old": np.arange(60) > 39})
    editor, page = opened(data=frame)
    age = editor.model.domain["Age"]
    page.call("delete", names=["Age"], edges=[])
    page.call("add_node", name="Node 1", x=0, y=0)
    assert page.call("data_report")["unreached"] == ["Node 1"]
    page.call("rename_node", name="Node 1", new="Age")
    assert editor.model.domain["Age"] == age
    page.call("delete", names=["Age"], edges=[])
    page.call("add_columns", columns=["Age"])
    page.call("add_edge", first="Age", second="Old")
    assert editor.model.query("Old", given={"Age": 80})["True"] == 1


def test_a_renamed_node_keeps_its_column_whatever_it_is_called(frame):
    editor, page = opened(data=frame)
    page.call("delete", names=["Asia"], edges=[])
    page.call("rename_node", name="Smoker", new="Asia")
    page.call("add_node", name="Smoker", x=0, y=0)
    page.call("add_edge", first="Asia", second="Cancer")
    assert_counted(editor.model, frame.assign(Asia=frame.Smoker), ["Asia", "Cancer"])
    assert page.call("data_report")["unreached"] == ["Smoker"]


def test_typed_numbers_stay_until_a_refit_is_asked_for(frame):
    editor, page = opened(data=frame)
    type_row(page, "Cancer", 0, [0.25, 0.75])
    reply = page.request("add_edge", first="Smoker", second="Cancer")
    assert "Typed numbers were kept for Cancer" in reply["notices"][0]
    page.call("rename_node", name="Cancer", new="C")
    page.call("search")
    assert (np.asarray(editor.model.cpt("C"))[..., 0] == 0.25).all()
    assert page.call("data_report")["kept"] == ["C"]
    page.call("refit_tables", names=["C"])
    assert_counted(editor.model, frame.rename(columns={"Cancer": "C"}))
    assert page.call("data_report")["replaced"] == ["C"]


def test_assigned_edges_refit_and_assigned_numbers_stay(frame):
    editor = pw.Editor(data=frame)
    editor.model = editor.model.with_edge("Smoker", "Cancer").with_cpt("Asia", [0.4, 0.6])
    assert_counted(editor.model, frame, ["Cancer"])
    assert editor.posteriors["Asia"]["yes"] == pytest.approx(0.4)


def test_a_model_is_fitted_and_undo_brings_its_numbers_back(frame):
    asia = pw.examples.asia()
    editor, page = opened(asia, data=frame, prior=2)
    assert_close(editor.model, pw.fit(asia, frame, 2).model, 1e-12)
    assert page.call("data_report")["replaced"] == list(asia.variables)
    editor.undo()
    page.call("set_comment", name="Asia", text="Ask")
    assert editor.model == asia


def test_a_reopened_file_tells_typed_tables_from_fitted_ones(frame, tmp_path):
    file = tmp_path / "work.pgm.json"
    first, page = opened(data=frame, file=file)
    page.call("set_learning", score="bic", method="hc", prior=1, max_parents=None)
    page.call("search")
    type_row(page, "XRay", 0, [0.25, 0.75])
    second, page = opened(data=frame, file=file)
    report = page.call("data_report")
    assert second.model == first.model
    assert (report["kept"], report["settings"]["prior"]) == (["XRay"], 1)
    assert not page.state["_storage"]["passedOver"]


@pytest.mark.parametrize("prior", [0, 1])
def test_results_open_as_they_are(frame, gappy, prior):
    for data, model in [(frame, pw.examples.asia()), (gappy, pw.examples.sprinkler())]:
        for result in (pw.fit(model, data, prior), pw.learn_structure(data, prior=prior)):
            editor, page = opened(result)
            report = page.call("data_report")
            assert editor.model == result.model
            assert (report["kept"], report["settings"]["prior"]) == ([], prior)
        judged = page.call("graph_score")
        assert judged["score"] == pytest.approx(result.score)
        assert judged["undetermined"] == list(result.undetermined)
        assert len(page.call("last_search")["moves"]) == len(result.moves)


def test_a_fit_brings_its_own_settings(frame, gappy):
    asia = pw.examples.asia()
    fitted = pw.fit(asia, frame, 0.3, keep="XRay")
    assert (fitted.prior, fitted.ess, fitted.keep) == (0.3, 0, ("XRay",))
    editor, page = opened(fitted)
    report = page.call("data_report")
    assert (report["kept"], report["settings"]["prior"]) == (["XRay"], 0.3)
    page.call("add_edge", first="Asia", second="Cancer")
    assert_close(editor.model, pw.fit(editor.model, frame, 0.3, keep="XRay").model, 1e-12)
    assert editor.model.cpt("XRay") == asia.cpt("XRay")
    unfinished = pw.fit(pw.examples.sprinkler(), gappy, keep="Rain", max_iterations=1)
    for result, kept in [
        (unfinished, ["Rain"]),
        (pw.fit(asia, frame, {"Smoker": [5, 1]}), ["Smoker"]),
        (pw.fit(asia, frame, ess=4), list(asia.variables)),
        (pw.fit(asia, frame.drop(columns="XRay")), []),
    ]:
        editor, page = opened(result)
        report = page.call("data_report")
        assert (report["kept"], report["converged"]) == (kept, result.converged)
        page.call("add_node", name="Note", x=0, y=0)
        assert editor.model.without_variable("Note") == result.model


def test_a_search_brings_its_constraints(frame):
    learned = pw.learn_structure(
        frame, required="Asia -> Smoker", forbidden="Smoker -- Bronchitis", max_parents=1
    )
    editor, page = opened(learned)
    report = page.call("data_report")
    assert (report["pinned"], report["settings"]["max_parents"]) == ([("Asia", "Smoker")], 1)
    assert list(map(set, report["banned"])) == [{"Smoker", "Bronchitis"}]
    assert page.call("graph_score")["undetermined"] == list(learned.undetermined)
    page.call("search")
    assert editor.model.parents("Smoker") == ("Asia",)
    assert {"Smoker", "Bronchitis"} not in map(set, editor.model.edges)
    assert max(len(editor.model.parents(name)) for name in frame) == 1


def test_gaps_are_fitted_by_em(gappy):
    editor, page = opened(data=gappy)
    for first, second in pw.examples.sprinkler().edges:
        page.call("add_edge", first=first, second=second)
        assert_close(editor.model, pw.fit(editor.model, gappy).model, 1e-3)
    type_row(page, "Rain", 0, [0.3, 0.7])
    assert_close(editor.model, pw.fit(editor.model, gappy, keep=["Rain"]).model, 1e-3)
    assert "would be impossible" in type_row(page, "Rain", 0, [0, 1])["error"]


def test_a_number_typed_where_gappy_data_are_silent_survives_reopening(tmp_path):
    frame = pd.DataFrame({"A": list("xxxyy"), "B": ["u", "v", "u", None, None], "C": list("ppqpq")})
    options = {"data": frame, "file": tmp_path / "work.pgm.json"}
    _, page = opened("A -> B; B -> C", **options)
    type_row(page, "B", 1, [0.1, 0.9])
    editor, page = opened(**options)
    page.call("delete", names=[], edges=[["B", "C"]])
    assert editor.model.query("B", given={"A": "y"})["u"] == pytest.approx(0.1)


def test_a_lifted_pin_no_longer_settles_its_edge(frame):
    editor, page = opened(data=frame[["Smoker", "Bronchitis", "Cancer"]])
    page.call("add_edge", first="Smoker", second="Cancer")
    page.call("pin_edge", first="Smoker", second="Cancer", on=True)
    page.call("search")
    page.call("pin_edge", first="Smoker", second="Cancer", on=False)
    assert set(page.call("graph_score")["undetermined"]) == set(editor.model.edges)


def test_em_that_runs_out_of_time_says_so_and_can_go_on(gappy, monkeypatch):
    editor, page = opened(data=gappy)
    monkeypatch.setattr(refitting, "EM_SECONDS", 0)
    assert "not converged" in page.request("add_edge", first="Rain", second="Wet")["notices"][0]
    for _ in range(200):
        if page.call("data_report")["converged"]:
            break
        page.call("continue_fitting")
    assert page.call("data_report")["kept"] == []
    assert_close(editor.model, pw.fit(editor.model, gappy).model, 1e-3)


def test_a_hidden_cause_is_fitted_but_not_scored(monkeypatch):
    monkeypatch.setattr(refitting, "EM_SECONDS", 30)
    rows = [[0.9, 0.1], [0.2, 0.8]]
    truth = pw.BayesNet("H -> A; H -> B; H -> C", cpts=dict.fromkeys("ABC", rows))
    frame = truth.sample(1000, seed=0).drop(columns="H")
    editor, page = opened(data=frame)
    page.call("add_node", name="H", x=0, y=0)
    for name in "ABC":
        page.call("add_edge", first="H", second=name)
    joint = frame.value_counts(normalize=True)["yes", "yes", "yes"]
    assert np.asarray(editor.model.query(list("ABC")))[0, 0, 0] == pytest.approx(joint, abs=2e-3)
    assert "H is hidden" in page.request("graph_score")["error"]
    page.call("delete", names=["H"], edges=[])
    assert_counted(editor.model, frame)


def test_a_suggestion_gains_what_it_promised(frame):
    _, page = opened(data=frame)
    for score in ("bic", "bdeu"):
        page.call("set_learning", score=score, method="hc", prior=0, max_parents=None)
        move = page.call("graph_score")["moves"][0]
        page.call("add_edge", first=move["added"][0][0], second=move["added"][0][1])
        judged = page.call("graph_score")
        assert (judged["change"], judged["score"]) == pytest.approx((move["gain"], move["score"]))


def test_search_obeys_pins_and_bans_and_can_be_retraced(frame):
    editor, page = opened(data=frame)
    page.call("search")
    learned = pw.learn_structure(frame)
    assert set(editor.model.edges) == set(learned.edges)
    page.call("go_back_in_search", moves=2)
    assert set(editor.model.edges) == set(learned.edges_after(2))
    page.call("add_edge", first="XRay", second="Asia")
    page.call("pin_edge", first="XRay", second="Asia", on=True)
    page.call("ban_edge", first="Either", second="Cancer", on=True)
    page.call("rename_node", name="Asia", new="亚洲")
    page.call("search")
    assert ("XRay", "亚洲") in editor.model.edges
    assert {"Either", "Cancer"} not in map(set, editor.model.edges)
    assert ("XRay", "亚洲") not in page.call("graph_score")["undetermined"]
    page.call("delete", names=[], edges=[["XRay", "亚洲"]])
    assert page.call("data_report")["pinned"] == []


def test_search_leaves_cards_where_the_user_put_them(frame):
    editor, page = opened(data=frame)
    page.call("move", positions={"Asia": [2000, 2000]})
    places = editor.model.notes.positions
    page.call("search")
    assert editor.model.notes.positions == places


def test_the_bootstrap_trusts_strong_edges_only(frame, monkeypatch):
    monkeypatch.setattr(scoring, "RESAMPLES", 12)
    _, page = opened(data=frame)
    while (found := page.call("edge_confidence", more=True))["done"] < 12:
        pass
    shares = {frozenset(edge[:2]): edge[2] for edge in found["edges"]}
    assert len(shares) == len(found["edges"])
    assert shares[frozenset(["Bronchitis", "Dyspnoea"])] == 1
    assert shares.get(frozenset(["Asia", "Smoker"]), 0) < 0.5


def test_graph_text_takes_the_states_of_the_data_before_evidence_is_checked():
    frame = pd.DataFrame({"A": list("xxyy"), "B": list("uvvv")})
    editor = pw.Editor("A -> B", data=frame, evidence={"A": "x"})
    assert editor.posteriors["B"]["u"] == 0.5


def test_weights_count():
    table = pw.read_table(pd.DataFrame({"A": ["x", "y"], "n": [3, 1]}), weights="n")
    assert pw.Editor(data=table).posteriors["A"]["x"] == 0.75


def test_an_emptied_canvas_and_another_kind_of_model_leave_the_link_usable(frame):
    editor, page = opened(data=frame)
    page.call("change_kind", kind="markov_net")
    assert "No Bayesian network" in page.request("data_report")["error"]
    editor.undo()
    page.call("delete", names=list(frame), edges=[])
    assert "nothing to score" in page.request("graph_score")["error"]
    page.call("add_columns", columns=["Smoker"])
    assert_counted(editor.model, frame)


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("Smokr -> Cancer", {}, "no column 'Smokr'"),
        (pw.BayesNet("Smoker", {"Smoker": ["a", "b"]}), {}, "has no state"),
        (pw.MarkovNet({("Smoker", "Cancer"): [[1, 2], [2, 1]]}), {}, "Use pw.fit"),
        (None, {"prior": -1}, "prior"),
    ],
)
def test_what_does_not_fit_is_refused(frame, model, options, message):
    with pytest.raises(pw.PGMError, match=message):
        pw.Editor(model, data=frame, **options)


@pytest.mark.parametrize("name", ["watermelon_3.0.csv", "house_votes_84.csv", "sachs_discrete.tsv"])
def test_public_tables_can_be_searched(name):
    path = shared(f"data/{name}")
    editor, page = opened(data=path)
    page.call("search")
    assert set(editor.model.edges) == set(pw.learn_structure(path).edges)
    assert page.call("data_report")["kept"] == []


def decided(frame, **options):
    """An editor in which every kind of decision was made, and then names were changed."""
    editor, page = opened(data=frame, **options)
    page.call("set_learning", score="bdeu", method="tabu", prior=0.5, max_parents=2)
    page.call("add_edge", first="XRay", second="Asia")
    page.call("pin_edge", first="XRay", second="Asia", on=True)
    page.call("ban_edge", first="Either", second="Cancer", on=True)
    page.call("rename_node", name="Cancer", new="肺癌")
    page.call("rename_state", name="肺癌", state="yes", new="是")
    type_row(page, "Smoker", 0, [0.25, 0.75])
    return editor, page


@pytest.mark.parametrize("way", ["file", "restore", "open", "restore, then open data"])
def test_every_decision_comes_back(frame, way, tmp_path):
    options = {"file": tmp_path / "work.pgm.json"} if way == "file" else {}
    first, page = decided(frame, **options)
    expected = page.call("data_report") | {"replaced": []}
    saved = page.call("export", format="native")["data"]
    assert len(saved) < 5000
    second, page = opened(data=None if "data" in way else frame, **options)
    if way == "open":
        page.call("open_file", filename="work.pgm.json", data=saved)
    elif way != "file":
        page.call("restore", entry=page.call("earlier_work")[0]["id"])
    if "data" in way:
        assert page.state["_data"] == {"name": "", "rows": None}
        page.call("open_data", filename="rows", data=frame.to_csv(index=False).encode())
        expected["name"] = "rows"
    report = page.call("data_report")
    assert report | {"columns": None} == expected | {"columns": None}
    assert (report["banned"], report["kept"]) == ([("肺癌", "Either")], ["Smoker"])
    assert second.model == first.model
    page.call("search")
    assert ("XRay", "Asia") in second.model.edges
    assert {"Either", "肺癌"} not in map(set, second.model.edges)
    cancer = (frame.Cancer == "yes").mean()
    assert second.model.do({"Smoker": pw.Target([0.5, 0.5])}).query("肺癌")["是"] == pytest.approx(
        cancer, abs=0.02
    )


def test_a_pasted_copy_leaves_the_column_to_its_original(frame):
    editor, page = decided(frame)
    page.call("paste", text=page.call("copy_nodes", names=["肺癌"]), x=0, y=0)
    assert editor.model.hidden == ("肺癌 2",)
    assert page.call("data_report")["columns"][3]["node"] == "肺癌"
    assert b"Smoker" in page.call("export", format="hugin")["data"]


def test_renames_from_python_keep_their_cells(frame):
    editor = pw.Editor(data=frame)
    swapped = {"yes": "no", "no": "yes"}
    model = editor.model.renamed("Cancer", "C").with_states("C", ["yes", "no"], swapped)
    editor.model = model.with_edge("Smoker", "C")
    assert_counted(editor.model, frame.assign(C=frame.Cancer.map(swapped)))


def test_a_new_state_does_not_take_the_rows_of_its_renamed_namesake(frame):
    editor, page = opened(data=frame)
    page.call("rename_state", name="Smoker", state="yes", new="daily")
    page.call("add_state", name="Smoker", state="yes")
    page.call("rename_state", name="Smoker", state="yes", new="rarely")
    assert list(editor.posteriors["Smoker"]) == pytest.approx(
        [(frame.Smoker == "yes").mean(), (frame.Smoker == "no").mean(), 0]
    )


def test_bins_keep_their_rows_when_renamed_and_moved():
    editor, page = opened(
        data=pd.DataFrame({"Age": np.arange(60) * 1.5, "Old": np.arange(60) > 39})
    )
    oldest = editor.model.states("Age")[-1]
    page.call("rename_state", name="Age", state=oldest, new="old")
    page.call("move_state", name="Age", state="old", by=-2)
    page.call("add_edge", first="Age", second="Old")
    assert editor.model.query("Old", given={"Age": "old"})["True"] == 1


def test_taking_up_a_replayed_graph_obeys_later_pins_and_bans(frame):
    editor, page = opened(data=frame)
    page.call("search")
    moves = page.call("last_search")["moves"]
    a, b = moves[0]["added"][0]
    pin = next(edge for edge in editor.model.edges if set(edge) != {a, b})
    page.call("ban_edge", first=a, second=b, on=True)
    page.call("pin_edge", first=pin[0], second=pin[1], on=True)
    assert "changed to obey" in page.request("go_back_in_search", moves=1)["notices"][0]
    report = page.call("data_report")
    assert editor.model.edges == (pin,)
    assert (report["pinned"], list(map(set, report["banned"]))) == ([pin], [{a, b}])
    page.call("add_edge", first=a, second=b)
    assert editor.workspace.document.losses == (f"This lifted the ban on {a} → {b}.",)


def test_a_bootstrap_outlives_a_change_of_score(frame, monkeypatch):
    monkeypatch.setattr(scoring, "RESAMPLES", 1)
    _, page = opened(data=frame)
    found = page.call("edge_confidence", more=True)
    for score, done in [("aic", 0), ("bic", 1)]:
        page.call("set_learning", score=score, method="order", prior=0, max_parents=None)
        assert page.call("edge_confidence", more=False)["done"] == done
    assert page.call("edge_confidence", more=False) == found


def test_tiers_and_one_way_bans_hold_in_the_editor(frame):
    tiers = ["Dyspnoea", ["Bronchitis", "Either"]]
    editor, page = opened(pw.learn_structure(frame, tiers=tiers, forbidden="Either -> XRay"))
    page.call("delete", names=[], edges=list(map(list, editor.model.edges)))
    page.call("search")
    barred = {("Bronchitis", "Dyspnoea"), ("Either", "Dyspnoea"), ("Either", "XRay")}
    assert ("Dyspnoea", "Bronchitis") in set(editor.model.edges) - barred
    assert barred.isdisjoint(editor.model.edges)
    assert page.call("data_report")["oneWay"] == [("Either", "XRay")]
    page.call("lift_tiers")
    assert page.call("data_report")["tiers"] == []


def test_a_parent_limit_keeps_the_strongest_parents():
    _, page = opened(shared("data/house_votes_84.csv"))
    page.call("search")
    page.call("set_learning", score="bic", method="hc", prior=0, max_parents=1)
    page.call("search")
    assert page.call("graph_score")["score"] > -3366


def test_a_table_of_a_first_version_file_stays_as_typed_until_refitted(frame, tmp_path):
    model, file = pw.fit("Smoker -> Cancer", frame).model, tmp_path / "old.pgm.json"
    nodes = [{k: v for k, v in f.to_dict().items() if k != "fitted"} for f in model.families]
    head = {"format": "pgm-widgets", "version": 1, "kind": "bayes_net"}
    file.write_text(json.dumps(head | {"model": {"nodes": nodes}}))
    editor, page = opened(data=frame.iloc[:500], file=file)
    assert editor.model == model
    kept = page.call("data_report")["kept"]
    assert kept == ["Smoker", "Cancer"]
    page.call("refit_tables", names=kept)
    assert_counted(editor.model, frame.iloc[:500])


def test_a_number_typed_just_as_it_was_fitted_stays_typed(frame, tmp_path):
    options = {"data": frame, "file": tmp_path / "work.pgm.json"}
    editor, _ = opened(**options)
    editor.model = editor.model.with_cpt("Cancer", editor.model.cpt("Cancer"))
    assert opened(**options)[1].call("data_report")["kept"] == ["Cancer"]


def test_fitted_tables_follow_new_rows_and_stay_exact_on_the_same(gappy, tmp_path):
    file = tmp_path / "work.pgm.json"
    gappy = gappy.assign(Cloudy=gappy.Sprinkler)  # An observed parent that is far from even.
    first, page = opened("Cloudy -> Rain -> Wet", data=gappy, file=file)
    page.call("rename_node", name="Rain", new="R")
    assert first.model == opened("Cloudy -> Rain -> Wet", data=gappy)[0].model.renamed("Rain", "R")
    assert pw.Editor(data=gappy, file=file).model == first.model
    editor, page = opened(data=gappy.iloc[:100], file=file)
    expected = pw.fit(first.model.renamed("R", "Rain"), gappy.iloc[:100]).model
    assert_close(editor.model, expected.renamed("Rain", "R"), 1e-3)
    assert page.call("data_report")["replaced"] == ["Cloudy", "R", "Wet"]
    editor.undo()
    assert editor.model == first.model


def test_a_hidden_cause_with_no_effect_keeps_its_numbers_when_reopened(tmp_path):
    options = {"data": {"A": list("xxxy"), "B": list("uuuu")}, "file": tmp_path / "w.pgm.json"}
    first, page = opened("H -> A; H -> B", **options)
    before = first.model
    page.call("rename_node", name="H", new="Cause")
    assert pw.Editor(**options).model == before.renamed("H", "Cause")


def test_a_node_with_no_column_is_hidden_until_it_gets_one(frame):
    editor, page = opened("Smoker -> Cancer", data=frame)
    page.call("add_node", name="U", x=0, y=0)
    page.call("add_edge", first="U", second="Smoker")
    page.call("add_edge", first="U", second="Cancer")
    assert editor.model.hidden == ("U",)
    with pytest.raises(pw.PGMError, match="U"):
        pw.adjusted_effect(editor.model, "Smoker", "Cancer")
    assert "no column" in page.request("set_roles", name="U", roles=[])["error"]
    page.call("rename_node", name="U", new="Bronchitis")
    assert editor.model.hidden == ()
    assert_counted(editor.model, frame)


def test_a_node_that_the_user_hides_counts_no_cells(frame):
    editor, page = opened("Smoker -> Cancer", data=frame, hidden="Smoker")
    assert (editor.model.hidden, page.call("data_report")["hidden"]) == (("Smoker",), ["Smoker"])
    page.call("set_roles", name="Smoker", roles=[])
    assert_counted(editor.model, frame)
    assert pw.Editor("U -> Cancer", data=frame.assign(U=None)).model.hidden == ("U",)


def test_the_panel_says_what_the_reader_changed_and_what_gaps_leave_open():
    table = {"A": [*"aaab", *["n/a"] * 4], "B": [*[None] * 4, *"xxxy"]}
    _, page = opened("A -> B", data=table)
    report = page.call("data_report")
    assert ("'n/a'" in report["changes"][0], report["inferred"]) == (True, ["B"])
    assert "A and B" in page.call("graph_score")["remarks"][0]


@pytest.mark.parametrize("way", ["frame", "dataset", "path", "csv", "xlsx", "txt", "menu"])
def test_every_way_in_opens_a_table_as_data(frame, way, tmp_path):
    path = tmp_path / f"rows.{way if way in ('xlsx', 'txt') else 'csv'}"
    frame.to_excel(path, index=False) if way == "xlsx" else frame.to_csv(path, index=False)
    given = {"frame": frame, "dataset": pw.read_table(frame), "path": str(path)}
    editor, page = opened(given.get(way))
    if way not in given:
        assert page.state["_data"] is None
        edit = "open_data" if way == "menu" else "open_file"
        page.call(edit, filename=path.name, data=path.read_bytes())
    assert page.state["_data"]["rows"]
    assert (editor.model.variables, editor.model.edges) == (tuple(frame), ())
    page.call("add_edge", first="Smoker", second="Cancer")
    assert_counted(editor.model, frame)


def test_data_dropped_on_a_drawing_fill_its_blanks_and_leave_the_rest():
    drawn = pw.BayesNet("Smoker -> Cancer; Diet -> Cancer; Note", cpts={"Smoker": [0.4, 0.6]})
    editor, page = opened(drawn, evidence={"Cancer": "yes"})
    places = editor.model.notes.positions
    rows = "smoker,Cancer,Diet,Age\n" + "yes,yes,rich,old\nyes,no,rich,young\nno,no,plain,old\n"
    page.call("open_file", filename="rows.csv", data=rows.encode())
    model, report = editor.model, page.call("data_report")
    assert (model.edges, model.notes.positions) == (drawn.edges, places)
    assert (model.cpt("Smoker")["yes"], model.cpt("Diet")["rich"]) == (0.4, 2 / 3)
    assert (editor.evidence, report["kept"]) == ({"Cancer": "yes"}, ["Smoker"])
    assert [column["name"] for column in report["columns"] if not column["node"]] == ["Age"]
    editor.undo()
    assert (editor.model, editor.model.hidden, page.state["_data"]) == (drawn, (), None)


def test_unrelated_data_and_networks_leave_each_other_alone(frame):
    sprinkler = pw.examples.sprinkler()
    editor, page = opened(sprinkler)
    saved = page.call("export", format="bif")["data"]
    page.call("open_file", filename="rows.csv", data=frame.to_csv(index=False).encode())
    assert (editor.model, editor.model.hidden) == (sprinkler, ())
    page.call("open_file", filename="lawn.txt", data=saved)
    assert (editor.model, page.state["_data"]) == (sprinkler, None)
    assert "The data were closed" in editor.workspace.document.losses[0]


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("rows.xlsx", b"Rain,Wet\nyes,no\n", "rows.xlsx"),
        ("rows.csv", b"Rain,Wet\nheavy,no\nlight,yes\n", "no state 'heavy'"),
    ],
)
def test_a_refused_table_gives_its_reason_and_changes_nothing(name, content, reason):
    editor, page = opened(pw.examples.sprinkler())
    assert reason in page.request("open_file", filename=name, data=content)["error"]
    assert (editor.model, page.state["_data"]) == (pw.examples.sprinkler(), None)


@pytest.mark.parametrize(
    "entry", [{"score": "best"}, {"pinned": ["abc"]}, {"prior": "1"}, {"x": 1}]
)
def test_bad_settings_in_a_file_are_refused(frame, entry):
    _, page = opened(data=frame)
    saved = json.loads(page.call("export", format="native")["data"])
    saved["learning"] |= entry
    reply = page.request("open_file", filename="w.pgm.json", data=json.dumps(saved).encode())
    assert reply["error"].startswith("Cannot read w.pgm.json")


def test_a_refused_table_says_how_to_go_on(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "Jo's 问卷.csv").write_text("A,B\nx,u\n-,v\ny,u\n")
    with pytest.raises(pw.PGMError, match="correct the file in a spreadsheet") as refusal:
        with_data(Document(pw.BayesNet()), path.name, path.read_bytes())
    cell = str(refusal.value).rpartition(": ")[2]
    assert "gaps=['-']" in str(refusal.value)
    assert eval(cell.replace("))", ", gaps=['-']))")).model.states("A") == ("x", "y")


def test_rules_follow_a_node_to_a_column_of_another_name(frame):
    rules = {"required": "Smoker -> Cancer", "forbidden": "Cancer -- Either"}
    editor, page = opened(pw.learn_structure(frame, tiers=["XRay", "Either"], **rules))
    before = page.call("data_report")
    lower = frame.rename(columns=str.lower).to_csv(index=False)
    page.call("open_data", filename="lower.csv", data=lower.encode())
    after = page.call("data_report")
    for key in ("pinned", "banned", "tiers"):
        assert after[key] == before[key] != []
    page.call("search")
    assert {"Cancer", "Either"} not in map(set, editor.model.edges)


def test_saved_work_given_as_the_model_keeps_its_typed_tables(frame, tmp_path):
    editor, page = opened("Smoker -> Cancer", data=frame)
    type_row(page, "Smoker", 0, [0.125, 0.875])
    editor.save(path := tmp_path / "work.pgm.json")
    again = pw.Editor(path, data=frame[:900]).model
    assert list(again.cpt("Smoker").values) == [0.125, 0.875]
    assert_counted(again, frame[:900], ["Cancer"])
