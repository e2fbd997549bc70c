"""`fit`: the numbers of a given structure, from data."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, NamedTuple

from ...core.aliases import Label, Names, Seed
from ...core.checks import as_generator, as_integer
from ...core.display import Tabular
from ...core.errors import PGMError
from ...core.graphs.text import Structure
from ...core.messages import Sentence, say, tr, tr_later, tr_n
from ...core.progress import Interruptible
from ...core.variable import as_labels, not_discrete
from ...data.dataset import Dataset, reading_lines
from ...data.incomplete import complete_rows, drops_rows, not_for_panels
from ...data.numeric import Numeric, binning_lines, checked_numeric
from ...data.reading import Weights
from ...data.sources import TableSource
from ...models.bayes_net import BayesNet
from ...models.dynamic.network import DynamicNet
from ...models.markov_net import MarkovNet
from .coverage import inferred_tables, named_tables
from .dynamic import PanelFitter, check_bins, is_dynamic, prepared_panel
from .em import TOLERANCE, EMFitter, StartName, check_start
from .gaussian import GaussianFit, discrete_part, fitted_numbers, has_numbers
from .potentials import PotentialFitter
from .preparation import prepared, with_hidden
from .priors import Prior

HIDDEN_RESTARTS = 4
_LEAST_SQUARES = "least squares"  # verbatim


class _FitRun(NamedTuple):
    model: Any
    history: Sequence[float]
    log_likelihood: float
    ending: str


@dataclass(frozen=True, repr=False)
class Fit(Tabular):
    """What `fit` returns: the fitted model, and how the fitting went.

    Attributes:
        model: The fitted BayesNet, MarkovNet or DynamicNet.
        data: The rows, in the model's states. A panel's are sorted, with its missing steps.
        method: "counting", "EM", "L-BFGS" or "least squares".
        log_likelihood: The natural log of the probability, or density, of the observed cells.
        history: The objective at each iteration of the best run.
        ending: "converged", "limit" (of iterations) or "interrupted".
        runs: The last objective of every start. Where they differ, there are local optima.
        remarks: What the data leave undetermined, and what was not used.
        prior: As it was given.
        ess: As it was given.
        keep: The variables whose tables stayed as they were.
    """

    model: Any
    data: Dataset
    method: str
    log_likelihood: float
    history: tuple[float, ...]
    ending: str = "converged"
    runs: tuple[float, ...] = ()
    remarks: tuple[str, ...] = ()
    prior: Any = 0.0
    ess: float = 0.0
    keep: tuple[str, ...] = ()

    @property
    def converged(self) -> bool:
        """Whether fitting ran to its end, rather than to the limit or an interrupt."""
        return self.ending == "converged"

    @property
    def empty_rows(self) -> dict[str, int]:
        """For each table that has any, how many of its rows no case shows.

        For a numeric node, these are the cases of its discrete parents that have too few rows.
        A start table is named with its first step, as `Rain[0]`.
        """
        if not isinstance(model := self.model, BayesNet | DynamicNet):
            return {}
        tables = named_tables(model).items()
        uniform = {name: int(f.defaults.sum()) for name, f in tables if f.defaults is not None}
        return uniform | inferred_tables(model)

    def _headline(self) -> str:
        rows = tr_n("{count:,} row", "{count:,} rows", len(self.data))
        fields = {"rows": rows, "method": self.method, "score": self.log_likelihood}
        if self.method == "counting":
            return tr("Fitted to {rows} by counting; log-likelihood {score:,.2f}", **fields)
        if self.method == _LEAST_SQUARES:
            return tr("Fitted to {rows} by least squares; log-likelihood {score:,.2f}", **fields)
        if self.converged:
            return tr(
                "Fitted to {rows} by {method} (converged); log-likelihood {score:,.2f}",
                **fields,
            )
        if self.ending == "limit":
            return tr(
                "Fitted to {rows} by {method} (NOT converged: raise max_iterations); "
                "log-likelihood {score:,.2f}",
                **fields,
            )
        return tr(
            "Fitted to {rows} by {method} (NOT converged: interrupted, and this is the "
            "best so far); log-likelihood {score:,.2f}",
            **fields,
        )

    def _caption(self) -> str:
        lines = [self._headline()]
        if hidden := self.data.hidden:
            lines.append(
                tr(
                    "Hidden: {variables:and}. Data cannot say which of its states is which.",
                    variables=hidden,
                )
            )
        if gaps := sum(self.data.gaps) - len(hidden) * len(self.data):
            lines.append(
                tr_n(
                    "Rows with gaps count too ({count:,} missing cell).",
                    "Rows with gaps count too ({count:,} missing cells).",
                    gaps,
                )
            )
        advice = () if isinstance(self.model, DynamicNet) else binning_lines(self.data)
        return "\n".join([*lines, *self.remarks, *reading_lines(self.data), *advice])

    def _columns(self) -> Sequence[str]:
        return [tr_later("variable"), tr_later("table rows with no data")]

    def _rows(self) -> Iterable[Sequence[object]]:
        return self.empty_rows.items()


def fit(
    model: BayesNet | MarkovNet | DynamicNet | Structure,
    data: TableSource,
    prior: Prior = 0.0,
    *,
    ess: float = 0.0,
    weights: Weights = None,
    numeric: Numeric = "bins",
    incomplete: Literal["keep", "drop"] = "keep",
    hidden: Names = (),
    keep: Names = (),
    start: StartName = "auto",
    restarts: int | None = None,
    max_iterations: int = 1000,
    tolerance: float = TOLERANCE,
    seed: Seed = 0,
    sequence: Label | None = None,
    time: Label | None = None,
    static: Names = (),
) -> Fit:
    """Fit a BayesNet, a MarkovNet or a DynamicNet. Graph text takes the data's own states.

    Text gives a BayesNet, or with lags, `sequence` or `time` a DynamicNet.
    Gaps and hidden variables call for EM. The fitted model marks as hidden every variable that
    no row shows. An interrupt returns the best so far.

    Args:
        model: A BayesNet, a MarkovNet, a DynamicNet, graph text or a list of edges.
        data: A path, a frame or a Dataset.
        prior: A pseudo-count for every cell, or a mapping from variables to theirs: a number, a
            count for each state, or a whole table. Or an expert's BayesNet, worth `ess` rows.
        ess: A number of imaginary rows, spread evenly over each table as in BDeu, or as the
            expert's network expects them.
        weights: A column's name, or a number for each row: how many cases it stands for.
        numeric: What becomes of columns of measurements: "bins", or "gaussian" for numeric
            nodes that are linear in their parents. A list names the Gaussian columns.
            A model's own numeric nodes are fitted so in any case, with the unbiased variance.
        incomplete: "drop" leaves out the rows with a gap in any of the model's columns. That is
            right only if the gaps fell by pure chance.
        hidden: Variables that were not observed, besides those that the model marks as hidden.
            Their columns, if any, are not used.
        keep: Variables whose tables or equations stay as they are.
        start: Where EM starts: from the counts that can be made, and for hidden variables the
            model's tables ("auto"); wholly from the "model"; or at "random".
        restarts: How many random starts to add: by default four with hidden variables, else none.
        max_iterations: The most steps in one run.
        tolerance: A run ends when a step gains less than this for each row.
        seed: Fixes the random starts.
        sequence: The column that says which sequence of a panel a row is in. By default all
            rows are one sequence. Each has one weight, and begins at its earliest row.
        time: The column that orders the steps: whole numbers, pandas periods, or evenly spaced
            dates. A missing step is a gap, and a repeated one is an error. By default the rows
            are in order, and every other column must be a node.
        static: With graph text, the nodes that keep one state through a sequence.

    Returns:
        The fitted `model`, with its `log_likelihood` and `remarks` on what the data leave open.

    Raises:
        UnknownName: A value in the data is none of its variable's states.
        ImpossibleEvidence: A row has probability zero under the starting or the kept tables.

    Example:
        >>> import pgm_widgets as pw
        >>> rows = {"Rain": ["yes", "yes", "no", "no"], "Wet": ["yes", "yes", "yes", "no"]}
        >>> model = pw.fit("Rain -> Wet", rows).model
        >>> round(float(model.query("Wet")["yes"]), 2)
        0.75
        >>> melons = {"Density": [0.4, 0.5, 0.6]}
        >>> pw.fit("Density", melons, numeric="gaussian").model.family("Density").rule
        Equation('Normal(0.5, 0.1)')
    """
    as_integer(restarts or 0, "restarts", 0)
    as_integer(max_iterations, "max_iterations", 0)
    check_start(start)
    marked = model.hidden if isinstance(model, BayesNet | MarkovNet | DynamicNet) else ()
    if isinstance(prior, BayesNet) and (prior.domain.numeric or isinstance(model, MarkovNet)):
        raise PGMError(
            say(
                "bad_prior",
                "A network can be the prior only of conditional tables: not of numeric nodes, nor "
                "of a Markov network.",
            )
        )
    remarks, panel, drops = [], None, drops_rows(incomplete, "keep")
    if sequence is not None or time is not None or as_labels(static) or is_dynamic(model, data):
        check_bins(numeric)
        if drops:
            raise not_for_panels()
        model, panel, read = prepared_panel(
            model, data, sequence, time, static, weights, hidden, prior
        )
        rows, remarks = panel.data, panel.remarks(model.static)
    else:
        model, rows = prepared(model, data, weights, hidden, prior, numeric)
        read = rows = complete_rows(rows) if drops else rows
    if isinstance(model, BayesNet) and model.domain.numeric:
        fit_tables = partial(
            fit,
            ess=ess,
            start=start,
            restarts=restarts,
            max_iterations=max_iterations,
            tolerance=tolerance,
            seed=seed,
        )
        for name in prior if isinstance(prior, Mapping) else ():
            if model.domain[name].is_numeric:
                raise not_discrete(model.domain[name].name)
        kept, replaces_any = model.names(keep), checked_numeric(numeric) != "bins"
        numbers = fitted_numbers(model, rows, kept, replaces_any, max_iterations, tolerance)
        return _with_numbers(model, rows, prior, kept, numbers, fit_tables)
    if restarts is None:
        restarts = HIDDEN_RESTARTS if rows.hidden and start != "model" else 0
    rng = as_generator(seed)
    if unused := [raw.name for raw in read.raw if raw.name in marked and len(raw.values)]:
        remarks.append(
            say(
                "hidden_column_unused",
                "The model marks {variables:and} as hidden, so the data for that were not used; "
                "with_roles(hidden=[]) lifts the mark.",
                variables=unused,
            )
        )
    settings: dict[str, Any] = {"prior": deepcopy(prior), "ess": ess, "keep": model.names(keep)}
    if isinstance(model, MarkovNet):
        if settings["keep"] or start == "model":
            raise PGMError(
                say(
                    "conflicting_arguments",
                    "A Markov network's potentials are fitted afresh, and all together.",
                )
            )
        fitter = PotentialFitter(model, rows, prior, ess)
        noise = [float(bool(rows.hidden) or start == "random"), *[1.0] * restarts]
        starts = (fitter.start(scale, rng) for scale in noise)
        remarks += map(_never_together, fitter.unseen)
        method, runs = "L-BFGS", (_FitRun(*fitter.run(point, max_iterations)) for point in starts)
    else:
        if isinstance(model, DynamicNet) and panel:
            estimator: EMFitter = PanelFitter(model, panel, **settings)
        else:
            estimator = EMFitter(model, rows, **settings)
        if estimator.barren:
            remarks.append(
                say(
                    "no_data",
                    "No data bear on {variables:and}, so nothing changed there.",
                    variables=estimator.barren,
                )
            )
        if loose := estimator.undetermined():
            remarks.append(
                say(
                    "not_identifiable",
                    "The tables with {variables:and} in them have more numbers than any data can "
                    "settle. Quite different ones fit equally well, so do not interpret these.",
                    variables=loose,
                )
            )
        families = enumerate(estimator.families(model))
        if ruled := [f.name for at, f in families if f.rule and at not in estimator.kept]:
            remarks.append(
                say(
                    "rule_replaced",
                    "{variables:and}: a full table replaces the rule; keep= would keep it.",
                    variables=list(dict.fromkeys(ruled)),
                )
            )
        if not any(rows.gaps):
            step = estimator.counted()
            fitted = Fit(step.model, rows, "counting", step.log_likelihood, (step.objective,))
            return replace(fitted, remarks=tuple(remarks), **settings)
        models = (estimator.start(how, rng) for how in [start, *["random"] * restarts])
        least = tolerance * rows.total
        method, runs = "EM", (_run(estimator, m, max_iterations, least) for m in models)
    best, ends = _best_run(runs, 1e-5 * rows.total)
    history = tuple(best.history)
    if not isinstance(model, MarkovNet) and (unseen := inferred_tables(best.model)):
        remarks.append(
            say(
                "partial_rows",
                "Some table rows of {variables:and} occur in no row of the data together with the "
                "variable itself. Their numbers rest on partial rows, and others may fit as well.",
                variables=list(unseen),
            )
        )
    fitted = Fit(best.model, rows, method, best.log_likelihood, history, best.ending, ends)
    return replace(fitted, remarks=tuple(remarks), **settings)


def _with_numbers(
    model: BayesNet,
    rows: Dataset,
    prior: Prior,
    keep: tuple[str, ...],
    numbers: GaussianFit,
    fit_tables: Callable[..., Fit],
) -> Fit:
    """Fit the nodes with states as a network of their own, and join the numeric ones to them."""
    fitted, families = Fit(model, rows, "counting", 0.0, (0.0,)), numbers.families
    if (part := discrete_part(model)).variables:
        part = with_hidden(part, [name for name in model.hidden if name in part])
        fitted = fit_tables(part, rows.discrete, prior, keep=[n for n in keep if n in part])
        families += [f for f in fitted.model.families if not has_numbers(model.family(f.name))]
    if numbers.history:
        history = [fitted.history[-1] + each for each in numbers.history]
        method, ending = "EM", numbers.ending if fitted.converged else fitted.ending
    else:
        history = [each + numbers.log_likelihood for each in fitted.history]
        method = _LEAST_SQUARES if fitted.method == "counting" else fitted.method
        ending = fitted.ending
    return replace(
        fitted,
        model=model.with_families(families),
        data=rows,
        method=method,
        ending=ending,
        log_likelihood=fitted.log_likelihood + numbers.log_likelihood,
        history=tuple(history),
        runs=tuple(each + numbers.log_likelihood for each in fitted.runs),
        remarks=(*fitted.remarks, *numbers.remarks),
        keep=keep,
    )


def _never_together(scope: Sequence[str]) -> Sentence:
    return say(
        "never_together",
        "No row has {variables:and} together, so the data do not settle that potential.",
        variables=scope,
    )


def _run(estimator: EMFitter, start: BayesNet, max_iterations: int, least_gain: float) -> _FitRun:
    steps = estimator.steps(start)
    step, ending = next(steps), "limit"
    history = [step.objective]
    with Interruptible("EM") as bar:
        while step.iteration < max_iterations and ending == "limit":
            step = next(steps)
            history.append(step.objective)
            ending = "converged" if history[-1] - history[-2] < least_gain else "limit"
            bar.update()
    if bar.interrupted:
        ending = "interrupted"
    return _FitRun(estimator.finished(step), history, step.log_likelihood, ending)


def _best_run(runs: Iterator[_FitRun], margin: float) -> tuple[_FitRun, tuple[float, ...]]:
    """A later run must win by a margin, or it might only swap the labels of a hidden variable."""
    best = last = next(runs)
    ends = [best.history[-1]]
    try:
        while last.ending != "interrupted" and (run := next(runs, None)):
            last = run
            ends.append(run.history[-1])
            best = run if run.history[-1] > best.history[-1] + margin else best
    except KeyboardInterrupt:
        last = last._replace(ending="interrupted")
    return best._replace(ending=last.ending) if last.ending == "interrupted" else best, tuple(ends)
