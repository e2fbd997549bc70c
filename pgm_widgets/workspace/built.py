"""The scripts and styles that scripts/bundle.mjs builds."""

from functools import cache
from pathlib import Path

from ..core.errors import PGMError
from ..core.messages import say

STATIC = Path(__file__).resolve().parents[1] / "static"


@cache
def built_file(name: str) -> str:
    path = STATIC / name
    if not path.exists():
        raise PGMError(
            say(
                "not_built",
                "The page code {name} is not built. Run `npm ci && npm run build`.",
                name=name,
            )
        )
    return path.read_text(encoding="utf-8")
