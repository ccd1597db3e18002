"""The function that is minimised, as the kernels take it: a formula, or a loss over rows of data."""

from typing import NamedTuple

import numpy as np

from descent_lab.model import Floats, Ints
from descent_lab.solvers.descent.jets import Jet
from descent_lab.solvers.descent.losses import Loss, mean_loss
from descent_lab.solvers.descent.postfix import run_postfix
from descent_lab.solvers.kernels.compiled import compiled


class Code(NamedTuple):
    """A formula in postfix order, followed by its divisors, whose zeros may be poles."""

    ops: Ints
    numbers: Floats
    # Where the formula ends, and then each divisor.
    ends: Ints
    # Scratch space, so each thread needs a Code of its own.
    stack: Floats


class Data(NamedTuple):
    """Rows of x, y and a weight."""

    loss: int
    # All the rows, or a few that give the same loss.
    rows: Floats
    # All the rows, in the order in which mini-batches take them.
    shuffled: Floats
    # Whether a threshold on x separates the classes, so that the loss has no minimum.
    separable: bool


class Objective(NamedTuple):
    code: Code
    data: Data
    dims: int
    # One number: the operations and rows evaluated so far, by which long jobs keep to a budget.
    work: Ints


def formula_objective(code: Code, dims: int) -> Objective:
    rows = np.empty((0, 3))
    return Objective(code, Data(Loss.NONE.value, rows, rows, False), dims, np.zeros(1, np.int64))


def data_objective(data: Data) -> Objective:
    none = np.empty(0, np.int64)
    return Objective(Code(none, np.empty(0), none, np.empty((0, 0))), data, 2, np.zeros(1, np.int64))


@compiled(borrows=True)
def evaluate(objective: Objective, x: float, y: float) -> Jet:
    """f is NaN outside the domain, and infinite where it overflows.

    A function of one variable reports hyy = hxx, so that code for two variables serves it unchanged.
    """
    code, data = objective.code, objective.data
    if data.loss != Loss.NONE:
        objective.work[0] += len(data.rows)
        return mean_loss(data.loss, data.rows, x, y)
    objective.work[0] += code.ends[0]
    jet = run_postfix(code.ops[: code.ends[0]], code.numbers, code.stack, x, y)
    f, gx, gy, hxx, hxy, hyy, f_noise, gx_noise, gy_noise = jet
    return Jet(f, gx, gy, hxx, hxy, hxx if objective.dims == 1 else hyy, f_noise, gx_noise, gy_noise)


@compiled()
def batch_rows(count: int, size: int, updates: int) -> tuple[int, int]:
    """The range of shuffled rows for the next update. The last batch of an epoch may be shorter."""
    first = updates % -(-count // size) * size
    return first, min(first + size, count)


@compiled(inline=True, borrows=True, private=True)
def mini_batch(objective: Objective, size: int, updates: int) -> Objective:
    data = objective.data
    first, last = batch_rows(len(data.shuffled), size, updates)
    batch = Data(data.loss, data.shuffled[first:last], data.shuffled, data.separable)
    return Objective(objective.code, batch, objective.dims, objective.work)
