"""The back-door criterion: the sets of variables that let observations stand in for an experiment.

A back-door trail joins the cause to the effect by way of an arrow into the cause. A set meets the
criterion if it blocks every such trail and holds nothing that the cause affects (Pearl, 1993).
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from ...core.aliases import Label, Names
from ...core.checks import as_integer
from ...core.display import Listing, Tabular
from ...core.errors import PGMError
from ...core.graphs.graph import MixedGraph
from ...core.graphs.separation import anterior
from ...core.graphs.trails import Trails, find_trails
from ...core.messages import Sentence, braced, say, tr, tr_later, tr_n
from ...models.bayes_net import BayesNet
from ..independence.separators import minimal_separators
from .criteria import CausalQuestion
from .roles import cause_and_effects, others_with_role

MAX_ADJUSTMENT_SETS = 10_000


@dataclass(frozen=True, repr=False)
class AdjustmentCheck(Tabular):
    """True when adjusting for `variables` gives the effect. `reason` says why, or why not.

    Attributes:
        variables: The set.
        descendants: Its members that the cause can affect. There must be none.
        trails: The back-door trails, which must all be blocked.
        hidden: The variables that are needed, but cannot be measured.
        bias: How the selection of cases spoils every set, or nothing where it does not.
    """

    variables: tuple[str, ...]
    descendants: tuple[str, ...]
    trails: Trails
    hidden: tuple[str, ...] = ()
    bias: str = ""

    def __bool__(self) -> bool:
        return not (self.descendants or self.hidden or self.bias) and self.trails.separated

    @property
    def reason(self) -> str:
        """Why the set works, or its first fault."""
        if self.hidden:
            return _unmeasurable(self.hidden)
        if self.descendants:
            return say(
                "affected_by_cause", "the cause can affect {names:and}", names=self.descendants
            )
        if self.bias:
            return self.bias
        if not self.trails.separated:
            return say(
                "back_door_open", "the back-door trail {trail} is open", trail=str(self.trails[0])
            )
        if self.trails:
            return say("back_doors_blocked", "every back-door trail is blocked")
        return say("no_back_door", "there is no back-door trail")

    def _caption(self) -> str:
        fields = {"names": braced(self.variables), "reason": self.reason}
        if self:
            verdict = tr("{names} is a back-door set: {reason}", **fields)
        else:
            verdict = tr("{names} is not a back-door set: {reason}", **fields)
        return _noting_cut(verdict, self.trails.complete)

    def _columns(self) -> Sequence[str]:
        return [tr_later("back-door trail"), tr_later("reason")]

    def _rows(self) -> Iterable[Sequence[object]]:
        return [(str(trail), trail.reason) for trail in self.trails]


class AdjustmentSets(Listing[tuple[str, ...]]):
    """Minimal back-door sets, small ones first. The empty tuple means that none is needed.

    Attributes:
        complete: False if the limit cut the list short.
        reason: Why there is no set, where there is none.
    """

    def __init__(
        self,
        sets: Iterable[tuple[str, ...]],
        complete: bool,
        cause: str,
        effects: Sequence[str],
        reason: str = "",
    ) -> None:
        super().__init__(sets)
        self.complete = complete
        self.reason = reason
        self._ends = {"cause": cause, "effects": effects}

    def _caption(self) -> str:
        if not self:
            return tr(
                "No back-door set exists for the effect of {cause} on {effects:and}: {reason}",
                reason=self.reason,
                **self._ends,
            )
        count = tr_n(
            "{count:,} minimal back-door set for the effect of {cause} on {effects:and}",
            "{count:,} minimal back-door sets for the effect of {cause} on {effects:and}",
            len(self),
            **self._ends,
        )
        return _noting_cut(count, self.complete)

    def _columns(self) -> Sequence[str]:
        return [tr_later("adjust for")]

    def _row(self, item: tuple[str, ...]) -> Sequence[object]:
        return [", ".join(item) or tr_later("nothing")]


def check_adjustment(
    model: BayesNet, cause: Label | None = None, effect: Names | None = None, adjust: Names = ()
) -> AdjustmentCheck:
    """Whether a set meets Pearl's back-door criterion and can be measured, and why.

    Args:
        model: A Bayesian network whose arrows are causes.
        cause: One variable. Left out, the one whose role is exposure.
        effect: A variable or several. Left out, those whose role is outcome.
        adjust: The set, to which the variables whose role is adjusted are added.

    Example:
        >>> import pgm_widgets as pw
        >>> pw.check_adjustment(pw.BayesNet("Z -> X -> Y <- Z"), "X", "Y").reason
        'the back-door trail X <- Z -> Y is open'
    """
    cause, effects = cause_and_effects(model, cause, effect)
    if ends := [name for name in model.names(adjust) if name == cause or name in effects]:
        raise PGMError(
            say(
                "repeated_variable",
                "The cause and the effect cannot be adjusted for: leave out {names:and}.",
                names=ends,
            )
        )
    names = model.names(
        [*model.names(adjust), *others_with_role(model, "adjusted", cause, effects)]
    )
    affected = model.graph.descendants([cause])
    held = {*names, *others_with_role(model, "selected", cause, effects)}
    return AdjustmentCheck(
        names,
        tuple(name for name in names if name in affected),
        find_trails(_back_doors(model, cause, effects), [cause], effects, held),
        tuple(name for name in model.hidden if name in (cause, *effects, *names)),
        _selection_bias(model, cause, effects),
    )


def adjustment_sets(
    model: BayesNet,
    cause: Label | None = None,
    effect: Names | None = None,
    *,
    hidden: Names = (),
    limit: int = 50,
) -> AdjustmentSets:
    """The back-door sets that can be measured and have no variable to spare.

    Each holds the variables whose role is adjusted.

    Args:
        model: A Bayesian network whose arrows are causes.
        cause: One variable. Left out, the one whose role is exposure.
        effect: A variable or several. Left out, those whose role is outcome.
        hidden: Variables that cannot be measured, besides the model's own hidden ones.
        limit: The most sets to list.

    Example:
        >>> import pgm_widgets as pw
        >>> list(pw.adjustment_sets(pw.BayesNet("Z -> X -> Y <- Z"), "X", "Y"))
        [('Z',)]
    """
    as_integer(limit, tr_later("The limit"), 1, MAX_ADJUSTMENT_SETS)
    cause, effects = cause_and_effects(model, cause, effect)
    adjusted = others_with_role(model, "adjusted", cause, effects)
    held = {*adjusted, *others_with_role(model, "selected", cause, effects)}
    affected, unmeasured = model.graph.descendants([cause]), {*model.hidden, *model.names(hidden)}
    barred = affected | unmeasured
    relevant = anterior(model.graph, [cause, *effects, *held])
    cuts = []
    if barred.isdisjoint(adjusted) and {cause, *effects}.isdisjoint(model.hidden):
        graph = _back_doors(model, cause, effects, relevant)
        cuts = list(
            islice(minimal_separators(graph, [cause], effects, held, (), barred), limit + 1)
        )
    if not cuts or _selection_bias(model, cause, effects):
        # If any set works, so does the largest one, so its fault is the reason.
        largest = sorted(relevant.keys() - barred - held - set(effects))
        reason = check_adjustment(model, cause, effects, largest).reason
        if unmet := unmeasured.intersection(adjusted):
            reason = _unmeasurable(sorted(unmet))
        return AdjustmentSets([], True, cause, effects, reason)
    places = sorted((len(cut), sorted(map(model.domain.index, [*cut, *adjusted]))) for cut in cuts)
    sets = [tuple(model.variables[at] for at in place) for _, place in places[:limit]]
    return AdjustmentSets(sets, len(cuts) <= limit, cause, effects)


def _unmeasurable(names: Sequence[str]) -> Sentence:
    return say("hidden_variable", "{names:and} cannot be measured", names=names)


def _noting_cut(caption: str, complete: bool) -> str:
    return caption if complete else caption + "\n" + tr("The list is cut short.")


def _back_doors(
    model: BayesNet, cause: str, effects: Collection[str], nodes: Collection[str] | None = None
) -> MixedGraph:
    """The arcs into these nodes, but for those that leave the cause."""
    nodes, parents = model.variables if nodes is None else nodes, model.graph.parents
    # An arc that leads to the selection and not to the effect can begin a biasing trail too.
    biasing: set[str] = set()
    if selected := others_with_role(model, "selected", cause, effects):
        biasing = model.graph.ancestors(selected) - model.graph.ancestors(effects)
    arcs = [(p, node) for node in nodes for p in parents[node] if p != cause or node in biasing]
    return MixedGraph(nodes, arcs)


def _selection_bias(model: BayesNet, cause: str, effects: Collection[str]) -> str:
    hidden, selected = frozenset(model.hidden), model.roles["selected"]
    return CausalQuestion(model.graph, (cause,), tuple(effects), hidden, selected).selection_bias()
