"""Segmenting a table against the usual script, and how often the suggested k is right."""

import tempfile
import time
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas
import polars as pl
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.preprocessing import StandardScaler

import descent_lab
from benchmarks.harness import Options, Section, ms, race
from descent_lab.model import Floats
from scripts.live_server import Server, serve

SILHOUETTE_SAMPLE = 10_000
# The script is stopped at the first k that ends after this many seconds.
PATIENCE = 15
PUBLISHED = {"s1": 15, "s2": 15, "a1": 20, "a2": 35, "r15": 15, "dim32": 16, "unbalance": 8}
# k-means can recover a set if, told its k, it agrees with the truth at this adjusted Rand index.
RECOVERED = 0.85

Case = tuple[Floats, int]


def write_customers(path: Path, rows: int, spread: float) -> Path:
    """An id, three log-normal amounts and three numbers, of four kinds whose centres have that spread."""
    random = np.random.default_rng(0)
    values = random.normal(0, spread, (4, 6))[random.integers(4, size=rows)] + random.normal(size=(rows, 6))
    values[:, :3] = np.exp(4 + values[:, :3] / 2)
    frame = pl.DataFrame(values, schema=["spend", "orders", "returns", "age", "tenure", "score"])
    frame.with_row_index("customer_id").write_csv(path, float_precision=3)
    return path


def ours(server: Server, path: Path) -> None:
    with path.open("rb") as file:
        dataset = server.client.post("/api/datasets/upload", files={"file": file}).raise_for_status().json()
    state = server.post("/api/segment", {"dataset": dataset["id"]})
    stability = server.client.get(f"/api/runs/{state['id']}/stability").raise_for_status().json()
    assert len(stability["per_cluster"]) == state["settings"]["k"]


def usual_script(path: Path) -> None:
    deadline = time.perf_counter() + PATIENCE
    rows = StandardScaler().fit_transform(pandas.read_csv(path).drop(columns="customer_id"))
    sample = SILHOUETTE_SAMPLE if len(rows) > SILHOUETTE_SAMPLE else None
    for k in range(2, 11):
        labels = KMeans(k, n_init=10, random_state=0).fit_predict(rows)
        silhouette_score(rows, labels, sample_size=sample, random_state=0)
        if time.perf_counter() > deadline:
            return


def timing(options: Options) -> Section:
    sizes = {1_000: 3} if options.quick else {1_000: 7, 10_000: 1, 1_000_000: 1}
    rows = []
    with tempfile.TemporaryDirectory() as scratch, serve() as server:
        for job in (partial(ours, server), usual_script):
            job(write_customers(Path(scratch, "first.csv"), 500, 2))
        for size, (shape, spread) in product(sizes, {"four groups": 2, "one cloud": 0}.items()):
            path = write_customers(Path(scratch, "table.csv"), size, spread)
            times = race(
                {"ours": partial(ours, server, path), "peer": partial(usual_script, path)}, sizes[size]
            )
            own, peer = times["ours"], times["peer"]
            over = "over " * (peer > PATIENCE)
            rows.append([f"{size:,}", shape, ms(own), over + ms(peer), f"{over}{peer / own:.1f}×"])
    method = (
        "A CSV of an id and 6 numbers, 3 of them log-normal. Ours is the upload, `segment` with no settings "
        "and `stability`, over HTTP. The script is pandas, `StandardScaler`, and `KMeans(n_init=10)` with a "
        f"silhouette for k = 2 to 10, in-process; past {SILHOUETTE_SAMPLE:,} rows its silhouette samples "
        f"that many. It is stopped after {PATIENCE} s. Medians of 7 alternating rounds at 1,000 rows, and "
        "one round of the others."
    )
    return Section("Segmenting a table", method, ["rows", "data", "ours", "usual script", "ratio"], rows)


def clouds(kind: str, count: int) -> Iterator[Case]:
    random = np.random.default_rng(list(kind.encode()))
    for _ in range(count):
        shape = int(150 * (2_000 / 150) ** random.random()), int(21 ** random.random())
        rows = random.random(shape) if kind == "uniform" else random.normal(size=shape)
        yield (np.exp(rows) if kind == "log-normal" else rows), 1


def mixtures(count: int) -> Iterator[Case]:
    random = np.random.default_rng(2)
    while count:
        k, dims = int(random.integers(2, 13)), int(31 ** random.random())
        truth = random.choice(k, int(20 * k * 15 ** random.random()), p=random.dirichlet(np.full(k, 5)))
        shape = len(truth), dims
        noise = (random.normal(size=shape), random.uniform(-1.7, 1.7, shape), random.standard_t(5, shape))[
            count % 3
        ]
        centres = random.uniform(-1, 1, (k, dims)) * random.uniform(4, 10) * k ** (1 / dims) / np.sqrt(dims)
        rows = centres[truth] + noise * random.uniform(0.5, 1.2, (k, dims))[truth]
        if adjusted_rand_score(truth, descent_lab.fit(rows, k).labels) >= RECOVERED:
            count -= 1
            yield rows, k


def published(folder: Path) -> Iterator[Case]:
    for name, k in PUBLISHED.items():
        yield np.loadtxt(folder / f"{name}.csv", delimiter=",", skiprows=1), k


def accuracy(options: Options) -> Section:
    count = 10 if options.quick else 100
    families = {f"one {kind} cloud": clouds(kind, count) for kind in ("uniform", "Gaussian", "log-normal")}
    families["generated clusters"] = mixtures(count)
    if options.reference:
        families[", ".join(PUBLISHED)] = published(options.reference)
    rows = []
    for name, cases in families.items():
        verdicts = []
        for points, k in cases:
            sweep = descent_lab.sweep(points, 1, k + 10)
            widths = {each: width for each, width in sweep.silhouettes.items() if width is not None}
            verdicts.append((sweep.suggested_k == k, max(widths, key=widths.__getitem__) == k))
        rows.append([name, len(verdicts), *np.sum(verdicts, axis=0)])
    method = (
        "`sweep` from k = 1 to ten above the known k, which is 1 for a cloud. Clouds have 150 to 2,000 rows "
        "and 1 to 20 columns. Generated sets have 2 to 12 Gaussian, uniform or heavy-tailed clusters of "
        "uneven size and spread in 1 to 30 columns, and count if k-means recovers them (adjusted Rand index "
        f"{RECOVERED}). The thresholds were set on other generated sets, with the published ones in view."
    )
    return Section("The suggested k", method, ["data", "sets", "right", "right by silhouette alone"], rows)


def measure(options: Options) -> list[Section]:
    return [timing(options), accuracy(options)]
