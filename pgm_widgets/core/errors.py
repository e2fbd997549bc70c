"""The errors that users meet. Each message names its cause."""

import inspect
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any

from .aliases import FilePath
from .messages import Sentence, say


class PGMError(ValueError):
    """The base class of every error that this package raises on purpose.

    Its text is in the user's language. A program tells errors apart by `code` and `fields`.

    Example:
        >>> import pgm_widgets as pw
        >>> try:
        ...     pw.BayesNet("Rain -> Wet").query("Rain", given={"Wet": "damp"})
        ... except pw.PGMError as error:
        ...     print(error.code, error.fields["variable"], error.fields["name"])
        unknown_state Wet damp
    """

    @property
    def sentence(self) -> Sentence:
        """The error's text, with its code and fields."""
        return next((a for a in self.args if isinstance(a, Sentence)), Sentence(str(self)))

    @property
    def code(self) -> str:
        """What is wrong, such as "unknown_state". It is the same in every language."""
        return self.sentence.code

    @property
    def fields(self) -> Mapping[str, Any]:
        """The names and numbers in the text, such as {"variable": "Rain", "name": "Yes"}."""
        return self.sentence.fields


class UnknownName(PGMError, KeyError):
    """A variable, state or symbol that the model does not have."""

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would quote the whole sentence.


class BadEvidence(PGMError):
    """The model cannot take this evidence. `variables` names the findings that are to blame."""

    def __init__(self, message: str, variables: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.variables = tuple(variables)


class ImpossibleEvidence(BadEvidence):
    """The evidence has probability zero.

    Args:
        message: What is wrong.
        variables: The variables whose findings conflict, kept as the attribute `variables`.
    """


class TooLarge(PGMError):
    """The work was refused before it began, because it passes a stated limit."""


class FormatError(PGMError):
    """A file cannot be read, or a model cannot be written, in some format."""


def warn_at_caller(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn at the user's own line."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__name__", "").startswith("pgm_widgets."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def abridged(text: str, most: int = 1000) -> str:
    """Text as it is, or its two ends where it is too long to read."""
    return text if len(text) <= most else f"{text[: most // 2]} … {text[-most // 2 :]}"


def unknown_name(
    complaint: Sentence, name: object, known: Iterable[str], likeness: float = 0.5
) -> UnknownName:
    """A sentence such as "Rain has no state 'Yes'.", followed by the known names nearest `name`."""
    names = list(known)
    folded = {candidate.casefold(): candidate for candidate in names}
    nearest = get_close_matches(str(name).casefold(), folded, n=3, cutoff=likeness)
    if nearest:
        hint = say("nearest", "Did you mean {nearest!r:or}?", nearest=[folded[m] for m in nearest])
    elif names:
        hint = say("known", "There are {known!r:and}.", known=names)
    else:
        hint = say("none_known", "There are none yet.")
    return UnknownName(complaint.then(hint))


class FileError(OSError, FormatError):
    """The system refused to read or write a file.

    It is both a FormatError and the OSError that Python raised, with its `errno` and `filename`.
    """

    def __str__(self) -> str:
        return str(self.strerror)


class FileNotFound(FileError, FileNotFoundError):
    """There is no such file, or no such folder to write it in."""


class FileIsFolder(FileError, IsADirectoryError):
    """The path of a file was needed, and that of a folder was given."""


class FileForbidden(FileError, PermissionError):
    """The file may not be read or written."""


_KINDS: dict[type[OSError], type[FileError]] = {
    FileNotFoundError: FileNotFound,
    IsADirectoryError: FileIsFolder,
    PermissionError: FileForbidden,
}


@contextmanager
def file_errors(action: str, path: FilePath) -> Iterator[None]:
    """Turn an OSError raised inside into a FileError. `action` is "read" or "write"."""
    try:
        yield
    except OSError as error:
        message = _file_complaint(action == "read", path, error)
        raise _KINDS.get(type(error), FileError)(error.errno, message, os.fspath(path)) from None


def _file_complaint(reading: bool, path: FilePath, error: OSError) -> Sentence:
    full = os.path.abspath(os.path.expanduser(path))
    path = full[:300]
    if os.path.isdir(full):
        if reading:
            return say(
                "file_is_folder", "Cannot read {path}: it is a folder, not a file.", path=path
            )
        return say("file_is_folder", "Cannot write {path}: it is a folder, not a file.", path=path)
    if isinstance(error, FileNotFoundError) and os.path.isdir(os.path.dirname(full)):
        if reading:
            return say("no_such_file", "Cannot read {path}: there is no such file.", path=path)
        return say("no_such_file", "Cannot write {path}: there is no such file.", path=path)
    if isinstance(error, FileNotFoundError):
        if reading:
            return say("no_such_folder", "Cannot read {path}: there is no such folder.", path=path)
        return say("no_such_folder", "Cannot write {path}: there is no such folder.", path=path)
    cause = error.strerror or str(error)  # The system's own words, which no catalogue holds.
    cause = cause[:1].lower() + cause[1:]
    if reading:
        return say("file_refused", "Cannot read {path}: {cause}.", path=path, cause=cause)
    return say("file_refused", "Cannot write {path}: {cause}.", path=path, cause=cause)
