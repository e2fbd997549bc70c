"""Copying nodes with their tables and the edges among them, and pasting them into any editor."""

import json
from contextlib import suppress
from itertools import count

from ...core.errors import PGMError
from ...core.graphs.graph import Edge
from ...core.messages import say
from ...document.document import Document
from ...io.serialization import read_bytes, write_bytes
from ...models.decisions.kinds import simplest
from ...models.decisions.network import DecisionNet
from ...models.directed import DirectedModel
from ...models.dynamic.kinds import as_dynamic, timeless
from ...models.dynamic.network import DynamicNet
from ..equations import freed, in_the_way, no_numbers_with_decisions, pasted_without
from ..losses import edges_out_of, losing
from ..operations import EDITS, QUESTIONS
from ..repair import checked, with_model, with_room
from ..workspace import Workspace

_LEFT_BEHIND = "parents_left_behind"


@QUESTIONS
def copy_nodes(workspace: Workspace, names: list[str]) -> str:
    """The nodes as the text of a native file. Edges from other nodes go as if removed."""
    model = workspace.document.model
    kept = set(model.names(names))
    kept |= {cause for cause, ends in model.bidirected.items() if kept.issuperset(ends)}
    others = [name for name in model.variables if name not in kept]
    cut = [edge for edge in edges_out_of(model, others) if edge[1] in kept]
    part = freed(model, cut)[0].without_variables(others)
    text = write_bytes(Document(simplest(timeless(part))), "native").decode()
    if not (fixed := in_the_way(model, cut)):
        return text
    return json.dumps(json.loads(text) | {_LEFT_BEHIND: fixed}, ensure_ascii=False)


def _unpacked(text: str) -> tuple[str, list[Edge]]:
    """A copy as a plain native file, and the edges whose loss rewrote an equation."""
    with suppress(ValueError, TypeError, RecursionError):  # The file's reader says what is wrong.
        if _LEFT_BEHIND in text and isinstance(data := json.loads(text), dict):
            edges = [(str(parent), str(child)) for parent, child in data.pop(_LEFT_BEHIND, ())]
            return json.dumps(data), edges
    return text, []


@EDITS
def paste(document: Document, text: str, x: float, y: float) -> Document:
    """Add copied nodes with their top left corner at (x, y), numbering names that are taken."""
    text, cut = _unpacked(text)
    model, part = document.model, read_bytes(text.encode(), "copied.pgm.json").model
    is_directed = isinstance(part, DirectedModel) and isinstance(model, DirectedModel)
    if type(part) is not type(model) and not is_directed:
        raise PGMError(
            say(
                "wrong_model",
                "Nodes of a {copied} cannot go in a {kind}.",
                copied=type(part).__name__,
                kind=type(model).__name__,
            )
        )
    numeric = (*part.domain.numeric, *model.domain.numeric)
    if numeric and (isinstance(part, DecisionNet) or isinstance(model, DecisionNet)):
        raise no_numbers_with_decisions(numeric[0])
    if isinstance(part, DynamicNet) or isinstance(model, DynamicNet):
        model, part = as_dynamic(model), as_dynamic(part)
    copied, arcs = part.variables, part.bidirected
    # The hidden parents of arcs go last, since they follow their ends.
    for at in sorted(range(len(copied)), key=lambda at: copied[at] in arcs):
        if (name := part.variables[at]) in model.domain:
            numbered = (f"{name} {number}" for number in count(2))
            free = next(n for n in numbered if n not in model.domain and n not in part.domain)
            part = part.renamed(name, free)
    names = dict(zip(copied, part.variables, strict=True))
    points = part.notes.positions
    left, top = (min((point[axis] for point in points.values()), default=0) for axis in (0, 1))
    moved = {name: (px - left + x, py - top + y) for name, (px, py) in points.items()}
    ours, theirs = model.to_dict(), part.to_dict()
    joined = {key: [*ours[key], *theirs[key]] for key in ours if key != "notes"}
    # A copy does not take its original's data column. It keeps only the mark of having none.
    lacking = {name: column for name, column in part.notes.columns.items() if column.name is None}
    model = (
        (part if isinstance(part, DecisionNet) else model)
        .from_dict(joined)
        .with_notes(
            title=model.notes.title,
            comment=model.notes.comment,
            positions={**model.notes.positions, **moved},
            labels={**model.notes.labels, **part.notes.labels},
            comments={**model.notes.comments, **part.notes.comments},
            roles={**model.notes.roles, **part.notes.roles},
            columns={**model.notes.columns, **lacking},
        )
    )
    pasted = checked(with_model(document, model))
    lost = [
        pasted_without(part.family(names[child]), parent)
        for parent, child in cut
        if child in names and isinstance(part, DirectedModel)
    ]
    return losing(with_room(pasted, part.variables), *lost)
