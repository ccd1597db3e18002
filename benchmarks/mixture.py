"""EM's time for an iteration beside scikit-learn's, and how good a fit the search finds."""

import json
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from benchmarks.harness import Options, Section, ms, race, seconds
from descent_lab.model import Floats
from scripts.live_server import Server, serve

# Rows, columns, k, and how many times faster than scikit-learn an iteration must be.
SHAPES = [(500_000, 2, 8, 30), (100_000, 8, 16, 15), (50_000, 32, 10, 5)]


def measure(options: Options) -> list[Section]:
    with serve() as server:
        sections = [_speed(server, options.quick)]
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
        ["rows × columns, k", "ours", "scikit-learn", "ratio", "target", "largest difference in a mean"],
        [_speed_row(server, shape, iterations, rounds) for shape in SHAPES],
    )


def _speed_row(server: Server, shape: tuple[int, int, int, int], iterations: int, rounds: int) -> list[str]:
    count, dims, k, target = shape
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(k, dims)) * 3 / dims**0.5
    rows = rng.choice(centres, count) + rng.normal(size=(count, dims))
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
        f"{target}×",
        f"{difference:.0e}",
    ]


def _quality(server: Server, reference: Path, quick: bool) -> Section:
    seeds = 1 if quick else 5
    cases = json.loads((reference / "answers.json").read_text())["mixture"]
    return Section(
        "Mixtures: the default fit",
        f"`POST /api/fit` with seeds below {seeds} against published log-likelihoods. The target is "
        "to come within 0.1 of each, or to beat it, with no collapsed component.",
        ["data", "k", "covariance", "published", "worst seed", "difference", "collapsed", "time for a fit"],
        [_quality_row(server, reference, case, seeds) for case in cases],
    )


def _quality_row(server: Server, reference: Path, case: dict[str, Any], seeds: int) -> list[object]:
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
    ]
