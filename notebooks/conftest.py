"""Settings for `pytest --nbval notebooks`. No number is hidden from the comparison."""

import os
import tempfile
from pathlib import Path

import pytest

NOT_COMPARED = {
    r"pgmw[0-9a-f]{12}": "pgmw-still",  # The random mark on a widget's stand-in.
    r"data:image/png;base64,[\w+/=]+": "a picture",  # Its pixels depend on the machine's fonts.
}


def pytest_collectstart(collector):
    if hasattr(collector, "sanitize_patterns"):
        collector.sanitize_patterns.update(NOT_COMPARED)


@pytest.hookimpl(wrapper=True)
def pytest_runtestloop():
    """Kernels use this checkout, and never the recovery store of the person who runs them."""
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("PGM_WIDGETS_DATA", folder)
        patch.setenv("PYTHONPATH", str(Path(__file__).resolve().parents[1]), prepend=os.pathsep)
        patch.setenv("PGM_WIDGETS_EMBED", "0")  # The saved chapters hold only pictures.
        patch.delenv("VSCODE_PID", raising=False)
        return (yield)
