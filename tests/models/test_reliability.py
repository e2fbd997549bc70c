"""Failure rates, lifetimes and capped costs: their answers, and how those are shown."""

import itertools
import re
import statistics

import numpy as np
import pytest
from scipy import stats

import pgm_widgets as pw
from pgm_widgets.document.densities import axis_of, density_of


def net(edges="", **equations):
    cpts = {name: pw.Equation(text) for name, text in equations.items()}
    return pw.BayesNet(edges or "; ".join(cpts), cpts=cpts)


def printed(result):
    return dict(map(str.strip, line.rsplit("  ", 1)) for line in repr(result).splitlines()[2:])


def system(text, parts, life="Exponential(1)"):
    return net("; ".join(f"{p} -> T" for p in parts), **dict.fromkeys(parts, life), T=text)


def picture(model, folder, given=None):
    pw.save_picture(model, folder / "net.svg", given)
    return (folder / "net.svg").read_text()


RATE = net("L -> K; L -> MTBF", L="Gamma(0.5, 2e-5)", K="Poisson(L * 87600)", MTBF="1 / L")


@pytest.mark.parametrize(("mean", "sd"), [(1.4e-4, 1e-6), (0.99997, 4e-6), (2.5e10, 3e3)])
def test_statistics_print_to_the_digits_of_their_spread(mean, sd):
    model = net(X=f"Normal({mean}, {sd})")
    rows = printed(model.query("X"))
    right = [mean, sd, *stats.norm(mean, sd).ppf([0.05, 0.5, 0.95])]
    assert [float(text) for text in rows.values()] == pytest.approx(right, abs=sd / 1000, rel=0)
    assert f">{rows['mean']}<" in model.query("X")._repr_html_()
    assert model.query("X").to_pandas()["value"].dtype == float
    assert rows["mean"] in repr(pw.compare_scenarios(model, {"prior": {}})).split()


def test_a_small_prediction_error_keeps_its_digits():
    model = net("X -> Y", X="Normal(0, 1e-3)", Y="Normal(X, 1e-4)")
    assert " 0.00014 " in repr(pw.validate(model, {"X": [0, 0], "Y": [1.4e-4, -1.4e-4]}, "Y"))


def test_the_printed_error_of_a_probability_is_within_the_promise():
    found = system("median(A, B, C)", "ABC", "Exponential(0.001)").query("T")
    assert float(printed(found)["error of a probability"]) <= min(0.002, 1.05 * found.error)


def test_a_quantile_inside_a_point_mass_is_its_value():
    days = "Gamma(9, 12) + Normal(50, 5)"
    found = net(X=f"min(200, {days})").query("X")
    assert found.quantile([0.9, 0.95, 0.99, 0.99999]).tolist() == [200] * 4
    assert printed(found)["95% quantile"] == "200"
    fine = net("T -> X", T=days, X="min(50000, 2000 * max(0, T - 180))").query("X")
    assert fine.quantile([1e-4, 0.5, 0.93, 0.999]).tolist() == [0, 0, 50000, 50000]


@pytest.mark.parametrize(
    ("text", "parts", "failures"),
    [
        ("median(A, B, C)", "ABC", 2),
        ("max(min(A, B), min(A, C), min(B, C))", "ABC", 2),
        ("min(max(A, B), max(C, A), max(B, C))", "ABC", 2),
        ("kth_largest(1, A, B, C)", "ABC", 3),
        ("kth_smallest(2, A, B, C, D)", "ABCD", 2),
        ("kth_largest(2, A, B, C, D)", "ABCD", 3),
    ],
)
def test_the_life_of_a_k_of_n_system(text, parts, failures):
    found, waits = system(text, parts).query("T"), 1 / (len(parts) - np.arange(failures))
    sd = np.linalg.norm(waits)
    assert (found.mean(), found.std()) == pytest.approx((waits.sum(), sd), abs=found.error * sd)


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("median(A, B, C, D)", statistics.median),
        ("kth_smallest(2, A, B, C, D)", lambda row: sorted(row)[1]),
        ("kth_largest(2, A, B, C, D)", lambda row: sorted(row)[-2]),
        ("max(min(A, B), min(C, D))", lambda row: max(min(row[:2]), min(row[2:]))),
    ],
)
def test_order_statistics_of_states_agree_with_sorting(text, right):
    states, levels = dict.fromkeys("ABCD", (1, 2, 7)), (1, 2, 7)
    mean = np.mean([right(row) for row in itertools.product(levels, repeat=4)])
    for noise in "", " + Uniform(-1, 1)":
        cpts = {"T": pw.Equation(text + noise)}
        found = pw.BayesNet([(part, "T") for part in states], states, cpts).query("T")
        assert found.mean() == pytest.approx(mean, abs=1e-9 + found.error * found.std())


def test_refusals_name_what_helps():
    with pytest.raises(pw.PGMError, match="at_least") as refusal:
        system("median(A, B, C, D, E)", "ABCDE").query("T")
    assert "equation of A" not in str(refusal.value)
    for text, hint in [
        ("kth_largest(3, 1, 2)", "from 1 to 2"),
        ("kth_largest(1.5, 1, 2)", "from 1 to 2"),
        ("PERT(1, 2, 5)", "There are 'Normal'"),
        ("Weibul(1, 2)", "Did you mean 'Weibull'"),
        ("=Normal(1, 2)", "without '='"),
    ]:
        with pytest.raises(pw.PGMError, match=hint):
            net(X=text)


def test_a_skewed_lifetime_keeps_its_lower_end_and_gets_an_axis_that_fits(tmp_path):
    assert round(1 / stats.gamma(0.5, scale=2e-5).ppf(0.95), -3) == 26000
    assert "≈26000 to " in picture(RATE, tmp_path)
    prior, after = (density_of(RATE.query("MTBF", given)) for given in ({}, {"K": 2}))
    rate = stats.gamma(2.5, scale=1 / (5e4 + 87600))
    assert after.median == pytest.approx(1 / rate.median(), rel=0.005)
    assert after.high < axis_of(prior, after).high < 3 * after.high
    assert ">median<" in picture(RATE, tmp_path, {"K": 2})


def test_a_picture_writes_a_range_and_says_what_its_error_is(tmp_path):
    model = net(Cost="Gamma(9, 30000)")
    text = picture(model, tmp_path, {"Cost": pw.Between(3e5, None)})
    assert ">≥ 300000<" in text
    mean, error = (float(re.search(f"{sign}([0-9.]+)<", text)[1]) for sign in ("≈", "mean ±"))
    right = stats.gamma(9, scale=30000).expect(lb=3e5, ub=3e6, conditional=True)
    assert abs(mean - right) <= error < 1000
    assert ">100 to 300000<" in picture(model, tmp_path, {"Cost": pw.Between(100, 3e5)})


def test_files_speak_of_the_users_names(tmp_path):
    pump = net(X="Weibull(2, 9)").renamed("X", "泵 A")
    for rename in False, True:
        with pytest.raises(pw.FormatError, match="泵 A is numeric"):
            pw.save(pump, tmp_path / "pump.net", rename=rename)
    with pytest.warns(pw.FormatWarning, match="by Temp_C"):
        pw.save(pump.renamed("泵 A", "Temp (°C)"), tmp_path / "pump.xdsl", rename=True)


def test_percentages_keep_their_unit_and_a_gap_is_named_by_its_line(tmp_path):
    (path := tmp_path / "sites.csv").write_text("Site,Use\na,66.8%\n,60.1%\na,70.3%\na,61.5%\n")
    fitted = pw.fit("Use", path, numeric="gaussian")
    assert fitted.model.query("Use").unit == "%"
    assert "50% is 50" in repr(fitted)
    with pytest.raises(pw.PGMError, match="Line 3 lacks Site"):
        pw.fit("Site -> Use", path, numeric="gaussian")


def test_one_row_is_singular():
    data = pw.read_table({"A": ["x"]})
    assert repr(data).startswith("1 row, 1 variable, 0 gaps")
    assert "on 1 row>" in repr(pw.Scorer(data))
