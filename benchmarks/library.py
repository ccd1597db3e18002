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
    return [_fits(options, rounds), _calls(rounds)]


def _fits(options: Options, rounds: int) -> Section:
    cases = list(published_cases(options.reference) if options.reference else own_cases())
    rows, totals = [], np.zeros(2)
    for index, case in enumerate([cases[0], *cases]):
        jobs: dict[str, Callable[[], object]] = {
            "rest": partial(time.sleep, REST_SECONDS),
            "ours": partial(descent_lab.fit, case.rows, case.k, progress=False),
            "theirs": partial(KMeans(case.k, n_init=10, random_state=0).fit, case.rows),
        }
        _, ours, theirs = race(jobs, rounds).values()
        if index:
            totals += ours, theirs
            rows.append([case.name, case.k, ms(ours), ms(theirs), f"{theirs / ours:.1f}"])
    rows.append(
        ["**total**", "", *(f"**{ms(total)}**" for total in totals), f"**{totals[1] / totals[0]:.1f}**"]
    )
    method = f"`descent_lab.fit(X, k)` and `KMeans(k, n_init=10).fit(X)`; the median of {rounds}."
    return Section("The library: a default fit", method, ["data", "k", "ours", "scikit-learn", "ratio"], rows)


def _calls(rounds: int) -> Section:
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
    rows = [
        [job, f"{a * 1e3:,.4g} ms", f"{b * 1e3:,.4g} ms", f"{b / a:.1f}"] for job, (a, b) in timed.items()
    ]
    method = f"The median of {2 * rounds + 1}, with the kernels already on disk."
    return Section(
        "The library: predicting and starting", method, ["job", "ours", "scikit-learn", "ratio"], rows
    )


def _repeat(job: Callable[[], object], times: int) -> None:
    for _ in range(times):
        job()
