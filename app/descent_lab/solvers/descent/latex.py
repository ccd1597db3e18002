"""Typesetting a formula's tree. Only the user's digits and letters reach the LaTeX."""

from descent_lab.solvers.descent.syntax import Node
from descent_lab.solvers.descent.variables import Variable

_SYMBOLS = {"e": "e", "pi": r"\pi "}
_FENCES = {"sqrt": (r"\sqrt{", "}"), "cbrt": (r"\sqrt[3]{", "}"), "abs": (r"\left|", r"\right|")}
_OPERATORS = {"log2": "log_2", "log10": "log_{10}", "asin": "arcsin", "acos": "arccos", "atan": "arctan"}


def latex(node: Node) -> str:
    parts = node.parts
    match node.kind:
        case "number":
            mantissa, _, exponent = node.text.partition("e")
            if not exponent:
                return mantissa
            return ("" if mantissa == "1" else rf"{mantissa} \cdot ") + f"10^{{{int(exponent)}}}"
        case "variable":
            return Variable.named(node.text).latex
        case "sum":
            terms = [_bracketed(part, part.kind == "sum") for part in parts]
            return terms[0] + "".join(
                f" - {term[1:]}" if term[0] == "-" else f" + {term}" for term in terms[1:]
            )
        case "negate":
            return "-" + _factor(parts[0])
        case "product":
            first = _bracketed(parts[0], parts[0].kind == "sum")
            return first + "".join(_times(_factor(part)) for part in parts[1:])
        case "divide":
            return rf"\frac{{{latex(parts[0])}}}{{{latex(parts[1])}}}"
        case "power":
            base = parts[0]
            scientific = base.kind == "number" and "e" in base.text
            compound = scientific or base.kind in ("sum", "negate", "product", "divide", "power")
            return f"{_bracketed(base, compound)}^{{{latex(parts[1])}}}"
        case kind if kind in _SYMBOLS:
            return _SYMBOLS[kind]
        case kind if kind in _FENCES:
            return latex(parts[0]).join(_FENCES[kind])
        case kind:
            arguments = ", ".join(map(latex, parts))
            return rf"\{_OPERATORS.get(kind, kind)}\mathopen{{}}\left({arguments}\right)"


def _bracketed(node: Node, needed: bool) -> str:
    return rf"\left({latex(node)}\right)" if needed else latex(node)


def _factor(node: Node) -> str:
    text = latex(node)
    return rf"\left({text}\right)" if node.kind == "sum" or text[0] == "-" else text


def _times(factor: str) -> str:
    """Side by side, 2 and 3 would read as 23, and 2 and a half as a mixed number."""
    return rf" \cdot {factor}" if factor[0] in "0123456789." or factor.startswith(r"\frac") else f" {factor}"
