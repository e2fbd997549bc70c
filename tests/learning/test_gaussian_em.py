"""Gaussian fits across gaps in parents, against closed forms and direct maximisation."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

import pgm_widgets as pw

TIGHT = {"numeric": "gaussian", "tolerance": 1e-13}
GRAPH = "X -> Y -> Z; X -> Z; G -> Y"


def with_gaps(count=150):
    rng = np.random.default_rng(0)
    group, x = rng.random(count) < 0.5, rng.normal(2, 1, count)
    y = np.where(group, 1 + x, -2 * x) + rng.normal(0, 0.7, count)
    frame = pd.DataFrame({"X": x, "Y": y, "Z": x + y / 2 + rng.normal(0, 0.5, count)})
    return frame.mask(rng.random(frame.shape) < 0.25).assign(G=np.where(group, "a", "b"))


def joint(point, group):
    """The means and the covariance of X, Y and Z, from constants, slopes and log spreads."""
    (x, sx), y, (z, zx, zy, sz) = point[:2], point[2:8].reshape(2, 3)[group], point[8:]
    inverse = np.linalg.inv([[1, 0, 0], [-y[1], 1, 0], [-zx, -zy, 1]])
    return inverse @ [x, y[0], z], inverse * np.exp([sx, y[2], sz]) ** 2 @ inverse.T


def log_likelihood_on(frame):
    values, groups = frame[["X", "Y", "Z"]].to_numpy(), (frame.G == "b").to_numpy()
    keys = np.column_stack([groups, ~np.isnan(values)])
    parts = [(k, values[(keys == k).all(axis=1)][:, k[1:]]) for k in np.unique(keys, axis=0)]

    def total(point):
        joints, found = [joint(point, group) for group in (0, 1)], 0
        for key, rows in (part for part in parts if part[1].size):
            (means, covariance), seen = joints[int(key[0])], key[1:]
            own, gaps = covariance[np.ix_(seen, seen)], rows - means[seen]
            found -= (gaps.T * np.linalg.solve(own, gaps.T)).sum() / 2
            found -= len(rows) * np.linalg.slogdet(2 * np.pi * own)[1] / 2
        return found

    return total


def point_of(model):
    def line(name, parents, **given):
        zero = dict.fromkeys(parents, 0.0) | given
        base = model.query(name, zero)
        slopes = [model.query(name, zero | {p: 1.0}).mean() - base.mean() for p in parents]
        return [base.mean(), *slopes, np.log(base.std())]

    return np.array(line("X", "") + line("Y", "X", G="a") + line("Y", "X", G="b") + line("Z", "XY"))


def test_em_finds_the_maximum_of_the_likelihood():
    frame = with_gaps()
    fit, total = pw.fit(GRAPH, frame, **TIGHT), log_likelihood_on(frame)
    best = optimize.minimize(lambda point: -total(point), np.zeros(12))
    tables = pw.fit("G", frame[["G"]]).log_likelihood
    assert (fit.method, fit.converged) == ("EM", True)
    assert np.diff(fit.history).min() > -1e-9
    assert fit.history[-1] == pytest.approx(tables - best.fun, abs=1e-6)
    assert fit.log_likelihood == pytest.approx(tables + total(point_of(fit.model)))
    below = frame[["Y", "Z"]].notna().any(axis=1)
    counts = np.array(
        [(below | frame.X.notna()).sum(), *below.groupby(frame.G).sum(), frame.Z.count()]
    )
    best.x[[1, 4, 7, 11]] += np.log(counts / (counts - [1, 2, 2, 3])) / 2
    np.testing.assert_allclose(point_of(fit.model), best.x, atol=1e-4)


@pytest.mark.parametrize("offset", [0, 1e9])
def test_gaps_that_depend_on_the_child_leave_no_bias(offset):
    x, noise = np.random.default_rng(1).normal(size=(2, 400))
    y = x + noise
    frame = pd.DataFrame({"X": np.where(y < 0.5, x + offset, np.nan), "Y": y})
    line = stats.linregress(y[y < 0.5], x[y < 0.5])  # Anderson's estimate of 1957.
    found = pw.fit("X -> Y", frame, **TIGHT).model.query("X").mean() - offset
    assert found == pytest.approx(
        line.intercept + line.slope * y.mean(), abs=2e-3 if offset else 1e-5
    )


def test_weights_count_as_rows():
    frame = with_gaps(60).assign(n=[1, 2, 0] * 20)
    weighed = pw.fit(GRAPH, frame, weights="n", **TIGHT)
    repeated = pw.fit(GRAPH, frame.loc[frame.index.repeat(frame.n)], **TIGHT)
    np.testing.assert_allclose(point_of(weighed.model), point_of(repeated.model), atol=1e-6)
    assert weighed.log_likelihood == pytest.approx(repeated.log_likelihood)


def test_a_kept_equation_tells_of_its_missing_parent():
    x, noise = np.random.default_rng(2).normal(size=(2, 100))
    cpts = {"X": pw.Equation("Normal(0, 1)"), "Y": pw.Equation("Normal(2 * X, 1e-4)")}
    frame = pd.DataFrame({"X": np.where(x > 0, x, np.nan), "Y": 2 * x + 1e-4 * noise})
    found = pw.fit(pw.BayesNet("X -> Y", cpts=cpts), frame, keep=["Y"]).model.query("X")
    assert [found.mean(), found.std()] == pytest.approx([x.mean(), x.std(ddof=1)], abs=1e-4)


def test_a_column_that_is_an_exact_sum_fills_the_gaps():
    a, b = np.random.default_rng(3).normal(size=(2, 100))
    frame = pd.DataFrame({"A": np.where(b > 0, a, np.nan), "B": b, "S": a + b})
    found = pw.fit("A -> S <- B", frame, numeric="gaussian").model.query("A")
    assert [found.mean(), found.std()] == pytest.approx([a.mean(), a.std(ddof=1)], abs=1e-4)


def test_what_em_cannot_settle_is_said():
    assert pw.fit(GRAPH, with_gaps(), numeric="gaussian", max_iterations=1).ending == "limit"
    frame = with_gaps()
    frame.loc[frame.X.notna(), "Y"] = np.nan
    with pytest.raises(pw.PGMError, match="needs at least 3 rows"):
        pw.fit("X -> Y", frame, numeric="gaussian")


def two_groups(complete):
    """In group b, only the `complete` rows have X."""
    x, y, lone = np.random.default_rng(4).normal(size=(3, 40))
    rows = [*zip("a" * 40, x, y, strict=True), *(("b", *row) for row in complete)]
    return pd.DataFrame([*rows, *(("b", np.nan, 5 + 2 * y) for y in lone)], columns=[*"GXY"])


def test_rows_with_gaps_give_a_spread_that_the_complete_rows_lack():
    frame = two_groups([(-1, 5), (0, 5), (1, 5)])
    fit = pw.fit("X -> Y <- G", frame, numeric="gaussian")
    found, seen = fit.model.query("Y", {"G": "b"}), frame.Y[frame.G == "b"]
    assert [found.mean(), found.std()] == pytest.approx([seen.mean(), seen.std()], rel=0.02)
    assert not fit.remarks


def test_a_group_that_nearly_always_lacks_a_parent_is_refused():
    with pytest.raises(pw.PGMError, match=r"Y cannot be fitted for \(G = b\).* also have X"):
        pw.fit("X -> Y <- G", two_groups([(0, 4), (1, 7)]), numeric="gaussian")
