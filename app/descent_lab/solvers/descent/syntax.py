"""The grammar of maths as people write it. A formula becomes a tree, and is never executed."""

import re
from dataclasses import dataclass

from descent_lab.errors import BadInput
from descent_lab.solvers.descent.tokens import FUNCTIONS, Token, mistake, plain_text, tokens
from descent_lab.solvers.descent.variables import NAME, Variable, X, Y

MAX_LENGTH = 500
MAX_DEPTH = 32

# f(w, b) =, J := and the like. "x = 2" is an equation, not a head.
_HEAD = re.compile(rf"\s*(?![xX]\s*=){NAME}\s*(?:\(\s*({NAME})\s*(?:[,;]\s*({NAME})\s*)?\)\s*)?:?=")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


@dataclass(frozen=True, slots=True)
class Node:
    """`kind` is number, variable, sum, negate, product, divide, power, or a constant or function's name."""

    kind: str
    at: int
    parts: tuple["Node", ...] = ()
    # A number's digits, or a variable's name.
    text: str = ""
    depth: int = 0

    @property
    def varies(self) -> bool:
        return self.kind == "variable" or any(part.varies for part in self.parts)


def parse(formula: str) -> tuple[Node, tuple[Variable, ...]]:
    """The tree, and the variables in the order of a position."""
    if len(formula) > MAX_LENGTH:
        problem = f"The limit of {MAX_LENGTH} characters is passed"
        raise mistake(formula, MAX_LENGTH, problem, "shorten it")
    formula = plain_text(formula)
    head = _HEAD.match(formula)
    declared = [Variable.named(name) for name in (head.groups() if head else ()) if name]
    parser = _Parser(formula, head.end() if head else 0, [variable.stem for variable in declared])
    tree = parser.sum()
    if parser.next.kind != "end":
        raise parser.stray()
    return tree, _in_order(formula, list(dict.fromkeys(declared)), parser.variables)


def _in_order(formula: str, declared: list[Variable], used: dict[Variable, int]) -> tuple[Variable, ...]:
    """`used` holds where each variable first appears."""
    if declared in ([], [X]) and used.keys() <= {X, Y}:
        return (X, Y) if Y in used else (X,)
    for count, (variable, at) in enumerate(used.items()):
        if declared and variable not in declared:
            raise mistake(
                formula, at, f"The head does not name {variable.name}", "add it there, or use a number"
            )
        if variable.subscript.isdigit() and any(other.name == variable.stem for other in used):
            cure = f"write {variable.stem}^{variable.subscript} for a power, or rename it"
            raise mistake(formula, at, f"{variable.name} stands beside {variable.stem}", cure)
        if count == 2:
            raise mistake(formula, at, f"There is a third variable, {variable.name},", "use one or two")
    return tuple(declared or sorted(used, key=lambda variable: variable.natural_order))


class _Parser:
    """Recursive descent, from the loosest binding to the tightest."""

    def __init__(self, formula: str, start: int, declared: list[str]) -> None:
        self.formula = formula
        self.rest = tokens(formula, start, declared)
        self.next = next(self.rest)
        self.depth = 0
        self.inside_bars = False
        self.variables: dict[Variable, int] = {}

    def sum(self) -> Node:
        terms = [self.product()]
        while self.next.text in ("+", "-"):
            sign = self.take()
            term = self.product()
            terms.append(self.node("negate", sign.at, term) if sign.text == "-" else term)
        return self.joined("sum", terms)

    def product(self) -> Node:
        factors = [self.signed()]
        while True:
            if self.accept("*"):
                factors.append(self.signed())
            elif self.next.text == "/":
                at = self.take().at
                factors = [self.node("divide", at, self.joined("product", factors), self.signed())]
            elif self.factor_follows():
                factors.append(self.signed())
            else:
                return self.joined("product", factors)

    def signed(self) -> Node:
        """Every nesting passes through here, so this is where depth is counted."""
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise self.too_deep(self.next.at)
        if self.next.text in ("+", "-"):
            sign = self.take()
            node = self.node("negate", sign.at, self.signed()) if sign.text == "-" else self.signed()
        else:
            node = self.atom()
            if self.next.text == "^":
                node = self.node("power", self.take().at, node, self.signed())
        self.depth -= 1
        return node

    def atom(self) -> Node:
        token = self.next
        if token.kind == "number":
            return Node("number", token.at, text=self.take().text)
        if token.kind == "fraction":
            above, below = (Node("number", token.at, text=digits) for digits in self.take().text.split("/"))
            return self.node("divide", token.at, above, below)
        if token.kind == "variable":
            self.variables.setdefault(Variable.named(token.text), token.at)
            return Node("variable", token.at, text=self.take().text)
        if token.text in FUNCTIONS:
            return self.call()
        if token.kind == "name":
            return Node(self.take().text, token.at)
        if token.text in _CLOSERS:
            return self.enclosed(several=False)[0]
        if token.text == "|":
            return self.node("abs", token.at, *self.enclosed(several=False))
        raise mistake(self.formula, token.at, "Something is missing", "put a number, a variable or a bracket")

    def call(self) -> Node:
        name = self.take()
        exponent = self.signed() if self.accept("^") else None
        if exponent and exponent.kind == "negate":
            cure = "write asin(x) for an inverse, or 1/sin(x) for a reciprocal"
            raise mistake(self.formula, exponent.at, "A negative power of a function is ambiguous", cure)
        several = name.text in ("min", "max")
        arguments = self.enclosed(several) if self.next.text in _CLOSERS else [self.bare_argument()]
        if several and len(arguments) < 2:
            raise mistake(self.formula, name.at, f"{name.text} needs two values", f"write {name.text}(x, 0)")
        call = self.node(name.text, name.at, *arguments)
        return self.node("power", name.at, call, exponent) if exponent else call

    def bare_argument(self) -> Node:
        """`sin 2x cos x` is sin(2x) cos(x): the argument runs up to the next sign or function."""
        factors = [self.signed()]
        while self.next.kind in ("name", "variable") and self.next.text not in FUNCTIONS:
            factors.append(self.signed())
        return self.joined("product", factors)

    def enclosed(self, several: bool) -> list[Node]:
        opener = self.take()
        outer, self.inside_bars = self.inside_bars, opener.text == "|"
        parts = [self.sum()]
        while several and self.accept(","):
            parts.append(self.sum())
        self.inside_bars = outer
        closer = _CLOSERS.get(opener.text, "|")
        if self.next.kind == "end":
            raise mistake(self.formula, opener.at, f"Nothing closes the {opener.text!r}", f"add {closer!r}")
        if not self.accept(closer):
            raise self.stray()
        return parts

    def factor_follows(self) -> bool:
        if self.next.kind in ("number", "fraction"):
            cure = "put * before it to multiply, or ^ for a power"
            raise mistake(self.formula, self.next.at, "A number follows without a sign", cure)
        opens_bars = self.next.text == "|" and not self.inside_bars
        return self.next.kind in ("name", "variable") or self.next.text in _CLOSERS or opens_bars

    def take(self) -> Token:
        taken, self.next = self.next, next(self.rest)
        return taken

    def accept(self, sign: str) -> bool:
        return self.next.text == sign and bool(self.take())

    def node(self, kind: str, at: int, *parts: Node) -> Node:
        depth = 1 + max(part.depth for part in parts)
        if depth > MAX_DEPTH:
            raise self.too_deep(at)
        return Node(kind, at, parts, depth=depth)

    def joined(self, kind: str, parts: list[Node]) -> Node:
        return parts[0] if len(parts) == 1 else self.node(kind, parts[0].at, *parts)

    def too_deep(self, at: int) -> BadInput:
        return mistake(self.formula, at, f"The limit of {MAX_DEPTH} nested levels is passed", "simplify it")

    def stray(self) -> BadInput:
        cure = "write decimals with a point" if self.next.text == "," else "check that the brackets pair up"
        return mistake(self.formula, self.next.at, f"There is a stray {self.next.text!r}", cure)
