"""Filtering one row at a time, in the same memory however many rows have passed."""

from collections.abc import Iterable, Iterator, Mapping

from ...core.checks import as_count
from ...core.errors import PGMError
from ...core.marginals import Marginals
from ...core.messages import say, tr, tr_n
from ...inference.dynamic.findings import GAP
from ...inference.dynamic.passes import Progress
from .compiled import Compiled
from .results import Timeline
from .rows import (
    CodedRows,
    Row,
    StepRows,
    listed_findings,
    no_findings,
    read_rows,
    read_step,
    static_changes,
)
from .template import Template


class Tracker:
    """A filter that takes rows as they come. `DynamicNet.tracker` makes one.

    A row that is refused leaves it as it was. `copy.copy` gives one that goes its own way.
    """

    def __init__(self, model: Template, compiled: Compiled) -> None:
        self._model, self._compiled, self._progress = model, compiled, Progress()
        self._opening = no_findings(model, range(1)).findings

    @property
    def steps(self) -> int:
        """How many rows it has taken."""
        return self._progress.steps

    @property
    def log_likelihood(self) -> float:
        """The natural log of the probability of those rows."""
        return self._progress.log_total

    def update(self, row: Row | None = None) -> Marginals:
        """Take the next step, and give every node's distribution there.

        Args:
            row: The step's findings by node, or None where nothing was seen. A finding on a static
                node comes in the first row, and later rows may repeat it.
        """
        model, series = self._model, read_step(self._model, row, self.steps)
        opening = self._opening if self.steps else series.findings
        if self.steps and model.static:
            known = {name: finding for name, _, finding in listed_findings(model.domain, opening)}
            for name, _, finding in listed_findings(model.domain, series.findings):
                if name in model.static:
                    self._check_repeats(name, finding, known.get(name))
                    series.findings.codes[model.domain.index(name)] = GAP
        values, self._progress = self._compiled.filtered(series, self._progress, opening)
        self._opening = opening
        return Marginals(model.domain, values[0], error=0.0)

    def _check_repeats(self, name: str, finding: object, known: object) -> None:
        if known is None:
            raise PGMError(
                say(
                    "static_too_late",
                    "{variable} is static, so a tracker must be told of it in the first row, not "
                    "at step {step}.",
                    variable=name,
                    step=self.steps,
                )
            )
        if finding != known:
            raise static_changes(name, 0, self.steps)

    def follow(self, rows: StepRows) -> Iterator[Marginals]:
        """`update` for each row, read only when its answer is asked for.

        Args:
            rows: Any iterable of dicts, which may be endless, or a table as `filter` takes it.
        """
        if isinstance(rows, Iterable) and not (
            isinstance(rows, str | Mapping | CodedRows) or hasattr(rows, "columns")
        ):
            return map(self.update, rows)
        table = read_rows(self._model, rows)
        listed: list[dict[str, object]] = [{} for _ in table.index]
        for name, step, finding in listed_findings(self._model.domain, table.findings):
            listed[step][name] = finding
        return map(self.update, listed)

    def forecast(self, steps: int) -> Timeline:
        """Every node's distribution at each of the next steps. The tracker does not move.

        Args:
            steps: How many steps ahead.
        """
        index = range(self.steps, self.steps + as_count(steps, tr("The number of steps"), 0))
        ahead = no_findings(self._model, index)
        values = self._compiled.filtered(ahead, self._progress, self._opening)[0]
        title = tr("Forecast")
        return Timeline(self._model.domain, values, index, None, title, self.log_likelihood)

    def __repr__(self) -> str:
        text = tr_n("Tracker after {count:,} step", "Tracker after {count:,} steps", self.steps)
        return f"<{text}>"
