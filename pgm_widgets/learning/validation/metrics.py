"""Measures of predictions, as functions of arrays. They are defined as in scikit-learn.

`actual` has each case's state by its place, `probabilities` a row for each case, and `weights`
how much each case counts.
"""

import math
from typing import NamedTuple

import numpy as np

from ...core.arrays import Bools, Floats, Ints, log


class Scores(NamedTuple):
    """How well states were predicted.

    Attributes:
        accuracy: The share of cases whose most probable state is the true one.
        auc: The area under the ROC curve. With over two states, it is the mean over those that
            occur, each against the rest. It is NaN if all cases have the same state.
        log_loss: The mean of minus the natural log of the true state's probability.
        brier: The mean squared error of the probabilities: of one state if there are two, and
            otherwise summed over all.
    """

    accuracy: float
    auc: float
    log_loss: float
    brier: float


class Errors(NamedTuple):
    """How far predicted means were from the true numbers.

    Attributes:
        rmse: The root of the mean squared error.
        mae: The mean absolute error.
        r2: One minus the squared error as a share of the numbers' variance.
    """

    rmse: float
    mae: float
    r2: float


class Roc(NamedTuple):
    """The rates when a state is called at each threshold of probability or above, and the area."""

    false_positive_rate: Floats
    true_positive_rate: Floats
    thresholds: Floats
    auc: float


class Calibration(NamedTuple):
    """For each band of probability in use: its mean, the share that came true, and its cases."""

    predicted: Floats
    observed: Floats
    cases: Floats


def confusion(actual: Ints, probabilities: Floats, weights: Floats) -> Floats:
    size = probabilities.shape[1]
    cells = actual * size + probabilities.argmax(axis=1)
    return np.bincount(cells, weights, size * size).reshape(size, size).astype(float)


def roc(is_state: Bools, chances: Floats, weights: Floats) -> Roc:
    """The curve of one state. Some cases must have it, and some must not."""
    thresholds, which = np.unique(-chances, return_inverse=True)
    false, true = (
        np.append(0.0, np.cumsum(np.bincount(which, weights * kind)))
        for kind in (~is_state, is_state)
    )
    false, true = false / false[-1], true / true[-1]
    return Roc(false, true, np.append(np.inf, -thresholds), float(np.trapezoid(true, false)))


def calibration(is_state: Bools, chances: Floats, weights: Floats, bins: int) -> Calibration:
    bands = np.searchsorted(np.linspace(0, 1, bins + 1)[1:-1], chances)
    cases, predicted, observed = (np.bincount(bands, weights * x) for x in (1, chances, is_state))
    used = cases > 0
    return Calibration(
        predicted[used] / cases[used], observed[used] / cases[used], cases[used].astype(float)
    )


def scores(actual: Ints, probabilities: Floats, weights: Floats) -> Scores:
    def mean(values: Floats | Bools) -> float:
        return float(np.average(values, weights=weights))

    size, states = probabilities.shape[1], np.unique(actual).tolist()
    curves = states[1:] if size == 2 else states if len(states) > 1 else []
    areas = [roc(actual == state, probabilities[:, state], weights).auc for state in curves]
    squares = ((probabilities - np.equal.outer(actual, range(size))) ** 2).sum(axis=1)
    return Scores(
        mean(probabilities.argmax(axis=1) == actual),
        float(np.mean(areas)) if areas else math.nan,
        0.0 - mean(log(probabilities[np.arange(len(actual)), actual])),
        mean(squares) / (2 if size == 2 else 1),
    )


def errors(actual: Floats, means: Floats, weights: Floats) -> Errors:
    squared, absolute, variance = (
        float(np.average(values, weights=weights))
        for values in (
            (means - actual) ** 2,
            abs(means - actual),
            (actual - np.average(actual, weights=weights)) ** 2,
        )
    )
    return Errors(
        math.sqrt(squared), absolute, 1 - squared / variance if np.ptp(actual) else math.nan
    )
