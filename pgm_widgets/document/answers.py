"""Everything that the editor shows of a document, computed once for each commit."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ..core.arrays import Floats
from ..core.distribution import Distribution
from ..core.errors import ImpossibleEvidence, PGMError, TooLarge
from ..core.evidence import Evidence, describe_finding
from ..core.marginals import Marginals, MixedMarginals
from ..core.messages import paragraph, say, tr, tr_later
from ..core.table import Table
from ..models.approximate.sampled import Sampled
from ..models.approximate.variational import Approximation
from ..models.bayes_net import BayesNet
from ..models.dynamic.network import DynamicNet
from ..models.dynamic.results import Timeline
from ..models.model import Model
from ..models.node_answers import Density, NodeAnswer, Probabilities, Refusal
from .densities import NumberAxis, axis_of, density_of
from .document import Document
from .timeline import every_step, unrolled_document

APPROXIMATIONS = {
    "loopy_belief": tr_later("loopy belief propagation"),
    "gibbs": tr_later("Gibbs sampling"),
    "likelihood_weighting": tr_later("likelihood weighting"),
    "mean_field": tr_later("mean field"),
}


@dataclass(frozen=True)
class Answers:
    """`posteriors` is None exactly when there is a `problem`.

    `model` is the document's model after its `do` actions, unless `actions_refused`.
    `method` is None for exact numbers. For others, `accuracy` says how far out they may be.
    `others` has the answers that are not probabilities, by node. A `Refusal` is one of them.
    `errors` has the error of each answer found over bins.
    `weights` is the evidence as the engine took it, with each Target as its likelihood.
    A dynamic network's `posteriors` are one step of its `timeline`. While it is shown `unrolled`,
    they and all the rest but `timeline` belong to that document.
    """

    model: Model
    posteriors: Marginals | None = None
    priors: Marginals | None = None
    problem: PGMError | None = None
    method: str | None = None
    accuracy: str = ""
    too_large: bool = False
    actions_refused: bool = False
    others: Mapping[str, NodeAnswer] = field(default_factory=dict)
    prior_densities: Mapping[str, Density] = field(default_factory=dict)
    errors: Mapping[str, float] = field(default_factory=dict)
    expected_utility: float | None = None
    weights: Mapping[int, int | Floats] = field(default_factory=dict)
    log_evidence: float | None = None
    log_partition: float | None = None
    separated: frozenset[str] = frozenset()
    seconds: float = 0.0
    timeline: Timeline | None = None
    unrolled: Document | None = None

    @property
    def caveat(self) -> str:
        """What must be said wherever these numbers are shown."""
        if self.problem is not None:
            return in_words(self.problem)
        if self.method is None:
            return ""
        method = APPROXIMATIONS[self.method]
        return say("approximate", "Approximate, by {method}.", method=method).then(self.accuracy)

    @property
    def probabilities(self) -> Marginals | None:
        """The posteriors of the nodes that have states."""
        stateless = [name for name, answer in self.others.items() if answer.type == "utility"]
        return (
            self.posteriors.without(stateless) if self.posteriors and stateless else self.posteriors
        )

    def of(self, name: str) -> NodeAnswer | None:
        """One node's answer, or None where there is a problem."""
        if self.posteriors is None:
            return None
        return self.others.get(name) or Probabilities(self.posteriors[name].values.tolist())

    @property
    def densities(self) -> dict[str, Density]:
        """The answers of the numeric nodes that have one."""
        return {name: each for name, each in self.others.items() if isinstance(each, Density)}

    def axes(self, evidence: Evidence) -> dict[str, NumberAxis]:
        """The axis of each numeric node that has anything to draw on one."""
        priors, posteriors = self.prior_densities, self.densities
        return {
            name: axis
            for name in self.model.domain.numeric
            if (axis := axis_of(priors.get(name), posteriors.get(name), evidence.get(name)))
        }


def in_words(error: PGMError) -> str:
    """An error's text without the line of carets under an equation, which needs a terminal."""
    if "start" not in error.fields:
        return str(error)
    node = error.fields.get("node")
    fault = tr("The equation of {node} has a fault.", node=node) if node else ""
    return paragraph(fault, error.fields["reason"])


def node_answer(posterior: Table | Distribution) -> NodeAnswer:
    """One variable's posterior as its card shows it."""
    if isinstance(posterior, Distribution):
        return density_of(posterior)
    return Probabilities(posterior.values.tolist())


def compute(
    document: Document,
    approximation: str | None = None,
    earlier: tuple[Document, Answers] | None = None,
) -> Answers:
    """`approximation` is used only where exact inference is too large."""
    if earlier and not _same_model(earlier[0].model, document.model):
        earlier = None
    if isinstance(document.model, DynamicNet):
        return _in_time(document.model, document, approximation, earlier)
    if earlier and earlier[1].actions_refused:
        earlier = None
    if earlier and earlier[0].actions == document.actions:
        model = earlier[1].model
    else:
        try:
            model = acted_on(document)
        except PGMError as error:
            if not isinstance(document.model, BayesNet):
                raise
            return Answers(document.model, problem=error.with_traceback(None), actions_refused=True)
    if earlier and model is earlier[1].model and earlier[0].evidence == document.evidence:
        answers = earlier[1]
    else:
        answers = answered(model, document.evidence, approximation)
        answers = replace(answers, problem=_with_actions_blamed(answers.problem, document))
        if earlier:
            answers = _with_priors(answers, earlier[1].priors, earlier[1].log_partition)
            answers = replace(answers, prior_densities=earlier[1].prior_densities)
        elif not answers.too_large:
            plain = not document.evidence and not document.actions
            base = answers if plain else answered(document.model, {})
            answers = _with_priors(answers, base.posteriors, base.log_evidence)
            answers = replace(answers, prior_densities=base.densities)
    return replace(answers, separated=_separated(model, document))


def _in_time(
    model: DynamicNet,
    document: Document,
    approximation: str | None,
    earlier: tuple[Document, Answers] | None,
) -> Answers:
    def question(each: Document) -> object:
        time, unit = each.time, each.model.notes.step_length
        return each.evidence, time.findings, time.steps, time.shows_smoothed, time.labels, unit

    time, problem = document.time, None
    beliefs = (
        earlier[1].timeline if earlier and question(earlier[0]) == question(document) else None
    )
    if beliefs is None:
        rows = every_step(document)
        try:
            beliefs = (model.posterior if time.shows_smoothed else model.filter)(rows)
        except PGMError as error:
            problem = error.with_traceback(None)
        else:
            if time.labels:  # Only now, since a problem must name its step as the editor counts.
                beliefs.index, beliefs.time = time.labels.index(time.steps), time.labels.column
    if not time.unrolled:
        posteriors = None if beliefs is None else beliefs.at(time.step)
        return Answers(model, posteriors, problem=problem, timeline=beliefs)
    known = None
    if earlier and earlier[1].unrolled and earlier[0].time.steps == time.steps:
        is_same = earlier[0].model.notes == model.notes
        known = (earlier[1].unrolled, earlier[1]) if is_same else None
    unrolled = unrolled_document(document, known[0].model if known else None)
    return replace(compute(unrolled, approximation, known), timeline=beliefs, unrolled=unrolled)


def _same_model(before: Model, now: Model) -> bool:
    return before.shares_numbers(now) and before.notes.roles == now.notes.roles


def acted_on(document: Document) -> Model:
    if not document.actions:
        return document.model
    if not isinstance(document.model, BayesNet):
        raise PGMError(say("needs_bayes_net", "Only a Bayesian network has causes to set with do."))
    try:
        return document.model.do(document.actions)
    except PGMError as error:
        raise for_the_page(error) from None


def for_the_page(error: PGMError) -> PGMError:
    """The error, without advice in Python if it refuses an effect that data cannot identify."""
    if error.code != "not_identifiable":
        return error
    unseen = error.fields.get("hidden") or error.fields["selected"]
    return PGMError(
        say(
            "not_identifiable",
            "The data cannot tell what setting {causes:and} would do. What is hidden or "
            "selected ({names:and}) lets other tables explain the data just as well, and give "
            "other effects.",
            causes=error.fields["causes"],
            names=[name.replace(" <-> ", " ↔ ") for name in unseen],
        )
    )


def _with_priors(answers: Answers, priors: Marginals | None, log_total: float | None) -> Answers:
    """`answered` leaves log Z(evidence) in `log_evidence`; here it is divided by Z."""
    log_evidence = None
    if answers.log_evidence is not None and log_total is not None:
        log_evidence = answers.log_evidence - log_total
    return replace(answers, priors=priors, log_partition=log_total, log_evidence=log_evidence)


def answered(model: Model, evidence: Evidence, approximation: str | None = None) -> Answers:
    """The nodes' answers alone, with no priors and no separation."""
    if model.domain.numeric:
        return _with_numbers(model, evidence)
    start = time.perf_counter()
    try:
        found = model.answers(evidence)
    except TooLarge as error:
        if approximation is None:
            return Answers(model, problem=error.with_traceback(None), too_large=True)
        return _estimate(model, evidence, approximation)
    except PGMError as error:
        return Answers(model, problem=error.with_traceback(None))
    return Answers(
        model,
        found.posteriors,
        others=found.others,
        expected_utility=found.expected_utility,
        weights=found.weights,
        log_evidence=found.log_total,
        seconds=time.perf_counter() - start,
    )


def _with_numbers(model: Model, evidence: Evidence) -> Answers:
    """One node's answer may be refused, while the others stand."""
    start = time.perf_counter()
    try:
        found = model.answers(evidence)
    except PGMError as error:
        return Answers(model, problem=error.with_traceback(None))
    posteriors = found.posteriors
    assert isinstance(posteriors, MixedMarginals)
    others: dict[str, NodeAnswer] = {}
    for name in dict.fromkeys([*model.domain.numeric, *posteriors.refused]):
        try:
            others[name] = node_answer(posteriors[name])
        except PGMError as error:
            others[name] = Refusal(in_words(error))
    return Answers(
        model,
        posteriors,
        others=others,
        errors={name: float(own.error) for name, own in posteriors.items() if own.error},
        log_evidence=found.log_total,
        seconds=time.perf_counter() - start,
    )


def _estimate(model: Model, evidence: Evidence, method: str) -> Answers:
    seed = {"seed": 0} if method in ("gibbs", "likelihood_weighting") else {}
    try:
        run: Approximation | Sampled = getattr(model, method)(given=evidence, **seed)
        if isinstance(run, Approximation):  # Every edit waits for the audit.
            run = run.with_brief_audit()
        if run.problem:
            verdict = say(
                "unreliable", "Here {method} is unreliable.", method=APPROXIMATIONS[method]
            )
            raise PGMError(verdict.then(run.problem))
    except PGMError as error:
        return Answers(model, problem=error.with_traceback(None), method=method, too_large=True)
    return Answers(model, run.marginals(), method=method, accuracy=run.accuracy, too_large=True)


def _separated(model: Model, document: Document) -> frozenset[str]:
    if document.source is None:
        return frozenset()
    return frozenset(model.separated_from(document.source, document.evidence))


def _with_actions_blamed(problem: PGMError | None, document: Document) -> PGMError | None:
    """The problem, naming also a least set of `do` actions under which its findings conflict."""
    model = document.model
    if not (isinstance(problem, ImpossibleEvidence) and isinstance(model, BayesNet)):
        return problem
    findings = {n: f for n, f in document.evidence.items() if n in problem.variables}

    def conflicts(actions: Mapping[str, str | float]) -> bool:
        try:
            model.do(actions).marginals(findings)
        except ImpossibleEvidence:
            return True
        except PGMError:
            pass  # An action that cannot be cleared stays named.
        return False

    needed = dict(document.actions)
    if not needed or conflicts({}):
        return problem
    for name in document.actions:
        if conflicts(others := {key: state for key, state in needed.items() if key != name}):
            needed = others
    causes = [f"do({describe_finding(*action)})" for action in needed.items()]
    blame = say("actions_conflict", "The cause is {actions:and}.", actions=causes)
    return ImpossibleEvidence(problem.sentence.then(blame), (*problem.variables, *needed))
