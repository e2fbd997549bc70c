"""The cause and the effects of a question: named in the call, or marked by roles in the model."""

from collections.abc import Collection
from typing import Literal

from ...core.aliases import Label, Names
from ...core.errors import PGMError
from ...core.messages import say, tr_later
from ...models.bayes_net import BayesNet
from ..arguments import as_network
from .spelling import check_spelling


def named_or_marked(
    model: BayesNet, names: Names | None, role: Literal["exposure", "outcome"]
) -> tuple[str, ...]:
    """These names, or with none given, the variables that have the role."""
    if found := model.roles[role] if names is None else model.names(names):
        return found
    if role == "exposure":
        raise PGMError(
            say("missing_argument", "Name the cause, or mark it by with_roles(exposure=...).")
        )
    raise PGMError(
        say("missing_argument", "Name the effect, or mark it by with_roles(outcome=...).")
    )


def causes_and_effects(
    model: BayesNet, cause: Names | None, effect: Names | None
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The causes and the effects, checked against the model."""
    causes = named_or_marked(model, cause, "exposure")
    effects = named_or_marked(model, effect, "outcome")
    if both := [name for name in causes if name in effects]:
        raise PGMError(
            say(
                "repeated_variable", "{name} cannot be both the cause and the effect.", name=both[0]
            )
        )
    return causes, effects


def cause_and_effects(
    model: BayesNet, cause: Label | None, effect: Names | None
) -> tuple[str, tuple[str, ...]]:
    """One cause and its effects, checked against the model."""
    check_spelling(as_network(model, tr_later("Adjustment")), model.graph)
    causes, effects = causes_and_effects(model, cause, effect)
    if len(causes) > 1:
        raise PGMError(
            say(
                "too_many_variables",
                "Adjustment is for one cause at a time: choose among {names:and}.",
                names=causes,
            )
        )
    return causes[0], effects


def others_with_role(model: BayesNet, role: str, cause: str, effects: Collection[str]) -> list[str]:
    """The variables that have a role, apart from the cause and the effects."""
    return [name for name in model.roles[role] if name != cause and name not in effects]
