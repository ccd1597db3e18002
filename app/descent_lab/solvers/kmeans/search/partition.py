"""Points stored by cluster, so that a change costs only as much as those it affects, and can be undone.

Means and changes of inertia are float64. Each cluster also keeps its points as float32 offsets from an
anchor of its own, in a linked list of panels of LANES points; these only suggest which moves to work out.
"""

from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from descent_lab.model import Floats, Ints
from descent_lab.solvers.kernels.compiled import compiled
from descent_lab.solvers.kernels.simd import LANES, Singles
from descent_lab.solvers.points import aligned

Records = NDArray[Any]

# For the kernels that only other kernels call.
inner = partial(compiled, borrows=True, private=True)

# NumPy scalars, because numba compiles a kernel again for each plain literal that it is called with.
NONE, FIRST = cast(int, np.int64(-1)), cast(int, np.int64(0))
YES, NO = cast(bool, np.True_), cast(bool, np.False_)

_CLUSTER = np.dtype(
    [
        ("size", "i8"),
        ("mass", "f8"),  # the sum of its points' weights
        ("panel", "i8"),  # the newest, and the only one that may not be full
        ("inertia", "f8"),
        ("removal_cost", "f8"),  # NONE until it is asked for
        ("pending_gain", "f8"),  # since it was last marked as changed
        ("changed", "i8"),  # this and `visited` are values of the counter `clock`
        ("visited", "i8"),
        ("queued", "i8"),
        ("saved", "i8"),
        ("saved_mass", "f8"),
        ("saved_inertia", "f8"),
        ("saved_reach", "f8"),
    ]
)
_POINT = np.dtype([("weight", "f8"), ("label", "i8"), ("slot", "i8"), ("saved_label", "i8")])
_COUNTERS = np.dtype(
    [
        ("rise", "f8"),  # of the inertia, since the last commit
        ("turnover", "f8"),  # the sizes of the terms of `rise`, which bound its rounding
        ("work", "f8"),
        ("reach_factor", "f8"),  # a cluster's reach over its squared radius
        ("clock", "i8"),
        ("free_panel", "i8"),
        ("moved", "i8"),
        ("saved", "i8"),
        ("head", "i8"),
        ("tail", "i8"),
    ]
)


class Partition(NamedTuple):
    """It has room for one cluster more than k. An empty cluster's published mean is at infinity."""

    rows: Floats
    points: Records
    clusters: Records
    counters: Records
    means: Floats
    anchors: Floats
    offsets: Singles
    lane_weights: Singles
    members: Ints
    older_panel: Ints
    # The means as `publish` last saw them, in panels. Neighbours are found among these.
    mean_panels: Singles
    # A cluster offers its points only to the means within this squared distance of its own.
    reaches: Singles
    queue: Ints
    # For undoing.
    moved: Ints
    saved: Ints
    saved_means: Floats
    # Scratch.
    rivals: Ints
    targets: Singles
    lanes: Singles


def empty_partition(rows: Floats, weights: Floats | float, k: int) -> Partition:
    (count, dims), room = rows.shape, k + 1
    panels, panels_of_means = count // LANES + room, -(-room // LANES)
    partition = Partition(
        rows=rows,
        points=np.zeros(count, _POINT),
        clusters=np.zeros(room, _CLUSTER),
        counters=np.zeros(1, _COUNTERS),
        means=np.zeros((room, dims)),
        anchors=np.zeros((room, dims)),
        offsets=aligned((panels, dims, LANES), np.float32),
        lane_weights=np.zeros(panels * LANES, np.float32),
        members=np.zeros(panels * LANES, np.int64),
        older_panel=np.arange(1, panels + 1),
        mean_panels=aligned((panels_of_means, dims, LANES), np.float32),
        reaches=aligned((panels_of_means * LANES,), np.float32),
        queue=np.zeros(2 ** room.bit_length(), np.int64),
        moved=np.zeros(count, np.int64),
        saved=np.zeros(room, np.int64),
        saved_means=np.zeros((room, dims)),
        rivals=np.zeros(room, np.int64),
        targets=aligned((room + 1, dims + 1), np.float32),
        lanes=aligned((2 * LANES,), np.float32),
    )
    partition.points["saved_label"] = partition.clusters["panel"] = partition.clusters["removal_cost"] = NONE
    partition.points["weight"] = weights
    partition.offsets[:], partition.mean_panels[:], partition.reaches[:] = 0, np.inf, 0
    return partition


@inner(inline=True)
def newest_fill(size: int) -> int:
    """The points in the newest panel of a cluster of this size."""
    return ((size - 1) & (LANES - 1)) + 1


@inner(inline=True)
def _insert(p: Partition, point: int, label: int) -> None:
    cluster, counters = p.clusters[label], p.counters[0]
    lane = cluster.size & (LANES - 1)
    if lane == 0:
        panel = counters.free_panel
        counters.free_panel, p.older_panel[panel], cluster.panel = p.older_panel[panel], cluster.panel, panel
        for column in range(0 if cluster.size else p.rows.shape[1]):
            p.anchors[label, column] = p.rows[point, column]
    panel = cluster.panel
    for column in range(p.rows.shape[1]):
        p.offsets[panel, column, lane] = p.rows[point, column] - p.anchors[label, column]
    p.members[panel * LANES + lane], p.lane_weights[panel * LANES + lane] = point, p.points[point].weight
    p.points[point].label, p.points[point].slot = label, panel * LANES + lane
    cluster.size += 1


@inner(inline=True)
def _remove(p: Partition, point: int) -> None:
    """The cluster's last point fills the gap."""
    cluster, counters, slot = p.clusters[p.points[point].label], p.counters[0], p.points[point].slot
    cluster.size -= 1
    panel, lane = cluster.panel, cluster.size & (LANES - 1)
    for column in range(p.rows.shape[1]):
        p.offsets[slot // LANES, column, slot & (LANES - 1)] = p.offsets[panel, column, lane]
    p.members[slot] = last = p.members[panel * LANES + lane]
    p.points[last].slot, p.lane_weights[slot] = slot, p.lane_weights[panel * LANES + lane]
    if lane == 0:
        cluster.panel, p.older_panel[panel], counters.free_panel = (
            p.older_panel[panel],
            counters.free_panel,
            panel,
        )


@inner(inline=True)
def publish(p: Partition, label: int) -> None:
    for column in range(p.rows.shape[1]):
        mean = p.means[label, column] if p.clusters[label].size else np.inf
        p.mean_panels[label // LANES, column, label & (LANES - 1)] = mean


@inner()
def fill(p: Partition, labels: Ints) -> None:
    """Put all the points into an empty partition."""
    for point in range(len(labels)):
        label = labels[point]
        _insert(p, point, label)
        p.clusters[label].mass += p.points[point].weight
        share = p.points[point].weight / p.clusters[label].mass
        for column in range(p.rows.shape[1]):
            p.means[label, column] += (p.rows[point, column] - p.means[label, column]) * share
    for label in range(len(p.clusters)):
        publish(p, label)


@inner(inline=True)
def save(p: Partition, label: int) -> None:
    """Keep what undoing needs. Call this before changing a cluster."""
    cluster, counters = p.clusters[label], p.counters[0]
    if not cluster.saved:
        cluster.saved, cluster.saved_inertia, cluster.saved_reach = True, cluster.inertia, p.reaches[label]
        cluster.saved_mass, p.saved[counters.saved] = cluster.mass, label
        counters.saved += 1
        for column in range(p.rows.shape[1]):
            p.saved_means[label, column] = p.means[label, column]


@inner("reassoc", inline=True)
def _distance(p: Partition, point: int, label: int) -> float:
    total = 0.0
    for column in range(p.rows.shape[1]):
        total += (p.rows[point, column] - p.means[label, column]) ** 2
    return total


@inner(inline=True)
def move(p: Partition, point: int, target: int, forced: bool) -> float:
    """Move a point if that lowers the inertia, or if forced to; the means follow. Returns the gain."""
    place, counters, dims = p.points[point], p.counters[0], p.rows.shape[1]
    source, weight = place.label, place.weight
    left = p.clusters[source].mass - weight if p.clusters[source].size > 1 else 0.0
    joined = p.clusters[target].mass + weight
    leave, join = weight / left if left else 0.0, weight / joined
    saving = _distance(p, point, source) * (weight * (1 + leave)) if left else 0.0
    cost = _distance(p, point, target) * (weight * (1 - join))
    counters.work += 10 + 0.2 * dims
    # The margin keeps rounding from sending a point back and forth.
    if not (forced or cost < saving * (1 - 1e-9)):
        return 0.0
    save(p, source)
    save(p, target)
    if place.saved_label == NONE:
        place.saved_label, p.moved[counters.moved] = source, point
        counters.moved += 1
    for column in range(dims):
        value = p.rows[point, column]
        p.means[source, column] -= (value - p.means[source, column]) * leave
        p.means[target, column] = value - (value - p.means[target, column]) * (1 - join)
    p.clusters[source].mass, p.clusters[target].mass = left, joined
    _remove(p, point)
    _insert(p, point, target)
    counters.rise += cost - saving
    counters.turnover += cost + saving
    counters.work += 20 + 2 * dims
    return float(saving - cost)


@inner()
def commit_or_undo(p: Partition, keep: bool) -> None:
    """Commit the moves since the last call, or undo them."""
    counters = p.counters[0]
    if not keep:
        # All leave before any returns, so that a cluster that was founded elsewhere gets a new anchor.
        for index in range(counters.moved):
            _remove(p, p.moved[index])
    for index in range(counters.moved):
        point = p.moved[index]
        if not keep:
            _insert(p, point, p.points[point].saved_label)
        p.points[point].saved_label = NONE
    for index in range(counters.saved):
        label = p.saved[index]
        cluster = p.clusters[label]
        cluster.saved, cluster.changed, cluster.pending_gain = False, 0, 0.0
        if keep:
            cluster.removal_cost = NONE
        else:
            cluster.mass, cluster.inertia = cluster.saved_mass, cluster.saved_inertia
            p.reaches[label] = cluster.saved_reach
            for column in range(p.rows.shape[1]):
                p.means[label, column] = p.saved_means[label, column]
        publish(p, label)
    for index in range(counters.head, counters.tail):
        p.clusters[p.queue[index & (len(p.queue) - 1)]].queued = False
    counters.work += counters.moved * (10 + 1.5 * p.rows.shape[1])
    counters.head = counters.tail = counters.moved = counters.saved = 0
    counters.rise = counters.turnover = 0.0
