"""Long jobs in parts: with a progress bar, in bounded memory, and through joblib."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from ...core.checks import as_integer
from ...core.errors import PGMError
from ...core.messages import say, tr
from ...core.progress import progress_bar
from ...data.dataset import Dataset
from ...inference.rows.answers import BATCH_CELLS

T = TypeVar("T")
P = TypeVar("P")

ROWS_ONE_BY_ONE = 2000
"""The rows in a part, where each may be a query of its own."""


def each_of(
    task: Callable[[P], T], parts: Sequence[P], description: str, n_jobs: int | None
) -> list[T]:
    """The task's result for each part, in order."""
    if n_jobs is not None and not as_integer(n_jobs, "n_jobs", -(2**16)):
        raise PGMError(say("bad_jobs", "n_jobs is a number of processes, or -1 for every core."))
    if len(parts) == 1:
        return [task(parts[0])]
    import joblib

    results = []
    with progress_bar(description, len(parts)) as bar:
        tasks = (joblib.delayed(task)(part) for part in parts)
        for result in joblib.Parallel(n_jobs, return_as="generator")(tasks):
            results.append(result)
            bar.update()
    return results


def in_parts(
    task: Callable[[Dataset], T], data: Dataset, n_jobs: int | None, one_by_one: bool
) -> list[T]:
    """The task's result for each run of rows. The runs are the same for any number of jobs."""
    step = max(64, min(4 * BATCH_CELLS // len(data.domain), 2**15))
    step = min(step, ROWS_ONE_BY_ONE) if one_by_one else step
    bare = Dataset(data.domain, data.codes, numbers=data.numbers)
    parts = [bare.take(slice(start, start + step)) for start in range(0, len(data), step)]
    return each_of(task, parts, tr("Cases"), n_jobs)
