"""A saved page agrees with Python, and with enumeration, under whatever its address holds."""

import itertools
import json

import numpy as np
import pytest

import pgm_widgets as pw
from tests.browser.saved_pages import follow, fragment_of, offline_tab, open_page
from tests.support import enumerate_joint, random_bayes_net, shared

NETWORKS = [
    "alarm",
    "andes",
    "asia",
    "barley",
    "cancer",
    "child",
    "diabetes",
    "earthquake",
    "hepar2",
    "insurance",
    "link",
    "munin",
    "pathfinder",
    "pigs",
    "sachs",
    "water",
]


@pytest.fixture(scope="module")
def tab(browser):
    with offline_tab(browser) as opened:
        yield opened


@pytest.fixture
def listed(tab, tmp_path):
    """Opens a page that has a bar for every state."""

    def show(model, fragment=""):
        return open_page(tab, model, tmp_path / "page.html", fragment, show=model.variables)

    return show


def bars(tab):
    script = "bars => JSON.stringify(bars.map(bar => bar.ariaValueNow))"
    return np.array(json.loads(tab.eval_on_selector_all("[data-state]", script)), float)


def assert_agrees(tab, model, given, actions=None):
    expected = (model.do(actions) if actions else model).marginals(given).flat
    np.testing.assert_allclose(bars(tab), expected, rtol=1e-9, atol=1e-200)


def random_evidence(rng, model, can_force=True):
    given, actions = {}, {}
    for name in model.variables:
        states, kind = model.states(name), rng.integers(8)
        state = states[rng.integers(len(states))]
        if kind < 2:
            given[name] = state
        elif kind == 2:
            weights = [3.0 if s == state else rng.choice([0, 0.3, 0.9]) for s in states]
            given[name] = pw.Likelihood(weights)
        elif kind == 3 and can_force:
            actions[name] = state
    return given, actions


@pytest.mark.parametrize("name", NETWORKS)
def test_shared_networks_under_hard_soft_and_do_evidence(name, tab, listed):
    model, rng = pw.load(shared(f"networks/{name}.bif.gz")), np.random.default_rng(1)
    forced, *others = map(str, rng.permutation(model.variables))
    actions = {forced: model.states(forced)[-1]}
    case = model.do(actions).sample(1, seed=1).iloc[0]
    given = {each: case[each] for each in others[2::5]}
    given |= {n: pw.Likelihood(rng.random(len(model.states(n))) + 0.01) for n in others[::5]}
    listed(model, fragment_of(model, given, actions))
    assert_agrees(tab, model, given, actions)


def test_random_networks_with_zeros_against_enumeration(tab, listed):
    rng, impossible = np.random.default_rng(2), 0
    for _ in range(8):
        model = random_bayes_net(rng, nodes=8, zeros=0.5)
        page = listed(model)
        for _ in range(10):
            given, actions = random_evidence(rng, model)
            follow(tab, fragment_of(model, given, actions))
            joint = enumerate_joint(model.do(actions), given)
            if joint.any():
                margins = [np.einsum(joint, range(8), [axis]) for axis in range(8)]
                expected = np.concatenate(margins) / joint.sum()
                np.testing.assert_allclose(bars(tab), expected, rtol=1e-9)
            else:
                impossible += 1
                assert np.isnan(bars(tab)).all()
                assert "The evidence is impossible" in page.get_by_role("alert").inner_text()
    assert 10 < impossible < 60


def undirected_models(rng):
    def table(*shape):
        return rng.random(shape) + 0.05

    ring = {pair: 1e200 * table(2, 2) for pair in itertools.pairwise("ABCDEA")}
    yield pw.MarkovNet(ring)
    chain = pw.ChainGraph("A -> C -- D <- B; D -- E -> F")
    for scope in ["A", "B", "AC", "BD", "CD", "DE", "EF"]:
        chain = chain.with_potential(list(scope), table(*[2] * len(scope)))
    yield chain


def test_markov_networks_and_chain_graphs_with_their_separation(tab, listed):
    rng = np.random.default_rng(3)
    for model in [*undirected_models(rng), random_bayes_net(rng, 9, most_parents=2, zeros=0)]:
        page = listed(model)
        for source in model.variables * 3:
            given, actions = random_evidence(rng, model, model.kind == "bayes_net")
            follow(
                tab, f"{fragment_of(model, given, actions)}&source()={source}".replace("none&", "")
            )
            assert_agrees(tab, model, given, actions)
            dimmed = page.locator("[data-separated]").evaluate_all(
                "a => a.map(n => n.dataset.node)"
            )
            after = model.do(actions) if actions else model
            assert set(dimmed) == after.separated_from(source, given)
            totals = page.locator(".pgmw-evidence-probability b").all_inner_texts()
            expected = [np.exp(after.log_evidence(given))] if given else []
            assert list(map(float, totals)) == pytest.approx(expected, rel=1e-2)


def test_wide_noisy_ranked_and_single_state_nodes(tab, listed):
    causes, levels = [f"C{at}" for at in range(40)], ["low", "middle", "high"]
    model = pw.BayesNet(
        [*((cause, "Any") for cause in causes), ("Any", "Sure"), ("P", "Rank"), ("Q", "Rank")],
        states={"Sure": ["always"], "P": levels, "Q": levels, "Rank": levels},
        cpts={
            **{cause: [0.02, 0.98] for cause in causes},
            "Any": pw.NoisyOr(0.6, leak=0.01, off="no"),
            "Rank": pw.Ranked({"P": 3, "Q": 1}, spread=0.1),
        },
    )
    assert model.family("Any").pieces
    listed(model)
    for given, actions in [
        ({"Any": "yes", "Rank": "high", "Sure": "always"}, {"C3": "no"}),
        ({"C1": "yes"}, {"Any": "no", "Rank": "low"}),
    ]:
        follow(tab, fragment_of(model, given, actions))
        assert_agrees(tab, model, given, actions)


def test_thousands_of_findings_that_pull_both_ways_do_not_underflow(tab, tmp_path):
    signs = [f"S{at}" for at in range(3001)]
    tables = dict.fromkeys(signs, np.array([[0.999, 0.001], [0.001, 0.999]]))
    model = pw.BayesNet([("Cause", sign) for sign in signs], cpts={"Cause": [0.5, 0.5], **tables})
    model = model.with_notes(positions={n: (200 * at, 0) for at, n in enumerate(model.variables)})
    given = {sign: "yes" if at <= 1500 else "no" for at, sign in enumerate(signs)}
    page = open_page(tab, model, tmp_path / "signs.html", given=given, show="Cause")
    np.testing.assert_allclose(bars(tab), [0.999, 0.001], rtol=1e-9)
    power = np.log10(0.5) + 1500 * np.log10(0.999 * 0.001)
    assert f"P(evidence) = {10 ** (power % 1):.2f}e{int(power // 1)}" in page.inner_text()


def test_a_state_kept_alive_only_in_logs_can_still_be_the_answer(tab, listed):
    names = [f"X{at}" for at in range(8)]
    copies = dict.fromkeys(names[1:], np.eye(2))
    model = pw.BayesNet(list(itertools.pairwise(names)), cpts=copies)
    given = {name: pw.Likelihood([1, 1e-200]) for name in names[:-1]}
    listed(model, fragment_of(model, given | {"X7": "no"}))
    np.testing.assert_array_equal(bars(tab), [0, 1] * 8)
