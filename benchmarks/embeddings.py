"""k-means on wide float32 data: iterations beside the fastest peer, and the default fit beside one start."""

from functools import partial

import faiss
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.cluster import KMeans
from sklearn.datasets import load_sample_images
from superkmeans import SuperKMeans

from benchmarks.harness import Options, Section, ms, seconds
from benchmarks.kmeans import Jobs, race_the_fastest
from descent_lab.sklearn import KMeans as OurKMeans
from descent_lab.solvers.points import Cells
from scripts.live_server import Server, serve

ITERATIONS = 25
_DIRECTIONS = 40
METHOD = (
    f"Rows are {_DIRECTIONS} latent directions plus noise, or patches of scikit-learn's sample photographs. "
    f"{ITERATIONS} iterations are timed in-process, from the bare array, against the fastest of "
    "scikit-learn, faiss and SuperKMeans in float32. Over REST the data is already loaded, and every "
    "half-step is stored. The default fit, over REST, is beside scikit-learn's single start."
)
HEADER = ["data", "ours", "fastest peer", "lead", "over REST", "default fit", "one start", "our inertia"]


def latent(count: int, dims: int) -> Cells:
    rng = np.random.default_rng(0)
    signal = rng.normal(size=(count, _DIRECTIONS)) @ rng.normal(0, _DIRECTIONS**-0.5, (_DIRECTIONS, dims))
    return (signal + rng.normal(0, 0.5, (count, dims))).astype(np.float32)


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


def peers(rows: Cells, start: Cells) -> Jobs:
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


def iterations(server: Server, dataset: str, rows: Cells, k: int, rounds: int) -> list[str]:
    def over_rest() -> None:
        path = f"/api/runs/{server.post('/api/runs', {'dataset': dataset, 'k': k})['id']}"
        server.post(f"{path}/init", {"start": "random"})
        server.post(f"{path}/converge", {"max_iterations": ITERATIONS})

    start = rows[np.random.default_rng(1).choice(len(rows), k, replace=False)]
    ours, rivals = OurKMeans(k, init=start, n_init=1, tol=0, max_iter=ITERATIONS), peers(rows, start)
    over_rest()
    ours.fit(rows)
    times = race_the_fastest({"REST": over_rest, "ours": partial(ours.fit, rows)}, rivals, rounds)
    print(f"{rows.shape}, k={k}: {', '.join(f'{name} {ms(each)}' for name, each in times.items())}")
    peer = min(times[name] for name in rivals)
    return [ms(times["ours"]), ms(peer), f"{peer / times['ours']:.1f}×", ms(times["REST"])]


def fits(server: Server, dataset: str, rows: Cells, k: int) -> list[str]:
    single, fitted = KMeans(k, n_init=1, random_state=0), {}
    ours = seconds(lambda: fitted.update(server.post("/api/fit", {"dataset": dataset, "k": k})))
    theirs = seconds(lambda: single.fit(rows))
    # scikit-learn adds up its own figure in float32.
    inertia = np.square(rows - single.cluster_centers_[single.labels_]).sum(dtype=float)
    return [ms(ours), ms(theirs), f"{fitted['inertia'] / inertia - 1:+.2%}"]


def measure(options: Options) -> list[Section]:
    table, rounds = [], 1 if options.quick else 3
    with serve() as server:
        for make, count, dims, k in CASES[: 1 if options.quick else None]:
            rows = make(count, dims)
            case = server, server.upload(rows), rows, k
            table.append(
                [f"{make.__name__}, {count:,} × {dims}, k={k}", *iterations(*case, rounds), *fits(*case)]
            )
    return [Section("k-means on float32 embeddings", METHOD, HEADER, table)]
