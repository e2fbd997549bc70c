"""What a table's values become: gaps, numbers, bins and states."""

import re
from ast import literal_eval

import numpy as np
import pandas as pd
import pytest

import pgm_widgets as pw
from pgm_widgets.core.variable import Variable
from pgm_widgets.data.columns import UnknownValue
from pgm_widgets.data.sources import Upload

AGES = list(range(18, 78, 2))


def as_file(table, **form):
    return Upload("table.csv", pd.DataFrame(table).to_csv(index=False, **form).encode())


def advice(refusal):
    """The two values of gaps= that a refusal offers: for a gap, and for a real value."""
    return map(literal_eval, re.findall(r"gaps=(\[.*?\])", str(refusal.value)))


@pytest.mark.parametrize("mark", [".", "-", "na", "缺失", "Missing", "N/a", "*", ".a", "(跳过)"])
@pytest.mark.parametrize("form", [dict, as_file])
def test_a_word_that_may_be_a_gap_is_refused_with_advice_that_works(mark, form):
    table = form({"Pain": ["low", "high", mark, "low"], "Arm": ["a", "?", "b", "b"]})
    with pytest.raises(pw.PGMError, match="column 'Pain'") as refusal:
        pw.fit("Arm -> Pain", table)
    as_gap, as_state = (pw.read_table(table, gaps=gaps) for gaps in advice(refusal))
    assert (as_gap.gaps, as_state.gaps) == ((1, 1), (0, 1))
    assert mark in as_state.states("Pain")
    assert pw.read_table(table, gaps={"Pain": [mark]}).gaps == (1, 1)


@pytest.mark.parametrize(
    ("numbers", "code"),
    [(AGES, -999), (AGES, 999), (AGES, -1), ([1, 2, 3, 4, 5], 99), ([0, 1, 2], -9)],
)
@pytest.mark.parametrize("form", [dict, lambda table: as_file(table, float_format="%.1f")])
def test_a_number_that_may_be_a_gap(numbers, code, form):
    table = form({"X": np.array([*numbers, code, code], float)})
    with pytest.raises(pw.PGMError, match=f"holds '{code}") as refusal:
        pw.read_table(table)
    as_gap, as_number = (pw.read_table(table, gaps=gaps) for gaps in advice(refusal))
    assert (as_gap.gaps, as_number.gaps) == ((2,), (0,))
    assert as_gap.domain["X"] == pw.read_table({"X": numbers}).domain["X"]
    assert pw.read_table(table, gaps=[code]).gaps == (2,)


@pytest.mark.parametrize(
    ("numbers", "codes"),
    [([1, 2, 3, 4, 5], [98, 99]), (AGES, [998, 999]), ([1, 2, 3], [-2, -3]), (AGES, [-99, 999])],
)
def test_two_codes_do_not_hide_each_other(numbers, codes):
    with pytest.raises(pw.PGMError) as refusal:
        pw.read_table({"X": numbers + codes})
    assert set(next(advice(refusal))) == set(map(str, codes))


COUNTED = {"Smoke": list("yynn"), "Cancer": list("ynyn")}


@pytest.mark.parametrize("name", ["Freq", "人数", "Anzahl"])
@pytest.mark.parametrize("form", [dict, as_file])
def test_a_forgotten_column_of_counts_is_refused(name, form):
    table = form(COUNTED | {name: [30, 70, 5, 395]})
    for model in ("Smoke -> Cancer", pw.BayesNet("Smoke", {"Smoke": ["y", "n"]})):
        with pytest.raises(pw.PGMError, match=f"weights='{name}'"):
            pw.fit(model, table)
    with pytest.raises(pw.PGMError, match=f"weights='{name}'"):
        pw.fit("Smoke -> Cancer", pw.read_table(table))
    for weights, expected in [(name, 0.3), ([1] * 4, 0.5)]:
        fitted = pw.fit("Smoke -> Cancer", table, weights=weights)
        assert fitted.model.cpt("Cancer")["y", "y"] == pytest.approx(expected)


def test_counts_that_leave_out_a_combination():
    counts = pd.DataFrame({"A": list("xxyx"), "B": list("uvuu")}).value_counts()
    with pytest.raises(pw.PGMError, match="weights='count'"):
        pw.learn_structure(counts.reset_index())
    with pytest.raises(pw.PGMError, match=r"index \(A and B\).*reset_index"):
        pw.read_table(counts.to_frame(), weights="count")


def test_numbers_that_count_nothing():
    experiment = COUNTED | {"Score": [3, 7, 5, 3]}
    assert pw.fit("Smoke -> Score", experiment).model.cpt("Score")["y", "7"] == 0.5
    for extra in ({"id": [1, 2, 3, 4]}, {"Either": [1, 1, 1, 0]}):
        assert pw.fit("Smoke", COUNTED | extra).model.cpt("Smoke")["y"] == 0.5
    assert pw.read_table({"Kind": list("aab"), "n": [2, 3, 2]}).variables == ("Kind", "n")
    assert pw.read_table({"Age": AGES, "count": [2, 5, 3] * 10}).variables == ("Age", "count")


def test_a_named_index_is_reported():
    data = pw.read_table(pd.DataFrame(COUNTED).set_index("Smoke"))
    assert (data.variables, "index (Smoke) was not read" in data.changes[0]) == (("Cancer",), True)


def test_such_a_code_does_not_fall_into_a_models_bin():
    model = pw.fit("Age", {"Age": AGES}).model
    with pytest.raises(pw.PGMError, match="gaps="):
        pw.fit(model, {"Age": [*AGES, -999]})


@pytest.mark.parametrize(
    "values",
    [
        [*AGES, 99],
        [-1, 0, 1, 2],
        [5, 20, 50, 99],
        [-9, -4, 0, 7, 12],
        ["NA", "EU", "AS"],
        ["-", "+", "++"],
        ["-", "1+", "2+"],
        ["Na", "K", "Ca"],
        [-3, -2, -1, 0, 1, 2, 3],
        list(range(90, 100)),
        ["A", "a"],
    ],
    ids=str,
)
def test_values_that_their_neighbours_show_to_be_real(values):
    data = pw.read_table({"X": values * 2}, bins=0)
    notes = ("In X, 'NA' read as a state, not as a gap.",) if "NA" in values else ()
    assert (set(data.states("X")), data.gaps, data.changes) == (set(map(str, values)), (0,), notes)


@pytest.mark.parametrize("separator", [",", "\t"])
def test_a_point_that_may_group_thousands(separator):
    table = as_file({"Price": ["1.500", "950"], "Kind": ["a", "b"]}, sep=separator)
    with pytest.raises(pw.PGMError, match=r"could be 1\.5 or 1500"):
        pw.read_table(table)
    assert pw.read_table(table, decimal=",").domain["Price"].values == (950, 1500)
    assert pw.read_table({"X": ["1.500", "2.250"]}).states("X") == ("1.5", "2.25")
    assert pw.read_table({"X": ["1.500", "950", "0.25"]}).states("X") == ("0.25", "1.5", "950")


@pytest.mark.parametrize(("usual", "odd"), [("{}%", "0.5"), ("${}", "€5")])
def test_numbers_in_two_units_are_not_binned_together(usual, odd):
    with pytest.raises(pw.PGMError, match="mixes units"):
        pw.read_table({"X": [*map(usual.format, AGES), odd]})


@pytest.mark.parametrize(
    "form", [dict, as_file, lambda table: pd.DataFrame(table, dtype="category")]
)
def test_numbers_and_truth_values_keep_their_types(form):
    table = {
        "Load": [100, 5, 20],
        "Dose": [0.5, 2.0, None],
        "On": [True, False, True],
        "Kind": list("aba"),
    }
    data = pw.read_table(form(table))
    for each in (data, pw.read_table(data), pw.read_table(data.with_codes(data.codes, None))):
        assert [repr(v.values) for v in each.domain] == [
            "(5, 20, 100)",
            "(0.5, 2)",
            "(False, True)",
            "None",
        ]
    assert data.states("Dose") == ("0.5", "2")


def test_text_stays_text():
    assert pw.read_table({"Code": ["1", "2"]}).domain["Code"].values is None
    assert pw.read_table(as_file({"On": ["TRUE", "FALSE"]})).states("On") == ("FALSE", "TRUE")


def test_a_column_outside_the_graph_is_not_refused():
    fitted = pw.fit("Arm", {"Arm": ["a", "b", "b", "b"], "Remark": ["-", "ok", "ok", "-"]})
    assert fitted.model.cpt("Arm")["b"] == 0.75


@pytest.mark.parametrize(
    "cut",
    [
        lambda x: pd.cut(x, [-10, -2.5, 9, 60]),
        lambda x: pd.cut(x, [-10, -2.5, 9, 60], right=False),
        lambda x: pd.cut(x, [-9, -2.5, 9, 60], include_lowest=True),
        lambda x: pd.qcut(x, 4),
    ],
    ids=["right", "left", "include_lowest", "qcut"],
)
@pytest.mark.parametrize("form", [dict, as_file])
def test_pandas_bins_keep_their_ends_and_their_closed_side(cut, form):
    numbers = pd.Series([-9, -2.5, 0, 3, 9, 20, 30, 45, 59])
    column = cut(numbers)
    model = pw.fit("X", form({"X": column})).model
    variable, expected = model.domain["X"], column.cat.codes.tolist()
    assert [variable.index(number) for number in numbers] == expected
    assert pw.read_table({"X": numbers}).aligned(model).codes[0].tolist() == expected
    for outside in (-11, 61):
        with pytest.raises(pw.PGMError, match="outside the bins"):
            model.query("X", {"X": outside})
        with pytest.raises(
            UnknownValue, match=f"2 of the column 'X'.* {outside} is outside the bins"
        ):
            pw.fit(model, {"X": [0, outside]})


def test_intervals_as_r_writes_them_and_with_one_missing():
    variable = pw.read_table({"X": ["(10,1e+03]", "[0,10]"]}).domain["X"]
    assert (variable.cuts, variable.ends) == ((10,), (0, 1000))
    assert pw.read_table({"X": ["(0, 10]", "(20, 30]"]}).domain["X"].cuts is None


def test_numbers_find_states_by_their_levels():
    variable = Variable.of("Growth", ["malignant", "benign"], levels=[4, 2])
    data = pw.read_table({"Growth": [2, 4, 2]}).aligned([variable])
    assert data.codes.tolist() == [[1, 0, 1]]
    assert data.changes == ("In Growth, '4' read as 'malignant'; '2' read as 'benign'.",)


def test_changes_survive_alignment_and_stay_true():
    table = {"Rain": ["Yes", "no", "?"] * 10, "Age": AGES, "Row": range(30), "id": range(30)}
    data = pw.read_table(table)
    model = [Variable.of("Rain"), data.domain["Age"], Variable.of("Row", range(30))]
    assert data.aligned(model).changes == (
        "id was left out: it looks like an identifier, with 30 values in 30 rows.",
        "In Rain, 'Yes' read as 'yes'; '?' read as a gap.",
        "In Age, the numbers were cut into 3 bins of about equal frequency.",
    )
    assert pw.read_table(data).changes == data.changes


def test_a_data_set_shares_nothing_with_its_caller():
    frame = pd.DataFrame({"A": pd.Categorical(list("xyx")), "B": [1.0, 2.0, 1.0]})
    weights, codes = np.ones(3), np.zeros((2, 3), np.int8)
    data = pw.read_table(frame, weights=weights)
    other = data.with_codes(codes, weights)
    frame.iloc[0] = ["y", 2.0]
    codes[0, 0] = 1
    weights[1] = 7
    for shown in (data.to_pandas(), data.head()):
        shown.iloc[0] = ["y", "2"]
    model = [Variable.of("A", ["y", "x"]), Variable.of("B", [2, 1])]
    assert data.aligned(model).codes.tolist() == [[1, 0, 1]] * 2
    assert data.codes.tolist() == [[0, 1, 0]] * 2
    assert (data.total, other.total, other.codes.any()) == (3, 3, False)
    assert not any(array.flags.writeable for array in (data.codes, data.weights, other.codes))


def test_a_series_of_weights_follows_its_row_labels():
    frame = pd.DataFrame({"A": ["y", "x", "y"], "W": [1, 8, 1]})
    data = pw.read_table(frame[["A"]].sort_values("A"), weights=frame["W"])
    assert pw.fit("A", data).model.cpt("A")["x"] == pytest.approx(0.8)


@pytest.mark.parametrize(("columns", "states"), [(27, 5), (62, 2)])
@pytest.mark.parametrize("method", ["hc", "pc"])
def test_a_wide_survey_with_one_gap_gives_a_model(columns, states, method):
    frame = pd.DataFrame(
        np.random.default_rng(0).integers(states, size=(150, columns)), dtype=float
    )
    frame[1] = frame[0]
    frame.iloc[3, 0] = np.nan
    model = pw.learn_structure(frame, method=method).model
    assert {"0", "1"} in [set(edge) for edge in model.edges]


def untidy_table(rng, rows=60):
    def drawn(*values):
        return [values[at] for at in rng.integers(len(values), size=rows)]

    return pd.DataFrame(
        {
            "Smokes": drawn("Yes", "yes ", "YES", "no", "No", "?"),
            "Region": drawn("NA", "EU", "AS"),
            "Gene": drawn("AA", "Aa", "aa", None),
            "Visits": drawn(1, 2, 10),
            "Income": rng.lognormal(7, 1, rows).round(2),
            "Ties": rng.poisson(12, rows),
            "Band": drawn("(-5, 0]", "(0, 5]", "(5, 10]"),
            "On": drawn(True, False),
            "Serial": rng.permutation(rows),
        }
    )


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("form", [pd.DataFrame, as_file])
def test_order_and_names_never_change_what_is_read(seed, form):
    rng = np.random.default_rng(seed)
    frame = untidy_table(rng)
    rows, weights = rng.permutation(len(frame)), rng.integers(1, 5, len(frame))
    names = dict(zip(frame, rng.permutation(list("甲乙丙丁戊PQRS")).tolist(), strict=True))
    moved = frame.iloc[rows, rng.permutation(frame.shape[1])].rename(columns=names)
    before = pw.read_table(form(frame), weights=weights)
    after = pw.read_table(form(moved), weights=weights[rows])
    assert len(before.variables) == len(after.variables) == 8
    for old, codes, note, *_ in before.columns():
        new, new_codes, new_note, *_ = after.columns()[after.domain.index(names[old.name])]
        assert (new.states, new.cuts, new.values, new_note) == (
            old.states,
            old.cuts,
            old.values,
            note,
        )
        assert new_codes.tolist() == codes[rows].tolist()
