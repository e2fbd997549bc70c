"""What probes can step over: periods, narrow peaks, far poles and turning points."""

import math

import numpy as np
import pytest
from scipy import integrate, stats

import pgm_widgets as pw
from tests.models.binned_cases import net

UNIT, ROOT_PI = "Uniform(0, 1)", math.sqrt(math.pi)
BUMP = "exp(-((X - 0.3137) / 1e-4) ** 2)"


@pytest.mark.parametrize(
    ("x", "z", "truth"),
    [
        ("Uniform(0, 8760)", "X % 24 < 1", 1 / 24),
        ("Uniform(0, 8760)", "X % 24 > 23", 1 / 24),
        ("Uniform(0, 100)", "X % 1 < 0.1", 0.1),
        ("Uniform(0, 1000)", "X % 1 < 0.1", 0.1),
        ("Exponential(0.001)", "X % 24 < 1", math.expm1(-0.001) / math.expm1(-0.024)),
        ("Uniform(0, 300)", "X - floor(X) < 0.1", 0.1),
        ("Uniform(-150, 150)", "ceil(X) - X < 0.1", 0.1),
        ("Uniform(0, 300)", "abs(X - round(X)) < 0.01", 0.02),
        ("Uniform(0, 300)", "sin(2 * pi * X) > 0.99", math.acos(0.99) / math.pi),
        ("Uniform(0, 100 * pi)", "sin(X) + cos(X) > 1.41", math.acos(1.41 / 2**0.5) / math.pi),
        (UNIT, "X * X - 0.6274 * X + 0.3137 ** 2 < 1e-10", 2e-5),
        (UNIT, f"Bernoulli({BUMP})", 1e-4 * ROOT_PI),
        (
            UNIT,
            "Bernoulli(exp(-(X * X - 0.6274 * X + 0.3137 ** 2 + 1e-15) / 1e-8))",
            1e-4 * ROOT_PI,
        ),
        (UNIT, "Bernoulli(1 / (1 + ((X - 0.3137) / 1e-5) ** 2))", 1e-5 * math.pi - 4.645e-10),
        (UNIT, "Bernoulli(exp(-X / 1e-7))", 1e-7),
        (UNIT, f"Normal(20 * {BUMP}, 1e-3) > 10", 2e-4 * math.log(2) ** 0.5),
        (UNIT, f"Bernoulli(Y * {BUMP})", 0.55e-4 * ROOT_PI),
        (UNIT, "Bernoulli(exp(-((X - Y) / 1e-4) ** 2))", 1e-4 * ROOT_PI),
        (UNIT, "Bernoulli(exp(-((X - 0.3) ** 2 + (Y - 0.6) ** 2) / 1e-6))", 1e-6 * math.pi / 0.7),
        (UNIT, "abs(X - Y) < 1e-4", 2e-4),
    ],
)
def test_periods_and_narrow_peaks_are_found(x, z, truth):
    found = net(X=x, Y="Uniform(0.2, 0.9)", Z=z).query("Z")
    assert abs(found["yes"] - truth) <= found.error <= min(0.002, 0.05 * truth)


def test_a_narrow_peak_draws_the_posterior_to_it():
    found = net(X=UNIT, Z=f"Bernoulli(1e-5 + 0.9 * {BUMP})").query("X", {"Z": "yes"})
    peak = 0.9e-4 * ROOT_PI
    truth = (0.5e-5 + 0.3137 * peak) / (1e-5 + peak)
    assert found.mean() == pytest.approx(truth, abs=found.error * found.std())


@pytest.mark.parametrize(
    "z", ["Bernoulli(exp(-(X - Y) * (X - Y) / 1e-8))", "(X - Y) * (X - Y) < 1e-8"]
)
def test_a_narrow_peak_that_moves_with_two_numbers_is_refused(z):
    model = net(X=UNIT, Y="Uniform(0.2, 0.9)", Z=z)
    with pytest.raises(pw.TooLarge, match="too narrow") as caught:
        model.query("Z")
    assert "sample(" not in str(caught.value)


@pytest.mark.parametrize(
    ("x", "y"),
    [
        ("Normal(7, 1)", "1 / X"),
        ("Normal(7.8, 1)", "X ** -2"),
        ("Normal(0, 0.25)", "tan(X)"),
        ("Normal(7, 1)", "Normal(1 / X, 1)"),
        ("Normal(7, 1)", "Gamma(9, 1) / X + Uniform(0, 1)"),
    ],
)
def test_a_pole_within_eight_standard_deviations_leaves_no_moments(x, y):
    assert not net(X=x, Y=y).query("Y").has_moments


@pytest.mark.parametrize(("mean", "sd"), [(100, 5), (8.1, 1)])
def test_a_pole_further_out_is_left_out(mean, sd):
    found = net(X=f"Normal({mean}, {sd})", Y="1 / X").query("Y")
    ends = mean - 7 * sd, mean + 7 * sd
    truth, _ = integrate.quad(lambda x: stats.norm.pdf(x, mean, sd) / x, *ends)
    assert found.mean() == pytest.approx(truth, abs=found.error * found.std())


def test_a_pole_may_move_with_two_numbers():
    for mean, has_moments in ((10, False), (20, True)):
        model = net(X=f"Normal({mean}, 1)", Y="Normal(0, 1)", Z="X / (X - Y)")
        assert model.query("Z").has_moments == has_moments


NEAR_POLES = {"C": [0.5, 0.5], "V": "Normal(6, 1)", "G": "Gamma(8, 1)"}
NEAR_POLES |= dict.fromkeys("XY", "Normal(4, 1)")


@pytest.mark.parametrize(
    "z",
    [
        "max(X / (X + Y), 0)",
        "min(X / (X + Y), 5)",
        "X / (X + Y) if C else 1",
        "X / (X + Y) + sin(X)",
        "X / abs(X + Y)",
        "X / max(X + Y, 0.5 * X + 0.5 * Y)",
        "X / V * Y if Y > 3 else 0",
        "1 / V if Y > 7 else 0",
        "max(Y - 6, 0) / V",
        "X / V * max(Y - 6, 0)",
        "exp(1 / G)",
    ],
)
def test_a_choice_does_not_hide_a_pole(z):
    assert not net(**NEAR_POLES, Z=z).query("Z").has_moments


@pytest.mark.parametrize(
    "z", ["min(max(X / (X + Y), 0), 1)", "X / (X + Y) if X + Y > 1 else 0", "X / max(X + Y, 1)"]
)
def test_a_choice_may_cut_off_a_pole_that_moves(z):
    assert net(**NEAR_POLES, Z=z).query("Z").mean() == pytest.approx(0.5, abs=1e-4)


def test_a_guard_may_cut_off_a_pole():
    found = net(**NEAR_POLES, Z="X / V * Y if V > 1 else 0").query("Z")
    truth = 16 * integrate.quad(lambda v: stats.norm.pdf(v, 6) / v, 1, 16)[0]
    assert found.mean() == pytest.approx(truth, abs=found.error * found.std())


def test_a_pole_that_is_cut_off_does_no_harm():
    model = net(X="Normal(7, 1)", Y="1 / X", Z="min(abs(Y), 1)")
    assert model.query("Z").has_moments
    assert model.query("Y", {"X": pw.Between(1, None)}).has_moments


def test_a_huge_count_has_point_masses_and_no_density():
    model = net(X="Poisson(1e8)", Half="X / 2", Huge="Poisson(1e13)")
    found = model.query("X")
    masses = found.point_masses
    assert sum(masses.values()) == pytest.approx(1)
    assert masses[1e8 + 15000] == pytest.approx(stats.poisson.pmf(1e8 + 15000, 1e8), rel=0.05)
    assert found.cdf(1e8 + 15000.5) == found.cdf(1e8 + 15000)
    assert found.quantile(0.99).is_integer()
    for name in model.variables:
        found = model.query(name)
        assert found.pdf(found.quantile(0.95) + 0.25) == 0
        assert "mean" in str(found)
    for name in ("Half", "Huge"):
        with pytest.raises(pw.TooLarge, match="too many separate values"):
            model.query(name).point_masses  # noqa: B018


@pytest.mark.parametrize("y", ["X * X", "(X - 0.3) ** 2", "X * X * (X - 1)"])
def test_a_turning_point_is_not_called_impossible(y):
    with pytest.raises(pw.PGMError, match="turns back"):
        net(X="Normal(0, 1)", Y=y).query("X", {"Y": 0})


def test_a_range_leaves_unrelated_gaussian_nodes_exact():
    model = net(A="Normal(0, 1)", B="Normal(5, 2)", C="Normal(B, 2)", U=UNIT)
    given = {"A": pw.Between(0, None), "C": 9}
    for found in (model.query("B", given), model.marginals(given)["B"]):
        assert (found.mean(), found.error) == (pytest.approx(7, abs=1e-12), 0)
    truth = math.log(0.5) + stats.norm.logpdf(9, 5, 8**0.5)
    assert model.answers(given).log_total == pytest.approx(truth, abs=0.005)
    with pytest.raises(pw.ImpossibleEvidence):
        model.query("B", {"U": pw.Between(2, 3)})


@pytest.mark.parametrize("z", ["X ** 3", "X * abs(X)", "X - sin(X)"])
def test_the_stated_error_holds_beside_a_pole_of_the_density(z):
    found, x = net(X="Normal(0, 1)", Z=z).query("Z"), np.linspace(-0.05, 0.05, 101)
    values = {"X ** 3": x**3, "X * abs(X)": x * abs(x), "X - sin(X)": x - np.sin(x)}[z]
    assert np.abs(found.cdf(values) - stats.norm.cdf(x)).max() <= found.error <= 0.005


@pytest.mark.parametrize(
    "z",
    [
        "max(X - Y, 0)",
        "-min(0, Y - X)",
        "X - Y if X > Y else 0",
        "0 if Y >= X else X - Y",
        "X - Y if Over else 0",
        "sqrt(X - Y) ** 2 if X > Y else 0",
    ],
)
def test_a_shortfall_has_its_point_mass_and_is_never_negative(z):
    model = net(X="Normal(0, 3)", Y="Normal(5, 4)", Over="X > Y", Z=z)
    found, gap = model.marginals()["Z"], stats.norm(-5, 5)
    assert found.point_masses == {0: pytest.approx(gap.cdf(0), abs=found.error)}
    assert found.outline.cdf(-1e-9) == 0
    mean = 25 * gap.pdf(0) - 5 * gap.sf(0)
    assert found.mean() == pytest.approx(mean, abs=found.error * found.std())


@pytest.mark.parametrize(
    "text", ["Uniform({0}, {0} + 1)", "Gumbel({0}, 1)", "Exponential(1) + {0}"]
)
def test_two_like_numbers_far_from_zero_are_a_fair_race_or_refused(text):
    def race(origin):
        same = pw.Equation(text.format(origin))
        cpts = {"X": same, "Y": same, "Z": pw.Equation("X > Y")}
        return pw.BayesNet("X -> Z <- Y", cpts=cpts).query("Z")

    found = race(2e9)
    assert abs(found["yes"] - 0.5) <= found.error < 0.002
    for origin in 1e14, 1e15:
        with pytest.raises(pw.PGMError, match="nearer origin"):
            race(origin)
