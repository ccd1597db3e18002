"""A user's formula, ready to evaluate and to typeset."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from descent_lab.solvers.descent.jets import Jet, Op, Program, evaluate
from descent_lab.solvers.descent.latex import latex
from descent_lab.solvers.descent.syntax import Node, parse
from descent_lab.solvers.descent.tokens import VARIABLES, mistake

Instruction = tuple[Op, float]

_CONSTANTS = {"pi": math.pi, "e": math.e}


@dataclass(frozen=True, slots=True)
class Formula:
    dims: int
    latex: str
    instructions: tuple[Instruction, ...]

    def program(self) -> Program:
        """For one thread's use."""
        return _program(self.instructions, self.dims)


@lru_cache(maxsize=256)
def read_formula(text: str) -> Formula:
    """Raises BadInput, with the `position` of the mistake."""
    tree, dims = parse(text)
    instructions = tuple(_postfix(tree, text))
    if not tree.mentions(*VARIABLES):
        raise mistake(text, len(text), "No variable has appeared", "write a function of x, or of x and y")
    return Formula(dims, latex(tree), instructions)


def _program(instructions: tuple[Instruction, ...], dims: int) -> Program:
    ops, numbers = zip(*instructions, strict=True)
    stack = np.empty((len(ops), len(Jet._fields)))
    return Program(np.array(ops, np.int64), np.array(numbers), dims, stack, np.zeros(1, np.int64))


def _postfix(node: Node, text: str) -> list[Instruction]:
    """A part without variables is worked out here, once, in floating point: 9^9^9 simply overflows."""
    instructions = list(_instructions(node, text))
    if node.mentions(*VARIABLES):
        return instructions
    value = evaluate(_program(tuple(instructions), 1), 0.0, 0.0).f if node.parts else instructions[0][1]
    if math.isnan(value):
        cure = "do not divide by zero, or take a root or logarithm of a negative number"
        raise mistake(text, node.at, "The value is undefined", cure)
    if math.isinf(value):
        raise mistake(text, node.at, "The value is too large", "keep numbers under 1e308")
    return [(Op.NUMBER, value)]


def _instructions(node: Node, text: str) -> Iterator[Instruction]:
    if node.kind == "number" or node.kind in _CONSTANTS:
        yield Op.NUMBER, _CONSTANTS.get(node.kind) or float(node.digits)
        return
    fixed = node.kind == "power" and not node.parts[1].mentions(*VARIABLES)
    op = Op.FIXED_POWER if fixed else Op[node.kind.upper()]
    for index, part in enumerate(node.parts):
        yield from _postfix(part, text)
        if index > 0:
            yield op, 0.0
    if len(node.parts) < 2:
        yield op, 0.0
