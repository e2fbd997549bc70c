"""A table as the grid shows it: labelled rows of numbers, which can be written back.

The parameters of every definition, and a potential, take this shape, so one grid edits all.
"""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypedDict

import numpy as np

from ..core.arrays import Bools, Floats
from ..core.errors import PGMError, TooLarge
from ..core.messages import say
from ..core.variable import Variable
from ..models.definitions.definition import Cells
from ..models.directed import DirectedModel
from ..models.dynamic.lags import at_step
from ..models.dynamic.network import DynamicNet
from ..models.dynamic.template import no_start, start_steps
from ..models.family import Family
from ..models.model import Model
from ..models.potentials import PotentialModel

MAX_SHEET_CELLS = 1_000_000


class Axis(TypedDict):
    name: str
    states: Sequence[str]


class SentSheet(TypedDict):
    key: str
    """Changes when row numbers change their meaning."""
    form: str
    """That of a definition, or "potential"."""
    cells: Cells
    """What a row holds: a distribution, a single 1, numbers from 0 up, or any numbers."""
    axes: list[Axis]
    column: Axis
    values: bytes
    defaults: list[int]
    """The rows that nobody has filled in."""


@dataclass(frozen=True)
class Sheet:
    """Rows run through the combinations of `axes`, last fastest, and columns through `column`.

    `form` is that of a definition, or "potential".
    """

    form: str
    axes: tuple[Variable, ...]
    column: Variable
    values: Floats
    defaults: Bools
    write: Callable[[Floats, Bools], Model]
    cells: Cells = "probabilities"
    details: Mapping[str, Any] | None = None

    @property
    def key(self) -> str:
        """Changes when row numbers change their meaning, so that a late edit cannot go astray."""
        shape = repr((self.form, self.axes, self.column)).encode(errors="backslashreplace")
        return hashlib.blake2b(shape, digest_size=8).hexdigest()

    def sent(self) -> SentSheet:
        return {
            "key": self.key,
            "form": self.form,
            "cells": self.cells,
            "axes": list(map(sent_axis, self.axes)),
            "column": sent_axis(self.column),
            "values": self.values.tobytes(),
            "defaults": np.flatnonzero(self.defaults).tolist(),
        }

    def with_rows(self, key: str, rows: Mapping[int, Sequence[float]]) -> Model:
        if key != self.key:
            raise PGMError(
                say(
                    "stale_edit",
                    "The table of {node} has changed shape since that edit.",
                    node=self.column.name,
                )
            )
        values, defaults = self.values.copy(), self.defaults.copy()
        for row, numbers in rows.items():
            if not 0 <= row < len(values) or len(numbers) != len(self.column):
                raise PGMError(
                    say(
                        "no_such_row",
                        "The table of {node} has no such row as {row}.",
                        node=self.column.name,
                        row=row,
                    )
                )
            values[row], defaults[row] = numbers, False
        return self.write(values, defaults)


def sent_axis(variable: Variable) -> Axis:
    return {"name": variable.name, "states": variable.states}


def sheet_of(model: Model, scope: Sequence[str]) -> Sheet:
    """The table of the one node in `scope`, or the potential on all of them.

    A dynamic network's start table has its first step before the node, as in ["0", "Rain"].
    """
    if not scope:
        raise PGMError(say("no_variables", "A table needs a variable."))
    if isinstance(model, PotentialModel):
        sheet = _potential_sheet(model, scope)
    elif isinstance(model, DynamicNet) and len(scope) == 2 and scope[0].isdecimal():
        sheet = _start_sheet(model, scope[1], int(scope[0]))
    else:
        assert isinstance(model, DirectedModel)
        sheet = _node_sheet(model, model.family(scope[-1]))
    if sheet.values.size > MAX_SHEET_CELLS:
        raise TooLarge(
            say(
                "sheet_too_large",
                "This table has {cells:,} cells, and the grid takes {most:,}. Give the node a "
                "noisy rule, or edit its table in Python.",
                cells=sheet.values.size,
                most=MAX_SHEET_CELLS,
            )
        )
    return sheet


def _node_sheet(model: DirectedModel, family: Family) -> Sheet:
    def write(values: Floats, unset: Bools) -> Model:
        return model.with_families([family.with_sheet(values, unset)])

    definition = family.definition
    axes, column, values, unset, cells, details = definition.sheet(family)
    column = replace(column, name=family.name)  # The page knows a sheet by its column's name.
    return Sheet(definition.form, axes, column, values, unset, write, cells, details)


def _start_sheet(model: DynamicNet, name: str, step: int) -> Sheet:
    """A start table is edited as a plain table, whatever rule gave its numbers."""
    if step not in start_steps(model.family(name)):
        raise no_start(model.family(name), step)
    family = replace(model.family(name, step), rule=None)

    def write(values: Floats, unset: Bools) -> Model:
        return model.with_families((), [family.with_sheet(values, unset)])

    sheet = _node_sheet(model, family)
    return replace(sheet, column=replace(sheet.column, name=at_step(name, step)), write=write)


def _potential_sheet(model: PotentialModel, scope: Sequence[str]) -> Sheet:
    table = model.potential(list(scope))
    rows = table.values.reshape(-1, table.shape[-1])

    def write(values: Floats, _: Bools) -> Model:
        return model.with_potential(table.variables, values.reshape(table.shape))

    unmarked = np.zeros(len(rows), bool)
    return Sheet("potential", table.axes[:-1], table.axes[-1], rows, unmarked, write, "weights")
