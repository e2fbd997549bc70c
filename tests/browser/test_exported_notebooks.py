"""Notebooks that nbconvert has made into HTML, read with no kernel and no network."""

import base64
import gzip
import io
import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from nbconvert import HTMLExporter
from PIL import Image
from playwright.sync_api import expect

import pgm_widgets as pw
from tests.browser.gestures import bar, eventually, expect_bar

LINE = "Run the cell in Jupyter to use the widget"
MARKUP = '</script><b>"&amp;'
CELLS = [
    "import pgm_widgets as pw\npw.Editor(pw.examples.oil_wildcatter())",
    "ed = pw.Editor(pw.examples.asia()); ed",
    "ed.model = bn = pw.examples.sprinkler(); ed.evidence = {'Wet': 'yes'}",
    "pw.EvidencePanel(bn, show='Rain')",
    "grown = pw.Editor(bn); grown",
    "grown.model = pw.BayesNet(' -> '.join(f'N{at}' for at in range(101)))",
    "pw.IMapExplorer(pw.BayesNet('A -> B'))",
    "pw.Editor(bn, data='cases.csv')",
    f"odd = bn.with_notes(title={MARKUP!r}, labels={{'Wet': {MARKUP!r}}})\n"
    "noted = pw.Editor(odd.with_notes(comment='Zelda', comments={'Wet': 'Zelda'}))\n"
    "noted.scenarios = {'Zelda': {'Wet': 'yes'}}; noted",
    "ed",
]


def default_environment(folder):
    settings = {"PGM_WIDGETS_DATA": str(folder), "PYTHONPATH": str(Path(pw.__file__).parents[1])}
    unset = ("VSCODE_PID", "PGM_WIDGETS_EMBED")
    return {key: value for key, value in os.environ.items() if key not in unset} | settings


@pytest.fixture(scope="module")
def executed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("executed")
    rows = ["Cloudy,Sprinkler,Rain,Wet,Patient", *(f"yes,no,yes,yes,Zelda{n}" for n in range(9))]
    (folder / "cases.csv").write_text("\n".join(rows))
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, CELLS)])
    client = NotebookClient(notebook, kernel_name="python3")
    return client.execute(cwd=folder, env=default_environment(folder))


@contextmanager
def exported(browser, notebook, folder):
    """The window is tall, since a page starts only when the reader comes near it."""
    path = folder / "notebook.html"
    path.write_text(HTMLExporter().from_notebook_node(notebook)[0], encoding="utf-8")
    with browser.new_context(offline=True, viewport={"width": 1100, "height": 3000}) as context:
        tab = context.new_page()
        tab.goto(path.as_uri())
        yield tab.locator(".jp-CodeCell")


def page_in(cell):
    return cell.frame_locator("iframe").locator(".pgmw-page")


def carried(notebook, chunk):
    """What the notebook's pictures hold in chunks of this name."""
    outputs = [output.get("data", {}) for cell in notebook.cells for output in cell.outputs]
    pngs = [base64.b64decode(data["image/png"]) for data in outputs if "image/png" in data]
    chunks = [each for png in pngs for each in Image.open(io.BytesIO(png)).private_chunks]
    return [data for name, data in chunks if name == chunk]


def contents_of(notebook):
    pages = [json.loads(gzip.decompress(page)) for page in carried(notebook, b"pgMP")]
    return [gzip.decompress(base64.b64decode(page["content"])).decode() for page in pages]


def copies_of_code(notebook):
    return len(carried(notebook, b"pgMS"))


def test_a_reader_sets_evidence_or_sees_a_picture(browser, executed, tmp_path):
    assert "widgets" in executed.metadata
    with exported(browser, executed, tmp_path) as cells:
        editor, panel = (page_in(cells.nth(at)) for at in (1, 3))
        expect_bar(editor, "Rain", "yes", 0.7079)
        expect(cells.nth(1).locator("img")).to_be_hidden()
        expect(cells.nth(1).get_by_text(LINE)).to_be_hidden()
        bar(editor, "Sprinkler", "yes").click()
        expect_bar(editor, "Rain", "yes", 0.3204)

        expect(panel.locator("[data-node]").first).to_have_attribute("data-node", "Rain")
        bar(panel, "Cloudy", "yes").click()
        expect_bar(panel, "Rain", "yes", 0.8)

        for at in (0, 4, 6):  # Decisions, a model that has grown too large, and another widget.
            expect(cells.nth(at).get_by_text(LINE)).to_be_visible()
            expect(cells.nth(at).locator("img, div[class^=pgmw]").first).to_be_visible()
            expect(cells.nth(at).locator("iframe")).to_have_count(0)

        cells.nth(8).scroll_into_view_if_needed()
        expect(page_in(cells.nth(8)).locator("h1")).to_have_text(MARKUP)
        expect(page_in(cells.nth(8)).locator("h1 *, [data-node] b")).to_have_count(0)

        cells.last.scroll_into_view_if_needed()  # The same editor again, with findings of its own.
        expect_bar(page_in(cells.last), "Rain", "yes", 0.7079)


def test_the_picture_stays_if_the_cell_with_the_code_is_gone(browser, executed, tmp_path):
    notebook = nbformat.from_dict(executed)
    del notebook.cells[0]
    with exported(browser, notebook, tmp_path) as cells:
        expect(cells.first.locator("img")).to_be_visible()
        expect(cells.first.get_by_text(LINE)).to_be_visible()


def test_a_notebook_holds_the_code_once_and_small_models_with_no_data_or_comments(executed):
    contents = contents_of(executed)
    assert (copies_of_code(executed), len(contents)) == (1, 5)
    assert max(map(len, carried(executed, b"pgMP"))) < 1500
    assert len(carried(executed, b"pgMS")[0]) < 80_000
    assert "Zelda" not in json.dumps([[cell.outputs for cell in executed.cells], contents])
    assert "Zelda0" not in json.dumps(executed)
    assert "cases.csv" not in "".join(contents)


def test_a_notebook_saved_in_jupyterlab_passes_nbval(lab, tmp_path):
    widget = lab.run(
        "ed = pw.Editor(pw.examples.sprinkler()); ed",
        "pw.EvidencePanel(ed)",
        "ed.evidence = {'Wet': 'yes'}",
    )
    expect_bar(widget, "Rain", "yes", 0.7079)
    lab.command("docmanager:save")
    notebook = lab.saved_notebook()
    assert len(contents_of(notebook)) == 2
    nbformat.write(notebook, tmp_path / "mine.ipynb")
    command = [sys.executable, "-m", "pytest", "--nbval", "mine.ipynb"]
    environment = default_environment(tmp_path)
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_an_export_has_the_edits_made_in_jupyterlab_after_a_reload(lab, browser, tmp_path):
    widget = lab.run("ed = pw.Editor(pw.examples.sprinkler()); ed")
    lab.run_all()  # The cell loses the code that it held, and is given it again.
    bar(widget, "Wet", "yes").click()
    expect_bar(widget, "Rain", "yes", 0.7079)
    lab.reload()
    bar(widget, "Sprinkler", "yes").click()
    expect_bar(widget, "Rain", "yes", 0.3204)
    expect(lab.page.locator(".jp-OutputArea-child:visible")).to_have_count(1)
    expect(lab.page.locator(".jp-OutputArea iframe")).to_have_count(0)
    lab.page.keyboard.press("Control+s")

    def is_saved():
        return '"name":"Sprinkler","kind"' in contents_of(lab.saved_notebook())[0]

    eventually(lab.page, is_saved, True)

    notebook = lab.saved_notebook()
    assert copies_of_code(notebook) == 1
    assert "widgets" not in notebook.metadata
    with exported(browser, notebook, tmp_path) as cells:
        expect_bar(page_in(cells.first), "Rain", "yes", 0.3204)
