"""Makes JupyterLite's kernel carry messages as other kernels do.

Other kernels write JSON. This one hands Python's objects to JavaScript as they are, so None
becomes `undefined` and its key is lost, and the page's `null` does not arrive as None.
"""

import math
import sys
from typing import Any

import numpy as np


def for_page(value: Any) -> Any:
    """A message or a state, ready to be sent."""
    null = _null()
    return value if null is None else _as_json(value, None, null)


def from_page(value: Any) -> Any:
    """A message, as JSON would have given it."""
    null = _null()
    return value if null is None else _as_json(value, null, None)


def _null() -> object:
    """JavaScript's null, or None outside Pyodide."""
    return getattr(sys.modules.get("pyodide.ffi"), "jsnull", None)


def _as_json(value: Any, old_null: object, new_null: object) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if value is old_null:
        return new_null
    if isinstance(value, dict):
        return {str(key): _as_json(each, old_null, new_null) for key, each in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [_as_json(each, old_null, new_null) for each in value]
    if isinstance(value, float) and not math.isfinite(value):
        return repr(value)
    return value
