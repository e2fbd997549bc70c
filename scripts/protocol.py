"""Write js/generated from Python: the types of all messages, card sizes and number formats.

    python scripts/protocol.py

pgm_widgets/workspace/protocol.py says how a message is declared. A test fails when the files are
stale.
"""

import ast
import dataclasses
import inspect
import json
import sys
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise, product
from pathlib import Path
from types import NoneType, UnionType
from typing import (
    Any,
    Literal,
    NotRequired,
    TypeAlias,
    TypeVar,
    Union,
    get_args,
    get_origin,
    get_type_hints,
    is_typeddict,
)

import numpy as np

import pgm_widgets as pw
from pgm_widgets.core import display
from pgm_widgets.core.distribution import GaussianMixture
from pgm_widgets.document import densities
from pgm_widgets.drawing import scene, time
from pgm_widgets.drawing.layout import cards
from pgm_widgets.models.equations.syntax import RESERVED_NAMES
from pgm_widgets.models.numeric.binned.estimates import PROBABILITY_ERROR
from pgm_widgets.widgets.base.recoverable import Recoverable
from pgm_widgets.widgets.base.requests import ReplyMessage, RequestMessage
from pgm_widgets.widgets.base.view import UPKEEP, View
from pgm_widgets.widgets.base.workspace_view import WorkspaceView
from pgm_widgets.workspace.operations import COMMANDS, EDITS, QUESTIONS, Operations
from pgm_widgets.workspace.page.html import SavedPage
from pgm_widgets.workspace.protocol import AsDict

FOLDER = Path(__file__).resolve().parents[1] / "js" / "generated"
NOTICE = "Written from Python by `python scripts/protocol.py`. Do not edit."
SCALARS = {
    str: "string",
    int: "number",
    float: "number",
    bool: "boolean",
    NoneType: "null",
    None: "null",
    Any: "unknown",
}


class Types:
    """Turns annotations into TypeScript, and collects the named types that they mention."""

    def __init__(self) -> None:
        self.named: dict[str, object] = {}
        self.declarations: dict[str, str] = {}
        self._aliases = list(_named_unions())

    def of(self, hint: Any, *, upward: bool = False) -> str:
        """`upward` is for what the page sends, where arrays may be read-only."""
        kind, parts = get_origin(hint) or hint, get_args(hint)
        frozen = "readonly " * upward

        def each(hints: Sequence[Any]) -> list[str]:
            return [self.of(part, upward=upward) for part in hints]

        if kind in SCALARS:
            return SCALARS[kind]
        if kind is bytes:
            return "ArrayBuffer" if upward else "Binary"
        if isinstance(kind, TypeVar):
            return kind.__name__
        if kind in (Union, UnionType, Literal):
            text = " | ".join(
                dict.fromkeys(map(json.dumps, parts) if kind is Literal else each(parts))
            )
            name = next((name for name, alias in self._aliases if alias == hint), None)
            return (
                self._declare(name, hint, lambda: f"export type {name} = {text};") if name else text
            )
        if kind in (AsDict, NotRequired):
            return self.of(parts[0])
        if kind in (list, Sequence) or (kind is tuple and parts[-1] is ...):
            item = self.of(parts[0], upward=upward)
            needs_brackets = " | " in item or item.startswith("readonly ")
            return f"{frozen}({item})[]" if needs_brackets else f"{frozen}{item}[]"
        if kind is tuple:
            return f"{frozen}[{', '.join(each(parts))}]"
        if kind in (dict, Mapping) and parts[0] is str:
            return f"Record<string, {each(parts)[1]}>"
        if is_typeddict(kind) or dataclasses.is_dataclass(kind) or hasattr(kind, "_fields"):
            name = self._declare(kind.__name__, kind, lambda: self._record(kind))
            return f"{name}<{', '.join(each(parts))}>" if parts else name
        raise TypeError(f"A message cannot hold {hint!r}.")

    def _declare(self, name: str, hint: object, write: Callable[[], str]) -> str:
        if name not in self.named:
            self.named[name] = hint
            self.declarations[name] = write()
        if self.named[name] != hint:
            raise TypeError(f"Two types are called {name}: {hint} and {self.named[name]}.")
        return name

    def _record(self, kind: Any) -> str:
        """A TypedDict or a dataclass as an interface, and a NamedTuple as a tuple."""
        name, hints, source = kind.__name__, get_type_hints(kind), _source(kind)
        head = _comment(ast.get_docstring(source))
        if issubclass(kind, tuple):
            items = ", ".join(f"{key}: {self.of(hint)}" for key, hint in hints.items())
            return f"{head}export type {name} = [{items}];"
        docs = _field_docs(source)
        if is_typeddict(kind):
            # Python 3.11 forgets a TypedDict's bases, so they are read from its source.
            scope = vars(sys.modules[kind.__module__])
            bases = [eval(ast.unparse(base), scope) for base in source.bases]
            bases = [self.of(base) for base in bases if is_typeddict(get_origin(base) or base)]
            keys, optional = list(docs), kind.__optional_keys__
        else:
            bases, keys, optional = [], [field.name for field in dataclasses.fields(kind)], ()
        if variables := getattr(kind, "__parameters__", ()):
            name += f"<{', '.join(map(self.of, variables))}>"
        if bases:
            name += f" extends {', '.join(bases)}"
        fields = [
            f"{_comment(docs.get(key))}{key}{'?' * (key in optional)}: {self.of(hints[key])};"
            for key in keys
        ]
        return f"{head}export interface {name} {_block(fields)}"

    def requests(self, operations: Operations) -> list[str]:
        """A field for each operation, with its arguments and its reply."""
        fields = []
        for name in sorted(operations):
            function = operations[name]
            hints = get_type_hints(function)
            _, *given = inspect.signature(function).parameters.values()
            arguments = "; ".join(
                f"{each.name}{'?' * (each.default is not each.empty)}: "
                + self.of(hints[each.name], upward=True)
                for each in given
            )
            # An edit's result is the new document, which the page learns of through channels.
            reply = self.of(None if operations is EDITS else hints["return"])
            arguments = f"{{ {arguments} }}" if arguments else "NoArguments"
            fields.append(f"{_comment(function.__doc__)}{name}: Operation<{arguments}, {reply}>;")
        return fields


def _named_unions() -> Iterator[tuple[str, object]]:
    """The package's aliases, so that a union of shapes or of words keeps its name in the page."""
    for title, module in sorted(sys.modules.items()):
        if title.startswith("pgm_widgets."):
            for name, hint in inspect.get_annotations(module).items():
                alias = vars(module).get(name) if hint in (TypeAlias, "TypeAlias") else None
                if get_origin(alias) is Literal or any(
                    is_typeddict(part) or dataclasses.is_dataclass(part) for part in get_args(alias)
                ):
                    yield name, alias


def _source(kind: type) -> ast.ClassDef:
    body = _parsed(kind.__module__).body
    return next(n for n in body if isinstance(n, ast.ClassDef) and n.name == kind.__name__)


@cache
def _parsed(module: str) -> ast.Module:
    return ast.parse(inspect.getsource(sys.modules[module]))


def _field_docs(source: ast.ClassDef) -> dict[str, str | None]:
    """A class's own fields, each with the docstring that follows it."""
    return {
        ast.unparse(node.target): after.value.value if isinstance(after, ast.Expr) else None
        for node, after in pairwise([*source.body, None])
        if isinstance(node, ast.AnnAssign)
    }


def _comment(docstring: str | None) -> str:
    """The first paragraph only."""
    text = " ".join((docstring or "").split("\n\n")[0].split())
    return f"/** {text.replace('None', 'null')} */\n" if text else ""


def _block(lines: Sequence[str]) -> str:
    return "{\n" + "".join(textwrap.indent(line, "  ") + "\n" for line in lines) + "}"


def views() -> list[type[View]]:
    """Every public widget, and the bases that shared parts of the page are written against."""
    public = [getattr(pw, name) for name in sorted(pw.__all__)]
    widgets = [each for each in public if isinstance(each, type) and issubclass(each, View)]
    return [WorkspaceView, Recoverable, *widgets]


def message_types() -> str:
    widgets, types = views(), Types()
    types.of(RequestMessage), types.of(ReplyMessage), types.of(SavedPage)
    groups = {
        "UpkeepRequests": types.requests(UPKEEP),
        "WorkspaceQuestions extends UpkeepRequests": types.requests(QUESTIONS),
        "WorkspaceEdits": types.requests(EDITS) + types.requests(COMMANDS),
    }
    for view in widgets:
        name = view.__name__.removesuffix("View").removesuffix("Explorer")
        if issubclass(view, WorkspaceView):
            questions, edits = "WorkspaceQuestions", "WorkspaceEdits"
        else:
            questions = edits = f"{name}Requests"
            own = groups[f"{questions} extends UpkeepRequests"] = types.requests(view.operations)
            if hasattr(view, "page_settings"):
                own.append(f"configure: Operation<{types.of(view.page_settings)}, null>;")
        groups[f"{name}Protocol"] = [
            f"channels: Required<{types.of(view.channels)}>;",
            f"questions: {questions};",
            f"edits: {edits};",
        ]
    parts = [
        f'// {NOTICE}\nimport type {{ Binary }} from "../shared/host";\n'
        'import type { NoArguments, Operation } from "../shared/protocol";',
        *(f"export interface {name} {_block(lines)}" for name, lines in groups.items()),
        *(text for _, text in sorted(types.declarations.items())),
    ]
    return "\n\n".join(parts) + "\n"


def _card_numbers() -> dict[str, int]:
    return {name: value for name, value in vars(cards).items() if name.isupper()}


def constants() -> str:
    formats = "NOISE", "PERCENT_DECIMALS", "ROUGH_FLOOR", "BINNED_FLOOR"
    numbers = _card_numbers() | {name: getattr(display, name) for name in formats}
    curves = "CURVE_CELLS", "CURVE_TAIL", "PRIOR_SCALE", "LEAST_PRIOR_CELLS"
    numbers |= {name: getattr(densities, name) for name in curves}
    numbers |= {"PROBABILITY_ERROR": PROBABILITY_ERROR}
    numbers |= {n: getattr(time, n) for n in ("BAND_COLUMNS", "FORECAST_STRENGTH")}
    lines = [f"export const {name} = {value!r};\n" for name, value in numbers.items()]
    lines.append(f"export const STATE_COLOURS = {json.dumps(scene.STATE_COLOURS)};\n")
    lines.append(f"export const RESERVED_NAME = /^({'|'.join(RESERVED_NAMES)})$/;\n")
    sources = "drawing/layout/cards.py, drawing/time.py, core/display.py and document/densities.py"
    return f"// {NOTICE}\n// See {sources}.\n{''.join(lines)}"


def style() -> str:
    lengths = [
        f"--pgmw-{name.lower().replace('_', '-')}: {value}px;"
        for name, value in _card_numbers().items()
        if not name.endswith("_ROWS")
    ]
    return f"/* {NOTICE} */\n.pgmw {_block(lengths)}\n"


def _rounded(record: object) -> object:
    """Without the last digits, which differ from one machine to another."""
    return json.loads(json.dumps(record), parse_float=lambda text: round(float(text), 6))


def cases() -> str:
    """Arguments and Python's result, for each function that the page has too."""
    edges = [0.001, 0.0625, 0.1225, 0.1235, 0.9375, 0.999]
    near = [edge + change for edge in edges for change in (-1e-6, -1e-16, 0, 1e-16, 1e-6)]
    small = [5e-324, 1e-300, 1.4e-6, 1.25e-5, 9.96e-5, 0.0005]
    shares = [0, *small, *near, 0.5, 0.9995, 1 - 1e-12, 1]
    percents = [*((share, False, 0) for share in shares), (1, True, 0)]
    percents += product(small, [False], [display.BINNED_FLOOR, display.ROUGH_FLOOR])
    values = [0, 46, -25.1437, 0.125, 1e-17, -3.14159e-6, 1234567.891, 2.5e11, 1e-310]
    measures = product(values, [0, 1e-9, 0.01, 10, 48.5, 1e9])
    intervals = [(26034.5, 2.54e7), (-3.1e7, -0.0123), (-1e-9, 3.29), (0.99967, 0.99996), (0, 0)]
    statistics = [(end, *ends) for ends in intervals for end in ends]
    parts = [([1], [60], [14]), ([0.7, 0.3], [40, 90], [10, 2]), ([0.2, 0.8], [0, 3], [0, 1])]
    mixtures = [GaussianMixture("X", "", *np.array(each, float)) for each in parts]
    outlines = [dataclasses.asdict(densities.density_of(mixture)) for mixture in mixtures]
    utilities = [0, -0.0, 22.5, -1 / 3, 18912.5, -1234567.8, 999999.7, 1e-4, -2.5e-7, 1e12, -1e30]
    limits = 0, 1, cards.MOST_TALL_ROWS, cards.MOST_ROWS
    heights = [
        (limit + more, *flags)
        for limit in limits
        for more in (0, 1)
        for flags in [(False, False), (True, False), (False, True)]
    ]
    tables = {
        "percent": [(*case, display.format_percent(*case)) for case in percents],
        "utility": [(value, display.format_utility(value)) for value in utilities],
        "measure": [(*case, display.format_measure(*case)) for case in measures],
        "statistic": [(*case, display.format_statistic(*case)) for case in statistics],
        "density": [(*each, _rounded(own)) for each, own in zip(parts, outlines, strict=True)],
        "cardHeight": [(*case, cards.card_height(*case)) for case in heights],
    }
    lines = [f"export const {name} = {json.dumps(rows)};\n" for name, rows in tables.items()]
    return f"// {NOTICE}\n// Each case is the arguments, then Python's result.\n{''.join(lines)}"


FILES = {
    "protocol.ts": message_types,
    "constants.ts": constants,
    "sizes.css": style,
    "cases.ts": cases,
}

if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for file, write in FILES.items():
        (FOLDER / file).write_text(write(), encoding="utf-8", newline="\n")
