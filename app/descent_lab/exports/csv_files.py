"""A run's results as CSV. Importing this loads polars."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

import numpy as np
import polars as pl

from descent_lab.data import cells
from descent_lab.data.table import BATCH_CELLS, Table
from descent_lab.data.writing import csv_header, csv_rows
from descent_lab.model import Floats, Labels
from descent_lab.runs.snapshot import RunSnapshot


def labelled_csv(snapshot: RunSnapshot, count_from: int = 0) -> Iterator[bytes]:
    """The user's own table plus `cluster`, and each component's probability if the method has them."""
    # Whatever can be refused is refused here, before the answer has begun.
    table, labels = snapshot.table, snapshot.labels()

    def chunks() -> Iterator[bytes]:
        if (labels >= 0).any():
            # The solver stays on loan for as long as it is making probabilities.
            with snapshot.cluster_solver() as solver:
                if batches := solver.probabilities(snapshot.step.state):
                    yield from _chunks(table, labels, count_from, _Queue(batches, solver.settings.k))
                    return
        yield from _chunks(table, labels, count_from, None)

    return chunks()


def centroids_csv(snapshot: RunSnapshot, count_from: int) -> bytes:
    with snapshot.cluster_solver():
        state = snapshot.report()
    centroids = np.asarray(state["centroids"])
    clusters = np.arange(len(centroids)) + count_from
    own = {"cluster": clusters, "size": state.get("sizes"), "weight": state.get("weights")}
    own = {name: values for name, values in own.items() if values is not None}
    names = list(state["columns"])
    columns = [*(pl.Series(np.asarray(values)) for values in own.values()), *cells.spell(centroids.T)]
    return csv_header([*unused_names(list(own), names), *names]) + csv_rows([], columns)


def history_csv(history: Sequence[dict[str, Any]]) -> bytes:
    """Methods add fields of their own, and a run may change its method."""
    names = list(
        dict.fromkeys(["step", "iteration", "phase", "J", *(name for step in history for name in step)])
    )
    texts = [[None if step.get(name) is None else str(step[name]) for step in history] for name in names]
    return csv_header(names) + csv_rows([pl.Series(column, dtype=pl.String) for column in texts])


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


def _chunks(table: Table, labels: Labels, count_from: int, probabilities: _Queue | None) -> Iterator[bytes]:
    k = probabilities.width if probabilities else 0
    added = ["cluster", *(f"probability_{cluster + count_from}" for cluster in range(k))]
    yield csv_header([*table.headings, *unused_names(added, table.headings)])
    first = 0
    for batch in table.batches():
        for frame in batch.iter_slices(BATCH_CELLS // (k + 1)):
            here = labels[first : first + frame.height]
            first += frame.height
            numbers = [pl.Series(here).replace(-1, None) + count_from]
            if probabilities:
                spread = np.full((k, len(here)), np.nan)
                spread[:, here >= 0] = probabilities.take(int((here >= 0).sum())).T
                numbers += [pl.Series(column, nan_to_null=True) for column in spread]
            yield csv_rows(frame.get_columns(), numbers)


def unused_names(names: Sequence[str], users: Sequence[str]) -> list[str]:
    """Our column names give way to the user's, all with the same ending."""
    taken = {name.lower() for name in users}
    endings = (f"_{copy}" if copy > 1 else "" for copy in count(1))
    ending = next(end for end in endings if taken.isdisjoint(name + end for name in names))
    return [name + ending for name in names]
