"""A plain picture of a run, for places where its player's script does not run."""

from collections.abc import Sequence

import numpy as np

from descent_lab.assets import palette
from descent_lab.exports.recording import sample_of
from descent_lab.model import Floats
from descent_lab.runs.snapshot import RunSnapshot

_WIDTH, _HEIGHT, _MARGIN, _CAPTION = 640, 400, 24, 30
_MOST_POINTS = 1_500
_INK, _NEUTRAL = "#1a2130", "#8792a5"


def still_svg(snapshots: Sequence[RunSnapshot]) -> str:
    """The last step's clusters, or for a method that has none, its objective at each step."""
    last = snapshots[-1]
    state = last.step.state
    clusters = last.clusters and last.step.setup.clustered_rows
    marks = _clusters(last) if clusters else _objective(snapshots)
    value = "" if state.J is None else f", objective {state.J:.6g}"
    subject = "" if clusters else "The objective at each step. "
    caption = f"{subject}Iteration {state.iteration}, {state.status}{value}"
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT + _CAPTION}" '
        f'width="{_WIDTH}" role="img" aria-label="{caption}" stroke-linecap="round" font-family="sans-serif">'
        f'<rect width="100%" height="100%" fill="#fff"/>{marks}'
        f'<text x="{_MARGIN}" y="{_HEIGHT + 16}" font-size="14" fill="{_INK}">{caption}</text></svg>'
    )


def _pixels(places: Floats, within: Floats) -> Floats:
    low, span = within.min(axis=0), np.ptp(within, axis=0)
    shares = np.where(span > 0, (places - low) / np.where(span > 0, span, 1), 0.5)
    pixels: Floats = shares * [_WIDTH - 2 * _MARGIN, 2 * _MARGIN - _HEIGHT] + [_MARGIN, _HEIGHT - _MARGIN]
    return pixels


def _dots(pixels: Floats, colour: str, size: int) -> str:
    path = "".join(f"M{x:.0f} {y:.0f}h.1" for x, y in pixels if np.isfinite(x + y))
    return f'<path d="{path}" stroke="{colour}" stroke-width="{size}"/>'


def _clusters(snapshot: RunSnapshot) -> str:
    rows, pca = sample_of(snapshot, _MOST_POINTS), len(snapshot.step.setup.columns) > 2
    points = np.column_stack([axis[rows] for axis in snapshot.coordinates(None, None, pca)])
    plane, centroids = snapshot.plane(None, None, pca), snapshot.report()["centroids"]
    centres = points[:0] if centroids is None else (np.array(centroids) - plane.origin) @ plane.basis.T
    if points.shape[1] == 1:
        points = np.column_stack([points, np.arange(len(points)) * 0.618 % 1])
        centres = np.column_stack([centres, np.full(len(centres), 0.5)])
    labels, colours = snapshot.labels()[rows], palette()
    marks = [
        _dots(
            _pixels(points[labels == label], points),
            colours[label % len(colours)] if label >= 0 else _NEUTRAL,
            6,
        )
        for label in np.unique(labels)
    ]
    centres = _pixels(centres, points)
    return "".join([*marks, _dots(centres, _INK, 16), _dots(centres, "#fff", 8)])


def _objective(snapshots: Sequence[RunSnapshot]) -> str:
    values = np.array([np.nan if each.step.state.J is None else each.step.state.J for each in snapshots])
    places = np.column_stack([np.arange(len(values)), values])[np.isfinite(values)]
    if not len(places):
        return ""
    corners = " ".join(f"{x:.1f},{y:.1f}" for x, y in _pixels(places, places))
    return f'<polyline points="{corners}" fill="none" stroke="{palette()[0]}" stroke-width="2.5"/>'
