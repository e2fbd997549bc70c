"""Parts of the document that a page fetches only when it shows them."""

from typing import TypedDict

from ...drawing.layout.automatic import arrange
from ...drawing.layout.bends import edge_bends
from ...drawing.layout.lagged import drawn_graph
from ...models.dynamic.template import every_edge
from ..equations import freed
from ..losses import edges_out_of
from ..operations import QUESTIONS
from ..workspace import Workspace


class Neighbourhood(TypedDict):
    nodes: list[tuple[str, float, float]]
    """Each node's name, x and y."""
    edges: list[tuple[str, str, int]]
    """Each edge's two ends, and its bend."""


@QUESTIONS
def neighbourhood(workspace: Workspace, name: str, depth: int) -> Neighbourhood:
    """The nodes within some edges of one, laid out afresh by themselves."""
    model = workspace.document.model
    graph, near = drawn_graph(model), {model.domain[name].name}
    for _ in range(min(depth, 10)):
        for steps in [(graph.parents[n], graph.children[n], graph.neighbours[n]) for n in near]:
            near.update(*steps)
    far = [each for each in model.variables if each not in near]
    part = freed(model, edges_out_of(model, far), keeping=False)[0].without_variables(far)
    part = part.with_notes(positions=arrange(part))
    return {
        "nodes": [(each, *point) for each, point in part.notes.positions.items()],
        "edges": [
            (*edge, bend) for edge, bend in zip(every_edge(part), edge_bends(part), strict=True)
        ],
    }
