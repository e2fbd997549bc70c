"""Where an editor's work goes: to its file, if it has one, and to the recovery store."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Literal, TypeAlias, TypedDict

from ...core.aliases import FilePath
from ...core.errors import PGMError, warn_at_caller
from ...core.messages import Sentence, say, tr, tr_later
from ...document.document import Document
from ...io.files import save
from ...io.serialization import write_bytes
from ...models.bayes_net import BayesNet
from . import recovery
from .copies import Copies
from .earlier_work import WorkSummary, summaries
from .host import running_cell
from .linked_file import ChangedElsewhere, LinkedFile
from .receipts import Receipts
from .recovery import About, Kind, RecoveryEntry

_SUFFIXES = re.compile(r"(\.pgm)?\.\w+(\.gz)?$", re.IGNORECASE)


def stem_of(filename: str) -> str:
    """What to call a file that is made from this one, less its ending."""
    return _SUFFIXES.sub("", filename) or "network"


class SaveWarning(UserWarning):
    """An edit stands, but could not be saved."""


SaveState: TypeAlias = Literal["untouched", "saved", "kept", "conflict", "failed"]


class StorageChannel(TypedDict):
    key: str
    """A page files unanswered edits under this key, for the next run of the cell."""
    file: str | None
    stem: str
    """What downloads are called."""
    state: SaveState
    lasts: bool
    """Whether what is saved or kept outlives the kernel."""
    message: str
    offer: WorkSummary | None
    passedOver: bool


class Storage:
    """Saves one workspace after every edit, and sets aside whatever an edit replaces.

    Args:
        start: What the cell gave the editor.
        file: The file to which every edit is saved, if any.
        opened_from: The path that `start` was read from, whose name downloads keep.
    """

    def __init__(
        self, start: Document, file: FilePath | None = None, opened_from: FilePath | None = None
    ) -> None:
        self.file = None if file is None else LinkedFile(file)
        self.opened = start
        """The document to edit: the file's if there is one, else `start`."""
        self.passed_over: Document | None = None
        """A model that the cell gave, where the file holds another."""
        self.state: SaveState = "untouched"
        self.message = Sentence("")
        """Why the last save failed, if it did."""
        self.name = "" if opened_from is None else Path(opened_from).name
        """The file that was last opened."""
        self.receipts = Receipts()
        if self.file is not None and self.file.path.exists():
            self.opened, self.file.contents = self.file.peek()
            self.receipts.read(self.file.contents)
            self.state = "saved"
            if start.model.variables and start.model != self.opened.model:
                self.passed_over = start
        self._is_as_found = self.state == "saved"
        """Whether the file holds work from before this editor, of which there may be no copy."""
        self._is_more_than_findings = self._is_offered = False
        self._offer: WorkSummary | None = None

        origin = recovery.origin_of(start.model, Path.cwd())
        cell = running_cell(origin if self.file is None else str(self.file.path))
        origins = [origin]
        if cell.folder != Path.cwd():
            origins.insert(0, recovery.origin_of(start.model, cell.folder))
        if self.file is not None:
            # Adding file= to a cell must not look as if its unsaved drawing were gone.
            origins = [_origin_of_file(self.file.path), *([] if self._is_as_found else origins)]
        about = About(cell, file=self.file.path.name if self.file else "")
        self.copies = Copies(origins, about, any_cell=self.file is not None)

    def begin(self, document: Document) -> None:
        """Look for earlier work to offer, and create the file if it is new."""
        offers = self.copies.offers()
        if self.file is not None and not self._is_as_found:  # It may have been deleted.
            offers = chain(self.copies.of_file(), offers)
        self._offer = next((work for work in summaries(offers, document) if work["network"]), None)
        if self.file is not None:
            if not self.file.path.exists():
                self.file.write(write_bytes(document, "native"))
            self.state = "saved"

    def set_aside(
        self, document: Document, label: str, *, replaces: bool, by_hand: bool, only_findings: bool
    ) -> None:
        """Before a change, store a copy of what it would lose and re-running code cannot remake.

        That is the document if the change replaces it, and at the first change the file as it was
        found, which may hold entries that a save leaves out. Where keeping fails, a replacement
        that would take more than findings from the file is refused.
        """
        copies = self.copies
        is_changed = self.state != "untouched" and not self._is_as_found
        is_work = copies.holds_handwork or (by_hand and is_changed and document.model.variables)
        try:
            with _setting_aside():
                if self.file is not None and self._is_as_found:
                    self._keep_contents(self.file.path, self.file.contents, label)
                    self._is_as_found = False
                if replaces and is_work:
                    if by_hand:
                        copies.note_handwork(Kind.DRAWN)
                    copies.set_aside(write_bytes(document, "native"), label)
                    self._is_offered = False
        except PGMError:
            if replaces and self.state == "saved" and not only_findings:
                raise
            if replaces and not only_findings:
                copies.start_anew()  # Or the replacement would overwrite the last copy.

    def save(self, document: Document, *, by_hand: bool, only_findings: bool) -> None:
        """Never raises: an edit stands even if the disk refuses it, and `state` says so."""
        if by_hand:
            self.copies.note_handwork(Kind.FINDINGS if only_findings else Kind.DRAWN)
        self._is_more_than_findings |= not only_findings
        try:
            data = write_bytes(document, "native")
        except PGMError as error:
            self.state = "failed"
            self.message = say("not_saved", "This cannot be saved: {cause}", cause=str(error))
            return
        self.receipts.write(data)
        self.state, self.message = "kept", Sentence("")
        if self.file is not None:
            try:
                self.file.write(data)
                self.state = "saved"
            except ChangedElsewhere as error:
                self.state, self.message = "conflict", error.sentence
            except (OSError, PGMError) as error:
                self.state = "failed"
                self.message = say(
                    "not_saved",
                    "{file} was not saved: {cause}",
                    file=self.file.path.name,
                    cause=str(error),
                )
        is_saved = self.state == "saved"
        # A drawing is copied even when it is saved, since anything may overwrite its file.
        if is_saved and not self._is_offered and self.copies.kind is not Kind.DRAWN:
            return
        # Findings that only code has set are kept, but are not worth interrupting a re-run for.
        is_worth_offering = self._is_more_than_findings or self.copies.about.touched
        self._is_offered = not is_saved and is_worth_offering
        try:
            self.copies.keep(data, offered=self._is_offered)
        except (OSError, PGMError) as error:
            if not is_saved:
                self.state = "failed"
                lost = no_recovery_copy(error)
                self.message = self.message.then(lost) if self.message else lost

    def warn_if_unsaved(self) -> None:
        if self.state == "conflict":
            advice = tr("Edits are not saved to it until you choose a side in the editor.")
            warn_unsaved(self.message.then(advice))
        elif self.state == "failed":
            warn_unsaved(self.message)

    def save_as(self, document: Document, path: FilePath, *, rename: bool, portable: bool) -> None:
        """Write to any file, after setting aside what it held."""
        target = Path(path).expanduser().absolute()
        if self.file is not None and target.resolve() == self.file.path.resolve():
            self.take_over_file(tr_later("save"))
            self.save(document, by_hand=False, only_findings=False)
            if self.state != "saved":
                raise PGMError(self.message)
            return
        self._set_file_aside(target, tr_later("save"))
        save(document, path, rename=rename, portable=portable)

    def take_over_file(self, label: str) -> None:
        """Set aside what the file holds now, and let the next save replace it."""
        assert self.file is not None
        self.file.contents = self._set_file_aside(self.file.path, label)

    def earlier_work(self, present: Document, count: int) -> list[WorkSummary]:
        """This editor's first, then others' drawings and files, then the rest; newest first."""
        entries = recovery.entries()
        own = {entry.id for entry in entries if self.copies.is_own(entry)}
        entries.sort(key=lambda e: 0 if e.id in own else 1 if e.kind >= Kind.DRAWN else 2)
        found = islice(summaries(entries, present), max(count, 0))
        return [summary | {"isOwn": summary["id"] in own} for summary in found]

    def note_restored(self, entry: RecoveryEntry) -> None:
        self._offer, self.name = None, entry.about().file or self.name
        with suppress(OSError):
            self.receipts.read(entry.path.read_bytes())
        if self.state == "saved":
            self.copies.dismiss()

    def dismiss(self) -> None:
        self._offer = self.passed_over = None
        self.copies.dismiss()

    def status(self) -> StorageChannel:
        file = None if self.file is None else self.file.path.name
        return {
            "key": self.copies.key,
            "file": file,
            "stem": stem_of(file or self.name),
            "state": self.state,
            "lasts": recovery.files_last(),
            "message": self.message,
            "offer": self._offer,
            "passedOver": self.passed_over is not None,
        }

    def _set_file_aside(self, path: Path, label: str) -> bytes:
        with _setting_aside():
            data = path.read_bytes() if path.is_file() else b""
            self._keep_contents(path, data, label)
        return data

    def _keep_contents(self, path: Path, data: bytes, label: str) -> None:
        origin = _origin_of_file(path)
        # A copy of a lesser kind may soon be pushed out, so it does not count.
        copies = (e for e in recovery.entries(origin) if e.kind >= Kind.DRAWN)
        if data and not any(e.size == len(data) and e.path.read_bytes() == data for e in copies):
            about = self.copies.about._replace(file=path.name, offered=False, replaced_by=label)
            recovery.keep(origin, recovery.new_id(), Kind.FILE, data, about)


def _origin_of_file(path: Path) -> str:
    return recovery.origin_of(BayesNet(), path)


@contextmanager
def _setting_aside() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PGMError(
            say(
                "not_set_aside",
                "The work that this replaces could not be set aside: {cause}. Set "
                "PGM_WIDGETS_DATA to a folder that can be written.",
                cause=str(error),
            )
        ) from None


def no_recovery_copy(error: Exception) -> Sentence:
    return say("no_recovery_copy", "No recovery copy could be kept: {cause}", cause=str(error))


def warn_unsaved(message: Sentence) -> None:
    warn_at_caller(message, SaveWarning)
