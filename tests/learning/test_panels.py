"""Fitting dynamic networks to panels, and learning their structure."""

import numpy as np
import pandas as pd
import pytest

import pgm_widgets as pw

KEYS = {"sequence": "sequence", "time": "step"}
TEXT = "Site -> Wear; Wear[t-1] -> Wear -> Noise; Load[t-1] -> Load; Load[t-2] -> Noise"
PUMPS = pw.DynamicNet(
    TEXT,
    cpts={
        "Site": [0.3, 0.7],
        "Wear": [[[0.9, 0.1], [0.4, 0.6]], [[0.6, 0.4], [0.1, 0.9]]],
        "Noise": [[[0.95, 0.05], [0.7, 0.3]], [[0.35, 0.65], [0.05, 0.95]]],
        "Load": [[0.8, 0.2], [0.3, 0.7]],
    },
    start={"Wear": [[0.5, 0.5], [0.2, 0.8]], "Load": [0.6, 0.4], "Noise": [[0.8, 0.2], [0.3, 0.7]]},
    static="Site",
)
RAIN = "Rain[t-1] -> Rain"


def tables(model):
    return np.concatenate([f.table.ravel() for f in (*model.families, *model.start_families)])


def damaged(panel, share=0.15):
    """Some cells lost, and some whole steps after the first."""
    rng, panel = np.random.default_rng(5), panel.copy()
    for name in PUMPS.variables:
        panel.loc[rng.random(len(panel)) < share, name] = None
    return panel[(rng.random(len(panel)) > share) | (panel.step == 0)]


def refusal(code, *args, call=pw.fit, **options):
    with pytest.raises(pw.PGMError) as caught:
        call(*args, **options)
    assert caught.value.code == code, caught.value
    return str(caught.value)


def test_counts_agree_with_a_hand_count():
    panel = {
        "pump": ["b", "a", "a", "b", "a", "a", "c"],
        "month": [6, 3, 1, 5, 2, 4, 7],
        "Site": ["no", None, "yes", "no", None, None, "no"],
        "Rain": ["yes", "no", "yes", "no", "yes", "no", "no"],
    }
    keys = {"sequence": "pump", "time": "month"}
    fitted = pw.fit(f"{RAIN}; Site", panel, **keys, static="Site")
    model = fitted.model
    assert fitted.method == "counting"
    assert model.states("Rain") == model.states("Site") == ("no", "yes")
    assert np.allclose(model.cpt("Rain"), 0.5)
    assert np.allclose(model.cpt("Rain", 0), [2 / 3, 1 / 3])
    assert np.allclose(model.cpt("Site"), [2 / 3, 1 / 3])
    assert fitted.log_likelihood == pytest.approx(np.log(0.5**4 * (4 / 27) ** 2))
    prior = {"Rain": {"yes": 2}, ("Rain", 0): 1}
    leaning = pw.fit(model, panel, prior, **keys, keep="Site").model
    assert np.allclose(leaning.cpt("Rain"), [[0.25, 0.75]] * 2)
    assert np.allclose(leaning.cpt("Rain", 0), [0.6, 0.4])
    whole = pw.fit(model, panel, {"Rain": [[2, 0], [0, 0]]}, ess=4, **keys).model
    assert np.allclose(whole.cpt("Rain"), [[2 / 3, 1 / 3], [0.5, 0.5]])
    assert np.allclose(whole.cpt("Rain", 0), [4 / 7, 3 / 7])


def test_known_tables_are_recovered_by_counts_and_by_em():
    panel = PUMPS.sample(8, sequences=1500, seed=1)
    blank = pw.DynamicNet(TEXT, static="Site")
    for rows, method in (panel, "counting"), (damaged(panel), "EM"):
        fitted = pw.fit(blank, rows, **KEYS, tolerance=1e-6)
        assert (fitted.method, fitted.converged) == (method, True)
        assert abs(tables(fitted.model) - tables(PUMPS)).max() < 0.05
        assert (np.diff(fitted.history) > -1e-9).all()


def test_a_step_of_em_agrees_with_the_unrolled_network():
    panel = damaged(PUMPS.sample(4, sequences=12, seed=2), 0.08)
    fitted = pw.fit(PUMPS, panel, **KEYS, start="model", max_iterations=1)
    counts, total = np.zeros((2, 2)), 0.0
    for _, rows in panel.drop(columns="sequence").groupby(panel.sequence):
        total += PUMPS.log_likelihood(rows, time="step")
        given, wide = PUMPS.unrolled_evidence(rows, time="step"), PUMPS.unroll(4)
        for t in range(rows.step.max()):
            counts += np.asarray(wide.query([f"Load[{t}]", f"Load[{t + 1}]"], given=given))
    assert fitted.history[0] == pytest.approx(total)
    assert np.allclose(fitted.model.cpt("Load"), counts / counts.sum(axis=1, keepdims=True))


def test_a_hidden_chain_is_found_and_kept_tables_stay():
    truth = pw.examples.umbrella()
    panel = truth.sample(12, sequences=150, seed=3).drop(columns="Rain")
    best = pw.fit(truth, panel, **KEYS, keep=truth.variables, restarts=0)
    assert np.array_equal(tables(best.model), tables(truth))
    text = "Rain[t-1] -> Rain -> Umbrella"
    fitted = pw.fit(text, panel, **KEYS, hidden="Rain", tolerance=1e-5, max_iterations=60)
    assert fitted.model.hidden == ("Rain",)
    assert len(fitted.runs) == 5
    assert fitted.log_likelihood > best.log_likelihood - 2
    alone = pw.fit("Rain -> Umbrella", panel, **KEYS, hidden="Rain", restarts=0)
    assert "not_identifiable" in [remark.code for remark in alone.remarks]


def test_row_order_changes_nothing():
    panel = damaged(PUMPS.sample(6, sequences=40, seed=4))
    panel["sequence"] = "p" + panel.sequence.astype(str)
    forms = panel, panel.sample(frac=1, random_state=0).set_index(["sequence", "step"])
    one, other = (pw.fit(PUMPS, p, 1, **KEYS, start="random", max_iterations=4) for p in forms)
    assert np.array_equal(tables(one.model), tables(other.model))
    one, other = (pw.learn_structure(p, **KEYS, static="Site") for p in forms)
    assert (one.edges, one.score) == (other.edges, other.score)


def test_a_missing_step_is_a_gap():
    rain = ["yes", "yes", None, "no", "no", "yes"]
    full = pd.DataFrame({"t": range(6), "Rain": rain})
    fitted = pw.fit(RAIN, full.dropna(), time="t")
    assert fitted.model == pw.fit(RAIN, {"Rain": rain}).model
    assert fitted.model != pw.fit(RAIN, full.dropna()[["Rain"]]).model
    assert "1 step has no row" in repr(fitted)
    assert pw.fit(RAIN, {"Rain": ["yes", "no"]}).empty_rows == {"Rain": 1}


@pytest.mark.parametrize("freq", ["D", "W", "MS", "ME", "QS", "YE", "h"])
def test_evenly_spaced_dates_are_steps(freq, tmp_path):
    rows = pd.DataFrame({"t": range(7), "Rain": ["yes", "yes", "no", "yes", "no", "no", "no"]})
    expected = pw.fit(RAIN, rows.drop(2), time="t").model
    dates = pd.date_range("2024-03-30 23:00", periods=7, freq=freq, tz="Europe/Paris")
    rows.assign(t=dates).drop(2).to_csv(tmp_path / "rows.csv", index=False)
    periods = pd.period_range("2024", periods=7, freq="Q")
    sources = [rows.assign(t=times).drop(2) for times in (dates, periods)]
    for source in *sources, tmp_path / "rows.csv", pw.read_table(tmp_path / "rows.csv"):
        assert pw.fit(RAIN, source, time="t").model == expected
        assert np.array_equal(
            expected.filter(source, time="t"), expected.filter(rows.drop(2), time="t")
        )
        assert len(expected.forecast(2, source, time="t")["Rain"].to_pandas()) == 2


def test_a_model_keeps_the_length_of_its_step(tmp_path):
    days = {"t": pd.date_range("2024-01-01", periods=5), "Rain": ["yes", "yes", "no", "no", "no"]}
    pw.save(pw.fit(RAIN, days, 1, time="t").model, path := tmp_path / "daily.pgm.json")
    weekly = {"t": ["2024-03-08", "2024-03-01"], "Rain": ["no", "yes"]}
    for model in pw.load(path), pw.learn_structure(days, time="t").model:
        truth = model.posterior({"Rain": ["yes", *[None] * 6, "no"]})
        assert np.array_equal(model.posterior(weekly, time="t"), truth)
    ahead = model.forecast(1, [{"t": "2024-02-28", "Rain": "no"}], time="t")
    assert ahead.index[0] == pd.Timestamp("2024-02-29")
    assert model.with_notes(step_length="").forecast(1, weekly, time="t").index[0].day == 15
    for code, unit, times in [
        ("wrong_step_length", "day", ["2024-03-01 10:00", "2024-03-01 11:00"]),
        ("wrong_step_length", "month", weekly["t"]),
        ("repeated_step", "day", ["2024-03-01"] * 2),
        ("bad_time", "day", [pd.Timestamp("2024-03-01"), pd.NaT]),
        ("too_many_steps", "second", ["1900-01-01", "2024-03-01"]),
        ("unknown_option", "days", weekly["t"]),
    ]:
        with pytest.raises(pw.PGMError) as caught:
            model.with_notes(step_length=unit).filter(weekly | {"t": times}, time="t")
        assert caught.value.code == code


@pytest.mark.parametrize("freq", ["M", "Q", "Y", "W", "D", "h"])
def test_periods_give_the_length_of_a_step_as_dates_do(freq):
    periods = pd.period_range("2024-01-01", periods=5, freq=freq)
    rows = {"t": periods, "Rain": ["yes", "yes", "no", "no", "no"]}
    model = pw.fit(RAIN, rows, 1, time="t").model
    truth = model.filter({"Rain": ["yes", None, None, "no"]})
    for times in periods[::3], periods[::3].start_time:
        assert np.array_equal(model.filter({"t": times, "Rain": ["yes", "no"]}, time="t"), truth)
    other = {"t": pd.period_range("2024", periods=2, freq="min"), "Rain": ["yes", "no"]}
    refusal("wrong_step_length", other, call=model.filter, time="t")
    refusal("wrong_step_length", model, other, time="t")


def test_fitting_counts_dates_in_the_step_that_a_model_states():
    monthly = pw.DynamicNet(RAIN).with_notes(step_length="month")
    rain = ["yes", "yes", "no"]
    visits = {"t": ["2024-01-01", "2024-04-01", "2024-07-01"], "Rain": rain}
    fitted = pw.fit(monthly, visits, 1, time="t").model
    spread = {"Rain": ["yes", None, None, "yes", None, None, "no"]}
    assert fitted == pw.fit(monthly, spread, 1).model
    assert fitted.notes.step_length == "month"


@pytest.mark.parametrize("form", ["2021/{}/1", "2021年{:02}月", "2021年{}月1日", "2021.{}.01 8:30"])
def test_dates_with_the_year_first_are_read_as_people_type_them(form):
    rows = {"t": [form.format(month) for month in (10, 7, 8)], "Rain": ["no", "yes", "yes"]}
    model = pw.fit(RAIN, rows, 1, time="t").model
    assert model == pw.fit(RAIN, {"Rain": ["yes", "yes", None, "no"]}, 1).model
    assert model.notes.step_length == "month"


def test_a_node_in_time_that_never_changes_is_pointed_out():
    panel = PUMPS.sample(6, sequences=20, seed=1)
    assert "No sequence shows a change in Site." in repr(pw.fit(TEXT, panel, **KEYS))
    assert "No sequence shows" not in repr(pw.fit(TEXT, panel, static="Site", **KEYS))


def test_edges_among_static_nodes_are_found_with_each_sequence_counted_once():
    truth = pw.DynamicNet(
        "Maker -> Site -> Wear; Wear[t-1] -> Wear; Colour",
        cpts={"Site": [[0.9, 0.1], [0.2, 0.8]]},
        static=["Maker", "Site", "Colour"],
    )
    panel, options = truth.sample(40, sequences=80, seed=1), {**KEYS, "static": truth.static}
    learned = pw.learn_structure(panel, **options)
    assert list(map(set, learned.edges)) == [{"Maker", "Site"}]
    assert learned.undetermined == learned.edges_after(0) == learned.model.edges
    ordered = pw.learn_structure(panel, **options, tiers=["Site", "Maker"])
    assert (ordered.edges, ordered.undetermined) == ((("Site", "Maker"),), ())
    assert not pw.learn_structure(panel, **options, forbidden="Site -- Maker").edges


def test_weights_count_whole_sequences():
    panel = damaged(PUMPS.sample(4, sequences=20, seed=6), 0.05)
    twice = pd.concat([panel[panel.sequence > 0], panel[panel.sequence == 1].assign(sequence=99)])
    weights = np.select([panel.sequence == 0, panel.sequence == 1], [0, 2], 1)
    options = {**KEYS, "max_iterations": 3}
    weighted = pw.fit(PUMPS, panel, 1, weights=weights, **options)
    assert np.allclose(tables(weighted.model), tables(pw.fit(PUMPS, twice, 1, **options).model))
    refusal("bad_weights", PUMPS, panel, weights=panel.step + 1, **KEYS)


def test_bad_panels_are_refused_by_name():
    def rows(times):
        return {"p": ["a", "a", "a"], "t": times, "Rain": ["yes", "no", "no"]}

    keys, good = {"sequence": "p", "time": "t"}, rows([1, 2, 3])
    assert "3 (p = a, t = 1)" in refusal("repeated_step", RAIN, rows([1, 2, 1]), **keys)
    assert "2 (p = a, t = 2)" in refusal("static_changes", "Rain", good, **keys, static="Rain")
    for code, times in [
        ("bad_time", [1, 1.5, 2]),
        ("bad_time", ["1/2/2024", "2/2/2024", "3/2/2024"]),
        ("row_without_place", [1, None, 2]),
        ("ambiguous_step", [0, 10, 30]),
        ("ambiguous_step", [202311, 202312, 202401]),
        ("ambiguous_step", ["2024-01-01", "2024-01-02", "2024-02-20"]),
        ("too_many_steps", [0, 1, 10**12]),
    ]:
        refusal(code, RAIN, rows(times), **keys)
    refusal("ambiguous_step", RAIN, good)
    refusal("unknown_column", RAIN, good, time="month")
    refusal("time_is_node", f"{RAIN}; t", good, time="t")
    refusal("wrong_model", pw.BayesNet("Rain"), good, **keys)
    refusal("wrong_model", PUMPS, good, call=pw.em_steps)
    refusal("numeric_variable", RAIN, good, **keys, numeric="gaussian")
    stuck = pw.DynamicNet(RAIN, cpts={"Rain": np.eye(2)}, start={"Rain": [0.5, 0.5]})
    for times in [1, 2, 3], [1, 2, 4]:
        assert "t = 2" in refusal("impossible_row", stuck, rows(times), **keys, keep="Rain")
    for code, options in [
        ("too_few_steps", {"lags": 3}),
        ("conflicting_arguments", {"method": "pc"}),
        ("conflicting_constraints", {"required": "Rain -> Rain[t-1]"}),
    ]:
        refusal(code, good, call=pw.learn_structure, **keys, **options)


def test_measurements_are_binned_without_advice_that_would_be_refused():
    learned = pw.learn_structure({"Heat": np.sin(np.arange(200) / 9)}, lags=1)
    assert learned.edges == (("Heat[t-1]", "Heat"),)
    for text in repr(learned), repr(learned.fit):
        assert "3 bins" in text
        assert "gaussian" not in text


def test_columns_lagged_by_hand_still_make_a_bayes_net():
    rows = {"Rain[t-1]": ["yes", "no"], "Rain": ["no", "no"]}
    assert isinstance(pw.fit(RAIN, rows).model, pw.BayesNet)


@pytest.mark.parametrize("method", ["order", "hc", "tabu"])
def test_the_search_recovers_a_known_template(method):
    panel = PUMPS.sample(12, sequences=300, seed=7)
    options = {**KEYS, "lags": 2, "static": "Site"}
    learned = pw.learn_structure(panel, method, **options)
    assert set(learned.edges) == set(PUMPS.lagged_graph.arcs)
    assert learned.score == pytest.approx(learned.moves[-1].score)
    assert not learned.undetermined
    assert set(learned.model.lagged_edges) == set(PUMPS.lagged_edges)
    assert learned.model.static == ("Site",)
    assert learned.model == pw.fit(learned.model, panel, 1, **KEYS).model
    gappy = pw.learn_structure(damaged(panel, 0.05), method, **options)
    assert set(gappy.edges) == set(learned.edges)


def test_the_search_obeys_constraints_and_never_crosses_sequences():
    panel = PUMPS.sample(12, sequences=100, seed=8)
    learned = pw.learn_structure(
        panel,
        **KEYS,
        lags=[2],
        start="Load[t-2] -> Load",
        required="Noise[t-2] -> Load",
        forbidden="Load[t-2] -> Noise",
        tiers=["Site", "Noise", ["Wear", "Load"]],
        static="Site",
    )
    assert {("Noise[t-2]", "Load"), ("Noise", "Wear")} <= set(learned.edges)
    assert ("Load[t-2]", "Noise") not in learned.edges
    assert {edge.lag for edge in learned.model.lagged_edges} == {2}
    assert "no_tier" not in [remark.code for remark in learned.remarks]
    # Each sequence begins as the last one ended, but within one the steps are independent.
    draws = np.random.default_rng(0).choice(["a", "b"], 301).repeat(2)[1:-1]
    pairs = {"sequence": np.arange(600) // 2, "step": np.arange(600), "X": draws}
    assert not pw.learn_structure(pairs, **KEYS).edges
