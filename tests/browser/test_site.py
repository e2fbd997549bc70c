"""The site that `pgm-widgets site` builds, with its kernel in the browser and no network."""

import json
import os
import socket
import sys
from importlib import metadata

import nbformat
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from playwright.sync_api import expect

from pgm_widgets import cli
from pgm_widgets.course_site import BUNDLED
from tests.browser.gestures import bar, drag, expect_bar, open_panel, point, select, type_cells
from tests.browser.lab import ROOT, LiteLab, free_port, serving


@pytest.fixture(scope="module")
def pyodide():
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    try:
        from jupyterlite_pyodide_kernel.constants import PYODIDE_VERSION
    except ImportError:
        give_up('JupyterLite is not installed: pip install ".[site]"')
    folder = ROOT / ".pyodide" / PYODIDE_VERSION
    if not folder.exists():
        give_up("There is no Pyodide: run scripts/fetch_pyodide.py")
    return folder


@pytest.fixture(scope="module")
def site(browser, pyodide, tmp_path_factory):
    """The site in a subfolder of a plain web server. Asking for anything else fails the test."""
    tmp_path = tmp_path_factory.mktemp("site")
    folder, port = tmp_path / "course", free_port()
    assert cli.main(["site", str(folder), "--pyodide", str(pyodide)]) == 0
    settings = json.loads((folder / "jupyter-lite.json").read_bytes())
    settings["jupyter-config-data"]["exposeAppInBrowser"] = True
    (folder / "jupyter-lite.json").write_text(json.dumps(settings))
    server, asked = f"http://127.0.0.1:{port}/", []
    command = [sys.executable, "-m", "http.server", "--bind=127.0.0.1", str(port)]
    with serving(command, tmp_path, port), socket.socket() as closed:
        # All other requests, a worker's too, go to a proxy that refuses every connection.
        closed.bind(("127.0.0.1", 0))
        nowhere = {"server": f"http://127.0.0.1:{closed.getsockname()[1]}", "bypass": "127.0.0.1"}
        lab = LiteLab(browser, f"{server}course", "", folder, proxy=nowhere)
        lab.page.context.on("request", lambda request: asked.append(request.url))
        lab.open("00_tour.ipynb")
        run_cell(lab, "%pip install")
        yield lab
        lab.page.context.close()
    assert [url for url in asked if url.startswith("http") and not url.startswith(server)] == []
    assert [error for error in lab.errors if "blob:" in error] == []


def run_cell(lab, text):
    at = next(at for at, code in enumerate(lab.cell_sources()) if text in code)
    lab.page.evaluate(f"jupyterapp.shell.currentWidget.content.activeCellIndex = {at}")
    lab.command("notebook:run-cell")


def test_the_tours_editor_works_offline(site):
    run_cell(site, "ed = pw.Editor")
    widget = site.page.locator(".pgmw").first
    widget.scroll_into_view_if_needed()
    assert site.python("sys.platform", "import sys") == "emscripten"

    def agrees_with_kernel():
        rain = site.python("float(ed.model.query('Rain', given=ed.evidence)['yes'])")
        expect_bar(widget, "Rain", "yes", rain)
        return rain

    bar(widget, "Wet", "yes").click()
    expect_bar(widget, "Rain", "yes", 0.7079)
    assert site.python("ed.evidence") == {"Wet": "yes"}
    expect(widget).not_to_contain_text("≈")

    cloudy = bar(widget, "Cloudy", "yes")
    drag(site.page, point(cloudy, 0.6), point(cloudy, 0.9))
    assert site.python("sorted(ed.evidence)") == ["Cloudy", "Wet"]
    assert site.python("isinstance(ed.evidence['Cloudy'], str)") is False
    dragged = agrees_with_kernel()
    assert dragged > 0.72

    select(widget, "Rain")
    type_cells(widget, 0, 0, "0.35")
    assert site.python("ed.model.cpt('Rain').values[0].tolist()") == pytest.approx([0.35, 0.65])
    assert agrees_with_kernel() < dragged - 0.01

    # The page clears a finding by sending null.
    bar(widget, "Wet", "yes").click()
    assert site.python("list(ed.evidence)") == ["Cloudy"]
    agrees_with_kernel()
    expect(open_panel(widget, "Factorisation")).to_contain_text("Sprinkler")

    # The recovery copy is in the browser's storage, where it outlives the kernel.
    stored = "jupyterapp.serviceManager.contents.get('.pgm_widgets/recovery', {content: true})"
    assert any(file["name"].endswith(".pgm.json") for file in site.page.evaluate(stored)["content"])


@pytest.mark.parametrize("chapter", ["01", "02", "03", "04", "06"])
def test_a_chapter_without_data_prints_what_is_saved(site, chapter):
    for cell in nbformat.read(next((ROOT / "notebooks").glob(f"{chapter}_*")), 4).cells:
        if cell.cell_type == "code":
            outputs = [each for each in cell.outputs if each.output_type != "display_data"]
            saved = "".join(each.get("text") or each.data["text/plain"] for each in outputs)
            assert site.printed(cell.source) == saved


def test_every_dependency_is_in_pyodide_or_in_the_site(pyodide):
    packages = json.loads((pyodide / "full-lock.json").read_bytes())["packages"]
    browser = {"sys_platform": "emscripten", "platform_machine": "wasm32", "extra": ""}
    browser |= {"platform_system": "Emscripten", "python_version": "3.14"}
    for name in ("pgm-widgets", *BUNDLED):
        for needed in map(Requirement, metadata.requires(name) or ()):
            key = canonicalize_name(needed.name)
            is_supplied = key in (*BUNDLED, "widgetsnbextension")  # The kernel has a stand-in.
            if not is_supplied and (not needed.marker or needed.marker.evaluate(browser)):
                assert packages[key]["version"] in needed.specifier, needed


def test_a_progress_bar_does_not_warn_that_there_are_no_threads(site):
    bar = "from pgm_widgets.core.progress import progress_bar\nprogress_bar('Work').close()"
    assert site.printed(bar) == ""
