"""Each widget draws and completes a round trip in the other hosts, the command among them."""

import shlex
import sys
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

import pgm_widgets as pw
from tests.browser.gestures import (
    PIXEL,
    bar,
    button,
    card,
    eventually,
    expect_bar,
    open_panel,
    select,
    type_cells,
)
from tests.browser.lab import LAB_OPTIONS, free_port, server_options, serving, write_notebook

MARIMO_APP = """
import marimo
app = marimo.App(width="full")

@app.cell
def _():
    import marimo as mo
    import pgm_widgets as pw
    ed = mo.ui.anywidget(pw.Editor(pw.examples.sprinkler()))
    ed
    return ed, mo

@app.cell
def _(ed, mo):
    mo.md(f"Rain is {ed.posteriors['Rain']['yes']:.4f}")
"""
OTHER_WIDGETS = [
    "pw.EvidencePanel(pw.examples.sprinkler())",
    "pw.IMapExplorer(pw.JointTable(['A', 'B', 'C'], [0, 1, 1, 0, 1, 0, 0, 1], normalise=True))",
    "pw.GibbsExplorer(pw.examples.sprinkler())",
    "pw.IsingExplorer(9)",
    "pw.EMExplorer(pw.BayesNet('A -> B'), {'A': ['yes', 'yes', 'no', None], 'B': ['yes'] * 4})",
    "pw.TextExplorer(['free prize', 'lunch today'], ['spam', 'ham'])",
    "pw.Trellis(pw.examples.weather(), ['shirt', None])",
]
MARIMO_OTHERS = f"""
import marimo
app = marimo.App(width="full")

@app.cell
def _():
    import marimo as mo
    import pgm_widgets as pw
    views = [mo.ui.anywidget(each) for each in [{", ".join(OTHER_WIDGETS)}]]
    mo.vstack(views)
"""


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1280, "height": 1100}) as context:
        context.set_default_timeout(90_000)
        yield context.new_page()


def observe_wet(page):
    widget = page.locator(".pgmw").first
    bar(widget, "Wet", "yes").click()
    # The evidence's probability can only have come from the kernel.
    expect(widget).to_contain_text("P(evidence) = 0.6471")
    expect_bar(widget, "Rain", "yes", 0.7079)
    expect(page.locator("img[src^='data:image/png']:visible")).to_have_count(0)
    # A side panel's script and style come from the kernel too.
    sides = open_panel(widget, "Trails").locator(".pgmw-sides")
    expect(sides).to_have_css("display", "grid")
    button(widget, "Close the panel").click()
    return widget


@contextmanager
def notebook_7(page, folder, *cells):
    name, port = write_notebook(folder, *cells), free_port()
    command = [sys.executable, "-m", "notebook", *server_options(port, "secret"), *LAB_OPTIONS]
    with serving(command, folder, port):
        page.goto(f"http://127.0.0.1:{port}/notebooks/{name}?token=secret")
        kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
        page.wait_for_function(f"{kernel}?.status === 'idle'")
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => null)")
        yield


@contextmanager
def voila(page, folder, *cells):
    name, port = write_notebook(folder, *cells), free_port()
    options = ["--no-browser", "--Voila.ip=127.0.0.1", f"--port={port}", "--token=secret"]
    with serving([sys.executable, "-m", "voila", name, *options], folder, port):
        page.goto(f"http://127.0.0.1:{port}/?token=secret", wait_until="commit")
        yield


@contextmanager
def marimo(page, folder, app):
    (folder / "app.py").write_text(app)
    port = free_port()
    command = [sys.executable, "-m", "marimo", "run", "app.py", "--headless", f"--port={port}"]
    with serving([*command, "--host=127.0.0.1"], folder, port):
        page.goto(f"http://127.0.0.1:{port}")
        yield


def use_other_widgets(page):
    """Do one thing in each, whose result can only come from the kernel."""
    expect(page.locator(".pgmw:has(button, textarea)")).to_have_count(
        len(OTHER_WIDGETS), timeout=90_000
    )
    panel, i_map, gibbs, ising, em, text, trellis = page.locator(".pgmw").all()

    bar(panel, "Wet", "yes").click()
    expect(panel).to_contain_text("P(evidence) = 0.6471")
    expect_bar(panel, "Rain", "yes", 0.7079)

    expect(i_map.locator(".pgmw-verdict")).to_contain_text("Not an I-map")
    button(i_map, "Use as G").click()
    expect(i_map.locator(".pgmw-verdict")).to_contain_text("A minimal I-map")

    button(gibbs, "Step").click()
    expect(card(gibbs, "Cloudy")).to_have_attribute("data-part", "redrawn")

    # Its frames are binary, which each host carries in its own way.
    sites = ising.locator("[data-panel=gibbs] canvas")
    sites.click()
    eventually(page, lambda: sites.evaluate(PIXEL, [4, 4]), [255, 190, 77, 255])

    promised = em.locator("[data-part=next]").first.get_attribute("data-value")
    now = em.locator("[data-part=now]").first
    expect(now).not_to_have_attribute("data-value", promised)
    button(em, "Step").click()
    expect(now).to_have_attribute("data-value", promised)

    text.get_by_label("Sentence").press_sequentially("free")
    expect(text.locator("[data-class=spam][data-best]")).to_have_count(2)
    expect(text.locator("[data-kind=present][data-word=free]")).to_be_visible()

    trellis.get_by_label("Observation at step 1").select_option("raincoat")
    sunny = trellis.locator("[data-step='0'] [data-state=sunny] [data-belief=smoothed]")
    expect(sunny).to_have_text("68.7%")

    expect(page.locator(".pgmw [role=alert]")).to_have_count(0)
    expect(page.locator("img[src^='data:image/png']:visible")).to_have_count(0)


def test_notebook_7(page, tmp_path):
    with notebook_7(page, tmp_path, "pw.Editor(pw.examples.sprinkler())"):
        observe_wet(page)


@pytest.mark.parametrize("host", [notebook_7, voila])
def test_the_other_widgets_answer_in_a_jupyter_host(page, tmp_path, host):
    with host(page, tmp_path, f"display({', '.join(OTHER_WIDGETS)})"):
        use_other_widgets(page)


def test_the_other_widgets_answer_in_marimo(page, tmp_path):
    with marimo(page, tmp_path, MARIMO_OTHERS):
        use_other_widgets(page)


@contextmanager
def command_opening(page, folder, monkeypatch, *words):
    """Run pgm-widgets, and go to the address that it hands to the user's browser."""
    port, handed = free_port(), folder / "handed"
    (folder / "browser.py").write_text(
        "import os, sys\nopen('handing', 'w').write(sys.argv[1])\nos.rename('handing', sys.argv[2])"
    )
    browser = [sys.executable, str(folder / "browser.py"), "%s", str(handed)]
    monkeypatch.setenv("BROWSER", shlex.join(browser))
    command = [sys.executable, "-m", "pgm_widgets.cli", *words, f"--port={port}"]
    with serving(command, folder, port):
        eventually(page, handed.exists, True)
        assert "token" not in handed.read_text()
        assert page.request.get(f"http://127.0.0.1:{port}/", max_redirects=0).status != 200
        page.goto(handed.read_text(), wait_until="commit")
        yield port


def test_the_command_opens_a_file_and_saves_to_it(page, tmp_path, monkeypatch):
    path = tmp_path / "it's mine.pgm.json"
    pw.save(pw.examples.sprinkler(), path)
    with command_opening(page, tmp_path, monkeypatch, path.name):
        observe_wet(page)
        eventually(page, lambda: pw.load_document(path).evidence, {"Wet": "yes"})


def test_the_command_opens_a_table_as_data_and_downloads_keep_its_name(page, tmp_path, monkeypatch):
    (tmp_path / "survey.csv").write_text("Smokes,Coughs\n" + "yes,yes\n" + "no,no\n" * 3)
    # Another way to write 127.0.0.1, which shows in the log if the option is heeded.
    with command_opening(page, tmp_path, monkeypatch, "survey.csv", "--ip=127.1") as port:
        widget = page.locator(".pgmw")
        widget.wait_for()
        expect_bar(widget, "Smokes", "yes", 0.25)
        assert f"http://127.1:{port}/" in (tmp_path / ".server.log").read_text()
        button(widget, "File").click()
        with page.expect_download() as download:
            widget.get_by_role("button").filter(has_text=".xdsl").click()
        assert download.value.suggested_filename == "survey.xdsl"


def test_marimo_cells_react_to_edits(page, tmp_path):
    with marimo(page, tmp_path, MARIMO_APP):
        widget = observe_wet(page)
        expect(page.get_by_text("Rain is 0.7079")).to_be_visible()
        select(widget, "Rain")
        type_cells(widget, 0, 0, "1", "1")
        expect(page.get_by_text("Rain is 1.0000")).to_be_visible()


def test_the_cell_magic_gives_a_live_editor(lab):
    widget = lab.run("%load_ext pgm_widgets", "%%bayesnet ed\nA -> B\nP(A) = 0.3\nobserve B = no")
    expect_bar(widget, "A", "yes", 0.3)
    card(widget, "A").locator("[data-state=no]").click()
    assert lab.python("ed.evidence") == {"B": "no", "A": "no"}
