"""What `validate` and `cross_validate` return, for a target with states or with numbers."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ...core.aliases import Label
from ...core.arrays import Bools, Floats, Ints
from ...core.checks import as_integer
from ...core.display import Quantity, Tabular, format_measure
from ...core.errors import PGMError
from ...core.messages import say, tr, tr_later, tr_n
from ...core.renderer import renderer
from ...core.table import Table
from ...core.variable import Variable
from ...models.model import Model
from . import metrics
from .metrics import Calibration, Errors, Roc, Scores

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Verdict(Tabular):
    """Predictions beside the truth. Every array has a row for each case that was scored.

    Attributes:
        variable: The target.
        index: The labels of the cases that were scored.
        truth: Each case's number, or the place of its state.
        predictions: Each case's probabilities, or its mean and its standard deviation.
        prior: The same with no evidence, which is the baseline.
        weights: How much each case counts.
        remarks: What was left out, and what to keep in mind.
        folds: After `cross_validate`, the number of the fold that each case was held out in.
        models: After `cross_validate`, the model that was fitted without each fold.
    """

    variable: Variable
    index: pd.Index
    truth: Floats
    predictions: Floats
    prior: Floats
    weights: Floats
    remarks: tuple[str, ...] = ()
    folds: Ints | None = None
    models: tuple[Model, ...] = ()

    def _caption(self) -> str:
        count, name = len(self.truth), self.variable.name
        if self.folds is None:
            head = tr_n(
                "Predicting {target} in {count:,} row",
                "Predicting {target} in {count:,} rows",
                count,
                target=name,
            )
        elif (self.weights != 1).any():
            # Folds share out a row's cases, so the arrays may be longer than the table.
            head = tr(
                "Predicting {target} in rows of total weight {weight:,.10g}, by {folds:,}-fold "
                "cross-validation",
                weight=self.weights.sum(),
                target=name,
                folds=len(self.models),
            )
        else:
            head = tr(
                "Predicting {target} in {count:,} rows, by {folds:,}-fold cross-validation",
                count=count,
                target=name,
                folds=len(self.models),
            )
        return head

    def _footnotes(self) -> Sequence[str]:
        return self.remarks

    def _columns(self) -> Sequence[str]:
        return [
            tr_later("measure"),
            tr_later("model"),
            tr_later("prior alone"),
            tr_later("how to read it"),
        ]


def _compared(
    names: Sequence[str], own: Sequence[float], baseline: Sequence[float], higher: Sequence[bool]
) -> Iterable[Sequence[object]]:
    for name, *values, is_higher in zip(names, own, baseline, higher, strict=True):
        known = [None if value != value else value for value in values]
        yield (
            name,
            *known,
            tr_later("higher is better") if is_higher else tr_later("lower is better"),
        )


class Validation(Verdict):
    """How well a model predicts a variable with states. It draws itself in a notebook.

    `scores` has `accuracy`, `auc`, `log_loss` and `brier`, which are also attributes here.
    `baseline` has the same for the model's prior. `Verdict` lists the arrays.
    """

    @property
    def states(self) -> tuple[str, ...]:
        """The target's states, in the order of every array."""
        return self.variable.states

    @cached_property
    def actual(self) -> Ints:
        """The place of each case's true state."""
        return self.truth.astype(np.intp)

    @cached_property
    def scores(self) -> Scores:
        """The model's accuracy, AUC, log loss and Brier score."""
        return metrics.scores(self.actual, self.predictions, self.weights)

    @cached_property
    def baseline(self) -> Scores:
        """The scores of the prior, which ignores the evidence."""
        found = metrics.scores(self.actual, self.prior, self.weights)
        # The priors of different folds differ a little, but no prior can rank cases.
        return found if math.isnan(found.auc) else found._replace(auc=0.5)

    @property
    def accuracy(self) -> float:
        """The share of cases whose most probable state is the true one."""
        return self.scores.accuracy

    @property
    def auc(self) -> float:
        """The area under the ROC curve, or its mean over the states that occur."""
        return self.scores.auc

    @property
    def log_loss(self) -> float:
        """The mean of minus the natural log of the true state's probability."""
        return self.scores.log_loss

    @property
    def brier(self) -> float:
        """The mean squared error of the probabilities."""
        return self.scores.brier

    @cached_property
    def confusion(self) -> Table:
        """The cases by (true state, most probable state). `np.asarray` gives the plain matrix."""
        axes = tuple(Variable(name, self.states) for name in ("actual", "predicted"))
        counts = metrics.confusion(self.actual, self.predictions, self.weights)
        return Table(axes, counts, tr("Confusion matrix of {target}", target=self.variable.name))

    def roc(self, state: Label) -> Roc:
        """The ROC curve of one state against the rest, as arrays, with its `auc`.

        Args:
            state: The state that counts as positive.
        """
        is_state, chances = self._against_rest(state)
        if is_state.all() or not is_state.any():
            raise PGMError(
                say(
                    "one_class",
                    "A ROC curve needs some cases with {variable} = {state}, and some without.",
                    variable=self.variable.name,
                    state=state,
                )
            )
        return metrics.roc(is_state, chances, self.weights)

    def calibration(self, state: Label, bins: int = 10) -> Calibration:
        """How often a state came true, beside the probability that it was given, as arrays.

        Args:
            state: The state.
            bins: How many equal bands of probability to use. Empty ones are left out.
        """
        bins = as_integer(bins, "bins", 1)
        return metrics.calibration(*self._against_rest(state), self.weights, bins)

    def _against_rest(self, state: Label) -> tuple[Bools, Floats]:
        place = self.variable.index(state)
        return self.actual == place, self.predictions[:, place]

    def _rows(self) -> Iterable[Sequence[object]]:
        names = tr_later("accuracy"), tr_later("AUC"), tr_later("log loss"), tr_later("Brier score")
        return _compared(names, self.scores, self.baseline, (True, True, False, False))

    def _repr_html_(self) -> str:
        plots = renderer().validation_html(self)
        return f"{super()._repr_html_()}{plots}"


class NumericValidation(Verdict):
    """How well a model's posterior means predict a numeric variable."""

    @cached_property
    def scores(self) -> Errors:
        """The model's `rmse`, `mae` and `r2`."""
        return metrics.errors(self.truth, self.predictions[:, 0], self.weights)

    @cached_property
    def baseline(self) -> Errors:
        """The scores of the prior mean, which ignores the evidence."""
        return metrics.errors(self.truth, self.prior[:, 0], self.weights)

    def _rows(self) -> Iterable[Sequence[object]]:
        names = tr_later("root mean squared error"), tr_later("mean absolute error"), "R²"
        own, baseline = (
            [*(Quantity.of(e, format_measure(e, e / 10)) for e in (each.rmse, each.mae)), each.r2]
            for each in (self.scores, self.baseline)
        )
        return _compared(names, own, baseline, (False, False, True))
