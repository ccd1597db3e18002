"""A float32 copy of the points for the screen, in panels of LANES rows.

Rows of a few columns are sorted in Z order (Morton order), so that a panel holds neighbours.
"""

import numpy as np
from numpy.typing import NDArray

from descent_lab.model import Floats
from descent_lab.solvers.kernels.compiled import TILE, compiled
from descent_lab.solvers.kernels.parallel import over_blocks
from descent_lab.solvers.kernels.simd import LANES, Singles
from descent_lab.solvers.points import Points, aligned
from descent_lab.solvers.scaling import SMALLEST_SPREAD

Order = NDArray[np.uint32]

_SAMPLE = 512
# With few columns and many rows, a panel of neighbours is small enough to rule out most centroids.
SORTED_COLUMNS = 4
_SORTED_ROWS = 2_000
_MOST_CELL_BITS = 18


@compiled()
def _z_order(tiles: Floats, count: int, low: Floats, density: Floats, spread: Order, order: Order) -> None:
    """Sort the rows by grid cell along a Z curve, by counting. `spread` spaces out a grid index's bits."""
    dims, last = len(low), len(spread) - 1.0
    cells = np.zeros(len(tiles) * TILE, np.uint32)
    for t in range(len(tiles)):
        own = cells[t * TILE :]
        for column in range(dims):
            for i in range(TILE):
                index = min(max((tiles[t, column, i] - low[column]) * density[column], 0.0), last)
                own[i] |= spread[np.uint32(index)] << column
    starts = np.zeros(len(spread) ** dims + 1, np.uint32)
    for row in range(count):
        starts[cells[row] + 1] += 1
    for cell in range(1, len(starts)):
        starts[cell] += starts[cell - 1]
    for row in range(count):
        order[starts[cells[row]]] = row
        starts[cells[row]] += 1


@compiled()
def _convert(
    tiles: Floats, order: Order, origin: Floats, scale: float, values: Singles, first: int, stop: int
) -> None:
    for panel in range(first, stop):
        start = panel * LANES
        for column in range(len(origin)):
            target, centre = values[panel, column], origin[column]
            if len(order):
                for i, row in enumerate(order[start : start + LANES]):
                    target[i] = (tiles[row // TILE, column, row % TILE] - centre) * scale
            else:
                source = tiles[start // TILE, column, start % TILE :]
                for i in range(LANES):
                    target[i] = (source[i] - centre) * scale


@compiled()
def _enclose(values: Singles, balls: Singles) -> None:
    """Each panel's centre, then its reach: its diameter, with room for float32's rounding."""
    dims = values.shape[1]
    for panel in range(len(values)):
        diagonal = length = 0.0
        for column in range(dims):
            low = high = values[panel, column, 0]
            for value in values[panel, column]:
                low, high = min(low, value), max(high, value)
            balls[panel, column] = (low + high) / 2
            diagonal += np.float64(high - low) ** 2
            length += np.float64(balls[panel, column]) ** 2
        balls[panel, dims] = np.sqrt(diagonal) * (1 + 1e-5) + np.sqrt(length) * 1e-6 + 1e-15


class Panels:
    """`values[p, j, i]` is column j of row `order[p * LANES + i]`, less `origin`, times `scale`.

    They lie within ±1. The last panel is padded with one of its own rows. Where the rows keep their
    own order, `order` and `balls` are empty.
    """

    def __init__(self, points: Points) -> None:
        count, dims, panels = points.count, points.dims, -(-points.count // LANES)
        size = min(count, _SAMPLE)
        sample = np.sort(points.rows(np.arange(size) * count // size), axis=0)
        # Errors grow with the distance from the origin, which outliers must therefore not drag away.
        self.origin = sample[size // 2].copy()
        self.scale = 1 / max(float((points.high - points.low).max()), SMALLEST_SPREAD)
        sort = dims <= SORTED_COLUMNS and count >= _SORTED_ROWS
        self.order = np.empty(panels * LANES if sort else 0, np.uint32)
        if sort:
            self._sort(points, sample[1], sample[-2])
        self.values = aligned((panels, dims, LANES), np.float32)
        self.balls = np.empty((panels if sort else 0, dims + 1), np.float32)
        over_blocks(lambda first, stop: self._fill(points, first, stop), panels, 8 * points.tiles.size)

    @property
    def nbytes(self) -> int:
        return self.values.nbytes + self.order.nbytes + self.balls.nbytes

    def _sort(self, points: Points, low: Floats, high: Floats) -> None:
        bits = min(points.count.bit_length(), _MOST_CELL_BITS) // points.dims
        indices = np.arange(2**bits, dtype=np.uint32)
        spread = np.zeros_like(indices)
        for bit in range(bits):
            spread |= (indices >> bit & 1) << bit * points.dims
        density = np.full(points.dims, len(spread) / max((high - low).max(), SMALLEST_SPREAD))
        _z_order(points.tiles, points.count, low, density, spread, self.order)
        self.order[points.count :] = self.order[points.count - 1]

    def _fill(self, points: Points, first: int, stop: int) -> None:
        _convert(points.tiles, self.order, self.origin, self.scale, self.values, first, stop)
        if len(self.balls):
            _enclose(self.values[first:stop], self.balls[first:stop])
