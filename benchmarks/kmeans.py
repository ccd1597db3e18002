"""k-means over REST beside its peers in-process: converge, seeding, single steps and memory."""

import itertools
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import faiss
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.datasets import load_sample_images
from sklearnex.cluster import KMeans as IntelKMeans

from benchmarks.harness import Options, Section, ms, race, seconds
from descent_lab.model import Floats
from scripts.live_server import Server, serve

ITERATIONS = 100
ROUNDS = 2
METHOD = (
    f"From the same start to a fixed point, or for {ITERATIONS} iterations, on float64 blobs, uniform noise "
    "and patches of scikit-learn's sample photographs. Ours stores every half-step, with the data already "
    "loaded. The peer is the fastest of scikit-learn's Lloyd and Elkan, scikit-learn-intelex, and faiss in "
    f"float32. Times are means over the data and {ROUNDS} rounds. Seeding is greedy k-means++, against "
    "scikit-learn's."
)
HEADER = ["shape", "ours", "fastest peer", "lead", "lead in seeding"]

Jobs = dict[str, Callable[[], Any]]


@dataclass(frozen=True)
class Shape:
    rows: int
    columns: int
    k: int
    # The spread of the blobs' centres, in their standard deviations: neighbours overlap.
    spread: float
    patch: tuple[int, int]

    def __str__(self) -> str:
        return f"{self.rows:,} × {self.columns}, k={self.k}"


SHAPES = [
    Shape(1_000_000, 2, 16, 3.2, (1, 2)),
    Shape(100_000, 2, 100, 8.0, (1, 2)),
    Shape(1_000_000, 8, 32, 1.5, (2, 4)),
    Shape(200_000, 32, 64, 0.7, (4, 8)),
    Shape(50_000, 128, 256, 0.35, (8, 16)),
]


def blobs(shape: Shape) -> Floats:
    rng = np.random.default_rng(0)
    centres = shape.spread * rng.normal(size=(shape.k, shape.columns))
    return centres[rng.integers(shape.k, size=shape.rows)] + rng.normal(size=(shape.rows, shape.columns))


def uniform(shape: Shape) -> Floats:
    return np.random.default_rng(0).random((shape.rows, shape.columns))


def photographs(shape: Shape) -> Floats:
    """Patches from the colour planes of scikit-learn's two sample photographs."""
    patches = sliding_window_view(np.array(load_sample_images().images), shape.patch, axis=(1, 2))
    chosen = np.random.default_rng(0).choice(np.prod(patches.shape[:4]), shape.rows, replace=False)
    return np.array(patches[np.unravel_index(chosen, patches.shape[:4])].reshape(shape.rows, -1), np.float64)


def cases(shape: Shape, options: Options) -> Iterator[tuple[str, Floats]]:
    for make in (blobs, uniform, photographs):
        yield make.__name__, make(shape)
    if options.reference and shape is SHAPES[1]:
        yield "birch1", np.loadtxt(options.reference / "birch1.csv", delimiter=",", skiprows=1)


def start_for(rows: Floats, k: int) -> Floats:
    """Random rows, nudged so that whole-numbered data has no ties for the peers to break their own way."""
    rng = np.random.default_rng(1)
    chosen: Floats = rows[rng.choice(len(rows), k, replace=False)]
    return chosen + 1e-3 * float(rows.std()) * rng.normal(size=chosen.shape)


def peers(rows: Floats, start: Floats, iterations: int) -> Jobs:
    k, settings = len(start), {"init": start, "n_init": 1, "tol": 0, "max_iter": ITERATIONS}
    singles = rows.astype(np.float32)

    def with_faiss() -> None:
        model = faiss.Kmeans(rows.shape[1], k, niter=iterations, max_points_per_centroid=len(rows))
        model.train(singles, init_centroids=start.astype(np.float32))

    return {
        "Lloyd": lambda: KMeans(k, algorithm="lloyd", **settings).fit(rows),
        "Elkan": lambda: KMeans(k, algorithm="elkan", **settings).fit(rows),
        "intelex": lambda: IntelKMeans(k, **settings).fit(rows),
        "faiss": with_faiss,
    }


def converge(server: Server, dataset: str, start: Floats) -> Any:
    path = f"/api/runs/{server.post('/api/runs', {'dataset': dataset, 'k': len(start)})['id']}"
    server.post(f"{path}/init", {"centroids": start.tolist()})
    server.post(f"{path}/converge", {"max_iterations": ITERATIONS})
    # scikit-learn too ends on an assign.
    return server.post(f"{path}/assign")


def agreement(server: Server, end: Any, rows: Floats) -> str:
    """scikit-learn refills an empty cluster in its own way, so it takes over after the last such step."""
    path = f"/api/runs/{end['id']}"
    states = server.client.get(f"{path}/states", params={"first": 1, "last": end["step"]}).json()["states"]
    refilled = [state for state in states if any(note["code"] == "empty-cluster" for note in state["notes"])]
    start = refilled[-1] if refilled else states[0]
    left = ITERATIONS - start["iteration"]
    peer = KMeans(len(start["centroids"]), init=np.array(start["centroids"]), tol=0, max_iter=left).fit(rows)
    labels = np.frombuffer(server.client.get(f"{path}/labels", params={"format": "binary"}).content, "<i2")
    differing = np.count_nonzero(labels != peer.labels_)
    outcome = f"{differing:,} differ" if differing else "equal"
    return f"{outcome} from iteration {start['iteration']}" if refilled else outcome


def race_the_fastest(ours: Jobs, rivals: Jobs, rounds: int) -> dict[str, float]:
    """Each rival runs once, and the fastest then takes turns with ours."""
    times = race(rivals, 1)
    fastest = min(times, key=times.__getitem__)
    return times | race({**ours, fastest: rivals[fastest]}, rounds)


def converging(server: Server, shape: Shape, kind: str, rows: Floats) -> tuple[float, float]:
    """Our seconds and the fastest peer's."""
    start = start_for(rows, shape.k)
    ours = partial(converge, server, server.upload(rows), start)
    began = time.perf_counter()
    state = ours()
    first = time.perf_counter() - began
    rivals = peers(rows, start, state["iteration"])
    if kind != "blobs":  # These two are far behind, so they run once for each shape.
        del rivals["Elkan"], rivals["intelex"]
    times = race_the_fastest({"ours": ours}, rivals, ROUNDS)
    each = ", ".join(f"{name} {ms(duration)}" for name, duration in times.items())
    labels = agreement(server, state, rows)
    print(f"{shape}, {kind}, {state['iteration']} iterations: {each} (first {ms(first)}); labels {labels}")
    return times["ours"], min(times[name] for name in rivals)


def seeding_lead(server: Server, shape: Shape) -> float:
    rows, seeds = blobs(shape), itertools.count()
    run = server.post("/api/runs", {"dataset": server.upload(rows), "k": shape.k})["id"]
    jobs: Jobs = {
        # A solver keeps its last seeding, so each round takes a new seed.
        "ours": lambda: server.post(f"/api/runs/{run}/init", {"seed": next(seeds)}),
        "peer": lambda: kmeans_plusplus(rows, shape.k, random_state=0),
    }
    times = race(jobs, ROUNDS)
    print(f"{shape}, k-means++: ours {ms(times['ours'])}, scikit-learn {ms(times['peer'])}")
    return times["peer"] / times["ours"]


def print_steps_and_memory(shape: Shape) -> None:
    """On a server of its own, so that its memory is this run's."""
    rows = blobs(shape)
    with serve() as server:
        idle, dataset = server.memory(), server.upload(rows)
        server.reset_peak_memory()
        path = f"/api/runs/{server.post('/api/runs', {'dataset': dataset, 'k': shape.k})['id']}"
        server.post(f"{path}/init")
        steps = [seconds(partial(server.post, f"{path}/step")) for _ in range(11)]
        server.post(f"{path}/converge", {"max_iterations": 20})
        server.client.get(f"{path}/objective").raise_for_status()
        peak = server.memory("VmHWM")
    print(
        f"{shape}: first assign {ms(steps[0])}, later assign {ms(statistics.median(steps[2::2]))}, "
        f"update {ms(statistics.median(steps[1::2]))}; data {rows.nbytes / 1e6:,.0f} MB, "
        f"server {idle / 1e6:,.0f} MB idle and {peak / 1e6:,.0f} MB at its peak"
    )


def shape_row(server: Server, shape: Shape, options: Options) -> list[object]:
    ours, peer = np.transpose([converging(server, shape, *case) for case in cases(shape, options)])
    leads = peer / ours
    lead = f"{leads.min():.1f} to {leads.max():.1f}×"
    return [shape, ms(ours.mean()), ms(peer.mean()), lead, f"{seeding_lead(server, shape):.1f}×"]


def measure(options: Options) -> list[Section]:
    with serve() as server:
        rows = [shape_row(server, shape, options) for shape in (SHAPES[1:2] if options.quick else SHAPES)]
    for shape in SHAPES[1:2] if options.quick else [SHAPES[0], Shape(5_000_000, 8, 32, 1.5, (2, 4))]:
        print_steps_and_memory(shape)
    return [Section("k-means from a given start", METHOD, HEADER, rows)]
