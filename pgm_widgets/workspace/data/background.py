"""Long work on the rows, in a thread, so that the editor goes on taking edits.

The page asks again and again until there is a result. At each step of a progress bar, the work
stops if it is out of date, and waits if nobody has asked for a while. A kernel inside the browser
has no threads, and does the work at once.
"""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, wait
from contextvars import copy_context
from typing import Generic, Self, TypeVar

from ...core.progress import OTHER_BAR
from ..data_link import Link

T = TypeVar("T")

FIRST_WAIT = 0.1
"""Work that takes fewer seconds than this is answered at once."""
PAUSE_AFTER, GIVE_UP_AFTER = 3.0, 300.0


class _Bar:
    def __init__(self, total: int | None, on_step: Callable[[], None]) -> None:
        self.done, self.total, self._on_step = 0, total, on_step
        self.is_open = True

    def update(self, steps: int = 1) -> None:
        self.done += steps
        self._on_step()

    def close(self) -> None:
        self.is_open = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()


class Job(Generic[T]):
    def __init__(self, work: Callable[[], T]) -> None:
        self.is_cancelled = False
        self._asked = time.monotonic()
        self._outermost: _Bar | None = None
        self._future: Future[T] = Future()
        try:
            threading.Thread(target=copy_context().run, args=(self._run, work), daemon=True).start()
        except RuntimeError:
            # Nobody can ask while this runs, so it must not wait to be asked.
            self._asked = math.inf
            copy_context().run(self._run, work)
        wait([self._future], FIRST_WAIT)

    @property
    def progress(self) -> float:
        """The share that is done, or 0 where that is not known."""
        bar = self._outermost
        return bar.done / bar.total if bar and bar.total else 0.0

    def result(self) -> T | None:
        """None while the work goes on. An error in the work is raised here."""
        self._asked = time.monotonic()
        return self._future.result() if self._future.done() else None

    def _run(self, work: Callable[[], T]) -> None:
        OTHER_BAR.set(self._new_bar)
        try:
            self._future.set_result(work())
        except Exception as error:
            self._future.set_exception(error)

    def _new_bar(self, total: int | None) -> _Bar:
        bar = _Bar(total, self._wait_until_wanted)
        if not (self._outermost and self._outermost.is_open):
            self._outermost = bar
        return bar

    def _wait_until_wanted(self) -> None:
        while not self.is_cancelled:
            if (silence := time.monotonic() - self._asked) < PAUSE_AFTER:
                return
            if silence > GIVE_UP_AFTER:
                self.is_cancelled = True
            time.sleep(0.1)
        raise CancelledError


def job_for(link: Link, what: str, key: object, work: Callable[[], T]) -> Job[T]:
    """The job of this name, begun afresh if it was for another `key`."""
    known, job = link.memory.get(what, (None, None))
    if job is not None and known != key:
        job.is_cancelled = True
    if job is None or job.is_cancelled:
        link.memory[what] = key, Job(work)
    current: Job[T] = link.memory[what][1]
    return current
