"""A run's results as tables to download. Importing this loads polars."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
import polars as pl

from descent_lab.data.cells import frame_of
from descent_lab.data.options import Dialect
from descent_lab.data.preparation import Mask
from descent_lab.data.table import BATCH_CELLS
from descent_lab.data.writing import CSV, Columns, Sheet, unused_names, write
from descent_lab.model import Floats, Labels
from descent_lab.runs.snapshot import RunSnapshot

# The entries of a wider covariance matrix would not fit in a row of a spreadsheet.
_MOST_MATRIX_COLUMNS = 170


def labelled_rows(snapshot: RunSnapshot, count_from: int = 0, dialect: Dialect = CSV) -> Iterator[bytes]:
    """The user's own table plus, after an assign, `cluster`, `segment` and any probabilities."""
    # Whatever can be refused is refused here, before the answer has begun.
    table, labels = snapshot.table, snapshot.labels() if snapshot.clusters else np.empty(0, np.int16)
    if not (labels >= 0).any():
        return write(Sheet.of_table(table, {}, dialect), dialect)
    columns = label_columns(labels, snapshot.names, count_from)
    sheet = Sheet.of_table(table, columns, dialect)

    def chunks() -> Iterator[bytes]:
        # The solver stays on loan for as long as it is making probabilities.
        with snapshot.cluster_solver() as solver:
            if batches := solver.probabilities(snapshot.step.state):
                k = solver.settings.k
                ours = [*columns, *(f"probability_{cluster + count_from}" for cluster in range(k))]
                names = [*table.headings, *unused_names(ours, table.headings)]
                frames = _with_probabilities(sheet, snapshot.selection.kept, _Queue(batches, k))
                yield from write(replace(sheet, names=names, frames=frames), dialect)
                return
        yield from write(sheet, dialect)

    return chunks()


def label_columns(labels: Labels, names: Sequence[str], count_from: int) -> Columns:
    """`cluster`, and `segment` if the clusters have names."""
    clusters = pl.Series(labels).replace(-1, None)
    named = {"segment": pl.Series(names).gather(clusters)} if names else {}
    return {"cluster": clusters + count_from, **named}


def centroids(snapshot: RunSnapshot, count_from: int) -> Sheet:
    snapshot.need_clusters(started=True)
    state = snapshot.report()
    means, names = np.asarray(state["centroids"], np.float64), list(state["columns"])
    clusters = np.arange(len(means)) + count_from
    own: dict[str, Any] = {
        "cluster": clusters,
        "segment": snapshot.names or None,
        "size": state.get("sizes"),
        "weight": state.get("weights"),
    }
    own = {name: np.asarray(values) for name, values in own.items() if values is not None}
    widths = {} if state.get("covariances") is None else _widths(np.asarray(state["covariances"]), names)
    header = [*unused_names(list(own), names), *names, *unused_names(list(widths), names)]
    return Sheet(
        header, [frame_of([pl.Series(values) for values in (*own.values(), *means.T, *widths.values())])]
    )


def _widths(covariances: Floats, names: list[str]) -> dict[str, Floats]:
    """σ for a sphere, or for each column; and for a matrix that is not too wide, its entries too."""
    if covariances.ndim == 1:
        return {"sd": np.sqrt(covariances)}
    variances = covariances if covariances.ndim == 2 else np.diagonal(covariances, axis1=1, axis2=2)
    widths = {f"sd({name})": np.sqrt(column) for name, column in zip(names, variances.T, strict=True)}
    if covariances.ndim == 3 and len(names) <= _MOST_MATRIX_COLUMNS:
        for a, b in combinations_with_replacement(range(len(names)), 2):
            widths[f"cov({names[a]}, {names[b]})"] = covariances[:, a, b].copy()
    return widths


def history(steps: Sequence[dict[str, Any]]) -> Sheet:
    """Methods add fields of their own, and a run may change its method."""
    names = dict.fromkeys(["step", "iteration", "phase", "J", *(name for step in steps for name in step)])
    return Sheet.of({name: [_cell(step.get(name)) for step in steps] for name in names})


def _cell(value: object) -> object:
    return str(value) if isinstance(value, list | dict | bool) else value


class _Queue:
    """Hands out rows in batches of other sizes than they come in."""

    def __init__(self, batches: Iterator[Floats], width: int) -> None:
        self._batches = batches
        self.width = width
        self._waiting = np.empty((0, width))

    def take(self, rows: int) -> Floats:
        parts, have = [self._waiting], len(self._waiting)
        while have < rows:
            parts.append(next(self._batches))
            have += len(parts[-1])
        joined = np.concatenate(parts) if len(parts) > 1 else parts[0]
        self._waiting = joined[rows:]
        return joined[:rows]


def _with_probabilities(sheet: Sheet, kept: Mask | None, probabilities: _Queue) -> Iterator[pl.DataFrame]:
    first, k = 0, probabilities.width
    for batch in sheet.frames:
        for frame in batch.iter_slices(BATCH_CELLS // (k + 1)):
            rows = slice(first, first := first + frame.height)
            clustered = np.ones(frame.height, bool) if kept is None else kept[rows]
            spread = np.full((k, frame.height), np.nan)
            spread[:, clustered] = probabilities.take(int(clustered.sum())).T
            yield frame_of([*frame, *(pl.Series(column, nan_to_null=True) for column in spread)])
