"""Slips in graph text and unchosen bins give no causal verdict, and the calls agree."""

import numpy as np
import pandas as pd
import pytest

import pgm_widgets as pw
from pgm_widgets.core.graphs.text import quote_name

TEXT = "Severity -> Drug -> Stay <- Severity"


def refusal(call, *arguments, **options):
    with pytest.raises(pw.PGMError) as caught:
        call(*arguments, **options)
    return caught.value


@pytest.fixture(scope="module")
def patients():
    random = np.random.default_rng(0)
    severity = random.normal(size=4000)
    drug = random.random(4000) < 1 / (1 + np.exp(-severity))
    stay = random.normal(2 * severity - 2 * drug)
    return pd.DataFrame({"Severity": severity, "Drug": drug, "Stay": stay})


@pytest.mark.parametrize(
    "sign",
    [
        *"⟷⇔⇄➔⇌⟵⇐↦⬌▶►＞><↑",
        "<- >",
        "< ->",
        "< - >",
        "<>",
        ">>",
        "->>",
        "<=",
        "<—",
        "~>",
        "~~",
        "＜－",
    ],
)
def test_no_arrow_becomes_part_of_a_name(sign):
    name = f"A {sign} B"
    assert refusal(pw.BayesNet, f"A -> B; {name}").code == "bad_syntax"
    assert pw.BayesNet(quote_name(name)).variables == (name,)


def test_circles_are_refused_and_comparisons_are_names():
    for edge in ("A o-> B", "A <-o B", "A *-> B"):
        assert refusal(pw.BayesNet, edge).code == "bad_syntax"
    names = ("Age > 65", "BMI>=30", "<5 kg", "T < -5", "血压↑", "<b>x</b>", "Type o", "a-b")
    assert pw.BayesNet(" -> ".join(names)).variables == names


@pytest.mark.parametrize("graph", ["A -> B; A - B", "A -> B; A——B", [("A", "B"), "A <-> B"]])
def test_an_edge_that_was_read_as_a_node_gives_no_verdict(graph):
    assert refusal(pw.identify, graph, "A", "B").code == "edge_as_name"


@pytest.mark.parametrize("twin", ["drug given", "Drug_given", "Drug  given", "Ｄrug given"])
def test_two_spellings_of_a_name_give_no_verdict(twin):
    text = f"Drug given -> Y; {twin} <-> Y"
    assert refusal(pw.identify, text, "Drug given", "Y").code == "twin_names"
    for call in (pw.identify, pw.adjustment_sets, pw.check_adjustment, pw.adjusted_effect):
        assert refusal(call, pw.BayesNet(text), "Drug given", "Y").code == "twin_names"


def test_names_that_are_meant_to_differ_pass():
    model = pw.BayesNet("x -> X", cpts={"x": [0.3, 0.7], "X": [[0.9, 0.1], [0.2, 0.8]]})
    assert pw.identify(model, "x", "X")
    assert pw.identify("X1_11 -> X11_1; Stage1 -> Stage2", "X1_11", "X11_1").remarks == []


def test_a_misspelt_node_is_pointed_out_and_gives_no_estimate(patients):
    text, data = TEXT.replace("Severity", "Severty", 1), pw.read_table(patients, bins=5)
    assert "'Severty' and 'Severity'" in repr(pw.identify(text, "Drug", "Stay"))
    error = refusal(pw.estimate_effect, text, data, "Drug", "Stay")
    assert "Did you mean 'Severity'" in str(error)
    assert "hidden=['Severty']" in str(error)
    effect = pw.estimate_effect(text, data, "Drug", "Stay", hidden=["Severty"], resamples=50)
    assert "No back door is open" in repr(effect)


def test_only_chosen_bins_give_an_estimate(patients):
    fitted = pw.fit(TEXT, patients).model
    chosen = pw.read_table(patients, bins={"Severity": 20})
    for graph in (TEXT, fitted):
        for data in (patients, pw.read_table(patients)):
            assert refusal(pw.estimate_effect, graph, data, "Drug", "Stay").code == "needs_bins"
        effect = pw.estimate_effect(graph, chosen, "Drug", "Stay", resamples=50)
        change = effect.mean_difference(True, False)
        assert change.value == pytest.approx(-2, abs=0.12)
        for shown in (repr(effect), repr(change)):
            assert "Adjusting for Severity" in shown
            assert "one bin of Severity" in shown


def test_a_hidden_cause_with_no_path_has_no_effect():
    found = pw.identify("Y -> H -> Z", "H", "Y", hidden="H")
    assert (found.method, str(found.formula)) == ("no_effect", "P(Y | do(H)) = P(Y)")
    found = pw.identify("H -> X -> Y", ["H", "X"], "Y", hidden="H")
    assert str(found.formula) == "P(Y | do(H, X)) = P(Y | X)"
    assert not pw.identify("H -> Y", "H", "Y", hidden="H")
    model = pw.BayesNet("Y -> H").with_roles(hidden="H")
    assert pw.identify(model.with_variable("S").with_roles(selected="S"), "H", "Y")
    assert refusal(pw.estimate_effect, model, {"Y": ["a", "b"]}, "H", "Y").code == "hidden_variable"


@pytest.mark.parametrize("text", ["X -> Y; X -> S", "X -> Y; X <- S -> Y", "S -> X -> Y; X -> Z"])
@pytest.mark.parametrize("selected", "XYS")
def test_identification_and_adjustment_agree_on_selection(text, selected):
    model = pw.BayesNet(text).with_roles(selected=selected)
    if sets := pw.adjustment_sets(model, "X", "Y"):
        assert pw.identify(model, "X", "Y")
    else:
        assert sets.reason in str(refusal(pw.identify, model, "X", "Y"))


def test_selection_on_the_cause_matters_only_with_a_back_door():
    rows = [[0.9, 0.1], [0.2, 0.8]]
    model = pw.BayesNet("Z -> X -> Y", cpts={"Y": rows}).with_roles(selected="X")
    np.testing.assert_allclose(pw.adjusted_effect(model, "X", "Y").values, rows)
    assert not pw.adjustment_sets(model.with_edge("Z", "Y"), "X", "Y")
