"""Named variables with labelled states, and the ordered set of them that a model has."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from numbers import Integral, Real
from typing import Any, TypeAlias, TypeGuard

import numpy as np

from .errors import PGMError, unknown_name
from .messages import say, say_n, tr, tr_later

DEFAULT_STATES = ("yes", "no")
UNBOUNDED = (-math.inf, math.inf)
TRUTH_LABELS = [("yes", "no"), ("true", "false"), ("1", "0"), ("是", "否"), ("真", "假")]
_A_NAME = tr_later("A name")

StateValue: TypeAlias = str | int | float | bool


def as_label(value: object, what: str = _A_NAME) -> str:
    """The text of a name or state: the number 1 means the label "1", never an index."""
    is_interval = hasattr(value, "closed_right")  # As pandas.cut makes them.
    if not (is_interval or isinstance(value, str | Real | np.bool_)) or value != value:
        raise PGMError(
            say(
                "bad_label",
                "{what} must be text or a number, not {value!r}.",
                what=what,
                value=value,
            )
        )
    text = str(value)
    if not text.strip():
        raise PGMError(say("blank_label", "{what} cannot be blank.", what=what))
    return text


def as_labels(values: object) -> tuple[str, ...]:
    """One name, or any collection of names, as a tuple. A set is sorted."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        return (as_label(values),)
    labels = map(as_label, values)
    return tuple(sorted(labels) if isinstance(values, set | frozenset) else labels)


def first_repeat(labels: Sequence[str]) -> str | None:
    """A label that occurs more than once, if any does."""
    return Counter(labels).most_common(1)[0][0] if len(set(labels)) < len(labels) else None


@dataclass(frozen=True, slots=True)
class Variable:
    """A discrete variable or, with no states, a numeric one.

    `Variable.of` makes a discrete one from unchecked input. `len` and `index` refuse a numeric
    one, so code that knows only states cannot take it for a variable with none.

    Args:
        name: Its name.
        states: The labels of its states.
        cuts: Set where the states are bins of a number: state i holds the values in
            (cuts[i - 1], cuts[i]].
        ends: The least and the greatest value that the bins hold.
        left_closed: Whether state i holds [cuts[i - 1], cuts[i]) instead.
        levels: Numbers that stand for named states, as in Netica.
        values: The states as they were given, where some were numbers or truth values.
    """

    name: str
    states: tuple[str, ...]
    cuts: tuple[float, ...] | None = None
    ends: tuple[float, float] = field(default=UNBOUNDED, repr=False)
    left_closed: bool = field(default=False, repr=False)
    levels: tuple[float, ...] | None = field(default=None, repr=False)
    values: tuple[StateValue, ...] | None = field(default=None, repr=False, compare=False)

    @classmethod
    def of(
        cls,
        name: object,
        states: object = DEFAULT_STATES,
        cuts: Iterable[float] | None = None,
        *,
        ends: Iterable[float] = UNBOUNDED,
        left_closed: bool = False,
        levels: Iterable[float] | None = None,
    ) -> "Variable":
        """A variable from what a user or a file gave, checked.

        Args:
            name: Its name.
            states: Text, numbers or truth values, or adjoining pandas intervals, which make bins.
            cuts: The rising cut points between the states, where they are bins.
            ends: The least and the greatest value that the bins hold.
            left_closed: Whether a cut point belongs to the bin above it, not the one below.
            levels: A number that stands for each state, where they are not bins.
        """
        name = as_label(name, tr_later("A variable's name"))
        if isinstance(states, str | set | frozenset) or not isinstance(states, Iterable):
            raise PGMError(
                say(
                    "bad_states",
                    "The states of {variable} must be a list of labels, not {states!r}.",
                    variable=name,
                    states=states,
                )
            )
        given = list(states)
        labels = tuple(
            state
            if type(state) is str and state.strip()
            else as_label(state, tr("A state of {variable}", variable=name))
            for state in given
        )
        if not labels:
            raise PGMError(say("no_states", "{variable} needs at least one state.", variable=name))
        if (repeat := first_repeat(labels)) is not None:
            raise PGMError(
                say(
                    "repeated_state",
                    "{variable} has the state {name!r} twice.",
                    variable=name,
                    name=repeat,
                )
            )
        typed = tuple(map(_state_value, given, labels))
        values = None if typed == labels else typed
        if cuts is None and _are_bins(given):
            cuts, ends = [each.right for each in given[:-1]], (given[0].left, given[-1].right)
            left_closed = given[0].closed_left
        if cuts is not None:
            inner, (low, high) = tuple(map(float, cuts)), map(float, ends)
            if len(inner) != len(labels) - 1 or not all(a < b for a, b in pairwise(inner)):
                raise PGMError(
                    say_n(
                        "bad_cuts",
                        "The bins of {variable} need {count} rising cut point.",
                        "The bins of {variable} need {count} rising cut points.",
                        len(labels) - 1,
                        variable=name,
                    )
                )
            if not low <= min(inner, default=high) or not max(inner, default=low) <= high:
                raise PGMError(
                    say(
                        "bad_cuts",
                        "The cut points of {variable} must lie from {low:g} to {high:g}.",
                        variable=name,
                        low=low,
                        high=high,
                    )
                )
            return cls(name, labels, inner, (low, high), bool(left_closed), values=values)
        if levels is not None:
            levels = tuple(map(float, levels))
            if len(levels) != len(labels) or not all(map(math.isfinite, levels)):
                raise PGMError(
                    say(
                        "bad_levels",
                        "{variable} needs {count} finite levels, one for each state.",
                        variable=name,
                        count=len(labels),
                    )
                )
        return cls(name, labels, levels=levels, values=values)

    def __len__(self) -> int:
        if size := len(self.states):
            return size
        raise not_discrete(self.name)

    def __bool__(self) -> bool:
        return True

    @property
    def is_numeric(self) -> bool:
        """Whether it takes any number, and so has no states."""
        return not self.states

    @property
    def numbers(self) -> tuple[float, ...] | None:
        """The number that each state is or stands for, or None where they are text or bins."""
        if self.levels is not None or self.cuts is not None:
            return self.levels
        if not self.values or any(isinstance(value, str) for value in self.values):
            return None
        return tuple(map(float, self.values))

    def checked_numbers(self) -> tuple[float, ...]:
        """`numbers`, or an error where there are none."""
        if (numbers := self.numbers) is None:
            raise PGMError(
                say(
                    "states_not_numbers",
                    "The states of {variable} are text, not numbers or bins: {states!r:and}.",
                    variable=self.name,
                    states=self.states,
                )
            )
        return numbers

    @property
    def true_place(self) -> int | None:
        """The place of the state that means true, where the labels are a pair like yes and no."""
        labels = tuple(state.casefold() for state in self.states[:3])
        return 0 if labels in TRUTH_LABELS else 1 if labels[::-1] in TRUTH_LABELS else None

    @property
    def given_states(self) -> tuple[StateValue, ...]:
        """The states in the type that they came in."""
        return self.values or self.states

    def index(self, state: object) -> int:
        """The position of a state among the states.

        Args:
            state: A label, a number that falls in a bin or is a state's level, or a truth value
                where the states are a pair like yes and no.
        """
        if (self.cuts is not None or self.levels is not None) and _is_number(state):
            if self.cuts is not None:
                return self._unambiguous(state, self._bin(state, self.cuts))
            if self.levels is not None and self.levels.count(state) == 1:
                return self._unambiguous(state, self.levels.index(state))
        try:
            return self.states.index(str(state))
        except ValueError:
            alike = [at for at, label in enumerate(self.states) if _spells(label, state)]
        if len(alike) == 1:
            return alike[0]
        if isinstance(state, bool | np.bool_) and (true := self.true_place) is not None:
            return true if state else 1 - true
        if self.is_numeric:
            raise not_discrete(self.name)
        if state is None or (isinstance(state, float) and state != state):
            raise PGMError(
                say(
                    "missing_state",
                    "{value} is not a state of {variable}. Leave out what is not known.",
                    value=state,
                    variable=self.name,
                )
            )
        complaint = say(
            "unknown_state", "{variable} has no state {name!r}.", variable=self.name, name=state
        )
        raise unknown_name(complaint, state, self.states)

    def _bin(self, number: float, cuts: tuple[float, ...]) -> int:
        low, high = self.ends
        if not low <= number <= high:
            raise PGMError(
                say(
                    "outside_bins",
                    "{value} is outside the bins of {variable}, which run from {low:g} to "
                    "{high:g}.",
                    value=number,
                    variable=self.name,
                    low=low,
                    high=high,
                )
            )
        return (bisect_right if self.left_closed else bisect_left)(cuts, number)

    def _unambiguous(self, number: float, place: int) -> int:
        """The place that a number has by its bin or level, unless it is another state's label."""
        for at, label in enumerate(self.states):
            if at != place and _spells(label, number):
                raise PGMError(
                    say(
                        "ambiguous_state",
                        "{value} is both a state of {variable} and a value of its state "
                        "{state!r}. Give the state as text.",
                        value=number,
                        variable=self.name,
                        state=self.states[place],
                    )
                )
        return place


def not_discrete(name: str) -> PGMError:
    """The error for using a numeric variable where states or a table are needed."""
    return PGMError(
        say(
            "numeric_variable",
            "{variable} is numeric, and this works only on discrete variables and their tables.",
            variable=name,
        )
    )


def _is_number(state: object) -> TypeGuard[float]:
    return isinstance(state, Real) and not isinstance(state, bool) and state == state


def _are_bins(states: list[Any]) -> bool:
    """Whether these are pandas intervals of numbers, each starting where the last one ends."""
    return all(
        getattr(each, "closed", None) in ("left", "right") and isinstance(each.left, Real)
        for each in states
    ) and all(a.right == b.left and a.closed == b.closed for a, b in pairwise(states))


def _state_value(state: Any, label: str) -> StateValue:
    """A plain number or truth value whose text is the label. Anything else is its label."""
    if isinstance(state, str):
        return label
    if isinstance(state, bool | np.bool_):
        return bool(state)
    if isinstance(state, Integral):
        return int(state) if str(int(state)) == label else label
    if isinstance(state, float | np.floating) and math.isfinite(state):
        return float(label) if str(float(label)) == label else label
    return label


def spelt_value(label: str) -> StateValue:
    """The number or truth value that Python writes as this label, or else the label."""
    for read in ({"True": True, "False": False}.__getitem__, int, float):  # verbatim
        with suppress(KeyError, ValueError):
            return _state_value(read(label), label)
    return label


def _spells(label: str, value: object) -> bool:
    """Whether a label is this number or truth value spelt another way, as "1" is for 1.0."""
    if isinstance(value, bool | np.bool_):
        return label.casefold() in (str(value).casefold(), str(int(value)))
    try:
        return isinstance(value, Real) and float(label) == value
    except ValueError:
        return False


class Domain:
    """A model's variables in order.

    Values for every state of every variable travel as one flat vector, in which variable i
    owns `offsets[i]:offsets[i + 1]`. `domain[name]` gives a variable.

    Args:
        variables: The variables, each with a different name.

    Attributes:
        names: Each variable's name.
        indices: Each name's position.
        sizes: Each variable's number of states, which is 0 for a numeric one.
        numeric: The names of the numeric variables.
        offsets: Where each variable starts in the flat vector, and then that vector's length.
    """

    __slots__ = ("indices", "names", "numeric", "offsets", "sizes", "variables")

    def __init__(self, variables: Iterable[Variable]) -> None:
        self.variables = tuple(variables)
        self.names = tuple(variable.name for variable in self.variables)
        if (name := first_repeat(self.names)) is not None:
            raise PGMError(
                say(
                    "repeated_variable",
                    "A model cannot have the variable {name!r} twice.",
                    name=name,
                )
            )
        self.indices = {name: index for index, name in enumerate(self.names)}
        self.sizes = tuple(len(variable.states) for variable in self.variables)
        self.offsets = (0, *accumulate(self.sizes))
        self.numeric = tuple(v.name for v in self if v.is_numeric) if 0 in self.sizes else ()

    def check_discrete(self) -> None:
        """Refuse to go on if any variable is numeric."""
        if self.numeric:
            raise not_discrete(self.numeric[0])

    def index(self, name: object) -> int:
        """A variable's position in the order.

        Args:
            name: The variable.
        """
        try:
            return self.indices[str(name)]
        except KeyError:
            complaint = say("unknown_variable", "There is no variable {name!r}.", name=name)
            raise unknown_name(complaint, name, self.names) from None

    def span(self, index: int) -> slice:
        """A variable's part of the flat vector.

        Args:
            index: The variable's position.
        """
        return slice(self.offsets[index], self.offsets[index + 1])

    def describe(self, place: int) -> str:
        """A state with its variable, as "Rain = yes".

        Args:
            place: The state's position in the flat vector.
        """
        index = bisect_right(self.offsets, place) - 1
        return f"{self.names[index]} = {self.variables[index].states[place - self.offsets[index]]}"

    def __getitem__(self, name: object) -> Variable:
        return self.variables[self.index(name)]

    def __contains__(self, name: object) -> bool:
        return str(name) in self.indices

    def __iter__(self) -> Iterator[Variable]:
        return iter(self.variables)

    def __len__(self) -> int:
        return len(self.variables)
