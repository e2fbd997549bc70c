"""What goes into a saved page, and what is refused. Browser tests run the page."""

import base64
import gzip
import itertools
import json
import re

import numpy as np
import pytest

import pgm_widgets as pw
from pgm_widgets import cli
from pgm_widgets.document.answers import acted_on
from pgm_widgets.workspace.page.export import exported
from tests.support import random_bayes_net, shared

BN = pw.examples.sprinkler()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "page.html"


def contents(path):
    (text,) = re.findall(r'id="pgmw-model">([^<]*)<', path.read_text("utf-8"))
    return gzip.decompress(base64.b64decode(text)).decode()


def test_an_editor_brings_its_findings_but_not_its_data_or_history(path, tmp_path):
    data = BN.sample(40, seed=0).assign(Patient=[f"secret{at % 3}" for at in range(40)])
    data.to_csv(tmp_path / "secret.csv", index=False)
    editor = pw.Editor(BN, data=tmp_path / "secret.csv", actions={"Rain": "no"})
    editor.workspace.edit("rename_node", name="Wet", new="secret")
    editor.workspace.edit("rename_node", name="secret", new="Wet")
    pw.save_page(editor, path)
    assert "secret" not in contents(path) + path.read_text("utf-8")
    start = json.loads(contents(path))["model"]["start"]
    assert start["findings"] == [{"name": "Rain", "kind": "do", "state": "no"}]
    pw.save_page(editor, path, given={})
    assert json.loads(contents(path))["model"]["start"]["findings"] == []
    assert editor.actions == {"Rain": "no"}


def dense_network():
    return pw.MarkovNet(
        dict.fromkeys(itertools.combinations(map(str, range(27)), 2), np.eye(2) + 1)
    )


OIL, FORM = pw.examples.oil_wildcatter(), {"inputs": "Oil", "outputs": "Drill"}
MANY = pw.DecisionNet([*"ABCDEFG", "Act"], decisions="Act")
TARGET = {"Rain": pw.Target([0.7, 0.3])}


@pytest.mark.parametrize(
    ("model", "options", "words"),
    [
        (OIL, {}, "best policy changes"),
        (pw.BayesNet("X", cpts={"X": pw.Equation("Normal(0, 1)")}), {}, "a number such as X"),
        (pw.DynamicNet("Rain[t-1] -> Rain"), {}, "unroll"),
        (OIL, {"show": ["Drill"]}, "best policy changes"),
        (OIL, {"show": {"inputs": OIL.utilities, "outputs": "Oil"}}, "cannot be an input"),
        (OIL, {"given": {"Oil": pw.Likelihood([1, 2, 3])}, "show": FORM}, "cannot be an input"),
        (pw.Document(OIL, scenarios={"Rash": {"Test": "no"}}), {"show": FORM}, "“Rash”"),
        (MANY, {"show": {"inputs": list("ABCDEFG"), "outputs": "Act"}}, "2,187 ways"),
        (pw.BayesNet(), {}, "no nodes"),
        (dense_network(), {}, "too large for a page"),
        ("wet.bif", {}, "not str"),
        (BN, {"given": TARGET}, "Give it a Likelihood"),
        (pw.Document(BN, scenarios={"Damp": TARGET}), {}, "Give it a Likelihood"),
        (BN, {"given": {"Wet": "yes", "Rain": "no", "Sprinkler": "no"}}, "impossible"),
        (BN, {"given": {"Snow": "yes"}}, "Snow"),
        (BN, {"show": ["Snow"]}, "Snow"),
        (BN, {"show": []}, "No list may be empty"),
        (BN, {"show": {"input": ["Wet"], "outputs": ["Rain"]}}, "'inputs'"),
    ],
)
def test_refusals_name_the_cause_and_write_nothing(model, options, words, path):
    with pytest.raises(pw.PGMError, match=words):
        pw.save_page(model, path, **options)
    assert not path.exists()


def test_a_fit_is_refused_with_the_way_to_its_model(path):
    with pytest.raises(pw.PGMError, match=r"not Fit\. Pass its \.model"):
        pw.save_page(pw.fit(BN, BN.sample(20, seed=0)), path)


def test_a_decision_network_with_no_decision_yet_can_be_a_form(path):
    model = pw.DecisionNet("A -> B", cpts={"B": [[0.9, 0.1], [0.2, 0.8]]})
    pw.save_page(model, path, show={"inputs": "A", "outputs": "B"})
    cases = json.loads(contents(path))["model"]["method"]["cases"]
    assert [dict(case["posteriors"])["B"][0] for case in cases] == pytest.approx([0.55, 0.9, 0.2])


def test_an_unrolled_dynamic_network_can_be_saved(path):
    pw.save_page(pw.DynamicNet("Rain[t-1] -> Rain").unroll(3), path)
    assert len(json.loads(contents(path))["model"]["graph"]["nodes"]) == 3


def test_python_allows_every_set_of_actions_that_a_page_allows():
    rng, refusals, sets = np.random.default_rng(0), 0, 0
    for _ in range(12):
        truth = random_bayes_net(rng, most_states=2, zeros=0)
        hidden = sorted(truth.variables, key=lambda name: -len(truth.children(name)))[:1]
        data = truth.sample(20, seed=0).drop(columns=hidden)
        model = pw.fit(truth, data, hidden=hidden, restarts=0, max_iterations=1).model
        refused = dict(exported(pw.Document(model))["refusedActions"])
        refusals += len(refused)
        allowed = [name for name in model.variables if name not in refused]
        for names in itertools.chain(*[itertools.combinations(allowed, n) for n in (2, 3)]):
            acted_on(pw.Document(model, actions=dict.fromkeys(names, "s0")))
            sets += 1
    assert refusals > 10
    assert sets > 30


def test_the_command_writes_a_small_page_beside_the_file(tmp_path, capsys):
    source = tmp_path / "alarm.bif.gz"
    source.write_bytes(shared("networks/alarm.bif.gz").read_bytes())
    assert cli.main(["page", str(source)]) == 0
    assert (tmp_path / "alarm.html").stat().st_size < 300_000
    assert cli.main(["page", str(source), str(source)]) == 1
    assert "ends in .html" in capsys.readouterr().err
