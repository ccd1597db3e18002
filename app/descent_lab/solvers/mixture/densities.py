"""Each component's weighted density on a tile of points, and the softmax that makes them responsibilities.

A component's cost for a point is its squared whitened distance plus a penalty, and its responsibility is
proportional to exp(-sharpness * cost). The arguments are the fields of `packed.Unpacked`.
"""

import numpy as np
from numpy.typing import NDArray

from descent_lab.model import Floats
from descent_lab.solvers.kernels.compiled import TILE, compiled
from descent_lab.solvers.kernels.elementary import NEGLIGIBLE, exp


@compiled(private=True)
def scratch(rows: int) -> Floats:
    """Rows of TILE numbers that start on a cache line, so that no vector straddles two."""
    spare = np.empty(rows * TILE + 8)
    skip = (8 - np.int64(spare.ctypes.data) // 8 % 8) % 8
    return spare[skip : skip + rows * TILE].reshape((rows, TILE))


@compiled(private=True)
def whitened_scratch(whiteners: Floats) -> Floats:
    """Room for a tile as each component sees it. Diagonal ones whiten too quickly to be worth keeping."""
    k, dims, width = whiteners.shape
    kept = k if width > 1 else 0
    return scratch(kept * dims).reshape((kept, dims, TILE))


@compiled(borrows=True, private=True)
def scaled(value: float, centre: float, residue: float, scale: float) -> float:
    """Compiled apart, so that no caller's licence to reassociate reaches the subtractions."""
    return (value - centre - residue) * scale


@compiled("contract", borrows=True, private=True)
def whiten(tile: Floats, origin: Floats, whitener: Floats, offsets: Floats, whitened: Floats) -> None:
    for a in range(len(tile)):
        centre, residue, own = origin[a, 0], origin[a, 1], whitener[a, a]
        for i in range(TILE):
            offset = tile[a, i] - centre - residue
            offsets[a, i] = offset
            whitened[a, i] = own * offset
        # Four columns at a time, to save loads and stores.
        for b in range(0, a - 3, 4):
            w0, w1, w2, w3 = whitener[a, b], whitener[a, b + 1], whitener[a, b + 2], whitener[a, b + 3]
            for i in range(TILE):
                near = whitened[a, i] + w0 * offsets[b, i] + w1 * offsets[b + 1, i]
                whitened[a, i] = near + w2 * offsets[b + 2, i] + w3 * offsets[b + 3, i]
        for b in range(a - a % 4, a):
            w0 = whitener[a, b]
            for i in range(TILE):
                whitened[a, i] += w0 * offsets[b, i]


@compiled("contract", borrows=True, private=True)
def _fill_plane_costs(
    tile: Floats, origin: Floats, whitener: Floats, penalty: float, whitened: Floats, costs: Floats
) -> None:
    """Two columns, the commonest case, stay in registers throughout."""
    x0, x1, y0, y1 = origin[0, 0], origin[0, 1], origin[1, 0], origin[1, 1]
    xx, yx, yy = whitener[0, 0], whitener[1, 0], whitener[1, 1]
    for i in range(TILE):
        x, y = tile[0, i] - x0 - x1, tile[1, i] - y0 - y1
        u, v = xx * x, yx * x + yy * y
        whitened[0, i], whitened[1, i], costs[i] = u, v, penalty + u * u + v * v


@compiled("contract", borrows=True, private=True)
def fill_costs(
    tile: Floats,
    origins: Floats,
    whiteners: Floats,
    penalties: Floats,
    offsets: Floats,
    whitened: Floats,
    costs: Floats,
) -> None:
    for c in range(len(origins)):
        penalty = penalties[c]
        if whiteners.shape[2] == 2:
            _fill_plane_costs(tile, origins[c], whiteners[c], penalty, whitened[c], costs[c])
            continue
        for i in range(TILE):
            costs[c, i] = penalty
        if whiteners.shape[2] > 1:
            whiten(tile, origins[c], whiteners[c], offsets, whitened[c])
            for a in range(len(tile)):
                for i in range(TILE):
                    costs[c, i] += whitened[c, a, i] * whitened[c, a, i]
        else:
            for a in range(len(tile)):
                centre, residue, scale = origins[c, a, 0], origins[c, a, 1], whiteners[c, a, 0]
                for i in range(TILE):
                    z = scaled(tile[a, i], centre, residue, scale)
                    costs[c, i] += z * z


@compiled("contract", borrows=True, private=True)
def soften(
    costs: Floats, sharpness: float, lowest: Floats, winners: Floats, totals: Floats, odds: Floats
) -> None:
    """Turn `costs` into log odds against each point's winner; fill in the odds and their totals."""
    for i in range(TILE):
        lowest[i], winners[i], totals[i] = np.inf, 0.0, 0.0
    for c in range(len(costs)):
        for i in range(TILE):
            cost, least, winner = costs[c, i], lowest[i], winners[i]
            winners[i] = float(c) if cost < least else winner
            lowest[i] = min(least, cost)
    for c in range(len(costs)):
        for i in range(TILE):
            log_odds = max((lowest[i] - costs[c, i]) * sharpness, NEGLIGIBLE)
            costs[c, i] = log_odds
            odds[c, i] = own = exp(log_odds)
            totals[i] += own


@compiled("contract")
def paint(
    tiles: Floats,
    origins: Floats,
    whiteners: Floats,
    penalties: Floats,
    sharpness: float,
    colours: Floats,
    painted: NDArray[np.uint8],
) -> None:
    """`painted[t, i]` gets the components' k-by-3 colours, mixed by that point's responsibilities."""
    k, dims = origins.shape[:2]
    offsets, costs, shares, rows = scratch(dims), scratch(k), scratch(k), scratch(4)
    whitened = whitened_scratch(whiteners)
    lowest, winners, odds, mixed = rows[0], rows[1], rows[2], rows[3]
    for t in range(len(tiles)):
        fill_costs(tiles[t], origins, whiteners, penalties, offsets, whitened, costs)
        soften(costs, sharpness, lowest, winners, odds, shares)
        for channel in range(3):
            mixed.fill(0.0)
            for c in range(k):
                level = colours[c, channel]
                for i in range(TILE):
                    mixed[i] += level * shares[c, i]
            for i in range(TILE):
                mixed[i] = mixed[i] / odds[i] + 0.5
            for i in range(TILE):
                painted[t, i, channel] = np.int32(mixed[i])
