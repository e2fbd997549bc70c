"""Models that people write first: each is answered, or its refusal says what to do."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import pgm_widgets as pw
from pgm_widgets.document.densities import axis_of, density_of
from tests.models.binned_cases import net

TASKS = dict.fromkeys("abc", "Triangular(2, 4, 9)")


@pytest.mark.parametrize(
    ("cost", "noise"),
    [
        ("1000 * end + 500 * (a + b + c)", 0),
        ("(2000 * end + 1000 * (a + b) - -1000 * c) / 2 + Normal(0, 900) + Normal(0, 900)", 900),
    ],
)
def test_a_sum_may_read_a_function_and_its_inputs_too(cost, noise):
    rng = np.random.default_rng(0)
    a, b, c = rng.triangular(2, 4, 9, (3, 500_000))
    truth = 1000 * (np.maximum(a, b) + c) + 500 * (a + b + c)
    found = net(**TASKS, end="max(a, b) + c", cost=cost).marginals()["cost"]
    assert found.mean() == pytest.approx(truth.mean(), abs=20)
    assert found.std() == pytest.approx((truth.var() + 2 * noise**2) ** 0.5, abs=15)


def test_a_fault_in_a_function_that_is_written_out_is_still_its_own():
    model = net(**TASKS, end="c + sqrt(a - b)", cost="2 * end + a + b + c")
    with pytest.raises(pw.PGMError) as caught:
        model.query("cost")
    assert (caught.value.fields["node"], caught.value.fields["start"]) == ("end", 4)


def total_of(losses, chance):
    """The probability of each whole total, by polynomial products."""
    truth = np.ones(1)
    for loss in losses:
        truth = np.convolve(truth, [1 - chance, *[0] * (loss - 1), chance])
    return truth


@pytest.mark.parametrize("unit", [1, 0.01, 2500])
def test_a_weighted_sum_of_many_risks(unit):
    risks = {f"r{at}": [0.1, 0.9] for at in range(1, 51)}
    text = " + ".join(f"{int(name[1:]) * unit} * {name}" for name in risks)
    found = net(**risks, D=text).query("D").point_masses
    assert [*found] == pytest.approx(unit * np.arange(1276))
    assert [*found.values()] == pytest.approx(total_of(range(1, 51), 0.1), rel=1e-9, abs=0)


def test_many_risks_may_share_a_cause_and_be_asked_about():
    risks = {f"r{at}": "Bernoulli(0.3 if Storm else 0.05)" for at in range(1, 51)}
    total = " + ".join(f"{name[1:]} * {name}" for name in risks)
    model = net(Storm=[0.2, 0.8], **risks, D=total, Big="D > 300")
    found = model.marginals({"Big": "yes", "r50": "yes"})
    cases = [(0.2 * 0.3, 0.3), (0.8 * 0.05, 0.05)]
    storm, calm = (w * total_of(range(1, 50), p)[251:].sum() for w, p in cases)
    last = sum(w * p * total_of(range(1, 49), p)[202:].sum() for w, p in cases)
    assert found["Storm"]["yes"] == pytest.approx(storm / (storm + calm))
    assert found["r49"]["yes"] == pytest.approx(last / (storm + calm))


def test_a_sum_of_900_draws_is_answered_and_sampled():
    model = net(D=" + ".join(["Bernoulli(0.3)"] * 900))
    truth = stats.binom(900, 0.3)
    assert model.query("D").cdf(250) == pytest.approx(truth.cdf(250))
    drawn = model.sample(2000, {"D": pw.Between(300, None)}, seed=0)["D"]
    assert drawn.mean() == pytest.approx(truth.expect(lb=300, conditional=True), abs=0.4)
    with pytest.raises(pw.TooLarge, match="fewer draws"):
        model.sample(2_000_000)


def test_sampling_onto_an_observed_function_has_a_limit():
    terms = {f"X{at}": "Exponential(1)" for at in range(12)}
    with pytest.raises(pw.TooLarge, match="fewer draws"):
        net(**terms, S=" + ".join(terms)).sample(2_000_000, {"S": 15})


@pytest.mark.parametrize(
    ("first", "second", "truth"),
    [
        *[
            ("L > S", same, 1)
            for same in ("L > S", "S < L", "2 * L - 2 * S > 0", "L >= S", "M < 0")
        ],
        *[("L > S", opposite, 0) for opposite in ("L < S", "S >= L", "L == S", "M > 0")],
        ("M < 0", "L > S", 1),
    ],
)
def test_a_second_node_may_test_the_same_gap(first, second, truth):
    model = net(L="Gumbel(60, 8)", S="Normal(100, 8)", M="S - L", F=first, G=second)
    assert model.query("G", {"F": "yes"})["yes"] == truth


def test_tests_that_share_a_step_still_tell_ties_apart():
    model = net(L="max(Normal(0, 1), 0)", S="max(Normal(0, 1), 0)", F="L >= S", G="S < L")
    assert model.query("G", {"F": "yes"})["yes"] == pytest.approx(0.375 / 0.625, abs=0.002)


def test_sums_over_bins_drop_their_rounding():
    coins = {
        n: f"{x} if Uniform(0, 1) < 0.5 else 1" for n, x in [("a", 0.1), ("b", 0.2), ("c", 0.3)]
    }
    model = net(**coins, d="a + b - c", e="d == 0", f="a + 0.2 - 0.3")
    assert model.query("e")["yes"] == pytest.approx(1 / 8)
    assert [*model.query("f").point_masses] == [0, 0.9]
    found = net(u="Uniform(0, 1)", z="0.1 * u + 0.2 * u - 0.3 * u").query("z")
    assert found.point_masses == {0: 1}


@pytest.mark.parametrize(
    ("text", "repaired"),
    [
        ("Normal(x, 0.02 * x)", "Normal(x, abs(0.02 * x))"),
        ("Normal(sd=0.02 * x, mean=x)", "Normal(sd=abs(0.02 * x), mean=x)"),
        ("sqrt(x)", "sqrt(max(x, 0))"),
        ("log(x)", "log(abs(x))"),
        ("Poisson(x)", "Poisson(max(x, 0))"),
        ("Bernoulli(x / 150)", "Bernoulli(min(max(x / 150, 0), 1))"),
    ],
)
def test_an_undefined_equation_is_refused_with_text_that_works(text, repaired):
    with pytest.raises(pw.PGMError) as caught:
        net(x="Normal(100, 25)", y=text).query("y")
    assert f"write {repaired} in its place" in str(caught.value)
    net(x="Normal(100, 25)", y=repaired).query("y")


def test_an_undefined_equation_gives_a_value_and_a_remedy():
    with pytest.raises(pw.PGMError, match=r"sd = -0\..*roughly \de-05"):
        net(x="Normal(100, 25)", y="Normal(x, 0.02 * x)").query("x", {"y": 110})
    with pytest.raises(pw.PGMError, match=r"shape = -.*max\(X, 0\)"):
        net(x="Normal(10, 3)", y="Gamma(x, x)").query("y")
    with pytest.raises(pw.PGMError) as caught:
        net(x="Gamma(2, 1)", z="sin(1e6 * x)").query("z")
    assert "observed" not in str(caught.value)


def test_only_what_is_known_is_printed():
    model = net(a="Exponential(1)", b="Exponential(1)", s="a + b", far="s > 30", near="s > 2")
    total = model.query("s")
    assert f"{total.sf(30)}" == str(model.query("far")["yes"]) == "<1e-06"
    assert "<1e-06" in str(model.query("far"))
    assert "<1e-06" in str(model.marginals())
    assert 0 < total.sf(30) < 5e-8
    rows = dict(total.to_pandas().values)
    assert rows["error of the mean"] == total.error * total.std()
    assert model.marginals({"near": "yes"})["near"].error == 0
    assert str(net(x="Normal(0, 1)").query("x").sf(7)).startswith("1.2798")


@pytest.mark.parametrize(
    ("parent", "other", "child"),
    [("优良差", "123", "差良优"), ("ABC", "12", "cba"), ("ABC", "12", "ACB"), ("AB", "BA", "xy")],
)
def test_ranked_labels_in_opposed_orders_need_a_direction(parent, other, child):
    states = {"P": list(parent), "Q": list(other), "X": list(child)}
    with pytest.raises(pw.PGMError, match="give reverse="):
        pw.BayesNet("P -> X <- Q", states, {"X": pw.Ranked(1)})
    pw.BayesNet("P -> X <- Q", states, {"X": pw.Ranked(1, reverse={"P": True})})


@pytest.mark.parametrize("text", ["~Normal(0, 1)", "Wind speed ~ Gamma(2, 1)"])
def test_a_tilde_before_a_distribution_is_not_a_negation(text):
    with pytest.raises(pw.PGMError, match="Write only the distribution"):
        net(X=text)


@pytest.mark.parametrize("suffix", ["xdsl", "net"])
def test_a_format_that_is_advised_can_hold_the_model(suffix, tmp_path):
    model = pw.BayesNet([("产量", "yield-%")], cpts={"yield-%": pw.Equation("Normal(0, 1)")})
    with pytest.raises(pw.FormatError, match=r"Save as \.pgm\.json, or pass rename"):
        pw.save(model, tmp_path / f"model.{suffix}")


def test_the_advised_call_drops_every_row_that_blocks_a_gaussian_fit():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 2)), columns=list("xy"))
    frame["g"], frame["h"] = list("ab") * 15, list("abc") * 10
    frame.loc[1, "g"] = frame.loc[2, "h"] = frame.loc[3, "x"] = None
    with pytest.raises(pw.PGMError, match="incomplete='drop'"):
        pw.fit("g -> x -> y <- h", frame, numeric="gaussian")
    fitted = pw.fit("g -> x -> y <- h", frame, numeric="gaussian", incomplete="drop")
    assert fitted.model == pw.fit("g -> x -> y <- h", frame.dropna(), numeric="gaussian").model
    assert "3 rows with gaps were left out" in repr(fitted)
    learned = pw.learn_structure(frame, numeric="gaussian", incomplete="drop")
    assert learned.model == pw.learn_structure(frame.dropna(), numeric="gaussian").model
    assert "3 rows with gaps were left out" in repr(learned)
    for options in {"incomplete": "skip"}, {"incomplete": "drop", "sequence": "g"}:
        with pytest.raises(pw.PGMError, match="incomplete="):
            pw.fit("g -> h", frame, **options)


def test_an_axis_holds_all_of_a_curve_that_can_be_seen():
    prior, moved = (density_of(net(x=f"Normal({m}, 1)").query("x")) for m in (0, -1.5))
    assert axis_of(prior, moved).low < -4.5
    assert axis_of(prior, prior) == axis_of(prior, None)


def test_a_pole_at_the_end_of_a_range_spoils_only_moments_that_do_not_exist():
    assert not net(x="Gamma(2, 1)", y="1 / x").query("y").has_moments
    assert net(x="Gamma(6, 1)", y="1 / x").query("y").std() == pytest.approx(0.1, rel=0.005)


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("1 / Gamma(3, 1)", stats.invgamma(3)),
        ("Gamma(3, 1) / Gamma(3.2, 1)", stats.betaprime(3, 3.2)),
        ("1 / (1 - Beta(2, 3)) - 1", stats.betaprime(2, 3)),
        ("1 / sqrt(Weibull(1.75, 1))", stats.invweibull(3.5)),
        ("Weibull(6, 1) ** -2", stats.invweibull(3)),
    ],
)
def test_moments_beside_a_pole_are_within_their_error(text, truth):
    found = net(z=text).query("z")
    expected = pytest.approx([truth.mean(), truth.std()], abs=found.error * truth.std())
    assert [found.mean(), found.std()] == expected
