"""A Bayesian network as a classifier: naive, tree-augmented, learned or given."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal, Self, cast

import numpy as np
from numpy.typing import ArrayLike

from ...core.arrays import Floats, frozen
from ...core.errors import ImpossibleEvidence, PGMError, UnknownName, unknown_name
from ...core.graphs.text import Structure, parse_graph
from ...core.labelled import check_ordered
from ...core.messages import say, tr
from ...core.variable import as_labels, first_repeat
from ...data.columns import DEFAULT_BINS, Bins
from ...data.dataset import Dataset, match_names, unknown_column
from ...data.numeric import Numeric, binning_lines, checked_numeric
from ...data.reading import Weights, read_table, weights_of
from ...data.sources import TableSource
from ...models.bayes_net import BayesNet
from ...models.estimator import check_same_rows
from ..cases.answers import predictions
from ..cases.matching import unobserved
from ..parameters.fitting import fit
from ..structure.learners import learn_structure
from .base import Cases, Classifier, column_order
from .inputs import cases_for, training_data
from .labels import (
    Labels,
    check_discrete,
    column_labels,
    loaded_labels,
    matched_labels,
    own_labels,
    saved_labels,
)

STRUCTURES = ("naive", "tan", "learned")


class BayesNetClassifier(Classifier):
    """Predicts one variable from the others, summing out whichever are missing.

    After `fit`, `remarks_` says what the table reader changed, and `network()` is the model.

    Args:
        structure: "naive", "tan", "learned" (a search under BIC), graph text, or a BayesNet
            whose tables are then fitted anew.
        prior: The pseudo-count of each cell.
        bins: How numbers are cut in `fit`, as in `read_table`. The same cuts are used to predict.
        target: The class's name.
        unseen: What a value that training never saw is: an "error", or a "gap" to sum out.
        numeric: What becomes of columns of measurements: "bins", or "gaussian" for numeric
            nodes that are linear in their parents. A list names the Gaussian columns.
            With "naive", this is Gaussian naive Bayes, with each class's unbiased variance.

    Example:
        >>> import pgm_widgets as pw
        >>> rows = {"Rain": ["yes", "yes", "no", "no"], "Wet": ["yes", "yes", "no", "no"]}
        >>> pw.BayesNetClassifier().fit(rows, "Rain").predict({"Wet": ["no", "yes"]}).tolist()
        ['no', 'yes']
    """

    kind = "bayes_net_classifier"
    remarks_: tuple[str, ...]

    def __init__(
        self,
        structure: BayesNet | Structure = "naive",
        prior: float = 1.0,
        bins: Bins | Mapping[str, Bins] = DEFAULT_BINS,
        target: str | None = None,
        unseen: Literal["error", "gap"] = "error",
        numeric: Numeric = "bins",
    ) -> None:
        self.structure, self.prior, self.bins, self.target = structure, prior, bins, target
        self.unseen, self.numeric = unseen, numeric

    def fit(
        self, X: Cases, y: str | ArrayLike | None = None, sample_weight: Weights = None
    ) -> Self:
        """Learn the graph, if it is not given, and the tables.

        Args:
            X: Any table that `read_table` takes, or an array with a row for each case.
            y: The labels, or the name of their column in X. By default that is `target`.
            sample_weight: How much each case counts, or the name of a column that says so.
        """
        structure = self.structure
        numeric = structure if isinstance(structure, BayesNet) else self.numeric
        data, target, classes, features, changes = training_data(
            X, y, sample_weight, self.bins, self.target, numeric
        )
        if isinstance(structure, BayesNet):
            target = _class_node(target, structure.variables)
            if target in structure.hidden:
                raise PGMError(
                    say(
                        "hidden_variable",
                        "The network marks the class, {target}, as hidden, so its labels would "
                        "not be used. Clear the mark with with_roles(hidden=[]).",
                        target=target,
                    )
                )
            hidden = unobserved(structure, data.sources(), ())
        else:
            check_discrete(classes)
            structure, hidden = self._graph(data, target), []
        # The data have their numbers already, but a given network is checked against the setting.
        numeric = self.numeric if isinstance(structure, BayesNet) else "bins"
        fitted = fit(structure, data, self.prior, hidden=hidden, numeric=numeric)
        target = _class_node(target, fitted.model.variables)
        if isinstance(structure, BayesNet):
            # A given network orders its states as it likes, and may have some that no case has.
            classes = matched_labels(classes, fitted.model.domain[target])
        unfinished = (
            []
            if fitted.converged
            else [say("not_converged", "EM, which fills the gaps, had not converged.")]
        )
        remarks = dict.fromkeys(
            [*changes, *fitted.remarks, *unfinished, *binning_lines(fitted.data)]
        )
        return self._adopt(fitted.model, target, classes, features, remarks)

    def _graph(self, data: Dataset, target: str) -> Any:
        structure = self.structure
        if not isinstance(structure, str | list | tuple):
            return structure
        if structure == "naive":
            return [target, *((target, name) for name in data.variables if name != target)]
        if structure in STRUCTURES:
            options: Any = {"method": "tan", "target": target} if structure == "tan" else {}
            graph = learn_structure(data, **options).graph
            return [*graph.nodes, *graph.arcs]
        nodes = parse_graph(structure).nodes
        if isinstance(structure, str) and len(nodes) < 2:
            complaint = say("unknown_option", "There is no structure {name!r}.", name=structure)
            raise unknown_name(complaint, structure, STRUCTURES)
        _class_node(target, nodes)
        columns = [raw.name for raw in data.sources()]
        found = match_names(nodes, columns)
        if missing := [name for name in nodes if name not in found]:
            advice = tr(
                "If it was never observed, add it as an empty one: frame[{name!r}] = None.",
                name=missing[0],
            )
            raise UnknownName(unknown_column(missing[0], columns).sentence.then(advice))
        return structure

    def _adopt(
        self,
        model: BayesNet,
        target: str,
        classes: Labels,
        features: Iterable[str] | None,
        remarks: Iterable[str] = (),
    ) -> Self:
        if len(classes) != len(model.domain[target]):
            raise PGMError(
                say(
                    "bad_labels",
                    "There must be one class for each state of {variable}.",
                    variable=target,
                )
            )
        if features is None and len(model.variables) == 2:
            features = [name for name in model.variables if name != target]
        self._order = np.argsort(classes, kind="stable")
        self.model_, self.target_, self.classes_ = model, target, frozen(classes[self._order])
        self._columns = None if features is None else column_order(list(features))
        self.remarks_ = tuple(remarks)
        return self

    @classmethod
    def from_model(
        cls, model: BayesNet, target: str, features: Iterable[str] | None = None
    ) -> Self:
        """A classifier that uses a network's tables as they are.

        Args:
            model: The network.
            target: The variable to predict.
            features: The variables that an array's columns hold, in order. Frames need none.
        """
        if not isinstance(model, BayesNet):
            raise PGMError(
                say(
                    "wrong_model",
                    "from_model takes a BayesNet, not a {type}.",
                    type=type(model).__name__,
                )
            )
        variable = model.domain[target]
        if features is not None:
            check_ordered(features, tr("The features"))
            features = tuple(model.domain[name].name for name in as_labels(features))
            if (twice := first_repeat((variable.name, *features))) is not None:
                raise PGMError(
                    say(
                        "repeated_name",
                        "The class and the features name {name!r} twice.",
                        name=twice,
                    )
                )
        return cls(model, target=target)._adopt(
            model, variable.name, own_labels(variable), features
        )

    def score(
        self, X: Cases, y: str | ArrayLike | None = None, sample_weight: Weights = None
    ) -> float:
        """The share of cases classified correctly.

        Args:
            X: Cases, in any form that `fit` takes.
            y: The labels, or the name of their column in X. By default that is the class's name.
            sample_weight: How much each case counts, or the name of a column that says so. By
                default, the weights of a data set or a case file.
        """
        self._check_fitted()
        if y is None or isinstance(y, str):
            check_same_rows(X=X, sample_weight=sample_weight)
            name = y or self.target_
            labels = read_table(cast(TableSource, X), columns=[name], bins=0, weights=sample_weight)
            if self.model_.domain[self.target_].cuts is not None:
                labels = labels.aligned([self.model_.domain[self.target_]])
            variable, codes = labels.domain.variables[0], labels.codes[0]
            if (codes < 0).any():
                raise PGMError(
                    say(
                        "missing_labels",
                        "Every case to score needs a label, and {variable} has gaps.",
                        variable=variable.name,
                    )
                )
            y, sample_weight = column_labels(X, variable)[codes], labels.weights
        elif isinstance(X, Dataset | str | os.PathLike) or isinstance(sample_weight, str):
            sample_weight = weights_of(cast(TableSource, X), sample_weight)
        return super().score(X, y, sample_weight)

    def network(self) -> BayesNet:
        """The fitted network over the class and the features."""
        self._check_fitted()
        return self.model_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = tags.input_tags.allow_nan = True
        return tags

    def _class_shares(self) -> Floats:
        return np.asarray(self.model_.query(self.target_))[self._order]

    def _log_joint(self, X: Any) -> Floats:
        data = cases_for(self.model_, self.target_, self._columns, X, self.unseen)
        (logs,), _ = predictions(self.model_, data, [self.target_])
        for row in np.flatnonzero(logs.max(axis=0) == -np.inf)[:1]:
            raise ImpossibleEvidence(
                say(
                    "impossible_row",
                    "Case {row:,} has probability zero under every class. A prior above zero "
                    "leaves room for what the training data lacked.",
                    row=row + 1,
                )
            )
        return logs[self._order].T

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values from which `from_dict` rebuilds the classifier."""
        return {
            "network": self.network().to_dict(),
            "target": self.target_,
            "classes": saved_labels(self.classes_[np.argsort(self._order)]),
            "features": None if self._columns is None else [*map(str, self._columns)],
            "remarks": list(self.remarks_),
            "structure": self.structure if isinstance(self.structure, str) else None,
            "prior": _plain(self.prior),
            "unseen": self.unseen,
            "bins": _plain(self.bins),
            "numeric": _plain(checked_numeric(self.numeric)),
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """The classifier that `to_dict` described.

        Args:
            data: What `to_dict` gave.
        """
        model, target = BayesNet.from_dict(data["network"]), data["target"]
        structure, unseen = data["structure"], data.get("unseen", "error")
        classifier = cls(structure or model, _plain(data["prior"]), _plain(data["bins"]), target)
        features = data["features"] if "features" in data else _implied_order(model, data)
        classifier.set_params(unseen=unseen, numeric=checked_numeric(data.get("numeric", "bins")))
        return classifier._adopt(
            model, target, loaded_labels(data["classes"]), features, data.get("remarks", ())
        )


def _class_node(target: str, nodes: Iterable[str]) -> str:
    for node in match_names([target], nodes).values():
        return node
    complaint = say(
        "unknown_variable", "The structure has no node for the class {name!r}.", name=target
    )
    error = unknown_name(complaint, target, nodes)
    raise UnknownName(error.sentence.then(tr("Name the class with target=.")))


def _plain(setting: Any) -> Any:
    """A copy in JSON's own types."""
    return json.loads(json.dumps(setting, default=lambda numbers: np.asarray(numbers).tolist()))


def _implied_order(model: BayesNet, data: Mapping[str, Any]) -> list[str] | None:
    """Files of version 1 have no column order. A graph made from the table's columns keeps it."""
    features = [name for name in model.variables if name != data["target"]]
    if features and all(name.isdecimal() and len(name) < 7 for name in features):
        return [str(at) for at in range(max(map(int, features)) + 1)]
    return features if data["structure"] in STRUCTURES else None
