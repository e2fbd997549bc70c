from itertools import islice, product

import numpy as np
import pandas as pd
import pytest

import pgm_widgets as pw
from pgm_widgets.learning.parameters import em
from tests.support import enumerate_joint, random_bayes_net


def with_gaps(frame, share, seed=0):
    return frame.mask(np.random.default_rng(seed).random(frame.shape) < share)


def enumerated_e_step(model, frame):
    """The joint's expected counts, and the log-likelihood."""
    total, log_likelihood = 0, 0
    for row in frame.to_dict("records"):
        joint = enumerate_joint(model, {k: v for k, v in row.items() if isinstance(v, str)})
        total += joint / joint.sum()
        log_likelihood += np.log(joint.sum() / enumerate_joint(model).sum())
    return total, log_likelihood


def margin(joint, scope):
    return np.einsum(joint, range(joint.ndim), list(scope))


def test_rows_with_gaps_count():
    table = {"A": list("aabbaa"), "B": list("xyxy??")}
    result = pw.fit("A -> B", table)
    assert result.model.query("A")["a"] == pytest.approx(2 / 3, abs=1e-12)
    assert result.converged
    assert "2 missing cells" in repr(result)


@pytest.mark.parametrize("options", [{"prior": 1}, {"prior": 0.25}])
def test_counts_match_pyagrum(options, tmp_path):
    gum = pytest.importorskip("pyagrum")
    model = random_bayes_net(np.random.default_rng(1))
    model.sample(300, seed=0).to_csv(tmp_path / "rows.csv", index=False)
    pw.save(model, tmp_path / "model.bif")
    template = gum.loadBN(str(tmp_path / "model.bif"))
    learner = gum.BNLearner(str(tmp_path / "rows.csv"), template)
    learner.useSmoothingPrior(options["prior"])
    theirs = learner.learnParameters(template.dag())
    ours = pw.fit(model, tmp_path / "rows.csv", **options).model
    for name in model.variables:
        table = ours.cpt(name)
        for labels in product(*(axis.states for axis in table.axes)):
            cell = dict(zip(table.variables, labels, strict=True))
            assert table[cell] == pytest.approx(theirs.cpt(name)[cell], abs=1e-12)


def test_priors_of_every_form():
    model, table = pw.BayesNet("A -> B"), {"A": ["yes"] * 2, "B": ["yes"] * 2}
    assert pw.fit(model, table, ess=4).model.cpt("B")["yes", "yes"] == 3 / 4
    shaped = pw.fit(model, table, {"B": [1, 3]}).model
    assert shaped.cpt("B").values.tolist() == [[0.5, 0.5], [0.25, 0.75]]
    assert shaped.cpt("A")["yes"] == 1
    for prior in (-1, [1, 2], {"B": [1, 2, 3]}, {"C": 1}, "flat"):
        with pytest.raises(pw.PGMError):
            pw.fit(model, table, prior)


@pytest.mark.parametrize("prior", [0, 1])
@pytest.mark.parametrize("last", [["yes", "no"], ["no", None]])
def test_rows_without_data_are_marked_and_notes_are_kept(prior, last):
    model = pw.BayesNet("A -> B").with_notes(positions={"A": (1, 2)})
    result = pw.fit(model, [{"A": "yes", "B": "yes"}, dict(zip("AB", last, strict=True))], prior)
    assert result.model.family("B").default_rows.tolist() == [False, True]
    assert result.model.cpt("B")["no", "yes"] == 0.5
    assert result.empty_rows == {"B": 1}
    assert result.model.notes.positions == {"A": (1, 2)}


def test_weights_equal_repeats():
    model = pw.examples.sprinkler()
    frame = with_gaps(model.sample(60, seed=0), 0.2)
    copies = np.arange(60) % 4
    weighted = pw.fit(model, frame.assign(n=copies), 1, weights="n")
    repeated = pw.fit(model, frame.loc[frame.index.repeat(copies)], 1)
    assert weighted.history == pytest.approx(repeated.history)


@pytest.mark.parametrize("seed", range(4))
def test_the_e_step_matches_enumeration(seed, monkeypatch):
    monkeypatch.setattr("pgm_widgets.inference.rows.answers.BATCH_CELLS", 200)
    model = random_bayes_net(np.random.default_rng(seed), nodes=5)
    frame = with_gaps(model.sample(50, seed=seed), 0.25)
    step = next(pw.em_steps(model, frame, start="model"))
    joint, log_likelihood = enumerated_e_step(model, frame)
    assert step.log_likelihood == pytest.approx(log_likelihood)
    for name, scope in zip(model.variables, model.factors.scopes, strict=True):
        np.testing.assert_allclose(step.expected_counts(name), margin(joint, scope), atol=1e-10)


@pytest.mark.parametrize("seed", range(8))
def test_the_objective_never_falls(seed):
    model = random_bayes_net(np.random.default_rng(seed))
    frame = with_gaps(model.sample(80, seed=seed), 0.3).drop(columns=["V0"][: seed % 2])
    steps = pw.em_steps(model, frame, prior=seed % 3 / 2, start=["auto", "random"][seed // 4])
    objectives = [step.objective for step in islice(steps, 60)]
    assert np.diff(objectives).min() > -1e-9
    assert objectives[-1] > objectives[0]


def test_a_hidden_cause_is_found_from_uniform_tables():
    text = "H -> A; H -> B; H -> C; H -> D"
    truth = pw.BayesNet(
        text, cpts={"H": [0.3, 0.7]} | {n: [[0.9, 0.1], [0.2, 0.8]] for n in "ABCD"}
    )
    frame = truth.sample(4000, seed=0).drop(columns="H")
    result = pw.fit(pw.BayesNet(text), frame)
    assert sorted(result.model.cpt("H")) == pytest.approx([0.3, 0.7], abs=0.03)
    assert (result.converged, len(result.runs)) == (True, 5)
    assert "Hidden: H" in repr(result)
    assert pw.fit(pw.BayesNet(text), frame).model == result.model
    # Tables that were filled in say which state is which.
    assert pw.fit(truth, frame).model.cpt("H")["yes"] == pytest.approx(0.3, abs=0.03)
    assert not pw.fit(pw.BayesNet(text), frame, max_iterations=2).converged


def test_kept_and_unlearnable_tables_stay():
    model = pw.examples.sprinkler()
    result = pw.fit(model, model.sample(50, seed=0).drop(columns="Wet"), keep="Rain")
    assert [result.model.cpt(n) == model.cpt(n) for n in ("Rain", "Wet", "Cloudy")] == [1, 1, 0]
    assert "No data bear on Wet" in repr(result)


@pytest.mark.parametrize("cloudy", ["yes", None])
def test_an_impossible_row_is_named_not_dropped(cloudy):
    model = pw.examples.sprinkler()
    table = {
        "Cloudy": ["no", cloudy],
        "Sprinkler": ["no"] * 2,
        "Rain": ["no"] * 2,
        "Wet": ["no", "yes"],
    }
    with pytest.raises(pw.ImpossibleEvidence, match="Row 2"):
        pw.fit(model, table, keep="Wet")
    assert pw.fit(model, table).model.cpt("Wet")["no", "no", "yes"] == pytest.approx(0.5)


def test_an_interrupt_keeps_the_best_so_far(monkeypatch):
    model = pw.examples.sprinkler()
    frame = with_gaps(model.sample(200, seed=0), 0.4)
    expected = pw.fit(model, frame, max_iterations=2).model
    step = em.EMFitter.step

    def interrupted(self, iteration, model):
        if iteration == 3:
            raise KeyboardInterrupt
        return step(self, iteration, model)

    monkeypatch.setattr(em.EMFitter, "step", interrupted)
    result = pw.fit(model, frame, restarts=3)
    assert (result.model, result.converged, len(result.runs)) == (expected, False, 1)
    assert "interrupted" in repr(result)


@pytest.mark.parametrize("share", [0, 0.2])
def test_fitted_potentials_match_the_datas_margins(share):
    frame = with_gaps(pw.examples.sprinkler().sample(150, seed=0), share)
    loop = pw.MarkovNet("Cloudy -- Rain -- Wet -- Sprinkler -- Cloudy").with_notes(title="Loop")
    result = pw.fit(loop, frame)
    counts, log_likelihood = enumerated_e_step(result.model, frame)
    joint = enumerate_joint(result.model)
    for scope in result.model.factors.scopes:
        np.testing.assert_allclose(
            margin(joint / joint.sum(), scope), margin(counts / 150, scope), atol=1e-5
        )
    assert result.log_likelihood == pytest.approx(log_likelihood)
    assert (result.converged, result.model.notes.title) == (True, "Loop")
    assert np.diff(result.history).min() >= 0


def test_potentials_with_a_prior_an_empty_cell_and_a_lone_variable():
    frame = pd.DataFrame({"A": ["yes", "yes", "no"], "B": ["yes", "no", "no"], "C": ["no"] * 3})
    model = pw.MarkovNet("A -- B; C")
    for prior, pair, lone in [
        (0, [1 / 3, 1 / 3, 0, 1 / 3], 1),
        (1, [2 / 7, 2 / 7, 1 / 7, 2 / 7], 5 / 7),
    ]:
        fitted = pw.fit(model, frame, prior).model
        assert fitted.query(["A", "B"]).values.ravel() == pytest.approx(pair, abs=1e-5)
        assert fitted.query("C")["no"] == pytest.approx(lone, abs=1e-5)


def confounded_rows():
    """U drives both X and Y, and X does nothing."""
    rows = [[0.9, 0.1], [0.1, 0.9]]
    truth = pw.BayesNet("U -> X; U -> Y", cpts={"X": rows, "Y": rows})
    return truth.sample(500, seed=0)


@pytest.mark.parametrize("how", ["named", "marked", "no column", "empty column", "text and empty"])
def test_a_fitted_model_remembers_what_was_hidden(how):
    text, frame = "U -> X; U -> Y; X -> Y", confounded_rows()
    model, data, hidden = {
        "named": (text, frame, ["U"]),
        "marked": (pw.BayesNet(text, hidden="U"), frame, []),
        "no column": (pw.BayesNet(text).with_roles(adjusted="U"), frame[["X", "Y"]], []),
        "empty column": (pw.BayesNet(text), frame.assign(U=None), []),
        "text and empty": (text, frame.assign(U=None), []),
    }[how]
    result = pw.fit(model, data, hidden=hidden, max_iterations=20)
    assert result.model.hidden == result.data.hidden == ("U",)
    assert ("marks U as hidden" in repr(result)) == (how == "marked")
    assert next(pw.em_steps(model, data, hidden=hidden)).model.hidden == ("U",)
    with pytest.raises(pw.PGMError, match="U"):
        pw.adjusted_effect(result.model, "X", "Y")


def test_a_markov_network_remembers_it_too_and_text_needs_to_be_told():
    frame = confounded_rows()[["X", "Y"]]
    assert pw.fit(pw.MarkovNet("X -- U -- Y"), frame, restarts=0).model.hidden == ("U",)
    with pytest.raises(pw.PGMError, match=r"hidden=\['U'\]"):
        pw.fit("X <- U -> Y", frame)


def test_a_table_whose_variables_no_row_has_together_is_marked():
    table = {"A": [*"aaab", *[None] * 4], "B": [*[None] * 4, *"xxxy"]}
    result = pw.fit("A -> B", table)
    assert (result.empty_rows, result.model.family("B").fitted.unseen) == ({"B": 2}, 2)
    assert "Some table rows of B" in repr(result)
    assert result.model.query("B")["x"] == pytest.approx(0.75, abs=1e-3)
    pair = pw.MarkovNet("A -- B", {"A": [*"ab"], "B": [*"xy"]})
    assert "No row has A and B together" in repr(pw.fit(pair, table))
    for method in ("hc", "pc"):
        assert "open: A and B" in repr(pw.learn_structure(table, method))


@pytest.mark.parametrize("start", ["auto", "random"])
def test_a_row_that_no_case_bears_on_keeps_no_trace_of_the_start(start):
    table = {"A": [*"aaabb"], "B": [*"xxy", None, None], "C": [*"pqq", None, None]}
    family = pw.fit("A -> B -> C", table, start=start).model.family("B")
    assert family.default_rows.tolist() == [False, True]
    np.testing.assert_allclose(family.table, [[2 / 3, 1 / 3], [0.5, 0.5]])


def test_every_fitted_table_records_its_origin(tmp_path):
    model = pw.examples.sprinkler()
    frame = model.sample(100, seed=0)
    for rows in (frame, with_gaps(frame, 0.05)):
        fitted = pw.fit(model, rows, {"Cloudy": [1, 2], "Rain": 3}, ess=2, keep="Sprinkler").model
        pw.save(fitted, tmp_path / "fitted.pgm.json")
        origins = {f.name: f.fitted for f in pw.load(tmp_path / "fitted.pgm.json").families}
        assert origins["Sprinkler"] is None
        assert [origins[n][:2] for n in ("Cloudy", "Rain", "Wet")] == [(None, 2), (3, 2), (0, 2)]
        assert fitted.with_cpt("Rain", fitted.cpt("Rain")).family("Rain").fitted is None
        assert pw.learn_structure(rows).model.family("Wet").fitted.prior == 1


def test_a_prior_goes_by_its_labels():
    table = {"A": ["yes"] * 2, "B": ["yes", "no"]}
    for prior in ({"no": 1, "yes": 5}, pd.Series({"no": 1, "yes": 5})):
        for model in (pw.BayesNet("A -> B"), "A -> B"):
            assert pw.fit(model, table, {"B": prior}).model.cpt("B")["yes", "yes"] == 6 / 8
    with pytest.raises(pw.PGMError, match="must name them"):
        pw.fit("A -> B", table, {"B": [5, 1]})
    turned = pw.BayesNet("B -> A", {"B": ["no", "yes"]}, {"A": [[0.2, 0.8], [0.6, 0.4]]}).cpt("A")
    fitted = pw.fit(pw.BayesNet("A -> B"), table, {"B": turned}).model
    assert fitted.cpt("B")["yes", "yes"] == pytest.approx(1.6 / 2.8)


@pytest.mark.parametrize(
    "learner",
    [
        lambda rows: pw.fit("Region -> Colour", rows),
        lambda rows: next(pw.em_steps("Region -> Colour", rows)),
        lambda rows: pw.fit(pw.MarkovNet("Region", {"Region": ["EU", "US"]}), rows),
        pw.learn_structure,
        pw.Scorer,
        lambda rows: pw.bootstrap_edges(rows, 2, n_jobs=1),
    ],
)
def test_every_learner_says_what_the_reader_changed(learner):
    rows = {"Region": ["EU", "US", "n/a", "EU"] * 5, "Colour": ["red", "blue", "red", "red"] * 5}
    assert "'n/a' read as a gap" in repr(learner(rows))


def test_one_odd_change_is_not_lost_among_many_usual_ones():
    rows = {f"Q{number}": ["a", "b", "n/a", "a"] * 5 for number in range(30)}
    text = repr(pw.Scorer(rows | {"Town": ["Leeds", "leeds ", "York", "Leeds"] * 5}))
    assert "read as 'Leeds'" in text
    assert "In Q0, Q1 and 28 more, 'n/a' read as a gap." in text


@pytest.mark.parametrize(
    ("graph", "keep", "is_loose"),
    [
        ("H -> Rain; H -> Wet", (), True),
        ("H -> Rain; H -> Wet; Cloudy -> Sprinkler", (), True),
        ("Cloudy -> H -> Wet", (), True),
        ("H -> Rain -> Wet; H -> Wet", (), True),
        ("H -> Rain; H -> Wet; H -> Cloudy", (), False),
        ("H -> Rain; H -> Wet", ["Rain"], False),
        ("Rain -> H; Rain -> Wet", (), False),
    ],
)
def test_hidden_tables_that_no_data_could_settle_are_named(graph, keep, is_loose):
    frame = pw.examples.sprinkler().sample(200, seed=0)
    result = pw.fit(graph, frame, hidden=["H"], keep=keep, restarts=0, max_iterations=3)
    assert ("more numbers than any data can settle" in repr(result)) == is_loose
