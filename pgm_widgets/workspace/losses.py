"""What an edit discards, in sentences that the page shows beside Undo.

Numbers that nobody gave are no loss: default rows, causes with no effect, and potentials of ones.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest

from ..core.graphs.graph import Edge
from ..core.messages import listed, tr, tr_n
from ..core.variable import DEFAULT_STATES
from ..document.document import Document
from ..document.settings import Column
from ..models.bayes_net import BayesNet
from ..models.definitions.equation import Equation
from ..models.directed import DirectedModel
from ..models.dynamic.lags import at_step, split_lag
from ..models.dynamic.template import Template, every_edge
from ..models.family import Family
from ..models.model import Model
from ..models.potentials import PotentialModel
from .data_link import kept_tables, link_in


def losing(document: Document, *sentences: str) -> Document:
    """The edited document, with these statements of what the edit discarded."""
    return replace(document, losses=tuple(dict.fromkeys((*document.losses, *sentences))))


def at_stake(document: Document) -> Model:
    """The model, with default rows for the tables that its data will fit again after any edit."""
    model = document.model
    if link_in(document) is None or document.learning is None or not isinstance(model, BayesNet):
        return model
    if model.domain.numeric:
        return model
    kept = kept_tables(model, document.learning.prior)
    fitted = [family for family in model.families if family.fitted and family.name not in kept]
    return model.with_families(Family.of(family.variable, family.parents) for family in fitted)


def unlinked(document: Document, model: Model) -> Iterator[str]:
    """Says so if this model, which has gained its first number, stops following the data."""
    if link_in(document) and model.domain.numeric and not document.model.domain.numeric:
        yield tr("The tables are not refitted to the data while any node is a number.")


def lost_findings(present: Sequence[str], saved: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """`present` describes what the evidence lost, and `saved` what each scenario did."""
    if present:
        yield tr("The evidence lost {findings}.", findings=listed(present, 4))
    if names := [f"“{name}”" for name, lost in saved.items() if lost]:
        every = listed(dict.fromkeys(finding for lost in saved.values() for finding in lost), 4)
        yield tr_n(
            "The scenario {names:and} lost {findings}.",
            "The scenarios {names:and} lost {findings}.",
            len(names),
            names=names,
            findings=every,
        )


def lost_steps(name: str, before: Column, after: Column) -> list[str]:
    """A phrase for the findings of a node in time that are gone, if any are."""
    count = sum(old is not None and new is None for old, new in zip_longest(before, after))
    phrase = tr_n("{count} finding on {node}", "{count} findings on {node}", count, node=name)
    return [phrase] if count else []


def lost_start_tables(before: Model, after: Model, name: str) -> Iterator[str]:
    """Says so if a node is left with fewer start tables that someone had filled in."""
    if isinstance(before, Template) and name in after:
        old, new = (
            sum(f.has_numbers for key, f in _families(model, name).items() if key != name)
            for model in (before, after)
        )
        if new < old:
            yield tr("A table for the first steps of {node} was deleted.", node=name)


def _families(model: Model, name: str) -> dict[str, Family]:
    """A node's start families, if it has any, under names like `Rain[0]`, and its usual one."""
    assert isinstance(model, DirectedModel)
    start = [*model.families_by_step(name).items()][:-1] if isinstance(model, Template) else []
    return {at_step(name, step): family for step, family in start} | {name: model.family(name)}


def edges_out_of(model: Model, names: Iterable[str]) -> list[Edge]:
    """The edges that lead from these nodes to any others."""
    inside = set(names)
    return [(a, b) for a, b in every_edge(model) if b not in inside and _node(model, a) in inside]


def _node(model: Model, parent: str) -> str:
    return parent if parent in model else split_lag(parent)[0]


def lost_with_nodes(model: Model, names: Collection[str]) -> Iterator[str]:
    """What removing these nodes discards."""
    gone = set(names)
    if isinstance(model, DirectedModel):
        yield from _deleted_definitions([_most_filled(model, name) for name in names])
        yield from lost_with_edges(model, edges_out_of(model, gone))
        return
    touched = [scope for scope in _filled_scopes(model) if not gone.isdisjoint(scope)]
    yield from _deleted_potentials([scope for scope in touched if len(set(scope) - gone) < 2])
    if averaged := [_phi(scope) for scope in touched if len(set(scope) - gone) > 1]:
        yield tr_n(
            "The potential {potentials:and} was averaged over {nodes:and}.",
            "The potentials {potentials:and} were averaged over {nodes:and}.",
            len(averaged),
            potentials=averaged,
            nodes=list(names),
        )


def _most_filled(model: DirectedModel, name: str) -> Family:
    """A node's usual family, unless only a start family has numbers."""
    return max(reversed(_families(model, name).values()), key=lambda family: family.has_numbers)


def lost_with_kind(model: DirectedModel, name: str, kind: str) -> Iterator[str]:
    """What making a node another kind of node discards."""
    family = model.family(name)
    yield from _deleted_definitions([family])
    if kind in ("utility", "number") and family.variable.states not in ((), DEFAULT_STATES):
        yield tr("The states {states:and} were deleted.", states=family.variable.states)


def _deleted_definitions(families: Sequence[Family]) -> Iterator[str]:
    filled = [family for family in families if family.has_numbers]
    if tables := [family.name for family in filled if not isinstance(family.rule, Equation)]:
        yield tr_n(
            "The table of {nodes:and} was deleted.",
            "The tables of {nodes:and} were deleted.",
            len(tables),
            nodes=tables,
        )
    if equations := [family.name for family in filled if isinstance(family.rule, Equation)]:
        yield tr_n(
            "The equation of {nodes:and} was deleted.",
            "The equations of {nodes:and} were deleted.",
            len(equations),
            nodes=equations,
        )


def lost_with_edges(model: Model, edges: Sequence[Edge]) -> Iterator[str]:
    """What removing these edges discards."""
    if not isinstance(model, DirectedModel):
        pairs = list(map(set, edges))
        touched = [s for s in _filled_scopes(model) if any(pair <= set(s) for pair in pairs)]
        yield from _deleted_potentials([scope for scope in touched if len(scope) == 2])
        if split := [_phi(scope) for scope in touched if len(scope) > 2]:
            yield tr_n(
                "The potential {potentials:and} was split by averaging.",
                "The potentials {potentials:and} were split by averaging.",
                len(split),
                potentials=split,
            )
        return
    effects, averaged = [], []
    for parent, child in edges:
        for label, family in _families(model, child).items():
            names = family.parent_names
            if parent not in names or not family.definition.depends_on(family, names.index(parent)):
                continue
            # An equation that can lose a parent which it uses does so by becoming a table.
            if family.definition.has_table_rows or isinstance(family.rule, Equation):
                averaged.append((parent, label))
            else:
                effects.append(tr("{parent} on {child}", parent=parent, child=label))
    if effects:
        yield tr_n(
            "The effect of {effects:and} was deleted.",
            "The effects of {effects:and} were deleted.",
            len(effects),
            effects=effects,
        )
    if averaged:
        parents, children = (list(dict.fromkeys(ends)) for ends in zip(*averaged, strict=True))
        yield tr_n(
            "The table of {nodes:and} was averaged over {parents:and}.",
            "The tables of {nodes:and} were averaged over {parents:and}.",
            len(children),
            nodes=children,
            parents=parents,
        )


def lost_with_states(
    before: Model, after: Model, name: str, renamed: Mapping[str, str]
) -> Iterator[str]:
    """What a change of one node's states discarded."""
    old, new = before.domain[name], after.domain[name]
    gone = [state for state in old.states if renamed.get(state, state) not in new.states]
    if gone and (holders := _holders(before, name, gone)):
        yield tr(
            "The numbers for {variable} = {states:and} were deleted from {tables:and}.",
            variable=name,
            states=gone,
            tables=holders,
        )
    yield from lost_rules(before, after, dict.fromkeys([name, *before.children(name)]))
    if (old.cuts or old.levels) and not (new.cuts or new.levels):
        yield tr("The states of {variable} no longer stand for numbers.", variable=name)


def lost_rules(before: Model, after: Model, names: Collection[str]) -> Iterator[str]:
    """Which of these nodes had a rule that the edit could not keep."""
    if not isinstance(before, DirectedModel):
        return

    def with_rules(model: Model) -> list[str]:
        if not isinstance(model, DirectedModel):
            return []
        return [key for name in names for key, f in _families(model, name).items() if f.rule]

    kept = set(with_rules(after))
    if ruled := [label for label in with_rules(before) if label not in kept]:
        yield tr_n(
            "The rule of {nodes:and} became a plain table.",
            "The rules of {nodes:and} became plain tables.",
            len(ruled),
            nodes=ruled,
        )


def is_unused(document: Document, name: str) -> bool:
    """Whether no number, finding or scenario speaks of any of a node's states."""
    model = document.model
    if any(name in each for each in (document.evidence, document.actions, document.time.findings)):
        return False
    if any(name in scenario for scenario in document.scenarios.values()):
        return False
    return not _holders(model, name, model.states(name))


def _holders(model: Model, name: str, states: Collection[str]) -> list[str]:
    """The tables or potentials in which someone gave numbers for these states."""
    places = [model.domain[name].index(state) for state in states]
    if not isinstance(model, DirectedModel):
        assert isinstance(model, PotentialModel)
        return [
            _phi(scope)
            for scope, table in zip(model.scopes, model.stored_tables, strict=True)
            if name in scope and (table.take(places, scope.index(name)) != 1).any()
        ]

    def has_numbers(family: Family) -> bool:
        is_own = family.name == name and family.has_numbers
        if is_own and (family.is_lazy or family.table[~family.default_rows][:, places].any()):
            return True
        axes = (at for at, each in enumerate(family.parent_names) if _node(model, each) == name)
        return any(family.definition.has_numbers_for(family, at, places) for at in axes)

    near = dict.fromkeys([name, *model.children(name)])
    holders = (each for each in near if any(map(has_numbers, _families(model, each).values())))
    return [tr("the table of {node}", node=each) for each in holders]


def _filled_scopes(model: Model) -> list[tuple[str, ...]]:
    assert isinstance(model, PotentialModel)
    pairs = zip(model.scopes, model.stored_tables, strict=True)
    return [scope for scope, table in pairs if (table != 1).any()]


def _phi(scope: Sequence[str]) -> str:
    return f"φ({', '.join(scope)})"


def _deleted_potentials(scopes: Sequence[Sequence[str]]) -> Iterator[str]:
    if scopes:
        yield tr_n(
            "The potential {potentials:and} was deleted.",
            "The potentials {potentials:and} were deleted.",
            len(scopes),
            potentials=list(map(_phi, scopes)),
        )
