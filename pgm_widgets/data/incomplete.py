"""Leaving out the rows that have gaps, where a caller says `incomplete="drop"`."""

from dataclasses import replace

import numpy as np

from ..core.errors import PGMError
from ..core.messages import Sentence, say, say_n, tr
from .dataset import Dataset


def drops_rows(incomplete: object, default: str) -> bool:
    """Whether the option says "drop". Its only other value is the caller's default."""
    if incomplete not in (default, "drop"):
        raise PGMError(
            say(
                "unknown_option",
                "incomplete= is {default!r} or 'drop', not {value!r}.",
                default=default,
                value=incomplete,
            )
        )
    return incomplete == "drop"


def complete_rows(data: Dataset) -> Dataset:
    """The rows with no gap, and a remark on the others. A hidden variable has no gaps to count."""
    seen = [at for at, name in enumerate(data.variables) if name not in data.hidden]
    is_whole = np.asarray((data.codes[seen] >= 0).all(axis=0))
    if not data.row_weights[is_whole].any():
        names = [data.variables[at] for at in seen]
        raise PGMError(say("no_rows", "No row has a value for each of {names:and}.", names=names))
    if is_whole.all():
        return data
    remark = rows_dropped(int((~is_whole).sum()))
    return replace(data.take(is_whole), remarks=(*data.remarks, remark))


def rows_dropped(count: int) -> Sentence:
    return say_n(
        "rows_dropped",
        "{count:,} row with a gap was left out, as if the gap fell by pure chance.",
        "{count:,} rows with gaps were left out, as if the gaps fell by pure chance.",
        count,
    )


def dropping_advice(data: Dataset) -> str:
    """How to drop the rows with gaps, unless that would not help."""
    if not (data.codes >= 0).all(axis=0).any():
        return ""
    return tr("Or, if the gaps fell by pure chance, pass incomplete='drop'.")


def not_for_panels() -> PGMError:
    return PGMError(
        say(
            "conflicting_arguments",
            "incomplete='drop' does not go with sequences, whose steps with gaps still count.",
        )
    )
