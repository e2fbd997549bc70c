"""GeNIe's temporal plate, which holds the nodes that repeat at every step.

<nodes> has each node's table for step 0. <dynamic> has a table for each order of its temporal arcs,
which lists the parents that many steps back and serves from that step on. Its axes are the parents
in the same step, then the temporal ones from the lowest order up, then the node.

Outside the plate, an anchor is a parent of step 0 alone, and a terminal node is a child of the last
step. A terminal <mau> adds up every step. Any other node is static.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import quote, unquote

from ...core.arrays import frozen
from ...core.errors import FormatError, unknown_name
from ...core.messages import listed, say, tr
from ...core.variable import Variable
from ...document.document import Document
from ...document.settings import TimeSettings
from ...document.timeline import most_steps
from ...models.decisions.kinds import directed_model
from ...models.definitions.deterministic import Deterministic
from ...models.definitions.noisy_max import NoisyMax
from ...models.directed import DirectedModel
from ...models.dynamic.lags import (
    at_step,
    check_node_name,
    checked_lag,
    lagged,
    lagged_name,
    split_lag,
)
from ...models.dynamic.network import DynamicNet
from ...models.dynamic.unrolling import MAX_UNROLLED_NODES
from ...models.family import Family
from .. import losses
from ..builder import NetworkBuilder
from ..limits import FileTooLarge, check_cells
from ..naming import renamed_family
from ..reporting import located
from ..syntax.xml import Element
from .xdsl_equations import properties_of

PLATE, _ANCHOR, _TERMINAL, _STATIC = "plate", "anchor", "terminal", "normal"
_PARENTS = "pgm_parents"
"""The property that keeps a node's parents in the model's order, where that is not GeNIe's."""
_CHANCE_TAGS = {"cpt", "deterministic", "noisymax"}
_STEP_GAP = 160


def place_of(node: Element) -> str:
    """Where a node stands in relation to the plate."""
    return node.get("dynamic").strip().lower() or _STATIC


def has_plate(root: Element, nodes: Sequence[Element], is_ours: bool) -> bool:
    """An empty plate counts only in a file of this package, where all the nodes are static."""
    groups = root.all("dynamic")
    return any(is_ours or g.children for g in groups) or any(place_of(n) != _STATIC for n in nodes)


@dataclass
class PlateBuilder(NetworkBuilder):
    """A builder in which a node has several tables, given in the order of their first steps."""

    places: dict[str, str] = field(default_factory=dict)
    _steps: dict[str, list[int]] = field(default_factory=dict)
    _earlier: dict[str, list[Family]] = field(default_factory=dict)
    _parent_orders: dict[str, list[str]] = field(default_factory=dict)
    _slices: str = ""

    def tables(self, root: Element, nodes: Sequence[Element], is_ours: bool) -> list[Element]:
        """Each node's tables in turn, with all their parents listed, named like `Rain[t-1]`."""
        for node in nodes:
            name = node.get("id")
            with located(node.line):
                check_node_name(name)
            self.places[name] = place_of(node)
            if self.places[name] not in (PLATE, _ANCHOR, _TERMINAL, _STATIC):
                self.refuse(tr("nodes of an unknown temporal type"), name)
            if node.tag == "equation":
                self.refuse(tr("equation nodes together with a plate"), name)
            self._parent_orders[name] = unquote(properties_of(node).get(_PARENTS, "")).split()
        self.check_supported()
        later = self._temporal_tables(root, {node.get("id"): node.tag for node in nodes})
        self.check_supported()
        if not is_ours and (names := listed((n for n, own in later.items() if len(own) > 1), 20)):
            self.remarks.append(
                say(
                    "unconfirmed_order",
                    "There are temporal arcs of several orders into {nodes}. Their tables were "
                    "read with the lowest order first, which has not been confirmed: compare them "
                    "with GeNIe's.",
                    nodes=names,
                )
            )
        return [table for node in nodes for table in self._own(node, later.get(node.get("id"), {}))]

    def _temporal_tables(
        self, root: Element, tags: Mapping[str, str]
    ) -> dict[str, dict[int, Element]]:
        """The elements of <dynamic>, by node and order."""
        later: dict[str, dict[int, Element]] = {}
        for group in root.all("dynamic"):
            self._slices = group.get("numslices")
            for table in group.children:
                name = table.get("id")
                with located(table.line):
                    for each in (name, *table.text_of("parents").split()):
                        self._check_in_plate(each)
                    order = checked_lag(_count(table.get("order"), "order"))
                    if later.setdefault(name, {}).setdefault(order, table) is not table:
                        raise FormatError(
                            say(
                                "two_definitions",
                                "{node} has two tables of order {order}.",
                                node=name,
                                order=order,
                            )
                        )
                if table.tag == "mau":
                    self.refuse(tr("mau nodes with temporal arcs"), name)
                elif table.tag != tags[name] and not {table.tag, tags[name]} <= _CHANCE_TAGS:
                    self.refuse(tr("nodes whose kind changes with the step"), name)
        return later

    def _check_in_plate(self, name: str) -> None:
        if name not in self.places:
            complaint = say(
                "unknown_variable",
                "A temporal arc needs the undeclared variable {name!r}.",
                name=name,
            )
            raise unknown_name(complaint, name, self.places)
        if self.places[name] != PLATE:
            raise FormatError(
                say(
                    "outside_plate",
                    "{node} has a temporal arc, but is not in the plate.",
                    node=name,
                )
            )

    def _own(self, node: Element, later: Mapping[int, Element]) -> Iterator[Element]:
        name = node.get("id")
        with located(node.line):
            parents = node.text_of("parents").split()
            self._check_arrows(name, parents, later)
        if self.places[name] == PLATE:
            outside = {self.places.get(parent, PLATE) for parent in parents} - {PLATE}
            if _TERMINAL in outside:
                self.refuse(tr("nodes in the plate with a terminal parent"), name)
            elif outside and node.tag == "mau":
                self.refuse(tr("mau nodes in the plate with a parent outside it"), name)
        self._steps[name] = [0, *sorted(later)]
        yield node
        parents = [parent for parent in parents if self.places.get(parent) != _ANCHOR]
        for order, table in sorted(later.items()):
            parents += [lagged_name(each, order) for each in table.text_of("parents").split()]
            whole = Element(table.tag, {"id": name}, table.line)
            listing = Element("parents", {}, table.line)
            listing.text = " ".join(parents)
            whole.children = [listing, *(each for each in table.children if each.tag != "parents")]
            yield whole

    def _check_arrows(self, name: str, parents: list[str], later: Mapping[int, Element]) -> None:
        for parent in parents:
            check_node_name(parent)
            ends = self.places.get(parent), self.places[name]
            if ends in ((PLATE, _STATIC), (PLATE, _ANCHOR)):
                raise FormatError(
                    say(
                        "static_child",
                        "{child} has the parent {parent} in the plate, so it must be in the plate "
                        "too, or be a terminal node.",
                        child=name,
                        parent=parent,
                    )
                )
            if ends == (_ANCHOR, PLATE) and 1 not in later:
                raise FormatError(
                    say(
                        "no_table",
                        "{node} has no table for step 1, where the anchor {parent} is no longer "
                        "its parent.",
                        node=name,
                        parent=parent,
                    )
                )

    def scope(self, name: str, parents: list[str]) -> tuple[Variable, tuple[Variable, ...]]:
        if name in self._families:
            self._earlier.setdefault(name, []).append(self._families.pop(name))
        past = {
            lagged_name(node, lag): lagged(self.variables[node], lag)
            for node, lag in map(split_lag, parents)
            if lag and node in self.variables
        }
        self.variables |= past  # Lagged parents are variables only while a table is being made.
        scope = super().scope(name, parents)
        for parent in past:
            del self.variables[parent]
        return scope

    def document(self, *, expect_tables: bool = True, forgetful: bool = False) -> Document:
        """A DynamicNet if one can hold the plate, and otherwise the unrolled network."""
        stages: dict[str, dict[int, Family]] = {}
        for name in self.variables:
            own = map(self.with_origin, [*self._earlier.get(name, ()), self._families[name]])
            stages[name] = dict(zip(self._steps[name], own, strict=True))
        every = [family for own in stages.values() for family in own.values()]
        self.remarks += self._repairs(every, expect_tables)
        if obstacles := [name for name, own in stages.items() if not self._fits(name, own)]:
            return Document(self._unrolled(stages, obstacles))
        usual, start = [], []
        for name, by_step in stages.items():
            families, order = list(by_step.values()), self._parent_orders[name]
            if sorted(order) == sorted(families[-1].parent_names):
                families = [_reordered(family, order) for family in families]
            usual.append(families[-1])
            start += families[:-1]
        static = [name for name in stages if self.places[name] != PLATE]
        model = self.annotated(DynamicNet.from_families(usual, start, static))
        if not re.fullmatch("[1-9][0-9]{0,8}", self._slices):  # The template needs no count.
            return Document(model)
        return Document(model, time=TimeSettings(min(int(self._slices), most_steps(model))))

    def _fits(self, name: str, own: Mapping[int, Family]) -> bool:
        """Whether a DynamicNet can hold this node. Each of its tables must add a parent."""
        allowed = (PLATE, _STATIC) if self.places[name] == PLATE else (_STATIC, _ANCHOR, _TERMINAL)
        return (
            name not in self.kinds
            and all(self.places[parent] in allowed for parent in own[0].parent_names)
            and len({family.parents for family in own.values()}) == len(own)
        )

    def _unrolled(
        self, stages: Mapping[str, Mapping[int, Family]], obstacles: list[str]
    ) -> DirectedModel:
        steps = _count(self._slices, "numslices")
        repeated = [name for name in stages if self.places[name] == PLATE]
        _check_unrolled_size([stages[name] for name in repeated], steps)
        copies = [(name, 0) for name in stages if self.places[name] in (_STATIC, _ANCHOR)]
        copies += [(name, step) for step in range(steps if repeated else 0) for name in repeated]
        copies += [(name, steps - 1) for name in stages if self.places[name] == _TERMINAL]

        def called(parent: str, step: int) -> str:
            name, lag = split_lag(parent)
            return at_step(name, step - lag) if self.places[name] == PLATE else name

        families, current = [], dict[str, Family]()
        for name, step in copies:
            own = stages[name]
            family = current[name] = own.get(step) or current.get(name, own[0])
            scope = (*family.parents, family.variable)
            renamed = {each.name: replace(each, name=called(each.name, step)) for each in scope}
            families.append(renamed_family(family, renamed))

        def copied(notes: Mapping[str, Any]) -> dict[str, Any]:
            return {called(name, step): notes[name] for name, step in copies if name in notes}

        xs = [x for name, (x, _) in self.positions.items() if self.places[name] == PLATE]
        width = max(xs, default=0) - min(xs, default=0) + _STEP_GAP
        self.positions = {
            called(name, step): (point[0] + step * width, point[1])
            for name, step in copies
            if (point := self.positions.get(name))
        }
        self.labels = {
            called(name, step): at_step(label, step) if self.places[name] == PLATE else label
            for name, step in copies
            if (label := self.labels.get(name))
        }
        self.comments, self.roles = copied(self.comments), copied(self.roles)
        self.remarks.append(
            say(
                "plate_unrolled",
                "The plate was read unrolled, from step 0 to step {last:,}, because of {nodes}. A "
                "DynamicNet holds no decisions or utilities, and nothing that is tied to the first "
                "or last step alone.",
                last=steps - 1,
                nodes=listed(obstacles, 20),
            )
        )
        return self.annotated(directed_model(families))


def _count(text: str, attribute: str) -> int:
    digits = text.strip()
    if not (digits.isdecimal() and len(digits) < 19 and int(digits)):
        raise FormatError(
            say(
                "bad_count",
                "In <dynamic>, {attribute} must be a whole number of at least 1, not {text!r}.",
                attribute=attribute,
                text=text[:40],
            )
        )
    return int(digits)


def _check_unrolled_size(stages: Sequence[Mapping[int, Family]], steps: int) -> None:
    if (count := steps * len(stages)) > MAX_UNROLLED_NODES:
        raise FileTooLarge(
            say(
                "too_many_steps",
                "The plate has to be unrolled, and its {steps:,} steps would give {count:,} nodes; "
                "the limit is {limit:,}. Use fewer slices.",
                steps=steps,
                count=count,
                limit=MAX_UNROLLED_NODES,
            )
        )
    cells = 0
    for own in stages:
        for (first, family), end in zip(own.items(), [*list(own)[1:], steps], strict=True):
            size = math.prod(map(len, (*family.parents, family.variable)))
            cells += size * max(min(end, steps) - first, 0)
    check_cells(cells)


def _reordered(family: Family, order: Sequence[str]) -> Family:
    """The same numbers, with the parents that the family has in this order."""
    names = family.parent_names
    axes = [names.index(name) for name in order if name in names]
    if axes == sorted(axes):
        return family
    child, parents = family.variable, tuple(family.parents[axis] for axis in axes)
    if isinstance(family.rule, NoisyMax):
        return Family.of(child, parents, family.rule).with_fitted(family.fitted)
    table = family.table.transpose(*axes, len(axes)).copy()
    if isinstance(family.rule, Deterministic):
        results = Deterministic([child.states[at] for at in table.argmax(axis=-1).flat])
        return Family.of(child, parents, results).with_fitted(family.fitted)
    marks = None if family.defaults is None else frozen(family.defaults.transpose(axes).copy())
    return Family(child, parents, frozen(table), marks, fitted=family.fitted)


def written_tables(
    model: DynamicNet, name: str, tags: set[str], remarks: list[str]
) -> tuple[dict[int, Family], dict[str, str]]:
    """A node's families by order, with GeNIe's axes, and the property that restores the model's.

    `tags` has the kind of GeNIe node that each family would be. There a node is of just one kind.
    """
    families, own = model.families_by_step(name), model.parents(name)
    if len(tags) > 1 or "cpt" in tags:
        remarks += losses.lost_rules([family for family in families.values() if family.rule][-1:])
        families = {
            step: Family(f.variable, f.parents, f.table, fitted=f.fitted)
            for step, f in families.items()
        }
    order = tuple(sorted(own, key=lambda parent: split_lag(parent)[1]))
    properties = {} if order == own else {_PARENTS: quote(" ".join(own), safe=" []")}
    return {step: _reordered(family, order) for step, family in families.items()}, properties
