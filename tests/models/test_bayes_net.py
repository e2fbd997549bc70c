"""Building and editing a Bayesian network, and what is refused."""

import pickle

import numpy as np
import pytest

import pgm_widgets as pw
from tests.support import enumerate_posterior, random_bayes_net


def test_published_figures():
    sprinkler = pw.examples.sprinkler()
    for name, given, expected in [
        ("Wet", {}, 0.6471),
        ("Sprinkler", {"Wet": "yes"}, 0.4298),
        ("Rain", {"Wet": "yes"}, 0.7079),
        ("Wet", {"Cloudy": "yes"}, 0.7452),
        ("Sprinkler", {"Wet": "yes", "Rain": "yes"}, 0.1945),
    ]:
        assert sprinkler.query(name, given)["yes"] == pytest.approx(expected, abs=5e-5)
    calls = {"JohnCalls": "yes", "MaryCalls": "yes"}
    assert pw.examples.burglary().query("Burglary", calls)["yes"] == pytest.approx(0.284, abs=5e-4)
    assert pw.examples.asia().query("Dyspnoea")["yes"] == pytest.approx(0.4359706)
    for student in (pw.examples.student(), pw.examples.extended_student()):
        assert student.query("Letter")["strong"] == pytest.approx(0.502, abs=5e-4)
        assert student.query("Intelligence", {"Grade": "C"})["high"] == pytest.approx(
            0.079, abs=5e-4
        )


def test_graph_text():
    model = pw.BayesNet('Wet grass <- Rain -> "a, b"；云 → Rain\nLone')
    assert model.variables == ("Wet grass", "Rain", "a, b", "云", "Lone")
    assert set(model.edges) == {("Rain", "Wet grass"), ("Rain", "a, b"), ("云", "Rain")}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["A -> B, B -> C"], "separate edges with ';'"),
        (["A -> ; B"], "name on both sides"),
        (["A -- B"], "no direction"),
        (["A <-> A"], "joined to itself"),
        (["A -> A"], "cycle: A -> A"),
        (["A -> B -> C -> A"], "cycle: C -> A -> B -> C"),
        ([[("A", "B", "C")]], "pair of names"),
        (["Rain", {"Rian": ["a"]}], "Did you mean 'Rain'"),
        (["A", {"A": "yes"}], "list of labels"),
        (["A", {"A": [1, "1"]}], "state '1' twice"),
        (["A", None, {"A": [0.7, 0.7]}], r"row of A \(0.7, 0.7\) sums to 1.4"),
        (["A", None, {"A": [1.2, -0.2]}], "not negative"),
        (["A", None, {"A": [float("nan"), 1]}], "finite"),
        (
            ["A -> B", None, {"B": [[0.9, 0.2], [0.1, 0.8]]}],
            "B, the row for A = yes.*1.1.*transpose",
        ),
        (["A -> B", {"A": [1, 2, 3]}, {"B": [[1, 0, 0.5], [0, 1, 0.5]]}], r"\(3, 2\).*transpose"),
        (["A -> B", None, {"B": {"yes": [1, 0]}}], "no row for A = no"),
        (["A -> B", None, {"B": pw.NoisyOr([1.5])}], "not 0 to 1"),
        (["A -> B", None, {"B": pw.NoisyOr({"a": 0.5})}], "Did you mean 'A'"),
        ([[(f"P{n}", "C") for n in range(40)]], "table of C would have 2,199,023,255,552 cells"),
    ],
)
def test_bad_input_names_its_cause(arguments, message):
    with pytest.raises(pw.PGMError, match=message):
        pw.BayesNet(*arguments)


def test_a_number_is_a_label_and_never_an_index():
    model = pw.BayesNet("A", {"A": [1, 0]}, {"A": [0.2, 0.8]})
    assert model.query("A")[1] == pytest.approx(0.2)
    with pytest.raises(pw.PGMError, match="no state 0"):
        pw.examples.sprinkler().query("Rain")[0]


def test_a_pandas_table_is_read_by_its_labels():
    student = pw.examples.student()
    shuffled = student.cpt("Grade").to_pandas().iloc[::-1, ::-1].swaplevel()
    assert student.with_cpt("Grade", shuffled) == student
    network = pw.MarkovNet({("A", "B"): [[1, 8], [5, 6]]})
    series = network.potential("A", "B").to_pandas()
    for labelled in (series.iloc[::-1].swaplevel(), series.unstack().iloc[:, ::-1]):
        assert network.with_potential(("A", "B"), labelled) == network


def test_models_cannot_be_changed_from_outside():
    row = np.array([0.2, 0.8])
    model = pw.BayesNet("A", cpts={"A": row})
    row[:] = 0.5
    for each in (model, pickle.loads(pickle.dumps(model))):
        assert list(each.cpt("A")) == [0.2, 0.8]
        with pytest.raises(ValueError, match="read-only"):
            np.asarray(each.cpt("A"))[0] = 1


@pytest.mark.parametrize("seed", range(10))
def test_edits_that_keep_the_distribution(seed):
    model = random_bayes_net(np.random.default_rng(seed))
    names, order = model.variables, model.graph.order
    joint = enumerate_posterior(model, names)
    edge = next((a, order[-1]) for a in order if a not in model.parents(order[-1]))
    assert enumerate_posterior(model.with_edge(*edge), names) == pytest.approx(joint)
    assert model.with_edge(*edge).without_edge(*edge) == model
    states = model.states("V0")
    turned = model.with_states("V0", ["new", *states[::-1]]).renamed("V0", "W")
    assert enumerate_posterior(turned, ["W", *names[1:]])[:0:-1] == pytest.approx(joint)
    assert turned.renamed("W", "V0").with_states("V0", states) == model


def test_removing_a_parent_averages_and_removing_a_state_rescales():
    student = pw.examples.student()
    assert list(student.without_variable("Difficulty").cpt("Grade")["high"]) == pytest.approx(
        [0.7, 0.19, 0.11]
    )
    fewer = student.with_states("Grade", ["A", "C"])
    assert list(fewer.cpt("Grade")["low", "easy"]) == pytest.approx([0.5, 0.5])
    assert fewer.cpt("Letter").values.tolist() == [[0.1, 0.9], [0.99, 0.01]]
    more = student.with_states("Grade", ["A", "B", "C", "F"])
    assert more.family("Letter").default_rows.tolist() == [False, False, False, True]


def test_noisy_or():
    model = pw.BayesNet("A -> C; B -> C", cpts={"C": pw.NoisyOr([0.8, 0.5], leak=0.1)})
    assert model.cpt("C").values[..., 0].ravel() == pytest.approx([0.91, 0.82, 0.55, 0.1])
    wider = model.with_variable("D").with_edge("D", "C")
    assert isinstance(wider.family("C").rule, pw.NoisyMax)
    assert wider.query("C").values == pytest.approx(model.query("C").values)
    states = dict.fromkeys("AC", ("false", "true"))
    flipped = pw.BayesNet("A -> C", states, {"C": pw.NoisyOr([1e-30])})
    assert flipped.cpt("C").values[:, 1].tolist() == [0, 1e-30]


def test_noisy_max_is_the_strongest_of_independent_effects():
    rng = np.random.default_rng(0)
    a, b, leak = (rng.dirichlet(np.ones(3), size) for size in (2, 2, None))
    model = pw.BayesNet(
        "A -> C; B -> C", {"C": ["high", "low", "none"]}, {"C": pw.NoisyMax({"A": a, "B": b}, leak)}
    )
    expected = np.zeros((2, 2, 3))
    for i, j, k in np.ndindex(3, 3, 3):
        expected[..., min(i, j, k)] += np.outer(a[:, i], b[:, j]) * leak[k]
    assert model.cpt("C").values == pytest.approx(expected)


def test_deterministic_nodes():
    either = pw.Deterministic(lambda a, b: "yes" if "yes" in (a, b) else "no")
    model = pw.BayesNet("A -> C; B -> C", cpts={"C": either})
    assert model.query("C")["yes"] == pytest.approx(0.75)
    assert model.with_states("C", ["是", "no"], {"yes": "是"}).family("C").rule.outcomes[0] == "是"
    assert model.without_edge("A", "C").family("C").rule is None


def test_results_are_labelled():
    joint = pw.examples.sprinkler().query(["Rain", "Sprinkler"])
    assert joint["yes", "no"] == joint[{"Sprinkler": "no"}]["yes"] == pytest.approx(0.41)
    assert joint.to_pandas()["yes", "no"] == pytest.approx(0.41)
    rare = pw.BayesNet(["<b>"], cpts={"<b>": [1e-9, 1 - 1e-9]}).query("<b>")
    assert repr(rare).splitlines()[2:] == ["yes  1.00e-09", "no   >0.9999"]
    assert "P(&lt;b&gt;)" in rare._repr_html_()
