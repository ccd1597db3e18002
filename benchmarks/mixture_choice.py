"""Choosing k and the covariance form, beside a loop of scikit-learn fits and R's mclust."""

import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.datasets import load_wine
from sklearn.mixture import GaussianMixture

from benchmarks.harness import Section, ms, race, seconds
from descent_lab.data.published import example_table
from descent_lab.model import Floats
from scripts.live_server import Server

K_MAX = 9
# The forms that both have, with mclust's names.
FORMS = {
    "tied-spherical": "EII",
    "spherical": "VII",
    "tied-diag": "EEI",
    "diag": "VVI",
    "tied": "EEE",
    "full": "VVV",
}
# The BIC at the suggested k when every k had the whole search, at seed 0.
WHOLE_SEARCH = {"Old Faithful": 2322.19, "wine": 7068.05, "1,000 × 8": 25558.10, "50,000 × 8": 1248375.27}
_MCLUST_ROWS = 1_000
# Prints the seconds that mclust takes with all its forms, and then the best BIC of each form named.
_MCLUST = f"""
suppressMessages(library(mclust))
given <- commandArgs(TRUE)
rows <- as.matrix(read.table(given[1]))
took <- system.time(found <- mclustBIC(rows, G = 1:{K_MAX}, verbose = FALSE))[["elapsed"]]
cat(took, sprintf("%.4f", -apply(found[, given[-1]], 2, max, na.rm = TRUE)))
"""


def overlapping_blobs(count: int, dims: int, k: int) -> Floats:
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(k, dims)) * 3 / dims**0.5
    return np.asarray(rng.choice(centres, count) + rng.normal(size=(count, dims)))


def sections(server: Server, quick: bool) -> list[Section]:
    faithful = example_table("faithful")
    cases = {
        "Old Faithful": np.column_stack([faithful.numbers(name) for name in ("eruptions", "waiting")]),
        "wine": load_wine().data,
        "1,000 × 8": overlapping_blobs(1_000, 8, 5),
    } | ({} if quick else {"50,000 × 8": overlapping_blobs(50_000, 8, 5)})
    found = [
        Section(
            "Mixtures: choosing k",
            f"Full covariances, k = 1 to {K_MAX}. Ours is `POST /api/sweep`, with silhouettes and a stored "
            "run for each k; the peer is a loop of `GaussianMixture(k).fit` and `bic`, in-process. The "
            "last two sets are five overlapping blobs. A lower BIC is better.",
            ["data", "ours", "scikit-learn", "our k and BIC", "its k and BIC"],
            [_against_loop(server, name, rows) for name, rows in cases.items()],
        )
    ]
    if not shutil.which("Rscript"):
        print("R is not installed, so there is no comparison with mclust.")
        return found
    return [
        *found,
        Section(
            "Mixtures: choosing k and the form",
            'The same with `"covariance": "auto"`, beside `mclustBIC`. mclust is timed on all its 14 forms; '
            "its BIC is the best of the six that both have.",
            ["data", "ours", "mclust", "our model and BIC", "its BIC"],
            [
                _against_mclust(server, name, rows)
                for name, rows in cases.items()
                if len(rows) <= _MCLUST_ROWS
            ],
        ),
    ]


def _suggested(server: Server, dataset: str, form: str) -> dict[str, Any]:
    body = {"method": "mixture", "dataset": dataset, "covariance": form, "k_max": K_MAX}
    answer = server.post("/api/sweep", body)
    return dict(answer["results"][answer["suggested_k"] - 1])


def _against_loop(server: Server, name: str, rows: Floats) -> list[str]:
    dataset, best, bics = server.upload(rows), dict[str, Any](), dict[int, float]()

    def theirs() -> None:
        bics.update({k: GaussianMixture(k, random_state=0).fit(rows).bic(rows) for k in range(1, K_MAX + 1)})

    jobs = {"ours": lambda: best.update(_suggested(server, dataset, "full")), "theirs": theirs}
    times, k = race(jobs, 3 if len(rows) > _MCLUST_ROWS else 7), min(bics, key=bics.__getitem__)
    assert best["bic"] < WHOLE_SEARCH[name] + 0.01, f"On {name} the BIC has risen to {best['bic']}."
    return [name, *map(ms, times.values()), f"{best['k']}: {best['bic']:,.1f}", f"{k}: {bics[k]:,.1f}"]


def _against_mclust(server: Server, name: str, rows: Floats) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(file := Path(folder, "rows.txt"), rows)
        (script := Path(folder, "mclust.R")).write_text(_MCLUST)
        printed = subprocess.check_output(["Rscript", script, file, *FORMS.values()], text=True)
    their_time, *their_bics = map(float, printed.split())
    dataset, best = server.upload(rows), dict[str, Any]()
    our_time = seconds(lambda: best.update(_suggested(server, dataset, "auto")))
    for form, theirs in zip(FORMS, their_bics, strict=True):
        print(f"{name}, {form}: BIC {_suggested(server, dataset, form)['bic']:,.2f}, mclust {theirs:,.2f}")
    model = f"{best['settings']['covariance']}, {best['k']}: {best['bic']:,.1f}"
    return [name, ms(our_time), ms(their_time), model, f"{min(their_bics):,.1f}"]
