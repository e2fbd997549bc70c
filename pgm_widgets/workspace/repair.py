"""Keeping evidence, positions and the rest of a document true to its model as that changes."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from ..core.errors import PGMError
from ..core.evidence import Evidence, Finding, SoftFinding, Target, check_evidence, describe_finding
from ..core.messages import say, tr
from ..core.variable import Variable, as_label
from ..document.document import Document
from ..document.settings import Column, TimeSettings
from ..document.timeline import checked_time, trimmed
from ..drawing.layout.overlaps import make_room, place
from ..models.bayes_net import BayesNet
from ..models.dynamic.network import DynamicNet
from ..models.dynamic.template import in_time
from ..models.model import Model
from .losses import losing, lost_findings, lost_steps


def checked(document: Document) -> Document:
    """The document with its findings and names checked, and every node placed."""
    document = checked_time(document)
    model = document.model
    actions = {}
    for name, action in check_evidence(model.domain, document.actions).items():
        if model.domain[name].is_numeric and not isinstance(action, float):
            raise PGMError(say("bad_action", "do() sets {variable} to one number.", variable=name))
        if not isinstance(action, str | float):
            raise PGMError(
                say(
                    "soft_intervention",
                    "In the editor, do sets {variable} to one of its states, not {value!r}.",
                    variable=name,
                    value=action,
                )
            )
        actions[name] = action
    if len(model.notes.positions) < len(model.variables):
        model = model.with_notes(positions=place(model, collapsed=document.collapsed))
    return replace(
        document,
        model=model,
        evidence=check_evidence(model.domain, document.evidence),
        source=None if document.source is None else model.domain[document.source].name,
        actions=actions,
    )


def placed(document: Document) -> Document:
    """Positions from elsewhere, stretched if need be so that no cards overlap."""
    positions = place(document.model, collapsed=document.collapsed)
    return replace(document, model=document.model.with_notes(positions=positions))


def with_room(document: Document, fixed: Collection[str]) -> Document:
    """Cards that overlap the fixed ones are pushed aside."""
    positions = make_room(document.model, fixed, collapsed=document.collapsed)
    return replace(document, model=document.model.with_notes(positions=positions))


def with_scenarios(document: Document, scenarios: Mapping[Any, Any]) -> Document:
    if not isinstance(scenarios, Mapping):
        example = {"Wet morning": {"Wet": "yes"}}  # verbatim
        raise PGMError(
            say("wrong_type", "Scenarios map names to evidence, as in {example}.", example=example)
        )
    domain = document.model.domain
    named = {as_label(name): check_evidence(domain, given) for name, given in scenarios.items()}
    given = {name for evidence in named.values() for name in evidence}
    if moving := [name for name in in_time(document.model) if name in given]:
        raise scenario_in_time(moving)
    return replace(document, scenarios=named)


def scenario_in_time(names: list[str]) -> PGMError:
    return PGMError(
        say(
            "needs_unrolling",
            "A scenario has no steps, so it cannot hold the findings on {variables:and}.",
            variables=names,
        )
    )


def with_model(
    document: Document,
    model: Model,
    names: Mapping[str, str] | None = None,
    states: Mapping[str, Mapping[str, str]] | None = None,
) -> Document:
    """Swap the model. What still applies follows renamed variables and states; the rest goes."""
    before = document.model.domain

    def successor(name: str) -> str | None:
        name = (names or {}).get(name, name)
        return name if name in model.domain else None

    def carried(evidence: Evidence) -> tuple[dict[str, Any], list[str]]:
        """The findings on the new model, and in words what was lost of them."""
        findings, lost = {}, []
        for old, finding in evidence.items():
            new, labels = successor(old), (states or {}).get(old, {})
            kept = (
                None if new is None else _carried(finding, before[old], model.domain[new], labels)
            )
            if new is None or kept is None:
                lost.append(describe_finding(old, finding))
                continue
            findings[new] = kept
            if isinstance(kept, SoftFinding) and len(kept.values) < len(before[old]):
                lost.append(tr("part of {finding}", finding=describe_finding(old, finding)))
        return findings, lost

    def stepless(evidence: Evidence) -> tuple[dict[str, Any], list[str]]:
        """As `carried`, but without findings that now need a step, since nothing says which."""
        findings, lost = carried(evidence)
        for name, finding in list(findings.items()) if is_dynamic else ():
            if name in moving or isinstance(finding, Target):
                lost.append(describe_finding(name, findings.pop(name)))
        return findings, lost

    is_dynamic, moving = isinstance(model, DynamicNet), set(in_time(model))
    evidence, retracted = stepless(document.evidence)
    columns: dict[str, Column] = {}
    for old, column in document.time.findings.items():
        kept: Column = ()
        if (new := successor(old)) is not None and new in moving:
            known = {f: carried({old: f}) for f in dict.fromkeys(column) if f is not None}
            kept = columns[new] = trimmed(f and known[f][0].get(new) for f in column)
            retracted += [part for found, lost in known.values() if found for part in lost]
        retracted += lost_steps(old, column, kept)
    time = replace(document.time, findings=columns, source=None) if is_dynamic else TimeSettings()
    actions = carried(document.actions)[0] if isinstance(model, BayesNet) else {}
    undone = [
        f"do({describe_finding(name, action)})"
        for name, action in document.actions.items()
        if successor(name) not in actions
    ]
    scenarios = {name: stepless(evidence) for name, evidence in document.scenarios.items()}
    swapped = replace(
        document,
        model=model,
        evidence=evidence,
        source=None if document.source is None or is_dynamic else successor(document.source),
        time=time,
        actions=actions,
        scenarios={name: kept for name, (kept, _) in scenarios.items()},
        collapsed=frozenset(filter(None, map(successor, document.collapsed))),
    )
    lost = {name: gone for name, (_, gone) in scenarios.items()}
    return losing(swapped, *lost_findings([*retracted, *undone], lost))


def with_assigned_model(document: Document, model: Model) -> Document:
    """Swap in a model from Python. Another version of the same network keeps its layout."""
    known = {n: at for n, at in document.model.notes.positions.items() if n in model.domain}
    if not model.notes.positions and 2 * len(known) > len(model.variables):
        model = model.with_notes(positions=known)
    return placed(with_model(document, model))


def _carried(
    finding: Finding, before: Variable, after: Variable, labels: Mapping[str, str]
) -> Finding | None:
    if isinstance(finding, str):
        state = labels.get(finding, finding)
        return state if state in after.states else None
    if not isinstance(finding, SoftFinding):
        return finding if after.is_numeric else None
    values = {labels.get(s, s): v for s, v in zip(before.states, finding.values, strict=True)}
    # A soft finding says nothing of a new state, and any number made up for it would be a guess.
    if not values.keys() >= set(after.states):
        return None
    kept = [values[state] for state in after.states]
    total = sum(kept)
    if total == 0:
        return None
    rescale = isinstance(finding, Target) and len(kept) < len(values)
    return type(finding)([value / total for value in kept] if rescale else kept)
