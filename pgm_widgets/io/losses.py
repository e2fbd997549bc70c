"""What to tell the user on saving: what a format leaves out, and what other tools would misread.

pyAgrum and pgmpy get some sound files wrong, where no other spelling would suit them.
"""

from collections.abc import Sequence

import numpy as np

from ..core.arrays import Floats
from ..core.errors import FormatError
from ..core.messages import say, say_n, tr
from ..core.variable import Variable
from ..document.document import Document
from ..models.bayes_net import BayesNet
from ..models.directed import DirectedModel
from ..models.family import Family
from ..models.model import Model
from ..models.notes import ROLE_WORDS, Notes

_SMALLEST = float(np.finfo(np.float32).tiny)


def no_decisions(target: str) -> FormatError:
    """The refusal of a decision network by a format or a library that has only chance nodes."""
    return FormatError(
        say(
            "cannot_hold_decisions",
            "{target} cannot hold decisions and utilities. Save as .pgm.json, GeNIe (.xdsl), Hugin "
            "(.net) or XMLBIF (.xml), or convert with to_pyagrum. solve().network is the Bayesian "
            "network that follows the best policies.",
            target=target,
        )
    )


def no_numbers(target: str, node: str) -> FormatError:
    """The refusal of a numeric node by a format or a library that has only tables."""
    return FormatError(
        say(
            "numeric_variable",
            "{variable} is numeric, and {target} holds only tables. Save as .pgm.json, GeNIe "
            "(.xdsl) or Hugin (.net).",
            variable=node,
            target=target,
        )
    )


def ruled(model: DirectedModel) -> list[Family]:
    """The chance nodes that are defined by a rule."""
    return [family for family in model.families if family.rule and family.kind == "chance"]


def lost_work(document: Document, *, keeps_scenarios: bool) -> list[str]:
    """A noun phrase for each part of the work on a model that only the native format holds."""
    lost = [tr("the evidence")] if document.evidence or document.time.findings else []
    if document.actions:
        lost.append(tr("the interventions"))
    if document.scenarios and not keeps_scenarios:
        lost.append(tr("the scenarios"))
    return lost


def lost_meaning(variables: Sequence[Variable], notes: Notes) -> list[str]:
    """A noun phrase for each thing that is lost where only names and tables are kept."""
    lost = []
    if any(variable.cuts is not None for variable in variables):
        lost.append(tr("the bounds of bins"))
    if any(variable.levels for variable in variables):
        lost.append(tr("the levels of states"))
    if marked := [
        tr("{name} is {roles:and}", name=name, roles=[ROLE_WORDS[role] for role in roles])
        for name, roles in notes.roles.items()
    ]:
        lost.append(tr("the causal roles ({roles:and})", roles=marked))
    return lost


def lost_rules(families: Sequence[Family]) -> list[str]:
    """That these nodes, each defined by a rule, go out as the tables that they compile to."""
    if not families:
        return []
    nodes = [
        tr("{node} ({form})", node=family.name, form=family.definition.title(family.variable))
        for family in families
    ]
    return [
        say_n(
            "rule_written_as_table",
            "The rule of {nodes:and} is replaced by its full table, which gives the same answers.",
            "The rules of {nodes:and} are replaced by their full tables, which give the same "
            "answers.",
            len(nodes),
            nodes=nodes,
        )
    ]


def misread_order(model: Model, format: str) -> list[str]:
    """pyAgrum and pgmpy take some tables' numbers in another order than the format sets."""
    if not isinstance(model, BayesNet):
        if not any(_differs(table, table.T) for table in model.factors.tables):
            return []
        return [
            say(
                "misread_order",
                "pyAgrum misreads the tables of such a file. Give it to_pyagrum(model) instead.",
            )
        ]
    tools = []
    tables = [family.table for family in model.families]
    if any(_differs(table, np.moveaxis(table.T, 0, -1)) for table in tables):
        tools.append("pyAgrum")
    # pgmpy has the child slowest, and takes several parents in no set order.
    if format == "uai" and any(table.ndim > 2 or _differs(table, table.T) for table in tables):
        tools.append("pgmpy")
    if not tools:
        return []
    return [
        say(
            "misread_order",
            "This file is standard, but its tables would be misread in {tools:and}. XMLBIF is read "
            "rightly there.",
            tools=tools,
        )
    ]


def misread_rules(names: list[str]) -> list[str]:
    """`names` are the nodes that a GeNIe file gives by a rule."""
    if not names:
        return []
    return [
        say(
            "misread_rules",
            "pyAgrum and pgmpy drop nodes that GeNIe files give by a rule ({nodes:and}). XMLBIF "
            "gives them their tables.",
            nodes=names,
        )
    ]


def misread_small_numbers(model: Model) -> list[str]:
    """pyAgrum reads BIF, Hugin and UAI files in single precision."""
    if not isinstance(model, BayesNet) or not model.families:
        return []
    cells = np.concatenate([family.table for family in model.families], axis=None)
    if not cells[cells < _SMALLEST].any():
        return []
    return [
        say(
            "misread_small_numbers",
            "pyAgrum reads probabilities below 1e-38 roughly or as 0 here, but exactly in XMLBIF.",
        )
    ]


def _differs(table: Floats, turned: Floats) -> bool:
    return not np.array_equal(table.ravel(), turned.ravel())
