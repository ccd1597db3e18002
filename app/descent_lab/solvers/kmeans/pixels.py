"""The pixels of a picture: many rows of a few 8-bit numbers, with far fewer colours than rows."""

import numpy as np

from descent_lab.solvers.points import Points

_MOST_CHANNELS, _FEWEST_PIXELS = 4, 100_000


def are_pixels(points: Points) -> bool:
    return (
        points.dims <= _MOST_CHANNELS
        and points.total_weight >= _FEWEST_PIXELS
        and 0 <= points.low.min() <= points.high.max() <= 255
        and bool((points.cells == points.cells.astype(np.uint8)).all())
    )


def colours(points: Points) -> Points | None:
    """Each distinct row of unweighted pixels, with its count as its weight. None for other points."""
    if points.weights is not None or not are_pixels(points):
        return None
    channels = np.zeros((points.tile_count, points.cells.shape[2], _MOST_CHANNELS), np.uint8)
    for index in range(points.dims):
        channels[:, :, index] = points.cells[:, index]
    packed, counts = np.unique(channels.view(np.uint32).ravel()[: points.count], return_counts=True)
    return Points.of(
        packed.view(np.uint8).reshape(-1, _MOST_CHANNELS)[:, : points.dims], counts.astype(float)
    )
