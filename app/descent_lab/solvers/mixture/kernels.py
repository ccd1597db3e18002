"""The E-step and the M-step's sums in one pass, a tile at a time.

A component's cost for a point is its squared whitened distance plus a penalty, and its responsibility is
proportional to exp(-sharpness * cost). `whiteners` is k-by-d-by-d and lower triangular, or k-by-d-by-1
for diagonal covariances. `means` and `origins` are k-by-d-by-2: each coordinate and its residue.
"""

import numpy as np
from numpy.typing import NDArray

from descent_lab.model import Floats, Ints, Labels
from descent_lab.solvers.kernels.compiled import TILE, compiled
from descent_lab.solvers.kernels.elementary import NEGLIGIBLE, exp, log
from descent_lab.solvers.kernels.parallel import claim

# Who gets a point: every component a share, the cheapest component, or the one in `labels`.
SOFT, HARD, GIVEN = range(3)
# Which moments to add up: none, those about the components themselves, or those in another frame.
NO_MOMENTS, OWN_FRAME, OTHER_FRAME = range(3)
# The columns of a block's `tallies`, for each component.
COUNT, ENTROPY = range(2)


@compiled(private=True)
def _scratch(rows: int) -> Floats:
    """Rows of TILE numbers that start on a cache line, so that no vector straddles two."""
    spare = np.empty(rows * TILE + 8)
    skip = (8 - np.int64(spare.ctypes.data) // 8 % 8) % 8
    return spare[skip : skip + rows * TILE].reshape((rows, TILE))


@compiled(private=True)
def _whitened_scratch(whiteners: Floats) -> Floats:
    """Room for a tile as each component sees it. Diagonal ones whiten too quickly to be worth keeping."""
    k, dims, width = whiteners.shape
    kept = k if width > 1 else 0
    return _scratch(kept * dims).reshape((kept, dims, TILE))


@compiled(borrows=True, private=True)
def _scaled(value: float, centre: float, residue: float, scale: float) -> float:
    """Compiled apart, so that no caller's licence to reassociate reaches the subtractions."""
    return (value - centre - residue) * scale


@compiled("contract", borrows=True, private=True)
def _whiten(tile: Floats, origin: Floats, whitener: Floats, offsets: Floats, whitened: Floats) -> None:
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
def _fill_costs(
    tile: Floats,
    means: Floats,
    whiteners: Floats,
    penalties: Floats,
    offsets: Floats,
    whitened: Floats,
    costs: Floats,
) -> None:
    for c in range(len(means)):
        penalty = penalties[c]
        if whiteners.shape[2] == 2:
            _fill_plane_costs(tile, means[c], whiteners[c], penalty, whitened[c], costs[c])
            continue
        for i in range(TILE):
            costs[c, i] = penalty
        if whiteners.shape[2] > 1:
            _whiten(tile, means[c], whiteners[c], offsets, whitened[c])
            for a in range(len(tile)):
                for i in range(TILE):
                    costs[c, i] += whitened[c, a, i] * whitened[c, a, i]
        else:
            for a in range(len(tile)):
                centre, residue, scale = means[c, a, 0], means[c, a, 1], whiteners[c, a, 0]
                for i in range(TILE):
                    z = _scaled(tile[a, i], centre, residue, scale)
                    costs[c, i] += z * z


@compiled("contract", borrows=True, private=True)
def _soften(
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


@compiled("contract", borrows=True, private=True)
def _invert_and_log(totals: Floats, live: int, logs: Floats) -> None:
    """The padding after the last point gets no weight."""
    for i in range(TILE):
        logs[i] = log(totals[i])
        totals[i] = 1 / totals[i] if i < live else 0.0


@compiled("contract", "reassoc", "nsz", borrows=True, private=True)
def _share_softly(log_odds: Floats, inverses: Floats, logs: Floats, shares: Floats, tallies: Floats) -> None:
    for c in range(len(shares)):
        count = entropy = 0.0
        for i in range(TILE):
            share = shares[c, i] * inverses[i]
            shares[c, i] = share
            count += share
            entropy += share * (logs[i] - log_odds[c, i])
        tallies[c, COUNT] += count
        tallies[c, ENTROPY] += entropy


@compiled("reassoc", "nsz", borrows=True, private=True)
def _sum(values: Floats, live: int) -> float:
    total = 0.0
    for i in range(live):
        total += values[i]
    return total


@compiled("contract", "reassoc", "nsz", borrows=True, private=True)
def _add_plane_moments(whitened: Floats, shares: Floats, sums: Floats) -> None:
    su = sv = suu = suv = svv = 0.0
    for i in range(TILE):
        u, v = whitened[0, i], whitened[1, i]
        wu, wv = shares[i] * u, shares[i] * v
        su, sv, suu, suv, svv = su + wu, sv + wv, suu + wu * u, suv + wu * v, svv + wv * v
    sums[0, 0] += suu
    sums[1, 0] += suv
    sums[1, 1] += svv
    sums[0, 2] += su
    sums[1, 2] += sv


@compiled("contract", "reassoc", "nsz", borrows=True, private=True)
def _add_full_moments(whitened: Floats, shares: Floats, weighted: Floats, sums: Floats) -> None:
    """Row a of `sums` gets the lower triangle of the second moments, and the first moment last."""
    for a in range(len(whitened)):
        first = square = 0.0
        for i in range(TILE):
            weighted[i] = shares[i] * whitened[a, i]
            first += weighted[i]
            square += weighted[i] * whitened[a, i]
        sums[a, -1] += first
        sums[a, a] += square
        for b in range(0, a - 3, 4):
            s0 = s1 = s2 = s3 = 0.0
            for i in range(TILE):
                s0 += weighted[i] * whitened[b, i]
                s1 += weighted[i] * whitened[b + 1, i]
                s2 += weighted[i] * whitened[b + 2, i]
                s3 += weighted[i] * whitened[b + 3, i]
            sums[a, b] += s0
            sums[a, b + 1] += s1
            sums[a, b + 2] += s2
            sums[a, b + 3] += s3
        for b in range(a - a % 4, a):
            s0 = 0.0
            for i in range(TILE):
                s0 += weighted[i] * whitened[b, i]
            sums[a, b] += s0


@compiled("contract", "reassoc", "nsz", borrows=True, private=True)
def _add_diagonal_moments(
    tile: Floats, origin: Floats, whitener: Floats, shares: Floats, sums: Floats
) -> None:
    for a in range(len(tile)):
        centre, residue, scale = origin[a, 0], origin[a, 1], whitener[a, 0]
        first = square = 0.0
        for i in range(TILE):
            z = _scaled(tile[a, i], centre, residue, scale)
            weighted = shares[i] * z
            first += weighted
            square += weighted * z
        sums[a, 0] += square
        sums[a, 1] += first


@compiled()
def sweep(
    tiles: Floats,
    count: int,
    edges: Ints,
    ticket: Ints,
    means: Floats,
    whiteners: Floats,
    penalties: Floats,
    sharpness: float,
    sharing: int,
    moments: int,
    origins: Floats,
    frames: Floats,
    labels: Labels,
    kept_shares: Floats,
    totals: Floats,
    tallies: Floats,
    sizes: Ints,
    sums: Floats,
) -> None:
    """Block b is the tiles from `edges[b]` to `edges[b + 1]`, and adds to slot b of the last four.

    `totals` gets the winners' costs and the logs of the total odds. Unless it is empty, `kept_shares`
    gets each tile's responsibilities.
    """
    k, dims = means.shape[:2]
    full = whiteners.shape[2] > 1
    offsets, costs, own_shares, rows = _scratch(dims), _scratch(k), _scratch(k), _scratch(5)
    whitened = _whitened_scratch(whiteners)
    lowest, odds, logs, weighted, winners = rows[0], rows[1], rows[2], rows[3], rows[4]
    for _ in range(len(totals)):
        block = claim(ticket)
        if block >= len(totals):
            return
        tally = tallies[block]
        for t in range(edges[block], edges[block + 1]):
            tile, live = tiles[t], min(TILE, count - t * TILE)
            shares = kept_shares[t] if len(kept_shares) else own_shares
            _fill_costs(tile, means, whiteners, penalties, offsets, whitened, costs)
            _soften(costs, sharpness, lowest, winners, odds, shares)
            _invert_and_log(odds, live, logs)
            totals[block, 0] += _sum(lowest, live)
            totals[block, 1] += _sum(logs, live)
            own = labels[t * TILE :]
            if sharing != GIVEN:
                for i in range(live):
                    own[i] = np.int32(winners[i])
            if sharing == SOFT:
                _share_softly(costs, odds, logs, shares, tally)
            else:
                shares.fill(0.0)
                for i in range(live):
                    shares[own[i], i] = 1.0
                    tally[own[i], COUNT] += 1
            if moments == NO_MOMENTS:
                continue
            for i in range(live):
                sizes[block, np.uint16(own[i])] += 1
            for c in range(k):
                if not full:
                    _add_diagonal_moments(tile, origins[c], frames[c], shares[c], sums[block, c])
                    continue
                if moments == OTHER_FRAME:
                    _whiten(tile, origins[c], frames[c], offsets, whitened[c])
                if dims == 2:
                    _add_plane_moments(whitened[c], shares[c], sums[block, c])
                else:
                    _add_full_moments(whitened[c], shares[c], weighted, sums[block, c])


@compiled("contract")
def paint(
    tiles: Floats,
    means: Floats,
    whiteners: Floats,
    penalties: Floats,
    sharpness: float,
    colours: Floats,
    painted: NDArray[np.uint8],
) -> None:
    """`painted[t, i]` gets the components' k-by-3 colours, mixed by that point's responsibilities."""
    k, dims = means.shape[:2]
    offsets, costs, shares, rows = _scratch(dims), _scratch(k), _scratch(k), _scratch(4)
    whitened = _whitened_scratch(whiteners)
    lowest, winners, odds, mixed = rows[0], rows[1], rows[2], rows[3]
    for t in range(len(tiles)):
        _fill_costs(tiles[t], means, whiteners, penalties, offsets, whitened, costs)
        _soften(costs, sharpness, lowest, winners, odds, shares)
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
