"""Several sets of evidence side by side."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import cast

import numpy as np

from ..core.aliases import Names
from ..core.display import Tabular
from ..core.distribution import Distribution, moment_cells
from ..core.errors import ImpossibleEvidence, unknown_name
from ..core.evidence import Given
from ..core.messages import say, tr, tr_later
from ..core.table import Table
from ..models.decisions.network import DecisionNet
from ..models.model import Model


class ScenarioComparison(Tabular):
    """`comparison[scenario][variable]` is a posterior; an impossible scenario gives None.

    Attributes:
        results: The same, as a mapping from the scenarios' names.
        expected_utilities: For a decision network, each possible scenario's expected utility under
            its best policies. There a utility node's result is its own expectation.
    """

    def __init__(
        self,
        model: Model,
        names: Sequence[str],
        results: Mapping[str, dict[str, Table] | None],
        expected_utilities: Mapping[str, float],
    ) -> None:
        self._axes = [model.domain[name] for name in names]
        self.results, self.expected_utilities = results, expected_utilities

    def __getitem__(self, scenario: str) -> dict[str, Table] | None:
        if scenario not in self.results:
            complaint = say("unknown_scenario", "There is no scenario {name!r}.", name=scenario)
            raise unknown_name(complaint, scenario, self.results)
        return self.results[scenario]

    def _caption(self) -> str:
        return tr("Posteriors by scenario")

    def _columns(self) -> Sequence[str]:
        return [tr_later("variable"), tr_later("state"), *self.results]

    def _rows(self) -> Iterable[Sequence[object]]:
        if totals := self.expected_utilities:
            each_total = (totals.get(name, tr_later("impossible")) for name in self.results)
            yield [tr_later("expected utility"), "", *each_total]
        for axis in self._axes:
            found = self.results.values()
            if axis.is_numeric:
                moments = [
                    each and moment_cells(cast(Distribution, each[axis.name])) for each in found
                ]
                for at, label in enumerate([tr_later("mean"), tr_later("sd")]):
                    row = (pair[at] if pair else tr_later("impossible") for pair in moments)
                    yield [axis.name, label, *row]
            for state in axis.states:
                cells = [
                    tr_later("impossible") if each is None else each[axis.name][state]
                    for each in found
                ]
                yield [axis.name, state, *cells]


def compare_scenarios(
    model: Model, scenarios: Mapping[str, Given], variables: Names | None = None
) -> ScenarioComparison:
    """The posteriors of some variables, or of all, under each named set of evidence.

    Args:
        model: A network.
        scenarios: The evidence of each scenario, by its name.
        variables: The variables to show. Left out, all are shown.

    Example:
        >>> import pgm_widgets as pw
        >>> bn = pw.BayesNet("Rain -> Wet", cpts={"Wet": [[0.75, 0.25], [0.25, 0.75]]})
        >>> found = pw.compare_scenarios(bn, {"Unknown": {}, "Puddles": {"Wet": "yes"}}, "Rain")
        >>> found["Unknown"]["Rain"]["yes"], found["Puddles"]["Rain"]["yes"]
        (0.5, 0.75)
    """
    names = model.variables if variables is None else model.names(variables)
    totals: dict[str, float] = {}

    def solve(scenario: str, given: Given) -> dict[str, Table] | None:
        try:
            if isinstance(model, DecisionNet):
                best = model.solve(given)
                totals[scenario] = best.expected_utility
                parts = best.utilities.items()
                own = {n: Table((model.domain[n],), np.array([part]), n) for n, part in parts}
                posteriors: Mapping[str, Table] = {**best.marginals(), **own}
            elif model.domain.numeric and variables is not None:
                posteriors = {name: model.query(name, given) for name in names}
            else:
                posteriors = model.marginals(given)
        except ImpossibleEvidence:
            return None
        return {name: posteriors[name] for name in names}

    results = {str(name): solve(str(name), given) for name, given in scenarios.items()}
    return ScenarioComparison(model, names, results, totals)
