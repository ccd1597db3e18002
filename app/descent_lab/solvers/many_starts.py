"""Where different starts lead: the distinct local optima, and how often each kind of start reaches them."""

import hashlib
from dataclasses import dataclass
from itertools import product
from typing import Annotated

import numpy as np
from pydantic import Field

from descent_lab.errors import TooLarge
from descent_lab.limits import MAX_ANSWER_NUMBERS, MAX_SEED
from descent_lab.model import Integers, Labels, Matrix, Progress, part_of
from descent_lab.solvers.clustering import AnyClusterSolver
from descent_lab.solvers.fit import fit_from
from descent_lab.solvers.kmeans.search.race import first_rows
from descent_lab.solvers.protocol import Status

_SHOWN_ROWS = 600


@dataclass(frozen=True)
class Optimum:
    """One way to split the points, as the first start that reached it found it."""

    J: float | None
    within: float | None
    between: float | None
    status: Status
    collapsed: bool
    iterations: int
    start: Annotated[str, Field(description="With `seed`, the body of an init that leads here.")]
    seed: int
    centroids: Matrix
    labels: Annotated[Integers, Field(description="For the gallery's `rows`.")]
    reached: Annotated[dict[str, int], Field(description="How often each kind of start ended here.")]


@dataclass(frozen=True)
class Gallery:
    starts: list[str]
    each: int
    rows: Annotated[Integers, Field(description="Some hundreds of the rows, for thumbnails.")]
    ends: Annotated[list[Optimum], Field(description="By J, with collapsed fits last.")]


def many_starts(solver: AnyClusterSolver, kinds: list[str] | None, each: int, progress: Progress) -> Gallery:
    """Seeds count up from the solver's own."""
    points, k = solver.points, solver.settings.k
    kinds = list(dict.fromkeys(kinds or solver.start_names))
    seeds = [(solver.settings.seed + offset) % (MAX_SEED + 1) for offset in range(each)]
    starts = {
        (kind, seed): solver.start_type.model_validate({"start": kind, "seed": seed})
        for seed, kind in product(seeds, kinds)
    }
    if len(starts) * k * points.dims > MAX_ANSWER_NUMBERS:
        raise TooLarge(f"The centroids would come to over {MAX_ANSWER_NUMBERS:,} numbers; lower `each`.")
    shown = np.sort(np.random.default_rng(0).choice(points.count, min(points.count, _SHOWN_ROWS), False))
    optima: dict[bytes, Optimum] = {}
    for index, ((kind, seed), start) in enumerate(starts.items()):
        doing = f"Start {index + 1} of {len(starts)}"
        fit = fit_from(solver, start, part_of(progress, index / len(starts), 1, doing))
        labels = solver.labels(fit.end)
        assert labels is not None
        if (key := _fingerprint(labels, k)) not in optima:
            parts = solver.objective(fit.end)
            optima[key] = Optimum(
                J=fit.end.J,
                within=parts.within,
                between=parts.between,
                status=fit.end.status,
                collapsed=fit.collapsed,
                iterations=fit.end.iteration,
                start=kind,
                seed=seed,
                centroids=points.scaling.to_own(solver.centroids(fit.end)),
                labels=labels[shown],
                reached=dict.fromkeys(kinds, 0),
            )
        optima[key].reached[kind] += 1
    ranked = sorted(optima.values(), key=lambda end: (end.collapsed, np.inf if end.J is None else end.J))
    return Gallery(kinds, each, shown, ranked)


def _fingerprint(labels: Labels, k: int) -> bytes:
    """The same for every numbering of the same clusters."""
    return hashlib.sha256(first_rows(labels, k)[labels].data).digest()
