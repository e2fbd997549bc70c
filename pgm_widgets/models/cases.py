"""The calls by which a network answers a whole table of cases.

Reading tables lies in a higher layer, so the work is done by a module that registers itself here.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeAlias, cast

from ..core.aliases import Names

if TYPE_CHECKING:
    import pandas as pd

CaseTable: TypeAlias = Any
"""Whatever `read_table` takes, or one case as a mapping or a frame's row."""
Remedy: TypeAlias = Literal["error", "gap"]
"""What becomes of a cell or a row that the model cannot take."""


class CaseScorer(Protocol):
    """What the registered module offers."""

    def predict(
        self, model: Any, cases: CaseTable, targets: Names, **options: object
    ) -> pd.DataFrame: ...

    def impute(self, model: Any, cases: CaseTable, **options: object) -> pd.DataFrame: ...

    def log_likelihood_all(self, model: Any, cases: CaseTable, **options: object) -> pd.Series: ...

    def read_case(
        self, model: Any, case: CaseTable, without: Names, **options: object
    ) -> dict[str, str | float]: ...


_modules: list[str] = []


def register_case_scorer(module: str) -> None:
    """Name the module that scores. It is imported when the first table is scored."""
    _modules.append(module)


def _scorer() -> CaseScorer:
    return cast(CaseScorer, import_module(_modules[-1]))


class CaseMethods:
    """The part of `Model` that takes tables. Columns are matched to variables by name."""

    def predict(
        self,
        cases: CaseTable,
        targets: Names,
        *,
        impossible: Remedy = "error",
        unseen: Remedy = "error",
        n_jobs: int | None = None,
    ) -> pd.DataFrame:
        """Each row's posterior of one variable or several, given its other cells.

        Gaps are summed out. The targets' own columns are not evidence.

        Args:
            cases: Whatever `read_table` takes, or one case as a mapping.
            targets: A name, or a list of names.
            impossible: What a row of probability zero gives: an "error" that names it, or a "gap".
            unseen: What a value that the model lacks is: an "error", or a "gap" with a warning.
            n_jobs: How many processes to use: one, unless `joblib.parallel_config` says more.

        Returns:
            A frame with the cases' index and a column for each state, or `mean` and `std` for a
            numeric target. With a list of targets, `frame[name]` is such a frame.
            `frame.attrs["error"]` is the largest `error` of any answer, and 0 if all are exact.

        Example:
            >>> import pgm_widgets as pw
            >>> cases = {"Wet": ["yes", "no", None]}
            >>> pw.examples.sprinkler().predict(cases, "Rain")["yes"].round(3).tolist()
            [0.708, 0.119, 0.5]
        """
        return _scorer().predict(
            self, cases, targets, impossible=impossible, unseen=unseen, n_jobs=n_jobs
        )

    def read_case(
        self, case: CaseTable, without: Names = (), *, unseen: Remedy = "error"
    ) -> dict[str, str | float]:
        """One row of a table as evidence for `given`, read as `predict` reads it.

        Gaps and spare columns are left out, and case and stray spaces do not matter.

        Args:
            case: A frame's row, a mapping, or a table of one row.
            without: Variables that are not to be evidence, such as the one to ask about.
            unseen: What a value that the model lacks is: an "error", or a "gap" with a warning.

        Example:
            >>> import pgm_widgets as pw
            >>> row = {"ID": 7, "wet ": "YES", "Cloudy": "?", "Sprinkler": "no", "Rain": "yes"}
            >>> pw.examples.sprinkler().read_case(row, without="Rain")
            {'Sprinkler': 'no', 'Wet': 'yes'}
        """
        return _scorer().read_case(self, case, without, unseen=unseen)

    def impute(
        self,
        cases: CaseTable,
        *,
        impossible: Remedy = "error",
        unseen: Remedy = "error",
        n_jobs: int | None = None,
    ) -> pd.DataFrame:
        """A copy of the table in which each row's gaps hold their most probable combination.

        Variables without a column are summed out, and other columns stay as they are. A numeric
        variable gets its median, given the row and what has been filled in. A binned column of
        numbers gets the median of its own numbers in the chosen bin, if there are at least 20.
        Otherwise it gets the bin's centre, or the end of a bin that has only one.

        Args:
            cases: Whatever `read_table` takes, or one case as a mapping.
            impossible: With "gap", a row of probability zero keeps its gaps, and is no "error".
            unseen: What a value that the model lacks is: an "error", or a "gap" with a warning.
            n_jobs: How many processes to use: one, unless `joblib.parallel_config` says more.

        Example:
            >>> import pgm_widgets as pw
            >>> cases = {"Wet": ["yes", "no"], "Rain": [None, None]}
            >>> pw.examples.sprinkler().impute(cases)["Rain"].tolist()
            ['yes', 'no']
        """
        return _scorer().impute(self, cases, impossible=impossible, unseen=unseen, n_jobs=n_jobs)

    def log_likelihood_all(
        self,
        cases: CaseTable,
        *,
        impossible: Remedy = "error",
        unseen: Remedy = "error",
        n_jobs: int | None = None,
    ) -> pd.Series:
        """Each row's `log_evidence`, as a Series with the cases' index. Gaps are summed out.

        Args:
            cases: Whatever `read_table` takes, or one case as a mapping. Weights are not applied.
            impossible: With "gap", a row of probability zero gets minus infinity, not an "error".
            unseen: What a value that the model lacks is: an "error", or a "gap" with a warning.
            n_jobs: How many processes to use: one, unless `joblib.parallel_config` says more.

        Example:
            >>> import pgm_widgets as pw
            >>> pw.examples.sprinkler().log_likelihood_all({"Rain": ["yes"]}).round(3).tolist()
            [-0.693]
        """
        return _scorer().log_likelihood_all(
            self, cases, impossible=impossible, unseen=unseen, n_jobs=n_jobs
        )
