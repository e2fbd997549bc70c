"""Putting nodes in time, which can turn a Bayesian network into a dynamic one, and back."""

from collections.abc import Iterable

from ...core.errors import PGMError
from ...core.messages import say
from ..bayes_net import BayesNet
from ..model import Model
from .network import DynamicNet


def as_dynamic(model: Model) -> DynamicNet:
    """A dynamic network as it is, or a Bayesian network as one whose nodes are all static."""
    if isinstance(model, DynamicNet):
        return model
    if not isinstance(model, BayesNet) or model.domain.numeric:
        raise PGMError(
            say(
                "needs_bayes_net",
                "Only a Bayesian network without numbers, decisions or utilities can have nodes "
                "in time.",
            )
        )
    dynamic = DynamicNet.from_families([*model.families], (), list(model.variables))
    return dynamic.with_notes(**model.notes.to_dict())


def timeless(model: Model) -> Model:
    """The model, but as a BayesNet if it is a DynamicNet that has only static nodes."""
    if isinstance(model, DynamicNet) and model.static and model.static == model.variables:
        return BayesNet.from_families([*model.families]).with_notes(**model.notes.to_dict())
    return model


def with_in_time(model: Model, names: Iterable[str]) -> DynamicNet:
    """These nodes in time, and all that depend on them, since no static node can."""
    dynamic = as_dynamic(model)
    moving = set(dynamic.names(list(names)))
    for name in dynamic.graph.order:
        if not moving.isdisjoint(dynamic.graph.parents[name]):
            moving.add(name)
    if moving.isdisjoint(dynamic.static):
        return dynamic
    return dynamic.with_static(list(moving), False)
