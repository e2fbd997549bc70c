"""Dynamic networks in the editor: its edits, its answers, its files and its pictures."""

import json
import re
from itertools import combinations

import numpy as np
import pytest

import pgm_widgets as pw
from pgm_widgets.drawing.layout.boxes import overlap
from pgm_widgets.drawing.layout.cards import card_sizes
from pgm_widgets.io.serialization import read_bytes
from pgm_widgets.workspace.operations import QUESTIONS

ROWS = {"Umbrella": ["yes", "yes", None, "no"]}


def ask(editor, operation, **arguments):
    return editor.answer(operation, arguments)


def said(editor):
    return " ".join(editor.workspace.document.losses)


def cards(editor):
    return editor.workspace.answers.posteriors


def pump():
    """A static parent, two lags, and a pair with both kinds of arrow."""
    model = pw.DynamicNet(
        "Make -> Wear; Wear[t-1] -> Wear -> Noise; Wear[t-2] -> Noise",
        states={"Wear": ["low", "mid", "high"]},
        static=["Make"],
    )
    rng = np.random.default_rng(1)

    def filled(family):
        table = rng.dirichlet(np.ones(len(family.variable)), family.table.shape[:-1])
        return type(family).of(family.variable, family.parents, table)

    return model.with_families(map(filled, model.families), map(filled, model.start_families))


@pytest.mark.parametrize("smoothed", [True, False])
def test_cards_agree_with_the_unrolled_network_at_every_step(smoothed):
    rows = {"Noise": ["yes", pw.Likelihood([1, 3]), None, "no"], "Make": [None, "no", None, None]}
    editor = pw.Editor(model := pump(), evidence=rows, steps=6)
    editor.smoothed = smoothed
    for step in range(6):
        ask(editor, "show_step", step=step)
        seen = {
            f"Noise[{t}]": f for t, f in enumerate(rows["Noise"]) if f and (smoothed or t <= step)
        }
        expected = model.unroll(6).query(f"Wear[{step}]", seen | {"Make": "no"}).values
        assert cards(editor)["Wear"].values == pytest.approx(expected, abs=1e-12)
        assert editor.posteriors["Wear"][step].values == pytest.approx(expected, abs=1e-12)


def test_findings_go_to_the_chosen_step_and_undo_passes_over_the_choice():
    editor = pw.Editor(pw.examples.umbrella())
    ask(editor, "show_step", step=2)
    ask(editor, "observe", name="Umbrella", state="yes")
    ask(editor, "observe_steps", name="Rain", first=1, last=0, state="no")
    assert editor.evidence == {"Umbrella": (None, None, "yes"), "Rain": ("no", "no", None)}
    ask(editor, "show_step", step=5)
    ask(editor, "set_probability", name="Rain", values=[0.9, 0.1])
    assert editor.model.posterior(editor.evidence)["Rain"][5, "yes"] == pytest.approx(0.9)
    editor.undo()
    editor.undo()
    assert editor.evidence == {"Umbrella": (None, None, "yes")}
    with pytest.raises(pw.PGMError, match="cover 3 steps"):
        editor.steps = 2
    editor.steps = 3
    assert editor.evidence == {"Umbrella": (None, None, "yes")}
    ask(editor, "set_steps", steps=2, retract=True)
    assert not editor.evidence
    assert "1 finding on Umbrella" in said(editor)


def test_a_network_goes_into_time_and_back_and_says_what_followed():
    editor = pw.Editor(before := pw.examples.sprinkler(), evidence={"Cloudy": "yes", "Wet": "no"})
    editor.scenarios = {"Dry": {"Cloudy": "no", "Rain": "no"}}
    ask(editor, "set_in_time", names=["Rain"], is_in_time=True)
    assert editor.scenarios == {"Dry": {"Cloudy": "no"}}
    assert editor.model.static == ("Cloudy", "Sprinkler")
    assert editor.evidence == {"Cloudy": ("yes",)}
    for words in "Wet is now in time", "Cloudy and Sprinkler are static", "lost Wet = no":
        assert words in said(editor)
    editor.undo()
    editor.redo()
    ask(editor, "set_in_time", names=["Rain", "Wet"], is_in_time=False)
    assert editor.model == before
    assert editor.posteriors == before.marginals({"Cloudy": "yes"})


def test_a_hidden_common_cause_gets_a_card_that_says_it_is_static():
    editor = pw.Editor("A; B; C -> A")
    ask(editor, "add_edge", first="A", second="B", undirected=True)
    assert editor._places["bidirected"]
    ask(editor, "set_in_time", names=["A", "B"], is_in_time=True)
    assert not editor._places["bidirected"]
    assert set(editor.model.static) == {"C", *editor.model.hidden}


def test_new_nodes_are_in_time_on_a_blank_dynamic_canvas():
    editor = pw.Editor()
    ask(editor, "change_kind", kind="dynamic_net")
    ask(editor, "add_node", name="Rain", x=0, y=0)
    assert editor.model == pw.DynamicNet("Rain")


@pytest.mark.parametrize(("place", "side"), [((300, 0), -1), ((-300, 0), 1), ((0, 300), 1)])
def test_a_loop_keeps_clear_of_a_level_arrow(place, side):
    model = pw.DynamicNet("A[t-1] -> A -> B").with_notes(positions={"A": (0, 0), "B": place})
    assert np.sign(pw.Editor(model)._places["bends"]).tolist() == [0, side]


def test_an_arrow_that_cannot_be_within_the_step_has_a_lag():
    editor = pw.Editor("A[t-1] -> A -> B")
    ask(editor, "add_edge", first="B", second="A")
    assert "cycle" in said(editor)
    ask(editor, "add_edge", first="A", second="B")
    ask(editor, "add_edge", first="A", second="A")
    assert editor.model.parents("A") == ("A[t-1]", "B[t-1]", "A[t-2]")
    assert editor.model.parents("B") == ("A", "A[t-1]")
    ask(editor, "delete", names=[], edges=[["A[t-1]", "B"]])
    ask(editor, "reverse_edge", first="B[t-1]", second="A")
    assert set(editor.model.lagged_edges) == {("A", "A", 1), ("A", "A", 2), ("A", "B", 1)}


def test_another_lag_keeps_the_usual_table_and_invents_no_start():
    editor = pw.Editor(before := pw.examples.umbrella())
    ask(editor, "set_lag", first="Rain", second="Umbrella", lag=0, new=2)
    assert editor.model.parents("Umbrella") == ("Rain[t-2]",)
    assert np.array_equal(editor.model.cpt("Umbrella").values, before.cpt("Umbrella").values)
    assert editor._tables["unfilledSteps"] == [("Umbrella", 0)]
    key = ask(editor, "sheet", scope=["0", "Umbrella"])["key"]
    ask(editor, "edit_table", scope=["0", "Umbrella"], key=key, rows=[0], values=[[0.25, 0.75]])
    assert editor.posteriors["Umbrella"]["yes"][:3] == pytest.approx([0.25, 0.25, 0.55])
    ask(editor, "set_lag", first="Rain", second="Umbrella", lag=2, new=0)
    assert editor.model == before
    assert "first steps of Umbrella was deleted" in said(editor)


def test_findings_follow_renames_states_copies_and_deletions():
    editor = pw.Editor(pump(), evidence={"Wear": ["low", "mid", pw.Likelihood([1, 2, 4])]})
    ask(editor, "rename_node", name="Wear", new="磨损")
    ask(editor, "rename_state", name="磨损", state="low", new="new")
    ask(editor, "remove_state", name="磨损", state="mid")
    assert editor.evidence == {"磨损": ("new", None, pw.Likelihood([1, 4]))}
    assert "1 finding on 磨损" in said(editor)
    ask(editor, "paste", text=ask(editor, "copy_nodes", names=["磨损"]), x=900, y=0)
    assert editor.model.parents("磨损 2") == ("磨损 2[t-1]",)
    ask(editor, "auto_layout")
    ask(editor, "delete", names=["磨损", "磨损 2", "Noise"], edges=[])
    assert type(editor.model) is pw.BayesNet
    assert not editor.evidence


def test_an_equation_can_use_lagged_parents_and_name_new_ones():
    editor = pw.Editor("A[t-1] -> A; B")
    ask(editor, "set_equation", name="A", text="`A[t-1]` == 'yes' and B == 'yes'")
    assert editor.posteriors["A"]["yes"][:3] == pytest.approx([0.5, 0.25, 0.125])
    assert "A[t-1]" in [node["name"] for node in ask(editor, "equation", name="A")["nodes"]]
    assert "only chance nodes" in str(
        ask(editor, "try_equation", name="A", text="Normal(0, 1)", unit="")
    )


def test_the_unrolled_graph_shares_the_findings_and_takes_no_other_edit():
    editor = pw.Editor(model := pw.examples.umbrella(), evidence=ROWS, steps=4)
    ask(editor, "set_source", name="Umbrella")
    assert (editor.unrolled, editor.source) == (True, "Umbrella[0]")
    ask(editor, "observe", name="Rain[1]", state="no")
    assert editor.evidence["Rain"] == (None, "no", None, None)
    assert editor.workspace.answers.separated == {"Rain[2]", "Rain[3]", "Umbrella[2]"}
    assert cards(editor)["Rain[2]"].values == pytest.approx(editor.posteriors["Rain"][2].values)
    assert ask(editor, "trails", first=["Rain[0]"], second=["Rain[2]"])
    assert read_bytes(ask(editor, "export", format="native")["data"], "a.pgm.json").model == model
    with pytest.raises(pw.PGMError, match="Switch off Unrolled"):
        ask(editor, "delete", names=["Rain[0]"], edges=[])
    with pytest.raises(pw.TooLarge, match="Use fewer steps"):
        editor.steps = 5000


def test_impossible_evidence_names_its_step():
    model = pw.examples.umbrella().with_cpt("Rain", [[1, 0], [0, 1]])
    editor = pw.Editor(model, evidence={"Rain": ["yes", None, "no"]})
    assert editor.posteriors is None
    assert editor._answers["time"]["impossible"] == 2
    assert "impossible at step 2" in editor._answers["problem"]


def test_the_timeline_is_saved_and_reopened(tmp_path):
    path, rows = (
        tmp_path / "a.pgm.json",
        {"Noise": [None, pw.Likelihood([1, 3])], "Make": ["no"] * 2},
    )
    editor = pw.Editor(pump(), evidence=rows, steps=30, file=path)
    editor.smoothed, editor.step = False, 7
    again = pw.Editor(path)
    assert (again.steps, again.step, again.smoothed) == (30, 7, False)
    assert again.evidence == {"Make": ("no", None), "Noise": tuple(rows["Noise"])}
    scope = {}
    exec(ask(editor, "python_code"), scope)
    assert scope["model"].filter(scope["evidence"]).at(1) == again.posteriors.at(1)
    data = json.loads(path.read_text("utf-8"))
    data["time"]["findings"]["Noise"][0] = "loud"
    with pytest.raises(pw.FormatError, match="loud"):
        read_bytes(json.dumps(data).encode(), path.name)
    with pytest.warns(UserWarning, match="leaves out the evidence"):
        editor.save(tmp_path / "a.xdsl")
    assert pw.Editor(tmp_path / "a.xdsl").steps == 30


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("Umbrella\r\nyes\r\nyes\r\n\r\nno\r\n", ""),
        ("Umbrella\tRain\nyes\t\nyes\t\n\t\nno\t\n", ""),
        ("day,Umbrella\n14,no\n11,yes\n12,yes", "day"),
    ],
)
def test_pasted_cells_keep_their_gaps(text, time):
    editor = pw.Editor(pw.examples.umbrella())
    ask(editor, "paste_rows", text=text, time=time)
    assert editor.evidence == {"Umbrella": tuple(ROWS["Umbrella"])}


@pytest.mark.parametrize(
    ("times", "labels"),
    [
        (["4", "3", "6"], ["3", "7"]),
        (["2024-02-28", "2024-02-27", "2024-03-01"], ["2024-02-27", "2024-03-02"]),
        (["2024-12", "2024-11", "2025-02"], ["2024-11", "2025-03"]),
        (["2024-01-08", "2024-01-01", "2024-01-22"], ["2024-01-01", "2024-01-29"]),
        (["2024-07-01", "2024-04-01", "2025-01-01"], ["2024Q2", "2025Q2"]),
        (
            [f"2024-01-01T{hour}:00:00" for hour in (11, 10, 13)],
            ["2024-01-01 10:00:00", "2024-01-01 14:00:00"],
        ),
    ],
)
def test_a_step_column_keeps_its_labels(times, labels, tmp_path):
    rows = map(",".join, zip(["<when>", *times], ["Umbrella", "yes", "yes", "no"], strict=True))
    (table := tmp_path / "log.csv").write_text("\n".join(rows), "utf-8")
    editor = pw.Editor(pw.examples.umbrella(), file=tmp_path / "a.pgm.json")
    ask(editor, "open_rows", filename=table.name, data=table.read_bytes(), time="<when>")
    ask(editor, "rename_state", name="Rain", state="yes", new="wet")
    expected = editor.model.posterior(table, time="<when>").to_pandas()
    for each in editor, pw.Editor(tmp_path / "a.pgm.json"):
        column, shown = each._timeline["labels"]
        assert (column, shown[0], shown[4]) == ("<when>", *labels)
        found = each.posteriors.to_pandas()[:4]
        assert found.index.equals(expected.index)
        assert found.to_numpy() == pytest.approx(expected.to_numpy())
    for editor.unrolled in False, True:
        svg = ask(editor, "export", format="svg")["data"].decode()
        assert f"Step 0 is &lt;when&gt; = {labels[0]}." in " ".join(
            re.findall(">([^<]+)</text>", svg)
        )
    editor.evidence = ROWS
    assert editor._timeline["labels"] is None
    editor.undo()
    assert editor._timeline["labels"][1][0] == labels[0]


@pytest.mark.parametrize(
    ("operation", "arguments", "words"),
    [
        ("edit_table", {"rows": [0], "values": [[0.9, 0.1]]}, "rule of A[0] became a plain table"),
        ("remove_state", {"name": "B", "state": "yes"}, "rule of A[0] became a plain table"),
        ("delete", {"names": [], "edges": [["B", "A"]]}, "A[0] was averaged over B"),
        ("delete", {"names": ["B"], "edges": []}, "A[0] was averaged over B"),
        ("delete", {"names": ["A"], "edges": []}, "equation of A was deleted"),
    ],
)
def test_what_a_start_table_loses_is_said(operation, arguments, words):
    editor = pw.Editor(pw.DynamicNet("A[t-1] -> A; B -> A", start={"A": pw.Equation("B == 'yes'")}))
    sheet = ask(editor, "sheet", scope=["0", "A"])
    assert "becomes a plain table" in sheet["hint"]
    if operation == "edit_table":
        arguments = arguments | {"scope": sheet["scope"], "key": sheet["key"]}
    ask(editor, operation, **arguments)
    assert words in said(editor)


def test_smoothed_says_what_the_numbers_are_while_unrolled():
    editor = pw.Editor(model := pw.examples.umbrella(), evidence=ROWS, steps=4)
    editor.smoothed, editor.unrolled = False, True
    assert editor.smoothed
    assert b"given all the findings" in ask(editor, "export", format="svg")["data"]
    editor.smoothed = False
    assert not editor.unrolled
    assert editor.posteriors.flat == pytest.approx(model.filter(ROWS).flat)


@pytest.mark.parametrize(
    ("source", "kept"), [("Wear[2]", "Wear[2]"), ("Wear[3]", None), ("Make", "Make")]
)
def test_fewer_steps_keep_a_source_that_is_still_there(source, kept):
    editor = pw.Editor(pump(), source=source)
    editor.step, editor.steps = 8, 3
    assert editor.source == kept


def test_a_scenario_holds_no_steps_and_says_what_it_retracts():
    editor = pw.Editor(pump(), evidence={"Noise": ["yes"] * 5})
    with pytest.raises(pw.PGMError, match="cannot hold the findings on Wear"):
        editor.scenarios = {"Worn": {"Wear": "high"}}
    editor.scenarios = {"Ours": {"Make": "yes"}}
    ask(editor, "apply_scenario", name="Ours")
    assert "5 findings on Noise" in said(editor)


def test_the_length_of_a_step_survives_python_and_genie(tmp_path):
    model = pw.examples.umbrella().with_notes(step_length="day").renamed("Rain", "雨 量")
    exec(pw.to_python(model, {"Umbrella": ["yes"] * 10_001}), scope := {})
    assert len(scope["evidence"]["Umbrella"]) == 10_001
    with pytest.warns(UserWarning, match="雨 量"):
        pw.save(model, tmp_path / "a.xdsl", rename=True)
    weekly = {"when": ["2024-01-01", "2024-01-08"], "Umbrella": ["yes", "no"]}
    for again in scope["model"], pw.load(tmp_path / "a.xdsl"):
        assert len(again.filter(weekly, time="when").index) == 8
        assert not again.notes.comments


def test_a_cell_with_few_steps_reopens_saved_findings_past_them(tmp_path):
    def run_cell():
        return pw.Editor(pw.examples.umbrella(), steps=5, file=tmp_path / "a.pgm.json")

    editor = run_cell()
    editor.evidence = {"Umbrella": ["yes"] * 20}
    assert run_cell().evidence == {"Umbrella": ("yes",) * 20}


def test_a_pasted_gap_is_no_state_and_a_comma_may_be_part_of_one():
    editor = pw.Editor(pw.DynamicNet("R[t-1] -> R", states={"R": ["NA", "(1, 2]"]}))
    ask(editor, "paste_rows", text="R\n(1, 2]\n\nNA")
    assert editor.evidence == {"R": ("(1, 2]", None, "NA")}


def test_a_learned_network_opens_and_a_shared_sampler_says_why_it_has_no_numbers():
    learned = pw.learn_structure(pw.examples.umbrella().sample(200, seed=1), lags=1)
    editor = pw.Editor(learned, evidence=ROWS)
    assert editor.model == learned.model
    explorer = pw.GibbsExplorer(editor)
    for editor.unrolled in False, True:
        with pytest.raises(pw.PGMError, match="unroll"):
            explorer.sweep()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"evidence": {"Umbrella": "yes"}}, "a list with one for each step"),
        ({"evidence": {"Umbrella": ["yes"] * 10_001}}, "up to 10,000 steps"),
        ({"evidence": ROWS, "steps": 2}, "cover 4 steps"),
        ({"steps": 0}, "number of steps"),
        ({"actions": {"Rain": "yes"}}, "no actions"),
        ({"source": "Rain[10]"}, "no step 10"),
        ({"source": "Snow[1]"}, "Snow"),
        ({"data": {"Rain": ["yes", "no"]}}, "pw.fit"),
    ],
)
def test_what_cannot_be_shown_is_refused_with_its_cause(settings, cause):
    with pytest.raises(pw.PGMError, match=cause):
        pw.Editor(pw.examples.umbrella(), **settings)


def test_questions_without_arguments_answer_or_refuse():
    editor = pw.Editor(pump(), evidence={"Noise": ["yes"]}, steps=3)
    simple = [name for name in QUESTIONS if QUESTIONS[name].__code__.co_argcount == 1]
    for editor.unrolled in False, True:
        answered = []
        for name in simple:
            try:
                answered.append((name, ask(editor, name)))
            except pw.PGMError:
                continue
        assert ("formula" in dict(answered)) == editor.unrolled


def test_pictures_have_bands_lags_and_the_chosen_step(tmp_path):
    editor = pw.Editor(pw.examples.umbrella(), evidence=ROWS, steps=1000)
    editor.smoothed, editor.step = False, 1
    svg = ask(editor, "export", format="svg")["data"].decode()
    for words in "88.3%", "t−1", "for step 1.", "from step 4":
        assert words in svg
    assert len(svg) < 30_000
    assert rb"t$-$1" in ask(editor, "export", format="tikz")["data"]
    assert editor.draw_preview()[0].startswith(b"\x89PNG")
    pw.save_picture(editor.model, tmp_path / "a.svg", ROWS)
    assert "given all steps" in (tmp_path / "a.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("rows", "step", "names"),
    [
        ({"Wear": ["no"], "Noise": ["yes"], "Make": ["no"]}, 0, ("Wear",)),
        ({"Wear": [None, "yes"], "Noise": [None, "no"]}, 1, ("Wear", "Noise")),
        (
            {"Wear": [None, "no", "yes"], "Noise": [None, pw.Likelihood([1, 2]), "yes"]},
            2,
            ("Wear",),
        ),
    ],
)
def test_only_findings_that_conflict_are_blamed(rows, step, names):
    model = pw.DynamicNet(
        "Make; Wear[t-1] -> Wear -> Noise",
        static=["Make"],
        cpts={"Wear": [[0.5, 0.5], [0, 1]], "Noise": [[1, 0], [0.5, 0.5]]},
        start={"Wear": [1, 0]},
    )
    editor = pw.Editor(model, evidence=rows)
    with pytest.raises(pw.ImpossibleEvidence) as tracked:
        list(model.tracker().follow(rows))
    for error in editor.problem, tracked.value:
        assert (set(error.variables), error.fields["step"]) == (set(names), step)
        assert ("steps before" in str(error)) == (step > 0)


def test_the_unit_of_pasted_dates_is_said_and_can_be_chosen():
    editor, text = pw.Editor(pw.examples.umbrella()), "m,Rain\n2024-01,no\n2024-04,no\n2024-07,no"
    ask(editor, "paste_rows", text=text, time="m")
    assert "A step is one quarter. The spacing" in said(editor)
    ask(editor, "paste_rows", text=text, time="m", unit="month")
    assert said(editor).endswith("A step is one month.")
    assert editor.evidence == {"Rain": ("no", None, None, "no", None, None, "no")}
    assert editor.model.notes.step_length == editor._timeline["stepLength"] == "month"
    ask(editor, "paste_rows", text=text, time="m")
    assert len(editor.evidence["Rain"]) == 7
    ask(editor, "paste_rows", text=text, time="m", unit="")
    assert len(editor.evidence["Rain"]) == 3
    with pytest.raises(pw.PGMError, match="fortnight"):
        ask(editor, "paste_rows", text="Rain\nno", unit="fortnight")


@pytest.mark.parametrize(
    ("times", "reading", "advice"),
    [
        (["2024-01", "2024-03", "2024-06"], {"time": "m"}, "Choose the length"),
        (["2024-01", "2024-03"], {"time": "m", "unit": "year"}, "another length"),
        (["2024-01"], {"time": "m"}, "single date"),
        (["01/07/2021", "01/08/2021"], {"time": "m"}, "year first"),
        (["1", ""], {"time": "m"}, "whole number"),
        (["1", "2"], {}, "name it under"),
    ],
)
def test_a_refused_table_gets_advice_for_the_page(times, reading, advice):
    editor = pw.Editor(pw.examples.umbrella())
    with pytest.raises(pw.PGMError, match=advice) as refused:
        ask(editor, "paste_rows", text="m,Rain\n" + ",no\n".join([*times, ""]), **reading)
    assert not re.search(r"pandas|to_period|time=", str(refused.value))
    assert not editor.model.notes.step_length


@pytest.mark.parametrize("states", [2, 8, 24, 30])
def test_a_step_is_one_column_of_the_unrolled_graph(states):
    model = pw.DynamicNet(
        "Make -> A; Site -> Make; A[t-1] -> A -> B",
        static=["Make", "Site"],
        states={name: [f"s{n}" for n in range(states)] for name in ("A", "Make")},
    ).with_notes(positions={"Site": (0, 0), "Make": (300, 0), "A": (600, 0), "B": (900, 0)})
    editor = pw.Editor(model, steps=6)
    editor.unrolled = True
    shown = editor.workspace.answers.unrolled.model
    corners = np.array([shown.notes.positions[name] for name in shown.variables])
    boxes = np.hstack([corners, corners + card_sizes(shown)])
    assert np.ptp(boxes[:, ::2]) < 1300
    assert not any(overlap(*pair) for pair in combinations(boxes, 2))


def test_the_caption_of_a_long_strip_stays_near_the_size_of_its_names():
    editor = pw.Editor(pw.examples.umbrella(), steps=20, source="Rain[0]")
    svg = ask(editor, "export", format="svg")["data"].decode()
    assert max(map(float, re.findall(r'font-size="([\d.]+)', svg))) < 16
