"""Cutting a formula into numbers, names and signs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from descent_lab.errors import BadInput

VARIABLES = ("x", "y")
CONSTANTS = ("pi", "e")
FUNCTIONS = (
    *("sqrt", "cbrt", "abs", "exp", "ln", "log2", "log10"),
    *("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "min", "max"),
)
_OTHER_NAMES = {"log": "ln", "arcsin": "asin", "arccos": "acos", "arctan": "atan", "π": "pi", "√": "sqrt"}
_OTHER_SIGNS = {"**": "^", "−": "-", "–": "-", "·": "*", "⋅": "*", "×": "*", "÷": "/"}
_LOWERED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")

_NAMES = sorted([*VARIABLES, *CONSTANTS, *FUNCTIONS, *_OTHER_NAMES], key=len, reverse=True)
_TOKEN = re.compile(
    r"(?P<space>\s+)"
    r"|(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)"
    # Cut into names, "sine(x)" would quietly mean sin(e) times x.
    rf"|(?P<name>(?ai:(?!sine)(?:{'|'.join(_NAMES)})))"
    r"|(?P<raised>⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+)"
    r"|(?P<sign>\*\*|[-+*/^()\[\]{}|,−–·⋅×÷])"
)


@dataclass(frozen=True, slots=True)
class Token:
    kind: Literal["number", "name", "sign", "end"]
    text: str
    at: int


def mistake(formula: str, at: int, problem: str, cure: str) -> BadInput:
    """A refusal that points at a place, in words and in its `position` field."""
    place = "at the end" if at >= len(formula) else f"at character {at + 1}"
    return BadInput(f"{problem} {place} of the formula; {cure}.", position=at)


def tokens(formula: str, at: int) -> Iterator[Token]:
    """Letters that run together are cut into known names, so `xsinx` is x, sin, x."""
    while at < len(formula):
        match = _TOKEN.match(formula, at)
        if match is None:
            raise _unknown(formula, at)
        text = match.group()
        if match.lastgroup == "number":
            yield Token("number", text.lower().replace("−", "-"), at)
        elif match.lastgroup == "name":
            yield Token("name", _OTHER_NAMES.get(text.lower(), text.lower()), at)
        elif match.lastgroup == "sign":
            yield Token("sign", _OTHER_SIGNS.get(text, text), at)
        elif match.lastgroup == "raised":
            yield Token("sign", "^", at)
            if text.startswith("⁻"):
                yield Token("sign", "-", at)
            yield Token("number", text.translate(_LOWERED).lstrip("-"), at)
        at = match.end()
    yield Token("end", "", len(formula))


def _unknown(formula: str, at: int) -> BadInput:
    for word in re.finditer(r"[^\W\d²³¹⁰-⁹]+", formula):
        if word.start() <= at < word.end():
            known = f"use x, y, pi, e and the functions {', '.join(FUNCTIONS)}"
            return mistake(formula, word.start(), f"There is an unknown name {word.group()[:30]!r}", known)
    cure = "use numbers, x, y, brackets, functions and + - * / ^"
    return mistake(formula, at, f"There is an unexpected {formula[at]!r}", cure)
