"""How a model reads a file or a frame of steps, although reading lies in a higher layer."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any, Protocol, cast

from numpy.typing import NDArray

from .variable import Domain


class StepReader(Protocol):
    """What the registered module offers."""

    def step_columns(
        self, source: Any, domain: Domain, time: str | None
    ) -> tuple[dict[str, NDArray[Any]], Sequence[object] | None]: ...

    def date_steps(
        self, dates: Sequence[object], name: str, unit: str
    ) -> tuple[NDArray[Any], Any] | None: ...

    def period_unit(self, frequency: str, name: str, known: str) -> str | None: ...


_modules: list[str] = []


def register_step_reader(module: str) -> None:
    """Name the module that reads. It is imported when the first table is read."""
    _modules.append(module)


def step_reader() -> StepReader:
    return cast(StepReader, import_module(_modules[-1]))
