"""The reader's advice works when it is followed, and what it keeps or matches is reported."""

import re
from ast import literal_eval

import numpy as np
import pandas as pd
import pytest

import pgm_widgets as pw

MODEL = pw.BayesNet("A -> B -> C", cpts={"B": [[0.9, 0.1], [0.2, 0.8]]})
MESSY = {
    "A": ["yes", "no", "-", "no"],
    "B": ["yes", "?", "no", "."],
    "C": ["NA", "no", "no", "yes"],
}
NUMERIC = pw.BayesNet("A; N", cpts={"N": pw.Equation("Normal(0, 9)")})


def advised(call, *arguments):
    with pytest.raises(pw.PGMError) as refusal:
        call(*arguments)
    return literal_eval(re.search(r"gaps=(\[.*?\]|\{.*?\})\)", str(refusal.value))[1])


@pytest.mark.parametrize(
    "call",
    [
        pw.read_table,
        MODEL.log_likelihood_all,
        lambda table: pw.fit(MODEL, table),
        lambda table: MODEL.log_likelihood_all(pw.read_table(table, gaps=["-"])),
        lambda table: pw.estimate_effect("A -> B", table, "A", "B"),
        lambda table: pw.independence_test(table, "A", "B"),
    ],
)
def test_every_call_advises_the_whole_list_of_gaps(call):
    assert advised(call, MESSY) == ["-", ".", "?", "NA"]


@pytest.mark.parametrize("odd", ["-999", "<5"])
def test_advice_on_a_numeric_column_keeps_the_other_columns_gaps(odd):
    table = {"A": ["NA"] + ["yes"] * 21, "N": [*map(str, range(0, 40, 2)), "?", odd]}
    for call in (pw.read_table, NUMERIC.log_likelihood_all):
        assert pw.read_table(table, gaps=advised(call, table)).gaps == (1, 2)


def test_advice_goes_by_column_where_a_gap_is_real_elsewhere():
    table = {"Test": ["+", "-", "?"], "Area": ["NA", "EU", "EU"], "Pain": ["-", "NA", "bad"]}
    assert pw.read_table(table, gaps=advised(pw.read_table, table)).gaps == (1, 0, 2)
    model = pw.BayesNet("A; B", states={"B": ["-", "x"]})
    table = {"A": ["yes", "-"], "B": ["-", "x"]}
    assert advised(model.log_likelihood_all, table) == {"A": ["-"]}


def test_a_usual_gap_that_stays_a_state_is_reported():
    data, note = pw.read_table(MESSY, gaps=["-"]), "'NA' read as a state, not as a gap"
    categories = pw.read_table(pd.DataFrame({"C": MESSY["C"]}, dtype="category"))
    effect = pw.estimate_effect("A -> c", data, "A", "c", incomplete="drop", resamples=50)
    many = pw.read_table({name: cells * 6 for name, cells in MESSY.items()}, gaps=["-"])
    for result in (data, categories, effect, pw.cross_validate("A -> C -> B", many, "A", folds=2)):
        assert note in repr(result)


def test_text_in_a_numeric_column_is_called_no_number():
    with pytest.raises(pw.PGMError, match="'<5', which is not a number"):
        NUMERIC.log_likelihood_all({"A": ["yes", "no"], "N": ["3", "<5"]})


def test_forgiven_values_are_all_named_and_counted_at_the_users_line():
    table = {"A": ["yes"] * 5 + ["-", "unknown", "-"]}
    with pytest.warns(UserWarning, match="3 cells .* '-' and 'unknown'") as caught:
        MODEL.predict(table, "B", unseen="gap")
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize("states", [("yes", "no"), ("No", "Yes"), ("否", "是")])
def test_truth_values_match_yes_and_no_by_meaning(states):
    true = states[0] == "yes"
    rows = [[0.9, 0.1], [0.2, 0.8]]
    model = pw.BayesNet("A -> B", states={"A": states}, cpts={"B": rows if true else rows[::-1]})
    found = model.predict(pd.DataFrame({"A": [True, False]}), "B")
    np.testing.assert_allclose(found.to_numpy()[:, :2].astype(float), rows)
    assert model.query("B", {"A": True})["yes"] == pytest.approx(0.9)
    assert model.query("B", {"A": np.False_})["yes"] == pytest.approx(0.2)


def test_what_could_be_a_position_is_not_a_truth_value():
    with pytest.raises(pw.PGMError, match=re.escape(".map({1: 'yes', 0: 'no'})")):
        MODEL.predict({"A": [0, 1]}, "B")
    with pytest.raises(pw.PGMError, match="no state True"):
        pw.BayesNet("A", states={"A": ["low", "high"]}).log_evidence({"A": True})
    data = pw.read_table({"A": ["no", "yes"]}, states={"A": [True, False]})
    assert data.codes.tolist() == [[1, 0]]


def test_serial_numbers_are_left_out_and_prices_are_not():
    random = np.random.default_rng(0)
    names = ["MRN", "住院号", "Record no.", "Price"]
    table = {name: random.choice(900_000, 300, replace=False) + 100_000 for name in names}
    table["Patient"] = random.choice(2000, 300, replace=False) + 100_000
    assert pw.read_table(table).variables == ("Price",)
