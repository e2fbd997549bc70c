"""Tables of cases: each row's answer is the answer to that row's own question."""

import math

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest

import pgm_widgets as pw
from pgm_widgets.learning.cases import jobs
from tests.models.undirected import random_chain_graph, random_markov_net
from tests.support import random_bayes_net

SPRINKLER = pw.examples.sprinkler()


def with_gaps(model, rows, share=0.35):
    cases = model.sample(rows, seed=1)
    cases.index = [f"case {at // 2}" for at in range(rows)]
    return cases.mask(np.random.default_rng(2).random(cases.shape) < share)


def gaussian():
    cpts = {
        "Season": [0.3, 0.7],
        "Load": pw.Equation("Normal(60, 14) if Season == 'yes' else Normal(40, 10)"),
        "Strain": pw.Equation("Normal(2 * Load + 1, 5)"),
        "Rain": [[0.8, 0.2], [0.1, 0.9]],
    }
    return pw.BayesNet("Rain <- Season -> Load -> Strain", cpts=cpts)


def wide():
    causes = [f"C{at}" for at in range(24)]
    cpts = dict.fromkeys(causes, (0.1, 0.9)) | {"Alarm": pw.NoisyOr(0.6, leak=0.05, off="no")}
    return pw.BayesNet([(cause, "Alarm") for cause in causes], cpts=cpts)


MODELS = {
    "bayes": lambda: random_bayes_net(np.random.default_rng(3)),
    "markov": lambda: random_markov_net(np.random.default_rng(3))[0],
    "chain": lambda: random_chain_graph(np.random.default_rng(3))[0],
    "wide": wide,
    "gaussian": gaussian,
}


def asked(model, target, row):
    answer = model.query(target, row)
    return [answer.mean(), answer.std()] if model.domain[target].is_numeric else answer.values


@pytest.mark.parametrize("kind", MODELS)
def test_rows_agree_with_single_questions(kind):
    model = MODELS[kind]()
    cases = with_gaps(model, 16).iloc[:, ::-1]
    rows = [row for _, row in cases.iterrows()]
    for targets in [[name] for name in model.variables[:4]] + [[*model.variables[1:3]]]:
        found = model.predict(cases, targets)
        assert found.index.equals(cases.index)
        for name in targets:
            expected = [asked(model, name, row.drop(targets)) for row in rows]
            assert found[name].to_numpy() == pytest.approx(np.array(expected), abs=1e-9)
    logs = model.log_likelihood_all(cases)
    assert logs.tolist() == pytest.approx([model.log_evidence(row) for row in rows])


def test_numbers_that_need_bins():
    cpts = {"Load": pw.Equation("Gumbel(40, 10)"), "Fail": pw.Equation("Normal(Load, 5) > 60")}
    model = pw.BayesNet("Load -> Fail", cpts=cpts)
    cases = pd.DataFrame({"Load": [60.0, None], "Fail": [None, "yes"]})
    loads = model.predict(cases, "Load")
    assert loads["mean"][0] == pytest.approx(40 + 10 * np.euler_gamma, rel=1e-3)
    assert loads.loc[1].tolist() == pytest.approx(asked(model, "Load", {"Fail": "yes"}))
    assert loads.attrs["error"] > 0
    assert model.predict(cases, "Fail")["yes"][0] == pytest.approx(0.5)


@pytest.mark.parametrize("kind", ["bayes", "markov", "chain", "wide"])
def test_gaps_get_their_most_probable_combination(kind):
    model = MODELS[kind]()
    cases = with_gaps(model, 12).drop(columns=model.variables[1])
    filled = model.impute(cases)
    assert filled.dtypes.equals(cases.dtypes)
    assert filled.where(cases.notna()).equals(cases)
    for (_, row), (_, whole) in zip(cases.iterrows(), filled.iterrows(), strict=True):
        best = model.most_probable(list(row.index[row.isna()]), row)
        gain = model.log_evidence(whole) - model.log_evidence(row)
        assert gain == pytest.approx(best.log_probability, abs=1e-9)


def test_filled_cells_agree_with_each_other():
    """One by one, each would be 'a', which together is impossible."""
    joint = np.array([[0, 0.2, 0.19], [0.3, 0, 0], [0.29, 0, 0.02]])
    model = pw.MarkovNet({("A", "B"): joint}, {"A": list("abc"), "B": list("abc")})
    assert model.impute({"A": [None], "B": [None]}).loc[0].tolist() == ["b", "a"]
    cpts = {"Side": pw.Equation("Uniform(0, 4)"), "Area": pw.Equation("Side * Side")}
    side, area = pw.BayesNet("Side -> Area", cpts=cpts).impute({"Side": None, "Area": None}).loc[0]
    assert (side, area) == pytest.approx((2, side**2), rel=1e-3)


def test_filled_cells_keep_their_column_s_kind(tmp_path):
    rows = pd.DataFrame({"Age": np.arange(60) * 1.01, "Old": [0] * 40 + [1] * 20})
    model = pw.fit("Age -> Old", rows).model
    cases = pd.DataFrame(
        {"Age": [50.0, 57.0, 44.0, None, 3.0], "Old": [1, 1, 1, 1, None], "Note": list("vwxyz")}
    )
    cases.to_csv(tmp_path / "cases.csv", index=False)
    expected = cases.fillna({"Age": 41.0, "Old": 0})  # The first whole age above the cut at 40.
    for source in (cases, tmp_path / "cases.csv", pl.from_pandas(cases)):
        pd.testing.assert_frame_equal(model.impute(source), expected, check_dtype=False)
    assert cases.isna().sum().sum() == 2
    alone = model.impute({"Age": [math.nan], "Old": [1]})
    assert model.domain["Age"].index(alone["Age"][0]) == 2
    words = SPRINKLER.impute({"Rain": ["Yes", "?"], "Wet": ["yes", "yes"]})
    assert words["Rain"].tolist() == ["Yes", "Yes"]
    pair = pw.BayesNet("A -> B", {"A": [1, 2], "B": [True, False]}, {"B": np.eye(2)})
    listed = pd.DataFrame({"A": [1, None, 2], "B": [True, False, None]}, dtype=object)
    filled = pair.impute(listed.astype("category"))
    assert filled.to_dict("list") == {"A": [1, 2, 2], "B": [True, False, False]}
    strain = gaussian().impute({"Load": [10], "Strain": [None]})["Strain"]
    assert strain.tolist() == pytest.approx([21])


def test_a_typing_error_is_not_copied_into_other_rows():
    rows = pd.DataFrame({"Age": np.arange(60.0), "Old": [0] * 40 + [1] * 20})
    model = pw.fit("Age -> Old", pw.read_table(rows, bins={"Age": [20, 39]})).model

    def filled(*others):
        cases = pd.DataFrame({"Age": [None, *others], "Old": 1})
        return model.impute(cases, unseen="gap")["Age"][0]

    assert filled(650) == filled(650, 700, 45) == filled(45) == 40
    assert filled(650.5) == filled(45.5) == filled() == pytest.approx(39)
    assert filled(*range(40, 61)) == filled(*range(40, 60), 650) == 50
    years = model.impute(pd.DataFrame({"Age": pd.array([None, 650]), "Old": 1}))["Age"]
    assert (years.dtype, years.tolist()) == ("Int64", [40, 650])
    with pytest.warns(UserWarning, match="6o"):
        assert filled(*range(40, 61), "6o") == 50


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize("states", [[True, False], ["True", "False"], ["yes", "no"]])
def test_a_file_keeps_its_whole_numbers_and_truth_values(tmp_path, suffix, states):
    model = pw.BayesNet("Stage -> Ill", {"Stage": [1, 2], "Ill": states}, {"Ill": np.eye(2)})
    columns = {"Stage": [1, None, 2], "Ill": [True, True, None], "id": [7, None, 9]}
    cases, path = pd.DataFrame(columns, dtype=object), tmp_path / f"cases.{suffix}"
    (cases.to_csv if suffix == "csv" else cases.to_excel)(path, index=False)
    expected = {"Stage": [1, 1, 2], "Ill": [True, True, False], "id": pd.array([7, None, 9])}
    pd.testing.assert_frame_equal(model.impute(path), pd.DataFrame(expected))


def test_a_fraction_can_fill_a_file_s_whole_numbers(tmp_path):
    (path := tmp_path / "cases.csv").write_text("Load,Strain\n10.25,\n10,20\n")
    strain = gaussian().impute(path)["Strain"]
    assert (strain.dtype, strain.tolist()) == (float, pytest.approx([21.5, 20]))


def test_surprising_rows_say_which_case_they_are(tmp_path):
    columns = {"Patient ID": ["007", "008", "009"], "Rain": "yes", "Wet": ["yes", "no", "yes"]}
    cases = pd.DataFrame(columns, [5, 5, 6])
    cases.to_csv(tmp_path / "cases.csv", index=False)
    for source, names in [
        (cases, {"row": 2, "index": 5}),
        (cases.set_axis(list("abc")), {"index": "b"}),
        (tmp_path / "cases.csv", {"line": 3}),
        (columns, {"row": 2}),
    ]:
        shown = pw.surprising_rows(SPRINKLER, source, 1).to_pandas()
        assert shown.iloc[0, :-2].to_dict() == names | {"Patient ID": "008"}


@pytest.mark.parametrize("model", [SPRINKLER, gaussian()], ids=["states", "numbers"])
def test_a_row_that_predict_takes_can_be_evidence(model):
    clean = model.sample(1, seed=0).iloc[0]
    blank = "Load" if "Load" in model else "Cloudy"
    cells = {f"{name.lower()} ": f" {cell}".upper() for name, cell in clean.drop(blank).items()}
    row = pd.Series({"Patient ID": "007", blank: " ", **cells})
    for ask in (lambda given: model.query("Rain", given), model.log_evidence):
        with pytest.raises(pw.PGMError, match=r"model.read_case\(row\)"):
            ask(row)
    given = model.read_case(row, without="Rain")
    assert given == model.read_case(row.drop("rain ")) == clean.drop([blank, "Rain"]).to_dict()
    assert model.query("Rain", given).values == pytest.approx(model.predict(row, "Rain").iloc[0])
    assert model.read_case(row.rename(str.upper), without="Rain") == given
    with pytest.raises(pw.PGMError, match="Rename the column"):
        model.read_case(row.rename({"rain ": "Rian"}))
    with pytest.raises(pw.PGMError, match="one row"):
        model.read_case(model.sample(2, seed=0))


def test_an_impossible_row_is_named_or_left_as_a_gap():
    cases = pd.DataFrame({"Rain": ["yes", "no"], "Sprinkler": "no", "Wet": "yes"}, ["ann", "bob"])
    cases["Cloudy"] = None
    for call in (SPRINKLER.impute, SPRINKLER.log_likelihood_all):
        with pytest.raises(pw.ImpossibleEvidence, match=r"Row 2 \(index 'bob'\)"):
            call(cases)
    with pytest.raises(pw.ImpossibleEvidence, match="Wet = yes") as error:
        SPRINKLER.predict(cases, "Cloudy")
    assert error.value.fields["rows"] == [2]
    found = SPRINKLER.predict(cases, "Cloudy", impossible="gap")
    assert found.isna().to_numpy().tolist() == [[False, False], [True, True]]
    assert SPRINKLER.impute(cases, impossible="gap")["Cloudy"].isna().tolist() == [False, True]
    assert SPRINKLER.log_likelihood_all(cases, impossible="gap")["bob"] == -math.inf
    worst = pw.surprising_rows(SPRINKLER, cases)[0]
    assert (worst.label, {cell.variable for cell in worst.cells}) == ("bob", {*cases} - {"Cloudy"})


def test_columns_go_by_name():
    wet = SPRINKLER.query("Rain", {"Wet": "yes"})["yes"]
    for cases in (
        {"Wet": "yes"},
        pd.Series({"Wet": "yes", "Cloudy": None}),
        {" wet": ["YES"] * 3, "id": [7, 8, 9], "Rain": ["never read"] * 3},
        [{"Wet": "yes"}],
        pd.Series(["yes", "no"], name="Wet"),
        pw.read_table({"Wet": ["yes", "no"]}),
    ):
        assert SPRINKLER.predict(cases, "Rain")["yes"].iloc[0] == pytest.approx(wet)
    with pytest.raises(pw.PGMError, match=r"no column 'Sprinkler', but have 'Sprinkelr'"):
        SPRINKLER.predict({"Wet": ["yes"], "Sprinkelr": ["no"]}, "Rain")
    with pytest.raises(pw.PGMError, match="no column 'Load'"):
        gaussian().predict({"Laod": range(20), "Rain": ["no"] * 20}, "Season")
    with pytest.raises(pw.PGMError, match="reset_index"):
        SPRINKLER.predict(SPRINKLER.sample(3, seed=0).set_index("Wet"), "Rain")
    with pytest.raises(pw.PGMError, match="none of the model's variables"):
        SPRINKLER.predict(pd.DataFrame({"id": [1, 2, 3]}), "Rain")
    with pytest.raises(pw.PGMError):
        SPRINKLER.predict(np.array([["yes"] * 4]), "Rain")


def test_unknown_labels_are_refused_or_summed_out():
    cases = {"Wet": ["yes", "damp"]}
    with pytest.raises(pw.PGMError, match=r"Row 2 .* 'damp'.*unseen='gap'"):
        SPRINKLER.predict(cases, "Rain")
    with pytest.warns(UserWarning, match="damp"):
        assert SPRINKLER.predict(cases, "Rain", unseen="gap")["yes"][1] == 0.5
    with pytest.raises(pw.PGMError, match="impossible="):
        SPRINKLER.predict({"Wet": ["no"]}, "Rain", impossible="skip")


def test_other_kinds_of_network_say_why_not():
    deciding = pw.DecisionNet(
        "Act -> Gain <- Luck", decisions=["Act"], utilities={"Gain": np.eye(2)}
    )
    with pytest.raises(pw.PGMError, match="policies"):
        deciding.predict({"Luck": ["yes"]}, "Act")
    with pytest.raises(pw.PGMError, match="rows are steps"):
        pw.DynamicNet("Rain[t-1] -> Rain").impute({"Rain": ["yes"]})


def test_parts_and_workers_change_nothing(monkeypatch):
    cases = with_gaps(SPRINKLER, 200)
    whole = SPRINKLER.predict(cases, "Rain"), SPRINKLER.impute(cases)
    monkeypatch.setattr(jobs, "BATCH_CELLS", 1)
    with joblib.parallel_config("threading", n_jobs=2):
        pd.testing.assert_frame_equal(SPRINKLER.predict(cases, "Rain"), whole[0])
        pd.testing.assert_frame_equal(SPRINKLER.impute(cases), whole[1])


@pytest.mark.parametrize(
    ("kind", "cell", "value"), [("gaussian", "Strain", 400.0), ("chain", "B", "no")]
)
def test_a_planted_error_is_found_with_its_cell(kind, cell, value):
    copy = [[0.999, 0.001], [0.001, 0.999]]
    model = pw.BayesNet("A -> B -> C; D", cpts={"B": copy, "C": copy})
    model = gaussian() if kind == "gaussian" else model
    cases = model.sample(40, None if kind == "gaussian" else {"B": "yes"}, seed=0)
    cases.loc[17, cell] = value
    worst = pw.surprising_rows(model, cases, 3)
    assert (len(worst), worst[0].label, worst[0].cells[0].variable) == (3, 17, cell)
    answer = model.query(cell, cases.loc[17].drop(cell))
    expected = 2 * answer.sf(value) if kind == "gaussian" else answer[value]
    assert worst[0].cells[0].probability == pytest.approx(expected, rel=1e-9, abs=0)
    assert f"{cell} = " in repr(worst)


def test_a_row_with_gaps_is_evidence_everywhere():
    row = pd.DataFrame({"Wet": ["yes"], "Cloudy": [math.nan], "Sprinkler": [pd.NA]}).iloc[0]
    plain = {"Wet": "yes"}
    for ask in (
        lambda given: SPRINKLER.query("Rain", given=given),
        SPRINKLER.marginals,
        SPRINKLER.log_evidence,
        lambda given: SPRINKLER.most_probable(given=given),
        lambda given: SPRINKLER.sample(5, given, seed=0),
        lambda given: SPRINKLER.separated("Rain", "Sprinkler", given),
        lambda given: SPRINKLER.likelihood_weighting(given, seed=0),
        lambda given: pw.finding_impacts(SPRINKLER, "Rain", given=given),
    ):
        assert repr(ask(row)) == repr(ask(plain))
