"""From an equation's text to Python's syntax tree, which is only ever read and never run.

Python is shown a mask of the text, of the same length: plain ASCII on one line, with quoted
names and labels blanked out. So its places are those of the user's own characters.
"""

import ast
import keyword
import re
import unicodedata
import warnings
from typing import NamedTuple

from ...core.display import text_width
from ...core.errors import PGMError, TooLarge, unknown_name
from ...core.messages import Sentence, say
from .distributions import DISTRIBUTIONS, NORMAL
from .functions import NAMED
from .tree import Span

MAX_CHARACTERS = 50_000
MAX_DEPTH = 100
CATEGORICAL = "Categorical"  # verbatim
CALLABLE = (*DISTRIBUTIONS, CATEGORICAL, *NAMED)
RESERVED_NAMES = (*keyword.kwlist, "pi")

_SHOWN_AROUND = 40
_PIECES = re.compile(
    r"""(?P<name>`(?:[^`]|``)+`)|(?P<label>'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")"""
    r"|(?P<gap>\s)|(?P<other>&&|\|\||<>|=>|=<|!(?!=)|[^\w<>=!+\-*/%(),.:\[\]{}]|[^\x00-\x7f])"
)
_ASSIGNMENT = re.compile(r"\s*(`[^`]+`|\w+|(?==))\s*(=(?![=<>])|~)")
_DRAW = re.compile(rf"\s*({'|'.join([*DISTRIBUTIONS, CATEGORICAL, 'N'])})\s*\(", re.IGNORECASE)
_MEANT = {"^": "**", "&&": "and", "&": "and", "||": "or", "|": "or", "!": "not", "~": "not"}
_MEANT |= {"<>": "!=", "=>": ">=", "=<": "<=", "≥": ">=", "≤": "<=", "≠": "!=", "÷": "/"}
_MEANT |= {"\u00d7": "*", "·": "*", "\u2212": "-", "。": ".", "、": ",", "【": "[", "】": "]"}
_MEANT |= {"\u2018": "'", "\u2019": "'", "“": '"', "”": '"', "²": "**2", "³": "**3"}
_OTHER_NAMES = {"ln": "log", "gaussian": NORMAL, "n": NORMAL, "ceiling": "ceil"}


class Source(NamedTuple):
    """An equation's text with its syntax tree. `indent` characters were left off the front."""

    text: str
    root: ast.expr
    indent: int

    def span(self, node: ast.expr | ast.keyword) -> Span:
        return node.col_offset + self.indent, (node.end_col_offset or 0) + self.indent

    def spelling(self, node: ast.expr) -> str:
        return self.text[slice(*self.span(node))]

    def name(self, node: ast.Name) -> str:
        spelt = self.spelling(node)
        return spelt[1:-1].replace("``", "`") if spelt.startswith("`") else spelt

    def label(self, node: ast.Constant) -> str:
        with warnings.catch_warnings(action="ignore"):
            try:
                return str(ast.literal_eval(self.spelling(node)))
            except (SyntaxError, ValueError):
                raise unreadable(self.text, self.span(node)) from None


def pointed(error: PGMError | Sentence, text: str, span: Span) -> PGMError:
    """An error with the fields `start` and `end`, and a line of carets under that place."""
    kind, sentence = (PGMError, error) if isinstance(error, str) else (type(error), error.sentence)
    start, end = span
    line = re.sub(r"\s", " ", text)
    first, stop = max(start - _SHOWN_AROUND, 0), min(end, start + 2 * _SHOWN_AROUND)
    before = ("… " if first else "") + line[first:start]
    after = line[start : stop + _SHOWN_AROUND] + (" …" if stop + _SHOWN_AROUND < len(line) else "")
    carets = " " * text_width(before) + "^" * max(text_width(line[start:stop]), 1)
    shown = f"{sentence}\n  {before}{after}\n  {carets}"
    return kind(sentence.reworded(shown, start=start, end=end, reason=str(sentence)))


def unreadable(text: str, span: Span) -> PGMError:
    complaint = say(
        "bad_equation",
        "The equation cannot be read here. Write it as in Python, such as 2 * X or "
        "1 if Rain == 'yes' else 0, and put a name with spaces or signs in backticks.",
    )
    return pointed(complaint, text, span)


def too_deep(text: str, span: Span) -> PGMError:
    complaint = say(
        "too_deep",
        "An equation may be nested {most} deep at most. Give part of it a node of its own.",
        most=MAX_DEPTH,
    )
    return pointed(TooLarge(complaint), text, span)


def miswritten(text: str, span: Span, meant: str) -> PGMError:
    typed = text[slice(*span)]
    complaint = say("wrong_sign", "Write {meant} in place of {typed}.", meant=meant, typed=typed)
    return pointed(complaint, text, span)


def quoted_name(name: str) -> str:
    """A parent's name as an equation has to spell it."""
    is_plain = name.isidentifier() and all(c == "_" or _is_letter(c) or c.isascii() for c in name)
    is_plain = is_plain and name not in RESERVED_NAMES
    return name if is_plain else "`" + name.replace("`", "``") + "`"


def _is_letter(character: str) -> bool:
    return character.isalpha() or unicodedata.category(character).startswith("M")


def parse(text: str) -> Source:
    """Check all that can be checked without knowing the parents: syntax, size and functions."""
    if len(text) > MAX_CHARACTERS:
        raise TooLarge(
            say(
                "equation_too_long",
                "An equation may have {most:,} characters at most, not {count:,}.",
                most=MAX_CHARACTERS,
                count=len(text),
            )
        )
    if not text.strip():
        raise pointed(say("empty_equation", "The equation is empty."), text, (0, 0))
    if assignment := _ASSIGNMENT.match(text):
        complaint = say(
            "equation_assigns",
            "Write only the right-hand side, without {typed!r}. To test for equality, write ==.",
            typed=assignment[0].strip(),
        )
        raise pointed(complaint, text, (assignment.start(1), assignment.end()))
    mask = _PIECES.sub(lambda piece: _masked(text, piece), text)
    indent = len(mask) - len(mask.lstrip())
    try:
        with warnings.catch_warnings(action="ignore"):
            source = Source(text, ast.parse(mask[indent:], mode="eval").body, indent)
    except SyntaxError as error:
        raise _syntax_error(text, mask, error, indent) from None
    except (RecursionError, MemoryError):
        raise too_deep(text, (0, len(text))) from None
    for node in ast.walk(source.root):
        if isinstance(node, ast.Call):
            _check_function(source, node.func)
    return source


def _masked(text: str, piece: re.Match[str]) -> str:
    found = piece[0]
    if piece.lastgroup == "label":
        return "'" + "_" * (len(found) - 2) + "'"
    if piece.lastgroup == "gap":
        return " "
    if piece.lastgroup == "name" or (len(found) == 1 and _is_letter(found)):
        return "_" * len(found)
    if found in "`'\"":
        raise _unmatched(text, piece.start())
    plain = unicodedata.normalize("NFKC", found)
    if plain in "~\u223c" and _DRAW.match(text, piece.end()):
        complaint = say(
            "equation_assigns",
            "Write only the distribution, without {typed!r}.",
            typed=text[: piece.end()].strip(),
        )
        raise pointed(complaint, text, piece.span())
    if meant := _MEANT.get(found, plain if plain != found and plain.isascii() else None):
        raise miswritten(text, piece.span(), _MEANT.get(meant, meant))
    raise unreadable(text, piece.span())


def _unmatched(text: str, at: int) -> PGMError:
    return pointed(
        say("unmatched", "This {sign} has no partner.", sign=text[at]), text, (at, at + 1)
    )


def _syntax_error(text: str, mask: str, error: SyntaxError, indent: int) -> PGMError:
    opened: list[int] = []
    for bracket in re.finditer(r"[][(){}]", mask):
        if bracket[0] in "([{":
            opened.append(bracket.start())
            if len(opened) > MAX_DEPTH:
                return too_deep(text, bracket.span())
        elif not opened or mask[opened.pop()] + bracket[0] not in ("()", "[]", "{}"):
            return _unmatched(text, bracket.start())
    if opened:
        return _unmatched(text, opened[-1])
    for sign in re.finditer(r"(?<![<>=!])=(?!=)", mask):
        if not re.search(r"[(,]\s*\w+\s*$", mask[max(sign.start() - 80, 0) : sign.start()]):
            return miswritten(text, sign.span(), "==")
    start = min(error.offset - 1 + indent, len(text)) if error.offset else len(text)
    return unreadable(text, (start, min(start + 1, len(text))))


def _check_function(source: Source, called: ast.expr) -> None:
    if not isinstance(called, ast.Name):
        raise unreadable(source.text, source.span(called))
    if (name := source.spelling(called)) not in CALLABLE:
        complaint = say("unknown_function", "Equations have no function {name!r}.", name=name)
        # Short names are alike by chance, and the wrong function would give a wrong number.
        error = unknown_name(complaint, _OTHER_NAMES.get(name.casefold(), name), CALLABLE, 0.7)
        raise pointed(error, source.text, source.span(called))
