"""Whatever replaces a document or a file sets the old one aside, where the user can find it."""

import json
import multiprocessing
import os
import random
import signal
import warnings
from collections import defaultdict
from itertools import count
from pathlib import PurePosixPath
from types import SimpleNamespace
from unittest.mock import patch

import pytest

import pgm_widgets as pw
from pgm_widgets.io.serialization import write_bytes
from pgm_widgets.workspace.storage import recovery
from pgm_widgets.workspace.storage.copies import Copies
from pgm_widgets.workspace.storage.storage import SaveWarning
from tests.widgets.page import Page

ASIA = write_bytes(pw.Document(pw.examples.asia()), "bif")
TABLE = b"Smokes,Coughs\nyes,yes\nno,no\n"


@pytest.fixture(params=[False, True], ids=["no file", "file"])
def file(request, tmp_path):
    return tmp_path / "mine.pgm.json" if request.param else None


@pytest.fixture
def run_cell(monkeypatch, tmp_path):
    """Makes what follows look like a run of a cell in JupyterLab."""
    runs, cells = count(), defaultdict(set)

    def run(notebook="a.ipynb", cell="one", code="pw.Editor()", minor=5):
        if not (tmp_path / notebook).exists():
            cells[notebook].clear()
        cells[notebook].add(cell)
        saved = {"cells": sorted(cells[notebook]), "nbformat": 4, "nbformat_minor": minor}
        (tmp_path / notebook).write_text(json.dumps(saved))
        monkeypatch.setenv("JPY_SESSION_NAME", str(tmp_path / notebook))
        request = {
            "header": {"msg_id": f"{tmp_path} {next(runs)}"},
            "metadata": {"cellId": cell},
            "content": {"code": code},
        }
        shell = SimpleNamespace(get_parent=lambda: request, user_ns={})
        monkeypatch.setattr("IPython.core.getipython.get_ipython", lambda: shell)

    return run


def draw(editor, name):
    Page(editor).call("add_node", name=name, x=10, y=200 * len(editor.model.variables))
    return editor


def listed(editor):
    return Page(editor).call("earlier_work", count=1000)


def names_listed(editor):
    return [list(work["network"]["names"]) for work in listed(editor)]


def offered(editor):
    offer = editor._storage["offer"]
    return offer and list(offer["network"]["names"])


def restore_offer(editor):
    Page(editor).call("restore", entry=editor._storage["offer"]["id"])
    return editor


def restore_another(editor):
    draw(pw.Editor(pw.examples.asia()), "Other")
    entry = listed(editor)[0]["id"]
    Page(editor).call("restore", entry=entry)


REPLACEMENTS = {
    "open": lambda editor: Page(editor).call("open_file", filename="asia.bif", data=ASIA),
    "open data": lambda editor: Page(editor).call("open_file", filename="a.csv", data=TABLE),
    "restore": restore_another,
    "assign": lambda editor: setattr(editor, "model", pw.examples.asia()),
    "change kind": lambda editor: Page(editor).call("change_kind", kind="markov_net"),
    "delete all": lambda editor: Page(editor).call("delete", names=["Mine"], edges=[]),
}


def restorable(editor):
    """What the editor shows, and everything that its list of earlier work brings back."""
    found = [editor.workspace.document]
    for work in listed(editor):
        spare = pw.Editor(pw.BayesNet("Spare"))
        Page(spare).call("restore", entry=work["id"])
        found.append(spare.workspace.document)
    return [write_bytes(document, "native") for document in found]


@pytest.mark.parametrize("how", REPLACEMENTS)
def test_a_replaced_drawing_can_be_restored_after_a_rerun(file, how):
    editor = draw(pw.Editor(file=file), "Mine")
    drawing = write_bytes(editor.workspace.document, "native")
    REPLACEMENTS[how](editor)
    draw(editor, "Later")
    assert drawing in restorable(pw.Editor(file=file))


@pytest.mark.parametrize("how", REPLACEMENTS)
@pytest.mark.parametrize("observed", [False, True])
def test_a_file_from_elsewhere_is_set_aside_too(tmp_path, how, observed):
    path = tmp_path / "theirs.pgm.json"
    pw.save(pw.BayesNet("Mine", cpts={"Mine": [0.3, 0.7]}), path)
    editor = pw.Editor(file=path)
    if observed:
        Page(editor).call("observe", name="Mine", state="yes")
    REPLACEMENTS[how](editor)
    kept = [entry for entry in recovery.entries() if entry.kind >= recovery.Kind.DRAWN]
    assert pw.BayesNet("Mine", cpts={"Mine": [0.3, 0.7]}) in [pw.load(e.path) for e in kept]


def test_restoring_keeps_what_was_drawn_meanwhile():
    draw(pw.Editor(), "First")
    restore_offer(draw(pw.Editor(), "Second"))
    assert names_listed(pw.Editor()) == [["First"], ["Second"]]


def test_undoing_a_replacement_keeps_what_it_brought():
    editor = draw(pw.Editor(), "Mine")
    REPLACEMENTS["open"](editor)
    Page(editor).call("undo")
    assert names_listed(editor) == [list(pw.examples.asia().variables)]


def test_an_observer_is_code_even_when_a_click_sets_it_off():
    editor = draw(pw.Editor(), "Mine")
    editor.observe(lambda _: setattr(editor, "model", pw.examples.asia()), "source")
    Page(editor).call("set_source", name="Mine")
    assert ["Mine"] in names_listed(pw.Editor())


def test_a_drawing_outlives_a_file_that_is_overwritten_from_outside(tmp_path):
    path = tmp_path / "mine.pgm.json"
    draw(pw.Editor(file=path), "Mine")
    pw.save(pw.examples.asia(), path)
    assert names_listed(pw.Editor(file=path)) == [["Mine"]]


def test_saving_over_a_file_sets_it_aside(tmp_path):
    (tmp_path / "asia.bif").write_bytes(ASIA)
    (tmp_path / "notes.json").write_text("my notes")
    editor = pw.Editor(pw.examples.sprinkler())
    for name in ("asia.bif", "notes.json", "new.pgm.json"):
        editor.save(tmp_path / name)
        assert pw.load(tmp_path / name) == pw.examples.sprinkler()
    notes, asia = listed(editor)
    assert (notes["file"], notes["network"], asia["replacedBy"]) == ("notes.json", None, "save")
    assert Page(editor).call("earlier_file", entry=notes["id"])["data"] == b"my notes"
    Page(editor).call("restore", entry=asia["id"])
    assert (editor.model, editor._storage["stem"]) == (pw.examples.asia(), "asia")


def test_saving_to_the_editors_own_file_is_no_conflict(tmp_path):
    path = tmp_path / "mine.pgm.json"
    editor = draw(pw.Editor(file=path), "A")
    editor.save(path)
    assert (draw(editor, "B")._storage["state"], pw.load(path).variables) == ("saved", ("A", "B"))


def test_a_file_is_not_replaced_where_it_cannot_be_set_aside(tmp_path, monkeypatch):
    path = tmp_path / "mine.pgm.json"
    pw.save(pw.examples.sprinkler(), path)
    monkeypatch.setenv("PGM_WIDGETS_DATA", str(path))  # Not a folder.
    editor = pw.Editor(file=path)
    editor.evidence = {"Wet": "yes"}
    with pytest.raises(pw.PGMError, match="could not be set aside"):
        editor.model = pw.examples.asia()
    assert editor.model == pw.load(path) == pw.examples.sprinkler()
    assert editor.workspace.history.past[-1].label == "set evidence"


def test_a_loop_of_assignments_pushes_out_nothing_done_by_hand(file, monkeypatch):
    monkeypatch.setattr(recovery, "MAX_ENTRIES", 4)
    monkeypatch.setattr(recovery, "MAX_BYTES", 4000)
    Page(pw.Editor(pw.BayesNet("Clicked"))).call("observe", name="Clicked", state="yes")
    editor = draw(pw.Editor(file=file), "Mine")
    for size in range(2, 30):
        chain = pw.BayesNet([(f"X{n}", f"X{n + 1}") for n in range(size)])
        editor.model = chain
        editor = pw.Editor(file=file)
    assert len(recovery.entries()) <= 6
    assert all(names in names_listed(editor) for names in (["Mine"], ["Clicked"]))


def test_one_editors_many_versions_give_way_before_another_editors_only_one(monkeypatch):
    monkeypatch.setattr(recovery, "MAX_ENTRIES", 5)
    monkeypatch.setattr(recovery, "FAIR_SHARE", 2)
    draw(pw.Editor(pw.BayesNet("Old")), "Mine")
    editor = pw.Editor()
    for number in range(9):
        draw(editor, f"N{number}").model = pw.BayesNet()
    assert names_listed(editor) == [["N8"], ["N7"], ["N6"], ["N0"], ["Old", "Mine"]]
    assert len(list(recovery.folder().glob("*.about"))) == len(recovery.entries())


def test_blank_editors_in_one_folder_each_have_a_share_of_the_store(run_cell, monkeypatch):
    monkeypatch.setattr(recovery, "MAX_ENTRIES", 6)
    monkeypatch.setattr(recovery, "FAIR_SHARE", 2)
    for notebook in ("first.ipynb", "thesis.ipynb"):
        run_cell(notebook)
        draw(pw.Editor(), notebook)
    for number in range(9):
        run_cell("scratch.ipynb", code=f"pw.Editor()  # {number}")
        draw(pw.Editor(), f"N{number}")
    run_cell("thesis.ipynb")
    assert (offered(pw.Editor()), len(recovery.entries())) == (["thesis.ipynb"], 6)


def test_a_file_is_kept_as_found_before_the_first_edit_rewrites_it(tmp_path):
    path = tmp_path / "theirs.pgm.json"
    pw.save(pw.examples.sprinkler(), path)
    path.write_text(found := json.dumps(json.loads(path.read_text()) | {"remarks": "Checked."}))
    with pytest.warns(UserWarning, match="left out"):
        editor = pw.Editor(file=path)
    for state in ("yes", "no"):
        Page(editor).call("observe", name="Wet", state=state)
    assert [entry.path.read_text() for entry in recovery.entries()] == [found]


def test_a_replacement_does_not_overwrite_a_copy_that_could_not_be_set_aside():
    editor = draw(pw.Editor(), "Mine")
    with patch.object(Copies, "set_aside", side_effect=OSError("The disk is full")):
        editor.model = pw.BayesNet("Other")
    assert names_listed(pw.Editor()) == [["Other"], ["Mine"]]


def test_each_editor_is_offered_its_own_work(run_cell):
    places = [("a.ipynb", "one"), ("a.ipynb", "two"), ("b.ipynb", "one")]
    for place in places:
        run_cell(*place)
        for side in ("left", "right"):
            assert offered(draw(pw.Editor(), f"{place} {side}")) is None
    for place in places:
        run_cell(*place, code="pw.Editor(height=300)")
        assert [offered(pw.Editor()) for _ in "lr"] == [[f"{place} left"], [f"{place} right"]]
    run_cell(*places[0])
    works = [(work["notebook"], work["isOwn"]) for work in listed(pw.Editor())]
    assert works == [("a.ipynb", True), *[("b.ipynb", False)] * 2, *[("a.ipynb", False)] * 3]


def test_work_follows_a_renamed_notebook(run_cell, tmp_path):
    run_cell("Untitled.ipynb")
    draw(pw.Editor(), "Mine")
    (tmp_path / "Untitled.ipynb").unlink()
    run_cell("thesis.ipynb")
    assert offered(pw.Editor()) == ["Mine"]
    run_cell("Untitled.ipynb", cell="another")  # The next new notebook takes the old name.
    assert offered(pw.Editor()) is None
    run_cell("thesis.ipynb")
    assert offered(pw.Editor()) == ["Mine"]


def test_the_drawing_in_a_deleted_file_is_offered_once(tmp_path):
    path = tmp_path / "mine.pgm.json"
    draw(pw.Editor(file=path), "Mine")
    path.unlink()
    assert [offered(pw.Editor(file=path)) for _ in range(2)] == [["Mine"], None]


def test_a_cell_is_known_by_its_text_where_the_notebook_saves_no_ids(run_cell):
    run_cell(cell="made up", code="first = pw.Editor()", minor=4)
    draw(pw.Editor(), "Mine")
    for code, expected in [("first = pw.Editor()", ["Mine"]), ("second = pw.Editor()", None)]:
        run_cell(cell="made up again", code=code, minor=4)
        assert offered(pw.Editor()) == expected


def test_the_latest_is_offered_though_it_only_set_evidence():
    Page(pw.Editor(pw.examples.sprinkler())).call("move", positions={"Wet": [900, 700]})
    Page(pw.Editor(pw.examples.sprinkler())).call("observe", name="Wet", state="yes")
    assert restore_offer(pw.Editor(pw.examples.sprinkler())).evidence == {"Wet": "yes"}


def test_no_two_listed_works_look_alike():
    edits = [
        ("observe", {"name": "Wet", "state": "yes"}),
        ("observe", {"name": "Wet", "state": "yes"}),
        ("observe", {"name": "Wet", "state": "no"}),
        ("add_state", {"name": "Wet", "state": "damp"}),
    ]
    for operation, arguments in edits:
        Page(pw.Editor(pw.examples.sprinkler())).call(operation, **arguments)
    assert [work["difference"] for work in listed(pw.Editor(pw.examples.sprinkler()))] == [
        "Differs from the open model in the states of Wet.",
        "Differs from the similar one above in the states of Wet.",
        "Differs from the similar one above in the findings on Wet.",
    ]


def test_a_store_from_release_0_1_opens_whole_and_is_offered(run_cell, tmp_path, monkeypatch):
    starts = [pw.BayesNet(), pw.examples.sprinkler(), pw.MarkovNet("A -- B")]
    origins = [recovery.origin_of(start, PurePosixPath("/course")) for start in starts]
    assert origins == ["9bd00f270662c361", "b8acade332a76855", "60e23339ded6a701"]
    monkeypatch.chdir(tmp_path)
    recovery.folder().mkdir()
    rows = [[0.9, 0.1], [0.2, 0.8]]
    for name, origin, worth in [
        ("雨", recovery.origin_of(starts[0], tmp_path), 2),
        ("X", "0" * 16, 0),
    ]:
        nodes = [
            {"name": name, "states": ["yes", "no"], "parents": [], "rows": [[0.3, 0.7]]},
            {"name": "Wet", "states": ["yes", "no"], "parents": [name], "rows": rows},
        ]
        saved = {
            "format": "pgm-widgets",
            "version": 1,
            "kind": "bayes_net",
            "evidence": {"Wet": "yes"},
            "scenarios": {"dry": {"Wet": "no"}},
            "model": {"nodes": nodes, "notes": {"positions": {name: [10, 20], "Wet": [10, 200]}}},
        }
        path = recovery.folder() / f"{origin}-{os.urandom(6).hex()}-{worth}.pgm.json"
        path.write_text(json.dumps(saved), encoding="utf-8")
    run_cell()
    editor = restore_offer(pw.Editor())
    assert editor.posteriors["雨"]["yes"] == pytest.approx(0.27 / 0.41)
    assert editor.scenarios == {"dry": {"Wet": "no"}}
    assert editor.model.notes.positions == {"雨": (10, 20), "Wet": (10, 200)}
    assert names_listed(editor) == [["X", "Wet"]]


def test_a_store_from_release_0_1_offers_a_drawing_before_what_code_made():
    draw(pw.Editor(), "Mine")
    pw.Editor().model = pw.examples.asia()
    for record in recovery.folder().glob("*.about"):
        record.unlink()
    assert offered(pw.Editor()) == ["Mine"]


def walk_until_killed(rng, file, run_cell, owed):
    """One kernel's life. The last drawing before each replacement is written to `owed`."""

    def new_name():
        return f"N{rng.getrandbits(32)}"

    run_cell()
    editor, drawn = pw.Editor(file=file), None
    for step in [*rng.choices(["draw"] * 4 + ["open", "restore", "assign", "rerun"], k=12), "kill"]:
        if step == "draw":
            is_clash = file is not None and rng.random() < 0.15
            if is_clash:
                pw.save(pw.BayesNet(new_name()), file)
            with warnings.catch_warnings(action="ignore", category=SaveWarning):
                draw(editor, new_name())
            if rng.random() < 0.3:
                Page(editor).call("observe", name=editor.model.variables[-1], state="no")
            drawn = write_bytes(editor.workspace.document, "native")
            if not is_clash:
                continue
            Page(editor).call("resolve_conflict", keep_mine=(keep_mine := rng.random() < 0.5))
            if keep_mine:
                continue
        elif step == "open":
            REPLACEMENTS[rng.choice(["open", "open data"])](editor)
        elif step == "restore":
            if not (works := listed(editor)):
                continue
            Page(editor).call("restore", entry=rng.choice(works)["id"])
        elif step == "assign":
            for _ in range(rng.randrange(1, 4)):
                editor.model = pw.BayesNet(new_name())
        elif step == "rerun":
            run_cell()
            editor = pw.Editor(file=file)
        if drawn:
            (owed / new_name()).write_bytes(drawn)
        drawn = None
    os.kill(os.getpid(), signal.SIGKILL)


@pytest.mark.skipif(os.name != "posix", reason="Each kernel is a fork.")
@pytest.mark.parametrize("seed", range(3))
def test_a_random_walk_loses_no_drawing(file, seed, run_cell, tmp_path):
    (owed := tmp_path / "owed").mkdir()
    for life in range(5):
        arguments = random.Random(f"{seed} {life}"), file, run_cell, owed
        kernel = multiprocessing.get_context("fork").Process(
            None, walk_until_killed, args=arguments
        )
        kernel.start()
        kernel.join()
        assert kernel.exitcode == -signal.SIGKILL
    drawings = {path.read_bytes() for path in owed.iterdir()}
    assert len(drawings) > 5
    run_cell()
    assert drawings <= set(restorable(pw.Editor(file=file)))


def test_work_on_a_wide_noisy_node_keeps_the_name_that_the_first_release_gave_it():
    model = pw.BayesNet([(f"C{n}", "E") for n in range(17)], cpts={"E": pw.NoisyOr(0.5)})
    assert recovery.origin_of(model, PurePosixPath("/n")) == "3fdd894b9a3b8df7"


def test_a_dynamic_network_comes_back_with_its_timeline(run_cell):
    run_cell()
    page = Page(editor := pw.Editor())
    editor.model = pw.DynamicNet(
        "Make -> Wear; Wear[t-2] -> Wear -> Noise",
        static=["Make"],
        start={"Wear": [[1, 0], [0.3, 0.7]]},
    )
    rows = "m,Noise,Make\n2024-01,yes,no\n2024-04,no,"
    page.call("paste_rows", text=rows, time="m", unit="month")
    page.call("show_step", step=2)
    page.call("set_likelihood", name="Wear", values=[1, 3])
    page.call("set_smoothed", smoothed=False)
    page.call("set_steps", steps=7)
    page.call("set_source", name="Noise")
    before = editor.workspace.document
    editor.close()
    run_cell()
    again = restore_offer(pw.Editor())
    after = again.workspace.document
    assert (after.model, after.model.notes) == (before.model, before.model.notes)
    assert (after.time, after.evidence) == (before.time, {"Make": "no"})
    assert again.evidence["Wear"] == (None, None, pw.Likelihood([1, 3]), None)
    assert again._timeline["labels"][1][6] == "2024-07"
