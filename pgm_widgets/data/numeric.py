"""Which of a table's columns stay numbers, where a learner is given `numeric=`.

A column of measurements has fractions, or more than ten distinct values. A few whole numbers, such
as 0 and 1, are as likely to be codes, so they stay states unless the caller names the column.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Literal, TypeAlias

import numpy as np

from ..core.aliases import Label
from ..core.errors import PGMError
from ..core.messages import say
from ..core.variable import as_labels
from .cells import RawColumn, numbers_of
from .columns import MOST_NUMBER_STATES, numeric_column, sign_of
from .dataset import Dataset, match_names, unknown_column

Numeric: TypeAlias = Literal["bins", "gaussian"] | Collection[Label]
"""Whether measurements are cut into bins or are Gaussian, or the names of the Gaussian columns."""


def checked_numeric(numeric: object) -> Literal["bins", "gaussian"] | tuple[str, ...]:
    """One of the two words, or the names."""
    if isinstance(numeric, str):
        if numeric.lower() in ("bins", "gaussian"):
            return "bins" if numeric.lower() == "bins" else "gaussian"
    elif isinstance(numeric, Iterable) and not isinstance(numeric, dict):
        return as_labels(numeric) or "bins"
    raise PGMError(
        say(
            "unknown_option",
            "numeric= is 'bins', 'gaussian' or a list of the Gaussian columns, not {value!r}.",
            value=numeric,
        )
    )


def is_measurement(raw: RawColumn) -> bool:
    """Whether a column holds only numbers, and they are many or have fractions."""
    if raw.declared or any(raw.present[at] for at in raw.words):
        return False
    numbers = np.unique(numbers_of(raw)[raw.present])
    if len(numbers) > MOST_NUMBER_STATES:
        return True
    return len(numbers) > 1 and not raw.is_text and bool((numbers != numbers.round()).any())


def with_numbers(data: Dataset, numeric: Numeric, but: Collection[str] = ()) -> Dataset:
    """The data with these columns as numbers. "gaussian" leaves alone those in `but`."""
    if (choice := checked_numeric(numeric)) == "bins":
        return data
    sources = {raw.name: raw for raw in data.sources()}
    columns = {column.variable.name: column for column in data.columns()}
    codes = []
    if choice == "gaussian":
        chosen = []
        for name, (variable, _, _, origin, _) in columns.items():
            if origin == "stated" or name in but or name not in sources or variable.is_numeric:
                continue
            if origin == "binned" or is_measurement(sources[name]):
                chosen.append(name)
            elif variable.numbers and not (sources[name].declared or sources[name].words):
                codes.append(name)
    else:
        found = match_names(choice, sources)
        for name in choice:
            if name not in found:
                raise unknown_column(name, sources)
        chosen = list(found.values())
    table = dict.fromkeys(sources.values(), ())
    columns |= {name: numeric_column(sources[name], name, table) for name in chosen}
    kept = data.with_columns(list(columns.values()), chosen)
    remark = say(
        "few_numbers",
        "The few numbers in {columns:and} were read as states. To choose the Gaussian columns "
        "yourself, list them in numeric=[...].",
        columns=codes,
    )
    is_new = codes and remark not in kept.remarks
    return replace(kept, remarks=(*kept.remarks, remark)) if is_new else kept


def unit_of(data: Dataset, name: str) -> str:
    """The unit that a numeric variable's cells were written with, or ""."""
    sources = {raw.name: raw for raw in data.raw}
    found = match_names([name], sources)
    return sign_of(sources[found[name]]) if found else ""


def binning_lines(data: Dataset) -> list[str]:
    """How to keep the numbers that were binned by default, if any were."""
    binned = [name for name, origin in data.origins.items() if origin == "binned"]
    if not binned or data.numbers:
        return []
    return [
        say(
            "numbers_binned",
            "The numbers in {columns:and} were cut into bins. To keep them as numbers, give "
            "numeric='gaussian'.",
            columns=binned,
        )
    ]
