"""From a column to a variable: its own states, bins, or the states that a model already has."""

import math
import re
from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from ..core.arrays import Floats, Ints, frozen
from ..core.errors import PGMError, UnknownName, unknown_name, warn_at_caller
from ..core.messages import Sentence, listed, say, say_n, tr, tr_n
from ..core.variable import TRUTH_LABELS, Variable, spelt_value
from .bins import binned_variable, bins_of, equal_frequency_cuts, interval_ends, with_labelled_bins
from .cells import (
    GAP,
    GAP_SPELLINGS,
    Codes,
    RawColumn,
    number_label,
    numbers_of,
    spelling_key,
    tidy,
)
from .gaps import WholeTable, check_gaps, gaps_option, may_be_gap

MOST_NUMBER_STATES = 10
MOST_STATES = 1000
DEFAULT_BINS = 3

Bins: TypeAlias = int | Iterable[float]
"""How many bins, or the cuts between them. With 0, every number is a state."""

Origin: TypeAlias = Literal["cells", "binned", "stated"]
"""Whether a variable's states are its cells, are bins made by default, or came from the caller."""

_LARGEST_NUMBER = 1e100
_IDENTIFIER_NAME = re.compile(
    r"(?i:(^|[\W_])(id|idnum|uuid|mrn)$|^(no\.?|#|index|unnamed: \d+)$)"
    r"|[a-z]I[dD]$|(编号|序号|学号|工号|住院号|门诊号|病案号|病历号|证号|卡号|账号|单号)$"
)
_SERIAL_NAME = re.compile(r"(?i)(^|[\W_])(number|no|nr|code|key)\.?$|[号號#]$")
_LEAST_SERIAL, _MANY_NEIGHBOURS = 10_000, 20
_MOST_GAPS_ADVISED = 10
_GENOTYPE = re.compile(r"(?=.*[a-z])(?=.*[A-Z])(?i:(([a-z])\2)+)")
_ALLELES = re.compile(r"(?![NXY])([A-Z])(?i:\1)")
"""One letter in both cases, other than those that tick a box."""
_SIGNS = "%$€£¥"


class UnknownValue(UnknownName):
    """A value in the data that is none of its variable's states, and lies in none of its bins."""


class Column(NamedTuple):
    """A variable, each row's state, and what was done to the cells, in words.

    A numeric variable has `numbers`, with NaN for a gap. Its codes are 0, or GAP.
    """

    variable: Variable
    codes: Codes
    note: str = ""
    origin: Origin = "cells"
    numbers: Floats | None = None


def is_identifier_name(name: str) -> bool:
    return bool(_IDENTIFIER_NAME.search(name))


def why_left_out(raw: RawColumn) -> Sentence | None:
    """The remark that a column makes no variable, or None if it makes one."""
    if raw.declared and 0 < len(raw.values) <= MOST_NUMBER_STATES:
        return None
    counts = raw.counts * ~raw.missing
    distinct, filled = int(np.count_nonzero(counts)), int(counts.sum())
    if not filled:
        return say("column_left_out", "{column} was left out: it is empty.", column=raw.name)
    many = distinct > MOST_NUMBER_STATES
    is_unique = distinct == filled and (filled > 2 or raw.name.casefold() == "idnum")
    if is_identifier_name(raw.name) and (many or is_unique):
        is_identifier = True
    elif not many:
        return None
    elif _mostly_numbers(numbers := numbers_of(raw)[counts > 0]) and not raw.declared:
        is_identifier = distinct == filled and _are_serial_numbers(raw.name, numbers)
        if not is_identifier:
            return None
    else:
        is_identifier = distinct == filled or distinct > max(100, filled / 2)
    if is_identifier:
        return say(
            "column_left_out",
            "{column} was left out: it looks like an identifier, with {values:,} values in "
            "{rows:,} rows.",
            column=raw.name,
            values=distinct,
            rows=filled,
        )
    if distinct > MOST_STATES:
        return say(
            "column_left_out",
            "{column} was left out: it has {states:,} states, over {limit:,}.",
            column=raw.name,
            states=distinct,
            limit=MOST_STATES,
        )
    return None


def _are_serial_numbers(name: str, numbers: Floats) -> bool:
    """Whether numbers that never repeat are labels. Prices and incomes may not repeat either."""
    is_next = np.diff(np.sort(numbers)) == 1
    if is_next.all():
        return True
    if not ((numbers >= _LEAST_SERIAL) & (numbers == numbers.round())).all():
        return False
    # Measurements tie half as often as they differ by 1, so with many such pairs some would tie.
    return bool(_SERIAL_NAME.search(name) or is_next.sum() >= _MANY_NEIGHBOURS)


def _mostly_numbers(numbers: Floats) -> bool:
    count = np.count_nonzero(~np.isnan(numbers))
    return bool(count > MOST_NUMBER_STATES and count >= 0.8 * len(numbers))


def own_column(
    raw: RawColumn,
    bins: Bins,
    weights: Floats | None,
    asked: bool = False,
    table: WholeTable | None = None,
) -> Column:
    """The variable that a column suggests. Where bins were `asked` for, any numbers get them."""
    if isinstance(bins, str | float) or (isinstance(bins, Integral) and not 0 <= int(bins) <= 1000):
        raise PGMError(
            say(
                "bad_bins",
                "Bins are a whole number up to 1,000, or a list of cuts, not {value!r}.",
                value=bins,
            )
        )
    wanted = not isinstance(bins, Integral) or bins != 0
    if raw.declared and not (asked and wanted) and not raw.missing.any():
        note = _joined(_kept_gap_notes(raw.texts(), np.flatnonzero(raw.counts)))
        return Column(_variable(raw, raw.texts()), raw.codes, note)
    numbers = numbers_of(raw)
    if not wanted or not (asked or _mostly_numbers(numbers[raw.present])):
        return _spelt_column(raw, numbers)._replace(origin="stated" if asked else "cells")
    known = ~np.isnan(numbers)
    if words := np.flatnonzero(~known & raw.present).tolist():
        complaint = say(
            "text_among_numbers",
            "{place} holds {value!r} among numbers. Correct it, or keep the column as text with "
            "bins={{{column!r}: 0}}.",
            place=raw.place(words[0]),
            column=raw.name,
            value=raw.text(words[0]),
        )
        raise PGMError(complaint.then(_gap_advice(raw, words, table)))
    _check_one_unit(raw, numbers)
    if isinstance(bins, Iterable):
        cuts, rule = list(bins), tr("the numbers were cut where asked")
    else:
        mass = np.bincount(raw.codes.astype(np.intp) + 1, weights, len(numbers) + 1)[1:]
        cuts = equal_frequency_cuts(numbers[known], mass[known].astype(float), bins)
        rule = tr_n(
            "the numbers were cut into {count:,} bin of about equal frequency",
            "the numbers were cut into {count:,} bins of about equal frequency",
            len(cuts) + 1,
        )
    variable = binned_variable(raw.name, cuts)
    states_of = bins_of(variable, numbers)
    note = _joined([rule, *_gap_notes(raw, states_of)])
    is_stated = asked or isinstance(bins, Iterable)
    return Column(variable, raw.recoded(states_of), note, "stated" if is_stated else "binned")


def _gap_advice(raw: RawColumn, values: Sequence[int], table: WholeTable | None) -> str | None:
    if len(values) > _MOST_GAPS_ADVISED:
        return None
    gaps = gaps_option(table or {}, raw, values)
    return tr("If it is a gap, use read_table(..., gaps={gaps}).", gaps=gaps)


def numeric_column(raw: RawColumn, name: str, table: WholeTable) -> Column:
    """A column as the numbers that it holds."""
    numbers = numbers_of(raw)
    if unfit := np.flatnonzero(raw.present & ~(np.abs(numbers) <= _LARGEST_NUMBER)).tolist():
        at = unfit[0]
        cell = {"place": raw.place(at), "column": raw.name, "value": raw.text(at)}
        if np.isnan(numbers[at]):
            complaint = say(
                "text_among_numbers",
                "{place} holds {value!r}, which is not a number, but {variable} is numeric.",
                variable=name,
                **cell,
            )
        else:
            complaint = say(
                "text_among_numbers",
                "{place} holds {value!r}, but {variable} takes numbers only up to {limit:g}.",
                variable=name,
                limit=_LARGEST_NUMBER,
                **cell,
            )
        raise PGMError(complaint.then(_gap_advice(raw, unfit, table)))
    check_gaps([raw], table, among_words=False)
    _check_one_unit(raw, numbers)
    states_of = np.where(np.isnan(numbers), GAP, 0)
    notes, values = [*_gap_notes(raw, states_of)], np.append(numbers, np.nan)[raw.codes]
    if sign_of(raw) == "%":
        notes.append(tr("the unit is %, so 50% is 50 and not 0.5"))
    note = _joined(notes)
    return Column(Variable(name, ()), raw.recoded(states_of), note, "cells", frozen(values))


def sign_of(raw: RawColumn) -> str:
    """The percent or currency sign that a column's numbers have, if any."""
    if not raw.has_any(_SIGNS):
        return ""
    texts = (raw.text(at) for at in np.flatnonzero(raw.present))
    return next((sign for text in texts for sign in _SIGNS if sign in text), "")


def _check_one_unit(raw: RawColumn, numbers: Floats) -> None:
    """Refuse dollars beside euros, and 50% beside 0.5."""
    if not raw.has_any(_SIGNS):
        return
    amounts = np.flatnonzero(abs(numbers) > 0)
    units = {"".join(set(raw.text(at)) & set(_SIGNS)): at for at in amounts}
    if len(units.keys() - {""}) > 1 or units.keys() == {"", "%"}:
        raise PGMError(
            say(
                "mixed_units",
                "The column {column!r} mixes units, as in {examples!r:and}. Write all in one.",
                column=raw.name,
                examples=[raw.text(at) for at in units.values()],
            )
        )


def _spelt_column(raw: RawColumn, numbers: Floats) -> Column:
    texts, present = raw.texts(), np.flatnonzero(raw.present).tolist()
    numeric = not np.isnan(numbers[present]).any()
    spellings = sorted({tidy(texts[at]) for at in present})
    # In AA, Aa and aa, or in A and a, the case is the meaning.
    has_case = any(map(_GENOTYPE.fullmatch, spellings)) or (
        len(spellings) == 2 and _ALLELES.fullmatch("".join(spellings))
    )
    key_of = tidy if has_case else spelling_key
    groups: dict[str, list[int]] = {}
    for at in present:
        key = number_label(float(numbers[at])) if numeric else key_of(texts[at])
        groups.setdefault(key, []).append(at)
    order = sorted(groups, key=float) if numeric else sorted(groups, key=_natural_order)
    states_of, labels, notes = np.full(len(texts), GAP), [], []
    for state, key in enumerate(order):
        uses: dict[str, int] = {}
        for at in groups[key]:
            states_of[at] = state
            uses[tidy(texts[at])] = uses.get(tidy(texts[at]), 0) + raw.counts[at]
        label = min(
            uses, key=lambda text: (-uses[text], len(text), text != key, text.isupper(), text)
        )
        labels.append(key if numeric and set(label).isdisjoint(_SIGNS) else label)
        if len(groups[key]) > 1:
            notes += _merging_notes([texts[at] for at in groups[key]], labels[-1])
    notes += _gap_notes(raw, states_of) + _kept_gap_notes(labels, states_of)
    return Column(_variable(raw, labels), raw.recoded(states_of), _joined(notes))


def _joined(notes: Sequence[str]) -> str:
    # Translators: what stands between two notes on one column.
    return tr("{first}; {second}", first="", second="").join(notes)


def _merging_notes(texts: Iterable[str], label: str) -> list[str]:
    others = sorted(set(texts) - {label})
    if not others:
        return []
    return [
        tr("{spellings} read as {state!r}", spellings=listed(map(repr, others), 4), state=label)
    ]


def _gap_notes(raw: RawColumn, states_of: Ints) -> list[str]:
    unread = np.flatnonzero((states_of < 0) & (raw.counts > 0))
    gaps = sorted({tidy(raw.text(at)) for at in unread} - {""})
    return [tr("{spellings!r:and} read as a gap", spellings=gaps)] if gaps else []


def _kept_gap_notes(states: Sequence[str], used: Ints) -> list[str]:
    kept = [state for at, state in enumerate(states) if state in GAP_SPELLINGS and at in used]
    return [tr("{spellings!r:and} read as a state, not as a gap", spellings=kept)] if kept else []


def _variable(raw: RawColumn, labels: Sequence[str]) -> Variable:
    """A variable with these labels, which knows the numbers, truth values or bins they spell."""
    values = tuple(map(spelt_value, labels))
    is_text = raw.is_text or any(isinstance(value, str) for value in values)
    return with_labelled_bins(Variable.of(raw.name, labels if is_text else values))


def _natural_order(text: str) -> list[object]:
    """So that "level 9" comes before "level 10", and "(-5, 0]" before "(0, 5]"."""
    parts = re.split(r"([0-9]{1,15})", text)
    words = [int(part) if at % 2 else part for at, part in enumerate(parts)]
    return [interval_ends(text) or (), words, text]


def matched_column(
    raw: RawColumn, variable: Variable, forgiving: bool = False, table: WholeTable | None = None
) -> Column:
    """A column in a variable's own states. If `forgiving`, a few unknown values become gaps."""
    table = table or {raw: variable.states}
    if variable.is_numeric:
        return numeric_column(raw, variable.name, table)
    # A format with no place for cuts still keeps them, in the bins' labels.
    binned = with_labelled_bins(variable)
    states_of = np.full(len(raw.values), GAP)
    if binned.cuts is None or not isinstance(raw.values, np.ndarray):
        exact = {state: at for at, state in enumerate(variable.states)}
        states_of[:] = [exact.get(text, exact.get(text.strip(), GAP)) for text in raw.texts()]
        if raw.gaps is not None:
            states_of[raw.missing] = GAP
    kept = _kept_gap_notes(variable.states, states_of)
    if (states_of >= 0).all():
        return Column(variable, raw.recoded(states_of), _joined(kept), "stated")
    notes = _match_loosely(raw, binned, states_of, table)
    strays = np.flatnonzero((states_of < 0) & raw.present)
    if len(strays):
        count = int(raw.counts[strays].sum())
        if not forgiving or count > max(2, raw.counts.sum() / 2):
            raise _unknown_value(raw, binned, int(strays[0]), table)
        warn_at_caller(
            say_n(
                "unknown_state",
                "{count:,} cell of the column {column!r} does not fit the model: {values!r:and}. "
                "It counts as a gap.",
                "{count:,} cells of the column {column!r} do not fit the model: {values!r:and}. "
                "Each counts as a gap.",
                count,
                column=raw.name,
                variable=variable.name,
                values=sorted(map(raw.text, strays)),
            )
        )
    note = _joined(notes + _gap_notes(raw, states_of) + kept)
    return Column(variable, raw.recoded(states_of), note, "stated")


def _match_loosely(
    raw: RawColumn, variable: Variable, states_of: Ints, table: WholeTable
) -> list[str]:
    """Fill in the states of numbers and of other spellings, and say what was read as what."""
    left = (states_of < 0) & raw.present
    if not left.any():
        return []
    numbers, notes = numbers_of(raw), []
    if variable.cuts is not None and (amounts := left & ~np.isnan(numbers)).any():
        check_gaps([raw], table, among_words=False)
        _check_one_unit(raw, numbers)
        states_of[amounts] = bins_of(variable, numbers[amounts])
        notes.append(tr("the numbers were put in the model's bins"))
        left &= ~amounts
    by_key = _truth_spellings(variable) | _unique(map(spelling_key, variable.states))
    by_level = _unique(map(number_label, variable.levels or ()))
    merged: dict[int, list[str]] = {}
    for at in np.flatnonzero(left).tolist():
        text, number = raw.text(at), float(numbers[at])
        key = spelling_key(text) if math.isnan(number) else number_label(number)
        states_of[at] = state = by_key.get(key, by_level.get(key, GAP))
        if state >= 0:
            merged.setdefault(state, []).append(text)
    for state in sorted(merged):
        notes += _merging_notes(merged[state], variable.states[state])
    return notes


def _truth_spellings(variable: Variable) -> dict[str, int]:
    """True and false for a pair like yes and no, and yes, no, 1 and 0 for truth values.

    Words, even "True" and "False", are not spelt 0 and 1, since those might be their positions.
    """
    if set(variable.states) <= {"0", "1"}:
        return {str(state == "1").lower(): at for at, state in enumerate(variable.states)}
    found = {}
    if (true := variable.true_place) is not None:
        is_true_false = variable.states[true].casefold() == "true"
        found = dict(zip(TRUTH_LABELS[0 if is_true_false else 1], (true, 1 - true), strict=True))
    if variable.values and all(isinstance(value, bool) for value in variable.values):
        found |= {str(int(value)): at for at, value in enumerate(variable.values)}
    return found


def _unique(keys: Iterable[str]) -> dict[str, int]:
    """Each key's position, or GAP for a key that occurs more than once."""
    found: dict[str, int] = {}
    for at, key in enumerate(keys):
        found[key] = GAP if key in found else at
    return found


def _unknown_value(raw: RawColumn, variable: Variable, at: int, table: WholeTable) -> UnknownValue:
    place, text = raw.place(at), raw.text(at)
    if variable.cuts is not None and at not in raw.words:
        low, high = variable.ends
        return UnknownValue(
            say(
                "outside_bins",
                "{place} does not fit the model: {value} is outside the bins of {variable}, which "
                "run from {low:g} to {high:g}.",
                place=place,
                column=raw.name,
                value=text,
                variable=variable.name,
                low=low,
                high=high,
            )
        )
    complaint = say(
        "unknown_state",
        "{place} does not fit the model: {variable} has no state {name!r}.",
        place=place,
        column=raw.name,
        variable=variable.name,
        name=text,
    )
    if may_be_gap(text):
        advice = _gap_advice(raw, [at], table)
    elif text in ("0", "1") and (true := variable.true_place) is not None:
        advice = tr(
            "If 1 means {state!r}, replace the column by frame[{column!r}].map({meanings}).",
            state=variable.states[true],
            column=raw.name,
            meanings={1: variable.states[true], 0: variable.states[1 - true]},
        )
    else:
        advice = tr("Add or rename a state, or correct the data.")
    return UnknownValue(unknown_name(complaint, text, variable.states).sentence.then(advice))
