"""A progress bar that appears only once work has proved to be long."""

import sys
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, Self

from .messages import shown

QUIET_SECONDS = 2.0

OTHER_BAR: ContextVar[Callable[[int | None], object] | None] = ContextVar("bar", default=None)
"""Makes a bar from its total, in place of tqdm, for work whose progress a page shows."""


def progress_bar(description: str, total: int | None = None) -> Any:
    """A tqdm bar: use it in a `with` block and call `update`."""
    if other := OTHER_BAR.get():
        return other(total)
    from tqdm import tqdm

    if sys.platform == "emscripten":  # Or it warns that it cannot start its monitor's thread.
        tqdm.monitor_interval = 0
    return tqdm(desc=shown(description), total=total, delay=QUIET_SECONDS, leave=False)


class Interruptible:
    """A progress bar whose `with` block an interrupt ends quietly, so that work so far is kept."""

    def __init__(self, description: str, total: int | None = None) -> None:
        self._bar = progress_bar(description, total)
        self.update = self._bar.update
        self.interrupted = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        self._bar.close()
        self.interrupted = isinstance(error, KeyboardInterrupt)
        return self.interrupted
