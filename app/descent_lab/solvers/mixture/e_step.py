"""EM's E-step and the sufficient statistics for its M-step, in one pass over the points."""

import math
from typing import NamedTuple

import numpy as np

from descent_lab.model import Floats, Ints, Labels
from descent_lab.solvers.kernels.compiled import TILE, compiled
from descent_lab.solvers.kernels.elementary import log
from descent_lab.solvers.kernels.parallel import claim
from descent_lab.solvers.mixture.densities import (
    fill_costs,
    scaled,
    scratch,
    soften,
    whiten,
    whitened_scratch,
)
from descent_lab.solvers.mixture.packed import views

# Who gets a point: every component a share, the cheapest component, or the one in `labels`.
SOFT, HARD, GIVEN = range(3)
# Which moments to add up: none, those about the components themselves, or those in another frame.
NO_MOMENTS, OWN_FRAME, OTHER_FRAME = range(3)


class Pass(NamedTuple):
    """What a pass reads and writes. Block b is the tiles from `edges[b]` to `edges[b + 1]`."""

    tiles: Floats
    weights: Floats
    rows: int
    total_weight: float
    edges: Ints
    sharing: int
    wanted: int
    # The next block that no thread has claimed.
    ticket: Ints
    labels: Labels
    # Unless it is empty, this gets each tile's responsibilities.
    shares: Floats
    # The rest have a slot for each block. `totals` has the winners' costs and the logs of the total odds.
    totals: Floats
    counts: Floats
    entropies: Floats
    sizes: Ints
    # Row a of a component has the lower triangle of its second moments, and its first moment last.
    moments: Floats


@compiled("contract", borrows=True, private=True)
def _invert_and_log(totals: Floats, live: int, logs: Floats) -> None:
    """The padding after the last point gets no weight."""
    for i in range(TILE):
        logs[i] = log(totals[i])
        totals[i] = 1 / totals[i] if i < live else 0.0


@compiled("contract", "reassoc", "nsz", borrows=True, private=True)
def _share_softly(
    log_odds: Floats, inverses: Floats, logs: Floats, shares: Floats, counts: Floats, entropies: Floats
) -> None:
    for c in range(len(shares)):
        count = entropy = 0.0
        for i in range(TILE):
            share = shares[c, i] * inverses[i]
            shares[c, i] = share
            count += share
            entropy += share * (logs[i] - log_odds[c, i])
        counts[c] += count
        entropies[c] += entropy


@compiled("reassoc", "nsz", borrows=True, private=True)
def _sum(values: Floats, live: int) -> float:
    total = 0.0
    for i in range(live):
        total += values[i]
    return total


@compiled("contract", "reassoc", "nsz", borrows=True, private=True)
def _weighted_sum(values: Floats, weights: Floats) -> float:
    total = 0.0
    for i in range(TILE):
        total += weights[i] * values[i]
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
            z = scaled(tile[a, i], centre, residue, scale)
            weighted = shares[i] * z
            first += weighted
            square += weighted * z
        sums[a, 0] += square
        sums[a, 1] += first


@compiled()
def add_up_blocks(job: Pass, mixture: Floats, frame: Floats) -> None:
    """Fill the slots of the blocks that this thread claims. Both mixtures are packed."""
    tiles, weights, count, _, edges, sharing, wanted, ticket, labels, kept = job[:10]
    totals, counts, entropies, sizes, moments = job[10:]
    k, dims, width = shape = moments.shape[1], moments.shape[2], moments.shape[3] - 1
    fit, seen = views(mixture, shape), views(frame, shape)
    offsets, costs, own_shares, rows = scratch(dims), scratch(k), scratch(k), scratch(5)
    whitened = whitened_scratch(fit.whiteners)
    lowest, odds, logs, weighted, winners = rows[0], rows[1], rows[2], rows[3], rows[4]
    for _ in range(len(totals)):
        block = claim(ticket)
        if block >= len(totals):
            return
        totals[block, 0] = totals[block, 1] = 0.0
        for c in range(k):
            counts[block, c] = entropies[block, c] = sizes[block, c] = 0
            moments[block, c].fill(0.0)
        for t in range(edges[block], edges[block + 1]):
            tile, live = tiles[t], min(TILE, count - t * TILE)
            shares = kept[t] if len(kept) else own_shares
            fill_costs(tile, fit.origins, fit.whiteners, fit.penalties, offsets, whitened, costs)
            soften(costs, fit.sharpness, lowest, winners, odds, shares)
            _invert_and_log(odds, live, logs)
            if len(weights):
                totals[block, 0] += _weighted_sum(lowest, weights[t])
                totals[block, 1] += _weighted_sum(logs, weights[t])
                for i in range(TILE):
                    odds[i] *= weights[t, i]
            else:
                totals[block, 0] += _sum(lowest, live)
                totals[block, 1] += _sum(logs, live)
            own = labels[t * TILE :]
            if sharing != GIVEN:
                for i in range(live):
                    own[i] = np.int32(winners[i])
            if sharing == SOFT:
                _share_softly(costs, odds, logs, shares, counts[block], entropies[block])
            else:
                shares.fill(0.0)
                for i in range(live):
                    shares[own[i], i] = weight = weights[t, i] if len(weights) else 1.0
                    counts[block, own[i]] += weight
            if wanted == NO_MOMENTS:
                continue
            for i in range(live):
                sizes[block, np.uint16(own[i])] += 1
            for c in range(k):
                sums = moments[block, c]
                if width == 1:
                    _add_diagonal_moments(tile, seen.origins[c], seen.whiteners[c], shares[c], sums)
                    continue
                if wanted == OTHER_FRAME:
                    whiten(tile, seen.origins[c], seen.whiteners[c], offsets, whitened[c])
                if dims == 2:
                    _add_plane_moments(whitened[c], shares[c], sums)
                else:
                    _add_full_moments(whitened[c], shares[c], weighted, sums)


@compiled(borrows=True)
def finish_pass(job: Pass, mixture: Floats) -> tuple[float, float]:
    """Add the blocks into slot 0, and turn its moments into covariances and means.

    Returns minus the log-likelihood, and the same if each point had only its likeliest component.
    Both are infinite after an overflow.
    """
    totals, counts, entropies, sizes, moments = job[10:]
    blocks, k, dims, width = moments.shape[0], moments.shape[1], moments.shape[2], moments.shape[3] - 1
    job.ticket[0] = 0
    for block in range(1, blocks):
        totals[0, 0] += totals[block, 0]
        totals[0, 1] += totals[block, 1]
        for c in range(k):
            counts[0, c] += counts[block, c]
            entropies[0, c] += entropies[block, c]
            sizes[0, c] += sizes[block, c]
            for a in range(dims):
                for b in range(width + 1):
                    moments[0, c, a, b] += moments[block, c, a, b]
    hard_cost = job.total_weight * mixture[-2] + mixture[-1] * totals[0, 0]
    finite = math.isfinite(2 * hard_cost)
    for c in range(k):
        own, count = moments[0, c], counts[0, c] or 1.0
        for a in range(dims):
            own[a, width] /= count
            last = min(a, width - 1)
            for b in range(last + 1):
                own[a, b] = own[a, b] / count - own[a, width] * own[a - last + b, width]
                own[a - last + b, last] = own[a, b]
            finite &= math.isfinite(own[a, last])
    return (hard_cost - totals[0, 1], hard_cost) if finite else (math.inf, math.inf)
