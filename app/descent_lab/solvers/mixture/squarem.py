"""SQUAREM, the squared extrapolation of EM (Varadhan and Roland, 2008), with their step length S3.

A cycle takes two EM iterations, leaps along the parabola through them, and keeps the leap if J falls.
"""

import math

from descent_lab.model import Floats
from descent_lab.solvers.kernels.compiled import compiled
from descent_lab.solvers.mixture.e_step import SOFT, Pass, add_up_blocks, finish_pass
from descent_lab.solvers.mixture.m_step import Constraints, constrain, maximise
from descent_lab.solvers.mixture.packed import Shape, derive, views

# The rows of a cycle's `path`, each a packed mixture. Passes are made at the first three.
START, FIRST, LEAP, SECOND = range(4)
# The entries of `record`: J at the last mixture that was kept, how far a plain iteration lowered it, the
# longest step to try, whether a covariance may be at the floor, and the least of the components' counts.
OBJECTIVE, GAIN, LONGEST_STEP, FLOORED, LEAST_COUNT = range(5)

_SHORTEST_STEP = 1.2


@compiled(borrows=True, private=True)
def _copy(source: Floats, target: Floats) -> None:
    for i in range(len(source)):
        target[i] = source[i]


@compiled(private=True)
def _step_length(path: Floats, shape: Shape) -> float:
    """‖first difference‖ / ‖second difference‖, measured in each component's own standard deviations."""
    k, dims, width = shape
    start, first, second = views(path[START], shape), views(path[FIRST], shape), views(path[SECOND], shape)
    moved = bent = 0.0
    for c in range(k):
        weight = first.weights[c]
        moved += (weight - start.weights[c]) ** 2 / weight
        bent += (second.weights[c] - 2 * weight + start.weights[c]) ** 2 / weight
        for a in range(dims):
            scale = math.sqrt(weight) / first.factors[c, a, min(a, width - 1)]
            step = first.origins[c, a, 0] - start.origins[c, a, 0]
            moved += (scale * step) ** 2
            bent += (scale * (second.origins[c, a, 0] - first.origins[c, a, 0] - step)) ** 2
            for b in range(width):
                step = first.factors[c, a, b] - start.factors[c, a, b]
                moved += (scale * step) ** 2
                bent += (scale * (second.factors[c, a, b] - first.factors[c, a, b] - step)) ** 2
    return math.sqrt(moved / bent)


@compiled(private=True)
def _extrapolate(path: Floats, shape: Shape, length: float) -> bool:
    """Fill in the leap, and say whether its weights and widths are still positive."""
    k, dims, width = shape
    for i in range(k + k * dims * (2 + width)):
        step = path[FIRST, i] - path[START, i]
        path[LEAP, i] = path[START, i] + length * (
            2 * step + length * (path[SECOND, i] - path[FIRST, i] - step)
        )
    leap, total, positive = views(path[LEAP], shape), 0.0, True
    for c in range(k):
        total += leap.weights[c]
        positive &= leap.weights[c] > 0
        for a in range(dims):
            positive &= leap.factors[c, a, min(a, width - 1)] > 0
    for c in range(k):
        leap.weights[c] /= total
    return positive


@compiled()
def iterate(
    job: Pass, rules: Constraints, path: Floats, record: Floats, stage: int, passes: int, tolerance: float
) -> tuple[int, int]:
    """Carry on from the pass at `path[stage]` that `job` holds, making at most so many more passes.

    Returns the stage whose pass is due next, and the passes used. When the gain falls to the tolerance,
    it stops at START.
    """
    shape = job.moments.shape[1], job.moments.shape[2], job.moments.shape[3] - 1
    used = 0
    while True:
        used += 1
        soft_cost, hard_cost = finish_pass(job, path[stage])
        J = (soft_cost if job.sharing == SOFT else hard_cost) / job.total_weight
        if stage == LEAP and not record[OBJECTIVE] >= J:
            record[LONGEST_STEP] = max(2.0, record[LONGEST_STEP] / 8)
            _copy(path[SECOND], path[START])
            stage = START
        elif not math.isfinite(J):
            record[OBJECTIVE], record[GAIN] = math.inf, 0.0
            return START, used
        else:
            if stage == FIRST:
                record[GAIN] = record[OBJECTIVE] - J
            record[OBJECTIVE], record[LEAST_COUNT] = J, math.inf
            for count in job.counts[0]:
                record[LEAST_COUNT] = min(record[LEAST_COUNT], count)
            ahead = FIRST if stage == START else SECOND if stage == FIRST else START
            _copy(path[stage], path[ahead])
            maximise(path[stage], job.counts[0], job.moments[0], rules, path[ahead])
            record[FLOORED] = constrain(path[ahead], shape, rules)
            stage = ahead
            if stage == SECOND:
                stage = START
                if job.sharing == SOFT and record[GAIN] > tolerance:
                    length = min(_step_length(path, shape), record[LONGEST_STEP])
                    while length > _SHORTEST_STEP and not _extrapolate(path, shape, length):
                        length = (length + 1) / 2
                    if length > _SHORTEST_STEP:
                        record[LONGEST_STEP] = 4 * length
                        constrain(path[LEAP], shape, rules)
                        stage = LEAP
                if stage == START:
                    _copy(path[SECOND], path[START])
            derive(path[stage], shape)
        if used > passes or (stage == START and (record[GAIN] <= tolerance or used > passes - 2)):
            return stage, used
        add_up_blocks(job, path[stage], path[stage])
