"""The scene of a document: cards with posteriors, evidence, actions, roles and separation."""

import numpy as np

from ..core.display import BINNED_FLOOR, ROUGH_FLOOR, format_utility
from ..core.errors import PGMError
from ..core.evidence import check_evidence
from ..core.messages import paragraph, say, tr
from ..core.ranges import Between, OneOf
from ..core.variable import Variable
from ..document.answers import Answers
from ..document.document import Document
from ..document.settings import TimeSettings
from ..document.timeline import findings_shown
from ..models.directed import DirectedModel
from ..models.dynamic.template import in_time
from ..models.node_answers import Refusal
from .card import DIMMED_FRAME, Card
from .card_bodies import NumberLook
from .edges import Stroke, edge_shapes
from .layout.bends import arc_bends
from .layout.boxes import boxes_at, edge_ends
from .layout.cards import CORNER_RADIUS, card_sizes
from .layout.overlaps import place
from .margins import KeyEntry, longest_side, page
from .scene import AMBER, DIMMED, Scene
from .text_fitting import fitted
from .time import LAGGED, Band, lagged_shapes

_CUT, _KNOWN = (5, 4), (2, 3.5)
_ARC, _CUT_ARC = Stroke(dashes=(9, 4)), Stroke(AMBER, (9, 4))


def network_scene(
    document: Document, answers: Answers | None = None, lettered_within: float = np.inf
) -> Scene:
    """A drawing with a side longer than `lettered_within` has no text: none could be read."""
    answers, time = answers or Answers(document.model), document.time
    document = answers.unrolled or document
    model, actions = document.model, document.actions
    posteriors, separated = answers.posteriors, answers.separated
    if posteriors is not None and posteriors.domain.variables != model.domain.variables:
        raise PGMError(
            say("other_model", "These posteriors belong to a model with other variables or states.")
        )
    has_gaps = any(isinstance(each, Refusal) for each in answers.others.values())
    if posteriors is not None and not has_gaps and not np.isfinite(posteriors.flat).all():
        raise PGMError(say("not_finite", "These posteriors hold values that are not numbers."))
    corners = np.array([*place(model, document.collapsed).values()], float).reshape(-1, 2)
    boxes = boxes_at(corners, card_sizes(model, document.collapsed))
    findings = check_evidence(model.domain, {**findings_shown(document), **actions})
    # As on the canvas, the hidden parent of `A <-> B` has a card only where a finding needs one.
    arcs = {n: e for n, e in model.bidirected.items() if n not in (*findings, document.source)}
    names = [name for name in model.variables if name not in arcs]
    edges = [edge for edge in model.edges if edge[0] not in arcs]
    all_boxes, boxes = boxes, boxes[[name not in arcs for name in model.variables]]
    lettered = longest_side(boxes) <= lettered_within
    arrows = len(model.graph.arcs) - 2 * len(arcs)
    decisions = {name for name in model.variables if model.answer_type(name) == "options"}
    strokes = [
        Stroke(
            dashes=_CUT if head in actions and number < arrows else _KNOWN * (head in decisions),
            opacity=DIMMED if tail in separated or head in separated else 1,
        )
        for number, (tail, head) in enumerate(edges)
    ]
    shapes = [*edge_shapes(boxes, CORNER_RADIUS, edge_ends(names, edges), arrows, strokes)]
    ends = edge_ends(names, arcs.values())
    ties = [_CUT_ARC if any(end in actions for end in pair) else _ARC for pair in arcs.values()]
    bends = arc_bends(boxes, ends)
    shapes += edge_shapes(boxes, CORNER_RADIUS, ends, len(ends), ties, bends, two_headed=True)
    lagged, labels = lagged_shapes(document, all_boxes)
    shapes += lagged
    banded = set(in_time(model))
    axes = answers.axes(document.evidence)

    def card(variable: Variable) -> Card:
        name = variable.name
        finding = findings.get(name)
        chosen = finding if isinstance(finding, str) else None
        tag = "" if finding is None else tr("soft")
        if isinstance(finding, str | float):
            tag = tr("given")
        elif isinstance(finding, Between | OneOf):
            tag = tr("range")
        number, error = None, answers.errors.get(name, 0)
        if variable.is_numeric:
            assert isinstance(model, DirectedModel)
            prior = answers.prior_densities.get(name)
            number = NumberLook(model.family(name).unit, axes.get(name), prior, finding)
        return Card(
            variable,
            model.answer_type(name),
            answers.of(name),
            "do" if name in actions else tr("chosen") if tag and name in decisions else tag,
            chosen,
            collapsed=name in document.collapsed,
            dimmed=name in separated,
            source=name == document.source,
            roles=model.notes.roles.get(name, ()),
            floor=ROUGH_FLOOR if answers.method else BINNED_FLOOR if error else 0,
            error=error,
            number=number,
            band=Band.of(document, answers, name) if name in banded else None,
            static=bool(banded) and name not in banded,
        )

    for name, (x, y) in zip(names, boxes[:, :2].tolist(), strict=True):
        shapes += card(model.domain[name]).shapes(x, y, lettered)
    key: list[KeyEntry] = []
    if separated and document.source is not None:
        source = fitted(document.source, 200, 13)
        key.append((DIMMED_FRAME, tr("separated from {source}", source=source)))
    for dashes, meaning in (_CUT, tr("cut by an action")), (_KNOWN, tr("known when deciding")):
        if any(stroke.dashes == dashes for stroke in strokes):
            key.append((Stroke(dashes=dashes), meaning))
    for stroke, meaning in (
        (_ARC, tr("hidden common cause")),
        (_CUT_ARC, tr("hidden common cause, cut by an action")),
    ):
        if stroke in ties:
            key.append((stroke, meaning))
    if lagged:
        key.append((LAGGED, tr("from an earlier step")))
    note = answers.caveat
    if answers.timeline and (banded or not note):
        note = _about_steps(time, answers.timeline.title)
    if answers.expected_utility is not None:
        total = format_utility(answers.expected_utility)
        note = tr("Expected utility {value}; * marks a best option", value=total)
    return page(shapes, np.vstack([boxes, labels]), model.summary, key, note, lettered)


def _about_steps(time: TimeSettings, title: str) -> str:
    if time.unrolled:
        said = [tr("Every step is given all the findings.")]
    else:
        said = [
            tr(
                "{title}. Bands run from step 0 to {last:,}, and numbers are for step {step:,}.",
                title=title,
                last=time.steps - 1,
                step=time.step,
            )
        ]
    if time.labels:
        step = 0 if time.unrolled else time.step
        fields = {"column": time.labels.column, "label": time.labels.texts(time.steps)[step]}
        said.append(tr("Step {step:,} is {column} = {label}.", step=step, **fields))
    if 0 < time.seen < time.steps and not time.unrolled:
        said.append(tr("The forecast, from step {step:,}, is paler.", step=time.seen))
    return paragraph(*said)
