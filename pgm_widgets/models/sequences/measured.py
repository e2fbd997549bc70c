"""Reading sequences of numbers, and the means and covariances that describe them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from ...core.arrays import Floats, Ints, frozen
from ...core.errors import PGMError
from ...core.labelled import has_labels
from ...core.messages import say, tr_later
from ...core.table import Table
from ...core.variable import Variable
from ...inference.chains.chain import DeadEnd
from .inputs import as_sequence, is_gap, place

LARGEST = 1e50
"""With values and 1 / deviations under this, no square overflows."""


def column_names(table: Any) -> list[str] | None:
    """A frame's columns, unless they are only numbered."""
    names = list(getattr(table, "columns", ()))
    return None if names == list(range(len(names))) else [str(name) for name in names]


def as_number_batch(sequences: Any) -> list[Any]:
    """A list of sequences. A table could be one sequence or many, so it is refused."""
    if getattr(sequences, "ndim", 3) > 2 and not hasattr(sequences, "columns"):
        batch = list(as_sequence(sequences, tr_later("The sequences")))
        if not any(np.isscalar(item) or is_gap(item) for item in batch):
            return batch
    raise PGMError(
        say(
            "not_a_batch", "This takes a list of sequences, but got a single one. Write [sequence]."
        )
    )


def as_steps(sequence: Any, names: Sequence[str] | None, width: int | None) -> Floats:
    """A row of numbers for each step, with NaN for gaps. A frame's columns are found by name."""
    if hasattr(sequence, "columns"):
        if names and (own := column_names(sequence)):
            if absent := [name for name in names if own.count(name) != 1]:
                raise PGMError(
                    say(
                        "missing_column",
                        "The table needs exactly one column for each of {names:and}.",
                        names=absent,
                    )
                )
            sequence = sequence[[sequence.columns[own.index(name)] for name in names]]
        sequence = sequence.to_numpy()
    elif hasattr(sequence, "to_numpy"):
        sequence = sequence.to_numpy()
    elif hasattr(sequence, "filled"):
        sequence = sequence.tolist()  # What a masked array hides becomes None.
    elif isinstance(sequence, list | tuple) and any(
        hasattr(kind, "iloc") for kind in set(map(type, sequence))
    ):
        raise PGMError(
            say(
                "labelled_steps",
                "These steps are pandas rows, whose labels would be lost. Join them in a frame.",
            )
        )
    values = _numbers(as_sequence(sequence))
    if values is not None and values.ndim == 1:
        has_none = width and width > 1 and np.isnan(values).all()
        values = np.full((len(values), width or 1), np.nan) if has_none else values[:, None]
    if values is None or values.ndim != 2 or not values.shape[1]:
        raise PGMError(
            say(
                "not_numbers",
                "Each step must be a number, or a row of numbers as long as the others. None or "
                "NaN marks a gap.",
            )
        )
    if width and values.shape[1] != width:
        raise PGMError(
            say(
                "wrong_dimensions",
                "The number of values in a step must be {width:,}, not {found:,}. Pass several "
                "sequences as a list, to the methods that end in _all.",
                width=width,
                found=values.shape[1],
            )
        )
    return values


def _numbers(steps: Any) -> Floats | None:
    with suppress(ValueError):
        if (array := np.asarray(steps)).dtype.kind != "O":
            return array.astype(float, copy=False) if array.dtype.kind in "fiub" else None
    with suppress(TypeError, ValueError, OverflowError):
        blank = np.full(next((np.shape(step) for step in steps if not is_gap(step)), ()), np.nan)
        cells = np.array([blank if is_gap(step) else step for step in steps], object)
        if not any(isinstance(cell, str) for cell in cells.flat):
            return np.array([np.nan if is_gap(c) else c for c in cells.flat], float).reshape(
                cells.shape
            )
    return None


def check_sizes(values: Floats, bounds: Ints) -> None:
    if (huge := np.abs(values) > LARGEST).any():
        raise PGMError(
            say(
                "out_of_range",
                "At {place}, {value} is too large. None or NaN marks a gap.",
                place=place_of(bounds, int(huge.any(axis=1).argmax())),
                value=float(values[huge][0]),
            )
        )


def place_of(bounds: Ints, position: int) -> str:
    where = DeadEnd(bounds, position)
    return place(where.sequence, where.step, len(bounds) - 1)


def step_text(values: Floats, position: int) -> str | None:
    """A step as a result's table shows it."""
    row = values[position]
    return None if np.isnan(row).all() else ", ".join(f"{x:.6g}" if x == x else "?" for x in row)


def in_order(values: Any, axes: Sequence[Variable], name: str) -> Any:
    """Nested lists, in which whatever had labels follows the order of the axes."""
    if isinstance(values, Table):
        labels, cells = values.axes[0].states, values.values
        inner = values.axes[1:]
        values = {
            key: Table(inner, row, name) if inner else row
            for key, row in zip(labels, cells, strict=True)
        }
    elif hasattr(values, "iloc"):
        rows = [values.iloc[at] for at in range(len(values))]
        labelled = has_labels(values.iloc[:, 0] if values.ndim == 2 else values)
        values = dict(zip(values.index, rows, strict=True)) if labelled else rows
    if axes and isinstance(values, Mapping):
        found = {axes[0].index(key): row for key, row in values.items()}
        values = [found.get(at) for at in range(len(axes[0]))]
    if axes and isinstance(values, list | tuple):
        return [in_order(row, axes[1:], name) for row in values]
    return values


def as_array(values: Any, name: str, *shapes: tuple[int, ...]) -> Floats:
    """Finite numbers in the first of the shapes, from any of them."""
    with suppress(TypeError, ValueError, OverflowError):
        array = np.array(values, float)
        if array.shape in shapes and (np.abs(array) <= LARGEST**2).all():
            return frozen(array.reshape(shapes[0]))
    raise PGMError(
        say(
            "table_shape",
            "The {table} table needs finite numbers in the shape {shape}.",
            table=name,
            shape=shapes[0],
        )
    )


def check_spreads(spreads: Floats, states: Sequence[str]) -> None:
    for state, spread in zip(states, spreads, strict=True):
        variances = np.diag(spread) if spread.ndim == 2 else spread
        if variances.min() < LARGEST**-2:
            raise PGMError(
                say("bad_variance", "The variances of {state!r} must be above zero.", state=state)
            )
        if spread.ndim == 2:
            links = spread / np.outer(np.sqrt(variances), np.sqrt(variances))
            if np.abs(links - links.T).max() > 1e-8 or np.linalg.eigvalsh(links)[0] < 1e-13:
                raise PGMError(
                    say(
                        "bad_covariance",
                        "The covariances of {state!r} must be symmetric and positive definite.",
                        state=state,
                    )
                )
