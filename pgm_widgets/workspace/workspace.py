"""One document under edit. Every change, from a page or from Python, passes through `commit`."""

import threading
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any, Protocol

from ..core.aliases import FilePath
from ..core.errors import PGMError, unknown_name
from ..core.messages import say
from ..document.answers import APPROXIMATIONS, Answers, compute
from ..document.document import Document
from ..document.timeline import dynamic_in
from .history import History, Transition, shelve_document
from .operations import EDITS, REPLACING, UNDO_LABELS, WHILE_UNROLLED
from .repair import checked, placed
from .shown_case import ShownCase, case_after, check_keeps_findings, with_case
from .storage.storage import Storage


class Viewer(Protocol):
    def show(self) -> None:
        """Bring the page up to date."""

    def announce(self) -> None:
        """Tell Python observers, which may raise or commit again."""


class Workspace:
    """A document, its answers, its history and where it is saved, shared by any number of views."""

    def __init__(self, document: Document, storage: Storage | None = None) -> None:
        # Messages from the page can arrive on another thread than the running cell's.
        self.lock = threading.RLock()
        self.history = History(lambda: self.document, self._adopt, shelve_document)
        self.storage = storage or Storage(document)
        self.viewers: list[Viewer] = []
        self.approximation: str | None = None
        self.follow: Callable[[Document, Document], Document] | None = None
        """Given the documents before and after an edit, adds what the edit entails."""
        self.by_hand = False
        """Set while a request from a page is carried out."""
        self.revision = 0
        self._case: tuple[ShownCase, tuple[Document, Answers]] | None = None
        document = checked(placed(document))
        # One attribute, so that an interrupt cannot leave a document with another's answers.
        self._state = document, compute(document)
        self.storage.begin(document)

    @property
    def document(self) -> Document:
        return self._state[0]

    @property
    def answers(self) -> Answers:
        return self._state[1]

    @property
    def case(self) -> ShownCase | None:
        """The row of the data that the page shows in place of the document's findings."""
        return None if self._case is None else self._case[0]

    def as_shown(self) -> "Workspace":
        """Itself, or a stand-in that holds the unrolled graph or the case, while one is shown."""
        if self._case is not None:
            state = self._case[1]
        elif self.answers.unrolled is not None:
            state = self.answers.unrolled, self.answers
        else:
            return self
        stand_in = copy(self)
        stand_in._state = state
        return stand_in

    def commit(
        self, label: str, change: Callable[[Document], Document], *, replaces: bool = False
    ) -> None:
        """Validate, compute, swap, save and notify. If `change` fails, nothing has changed.

        Args:
            label: What Undo calls the change, marked with `tr_later`: the recovery store keeps it
                in English.
            change: Makes the new document from the present one.
            replaces: Whether it puts other work in place of the present, rather than editing it.
        """
        with self.lock:
            before = self.document
            after = checked(change(replace(before, losses=())))
            if self.follow is not None:
                after = checked(self.follow(before, after))
            if not _unchanged(before, after):
                self.history.commit(label, after, replaces or not after.model.variables)

    def edit(self, name: str, /, **arguments: Any) -> None:
        """Commit one of the named edits that a page can ask for."""
        if self.document.time.unrolled and name not in WHILE_UNROLLED:
            raise PGMError(
                say(
                    "unrolled",
                    "The unrolled graph takes findings and a source, but no other change. Switch "
                    "off Unrolled to edit the model.",
                )
            )
        check_keeps_findings(self.case, name)
        change = partial(EDITS.run, name, arguments=arguments)
        self.commit(UNDO_LABELS.get(name, name), change, replaces=name in REPLACING)
        if name in REPLACING and "filename" in arguments:
            self.storage.name = arguments["filename"]
            self.notify()

    def save_as(self, path: FilePath, *, rename: bool = False, portable: bool = True) -> None:
        """Write the document to a file, after setting aside whatever the file held."""
        with self.lock:
            try:
                self.storage.save_as(self.document, path, rename=rename, portable=portable)
            finally:
                self.notify()

    def undo(self) -> bool:
        with self.lock:
            return self.history.undo()

    def redo(self) -> bool:
        with self.lock:
            return self.history.redo()

    def approximate(self, method: str | None) -> None:
        """Choose how to answer where exact inference is too large; None shows no numbers."""
        if method is not None and method not in APPROXIMATIONS:
            raise unknown_name(
                say("unknown_option", "There is no approximate method {name!r}.", name=method),
                method,
                APPROXIMATIONS,
            )
        with self.lock:
            self._state = self.document, compute(self.document, method)
            self.approximation = method
            self._follow_case(self.case)
            self.revision += 1
            self.notify()

    def show_step(self, step: int) -> None:
        """Choose the step whose numbers the cards show. Undo passes over this."""
        with self.lock:
            dynamic_in(self.document)
            document = replace(
                self.document, time=replace(self.document.time, step=step), losses=()
            )
            self._state = document, compute(document, self.approximation, self._state)
            self.revision += 1
            self.notify()

    def show_case(self, case: ShownCase | None) -> None:
        """Show a row as the evidence, or with None the document's own. Nothing is saved."""
        with self.lock:
            document = replace(self.document, losses=())
            self._case = None if case is None else (case, self._with_case(document, case))
            self._state = document, self.answers
            self.revision += 1
            self.notify()

    def _with_case(self, document: Document, case: ShownCase) -> tuple[Document, Answers]:
        shown = with_case(document, case)
        return shown, compute(shown, self.approximation, self._state)

    def _follow_case(self, case: ShownCase | None) -> None:
        """After a change, show the same row if the model can still take it."""
        self._case = None
        if case is not None:
            with suppress(PGMError):
                self._case = (case, self._with_case(self.document, case))

    def notify(self) -> None:
        for viewer in list(self.viewers):
            viewer.show()
        by_hand, self.by_hand = self.by_hand, False  # An observer's edits come from Python.
        try:
            for viewer in list(self.viewers):
                viewer.announce()
        finally:
            self.by_hand = by_hand

    def _adopt(self, transition: Transition[Document]) -> None:
        """The one place where the document changes, and so where replaced work is set aside.

        Any change from Python counts as a replacement, so that code cannot lose work done by hand.
        """
        document = transition.state
        if transition.is_revisit:
            model = document.model.compiled_like(self.document.model)
            document = replace(document, model=model, losses=())
        state = document, compute(document, self.approximation, self._state)
        before, storage, was = self.document, self.storage, self.storage.state
        how = {"by_hand": self.by_hand, "only_findings": _same_but_findings(before, document)}
        replaces = transition.replaces or not self.by_hand
        storage.set_aside(before, transition.label, replaces=replaces, **how)
        transition.record()
        self._state = state
        # A case's row means nothing in other work.
        self._follow_case(None if transition.replaces else case_after(self.case, before, document))
        self.revision += 1
        # The page goes first, so that it draws while the disk works.
        for viewer in list(self.viewers):
            viewer.show()
        storage.save(self.document, **how)
        self.notify()
        if storage.state != was or not self.by_hand:
            storage.warn_if_unsaved()


def _same_but_findings(before: Document, after: Document) -> bool:
    findings = {name: getattr(before, name) for name in ("evidence", "actions", "source", "time")}
    return _unchanged(before, replace(after, **findings))


def _unchanged(before: Document, after: Document) -> bool:
    return (
        before.model.shares_numbers(after.model)
        and before.model.notes == after.model.notes
        and replace(after, model=before.model) == before
    )
