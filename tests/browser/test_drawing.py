"""Building and editing a network with mouse and keyboard, in a real JupyterLab."""

import pytest
from playwright.sync_api import expect

from tests.browser.gestures import (
    bar,
    button,
    card,
    drag,
    eventually,
    expect_bar,
    point,
    select,
    type_cells,
)

SPRINKLER = "ed = pw.Editor(pw.examples.sprinkler()); ed"


def add_node(widget, name, across, down):
    widget.page.mouse.dblclick(*point(widget.locator(".pgmw-canvas"), across, down))
    widget.page.keyboard.type(name)
    widget.page.keyboard.press("Enter")
    card(widget, name).wait_for()


def draw_edge(widget, parent, child):
    handle = card(widget, parent).locator(".pgmw-handle")
    drag(widget.page, point(handle), point(card(widget, child)))


def test_the_sprinkler_is_built_from_a_blank_canvas(lab):
    widget = lab.run("ed = pw.Editor(); ed")
    expect(widget).to_contain_text("Double-click anywhere to add a node")
    for place in [("Cloudy", 0.5, 0.1), ("Sprinkler", 0.3, 0.4), ("Rain", 0.7, 0.4)]:
        add_node(widget, *place)
    add_node(widget, "Wet", 0.5, 0.72)
    for edge in ["Cloudy Sprinkler", "Cloudy Rain", "Sprinkler Wet", "Rain Wet"]:
        draw_edge(widget, *edge.split())
    expect(widget).to_contain_text("4 tables to fill")
    tables = {"Sprinkler": "0.1 50%", "Rain": "0,8 1/5", "Wet": ".99 .9 .9 0", "Cloudy": ".5"}
    for name, numbers in tables.items():
        select(widget, name)
        type_cells(widget, 0, 0, *numbers.split())
    bar(widget, "Wet", "yes").click()

    expect_bar(widget, "Rain", "yes", 0.7079)
    expect(widget).not_to_contain_text("to fill")
    assert lab.python("ed.posteriors['Rain']['yes']") == pytest.approx(0.7079, abs=5e-5)
    assert lab.python("ed.evidence") == {"Wet": "yes"}
    assert lab.python("ed.model == pw.examples.sprinkler()")


def test_keys_on_the_canvas_never_edit_the_notebook(lab):
    widget = lab.run(SPRINKLER, "second = 2")
    before = lab.cell_sources()
    select(widget, "Rain")
    for key in ["a", "x", "z", "d", "d", "m", "Delete", "a", "d", "d", "x", "v", "Shift+Enter"]:
        lab.page.keyboard.press(key)
    expect(card(widget, "Rain")).to_have_count(0)
    # A button that removes itself must not leave the focus with the notebook.
    bar(widget, "Wet", "yes").click()
    button(widget, "Retract Wet").click()
    expect(button(widget, "Retract Wet")).to_have_count(0)
    for key in "axdd":
        lab.page.keyboard.press(key)
    assert lab.cell_sources() == before
    assert lab.page.locator(".jp-Notebook .jp-CodeCell").count() == 2


def test_everything_works_from_the_keyboard(lab):
    widget = lab.run("ed = pw.Editor(); ed")
    keys = lab.page.keyboard
    widget.locator(".pgmw-canvas").focus()
    for name in ["病", "咳嗽"]:
        keys.press("n")
        keys.insert_text(name)
        keys.press("Enter")
        card(widget, name).wait_for()
    for key in ["e", "ArrowDown", "ArrowUp", "ArrowLeft", "ArrowRight"]:
        if not card(widget, "病").get_attribute("data-selected"):
            keys.press(key)
    keys.press("Enter")
    eventually(lab.page, lambda: lab.python("ed.model.edges"), [["咳嗽", "病"]])
    expect(widget.get_by_role("grid")).to_contain_text("咳嗽")
    keys.press("t")
    keys.type("0.9\n0.2\n")
    for key in ["Escape", "Enter", " "]:
        keys.press(key)
    expect_bar(widget, "咳嗽", "yes", 0.9 / 1.1)
    keys.press("ArrowLeft")
    expect_bar(widget, "病", "yes", 0.95)
    keys.press("?")
    expect(widget.get_by_role("dialog")).to_contain_text("Observe or retract")


def test_nodes_states_and_edges_are_edited_and_undone(lab):
    widget = lab.run(SPRINKLER)
    page = lab.page
    bar(widget, "Rain", "yes").click()
    card(widget, "Rain").locator(".pgmw-card-head").dblclick(position={"x": 14, "y": 8})
    page.keyboard.type("Shower\n")
    widget.get_by_role("grid", name="Table of Shower").wait_for()
    widget.get_by_label("State 1").fill("heavy")
    widget.get_by_label("Add a state").fill("light")
    page.keyboard.press("Enter")
    button(widget, "Remove the state no").click()
    expect(card(widget, "Shower").locator("[data-state]")).to_have_text(["heavy100%", "light0"])
    assert lab.python("ed.evidence") == {"Shower": "heavy"}

    x, y = point(card(widget, "Cloudy"), 0.2, 0.15)
    before = lab.python("ed.model.notes.positions['Cloudy']")
    drag(page, (x, y), (x - 250, y))
    assert lab.python("ed.model.notes.positions['Cloudy']") == [before[0] - 250, before[1]]
    page.mouse.click(*point(widget.locator("[data-from=Sprinkler][data-to=Wet] .pgmw-line")))
    button(widget, "Delete the edge").click()
    assert lab.python("ed.model.parents('Wet')") == ["Shower"]

    for _ in range(7):
        page.keyboard.press("Control+z")
    assert lab.python("[ed.model == pw.examples.sprinkler(), ed.evidence]") == [True, {}]
    assert lab.python("ed.model.notes.positions['Cloudy']") == before
    button(widget, "Redo observe").click()
    expect_bar(widget, "Rain", "yes", 1)


def test_a_cycle_is_refused_and_shown(lab):
    widget = lab.run(SPRINKLER)
    draw_edge(widget, "Wet", "Cloudy")
    expect(widget.get_by_role("alert")).to_contain_text("Wet -> Cloudy -> Sprinkler -> Wet")
    assert lab.python("len(ed.model.edges)") == 4


def test_python_drives_the_page_and_dimming_follows_evidence(lab):
    widget = lab.run(SPRINKLER)
    card(widget, "Sprinkler").hover()
    button(widget, "Use Sprinkler as the source").click()
    dimmed = widget.locator("[data-separated=true]")
    lab.execute("ed.evidence = {'Cloudy': 'yes'}")
    expect(dimmed).to_have_attribute("data-node", "Rain")
    lab.execute("ed.evidence = {'Cloudy': 'yes', 'Wet': pw.Likelihood([0.8, 0.2])}")
    expect(dimmed).to_have_count(0)
    lab.execute("ed.model = pw.examples.burglary()")
    expect_bar(widget, "Burglary", "yes", 0.001)
    assert lab.python("[ed.evidence, ed.source]") == [{}, None]
    # More messages than Jupyter lets through must still end on the last value.
    lab.execute(
        "for n in range(1, 4001): ed.evidence = {'Alarm': pw.Target([n / 5000, 1 - n / 5000])}"
    )
    expect_bar(widget, "Alarm", "yes", 0.8)


def test_impossible_evidence_shows_a_message_and_no_numbers(lab):
    widget = lab.run(SPRINKLER)
    for name, state in [("Sprinkler", "no"), ("Rain", "no"), ("Wet", "yes")]:
        bar(widget, name, state).click()
    expect(widget.get_by_role("alert")).to_contain_text("Sprinkler = no")
    expect(widget.locator("[aria-valuenow]")).to_have_count(0)
    assert "%" not in widget.locator(".pgmw-canvas").inner_text()
    assert lab.python("[ed.posteriors, type(ed.problem).__name__]") == [None, "ImpossibleEvidence"]
    button(widget, "Retract these").click()
    expect_bar(widget, "Wet", "yes", 0.6471)


def test_markup_in_names_stays_text(lab):
    name = "<img src=x onerror=window.attacked=1> $x$"
    widget = lab.run(
        f"name = {name!r}\n"
        "bn = pw.BayesNet([(name, '__proto__')], {name: [name, 'b']})\n"
        "display(bn.cpt('__proto__'))\n"
        "ed = pw.Editor(bn, evidence={name: name}, select='__proto__', panel='evidence'); ed"
    )
    expect(widget.get_by_role("grid")).to_contain_text(name)
    expect(card(widget, name)).to_contain_text(name)
    assert lab.page.locator("img[src=x]").count() == 0
    assert lab.page.evaluate("window.attacked") is None


def test_touch_observes_and_drags(lab):
    widget = lab.run(SPRINKLER)
    bar(widget, "Wet", "yes").tap()
    expect_bar(widget, "Rain", "yes", 0.7079)
    session = lab.page.context.new_cdp_session(lab.page)
    for kind, across in [("touchStart", 0.6), ("touchMove", 0.4), ("touchMove", 0.25)]:
        x, y = point(bar(widget, "Cloudy", "yes"), across)
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    read = lambda: lab.python("ed.posteriors['Cloudy']['yes']")  # noqa: E731
    eventually(lab.page, read, pytest.approx(0.25, abs=0.01))


def test_a_markov_network_and_a_chain_graph_are_drawn(lab):
    widget = lab.run("ed = pw.Editor(); ed")
    widget.get_by_label("Kind of model").select_option("markov_net")
    add_node(widget, "A", 0.3, 0.4)
    add_node(widget, "B", 0.7, 0.4)
    draw_edge(widget, "A", "B")
    expect(widget.get_by_role("grid")).to_contain_text("A")
    type_cells(widget, 0, 0, "1", "8", "5", "6", key="Tab")
    expect(widget).to_contain_text("Z = 20")
    expect_bar(widget, "A", "no", 0.55)
    assert widget.locator(".pgmw-head").count() == 0

    lab.execute("ed.model = pw.ChainGraph('A -> C; B -> D'); ed.source = 'A'")
    expect(widget.locator("[data-separated=true]")).to_have_count(2)
    button(widget, "Undirected").click()
    draw_edge(widget, "C", "D")
    expect(widget.locator("[data-separated=true]")).to_have_count(1)
    expect(card(widget, "B")).to_have_attribute("data-separated", "true")
    assert lab.python("ed.model.graph.links") == [["C", "D"]]
