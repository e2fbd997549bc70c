"""A ranked node: one whose ordered states follow a weighted mean of its parents' states.

Each variable's states divide the scale from 0 to 1 into equal parts, and a parent stands at the
middle of its part. The node is a Normal about the parents' weighted mean, cut off at 0 and 1.

| Edit | Ranked |
|---|---|
| Add a parent | It has the weight 0, and its high labels go with the node's. |
| Remove a parent | Its weight goes. |
| Rename, add or remove states, or reverse them | The weights stay, on the new scale. |
| Put states in another order | The node keeps its table. |
"""

import math
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import reduce
from numbers import Real
from typing import Any

import numpy as np

from ...core.aliases import Names
from ...core.arrays import Floats, Ints
from ...core.errors import PGMError
from ...core.messages import say, tr
from ...core.special import special
from ...core.variable import Variable, as_labels
from ..conditional import table_shape
from ..notes import rekeyed
from ..pieces import MOST_EAGER_CELLS, Chain, Piece, cell_count
from .definition import (
    Call,
    Definition,
    Nearest,
    Node,
    Origin,
    Parameter,
    Parameters,
    Settings,
    by_parent,
    filled,
)

_LEAST_SPREAD = 1e-9
_MOST_FITTED_ROWS = 2000
_RANKS = {  # verbatim
    label: rank
    for rank, labels in enumerate(
        [
            "none,never,no,false,absent,impossible,无,否",
            "lowest,worst,rare,remote,negligible,insignificant,trivial,minimal,罕见",
            "low,poor,bad,small,weak,mild,minor,rarely,seldom,unlikely,improbable,inadequate,"
            "slight,低,差,小,弱,轻,轻微,不太可能",
            "medium,mid,middle,moderate,average,fair,sometimes,possible,occasional,adequate,"
            "中,中等,一般",
            "high,good,large,big,strong,severe,major,often,yes,true,present,likely,probable,"
            "高,好,良,大,强,重,是,有,严重,可能",
            "excellent,highest,best,always,almost certain,frequent,extreme,catastrophic,"
            "优,几乎肯定",
            "certain,肯定",
        ]
    )
    for label in labels.split(",")
}
_MIDDLE = _RANKS["medium"]  # verbatim
_VERY = re.compile(r"^(?:very |highly |extremely |很|非常|极)")
_NOT = re.compile(r"^(?:not |non ?|un|in|im|dis|不)")
# Red is a high risk but a low quality, so these have an order and no direction.
_LIGHTS = {"green": 0, "绿": 0, "amber": 1, "yellow": 1, "黄": 1, "red": 2, "红": 2}  # verbatim


@dataclass(frozen=True, repr=False)
class Ranked(Definition):
    """A node with ordered states, which follows a weighted mean of its parents.

    States count in their listed order: a parent's first state draws the node towards its first.
    Printing the network, the node's rule or its `cpt` shows which ends go together.
    From Fenton, Neil and Caballero, "Using ranked nodes to model qualitative judgments in Bayesian
    networks", 2007, with each parent at the middle of its state's interval.

    Args:
        weights: How much each parent counts, from 0 up: a mapping by parent, a list in the
            parents' order, or one number for all. Only their proportions matter.
        spread: The standard deviation about the mean, from 0 to 1, where 1 is the whole scale.
        reverse: The parents whose first state draws the node towards its last. Where labels run
            in opposite directions this must be said either way, as in `{"Wear": False}`.

    Example:
        >>> import pgm_widgets as pw
        >>> states = dict.fromkeys(["Design", "Upkeep", "Quality"], ["low", "medium", "high"])
        >>> quality = pw.Ranked({"Design": 3, "Upkeep": 1}, spread=0.1)
        >>> bn = pw.BayesNet("Design -> Quality <- Upkeep", states, {"Quality": quality})
        >>> round(bn.query("Quality", given={"Design": "high", "Upkeep": "medium"})["high"], 3)
        0.796
    """

    weights: Mapping[str, float] | Sequence[float] | float
    spread: float = 0.1
    reverse: Mapping[str, bool] | Names = ()
    _pairings: tuple[str, ...] = field(default=(), init=False, compare=False)

    form, key, menu_place, is_linear = "ranked", "ranked", 15, False

    @classmethod
    def title(cls, child: Variable) -> str:
        return tr("Ranked")

    def bound(self, parents: Sequence[Variable], child: Variable) -> "Ranked":
        """The rule checked against a family, with a weight and a direction for every parent."""
        given = by_parent(self.weights, parents, child)
        for name, weight in given.items():
            if not isinstance(weight, Real) or not 0 <= float(weight) < math.inf:
                raise PGMError(
                    say(
                        "bad_weight",
                        "The weight of {parent} in {node} must be a number from 0 up, not "
                        "{value!r}. Name a parent that works the other way in reverse=.",
                        parent=name,
                        node=child.name,
                        value=weight,
                    )
                )
        if not isinstance(self.spread, Real) or not 0 <= float(self.spread) <= 1:
            raise PGMError(
                say(
                    "out_of_range",
                    "The spread of {node} must be from 0 to 1, not {value!r}.",
                    node=child.name,
                    value=self.spread,
                )
            )
        weights = {parent.name: float(given[parent.name]) for parent in parents}
        for variable in (child, *parents):
            if _direction(variable) is None:
                raise _out_of_order(variable, child)
        stated = self._stated(parents, child)
        unstated = [p for p in parents if p.name not in stated]
        _check_directions([p for p in unstated if weights[p.name]], child)
        reverse = {p.name: stated.get(p.name, _are_opposite(p, child)) for p in parents}
        rule = Ranked(weights, float(self.spread), reverse)
        vars(rule)["_pairings"] = tuple(_pairing(p, child, reverse[p.name]) for p in parents)
        return rule

    def assumptions(self) -> tuple[str, ...]:
        return self._pairings

    def __repr__(self) -> str:
        call = f"Ranked({self.weights!r}, spread={self.spread!r}, reverse={self.reverse!r})"
        return "\n# ".join([call, *self._pairings])

    def _stated(self, parents: Sequence[Variable], child: Variable) -> dict[str, bool]:
        reverse: Any = self.reverse
        if not isinstance(reverse, Mapping):
            reverse = dict.fromkeys(as_labels(reverse), True)
        stated = {str(name): value for name, value in reverse.items()}
        by_parent({parent.name: False for parent in parents} | stated, parents, child)
        for value in stated.values():
            if not isinstance(value, bool | np.bool_):
                complaint = say(
                    "wrong_type", "reverse= takes True or False, not {value!r}.", value=value
                )
                raise PGMError(complaint)
        return {name: bool(value) for name, value in stated.items()}

    @property
    def _weights(self) -> dict[str, float]:
        assert isinstance(self.weights, dict)
        return self.weights

    @property
    def _reverse(self) -> dict[str, bool]:
        assert isinstance(self.reverse, dict)
        return self.reverse

    @property
    def _shares(self) -> dict[str, float]:
        greatest = max(self._weights.values(), default=0) or 1
        total = sum(weight / greatest for weight in self._weights.values()) or 1
        return {name: weight / greatest / total for name, weight in self._weights.items()}

    def _pulls(self, parents: Sequence[Variable]) -> list[Floats]:
        """For each parent, how far each of its states draws the mean from the scale's middle."""
        shares = self._shares
        return [
            _places(p) * (-shares[p.name] if self._reverse[p.name] else shares[p.name])
            for p in parents
        ]

    @classmethod
    def check_size(cls, parents: Sequence[Variable], child: Variable) -> None:
        """A rule of any width can be stated. Only its table has a limit."""

    def is_lazy(self, parents: Sequence[Variable], child: Variable) -> bool:
        return cell_count(parents, child) > MOST_EAGER_CELLS

    def compile(self, parents: Sequence[Variable], child: Variable) -> Floats:
        table_shape(parents, child)
        means = reduce(np.add.outer, self._pulls(parents), np.zeros(()))
        return _rows(means, self.spread, len(child))

    def split(self, parents: Sequence[Variable], child: Variable) -> list[Piece]:
        chain, pulls, weights = Chain(parents, child), self._pulls(parents), self._weights
        # Equal weights give few distinct sums, so an unusual one comes last.
        counts = Counter(weights.values())
        ranks = [(-counts[weights[p.name]], weights[p.name]) for p in parents]
        order = sorted((at for at, rank in enumerate(ranks) if rank[1]), key=ranks.__getitem__)
        # Two chains each have half as many sums as one would, and so an eighth of its cells.
        half = len(order) // 2
        first, left = _running_sum(chain, {axis: pulls[axis] for axis in order[:half]})
        second, right = _running_sum(chain, {axis: pulls[axis] for axis in order[half:]})
        chain.reserve([left.size, right.size, len(child)])
        means, places = _distinct(np.add.outer(left, right))
        chain.add([*first, *second], _rows(means, self.spread, len(child))[places])
        return chain.pieces

    def is_unfilled(self, node: Node) -> bool:
        return not all(self._weights.values())

    def depends_on(self, node: Node, axis: int) -> bool:
        return bool(self._weights[node.parents[axis].name])

    def has_numbers_for(self, node: Node, axis: int, states: Sequence[int]) -> bool:
        return False

    def with_parent(self, node: Node, parent: Variable) -> "Ranked | None":
        if _direction(parent) is None:
            return None
        return replace(self, weights={**self._weights, parent.name: 0.0})

    def without_parent(self, node: Node, axis: int) -> "Ranked":
        name = node.parents[axis].name
        weights, reverse = rekeyed(self._weights, name, None), rekeyed(self._reverse, name, None)
        return Ranked(weights, self.spread, reverse)

    def with_parent_replaced(
        self, node: Node, axis: int, parent: Variable, origin: Origin
    ) -> "Ranked | None":
        if (is_turned := _is_turned(parent, origin)) is None:
            return None
        old = node.parents[axis].name
        reverse = rekeyed(self._reverse, old, parent.name)
        reverse[parent.name] ^= is_turned
        return Ranked(rekeyed(self._weights, old, parent.name), self.spread, reverse)

    def with_variable(self, node: Node, child: Variable, origin: Origin) -> "Ranked | None":
        if (is_turned := _is_turned(child, origin)) is None:
            return None
        return replace(self, reverse={n: was ^ is_turned for n, was in self._reverse.items()})

    def hint(self) -> str:
        return tr(
            "The node follows its parents' weighted mean, give or take the spread (0 to 1). Check "
            "what each parent favours, and type a negative weight to turn it round."
        )

    def sheet(self, node: Node) -> Parameters:
        child = node.variable
        labels = [
            tr(
                "weight of {parent} ({state} favours {result})",
                parent=parent.name,
                state=parent.states[-1],
                result=child.states[0 if self._reverse[parent.name] else -1],
            )
            for parent in node.parents
        ]
        weights = [self._weights[parent.name] for parent in node.parents]
        return Parameters(
            (Variable(tr("Parameter"), (*labels, tr("spread"))),),
            Variable(child.name, (tr("value"),)),
            np.array([*weights, self.spread])[:, None],
            np.array([*(not weight for weight in weights), False]),
            "numbers",
        )

    def with_sheet(self, node: Node, values: Floats) -> "Ranked":
        *numbers, spread = values.ravel().tolist()
        typed = dict(zip((parent.name for parent in node.parents), numbers, strict=True))
        reverse = {name: self._reverse[name] ^ (weight < 0) for name, weight in typed.items()}
        return Ranked({name: abs(weight) for name, weight in typed.items()}, spread, reverse)

    def parameters(self, node: Node) -> list[Parameter]:
        name, shares = node.variable.name, self._shares
        found = []
        for row, parent in enumerate(p.name for p in node.parents):
            if len(shares) > 1 and any(shares.values()):
                label = tr("{parent}'s share of the weight in {node}", parent=parent, node=name)
                found.append(Parameter(name, "weight", parent, label, shares[parent], (row, 0)))
        label = tr("spread of {node}", node=name)
        return [*found, Parameter(name, "spread", None, label, self.spread, (len(shares), 0))]

    def with_parameter(self, node: Node, parameter: Parameter, value: float) -> "Ranked":
        if parameter.parent is None:
            return replace(self, spread=value)
        others = rekeyed(self._weights, parameter.parent, None)
        others = others if any(others.values()) else dict.fromkeys(others, 1.0)
        scale = (1 - value) * sum(self._weights.values()) / sum(others.values())
        weights = {name: weight * scale for name, weight in others.items()}
        own = value * sum(self._weights.values())
        return replace(self, weights={**weights, parameter.parent: own})

    def to_json(self, node: Node) -> dict[str, Any]:
        return {"weights": {**self._weights}, "spread": self.spread, "reverse": {**self._reverse}}

    @classmethod
    def from_json(cls, data: Any) -> "Ranked":
        return cls(data["weights"], data["spread"], data["reverse"])

    def to_python(self, node: Node) -> Call:
        reverse: Collection[str] = self._reverse
        with suppress(PGMError):
            short = [name for name in reverse if self._reverse[name]]
            if replace(self, reverse=short).bound(node.parents, node.variable) == self:
                reverse = short
        return Call("pw.Ranked", (self.weights,), {"spread": self.spread} | filled(reverse=reverse))

    @classmethod
    def nearest(cls, node: Node, settings: Settings) -> Nearest:
        """A least-squares fit to the cumulative probabilities of the rows that were filled in."""
        from scipy.optimize import least_squares

        parents, child = node.parents, node.variable
        names, size = [parent.name for parent in parents], len(child)
        if not len(typed := np.flatnonzero(~node.default_rows)):
            reverse = {parent.name: _are_opposite(parent, child) for parent in parents}
            return Nearest(cls(1.0, reverse=reverse).bound(parents, child))
        if len(typed) > _MOST_FITTED_ROWS:
            typed = np.random.default_rng(0).choice(typed, _MOST_FITTED_ROWS, replace=False)
        rows = node.table.reshape(-1, size)[typed]
        states = np.unravel_index(typed, node.table.shape[:-1]) if parents else ()
        columns = [_places(parent)[at] for parent, at in zip(parents, states, strict=True)]
        places = np.reshape(columns, (len(parents), len(typed))).T

        def shares(signed: Floats) -> Floats:
            return np.asarray(signed / (np.abs(signed).sum() or 1))

        def misses(x: Floats) -> Floats:
            found = _rows(places @ shares(x[:-1]), x[-1], size)
            # The last term fixes the weights' scale, which the table leaves open.
            return np.append(
                (found - rows).cumsum(axis=1), (np.abs(x[:-1]).sum() - 1) * bool(names)
            )

        start = shares(np.linalg.lstsq(places, rows @ _places(child), rcond=None)[0] + 1e-9)
        bounds = [*[-np.inf] * len(names), 1e-3], [*[np.inf] * len(names), 1]
        fit = least_squares(
            misses, [*start, 0.2], bounds=bounds, xtol=1e-15, ftol=1e-15, gtol=1e-15, max_nfev=100
        )
        signed = dict(zip(names, shares(fit.x[:-1]).round(12).tolist(), strict=True))
        weights = {name: abs(share) for name, share in signed.items()}
        reverse = {name: share < 0 for name, share in signed.items() if share}
        return Nearest(cls(weights, round(float(fit.x[-1]), 12), reverse).bound(parents, child))


def _running_sum(chain: Chain, pulls: Mapping[int, Floats]) -> tuple[list[int], Floats]:
    """Add up these parents' pulls. Gives the variable for the total, if any, and its values."""
    inputs, sums = list[int](), np.zeros(())
    for axis, own in pulls.items():
        chain.reserve([sums.size, len(own)])
        inputs, sums = [*inputs, axis], np.add.outer(sums, own)
        if len(inputs) == 2:
            sums, places = _distinct(sums)
            inputs = [chain.add_function(inputs, places, len(sums))]
    return inputs, sums


def _distinct(sums: Floats) -> tuple[Floats, Ints]:
    """The sums that differ by more than rounding, and the place of each among those."""
    distinct, places = np.unique(sums, return_inverse=True)
    is_first = np.append(True, np.diff(distinct) > 1e-14)
    return distinct[is_first], (is_first.cumsum() - 1)[places].reshape(sums.shape)


def _places(variable: Variable) -> Floats:
    """The middle of each state's interval, measured from the middle of the scale."""
    return (np.arange(len(variable)) + 0.5) / len(variable) - 0.5


def _rows(means: Floats, spread: float, size: int) -> Floats:
    """The truncated Normal's share in each of `size` equal intervals, for each mean."""
    edges = (np.linspace(-0.5, 0.5, size + 1) - means[..., None]) / max(spread, _LEAST_SPREAD)
    # Each share is taken from the nearer tail, so that a tiny one keeps its digits.
    below, above = np.diff(special.ndtr(edges)), np.diff(-special.ndtr(-edges))
    shares = np.where(edges[..., :-1] > 0, above, below)
    return np.asarray(shares / shares.sum(axis=-1, keepdims=True))


def _direction(variable: Variable) -> int | None:
    """1 if the labels plainly rise, -1 if they fall, 0 if they do not say, None if they do both."""
    if variable.cuts is not None:
        return 1
    words = [state.casefold().replace("_", " ").replace("-", " ") for state in variable.states]
    if _trend([_LIGHTS[word] for word in words if word in _LIGHTS]) is None:
        return None
    ranks = (_rank(word, words) for word in words)
    return _trend(variable.numbers or [rank for rank in ranks if rank is not None])


def _trend(ranks: Sequence[float]) -> int | None:
    signs = set(np.sign(np.diff(ranks)).tolist()) - {0}
    return None if len(signs) > 1 else int(sum(signs))


def _rank(label: str, labels: Sequence[str]) -> float | None:
    """Where a label stands on a rising scale, if that is plain from it or from its opposite."""
    word = _VERY.sub("", label)
    rank = _RANKS.get(word)
    if (denied := _NOT.sub("", word)) != word and denied in labels and rank is None:
        rank = _MIDDLE - 1 if _RANKS.get(denied, _MIDDLE) >= _MIDDLE else None
    elif rank is None and any(_NOT.sub("", each) == word != each for each in labels):
        rank = _MIDDLE + 1
    if rank is None or word == label:
        return rank
    return rank + (0.5 if rank >= _MIDDLE else -0.5)


def _pairing(parent: Variable, child: Variable, is_reversed: bool) -> str:
    ends = child.states[::-1] if is_reversed else child.states
    return tr(
        "{parent} = {first!r} favours {node} = {with_first!r}, and {last!r} favours {with_last!r}.",
        parent=parent.name,
        node=child.name,
        first=parent.states[0],
        last=parent.states[-1],
        with_first=ends[0],
        with_last=ends[-1],
    )


def _are_opposite(parent: Variable, child: Variable) -> bool:
    """Whether their words run in opposite directions, or labels that both have are not in step."""
    places = {state.casefold(): at for at, state in enumerate(child.states)}
    shared = [places[label] for state in parent.states if (label := state.casefold()) in places]
    is_in_step = shared == sorted(shared) or parent.states == child.states
    return not is_in_step or {_direction(parent), _direction(child)} == {1, -1}


def _check_directions(parents: Sequence[Variable], child: Variable) -> None:
    """Refuse scales whose labels run against each other."""
    scales = {child.states: child}
    for variable in parents:
        if variable.states in scales:
            continue
        for first in (each for each in scales.values() if _are_opposite(variable, each)):
            raise PGMError(
                say(
                    "opposite_scales",
                    "The states of {parent} run from {start!r} to {end!r}, but those of {other} "
                    "from {other_start!r} to {other_end!r}. If {start!r} goes with {node} = "
                    "{last!r}, give reverse={{{parent!r}: True}}. If it goes with {first!r}, give "
                    "reverse={{{parent!r}: False}}.",
                    parent=variable.name,
                    start=variable.states[0],
                    end=variable.states[-1],
                    other=first.name,
                    other_start=first.states[0],
                    other_end=first.states[-1],
                    node=child.name,
                    first=child.states[0],
                    last=child.states[-1],
                )
            )
        scales[variable.states] = variable


def _out_of_order(variable: Variable, child: Variable) -> PGMError:
    return PGMError(
        say(
            "states_out_of_order",
            "The ranked node {node} needs the states of {variable} in order, but they are "
            "{states!r:and}. List them from one end of the scale to the other.",
            node=child.name,
            variable=variable.name,
            states=variable.states,
        )
    )


def _is_turned(variable: Variable, origin: Origin) -> bool | None:
    """Whether an edit reversed a variable's states, or None if it left them in no order."""
    kept = [at for at in origin if at is not None]
    if _direction(variable) is None or sorted(kept) not in (kept, kept[::-1]):
        return None
    return kept != sorted(kept)
