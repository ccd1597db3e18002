"""Hartigan's rule, applied only where something has changed.

A point moves if that lowers the inertia once both means have followed it. Every partition that is stable
under this rule is a fixed point of assign and update, but not the other way round.
"""

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from descent_lab.solvers.kernels.simd import (
    LANES,
    Lanes,
    Singles,
    if_less,
    less,
    load,
    multiply_add,
    splat,
    store,
)
from descent_lab.solvers.kmeans.search.partition import (
    FIRST,
    NO,
    NONE,
    YES,
    Partition,
    inner,
    move,
    newest_fill,
    publish,
    touch,
)

# Squared ratios. The anchor may lie this far outside its cluster, and float32 blurs a spot this much.
_STRAY = 1e4
_BLUR = 1e-11


@inner(inline=True)
def _distances(panels: Singles, panel: int, targets: Singles, target: int) -> Lanes:
    """Squared, from each lane of a panel to one row of `targets`."""
    dims, total = panels.shape[1], splat(0)
    for column in range(dims):
        values = load(panels, (panel * dims + column) * LANES)
        offset = multiply_add(splat(targets[target, column]), splat(-1), values)
        total = multiply_add(offset, offset, total)
    return total


@inner(inline=True)
def _aim(p: Partition, row: int, label: int, other: int, weight: float) -> None:
    """Put another cluster's mean, as seen from this cluster's anchor, in a row of `relative`."""
    dims = p.rows.shape[1]
    for column in range(dims):
        p.relative[row, column] = p.means[other, column] - p.anchors[label, column]
    p.relative[row, dims] = weight


@inner(inline=True)
def _enqueue(p: Partition, label: int) -> None:
    ledger = p.ledger[0]
    if not p.clusters[label].queued:
        p.clusters[label].queued = True
        p.queue[ledger.tail & (len(p.queue) - 1)] = label
        ledger.tail += 1


@inner(inline=True)
def announce(p: Partition, label: int) -> None:
    """Have a changed cluster, and then its neighbours, looked at again."""
    cluster, ledger = p.clusters[label], p.ledger[0]
    ledger.clock += 1
    cluster.changed, cluster.unheard = ledger.clock, 0.0
    _enqueue(p, label)


@inner("reassoc", "nnan", "nsz")
def _spread(p: Partition, label: int) -> tuple[float, float]:
    """The sum and the largest of the squared distances of a cluster's points."""
    _aim(p, FIRST, label, label, 1.0)
    panel, fill = p.clusters[label].panel, newest_fill(p.clusters[label].size)
    total, largest = 0.0, np.float32(0)
    while panel != NONE:
        store(p.lanes, 0, _distances(p.offsets, panel, p.relative, FIRST))
        part = np.float32(0)
        for lane in range(LANES):
            value = p.lanes[lane] if lane < fill else np.float32(0)
            part += value
            largest = value if value > largest else largest
        total += float(part)
        panel, fill = p.older_panel[panel], LANES
    return total, float(largest)


@inner("reassoc")
def _survey(p: Partition, label: int) -> None:
    """Bring a cluster's inertia, reach, spot and anchor up to date."""
    cluster, dims = p.clusters[label], p.rows.shape[1]
    touch(p, label)
    publish(p, label)
    norm = stray = 0.0
    for column in range(dims):
        norm += p.means[label, column] ** 2
        stray += (p.means[label, column] - p.anchors[label, column]) ** 2
    cluster.inertia, radius = _spread(p, label)
    if stray > _STRAY * radius:
        _anchor_at_mean(p, label)
        cluster.inertia, radius = _spread(p, label)
    size = cluster.size
    p.reaches[label] = p.ledger[0].sight * radius * size / (size - 1) + _BLUR * norm if size > 1 else 0
    p.ledger[0].work += 50 + dims + (size // 64 + 1) * (12 + dims)


@inner()
def far_point(p: Partition, label: int, share: float) -> int:
    """The point at this share of a cluster's inertia: a uniform share draws by squared distance."""
    cluster = p.clusters[label]
    _aim(p, FIRST, label, label, 1.0)
    panel, fill, rest = cluster.panel, newest_fill(cluster.size), share * cluster.inertia
    while panel != NONE:
        store(p.lanes, 0, _distances(p.offsets, panel, p.relative, FIRST))
        for lane in range(fill):
            rest -= p.lanes[lane]
            if rest < 0:
                return int(p.members[panel * LANES + lane])
        panel, fill = p.older_panel[panel], LANES
    return int(p.members[cluster.panel * LANES])


@inner()
def _anchor_at_mean(p: Partition, label: int) -> None:
    panel, fill = p.clusters[label].panel, newest_fill(p.clusters[label].size)
    while panel != NONE:
        for column in range(p.rows.shape[1]):
            p.anchors[label, column] = anchor = p.means[label, column]
            for lane in range(fill):
                p.offsets[panel, column, lane] = p.rows[p.members[panel * LANES + lane], column] - anchor
        panel, fill = p.older_panel[panel], LANES


@inner()
def _find_rivals(p: Partition, label: int, reach: float, since: int, alert: bool) -> int:
    """List the clusters within reach that changed after `since`. `alert` queues those that reach this one."""
    dims, count = p.rows.shape[1], 0
    for column in range(dims):
        p.relative[0, column] = p.means[label, column]
    for panel in range(len(p.spots)):
        gaps = _distances(p.spots, panel, p.relative, FIRST)
        near = less(gaps, splat(reach))
        while near:
            other = panel * LANES + trailing_zeros(near)
            near &= near - 1
            p.rivals[count] = other
            count += (other != label) & (p.clusters[other].changed > since)
        reaching = less(gaps, load(p.reaches, panel * LANES)) if alert else 0
        while reaching:
            other = panel * LANES + trailing_zeros(reaching)
            reaching &= reaching - 1
            if other != label:
                _enqueue(p, other)
    p.ledger[0].work += 60 + (len(p.clusters) // 64 + 1) * (12 + 1.2 * dims)
    return count


@inner(inline=True)
def _face(p: Partition, label: int, rivals: int) -> None:
    """Prepare `_best_rival`. The row after the rivals' is the cluster's own."""
    size, dims = p.clusters[label].size, p.rows.shape[1]
    for row in range(rivals):
        other = p.clusters[p.rivals[row]].size
        _aim(p, row, label, p.rivals[row], other / (other + 1))
    _aim(p, rivals, label, label, size / max(size - 1, 1))
    p.ledger[0].work += (rivals + 1) * (6 + 0.2 * dims + (size // 64 + 1) * (4 + 0.9 * dims))


@inner(inline=True)
def _cost(p: Partition, panel: int, row: int) -> Lanes:
    weight = p.relative[row, p.rows.shape[1]]
    return multiply_add(_distances(p.offsets, panel, p.relative, row), splat(weight), splat(-0.0))


@inner(inline=True)
def _best_rival(p: Partition, panel: int, rivals: int) -> Lanes:
    """What joining the cheapest rival costs each point. Its place in `rivals` goes into `lanes`."""
    best, choice = splat(np.inf), splat(0)
    for row in range(rivals):
        cost = _cost(p, panel, row)
        best, choice = if_less(cost, best, cost, best), if_less(cost, best, splat(row), choice)
    store(p.lanes, 0, choice)
    return best


@inner()
def _shed(p: Partition, label: int, rivals: int, forced: bool, tolerance: float) -> None:
    """Hand the points that are better off with a rival, or all of them, to their best rivals."""
    cluster = p.clusters[label]
    _face(p, label, rivals)
    panel, fill = cluster.panel, newest_fill(cluster.size)
    # From the last point to the first, so that a point that fills a gap has had its turn.
    while panel != NONE:
        older = p.older_panel[panel]
        best = _best_rival(p, panel, rivals)
        leaving = (-1 if forced else less(best, _cost(p, panel, rivals))) << (64 - fill)
        while leaving:
            skipped = leading_zeros(leaving)
            lane = fill = fill - 1 - skipped
            leaving = leaving << skipped << 1
            target = p.rivals[int(p.lanes[lane])]
            gain = abs(move(p, p.members[panel * LANES + lane], target, forced))
            cluster.unheard += gain
            p.clusters[target].unheard += gain
            if p.clusters[target].unheard > tolerance:
                announce(p, target)
        panel, fill = older, LANES
    if cluster.unheard > tolerance and not forced:
        announce(p, label)


@inner()
def sweep(p: Partition, tolerance: float) -> float:
    """Visit each cluster that is queued now, and return the gain. A gain within `tolerance` queues none."""
    ledger = p.ledger[0]
    before = ledger.rise
    for _ in range(ledger.tail - ledger.head):
        label = p.queue[ledger.head & (len(p.queue) - 1)]
        ledger.head += 1
        cluster = p.clusters[label]
        cluster.queued = False
        changed = cluster.changed > cluster.visited
        if changed:
            _survey(p, label)
        since = NONE if changed else cluster.visited
        rivals = _find_rivals(p, label, np.float64(p.reaches[label]), since, changed)
        cluster.visited = ledger.clock
        if rivals:
            _shed(p, label, rivals, NO, tolerance)
    return float(before - ledger.rise)


@inner()
def heirs(p: Partition, label: int) -> int:
    """List at least one rival, and those that would take a cluster's points if it went."""
    reach, rivals = 2.0 * p.reaches[label], 0
    while not rivals:
        rivals = _find_rivals(p, label, reach, NONE, NO)
        reach = max(4 * reach, 1.0)
    return rivals


@inner()
def dissolve(p: Partition, label: int) -> None:
    _shed(p, label, heirs(p, label), YES, -1.0)
    p.clusters[label].changed = 0
    _survey(p, label)


@inner()
def loss(p: Partition, label: int) -> float:
    """About what dissolving a cluster adds to the inertia, before its heirs move."""
    cluster = p.clusters[label]
    if cluster.loss == NONE:
        rivals = heirs(p, label)
        _face(p, label, rivals)
        panel, fill, total = cluster.panel, newest_fill(cluster.size), 0.0
        while panel != NONE:
            store(p.lanes, LANES, _best_rival(p, panel, rivals))
            for lane in range(fill):
                total += p.lanes[LANES + lane]
            panel, fill = p.older_panel[panel], LANES
        cluster.loss = max(total - cluster.inertia, 0.0)
    return float(cluster.loss)
