"""Starting from data, from a model with data, or from a learner's result."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ...core.arrays import as_weights
from ...core.errors import FormatError, PGMError
from ...core.messages import Sentence, say, tr
from ...core.variable import as_labels
from ...data.dataset import Dataset
from ...data.reading import as_dataset, read_table
from ...data.sources import Upload, is_table_file
from ...document.document import Document
from ...document.settings import LearningSettings
from ...drawing.layout.ring import ring_positions
from ...io import registry as formats
from ...learning.parameters.fitting import Fit
from ...learning.parameters.preparation import with_hidden
from ...learning.structure.learned import Learned
from ...models.bayes_net import BayesNet
from ...models.family import Family
from ..data_link import Link, linked_parts, released, relinked, with_link
from ..repair import checked, placed
from ..storage.storage import Storage
from ..workspace import Workspace
from .binding import NO_COLUMN
from .following import adopted, with_bindings, with_prior, with_recorded_prior
from .scoring import remember_scorer

SNIFFED_BYTES = 4096


class Start(NamedTuple):
    """`origin` says what the model's numbers are: none, "given", or a learner's "result".

    `prior` and `hidden` are what the cell stated, which also holds over a saved file.
    """

    link: Link
    settings: LearningSettings
    origin: Literal["columns", "given", "result"]
    prior: float | None = None
    hidden: Any = ()


def holds_data(name: str, content: bytes) -> bool:
    """Whether a file is a table. Networks are kept in .txt files too, and show it at the start."""
    if name.lower().endswith(".txt"):
        with suppress(FormatError):
            formats.for_reading(content[:SNIFFED_BYTES].decode("utf-8-sig", "replace"), name)
            return False
    return is_table_file(name)


def _is_table(source: Any) -> bool:
    if not isinstance(source, str | os.PathLike):
        return isinstance(source, Dataset) or hasattr(type(source), "columns")
    path, head = Path(source), b""
    if not is_table_file(path.name) or "->" in str(source):
        return False
    with suppress(OSError), path.expanduser().open("rb") as file:  # The reader names the trouble.
        head = file.read(SNIFFED_BYTES)
    return holds_data(path.name, head)


def starting_point(source: Any, data: Any, prior: Any, hidden: Any) -> tuple[Any, Start | None]:
    """What the editor is to open, and how to link that to data if there are any."""
    if isinstance(source, Fit | Learned):
        if data is None and prior is None and not hidden:
            start = _from_fit(source) if isinstance(source, Fit) else _from_search(source)
            return _with_kept_tables_stated(source), start
        data, source = source.data if data is None else data, source.model
    elif _is_table(source):
        if data is not None:
            raise PGMError(
                say(
                    "conflicting_arguments",
                    "The first argument is a table, and so is data=. Give only one.",
                )
            )
        data, source = source, None
    if data is None:
        if prior is not None or hidden:
            raise PGMError(say("conflicting_arguments", "prior= and hidden= go with data=."))
        return source, None
    if prior is not None:
        if (count := as_weights(prior, tr("The prior"))).ndim:
            raise PGMError(
                say("bad_prior", "In the editor, the prior is one pseudo-count for every cell.")
            )
        prior = float(count)
    link = Link(as_dataset(data))
    name = Path(data).name if isinstance(data, str | os.PathLike) else ""
    settings = LearningSettings(name, prior or 0.0)
    if source is None:
        return _lone_nodes(link.data), Start(link, settings, "columns", prior, hidden)
    return source, Start(link, settings, "given", prior, hidden)


def _with_kept_tables_stated(result: Fit | Learned) -> Any:
    """A table named in `keep` may have been fitted to other rows, and must not follow these."""
    if isinstance(result, Fit) and result.keep:
        return _as_stated(result.model, result.keep)
    return result.model


def _lone_nodes(data: Dataset) -> BayesNet:
    model = BayesNet.from_families(map(Family.of, data.domain))
    return model.with_notes(positions=ring_positions(model))


def _from_fit(result: Fit) -> Start | None:
    if not isinstance(result.model, BayesNet):
        return None
    prior = 0.0 if isinstance(result.prior, Mapping) else float(result.prior)
    link = Link(result.data, converged=result.converged)
    return Start(link, LearningSettings(prior=prior), "result")


def _from_search(result: Learned) -> Start | None:
    if not isinstance(result.model, BayesNet):
        return None
    measure, constraints = result.scorer.measure, result.constraints
    is_limited = constraints.max_parents < len(constraints.domain)
    settings = LearningSettings(
        prior=float(result.prior),
        score=measure.name,
        ess=measure.ess,
        max_parents=constraints.max_parents if is_limited else None,
        pinned=constraints.required_edges,
        banned=frozenset(constraints.forbidden),
        tiers=constraints.tiers,
    )
    link = Link(result.data, converged=result.fit.converged, search=result, result=result)
    return Start(link, settings, "result")


def with_data(document: Document, name: str, content: bytes) -> Document:
    """Open a page's file of data in an editor. On a blank canvas, the columns become nodes.

    A drawing stays, with its typed numbers, and its other tables are fitted.
    """
    try:
        link = Link(read_table(Upload(name, content)))
    except PGMError as error:
        raise PGMError(_refusal(name, error)) from None
    settings = replace(document.learning or LearningSettings(), data=name)
    if not document.model.variables:
        model = _lone_nodes(link.data)
        link = replace(link, layout=frozenset(model.notes.positions.values()))
        return adopted(Document(model, learning=settings), link)
    _check_kind(document)
    linked = with_link(replace(document, learning=settings), link)
    return adopted(linked if document.learning else with_recorded_prior(linked), link)


def _refusal(name: str, error: PGMError) -> Sentence:
    """The reader's errors name options, which can be given only from a cell."""
    text = tr(
        "{file} was not opened. {cause} You can correct the file in a spreadsheet and drop it "
        "here again. Or put it in the notebook's folder, and run this in a new cell, with any "
        "option named above after the file's name: pw.Editor(pw.read_table({file!r}))",
        file=name,
        cause=error.sentence,
    )
    return error.sentence.reworded(text, file=name)


def _check_kind(document: Document) -> None:
    if not isinstance(document.model, BayesNet):
        raise PGMError(
            say(
                "wrong_model",
                "The editor refits Bayesian networks, not a {type}. Use pw.fit, or open the data "
                "on a blank canvas.",
                type=type(document.model).__name__,
            )
        )


def linked_workspace(document: Document, storage: Storage, start: Start) -> Workspace:
    _check_kind(document)
    is_saved, has_settings = storage.state == "saved", document.learning is not None
    is_unplaced = not is_saved and (start.origin == "columns" or not document.model.notes.positions)
    if start.origin == "columns":
        storage.passed_over = None
    model, settings = placed(document).model, document.learning or start.settings
    # A node that the cell names may since have been renamed or deleted in the file.
    hidden = [name for name in as_labels(start.hidden) if name in model.domain or not is_saved]
    model = with_hidden(model, {*model.hidden, *model.names(hidden)})
    settings = replace(settings, data=start.settings.data or settings.data)
    document = with_link(replace(document, model=model, learning=settings), start.link)
    if is_saved and not has_settings:
        document = with_recorded_prior(document)
    if start.prior is not None:
        document = with_prior(document, start.prior)
    unfitted = document = checked(with_bindings(document))
    model, link, settings = linked_parts(document)
    if is_saved:
        document = adopted(document, link)
    elif start.origin == "result":
        if link.search is not None:
            remember_scorer(linked_parts(document), link.search.scorer)
    else:
        _refuse_misspelt_names(model, link)
        if not has_settings:  # Work that was saved with data says which tables are to stay.
            model = released(model, link.informed(model), settings.prior)
        document = adopted(replace(document, model=model), link, may_stand=has_settings)
    if is_unplaced:
        document = relinked(document, layout=frozenset(document.model.notes.positions.values()))
    workspace = Workspace(document, storage)
    if replaced := linked_parts(document).link.replaced:
        model = linked_parts(unfitted).model
        unfitted = replace(unfitted, model=_as_stated(model, replaced))
        workspace.history.record(tr("fit to the data"), unfitted, workspace.document)
    return workspace


def _as_stated(model: BayesNet, names: Iterable[str]) -> BayesNet:
    """Numbers that did not come from the rows at hand are kept as if they were typed."""
    return model.with_families(replace(model.family(name), fitted=None) for name in names)


def _refuse_misspelt_names(model: BayesNet, link: Link) -> None:
    stated = [name for name in model.hidden if model.notes.columns.get(name) != NO_COLUMN]
    accounted = {*link.bindings, *stated}
    if unmatched := [v for v in model.domain if v.name not in accounted]:
        taken = {binding.column: binding.source for binding in link.bindings.values()}
        link.data.aligned([*taken.values(), *(v for v in unmatched if v.name not in taken)])
