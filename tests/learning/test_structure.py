import os
import subprocess
import sys
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2, chi2_contingency
from sklearn.metrics import mutual_info_score

import pgm_widgets as pw
from pgm_widgets.learning import counts
from pgm_widgets.learning.structure import moves, pc, reorder
from tests.support import ROOT, random_bayes_net, shared

METHODS = ["order", "hc", "tabu", "pc", "chow-liu"]


@pytest.fixture(scope="module")
def students():
    return pw.examples.extended_student().sample(8000, seed=0)


@pytest.mark.parametrize(
    ("method", "score"),
    [
        ("order", "bic"),
        ("order", "bdeu"),
        ("hc", "bic"),
        ("hc", "bdeu"),
        ("tabu", "bic"),
        ("pc", "bic"),
    ],
)
def test_the_true_class_is_recovered(method, score, students):
    truth = pw.examples.extended_student()
    learned = pw.learn_structure(students, method, score, alpha=0.01)
    assert pw.i_equivalent(learned.model, truth)
    assert set(map(frozenset, learned.undetermined)) == set(map(frozenset, pw.cpdag(truth).links))


@pytest.mark.parametrize("seed", range(3))
def test_gaps_neither_hide_edges_nor_make_them(seed):
    truth = pw.examples.student().with_variable("Lone")
    frame = truth.sample(4000, seed=0)
    frame = frame.mask(np.random.default_rng(0).random(frame.shape) < 0.2)
    frame.loc[frame["Grade"] == "A", "Lone"] = None
    for method in ("hc", "pc"):
        learned = pw.learn_structure(frame, method, alpha=0.01, seed=seed)
        assert pw.i_equivalent(learned.model, truth)
        assert (learned.fit.method, len(learned.fit.data)) == ("EM", 4000)


@pytest.mark.parametrize("seed", range(16))
def test_moves_replay_with_their_scores_to_a_local_best(seed, monkeypatch):
    monkeypatch.setattr(reorder, "MOST_CELLS", [2**16, 40][seed % 2])
    truth = random_bayes_net(np.random.default_rng(seed), nodes=9)
    frame, method = truth.sample(1500, seed=seed), ["hc", "tabu", "order"][(seed > 6) + (seed > 9)]
    learned = pw.learn_structure(frame, method, start="V0 -> V1 -> V2")
    fresh = pw.Scorer(frame)
    scores = [fresh.score(learned.edges_after(n)) for n in range(len(learned.moves) + 1)]
    assert [move.score for move in learned.moves] == pytest.approx(scores[1:], abs=1e-7)
    assert [move.gain for move in learned.moves] == pytest.approx(np.diff(scores), abs=1e-7)
    assert method == "tabu" or np.diff(scores).min() > 0
    assert set(learned.edges_after(len(learned.moves))) == set(learned.model.edges)
    assert fresh.best_moves(learned)[0].gain < 1e-6


@pytest.mark.parametrize("method", ["order", "hc"])
def test_reordering_escapes_what_single_edits_cannot(method):
    frame = pw.examples.sprinkler().sample(5000, seed=0)
    stuck = "Wet -> Rain; Wet -> Sprinkler; Rain -> Sprinkler; Rain -> Cloudy; Sprinkler -> Cloudy"
    assert pw.Scorer(frame).best_moves(stuck)[0].gain < 1e-6
    learned = pw.learn_structure(frame, method, start=stuck)
    assert learned.moves[0].kind == "reorder"
    assert pw.i_equivalent(learned.model, pw.examples.sprinkler())


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seed", range(6))
def test_constraints_hold(method, seed):
    truth = random_bayes_net(np.random.default_rng(seed), nodes=8)
    banned = [edge for edge in truth.edges if edge != ("V1", "V2")][:2]
    late, limit = ["V5", "V6", "V7"], 1 + seed % 2
    learned = pw.learn_structure(
        truth.sample(2000, seed=0),
        method,
        required="V1 -> V2",
        forbidden=banned,
        tiers=[["V0", "V1", "V2"], late],
        max_parents=limit,
    )
    edges = set(learned.model.edges)
    assert ("V1", "V2") in edges - set(learned.undetermined)
    assert edges.isdisjoint(banned)
    assert not any(a in late and b in ("V0", "V1", "V2") for a, b in edges)
    assert max(map(len, learned.graph.parents.values())) <= limit


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"required": "Job -> SAT -> Job"}, "cycle"),
        ({"required": "Job -> SAT", "forbidden": "Job -- SAT"}, "forbidden"),
        ({"required": "Job -> SAT", "tiers": ["SAT", "Job"]}, "earlier tier"),
        ({"required": "Job -> SAT", "max_parents": 0}, "max_parents"),
        ({"forbidden": "Jbo -> SAT"}, "Did you mean 'Job'"),
        ({"tiers": ["Job", "Job"]}, "two tiers"),
        ({"method": "tabo"}, "Did you mean 'tabu'"),
        ({"score": "bdue"}, "Did you mean 'bdeu'"),
        ({"method": "tan"}, "target"),
        ({"method": "pc", "start": "Job"}, "start="),
        ({"method": "pc", "alpha": 5}, "alpha"),
    ],
)
def test_bad_options(options, message, students):
    with pytest.raises(pw.PGMError, match=message):
        pw.learn_structure(students, **options)


def test_a_starting_model_keeps_its_notes_and_gives_way_to_pins(students):
    start = pw.BayesNet("Grade -> Letter -> Job").with_notes(positions={"Job": (3, 4)})
    learned = pw.learn_structure(students, start=start, required="Job -> Grade")
    assert ("Job", "Grade") in learned.edges
    assert learned.model.notes.positions == {"Job": (3, 4)}


def test_two_columns_give_one_undetermined_edge_under_any_hash_seed():
    code = (
        "import pgm_widgets as pw\n"
        "table = {'B': list('xxxxxyyyyy' * 9), 'A': list('aaaabbbbba' * 9)}\n"
        f"print({{pw.learn_structure(table, m).undetermined for m in {METHODS}}})"
    )
    for seed in "12":
        environment = os.environ | {"PYTHONHASHSEED": seed}
        output = subprocess.check_output([sys.executable, "-c", code], env=environment, cwd=ROOT)
        assert output.strip() == b"{(('A', 'B'),)}"


@pytest.mark.parametrize("method", METHODS)
def test_the_order_of_columns_does_not_matter(method):
    frame = random_bayes_net(np.random.default_rng(5), nodes=10).sample(600, seed=0)
    frame = frame.mask(np.random.default_rng(0).random(frame.shape) < 0.05)
    one, other = (pw.learn_structure(f, method) for f in (frame, frame.iloc[:, ::-1]))
    assert set(one.edges) == set(other.edges)


@pytest.mark.parametrize("method", METHODS)
def test_tiny_tables(method):
    for table in ({"A": ["x"]}, {"A": ["x", "y"], "B": ["z", "z"]}):
        assert pw.learn_structure(table, method).model.variables == tuple(table)


def test_the_g_test_matches_scipy(students):
    data = pw.read_table(students.iloc[:500])
    x, y, z = map(data.domain.index, ("Letter", "SAT", "Grade"))
    tests = [
        chi2_contingency(table, correction=False, lambda_="log-likelihood")
        for table in counts.count_table(data, (z, x, y))
        if table.sum(axis=0).all() and table.sum(axis=1).all()
    ]
    expected = chi2.sf(sum(test.statistic for test in tests), sum(test.dof for test in tests))
    assert pc.g_tests(counts.Splitter(data), x, [y], [z])[0] == pytest.approx(expected)


@pytest.mark.parametrize("target", [None, "Grade"])
def test_trees_have_the_most_mutual_information(target, students):
    frame = students.iloc[:1000]
    groups = [frame] if target is None else [g for _, g in frame.groupby(target, observed=True)]
    complete = nx.Graph()
    for a, b in combinations([name for name in frame if name != target], 2):
        complete.add_edge(a, b, weight=sum(len(g) * mutual_info_score(g[a], g[b]) for g in groups))
    expected = set(map(frozenset, nx.maximum_spanning_tree(complete).edges))
    for extra in ({}, {"root": "Job"}, {"forbidden": "Job -> Letter"}):
        learned = pw.learn_structure(frame, "tan" if target else "chow-liu", target=target, **extra)
        assert {frozenset(e) for e in learned.edges if target not in e} == expected
        assert "root" not in extra or set(learned.model.parents("Job")) <= {target}
        assert target is None or len(learned.model.children(target)) == len(complete)


def test_an_interrupt_keeps_the_best_graph_so_far(students, monkeypatch):
    expected = pw.learn_structure(students).edges_after(3)
    apply = moves.SearchState.apply

    def interrupted(self, edit):
        move = apply(self, edit)
        if self.arcs.sum() > 3:
            raise KeyboardInterrupt
        return move

    monkeypatch.setattr(moves.SearchState, "apply", interrupted)
    learned = pw.learn_structure(students)
    assert (set(learned.model.edges), learned.interrupted) == (set(expected), True)


@pytest.mark.parametrize("name", ["sachs_discrete.tsv", "house_votes_84.csv", "soybean.csv"])
def test_public_data_work_as_they_are(name):
    path = shared(f"data/{name}")
    learned, frame = pw.learn_structure(path), pd.read_csv(path, sep="\t" if "tsv" in name else ",")
    assert (learned.model.variables, len(learned.data)) == (tuple(frame), len(frame))
    assert learned.score > pw.learn_structure(learned.scorer, "chow-liu").score
    assert learned.fit.converged


def test_pc_keeps_tables_usable_when_heavy_weights_join_every_pair():
    frame = pd.DataFrame(np.random.default_rng(0).integers(3, size=(200, 18))).add_prefix("v")
    weights = np.full(200, 10**6)
    learned = pw.learn_structure(frame, "pc", weights=weights, max_given=1, required="v0 -> v7")
    assert max(table.size for table in learned.model.stored_tables) == 3**10
    assert ("v0", "v7") in learned.edges
    assert learned.score == pytest.approx(pw.Scorer(frame, weights=weights).score(learned.model))
    assert "within 65,536 cells" in repr(learned)


def test_a_networkx_graph_serves_wherever_a_graph_does(students):
    graph = nx.DiGraph([("Grade", "Letter")])
    assert pw.compare_graphs(graph, "Letter -> Grade").reversed == (("Grade", "Letter"),)
    scorer = pw.Scorer(students)
    assert scorer.score(graph) == scorer.score("Grade -> Letter")


@pytest.mark.parametrize("learner", [pw.fit, pw.em_steps])
def test_a_bad_seed_is_named(learner, students):
    with pytest.raises(pw.PGMError, match="seed"):
        learner(pw.examples.student(), students, seed=-1)


def test_a_parent_limit_drops_the_weakest_parents_of_the_start():
    data = pw.read_table(shared("data/house_votes_84.csv"))
    free = pw.learn_structure(data)
    assert pw.learn_structure(data, start=free.edges, max_parents=1).score > -3366


def test_the_weakest_edge_of_the_start_gives_way_to_a_limit_or_a_cycle():
    strong, weak = [[0.9, 0.1], [0.1, 0.9]], [[0.6, 0.4], [0.4, 0.6]]
    frame = pw.BayesNet("A -> B -> C", cpts={"B": weak, "C": strong}).sample(2000, seed=0)
    for rows in (frame, frame.iloc[:, ::-1]):
        limited = pw.learn_structure(rows, start="A -> B <- C", max_parents=1)
        assert limited.start.arcs == (("C", "B"),)
        pinned = pw.learn_structure(rows, start="A -> B -> C", required="C -> A")
        assert set(pinned.start.arcs) == {("C", "A"), ("B", "C")}


def test_what_constraints_and_limits_leave_open_is_said():
    frame = pw.examples.sprinkler().sample(500, seed=0)
    tiers = ["Cloudy", ["Sprinkler", "Rain"]]
    assert "No tier has Wet" in repr(pw.learn_structure(frame, tiers=tiers))
    assert "No tier has Wet" in repr(pw.bootstrap_edges(frame, 1, tiers=tiers))
    assert pw.learn_structure(frame, "pc", tiers=[*tiers, "Wet"]).remarks == ()
    assert "max_given=0" in repr(pw.learn_structure(frame, "pc", max_given=0))
    for unordered in ({"Cloudy", "Wet"}, "Cloudy"):
        with pytest.raises(pw.PGMError, match="tiers"):
            pw.learn_structure(frame, tiers=unordered)


def test_a_scorer_does_not_overrule_the_score_that_was_asked_for(students):
    scorer = pw.Scorer(students, "bdeu", ess=2)
    assert pw.learn_structure(scorer, score="BDeu").scorer is scorer
    for options in ({"score": "bic"}, {"ess": 5}):
        with pytest.raises(pw.PGMError, match="has its score already"):
            pw.learn_structure(scorer, **options)


@pytest.mark.parametrize("method", [*METHODS, "tan", "bootstrap"])
@pytest.mark.parametrize(("columns", "states"), [(27, 5), (62, 2)])
def test_a_wide_survey_with_one_gap_gives_a_model(columns, states, method):
    cells = np.random.default_rng(0).integers(states, size=(120, columns)).astype(float)
    cells[:100, 1], cells[3, 2] = cells[:100, 0], np.nan
    frame = pd.DataFrame(cells).add_prefix("Q")
    if method == "bootstrap":
        assert pw.bootstrap_edges(frame, 2, n_jobs=1).confidence("Q0", "Q1") == 1
        return
    learned = pw.learn_structure(frame, method, target="Q5" if method == "tan" else None)
    assert {"Q0", "Q1"} in map(set, learned.model.edges)


@pytest.mark.parametrize("example", ["sprinkler", "asia", "extended_student"])
def test_a_small_search_seldom_ends_below_the_true_graph(example):
    truth = getattr(pw.examples, example)()
    results = [pw.learn_structure(truth.sample(2000, seed=seed)) for seed in range(10)]
    assert sum(each.score < each.scorer.score(truth) - 1e-6 for each in results) <= 1


@pytest.mark.parametrize("shared_rows", [0, 3])
def test_pc_does_not_take_a_lack_of_rows_for_independence(shared_rows):
    cells = ["x", "y"] * 200
    rows = {"A": cells, "B": cells[: 200 + shared_rows] + [None] * (200 - shared_rows)}
    rows["C"] = [None] * 200 + cells[200:]
    learned = pw.learn_structure(rows, "pc")
    assert set(map(frozenset, learned.edges)) == {frozenset("AB"), frozenset("AC")}
    assert "too few rows for some tests, which might remove A -- B and A -- C" in repr(learned)


@pytest.mark.parametrize(("copies", "slips"), [(1, 0), (2, 0), (1, 1)])
def test_pc_keeps_an_edge_that_copies_of_its_end_explain_away(copies, slips):
    frame = pw.examples.sprinkler().sample(500, seed=0)
    for at in range(copies):
        frame[f"Copy{at}"] = frame.Rain
    frame.loc[frame.index[(frame.Rain == "no") & (frame.Wet == "yes")][:slips], "Copy0"] = "yes"
    learned = pw.learn_structure(frame, "pc")
    wet = (frame.Wet[frame.Rain == "yes"] == "yes").mean()
    assert learned.model.query("Wet", {"Rain": "yes"})["yes"] == pytest.approx(wet, abs=0.02)
    assert "from a variable much like it" in repr(learned)
