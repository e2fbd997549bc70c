"""Tests of independence and of whole graphs, against SciPy, enumeration and simulated data."""

from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import pgm_widgets as pw
from pgm_widgets.learning.independence.g_squared import g_squared, mean_by_chance
from tests.support import random_bayes_net


def frame_of(table, names):
    cells = np.indices(np.shape(table)).reshape(np.ndim(table), -1)
    return pd.DataFrame(np.repeat(cells, np.ravel(table), axis=1).T, columns=list(names))


def scipy_g(table):
    return stats.chi2_contingency(table, correction=False, lambda_="log-likelihood")


def test_counts_give_scipys_g_test_and_strata_add_up():
    tables = np.array([[[30, 45, 25], [50, 28, 31]], [[60, 22, 40], [41, 39, 35]]])
    rows = frame_of(tables, "CAB")
    test, expected = pw.independence_test(rows, "A", "B"), scipy_g(tables.sum(axis=0))
    assert (test.statistic, test.p_value, test.freedom) == pytest.approx(expected[:3])
    test, total = pw.independence_test(rows, "A", "B", "C"), sum(scipy_g(t)[0] for t in tables)
    assert (test.statistic, test.p_value) == pytest.approx((total, stats.chi2.sf(total, 4)))
    counted = rows.value_counts().reset_index()
    assert pw.independence_test(counted, "A", "B", "C", weights="count") == test


def test_the_mean_of_g_squared_is_that_of_all_shuffles():
    x, values = [0, 0, 0, 1, 1, 2, 2], []
    for y in set(permutations([0, 0, 0, 0, 1, 1, 2])):
        table = np.zeros((1, 3, 3))
        np.add.at(table[0], (x, y), 1)
        values.append(scipy_g(table[0])[0])
    assert mean_by_chance(table) == pytest.approx(np.mean(values))
    corners = np.arange(41)
    tables = [np.array([[[k, 40 - k], [50 - k, 60 + k]]], float) for k in corners]
    mean = stats.hypergeom.pmf(corners, 150, 40, 50) @ [g_squared(t, [0])[0][0] for t in tables]
    assert mean_by_chance(tables[0]) == pytest.approx(mean, abs=0.005)


def test_numbers_give_scipys_correlation_and_analysis_of_variance():
    rng = np.random.default_rng(0)
    z, group = rng.normal(size=60), rng.choice(list("abc"), 60)
    x, y = z + rng.normal(size=(2, 60))
    rows = {"X": x + 1e6, "Y": y, "Z": z, "Twice": 2 * z, "G": group}
    assert pw.independence_test(rows, "X", "Y").p_value == pytest.approx(stats.pearsonr(x, y)[1])
    r = stats.pearsonr(*(v - np.polyval(np.polyfit(z, v, 1), z) for v in (x, y)))[0]
    partial = 2 * stats.t.sf(abs(r) * np.sqrt(57 / (1 - r * r)), 57)
    for given in (["Z"], ["Z", "Twice"]):
        assert pw.independence_test(rows, "X", "Y", given).p_value == pytest.approx(partial)
    expected = stats.f_oneway(*(y[group == each] for each in "abc"))
    test = pw.independence_test(rows, "G", "Y")
    assert (test.statistic, test.p_value) == pytest.approx(tuple(expected))


@pytest.mark.parametrize(("rows", "strata", "least"), [(400, 2, 6), (500, 10, 4), (400, 60, 0)])
def test_the_level_holds_on_full_and_sparse_tables(rows, strata, least):
    rng, failures = np.random.default_rng(0), 0
    for _ in range(300):
        c = rng.integers(strata, size=rows)
        a, b = (rng.integers(3, size=(2, rows)) + c) % 4
        test = pw.independence_test(
            {"A": a, "B": b, "C": c % 10, "D": c // 10}, "A", "B", ["C", "D"]
        )
        failures += test.verdict == "failed"
    assert least <= failures <= 24


def test_the_level_holds_where_strata_differ_in_slope_and_spread():
    rng, values = np.random.default_rng(0), []
    for _ in range(200):
        c, z = rng.integers(3, size=45), rng.normal(size=45)
        x, y = c * z + 10.0**c * rng.normal(size=(2, 45))
        test = pw.independence_test({"X": x, "Y": y, "Z": z, "C": c}, "X", "Y", ["Z", "C"])
        values.append(test.p_value)
    assert stats.kstest(values, "uniform").pvalue > 0.01


def test_rows_with_gaps_are_left_out_of_their_own_tests_only():
    rng = np.random.default_rng(0)
    rows = pw.examples.sprinkler().sample(500, seed=0).assign(N=rng.normal(size=500))
    rows = rows.mask(rng.random(rows.shape) < 0.2)
    for names in (["Rain", "Sprinkler", "Cloudy"], ["N", "Rain", "Cloudy"]):
        test, whole = (pw.independence_test(t, *names) for t in (rows, rows[names].dropna()))
        assert (test.p_value, test.rows) == pytest.approx((whole.p_value, whole.rows))
        assert "rows that have all" in repr(test)


def test_too_few_rows_are_never_a_pass():
    model = pw.examples.sprinkler()
    check = pw.check_graph(model, model.sample(30, seed=0))
    assert (check.verdict, bool(check), len(check.undecided)) == ("undecided", False, 2)
    assert "too few rows" in repr(check)
    for rows in (
        {"A": [0] * 1000, "B": [0, 1] * 500},
        {"A": [0] * 999 + [1], "B": [0, 1] * 500},
        {"A": [0, 1, None, None] * 250, "B": [None, None, 0, 1] * 250},
        {"A": [0.5, 1.5, None, None] * 250, "B": [None, None, 0.5, 1.5] * 250},
    ):
        assert pw.independence_test(rows, "A", "B").verdict == "undecided"
    assert not pw.check_graph("Rain -> Wet", model.sample(1000, seed=0))


@pytest.mark.parametrize("zeros", [0, 0.95])
def test_long_tails_do_not_fail_a_true_graph(zeros):
    rng, failures = np.random.default_rng(0), 0
    for _ in range(20):
        values = rng.lognormal(0, 1.5, (500, 12)) * (rng.random((500, 12)) >= zeros)
        rows = pd.DataFrame(values).add_prefix("V")
        failures += pw.check_graph(list(rows), rows).verdict == "failed"
    assert failures <= 2
    rows["V0"] += rows["V1"]
    assert pw.check_graph(list(rows), rows).missing_edges == (("V0", "V1"),)


def test_weights_stand_for_rows_in_a_test_of_ranks():
    rng = np.random.default_rng(0)
    a, b, z = rng.lognormal(0, 1.5, (3, 100))
    rows = pd.DataFrame({"A": a + z, "B": a + b, "Z": z, "n": rng.integers(4, size=100)})
    weighted = pw.independence_test(rows, "A", "B", "Z", weights="n")
    repeated = pw.independence_test(rows.loc[rows.index.repeat(rows["n"])], "A", "B", "Z")
    assert weighted.statistic == pytest.approx(repeated.statistic)


@pytest.mark.parametrize("table", [[[2, 0], [0, 2]], [[1, 0], [0, 999]], [[3, 0], [0, 40]]])
def test_a_coincidence_of_rare_states_is_no_surer_than_by_fishers_exact_test(table):
    test = pw.independence_test(frame_of(table, "AB"), "A", "B")
    assert test.p_value == pytest.approx(stats.fisher_exact(table, alternative="greater")[1])


def test_a_test_that_could_not_fail_is_no_pass():
    rng = np.random.default_rng(0)
    (a, b), (x, y) = rng.integers(2, size=(2, 2000)), rng.normal(size=(2, 2000))
    for fixed, given in [(a, a), (2 * x, x)]:
        for other in (y, b) if given is a else (y,):
            rows = {"A": fixed, "B": other, "C": given}
            for pair in ("AB", "BA"):
                test = pw.independence_test(rows, *pair, "C")
                assert test.verdict == "undecided"
                assert "fix A" in repr(test)
            assert pw.check_graph("A <- C -> B", rows).verdict == "undecided"
    check = pw.check_graph("A -> Copy; A -> N; B", {"A": a, "B": b, "Copy": a, "N": a + y})
    assert check.verdict == "passed"
    assert all(test.freedom for test in check.tests)
    assert "fix Copy" in repr(check)


def test_only_strata_in_which_both_vary_give_power():
    rng = np.random.default_rng(0)
    c = np.repeat([0, 1, 2], [1000, 1000, 20])
    a = np.where(c < 2, c, np.arange(2020) % 2)
    for b in (np.arange(2020) // 2 % 2, rng.normal(size=2020)):
        assert pw.independence_test({"A": a, "B": b, "C": c}, "A", "B", "C").verdict == "undecided"


@pytest.mark.parametrize(
    ("arguments", "options", "code"),
    [
        (("A", "A"), {}, "repeated_variable"),
        (("A", "B", ["B"]), {}, "repeated_variable"),
        (("A", "Bee"), {}, "unknown_column"),
        (("A", "B", ["N"]), {}, "numeric_variable"),
        (("A", "Empty"), {}, "hidden_variable"),
        (("A", "B"), {"alpha": 5}, "bad_alpha"),
        (("A", "B"), {"weights": [0.5] * 20}, "bad_weights"),
    ],
)
def test_what_cannot_be_tested_is_refused(arguments, options, code):
    rows = {"A": [0, 1] * 10, "B": [0, 0, 1, 1] * 5, "N": np.arange(20) / 3, "Empty": [None] * 20}
    with pytest.raises(pw.PGMError) as raised:
        pw.independence_test(rows, *arguments, **options)
    assert raised.value.code == code


def test_true_graphs_seldom_fail_and_just_the_separable_pairs_are_tested():
    rng, failures = np.random.default_rng(0), 0
    for seed in range(60):
        model = random_bayes_net(rng, nodes=6)
        hidden = list(rng.choice(model.variables, seed % 3, replace=False))
        seen = [name for name in model.variables if name not in hidden]
        check = pw.check_graph(model, model.sample(600, seed=seed)[seen], hidden=hidden)
        failures += check.verdict == "failed"
        assert all(model.separated(t.first, t.second, list(t.given)) for t in check.tests)
        separable = {
            frozenset(pair)
            for pair in combinations(seen, 2)
            for size in range(len(seen) - 1)
            for given in combinations(set(seen) - set(pair), size)
            if model.separated(*pair, list(given))
        }
        assert {frozenset((t.first, t.second)) for t in check.tests} == separable
    assert failures <= 6


def test_a_removed_edge_is_the_first_missing_edge_and_p_values_follow_holm():
    model = pw.examples.sprinkler()
    rows = model.sample(2000, seed=0)
    assert pw.check_graph(model, rows)
    for edge in model.edges:
        check = pw.check_graph(model.without_edge(*edge), rows)
        assert (check.verdict, set(check.missing_edges[0])) == ("failed", set(edge))
        tests, least = sorted(check.tests, key=lambda test: test.p_value), 0
        for rank, test in enumerate(tests):
            least = max(least, min(1, (len(tests) - rank) * test.p_value))
            assert test.adjusted_p_value == pytest.approx(least, abs=0)


def test_measurements_stay_numbers_since_bins_would_fail_a_true_chain():
    a, b, c = np.random.default_rng(0).normal(size=(3, 3000)).cumsum(axis=0)
    rows = {"A": a, "B": b, "C": c}
    assert pw.check_graph("A -> B -> C", rows)
    assert pw.check_graph("A -- B -- C", rows)
    assert pw.check_graph("A -> C -> B", rows).verdict == "failed"
    assert "only the bins cause" in repr(pw.check_graph("A -> B -> C", rows, numeric="bins"))
    check = pw.check_graph("A -> B -> C", {"A": a > 0, "B": b, "C": c > 0})
    assert (check.verdict, len(check.untested)) == ("undecided", 1)


def test_a_two_headed_edge_is_a_hidden_cause():
    a, b, c, u = np.random.default_rng(0).normal(size=(4, 2000))
    rows = {"A": a, "B": a + b + u, "C": c + u}
    for graph in ("A -> B <-> C", pw.BayesNet("A -> B <-> C")):
        check = pw.check_graph(graph, rows)
        assert (check.verdict, [test.given for test in check.tests]) == ("passed", [()])
    assert pw.check_graph("A -> B -> C", rows).verdict == "failed"


def test_selection_and_absent_columns():
    model = pw.examples.sprinkler()
    rows = model.sample(4000, seed=0).query("Wet == 'yes'").drop(columns="Wet")
    with pytest.raises(pw.PGMError, match=r"hidden=\['Wet'\]"):
        pw.check_graph(model, rows)
    assert pw.check_graph(model, rows, hidden="Wet").verdict == "failed"
    assert pw.check_graph(model.with_roles(selected=["Wet"]), rows).tests == ()


def test_names_stay_text_in_a_notebook():
    rows = {"<b>": [0, 1] * 50, "B": [0, 1] * 50}
    html = pw.check_graph(["<b>", "B"], rows)._repr_html_()
    assert "&lt;b&gt;" in html


def test_an_edges_strength_is_half_its_g_squared_given_the_other_parents():
    model = pw.examples.sprinkler()
    rows = model.sample(1000, seed=0)
    strengths = pw.Scorer(rows, "loglik").edge_strengths(model)
    assert list(strengths.values()) == sorted(strengths.values(), reverse=True)
    for parent, child in model.edges:
        others = [name for name in model.parents(child) if name != parent]
        test = pw.independence_test(rows, parent, child, others)
        assert strengths[parent, child] == pytest.approx(test.statistic / 2)
