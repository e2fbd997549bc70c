"""Evidence between a user's labels and the engine's numbers, and why it fails when it does."""

from collections.abc import Iterable
from itertools import islice
from typing import Protocol

from ..core.arrays import Floats
from ..core.errors import ImpossibleEvidence, PGMError
from ..core.evidence import (
    Finding,
    Given,
    Likelihood,
    Target,
    advise_on_row,
    check_finding,
    describe_finding,
    evidence_items,
)
from ..core.factors import FactorGraph
from ..core.graphs.graph import MixedGraph
from ..core.messages import Sentence, say, say_n, tr
from ..core.ranges import Between, OneOf
from ..core.variable import Domain
from ..inference.exact.conflicts import minimal_conflict
from ..inference.exact.engine import Engine
from ..inference.exact.targets import UnmetTarget, meet_targets

_MOST_SHOWN = 6


class Compiled(Protocol):
    """What inference needs of a model."""

    @property
    def domain(self) -> Domain: ...
    @property
    def graph(self) -> MixedGraph: ...
    @property
    def factors(self) -> FactorGraph: ...
    @property
    def engine(self) -> Engine: ...
    @property
    def table_engine(self) -> Engine: ...


def split_findings(
    domain: Domain, given: Given
) -> tuple[dict[int, int | Floats], dict[int, Floats]]:
    """Observed states and likelihoods, and apart from them the targets."""
    weights: dict[int, int | Floats] = {}
    targets = {}
    try:
        for name, finding in evidence_items(given):
            index = domain.index(name)
            variable = domain.variables[index]
            if type(finding) is str:
                weights[index] = variable.index(finding)
            elif isinstance(finding, Likelihood):
                weights[index] = finding.vector(variable)
            elif isinstance(finding, Target):
                targets[index] = finding.vector(variable)
            elif isinstance(checked := check_finding(variable, finding), Likelihood):
                weights[index] = checked.vector(variable)
            else:
                weights[index] = variable.index(checked)
    except PGMError as error:
        advise_on_row(error, given)
        raise
    return weights, targets


def weights_of(model: Compiled, given: Given) -> dict[int, int | Floats]:
    """Evidence in the engine's terms. A Target becomes the likelihood that meets it."""
    weights, targets = split_findings(model.domain, given)
    if not targets:
        return weights
    try:
        return meet_targets(model.engine, weights, targets)
    except UnmetTarget as unmet:
        raise _unmet(model, given, unmet) from None
    except ImpossibleEvidence:
        raise impossible(model, given) from None


def _as_written(domain: Domain, given: Given) -> dict[str, Finding]:
    """Checked evidence, in which a Between or a OneOf is not yet turned into a likelihood."""
    return {
        domain[name].name: f if isinstance(f, Between | OneOf) else check_finding(domain[name], f)
        for name, f in evidence_items(given)
    }


def described(domain: Domain, given: Given, names: Iterable[str]) -> list[str]:
    """The findings on these variables, each as "Rain = yes"."""
    evidence = _as_written(domain, given)
    return [describe_finding(name, evidence[name]) for name in names]


def condition(domain: Domain, given: Given) -> str:
    """The evidence as it follows a name in a title: " | Rain = yes", or nothing."""
    first = _as_written(domain, dict(islice(evidence_items(given), _MOST_SHOWN)))
    shown = [describe_finding(*finding) for finding in first.items()]
    if given is not None and len(given) > _MOST_SHOWN:
        shown.append(tr("and {count:,} more", count=len(given) - _MOST_SHOWN))
    return f" | {', '.join(shown)}" if shown else ""


def explained(model: Compiled, error: ImpossibleEvidence, given: Given) -> PGMError:
    """The engine's error, or one that names the findings if that does not."""
    return error if error.variables else impossible(model, given)


def impossible(model: Compiled, given: Given) -> PGMError:
    """The error for evidence of probability zero, which names a least set that conflicts."""
    weights, targets = split_findings(model.domain, given)
    names = [model.domain.names[v] for v in minimal_conflict(model.engine, weights | targets)]
    if not names:
        return PGMError(
            say(
                "zero_partition",
                "The potentials give every combination of states weight zero, so Z = 0 and there "
                "is no distribution.",
            )
        )
    return ImpossibleEvidence(cannot_hold(described(model.domain, given, names)), names)


def no_event() -> PGMError:
    """The error for asking how probable evidence is that has a Target."""
    return PGMError(
        say("target_is_no_event", "A Target is not an event, so it has no probability.")
    )


def cannot_hold(findings: list[str]) -> Sentence:
    """Says that these findings are impossible together."""
    return say_n(
        "impossible_evidence",
        "The evidence is impossible: {findings:and} has probability zero.",
        "The evidence is impossible: {findings:and} cannot hold together.",
        len(findings),
        findings=findings,
    )


def _unmet(model: Compiled, given: Given, unmet: UnmetTarget) -> ImpossibleEvidence:
    domain = model.domain
    weights, targets = split_findings(domain, given)
    if unmet.state is None:
        names = [domain.names[v] for v in targets]
        return ImpossibleEvidence(
            say(
                "unmet_target",
                "No likelihoods were found that meet the Target evidence on {variables:and}: the "
                "model rules that out, or very nearly. Use a Likelihood, or fewer Targets.",
                variables=names,
            ),
            names,
        )
    forced = weights | targets | {unmet.variable: unmet.state}
    names = [domain.names[v] for v in minimal_conflict(model.engine, forced)]
    variable = domain.variables[unmet.variable]
    fields = {"variable": variable.name, "state": variable.states[unmet.state]}
    if causes := described(domain, given, [name for name in names if name != variable.name]):
        sentence = say(
            "unmet_target",
            "The Target for {variable} cannot be met: {variable} = {state} is impossible given "
            "{findings:and}.",
            findings=causes,
            **fields,
        )
    else:
        sentence = say(
            "unmet_target",
            "The Target for {variable} cannot be met: {variable} = {state} is impossible.",
            **fields,
        )
    return ImpossibleEvidence(sentence, names)
