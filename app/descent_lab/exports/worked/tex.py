"""Text, numbers and tables in LaTeX, with only the packages that every installation has."""

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate

from descent_lab.exports.worked.table import Cell, Column, Line

_DIGITS = 5
# About what fits across the page, in digits, and what the gap between two columns takes of that.
_PAGE_WIDTH, _GAP_WIDTH = 104, 2.6
_PAGE_LINES = 40
_LONGEST_HEADING = 20

_ESCAPES = {
    **{char: rf"\{char}" for char in "#$%&_{}"},
    # Braces keep these from joining into dashes and quotes, or being read as a command's option.
    **{char: f"{{{char}}}" for char in "[]*-,'`<>"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
}
_GREEK_NAMES = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon "
    "varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
_ESCAPES |= {
    letter: rf"\ensuremath{{\{name}}}"
    for letter, name in zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ", _GREEK_NAMES.split(), strict=True)
}

_PREAMBLE = r"""\documentclass{article}
\usepackage[a4paper, margin=2cm]{geometry}
\usepackage{amsmath, iftex}
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\fi
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.6em}
\setlength{\lineskip}{1em}
\renewcommand{\arraystretch}{1.2}
\raggedright"""
_FALLBACK = r"""
% A character that the font lacks is printed as its code. XeLaTeX prints Chinese as it is,
% and any other script once \setmainfont names a font that has it.
\newcommand{\code}[1]{{\scriptsize[U+#1]}\allowbreak}
\ifPDFTeX
  \newcommand{\wide}[2]{\ifcsname u8:\detokenize{#1}\endcsname\else
    \DeclareUnicodeCharacter{#2}{\code{#2}}\fi}
  \let\narrow\wide
\else
  \usepackage{fontspec}
  \newcommand{\wide}[2]{}
  \newcommand{\narrow}[2]{\AtBeginDocument{\normalfont\iffontchar\font"#2 \else
    \begingroup\lccode`\~="#2 \lowercase{\endgroup\protected\def~}{\code{#2}}\catcode"#2=\active\fi}}
\fi"""
_CHINESE = r"\ifPDFTeX\else\usepackage[scheme=plain]{ctex}\fi"


def text(words: str) -> str:
    """A user's words, which print as they are and can do nothing else."""
    composed = unicodedata.normalize("NFC", words)
    printable = "".join(char if char.isprintable() else " " for char in composed)
    return "".join(_ESCAPES.get(char, char) for char in printable)


def number(value: float | None, digits: int = _DIGITS) -> str:
    """For maths mode. Whole digits are kept, up to where a float has them."""
    if value is None or not math.isfinite(value):
        return r"\text{--}"
    whole = len(f"{abs(value):.0f}")
    mantissa, _, exponent = f"{value + 0.0:.{max(digits, whole) if whole <= 15 else digits}g}".partition("e")
    return rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else mantissa


def document(body: str) -> str:
    foreign = sorted(char for char in set(body) if not char.isascii())
    wide = set(filter(_is_east_asian, foreign))
    declared = [rf"\{'wide' if char in wide else 'narrow'}{{{char}}}{{{ord(char):04X}}}" for char in foreign]
    scripts = [_FALLBACK, *([_CHINESE] if wide else []), *declared] if foreign else []
    return "\n".join(
        [_PREAMBLE, *scripts, "", r"\begin{document}", r"\small", "", body, r"\end{document}", ""]
    )


def _is_east_asian(char: str) -> bool:
    """Emoji are as wide, but no Chinese font has them."""
    return unicodedata.east_asian_width(char) in ("W", "F") and unicodedata.category(char) != "So"


def fits_a_heading(words: str) -> bool:
    return len(words) <= _LONGEST_HEADING and _width(text(words)) <= _PAGE_WIDTH / 2


def tables(groups: Sequence[Sequence[Line]], headings: Mapping[Column, str], keys: int) -> list[str]:
    """Groups of lines with a rule between them, in as many tables as it takes for each to fit a page.

    Every one of them has the first `keys` columns.
    """
    lines = [line for group in groups for line in group]
    cells = {column: [headings[column], *_cells(column, lines)] for column in headings}
    widths = {column: max(map(_width, texts)) + _GAP_WIDTH for column, texts in cells.items()}
    columns = list(headings)
    parts = _fitting(columns[keys:], widths, _PAGE_WIDTH - sum(widths[key] for key in columns[:keys]))
    sizes = [len(group) for group in groups]
    return [
        table for part in parts for table in _pages([cells[each] for each in (*columns[:keys], *part)], sizes)
    ]


def titled(title: str, table: str) -> str:
    return f"\\begin{{tabular}}[t]{{@{{}}l@{{}}}}\n{title} \\\\[0.2em]\n{table}\n\\end{{tabular}}"


def side_by_side(tables: Sequence[str]) -> str:
    """As far as the page is wide."""
    return "\\hspace{2.5em}%\n".join(tables)


def _cells(column: Column, lines: Sequence[Line]) -> list[str]:
    values = [line.get(column, "") for line in lines]
    finite = [value for value in values if isinstance(value, float) and math.isfinite(value)]
    digits, decimals = _precision(finite)
    return [_cell(value, digits, column.decimals or decimals) for value in values]


def _precision(values: Sequence[float]) -> tuple[int, int | None]:
    """Significant digits; and, for numbers of about one size, the decimals that line them up."""
    sizes = [abs(value) for value in values if value] or [1.0]
    digits, largest = _DIGITS, max(sizes)
    # Timestamps and map coordinates differ only in their last digits.
    if values and 0 < (spread := max(values) - min(values)) < largest:
        digits = min(15, digits + int(math.log10(largest / spread)))
    if not (0.01 <= largest < 1e15 and min(sizes) >= largest / 1_000):
        return digits, None
    most = max(0, digits - 1 - math.floor(math.log10(largest)))
    return digits, max(len(f"{size:.{most}f}".partition(".")[2].rstrip("0")) for size in sizes)


def _cell(value: Cell, digits: int, decimals: int | None) -> str:
    if isinstance(value, str | int):
        return str(value)
    if value is None or decimals is None or not math.isfinite(value):
        return f"${number(value, digits)}$"
    return f"${value + 0.0:.{decimals}f}$"


def _width(source: str) -> float:
    """Roughly. A character beyond Latin may be printed as its code."""
    visible = re.sub(r"[{}$^]", "", re.sub(r"\\[a-zA-Z]+", "MM", source))
    return sum(7 if ord(char) > 0x17F else 1.5 if char.isupper() else 1 for char in visible)


def _fitting(columns: list[Column], widths: Mapping[Column, float], room: float) -> Iterator[list[Column]]:
    part: list[Column] = []
    for column in columns:
        if part and sum(widths[each] for each in (*part, column)) > room:
            yield part
            part = []
        part.append(column)
    yield part


def _pages(columns: list[list[str]], sizes: list[int]) -> Iterator[str]:
    heading, *lines = (" & ".join(cells) + r" \\" for cells in zip(*columns, strict=True))
    for end in accumulate(sizes):
        lines[end - 1] += r" \hline"
    opening = [rf"\begin{{tabular}}[t]{{{'r' * len(columns)}}} \hline", rf"{heading} \hline"]
    length = math.ceil(len(lines) / math.ceil(len(lines) / _PAGE_LINES))
    for first in range(0, len(lines), length):
        yield "\n".join([*opening, *lines[first : first + length], r"\end{tabular}"])
