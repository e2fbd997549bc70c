"""What a page can do to a workspace besides editing it, and `handle`, for every request."""

from typing import Any

from ..core.errors import PGMError
from ..core.messages import say, tr_later
from . import edits, questions  # noqa: F401  (importing them registers their operations)
from .operations import COMMANDS, EDITS, QUESTIONS
from .repair import placed
from .shown_case import ShownCase
from .storage.copies import find
from .storage.earlier_work import document_in
from .workspace import Workspace

_ABOUT_THE_WORK = {"export", "python_code", "earlier_work"}
"""The questions that are about a dynamic network itself, even while it is shown unrolled."""


def handle(workspace: Workspace, operation: str, arguments: dict[str, Any]) -> Any:
    """Carry out a page's edit, command or question."""
    with workspace.lock:
        if operation not in EDITS and operation not in COMMANDS:
            subject = workspace if operation in _ABOUT_THE_WORK else workspace.as_shown()
            return QUESTIONS.run(operation, subject, arguments)
        workspace.by_hand = True
        try:
            if operation in EDITS:
                return workspace.edit(operation, **arguments)
            return COMMANDS.run(operation, workspace, arguments)
        finally:
            workspace.by_hand = False


@COMMANDS
def undo(workspace: Workspace) -> None:
    workspace.undo()


@COMMANDS
def redo(workspace: Workspace) -> None:
    workspace.redo()


@COMMANDS
def approximate(workspace: Workspace, method: str | None) -> None:
    workspace.approximate(method)


@COMMANDS
def show_step(workspace: Workspace, step: int) -> None:
    workspace.show_step(step)


@COMMANDS
def show_case(workspace: Workspace, row: int | None, target: str | None = None) -> None:
    workspace.show_case(None if row is None else ShownCase(row, target))


@COMMANDS
def restore(workspace: Workspace, entry: str) -> None:
    found = find(entry)
    document = document_in(found)
    workspace.commit(tr_later("restore"), lambda _: placed(document), replaces=True)
    workspace.storage.note_restored(found)
    workspace.notify()


@COMMANDS
def dismiss_offer(workspace: Workspace) -> None:
    workspace.storage.dismiss()
    workspace.notify()


@COMMANDS
def use_cell_model(workspace: Workspace) -> None:
    """Replace the file's model with the one that the cell gave."""
    storage = workspace.storage
    if (document := storage.passed_over) is None:
        raise PGMError(say("no_other_model", "The cell gave no other model."))
    workspace.commit(tr_later("use the cell's model"), lambda _: placed(document), replaces=True)
    storage.passed_over = None
    workspace.notify()


@COMMANDS
def resolve_conflict(workspace: Workspace, keep_mine: bool) -> None:
    """Keep the editor's work or the file's. The other is set aside in the recovery store."""
    storage = workspace.storage
    if storage.file is None or storage.state != "conflict":
        raise PGMError(say("no_conflict", "The file is not in conflict."))
    if keep_mine:
        workspace.save_as(storage.file.path)
    else:
        theirs = placed(storage.file.peek()[0])
        label = tr_later("load the file")
        storage.take_over_file(label)
        workspace.commit(label, lambda _: theirs, replaces=True)
