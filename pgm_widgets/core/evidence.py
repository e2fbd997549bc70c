"""Findings: an observed state, a number, a range, a likelihood, or a target."""

import math
from collections.abc import ItemsView, Iterable, Iterator, Mapping, ValuesView
from numbers import Real
from typing import Any, ClassVar, TypeAlias, cast

import numpy as np

from .aliases import Label
from .arrays import Floats, as_weights
from .errors import ImpossibleEvidence, PGMError
from .labelled import check_unnumbered, row_by_label
from .messages import braced, say, tr, tr_later
from .ranges import Between, OneOf
from .variable import Domain, Variable, first_repeat

SUM_TOLERANCE = 1e-5


class SoftFinding:
    """A number for each state: a list in the states' order, or a mapping by label."""

    __slots__ = ("_is_series", "_labels", "_values")
    _what: ClassVar[str]

    def __init__(self, values: Iterable[float] | Mapping[Any, float]) -> None:
        what = self._what
        self._is_series = hasattr(values, "iloc")
        values = list(values) if isinstance(values, Iterator | ValuesView) else row_by_label(values)
        self._labels = tuple(values) if isinstance(values, Mapping) else None
        array = as_weights(list(values.values()) if isinstance(values, Mapping) else values, what)
        if array.ndim != 1 or not array.any():
            raise PGMError(
                say(
                    "bad_finding",
                    "{what} needs one number for each state, and not all zero.",
                    what=what,
                )
            )
        self._values: tuple[float, ...] = tuple(array.tolist())

    @property
    def values(self) -> tuple[float, ...]:
        """The numbers, in the order in which they were given."""
        return self._values

    def vector(self, variable: Variable) -> Floats:
        """The numbers in the order of the variable's states.

        Args:
            variable: The variable that the finding is about.
        """
        count = len(variable.states)
        if self._labels is None and len(self._values) == count:
            if self._is_series:
                check_unnumbered(count, variable)
            return np.array(self._values)
        order = range(len(self._values))
        places = list(order if self._labels is None else map(variable.index, self._labels))
        if len(places) != count or len(set(places)) != count:
            raise PGMError(
                say(
                    "finding_size",
                    "The {kind} for {variable} needs one number for each of its {count} states "
                    "({states}), but has {given}.",
                    kind=type(self).__name__,
                    variable=variable.name,
                    count=count,
                    states=", ".join(variable.states),
                    given=len(set(places)),
                )
            )
        vector = np.empty(count)
        vector[places] = self._values
        return vector

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, SoftFinding) or type(other) is not type(self):
            return NotImplemented
        return (self._labels, self._values) == (other._labels, other._values)

    def __hash__(self) -> int:
        return hash((self._labels, self._values))

    def __repr__(self) -> str:
        labels, values = self._labels, self._values
        shown = list(values) if labels is None else dict(zip(labels, values, strict=True))
        return f"{type(self).__name__}({shown})"


class Likelihood(SoftFinding):
    """How likely some report is under each state. It multiplies the prior; only ratios matter.

    This is Pearl's virtual evidence.

    Args:
        values: A number for each state, not negative and not all zero: a list in the states'
            order, or a mapping or a pandas Series by label.

    Example:
        >>> import pgm_widgets as pw
        >>> bn = pw.BayesNet("Rain", cpts={"Rain": [0.2, 0.8]})
        >>> round(bn.query("Rain", given={"Rain": pw.Likelihood([4, 1])})["yes"], 3)
        0.5
    """

    __slots__ = ()
    _what = tr_later("A Likelihood")


class Target(SoftFinding):
    """The distribution that the variable must end up with (Jeffrey's rule).

    Args:
        values: A probability for each state, summing to 1: a list in the states' order, or a
            mapping or a pandas Series by label.

    Example:
        >>> import pgm_widgets as pw
        >>> bn = pw.BayesNet("Rain", cpts={"Rain": [0.2, 0.8]})
        >>> round(bn.query("Rain", given={"Rain": pw.Target([0.7, 0.3])})["yes"], 3)
        0.7
    """

    __slots__ = ()
    _what = tr_later("A Target")

    def __init__(self, values: Iterable[float] | Mapping[Any, float]) -> None:
        super().__init__(values)
        if abs((total := sum(self._values)) - 1) > SUM_TOLERANCE:
            raise PGMError(
                say(
                    "target_sum",
                    "A Target is a distribution, so it must sum to 1, not {total:.6g}.",
                    total=total,
                )
            )


Finding: TypeAlias = str | Likelihood | Target | float | Between | OneOf
"""A checked finding. The first three are for a discrete variable, and the rest a numeric one."""
Evidence: TypeAlias = Mapping[str, Finding]
Given: TypeAlias = Mapping[Any, Label | SoftFinding | Between | OneOf] | None
"""Evidence as a user writes it, not yet checked."""


def check_finding(variable: Variable, finding: object) -> Finding:
    """A state's own label, or a soft finding with its numbers in the states' order.

    On a discrete variable, a Between or a OneOf becomes a likelihood of ones and zeros.
    """
    if not variable.states:
        return _numeric_finding(variable.name, finding)
    if type(finding) is str:
        return variable.states[variable.index(finding)]
    if isinstance(finding, Between | OneOf):
        return _allowing(variable, finding)
    if isinstance(finding, Likelihood | Target):
        return type(finding)(finding.vector(variable))
    if isinstance(finding, np.ndarray) and not finding.ndim:
        finding = finding.item()
    if not isinstance(finding, str) and isinstance(finding, Iterable):
        raise PGMError(
            say(
                "ambiguous_finding",
                "The evidence {finding!r} for {variable} could mean two things. Write "
                "Likelihood([...]) for how likely a report is under each state, or Target([...]) "
                "for the probabilities that the variable must end up with.",
                finding=finding,
                variable=variable.name,
            )
        )
    return variable.states[variable.index(finding)]


def _allowing(variable: Variable, finding: Between | OneOf) -> Finding:
    allowed = finding.allowed(variable)
    if not any(allowed):
        complaint = say(
            "impossible_evidence",
            "The evidence is impossible: no state of {variable} lies in {finding}.",
            variable=variable.name,
            finding=repr(finding),
        )
        raise ImpossibleEvidence(complaint, [variable.name])
    if sum(allowed) == 1:
        return variable.states[allowed.index(True)]
    return Likelihood(list(map(float, allowed)))


def _numeric_finding(name: str, finding: object) -> Finding:
    if isinstance(finding, float) and math.isfinite(finding):
        return float(finding)
    if isinstance(finding, Between):
        return finding.low if finding.low == finding.high else finding
    values = finding.arguments if isinstance(finding, OneOf) else (finding,)
    numbers = set()
    for value in values:
        number: Any = value.item() if isinstance(value, np.ndarray) and not value.ndim else value
        if isinstance(number, bool) or not (isinstance(number, Real) and math.isfinite(number)):
            raise PGMError(
                say(
                    "needs_number",
                    "{variable} is numeric, so a finding on it is a finite number or "
                    "Between(low, high), not {finding!r}.",
                    variable=name,
                    finding=finding,
                )
            )
        numbers.add(float(number))
    return numbers.pop() if len(numbers) == 1 else OneOf(sorted(numbers))


def evidence_items(given: Given) -> Iterable[tuple[Any, Any]]:
    if given is None:
        return ()
    if not hasattr(given, "items"):
        if is_pairs(given):
            return _once_each(given)
        raise PGMError(
            say(
                "bad_evidence",
                "Evidence maps variables to findings, as in {{'Wet': 'yes'}}: {given!r}.",
                given=given,
            )
        )
    # In a frame's row, a gap is no finding.
    return (cast(Any, given).dropna() if _is_row(given) else given).items()


def _is_row(given: object) -> bool:
    return getattr(given, "ndim", None) == 1 and hasattr(given, "dropna")


def advise_on_row(error: PGMError, given: Given) -> None:
    """Add the remedy to an error in evidence, if that is a frame's row as it was exported."""
    if _is_row(given) and not isinstance(error, ImpossibleEvidence):
        advice = tr("To read a table's row as predict does, give model.read_case(row) instead.")
        error.args = (error.sentence.then(advice),)


def is_pairs(given: object) -> bool:
    """Whether evidence is written as a list of (variable, finding)."""
    return isinstance(given, list | tuple | set | frozenset | ItemsView) and all(
        isinstance(pair, list | tuple) and len(pair) == 2 for pair in given
    )


def _once_each(pairs: Iterable[Any]) -> list[tuple[Any, Any]]:
    if (name := first_repeat([str(name) for name, _ in pairs])) is not None:
        raise PGMError(say("repeated_variable", "The evidence names {name!r} twice.", name=name))
    return sorted(pairs, key=repr) if isinstance(pairs, set | frozenset) else list(pairs)


def check_evidence(domain: Domain, given: Given) -> dict[str, Finding]:
    try:
        return {(v := domain[name]).name: check_finding(v, f) for name, f in evidence_items(given)}
    except PGMError as error:
        advise_on_row(error, given)
        raise


def is_certain(finding: Finding) -> bool:
    """Whether a checked finding leaves just one state or number possible."""
    if isinstance(finding, SoftFinding):
        return bool(np.count_nonzero(finding.values) == 1)
    return isinstance(finding, str | float)


def describe_finding(name: str, finding: Finding) -> str:
    if isinstance(finding, str):
        return f"{name} = {finding}"
    if isinstance(finding, Between):
        low, high = (f"{end:.12g}" for end in (finding.low, finding.high))
        if finding.high == math.inf:
            return f"{name} ≥ {low}"
        return f"{name} ≤ {high}" if finding.low == -math.inf else f"{low} ≤ {name} ≤ {high}"
    if isinstance(finding, OneOf):
        return f"{name} ∈ {braced(map(str, finding.arguments))}"
    if not isinstance(finding, SoftFinding):
        return f"{name} = {finding:.12g}"
    numbers = ", ".join(f"{value:.4g}" for value in finding.values)
    if isinstance(finding, Target):
        return tr("{variable} ~ target ({numbers})", variable=name, numbers=numbers)
    return tr("{variable} ~ likelihood ({numbers})", variable=name, numbers=numbers)
