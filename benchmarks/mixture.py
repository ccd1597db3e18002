"""EM's time for an iteration beside scikit-learn's, and how good a fit the search finds."""

import json
import statistics
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from benchmarks import mixture_choice
from benchmarks.harness import Options, Section, ms, race, seconds
from descent_lab.model import Floats
from scripts.live_server import Server, serve

# Rows, columns and k.
SHAPES = [(500_000, 2, 8), (100_000, 8, 16), (50_000, 32, 10)]


def measure(options: Options) -> list[Section]:
    with serve() as server:
        sections = [_speed(server, options.quick), *mixture_choice.sections(server, options.quick)]
        if options.reference:
            sections.append(_quality(server, options.reference, options.quick))
    return sections


def _speed(server: Server, quick: bool) -> Section:
    iterations, rounds = (10, 1) if quick else (20, 3)
    return Section(
        "Mixtures: one EM iteration",
        f"Full covariances on overlapping blobs, {iterations} iterations from the same start, median of "
        f"{rounds}. Ours is `init` and `converge` over REST with every half-step stored; scikit-learn's is "
        "`fit` in-process with `reg_covar=0`. Both also make one pass more than they iterate.",
        ["rows × columns, k", "ours", "scikit-learn", "ratio"],
        [_speed_row(server, shape, iterations, rounds) for shape in SHAPES],
    )


def _speed_row(server: Server, shape: tuple[int, int, int], iterations: int, rounds: int) -> list[str]:
    count, dims, k = shape
    rows = mixture_choice.overlapping_blobs(count, dims, k)
    run = server.post("/api/runs", {"method": "mixture", "dataset": server.upload(rows), "k": k})["id"]
    means: dict[str, Floats] = {}

    def ours() -> None:
        server.post(f"/api/runs/{run}/init", {"centroids": rows[:k].tolist(), "covariances": [1] * k})
        state = server.post(f"/api/runs/{run}/converge", {"max_iterations": iterations})
        assert state["iteration"] == iterations
        means["ours"] = np.array(state["centroids"])

    def theirs() -> None:
        start = {
            "weights_init": np.full(k, 1 / k),
            "means_init": rows[:k],
            "precisions_init": [np.eye(dims)] * k,
        }
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model = GaussianMixture(
                k, reg_covar=0, tol=0, max_iter=iterations, init_params="random_from_data"
            )
            means["theirs"] = model.set_params(**start).fit(rows).means_

    times = race({"ours": ours, "theirs": theirs}, rounds)
    difference = np.abs(means["ours"] - means["theirs"]).max()
    assert difference < 1e-8, f"The means differ from scikit-learn's by {difference:g}."
    return [
        f"{count:,} × {dims}, k={k}",
        ms(times["ours"] / iterations),
        ms(times["theirs"] / iterations),
        f"{times['theirs'] / times['ours']:.1f}×",
    ]


def _quality(server: Server, reference: Path, quick: bool) -> Section:
    seeds = 1 if quick else 5
    cases = json.loads((reference / "answers.json").read_text())["mixture"]
    header = [
        "data",
        "k",
        "covariance",
        "published",
        "worst seed",
        "difference",
        "collapsed",
        "time for a fit",
    ]
    rows, times = zip(*(_quality_row(server, reference, case, seeds) for case in cases), strict=True)
    print(Section("Mixtures: each published fit", "", header, rows).markdown())
    met = sum(float(row[5]) > -0.1 and not row[6] for row in rows)
    return Section(
        "Mixtures: the default fit",
        f"`POST /api/fit` with seeds below {seeds}, on iris and Old Faithful with k up to 3, against the "
        "log-likelihoods published for mclust, Rmixmod, EMCluster and mixtools. One is met if every seed "
        "comes within 0.1 of it, or beats it, with no collapsed component.",
        ["published", "met", "median time", "longest time"],
        [[len(cases), met, ms(statistics.median(times)), ms(max(times))]],
    )


def _quality_row(
    server: Server, reference: Path, case: dict[str, Any], seeds: int
) -> tuple[list[Any], float]:
    table = np.genfromtxt(reference / case["file"], delimiter=",", names=True)
    dataset = server.upload(np.column_stack([table[name] for name in case["columns"]]))
    body = {"method": "mixture", "dataset": dataset, "k": case["k"], "covariance": case["covariance"]}
    fits: list[dict[str, Any]] = []
    took = seconds(
        lambda: fits.extend(server.post("/api/fit", {**body, "seed": seed}) for seed in range(seeds))
    )
    assert all(fit["parameters"] == case["parameters"] for fit in fits)
    worst = min(fit["log_likelihood"] for fit in fits)
    return [
        Path(case["file"]).stem + (f", {case['columns'][0]} alone" if len(case["columns"]) == 1 else ""),
        case["k"],
        case["covariance"],
        f"{case['log_likelihood']:.3f}",
        f"{worst:.3f}",
        f"{worst - case['log_likelihood']:+z.3f}",
        sum(bool(fit["collapsed"]) for fit in fits),
        ms(took / seeds),
    ], took / seeds
