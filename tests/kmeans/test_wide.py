"""Wide float32 tables are row-major and go through Elkan's algorithm, which must change no answer."""

import numpy as np
import pytest

from descent_lab.model import no_progress
from descent_lab.solvers import points as points_module
from descent_lab.solvers.driver import begin, iterate
from descent_lab.solvers.kernels import parallel
from descent_lab.solvers.kmeans.lloyd import Lloyd
from descent_lab.solvers.kmeans.schema import KMeansSettings
from descent_lab.solvers.kmeans.seeding import plus_plus
from descent_lab.solvers.kmeans.solver import KMeans
from descent_lab.solvers.kmeans.starts import KMeansStart
from descent_lab.solvers.points import Points
from descent_lab.solvers.scaling import Scaling
from tests.kmeans.reference import assign, bits, blobs

KINDS = {
    "blobs": lambda rng, shape: blobs(*shape, 5),
    "few directions": lambda rng, shape: rng.normal(size=(shape[0], 2)) @ rng.normal(size=(2, shape[1])),
    "ties": lambda rng, shape: rng.random(shape) < 0.03,
    "far from 0": lambda rng, shape: 1e6 + rng.normal(size=shape),
    "far groups": lambda rng, shape: 1e4 * rng.integers(2, size=(shape[0], 1)) + rng.normal(size=shape),
    "many scales": lambda rng, shape: rng.normal(size=shape) * 10.0 ** rng.integers(-30, 12, (shape[0], 1)),
}


def both_layouts(monkeypatch, rows, weights=None):
    tiled = Points.of(rows, weights)
    with monkeypatch.context() as patch:
        patch.setattr(points_module, "_WIDE_CELLS", 1)
        row_major = Points.of(rows, weights)
    assert (row_major.row_major, tiled.row_major) == (True, False)
    return row_major, tiled


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("dims", "k"), [(64, 1), (65, 7), (100, 70), (200, 260), (64, 130)])
@pytest.mark.parametrize("weighted", [False, True])
def test_every_step_has_the_bits_that_float64_gives(monkeypatch, kind, dims, k, weighted):
    rng, runs = np.random.default_rng(k), []
    rows = KINDS[kind](rng, (701, dims)).astype(np.float32)
    for points in both_layouts(monkeypatch, rows, rng.random(701).round(1) if weighted else None):
        solver = KMeans(KMeansSettings(k=k), points)
        states = list(iterate(solver, begin(solver, KMeansStart(centroids=rows[:k].tolist())), 12))
        runs.append(([bits(state) for state in states], solver.objective(states[-1]), points.distinct(1000)))
    assert runs[0] == runs[1]


@pytest.mark.parametrize("k", [2, 200])
def test_rows_on_a_border_get_exact_labels_however_the_centroids_move(monkeypatch, k):
    rng = np.random.default_rng(k)
    centroids = rng.normal(size=(k, 128))
    across, along = centroids[1] - centroids[0], 0.1 * rng.normal(size=(600, 128))
    along -= np.outer(along @ across, across) / (across @ across)
    offsets = rng.choice([-1, 1], 600) * 10 ** rng.uniform(-9, -1, 600)
    rows = (centroids[:2].mean(axis=0) + along + np.outer(offsets, across)).astype(np.float32)
    lloyd = Lloyd(both_layouts(monkeypatch, rows)[0], k)
    for step in [0, 1e-9, -1e-8, 1e-7, -1e-5, 1e-4, -1e-2, 1e-3, 1e30, 0, 1e140, 1e-6]:
        moved = centroids.copy()
        moved[1] += step * across
        lloyd.assign(moved)
        assert (lloyd.totals.labels == assign(rows, moved)).all()


def test_float32_needs_no_float64_copy_and_any_number_of_threads_agree(monkeypatch):
    rows, ends = blobs(16_000, 64, 5).astype(np.float32), []
    from_columns = Points(list(rows.T.astype(float)), Scaling.identity(64))
    assert np.shares_memory(Points.of(rows).cells, rows)
    assert np.array_equal(from_columns.cells, rows)
    for threads in (1, 3):
        monkeypatch.setattr(parallel, "threads", threads)
        solver = KMeans(KMeansSettings(k=9), from_columns)
        *_, end = iterate(solver, begin(solver, solver.search(False, no_progress)), 5)
        ends.append(bits(end))
    assert ends[0] == ends[1]
    assert from_columns.nbytes == rows.nbytes
    assert not Points.of(blobs(16_000, 64, 5)).row_major


def test_the_layouts_give_the_same_start_and_the_same_tiles(monkeypatch):
    layouts = both_layouts(monkeypatch, blobs(700, 70, 5).astype(np.float32), np.arange(700.0) % 3)
    assert np.array_equal(*(plus_plus(points, 9, np.random.default_rng(0)) for points in layouts))
    assert np.array_equal(*(points.tiles for points in layouts))


def test_the_layouts_give_the_same_escape(monkeypatch):
    rows, jumps = blobs(700, 70, 5).astype(np.float32), []
    for points in both_layouts(monkeypatch, rows):
        solver = KMeans(KMeansSettings(k=5), points)
        start = KMeansStart(centroids=rows[np.argsort(np.square(rows - rows[0]).sum(axis=1))[:5]].tolist())
        *_, trapped = iterate(solver, begin(solver, start), 100)
        jumps.append(solver.escape(trapped, no_progress).params.centroids)
    assert np.array_equal(*jumps)
