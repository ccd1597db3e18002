"""k-means on wide float32 data: iterations beside the fastest peer, and the default fit beside one start."""

from collections.abc import Callable
from functools import partial

import faiss
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.cluster import KMeans
from sklearn.datasets import load_sample_images
from superkmeans import SuperKMeans

from benchmarks.harness import Options, Section, ms, race, seconds
from benchmarks.kmeans import converge
from descent_lab.solvers.points import Cells
from scripts.live_server import Server, serve

ITERATIONS = 25
_DIRECTIONS = 40
METHOD = (
    f"Rows are {_DIRECTIONS} latent directions plus noise, or patches of scikit-learn's sample photographs. "
    f"{ITERATIONS} iterations are timed with the data already loaded, against the fastest of scikit-learn, faiss "
    "and SuperKMeans on all the rows in float32. The default fit is beside scikit-learn's single start."
)
HEADER = [
    "data",
    f"{ITERATIONS} iterations",
    "fastest peer",
    "lead",
    "default fit",
    "one start",
    "our inertia",
]


def latent(count: int, dims: int) -> Cells:
    normal = partial(np.random.default_rng(0).standard_normal, dtype=np.float32)
    return (
        normal((count, _DIRECTIONS)) @ normal((_DIRECTIONS, dims)) / _DIRECTIONS**0.5
        + normal((count, dims)) / 2
    )


def patches(count: int, dims: int) -> Cells:
    side = round((dims / 3) ** 0.5)
    every = sliding_window_view(np.array(load_sample_images().images), (side, side), axis=(1, 2))
    chosen = np.random.default_rng(0).choice(np.prod(every.shape[:3]), count, replace=False)
    return np.array(every[np.unravel_index(chosen, every.shape[:3])].reshape(count, dims), np.float32)


CASES = [
    (latent, 50_000, 128, 256),
    (latent, 60_000, 784, 10),
    (latent, 60_000, 784, 64),
    (latent, 100_000, 384, 100),
    (latent, 50_000, 768, 256),
    (patches, 50_000, 432, 100),
]


def peers(rows: Cells, start: Cells) -> dict[str, Callable[[], object]]:
    """SuperKMeans takes no start, and picks random rows itself."""
    (count, dims), k = rows.shape, len(start)
    whole = {"hierarchical": False, "sampling_fraction": 1.0, "early_termination": False}
    return {
        "scikit-learn": lambda: KMeans(k, init=start, n_init=1, tol=0, max_iter=ITERATIONS).fit(rows),
        "faiss": lambda: faiss.Kmeans(dims, k, niter=ITERATIONS, max_points_per_centroid=count).train(
            rows, init_centroids=start
        ),
        "SuperKMeans": lambda: SuperKMeans(
            k, dims, iters=ITERATIONS, max_points_per_cluster=count, **whole
        ).train(rows),
    }


def case_row(server: Server, rounds: int, name: str, rows: Cells, k: int) -> list[object]:
    name, dataset = f"{name}, {len(rows):,} × {rows.shape[1]}, k={k}", server.upload(rows)
    start = rows[np.random.default_rng(1).choice(len(rows), k, replace=False)]
    ours, rivals = partial(converge, server, dataset, start, ITERATIONS), peers(rows, start)
    first, times = seconds(ours), race({"ours": ours, **rivals}, rounds)
    print(f"{name}: {', '.join(f'{who} {ms(each)}' for who, each in times.items())} (our first {ms(first)})")
    peer, single, fitted = min(times[who] for who in rivals), KMeans(k, n_init=1, random_state=0), {}
    fit = seconds(lambda: fitted.update(server.post("/api/fit", {"dataset": dataset, "k": k})))
    one_start = seconds(lambda: single.fit(rows))
    inertia = sum(
        np.square(row - single.cluster_centers_[label], dtype=float).sum()
        for row, label in zip(rows, single.labels_, strict=True)
    )
    gain = f"{fitted['inertia'] / inertia - 1:+.2%}"
    return [name, ms(times["ours"]), ms(peer), f"{peer / times['ours']:.1f}×", ms(fit), ms(one_start), gain]


def measure(options: Options) -> list[Section]:
    with serve() as server:
        rows = [
            case_row(server, 1 if options.quick else 3, make.__name__, make(count, dims), k)
            for make, count, dims, k in CASES[: 1 if options.quick else None]
        ]
    return [Section("k-means on float32 embeddings", METHOD, HEADER, rows)]
