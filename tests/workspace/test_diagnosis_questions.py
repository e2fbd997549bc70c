"""What the panels of causes, diagnosis and worked steps are told, against enumeration."""

import json
from itertools import combinations

import numpy as np
import pytest

import pgm_widgets as pw
from pgm_widgets.analysis.entries import with_share
from pgm_widgets.document.document import Document
from pgm_widgets.workspace.commands import handle
from pgm_widgets.workspace.questions.diagnosis import limits
from pgm_widgets.workspace.sheets import sheet_of
from pgm_widgets.workspace.workspace import Workspace
from tests.support import enumerate_joint, enumerate_posterior, random_bayes_net
from tests.widgets.declared import checked_reply

WET = {"name": "Wet", "state": "yes"}
RAIN_WET = {"cause": "Rain", "outcome": "Wet"}
NUMERIC = {
    "see_and_do": {**RAIN_WET, "state": "yes"},
    "best_explanation": {"names": []},
    "impacts": WET,
    "gains": {"name": "Wet"},
    "tornado": {**WET, "spread": 0.1, "relative": False},
    "entry_curve": {**WET, "variables": ["Cloudy"], "states": ["yes"]},
    "elimination_step": {"names": ["Wet"], "order": [], "step": 1},
    "junction_step": {"order": [], "step": 1, "clique": None},
}


def asker(model, evidence=None, actions=None):
    """Replies as a page gets them: through strict JSON."""
    workspace = Workspace(Document(model, evidence=evidence or {}, actions=actions or {}))
    return lambda question, **arguments: json.loads(
        json.dumps(checked_reply(question, handle(workspace, question, arguments)), allow_nan=False)
    )


def random_case(seed):
    model = random_bayes_net(np.random.default_rng(seed), zeros=0.1)
    state = str(model.sample(1, seed=seed)["V5"][0])
    soft = pw.Likelihood(np.arange(1.0, len(model.states("V4")) + 1))
    return model, {"V5": state, "V4": soft}


def test_seeing_differs_from_doing_and_ignores_the_pairs_own_findings():
    for evidence, actions in [({}, {}), ({"Wet": "no"}, {"Sprinkler": "no"})]:
        ask = asker(pw.examples.sprinkler(), evidence, actions)
        reply = ask("see_and_do", cause="Sprinkler", outcome="Wet", state="yes")
        assert reply["before"] == pytest.approx(0.6471)
        assert reply["rows"][0] == pytest.approx({"state": "yes", "seeing": 0.927, "doing": 0.945})


def test_a_state_that_the_evidence_rules_out_has_no_bars():
    ask = asker(pw.examples.asia(), {"Either": "no"})
    yes, no = ask("see_and_do", cause="Cancer", outcome="XRay", state="yes")["rows"]
    assert (yes["seeing"], yes["doing"], no["doing"]) == (None, None, pytest.approx(0.05))


def test_back_doors_respect_hidden_variables_and_other_actions():
    model = pw.examples.sprinkler()
    reply = asker(model)("back_doors", **RAIN_WET)
    assert reply["sets"] == [["Cloudy"], ["Sprinkler"]]
    assert [t["text"] for t in reply["trails"]] == ["Rain <- Cloudy -> Sprinkler -> Wet"]
    barred = asker(model.with_roles(hidden=["Cloudy", "Sprinkler"]))("back_doors", **RAIN_WET)
    assert barred["sets"] == []
    assert "Rain <- Cloudy -> Sprinkler -> Wet is open" in barred["reason"]
    cut = asker(model, actions={"Sprinkler": "yes"})("back_doors", **RAIN_WET)
    assert (cut["sets"], cut["trails"]) == ([[]], [])


def test_a_copy_of_both_ends_keeps_their_hidden_cause():
    workspace = pw.Editor(pw.BayesNet("X <-> Y; Y <-> Z")).workspace
    workspace.edit(
        "paste", text=asker(workspace.document.model)("copy_nodes", names=["X", "Y"]), x=0, y=900
    )
    assert list(workspace.document.model.bidirected) == ["X <-> Y", "Y <-> Z", "X 2 <-> Y 2"]


def test_identification_follows_actions_and_selection():
    model, pair = (
        pw.BayesNet("X -> Y; U -> X; U -> Y; Y -> S", hidden="U"),
        {"cause": "X", "outcome": "Y"},
    )
    assert asker(model)("identification", **pair)["hedge"] == ["U"]
    assert asker(model.with_roles(selected="S"))("identification", **pair)["identified"] is None
    forced = asker(model, actions={"S": "yes"})("identification", **pair)
    assert "S had been set by force" in forced["sentences"][-1]


@pytest.mark.parametrize("seed", range(5))
def test_explanations_and_impacts_agree_with_enumeration(seed):
    model, evidence = random_case(seed)
    ask = asker(model, evidence)
    for names, explained in [([], ["V0", "V1", "V2", "V3", "V4"]), (["V2", "V0"], ["V2", "V0"])]:
        reply, joint = (
            ask("best_explanation", names=names),
            enumerate_posterior(model, explained, evidence),
        )
        states = {row["name"]: row["state"] for row in reply["rows"]}
        assert sorted(states) == sorted(explained)
        place = tuple(model.states(name).index(states[name]) for name in explained)
        assert [joint[place], np.exp(reply["logProbability"])] == pytest.approx([joint.max()] * 2)
    rows = ask("impacts", name="V0", state="s1")["rows"]
    assert len(rows) == 2
    for row in rows:
        others = {name: f for name, f in evidence.items() if name != row["name"]}
        assert row["without"] == pytest.approx(enumerate_posterior(model, ["V0"], others)[1])


def test_an_explanation_says_where_a_variable_alone_would_differ():
    model = pw.MarkovNet({("A", "B"): [[1, 8], [5, 6]]}, states={"A": ["0", "1"], "B": ["0", "1"]})
    rows = asker(model)("best_explanation", names=[])["rows"]
    assert [(row["state"], row["alone"]) for row in rows] == [("0", "1"), ("1", None)]


def test_observations_that_tell_nothing_are_left_out():
    reply = asker(pw.BayesNet("A -> B; Lone", cpts={"B": [[1, 0], [0, 1]]}))("gains", name="A")
    assert reply["rows"] == [pytest.approx({"name": "B", "bits": 1, "share": 1})]


@pytest.mark.parametrize("seed", range(5))
def test_each_bar_names_its_cell_of_the_grid_and_has_an_exact_curve(seed):
    model, evidence = random_case(seed)
    ask, asked = asker(model, evidence), {"name": "V0", "state": "s0"}
    bars = ask("tornado", **asked, spread=0.1, relative=False)["bars"]
    assert bars

    def posterior(bar, value):
        sheet, (row, column) = sheet_of(model, bar["variables"]), bar["cell"]
        assert sheet.values[row, column] == bar["value"]
        changed = sheet.with_rows(sheet.key, {row: with_share(sheet.values[row], column, value)})
        return enumerate_posterior(changed, ["V0"], evidence)[0]

    for bar in bars[:4]:
        curve = ask("entry_curve", **asked, variables=bar["variables"], states=bar["states"])
        for value, shown in curve["points"][::20]:
            assert shown == pytest.approx(posterior(bar, value))
        assert dict(curve["points"])[bar["value"]] == pytest.approx(curve["posterior"])


def test_a_curve_stops_short_of_impossible_evidence():
    ask = asker(pw.BayesNet("A -> B"), {"A": "yes"})
    curve = ask("entry_curve", name="B", state="yes", variables=["A"], states=["yes"])
    assert curve["impossibleAt"] == [0]
    assert curve["points"][0][0] > 0


def test_the_stand_in_table_of_an_action_is_never_offered():
    ask = asker(pw.examples.sprinkler(), actions={"Rain": "yes"})
    bars = ask("tornado", **NUMERIC["tornado"])["bars"]
    assert {bar["variables"][-1] for bar in bars} == {"Cloudy", "Sprinkler", "Wet"}
    with pytest.raises(pw.PGMError, match="set by force"):
        ask("entry_curve", **WET, variables=["Rain"], states=["yes"])


def test_a_conflict_lists_the_action_that_it_needs():
    model = pw.examples.asia()
    reply = asker(model, {"Either": "no", "XRay": "yes"}, {"Cancer": "yes"})("conflict")
    assert [each["label"] for each in reply["findings"]] == ["Either = no", "do(Cancer = yes)"]
    assert [(z["variables"][-1], z["cell"]) for z in reply["zeros"]] == [
        ("Either", [0, 1]),
        ("Either", [2, 1]),
    ]
    assert asker(model, {"Either": "no"})("conflict")["findings"] == []


def values_of(table):
    return [value for _, value in table["rows"]]


def product_over(inputs, output):
    """The inputs' product summed down to the output's rows, from the labels alone."""
    rows = [({}, 1.0)]
    for table in inputs:
        cells = [(dict(zip(table["variables"], k, strict=True)), v) for k, v in table["rows"]]
        rows = [(a | b, x * y) for a, x in rows for b, y in cells if a | b == b | a]
    wanted = [dict(zip(output["variables"], key, strict=True)) for key, _ in output["rows"]]
    return np.array([sum(x for row, x in rows if row | key == key | row) for key in wanted])


def test_every_step_of_an_elimination_is_a_true_equation():
    model, evidence = pw.examples.extended_student(), {"Happy": "yes"}
    ask, asked = asker(model, evidence), {"names": ["Job"], "order": ["Grade", "Job", "Happy"]}
    for step in range(1, 7):
        reply = ask("elimination_step", **asked, step=step)
        for output in reply["outputs"]:
            if max(table["cells"] for table in [*reply["inputs"], output]) <= 64:
                assert values_of(output) == pytest.approx(product_over(reply["inputs"], output))
    last = ask("elimination_step", **asked, step=99)
    assert (last["step"], last["steps"][0]["name"]) == (7, "Grade")
    assert values_of(last["outputs"][1]) == pytest.approx(
        enumerate_posterior(model, ["Job"], evidence)
    )
    assert sum(last["cost"]["cells"]) > sum(last["suggested"]["cells"])
    joined = {frozenset(pair) for pair in [*last["links"], *last["steps"][0]["fill"]]}
    assert joined >= set(map(frozenset, combinations(last["steps"][0]["rest"], 2)))


def test_every_message_and_belief_is_a_true_equation():
    model, evidence = pw.examples.asia(), {"XRay": "yes"}
    ask = asker(model, evidence)
    for step, clique in [*((step, None) for step in range(1, 11)), *((11, at) for at in range(6))]:
        reply = ask("junction_step", order=[], step=step, clique=clique)
        (output,), scale = reply["outputs"], reply["total"] if step == 11 else 1
        assert values_of(output) == pytest.approx(product_over(reply["inputs"], output) / scale)
    assert reply["total"] == pytest.approx(enumerate_joint(model, evidence).sum())


@pytest.mark.parametrize("seed", range(5))
def test_cliques_never_overlap_and_lie_under_their_receivers(seed):
    model = random_bayes_net(np.random.default_rng(seed), nodes=20, most_parents=2)
    reply = asker(model)("junction_step", order=[], step=0, clique=None)
    cliques = reply["cliques"]
    for a, b in combinations(cliques, 2):
        assert a["row"] != b["row"] or abs(a["column"] - b["column"]) >= 1
    assert min(clique["column"] for clique in cliques) == 0
    for m in reply["messages"]:
        assert cliques[m["source"]]["row"] - cliques[m["target"]]["row"] == 2 * m["inward"] - 1


def test_a_long_table_is_cut_short_and_says_so():
    model = pw.BayesNet([(f"P{at}", "C") for at in range(7)])
    reply = asker(model)("elimination_step", names=["C"], order=[], step=1)
    assert (len(reply["outputs"][0]["rows"]), reply["outputs"][0]["cells"]) == (64, 256)


def test_worked_steps_state_their_limits():
    with pytest.raises(pw.TooLarge, match="up to 300 variables"):
        asker(pw.BayesNet([f"V{at}" for at in range(301)]))(
            "junction_step", **NUMERIC["junction_step"]
        )
    star = asker(pw.BayesNet([("Hub", f"V{at}") for at in range(21)]))
    with pytest.raises(pw.TooLarge, match="Try another order"):
        star("junction_step", order=["Hub"], step=0, clique=None)


def test_impossible_evidence_gives_no_numbers():
    ask = asker(pw.examples.sprinkler().with_cpt("Cloudy", [1, 0]), {"Cloudy": "no"})
    for question, arguments in NUMERIC.items():
        with pytest.raises(pw.PGMError, match="impossible: Cloudy = no"):
            ask(question, **arguments)


def test_a_network_too_large_gives_no_numbers_but_keeps_its_back_doors():
    pairs = [(f"R{at}", f"{a} {b}") for a, b in combinations(range(9), 2) for at in (a, b)]
    states = {f"R{at}": list(map(str, range(40))) for at in range(9)}
    ask = asker(pw.BayesNet([*pw.examples.sprinkler().edges, *pairs], states))
    for question, arguments in (NUMERIC | {"conflict": {}}).items():
        with pytest.raises(pw.TooLarge, match="needs exact inference"):
            ask(question, **arguments)
    assert len(ask("back_doors", **RAIN_WET)["sets"]) == 2


def test_slow_work_waits_to_be_asked_for(monkeypatch):
    monkeypatch.setattr(limits, "UNASKED_SECONDS", 0)
    ask = asker(pw.examples.sprinkler(), {"Sprinkler": "yes"})
    for question, arguments in list(NUMERIC.items())[:6]:
        assert list(ask(question, **arguments)) == ["wait"]
        assert "wait" not in ask(question, **arguments, patient=True)


def test_the_trail_that_cannot_be_blocked_comes_first_and_advice_holds_no_python():
    text, pair = "Z -> X -> Y <- Z; X <-> Y", {"cause": "X", "outcome": "Y"}
    trails = asker(pw.BayesNet(text))("back_doors", **pair)["trails"]
    assert [("Z" in trail["text"], trail["harmless"]) for trail in trails] == [
        (False, False),
        (True, True),
    ]
    fitted = pw.fit(text, {name: ["yes", "no", "no"] for name in "XYZ"}).model
    with pytest.raises(pw.PGMError, match=r"cannot tell what setting X .* other effects\.$"):
        asker(fitted)("see_and_do", **pair, state="yes")
