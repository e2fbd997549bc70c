"""The panels of causes, diagnosis and worked steps, as a user works them."""

import re

from playwright.sync_api import expect

from tests.browser.gestures import (
    BLOCK,
    bar,
    button,
    card,
    cell,
    drag,
    eventually,
    expect_bar,
    open_panel,
    point,
    release_kernel,
)

CHEST = "pw.examples.asia(), evidence={'Dyspnoea': 'yes', 'XRay': 'yes'}"
TITLES = [
    "Seeing and doing",
    "Most probable explanation",
    "Influence of findings",
    "Sensitivity",
    "Conflicting findings",
    "Variable elimination",
    "Junction tree",
]


def choose(panel, label, option):
    panel.get_by_role("combobox", name=label, exact=True).select_option(option)


def group(panel, name):
    return panel.get_by_role("group", name=name, exact=True)


def badge(widget, name):
    return card(widget, name).locator(".pgmw-badge")


def result(panel):
    return panel.get_by_role("table").last


def test_seeing_beside_doing(lab):
    widget = lab.run(
        "ed = pw.Editor(pw.examples.sprinkler(), panel='causes', source='Sprinkler'); ed"
    )
    panel = widget.get_by_role("complementary")
    expect(group(panel, "Sprinkler = yes")).to_contain_text("see92.7%do94.5%")
    expect(badge(widget, "Cloudy")).to_have_text("adjust for")
    button(panel, "{Rain}").click()
    expect(badge(widget, "Rain")).to_have_text("adjust for")
    lab.start(BLOCK)
    choose(panel, "Cannot be measured", "Rain")
    choose(panel, "Cannot be measured", "Cloudy")
    release_kernel(lab)
    expect(panel).to_contain_text("Open: Sprinkler ← Cloudy → Rain → Wet")
    expect(panel).to_contain_text("No set that can be measured")

    panel.get_by_role("switch").check()
    bar(widget, "Sprinkler", "yes").click()
    expect_bar(widget, "Wet", "yes", 0.945)
    expect(widget.locator("[data-from=Cloudy][data-to=Sprinkler]")).to_have_text("cut")
    expect(group(panel, "Sprinkler = yes")).to_contain_text("see92.7%do94.5%")
    button(panel, "Close the panel").click()
    bar(widget, "Sprinkler", "yes").click()
    expect_bar(widget, "Wet", "yes", 0.927)


def test_choices_outlive_other_panels_and_follow_renames(lab):
    widget = lab.run("ed = pw.Editor(pw.examples.sprinkler(), panel='causes'); ed")
    panel = widget.get_by_role("complementary")

    def chosen(label):
        return panel.get_by_role("combobox", name=label, exact=True)

    choose(panel, "Cause", "Sprinkler")
    choose(panel, "Outcome", "Wet")
    choose(panel, "Outcome state", "no")
    choose(panel, "Cannot be measured", "Cloudy")
    expect(badge(widget, "Rain")).to_have_text("adjust for")
    assert lab.python("ed.model.hidden") == ["Cloudy"]
    open_panel(widget, "Variable elimination")
    choose(panel, "Sum out", "Sprinkler")
    expect(chosen("Sum out")).to_have_value("Sprinkler")
    lab.execute("ed.workspace.edit('rename_state', name='Wet', state='no', new='dry')")
    lab.execute("ed.workspace.edit('rename_node', name='Wet', new='Lawn')")
    open_panel(widget, "Seeing and doing")
    expect(chosen("Outcome state")).to_have_value("dry")
    lab.execute("ed.undo()")
    lab.execute("ed.workspace.edit('rename_node', name='Sprinkler', new='Hose')")
    expect(chosen("Outcome state")).to_have_value("dry")
    expect(chosen("Cause")).to_have_value("Hose")
    expect(button(panel, "Remove Cloudy")).to_be_visible()
    open_panel(widget, "Variable elimination")
    expect(chosen("Sum out")).to_have_value("Hose")

    open_panel(widget, "Seeing and doing")
    lab.execute("ed.model = ed.model.without_variable('Hose')")
    expect(panel).to_contain_text("Hose is no longer in the network")
    lab.execute("ed.undo()")
    expect(chosen("Cause")).to_have_value("Hose")
    lab.execute("ed.model = ed.model.with_roles(exposure='Rain', selected='Hose')")
    expect(chosen("Cause")).to_have_value("Rain")
    expect(panel).to_contain_text("cases are selected on Hose")

    lab.execute("ed.model = ed.model.with_roles(outcome='Wet')")
    choose(panel, "Cause", "Hose")
    choose(panel, "Outcome state", "dry")
    lab.execute("for n in ['Rain', 'Wet']: ed.workspace.edit('rename_node', name=n, new=n + '2')")
    expect(chosen("Outcome")).to_have_value("Wet2")
    expect(chosen("Outcome state")).to_have_value("dry")
    expect(chosen("Cause")).to_have_value("Hose")


def test_long_names_leave_the_numbers_of_worked_steps_in_view(lab):
    names = "a, b, c = (letter + ' with a name as long as a survey question' for letter in 'ABC')"
    model = "pw.BayesNet([(a, c), (b, c)], {a: [a, b], b: [b, c]})"
    widget = lab.run(
        f"{names}\npw.Editor({model}, panel='elimination', layout={{'width': '820px'}})"
    )
    tables = widget.locator(".pgmw-factor-table")
    expect(tables).to_have_count(4)
    edge = widget.bounding_box()
    for table in tables.all():
        number = table.locator("tbody td:last-child").first.bounding_box()
        assert number["x"] + number["width"] <= edge["x"] + edge["width"]


def test_diagnosing_the_chest_clinic(lab):
    widget = lab.run(f"ed = pw.Editor({CHEST}, panel='explanation'); ed")
    panel = widget.get_by_role("complementary")
    expect(panel).to_contain_text("P(explanation | evidence) = 0.367")
    expect(widget.locator("[data-marked]")).to_have_count(6)
    choose(panel, "Explain only", "Cancer")
    expect(panel).to_contain_text("P(explanation | evidence) = 0.6213")
    expect(widget.locator("[data-marked]")).to_have_count(1)
    expect(bar(widget, "Cancer", "yes")).to_have_attribute("data-marked", "true")

    panel = open_panel(widget, "Influence of findings")
    choose(panel, "Answer", "Cancer")
    expect(panel.get_by_role("button", name="XRay = yes")).to_contain_text("10.3% without it")
    expect(badge(widget, "XRay")).to_have_text("+51.8 points")
    expect(badge(widget, "Either")).to_have_text("observe next")
    bar(widget, "Either", "no").click()
    expect(panel).to_contain_text("Cancer is certain.")

    bar(widget, "Cancer", "yes").click()
    button(widget, "Why?").click()
    panel = widget.get_by_role("complementary")
    expect(panel.get_by_role("group")).to_have_count(2)
    expect(badge(widget, "Either")).to_have_text("in conflict, zero entry")
    panel.get_by_role("button", name="Tuberculosis = no, Cancer = yes").click()
    expect(cell(widget, 2, 1)).to_have_attribute("aria-selected", "true")
    button(group(panel, "Either = no"), "Retract").click()
    expect(panel).to_contain_text("The evidence is possible")
    assert sorted(lab.python("ed.evidence")) == ["Cancer", "Dyspnoea", "XRay"]


def test_a_bar_of_the_tornado_opens_its_cell_and_its_curve(lab):
    widget = lab.run(
        "bn = pw.BayesNet('A -> B', cpts={'A': [0.3, 0.7], 'B': [[0.9, 0.1], [0.2, 0.8]]})\n"
        "ed = pw.Editor(bn, panel='sensitivity', select='B'); ed"
    )
    panel = widget.get_by_role("complementary")
    expect(panel.get_by_role("button", name="P(A = yes)")).to_have_text("P(A = yes)0.340.48")
    panel.get_by_role("button", name="P(A = yes)").click()
    expect(widget.get_by_role("grid", name="Table of A")).to_be_visible()
    curve = panel.get_by_role("figure")
    expect(curve).to_contain_text("P(A = yes) is now 0.3, which gives 0.41")
    panel.get_by_role("button", name="P(B = yes | A = no)").click()
    expect(cell(widget, 1, 0)).to_have_attribute("aria-selected", "true")
    lab.page.keyboard.type("0.6\n")
    expect(curve).to_contain_text("P(B = yes | A = no) is now 0.6, which gives 0.69")

    lab.execute("from pgm_widgets.workspace.questions.diagnosis import limits")
    lab.execute("limits.UNASKED_SECONDS = 0")
    choose(panel, "Answer state", "no")
    button(panel, "Work it out").click()
    expect(panel).to_contain_text("P(B = no) = 0.31")


def test_worked_steps(lab):
    widget = lab.run(
        "ed = pw.Editor(pw.examples.sprinkler(), evidence={'Wet': 'yes'}, source='Rain',"
        " panel='elimination'); ed"
    )
    panel = widget.get_by_role("complementary")
    choose(panel, "Sum out", "Sprinkler")
    expect(badge(widget, "Sprinkler")).to_have_text("sum out")
    expect(group(panel, "This order")).to_contain_text("8 of 12 cells")
    # Cloudy and Rain both yes: 0.1 * 0.99 + 0.9 * 0.9.
    expect(result(panel)).to_contain_text("τ1(Cloudy, Rain)CloudyRainyesyes0.909")
    button(panel, "Cloudy").drag_to(button(panel, "Sprinkler"))
    expect(badge(widget, "Cloudy")).to_have_text("sum out")
    panel.get_by_role("slider").press("End")
    expect(result(panel)).to_contain_text("yes0.7079no0.2921")

    lab.execute("ed.model = pw.examples.asia(); ed.evidence = {}")
    choose(panel, "Add", "XRay")
    panel.get_by_role("slider").press("Home")
    button(panel, "Next step").click()
    expect(badge(widget, "Asia")).to_have_text("sum out")
    choose(panel, "Sum out", "Smoker")
    expect(panel).to_contain_text("Fills in Cancer – Bronchitis.")
    expect(widget.locator(".pgmw-edge[data-dashed]")).to_have_text("fill")
    choose(panel, "Sum out", "Either")
    expect(group(panel, "This order")).to_contain_text("64 of")
    button(panel, "Use the suggested order").click()
    expect(panel).to_contain_text("No fill edge.")

    panel = open_panel(widget, "Junction tree")
    expect(group(panel, "Cliques").get_by_role("button")).to_have_count(6)
    choose(panel, "Eliminate first", "Asia")
    expect(result(panel)).to_contain_text("(Tuberculosis)Tuberculosisyes0.0104")
    expect(badge(widget, "Tuberculosis")).to_have_text("separator")
    button(panel, "Next step").click()
    expect(panel).to_contain_text("Message 2 of 10")
    panel.get_by_role("button", name="Either, XRay").click()
    expect(result(panel)).to_contain_text("P(Either, XRay)EitherXRayyesyes0.06353")


def test_panels_outlive_renaming_deleting_and_other_kinds_of_model(lab):
    widget = lab.run(f"ed = pw.Editor({CHEST}, panel='influence', select='Cancer'); ed")
    panel = widget.get_by_role("complementary")
    expect(panel).to_contain_text("P(Cancer = yes | evidence) = 62.1%")
    lab.execute("ed.workspace.edit('rename_node', name='Cancer', new='<b>癌症</b>')")
    expect(panel).to_contain_text("P(<b>癌症</b> = yes | evidence) = 62.1%")
    lab.execute("ed.workspace.edit('delete', names=['<b>癌症</b>'], edges=[])")
    expect(panel).to_contain_text("P(Either = yes | evidence)")

    lab.execute("ed.model = pw.BayesNet()")
    for title in TITLES:
        expect(open_panel(widget, title)).to_contain_text("Add some nodes first.")
    lab.execute("ed.model = pw.BayesNet('Lone')")
    for title in TITLES:
        answered = open_panel(widget, title).locator("[aria-busy=false]").first
        expect(answered).to_have_text(re.compile("Lone|two different|is possible"))

    lab.execute(
        "ed.model = pw.MarkovNet({('A', 'C'): [[1, 2], [3, 4]], ('B', 'C'): [[1, 2], [0, 4]]})\n"
        "ed.evidence = {'B': 'no', 'C': 'yes'}"
    )
    button(widget, "Why?").click()
    panel.get_by_role("button", name="φ(B = no, C = yes) = 0").click()
    expect(widget.get_by_role("combobox", name="Potential")).to_have_value('["B","C"]')
    expect(cell(widget, 1, 0)).to_have_attribute("aria-selected", "true")


def test_bent_fill_edges_stay_on_the_canvas(lab):
    widget = lab.run("pw.Editor(pw.examples.extended_student(), panel='elimination', source='Job')")
    widget.get_by_role("combobox", name="Sum out").select_option("Grade")
    expect(widget.locator(".pgmw-edge[data-dashed]")).to_have_count(7)
    script = """canvas => {
        const frame = canvas.getBoundingClientRect();
        const lines = [...canvas.querySelectorAll("[data-dashed] .pgmw-line")];
        const boxes = lines.map(line => line.getBoundingClientRect());
        const cards = [...canvas.querySelectorAll("[data-node]")];
        const leftmost = Math.min(...cards.map(card => card.getBoundingClientRect().left));
        return boxes.some(box => box.left < leftmost)
            && boxes.every(box => box.left >= frame.left && box.right <= frame.right);
    }"""
    eventually(lab.page, lambda: widget.locator(".pgmw-canvas").evaluate(script), True)


def test_a_hidden_common_cause_is_drawn_identified_and_deleted(lab):
    widget = lab.run(
        "bn = pw.BayesNet('Z -> X -> \"<i>M\" -> Y').with_roles(exposure='X', outcome='Y')\n"
        "ed = pw.Editor(bn, panel='causes'); ed"
    )
    found = widget.get_by_role("region", name="Identification")
    expect(found).to_contain_text("P(Y | do(X)) = P(Y | X)")
    button(widget, "Draw new edges as hidden common causes").click()

    def join(one, other):
        drag(lab.page, point(card(widget, one).locator(".pgmw-handle")), point(card(widget, other)))

    join("X", "Y")
    expect(found).to_contain_text("P(<i>M | X)")
    expect(badge(widget, "<i>M")).to_have_text("front door")
    expect(widget).to_contain_text("Open: X ↔ Y")
    join("X", "<i>M")
    expect(found).to_contain_text("cannot be identified")
    expect(badge(widget, "Z")).to_have_text("instrument")
    expect(widget).to_contain_text("The do bars take the tables as true")
    causes = widget.get_by_role("combobox", name="Cause", exact=True)
    expect(causes.locator("option")).to_have_text(["Z", "X", "<i>M", "Y"])
    expect(widget.locator("[data-bidirected]")).to_have_count(2)
    expect(widget.locator("[data-node]")).to_have_count(4)
    widget.locator("[data-bidirected='X <-> <i>M'] .pgmw-hit").dispatch_event("pointerdown")
    button(widget, "Delete the edge").click()
    expect(found).to_contain_text("can be identified")
    assert lab.python("ed.model.bidirected") == {"X <-> Y": ["X", "Y"]}
    lab.execute("ed.workspace.edit('rename_node', name='Y', new='W')")
    expect(widget.locator("[data-bidirected='X <-> W']")).to_have_count(1)
    lab.execute("ed.workspace.edit('delete', names=['W'], edges=[])")
    assert lab.python("ed.model.variables") == ["Z", "X", "<i>M"]
