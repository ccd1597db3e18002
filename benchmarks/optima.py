"""How near `fit` comes to the best known inertia, and in what time, beside scikit-learn and bkmeans."""

import json
import statistics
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
_SWEEPS = (("s1.csv", 2, 25, 15), ("r15.csv", 2, 25, 15), ("faithful.csv", 1, 8, 2))
# The peers' threads spin for a while after a fit, which would slow whoever comes next.
REST_SECONDS = 0.05


@dataclass(frozen=True)
class Case:
    name: str
    rows: Floats
    k: int
    # Without a published value, the lowest inertia of this benchmark stands in.
    best: float = np.inf


def measure(options: Options) -> list[Section]:
    seeds = range(1 if options.quick else 5)
    with serve() as server:
        method = (
            f"Mean over {len(seeds)} seed(s) of the excess over the best known inertia, and of the time. "
            "`fit` goes over REST with the dataset uploaded; the peers run in-process."
        )
        own = list(own_cases())[:: 3 if options.quick else 1]
        other = f"{method} Here the best known is the lowest that any of these runs reached."
        sections = [_compare(server, "Local optima: other data", other, own, seeds)]
        if options.reference:
            published = [
                case
                for case in published_cases(options.reference)
                if not options.quick or len(case.rows) < 20_000
            ]
            sections.insert(0, _compare(server, "Local optima: published cases", method, published, seeds))
            sections.append(_sweeps(server, options.reference))
    return sections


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


def _compare(server: Server, title: str, method: str, cases: list[Case], seeds: range) -> Section:
    names = [name for name, job in _contestants(server, cases[0]).items() if _timed(job, 0)]
    rows, gaps, times = [], [], []
    for case in cases:
        jobs = _contestants(server, case).values()
        inertias, seconds = np.array([[_timed(job, seed) for job in jobs] for seed in seeds]).T
        gaps.append(inertias.mean(axis=1) / (case.best if case.best < np.inf else inertias.min()) - 1)
        times.append(seconds.mean(axis=1))
        shape = " × ".join(f"{size:,}" for size in case.rows.shape)
        rows.append([f"{case.name}, {shape}", case.k, *map(_cell, gaps[-1], times[-1])])
    totals = map(_cell, map(statistics.fmean, np.transpose(gaps)), np.sum(times, axis=0))
    rows.append(["**mean excess, total time**", "", *(f"**{total}**" for total in totals)])
    return Section(title, method, ["data", "k", *names], rows)


def _cell(gap: float, seconds: float) -> str:
    return f"{gap:z.3%} in {ms(seconds)}"


def _sweeps(server: Server, folder: Path) -> Section:
    rows = []
    for file, k_min, k_max, known in _SWEEPS:
        body = {"dataset": server.upload(_read(folder / file)), "k_min": k_min, "k_max": k_max}
        cells = []
        for method in ("kmeans", "mixture"):
            began = time.perf_counter()
            suggested = server.post("/api/sweep", body | {"method": method})["suggested_k"]
            cells.append(f"{suggested} in {ms(time.perf_counter() - began)}")
        rows.append([Path(file).stem, f"{k_min} to {k_max}", known, *cells])
    return Section(
        "Choosing k",
        "The k that one `sweep` suggests, at default effort.",
        ["data", "range", "known k", "k-means, by valleys", "mixture, by BIC"],
        rows,
    )
