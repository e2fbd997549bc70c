"""Drawing a dynamic network, and acting on its timeline."""

import pytest
from playwright.sync_api import expect

from tests.browser.gestures import (
    bar,
    button,
    card,
    drag,
    drop_file,
    expect_bar,
    open_panel,
    point,
    select,
    type_cells,
)

UMBRELLA = "ed = pw.Editor(pw.examples.umbrella())\ned"


def step_cell(widget, name, state, step):
    return widget.locator(f"[data-of={name}][data-lane={state}] [data-step='{step}']")


def enter(widget, label, text):
    field = widget.get_by_role("textbox", name=label, exact=True)
    field.fill(text)
    field.press("Enter")


def test_the_umbrella_world_is_drawn_from_a_bayesian_network(lab):
    widget = lab.run(
        "bn = pw.BayesNet('Rain -> Umbrella', cpts={'Umbrella': [[0.9, 0.1], [0.2, 0.8]]})\n"
        "ed = pw.Editor(bn)\ned"
    )
    page, rain = lab.page, card(widget, "Rain")
    drag(page, point(rain.locator(".pgmw-handle")), point(rain, 1.6), release=False)
    page.mouse.move(*point(rain), steps=3)
    page.mouse.up()
    expect(widget.locator(".pgmw-losses")).to_contain_text("Rain and Umbrella are now in time")
    expect(widget.locator("[data-from=Rain][data-to=Rain]")).to_have_text("t−1")
    select(widget, "Rain")
    type_cells(widget, 0, 0, "0.7", "0.3")
    widget.get_by_role("button", name="Step 0").click()
    widget.get_by_role("grid", name="Table of Rain[0]").wait_for()
    type_cells(widget, 0, 0, "1")
    button(widget, "Next step").click()
    expect_bar(widget, "Rain", "yes", 0.7)
    assert lab.python("ed.model == pw.examples.umbrella().with_start('Rain', [1, 0])")

    widget.locator("[data-from=Rain][data-to=Rain] .pgmw-lag").click()
    button(widget, "Longer lag").click()
    expect(widget.locator("[data-from=Rain][data-to=Rain]")).to_have_text("t−2")
    button(widget, "Delete the edge").click()
    select(widget, "Rain")
    button(widget, "Static").click()
    expect(card(widget, "Rain")).to_contain_text("static")
    select(widget, "Umbrella")
    button(widget, "Static").click()
    expect(widget.get_by_role("region", name="Timeline")).to_have_count(0)
    assert lab.python("type(ed.model).__name__") == "BayesNet"


def test_findings_by_click_key_and_table_then_the_unrolled_graph(lab):
    widget = lab.run(UMBRELLA)
    keys = lab.page.keyboard
    step_cell(widget, "Umbrella", "yes", 0).click()
    expect_bar(widget, "Rain", "yes", 0.8182)
    for key in "ArrowRight", "1", "ArrowRight", "ArrowDown", "Space", "Home":
        keys.press(key)
    assert lab.python("ed.evidence") == {"Umbrella": ["yes", "yes", None, "no"]}
    expect_bar(
        widget, "Rain", "yes", lab.python("ed.model.posterior(ed.evidence)['Rain'][0, 'yes']")
    )
    expect(widget.get_by_role("grid")).to_contain_text("Forecast from step 4")
    button(widget, "Filtered").click()
    expect_bar(widget, "Rain", "yes", 0.8182)
    lab.page.mouse.click(*point(card(widget, "Rain").locator(".pgmw-band"), 0.25))
    expect_bar(widget, "Rain", "yes", 0.6533)

    button(widget, "From a table…").click()
    widget.get_by_role("textbox", name="Rows of findings").fill("Umbrella\nno\n\nyes")
    button(widget, "Use these rows").click()
    drag(lab.page, *(point(step_cell(widget, "Rain", "no", step)) for step in (4, 3)))
    assert lab.python("ed.evidence") == {
        "Umbrella": ["no", None, "yes", None, None],
        "Rain": [None, None, None, "no", "no"],
    }

    enter(widget, "Number of steps", "3")
    expect(widget.locator(".pgmw-banner", has_text="findings up to step 4")).to_be_visible()
    assert lab.python("len(ed.evidence['Rain'])") == 5
    button(widget, "Retract those after step 2").click()
    panel = open_panel(widget, "Trails")
    button(panel, "Show the unrolled graph").click()
    lab.execute("ed.source = 'Rain[0]'")
    step_cell(widget, "Rain", "yes", 1).click()
    expect(card(widget, "Rain[2]")).to_have_attribute("data-separated", "true")
    expect(panel).to_contain_text("separated")
    expect(widget.get_by_role("button", name="Lay out")).to_have_count(0)
    expect(widget.locator(".pgmw-handle")).to_have_count(0)
    button(widget, "Unrolled").click()
    expect(bar(widget, "Rain", "yes")).to_have_attribute("data-finding", "observed")

    button(widget, "From a table…").click()
    days = "day,Umbrella\n2024-02-28,no\n2024-02-29,no\n2024-03-02,yes"
    widget.get_by_role("textbox", name="Rows of findings").fill(days)
    widget.get_by_role("textbox", name="Column that numbers the steps").fill("day")
    button(widget, "Use these rows").click()
    step_cell(widget, "Rain", "yes", 2).click()
    expect(widget.locator(".pgmw-step-labels [data-chosen]")).to_have_text("2024-03-01")
    expect(widget.locator(".pgmw-status")).to_contain_text("Step 2, day = 2024-03-01")


def test_a_thousand_steps_from_a_file_with_an_impossible_one(lab):
    widget = lab.run(
        "ed = pw.Editor(pw.examples.umbrella().with_cpt('Umbrella', [[1, 0], [0.2, 0.8]]))\ned",
        "pw.EvidencePanel(ed)",
    )
    step_cell(widget, "Rain", "yes", 0).wait_for()
    rows = ["yes," if step != 700 else "no,yes" for step in range(1000)]
    drop_file(widget, "log.csv", "\n".join(["Umbrella,Rain", *rows]).encode())
    expect(widget.locator(".pgmw-banner", has_text="impossible at step 700")).to_be_visible()
    button(widget, "Retract these").click()
    expect(step_cell(widget, "Rain", "yes", 700)).to_be_in_viewport()
    assert widget.get_by_role("gridcell").count() < 250
    expected = lab.python("ed.model.posterior(ed.evidence)['Rain'][700, 'yes']")
    expect_bar(widget, "Rain", "yes", expected)
    panel = lab.page.locator(".pgmw").nth(1)
    step_cell(panel, "Rain", "no", 700).click()
    expect_bar(widget, "Rain", "no", 1)
    assert lab.python("ed.posteriors['Rain'][700, 'no']") == pytest.approx(1)


def test_a_longer_lag_leaves_the_usual_table_open_and_pasted_dates_get_a_unit(lab):
    widget = lab.run(UMBRELLA)
    select(widget, "Rain")
    widget.get_by_role("button", name="Step 0").click()
    widget.get_by_role("button", name="From step 1").click()
    widget.get_by_label("Add a parent").select_option(label="Rain[t-2]")
    usual = widget.get_by_role("button", name="From step 2")
    expect(usual).to_have_attribute("aria-pressed", "true")

    widget.locator(".pgmw-lanes").evaluate(
        """(lanes, text) => {
            const clipboardData = new DataTransfer();
            clipboardData.setData("text/plain", text);
            lanes.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
        }""",
        "month\tUmbrella\n2024-01\tyes\n2024-04\tno\n",
    )
    expect(widget.get_by_label("Column that numbers the steps")).to_have_value("month")
    button(widget, "Use these rows").click()
    expect(widget.locator(".pgmw-losses")).to_contain_text("A step is one quarter")
    button(widget, "From a table…").click()
    widget.get_by_label("Length of a step").select_option("month")
    button(widget, "Use these rows").click()
    expect(widget.locator(".pgmw-losses")).to_contain_text("A step is one month")
    assert lab.python("ed.evidence") == {"Umbrella": ["yes", None, None, "no"]}
