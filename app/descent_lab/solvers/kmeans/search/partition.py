"""Points filed by cluster, so that a change costs only as much as the clusters it touches, and can be undone.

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
        ("panel", "i8"),  # the newest, and the only one that may not be full
        ("inertia", "f8"),
        ("loss", "f8"),  # what dissolving it would cost; NONE until that is asked
        ("unheard", "f8"),  # the gain since its neighbours were last told of a change
        ("changed", "i8"),  # on the clock
        ("visited", "i8"),
        ("queued", "i8"),
        ("touched", "i8"),
        ("saved_inertia", "f8"),
        ("saved_reach", "f8"),
    ]
)
_POINT = np.dtype([("label", "i8"), ("slot", "i8"), ("saved_label", "i8")])
_LEDGER = np.dtype(
    [
        ("rise", "f8"),  # of the inertia, since the last commit
        ("turnover", "f8"),  # the sizes of the terms of `rise`, which bound its rounding
        ("work", "f8"),
        ("sight", "f8"),  # a cluster's reach over its squared radius
        ("clock", "i8"),
        ("free_panel", "i8"),
        ("moved", "i8"),
        ("touched", "i8"),
        ("head", "i8"),
        ("tail", "i8"),
    ]
)


class Partition(NamedTuple):
    """It has room for one cluster more than k. An empty cluster's spot is at infinity."""

    rows: Floats
    points: Records
    clusters: Records
    ledger: Records
    means: Floats
    anchors: Floats
    offsets: Singles
    members: Ints
    older_panel: Ints
    # The means as the other clusters know them, in panels.
    spots: Singles
    # A cluster offers its points only to the means within this squared distance of its own.
    reaches: Singles
    queue: Ints
    # What `undo` needs.
    moved: Ints
    touched: Ints
    saved_means: Floats
    # Scratch.
    rivals: Ints
    relative: Singles
    lanes: Singles


def empty_partition(rows: Floats, k: int) -> Partition:
    (count, dims), room = rows.shape, k + 1
    panels, spot_panels = count // LANES + room, -(-room // LANES)
    partition = Partition(
        rows=rows,
        points=np.zeros(count, _POINT),
        clusters=np.zeros(room, _CLUSTER),
        ledger=np.zeros(1, _LEDGER),
        means=np.zeros((room, dims)),
        anchors=np.zeros((room, dims)),
        offsets=aligned((panels, dims, LANES), np.float32),
        members=np.zeros(panels * LANES, np.int64),
        older_panel=np.arange(1, panels + 1),
        spots=aligned((spot_panels, dims, LANES), np.float32),
        reaches=aligned((spot_panels * LANES,), np.float32),
        queue=np.zeros(2 ** room.bit_length(), np.int64),
        moved=np.zeros(count, np.int64),
        touched=np.zeros(room, np.int64),
        saved_means=np.zeros((room, dims)),
        rivals=np.zeros(room, np.int64),
        relative=aligned((room + 1, dims + 1), np.float32),
        lanes=aligned((2 * LANES,), np.float32),
    )
    partition.points["saved_label"] = partition.clusters["panel"] = partition.clusters["loss"] = NONE
    partition.offsets[:], partition.spots[:], partition.reaches[:] = 0, np.inf, 0
    return partition


@inner(inline=True)
def newest_fill(size: int) -> int:
    """The points in the newest panel of a cluster of this size."""
    return ((size - 1) & (LANES - 1)) + 1


@inner(inline=True)
def _file(p: Partition, point: int, label: int) -> None:
    cluster, ledger = p.clusters[label], p.ledger[0]
    lane = cluster.size & (LANES - 1)
    if lane == 0:
        panel = ledger.free_panel
        ledger.free_panel, p.older_panel[panel], cluster.panel = p.older_panel[panel], cluster.panel, panel
        for column in range(0 if cluster.size else p.rows.shape[1]):
            p.anchors[label, column] = p.rows[point, column]
    panel = cluster.panel
    for column in range(p.rows.shape[1]):
        p.offsets[panel, column, lane] = p.rows[point, column] - p.anchors[label, column]
    p.members[panel * LANES + lane] = point
    p.points[point].label, p.points[point].slot = label, panel * LANES + lane
    cluster.size += 1


@inner(inline=True)
def _unfile(p: Partition, point: int) -> None:
    """The cluster's last point fills the gap."""
    cluster, ledger, slot = p.clusters[p.points[point].label], p.ledger[0], p.points[point].slot
    cluster.size -= 1
    panel, lane = cluster.panel, cluster.size & (LANES - 1)
    for column in range(p.rows.shape[1]):
        p.offsets[slot // LANES, column, slot & (LANES - 1)] = p.offsets[panel, column, lane]
    p.members[slot] = last = p.members[panel * LANES + lane]
    p.points[last].slot = slot
    if lane == 0:
        cluster.panel, p.older_panel[panel], ledger.free_panel = (
            p.older_panel[panel],
            ledger.free_panel,
            panel,
        )


@inner(inline=True)
def publish(p: Partition, label: int) -> None:
    for column in range(p.rows.shape[1]):
        spot = p.means[label, column] if p.clusters[label].size else np.inf
        p.spots[label // LANES, column, label & (LANES - 1)] = spot


@inner()
def fill(p: Partition, labels: Ints) -> None:
    """File all the points of an empty partition."""
    for point in range(len(labels)):
        label = labels[point]
        _file(p, point, label)
        for column in range(p.rows.shape[1]):
            p.means[label, column] += (p.rows[point, column] - p.means[label, column]) / p.clusters[
                label
            ].size
    for label in range(len(p.clusters)):
        publish(p, label)


@inner(inline=True)
def touch(p: Partition, label: int) -> None:
    """Call this before changing a cluster."""
    cluster, ledger = p.clusters[label], p.ledger[0]
    if not cluster.touched:
        cluster.touched, cluster.saved_inertia, cluster.saved_reach = True, cluster.inertia, p.reaches[label]
        p.touched[ledger.touched] = label
        ledger.touched += 1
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
    place, ledger, dims = p.points[point], p.ledger[0], p.rows.shape[1]
    source = place.label
    left, joined = p.clusters[source].size - 1, p.clusters[target].size + 1
    leave, join = 1 / left if left else 0.0, 1 / joined
    saving = _distance(p, point, source) * (1 + leave) if left else 0.0
    cost = _distance(p, point, target) * (1 - join)
    ledger.work += 10 + 0.2 * dims
    # The margin keeps rounding from sending a point back and forth.
    if not (forced or cost < saving * (1 - 1e-9)):
        return 0.0
    touch(p, source)
    touch(p, target)
    if place.saved_label == NONE:
        place.saved_label, p.moved[ledger.moved] = source, point
        ledger.moved += 1
    for column in range(dims):
        value = p.rows[point, column]
        p.means[source, column] -= (value - p.means[source, column]) * leave
        p.means[target, column] = value - (value - p.means[target, column]) * (1 - join)
    _unfile(p, point)
    _file(p, point, target)
    ledger.rise += cost - saving
    ledger.turnover += cost + saving
    ledger.work += 20 + 2 * dims
    return float(saving - cost)


@inner()
def close(p: Partition, keep: bool) -> None:
    """Commit the moves since the last call, or undo them."""
    ledger = p.ledger[0]
    if not keep:
        # All leave before any returns, so that a cluster that was founded elsewhere gets a new anchor.
        for index in range(ledger.moved):
            _unfile(p, p.moved[index])
    for index in range(ledger.moved):
        point = p.moved[index]
        if not keep:
            _file(p, point, p.points[point].saved_label)
        p.points[point].saved_label = NONE
    for index in range(ledger.touched):
        label = p.touched[index]
        cluster = p.clusters[label]
        cluster.touched, cluster.changed, cluster.unheard = False, 0, 0.0
        if keep:
            cluster.loss = NONE
        else:
            cluster.inertia, p.reaches[label] = cluster.saved_inertia, cluster.saved_reach
            for column in range(p.rows.shape[1]):
                p.means[label, column] = p.saved_means[label, column]
        publish(p, label)
    for index in range(ledger.head, ledger.tail):
        p.clusters[p.queue[index & (len(p.queue) - 1)]].queued = False
    ledger.work += ledger.moved * (10 + 1.5 * p.rows.shape[1])
    ledger.head = ledger.tail = ledger.moved = ledger.touched = 0
    ledger.rise = ledger.turnover = 0.0
