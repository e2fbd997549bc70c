"""`independence_test`, with the reading of columns and the verdict that `check_graph` shares."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Literal, TypeAlias

from ...analysis.independence.statements import Statement
from ...core.aliases import Label, Names
from ...core.display import Tabular
from ...core.errors import PGMError
from ...core.messages import say, tr, tr_later
from ...core.variable import Variable, as_labels
from ...data.columns import Column, matched_column
from ...data.dataset import Dataset, match_names, reading_lines, unknown_column
from ...data.numeric import Numeric, with_numbers
from ...data.reading import Weights, dataset_of_columns
from ...data.sources import TableSource
from ..parameters.preparation import left_out_error
from .tester import Measured, Tester

Verdict: TypeAlias = Literal["passed", "failed", "undecided"]

VERDICTS = {
    "passed": tr_later("no dependence found"),
    "failed": tr_later("dependent"),
    "undecided": tr_later("too few rows to tell"),
}


@dataclass(frozen=True, repr=False)
class IndependenceTest(Tabular):
    """A test of "`first` is independent of `second`, given these". It is true if that passed.

    Attributes:
        first: One variable.
        second: The other.
        given: The variables that were held fixed.
        method: The statistic's name: "G²" for counts, "F" for numbers, or "χ²" for several F tests.
        statistic: Its value.
        freedom: Its degrees of freedom, which for a sparse table need not be whole.
        p_value: The chance of so large a statistic, if the two are independent.
        adjusted_p_value: The same, corrected for the other tests that were made with it.
        rows: How many rows have all these variables.
        verdict: "failed" if they are dependent, "passed" if no dependence was found, or
            "undecided" if there are too few rows to tell, or the test could not fail.
        remarks: What the test assumed, and what the reader changed.
    """

    first: str
    second: str
    given: tuple[str, ...]
    method: str
    statistic: float
    freedom: float
    p_value: float
    adjusted_p_value: float
    rows: int
    verdict: Verdict
    remarks: tuple[str, ...] = ()

    @property
    def statement(self) -> Statement:
        """The independence that was tested."""
        return Statement((self.first,), (self.second,), self.given)

    def __bool__(self) -> bool:
        return self.verdict == "passed"

    def _caption(self) -> str:
        fields = {"statement": repr(self.statement)}
        if self.verdict == "failed":
            head = tr("The data contradict {statement}.", **fields)
        elif self.verdict == "passed":
            head = tr("The data agree with {statement}.", **fields)
        elif not self.freedom:
            head = tr("These rows cannot tell whether {statement}.", **fields)
        else:
            head = tr("There are too few rows to tell whether {statement}.", **fields)
        return head

    def _footnotes(self) -> Sequence[str]:
        return self.remarks

    def _columns(self) -> Sequence[str]:
        return [self.method, tr_later("degrees of freedom"), tr_later("p-value"), tr_later("rows")]

    def _rows(self) -> Iterable[Sequence[object]]:
        freedom = int(self.freedom) if self.freedom % 1 == 0 else self.freedom
        return [(self.statistic, freedom, self.p_value, self.rows)]


def independence_test(
    data: TableSource,
    first: Label,
    second: Label,
    given: Names | None = (),
    *,
    alpha: float = 0.05,
    weights: Weights = None,
    numeric: Numeric = "gaussian",
) -> IndependenceTest:
    """Test whether two columns are independent, given others.

    Columns with states are tested by G², with degrees of freedom that allow for sparse tables.
    Numbers are tested by regression, which for two numbers is the test of partial correlation.
    Rows with a gap in one of these columns are left out.

    Args:
        data: A path, a frame or a Dataset.
        first: A column.
        second: Another. If both hold numbers, `first` is regressed on `second` and the given.
        given: The columns to hold fixed.
        alpha: The significance level.
        weights: A column's name, or a whole number for each row: how many cases it stands for.
        numeric: What becomes of columns of measurements: "gaussian" keeps them as numbers, and
            "bins" cuts them. A list names the Gaussian columns.

    Returns:
        The `p_value`, and a `verdict` that also says when there are too few rows to tell.

    Example:
        >>> import pgm_widgets as pw
        >>> rows = pw.examples.sprinkler().sample(2000, seed=0)
        >>> pw.independence_test(rows, "Sprinkler", "Rain").verdict
        'failed'
        >>> pw.independence_test(rows, "Sprinkler", "Rain", given=["Cloudy"]).verdict
        'passed'
    """
    check_alpha(alpha)
    names = as_labels([first, second]) + as_labels(() if given is None else given)
    for name in names:
        if names.count(name) > 1:
            raise PGMError(
                say("repeated_variable", "A test can name {variable} only once.", variable=name)
            )
    table = columns_for_tests(data, names, weights, numeric)
    if table.hidden:
        raise PGMError(
            say("hidden_variable", "No row has {variables:and}.", variables=table.hidden)
        )
    found = Tester(table).measure(0, 1, tuple(range(2, len(names))))
    remarks = assumptions(table, names[2:])
    if found.fixed and found.can_tell(alpha):
        cause = say(
            "fixed_by_given",
            "The given variables fix {variables:and}, so this test could not fail.",
            variables=found.fixed,
        )
        remarks = (cause, *remarks)
    return judged(names, found, found.p_value, alpha, 1, remarks)


def check_alpha(alpha: object) -> None:
    if not (isinstance(alpha, Real) and 0 < float(alpha) < 1):
        raise PGMError(
            say(
                "bad_alpha",
                "alpha is a significance level between 0 and 1, not {value!r}.",
                value=alpha,
            )
        )


def judged(
    names: Sequence[str],
    found: Measured,
    adjusted: float,
    alpha: float,
    tests: int,
    remarks: tuple[str, ...] = (),
) -> IndependenceTest:
    """One of so many tests, with its verdict. `names` has the pair and then the given."""
    verdict: Verdict = "failed"
    if adjusted > alpha:
        verdict = "passed" if found.can_tell(alpha / tests) and not found.fixed else "undecided"
    numbers = found.statistic, found.freedom, found.p_value, adjusted, found.rows
    return IndependenceTest(
        names[0], names[1], tuple(names[2:]), found.method, *numbers, verdict, remarks
    )


def columns_for_tests(
    source: TableSource,
    names: Sequence[str],
    weights: Weights,
    numeric: Numeric,
    stated: Iterable[Variable] = (),
) -> Dataset:
    """Just these columns, under these names. `stated` variables say how theirs are read."""
    data = dataset_of_columns(source, names, weights)
    cells = {raw.name: raw for raw in data.sources()}
    found = match_names(names, dict.fromkeys([*cells, *data.variables]))
    for name in names:
        if name not in found:
            raise unknown_column(name, cells)
    data = with_numbers(data, numeric)
    columns = dict(zip(data.variables, data.columns(), strict=True))
    fixed = {variable.name: variable for variable in stated}
    states = {found[name]: fixed[name].states for name in names if name in fixed}
    table = {raw: states.get(name, ()) for name, raw in cells.items()}

    def column(name: str) -> Column:
        own = found[name]
        if name in fixed and own in cells:
            return matched_column(cells[own], fixed[name], table=table)
        if own in columns:
            read = columns[own]
            return read._replace(variable=replace(read.variable, name=name))
        if not cells[own].present.any():
            return matched_column(cells[own], Variable.of(name))
        raise left_out_error(own)

    return data.with_columns(list(map(column, names)), found.values())


def assumptions(data: Dataset, given: Collection[str]) -> tuple[str, ...]:
    """What tests on these columns rest on, and what the reader changed."""
    lines = []
    if any(data.gaps):
        lines.append(
            say("testwise_deletion", "Each test used the rows that have all its variables.")
        )
    if data.numbers:
        lines.append(
            say("linear_tests", "Tests of numbers assume straight lines with Normal noise.")
        )
    if binned := [v.name for v in data.domain if v.name in given and v.cuts is not None]:
        lines.append(
            say(
                "given_bins",
                "A bin does not hold a number fixed, so a test given {variables:or} can find a "
                "dependence that only the bins cause.",
                variables=binned,
            )
        )
    return (*lines, *reading_lines(data))
