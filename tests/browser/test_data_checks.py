"""The Data panel's cases, validation, tests and strengths, in a real notebook."""

from playwright.sync_api import expect

from tests.browser.gestures import bar, button, card, eventually, expect_bar

OPEN = """
rows = pw.examples.sprinkler().sample(2000, seed=0).astype(object)
rows.iloc[1, rows.columns.get_loc("Cloudy")] = None
ed = pw.Editor("Cloudy -> Sprinkler -> Wet <- Rain", data=rows, prior=1, evidence={"Wet": "no"})
ed
"""


def test_rows_are_stepped_through_and_the_users_evidence_comes_back(lab):
    widget = lab.run(OPEN)
    panel = widget.locator("[data-panel='data']")
    row = panel.get_by_label("Row", exact=True)
    button(panel, "Cases").click()
    panel.get_by_label("Target").select_option("Rain")
    expect(row).to_have_value("1")
    button(panel, "Next row").click()
    expect(panel).to_contain_text("Gaps, which are not observed: Cloudy.")
    expect(card(widget, "Rain")).to_contain_text(f"true: {lab.python('rows.Rain[1]')}")
    expect_bar(widget, "Rain", "yes", lab.python("ed.model.predict(rows, 'Rain')['yes'][1]"))

    row.fill("2001")
    row.press("Enter")
    expect(widget).to_contain_text("There is no row 2,001.")
    panel.locator(".pgmw-data-list button").first.click()
    worst = lab.python("pw.surprising_rows(ed.model, rows)[0].position")
    expect(row).to_have_value(str(worst + 1))
    button(panel, "Previous row").click()
    expect(row).to_have_value(str(worst))
    bar(widget, "Rain", "yes").click()
    expect(widget).to_contain_text("is shown in place of your evidence")

    lab.reload()
    expect(row).to_have_value(str(worst))
    button(panel, "Close the panel").click()
    expect_bar(widget, "Rain", "yes", lab.python("ed.model.query('Rain', {'Wet': 'no'})['yes']"))
    assert lab.python("dict(ed.evidence)") == {"Wet": "no"}


def test_every_view_of_the_work_names_the_row_and_can_end_it(lab):
    lab.run(OPEN, "pw.EvidencePanel(ed)")
    status, other = lab.page.locator(".pgmw-status"), lab.page.locator(".pgmw-evidence-panel")
    panel = lab.page.locator("[data-panel='data']")
    button(panel, "Cases").click()
    button(panel, "Show row 1").click()
    for view in (status, other):
        expect(view).to_contain_text("Row 1 of the data")
    button(other, "Stop showing this row").click()
    expect(status).to_contain_text("Wet = no")
    expect_bar(other, "Rain", "yes", lab.python("ed.posteriors['Rain']['yes']"))


def test_a_missing_edge_is_added_and_the_plots_and_strengths_follow(lab):
    widget = lab.run(OPEN)
    panel = widget.locator("[data-panel='data']")
    missing = widget.locator(".pgmw-edge[data-tone='bad']:not([data-from])")
    plots = panel.locator(".pgmw-data-plots")
    loss = "f'{pw.cross_validate(ed.model, rows, \"Rain\", 5).log_loss:.4f}'"

    button(panel, "Test").click()
    expect(missing).to_have_count(2)
    expect(panel.get_by_role("listitem").first).to_contain_text("The graph makes them independent.")
    button(panel, "Add Cloudy → Rain").click()
    expect(panel.locator("[data-verdict='passed']")).to_be_visible()
    expect(missing).to_have_count(0)

    button(panel, "Validate").click()
    panel.get_by_label("Target").select_option("Rain")
    expect(panel).to_contain_text("Cross-validated.")
    expect(plots.get_by_role("img")).to_have_count(3)
    expect(plots).to_contain_text(before := lab.python(loss))
    button(widget, "Undo add edge").click()
    expect(plots).to_contain_text(after := lab.python(loss))
    assert before != after

    button(panel, "Strength").click()
    expect(panel.get_by_role("list", name="Legend")).to_be_visible()
    strongest_first = lab.python("list(pw.Scorer(rows).edge_strengths(ed.model))")

    def by_width():
        return widget.locator(".pgmw-edge[data-from][data-tone]").evaluate_all(
            """edges => edges
                .map(edge => [parseFloat(getComputedStyle(edge.firstChild).strokeWidth), edge])
                .sort(([a], [b]) => b - a).map(([, { dataset }]) => [dataset.from, dataset.to])"""
        )

    eventually(lab.page, by_width, strongest_first)
