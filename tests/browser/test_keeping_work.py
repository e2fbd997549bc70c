"""Work survives a killed kernel, a reload, and a notebook read without a kernel."""

import base64
import json
import os
import shutil
import signal

from nbconvert import HTMLExporter
from playwright.sync_api import expect

import pgm_widgets as pw
from tests.browser.gestures import (
    BLOCK,
    bar,
    button,
    card,
    drop_file,
    eventually,
    expect_bar,
    point,
    release_kernel,
    select,
    type_cells,
)
from tests.browser.test_drawing import add_node, draw_edge


def kill_kernel(lab, widget):
    os.kill(lab.python("__import__('os').getpid()"), signal.SIGKILL)
    expect(widget.get_by_role("status").last).to_contain_text("No kernel")
    lab.page.locator(".jp-Dialog .jp-mod-accept").click()


def saved_picture(lab, cell=0):
    """Empty until the notebook has been saved, and while it is being written."""
    try:
        return base64.b64decode(lab.saved_notebook().cells[cell].outputs[1].data["image/png"])
    except (IndexError, OSError, ValueError):
        return b""


def save_and_expect_latest_picture(lab):
    lab.page.keyboard.press("Control+s")
    latest = bytes(lab.python("list(ed.draw_preview()[0][40:])"))
    eventually(lab.page, lambda: saved_picture(lab).endswith(latest), True)


def hidden_picture(lab):
    """A new editor, the picture that stands in for it, and that picture's first address."""
    widget = lab.run("ed = pw.Editor(pw.examples.sprinkler()); ed")
    picture = lab.page.locator(".jp-RenderedImage img")
    expect(picture).to_have_count(1)
    expect(picture).to_be_hidden()
    return widget, picture, picture.get_attribute("src")


def test_a_drawing_comes_back_after_the_kernel_is_killed(lab):
    widget = lab.run("ed = pw.Editor(); ed")
    add_node(widget, "A", 0.3, 0.2)
    add_node(widget, "B", 0.6, 0.6)
    draw_edge(widget, "A", "B")
    expect(widget.get_by_role("row")).to_have_count(3)
    type_cells(widget, 0, 0, "0.9", "0.2")
    bar(widget, "B", "yes").click()
    before = lab.python("[ed.model.to_dict(), ed.evidence]")
    kill_kernel(lab, widget)
    expect(widget.locator("[data-stale=true]")).to_have_count(1)
    bar(widget, "A", "no").click()
    expect(widget).to_contain_text("1 edit waiting")

    lab.wait_for_kernel()
    lab.run_all()
    expect(widget).to_contain_text("1 finding, and 1 edit that got no answer (observe A)")
    button(widget, "Restore").click()
    expect_bar(widget, "A", "no", 1)
    button(widget, "Undo observe").click()
    expect_bar(widget, "A", "yes", 0.9 / 1.1)
    assert lab.python("[ed.model.to_dict(), ed.evidence]") == before


def test_waiting_edits_outlast_a_refusal_and_later_ones_and_stay_with_their_notebook(lab):
    widget = lab.run("ed = pw.Editor(); ed")
    add_node(widget, "Live", 0.3, 0.3)
    kill_kernel(lab, widget)
    bar(widget, "Live", "no").click()
    lab.wait_for_kernel()
    lab.run_all()
    button(widget, "Dismiss").click()
    button(widget, "Apply").click()
    expect(widget.get_by_role("alert")).to_contain_text("no variable 'Live'")
    expect(widget).to_contain_text("1 edit that got no answer")
    kill_kernel(lab, widget)
    lab.page.mouse.dblclick(*point(widget.locator(".pgmw-canvas"), 0.6, 0.6))
    lab.page.keyboard.type("Later\n")
    expect(widget).to_contain_text("1 edit waiting")
    lab.wait_for_kernel()

    original = lab.path
    shutil.copy(original, lab.folder / "copy.ipynb")
    lab.open("copy.ipynb")
    lab.run_all()
    copy = lab.page.locator(".pgmw:visible")
    add_node(copy, "Copied", 0.3, 0.3)
    assert lab.python("ed.model.variables") == ["Copied"]
    expect(button(copy, "Apply")).to_have_count(0)

    lab.open(original.name)
    lab.run_all()
    button(widget, "File").click()
    button(widget, "Earlier work…").click()
    button(widget, "Restore").first.click()
    expect(widget).to_contain_text("2 edits that got no answer (observe Live, add node Later)")
    button(widget, "Apply").click()
    card(widget, "Later").wait_for()
    assert lab.python("[ed.model.variables, ed.evidence]") == [["Live", "Later"], {"Live": "no"}]


def test_a_file_changed_elsewhere_is_not_overwritten(lab):
    path = lab.folder / "shared_work.pgm.json"
    widget = lab.run(f"ed = pw.Editor(pw.examples.sprinkler(), file={path.name!r}); ed")
    bar(widget, "Wet", "yes").click()
    eventually(lab.page, lambda: pw.load_document(path).evidence, {"Wet": "yes"})
    pw.save(pw.examples.asia(), path)
    bar(widget, "Rain", "yes").click()
    expect(widget.get_by_role("alert")).to_contain_text("changed by something else")
    assert pw.load(path) == pw.examples.asia()
    button(widget, "Load the file").click()
    card(widget, "XRay").wait_for()
    expect(widget).to_contain_text("Saved to shared_work.pgm.json")


def test_a_reload_restores_the_view(lab):
    widget = lab.run("ed = pw.Editor(pw.examples.sprinkler()); ed")
    bar(widget, "Wet", "yes").click()
    select(widget, "Rain")
    button(widget, "Zoom out").click()
    expect_bar(widget, "Rain", "yes", 0.7079)
    camera = widget.locator(".pgmw-world").get_attribute("style")
    lab.reload()
    expect_bar(widget, "Rain", "yes", 0.7079)
    expect(widget.get_by_role("grid", name="Table of Rain")).to_be_visible()
    assert widget.locator(".pgmw-world").get_attribute("style") == camera
    bar(widget, "Sprinkler", "yes").click()
    expect_bar(widget, "Rain", "yes", 0.3204)

    save_and_expect_latest_picture(lab)


def test_a_saved_notebook_shows_the_latest_picture_without_a_kernel(lab):
    widget, picture, first = hidden_picture(lab)
    bar(widget, "Wet", "yes").click()
    expect(picture).not_to_have_attribute("src", first)
    expect(picture).to_be_hidden()
    lab.command("docmanager:save")

    notebook = lab.saved_notebook()
    saved = notebook.cells[0].outputs[1].data["image/png"].strip()
    assert base64.b64decode(saved).endswith(bytes(lab.python("list(ed.draw_preview()[0][40:])")))
    assert saved in HTMLExporter().from_notebook_node(notebook)[0]
    lab.reset()
    lab.open(lab.path.name)
    expect(picture).to_be_visible()
    expect(lab.page.get_by_text("Run the cell in Jupyter to use the widget")).to_be_visible()
    error = lab.page.get_by_text("model not found")
    expect(error).to_have_count(1)
    expect(error).to_be_hidden()
    assert picture.evaluate("image => image.naturalWidth") > 300
    expect(picture).to_have_css("filter", "none")
    in_the_dark = """image => {
        document.body.dataset.jpThemeLight = "false";
        const { filter } = getComputedStyle(image);
        document.body.dataset.jpThemeLight = "true";
        return filter;
    }"""
    assert "invert" in picture.evaluate(in_the_dark)


def test_files_are_dropped_in_and_downloaded(lab, tmp_path):
    widget = lab.run("ed = pw.Editor(); ed")
    pw.save(pw.examples.sprinkler(), tmp_path / "sprinkler.xdsl")

    drop_file(widget, "sprinkler.xdsl", (tmp_path / "sprinkler.xdsl").read_bytes())
    expect_bar(widget, "Wet", "yes", 0.6471)
    drop_file(widget, "broken.bif", b"network x {}\nvariable A { type discrete [ 2 ] { a, b")
    expect(widget.get_by_role("alert")).to_contain_text("ine 2")
    assert lab.python("ed.model == pw.examples.sprinkler()")

    for suffix in [".net", ".svg", ".png", ".tex"]:
        button(widget, "File").click()
        with lab.page.expect_download() as download:
            widget.get_by_role("button").filter(has_text=suffix).click()
        download.value.save_as(tmp_path / f"out{suffix}")
    assert pw.load(tmp_path / "out.net") == pw.examples.sprinkler()
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")
    assert all("Cloudy" in (tmp_path / name).read_text() for name in ["out.svg", "out.tex"])

    button(widget, "File").click()
    button(widget, "Copy as Python").click()
    expect(widget).to_contain_text("Copied to the clipboard")
    names = {}
    exec(lab.page.evaluate("navigator.clipboard.readText()"), names)
    assert pw.examples.sprinkler() in names.values()


def test_an_edit_undone_while_the_kernel_is_dead_stays_undone(lab):
    widget = lab.run("ed = pw.Editor(pw.examples.sprinkler()); ed")
    kill_kernel(lab, widget)
    bar(widget, "Cloudy", "yes").click()
    bar(widget, "Wet", "yes").click()
    expect(widget).to_contain_text("2 edits waiting")
    button(widget, "Undo").click()
    expect(widget).to_contain_text("1 edit waiting")
    lab.wait_for_kernel()
    lab.run_all()
    button(widget, "Apply").click()
    expect_bar(widget, "Cloudy", "yes", 1)
    assert lab.python("ed.evidence") == {"Cloudy": "yes"}


def test_each_cell_is_offered_its_own_drawing_and_restoring_loses_none(lab):
    lab.run("first = pw.Editor(height=260); first", "second = pw.Editor(height=260); second")
    first, second = (lab.page.locator(".pgmw").nth(at) for at in (0, 1))
    add_node(first, "Upper", 0.3, 0.5)
    assert lab.python("first.model.variables") == ["Upper"]
    lab.run_all()
    expect(first).to_contain_text("1 node (Upper)")
    expect(second).to_contain_text("Double-click anywhere")
    expect(button(second, "Restore")).to_have_count(0)

    add_node(first, "Meanwhile", 0.3, 0.5)
    button(first, "Restore").click()
    card(first, "Upper").wait_for()
    lab.run_all()
    expect(first).to_contain_text("1 node (Upper)")
    button(first, "File").click()
    button(first, "Earlier work…").click()
    works = first.locator(".pgmw-earlier")
    expect(works).to_contain_text([f"This editor · {lab.path.name}", "before “restore”"])
    expect(works.get_by_role("img", name="Thumbnail")).to_have_text(["Upper", "Meanwh…"])
    button(works.last, "Restore").click()
    card(first, "Meanwhile").wait_for()


def test_a_file_opened_over_a_linked_drawing_gives_it_back_after_a_kill(lab):
    widget = lab.run("ed = pw.Editor(file='opened_over.pgm.json'); ed")
    add_node(widget, "Mine", 0.3, 0.5)
    pw.save(pw.examples.asia(), lab.folder / "asia.bif")
    button(widget, "File").click()
    with lab.page.expect_file_chooser() as chooser:
        button(widget, "Open…").click()
    chooser.value.set_files(lab.folder / "asia.bif")
    card(widget, "XRay").wait_for()
    kill_kernel(lab, widget)
    lab.wait_for_kernel()
    lab.run_all()
    button(widget, "File").click()
    button(widget, "Earlier work…").click()
    button(widget, "Restore").click()
    card(widget, "Mine").wait_for()
    assert lab.python("pw.load('opened_over.pgm.json').variables") == ["Mine"]


def test_saving_straight_after_an_edit_saves_the_new_picture(lab):
    widget = lab.run("ed = pw.Editor(pw.examples.sprinkler()); ed")
    bar(widget, "Wet", "yes").click()
    save_and_expect_latest_picture(lab)


def test_the_picture_catches_up_before_a_long_cell(lab):
    widget, picture, first = hidden_picture(lab)
    bar(widget, "Wet", "yes").click()
    lab.start(BLOCK)
    expect(picture).not_to_have_attribute("src", first)
    release_kernel(lab)


def test_an_editor_inside_a_box_leaves_a_picture(lab):
    lab.run(
        "from ipywidgets import HBox, Label, VBox\ned = pw.Editor(pw.examples.sprinkler())",
        "VBox([Label('Mine'), HBox([ed]), pw.EvidencePanel(ed)])",
    )
    widget, picture = lab.page.locator(".pgmw").first, lab.page.locator(".jp-RenderedImage img")
    bar(widget, "Wet", "yes").click()
    expect(picture).to_have_count(1)
    expect(picture).to_be_hidden()
    lab.command("docmanager:save")
    latest = bytes(lab.python("list(ed.draw_preview()[0][40:])"))
    eventually(lab.page, lambda: saved_picture(lab, cell=1).endswith(latest), True)


def test_saved_widget_state_is_small_and_shows_the_picture_without_a_kernel(lab):
    source = "pw.Editor(pw.examples.sprinkler(), height=200)"
    lab.run(source, source)
    expect(lab.page.locator(".pgmw")).to_have_count(2)
    state = lab.page.evaluate(
        """async () => {
            const { outputArea } = jupyterapp.shell.currentWidget.content.widgets[0];
            const renderer = outputArea.widgets[0].widgets[1];
            return (await renderer._manager.promise).get_state_sync({ drop_defaults: true });
        }"""
    )
    assert len(state["state"]) == 4
    assert len(json.dumps(state)) < 15_000
    lab.command("docmanager:save")
    notebook = lab.saved_notebook()
    notebook.metadata["widgets"] = {"application/vnd.jupyter.widget-state+json": state}
    lab.reset()
    for cell in notebook.cells:
        cell.metadata["trusted"] = True
    lab.page.evaluate(
        """content => jupyterapp.serviceManager.contents.save(
            "with_state.ipynb", { type: "notebook", format: "json", content })""",
        notebook,
    )
    lab.open("with_state.ipynb")
    expect(lab.page.locator("[data-kernel]")).to_have_text(["No kernel: run the cell again"] * 2)
    expect(lab.page.locator(".jp-RenderedImage img:visible")).to_have_count(2)


def test_a_trellis_an_i_map_and_a_panel_offer_their_edits_after_a_rerun(lab):
    lab.run(
        "hmm = pw.HMM(start=[1], transition=[[1]], emission=[[0.5, 0.5]], symbols=['a', 'b'])\n"
        "bn = pw.BayesNet('A -> B')\n"
        "panel, trellis, i_map = pw.EvidencePanel(bn), pw.Trellis(hmm), pw.IMapExplorer(bn)\n"
        "display(panel, trellis, i_map)"
    )
    panel, trellis, i_map = (lab.page.locator(".pgmw").nth(at) for at in range(3))
    bar(panel, "A", "no").click()
    trellis.get_by_label("Observations, with spaces").fill("b a")
    lab.page.keyboard.press("Enter")
    button(i_map, "Clear").click()
    state, edited = (
        "[panel.evidence, trellis.observations, i_map.graph.arcs]",
        [{"A": "no"}, ["b", "a"], []],
    )
    assert lab.python(state) == edited
    lab.run_all()
    assert lab.python(state) == [{}, [], [["A", "B"]]]
    for widget in (panel, trellis, i_map):
        button(widget, "Restore").click()
    assert lab.python(state) == edited
