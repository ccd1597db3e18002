"""Where different starts lead, and how k-means++ picks one. Nothing here is stored."""

import hashlib
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from descent_lab.errors import BadInput, TooLarge
from descent_lab.limits import MAX_ANSWER_NUMBERS, MAX_SEED
from descent_lab.model import Floats, Ints, Labels, Progress
from descent_lab.runs.optima import end_of, has_collapsed, part_of, restarted
from descent_lab.runs.snapshot import RunSnapshot
from descent_lab.solvers.kernels.distances import nearest
from descent_lab.solvers.kmeans.search.race import first_rows
from descent_lab.solvers.kmeans.seeding import plus_plus

_SHOWN_ROWS = 600


@dataclass(frozen=True)
class End:
    """One way to split the points, as the first start that reached it found it."""

    J: float | None
    within: float | None
    between: float | None
    status: str
    collapsed: bool
    iterations: int
    start: str
    seed: int
    centroids: Floats
    labels: Labels
    reached: dict[str, int]


def gallery(snapshot: RunSnapshot, kinds: list[str] | None, each: int, progress: Progress) -> dict[str, Any]:
    fresh = restarted(snapshot)
    method, points, settings = fresh.step.setup.method, fresh.selection.points, fresh.report()["settings"]
    kinds = list(dict.fromkeys(kinds or _start_names(method.start_type.model_json_schema())))
    seeds = [(settings["seed"] + offset) % (MAX_SEED + 1) for offset in range(each)]
    starts = [
        method.start_type.model_validate({"start": kind, "seed": s}) for s, kind in product(seeds, kinds)
    ]
    if len(starts) * settings["k"] * points.dims > MAX_ANSWER_NUMBERS:
        raise TooLarge(f"The centroids would come to over {MAX_ANSWER_NUMBERS:,} numbers; lower `each`.")
    shown = np.sort(np.random.default_rng(0).choice(points.count, min(points.count, _SHOWN_ROWS), False))
    ends: dict[bytes, End] = {}
    for index, start in enumerate(starts):
        doing = f"Start {index + 1} of {len(starts)}"
        end = end_of(fresh, start, part_of(progress, index / len(starts), 1, doing))
        with end.cluster_solver() as solver:
            labels = solver.labels(end.step.state)
        assert labels is not None
        body, key = start.model_dump(), _fingerprint(labels, settings["k"])
        if key not in ends:
            ends[key] = _described(end, body["start"], body["seed"], labels[shown], kinds)
        ends[key].reached[body["start"]] += 1
    ranked = sorted(ends.values(), key=lambda end: (end.collapsed, np.inf if end.J is None else end.J))
    return {"starts": kinds, "each": each, "rows": _table_rows(fresh, shown), "ends": ranked}


def _start_names(schema: dict[str, Any]) -> list[str]:
    choices = schema["properties"]["start"]["anyOf"]
    return [name for choice in choices for name in choice.get("enum", [choice.get("const")]) if name]


def _described(end: RunSnapshot, start: str, seed: int, labels: Labels, kinds: list[str]) -> End:
    state, parts = end.step.state, end.objective()
    return End(
        J=state.J,
        within=parts.within,
        between=parts.between,
        status=state.status,
        collapsed=has_collapsed(state),
        iterations=state.iteration,
        start=start,
        seed=seed,
        centroids=end.report()["centroids"],
        labels=labels,
        reached=dict.fromkeys(kinds, 0),
    )


def _fingerprint(labels: Labels, k: int) -> bytes:
    """The same for every numbering of the same clusters."""
    return hashlib.sha256(first_rows(labels, k)[labels].data).digest()


def _table_rows(snapshot: RunSnapshot, indices: Ints) -> Ints:
    kept = snapshot.selection.kept
    return indices if kept is None else np.flatnonzero(kept)[indices]


def seeding(snapshot: RunSnapshot, seed: int | None) -> dict[str, Any]:
    """The picks of an init with the start kmeans++ and this seed."""
    fresh = restarted(snapshot)
    with fresh.cluster_solver(started=False) as solver:
        points, seed = solver.points, solver.settings.seed if seed is None else seed
        picks = plus_plus(points, solver.settings.k, np.random.default_rng(seed))
    return {
        "seed": seed,
        "rows": _table_rows(fresh, picks),
        "centroids": points.scaling.to_own(points.rows(picks)),
    }


def chances(snapshot: RunSnapshot, picked: list[int]) -> Floats:
    """Each table row's chance of being drawn after these rows have been picked."""
    fresh = restarted(snapshot, 1)
    selection, rows = fresh.selection, fresh.step.setup.rows
    indices = [selection.point_of(row) if row < rows else None for row in picked]
    if None in indices:
        row = picked[indices.index(None)]
        raise BadInput(f"Row {row + 1:,} is not among those clustered; `picked` counts rows from 0.")
    points = selection.points
    weights = nearest(points, points.rows(np.array(indices)))[1] if picked else np.ones(points.count)
    return selection.per_row(weights / (weights.sum() or 1), 0)
