"""The Python library beside scikit-learn, both in this process."""

import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.cluster import KMeans

import descent_lab
from benchmarks.harness import Options, Section, ms, race
from benchmarks.optima import REST_SECONDS, own_cases, published_cases

_FIRST_FITS = {
    "Descent Lab": "import descent_lab; descent_lab.fit(rows, 3)",
    "scikit-learn": "from sklearn.cluster import KMeans; KMeans(3, n_init=10).fit(rows)",
}
_ROWS = "import numpy; rows = numpy.random.default_rng(0).random((150, 4))"


def measure(options: Options) -> list[Section]:
    rounds = 1 if options.quick else 3
    timed = _fits(options, rounds) | _calls(rounds)
    rows = [
        [job, f"{a * 1e3:,.4g} ms", f"{b * 1e3:,.4g} ms", f"{b / a:.1f}×"] for job, (a, b) in timed.items()
    ]
    method = (
        "Both in-process, with the kernels already on disk; medians. A default `fit` is beside "
        "`KMeans(n_init=10)` on the published cases, each after a pause."
    )
    return [Section("The library", method, ["job", "ours", "scikit-learn", "lead"], rows)]


def _fits(options: Options, rounds: int) -> dict[str, list[float]]:
    cases, timed = list(published_cases(options.reference) if options.reference else own_cases()), {}
    # The first case comes twice, so that neither side is timed while it loads.
    for case in [cases[0], *cases]:
        jobs: dict[str, Callable[[], object]] = {
            "rest": partial(time.sleep, REST_SECONDS),
            "ours": partial(descent_lab.fit, case.rows, case.k, progress=False),
            "rest again": partial(time.sleep, REST_SECONDS),
            "theirs": partial(KMeans(case.k, n_init=10, random_state=0).fit, case.rows),
        }
        _, ours, _, theirs = race(jobs, rounds if case.rows.size > 10_000 else 3 * rounds).values()
        timed[f"{case.name}, k = {case.k}"] = [ours, theirs]
        print(f"{case.name}, k = {case.k}: {ms(ours)} against {ms(theirs)}")
    closest = min(timed, key=lambda name: timed[name][1] / timed[name][0])
    return {
        f"`fit`, all {len(timed)} cases": np.sum(list(timed.values()), axis=0).tolist(),
        f"`fit`, the closest: {closest}": timed[closest],
    }


def _calls(rounds: int) -> dict[str, list[float]]:
    rng, timed = np.random.default_rng(0), {}
    for dims, k in (2, 8), (16, 32):
        training = rng.normal(size=(5_000, dims))
        ours, theirs = descent_lab.fit(training, k), KMeans(k, n_init=1).fit(training)
        for count, calls in (100, 200), (1_000_000, 1):
            new = rng.normal(size=(count, dims))
            jobs = {
                "ours": partial(_repeat, partial(ours.predict, new), calls),
                "theirs": partial(_repeat, partial(theirs.predict, new), calls),
                "rest": partial(time.sleep, REST_SECONDS),
            }
            times = list(race(jobs, 2 * rounds + 1).values())[:2]
            timed[f"`predict`, {count:,} × {dims}, k = {k}"] = [each / calls for each in times]
    starts = {
        name: partial(subprocess.check_call, [sys.executable, "-c", f"{_ROWS}; {code}"])
        for name, code in _FIRST_FITS.items()
    }
    timed["a new Python: import, and fit 150 × 4"] = list(race(starts, 2 * rounds + 1).values())
    return timed


def _repeat(job: Callable[[], object], times: int) -> None:
    for _ in range(times):
        job()
