"""Ranked nodes against SciPy's truncated Normal, and sensitivity to the parameters of rules."""

import numpy as np
import pytest
from scipy import stats

import pgm_widgets as pw
from pgm_widgets.workspace.commands import handle

UP = ["low", "medium", "high"]
FIVE = ["very low", *UP, "very high"]


def network(rule=None, **states):
    rule = pw.Ranked({"A": 3, "B": 1}, spread=0.15) if rule is None else rule
    return pw.BayesNet("A -> Q <- B", {"A": UP, "B": FIVE, "Q": UP, **states}, {"Q": rule})


def test_rows_are_a_truncated_normal_about_the_weighted_mean():
    table = network(pw.Ranked([3, 1], 0.02, reverse="B")).cpt("Q").values
    for a, b in np.ndindex(3, 5):
        mean = 0.75 * (a + 0.5) / 3 + 0.25 * (1 - (b + 0.5) / 5)
        law, edges = stats.truncnorm(-mean / 0.02, (1 - mean) / 0.02, mean, 0.02), np.arange(4) / 3
        right = np.where(edges[:-1] > mean, -np.diff(law.sf(edges)), np.diff(law.cdf(edges)))
        assert table[a, b] == pytest.approx(right, rel=1e-8, abs=0)


def test_opposite_scales_must_be_stated():
    for states in {"A": UP[::-1]}, {"A": [3, 2, 1]}, {"A": ["good", "poor"], "Q": ["x", "y"]}:
        with pytest.raises(pw.PGMError, match="reverse="):
            network(**states)
    turned = network(pw.Ranked([3, 1], 0.15, reverse=["A"]), A=UP[::-1])
    kept = network(pw.Ranked([3, 1], 0.15, reverse={"A": False}), A=UP[::-1])
    assert turned.cpt("Q").values[::-1] == pytest.approx(network().cpt("Q").values)
    assert kept.cpt("Q").values == pytest.approx(network().cpt("Q").values)
    for model in turned, kept:
        exec(pw.to_python(model), names := {"pw": pw})
        assert names["model"] == model == pw.BayesNet.from_dict(model.to_dict())


@pytest.mark.parametrize(
    ("rule", "states", "complaint"),
    [
        (pw.Ranked([1, -1]), {}, "from 0 up"),
        (pw.Ranked({"A": 1}), {}, "its parent B"),
        (pw.Ranked(1, spread=2), {}, "from 0 to 1"),
        (pw.Ranked(1, reverse="C"), {}, "no parent 'C'"),
        (pw.Ranked(1), {"A": sorted(UP)}, "in order"),
    ],
)
def test_faults_are_named(rule, states, complaint):
    with pytest.raises(pw.PGMError, match=complaint):
        network(rule, **states)


@pytest.mark.parametrize(
    "falling",
    [
        "almost certain,likely,possible,unlikely,rare",
        "very likely,likely,unlikely,very unlikely",
        "likely,unlikely",
        "very stable,stable,unstable",
        "安全,不安全",
    ],
)
def test_a_falling_scale_is_refused_and_a_rising_one_is_not(falling):
    with pytest.raises(pw.PGMError, match="reverse="):
        network(A=falling.split(","))
    assert network(A=falling.split(",")[::-1]).family("Q").rule.reverse["A"] is False


@pytest.mark.parametrize(
    "labels",
    ["almost certain,likely,possible,rare,unlikely", "amber,green,red", "adequate,strong,weak"],
)
def test_alphabetical_scales_are_refused(labels):
    with pytest.raises(pw.PGMError, match="in order"):
        network(A=labels.split(","))


def test_the_ends_that_go_together_are_printed():
    model = network(pw.Ranked(1, reverse="A"), A=["new", "old"]).renamed("A", "Age")
    for shown in model, model.family("Q").rule, model.cpt("Q"):
        assert "Age = 'new' favours Q = 'high', and 'old' favours 'low'." in repr(shown)


def test_edits_keep_the_meaning():
    model, given = network(), {"A": "high", "B": "low"}
    for edited in (
        model.with_states("A", UP[::-1]),
        model.with_states("Q", UP[::-1]),
        model.with_variable("C").with_edge("C", "Q"),
        model.renamed("A", "Z").renamed("Z", "A"),
        shuffled := model.with_states("A", sorted(UP)),
    ):
        assert edited.query("Q", given)["high"] == pytest.approx(model.query("Q", given)["high"])
        assert edited.family("Q").definition.form == ("table" if edited is shuffled else "ranked")
    assert model.without_edge("A", "Q").family("Q").rule.weights == {"B": 1}


def test_the_editor_finds_and_edits_the_weights():
    editor = pw.Editor(network(network(pw.Ranked([3, 1], 0.15, "B")).cpt("Q").values))

    def ask(operation, **arguments):
        return handle(editor.workspace, operation, arguments)

    ask("set_form", name="Q", form="ranked")
    sheet = ask("sheet", scope=["Q"])
    assert np.frombuffer(sheet["values"]) == pytest.approx([0.75, 0.25, 0.15])
    row = {"scope": ["Q"], "key": sheet["key"]}
    assert ask("row_basis", **row, row=0, ends=[[0.0], [1.0]], dragging=True) is None
    ask("edit_table", **row, rows=[1], values=[[-0.25]])
    assert editor.model.cpt("Q").values == pytest.approx(network().cpt("Q").values)
    question = {"name": "Q", "state": "high"}
    bars = ask("tornado", **question, spread=0.1, relative=False)["bars"]
    bar = next(bar for bar in bars if bar["label"] == "spread of Q")
    curve = ask(
        "entry_curve", **question, variables=["Q"], states=[], parameter=list(bar["parameter"])
    )
    right = network(pw.Ranked([3, 1], 0.5)).query("Q")["high"]
    assert (dict(curve["points"])[0.5], curve["isRational"]) == (pytest.approx(right), False)


def noisy_or(x):
    return pw.BayesNet("A -> Q <- B", cpts={"Q": pw.NoisyOr([x[0], x[1]], leak=x[2])})


def ranked(x):
    return network(pw.Ranked([x[0], 1 - x[0]], x[1]))


def wide(rule):
    names = ["A", "B", *range(18)]
    return pw.BayesNet([(name, "Q") for name in names], cpts={"Q": rule})


@pytest.mark.parametrize(
    ("make", "now", "labels"),
    [
        (
            noisy_or,
            [0.7, 0.4, 0.15],
            ["strength of A = yes on Q", "strength of B = yes on Q", "leak of Q"],
        ),
        (ranked, [0.75, 0.2], ["A's share of the weight in Q", "spread of Q"]),
        (lambda x: wide(pw.NoisyOr([x[0], *[0.1] * 19])), [0.5], ["strength of A = yes on Q"]),
        (
            lambda x: wide(pw.Ranked([x[0], *[(1 - x[0]) / 19] * 19], x[1])),
            [0.3, 0.2],
            ["A's share of the weight in Q", "spread of Q"],
        ),
        (
            lambda x: network(
                pw.NoisyMax({"A": [[1, 0], [0.5, 0.5], [1 - x[0], x[0]]], "B": [[0.9, 0.1]] * 5}),
                Q=["no", "yes"],
            ),
            [0.8],
            ["strength of A = high on Q"],
        ),
    ],
)
def test_sensitivity_is_about_parameters(make, now, labels):
    model = make(now)
    state, given = (
        model.states("A")[0],
        {"Q": model.states("Q")[-1 if "no" not in model.states("A") else 0]},
    )
    tornado = pw.sensitivity(model, "A", state, given)
    bars = {str(bar.entry): bar for bar in tornado}
    assert not any(label.startswith("P(Q") for label in bars)
    for at, label in enumerate(labels):

        def posterior(value, at=at):
            return make([*now[:at], value, *now[at + 1 :]]).query("A", given)[state]

        bar, x = bars[label], now[at]
        assert (bar.low, bar.high) == pytest.approx((posterior(x - 0.1), posterior(x + 0.1)))
        assert bar.slope == pytest.approx(
            (posterior(x + 1e-5) - posterior(x - 1e-5)) / 2e-5, rel=1e-5
        )
        curve = pw.sensitivity_curve(model, "A", state, bar.entry, given)
        assert curve(0.9) == pytest.approx(posterior(0.9))
        assert curve.model_at(0.9).query("A", given)[state] == pytest.approx(posterior(0.9))


def test_an_entry_of_a_rules_table_still_has_a_curve():
    model = noisy_or([0.7, 0.4, 0.1])
    curve = pw.sensitivity_curve(model, "Q", "yes", {"A": "yes", "B": "no", "Q": "yes"})
    assert (curve.entry.value, curve.slope) == pytest.approx((0.73, 0.25))
