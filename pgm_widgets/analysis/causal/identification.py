"""Whether observations can tell an effect, by what formula, and if they cannot, why."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import Literal

from ...core.aliases import Names
from ...core.arrays import Floats
from ...core.errors import PGMError
from ...core.graphs.graph import MixedGraph
from ...core.graphs.identifiability import Hedge, without_idle_hidden
from ...core.messages import Sentence, paragraph, say, tr, tr_later, tr_n
from ...core.table import Table
from ...core.variable import Variable
from ...models.bayes_net import BayesNet
from ...models.dynamic.template import Template
from ...models.family import Family
from ...models.model import Model
from ..arguments import as_network
from ..graphs import GraphSource, as_dag
from ..independence.joint import JointTable
from ..notation import HTML, LATEX, TEXT, Notation
from .criteria import CausalQuestion, Instrument
from .derivation import derived
from .evaluation import Evaluation
from .expressions import Probability, Product, Sum, parts_of, written
from .roles import causes_and_effects
from .spelling import check_spelling, spelling_remarks

Method = Literal["no_effect", "back_door", "front_door", "general"]
_LIKE_NOTATION = re.compile(r"[,|]|['′’]$")


@dataclass(frozen=True, repr=False)
class EffectFormula:
    """P(effects | do(causes)) in terms of what can be observed. `str` gives it as text.

    Attributes:
        causes: The variables that are set by force.
        effects: The variables that are asked about.
        factors: The right-hand side, as a product.
    """

    causes: tuple[str, ...]
    effects: tuple[str, ...]
    factors: Product

    @property
    def variables(self) -> tuple[str, ...]:
        """The causes, the effects, and the other variables that must be measured."""
        terms = (part for part in parts_of(self.factors) if isinstance(part, Probability))
        used = (name for term in terms for name in (*term.head, *term.given))
        return tuple(dict.fromkeys([*self.causes, *self.effects, *used]))

    def written(self, notation: Notation) -> str:
        """The equation in a notation.

        Args:
            notation: Text, HTML or LaTeX.
        """
        outside = dict.fromkeys((*self.causes, *self.effects), 0)
        notation = _with_names_kept_apart(notation)
        right = written(self.factors, notation, outside)
        return f"{effect_title(self.causes, self.effects, notation)} = {right}"

    def __repr__(self) -> str:
        return self.written(TEXT)

    @property
    def latex(self) -> str:
        """The equation in LaTeX, without dollar signs."""
        return self.written(LATEX)

    def _repr_html_(self) -> str:
        return f'<div class="tex2jax_ignore mathjax_ignore">{self.written(HTML)}</div>'  # verbatim

    def evaluate(self, joint: Model | Table) -> Table:
        """The effect's table, with the axes (*causes, *effects).

        Args:
            joint: The distribution of what is observed: a joint table, or any discrete model.
                Only the formula's variables are read.
        """
        source = joint if isinstance(joint, Model) else JointTable.from_model(joint)
        marginal = source.query if isinstance(source, Model) else source.marginal
        axes = {name: source.domain[name] for name in self.variables}

        def counts(term: Probability) -> Floats:
            return marginal([*term.given, *term.head]).values[..., None]

        evaluation = Evaluation({name: len(axis) for name, axis in axes.items()}, counts)
        ends = (*self.causes, *self.effects)
        values = evaluation.of(self.factors, ends)
        if values.min() < 0:
            raise PGMError(
                evaluation.why_unknown(values, lambda name, at: f"{name} = {axes[name].states[at]}")
            )
        return self.table([axes[name] for name in ends], values[..., 0])

    def table(self, axes: Sequence[Variable], values: Floats) -> Table:
        """Numbers for this effect, with their labels.

        Args:
            axes: The causes and then the effects.
            values: An array with those axes.
        """
        title = effect_title(self.causes, self.effects)
        return Table(tuple(axes), values.copy(), title, conditional=len(self.effects) == 1)


def _with_names_kept_apart(notation: Notation) -> Notation:
    """The notation with quotes round each name that could be read as a part of the formula."""
    return notation._replace(
        name=lambda name: notation.name(f'"{name}"' if _LIKE_NOTATION.search(name) else name)
    )


def effect_title(causes: Sequence[str], effects: Sequence[str], notation: Notation = TEXT) -> str:
    done, asked = (", ".join(map(notation.name, names)) for names in (causes, effects))
    return notation.probability.format(asked + notation.bar + notation.do.format(done))


class Identification:
    """What `identify` found. It is true when observations can tell the effect.

    Args:
        question: The graph, with its causes, effects, hidden variables and selection.
        doubts: Sentences on names that may be misspelt.

    Attributes:
        formula: The effect in terms of what can be observed, or None.
        method: "no_effect", "back_door", "front_door" or "general", or None.
        back_door: A minimal set to adjust for, which may be empty. None if there is no such set.
        front_door: A minimal set of mediators for the front-door formula, or None.
        hedge: The part of the graph that rules out every formula, or None.
        reason: In sentences, how the effect is identified, or why it is not.
    """

    def __init__(self, question: CausalQuestion, doubts: Sequence[str] = ()) -> None:
        self._question, self._doubts = question, tuple(doubts)
        graph, causes, effects, hidden, selected = question
        self.formula: EffectFormula | None = None
        self.method: Method | None = None
        self.hedge: Hedge | None = None
        self.back_door: tuple[str, ...] | None = None
        self.front_door: tuple[str, ...] | None = None
        acting = without_idle_hidden(graph, hidden, causes, effects)
        if unseen := [name for name in (*acting, *effects) if name in hidden]:
            self.reason = say("hidden_variable", "{names:and} cannot be measured.", names=unseen)
            return
        question = question._replace(causes=acting)
        self.back_door = question.back_door()
        if selected and self.back_door is None:
            raise _selection_in_the_way(selected, question.selection_bias())
        self._acts = not graph.descendants(acting).isdisjoint(effects)
        if self._acts and not selected:
            self.front_door = question.front_door()
        found = self._derive(question)
        if acting != causes:  # No set is adjusted for a cause that cannot be measured.
            self.back_door = None
        if isinstance(found, Hedge):
            self.hedge, self.reason = found, _hedge_in_words(found, question)
        else:
            self.method, factors, self.reason = found
            self.formula = EffectFormula(causes, effects, factors)
        if selected:
            note = tr(
                "The probabilities are those among the cases selected on {names:and}, and the "
                "effect is the whole population's.",
                names=selected,
            )
            self.reason = self.reason.then(note)

    def _derive(self, question: CausalQuestion) -> tuple[Method, Product, Sentence] | Hedge:
        graph, causes, effects, hidden, selected = question
        if not causes or (not self._acts and not selected):
            reason = say(
                "no_effect",
                "No path of arrows leads from {causes:or} to {effects:or}, so there is no effect.",
                causes=self._question.causes,
                effects=effects,
            )
            return "no_effect", (Probability(effects),), reason
        if self.back_door == ():
            reason = say("no_back_door", "No back door is open, so seeing is as good as doing.")
            return "back_door", (Probability(effects, causes),), reason
        if names := self.back_door:
            terms = Probability(effects, (*causes, *names)), Probability(names)
            reason = say(
                "back_door", "Adjusting for {names:and} blocks every back door.", names=names
            )
            return "back_door", (Sum(names, terms),), reason
        if names := self.front_door:
            onward = Sum(causes, (Probability(effects, (*causes, *names)), Probability(causes)))
            reason = say(
                "front_door",
                "No set blocks the back doors, but the whole effect passes through the front door "
                "{names:and}.",
                names=names,
            )
            return "front_door", (Sum(names, (Probability(names, causes), onward)),), reason
        if isinstance(found := derived(graph, hidden, causes, effects), Hedge):
            return found
        reason = say(
            "id_algorithm", "No back-door set will do, but the ID algorithm finds a formula."
        )
        return "general", found, reason

    def __bool__(self) -> bool:
        return self.formula is not None

    @cached_property
    def instruments(self) -> tuple[Instrument, ...]:
        """For one cause and one effect, the variables that can serve as instruments."""
        is_asked = self.hedge or (self.formula and self._acts)
        return tuple(self._question.instruments()) if is_asked else ()

    @property
    def verdict(self) -> str:
        """One sentence that says whether the effect can be identified."""
        ends = {"causes": self._question.causes, "effects": self._question.effects}
        if self:
            return tr("The effect of {causes:and} on {effects:and} can be identified.", **ends)
        return tr("The effect of {causes:and} on {effects:and} cannot be identified.", **ends)

    @property
    def remarks(self) -> list[str]:
        """Sentences on names that are nearly alike, on a front door, and on instruments."""
        remarks = list(self._doubts)
        if self.front_door and self.method != "front_door":
            remarks.append(tr("There is also a front door: {names:and}.", names=self.front_door))
        if names := list(map(str, self.instruments)):
            found = tr_n(
                "{names:and} is an instrument.",
                "{names:and} are instruments.",
                len(names),
                names=names,
            )
            limit = tr_later(
                "An instrument gives the effect only with a further assumption, such as linearity."
            )
            remarks.append(paragraph(found, None if self else limit))
        return remarks

    def __repr__(self) -> str:
        formula = [repr(self.formula)] if self.formula else []
        return "\n".join([self.verdict, *formula, self.reason, *self.remarks])

    def _repr_html_(self) -> str:
        formula = [self.formula.written(HTML)] if self.formula else []
        lines = [f"<b>{escape(self.verdict)}</b>", *formula]
        lines += map(escape, [self.reason, *self.remarks])
        body = "".join(f'<div style="margin:4px 0">{line}</div>' for line in lines)  # verbatim
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'  # verbatim


def _hedge_in_words(hedge: Hedge, question: CausalQuestion) -> Sentence:
    causes = [name for name in question.causes if name in hedge.district]
    reached = question.graph.descendants(causes)
    return say(
        "not_identifiable",
        "{causes:and} can affect {affected:and}, and what is hidden ({hidden:and}) ties "
        "{district:and} together. Nothing that is measured tells these two influences apart, so "
        "two models can agree on all observations and still differ on the effect.",
        causes=causes,
        affected=[name for name in hedge.affected if name in reached],
        hidden=hedge.hidden,
        district=hedge.district,
    )


def _selection_in_the_way(selected: Sequence[str], bias: str) -> PGMError:
    complaint = say(
        "selection_bias",
        "The cases are selected on {names:and}, and no back-door set was found that gives the "
        "whole population's effect from them. Other formulas are not searched for when cases "
        "are selected.",
        names=selected,
    )
    return PGMError(complaint.then(bias and tr("The obstacle: {reason}.", reason=bias)))


def causal_model(graph: GraphSource) -> tuple[BayesNet, MixedGraph]:
    """A model that has the graph's names and roles, and the graph itself."""
    job = tr_later("Identification")
    if isinstance(graph, Model | Template):
        model = as_network(graph, job)
        return model, model.graph
    # The names alone, since a node may have more parents than a table could hold.
    dag = as_dag(graph, job)
    names = BayesNet.from_families(Family.of(Variable.of(name)) for name in dag.nodes)
    return names.with_roles(hidden=dag.hidden), dag


def identify(
    graph: GraphSource,
    cause: Names | None = None,
    effect: Names | None = None,
    *,
    hidden: Names = (),
) -> Identification:
    """Whether observations can tell P(effect | do(cause)), and by what formula.

    The ID algorithm (Shpitser and Pearl, 2006) finds a formula whenever one exists. It reads only
    the graph, and takes its arrows as causes.

    Args:
        graph: A Bayesian network, or graph text in which `A <-> B` is a hidden common cause.
        cause: A variable or several, set together. Left out, those whose role is exposure.
        effect: A variable or several. Left out, those whose role is outcome.
        hidden: Variables that cannot be measured, besides the graph's own hidden ones.

    Returns:
        A result that is false where no formula exists. It has the `formula`, the `reason`, the
        sets `back_door` and `front_door`, the `instruments` and the `hedge`.

    Raises:
        PGMError: Cases are selected, and adjustment does not undo that. Or two names differ only
            in case or spaces.

    Example:
        >>> import pgm_widgets as pw
        >>> pw.identify("X -> M -> Y; X <-> Y", "X", "Y").formula
        P(Y | do(X)) = Σ[M] P(M | X) Σ[X′] P(Y | X′, M) P(X′)
        >>> bool(pw.identify("X -> Y; X <-> Y", "X", "Y"))
        False
    """
    model, dag = causal_model(graph)
    check_spelling(model, dag)
    causes, effects = causes_and_effects(model, cause, effect)
    unseen = frozenset((*model.hidden, *model.names(hidden)))
    question = CausalQuestion(dag, causes, effects, unseen, model.roles["selected"])
    return Identification(question, spelling_remarks(model))
