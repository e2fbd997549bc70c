"""Pictures to keep: SVG, PNG and TikZ of a document, and saving one to a file."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import cast

from ..core.aliases import FilePath
from ..core.errors import FormatError, PGMError
from ..core.evidence import Given, check_evidence
from ..core.messages import say
from ..document.answers import Answers, answered, compute
from ..document.document import Document
from ..document.timeline import with_rows
from ..io.atomic import write_atomically
from ..models.dynamic.network import DynamicNet
from ..models.dynamic.rows import StepRows
from ..models.model import Model
from .network import network_scene
from .png import png_of
from .svg import svg_of
from .tikz import tikz_of

MOST_PIXELS = 24_000_000
LONGEST_SIDE = 8000


def to_svg(document: Document, answers: Answers | None = None) -> str:
    return svg_of(network_scene(document, answers))


def to_png(document: Document, answers: Answers | None = None) -> bytes:
    """At twice the size of the SVG, or as near to that as the limits on pixels allow."""
    scene = network_scene(document, answers, lettered_within=3 * LONGEST_SIDE)
    by_area = math.sqrt(MOST_PIXELS / (scene.width * scene.height))
    return png_of(scene, min(2, by_area, LONGEST_SIDE / max(scene.width, scene.height)))


def to_tikz(document: Document, answers: Answers | None = None) -> str:
    return tikz_of(network_scene(document, answers))


_BY_SUFFIX: dict[str, Callable[..., str | bytes]] = {
    ".svg": to_svg,
    ".png": to_png,
    ".tex": to_tikz,
}


def save_picture(model: Model, path: FilePath, given: Given | StepRows = None) -> None:
    """Draw a model with its posteriors to a .svg, .png or .tex (TikZ) file.

    A model too large for exact inference is drawn without numbers, and the picture says so.

    Args:
        model: A network of any kind.
        path: The file to write. Its ending chooses the format.
        given: Evidence, as for `query`, or a DynamicNet's rows. Without it, the priors are drawn.

    Example:
        >>> import pgm_widgets as pw
        >>> import pathlib, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "wet.svg")
        ...     pw.save_picture(pw.examples.sprinkler(), path, given={"Wet": "yes"})
        ...     "70.8%" in path.read_text("utf-8")
        True
    """
    if not isinstance(model, Model):
        raise PGMError(
            say(
                "not_a_model",
                "save_picture takes a network and then a path, not {type}.",
                type=type(model).__name__,
            )
        )
    target = Path(path).expanduser()
    draw = _BY_SUFFIX.get(target.suffix.lower())
    if draw is None:
        raise FormatError(
            say(
                "unknown_format",
                "A picture's name ends in .svg, .png or .tex, unlike {name!r}.",
                name=target.name,
            )
        )
    if isinstance(model, DynamicNet):
        answers = compute(document := with_rows(Document(model), cast(StepRows, given)))
    else:
        document = Document(model, check_evidence(model.domain, cast(Given, given)))
        # A number's card needs its prior too.
        answers = compute(document) if model.domain.numeric else answered(model, document.evidence)
    if answers.problem and not answers.too_large:
        raise answers.problem
    if answers.too_large:
        problem = PGMError(say("too_large", "No probabilities: too large for exact inference."))
        answers = Answers(model, problem=problem)
    picture = draw(document, answers)
    write_atomically(target, picture.encode() if isinstance(picture, str) else picture)
