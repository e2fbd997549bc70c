"""Acting on a number's card, and typing equations."""

import inspect
import math
import re

import pytest
from playwright.sync_api import expect

from tests.browser.gestures import (
    BLOCK,
    bar,
    button,
    card,
    drag,
    equation,
    eventually,
    expect_bar,
    open_panel,
    point,
    release_kernel,
    shown,
)
from tests.workspace.test_numbers import bridge

BRIDGE = f"{inspect.getsource(bridge)}\ned = pw.Editor(bridge(), height=520)\ned"


def part(widget, name, which="value"):
    return card(widget, name).locator(f"[data-part={which}]")


def mean(widget, name):
    value = card(widget, name).locator(".pgmw-number").get_attribute("data-mean")
    return value and float(value)


def expect_mean(widget, name, value, tolerance=1e-6):
    eventually(widget.page, lambda: mean(widget, name), pytest.approx(value, abs=tolerance))


def type_keys(lab, text):
    for key in text:
        lab.page.keyboard.press("Tab" if key == "\t" else key)


def test_a_gaussian_network_follows_a_drag_while_the_kernel_is_busy(lab):
    widget = lab.run(BRIDGE)
    expect(card(widget, "Load")).to_contain_text("46 kN")
    expect(card(widget, "Load")).to_contain_text("25.1 to 73.6")
    expect(bar(widget, "Fail", "yes")).to_contain_text("2.9e-4")
    track, ticks = part(widget, "Load"), widget.locator(".pgmw-ticks > span")
    axes = ticks.evaluate_all("all => all.map(tick => tick.outerHTML)")
    drag(lab.page, point(track, 0.3), point(track, 0.4), release=False)
    eventually(lab.page, lambda: abs(2 * mean(widget, "Load") - 5 - 87) > 1, True)
    expect_mean(widget, "Gauge", 2 * mean(widget, "Load") - 5)
    lab.start(BLOCK)
    for across in 0.9, 0.55:
        lab.page.mouse.move(*point(track, across))
        value = mean(widget, "Load")
        expected = bridge().marginals({"Load": value})
        expect_mean(widget, "Flow", expected["Flow"].mean())
        expect_bar(widget, "Season", "wet", expected["Season"]["wet"], 1e-12)
        assert shown(widget, "Fail", "yes") == pytest.approx(expected["Fail"]["yes"], rel=1e-8)
        high = card(widget, "Flow").locator(".pgmw-number").get_attribute("data-high")
        assert float(high) == pytest.approx(expected["Flow"].quantile(0.95))
    assert ticks.evaluate_all("all => all.map(tick => tick.outerHTML)") == axes
    expect(widget.locator("[data-stale='true']")).to_have_count(0)
    release_kernel(lab)
    lab.page.mouse.up()
    assert lab.python("dict(ed.evidence)") == {"Load": value}
    track.click(position={"x": 0.55 * track.bounding_box()["width"], "y": 20})
    assert lab.python("dict(ed.evidence)") == {}


def test_a_value_is_typed_nudged_forced_and_retracted(lab):
    widget = lab.run(BRIDGE)
    card(widget, "Load").get_by_title("Type a value").click()
    lab.page.keyboard.type("70\n")
    expect_mean(widget, "Gauge", 135)
    expect(widget.locator(".pgmw-status")).to_contain_text("Load = 70")
    lab.page.keyboard.press("Shift+ArrowRight")
    expect_mean(widget, "Gauge", 136)
    lab.page.keyboard.press("Alt+ArrowLeft")
    expect_bar(widget, "Season", "wet", 0.3)
    assert lab.python("[dict(ed.evidence), dict(ed.actions)]") == [{}, {"Load": 68}]
    lab.page.keyboard.press("Enter")
    lab.page.keyboard.type("1,00\n")
    expect(widget).to_contain_text("“1,00” is not a value or a range for Load")
    lab.page.keyboard.press("Delete")
    expect_mean(widget, "Load", 46)
    assert lab.python("[len(ed.model.variables), dict(ed.actions)]") == [7, {}]


def test_a_draft_follows_a_rename_and_a_value_may_have_its_unit(lab):
    widget = lab.run(BRIDGE)
    equation(widget, "Gauge").fill("3 * Load +")
    card(widget, "Load").get_by_title("Type a value").click()
    lab.page.keyboard.type("70 kN\n")
    expect_mean(widget, "Gauge", 135)
    card(widget, "Load").locator(".pgmw-card-name").dblclick()
    lab.page.keyboard.press("ControlOrMeta+a")
    lab.page.keyboard.type("Dead load\n")
    expect(card(widget, "Dead load")).to_be_visible()
    expect(equation(widget, "Gauge")).to_have_value("3 * `Dead load` +")


def test_a_bar_in_a_mixed_network_is_tried_and_marked_stale_when_behind(lab):
    widget = lab.run(BRIDGE)
    wet = bar(widget, "Season", "wet")
    drag(lab.page, point(wet), point(wet, 0.8), release=False)
    expect_mean(widget, "Load", 40 + 20 * shown(widget, "Season", "wet"))
    lab.start(BLOCK)
    lab.page.mouse.move(*point(wet, 0.1))
    expect(widget.locator("[data-stale='true']")).to_have_count(1)
    release_kernel(lab)
    lab.page.mouse.up()
    expect_mean(widget, "Load", 42, 0.2)


def test_an_equation_is_completed_previewed_kept_and_applied(lab):
    widget = lab.run(BRIDGE, "1")
    keys, note = lab.page.keyboard, widget.locator(".pgmw-equation-note")
    field = equation(widget, "Leaves")
    widget.get_by_role("group", name="Kind of node").get_by_role("button", name="Number").click()
    expect(widget).to_contain_text("The table of Leaves was deleted.")
    expect(field).to_have_value("Normal(0, 1)")
    field.fill("")
    type_keys(lab, "nor\tstr\n / 10, 1) if sea\t == 'd\t else 2 ^ 3")
    text = "Normal(Strength / 10, 1) if Season == 'dry' else 2 ^ 3"
    expect(field).to_have_value(text)
    expect(widget.locator(".pgmw-equation mark")).to_have_text("^")
    expect(note).to_have_text("Write ** in place of ^.")
    keys.press("Enter")
    assert lab.python("ed.model.family('Leaves').rule.text") == "Normal(0, 1)"

    equation(widget, "Load")
    button(widget, "Equations not applied: Leaves").click()
    expect(field).to_have_value(text)
    expect(field).to_be_focused()
    for _ in range(4):
        keys.press("Backspace")
    expect(note).to_have_text("This will draw an arrow from Strength.")
    expect(widget.get_by_role("group", name="Preview")).to_contain_text("8.3")
    assert mean(widget, "Leaves") == 0
    widget.get_by_label("Unit").fill("千克")
    keys.press("Enter")
    expect(card(widget, "Leaves")).to_contain_text("8.3 千克")
    assert lab.python("ed.model.parents('Leaves')") == ["Season", "Strength"]
    field.press("Control+z")
    expect(field).to_have_value("Normal(0, 1)")
    assert len(lab.cell_sources()) == 2


def test_an_input_method_and_type_ahead_reach_a_gate_and_a_utility(lab):
    widget = lab.run("ed = pw.Editor(pw.BayesNet('下雨 -> Wet <- Hose; Wet -> Joy'))\ned")
    field = equation(widget, "Wet")
    widget.get_by_label("Form of the table").select_option("equation")
    field.fill("Hose or ")
    session = lab.page.context.new_cdp_session(lab.page)
    session.send("Input.imeSetComposition", {"text": "xia", "selectionStart": 3, "selectionEnd": 3})
    field.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    session.send("Input.insertText", {"text": "下"})
    expect(widget.get_by_role("listbox").get_by_role("option")).to_have_text(["下雨"])
    type_keys(lab, "\t\n")
    expect_bar(widget, "Wet", "yes", 0.75)

    field = equation(widget, "Joy")
    widget.get_by_role("group", name="Kind of node").get_by_role("button", name="Utility").click()
    expect(widget.get_by_label("Form of the table")).not_to_have_value("table")
    widget.get_by_label("Form of the table").select_option("utility_equation")
    expect(field).to_have_value("0")
    equation(widget, "Wet")
    equation(widget, "Joy")
    lab.page.keyboard.type("t + 8 * Wet\n")
    expect(card(widget, "Joy").locator(".pgmw-utility")).to_have_text("6")


def test_panels_work_or_say_why_not(lab):
    widget = lab.run(BRIDGE.replace("height", "source='Season', evidence={'Load': 70}, height"))
    expect(card(widget, "Gauge")).to_have_attribute("data-separated", "true")
    for title in "Trails", "Markov blanket", "Independences", "Moral graph", "Equivalence":
        panel = open_panel(widget, title)
        expect(panel.locator(".pgmw-stale")).to_have_count(0)
        expect(panel.get_by_role("alert")).to_have_count(0)
    expect(open_panel(widget, "Factorisation")).to_contain_text(re.compile(r"Gauge\s\|\sLoad"))
    expect(open_panel(widget, "Sensitivity")).to_contain_text("are numbers, which have none")
    button(widget, "Evidence").click()
    widget.get_by_label("Save the evidence as a scenario").fill("Heavy")
    lab.page.keyboard.press("Enter")
    widget.get_by_label("Variable to compare").select_option("Gauge")
    expect(widget.get_by_label("Scenarios compared")).to_contain_text("135")


def test_a_range_is_dragged_and_typed_and_its_answers_are_marked(lab):
    widget = lab.run(BRIDGE)
    track = part(widget, "Strength")
    drag(lab.page, point(part(widget, "Strength", "low")), point(track, 0.5), release=False)
    half_normal = 110 + 8 * (2 / math.pi) ** 0.5
    expect_mean(widget, "Strength", half_normal, 0.05)
    assert lab.python("dict(ed.evidence)") == {}
    lab.page.mouse.up()
    expect(widget.locator(".pgmw-status")).to_contain_text("Strength ≥ 110")
    expect(card(widget, "Strength")).to_contain_text("≈116.4 kN")
    expect(card(widget, "Strength").get_by_title(re.compile(r"out by about \d"))).to_be_visible()
    drag(lab.page, point(part(widget, "Strength", "low")), point(track, -0.1))
    assert lab.python("dict(ed.evidence)") == {}

    lab.page.keyboard.down("Shift")
    drag(lab.page, point(track, 0.7), point(track, 0.3))
    lab.page.keyboard.up("Shift")
    low, high = lab.python("ed.evidence['Strength'].arguments")
    assert (low + high) / 2 == pytest.approx(110, abs=0.5)
    part(widget, "Strength", "high").press("Shift+ArrowRight")
    assert lab.python("ed.evidence['Strength'].arguments") == [low, high + 0.5]
    card(widget, "Strength").get_by_title("Type a value").click()
    lab.page.keyboard.type("<=110\n")
    expect_mean(widget, "Strength", 220 - half_normal, 0.05)


def test_a_count_takes_whole_values_and_the_kernel_tries_them(lab):
    widget = lab.run(
        "cpts = {'Rate': pw.Equation('Gamma(4, 1)'), 'Count': pw.Equation('Poisson(Rate)')}\n"
        "ed = pw.Editor(pw.BayesNet('Rate -> Count', cpts=cpts))\ned"
    )
    track = part(widget, "Count")
    drag(lab.page, point(track, 0.2), point(track, 0.53), release=False)
    count = mean(widget, "Count")
    assert count == round(count)
    expect_mean(widget, "Rate", (4 + count) / 2, 0.01)
    lab.page.mouse.up()
    track.press("ArrowRight")
    expect_mean(widget, "Rate", (5 + count) / 2, 0.01)


def test_an_observed_state_is_certain_and_a_new_number_takes_the_focus(lab):
    widget = lab.run(
        "texts = {'Load': 'Gumbel(50, 8)', 'Strength': 'LogNormal(5, 0.1)'}\n"
        "texts |= dict.fromkeys(['Fail', 'Alarm'], 'Load > Strength')\n"
        "cpts = {name: pw.Equation(text) for name, text in texts.items()}\n"
        "graph = 'Load -> Fail <- Strength; Load -> Alarm <- Strength; Wind'\n"
        "ed = pw.Editor(pw.BayesNet(graph, cpts=cpts), height=620)\ned"
    )
    expect(bar(widget, "Fail", "no").locator(".pgmw-value")).to_have_text(">99.9%")
    bar(widget, "Fail", "yes").click()
    expect(card(widget, "Fail").locator(".pgmw-value")).to_have_text(["100%", "0"])
    expect(card(widget, "Fail").locator(".pgmw-caveat")).to_have_count(0)
    field = equation(widget, "Wind")
    widget.locator(".pgmw-kinds").get_by_text("Number").click()
    expect(field).to_be_focused()
