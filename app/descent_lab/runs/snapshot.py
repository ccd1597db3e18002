"""A run at one of its steps, and everything that can be read from it."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from typing_extensions import TypedDict

from descent_lab.data import plotting
from descent_lab.data.projection import Projection, onto_columns
from descent_lab.data.selection import Selection
from descent_lab.data.table import Table
from descent_lab.errors import BadInput, OutOfTurn
from descent_lab.model import Floats, Input, Labels, Progress, Vector, no_progress
from descent_lab.notes import Note
from descent_lab.runs.codec import digest_of
from descent_lab.runs.solver_cache import SolverCache, Source
from descent_lab.runs.steps import Step, unstarted
from descent_lab.segments.segmenting import Clustering, assigned
from descent_lab.segments.summary import Summary, summarise
from descent_lab.segments.wording import segment_names
from descent_lab.solvers.clustering import AnyClusterSolver, ClusterSolver, Explanation, Objective, Slice
from descent_lab.solvers.protocol import AnySolver, Phase, Status
from descent_lab.solvers.recipe import Recipe
from descent_lab.solvers.rows import RowSolver
from descent_lab.solvers.silhouette import Silhouette, silhouette
from descent_lab.store.records import Run


class RunFields(TypedDict):
    """What the State of every method has."""

    id: str
    name: str | None
    method: str
    dataset: str | None
    settings: dict[str, Any]
    rows: int
    clustered_rows: Annotated[
        int, Field(description="The rows that have a number in every clustered column.")
    ]
    distinct: Annotated[int, Field(description="Different points, counted no further than k.")]
    columns: Sequence[str]
    scale: Annotated[Vector | None, Field(description="What standardising divides each column by.")]
    recipe: Annotated[Recipe | None, Field(description="For each column, how it was used and why.")]
    names: Annotated[Sequence[str], Field(description="What the user calls the clusters, if anything.")]
    data_version: Annotated[str, Field(description="Changes when the points do.")]
    frozen: Annotated[bool, Field(description="A shared snapshot: fork it to change it.")]
    editable: Annotated[
        bool, Field(description="False for a share, and for a run that belongs to another browser.")
    ]
    revision: Annotated[int, Field(description="Only ever rises.")]
    step: Annotated[int, Field(description="Recorded actions; 0 when new.")]
    last_step: Annotated[int, Field(description="Above `step` after a rewind, until the run next moves.")]
    iteration: Annotated[int, Field(description="Updates since init.")]
    phase: Annotated[Phase, Field(description="The last action.")]
    next: Annotated[Phase | None, Field(description="Null once the run has stopped.")]
    status: Status
    J: float | None
    notes: Sequence[Note]


class Explained(Explanation):
    row: int
    point: list[float]


@dataclass(frozen=True)
class RunSnapshot:
    run: Run
    step: Step
    source: Source
    cache: SolverCache

    @classmethod
    def in_memory(cls, method: type[AnySolver], settings: Input, table: Table | None) -> "RunSnapshot":
        """A new run that no database knows of."""
        no_edits: dict[str, bytes] = {}
        source, cache = Source.of(table, no_edits.__getitem__), SolverCache()
        setup = cache.set_up(source, method, settings, None, keep=None)
        return cls(Run("", None), Step(0, setup, unstarted(Phase.NEW)), source, cache)

    @property
    def has_rows(self) -> bool:
        return issubclass(self.step.setup.method, RowSolver)

    @property
    def k(self) -> int:
        self.need_clusters()
        return self.step.setup.fewest_points

    @property
    def clusters(self) -> bool:
        return issubclass(self.step.setup.method, ClusterSolver)

    @property
    def names(self) -> list[str]:
        """The clusters' names: those given, or in a run with a recipe "Segment 1" and so on; else none."""
        setup = self.step.setup
        return segment_names(self.k, setup.names) if setup.names or setup.layout.recipe else []

    @property
    def table(self) -> Table:
        """All the columns, after this run's edits."""
        self.need_rows()
        return self.cache.table(self.source, self.step.setup.edits)

    @property
    def selection(self) -> Selection:
        self.need_rows()
        return self.cache.selection(self.source, self.step.setup)

    def at(self, step: Step) -> "RunSnapshot":
        return replace(self, step=step)

    def solver(self) -> AbstractContextManager[AnySolver]:
        return self.cache.solver(self.source, self.step.setup)

    @contextmanager
    def cluster_solver(self, started: bool = True) -> Iterator[AnyClusterSolver]:
        self.need_clusters(started)
        with self.solver() as solver:
            assert isinstance(solver, ClusterSolver)
            yield solver

    def report(self, *more_notes: Note) -> dict[str, Any]:
        """The State of the REST API."""
        run, step, setup, state = self.run, self.step, self.step.setup, self.step.state
        shared = RunFields(
            id=run.id,
            name=run.name,
            method=setup.method.name,
            dataset=run.dataset,
            settings=setup.settings.model_dump(),
            rows=setup.rows,
            clustered_rows=setup.clustered_rows,
            distinct=setup.distinct,
            columns=setup.columns,
            scale=setup.scaling.scale if setup.standardized else None,
            recipe=setup.layout.recipe,
            names=setup.names,
            data_version=digest_of(repr((run.dataset, setup.edits, setup.layout.key)).encode())[:16],
            frozen=run.frozen,
            editable=run.editable,
            revision=run.revision,
            step=step.number,
            last_step=run.last,
            iteration=state.iteration,
            phase=state.phase,
            next=step.next,
            status=state.status,
            J=state.J,
            notes=(*more_notes, *state.notes, *setup.notes),
        )
        if state.params is None:
            return {**shared, **dict.fromkeys(setup.method.report_type.__annotations__)}
        return {**shared, **setup.method.report(setup.settings, state, setup.scaling)}

    def plane(self, x: str | None, y: str | None, pca: bool) -> Projection:
        self.need_rows()
        if pca and self.step.setup.clustered_rows:
            return plotting.principal_plane(self.selection.points)
        return onto_columns(self.step.setup.columns, x, y, self.step.setup.scaling.shift)

    def coordinates(self, x: str | None, y: str | None, pca: bool) -> list[Floats]:
        """For each axis of the plane, one number for each row of the table; NaN where a row is left out."""
        if pca and self.step.setup.clustered_rows:
            chosen = self.selection
            return [chosen.per_row(axis, np.nan) for axis in plotting.principal_coordinates(chosen.points)]
        return list(self.columns(self.plane(x, y, False).basis.nonzero()[1].tolist(), curved=True))

    def columns(self, places: Sequence[int] | None = None, curved: bool = False) -> Iterator[Floats]:
        """Clustered columns in the data's own units, or as logged; NaN in the rows that are left out."""
        setup = self.step.setup
        features = setup.layout.features(self.table)
        kept = self.selection.kept if setup.clustered_rows < setup.rows else None
        for place in range(len(features)) if places is None else places:
            column = features.curved(place) if curved else features.own(place)
            yield column if kept is None else np.where(kept, column, np.nan)

    def labels(self) -> Labels:
        """One for each row of the table; -1 where a row has nothing to go on or is not yet assigned."""
        self.need_clusters()
        if self.step.state.params is not None:
            with self.cluster_solver() as solver:
                if (labels := self.selection.labels(solver, self.step.state)) is not None:
                    return labels
        return np.full(self.step.setup.rows, -1, dtype=np.int16)

    def blend(self, palette: Floats) -> NDArray[np.uint8]:
        with self.cluster_solver() as solver:
            colours = solver.blend(self.step.state, np.resize(palette, (solver.settings.k, 3)))
            return self.selection.per_row(assigned(colours), 0)

    def objective(self) -> Objective:
        if not self.clusters or self.step.state.params is None:
            return Objective()
        with self.cluster_solver() as solver:
            return solver.objective(self.step.state)

    def explain(self, row: int) -> dict[str, Any]:
        setup = self.step.setup
        with self.cluster_solver() as solver:
            if row >= setup.rows:
                raise BadInput(f"`row` counts from 0 and must be below {setup.rows:,}.")
            index = self.selection.point_of(row)
            if index is None:
                raise BadInput(f"Row {row + 1:,} is left out of the fit; ask for another row.")
            point = setup.scaling.to_own(solver.points.rows(np.array([index])))[0]
            return vars(
                Explained(row=row, point=point.tolist(), **dict(solver.explain(self.step.state, index)))
            )

    @contextmanager
    def clustering(self) -> Iterator[Clustering]:
        setup = self.step.setup
        with self.cluster_solver() as solver:
            yield Clustering(self.table, setup.layout, self.selection, solver, self.step.state, setup.choice)

    def summary(self, progress: Progress) -> Summary:
        with self.clustering() as clustering:
            return summarise(clustering, self.step.setup.names, progress)

    def slice(self, progress: Progress = no_progress) -> Slice:
        with self.cluster_solver() as solver:
            if self.step.state.phase is not Phase.ASSIGN:
                raise OutOfTurn("A slice shows the surrogate that an assign builds; ask at an assign step.")
            return solver.slice(self.step.state, progress)

    def silhouette(self, progress: Progress) -> Silhouette:
        with self.cluster_solver() as solver:
            labels = assigned(solver.labels(self.step.state))
            return silhouette(solver.points, labels, self.k, solver.settings.seed, progress)

    def need_rows(self) -> None:
        if not self.has_rows:
            raise OutOfTurn(
                f"A {self.step.setup.method.name} run has no points; this call is for clustering."
            )

    def need_clusters(self, started: bool = False) -> None:
        self.need_rows()
        if not self.clusters:
            raise OutOfTurn(
                f"A {self.step.setup.method.name} run has no clusters; this call is for clustering."
            )
        if started and self.step.state.params is None:
            raise OutOfTurn("The run has no centroids at this step; call init first.")
