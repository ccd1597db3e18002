"""What the table holds. Rows and clusters are counted from 1, as on the page."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from descent_lab.errors import OutOfTurn, TooLarge
from descent_lab.limits import BY_HAND_COLUMNS, BY_HAND_K, BY_HAND_ROWS
from descent_lab.runs.service import RunService
from descent_lab.runs.snapshot import RunSnapshot
from descent_lab.runs.steps import BEGINNINGS
from descent_lab.solvers.protocol import AnySolver, Phase

MOST_STEPS = 2_100
MOST_CELLS = 60_000

_CLOSING_STEPS = 2
_DISTANCES = "$d_j^2$ is a point's squared distance to centroid $j$."
_RESPONSIBILITIES = "$r_j$ is the responsibility of component $j$ for a point."


@dataclass(frozen=True)
class Column:
    name: str
    # The heading in LaTeX. A column of the user's has none: its name is set as text.
    tex: str | None = None
    decimals: int | None = None
    # A sentence on what its heading means.
    key: str | None = None


Cell = float | int | str | None
Line = dict[Column, Cell]

ROW = Column("row", "Point")
CLUSTER = Column("cluster", "Cluster")
SIZE = Column("size", "Points")
WEIGHT = Column("weight", "Weight", decimals=4)


@dataclass(frozen=True)
class Stage:
    """One step, with a line for each point, each centroid or the position."""

    step: int
    iteration: int
    phase: Phase
    J: float | None
    lines: list[Line]


@dataclass(frozen=True)
class Worked:
    # The State of the last step.
    state: dict[str, Any]
    method: type[AnySolver]
    legend: list[str]
    clusters: bool
    by_point: bool
    stages: list[Stage]
    # The steps that there was no room for, before the closing ones.
    left_out: range


def work_through(service: RunService, snapshot: RunSnapshot) -> Worked:
    """The steps since the last start or edit, up to the snapshot's."""
    if snapshot.step.state.params is None:
        raise OutOfTurn("The run has no start at this step, so no steps to set out; call init first.")
    run, last = snapshot.run.id, snapshot.step.number
    history = service.entries(run, last)
    first = max((entry["step"] for entry in history if entry["phase"] in BEGINNINGS), default=0)
    state = snapshot.report()
    by_point = snapshot.clusters and (
        state["clustered_rows"] <= BY_HAND_ROWS
        and state["settings"]["k"] <= BY_HAND_K
        and len(state["columns"]) <= BY_HAND_COLUMNS
    )
    room = _room(snapshot, by_point)
    closing = last + 1 - _CLOSING_STEPS
    left_out = range(first + room - _CLOSING_STEPS, closing)
    spans = [(first, left_out.start - 1), (closing, last)] if left_out else [(first, last)]
    snapshots = [each for span in spans for each in service.walk(run, *span)]
    stages = [_stage(each, by_point) for each in snapshots if _is_news(each)]
    with snapshot.solver() as solver:
        return Worked(state, type(solver), solver.legend(), snapshot.clusters, by_point, stages, left_out)


def columns_of(lines: list[Line]) -> list[Column]:
    return list(dict.fromkeys(column for line in lines for column in line))


def _room(snapshot: RunSnapshot, by_point: bool) -> int:
    """How many steps fit."""
    if not snapshot.clusters:
        return MOST_STEPS
    setup = snapshot.step.setup
    k, dims = snapshot.k, len(setup.columns)
    cells = k * (dims + 4) + (setup.clustered_rows * (dims + k + 2) if by_point else 0)
    if cells * (_CLOSING_STEPS + 1) > MOST_CELLS:
        raise TooLarge(
            f"{k:,} centroids in {dims:,} columns are too many for a table of steps; "
            "export the centroids and the history of J instead."
        )
    # Reading a step also reads what the table leaves out, such as wide covariances.
    return max(
        _CLOSING_STEPS + 1, min(MOST_STEPS, MOST_CELLS // max(cells, snapshot.step.state.numbers // 100))
    )


def _is_news(snapshot: RunSnapshot) -> bool:
    """Fitting a parabola leaves the position as it was."""
    return snapshot.step.state.params is not None and snapshot.step.state.phase is not Phase.APPROXIMATE


def _stage(snapshot: RunSnapshot, by_point: bool) -> Stage:
    state = snapshot.report()
    if not snapshot.clusters:
        with snapshot.solver() as solver:
            numbers = solver.worked_numbers(snapshot.step.state)
        lines: list[Line] = [{Column(name, tex): value for name, tex, value in numbers}]
    elif state["phase"] is not Phase.ASSIGN:
        lines = list(_centroids(state, by_point))
    elif by_point:
        lines = list(_points(snapshot))
    else:
        lines = [{}]
    return Stage(state["step"], state["iteration"], state["phase"], state["J"], lines)


def _coordinates(names: tuple[str, ...], values: Any) -> Line:
    return {Column(name): float(value) for name, value in zip(names, values, strict=True)}


def _centroids(state: dict[str, Any], by_point: bool) -> Iterator[Line]:
    centroids = state["centroids"]
    if state["scale"] is not None:
        # Undoing the standardisation leaves a rounding error where there was a zero.
        centroids = np.where(np.abs(centroids) < 1e-14 * state["scale"], 0.0, centroids)
    for j, centroid in enumerate(centroids):
        line: Line = {CLUSTER: j + 1, **_coordinates(state["columns"], centroid)}
        if state.get("weights") is not None:
            line[WEIGHT] = float(state["weights"][j])
        elif by_point and state.get("sizes") is not None:
            line[SIZE] = int(state["sizes"][j])
        if by_point and state.get("covariances") is not None:
            line |= _covariance(np.asarray(state["covariances"][j]))
        yield line


def _covariance(entries: Any) -> Line:
    """One variance, a vector of them, or a matrix."""
    if entries.size == 1:
        return {Column("variance", r"$\sigma^2$"): entries.item()}
    matrix = entries if entries.ndim == 2 else np.diag(entries)
    return {
        Column(f"covariance_{a + 1}_{b + 1}", rf"$\Sigma_{{{a + 1}{b + 1}}}$"): float(matrix[a, b])
        for a, b in combinations_with_replacement(range(len(matrix)), 2)
        if a == b or entries.ndim == 2
    }


def _points(snapshot: RunSnapshot) -> Iterator[Line]:
    setup, kept = snapshot.step.setup, snapshot.selection.kept
    rows = np.arange(setup.rows) if kept is None else np.flatnonzero(kept)
    points = np.column_stack([column[rows] for column in snapshot.columns()])
    with snapshot.cluster_solver() as solver:
        found = [solver.explain(snapshot.step.state, index) for index in range(len(rows))]
    for row, point, explained in zip(rows, points, found, strict=True):
        line: Line = {ROW: int(row) + 1, **_coordinates(setup.columns, point)}
        if explained.responsibilities is None:
            for j, distance in enumerate(explained.squared_distances, 1):
                line[Column(f"squared_distance_{j}", f"$d_{j}^2$", key=_DISTANCES)] = distance
        else:
            for j, share in enumerate(explained.responsibilities, 1):
                line[Column(f"responsibility_{j}", f"$r_{j}$", decimals=4, key=_RESPONSIBILITIES)] = share
        yield line | {CLUSTER: None if explained.label is None else explained.label + 1}
