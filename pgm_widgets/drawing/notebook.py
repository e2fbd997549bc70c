"""Pictures as notebook outputs: PNG, which untrusted notebooks and GitHub both show."""

import math
import sys
from base64 import b64encode
from collections.abc import Mapping

import numpy as np

from ..core.errors import PGMError, TooLarge
from ..core.graphs.graph import Edge, MixedGraph
from ..core.messages import say, tr, tr_n
from ..core.renderer import Bundle
from ..document.answers import Answers, answered
from ..document.document import Document
from ..models.decisions.network import DecisionNet
from ..models.model import Model
from ..models.notes import Point
from .bare_graph import graph_scene
from .margins import page
from .network import network_scene
from .png import small_png_of
from .scene import Scene
from .svg import svg_of
from .validation import validation_html as validation_html

MOST_NODES, MOST_EDGES = 2500, 5000
_SHOWN_WIDTH, _SHOWN_HEIGHT = 1000, 760
_MOST_PIXELS = 780_000
_LETTERED_WITHIN = 3000
_CHEAP_BYTES, _CHEAP_NANOSECONDS = 2**30, 3e8


def mimebundle(model: Model) -> Bundle:
    """A model shown by itself, with its priors where they are cheap to compute."""
    return document_mimebundle(Document(model), _cheap_priors(model))


def _cheap_priors(model: Model) -> Answers:
    """The priors, or else why there are none."""
    if not _drawable(model.graph):
        return Answers(model)
    if model.domain.numeric:
        return answered(model, {})
    try:
        plan = (model.solver.undecided if isinstance(model, DecisionNet) else model).engine.plan()
        if plan.bytes <= _CHEAP_BYTES and plan.cost <= _CHEAP_NANOSECONDS:
            return answered(model, {})
    except TooLarge:
        pass
    except PGMError as error:
        return Answers(model, problem=error)
    reason = say("too_large", "No probabilities: exact inference is too costly for a preview.")
    return Answers(model, problem=PGMError(reason))


def document_mimebundle(document: Document, answers: Answers | None = None) -> Bundle:
    """The picture that is saved beside a live editor."""
    model = ((answers and answers.unrolled) or document).model
    if _drawable(model.graph):
        data, metadata = _bundle(network_scene(document, answers, _LETTERED_WITHIN))
    else:
        data, metadata = _in_words(model.graph, model.summary)
    return {**data, "text/plain": repr(document.model)}, metadata


def graph_mimebundle(
    graph: MixedGraph,
    styles: Mapping[Edge, str] | None = None,
    positions: Mapping[str, Point] | None = None,
) -> Bundle:
    """A graph with names alone. An edge's style is same, added, missing, reversed or marked."""
    if not _drawable(graph):
        description = tr_n(
            "A graph with {count} node", "A graph with {count} nodes", len(graph.nodes)
        )
        return _in_words(graph, description)
    return _bundle(graph_scene(graph, styles, positions, _LETTERED_WITHIN))


def _drawable(graph: MixedGraph) -> bool:
    return 0 < len(graph.nodes) <= MOST_NODES and len(graph.arcs + graph.links) <= MOST_EDGES


def _in_words(graph: MixedGraph, description: str) -> Bundle:
    """A picture that only says why the graph is not drawn."""
    if graph.nodes:
        note = tr("{picture}: too large to draw here.", picture=description)
    else:
        note = tr("An empty network.")
    return _bundle(page([], np.empty((0, 4)), description, note=note))


def _bundle(scene: Scene) -> Bundle:
    """A PNG with two pixels to a point where the limit allows, or fewer if it has no text."""
    if sys.platform == "emscripten":  # JupyterLite has no resvg.
        return {"image/svg+xml": svg_of(scene, background="none")}, {}
    shown = min(1, _SHOWN_WIDTH / scene.width, _SHOWN_HEIGHT / scene.height)
    scale = min(2 * shown, math.sqrt(_MOST_PIXELS / (scene.width * scene.height)))
    if max(scene.width, scene.height) > 1.2 * _LETTERED_WITHIN:
        scale = shown = 0.8 * shown
    png = b64encode(small_png_of(scene, scale)).decode()
    return {"image/png": png}, {"image/png": {"width": max(1, round(scene.width * shown))}}
