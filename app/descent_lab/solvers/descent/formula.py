"""A user's formula, ready to evaluate and to typeset."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import chain

import numpy as np

from descent_lab.solvers.descent.latex import latex
from descent_lab.solvers.descent.objective import Code, Objective, formula_objective
from descent_lab.solvers.descent.operations import Op
from descent_lab.solvers.descent.postfix import STACK_WIDTH, run_postfix
from descent_lab.solvers.descent.syntax import Node, parse
from descent_lab.solvers.descent.tokens import mistake
from descent_lab.solvers.descent.variables import Variable

Instructions = tuple[tuple[Op, float], ...]

_CONSTANTS = {"pi": math.pi, "e": math.e}


@dataclass(frozen=True, slots=True)
class Formula:
    variables: tuple[Variable, ...]
    latex: str
    # The formula's instructions, then each divisor's.
    parts: tuple[Instructions, ...]

    def objective(self) -> Objective:
        """For one thread's use."""
        return formula_objective(_code(self.parts), len(self.variables))


@lru_cache(maxsize=256)
def read_formula(text: str) -> Formula:
    """Raises BadInput, with the `position` of the mistake."""
    tree, variables = parse(text)
    compiler = _Compiler(text, variables)
    instructions = compiler.postfix(tree)
    if not tree.varies:
        raise mistake(
            text, len(text), "No variable has appeared", "write a function of one or two, such as x^2"
        )
    divisors = dict.fromkeys(map(compiler.postfix, compiler.divisors(tree)))
    return Formula(variables, latex(tree), (instructions, *divisors))


def _code(parts: Sequence[Instructions]) -> Code:
    ops, numbers = zip(*chain(*parts), strict=True)
    lengths = [len(part) for part in parts]
    stack = np.empty((max(lengths), STACK_WIDTH))
    return Code(np.array(ops, np.int64), np.array(numbers), np.cumsum(lengths, dtype=np.int64), stack)


@dataclass(frozen=True, slots=True)
class _Compiler:
    text: str
    variables: tuple[Variable, ...]

    def postfix(self, node: Node) -> Instructions:
        """A part without variables is worked out here, once, in floating point: 9^9^9 simply overflows."""
        instructions = tuple(self._instructions(node))
        if node.varies:
            return instructions
        value = instructions[0][1]
        if node.parts:
            ops, numbers, _, stack = _code([instructions])
            value = run_postfix(ops, numbers, stack, 0.0, 0.0).f
        if math.isnan(value):
            cure = "do not divide by zero, or take a root or logarithm of a negative number"
            raise mistake(self.text, node.at, "The value is undefined", cure)
        if math.isinf(value):
            raise mistake(self.text, node.at, "The value is too large", "keep numbers under 1e308")
        return ((Op.NUMBER, value),)

    def divisors(self, node: Node) -> Iterator[Node]:
        """The parts at whose zeros the formula may have a pole."""
        if not node.varies:
            return
        match node.kind, node.parts:
            case ("divide", (_, part)) | ("ln" | "log2" | "log10", (part,)) if part.varies:
                yield part
            case "power", (base, exponent) if base.varies and (
                exponent.varies or self.postfix(exponent)[0][1] < 0
            ):
                yield base
            case "tan", parts:
                yield Node("cos", node.at, parts)
        for part in node.parts:
            yield from self.divisors(part)

    def _instructions(self, node: Node) -> Iterator[tuple[Op, float]]:
        if node.kind == "variable":
            yield (Op.X, Op.Y)[self.variables.index(Variable.named(node.text))], 0.0
        elif not node.parts:
            yield Op.NUMBER, _CONSTANTS.get(node.kind) or float(node.text)
        else:
            op = _power_op(node.parts[1]) if node.kind == "power" else Op[node.kind.upper()]
            for index, part in enumerate(node.parts):
                yield from self.postfix(part)
                if index > 0 or len(node.parts) == 1:
                    yield op, 0.0


def _power_op(exponent: Node) -> Op:
    """A written fraction with an odd denominator takes the real root: x^(4/3) is defined for x < 0."""
    if exponent.varies:
        return Op.POWER
    fraction = _fraction(exponent)
    if fraction is None or fraction.denominator == 1 or fraction.denominator % 2 == 0:
        return Op.FIXED_POWER
    return Op.ODD_POWER if fraction.numerator % 2 else Op.EVEN_POWER


def _fraction(node: Node) -> Fraction | None:
    """The exact value of arithmetic on whole numbers; None for anything else."""
    if node.kind == "number":
        return Fraction(node.text) if node.text.isdigit() else None
    parts = [value for part in node.parts if (value := _fraction(part)) is not None]
    match node.kind if len(parts) == len(node.parts) else None:
        case "negate":
            return -parts[0]
        case "sum":
            return sum(parts, Fraction(0))
        case "product":
            return math.prod(parts, start=Fraction(1))
        case "divide" if parts[1]:
            return parts[0] / parts[1]
    return None
