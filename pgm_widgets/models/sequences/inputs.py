"""Reading sequences as users write them: lists, text, arrays and pandas columns, with gaps."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence, Set
from functools import cached_property
from itertools import chain
from operator import attrgetter
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ...core.aliases import Label
from ...core.arrays import Ints
from ...core.errors import PGMError, TooLarge, UnknownName, unknown_name
from ...core.messages import say, say_n, tr, tr_later, tr_n
from ...core.table import Table
from ...core.variable import Variable, as_label
from ...inference.chains.chain import DeadEnd, bounds_of
from ..estimator import check_same_rows

GAP = -1
NEXT_STATE = "next state"  # verbatim: the name of an axis
WHOLE = re.compile("0|[1-9][0-9]{0,8}")
MAX_LOOKUP_RANGE = 2**16
MAX_TRELLIS_CELLS = 2**26
_NDIM, _DTYPE = attrgetter("ndim"), attrgetter("dtype")


Token: TypeAlias = Label | Iterable[str] | Mapping[str, object] | None
"""One step: a symbol or a word, a CRF's list or dict of features, or None for a gap."""

Steps: TypeAlias = Iterable[Token]
"""One sequence."""

Paths: TypeAlias = Iterable[Iterable[Label]]
"""For each sequence, its state at every step."""

Row: TypeAlias = ArrayLike | Mapping[Any, float] | Table
Rows: TypeAlias = Row | Sequence[Row] | Mapping[Any, Row]
"""A table's numbers: in order, or by label in mappings or a pandas table."""


def as_sequence(items: Any, what: str = tr_later("A sequence")) -> Any:
    """Something with a length and an order. Text is a sequence of characters."""
    if isinstance(items, list | tuple | str):
        return items
    if isinstance(items, np.ndarray) and items.ndim:
        return items
    if isinstance(items, Mapping | Set | np.ndarray) or hasattr(items, "columns"):
        raise PGMError(
            say(
                "not_a_list",
                "{what} must be a list, not a {type}.",
                what=what,
                type=type(items).__name__,
            )
        )
    if not isinstance(items, Iterable):
        raise PGMError(
            say("not_a_list", "{what} must be a list, not {value!r}.", what=what, value=items)
        )
    return list(items)


def as_batch(sequences: Any, symbols: Container[str] = ()) -> list[Any]:
    """A list of sequences. One sequence on its own is refused, not read as many short ones."""
    batch = list(as_sequence(sequences, tr_later("The sequences")))
    if isinstance(sequences, np.ndarray) and sequences.shape[1:] == (1,) and len(batch) > 1:
        raise PGMError(
            say(
                "not_a_batch",
                "This takes a list of sequences, but got a column. Write [column.ravel()].",
            )
        )
    if batch and all(_is_one_step(item, symbols) for item in batch):
        raise PGMError(
            say(
                "not_a_batch",
                "This takes a list of sequences, but got a single one. Write [sequence].",
            )
        )
    kinds = set(map(type, batch))
    if kinds <= {list, tuple, str} or (kinds == {np.ndarray} and all(map(_NDIM, batch))):
        return batch
    return [as_sequence(sequence) for sequence in batch]


def _is_one_step(item: object, symbols: Container[str]) -> bool:
    if isinstance(item, str):
        return len(item) == 1 or item in symbols
    return not isinstance(item, Iterable)


def lengths_of(batch: Sequence[Any]) -> Ints:
    return np.fromiter(map(len, batch), np.intp, len(batch))


def check_trellis_size(steps: int, states: int) -> None:
    if steps * states > MAX_TRELLIS_CELLS:
        raise TooLarge(
            say(
                "trellis_too_large",
                "{steps:,} steps with {states:,} states make {cells:,} cells; the limit is "
                "{limit:,}. Pass fewer or shorter sequences at a time.",
                steps=steps,
                states=states,
                cells=steps * states,
                limit=MAX_TRELLIS_CELLS,
            )
        )


def upright(table: Any, columns: str) -> Any:
    """A frame whose index is named for what belongs across its top, turned the right way round."""
    is_frame = hasattr(table, "iloc") and table.ndim == 2
    return table.T if is_frame and table.index.name == columns != table.columns.name else table


def as_tagged(sequences: Any, paths: Any) -> tuple[list[Any], list[Any]]:
    """Sequences and their states as two batches that match, step for step."""
    check_same_rows(sequences=sequences, paths=paths)
    both = [as_sequence(each, tr_later("The sequences")) for each in (sequences, paths)]
    for sequence, path in zip(*both, strict=False):
        if hasattr(path, "iloc"):
            check_same_rows(sequence=sequence, path=path)
    sequences, paths = map(as_batch, both)
    check_paired(sequences, paths)
    return sequences, paths


def check_paired(sequences: Sequence[Any], paths: Sequence[Any]) -> None:
    """Tagged data has one state for each step."""
    if len(sequences) != len(paths):
        raise PGMError(
            say_n(
                "length_mismatch",
                "There is {count:,} sequence, but states for {paths:,}.",
                "There are {count:,} sequences, but states for {paths:,}.",
                len(sequences),
                paths=len(paths),
            )
        )
    for number, (sequence, path) in enumerate(zip(sequences, paths, strict=True)):
        if len(sequence) != len(path):
            raise PGMError(
                say(
                    "length_mismatch",
                    "Sequence {sequence} has {steps}, but {states}.",
                    sequence=number,
                    steps=tr_n("{count:,} step", "{count:,} steps", len(sequence)),
                    states=tr_n("{count:,} state", "{count:,} states", len(path)),
                )
            )
    if not any(map(len, sequences)):
        raise PGMError(
            say("no_data", "There is nothing to learn from: the sequences hold no steps.")
        )


def is_gap(item: Any) -> bool:
    """None, NaN or pandas' NA."""
    if isinstance(item, float | np.floating):
        return bool(item != item)
    return item is None or type(item).__name__ == "NAType"


def label_of(item: Any, known: Container[str] = ()) -> str:
    """An item's label. A gap turns a column of whole numbers into floats, so 2.0 means "2"."""
    if isinstance(item, str):
        return str(item)
    if isinstance(item, float | np.floating) and item.is_integer() and str(item) not in known:
        return str(int(item))
    return as_label(item, tr_later("A step"))


def labels_in(batch: Sequence[Any]) -> list[Any]:
    """The distinct labels in order of first appearance, with numbers still numbers."""
    try:
        items = dict.fromkeys(chain.from_iterable(batch))
    except TypeError:
        raise _nested() from None
    labels = {label_of(item): item for item in items if not is_gap(item)}
    # An item differs from its label only where 2.0 was read as "2".
    return [item if str(item) == label else int(item) for label, item in labels.items()]


def place(sequence: int, step: int, count: int) -> str:
    """Such as "step 3 of sequence 0". Both count from 0, as Python does."""
    if count > 1:
        return tr("step {step} of sequence {sequence}", step=step, sequence=sequence)
    return tr("step {step}", step=step)


def pass_a_list() -> str:
    """The way out, where text could be read as words or as characters."""
    return tr("Pass a list: text.split() for words, list(text) for characters.")


def _nested() -> PGMError:
    return PGMError(
        say(
            "nested_step",
            "Each step must be one label, not a list or a row. Flatten a column with .ravel(), and "
            "pass several sequences to the methods that end in _all.",
        )
    )


class Codebook(dict[Any, int]):
    """Where each label stands among a variable's states, and GAP for a gap."""

    def __init__(self, variable: Variable) -> None:
        super().__init__((label, at) for at, label in enumerate(variable.states))
        # Whole numbers are keys too, for speed, unless True or 1.0 is a label: they equal 1.
        for at, label in enumerate(variable.states):  # verbatim
            if WHOLE.fullmatch(label) and not self.keys() & {"True", "False", f"{label}.0"}:
                self[int(label)] = at
        self[None] = GAP
        self.variable = variable

    def __missing__(self, item: Any) -> int:
        if is_gap(item):
            return GAP
        label = label_of(item, self)
        if label not in self:
            raise KeyError(item)
        return self[label]

    def encode(self, batch: Sequence[Any]) -> Ints:
        """The codes of all the sequences, end to end."""
        if str in (kinds := set(map(type, batch))):
            self._check_characters("\0".join(each for each in batch if isinstance(each, str)))
        try:
            if kinds == {np.ndarray}:
                if set(map(_NDIM, batch)) != {1}:
                    raise _nested()
                if all(dtype.kind == "i" for dtype in set(map(_DTYPE, batch))):
                    return self._encode_integers(np.concatenate(batch))
                batch = [sequence.tolist() for sequence in batch]
            items = batch[0] if len(batch) == 1 else chain.from_iterable(batch)
            return np.fromiter(map(self.__getitem__, items), np.intp, sum(map(len, batch)))
        except TypeError:
            raise _nested() from None
        except KeyError:
            raise self._unknown(batch) from None

    @cached_property
    def long_labels(self) -> list[str]:
        return [label for label in self.variable.states if len(label) > 1]

    def _check_characters(self, text: str) -> None:
        """With the symbols 1, 2 and 12, the text "12" could be one step or two."""
        for label in self.long_labels:
            if label in text:
                if self.variable.name == "state":
                    complaint = say(
                        "ambiguous_text",
                        "Text is read one character at a time, but this holds the state {label!r}.",
                        label=label,
                    )
                else:
                    complaint = say(
                        "ambiguous_text",
                        "Text is read one character at a time, but this holds the symbol "
                        "{label!r}.",
                        label=label,
                    )
                raise PGMError(complaint.then(pass_a_list()))

    @cached_property
    def _own_codes(self) -> int:
        """How many of the first labels are "0", "1", and so on, which need no looking up."""
        labels = self.variable.states
        return next((at for at, label in enumerate(labels) if label != str(at)), len(labels))

    def _encode_integers(self, numbers: Ints) -> Ints:
        if not len(numbers) or numbers.min() < 0 or (most := numbers.max()) >= MAX_LOOKUP_RANGE:
            return self.encode([numbers.tolist()])
        if most < self._own_codes:
            return numbers.astype(np.intp, copy=False)
        counts = np.bincount(numbers)
        present = counts.nonzero()[0]
        counts[present] = [self[number] for number in present.tolist()]
        return counts.take(numbers)

    def knows(self, item: Any) -> bool:
        return is_gap(item) or label_of(item, self) in self

    def _unknown(self, batch: Sequence[Any]) -> UnknownName:
        number, step, item = next(
            (number, step, item)
            for number, sequence in enumerate(batch)
            for step, item in enumerate(sequence)
            if not self.knows(item)
        )
        name = label_of(item)
        fields = {"place": place(number, step, len(batch)), "sequence": number, "step": step}
        if self.variable.name == "state":
            complaint = say(
                "unknown_state", "At {place}, there is no state {name!r}.", name=name, **fields
            )
        else:
            complaint = say(
                "unknown_symbol", "At {place}, there is no symbol {name!r}.", name=name, **fields
            )
        if isinstance(batch[number], str):
            hint = tr("Text is read one character at a time; split() it first.")
        else:
            hint = tr("None marks a gap.")
        return UnknownName(unknown_name(complaint, name, self.variable.states).sentence.then(hint))


def encode_paths(state: Variable, paths: Sequence[Any]) -> Ints:
    codes = Codebook(state).encode(paths)
    if (codes == GAP).any():
        where = DeadEnd(bounds_of(lengths_of(paths)), int(np.argmax(codes == GAP)))
        raise PGMError(
            say(
                "missing_state",
                "Every step needs its state, but {place} has none.",
                place=place(where.sequence, where.step, len(paths)),
            )
        )
    return codes
