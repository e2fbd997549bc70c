"""Formulas, estimates and counterfactuals against the models that made the data."""

from collections import Counter
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest

import pgm_widgets as pw
from pgm_widgets.analysis.causal.derivation import derived
from pgm_widgets.analysis.causal.identification import EffectFormula
from pgm_widgets.core.graphs.identifiability import Hedge

FRONT_DOOR = "X -> M -> Y; X <-> Y"
NAPKIN = "W -> Z -> X -> Y; W <-> X; W <-> Y"


def filled(text, random, concentration=1.0):
    model = pw.BayesNet(text)
    for family in model.families:
        rows = random.dirichlet([concentration] * 2, family.table.shape[:-1])
        model = model.with_cpt(family.name, rows)
    return model


def true_effect(model, causes, effects):
    settings = product(*map(model.states, causes))
    rows = [model.do(dict(zip(causes, s, strict=True))).query(effects).values for s in settings]
    return np.reshape(rows, [len(model.states(name)) for name in (*causes, *effects)])


def random_question(random):
    names = [f"V{at}" for at in range(random.integers(4, 8))]
    pairs = list(combinations(names, 2))
    edges = [f"{a} -> {b}" for a, b in pairs if random.random() < 0.45]
    edges += [f"{a} <-> {b}" for a, b in pairs if random.random() < 0.22]
    model = filled("; ".join([*random.permutation(names), *edges]), random)
    others = random.permutation(names[:-1]).tolist()
    causes = [others.pop() for _ in range(random.integers(1, 3))]
    effects = [names[-1], others.pop()] if random.random() < 0.3 else [names[-1]]
    if others and random.random() < 0.3:
        model = model.with_roles(hidden=[*model.hidden, others.pop()])
    return model, causes, effects


def test_every_formula_equals_the_true_effect_and_every_hedge_is_one():
    random, methods = np.random.default_rng(0), Counter()
    for _ in range(300):
        model, causes, effects = random_question(random)
        found = pw.identify(model, causes, effects)
        general = derived(model.graph, model.hidden, causes, effects)
        methods[found.method] += 1
        assert bool(found) != isinstance(general, Hedge)
        if not found:
            assert set(found.hedge.district) & set(causes)
            assert set(found.hedge.affected) <= set(found.hedge.district) - set(causes)
            said = found.reason.fields
            assert set() < set(said["affected"]) <= model.graph.descendants(said["causes"])
            continue
        truth = true_effect(model, causes, effects)
        for formula in (found.formula, EffectFormula(tuple(causes), tuple(effects), general)):
            assert set(formula.variables).isdisjoint(model.hidden)
            np.testing.assert_allclose(formula.evaluate(model).values, truth, atol=1e-10)
    assert min(methods[m] for m in (None, "no_effect", "back_door", "general")) > 20


@pytest.mark.parametrize(
    "text",
    [  # The bow and its kin, after Shpitser and Pearl (2006).
        "X -> Y; X <-> Y",
        "X -> Z -> Y; X <-> Z",
        "X -> Z -> Y; X -> Y; X <-> Z",
        "X -> Y; Z -> Y; X <-> Z <-> Y",
        "Z -> X -> Y; X <-> Z <-> Y",
        "X -> Z -> Y; X <-> Y; Z <-> Y",
        "X -> A -> Y; X -> B -> Y; X <-> B; A <-> B",
        "Z -> X -> W -> Y; Z <-> X; Z <-> W; Z <-> Y; X <-> Y",
    ],
)
def test_published_graphs_with_no_formula(text):
    found = pw.identify(text, "X", "Y")
    assert (bool(found), found.formula, found.reason.code) == (False, None, "not_identifiable")
    with pytest.raises(pw.PGMError, match="cannot be identified"):
        pw.estimate_effect(text, {"X": ["a", "b"], "Y": ["a", "b"]}, "X", "Y")


@pytest.mark.parametrize(
    ("text", "causes", "method", "right"),
    [
        ("Z -> X -> Y <- Z", ["X"], "back_door", "Σ[Z] P(Y | X, Z) P(Z)"),
        ("Y -> X", ["X"], "no_effect", "P(Y)"),
        (FRONT_DOOR, ["X"], "front_door", "Σ[M] P(M | X) Σ[X′] P(Y | X′, M) P(X′)"),
        (
            NAPKIN,
            ["X"],
            "general",
            "Σ[Z] P(Z) [Σ[W] P(W) P(X | W, Z) P(Y | W, Z, X)] / [Σ[W] P(W) P(X | W, Z)]",
        ),
        (
            "A -> L -> B -> Y; A -> Y; L <-> Y",
            ["A", "B"],
            "general",
            "Σ[L] P(L | A) P(Y | A, L, B)",
        ),
    ],
)
def test_published_formulas(text, causes, method, right):
    found = pw.identify(text, causes, "Y")
    assert (found.method, str(found.formula).partition(" = ")[2]) == (method, right)
    model = filled(text, np.random.default_rng(1))
    seen = model.query([name for name in model.variables if name not in model.hidden])
    np.testing.assert_allclose(found.formula.evaluate(seen).values, true_effect(model, causes, "Y"))


def test_names_stay_text_in_a_formula():
    found = pw.identify([("<b>_", "Y")], "<b>_", "Y")
    assert "<b>_" not in found._repr_html_()
    assert r"\mathrm{do}(\text{\textless{}b\textgreater{}\_})" in found.formula.latex


def test_a_name_is_not_read_as_notation():
    formula = pw.identify("X -> X′ -> Y; X <-> Y", "X", "Y").formula
    assert str(formula).endswith('Σ["X′"] P("X′" | X) Σ[X′] P(Y | X′, "X′") P(X′)')
    edges = [("a, b", "X"), ("a, b", "Y"), ("X", "Y")]
    assert 'P(Y | X, "a, b")' in str(pw.identify(edges, "X", "Y").formula)
    rows = {"low": list("aaab"), "estimate": list("uuvv")}
    frame = pw.estimate_effect("low -> estimate", rows, "low", "estimate").to_pandas()
    assert frame.loc[("a", "u"), "estimate"] == pytest.approx(2 / 3)


def test_instruments():
    text = "Z -> X -> Y; X <-> Y; C -> V -> X; C -> Y; B -> X; B <-> Y"
    assert pw.identify(text, "X", "Y").instruments == (("Z", ()), ("V", ("C",)))


def test_a_formula_for_selected_cases_gives_the_whole_populations_effect():
    random, answered = np.random.default_rng(2), 0
    for _ in range(600):
        model, causes, effects = random_question(random)
        seen = [name for name in model.variables if name not in model.hidden]
        on = str(random.choice(seen))
        try:
            found = pw.identify(model.with_roles(selected=on), causes, effects)
        except pw.PGMError:
            continue
        answered += 1
        cases = model.query(seen, {on: pw.Likelihood([0.9, 0.2])})
        truth = true_effect(model, causes, effects)
        np.testing.assert_allclose(found.formula.evaluate(cases).values, truth)
    assert answered > 30


def counted(model, random, size):
    """Sampled cases, as each combination once with its count."""
    joint = model.query([name for name in model.variables if name not in model.hidden])
    frame = pd.DataFrame(joint.keys(), columns=joint.variables)
    return frame, random.multinomial(size, joint.values.ravel())


@pytest.mark.parametrize("text", ["A -> X -> Y <- A; X <- B -> Y", FRONT_DOOR, NAPKIN])
def test_intervals_cover_at_about_their_level(text):
    random, covered = np.random.default_rng(3), []
    model = filled(text, random, 3)
    truth = true_effect(model, ["X"], "Y")[:, 0]
    for seed in range(150):
        frame, counts = counted(model, random, 1500)
        effect = pw.estimate_effect(
            model, frame, "X", "Y", weights=counts, level=0.8, resamples=300, seed=seed
        )
        ends = [effect.interval("yes", "yes")]
        ends += [
            (c.low, c.high)
            for c in (f("yes", "yes", "no") for f in (effect.difference, effect.ratio))
        ]
        values = truth[0], truth[0] - truth[1], truth[0] / truth[1]
        covered.append([low <= v <= high for v, (low, high) in zip(values, ends, strict=True)])
    np.testing.assert_allclose(np.mean(covered, axis=0), 0.8, atol=0.1)


def test_an_estimate_is_the_formula_on_the_frequencies():
    random = np.random.default_rng(4)
    for _ in range(60):
        model, causes, effects = random_question(random)
        if pw.identify(model, causes, effects):
            frame, counts = counted(model, random, 10**15)
            effect = pw.estimate_effect(model, frame, causes, effects, weights=counts, resamples=40)
            np.testing.assert_allclose(
                effect.values, true_effect(model, causes, effects), atol=1e-4
            )


def test_the_mean_of_a_measured_effect_uses_its_numbers():
    random, covered = np.random.default_rng(8), []
    for _ in range(100):
        z = random.integers(2, size=400)
        x = (random.random(400) < 0.3 + 0.4 * z).astype(int)
        frame = pd.DataFrame({"X": x, "Z": z, "Y": random.normal(2 * x + 3 * z)})
        effect = pw.estimate_effect("Z -> X -> Y <- Z", frame, "X", "Y", level=0.8, resamples=200)
        change = effect.mean_difference(1, 0)
        covered.append(change.low <= 2 <= change.high)
    assert np.mean(covered) == pytest.approx(0.8, abs=0.12)
    by_hand = frame[x == 1].groupby("Z").Y.mean()[z].mean()
    assert float(effect.mean_under(1)) == pytest.approx(by_hand)
    with pytest.raises(pw.PGMError, match="Y"):
        pw.estimate_effect("X -> Y", frame.assign(Y=["a", "b"] * 200), "X", "Y").mean_under(1)


def test_what_never_happened_in_a_few_cases_is_not_ruled_out():
    rows = {"X": ["a"] * 5 + ["b"] * 5, "Y": ["no"] * 8 + ["yes"] * 2}
    effect = pw.estimate_effect("X -> Y", rows, "X", "Y")
    assert effect["a", "yes"] == 0
    assert effect.interval("a", "yes") == pytest.approx((0, 0.379), abs=0.04)  # Jeffreys's.
    assert effect.high == pw.estimate_effect("X -> Y", rows, "X", "Y").high
    with pytest.raises(pw.PGMError, match="no ratio"):
        effect.ratio("yes", "b", "a")


def test_a_wide_adjustment_set_needs_no_wide_table_and_a_missing_combination_is_named():
    random, names = np.random.default_rng(5), [f"Z{at}" for at in range(40)]
    kind = random.integers(6, size=600)
    frame = pd.DataFrame(random.choice(["p", "q"], (6, 40))[kind], columns=names)
    frame["X"], frame["Y"] = random.choice(["a", "b"], (2, 600))
    text = "; ".join(["X -> Y", *(f"X <- {name} -> Y" for name in names)])
    rates = (frame.Y == "a")[frame.X == "a"].groupby(kind[frame.X == "a"]).mean()
    assert pw.estimate_effect(text, frame, "X", "Y")["a", "a"] == pytest.approx(rates[kind].mean())
    with pytest.raises(pw.PGMError, match=f"X = b, Z0 = {frame.Z0[kind == 0].iloc[0]}, Z1"):
        pw.estimate_effect(text, frame[(kind != 0) | (frame.X == "a")], "X", "Y")["b"]


def test_only_the_actions_that_need_a_missing_combination_have_no_estimate():
    text = "Z -> X -> Y <- Z"
    frame = pd.DataFrame(
        {"Z": list("pppppqqq"), "X": list("aabcdaab"), "Y": [1, 0, 1, 1, 0, 1, 1, 0]}
    )
    effect = pw.estimate_effect(text, frame, "X", "Y")
    assert effect["a", 1] == pytest.approx(5 / 8 * 0.5 + 3 / 8)
    assert float(effect.mean_difference("a", "b")) == pytest.approx(effect["a", 1] - 5 / 8)
    for ask in (
        lambda: effect["d", 1],
        lambda: effect[{"X": "d"}],
        lambda: effect.interval("d", 1),
        lambda: effect.difference(1, "a", "d"),
        lambda: effect.ratio(1, "d", "a"),
        lambda: effect.mean_under("d"),
    ):
        with pytest.raises(pw.PGMError, match="X = d, Z = q, but that never occurs"):
            ask()
    assert effect.to_pandas().isna().sum(axis=1).tolist() == [0] * 4 + [3] * 4
    assert "no estimate for do(X = c)" in repr(effect)
    assert "nan" not in repr(effect)
    with pytest.raises(pw.PGMError, match="never occurs"):
        pw.estimate_effect(text, frame.assign(X=frame.Z), "X", "Y")


def test_an_outcome_that_never_varies_is_not_called_certain():
    rows = {"X": list("aabb"), "Y": [0] * 4}
    with pytest.raises(pw.PGMError, match="Y has the same value"):
        pw.estimate_effect("X -> Y", rows, "X", "Y")
    effect = pw.estimate_effect(pw.BayesNet("X -> Y", states={"Y": [0, 1]}), rows, "X", "Y")
    assert effect.interval("a", 1)[1] > 0.5
    with pytest.raises(pw.PGMError, match="Y has the same value"):
        effect.mean_under("a")


def test_the_draws_of_a_skewed_mean_match_a_weight_for_each_row():
    random = np.random.default_rng(9)
    y = random.lognormal(0, 1.5, 200)
    effect = pw.estimate_effect("X -> Y", {"X": ["a"] * 200, "Y": y}, "X", "Y", resamples=10_000)
    by_rows = random.dirichlet(np.ones(200), 10_000) @ y
    drawn, levels = effect._mean("a")[2][0], [0.025, 0.5, 0.975]
    np.testing.assert_allclose(
        np.quantile(drawn, levels), np.quantile(by_rows, levels), atol=0.15 * by_rows.std()
    )


def test_gaps_and_measurements_need_the_users_word():
    random, text = np.random.default_rng(6), "Z -> X -> Y <- Z"
    frame = pd.DataFrame(random.choice(["a", "b"], (400, 3)), columns=["X", "Y", "Z"])
    gappy = frame.assign(Z=frame.Z.mask(frame.index < 7), Unused=None)
    with pytest.raises(pw.PGMError, match="7 rows have a gap in Z"):
        pw.estimate_effect(text, gappy, "X", "Y")
    dropped = pw.estimate_effect(text, gappy, "X", "Y", incomplete="drop")
    assert dropped == pw.estimate_effect(text, frame[7:], "X", "Y")
    assert "7 rows with gaps were left out" in repr(dropped)
    measured = frame.assign(Z=random.normal(size=400))
    with pytest.raises(pw.PGMError, match="Z holds measurements"):
        pw.estimate_effect(text, measured, "X", "Y")
    binned = pw.estimate_effect(text, pw.read_table(measured, bins={"Z": [0]}), "X", "Y")
    by_hand = pw.estimate_effect(text, frame.assign(Z=measured.Z > 0), "X", "Y")
    np.testing.assert_allclose(binned.values, by_hand.values)
    assert "one bin of Z" in repr(binned)


def test_a_two_headed_edge_is_one_hidden_parent_everywhere(tmp_path):
    model = pw.BayesNet("X -> Y; X <-> Y; Y ↔ X")
    assert (model.hidden, model.bidirected) == (("X <-> Y",), {"X <-> Y": ("X", "Y")})
    for name, line in [("g.dagitty", '"a b" <-> Y'), ("g.dot", "dir=both")]:
        pw.save(pw.BayesNet("a b -> Y; a b <-> Y"), tmp_path / name)
        assert line in (tmp_path / name).read_text()
        assert pw.load(tmp_path / name).bidirected == {"a b <-> Y": ("a b", "Y")}
    rows = {"X": ["a", "b", "a"], "Y": ["a", "b", "b"]}
    assert pw.fit("X -> Y; X <-> Y", rows).model.bidirected == model.bidirected
    assert pw.ChainGraph("X <-> Y; Y -- Z").hidden == model.hidden
    assert model.renamed("X", "A").bidirected == {"A <-> Y": ("A", "Y")}
    pw.check_graph("X -> Y; X <-> Y", rows)  # It asks for no column of the hidden parent.


def test_counterfactuals_equal_enumeration_over_the_noise():
    random = np.random.default_rng(7)
    for _ in range(20):
        chances, (m, y) = random.uniform(0.1, 0.9, 3), random.integers(2, size=(2, 2, 2, 2))
        model = pw.BayesNet(
            "X -> M; U -> M; V -> M; X -> Y; M -> Y; V -> Y",
            states=dict.fromkeys("XUVMY", (0, 1)),
            cpts={name: [1 - p, p] for name, p in zip("XUV", chances, strict=True)}
            | {"M": pw.Deterministic(m.tolist()), "Y": pw.Deterministic(y.tolist())},
        )
        seen, weights = y[0, m[0, 0, 0], 0], np.zeros(2)
        for u, v in product((0, 1), repeat=2):
            if y[0, m[0, u, v], v] == seen:
                weights[y[1, m[1, u, v], v]] += np.where(
                    [u, v], chances[1:], 1 - chances[1:]
                ).prod()
        answer = pw.counterfactual(model, {"X": 1}, "Y", {"X": 0, "Y": seen})
        np.testing.assert_allclose(answer.values, weights / weights.sum())


def test_a_two_headed_edge_can_be_the_noise():
    model = pw.BayesNet("X -> Y; X <-> Y", cpts={"Y": pw.Deterministic(["no", "yes", "yes", "no"])})
    assert pw.counterfactual(model, {"X": "no"}, "Y", {"X": "yes", "Y": "yes"})["no"] == 1


@pytest.mark.parametrize("power", [2, 3])
def test_a_turning_point_gives_a_counterfactual_no_point_mass(power):
    texts = {"X": "Uniform(0, 2)", "Y": f"X**{power} + Normal(0, 1)"}
    model = pw.BayesNet("X -> Y", cpts={n: pw.Equation(t) for n, t in texts.items()})
    answer = pw.counterfactual(model, {"X": 1}, "Y", {"Y": 1.5})
    noise = 1.5 - np.linspace(0, 2, 20_001) ** power
    truth = np.average(1 + noise, weights=np.exp(-(noise**2) / 2))
    assert answer.mean() == pytest.approx(truth, abs=0.004)
    assert not answer.point_masses


def test_a_linear_counterfactual_keeps_the_cases_own_noise():
    texts = {
        "X": "Normal(0, 1)",
        "H": "0.5 * X + Normal(0, 1)",
        "Y": "0.7*X + 0.4*H + Normal(0, 1)",
    }
    model = pw.BayesNet("X -> H -> Y <- X", cpts={n: pw.Equation(t) for n, t in texts.items()})
    answer = pw.counterfactual(model, {"H": 2}, "Y", {"X": 0.5, "H": 1, "Y": 1.5})
    assert (answer.mean(), answer.std()) == pytest.approx(
        (1.9, 0), abs=1e-7
    )  # Pearl's Primer, 4.2.


@pytest.mark.parametrize(
    "numbers",
    [
        [[0.9, 0.1], [0.2, 0.8]],
        None,
        pw.Equation("Bernoulli(0.9 if X else 0.2)"),
        pw.Equation("Normal(0, 1) if X else Normal(0, 2)"),
    ],
)
def test_probabilities_alone_give_no_counterfactual(numbers):
    model = pw.BayesNet("X -> Y", cpts={} if numbers is None else {"Y": numbers})
    with pytest.raises(pw.PGMError, match="Y has no stated mechanism"):
        pw.counterfactual(model, {"X": "no"}, "Y", {"X": "yes"})
