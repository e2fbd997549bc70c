"""Edits to the evidence, the interventions, the source and the saved scenarios."""

from dataclasses import replace

import numpy as np

from ...core.arrays import Floats
from ...core.errors import ImpossibleEvidence, PGMError, unknown_name
from ...core.evidence import Finding, Likelihood, Target, check_finding, describe_finding
from ...core.messages import listed, say
from ...core.ranges import Between
from ...document.answers import acted_on, compute
from ...document.document import Document
from ...document.timeline import located, with_findings, with_source
from ...models.dynamic.network import DynamicNet
from ...models.model import Model
from ..losses import losing, lost_findings, lost_steps
from ..operations import EDITS
from ..repair import scenario_in_time, with_scenarios


def _with_finding(document: Document, name: str, finding: Finding) -> Document:
    if isinstance(document.model, DynamicNet):
        variable, steps = located(document, name)
        return with_findings(document, variable.name, steps, finding)
    actions = {key: state for key, state in document.actions.items() if key != name}
    return replace(document, evidence={**document.evidence, name: finding}, actions=actions)


@EDITS
def observe(document: Document, name: str, state: str) -> Document:
    return _with_finding(document, name, state)


@EDITS
def retract(document: Document, names: list[str] | None = None) -> Document:
    """Withdraw the findings and interventions on these cards, or on all at every step."""
    if isinstance(document.model, DynamicNet):
        if names is None:
            time = replace(document.time, findings={}, labels=None)
            return replace(document, evidence={}, time=time)
        for variable, steps in [located(document, name) for name in names]:
            document = with_findings(document, variable.name, steps, None)
        return document
    gone = set(document.model.variables if names is None else document.model.names(names))
    return replace(
        document,
        evidence={name: f for name, f in document.evidence.items() if name not in gone},
        actions={name: state for name, state in document.actions.items() if name not in gone},
    )


@EDITS
def set_likelihood(document: Document, name: str, values: list[float]) -> Document:
    """Equal values say nothing, and a single non-zero value is an observation."""
    variable = located(document, name)[0]
    vector = Likelihood(values).vector(variable)
    if vector.min() == vector.max():
        return retract(document, [name])
    if np.count_nonzero(vector) == 1:
        return observe(document, name, variable.states[int(vector.argmax())])
    return _with_finding(document, name, Likelihood(vector))


@EDITS
def set_probability(document: Document, name: str, values: list[float]) -> Document:
    """Bring a variable to this distribution, by the likelihood that does so now."""
    aimed = _with_finding(document, name, Target(values))
    if np.count_nonzero(values) == 1:
        return set_likelihood(document, name, values)
    model = acted_on(aimed)
    if model.domain.numeric or isinstance(model, DynamicNet):
        variable = located(document, name)[0]
        Target(values).vector(variable)
        now = _posterior(retract(document, [name]), model, name)
        if (ruled_out := (now == 0) & (np.array(values) > 0)).any():
            raise ImpossibleEvidence(
                say(
                    "unmet_target",
                    "The Target for {variable} cannot be met: {variable} = {state} is impossible.",
                    variable=name,
                    state=variable.states[ruled_out.argmax()],
                ),
                [name],
            )
        weights = np.divide(values, now, out=np.zeros(len(now)), where=now > 0)
    else:
        weights = np.asarray(model.weights(aimed.evidence)[model.domain.index(name)])
    return set_likelihood(document, name, (weights / weights.max()).tolist())


def _posterior(document: Document, model: Model, name: str) -> Floats:
    if not isinstance(model, DynamicNet):
        return model.query(name, document.evidence).values
    answers = compute(document)
    if answers.problem is not None:
        raise answers.problem
    assert answers.posteriors is not None
    return answers.posteriors[name].values


@EDITS
def intervene(document: Document, name: str, state: str) -> Document:
    document = retract(document, [name])
    return replace(document, actions={**document.actions, name: state})


@EDITS
def set_number(
    document: Document, name: str, low: float | None, high: float | None, force: bool = False
) -> Document:
    """Observe a range, or one number where its ends are equal. With `force`, set it by do.

    None is an open end, so two of them retract the finding.
    """
    if low is None and high is None:
        return retract(document, [name])
    finding = check_finding(document.model.domain[name], Between(low, high))
    if not force:
        return _with_finding(document, name, finding)
    if not isinstance(finding, float):
        raise PGMError(say("bad_action", "do() sets {variable} to one number.", variable=name))
    document = retract(document, [name])
    return replace(document, actions={**document.actions, name: finding})


@EDITS
def set_source(document: Document, name: str | None) -> Document:
    return with_source(document, name)


@EDITS
def save_scenario(document: Document, name: str) -> Document:
    if document.actions:
        raise PGMError(
            say(
                "intervention_in_scenario",
                "A scenario holds findings, not do({variables:and}). Retract that first.",
                variables=list(document.actions),
            )
        )
    if document.time.findings:
        raise scenario_in_time(list(document.time.findings))
    saved = with_scenarios(document, {**document.scenarios, name: document.evidence})
    earlier = document.scenarios.get(name)
    if not earlier or earlier == document.evidence:
        return saved
    held = listed((describe_finding(*item) for item in earlier.items()), 4)
    return losing(
        saved,
        say(
            "scenario_replaced",
            "The scenario “{name}” was replaced. It held {findings}.",
            name=name,
            findings=held,
        ),
    )


@EDITS
def apply_scenario(document: Document, name: str) -> Document:
    _check_scenario(document, name)
    applied = replace(retract(document), evidence=document.scenarios[name])
    # No scenario can hold the findings over the steps, so none can bring them back.
    columns = document.time.findings.items()
    lost = [each for node, column in columns for each in lost_steps(node, column, ())]
    return losing(applied, *lost_findings(lost, {}))


@EDITS
def delete_scenario(document: Document, name: str) -> Document:
    _check_scenario(document, name)
    kept = {key: evidence for key, evidence in document.scenarios.items() if key != name}
    return losing(
        replace(document, scenarios=kept),
        say("scenario_deleted", "The scenario “{name}” was deleted.", name=name),
    )


def _check_scenario(document: Document, name: str) -> None:
    if name not in document.scenarios:
        raise unknown_name(
            say("unknown_scenario", "There is no scenario {name!r}.", name=name),
            name,
            document.scenarios,
        )
