"""The editor from Python, and its protocol."""

import gc
import threading
import tracemalloc
import weakref

import numpy as np
import pytest

import pgm_widgets as pw
from pgm_widgets.workspace import history, operations, workspace
from pgm_widgets.workspace.built import STATIC
from tests.widgets.page import Page


@pytest.fixture
def editor():
    return pw.Editor(pw.examples.sprinkler(), evidence={"Wet": "yes"}, source="Sprinkler")


def test_observers_see_a_whole_edit_once(editor):
    seen = []
    editor.observe(lambda _: seen.append(editor.posteriors["Rain"]["yes"]), "evidence")
    editor.evidence = {"Wet": "yes", "Sprinkler": "no"}
    editor.evidence = dict(editor.evidence)
    assert seen == [1.0]
    editor.undo()
    assert seen[1:] == [pytest.approx(0.7079, abs=5e-5)]


@pytest.mark.parametrize(
    ("trait", "value", "message"),
    [
        ("evidence", {"Rian": "yes"}, "Did you mean 'Rain'"),
        ("evidence", {"Rain": [0.8, 0.2]}, "Likelihood.*Target"),
        ("evidence", ["Rain"], "maps variables to findings"),
        ("source", "Clody", "Did you mean 'Cloudy'"),
        ("model", 3, "int"),
        ("actions", {"Rain": pw.Target([0.5, 0.5])}, "one of its states"),
        ("scenarios", {"dry": {"Wet": "never"}}, "Wet has no state"),
    ],
)
def test_a_refused_assignment_changes_nothing(editor, trait, value, message):
    before = editor.workspace.document
    with pytest.raises(pw.PGMError, match=message):
        setattr(editor, trait, value)
    assert editor.workspace.document is before
    assert (editor.evidence, editor.source) == ({"Wet": "yes"}, "Sprinkler")


def test_changing_the_evidence_in_place_is_refused(editor):
    with pytest.raises(pw.PGMError, match="Assign a new dict"):
        editor.evidence["Rain"] = "yes"
    editor.evidence |= {"Rain": "yes"}
    assert editor.posteriors["Sprinkler"]["yes"] == pytest.approx(0.1945, abs=5e-5)


def test_findings_and_layout_follow_a_changed_model(editor):
    page, positions = Page(editor), editor.model.notes.positions
    editor.scenarios = {"soft": {"Rain": pw.Likelihood([0.8, 0.2])}}
    page.call("rename_node", name="Rain", new="雨")
    page.call("move_state", name="雨", state="no", by=-1)
    page.call("rename_state", name="Wet", state="yes", new="湿")
    assert editor.evidence == {"Wet": "湿"}
    assert editor.scenarios == {"soft": {"雨": pw.Likelihood([0.2, 0.8])}}
    page.call("delete", names=["Sprinkler"], edges=[])
    assert editor.source is None
    editor.model = pw.examples.sprinkler().without_variable("Sprinkler")
    assert editor.evidence == {}
    assert editor.model.notes.positions["Wet"] == positions["Wet"]


def test_a_finding_resends_neither_graph_nor_tables(editor):
    page = Page(editor)
    page.call("set_probability", name="Rain", values=[0.3, 0.7])
    assert set().union(*page.updates) == {"_answers", "_storage", "_serial"}
    assert editor.posteriors["Rain"]["yes"] == pytest.approx(0.3, abs=1e-12)


@pytest.mark.parametrize(
    "message",
    [
        None,
        "observe",
        {"operation": "undo"},
        {"client": "c", "id": 1, "operation": "close"},
        {"client": "c", "id": 1, "operation": "observe", "arguments": ["Rain", "yes"]},
        {"client": "c", "id": 1, "operation": "observe", "arguments": {"name": "Rain"}},
        {"client": "c", "id": 1, "operation": "retract", "arguments": {"names": "Wet"}},
        {"client": "c", "id": 1, "operation": "move", "arguments": {"positions": {"Wet": [1]}}},
        {
            "client": "c",
            "id": 1,
            "operation": "move",
            "arguments": {"positions": {"Wet": ["nan", 1]}},
        },
        {"client": "c", "id": 1, "operation": "restore", "arguments": {"entry": "../../secret"}},
        {"client": "c", "id": 1, "operation": "export", "arguments": {"format": "../out.bif"}},
        {"client": "c", "id": 1, "operation": "open_file", "arguments": {"filename": "a.bif"}},
        {"client": "c", "id": 1, "operation": "undo", "binary": ["data"]},
    ],
)
def test_a_malformed_message_gets_an_error_and_changes_nothing(editor, message):
    before = editor.workspace.document
    assert Page(editor).post(message)["error"]
    assert editor.workspace.document is before


def test_late_messages_and_trait_writes_are_refused(editor):
    page = Page(editor)
    key = page.call("sheet", scope=["Wet"])["key"]
    page.call("delete", names=["Rain"], edges=[])
    late = page.request("edit_table", scope=["Wet"], key=key, rows=[1], values=[[0.5, 0.5]])
    assert "changed shape" in late["error"]
    assert (
        "out of order" in page.post({"client": page.client, "id": 2, "operation": "undo"})["error"]
    )
    answers = editor._answers
    editor.set_state({"_answers": None, "evidence": {}})
    assert (editor._answers, editor.evidence) == (answers, {"Wet": "yes"})


def test_an_uploaded_name_is_never_a_path(editor, tmp_path):
    pw.save(pw.examples.asia(), tmp_path / "asia.bif")
    reply = Page(editor).request("open_file", filename=str(tmp_path / "asia.bif"), data=b"")
    assert "empty" in reply["error"]


def test_an_interrupt_leaves_the_editor_usable(editor, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(workspace, "compute", interrupted)
        with pytest.raises(KeyboardInterrupt):
            editor.evidence = {}
        assert Page(editor).request("retract")["error"]
    assert editor.evidence == {"Wet": "yes"}
    assert not editor.workspace.undo()
    editor.evidence = {}
    assert editor.posteriors["Rain"]["yes"] == pytest.approx(0.5)


def test_two_threads_commit_one_at_a_time(editor):
    def add(prefix):
        for number in range(15):
            editor.workspace.edit("add_node", name=f"{prefix}{number}", x=0, y=0)

    threads = [threading.Thread(target=add, args=(prefix,)) for prefix in "ab"]
    for step in ("start", "join"):
        for thread in threads:
            getattr(thread, step)()
    assert len(editor.model.variables) == len(editor.posteriors) == 34


def test_a_basis_gives_the_kernels_posteriors(editor):
    basis = Page(editor).call("node_basis", name="Wet", dragging=False)
    weights = np.array([0.3, 0.9]) * np.exp(np.frombuffer(basis["logTotals"]))
    mean = weights @ np.frombuffer(basis["posteriors"]).reshape(2, -1) / weights.sum()
    editor.evidence = {"Wet": pw.Likelihood([0.3, 0.9])}
    assert mean == pytest.approx(editor.posteriors.flat, abs=1e-14)
    editor.evidence = {"Rain": pw.Target([0.3, 0.7])}
    assert Page(editor).call("node_basis", name="Wet", dragging=True) is None


def test_a_table_that_is_a_noisy_or_becomes_that_rule():
    model = pw.BayesNet("A -> C; B -> C", cpts={"C": pw.NoisyOr([0.8, 0.5], leak=0.1)})
    editor = pw.Editor(model.with_cpt("C", model.cpt("C").values))
    Page(editor).call("set_form", name="C", form="noisy")
    assert editor.model.family("C").rule.effects["A"][0] == pytest.approx([0.8, 0.2])
    assert editor.model.cpt("C")["yes", "yes", "yes"] == pytest.approx(0.91)


def test_memory_stays_flat_over_many_moves(editor, monkeypatch):
    monkeypatch.setattr(editor.workspace.storage, "save", lambda *_, **__: None)

    def move(count):
        for step in range(count):
            editor.evidence = {"Wet": pw.Likelihood([1, step + 1])}
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        full = move(history.MAX_STEPS + 100)
        assert move(2000) - full < 50_000
    finally:
        tracemalloc.stop()


def test_large_tables_shorten_the_history(monkeypatch):
    monkeypatch.setattr(history, "MAX_CELLS", 5000)
    editor = pw.Editor(pw.BayesNet([(f"P{n}", "C") for n in range(9)]))
    for step in range(1, 9):
        editor.model = editor.model.with_cpt("C", [[step / 10, 1 - step / 10]] * 512)
    assert len(editor.workspace.history.past) == 2


def test_a_closed_editor_is_freed():
    from ipywidgets import Widget

    before = len(Widget.widgets)
    editor = pw.Editor(pw.examples.asia())
    editor.evidence = {"XRay": "yes"}
    references = [weakref.ref(editor), weakref.ref(editor.workspace)]
    editor.close()
    del editor
    gc.collect()
    assert [reference() for reference in references] == [None, None]
    assert len(Widget.widgets) == before


def test_the_bundle_is_small():
    """The side panels are not counted: they are fetched when one is first opened."""
    assert sum((STATIC / f"editor.{kind}").stat().st_size for kind in ("js", "css")) <= 250_000


def test_a_scenario_never_drops_an_intervention_silently(editor):
    editor.actions = {"Rain": "yes"}
    assert "do(Rain)" in Page(editor).request("save_scenario", name="storm")["error"]


def test_an_unfilled_node_stays_marked_when_made_deterministic():
    editor = pw.Editor(pw.BayesNet("A -> B"))
    page = Page(editor)
    page.call("set_form", name="B", form="deterministic")
    key = page.call("sheet", scope=["B"])["key"]
    page.call("edit_table", scope=["B"], key=key, rows=[1], values=[[0, 1]])
    saved = pw.BayesNet.from_dict(editor.model.to_dict()).family("B")
    assert (saved.rule.outcomes, saved.default_rows.tolist()) == (["yes", "no"], [True, False])


def test_every_edit_has_a_label_for_undo():
    assert set(operations.UNDO_LABELS) == set(operations.EDITS)
