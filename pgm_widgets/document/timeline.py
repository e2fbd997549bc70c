"""The evidence of a dynamic network's document, and its unrolled view.

Findings on static nodes are in `Document.evidence`, like those of any network. Those on nodes in
time are in `Document.time`, a column for each node. Users see both together, as rows.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import accumulate, dropwhile
from typing import cast

from ..core.errors import PGMError, TooLarge
from ..core.evidence import Finding, check_finding
from ..core.messages import say
from ..core.variable import Variable
from ..models.dynamic.lags import at_step, split_step
from ..models.dynamic.network import DynamicNet
from ..models.dynamic.rows import CodedRows, StepRows, finding_columns, read_rows
from ..models.dynamic.template import in_time
from ..models.model import Model
from ..models.notes import Point
from .document import Document
from .settings import Column, StepLabels, TimeSettings

MOST_BELIEFS = 1_000_000
MOST_UNROLLED_NODES = 5000
_STEPS_AHEAD = 5
_PITCH = 224
"""From the left side of a step's last card to the next step's first."""
_MOST_STACKED = 5
_FARTHEST_STATIC = 240


def dynamic_in(document: Document) -> DynamicNet:
    if not isinstance(document.model, DynamicNet):
        raise PGMError(
            say("needs_dynamic_net", "Only a dynamic network has steps. Put a node in time first.")
        )
    return document.model


def trimmed(column: Iterable[Finding | None]) -> Column:
    """A node's findings without the gaps after the last."""
    return tuple(dropwhile(lambda finding: finding is None, reversed([*column])))[::-1]


def rows_of(document: Document, steps: int | None = None) -> dict[str, Column]:
    """All the evidence as `DynamicNet.filter` takes it: to the last finding, or for `steps`."""
    columns = {name: (finding,) for name, finding in document.evidence.items()}
    every: dict[str, Column] = {**columns, **document.time.findings}
    count = steps or max(map(len, every.values()), default=0)
    return {name: own + (None,) * (count - len(own)) for name, own in every.items()}


def with_rows(document: Document, rows: StepRows | None, time: str | None = None) -> Document:
    """The document with these rows as its evidence, and steps enough to see a forecast."""
    model = dynamic_in(document)
    series = read_rows(model, rows, time)
    count, steps = len(series.index), document.time.steps
    settings = replace(document.time, steps=steps if count <= steps else count)
    if count > steps and count + _STEPS_AHEAD <= most_steps(model):
        settings = replace(settings, steps=count + _STEPS_AHEAD)
    _check_size(model, settings)
    columns = finding_columns(model.domain, series)
    static = {name: first for name in model.static if (first := columns.pop(name, [None])[0])}
    findings = {name: trimmed(column) for name, column in columns.items()}
    labels = StepLabels.of(series.time, series.index) if series.time and count else None
    settings = replace(settings, findings=findings, labels=labels)
    return replace(document, evidence=static, time=settings)


def every_step(document: Document) -> CodedRows:
    """The evidence, with a row of gaps for each step of the forecast."""
    steps = document.time.steps
    return read_rows(dynamic_in(document), rows_of(document, steps) or [None] * steps)


def with_findings(document: Document, name: str, steps: range, finding: Finding | None) -> Document:
    """One finding, or with None a gap, at each of these steps. A static node has one for all."""
    model, time = dynamic_in(document), document.time
    name = model.domain[name].name
    if name in model.static:
        others = {key: each for key, each in document.evidence.items() if key != name}
        return replace(document, evidence=others if finding is None else others | {name: finding})
    for end in (*steps[:1], *steps[-1:]):
        replace(time, step=end)  # This refuses a step that is not there.
    old = time.findings.get(name, ())
    column = [*old, *[None] * (time.steps - len(old))]
    column[steps.start : steps.stop] = [finding] * len(steps)
    columns = {**time.findings, name: trimmed(column)}
    return replace(document, time=replace(time, findings={n: c for n, c in columns.items() if c}))


def located(document: Document, name: str) -> tuple[Variable, range]:
    """The node that a card stands for, and its step: the chosen one, unless it is unrolled."""
    model, step = document.model, document.time.step
    if document.time.unrolled and name not in dynamic_in(document).static:
        name, step = split_step(name) or (name, step)
    return model.domain[name], range(step, step + 1)


def findings_shown(document: Document) -> dict[str, Finding]:
    """The findings that cards show: in a dynamic network, those of the chosen step."""
    step = document.time.step
    columns = document.time.findings.items()
    now = {name: found for name, own in columns if step < len(own) and (found := own[step])}
    return {**document.evidence, **now}


def with_source(document: Document, name: str | None) -> Document:
    """Separation depends on the steps, so a source in a dynamic network unrolls it."""
    if not isinstance(model := document.model, DynamicNet):
        return replace(document, source=name)
    if name is None:
        return replace(document, source=None, time=replace(document.time, source=None))
    if name in in_time(model):
        name = at_step(name, document.time.step)
    document = replace(document, source=None, time=replace(document.time, unrolled=True))
    replace(document.time, step=located(document, name)[1].start)  # It must be one of the steps.
    return replace(document, time=replace(document.time, source=name))


def checked_time(document: Document) -> Document:
    """The document with its findings in time checked against its model."""
    model, time = document.model, document.time
    if not isinstance(model, DynamicNet):
        if time != TimeSettings():
            dynamic_in(document)
        return document
    if document.actions:
        raise PGMError(
            say(
                "needs_unrolling",
                "A dynamic network has no actions, since its tables serve every step. To use do, "
                "open model.unroll(steps) in an editor of its own.",
            )
        )
    if not document.evidence.keys() <= set(model.static):  # It was made with rows as its evidence.
        document = with_rows(document, cast(StepRows, document.evidence))
        time = document.time
    read_rows(model, [document.evidence])  # These refuse a Target, which no single step can meet.
    findings = {}
    for name, column in time.findings.items():
        variable = model.domain[name]
        if name in model.static or len(column) > time.steps:
            raise PGMError(
                say(
                    "bad_evidence",
                    "The findings on {variable} do not fit the steps.",
                    variable=name,
                )
            )
        known = {each: check_finding(variable, each) for each in set(column) if each is not None}
        read_rows(model, {name: known.values()})
        findings[name] = trimmed(None if each is None else known[each] for each in column)
    findings = {name: column for name, column in findings.items() if column}
    document = replace(document, time=replace(time, findings=findings))
    if (source := document.source or time.source) is not None:
        document = with_source(document, source)
    _check_size(model, document.time)
    return document


def most_steps(model: Model) -> int:
    """Every belief is sent to the page, which bounds the steps of a large model."""
    return min(TimeSettings.MOST_STEPS, MOST_BELIEFS // max(1, model.domain.offsets[-1]))


def _check_size(model: DynamicNet, time: TimeSettings) -> None:
    if time.steps > most_steps(model):
        raise TimeSettings.too_many(time.steps, most_steps(model))
    if time.labels:
        time.labels.index(time.steps)  # This refuses dates past the end of the calendar.
    if time.unrolled and (count := time.steps * len(in_time(model))) > MOST_UNROLLED_NODES:
        raise TooLarge(
            say(
                "too_many_steps",
                "{steps:,} steps would unroll to {count:,} nodes, and the editor draws up to "
                "{limit:,}. Use fewer steps.",
                steps=time.steps,
                count=count,
                limit=MOST_UNROLLED_NODES,
            )
        )


def unrolled_document(document: Document, model: Model | None = None) -> Document:
    """The document as a Bayesian network over its steps. `model` is that one, if known."""
    template, time = dynamic_in(document), document.time
    if model is None:
        positions = _unrolled_positions(template, time.steps)
        model = template.unroll(time.steps).with_notes(positions=positions)
    evidence = template.unrolled_evidence(rows_of(document))
    return Document(model, evidence, time.source, renames=document.renames)


def _unrolled_positions(model: DynamicNet, steps: int) -> Mapping[str, Point]:
    """The steps side by side, and the static nodes in a row over or under the middle ones."""
    points = _one_step(model)
    width = max((x for x, _ in points.values()), default=0)
    pitch = width + _PITCH
    positions = {
        at_step(name, step): (x + step * pitch, y)
        for step in range(steps)
        for name, (x, y) in points.items()
    }
    middle = (width + (steps - 1) * pitch) / 2
    bottom = max((y + _depth(model, name) for name, (_, y) in points.items()), default=0)
    lowest = max((y for _, y in points.values()), default=0)
    # Far enough for the arrows to the outer steps to clear the cards between.
    away = min(middle / 6, _FARTHEST_STATIC)
    reached = [y for name, (_, y) in points.items() if set(model.parents(name)) & set(model.static)]
    is_under = 2 * sum(reached) > lowest * len(reached)
    depth = max((_depth(model, name) for name in model.static), default=0)
    for at, name in enumerate(_parents_first(model, model.static)):
        x = middle + (at - (len(model.static) - 1) / 2) * _PITCH
        positions[name] = x, (bottom + away if is_under else -depth - away)
    return positions


def _one_step(model: DynamicNet) -> dict[str, Point]:
    """A few nodes stand in one column. More keep the template's drawing."""
    known, names = model.notes.positions, in_time(model)
    if len(names) > _MOST_STACKED and all(name in known for name in names):
        left, top = map(min, zip(*(known[name] for name in names), strict=True))
        return {name: (known[name][0] - left, known[name][1] - top) for name in names}
    order = _parents_first(model, names)
    tops = accumulate((_depth(model, name) for name in order), initial=0)
    return {name: (0, top) for name, top in zip(order, tops, strict=False)}


def _parents_first(model: DynamicNet, names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda name: len(model.graph.ancestors([name])))


def _depth(model: DynamicNet, name: str) -> int:
    """Room for a node's card, which grows with its states, and for an arrow under it."""
    return 80 + 20 * min(len(model.domain[name]), 18)
