"""Three ways to write a formula. In each, a variable's name stays plain text."""

from collections.abc import Callable
from html import escape
from typing import NamedTuple

LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\n": " ", "\r": " "}
)


class Notation(NamedTuple):
    name: Callable[[str], str]
    probability: str
    potential: str
    normaliser: str
    bar: str
    times: str
    dots: str
    sum: str
    ratio: str
    brackets: str
    prime: str
    do: str


TEXT = Notation(
    str,
    "P({})",
    "φ({})",
    "1/Z{}",
    " | ",
    " ",
    "…",
    "Σ[{}] {}",
    "[{}] / [{}]",
    "({})",
    "′",
    "do({})",
)
HTML = Notation(
    escape,
    '<span style="display:inline-block"><i>P</i>({})</span>',
    '<span style="display:inline-block"><i>φ</i>({})</span>',
    '<span style="display:inline-block;vertical-align:middle;text-align:center">1'
    '<span style="display:block;border-top:1px solid"><i>Z</i>{}</span></span>',
    " | ",
    " ",
    "…",
    '<span style="display:inline-block"><span style="font-size:1.3em">Σ</span>'
    "<sub>{}</sub> {}</span>",
    '<span style="display:inline-block;vertical-align:middle;text-align:center">{}'
    '<span style="display:block;border-top:1px solid">{}</span></span>',
    "({})",
    "′",
    "do({})",
)
LATEX = Notation(
    lambda name: rf"\text{{{name.translate(LATEX_ESCAPES)}}}",
    "P({})",
    r"\phi({})",
    r"\frac{{1}}{{Z{}}}",
    r" \mid ",
    r"\, ",
    r"\ldots",
    r"\sum_{{{}}} {}",
    r"\frac{{{}}}{{{}}}",
    r"\left({}\right)",
    "'",
    r"\mathrm{{do}}({})",
)
