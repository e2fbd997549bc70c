"""The tables, labels and single cases that a network classifier is given, as data sets."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ...core.errors import PGMError
from ...core.labelled import row_by_label
from ...core.messages import say
from ...core.variable import Variable, not_discrete
from ...data.columns import Column
from ...data.dataset import Dataset, match_names
from ...data.numeric import Numeric, with_numbers
from ...data.reading import as_dataset, read_table, uncoded_dataset
from ...models.bayes_net import BayesNet
from ...models.estimator import check_same_rows
from ..cases.matching import is_row, matched
from .base import check_matrix, check_width, column_order
from .labels import Labels, check_label_count, column_labels, encode_labels, label_column


class TrainingData(NamedTuple):
    """The features and the class in one data set. `classes` has a label for each state."""

    data: Dataset
    target: str
    classes: Labels
    features: list[str]
    """The table's other columns in order, with those that were left out."""
    changes: tuple[str, ...]


def training_data(
    X: Any, y: Any, weights: Any, bins: Any, target: str | None, numeric: Numeric | BayesNet
) -> TrainingData:
    check_same_rows(X=X, y=y, sample_weight=weights)
    X = _as_table(X)
    if isinstance(y, str) or (y is None and target is not None):
        return _with_class_inside(X, str(target if y is None else y), weights, bins, numeric)
    if y is None:
        raise PGMError(
            say(
                "missing_labels",
                "This classifier requires y to be passed, but the target y is None. Give the "
                "labels, or name their column: fit(data, 'Class').",
            )
        )
    name = target or getattr(y, "name", None)
    name = name if isinstance(name, str) and name.strip() else "Class"  # verbatim
    is_read = isinstance(X, Dataset)
    data = as_dataset(X, weights) if is_read else read_table(X, bins=bins, weights=weights)
    data = _with_numbers(data, numeric, name)
    classes, codes = encode_labels(y)
    check_label_count(len(codes), len(data))
    features = list(data.variables) if is_read else [raw.name for raw in data.sources()]
    if name in features:
        raise PGMError(
            say(
                "class_among_features",
                "The features include the class, {target}. Pass its name as y instead.",
                target=name,
            )
        )
    raw = label_column(name, classes, codes)
    columns = [*data.columns(), Column(Variable.of(name, raw.values), codes, origin="stated")]
    sources = [*(each for each in data.sources() if each.name != name), raw]
    whole = Dataset.of(columns, data.weights, raw=sources)
    return TrainingData(whole, name, classes, features, data.changes)


def _with_class_inside(
    X: Any, name: str, weights: Any, bins: Any, numeric: Numeric | BayesNet
) -> TrainingData:
    if isinstance(X, Dataset):
        data = as_dataset(X, weights)
        variable = data.domain[match_names([name], data.variables).get(name, name)]
        columns = list(data.variables)
    else:
        # The class is never binned or left out, whatever it looks like.
        labels = read_table(X, weights=weights, columns=[name], bins=0)
        (variable,) = labels.domain
        data = read_table(labels, bins=bins, states={variable.name: variable.states})
        columns = [raw.name for raw in data.sources()]
    features = [column for column in columns if column != variable.name]
    data = _with_numbers(data, numeric, variable.name)
    if data.domain[variable.name].is_numeric:
        raise not_discrete(variable.name)
    own = () if isinstance(X, Dataset) else labels.changes
    changes = tuple(dict.fromkeys([*own, *data.changes]))
    return TrainingData(data, variable.name, column_labels(X, variable), features, changes)


def _with_numbers(data: Dataset, numeric: Numeric | BayesNet, target: str) -> Dataset:
    """The data with numbers where the setting, or else a given network, has them."""
    if isinstance(numeric, BayesNet):
        columns = [raw.name for raw in data.sources()]
        numeric = list(match_names(numeric.domain.numeric, columns).values())
    return with_numbers(data, numeric, but=[target])


def _as_table(X: Any) -> Any:
    """Rows without names as one checked array. Anything else is for the table reader."""
    if hasattr(X, "toarray"):
        raise PGMError(
            say("bad_features", "A network classifier takes no sparse matrix. Pass X.toarray().")
        )
    if isinstance(X, list | tuple) and len(X):
        if any(hasattr(X[0], labels) for labels in ("keys", "_fields")):
            return X
        if len({np.shape(row) for row in X}) > 1:
            raise PGMError(
                say("bad_shape", "Each case needs a value for each feature. None marks a gap.")
            )
        X = np.array(X, object)
    elif hasattr(X, "__array__") and not hasattr(X, "columns"):
        X = np.where(X.mask, None, X.data) if np.ma.is_masked(X) else np.asarray(X)
    if isinstance(X, np.ndarray) and not X.dtype.names:
        check_matrix(X)
    return X


def cases_for(
    model: BayesNet, target: str, order: tuple[str, ...] | range | None, X: Any, unseen: str
) -> Dataset:
    """Any table, or one case as a mapping, in the model's states, with the class unknown."""
    trained = [str(name) for name in order or ()]
    X = row_by_label(X) if is_row(X, model) else X
    is_case = isinstance(X, Mapping) and not any(np.ndim(value) for value in X.values())
    if is_case:
        used = (name for name in X if name in model or str(name) not in trained)
        X = {target: [None]} | {model.domain[name].name: [X[name]] for name in used}
    data = uncoded_dataset(X if isinstance(X, Dataset) else _named(_as_table(X), target, order))
    columns = [column.name for column in data.sources()]
    found = match_names(model.variables, columns)
    if not is_case and not found.keys() - {target} and len(model.variables) > 1:
        features = [name for name in model.variables if name != target]
        raise PGMError(
            say(
                "no_matching_columns",
                "The data have none of the features ({variables:and}). Their columns are "
                "{columns:and}.",
                variables=features,
                columns=columns,
            )
        )
    return matched(model, data, [target], unseen, trained, is_case)


def _named(X: Any, target: str, order: tuple[str, ...] | range | None) -> Any:
    """A table, in which columns without names have been given those of training."""
    import pandas as pd

    if isinstance(X, pd.DataFrame) and isinstance(order, range):
        own = column_order([str(name) for name in X.columns if str(name) != target])
        if isinstance(own, range):
            check_width(len(own), len(order), "BayesNetClassifier")
    if not isinstance(X, np.ndarray) or X.dtype.names:
        return X
    if order is None:
        raise PGMError(
            say(
                "unnamed_column",
                "These columns have no names, and this classifier has no record of their order. "
                "Pass a frame, or state the order with from_model(network, target, "
                "features=[...]).",
            )
        )
    check_width(X.shape[1], len(order), "BayesNetClassifier")
    return pd.DataFrame(X, columns=list(order), copy=False)
