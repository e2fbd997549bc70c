"""A document as js/offline runs it with no kernel: a plan's steps, the tables and the drawing.

Only what is listed here leaves Python, so attached data, paths and history cannot. A model that is
not one fixed product of tables is served only as a form whose every case is solved ahead.
"""

import base64
import gzip
import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, TypedDict

import numpy as np

from ...core.errors import PGMError, TooLarge
from ...core.evidence import Evidence, Likelihood
from ...core.messages import say, tr
from ...core.variable import Variable
from ...document.answers import acted_on
from ...document.document import Document, Renames
from ...inference.exact.plan import Problem
from ...inference.exact.planner import Planner
from ...models.bayes_net import BayesNet
from ...models.model import Model
from ...models.potentials import PotentialModel
from ..built import built_file
from ..channels import (
    AnswersChannel,
    Channels,
    GraphChannel,
    PlacesChannel,
    SoftFinding,
    StateFinding,
    TablesChannel,
)
from ..protocol import Declared
from ..sheets import Axis, sent_axis, sheet_of
from ..workspace import Workspace
from .cases import FormCases, as_numbers, form_cases, split_inputs

# About a second for each click on a laptop, and 250 MB.
MAX_PRODUCTS, MAX_CELLS = 100_000_000, 16_000_000
MAX_TABLE_NUMBERS = 2_000_000
WORKER_PRODUCTS = 1_000_000
"""A plan of more products than this would take over a frame, so it runs in a worker."""


class ExportedPlan(TypedDict):
    """Nodes are numbered as in a Plan: the tables, the likelihoods, any fillers, then the steps."""

    sizes: Sequence[int]
    own: int
    """How many variables are the model's own. The rest are helpers of wide nodes."""
    tables: list[list[float]]
    scopes: Sequence[Sequence[int]]
    """The axes of each node."""
    steps: list[tuple[int, int, Sequence[int]]]
    """The two operands, and the variables summed out."""
    products: int


class ShownTable(TypedDict):
    nodes: Sequence[str]
    """The nodes with which it is shown."""
    title: str
    hint: str
    axes: list[Axis]
    column: Axis
    values: list[float] | int
    """The numbers, or which of the plan's tables has them."""


class Start(TypedDict):
    findings: list[StateFinding | SoftFinding]
    source: str | None


class ExportedDrawing(TypedDict):
    graph: GraphChannel
    places: PlacesChannel
    tables: TablesChannel
    answers: AnswersChannel
    """With no posteriors, and only the findings that a reader cannot change."""
    priors: list[float | None]


class ExportedModel(ExportedDrawing):
    method: ExportedPlan | FormCases
    worker: str | None
    """The script that runs a slow plan beside the page."""
    start: Start
    scenarios: list[tuple[str, list[StateFinding | SoftFinding]]]
    refusedActions: list[tuple[str, str]]
    """The nodes that do may not set, each with the reason."""
    shownTables: list[ShownTable]


def exported(document: Document) -> ExportedModel:
    """A model that answers under any findings. Raises a PGMError if a page cannot serve it."""
    model = document.model
    check_servable(model)
    plan, refused = _plan(model), _refused_actions(model)
    for name in document.actions.keys() & refused.keys():
        raise refused[name]
    findings = _findings(document.evidence) + _findings(document.actions, "do")
    return {
        **_drawing(Document(model, collapsed=document.collapsed)),
        "method": plan,
        "worker": built_file("page_worker.js") if plan["products"] > WORKER_PRODUCTS else None,
        "start": {"findings": findings, "source": document.source},
        "scenarios": [(name, _findings(each)) for name, each in document.scenarios.items()],
        "refusedActions": [(name, str(error)) for name, error in refused.items()],
        "shownTables": _shown_tables(model),
    }


def exported_form(
    document: Document, inputs: Sequence[str], outputs: Sequence[str]
) -> ExportedModel:
    """A model that answers for these outputs, under any states of these inputs."""
    chosen, rest = split_inputs(document.evidence, inputs)
    fixed, scenarios = Document(document.model, rest, actions=document.actions), []
    for name, evidence in document.scenarios.items():
        own, others = split_inputs(evidence, inputs)
        if others != rest or document.actions:
            raise PGMError(
                say(
                    "page_scenario",
                    "This form cannot show the scenario “{name}”, which differs from the page's "
                    "findings in more than the inputs. Add inputs, or leave the scenario out.",
                    name=name,
                )
            )
        scenarios.append((name, _findings(own)))
    return {
        "method": form_cases(fixed, inputs, outputs),
        **_drawing(fixed),
        "worker": None,
        "start": {"findings": _findings(chosen), "source": None},
        "scenarios": scenarios,
        "refusedActions": [],
        "shownTables": [],
    }


def _drawing(document: Document) -> ExportedDrawing:
    workspace = Workspace(replace(document, renames=Renames("")))
    channels = Channels(workspace).changes()
    return {
        "graph": channels["graph"],
        "places": channels["places"],
        "tables": {**channels["tables"], "priors": None},
        "answers": {**channels["answers"], "posteriors": None},
        "priors": as_numbers(workspace.answers.priors),
    }


def packed(content: Declared) -> str:
    """JSON, gzipped, in base64, which has no character that means anything in HTML."""
    text = json.dumps(content, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


def is_solved_ahead(model: Model) -> bool:
    """Whether only `exported_form` can serve it."""
    return model.kind == "decision_net" or bool(model.domain.numeric)


def check_servable(model: Model, has_inputs: bool = False) -> None:
    """`has_inputs` says that the reader will only choose from the menus of a form."""
    example = "show={'inputs': [...], 'outputs': [...]}"  # verbatim
    if model.kind == "dynamic_net":
        complaint = say(
            "page_dynamic", "A page needs a fixed number of steps. Pass the model's unroll(steps)."
        )
    elif model.kind == "decision_net" and not has_inputs:
        complaint = say(
            "page_decisions",
            "A page cannot solve a decision network: the best policy changes with the evidence. "
            "Make it a form, whose cases are solved ahead, with save_page(..., {example}).",
            example=example,
        )
    elif model.domain.numeric and not has_inputs:
        complaint = say(
            "page_numeric",
            "A page cannot work out a number such as {variable} under new findings. "
            "Make it a form, whose cases are solved ahead, with save_page(..., {example}).",
            variable=model.domain.numeric[0],
            example=example,
        )
    elif not model.variables:
        complaint = say("page_empty", "The model has no nodes to put on a page.")
    else:
        return
    raise PGMError(complaint)


def _plan(model: Model) -> ExportedPlan:
    sizes, scopes, tables, _ = model.engine.factors
    if (numbers := sum(table.size for table in tables)) > MAX_TABLE_NUMBERS:
        raise TooLarge(
            say(
                "page_too_large",
                "The tables hold {count:,} numbers, and a page takes {limit:,}. Use fewer parents "
                "or states, or save a picture with save_picture.",
                count=numbers,
                limit=MAX_TABLE_NUMBERS,
            )
        )
    plan = Planner(Problem(sizes, scopes), steady=True).fitting_plan()
    products = sum(step[3] for step in plan.steps) if plan else 0
    if plan is None or products > MAX_PRODUCTS or sum(plan.cells) > MAX_CELLS:
        raise TooLarge(
            say(
                "page_too_slow",
                "This model is too large for a page: each click would take seconds, or more "
                "memory than a phone has. Use fewer edges or states, or save a picture with "
                "save_picture.",
            )
        )
    return {
        "sizes": sizes,
        "own": len(model.variables),
        "tables": [table.ravel().tolist() for table in tables],
        "scopes": plan.scopes,
        "steps": [step[:3] for step in plan.steps],
        "products": products,
    }


def _refused_actions(model: Model) -> dict[str, PGMError]:
    """Actions that can each be identified can be identified together, so each is tried alone."""
    if isinstance(model, BayesNet) and not model.notes.roles:
        return {}
    refused = {}
    for variable in model.domain:
        try:
            acted_on(Document(model, actions={variable.name: variable.states[0]}))
        except PGMError as error:
            refused[variable.name] = error
    return refused


def _findings(
    evidence: Evidence, kind: Literal["observed", "do"] = "observed"
) -> list[StateFinding | SoftFinding]:
    findings: list[StateFinding | SoftFinding] = []
    for name, finding in evidence.items():
        if isinstance(finding, str):
            findings.append(StateFinding(name=name, kind=kind, state=finding))
        elif isinstance(finding, Likelihood):
            values = finding.values
            scaled = (np.array(values) / max(1, *values)).tolist()
            findings.append(
                SoftFinding(name=name, kind="likelihood", values=values, likelihood=scaled)
            )
        else:
            raise PGMError(
                say(
                    "page_target",
                    "A page cannot hold {variable} at a Target while other findings change. "
                    "Give it a Likelihood, in the evidence and in every scenario.",
                    variable=name,
                )
            )
    return findings


def _shown_tables(model: Model) -> list[ShownTable]:
    def shown(
        nodes: Sequence[str],
        title: str,
        axes: Sequence[Variable],
        values: list[float] | int,
        hint: str = "",
    ) -> ShownTable:
        *rows, column = map(sent_axis, axes)
        return ShownTable(
            nodes=nodes, title=title, hint=hint, axes=rows, column=column, values=values
        )

    if isinstance(model, PotentialModel):
        hint = tr("Only ratios matter.")
        return [
            shown(each.variables, each.title, each.axes, each.values.ravel().tolist(), hint)
            for each in map(model.potential, model.scopes)
        ]
    assert isinstance(model, BayesNet)
    tables = []
    for at, family in enumerate(model.families):
        name, definition = family.name, family.definition
        if family.pieces:  # Its full table is never made, so its parameters are shown.
            sheet = sheet_of(model, [name])
            title, numbers = definition.title(family.variable), sheet.values.ravel().tolist()
            tables.append(
                shown([name], title, (*sheet.axes, sheet.column), numbers, definition.hint())
            )
        else:
            table = model.cpt(name)
            tables.append(shown([name], table.title, table.axes, at))
    return tables
