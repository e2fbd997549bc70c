"""Choosing values for each row's gaps, and writing them into a copy of the user's table."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, cast

import numpy as np

from ...core.arrays import Bools, Floats, Ints
from ...core.distribution import Distribution, Gaussian
from ...core.errors import PGMError
from ...core.variable import Variable, spelt_value
from ...data.bins import bins_of, with_labelled_bins
from ...data.cells import RawColumn, numbers_of
from ...data.dataset import Dataset
from ...data.sources import as_pandas, is_file
from ...inference.rows.answers import best_states
from ...models.cases import CaseTable
from ...models.model import Model
from .answers import Row, log_likelihoods, row_by_row

if TYPE_CHECKING:
    import pandas as pd

MOST_COMBINATIONS = 2**12
"""Beside numeric nodes, states are chosen together in groups of up to so many combinations."""
LEAST_FOR_MEDIAN = 20
"""With fewer numbers in a bin, a few typing errors could be their median."""


def completed(model: Model, names: Sequence[str], data: Dataset) -> tuple[Floats, Bools]:
    """The state's place or the number for each gap of these variables, and the possible rows.

    The first is by (variable, row), and has NaN wherever nothing is filled in.
    """
    domain = model.domain
    cells = np.full(data.codes.shape, np.nan)
    places = [*map(domain.index, names)]
    has_gap = np.asarray((data.codes[places] < 0).any(axis=0))
    is_possible = ~has_gap
    if is_possible.any():
        is_possible[~has_gap] = log_likelihoods(model, data.take(~has_gap)) > -np.inf
    left = np.flatnonzero(has_gap)
    if not domain.numeric:
        codes = data.codes[:, left]
        filled, logs = best_states(model.engine, codes, places)
        is_possible[left] = logs > -np.inf
        cells[:, left] = np.where((filled != codes) & is_possible[left], filled, np.nan)
        left = left[np.isnan(logs)]
    choose = partial(_with_numbers if domain.numeric else _most_probable, model, names)
    for rows, chosen in row_by_row(data, left, choose):
        is_possible[rows] = True
        for name, value in chosen.items():
            at = domain.indices[name]
            cells[at, rows] = domain[name].index(value) if isinstance(value, str) else value
    return cells, is_possible


def _most_probable(model: Model, names: Sequence[str], given: Row) -> Row:
    return dict(model.most_probable([name for name in names if name not in given], given))


def _with_numbers(model: Model, names: Sequence[str], given: Row) -> Row:
    """States first and then numbers, parents first, each given all that was chosen before it."""
    domain, known = model.domain, dict(given)
    gaps = [name for name in model.graph.order if name in names and name not in given]
    discrete = [domain[name] for name in gaps if name not in domain.numeric]
    while discrete:
        group = [discrete.pop(0)]
        while discrete and math.prod(map(len, [*group, discrete[0]])) <= MOST_COMBINATIONS:
            group.append(discrete.pop(0))
        joint = model.query([each.name for each in group], known).values
        best = np.unravel_index(joint.argmax(), joint.shape)
        known |= {each.name: each.states[at] for each, at in zip(group, best, strict=True)}
    for name in gaps:
        if name not in known:
            number = cast(Distribution, model.query(name, known))
            known[name] = number.mean() if isinstance(number, Gaussian) else number.quantile(0.5)
    return {name: known[name] for name in gaps}


def filled_frame(
    source: CaseTable, data: Dataset, columns: Mapping[str, str], cells: Floats
) -> pd.DataFrame:
    """The table as a frame, with what `completed` chose. `columns` has each variable's column."""
    raws = {raw.name: raw for raw in data.sources()}
    frame = frame_of(source, data).copy()
    places = {str(name): at for at, name in enumerate(frame.columns)}
    for name, column in columns.items():
        at = data.domain.index(name)
        if not len(rows := np.flatnonzero(~np.isnan(cells[at]))):
            continue
        variable, values = data.domain[name], cells[at, rows]
        if not variable.is_numeric:
            spellings = _spellings(
                variable, raws[column], data.codes[at], frame.iloc[:, places[column]]
            )
            values = spellings[values.astype(np.intp)]
        frame.isetitem(places[column], _with_values(frame.iloc[:, places[column]], rows, values))
    if _is_read(source):
        for at in range(frame.shape[1]):
            frame.isetitem(at, _plainly_typed(frame.iloc[:, at]))
    return frame


def _is_read(source: CaseTable) -> bool:
    """Whether the table has no frame of its own, whose types could be kept."""
    return isinstance(source, Dataset) or is_file(source)


def _plainly_typed(column: pd.Series) -> pd.Series:
    """The column in NumPy's own type, unless it needs pandas' type to hold a gap."""
    plain = getattr(column.dtype, "numpy_dtype", None)
    return column if plain is None or column.hasnans else column.astype(plain)


def frame_of(source: CaseTable, data: Dataset) -> pd.DataFrame:
    """Any table as a pandas frame. `data` is that table as it was read."""
    import pandas as pd

    if not _is_read(source):
        return as_pandas(source)
    if not data.raw:
        return data.to_pandas()
    return pd.DataFrame({raw.name: _cells_of(raw) for raw in data.raw})


def _holds_truth_values(raw: RawColumn) -> bool:
    if raw.is_text or len(raw.words) < len(raw.values):
        return False
    words = {word.casefold() for at, word in raw.words.items() if not raw.missing[at]}
    return bool(words) and words <= {"true", "false"}


def _cells_of(raw: RawColumn) -> pd.Series:
    """A file's column: truth values or numbers if it has nothing else, and otherwise text."""
    import pandas as pd

    if _holds_truth_values(raw):
        truths = np.array([*(word.casefold() == "true" for word in raw.words.values()), None])
        truths[:-1][raw.missing] = None
        return _plainly_typed(pd.Series(truths[raw.codes], dtype="boolean"))
    is_present = raw.present
    if not raw.is_text and is_present.any() and not is_present[list(raw.words)].any():
        numbers = pd.Series(np.append(numbers_of(raw), np.nan)[raw.codes])
        known = numbers.dropna()
        is_whole = (known % 1 == 0).all() and (known.abs() < 2**53).all()
        return _plainly_typed(numbers.astype("Int64")) if is_whole else numbers
    texts = np.array([*raw.texts(), None], object)
    texts[:-1][raw.missing] = None
    return pd.Series(texts[raw.codes])


def _spellings(variable: Variable, raw: RawColumn, codes: Ints, column: pd.Series) -> np.ndarray:
    """What stands for each state in this column: what its filled cells have, where they do."""
    import pandas as pd

    variable, is_seen = with_labelled_bins(variable), codes >= 0
    has_labels = np.isin(raw.codes[is_seen], list(raw.words)).any()
    spellings = np.array(variable.given_states, object)
    if variable.cuts is not None and not has_labels:
        numbers = np.append(numbers_of(raw), np.nan)[raw.codes]
        typical = np.array(
            [_in_bin(variable, at, numbers[codes == at]) for at in range(len(variable))]
        )
        if is_seen.any() and not (numbers[is_seen] % 1).any():
            # A column of whole numbers gets another, wherever the bin has one.
            for whole in (np.floor(typical), np.ceil(typical)):
                typical = np.where(
                    bins_of(variable, whole) == np.arange(len(variable)), whole, typical
                )
        spellings[:] = typical
        return spellings
    if is_seen.any() and column.dtype.kind in "iuf":
        spellings[:] = variable.levels or [spelt_value(state) for state in variable.states]
    if _holds_truth_values(raw):
        for truth in (True, False):
            with suppress(PGMError):
                spellings[variable.index(truth)] = truth
    states = np.unique(codes[is_seen])
    # Numbers among the labels of bins are not the bins' names.
    if variable.cuts is None:
        usual = [pd.Series(raw.codes[codes == state]).mode()[0] for state in states]
        spellings[states] = [column.iloc[int(np.argmax(raw.codes == code))] for code in usual]
    return spellings


def _in_bin(variable: Variable, state: int, seen: Floats) -> float:
    """The middle one of many numbers seen in a bin, or else its centre, or else its one end."""
    if len(seen) >= LEAST_FOR_MEDIAN:
        return float(np.quantile(seen, 0.5, method="lower"))
    edges = [variable.ends[0], *(variable.cuts or ()), variable.ends[1]]
    low, high = edges[state : state + 2]
    if math.isfinite(high - low):
        return (low + high) / 2
    if math.isfinite(low):
        return low if variable.left_closed else math.nextafter(low, high)
    if math.isfinite(high):
        return math.nextafter(high, low) if variable.left_closed else high
    return 0.0


def _with_values(column: pd.Series, rows: Ints, values: np.ndarray) -> pd.Series:
    """The column with values in these rows, in its own type wherever that holds them."""
    import pandas as pd

    if isinstance(column.dtype, pd.CategoricalDtype):
        which, distinct = pd.factorize(values)
        new = [each for each in distinct if each not in column.cat.categories]
        dtype, codes = column.cat.add_categories(new).dtype, column.cat.codes.to_numpy(np.intp)
        codes[rows] = dtype.categories.get_indexer(distinct)[which]
        return pd.Series(pd.Categorical.from_codes(codes, dtype=dtype), column.index)
    cells = column.to_numpy(object, copy=True)
    cells[rows] = values
    plain = pd.Series(cells, column.index, object)
    if column.dtype != object:
        with suppress(TypeError, ValueError):
            if ((typed := plain.astype(column.dtype)).to_numpy(object)[rows] == values).all():
                return typed
    # With pd.NA among them, fractions in a column of whole numbers would stay objects.
    return (
        plain.where(plain.notna(), np.nan) if column.dtype.kind in "iu" else plain
    ).infer_objects()
