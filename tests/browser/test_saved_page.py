"""What a reader does in a saved page."""

import math
import re
from html import escape

import pytest
from playwright.sync_api import expect

import pgm_widgets as pw
from tests.browser.gestures import bar, button, card, drag, eventually, expect_bar, point
from tests.browser.saved_pages import offline_tab, open_page
from tests.support import shared

BN = pw.examples.sprinkler()
WET = {"Wet": "yes"}


@pytest.fixture
def tab(browser):
    with offline_tab(browser) as opened:
        yield opened


@pytest.fixture
def path(tmp_path):
    return tmp_path / "page.html"


def expect_rain(page, given, model=BN):
    expect_bar(page, "Rain", "yes", model.query("Rain", given)["yes"], 1e-9)


def test_clicks_drags_do_and_scenarios_are_kept_in_the_address(tab, path):
    work = pw.Document(BN, WET, scenarios={"Grey": {"Cloudy": pw.Likelihood([3, 1])}})
    page = open_page(tab, work, path)
    expect_bar(page, "Rain", "yes", 0.7079)
    button(page, "Set by do").click()
    bar(page, "Sprinkler", "yes").click()
    forced = BN.do({"Sprinkler": "yes"})
    expect_rain(page, WET, forced)
    cloudy = bar(page, "Cloudy", "yes")
    drag(tab, point(cloudy, 0.5), point(cloudy, 0.2), release=False)
    aimed = {**WET, "Cloudy": pw.Target([0.2, 0.8])}
    expect_rain(page, aimed, forced)
    tab.mouse.up()
    eventually(tab, lambda: "likelihood(Cloudy)" in tab.url, True)
    tab.reload()
    expect_rain(page, aimed, forced)
    page.get_by_label("Scenario").select_option("Grey")
    expect_rain(page, work.scenarios["Grey"])
    expect(page.get_by_label("Scenario")).to_have_value("Grey")
    button(page, "Retract Cloudy").click()
    expect_rain(page, {})
    tab.reload()
    expect_rain(page, {})


def test_tables_comments_and_separation_can_be_read_and_nothing_edited(tab, path):
    model = BN.with_notes(comments={"Wet": "Look at dawn."})
    page = open_page(tab, model, path, given={"Cloudy": "yes"})
    name = card(page, "Wet").locator(".pgmw-card-name")
    name.dblclick()
    expect(page.get_by_role("complementary")).to_contain_text("Look at dawn.")
    rows = [row.split() for row in page.locator("tr").all_inner_texts()]
    assert rows[0] == [*BN.parents("Wet"), *BN.states("Wet")]
    for first, second, *numbers in rows[1:]:
        assert list(map(float, numbers)) == [BN.cpt("Wet")[first, second, s] for s in rows[0][2:]]
    assert len(rows) == 5
    place = card(page, "Wet").get_attribute("style")
    drag(tab, point(name), (30, 300))
    page.locator(".pgmw-canvas").dblclick(position={"x": 5, "y": 5})
    card(page, "Rain").locator(".pgmw-card-name").click()
    for key in ["Delete", "F2", "n", "e", "Shift+ArrowLeft", "s"]:
        page.locator(".pgmw-canvas").press(key)
    expect(card(page, "Sprinkler")).to_have_attribute("data-separated", "true")
    assert card(page, "Wet").get_attribute("style") == place
    assert page.locator("input, [role=alert], .pgmw-new-card, .pgmw-handle:visible").count() == 0


def test_impossible_evidence_and_bad_links_are_named(tab, path):
    fragment = "#Cloudy=no&Wet=yes&Rain=no&do(Sprinkler)=no"
    page = open_page(tab, BN, path, fragment, given=WET)
    expect(page.get_by_role("alert")).to_contain_text(
        "Wet = yes and Rain = no cannot hold together. The cause is do(Sprinkler = no)."
    )
    assert page.locator("[aria-valuenow]").count() == 0
    button(page, "Retract the action").click()
    expect_bar(page, "Sprinkler", "yes", 1)
    for fragment, reason in [
        ("Rain=no&Snow=yes", "no node “Snow”"),
        ("Rain=maybe", "no state “maybe”"),
        ("likelihood(Rain)=1,2", "name each state once, as in yes:1,no:1."),
        ("likelihood(Rain)=yes:-1,no:2", "one number for each state"),
        ("likelihood(Rain)=wet:1,dry:2", "name each state once"),
        ("likelihood(Rain)=yes:x,no:2", "one number for each state"),
        ("likelihood(Rain)=yes:1,no:2,no:3", "name each state once"),
        ("Rain=no&do(Rain)=yes", "two findings"),
        ("%E0%A4", "not a finding"),
    ]:
        tab.goto(f"{path.as_uri()}#{fragment}")
        expect(page.get_by_role("alert")).to_contain_text(reason)
        expect_rain(page, WET)


def test_a_link_keeps_its_meaning_when_the_states_are_put_in_another_order(tab, path):
    prior = {"A+": 0.5, "a:b, c": 0.3, "O": 0.2}
    before, after = (
        pw.BayesNet("Group", {"Group": states}, {"Group": [prior[state] for state in states]})
        for states in (list(prior), list(prior)[::-1])
    )
    page = open_page(tab, before, path, "#Group=A+")
    expect_bar(page, "Group", "A+", 1)
    other = bar(page, "Group", "O")
    drag(tab, point(other, 0.3), point(other, 0.6))
    eventually(tab, lambda: "likelihood(Group)" in tab.url, True)
    page = open_page(tab, after, path, tab.url.removeprefix(path.as_uri()))
    expect_bar(page, "Group", "O", 0.6, 0.01)
    tab.evaluate(
        """() => ["#Group=B", "#Group=O"].forEach(link => {
            history.replaceState(null, "", link);
            dispatchEvent(new HashChangeEvent("hashchange"));
        })"""
    )
    expect_bar(page, "Group", "O", 1)


def test_a_file_that_was_cut_short_says_so(tab, path):
    open_page(tab, BN, path)
    expect(tab.get_by_text("has not opened")).to_have_count(0)
    path.write_bytes(path.read_bytes()[:100_000])
    tab.reload()
    expect(tab.get_by_text("has not opened")).to_be_visible()


def test_do_is_refused_as_in_python(tab, path):
    truth = pw.BayesNet("U -> X -> Y <- U", cpts={"U": [0.3, 0.7]})
    fitted = pw.fit(truth, truth.sample(50, seed=0)[["X", "Y"]], hidden="U", restarts=0).model
    page = open_page(tab, fitted, path)
    bar(page, "X", "yes").click(modifiers=["Alt"])
    expect(page.get_by_role("alert")).to_contain_text("The data cannot tell what setting X")
    bar(page, "Y", "yes").click(modifiers=["Alt"])
    expect_bar(page, "Y", "yes", 1)
    page = open_page(tab, pw.MarkovNet({("A", "B"): [[2, 1], [1, 2]]}), path, "#do(A)=yes")
    expect(page.get_by_role("alert")).to_contain_text("Only a Bayesian network has causes")
    assert button(page, "Set by do").count() == 0


def test_names_stay_text_in_the_file_and_the_address(tab, path):
    name, other, state = "</script><!-- do(雨)=&", "__proto__", "<img src=x> 100%+#"
    model = pw.BayesNet([(name, other)], {name: [state, "b"]}, {other: [[0.9, 0.1], [0.2, 0.8]]})
    title = "</title><script>{title}"
    page = open_page(tab, model.with_notes(title=title, comments={name: state}), path)
    assert tab.title() == page.locator("h1").inner_text() == title
    bar(page, name, state).click()
    expect_bar(page, other, "yes", 0.9)
    tab.reload()
    expect_bar(page, other, "yes", 0.9)


def test_a_form_says_that_a_table_was_never_filled_in(tab, path):
    page = open_page(tab, BN.with_variable("Hose"), path, show="Rain")
    expect(page.get_by_role("alert")).to_contain_text("default numbers: Hose.")


def test_a_form_on_a_phone(browser, path):
    size = {"width": 340, "height": 640}
    with offline_tab(browser, viewport=size, has_touch=True, is_mobile=True) as tab:
        model = BN.with_notes(labels={"Wet": "Is it wet?"})
        page = open_page(tab, model, path, show={"inputs": ["Wet"], "outputs": ["Rain"]})
        page.get_by_label("Is it wet?").select_option(label="yes")
        tab.touchscreen.tap(*point(bar(page, "Rain", "no")))
        expect_rain(page, WET)
        assert tab.url.endswith("#Wet=yes")
        page = open_page(tab, BN, path)
        bar(page, "Cloudy", "no").tap()
        expect_rain(page, {"Cloudy": "no"})
        assert tab.evaluate("document.documentElement.scrollWidth") == size["width"]


def test_a_decision_form_is_solved_afresh_for_each_case(tab, path):
    oil = pw.examples.oil_wildcatter()
    form = {"inputs": ["Oil", "Test", "Result"], "outputs": ["Drill", "Oil"]}
    page = open_page(tab, oil, path, show=form)
    total = page.locator(".pgmw-expected-utility b")
    expect(total).to_have_text("22.5")
    # Knowing that there is oil, nobody pays for the test, as the first policy would.
    page.get_by_role("combobox", name="Oil").select_option(label="soaking")
    expect(total).to_have_text("200")
    tab.goto(f"{path.as_uri()}#Result=closed")
    expect(page.get_by_role("alert")).to_contain_text("depends on the decision Test")
    assert page.locator("[aria-valuenow], [data-value]").count() == total.count() == 0
    page.get_by_role("combobox", name="Test").select_option(label="yes")
    expect(total).to_have_text("77.5")
    expect_bar(page, "Oil", "dry", 0.05 / 0.24, 1e-9)
    tab.goto(f"{path.as_uri()}#Drill=yes")
    expect(page.get_by_role("alert")).to_contain_text("This form cannot set Drill")


def test_a_numeric_form_shows_its_errors_and_its_fixed_findings(tab, path):
    equations = {
        "Load": "Normal(60, 14) if Wet == 'yes' else Gumbel(40, 10)",
        "Strength": "Normal(110, 8)",
        "Fail": "Load > Strength",
    }
    cpts = {name: pw.Equation(text) for name, text in equations.items()}
    model = pw.BayesNet("Wet -> Load -> Fail <- Strength", cpts={"Wet": [0.3, 0.7], **cpts})
    form = {"inputs": "Wet", "outputs": ["Load", "Fail"]}
    page = open_page(tab, model, path, given={"Strength": 74.0}, show=form)
    expect(page).to_contain_text("Given: Strength = 74")
    page.get_by_role("combobox", name="Wet").select_option(label="no")
    expect_bar(page, "Fail", "yes", 1 - math.exp(-math.exp(-3.4)), 1e-3)
    expect(card(page, "Load").get_by_text(re.compile(r"^≈4[56]"))).to_be_visible()
    expect(card(page, "Load").locator(".pgmw-caveat")).to_contain_text("error")


def test_a_slow_plan_runs_in_a_worker_or_without_one_and_in_a_sandboxed_frame(tab, path):
    model = pw.load(shared("networks/water.bif.gz"))
    seen, asked = "CKNI_12_45", "CKNI_12_30"
    state = model.states(seen)[0]
    right = model.query(asked, {seen: state})[state]
    open_page(tab, model, path, show=[seen, asked])
    assert len(tab.workers) == 1
    outer = path.with_name("outer.html")
    for prelude in ["", "<script>delete window.Worker</script>"]:
        inner = escape(path.read_text("utf-8").replace("<meta", f"{prelude}<meta", 1))
        outer.write_text(f'<iframe sandbox=allow-scripts height=500 srcdoc="{inner}">', "utf-8")
        tab.goto(outer.as_uri())
        page = tab.frame_locator("iframe").locator(".pgmw-page")
        bar(page, seen, state).click()
        expect_bar(page, asked, state, right, 1e-9)


def test_a_print_has_every_answer_and_finding_and_no_tools(tab, path):
    page = open_page(tab, BN, path, given=WET)
    # As in a browser, the sheets are made before print() returns.
    tab.evaluate(
        """() => { window.print = () => {
            dispatchEvent(new Event("beforeprint"));
            window.printed = document.querySelectorAll(".pgmw-page-item").length;
        } }"""
    )
    button(page, "Print").click()
    assert tab.evaluate("printed") == 4
    tab.emulate_media(media="print")
    expect_rain(page.locator(".pgmw-page-list"), WET)
    expect(page.get_by_text("Wet = yes")).to_be_visible()
    assert page.locator("button:visible").count() == 0
    tab.evaluate("dispatchEvent(new Event('afterprint'))")
    expect(page.locator(".pgmw-page-item")).to_have_count(0)


def test_the_file_menu_shares_an_editor_as_a_page(lab, tab, path):
    widget = lab.run("pw.Editor(pw.examples.sprinkler(), evidence={'Wet': 'yes'})")
    button(widget, "File").click()
    with lab.page.expect_download() as download:
        widget.get_by_role("button", name="Share as a page").click()
    assert download.value.suggested_filename == "network.html"
    download.value.save_as(path)
    tab.goto(path.as_uri())
    expect_rain(tab.locator(".pgmw-page"), WET)
