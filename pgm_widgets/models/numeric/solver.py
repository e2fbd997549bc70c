"""Choosing how to answer a network with numeric nodes: exactly where possible, else over bins."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ...core.aliases import Seed
from ...core.checks import as_count, as_generator
from ...core.distribution import Distribution
from ...core.evidence import Evidence
from ...core.messages import tr
from ...core.table import Table
from ...core.variable import Domain
from ...inference.draws import blank_draws
from ..approximate.sampled import draws_frame
from ..definitions.equation import Equation
from ..equations.budget import DrawingBudget, rows_at_once
from ..equations.chances import state_places
from ..equations.evaluation import Rows, Values, drawn_places, evaluate
from ..family import Family
from .blocks import row_numbers
from .exact import ExactSolver
from .question import NotExact, Posteriors, Question

if TYPE_CHECKING:
    import pandas as pd


def answered(exact: ExactSolver, question: Question) -> Posteriors:
    """Each wanted posterior, exact if the ancestors of that node and the evidence allow it."""
    try:
        return exact.posteriors(question)
    except NotExact as whole:
        reason = whole.reason
    found: dict[str, Table | Distribution] = {}
    reasons, total, has_total = [], None, False
    for name in () if question.is_joint else question.wanted:
        evidence = _linked_evidence(exact, question, name)
        try:
            own = exact.posteriors(replace(question, evidence=evidence, wanted=(name,)))
        except NotExact as single:
            reasons.append(single.reason)
            continue
        found |= own.by_name
        if len(evidence) == len(question.evidence):
            total, has_total = own.log_evidence, True
    rest = tuple(name for name in question.wanted if name not in found)
    if has_total and not rest:
        return Posteriors(found, total)
    # This also checks that the findings which were left out above are possible.
    from . import binned  # A large package, which few networks need.

    others = binned.posteriors(
        replace(question, wanted=rest),
        reasons[0] if reasons else reason,
        with_total=bool(found) and not has_total,
    )
    total = total if has_total else others.log_evidence
    return Posteriors({**found, **others.by_name}, total, others.refused)


def _linked_evidence(exact: ExactSolver, question: Question, name: str) -> Evidence:
    """The findings that share an ancestor with this node, or with another such finding."""
    linked = set(exact.ancestors([name]))
    apart = {each: exact.ancestors([each]) for each in question.evidence}
    while near := [each for each, above in apart.items() if not linked.isdisjoint(above)]:
        linked.update(*[apart.pop(each) for each in near])
    return {each: finding for each, finding in question.evidence.items() if each not in apart}


def sample(exact: ExactSolver, question: Question, n: int, seed: Seed) -> "pd.DataFrame":
    """Draw the evidence's ancestors from their posterior, and then the rest from their parents."""
    import pandas as pd

    domain, evidence = question.model.domain, question.evidence
    count, rng = as_count(n, tr("The number of draws"), 0), as_generator(seed)
    states = blank_draws(domain.sizes, count)
    rules = (family.rule for family in exact.families.values() if family.is_lazy)
    DrawingBudget(rule.tree for rule in rules if isinstance(rule, Equation)).spend(count)
    columns: dict[str, Values] = {}
    if evidence:
        try:
            columns |= exact.draws(question, count, rng)
        except NotExact as error:
            upstream = exact.ancestors(evidence)
            wanted = tuple(name for name in domain.names if name in upstream)
            from . import binned

            columns |= binned.draws(replace(question, wanted=wanted), error.reason, count, rng)
    for name, family in exact.families.items():
        if name not in columns:
            columns[name] = drawn(family, Rows.of(count, columns), rng)
    discrete = Domain(each for each in domain if not each.is_numeric)
    for at, name in enumerate(discrete.names):
        states[at] = columns[name]
    labelled = draws_frame(discrete, states[: len(discrete)])
    return pd.DataFrame({n: labelled[n] if n in discrete else columns[n] for n in domain.names})


def drawn(family: Family, rows: Rows, rng: np.random.Generator) -> Values:
    """A node's value in each row of its parents' values: a float, or the place of a state."""
    variable, equation = family.variable, family.rule
    if not (isinstance(equation, Equation) and family.is_lazy):
        if family.pieces:
            known = [rows.column(name) for name in family.parent_names]
            for inputs, table in family.pieces:
                chances = table[tuple([known[at] for at in inputs])]
                known.append(
                    drawn_places(np.broadcast_to(chances, (rows.size, table.shape[-1])), rng)
                )
            return known[-1]
        table = family.table.reshape(-1, len(variable))
        return drawn_places(table[row_numbers(family.parents, rows)], rng)
    with equation.explaining(family.name):
        blocks = rows.in_blocks(rows_at_once(equation.tree))
        values = np.concatenate([evaluate(equation.tree, block, rng) for block in blocks])
        return values if variable.is_numeric else state_places(equation.tree, values, variable)
