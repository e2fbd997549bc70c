"""What would have happened in a case that was seen, had something been set otherwise.

A twin network holds both worlds, which share whatever the action cannot change, the noise included
(Balke and Pearl, 1994). Evidence in the real world tells of that noise (abduction), the other world
has its causes set (action), and one query reads off the result (prediction).
"""

from collections.abc import Collection

from ...core.aliases import Names
from ...core.errors import ImpossibleEvidence, PGMError
from ...core.evidence import Given, check_evidence
from ...core.messages import say, tr, tr_later
from ...core.table import Table
from ...core.variable import DEFAULT_STATES, Variable
from ...models.bayes_net import BayesNet
from ...models.definitions.equation import Equation
from ...models.equations.syntax import quoted_name
from ...models.equations.tree import Draw, If, Pick, is_random, parts, variables_in, walk
from ...models.equations.writing import rewritten
from ...models.family import Family
from ..arguments import as_network
from ..information import describe_evidence
from .roles import named_or_marked


def counterfactual(
    model: BayesNet, actions: Given, effect: Names | None = None, given: Given = None
) -> Table:
    """The distribution that the effect would have had under the actions, in a case that was seen.

    Each node on the way from an action to the effect needs a mechanism: a `Deterministic` or an
    `Equation`. Its noise is a parent, or a draw with fixed parameters, as in `X + Normal(0, 1)`.

    Args:
        model: A Bayesian network whose arrows are causes.
        actions: The state or the number that each cause would have been set to.
        effect: A variable or several. Left out, those whose role is outcome.
        given: What was seen in the real world. It may include the causes and the effect.

    Returns:
        A `Table`, or for a numeric effect a `Distribution`.

    Raises:
        PGMError: A node on the way states only probabilities.

    Example:
        >>> import pgm_widgets as pw
        >>> bn = pw.BayesNet("Dose -> Level", cpts={
        ...     "Dose": pw.Equation("Normal(2, 1)"),
        ...     "Level": pw.Equation("3 * Dose + Normal(0, 1)"),
        ... })
        >>> round(pw.counterfactual(bn, {"Dose": 2}, "Level", {"Dose": 1, "Level": 3.5}).mean(), 6)
        6.5
    """
    forced = check_evidence(as_network(model, tr_later("A counterfactual")).domain, actions)
    evidence = check_evidence(model.domain, given)
    effects = named_or_marked(model, effect, "outcome")
    if not forced:
        raise PGMError(
            say("missing_argument", "Name something to do, as in {{'Sprinkler': 'yes'}}.")
        )
    cut = model.graph.without_arcs_into(forced)
    changed = cut.descendants(forced) & cut.ancestors(effects)
    real = model
    for name in model.graph.order:
        if name in changed and name not in forced:
            real = _with_noise_as_parents(real, name)
    other = real.do(forced, effects=effects)
    # The other world keeps the names, so that the answer has them. With no roles, the hidden
    # parent of `A <-> B` keeps its name too, and both worlds find it.
    real, seen_as = real.with_notes(roles={}), {}
    for name in sorted(changed):
        seen_as[name] = _unused(f"{name}*", real.variables)
        real = real.renamed(name, seen_as[name])
    twin = BayesNet.from_families([*real.families, *map(other.family, sorted(changed))])
    try:
        answer = twin.query(effects, {seen_as.get(n, n): seen for n, seen in evidence.items()})
    except ImpossibleEvidence:
        model.query(effects, evidence)  # Raises, with the names that the user knows.
        raise
    except PGMError as error:
        if not any(name in str(error) for name in twin.variables if name not in model):
            raise
        key = tr(
            "Here a name such as Y* stands for Y in the case that was seen, and Y~1 for the first "
            "draw in the equation of Y."
        )
        raise type(error)(error.sentence.then(key)) from None
    fields = {"effects": effects, "actions": describe_evidence(model, forced)}
    answer.title = tr("{effects:and}, had {actions} been set", **fields)
    if evidence:
        answer.title = tr(
            "{effects:and}, had {actions} been set in a case with {evidence}",
            evidence=describe_evidence(model, evidence),
            **fields,
        )
    return answer


def _unused(name: str, names: Collection[str]) -> str:
    while name in names:
        name += "*"
    return name


def _with_noise_as_parents(model: BayesNet, name: str) -> BayesNet:
    """The network in which a node is a function of its parents, with each draw as a new one."""
    family = model.family(name)
    rule = family.rule
    if family.fitted or family.is_unfilled:
        raise _no_mechanism(name)
    if not isinstance(rule, Equation):
        if not (family.table.max(axis=-1) == 1).all():
            raise _no_mechanism(name)
        return model
    draws = [part for part in walk(rule.tree) if isinstance(part, Draw | Pick)]
    draws.sort(key=lambda draw: draw.span)
    # A draw that depends on the parents does not say how it would have come out under others.
    if any(variables_in(draw) or any(map(is_random, parts(draw))) for draw in draws) or any(
        isinstance(part, If) and (is_random(part.then) or is_random(part.otherwise))
        for part in walk(rule.tree)
    ):
        raise _no_mechanism(name)
    roots, changes = [], {}
    for number, draw in enumerate(draws, 1):
        noise = Equation(rule.text[slice(*draw.span)])
        label = _unused(f"{name}~{number}", model.variables)
        roots.append(Family.of(noise.variable_for((), Variable(label, DEFAULT_STATES)), (), noise))
        changes[draw.span] = quoted_name(label)
    parents = [*family.parents, *(root.variable for root in roots)]
    fixed = Family.of(family.variable, parents, Equation(rewritten(rule.text, changes), rule.unit))
    families = [*roots, *(fixed if each is family else each for each in model.families)]
    return BayesNet.from_families(families).with_notes(roles=model.notes.roles)


def _no_mechanism(name: str) -> PGMError:
    return PGMError(
        say(
            "no_mechanism",
            "{node} has no stated mechanism. Its probabilities do not say what would have happened "
            "in the same case under other causes. Define it by an Equation or as Deterministic, "
            "with its noise as a parent of its own.",
            node=name,
        )
    )
