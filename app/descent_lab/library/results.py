"""What the library's functions return."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self, cast

import numpy as np
from numpy.typing import NDArray

from descent_lab.data.columns import default_names
from descent_lab.data.table import Table
from descent_lab.library import inputs
from descent_lab.library.guest import plain_errors, working
from descent_lab.model import Floats, Ints, Labels
from descent_lab.notes import Note
from descent_lab.runs.snapshot import RunSnapshot
from descent_lab.runs.steps import Step
from descent_lab.segments import prediction
from descent_lab.segments.summary import Summary
from descent_lab.solvers.choice import Choice
from descent_lab.solvers.clustering import AnyClusterSolver
from descent_lab.solvers.protocol import Phase, Status
from descent_lab.solvers.recipe import Recipe


class Result:
    """A run at one step, with its history and a copy of its data.

    Each field of the REST API's State is an attribute too, such as a mixture's `weights` and `bic`.
    """

    def __init__(self, run: RunSnapshot, history: list[Step], step: int | None = None) -> None:
        self._history = history
        self._snapshot = run.at(history[-1 if step is None else step])

    @property
    def J(self) -> float:
        """The objective: for clustering, its mean over the rows."""
        value = self._snapshot.step.state.J
        return np.nan if value is None else value

    @property
    def status(self) -> Status:
        return self._snapshot.step.state.status

    @property
    def phase(self) -> Phase:
        """The last action."""
        return self._snapshot.step.state.phase

    @property
    def iteration(self) -> int:
        return self._snapshot.step.state.iteration

    @property
    def notes(self) -> tuple[Note, ...]:
        """What you should know about it."""
        return tuple(self._state["notes"])

    @property
    def steps(self) -> list[Self]:
        """The run at its start and after each half-step up to this one."""
        numbers = range(1, self._snapshot.step.number + 1)
        return [type(self)(self._snapshot, self._history, number) for number in numbers]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the .descentlab file that the page opens."""
        from descent_lab.library import opening

        with plain_errors():
            opening.save(self._snapshot, self._history, Path(path))

    def save_html(self, path: str | os.PathLike[str]) -> None:
        """Write one web page that replays the run, with no server and no network."""
        from descent_lab.exports.page import page_html

        with plain_errors():
            Path(path).write_text(page_html(self._snapshots), "utf-8")

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        """In a notebook: the player, or where scripts do not run, a picture."""
        from descent_lab.exports.page import notebook_html
        from descent_lab.exports.still import still_svg

        return {"text/html": notebook_html(self._snapshots), "image/svg+xml": still_svg(self._snapshots)}

    def open(self, server: str | None = None, *, browser: bool = True, block: bool | None = None) -> str:
        """Open it in the page, and return its address.

        Without the address of a `server`, a private one runs for as long as Python does. So a script waits
        here for Ctrl-C, unless `block` is False.
        """
        from descent_lab.library import opening

        with plain_errors():
            return opening.show(self._snapshot, self._history, server, browser, block)

    @property
    def _snapshots(self) -> list[RunSnapshot]:
        return [self._snapshot.at(step) for step in self._history[: self._snapshot.step.number + 1]]

    @cached_property
    def _state(self) -> dict[str, Any]:
        return self._snapshot.report()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._state:
            raise AttributeError(f"This {type(self).__name__} has no attribute {name!r}")
        value = self._state[name]
        # The steps share their arrays, so a caller gets one that it may change.
        return value.copy() if isinstance(value, np.ndarray) else value

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._state]

    def __reduce__(self) -> tuple[Any, ...]:
        snapshot = self._snapshot
        return _restored, (
            type(self),
            snapshot.table if snapshot.has_rows else None,
            self._history,
            snapshot.step.number,
        )

    def __repr__(self) -> str:
        count = f"{self.iteration} iteration{'' if self.iteration == 1 else 's'}"
        notes = "".join(f"\n  {note.message}" for note in self.notes)
        return f"<{self._title}: {self.status} after {count}, J = {self.J:.6g}{notes}>"

    @property
    def _title(self) -> str:
        return self._snapshot.step.setup.method.name


def _restored(kind: type[Result], table: Table | None, history: list[Step], step: int) -> Result:
    setup = history[0].setup
    return kind(RunSnapshot.in_memory(setup.method, setup.settings, table), history, step)


class Descent(Result):
    """Where a descent on a formula has got to. `J` is the function's value there."""

    @property
    def position(self) -> Floats:
        return np.array(self._state["position"])

    @property
    def path(self) -> Floats:
        """The start, and then the position after each update."""
        return np.array([each.position for each in self.steps if each.phase is not Phase.APPROXIMATE])

    @property
    def _title(self) -> str:
        return f"descent to {self.position}"


class Clustering(Result):
    """Centroids are in the data's own units; `J` and `inertia` are in the units that were clustered."""

    @property
    def k(self) -> int:
        return self._snapshot.k

    @cached_property
    def labels(self) -> NDArray[np.int32]:
        """Each row's cluster, counted from 0; -1 for a row that is left out."""
        return self._snapshot.labels().astype(np.int32)

    @property
    def centroids(self) -> Floats:
        """One row for each cluster, with an entry for each of `columns`."""
        return np.array(self._state["centroids"])

    @property
    def columns(self) -> list[str]:
        return list(self._snapshot.step.setup.columns)

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.labels + 1, minlength=self.k + 1)[1:]

    @property
    def inertia(self) -> float:
        """J summed over the rows: for k-means, the sum of squared distances."""
        inertia: float | None = self._state.get("inertia")
        return np.nan if inertia is None else inertia

    def predict(self, data: inputs.Data) -> NDArray[np.int32]:
        """The clusters of new rows. A frame's columns are matched by name, and an array's by place."""
        return self._predicted(data)[0].astype(np.int32)

    def predict_proba(self, data: inputs.Data) -> Floats:
        """For each new row, the probability of each cluster. Under k-means they are 0 or 1."""
        labels, probabilities = self._predicted(data)
        return (
            (labels[:, None] == np.arange(self.k)).astype(float) if probabilities is None else probabilities
        )

    def _predicted(self, data: inputs.Data) -> tuple[Labels, Floats | None]:
        with plain_errors():
            step = self._snapshot.step
            if inputs.has_names(data):
                table = inputs.table_of(data, {})
                if self._has_names or set(table.names) >= set(step.setup.layout.sources):
                    return self._predicted_by_name(table)
            rows = inputs.numbers_of(data)
            if step.setup.layout.recipe:
                return self._predicted_by_name(Table.of_numbers(rows, self._given_names))
            solver = self._solver
            if solver.screens_rows and not step.setup.standardized and rows.shape[1] == solver.points.dims:
                labels, probabilities = solver.predict(step.state, rows)
                if labels.min(initial=0) >= 0:
                    return labels, probabilities
            inputs.need_finite(rows)
            return solver.predict(step.state, step.setup.scaling.to_clustered(rows, "rows"))

    def _predicted_by_name(self, table: Table) -> tuple[Labels, Floats | None]:
        with self._snapshot.clustering() as clustering:
            found = prediction.predict(clustering, table)
        for note in found.notes:
            if note.code != "filled":
                warnings.warn(note.message, stacklevel=4)
        return found.labels, found.probabilities

    @cached_property
    def _given_names(self) -> list[str]:
        return [
            name for name in self._snapshot.table.names if name != self._snapshot.step.setup.layout.weight
        ]

    @property
    def _has_names(self) -> bool:
        """False after a fit on bare numbers."""
        return self._given_names != list(default_names(len(self._given_names)))

    @cached_property
    def _solver(self) -> AnyClusterSolver:
        """Its own, since borrowing the run's takes longer than predicting a hundred rows."""
        return cast(
            AnyClusterSolver,
            self._snapshot.cache.new_solver(self._snapshot.source, self._snapshot.step.setup),
        )

    @property
    def _title(self) -> str:
        return f"{super()._title} with k = {self.k} on {self._snapshot.step.setup.rows:,} rows"


class Segments(Clustering):
    """A clustering of prepared columns."""

    @property
    def recipe(self) -> Recipe:
        """For each column, how it was used and why. It can be given to `segment` again, changed."""
        recipe: Recipe = self._state["recipe"]
        return recipe

    @property
    def choice(self) -> Choice | None:
        """Why it has this k, unless k was given."""
        return self._snapshot.step.setup.choice

    @cached_property
    def summary(self) -> Summary:
        """Each segment's size, traits, stability and typical rows, and each column's profile."""
        with working(True) as report:
            return self._snapshot.summary(report)

    def save_report(self, path: str | os.PathLike[str]) -> None:
        """Write the report as one web page, or for a path that ends in .xlsx as a workbook with the rows."""
        from descent_lab.exports.report.page import report_page
        from descent_lab.exports.report.workbook import report_workbook

        file, snapshot = Path(path), self._snapshot
        with plain_errors():
            if file.suffix.lower() == ".xlsx":
                file.write_bytes(report_workbook(self.summary, snapshot.table, snapshot.labels()))
            else:
                file.write_text(report_page(self.summary, file.stem, snapshot.step.setup), "utf-8")


@dataclass(frozen=True)
class Sweep:
    """The best fit and its silhouette for each k that was tried."""

    fits: dict[int, Clustering]
    silhouettes: dict[int, float | None]
    suggested_k: int | None
    reason: str
    notes: Sequence[Note]

    @property
    def best(self) -> Clustering:
        """The fit for the suggested k."""
        if self.suggested_k is None:
            raise ValueError(self.reason)
        return self.fits[self.suggested_k]

    def __repr__(self) -> str:
        widths = {k: "" if width is None else f"{width:.3f}" for k, width in self.silhouettes.items()}
        lines = [f"{k:>4}{fit.J:>14.6g}{widths[k]:>12}" for k, fit in self.fits.items()]
        return "\n".join([f"{'k':>4}{'J':>14}{'silhouette':>12}", *lines, self.reason])
