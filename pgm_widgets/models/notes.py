"""Facts that a model records besides its mathematics.

`Notes` holds titles, comments, positions and causal roles. `Fitted` says that a table's numbers
came from data, and `DataColumn` says which column of the data a variable stands for.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from types import MappingProxyType
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar, get_args

from ..core.errors import PGMError, unknown_name
from ..core.messages import say, tr_later
from ..core.variable import as_labels

Point: TypeAlias = tuple[float, float]
T = TypeVar("T")

Role: TypeAlias = Literal["hidden", "selected", "adjusted", "exposure", "outcome"]
ROLES: tuple[str, ...] = get_args(Role)
ROLE_WORDS = {
    "hidden": tr_later("hidden"),
    "selected": tr_later("selected"),
    "adjusted": tr_later("adjusted"),
    "exposure": tr_later("exposure"),
    "outcome": tr_later("outcome"),
}
_EXCLUSIVE = [("hidden", "adjusted"), ("exposure", "outcome")]


class Fitted(NamedTuple):
    """A record that a table was estimated from data.

    Attributes:
        prior: The pseudo-count added to each cell, or None if it differed from cell to cell.
        ess: The pseudo-count spread over the whole table.
        unseen: Where the table's variables had gaps, how many of its rows no complete case
            reached. That is all of them if one of the variables is hidden.
    """

    prior: float | None = 0.0
    ess: float = 0.0
    unseen: int = 0


class DataColumn(NamedTuple):
    """The column of the data that a variable stands for, whatever the variable is renamed to.

    Attributes:
        name: The column's name. None if the variable is hidden only because it has no column.
        labels: Each renamed state, paired with its label in the column.
    """

    name: str | None
    labels: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, plain: Any) -> "DataColumn":
        """The record from its form in JSON: a name, and a list of pairs."""
        name, labels = plain
        return cls(name and str(name), tuple((str(state), str(label)) for state, label in labels))

    def label_of(self, state: str) -> str | None:
        """A state's label in the column. None if a new state has a renamed one's old name."""
        labels = dict(self.labels)
        return labels.get(state, None if state in labels.values() else state)

    def restated(self, before: Mapping[str, str]) -> "DataColumn":
        """The record after an edit. `before` gives the old name of each state that stays."""
        pairs = ((state, self.label_of(old)) for state, old in before.items())
        return self._replace(labels=tuple((s, label) for s, label in pairs if label and label != s))


@dataclass(frozen=True)
class Notes:
    """A model's notes, which `with_notes` changes. Mappings are by variable, and may omit any.

    Attributes:
        title: The model's title.
        comment: Free text about the model.
        positions: The top-left corner of each card, in pixels, with y growing downward.
        labels: A longer title for a variable.
        comments: Free text about a variable.
        roles: A variable's roles: hidden, selected, adjusted, exposure or outcome.
        columns: The column of the data that a variable stands for, in an editor with data.
        step_length: For a DynamicNet, the unit by which dates become steps, such as "day".
        searched: The method of `learn_structure` that chose the graph, if one did.
    """

    title: str = ""
    comment: str = ""
    positions: Mapping[str, Point] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    comments: Mapping[str, str] = field(default_factory=dict)
    roles: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    columns: Mapping[str, DataColumn] = field(default_factory=dict)
    step_length: str = ""
    searched: str = ""

    def __post_init__(self) -> None:
        # Edited models share their notes, so nobody may change them in place.
        for key, value in vars(self).items():
            if isinstance(value, dict):
                object.__setattr__(self, key, MappingProxyType(value))

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Notes, **self.to_dict()), ()

    def renamed(self, old: str, new: str) -> "Notes":
        """The notes after a variable is renamed.

        Args:
            old: Its former name.
            new: Its name from now on.
        """
        return self._mapped(lambda mapping: rekeyed(mapping, old, new))

    def without(self, names: set[str]) -> "Notes":
        """The notes after variables are removed.

        Args:
            names: The variables.
        """
        return self._mapped(lambda mapping: {k: v for k, v in mapping.items() if k not in names})

    def _mapped(self, change: Callable[[Mapping[str, Any]], Mapping[str, Any]]) -> "Notes":
        return replace(
            self,
            positions=change(self.positions),
            labels=change(self.labels),
            comments=change(self.comments),
            roles=change(self.roles),
            columns=change(self.columns),
        )

    def to_dict(self) -> dict[str, Any]:
        """The notes that are not empty, as keyword arguments for `with_notes`."""
        return {
            key: dict(value) if isinstance(value, Mapping) else value
            for key, value in vars(self).items()
            if value
        }


def as_roles(name: str, roles: object) -> tuple[str, ...]:
    """One variable's roles, checked and in the order of ROLES."""
    given = as_labels(roles)
    for role in given:
        if role not in ROLES:
            complaint = say("unknown_role", "There is no role {name!r}.", name=role)
            raise unknown_name(complaint, role, ROLES)
    for first, second in _EXCLUSIVE:
        if first in given and second in given:
            raise PGMError(
                say(
                    "conflicting_roles",
                    "{variable} cannot have both the roles {first} and {second}.",
                    variable=name,
                    first=ROLE_WORDS[first],
                    second=ROLE_WORDS[second],
                )
            )
    return tuple(role for role in ROLES if role in given)


def rekeyed(mapping: Mapping[str, T], old: str, new: str | None) -> dict[str, T]:
    """The mapping with one key renamed in place, or dropped where `new` is None."""
    pairs = ((new if key == old else key, value) for key, value in mapping.items())
    return {key: value for key, value in pairs if key is not None}
