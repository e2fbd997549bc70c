"""The Gibbs, Ising and trellis widgets, played with and edited."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.gestures import PIXEL, button, card, cell, drag, eventually, point, type_cells


def test_gibbs_steps_plays_follows_an_editor_and_admits_being_stuck(lab):
    widget = lab.run(
        "ed = pw.Editor(pw.examples.sprinkler(), evidence={'Wet': 'yes'})\n"
        "g = pw.GibbsExplorer(ed, watch='Rain'); g"
    )
    yes = widget.locator("tr[data-state=yes] td")
    expect(yes.last).to_have_text("70.8%")
    button(widget, "Step").click()
    expect(card(widget, "Cloudy")).to_have_attribute("data-part", "redrawn")
    assert widget.locator("[data-part=blanket]").count() == 2
    state = lab.python("g.state")
    expect(widget).to_contain_text(
        f"P(Cloudy | Sprinkler = {state['Sprinkler']}, Rain = {state['Rain']})"
    )
    interval = widget.locator(f"[data-interval={state['Cloudy']}]")
    assert (
        point(interval, 0)[0] < point(widget.locator(".pgmw-gibbs-pin"))[0] < point(interval, 1)[0]
    )

    widget.get_by_label("Speed").select_option("Full speed")
    button(widget, "Play").click()
    eventually(lab.page, lambda: lab.python("g.sweeps") > 1000, True)
    button(widget, "Pause").click()
    widget.get_by_role("slider").fill("40")
    eventually(lab.page, lambda: lab.python("g.burn_in"), 40)
    count = lab.python("round(g.estimate['yes'] * (g.sweeps - 40))")
    expect(yes.nth(1)).to_have_text(f"{count:,}")

    lab.execute("ed.evidence = {'Cloudy': 'yes'}")
    expect(yes.last).to_have_text("80.0%")
    expect(widget.locator("[data-sweeps]")).to_have_text("0 sweeps")
    lab.execute("ed.model = pw.BayesNet('甲 -> <b>', cpts={'<b>': [[1, 0], [0, 1]]})")
    expect(widget.get_by_role("alert")).to_contain_text("The chain is stuck")
    expect(yes.nth(2)).to_have_text("refused")
    expect(card(widget, "<b>")).to_contain_text("<b>")


def test_ising_paints_denoises_and_pauses_off_screen(lab):
    widget = lab.run("i = pw.IsingExplorer(40); i", "print('\\n' * 200)")
    widget.scroll_into_view_if_needed()
    frame, canvas = widget.locator("[data-frame]"), widget.locator("[data-panel=gibbs] canvas")
    widget.get_by_label("Temperature").fill("1.5")
    drag(lab.page, point(canvas, 0.11, 0.51), point(canvas, 0.89, 0.51))
    eventually(lab.page, lambda: lab.python("i.painted[20, 4:36].min()"), 1)
    eventually(lab.page, lambda: canvas.evaluate(PIXEL, [20, 20]), [255, 190, 77, 255])
    button(widget, "Clear").click()
    button(widget, "Hold −1").click()
    canvas.press("Space")
    eventually(lab.page, lambda: lab.python("[i.temperature, i.painted[20, 20]]"), [1.5, -1])
    expect(frame).to_have_attribute("data-frame", "0")

    button(widget, "Clear").click()
    widget.get_by_label("Picture", exact=True).select_option("face")
    button(widget, "Play").click()
    expect(widget.locator("[data-panel=loopy_belief] [data-settled=true]")).to_contain_text(
        "Settled"
    )
    lab.page.get_by_text("print(").evaluate(
        "code => code.closest('.jp-Cell').scrollIntoView({block: 'end'})"
    )
    expect(button(widget, "Play")).to_be_attached()
    errors = lab.python("i.errors")
    assert errors["loopy_belief"] < errors["noisy"] / 3
    for name, error in errors.items():
        shown = widget.locator(f"[data-panel={name}] [data-error]")
        eventually(lab.page, lambda shown=shown: float(shown.get_attribute("data-error")), error)
    assert lab.python("i.errors") == errors


def test_the_trellis_follows_edits_to_steps_and_tables(lab):
    widget = lab.run("t = pw.Trellis(pw.examples.weather(), ['shirt', None]); t")

    def belief(step, state, kind):
        return widget.locator(f"[data-step='{step}'] [data-state={state}] [data-belief={kind}]")

    expect(belief(0, "sunny", "filtered")).to_have_text("83.3%")
    widget.get_by_label("Observation at step 1").select_option("raincoat")
    # 0.35 x 0.145, against 0.06 x 0.305 for cloudy and 0.01 x 0.4775 for rainy.
    expect(belief(0, "sunny", "smoothed")).to_have_text("68.7%")
    start = widget.locator("[data-table=start]")
    type_cells(start, 0, 2, "1")
    expect(widget.locator("[data-step='0'] [data-best=true]")).to_have_attribute(
        "data-state", "rainy"
    )

    slider = cell(start, 0, 0)
    drag(lab.page, point(slider, 0.1, 0.85), point(slider, 0.5, 0.85), release=False)
    expect(belief(0, "sunny", "filtered")).to_have_text("93.3%")
    assert lab.python("t.model.start['sunny']") == 0
    lab.page.mouse.up()
    assert lab.python("t.model.start['sunny']") == 0.5

    text = widget.get_by_label("Observations, with")
    text.fill("shirt _ shrit")
    text.press("Enter")
    expect(widget.get_by_role("alert")).to_contain_text("Did you mean 'shirt'")
    expect(widget.locator("[data-faulty=true]")).to_have_attribute("data-step", "2")
    assert widget.get_by_role("meter").count() == 0
    button(widget, "Undo").click()
    expect(text).to_have_value("shirt raincoat")

    lab.execute(
        "t.configure(model=pw.CRF.from_weights(['a', 'b'], [[0, 0], [0, 0]], {'long': {'b': 2}}),"
        " observations=[['long']] * 2000)"
    )
    type_cells(widget.locator("[data-table=weights]"), 0, 1, "-1")
    expect(belief(0, "b", "smoothed")).to_have_text("26.9%")
    assert lab.python("t.smoothed[1999, 'b']") == pytest.approx(1 / (1 + np.e))
    assert widget.locator("[data-step]").count() < 40
