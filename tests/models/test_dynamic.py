"""Dynamic networks, against enumeration, the unrolled network and closed forms."""

import copy
import math
import pickle
import tracemalloc
from itertools import count, islice, product

import numpy as np
import pandas as pd
import pytest

import pgm_widgets as pw
from pgm_widgets.inference.dynamic import passes, step

close = lambda a, b: np.testing.assert_allclose(a, b, rtol=0, atol=1e-9)  # noqa: E731


def refused(code, call, *arguments, **keywords):
    with pytest.raises(pw.PGMError) as caught:
        call(*arguments, **keywords)
    assert caught.value.code == code
    return caught.value


def random_template(seed, nodes=3, most_lag=3):
    rng = np.random.default_rng(seed)
    static = [f"S{i}" for i in range(rng.integers(4))]
    moving = [f"X{i}" for i in range(rng.integers(1, nodes + 1))]
    names = static + moving
    sizes = {name: rng.choice([1, 2, 3], p=[0.1, 0.65, 0.25]) for name in names}
    parents = {
        name: [(p, 0) for p in names[:at] if rng.random() < 0.5] for at, name in enumerate(names)
    }
    for name in moving:
        lags = range(1, most_lag + 1)
        parents[name] += [(p, k) for p in moving for k in lags if rng.random() < 0.5 / k**1.5]
        parents[name] = [parents[name][at] for at in rng.permutation(len(parents[name]))]

    def table(name, step):
        shape = [sizes[p] for p, lag in parents[name] if lag <= step]
        values = rng.random([*shape, sizes[name]]) + 0.01
        values[(rng.random(values.shape) < 0.2) & (values < values.max(-1, keepdims=True))] = 0
        return values / values.sum(-1, keepdims=True)

    edges = [(f"{p}[t-{k}]" if k else p, name) for name in names for p, k in parents[name]]
    firsts = {name: sorted({0, *(lag for _, lag in parents[name])})[:-1] for name in names}
    return pw.DynamicNet(
        [*rng.permutation(names).tolist(), *edges],
        {name: list("abc")[: sizes[name]] for name in names},
        {name: table(name, most_lag) for name in names},
        start={(name, first): table(name, first) for name in names for first in firsts[name]},
        static=static,
    )


def random_rows(dbn, steps, seed):
    """A possible history, with gaps and soft findings."""
    rng, rows = np.random.default_rng(seed), []
    for at, row in enumerate(dbn.sample(steps, seed=seed).to_dict("records")):
        rows.append({})
        for name, state in row.items():
            if (chance := rng.random()) < 0.45 and not (at and name in dbn.static):
                soft = pw.Likelihood(3 * rng.random(len(dbn.states(name))) + 0.01)
                rows[-1][name] = soft if chance < 0.15 else state
    return rows


def node(dbn, name, at):
    return name if name in dbn.static else f"{name}[{at}]"


@pytest.fixture(params=["as chosen", "sweeps", "logs"])
def route(request, monkeypatch):
    if request.param == "sweeps":
        monkeypatch.setattr(passes, "_WIDEST_MATRIX", 0)
    if request.param == "logs":
        monkeypatch.setattr(passes, "SAFE_LOG", 1.0)
        monkeypatch.setattr(step, "SAFE_LOG", 1.0)
    monkeypatch.setattr(passes, "_BLOCK_STEPS", 8)


@pytest.mark.parametrize("seed", range(24))
def test_every_answer_agrees_with_the_unrolled_network(seed, route):
    dbn, steps = random_template(seed), 13
    rows = random_rows(dbn, steps, seed)
    bn, evidence = dbn.unroll(steps + 2), dbn.unrolled_evidence(rows)
    truth, tracker = bn.marginals(evidence), dbn.tracker()
    smoothed, filtered, ahead = dbn.posterior(rows), dbn.filter(rows), dbn.forecast(2, rows)
    for at, row in enumerate(rows):
        so_far, now = bn.marginals(dbn.unrolled_evidence(rows[: at + 1])), tracker.update(row)
        for name in dbn.variables:
            close(smoothed[name].values[at], truth[node(dbn, name, at)].values)
            close(filtered[name].values[at], so_far[node(dbn, name, at)].values)
            close(now[name].values, filtered[name].values[at])
    for name in dbn.variables:
        close(ahead[name], [truth[node(dbn, name, steps + k)].values for k in range(2)])
    close(tracker.forecast(2), ahead)
    totals = [dbn.log_likelihood(rows), smoothed.log_likelihood, tracker.log_likelihood]
    close(totals, bn.log_evidence(evidence))

    bn, history = dbn.unroll(steps), dbn.decode(rows)
    close(history.log_probability, bn.most_probable(given=evidence).log_probability)
    chosen = {node(dbn, n, at): s for n, own in history.items() for at, s in enumerate(own)}
    score = bn.log_evidence(chosen) - bn.log_evidence(evidence)
    for name, finding in evidence.items():
        if isinstance(finding, pw.Likelihood):
            score += math.log(finding.values[bn.states(name).index(chosen[name])])
        else:
            assert chosen[name] == finding
    close(score, history.log_probability)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("lengths", [[12, 2], [5, 1, 0, 4, 5, 2, 3]])
def test_expected_counts_sum_the_posteriors_of_each_shared_table(seed, lengths, route):
    dbn = random_template(seed)
    panel = [random_rows(dbn, length, seed + at) for at, length in enumerate(lengths)]
    weights = np.arange(len(panel)) + 0.5
    counts, totals = dbn.expected_counts(panel, weights)
    close(totals, list(map(dbn.log_likelihood, panel)))
    bn = dbn.unroll(max(lengths))
    for name in dbn.variables:
        truth = dict.fromkeys(dbn.families_by_step(name), 0)
        for rows, weight in zip(panel, weights, strict=True):
            for at in range(min(len(rows), 1) if name in dbn.static else len(rows)):
                own = node(dbn, name, at)
                joint = bn.query([*bn.parents(own), own], dbn.unrolled_evidence(rows)).values
                truth[max(first for first in truth if first <= at)] += weight * joint
        assert counts[name].keys() == truth.keys()
        for first, table in truth.items():
            close(counts[name][first], table)


def test_a_wide_step_agrees_with_the_unrolled_network():
    rng, names = np.random.default_rng(0), [f"X{i}" for i in range(9)]
    edges = [(f"{names[at - back]}[t-1]", n) for at, n in enumerate(names) for back in (0, 1)]
    cpts = {name: rng.dirichlet([1, 1], (2, 2)) for name in names}
    dbn = pw.DynamicNet(edges, cpts=cpts, start=dict.fromkeys(names, (0.3, 0.7)))
    rows = random_rows(dbn, 6, 0)
    bn, evidence = dbn.unroll(6), dbn.unrolled_evidence(rows)
    close(np.ravel(dbn.posterior(rows)), bn.marginals(evidence).flat)
    close(dbn.filter(rows).flat[-1], dbn.posterior(rows).flat[-1])
    close(dbn.decode(rows).log_probability, bn.most_probable(given=evidence).log_probability)


def seasons():
    """Lags of 1 and 3, so steps 1 and 2 share a start table."""
    return pw.DynamicNet(
        "A[t-3] -> A; A[t-1] -> A",
        cpts={"A": [[[0.9, 0.1], [0.6, 0.4]], [[0.3, 0.7], [0.0, 1.0]]]},
        start={"A": [0.2, 0.8], ("A", 1): [[0.55, 0.45], [0.15, 0.85]]},
    )


def test_each_early_step_uses_its_stated_table():
    first, next_ = [0.2, 0.8], [[0.55, 0.45], [0.15, 0.85]]
    usual = [[[0.9, 0.1], [0.6, 0.4]], [[0.3, 0.7], [0.0, 1.0]]]
    dbn = seasons()
    drawn = dbn.sample(5, sequences=8000, seed=0)["A"].cat.codes.to_numpy().reshape(-1, 5)
    for a in product((0, 1), repeat=5):
        chance = first[a[0]] * next_[a[0]][a[1]] * next_[a[1]][a[2]]
        chance *= usual[a[0]][a[2]][a[3]] * usual[a[1]][a[3]][a[4]]
        rows = {"A": [("yes", "no")[state] for state in a]}
        assert (drawn == a).all(axis=1).mean() == pytest.approx(chance, abs=0.02 * bool(chance))
        if chance:
            close(dbn.log_likelihood(rows), math.log(chance))
        else:
            refused("impossible_evidence", dbn.log_likelihood, rows)


def located():
    return pw.DynamicNet(
        "Location -> Rain; Rain[t-1] -> Rain -> Umbrella",
        {"Location": ["Pittsburgh", "Sahara"]},
        {
            "Location": [0.5, 0.5],
            "Rain": [[[0.7, 0.3], [0.3, 0.7]], [[0.001, 0.999], [0.01, 0.99]]],
            "Umbrella": [[0.9, 0.1], [0.2, 0.8]],
        },
        start={"Rain": [[0.7, 0.3], [0.01, 0.99]]},
        static="Location",
    )


def test_the_umbrella_of_the_smile_manual():
    found = located().posterior({"Umbrella": [None, "yes", None, "no", None]})
    close(found.log_likelihood, -1.5791862135928487)
    close(found["Location"]["Pittsburgh"], 0.6019419952079995)
    rain = [0.4768483064363, 0.5160035603251, 0.2975507635139, 0.0824892964826, 0.2173553852415]
    close(found["Rain"]["yes"], rain)


def coins():
    cpts = {"Coin": [0.5, 0.5], "Heads": [[0.9, 0.1], [0.1, 0.9]]}
    return pw.DynamicNet("Coin -> Heads", cpts=cpts, static="Coin")


@pytest.mark.parametrize("widest", [0, 64])
def test_a_state_that_was_all_but_ruled_out_comes_back(widest, monkeypatch):
    monkeypatch.setattr(passes, "_WIDEST_MATRIX", widest)
    rows = {"Heads": ["yes"] * 600 + ["no"] * 601}
    close(coins().filter(rows)["Coin"][-1, "yes"], 0.1)
    close(coins().posterior(rows)["Coin"]["yes"], 0.1)
    assert set(coins().decode(rows)["Coin"]) == {"no"}


def test_a_million_steps():
    dbn, steps = pw.examples.umbrella(), 10**6
    rows = pd.DataFrame({"Umbrella": pd.Categorical.from_codes(np.zeros(steps, int), ["yes"])})
    found = dbn.posterior(rows)
    roots, vectors = np.linalg.eig(np.array([[0.7, 0.3], [0.3, 0.7]]) * [0.9, 0.2])
    right = vectors[:, roots.argmax()]
    middle = right**2 * [0.9, 0.2]
    close(found["Rain"].values[steps // 2], middle / middle.sum())
    short = dbn.log_likelihood(rows[:100])
    assert found.log_likelihood == pytest.approx(
        short + (steps - 100) * math.log(roots.max()), 1e-12
    )


def test_a_tracker_keeps_nothing_of_past_rows():
    beliefs = located().tracker().follow({"Umbrella": "yes", "Location": "Sahara"} for _ in count())
    tracemalloc.start()
    try:
        held = []
        for _ in range(3):
            assert all(now["Location"]["Sahara"] == 1 for now in islice(beliefs, 150))
            held.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert held[2] - held[1] < 20_000


def test_a_refused_row_leaves_a_tracker_as_it_was():
    tracker = seasons().tracker()
    list(tracker.follow([{"A": "no"}] * 3))
    other = copy.copy(tracker)
    assert refused("impossible_evidence", tracker.update, {"A": "yes"}).fields["step"] == 3
    assert (tracker.update()["A"]["no"], tracker.steps, other.steps) == (1, 4, 3)
    late = located().tracker()
    late.update()
    refused("static_too_late", late.update, {"Location": "Sahara"})


def test_every_form_of_rows_means_the_same(tmp_path):
    dbn, seen = located(), ["yes", None, None, "no"]
    truth = dbn.posterior({"Umbrella": seen, "Location": [None, "Sahara", None, "Sahara"]})
    frame = pd.DataFrame({"day": [8, 5, 6], "Umbrella": ["no", "yes", None], "Location": "Sahara"})
    frame.to_csv(path := tmp_path / "days.csv", index=False)
    records, soft = frame.to_dict("records"), frame.assign(Location=pw.OneOf("Sahara"))
    forms = [frame, frame.set_index("day"), records, iter(records), frame.to_dict("list"), soft]
    for rows in [*forms, path, str(path), pw.read_table(path, columns=list(frame))]:
        found = dbn.posterior(rows, time="day")
        assert found == truth
        assert found["Rain"].to_pandas().index.tolist() == [5, 6, 7, 8]
    months = frame.assign(day=pd.PeriodIndex(["2025-02", "2024-11", "2024-12"], freq="M"))
    assert dbn.posterior(months, time="day") == truth
    assert str(dbn.forecast(1, months, time="day").index[0]) == "2025-03"
    assert np.asarray(truth["Rain"]).shape == truth.to_pandas()["Rain"].shape == (4, 2)
    assert dbn.decode(frame, time="day").to_pandas().loc[5, "Location"] == "Sahara"
    assert (dbn.log_likelihood([]), dbn.posterior([])["Rain"].shape) == (0, (0, 2))
    assert dbn.decode([])["Rain"] == []


def test_a_tracker_goes_on_after_pickling():
    tracker, rows = located().tracker(), [{"Umbrella": "yes"}, {"Umbrella": "no"}]
    tracker.update(rows[0])
    found = pickle.loads(pickle.dumps(tracker)).update(rows[1])["Rain"]["yes"]
    assert found == pytest.approx(located().filter(rows)["Rain"][1, "yes"])


def test_a_tracker_follows_a_table_and_names_the_step_of_a_bad_row():
    rows = {"Umbrella": ["yes", None, pw.Likelihood([1, 3])], "Location": [None, "Sahara", None]}
    truth = located().filter(rows)["Rain"]["yes"]
    for table in rows, pd.DataFrame(rows):
        tracker = located().tracker()
        assert [each["Rain"]["yes"] for each in tracker.follow(table)] == pytest.approx(truth)
    for row in {"Umbrella": "damp"}, {"month": 3}:
        with pytest.raises(pw.PGMError, match="at step 3") as caught:
            tracker.update(row)
        assert "time=" not in str(caught.value)


def test_bad_rows_are_refused(tmp_path):
    ask = located().filter
    for form in (dict, pd.DataFrame):
        refused("unknown_variable", ask, form({"Umbrella": ["yes"], "Umbrela": ["no"]}))
        with pytest.raises(pw.PGMError, match="damp"):
            ask(form({"Rain": ["damp"]}))
        refused("static_changes", ask, form({"Location": ["Sahara", "Pittsburgh"]}))
        refused("target_in_time", ask, form({"Rain": [pw.Target([0.5, 0.5])]}))
        refused("unknown_column", ask, form({"Rain": ["yes"]}), time="t")
        refused("repeated_step", ask, form({"t": [1, 2, 1], "Rain": ["no"] * 3}), time="t")
        refused("too_many_steps", ask, form({"t": [1, 10**12], "Rain": ["no"] * 2}), time="t")
        refused("ambiguous_step", ask, form({"t": [202312, 202401], "Rain": ["no"] * 2}), time="t")
        for time in (0.5, None, "Monday", pd.Timestamp("2024-01-01")):
            refused("bad_time", ask, form({"t": [time], "Rain": ["no"]}), time="t")
    newest_first = pd.DataFrame({"Rain": ["no", "yes"]}, pd.date_range("2024", periods=2)[::-1])
    refused("ambiguous_step", ask, newest_first)
    refused("ambiguous_step", pw.fit, "Rain[t-1] -> Rain", newest_first)
    refused("not_a_batch", located().expected_counts, {"Rain": ["no"]})
    refused("bad_evidence", ask, {"Umbrella": "yes"})
    refused("bad_evidence", ask, ["yes", "no"])
    refused("not_a_table", ask, {"Umbrella": ["yes"], "Rain": []})
    refused("not_a_table", ask, {"Rain": pd.Series({3: "no"}), "Umbrella": pd.Series({4: "no"})})
    (path := tmp_path / "rows.csv").write_text("Umbrella,Rain\nyes,no\n,\nno,no\n")
    refused("ambiguous_step", ask, path)


@pytest.mark.parametrize("question", ["filter", "posterior", "decode", "log_likelihood"])
def test_impossible_evidence_names_the_step(question, route):
    rows = {"A": [None] * 14 + ["no"] * 3 + ["yes"] + [None] * 9}
    assert refused("impossible_evidence", getattr(seasons(), question), rows).fields["step"] == 17


def test_too_wide_a_step_is_refused_with_its_size():
    dbn = pw.DynamicNet([f"X{i}[t-1] -> X{i}" for i in range(30)])
    assert "1,073,741,824" in str(refused("step_too_wide", dbn.filter, []))
    assert dbn.sample(3, seed=0).shape == (3, 30)


def test_samples_follow_the_rows_given():
    dbn, rows = located(), {"Umbrella": [None, "yes", None, "no"]}
    for given in (None, rows):
        drawn = dbn.sample(4, given, sequences=4000, seed=1)
        assert (drawn.groupby("sequence")["Location"].nunique() == 1).all()
        shares = (drawn["Rain"] == "yes").groupby(drawn["step"]).mean()
        np.testing.assert_allclose(
            shares, dbn.posterior(given or [{}] * 4)["Rain"]["yes"], atol=0.03
        )


def test_bad_templates_are_refused():
    rows = [[0.7, 0.3], [0.3, 0.7]]
    refused("needs_start", pw.DynamicNet, "A[t-1] -> A", cpts={"A": rows})
    refused("no_start_table", pw.DynamicNet, "A[t-1] -> B", start={"A": [1, 0]})
    refused("no_start_table", seasons().with_start, "A", rows, 2)
    for text in ("A -> A[t+1]", "A[t-1] -> B[t-1]", "A(t-1) -> A", "A[T-1] -> A", "A[t-k] -> A"):
        refused("bad_lag", pw.DynamicNet, text)
    refused("cycle", pw.DynamicNet, "A -> A")
    refused("static_child", pw.DynamicNet, "A -> B", static="B")
    refused("static_with_lag", pw.DynamicNet, "A[t-1] -> B", static="A")
    refused("numeric_variable", pw.DynamicNet, "A", cpts={"A": pw.Equation("Normal(0, 1)")})
    refused("name_in_time", seasons().renamed, "A", "B[t-1]")
    assert pw.DynamicNet("A [t - 1] -> A[t]") == pw.DynamicNet("A[t-1] -> A")


def ruled():
    return pw.DynamicNet(
        "Fault[t-1] -> Fault <- Shock; Fault -> Alarm <- Fault[t-2]",
        cpts={
            "Fault": pw.NoisyOr({"Fault[t-1]": 0.9, "Shock": 0.4}),
            "Alarm": pw.Equation("Fault == 'yes' and `Fault[t-2]` == 'yes'"),
        },
        start={"Fault": pw.NoisyOr(0.4), "Alarm": None},
    )


def test_definitions_follow_their_lagged_parents():
    dbn = ruled().renamed("Fault", "Leak")
    assert "`Leak[t-2]`" in dbn.family("Alarm").rule.text
    bn = dbn.unroll(4)
    assert "`Leak[1]`" in bn.family("Alarm[3]").rule.text
    close(bn.cpt("Leak[2]").values[0, 0, 0], 1 - 0.1 * 0.6)
    close(ruled().forecast(4)["Alarm"].values[3], bn.query("Alarm[3]").values)


@pytest.mark.parametrize("seed", range(8))
def test_adding_an_edge_changes_no_answer_and_can_be_undone(seed):
    dbn = random_template(seed, nodes=2)
    rows = random_rows(dbn, 7, seed)
    for lag in range(1, 5):
        if ("X0", "X0", lag) not in dbn.lagged_edges:
            joined = dbn.with_edge("X0", "X0", lag=lag)
            close(joined.posterior(rows), dbn.posterior(rows))
            assert joined != dbn == joined.without_edge(f"X0[t-{lag}]", "X0")
    flipped = dbn.with_states("X0", dbn.states("X0")[::-1])
    close(flipped.forecast(6)["X0"].values[:, ::-1], dbn.forecast(6)["X0"])
    assert not any("X0" in edge for edge in dbn.without_variable("X0").lagged_edges)


def test_edits():
    dbn = located().with_notes(title="Rain", positions={"Rain": (1, 2)})
    assert dbn.with_static("Location", False).with_static("Location") == dbn
    assert dbn.with_static("Location", False) != dbn != dbn.with_start("Rain", [[1, 0], [0, 1]])
    renamed = dbn.renamed("Location", "Place").with_variable("Hat").with_edge("Rain", "Hat", 2)
    assert (renamed.static, renamed.notes) == (("Place",), dbn.notes)
    assert renamed.children("Rain") == ("Rain", "Umbrella", "Hat")
    refused("edge_exists", dbn.with_edge, "Rain", "Rain", 1)
    refused("no_such_edge", dbn.without_edge, "Rain", "Umbrella", 1)
    refused("cycle", dbn.with_edge, "Umbrella", "Rain")


@pytest.mark.parametrize("seed", range(8))
def test_a_model_comes_back_from_a_file_from_code_and_from_pickle(seed, tmp_path):
    dbn = (random_template(seed) if seed else ruled()).with_notes(title="Time")
    pw.save(dbn, path := tmp_path / "model.pgm.json")
    exec(pw.to_python(dbn), names := {})
    assert pw.load(path) == names["model"] == pickle.loads(pickle.dumps(dbn)) == dbn
    assert pw.load(path).notes == dbn.notes


def test_nothing_takes_a_template_for_a_bayes_net(tmp_path):
    dbn = pw.DynamicNet("A[t-1] -> B; C")
    calls = [
        lambda: dbn.separated("A", "B"),
        lambda: dbn.trails("A", "B"),
        lambda: dbn.markov_blanket("A"),
        lambda: dbn.query("A"),
        dbn.marginals,
        dbn.most_probable,
        dbn.log_evidence,
        dbn.gibbs,
        lambda: pw.independences(dbn),
        lambda: pw.moral_graph(dbn),
        lambda: pw.minimal_separator(dbn, "A", "B"),
        lambda: pw.adjustment_sets(dbn, "A", "B"),
        lambda: pw.mutual_information(dbn, "A", "B"),
        lambda: pw.MarkovNet.from_model(dbn),
        lambda: pw.compare_graphs(dbn, dbn),
        *[lambda end=end: pw.save(dbn, tmp_path / f"m.{end}") for end in ("bif", "dot", "uai")],
    ]
    for call in calls:
        refused("needs_unrolling", call)
    for convert in (pw.to_networkx, pw.to_pgmpy, pw.to_pyagrum):
        refused("wrong_model", convert, dbn)
