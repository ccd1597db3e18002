"""Hartigan's method (Hartigan and Wong, "A k-means clustering algorithm", 1979), where clusters have changed.

A point moves if that lowers the inertia once both means have followed it. Every partition that is stable
under this rule is a fixed point of Lloyd's algorithm, but not the other way round. A cluster offers its
points only to its rivals: the clusters whose means lie within its reach.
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
    save,
)

# An anchor is reset once its squared distance from the mean is this many squared radii.
_STRAY = 1e4
# Times a mean's squared length, this is added to a reach to cover float32's rounding.
_ROUNDING = 1e-11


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
def _set_target(p: Partition, row: int, label: int, other: int, factor: float) -> None:
    """Put another cluster's mean less this one's anchor in a row of `targets`, followed by a factor."""
    dims = p.rows.shape[1]
    for column in range(dims):
        p.targets[row, column] = p.means[other, column] - p.anchors[label, column]
    p.targets[row, dims] = factor


@inner(inline=True)
def _enqueue(p: Partition, label: int) -> None:
    counters = p.counters[0]
    if not p.clusters[label].queued:
        p.clusters[label].queued = True
        p.queue[counters.tail & (len(p.queue) - 1)] = label
        counters.tail += 1


@inner(inline=True)
def mark_changed(p: Partition, label: int) -> None:
    """Queue a cluster for the next pass, which then queues its neighbours."""
    cluster, counters = p.clusters[label], p.counters[0]
    counters.clock += 1
    cluster.changed, cluster.pending_gain = counters.clock, 0.0
    _enqueue(p, label)


@inner("reassoc", "nnan", "nsz")
def _spread(p: Partition, label: int) -> tuple[float, float]:
    """The weighted sum and the largest of the squared distances of a cluster's points."""
    _set_target(p, FIRST, label, label, 1.0)
    panel, fill = p.clusters[label].panel, newest_fill(p.clusters[label].size)
    total, largest = 0.0, np.float32(0)
    while panel != NONE:
        store(p.lanes, 0, _distances(p.offsets, panel, p.targets, FIRST))
        part = np.float32(0)
        for lane in range(LANES):
            value = p.lanes[lane] if lane < fill else np.float32(0)
            part += value * p.lane_weights[panel * LANES + lane]
            largest = value if value > largest else largest
        total += float(part)
        panel, fill = p.older_panel[panel], LANES
    return total, float(largest)


@inner("reassoc")
def _refresh(p: Partition, label: int) -> None:
    """Bring a cluster's inertia, reach, published mean and anchor up to date."""
    cluster, dims = p.clusters[label], p.rows.shape[1]
    save(p, label)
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
    p.reaches[label] = (
        p.counters[0].reach_factor * radius * size / (size - 1) + _ROUNDING * norm if size > 1 else 0
    )
    p.counters[0].work += 50 + dims + (size // 64 + 1) * (12 + dims)


@inner()
def draw_point(p: Partition, label: int, share: float) -> int:
    """The point at this share of a cluster's inertia: a uniform share draws by squared distance."""
    cluster = p.clusters[label]
    _set_target(p, FIRST, label, label, 1.0)
    panel, fill, rest = cluster.panel, newest_fill(cluster.size), share * cluster.inertia
    while panel != NONE:
        store(p.lanes, 0, _distances(p.offsets, panel, p.targets, FIRST))
        for lane in range(fill):
            rest -= p.lanes[lane] * p.lane_weights[panel * LANES + lane]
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
        p.targets[0, column] = p.means[label, column]
    for panel in range(len(p.mean_panels)):
        gaps = _distances(p.mean_panels, panel, p.targets, FIRST)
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
    p.counters[0].work += 60 + (len(p.clusters) // 64 + 1) * (12 + 1.2 * dims)
    return count


@inner(inline=True)
def _set_targets(p: Partition, label: int, rivals: int) -> None:
    """Prepare `_best_rival`, for a point of the cluster's mean weight. Its own row follows the rivals'."""
    size, dims = p.clusters[label].size, p.rows.shape[1]
    weight = p.clusters[label].mass / max(size, 1)
    for row in range(rivals):
        other = p.clusters[p.rivals[row]].mass
        _set_target(p, row, label, p.rivals[row], other / (other + weight))
    _set_target(p, rivals, label, label, size / max(size - 1, 1))
    p.counters[0].work += (rivals + 1) * (6 + 0.2 * dims + (size // 64 + 1) * (4 + 0.9 * dims))


@inner(inline=True)
def _cost(p: Partition, panel: int, row: int) -> Lanes:
    factor = p.targets[row, p.rows.shape[1]]
    return multiply_add(_distances(p.offsets, panel, p.targets, row), splat(factor), splat(-0.0))


@inner(inline=True)
def _best_rival(p: Partition, panel: int, rivals: int) -> Lanes:
    """What joining the cheapest rival costs each point, per unit weight. Which it is goes into `lanes`."""
    best, choice = splat(np.inf), splat(0)
    for row in range(rivals):
        cost = _cost(p, panel, row)
        best, choice = if_less(cost, best, cost, best), if_less(cost, best, splat(row), choice)
    store(p.lanes, 0, choice)
    return best


@inner()
def _give_away(p: Partition, label: int, rivals: int, forced: bool, tolerance: float) -> None:
    """Hand the points that are better off with a rival, or all of them, to their best rivals."""
    cluster = p.clusters[label]
    _set_targets(p, label, rivals)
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
            cluster.pending_gain += gain
            p.clusters[target].pending_gain += gain
            if p.clusters[target].pending_gain > tolerance:
                mark_changed(p, target)
        panel, fill = older, LANES
    if cluster.pending_gain > tolerance and not forced:
        mark_changed(p, label)


@inner()
def hartigan_pass(p: Partition, tolerance: float) -> float:
    """Visit each cluster that is queued now, and return the gain. A gain within `tolerance` queues none."""
    counters = p.counters[0]
    before = counters.rise
    for _ in range(counters.tail - counters.head):
        label = p.queue[counters.head & (len(p.queue) - 1)]
        counters.head += 1
        cluster = p.clusters[label]
        cluster.queued = False
        changed = cluster.changed > cluster.visited
        if changed:
            _refresh(p, label)
        since = NONE if changed else cluster.visited
        rivals = _find_rivals(p, label, np.float64(p.reaches[label]), since, changed)
        cluster.visited = counters.clock
        if rivals:
            _give_away(p, label, rivals, NO, tolerance)
    return float(before - counters.rise)


@inner()
def find_receivers(p: Partition, label: int) -> int:
    """List at least one rival, and those that would take a cluster's points if it went."""
    reach, rivals = 2.0 * p.reaches[label], 0
    while not rivals:
        rivals = _find_rivals(p, label, reach, NONE, NO)
        reach = max(4 * reach, 1.0)
    return rivals


@inner()
def dissolve(p: Partition, label: int) -> None:
    _give_away(p, label, find_receivers(p, label), YES, -1.0)
    p.clusters[label].changed = 0
    _refresh(p, label)


@inner()
def removal_cost(p: Partition, label: int) -> float:
    """About what dissolving a cluster adds to the inertia, before the other means move."""
    cluster = p.clusters[label]
    if cluster.removal_cost == NONE:
        rivals = find_receivers(p, label)
        _set_targets(p, label, rivals)
        panel, fill, total = cluster.panel, newest_fill(cluster.size), 0.0
        while panel != NONE:
            store(p.lanes, LANES, _best_rival(p, panel, rivals))
            for lane in range(fill):
                total += p.lanes[LANES + lane] * p.lane_weights[panel * LANES + lane]
            panel, fill = p.older_panel[panel], LANES
        cluster.removal_cost = max(total - cluster.inertia, 0.0)
    return float(cluster.removal_cost)
