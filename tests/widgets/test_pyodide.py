"""What JupyterLite needs. tests/browser/test_site.py runs the real one."""

import json
import subprocess
import sys
from types import SimpleNamespace

import pytest

import pgm_widgets as pw
from pgm_widgets.course_site import FOR_DATA
from pgm_widgets.workspace.storage import recovery
from tests.support import ROOT

NOT_IN_PYODIDE = ("numba", "python_calamine", "resvg_py", "threadpoolctl")
WITHOUT_DATA_PACKAGES = """
import json, sys, threading
sys.modules.update(dict.fromkeys(sys.argv[1:]))
import anywidget, networkx, numpy, platformdirs
from IPython.core.formatters import DisplayFormatter
sys.platform = "emscripten"

def no_threads(_):
    raise RuntimeError("can't start new thread")
threading.Thread.start = no_threads

import pgm_widgets as pw
from tests.widgets.page import Page

cells = json.load(open("notebooks/00_tour.ipynb", encoding="utf-8"))["cells"]
for code in ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]:
    if ".sample(" not in code:
        exec(code)
assert "<svg" in ed.draw_preview()
wet = {"Wet": "yes"}
for result in (bn, bn.query("Rain", given=wet), bn.marginals(given=wet), bn.cpt("Wet")):
    assert len(DisplayFormatter().format(result)[0]) > 1

ed.evidence = wet
page = Page(ed, checked=False)
for question, arguments in {
    "best_explanation": {"names": ["Rain", "Sprinkler"]},
    "impacts": {"name": "Rain", "state": "yes"},
    "gains": {"name": "Rain"},
    "tornado": {"name": "Rain", "state": "yes", "spread": 0.1, "relative": False},
    "elimination_step": {"names": ["Rain"], "order": [], "step": 1},
    "junction_step": {"order": [], "step": 1, "clique": None},
    "trails": {"first": ["Rain"], "second": ["Sprinkler"]},
    "dependence": {"first": ["Rain"], "second": ["Sprinkler"]},
    "blanket": {"name": "Rain"},
    "see_and_do": {"cause": "Sprinkler", "outcome": "Wet", "state": "yes"},
    "identification": {"cause": "Sprinkler", "outcome": "Wet"},
    "back_doors": {"cause": "Sprinkler", "outcome": "Wet"},
    **dict.fromkeys(["all_statements", "marriages", "formula", "equivalence_class"], {}),
}.items():
    page.call(question, **arguments)
for _ in range(150):  # More than the pacer lets through at once.
    ed.evidence = {"Cloudy": "yes"} if ed.evidence == wet else wet
assert page.state["_answers"]["posteriors"] == ed._answers["posteriors"]
print(float(ed.model.query("Rain", given=ed.evidence)["yes"]))
"""


def test_drawing_inference_and_explanation_need_no_data_package_and_no_thread():
    blocked = [name.replace("pillow", "PIL") for name in (*FOR_DATA, *NOT_IN_PYODIDE)]
    command = [sys.executable, "-c", WITHOUT_DATA_PACKAGES, *blocked]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert round(float(done.stdout), 4) == 0.7079


def test_a_png_and_a_workbook_are_refused_with_what_to_use(monkeypatch, tmp_path):
    bn, save_picture, read_table = pw.examples.sprinkler(), pw.save_picture, pw.read_table
    (tmp_path / "cases.xlsx").write_bytes(b"PK")
    monkeypatch.setattr(sys, "platform", "emscripten")
    with pytest.raises(pw.PGMError, match="as SVG"):
        save_picture(bn, tmp_path / "wet.png")
    with pytest.raises(pw.PGMError, match=r"cases\.xlsx.*as CSV"):
        read_table(tmp_path / "cases.xlsx")


def test_the_page_is_told_when_no_file_outlives_the_kernel(monkeypatch, tmp_path):
    storage = pw.Editor("A -> B").workspace.storage
    monkeypatch.setattr(recovery, "_LITE_DRIVE", tmp_path / "drive")
    assert storage.status()["lasts"]
    monkeypatch.setattr(sys, "platform", "emscripten")
    assert not storage.status()["lasts"]
    (tmp_path / "drive").mkdir()
    assert storage.status()["lasts"]


def test_none_travels_as_null_both_ways(monkeypatch):
    editor = pw.Editor(pw.examples.sprinkler(), source="Rain")
    null, sent = object(), []
    monkeypatch.setitem(sys.modules, "pyodide.ffi", SimpleNamespace(jsnull=null))
    editor._send = lambda message, buffers=None: sent.append(message)
    request = {"client": "page", "id": 1, "operation": "set_source", "arguments": {"name": null}}
    editor._handle_custom_msg(request, [])
    assert editor.source is None
    text = json.dumps(
        [sent, editor.get_state("_answers")], default=lambda each: each is null and "converted"
    )
    assert "converted" in text
    assert "null" not in text
