"""The bins and the lists of states that a table chose, chosen again from a fold's training rows."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ...core.arrays import Ints
from ...core.errors import PGMError
from ...core.variable import Variable
from ...data.cells import GAP, RawColumn
from ...data.columns import Column, own_column
from ...data.dataset import Dataset, match_names

MOST_MERGED = 10
"""Equal numbers merge bins, so up to so many more may have been asked for than there are."""


def raw_columns(data: Dataset) -> dict[str, RawColumn]:
    """The cells of each variable that has a column."""
    raws = {raw.name: raw for raw in data.sources()}
    return {name: raws[column] for name, column in match_names(data.variables, raws).items()}


def bins_from_cases(data: Dataset) -> dict[str, int]:
    """The variables whose cuts are just where these rows put them, with the count that does so."""
    counts = {}
    for name, raw in raw_columns(data).items():
        if (variable := data.domain[name]).cuts is None:
            continue
        with suppress(PGMError):  # The column has the bins' labels, and no numbers to cut.
            for count in range(len(variable), len(variable) + MOST_MERGED):
                if own_column(raw, count, data.weights, asked=True).variable.cuts == variable.cuts:
                    counts[name] = count
                    break
    return counts


def states_from_cases(data: Dataset) -> list[str]:
    """The variables whose states are whatever their cells hold."""
    return [
        name
        for name, raw in raw_columns(data).items()
        if not (raw.declared or name in data.origins or data.domain[name].is_numeric)
        and data.domain[name].cuts is None
    ]


def recoded(data: Dataset, bins: Mapping[str, int], listed: Collection[str]) -> Dataset:
    """Training rows with so many `bins` of their own, and the `listed` in the states they show."""
    columns, raws = data.columns(), raw_columns(data)
    for at, column in enumerate(columns):
        if (name := column.variable.name) in bins:
            cut = own_column(raws[name], bins[name], data.weights, asked=True)
            columns[at] = cut._replace(
                variable=replace(cut.variable, name=name), origin=column.origin
            )
        elif name in listed:
            columns[at] = _in_seen_states(column)
    return data.with_columns(columns)


def _in_seen_states(column: Column) -> Column:
    variable, codes = column.variable, column.codes
    if len(seen := np.unique(codes[codes >= 0])) in (0, len(variable)):
        return column
    return column._replace(
        variable=Variable.of(variable.name, [variable.given_states[at] for at in seen]),
        codes=np.where(codes < 0, GAP, np.searchsorted(seen, codes)).astype(codes.dtype),
    )


def without_new_states(data: Dataset, listed: Collection[str], training: Ints) -> Dataset:
    """The table with a gap in each cell of the `listed` whose state no training row has."""
    raws, blanked = raw_columns(data), {}
    for name in listed:
        codes, raw = data.codes[data.domain.index(name)], raws[name]
        if (is_new := ~np.isin(codes, codes[training]) & (codes >= 0)).any():
            blanked[raw.name] = replace(raw, codes=np.where(is_new, GAP, raw.codes))
    return replace(data, raw=[blanked.get(raw.name, raw) for raw in data.raw])
