"""How near `fit` comes to the best known inertia, and in what time, beside scikit-learn and bkmeans."""

import json
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from bkmeans import BKMeans
from sklearn import datasets
from sklearn.cluster import KMeans

from benchmarks.harness import Options, Section, ms
from descent_lab.model import Floats
from scripts.live_server import Server, serve

_OURS, _THOROUGH, _TEN = "fit", "fit, thorough", "scikit-learn, n_init=10"
# The peers' threads spin for a while after a fit, which would slow whoever comes next.
REST_SECONDS = 0.05
METHOD = (
    "The mean excess over the best known inertia, and the total time, averaged over 3 seeds. The published "
    "cases are iris, glass, Old Faithful and pendigits, Fränti and Sieranoja's benchmark sets, and "
    "TSPLIB's u1060. The other cases are scikit-learn's sample data and noise. Far rows are 12 outliers "
    "among 300,000 × 4, with one seed. For those two, the best known is the lowest that any of these runs "
    "reached."
)


@dataclass(frozen=True)
class Case:
    name: str
    rows: Floats
    k: int
    # Without a published value, the lowest inertia of this benchmark stands in.
    best: float = np.inf


def measure(options: Options) -> list[Section]:
    seeds = range(1 if options.quick else 3)
    groups = {"other": list(own_cases())[:: 3 if options.quick else 1], "far rows": list(_far_rows(options))}
    if options.reference:
        published = published_cases(options.reference)
        groups = {
            "published": [each for each in published if not options.quick or len(each.rows) < 20_000]
        } | groups
    with serve() as server:
        names = [name for name, job in _contestants(server, groups["other"][0]).items() if _timed(job, 0)]
        rows = [
            [f"{title} ({len(cases)})", *_compare(server, cases, seeds[:1] if title == "far rows" else seeds)]
            for title, cases in groups.items()
        ]
    return [Section("k-means: finding the best clusters", METHOD, ["cases", *names], rows)]


def _read(file: Path) -> Floats:
    return np.loadtxt(file, delimiter=",", skiprows=1)


def published_cases(folder: Path) -> Iterator[Case]:
    for row in json.loads((folder / "answers.json").read_text("utf-8"))["kmeans"]:
        yield Case(Path(row["file"]).stem, _read(folder / row["file"]), row["k"], row["inertia"])


def own_cases() -> Iterator[Case]:
    rng = np.random.default_rng(0)
    for name, rows, ks in (
        ("uniform", rng.random((2_000, 2)), (10, 100)),
        ("heavy tails", rng.standard_t(3, (3_000, 5)), (10, 40)),
        ("wine", datasets.load_wine().data, (7, 20)),
        ("breast cancer", datasets.load_breast_cancer().data, (10, 30)),
        ("diabetes", datasets.load_diabetes().data, (5, 50)),
        ("digits", datasets.load_digits().data, (10, 25, 80)),
        ("photo colours", datasets.load_sample_image("china.jpg").reshape(-1, 3)[::9], (16, 64)),
    ):
        yield from (Case(name, np.ascontiguousarray(rows, np.float64), k) for k in ks)


def _far_rows(options: Options) -> Iterator[Case]:
    for seed in range(1 if options.quick else 3):
        rng = np.random.default_rng(seed)
        rows = 10 * rng.normal(size=(6, 4))[rng.integers(6, size=300_000)] + rng.normal(size=(300_000, 4))
        rows[rng.choice(len(rows), 12, replace=False)] += rng.normal(0, 3_000, (12, 4))
        yield Case("far rows", rows, 10)


def _contestants(server: Server, case: Case) -> dict[str, Callable[[int], float]]:
    dataset = server.upload(case.rows)

    def ours(effort: str, seed: int) -> float:
        body = {"dataset": dataset, "k": case.k, "seed": seed, "effort": effort}
        return float(server.post("/api/fit", body)["inertia"])

    return {
        _OURS: partial(ours, "default"),
        _THOROUGH: partial(ours, "thorough"),
        "scikit-learn": lambda seed: KMeans(case.k, random_state=seed).fit(case.rows).inertia_,
        _TEN: lambda seed: KMeans(case.k, n_init=10, random_state=seed).fit(case.rows).inertia_,
        "bkmeans": lambda seed: BKMeans(n_clusters=case.k, random_state=seed).fit(case.rows).inertia_,
    }


def _timed(job: Callable[[int], float], seed: int) -> tuple[float, float]:
    time.sleep(REST_SECONDS)
    began = time.perf_counter()
    return job(seed), time.perf_counter() - began


def _compare(server: Server, cases: list[Case], seeds: range) -> Iterator[str]:
    """For each contestant, the mean excess and the total time."""
    gaps, times = [], []
    for case in cases:
        jobs = _contestants(server, case)
        inertias, seconds = np.array([[_timed(job, seed) for job in jobs.values()] for seed in seeds]).T
        gaps.append(inertias.mean(axis=1) / (case.best if case.best < np.inf else inertias.min()) - 1)
        times.append(seconds.mean(axis=1))
        cells = "; ".join(
            f"{name} {_cell(*each)}" for name, *each in zip(jobs, gaps[-1], times[-1], strict=True)
        )
        print(f"{case.name}, {len(case.rows):,} × {case.rows.shape[1]}, k={case.k}: {cells}", flush=True)
    return map(_cell, np.mean(gaps, axis=0), np.sum(times, axis=0))


def _cell(gap: float, seconds: float) -> str:
    return f"{gap:z.3%} in {ms(seconds)}"
