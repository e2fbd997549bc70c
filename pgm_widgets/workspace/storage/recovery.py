"""A bounded, private folder of work, from which it can be got back.

An entry is a file named ORIGIN-ID-KIND.pgm.json, with what is known about it in ID.about. The
origin stands for the folder and the model that a widget started from, so a re-run of its cell
finds it. Each kind of work has bounds of its own, so no kind can push out another.
"""

import hashlib
import json
import os
import re
import sys
import time
import uuid
from collections import defaultdict
from contextlib import suppress
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from ...core.errors import PGMError
from ...io.atomic import write_atomically
from ...models.bayes_net import BayesNet
from ...models.model import Model
from .host import Cell

MAX_ENTRIES = 200
MAX_BYTES = 256 * 2**20
FAIR_SHARE = 20
"""When room is needed, an editor's entries beyond this many go before anyone else's."""

_NAME = re.compile(r"([0-9a-f]{16})-([0-9a-f]{12})-([0-3])\.pgm\.json")
_LITE_DRIVE = Path("/drive")
"""The only folder of JupyterLite that outlives its kernel."""
_last_stamp = 0


class Kind(IntEnum):
    FINDINGS = 0
    """Only findings were set by hand."""
    CODED = 1
    """Every change came from Python, so running the code again brings it back."""
    DRAWN = 2
    FILE = 3
    """What a file held before it was overwritten."""


class About(NamedTuple):
    """The defaults hold for an entry that has no such record, as in stores from release 0.1."""

    cell: Cell = Cell()
    widget: str = "Editor"  # verbatim
    file: str = ""
    """The name of the file that the work belongs to, which also tells its format."""
    offered: bool = True
    """Whether a re-run offers it unasked."""
    touched: bool = True
    """Whether anything was done by hand in the widget that left it."""
    replaced_by: str = ""
    """The label of the change that it was set aside for, in English."""


class RecoveryEntry(NamedTuple):
    path: Path
    origin: str
    id: str
    kind: Kind
    time: float
    size: int

    def about(self) -> About:
        try:
            known = json.loads(_about_path(self.id).read_bytes())
            return About(**known | {"cell": Cell(*known["cell"])})
        except (OSError, ValueError, TypeError, KeyError):
            return About(touched=self.kind is not Kind.CODED)


def files_last() -> bool:
    """False in a browser that gives Python no storage, where files go when the page closes."""
    return sys.platform != "emscripten" or _LITE_DRIVE.is_dir()


def folder() -> Path:
    from platformdirs import user_data_path

    chosen = os.environ.get("PGM_WIDGETS_DATA")
    if not chosen and sys.platform == "emscripten" and files_last():
        return _LITE_DRIVE / ".pgm_widgets" / "recovery"
    return (Path(chosen) if chosen else user_data_path("pgm_widgets", appauthor=False)) / "recovery"


def create_folder() -> None:
    home = folder()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    home.chmod(0o700)


def new_id() -> str:
    return uuid.uuid4().hex[:12]


def origin_of(model: Model, place: Path) -> str:
    """Stores on users' disks are named by this digest, so what goes into it must not change."""
    names = (str(place), model.kind, model.domain.variables, model.edges)
    tables = model.stored_tables
    if isinstance(model, BayesNet):
        with suppress(PGMError):  # Full tables, even of nodes that inference splits.
            tables = model.factors.tables
    return digest(repr(names), *(table.tobytes() for table in tables))


def digest(text: str, *more: bytes) -> str:
    data = b"".join([text.encode(errors="backslashreplace"), *more])
    return hashlib.blake2b(data, digest_size=8).hexdigest()


def entries(*origins: str) -> list[RecoveryEntry]:
    """Those of these origins, or with none given all, newest first."""
    home, found = folder(), []
    with suppress(OSError):
        for name in os.listdir(home):
            if name.startswith(origins or "") and (match := _NAME.fullmatch(name)):
                with suppress(OSError):  # Another kernel may be tidying the folder too.
                    stat, kind = (home / name).stat(), Kind(int(match[3]))
                    found.append(
                        RecoveryEntry(
                            home / name, match[1], match[2], kind, stat.st_mtime, stat.st_size
                        )
                    )
    return sorted(found, key=lambda entry: entry.time, reverse=True)


def keep(origin: str, entry_id: str, kind: Kind, data: bytes, about: About) -> None:
    """Write an entry, in place of any that has its id."""
    global _last_stamp
    path = folder() / f"{origin}-{entry_id}-{kind:d}.pgm.json"
    is_new = not path.exists()
    if is_new:
        create_folder()
    describe(entry_id, about)
    write_atomically(path, data, private=True)
    # A file system's own clock is too coarse to tell which of two quick writes came last.
    _last_stamp = max(time.time_ns(), _last_stamp + 1000)
    os.utime(path, ns=(_last_stamp, _last_stamp))
    if is_new:
        for other in set(Kind) - {kind}:
            path.with_name(f"{origin}-{entry_id}-{other:d}.pgm.json").unlink(missing_ok=True)
        _make_room(kind)


def describe(entry_id: str, about: About) -> None:
    path, data = _about_path(entry_id), json.dumps(about._asdict()).encode()
    if not path.exists() or path.read_bytes() != data:
        write_atomically(path, data, private=True)


def _about_path(entry_id: str) -> Path:
    return folder() / f"{entry_id}.about"


def _make_room(kind: Kind) -> None:
    for leftover in folder().glob(".*.tmp"):  # Left by kernels that were killed while saving.
        with suppress(OSError):
            if time.time() - leftover.stat().st_mtime > 3600:
                leftover.unlink()
    rivals = [entry for entry in entries() if entry.kind == kind]
    if len(rivals) <= MAX_ENTRIES and sum(entry.size for entry in rivals) <= MAX_BYTES:
        return
    # The blank editors of a folder have one origin, so the cell tells them apart.
    by_editor: defaultdict[tuple[str, Cell], list[RecoveryEntry]] = defaultdict(list)
    for entry in rivals:
        by_editor[entry.origin, entry.about().cell._replace(code="")].append(entry)
    # An editor's first entry is what a loop of replacements began from, so it is never surplus.
    surplus = {entry for own in by_editor.values() for entry in own[FAIR_SHARE:-1]}
    count = size = 0
    for entry in sorted(rivals, key=surplus.__contains__):
        if count and (count >= MAX_ENTRIES or size + entry.size > MAX_BYTES):
            entry.path.unlink(missing_ok=True)
            _about_path(entry.id).unlink(missing_ok=True)
        else:
            count, size = count + 1, size + entry.size
