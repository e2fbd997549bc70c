"""Pseudo-counts, as users give them and as each table needs them."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ...core.arrays import Floats, as_weights
from ...core.errors import PGMError, unknown_name
from ...core.labelled import has_labels, row_by_label
from ...core.messages import say, tr
from ...core.table import Table
from ...core.variable import Variable
from ...models.bayes_net import BayesNet
from ...models.conditional import aligned, by_place
from ...models.family import Family
from ...models.notes import Fitted

Prior: TypeAlias = ArrayLike | Mapping[Any, ArrayLike | Mapping[Any, float] | Table] | BayesNet
"""One pseudo-count for every cell, or each variable's own: a number, one a state, or a table.

Or an expert's network, which counts as `ess` rows.
"""

_TRACE = 1e-12
"""The share of an expert's weight that a row of a table gets, though its parents never occur."""


def pseudo_counts(model: BayesNet, prior: Any, ess: float) -> list[tuple[Floats, Fitted]]:
    """For each table, what is added to its counts, and the record of that."""
    if isinstance(prior, BayesNet):
        if (rows := as_weights(ess, "ess")).ndim or not rows:
            raise PGMError(
                say("bad_prior", "Say how many rows the prior network is worth, as in ess=20.")
            )
        return [(rows * _expert_shares(prior, f), Fitted(None)) for f in model.families]
    spread, prior = as_weights(ess, "ess"), row_by_label(prior)
    if isinstance(prior, Mapping):
        given = {model.domain.index(n): _family_prior(model.family(n), p) for n, p in prior.items()}
        usual = np.zeros(())
    else:
        given, usual = {}, as_weights(prior, tr("The prior"))
    if usual.ndim or spread.ndim:
        raise PGMError(
            say("bad_prior", "The prior is one number, or maps variables to their pseudo-counts.")
        )
    priors = []
    for index, family in enumerate(model.families):
        counts = given.get(index, usual)
        even = None if counts.ndim and np.ptp(counts) else counts.item(0)
        priors.append(
            (np.asarray(counts + spread / family.table.size), Fitted(even, float(spread)))
        )
    return priors


def expert_variable(expert: BayesNet, name: str) -> Variable:
    if name not in expert:
        complaint = say(
            "unknown_variable", "The prior network has no variable {name!r}.", name=name
        )
        raise unknown_name(complaint, name, expert.variables)
    return expert.domain[name]


def _expert_shares(expert: BayesNet, family: Family) -> Floats:
    """The share of the expert's rows in each cell, as in BDe (Heckerman et al., 1995)."""
    axes = (*family.parents, family.variable)
    for own in axes:
        if set(states := expert_variable(expert, own.name).states) != set(own.states):
            raise PGMError(
                say(
                    "bad_prior",
                    "{variable} has the states {states!r:and}, but {others!r:and} in the prior "
                    "network.",
                    variable=own.name,
                    states=own.states,
                    others=states,
                )
            )
    shares = aligned(expert.query([own.name for own in axes]), axes)
    if set(expert.parents(family.name)) == set(family.parent_names):
        stated = aligned(expert.cpt(family.name), axes)
        shares = np.maximum(shares.sum(axis=-1, keepdims=True), _TRACE) * stated
    return np.asarray(shares)


def goes_by_position(prior: Any) -> bool:
    """Whether one variable's prior tells states apart without naming them."""
    if isinstance(prior, Mapping | Table) or has_labels(prior):
        return False
    return len(np.unique(as_weights(prior, tr("The prior")))) > 1


def _family_prior(family: Family, prior: Any) -> Floats:
    """One variable's pseudo-counts, in the order of its table's axes and states."""
    name, shape = family.name, family.table.shape
    prior = row_by_label(prior)
    if isinstance(prior, Mapping):
        given = by_place(prior, family.variable)
        prior = [given.get(place, 0) for place in range(shape[-1])]
    elif isinstance(prior, Table) and set(prior.variables) == {name, *family.parent_names}:
        prior = aligned(prior, (*family.parents, family.variable))
    elif isinstance(prior, Table) or has_labels(prior):
        raise PGMError(
            say(
                "bad_prior",
                "The prior of {variable} has labels, so it must map states to counts, or be a "
                "Table over {variable} and its parents.",
                variable=name,
            )
        )
    counts = as_weights(prior, tr("The prior of {variable}", variable=name))
    if counts.shape not in ((), shape[-1:], shape):
        raise PGMError(
            say(
                "bad_prior",
                "The prior of {variable} needs one number, one for each state, or the shape "
                "{wanted}, but has {found}.",
                variable=name,
                wanted=shape,
                found=counts.shape,
            )
        )
    return counts
