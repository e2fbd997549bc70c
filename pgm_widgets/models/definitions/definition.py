"""What every definition can do.

A definition states a node's numbers: as a full table, or by a rule with fewer parameters. It
compiles to a table, which is all that inference sees. It also follows edits, shows itself as a
sheet, and writes itself as JSON and as Python, so no other code needs to know which one it has.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from importlib import import_module
from pkgutil import iter_modules
from typing import Any, ClassVar, Literal, NamedTuple, Protocol, TypeAlias

import numpy as np

from ...core.arrays import Bools, Floats
from ...core.errors import PGMError, unknown_name
from ...core.labelled import check_ordered, row_by_label
from ...core.messages import say, tr
from ...core.variable import Variable
from ..conditional import table_shape
from ..pieces import Piece

Origin: TypeAlias = Sequence[int | None]
"""For each state after an edit, its place before the edit, or None if it is new."""

Settings: TypeAlias = Mapping[str, str]
"""A definition's choices that are not numbers, such as each variable's off state."""

NodeKind: TypeAlias = Literal["chance", "decision", "utility"]

Cells: TypeAlias = Literal["probabilities", "choice", "weights", "numbers"]
"""What a sheet's row holds: a distribution, a single 1, numbers from 0 up, or any numbers."""


class Node(Protocol):
    """What a definition may read of the node that it is bound to."""

    @property
    def variable(self) -> Variable: ...
    @property
    def parents(self) -> tuple[Variable, ...]: ...
    @property
    def table(self) -> Floats: ...
    @property
    def default_rows(self) -> Bools: ...


class Parameters(NamedTuple):
    """A definition's numbers as labelled rows, which the editor's grid shows and edits.

    Rows run through the combinations of `axes`, last fastest, and columns through `column`.
    `unset` marks the rows that nobody has filled in. `details` are JSON values for the
    definition's own part of the page.
    """

    axes: tuple[Variable, ...]
    column: Variable
    values: Floats
    unset: Bools
    cells: Cells = "probabilities"
    details: Mapping[str, Any] | None = None


class Parameter(NamedTuple):
    """One number of a rule, from 0 to 1, that a sensitivity analysis varies.

    Attributes:
        variable: The node that has the rule.
        kind: "strength", "leak", "weight" (a parent's share of all the weights) or "spread".
        parent: The parent that it belongs to, if any.
        label: Its name in words.
        value: Its present value.
        cell: Its row and column in the rule's sheet.
        piece: If it is an entry of the rule's split form: that piece, and its flat place there.
    """

    variable: str
    kind: Literal["strength", "leak", "weight", "spread"]
    parent: str | None
    label: str
    value: float
    cell: tuple[int, int]
    piece: tuple[int, int] | None = None

    def __repr__(self) -> str:
        return self.label


class Nearest(NamedTuple):
    """`is_settled` is False where a setting had to be guessed, so that the user must choose it."""

    definition: "Definition"
    is_settled: bool = True


class Call(NamedTuple):
    """A call in generated Python. Its arguments are plain values or other calls."""

    function: str
    arguments: tuple[Any, ...]
    keywords: Mapping[str, Any] = {}


def filled(**keywords: Any) -> dict[str, Any]:
    """The keywords of a `Call`, without those that are empty and can be left out."""
    return {key: value for key, value in keywords.items() if value}


class Declaration(ABC):
    """A node's numbers as a user writes them, before they meet the node."""

    defaults: Bools | None = None
    """After an edit, the rows of its table that nobody has filled in."""

    takes_numbers: ClassVar[bool] = False
    """Whether its node, or a parent, may be numeric."""

    def variable_for(self, parents: Sequence[Variable], child: Variable) -> Variable:
        """The node's variable where nobody has stated its states. An equation decides them.

        Args:
            parents: The node's parents, in edge order.
            child: The variable that the node would otherwise have.
        """
        return child

    @abstractmethod
    def bound(self, parents: Sequence[Variable], child: Variable) -> "Definition":
        """The definition checked against a node, with nothing left to infer.

        Args:
            parents: The node's parents, in edge order.
            child: The node's own variable.
        """


class Definition(Declaration):
    """One way to state a node's numbers. A subclass in a module of this folder is found unaided.

    Every method but `bound` and the class methods is called on a bound definition. The four
    that follow edits may return None, and the node then keeps its numbers as a full table.
    """

    form: ClassVar[str]
    """Its name in messages to and from the page."""
    key: ClassVar[str]
    """The entry that holds it in a node of the native format."""
    node_kind: ClassVar[NodeKind] = "chance"
    """The kind of node that it defines."""
    menu_place: ClassVar[int] = 100
    has_table_rows: ClassVar[bool] = False
    """Whether its sheet has the rows of its table, which can then be marked as not filled in."""
    is_linear: ClassVar[bool] = True
    """Whether the probability of any evidence is linear in each row of its sheet."""

    @classmethod
    @abstractmethod
    def title(cls, child: Variable) -> str:
        """Its name in the editor's menu of forms."""

    @classmethod
    @abstractmethod
    def nearest(cls, node: Node, settings: Settings) -> Nearest:
        """The definition of this form whose table is nearest to the node's."""

    @classmethod
    def check_size(cls, parents: Sequence[Variable], child: Variable) -> None:
        """Refuse a node whose table would be too large to make."""
        table_shape(parents, child)

    def is_lazy(self, parents: Sequence[Variable], child: Variable) -> bool:
        """Whether to compile only when the table is read, since it may be huge or not exist."""
        return False

    @abstractmethod
    def compile(self, parents: Sequence[Variable], child: Variable) -> Floats:
        """The full table, with the axes (*parents, child). A utility's child has one state."""

    def split(self, parents: Sequence[Variable], child: Variable) -> list[Piece] | None:
        """Small tables that together give the full one, if it has such a form."""
        return None

    def parameters(self, node: Node) -> list[Parameter]:
        """The numbers that a sensitivity analysis varies in place of the table's entries."""
        return []

    def with_parameter(self, node: Node, parameter: Parameter, value: float) -> Declaration:
        """The definition with another value for a parameter that is in no piece."""
        raise NotImplementedError

    @abstractmethod
    def sheet(self, node: Node) -> Parameters:
        """Its numbers as the grid shows them."""

    @abstractmethod
    def with_sheet(self, node: Node, values: Floats) -> Declaration:
        """The definition with other numbers in the cells of its sheet."""

    @abstractmethod
    def to_json(self, node: Node) -> Any:
        """Plain values, from which `from_json` makes it again."""

    @classmethod
    @abstractmethod
    def from_json(cls, data: Any) -> Declaration:
        """The inverse of `to_json`. `bound` will check the result."""

    @abstractmethod
    def to_python(self, node: Node) -> Any:
        """A `Call` or plain value that gives this definition in `cpts=`."""

    def with_parent(self, node: Node, parent: Variable) -> Declaration | None:
        """After a parent is added last. No posterior may change."""
        return None

    def without_parent(self, node: Node, axis: int) -> Declaration | None:
        """After the parent in this place is removed."""
        return None

    def with_parent_replaced(
        self, node: Node, axis: int, parent: Variable, origin: Origin
    ) -> Declaration | None:
        """After the parent in this place is renamed, or has its states changed."""
        return None

    def with_variable(self, node: Node, child: Variable, origin: Origin) -> Declaration | None:
        """After the node is renamed, or has its states changed."""
        return None

    def recovered(self, table: Floats, child: Variable) -> Declaration | None:
        """After an edit that it left to the full table: the same form, if that gives the result."""
        return None

    def assumptions(self) -> tuple[str, ...]:
        """Sentences on what it reads into the order of states. They are printed with the node."""
        return ()

    def hint(self) -> str:
        """A sentence under its sheet that says how to read it."""
        return ""

    def settings(self, node: Node) -> dict[str, str]:
        """Its choices that are not numbers."""
        return {}

    def with_setting(self, node: Node, name: str, value: str) -> tuple[Declaration, str]:
        """The definition with one setting changed, and a sentence on any numbers that move."""
        raise PGMError(
            say("no_settings", "The form of {node} has nothing to set.", node=node.variable.name)
        )

    def is_unfilled(self, node: Node) -> bool:
        """Whether some of its numbers are still those that nobody chose."""
        return bool(node.default_rows.any())

    def depends_on(self, node: Node, axis: int) -> bool:
        """Whether removing the parent in this place would lose numbers that someone gave."""
        return bool(np.ptp(node.table, axis=axis).any()) and not node.default_rows.all()

    def has_numbers_for(self, node: Node, axis: int, states: Sequence[int]) -> bool:
        """Whether someone gave numbers for these states of the parent in this place."""
        return not node.default_rows.take(states, axis).all()


def definitions() -> dict[str, type[Definition]]:
    """Every definition by its form, in the order of the editor's menu."""
    if not _found:
        for module in iter_modules(import_module(__package__).__path__):
            import_module(f".{module.name}", __package__)
        kinds = Definition.__subclasses__()
        kinds += [each for kind in kinds for each in kind.__subclasses__() if "key" in vars(each)]
        in_order = sorted(kinds, key=lambda kind: kind.menu_place)
        _found.update({kind.form: kind for kind in in_order})
    return _found


_found: dict[str, type[Definition]] = {}


def largest_change(node: Node, table: Floats) -> tuple[float, tuple[int, ...]]:
    """How far a table is from the node's, and where. Rounding and default rows do not count."""
    errors = np.abs(table - node.table)
    is_same = np.isclose(table, node.table, rtol=1e-9, atol=1e-15)
    errors[is_same | node.default_rows[..., None]] = 0
    # Of the two equal errors in a row of two states, the first is named.
    cell = np.unravel_index(np.argmax(errors >= errors.max() * (1 - 1e-9)), errors.shape)
    return float(errors.max()), tuple(map(int, cell))


def by_parent(values: Any, parents: Sequence[Variable], child: Variable) -> dict[str, Any]:
    """A value for each parent, from a mapping, a list in their order, or one value for all."""
    names = [parent.name for parent in parents]
    values = row_by_label(values)
    if not isinstance(values, Collection):
        return dict.fromkeys(names, values)
    if not isinstance(values, Mapping):
        check_ordered(values, tr("The parameters of {node}", node=child.name))
        if len(values) != len(names):
            raise PGMError(
                say(
                    "parent_count",
                    "{node} has {count} parents, not {given}.",
                    node=child.name,
                    count=len(names),
                    given=len(values),
                )
            )
        return dict(zip(names, values, strict=True))
    given = {str(name): value for name, value in values.items()}
    for name in given.keys() - names:
        complaint = say(
            "unknown_parent", "{node} has no parent {name!r}.", node=child.name, name=name
        )
        raise unknown_name(complaint, name, names)
    for name in names:
        if name not in given:
            raise PGMError(
                say(
                    "missing_parameters",
                    "The rule of {node} gives no parameters for its parent {parent}.",
                    node=child.name,
                    parent=name,
                )
            )
    return given


def restated(values: Any, axis: int, origin: Origin, fill: object) -> Any:
    """A copy whose slice i along an axis is the old slice `origin[i]`, or `fill` for None."""
    result = np.take(values, [at or 0 for at in origin], axis)
    np.moveaxis(result, axis, 0)[[at is None for at in origin]] = fill
    return result
