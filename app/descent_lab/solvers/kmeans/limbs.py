"""One pass over the points for totals.py: the sum of their squares, and the grids of their limbs."""

import math

import numpy as np

from descent_lab.model import Floats, Ints
from descent_lab.solvers.kernels.compiled import TILE, compiled
from descent_lab.solvers.kernels.double_double import two_product, two_sum
from descent_lab.solvers.kernels.parallel import over_blocks
from descent_lab.solvers.points import Cells, Points

LIMBS = 3  # cut at once from a tile; enough for most data
_SURVEY_BLOCK = 64  # tiles


@compiled(borrows=True)
def _survey(
    tiles: Floats, weights: Floats, count: int, first: int, squares: Floats, smallest: Floats
) -> None:
    """Add one block's weighted squares to `squares`, and find each column's smallest magnitude but 0."""
    high, low = squares[0], squares[1]
    for t in range(first, min(first + _SURVEY_BLOCK, len(tiles))):
        for column in range(tiles.shape[1]):
            values = tiles[t, column]
            for i in range(min(TILE, count - t * TILE)):
                square, lost = two_product(values[i], values[i])
                if len(weights):
                    square, more = two_product(square, weights[t, i])
                    lost = lost * weights[t, i] + more
                high[i], carry = two_sum(high[i], square)
                low[i] += carry + lost
            least = smallest[column]
            smaller = 0
            for i in range(TILE):
                smaller += (abs(values[i]) < least) & (values[i] != 0)
            for i in range(TILE if smaller else 0):
                if 0 < abs(values[i]) < smallest[column]:
                    smallest[column] = abs(values[i])


@compiled(borrows=True)
def _survey_rows(rows: Cells, weights: Floats, first: int, squares: Floats, smallest: Floats) -> None:
    """`_survey` for row-major float32 cells, whose squares are exact in float64."""
    high, low = squares[0], squares[1]
    for row in range(first * TILE, min((first + _SURVEY_BLOCK) * TILE, len(rows))):
        weight = weights[row // TILE, row % TILE] if len(weights) else 1.0
        for column in range(len(smallest)):
            value = abs(np.float64(rows[row, column]))
            square, lost = two_product(value * value, weight)
            high[column], carry = two_sum(high[column], square)
            low[column] += carry + lost
            smallest[column] = value if (value > 0) & (value < smallest[column]) else smallest[column]


def surveyed(points: Points) -> tuple[tuple[float, float], Ints, Floats]:
    """Σ w‖x‖² as a double-double, and the depths and rounders of `totals.Changes`."""
    blocks = -(-points.tile_count // _SURVEY_BLOCK)
    largest = np.maximum(-points.low, points.high)
    squares, smallest = (
        np.zeros((blocks, 2, points.cells.shape[-1])),
        np.repeat(largest[None], blocks, axis=0),
    )

    def survey(first: int, stop: int) -> None:
        for block in range(first, stop):
            start = block * _SURVEY_BLOCK
            if points.row_major:
                _survey_rows(points.cells, points.weight_tiles, start, squares[block], smallest[block])
            else:
                _survey(
                    points.cells, points.weight_tiles, points.count, start, squares[block], smallest[block]
                )

    over_blocks(survey, blocks, 8 * points.count * points.dims)
    parts = squares[squares != 0].tolist()
    rounded = math.fsum(parts)
    return (rounded, math.fsum([*parts, -rounded])), *_grids(points, smallest.min(axis=0), largest)


def _grids(points: Points, smallest: Floats, largest: Floats) -> tuple[Ints, Floats]:
    """Limbs that span every bit of each weighted column, and leave room to add up all the rows."""
    digits, at_once = (24, 1) if points.row_major else (53, LIMBS)
    top, bottom, terms = np.frexp(largest)[1], np.frexp(smallest)[1] - digits, points.count
    if (weights := points.weights) is not None:
        whole = (weights == np.rint(weights)).all()
        top = np.append(top, 0) + np.frexp(weights.max())[1]
        bottom = np.append(bottom, 0) + (0 if whole else np.frexp(weights[weights > 0].min())[1] - 53)
        terms *= 2  # a product and its rounding error
    width = min(50, 52 - terms.bit_length())
    depths = at_once * -((bottom - top).astype(np.int64) // (width * at_once))
    with np.errstate(under="ignore"):
        return depths, np.ldexp(1.5, 52 + top - width * np.arange(1, 1 + depths.max())[:, None])
