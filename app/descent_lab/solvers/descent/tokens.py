"""Cutting a formula into numbers, variables, known names and signs."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from descent_lab.errors import BadInput
from descent_lab.solvers.descent.variables import GREEK, LETTER, SUBSCRIPT, Variable

CONSTANTS = ("pi", "e")
FUNCTIONS = (
    *("sqrt", "cbrt", "abs", "exp", "ln", "log2", "log10"),
    *("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "min", "max"),
)
_OTHER_NAMES = {"log": "ln", "arcsin": "asin", "arccos": "acos", "arctan": "atan", "π": "pi", "√": "sqrt"}
# Word processors put invisible operators and zero-width spaces between the letters of an equation.
_OTHER_SIGNS = str.maketrans("−–—‐‑·⋅∙×∗÷∕⁄ˆ≔\u2061\u2062\u200b", "-----*****///^=   ")
_LOWERED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")

_KNOWN = "|".join(sorted([*CONSTANTS, *FUNCTIONS, *_OTHER_NAMES], key=len, reverse=True))
_WORD = re.compile(r"[^\W\d²³¹⁰-₉¼-¾⅐-⅞]+")


@dataclass(frozen=True, slots=True)
class Token:
    kind: Literal["number", "fraction", "variable", "name", "sign", "end"]
    text: str
    at: int


def mistake(formula: str, at: int, problem: str, cure: str) -> BadInput:
    """A refusal that points at a place, in words and in its `position` field."""
    place = "at the end" if at >= len(formula) else f"at character {at + 1}"
    return BadInput(f"{problem} {place} of the formula; {cure}.", position=at)


def plain_text(formula: str) -> str:
    """A PDF's italic and bold letters, and its signs, as a keyboard has them. Each keeps its position."""

    def plain(character: str) -> str:
        styled = unicodedata.decomposition(character).startswith(("<font>", "<wide>", "<compat>"))
        simple = unicodedata.normalize("NFKC", character)
        return simple if styled and len(simple) == 1 else character

    return "".join(map(plain, formula)).translate(_OTHER_SIGNS)


def tokens(formula: str, at: int, declared: Sequence[str]) -> Iterator[Token]:
    """Letters that run together are cut into names, so `xsinx` is x, sin, x. The head's names come first."""
    words = sorted({*GREEK, *(name for name in declared if len(name) > 1)}, key=len, reverse=True)
    not_declared = "(?!e(?!xp))" if "e" in declared else ""
    pattern = re.compile(
        r"(?P<space>\s+)"
        r"|(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
        r"|(?P<fraction>[¼-¾⅐-⅞])"
        rf"|(?P<word>(?:{'|'.join(words)})(?![A-Za-z]){SUBSCRIPT}?)"
        # Cut into names, "sine(x)" would quietly mean sin(e) times x.
        rf"|(?P<name>{not_declared}(?ai:(?!sine)(?:{_KNOWN})))"
        rf"|(?P<letter>{LETTER}{SUBSCRIPT}?)"
        r"|(?P<raised>⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+)"
        r"|(?P<sign>\*\*|[-+*/^()\[\]{}|,])"
    )
    letters = {"x", "y", *GREEK.values(), *declared, *_lone_letters(formula[at:])}
    while at < len(formula):
        match = pattern.match(formula, at)
        if match is None or (match.lastgroup == "letter" and Variable.named(match[0]).stem not in letters):
            raise _unknown(formula, at)
        text = match[0]
        match match.lastgroup:
            case "number":
                yield Token("number", text.lower(), at)
            case "fraction":
                yield Token("fraction", plain_text(unicodedata.normalize("NFKC", text)), at)
            case "word" | "letter":
                yield Token("variable", text, at)
            case "name":
                yield Token("name", _OTHER_NAMES.get(text.lower(), text.lower()), at)
            case "sign":
                yield Token("sign", "^" if text == "**" else text, at)
            case "raised":
                yield Token("sign", "^", at)
                if text.startswith("⁻"):
                    yield Token("sign", "-", at)
                yield Token("number", text.translate(_LOWERED).lstrip("-"), at)
        at = match.end()
    yield Token("end", "", len(formula))


def _lone_letters(text: str) -> set[str]:
    """The letters that are surely variables, unlike the last n of `sinn(x)` or the l and g of `lg(x)`.

    They stand alone, or in a pair such as `uv` that no bracket follows. f is the function's own name.
    """
    found = re.findall(r"(?<![A-Za-z_])(?:(?!ln|pi)[A-Za-z]{2}(?!\s*\()|[A-Za-z])(?![A-Za-z])", text)
    return set("".join(found)) - {"f"}


def _unknown(formula: str, at: int) -> BadInput:
    for word in _WORD.finditer(formula):
        if word.start() <= at < word.end():
            cure = (
                "give a variable one letter, or name it in a head such as f(rate) =. "
                f"The known names are pi, e, {', '.join(FUNCTIONS)}"
            )
            return mistake(formula, word.start(), f"There is an unknown name {word[0][:30]!r}", cure)
    cure = "use numbers, variables, brackets, functions and + - * / ^"
    return mistake(formula, at, f"There is an unexpected {formula[at]!r}", cure)
