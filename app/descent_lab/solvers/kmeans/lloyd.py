"""Lloyd's algorithm ("Least squares quantization in PCM", 1982), with caches that make later steps cheap."""

from dataclasses import dataclass

import numpy as np

from descent_lab.model import Floats, Progress, no_progress
from descent_lab.notes import Note
from descent_lab.solvers.kernels.distances import nearest
from descent_lab.solvers.kmeans.elkan import Elkan
from descent_lab.solvers.kmeans.empty import relocate_empty
from descent_lab.solvers.kmeans.prediction import nearest_labels
from descent_lab.solvers.kmeans.screen import Screen
from descent_lab.solvers.kmeans.totals import Totals
from descent_lab.solvers.points import Points

# Below this many multiply-adds for an assign, the exact rule is quicker than the float32 screen.
_WORTH_SCREENING = 200_000
# Elkan's algorithm keeps k bounds for each row, which must not far outweigh the row.
_BOUNDS_PER_COLUMN = 2


@dataclass(frozen=True, slots=True)
class Settled:
    centroids: Floats
    inertia: float
    iterations: int
    converged: bool


class Lloyd:
    """Takes any k centroids in any order of calls; the answers never depend on what came before."""

    def __init__(self, points: Points, k: int) -> None:
        self.points = points
        self.totals = Totals(points, k)
        self._elkan = Elkan(points, k) if points.row_major and k <= _BOUNDS_PER_COLUMN * points.dims else None
        screened = not points.row_major and points.count * k * (points.dims + 2) >= _WORTH_SCREENING
        self._screen = Screen(self.totals) if screened else None
        self._assigned: Floats | None = None

    def assign(self, centroids: Floats) -> int:
        """Bring `totals` to the labels of these centroids, and say how many labels that changed."""
        if self._assigned is not None and np.array_equal(centroids, self._assigned):
            return 0
        if self._screen:
            changed = self._screen.relabel(centroids)
        elif self._elkan:
            changed = self.totals.relabel(self._elkan.labels(centroids))
        elif self.points.row_major:
            changed = self.totals.relabel(nearest_labels(self.points.cells, centroids))
        else:
            changed = self.totals.relabel(nearest(self.points, centroids)[0])
        self._assigned = centroids.copy()
        return changed

    def update(self, centroids: Floats) -> tuple[Floats, tuple[Note, ...]]:
        """The means of these centroids' clusters, with the empty ones relocated."""
        self.assign(centroids)
        means = self.totals.means(centroids)
        return means, relocate_empty(self.points, self.totals.labels, self.totals.masses, centroids, means)

    def settle(self, centroids: Floats, iterations: int, progress: Progress = no_progress) -> Settled:
        """Run to a fixed point, or for this many updates. `totals` then has the result's labels."""
        self.assign(centroids)
        done, converged = 0, False
        while done < iterations and not converged:
            progress(None, f"Iteration {done + 1:,}")
            centroids, _ = self.update(centroids)
            converged = self.assign(centroids) == 0
            done += 1
        return Settled(centroids, self.totals.inertia(centroids), done, converged)

    @property
    def nbytes(self) -> int:
        return sum(part.nbytes for part in (self.totals, self._screen, self._elkan) if part)
