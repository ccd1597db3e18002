"""The search behind `fit`: a race of annealing chains from several starts, by successive halving.

After each round, the best quarter of the chains start the next. The number of chains is fixed and each has
its own random numbers, so the number of threads changes nothing.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from descent_lab.model import Floats, Ints, Labels, Progress
from descent_lab.solvers.kernels.parallel import over_blocks
from descent_lab.solvers.kmeans.lloyd import Lloyd
from descent_lab.solvers.kmeans.pixels import are_pixels
from descent_lab.solvers.kmeans.search.summary import Sampler, merged, principal_axes, projected
from descent_lab.solvers.kmeans.search.trial import MANY_CLUSTERS, Candidate, Round, Trials
from descent_lab.solvers.kmeans.seeding import plus_plus
from descent_lab.solvers.kmeans.totals import Totals

_DEFAULT = (Round(2, 0.65, 0.07), Round(2, 0.35, 0.03))
_THOROUGH = (Round(8, 1.5, 0.1), Round(4, 3, 0.07), Round(2, 4, 0.03))
# Wide tables and pictures get one short round. There, more search buys under 1% of J for a long wait.
_WIDE, _PIXELS = (Round(2, 0.15, 0.03),), (Round(2, 0.15, 0.03, polished=False),)

_WIDE_COLUMNS, _WIDE_CELLS = 100, 2_000_000
_GRID_COLUMNS = 4
_BLUR, _PIXELS_BLUR = 0.01, 0.06

# All rounds but the last see a sample of this many rows, and of at least so many for each cluster.
_EARLY_ROWS, _EARLY_ROWS_EACH = 40_000, 400
# The last round sees at least this many rows or cells, and the rows that it wants for each cluster.
_LATE_ROWS, _LATE_CELLS, _LATE_ROWS_EACH = 60_000, 1_000_000, 4_000
# But no chain holds more than this, except to have so many rows for each cluster.
_MOST_ROWS, _MOST_CELLS, _FEWEST_ROWS_EACH = 500_000, 8_000_000, 20
_SAME = 1 + 1e-9


def best_centroids(lloyd: Lloyd, seeds: Floats, thorough: bool, rng: Generator, progress: Progress) -> Floats:
    """The best found on a budget of work from k-means++ seeds, numbered as they first appear in the rows."""
    points, k = lloyd.points, len(seeds)
    if k == 1:
        return lloyd.update(seeds)[0]
    wide = points.dims >= _WIDE_COLUMNS and points.count * points.dims >= _WIDE_CELLS
    pixels = not thorough and are_pixels(points)
    rounds = _THOROUGH if thorough else _WIDE if wide else _PIXELS if pixels else _DEFAULT
    if wide and (axes := principal_axes(Sampler(lloyd, seeds), k, rng)) is not None:
        flat, flat_seeds = Lloyd(projected(points, axes), k), seeds @ axes.T
        flat.assign(flat_seeds)
        if flat.totals.masses.all():
            trials = _sampled(flat, flat_seeds, rng)
            flat.assign(_race(*trials, flat_seeds, rounds, rng, progress))
            return _numbered(lloyd, Totals.of(points, flat.totals.labels, k).means(seeds))
    cells = _on_grid(lloyd, seeds, _PIXELS_BLUR if pixels else _BLUR)
    trials = (cells, cells) if cells else _sampled(lloyd, seeds, rng)
    return _numbered(lloyd, _race(*trials, seeds, rounds, rng, progress))


def _on_grid(lloyd: Lloyd, seeds: Floats, blur: float) -> Trials | None:
    """On grid cells that hide about this share of J, if they are far fewer than the rows."""
    points, k = lloyd.points, len(seeds)
    if points.dims > _GRID_COLUMNS or points.count < _EARLY_ROWS:
        return None
    variance = lloyd.settle(seeds, 0).inertia / points.total_weight / points.dims
    # Few clusters make few cells, which can then be finer.
    cells = merged(points, np.sqrt(12 * blur * variance) * min(1, k / 100) ** (1 / 2 / points.dims))
    if cells is None or not 10 * k <= cells.count <= min(points.count * 2 / 3, _MOST_ROWS):
        return None
    return Trials(cells, k)


def _sampled(lloyd: Lloyd, seeds: Floats, rng: Generator) -> tuple[Trials, Trials]:
    """For the early rounds, and for the last."""
    points, k, rows = lloyd.points, len(seeds), lloyd.points.with_weight()
    wanted = max(_LATE_ROWS, _LATE_CELLS // points.dims, _LATE_ROWS_EACH * k)
    late = max(min(wanted, _MOST_ROWS, _MOST_CELLS // points.dims), _FEWEST_ROWS_EACH * k)
    early = max(_EARLY_ROWS, _EARLY_ROWS_EACH * k)
    sampler = Sampler(lloyd, seeds) if len(rows) > min(late, 2 * early) else None
    if sampler and len(rows) > late:
        last = Trials(sampler.sample(late, rng), k)
    else:
        last = Trials(points if len(rows) == points.count else points.take(rows), k)
    return Trials(sampler.sample(early, rng), k) if sampler and 2 * early < last.points.count else last, last


def _race(
    early: Trials, late: Trials, seeds: Floats, rounds: tuple[Round, ...], rng: Generator, progress: Progress
) -> Floats:
    k, planned, done = len(seeds), sum(each.chains * each.share for each in rounds), 0.0

    def report(share: float) -> None:
        nonlocal done
        done += share
        progress(min(1, done / planned), "Moving centroids to better places")

    leaders = [Candidate(seeds)]
    for _ in range(1, rounds[0].chains // (1 if k < MANY_CLUSTERS else 2)):
        picks = plus_plus(early.points, k, rng, lambda _, doing: progress(0, doing))
        leaders.append(Candidate(early.points.rows(picks)))
    for each in rounds:
        trials = late if each is rounds[-1] else early
        ends = _run_round(trials, each, leaders, rng, report)
        leaders = ends[: max(1, each.chains // 4)]
        if trials is late and ends[-1].inertia <= ends[0].inertia * _SAME:
            break
    return leaders[0].centroids


def _run_round(
    trials: Trials, plan: Round, starts: list[Candidate], rng: Generator, report: Callable[[float], None]
) -> list[Candidate]:
    """The best end comes first. A tie goes to the earlier chain, and not to rounding."""
    rngs, ends = rng.spawn(plan.chains), [starts[index % len(starts)] for index in range(plan.chains)]

    def task(first: int, stop: int) -> None:
        for index in range(first, stop):
            ends[index] = trials.run(ends[index], plan, rngs[index], report)

    over_blocks(task, plan.chains, trials.work(plan.share))
    tied = min(end.inertia for end in ends) * _SAME
    return sorted(ends, key=lambda end: max(end.inertia, tied))


def _numbered(lloyd: Lloyd, centroids: Floats) -> Floats:
    lloyd.assign(centroids)
    return centroids[np.argsort(first_rows(lloyd.totals.labels, len(centroids)), kind="stable")]


def first_rows(labels: Labels, k: int) -> Ints:
    """The row in which each cluster first appears."""
    rows = np.full(k, len(labels))
    np.minimum.at(rows, labels, np.arange(len(labels)))
    return rows
