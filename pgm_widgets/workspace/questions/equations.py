"""What the equation editor asks: the text, the words that it can complete, and a preview."""

from dataclasses import replace
from typing import TypedDict

from ...core.errors import PGMError
from ...core.messages import say
from ...document.answers import answered, compute, in_words, node_answer
from ...document.densities import NumberAxis, axis_of
from ...models.definitions.equation import Equation
from ...models.dynamic.network import DynamicNet
from ...models.equations.distributions import DISTRIBUTIONS
from ...models.equations.functions import COUNTING, KTH, NAMED
from ...models.equations.syntax import CATEGORICAL, quoted_name
from ...models.equations.writing import literal
from ...models.node_answers import Density, NodeAnswer, Refusal
from ..edits.tables import directed_in, set_equation
from ..equations import possible_parents
from ..operations import QUESTIONS
from ..protocol import AsDict
from ..workspace import Workspace


class UsableNode(TypedDict):
    name: str
    spelling: str
    states: list[tuple[str, str]]
    """Each state's label, and how an equation spells it."""
    isParent: bool


class WrittenEquation(TypedDict):
    text: str
    unit: str
    nodes: list[UsableNode]
    """The nodes that it could name."""
    outcomes: list[tuple[str, str]]
    """The node's own states, each with its spelling."""
    functions: list[tuple[str, str]]
    """Each function's name, and its parameters."""


@QUESTIONS
def equation(workspace: Workspace, name: str) -> WrittenEquation:
    model = directed_in(workspace.document)
    family = model.family(name)
    if not isinstance(family.rule, Equation):
        raise PGMError(say("no_equation", "{node} has no equation.", node=name))

    parents = {parent.name: parent for parent in family.parents}

    def states(node: str) -> list[tuple[str, str]]:
        return [
            (state, literal(state)) for state in (parents.get(node) or model.domain[node]).states
        ]

    draws = [(each, ", ".join(law.parameters)) for each, law in DISTRIBUTIONS.items()]
    draws.append((CATEGORICAL, "{'a': p, 'b': 1 - p}"))  # verbatim
    is_utility = family.kind == "utility"
    return {
        "text": family.rule.text,
        "unit": family.unit,
        "nodes": [
            UsableNode(
                name=each,
                spelling=quoted_name(each),
                states=states(each),
                isParent=each in family.parent_names,
            )
            for each in possible_parents(model, name)
        ],
        "outcomes": [] if is_utility else states(name),
        "functions": [*([] if is_utility else draws), *((f, _parameters(f)) for f in NAMED)],
    }


def _parameters(function: str) -> str:  # verbatim
    if NAMED[function].most is None:
        return "k, a, b, …" if function in COUNTING + KTH else "a, b, …"
    return "x" if NAMED[function].most == 1 else "x, digits"


class EquationFault(TypedDict):
    reason: str
    span: tuple[int, int] | None
    """Where it lies in the text, counted in code points."""


class EquationPreview(TypedDict, total=False):
    fault: EquationFault
    answer: AsDict[NodeAnswer]
    """The node's answer before any evidence."""
    error: float
    axis: AsDict[NumberAxis]
    states: list[str]
    newParents: list[str]
    losses: list[str]


@QUESTIONS
def try_equation(workspace: Workspace, name: str, text: str, unit: str) -> EquationPreview:
    """What `set_equation` would do, or why it would be refused."""
    before = workspace.document
    try:
        after = set_equation(before, name, text, unit)
    except PGMError as error:
        return {"fault": _fault(error)}
    model = after.model
    preview = EquationPreview(
        states=list(model.states(name)),
        newParents=[p for p in model.parents(name) if p not in before.model.parents(name)],
        losses=[loss for loss in after.losses if loss not in before.losses],
    )
    answer: NodeAnswer
    if not model.domain.numeric:
        unseen = replace(after, evidence={}, time=replace(after.time, findings={}))
        answers = compute(unseen) if isinstance(model, DynamicNet) else answered(model, {})
        answer = answers.of(name) or Refusal(answers.caveat)
    else:
        try:
            prior = model.query(name)
            answer, preview["error"] = node_answer(prior), prior.error or 0.0
        except PGMError as error:
            if error.fields.get("node") == name and "start" in error.fields:
                return {"fault": _fault(error)}
            answer = Refusal(in_words(error))
    preview["answer"] = AsDict(answer)
    if isinstance(answer, Density) and (axis := axis_of(answer, None)):
        preview["axis"] = AsDict(axis)
    return preview


def _fault(error: PGMError) -> EquationFault:
    fields = error.fields
    if "start" not in fields:
        return {"reason": str(error), "span": None}
    return {"reason": fields["reason"], "span": (fields["start"], fields["end"])}
