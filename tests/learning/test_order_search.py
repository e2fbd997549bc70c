"""The default search, against the best of all graphs and against the graph that made the data."""

from functools import cache
from itertools import combinations

import numpy as np
import pytest

import pgm_widgets as pw
from benchmarks.synthetic import nearly_deterministic
from pgm_widgets.learning import counts
from pgm_widgets.learning.structure import scores


def best_score(scorer, most_parents):
    """Some node comes last, and takes its best parents among all the others."""

    @cache
    def best(nodes):
        return max(
            (
                best(rest := tuple(v for v in nodes if v != last))
                + max(
                    scorer.families.local(last, parents)
                    for size in range(most_parents + 1)
                    for parents in combinations(rest, size)
                )
                for last in nodes
            ),
            default=0.0,
        )

    return best(tuple(range(len(scorer.data.domain))))


def test_small_searches_nearly_always_find_the_best_of_all_graphs():
    misses = 0
    for seed in range(20):
        scorer = pw.Scorer(nearly_deterministic(8, seed).sample(3000, seed=0))
        found, best = pw.learn_structure(scorer, max_parents=3).score, best_score(scorer, 3)
        assert found <= best + 1e-6
        misses += found < best - 1e-6
    assert misses <= 2


def test_it_reaches_the_true_graphs_score_where_hill_climbing_does_not():
    misses = {"order": 0, "hc": 0}
    for seed in range(6):
        truth = nearly_deterministic(30, seed)
        scorer = pw.Scorer(truth.sample(5000, seed=0))
        for method in misses:
            misses[method] += pw.learn_structure(scorer, method).score < scorer.score(truth) - 1e-6
    assert misses["order"] == 0 < misses["hc"]


@pytest.mark.parametrize("seed", range(3))
def test_neither_the_tables_order_nor_a_scorers_memory_changes_the_graph(seed):
    frame = nearly_deterministic(30, seed).sample(2000, seed=0)
    used = pw.Scorer(frame.iloc[::-1, ::-1])
    pw.learn_structure(used, "tabu")
    assert set(pw.learn_structure(used).edges) == set(pw.learn_structure(frame).edges)


@pytest.mark.parametrize("seed", range(6))
def test_far_starts_keep_constraints_that_go_against_the_data(seed):
    truth = nearly_deterministic(20, seed)
    required = [edge[::-1] for edge in truth.edges[::5]][:3]
    forbidden = truth.edges[1::4]
    rules = {"required": required, "forbidden": forbidden, "max_parents": 3}
    learned = pw.learn_structure(truth.sample(2000, seed=0), **rules)
    assert set(required) <= set(learned.model.edges)
    assert set(forbidden).isdisjoint(learned.edges)
    assert max(map(len, learned.graph.parents.values())) <= 3
    assert learned.score == pytest.approx(learned.scorer.score(learned))


def test_counts_by_bytes_equal_counts_by_rows():
    rng = np.random.default_rng(0)
    table = {f"V{at}": rng.geometric(0.3, 3000).clip(max=9) for at in range(25)}
    data = pw.read_table(table)
    splitter = counts.Splitter(data)
    for scope in [(0, 1), (4, 2, 3)]:
        parts = [counts.count_table(data, (*scope, v)).reshape(-1, 9) for v in range(25)]
        np.testing.assert_array_equal(splitter.split(scope), np.hstack(parts))
    assert "_bytes" in vars(splitter)


def test_only_parents_that_would_lose_are_left_uncounted(monkeypatch):
    monkeypatch.setattr(scores, "FEW_CELLS", 0)
    truth = nearly_deterministic(12, 0)
    families, skipped = pw.Scorer(truth.sample(300, seed=0)).families, 0
    for child in range(2, 12):
        local, gains = families.toggles(child, (0, 1))
        for other in set(range(2, 12)) - {child}:
            gain = families.local(child, (0, 1, other)) - local
            skipped += gains[other] == -np.inf
            assert gain < 0 if gains[other] == -np.inf else gains[other] == pytest.approx(gain)
    assert 0 < skipped < 90
