"""Points on the plane of their first two principal components."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

import numpy as np

from descent_lab.data import projection
from descent_lab.data.projection import Projection
from descent_lab.model import Floats
from descent_lab.solvers.kernels.compiled import TILE
from descent_lab.solvers.points import Points

_BATCH_CELLS = 2**20

_components: WeakKeyDictionary[Points, Projection] = WeakKeyDictionary()


def principal_plane(points: Points) -> Projection:
    """The components are those of the clustered units, which is where the clusters are round."""
    found, scaling = principal(points), points.scaling
    origin = found.origin * scaling.scale + scaling.centre
    return Projection(found.axes, origin, found.basis / scaling.scale, scaling.shift)


def principal_coordinates(points: Points) -> Floats:
    """For each axis, one number for each point."""
    found = principal(points)
    return np.hstack([found.basis @ (batch - found.origin[:, None]) for batch in _batches(points)])


def principal(points: Points) -> Projection:
    """In clustered units."""
    if points not in _components:
        first = points.rows(np.array([0])).T
        mean = first[:, 0] + sum((batch - first).sum(axis=1) for batch in _batches(points)) / points.count
        _components[points] = projection.principal(mean, _batches(points))
    return _components[points]


def _batches(points: Points) -> Iterator[Floats]:
    step = max(1, _BATCH_CELLS // (points.dims * TILE))
    return (points.columns_of_tiles(first, first + step) for first in range(0, points.tile_count, step))
