"""The tables, points and solvers that are in memory. Dropping any of them changes no answer."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from weakref import WeakValueDictionary

from descent_lab.data import selection
from descent_lab.data.edits import Edit
from descent_lab.data.selection import Selection
from descent_lab.data.table import Table
from descent_lab.model import Input
from descent_lab.runs.cache import Cache
from descent_lab.runs.codec import Fetch, decode_edit
from descent_lab.runs.steps import Setup
from descent_lab.solvers.protocol import AnySolver
from descent_lab.solvers.rows import RowSettings, RowSolver

_TABLE_BYTES = 64 * 2**20
_SOLVER_BYTES = 256 * 2**20


@dataclass(frozen=True, slots=True)
class Source:
    """Where a run's data and stored edits are found."""

    run: str
    dataset: str | None
    open_table: Callable[[], Table]
    fetch: Fetch

    @classmethod
    def of(cls, table: Table | None, fetch: Fetch) -> "Source":
        """For a run that is not in the database."""

        def open_table() -> Table:
            if table is None:
                raise ValueError("the data is missing")
            return table

        return cls("", None, open_table, fetch)


class SolverCache:
    def __init__(self) -> None:
        self._tables: Cache[Table] = Cache(_TABLE_BYTES)
        # One solver for each run. Points live as long as some solver needs them.
        self._solvers: Cache[tuple[AnySolver, Selection | None]] = Cache(_SOLVER_BYTES)
        self._selections: WeakValueDictionary[Hashable, Selection] = WeakValueDictionary()

    def table(self, source: Source, edits: str | None) -> Table:
        """The dataset after a chain of edits, built on the newest version that is at hand."""
        pending: list[Edit] = []
        version = edits
        while (table := self._tables.get((source.dataset, version))) is None and version is not None:
            edit, version = decode_edit(version, source.fetch)
            pending.append(edit)
        if table is None or pending:
            table = source.open_table() if table is None else table
            table = table.edited(pending[::-1]) if pending else table
            self._tables.put((source.dataset, edits), table, table.nbytes)
        return table

    def selection(self, source: Source, setup: Setup) -> Selection:
        layout, scaling = setup.layout, setup.scaling
        key = (source.dataset, setup.edits, layout.key, scaling.centre.tobytes(), scaling.scale.tobytes())
        found = self._selections.get(key)
        if found is None:
            found = selection.select(self.table(source, setup.edits), layout, scaling)
            self._selections[key] = found
        return found

    def set_up(
        self, source: Source, method: type[AnySolver], settings: Input, edits: str | None, keep: Setup | None
    ) -> Setup:
        """Work out a setup. `keep` lends its standardisation and its choice of k, where they still apply."""
        setup = Setup(method, settings)
        if isinstance(settings, RowSettings):
            table = self.table(source, edits)
            settings, layout = selection.laid_out(table, settings)
            columns, keep = layout.columns, keep if keep and keep.layout == layout else None
            if keep and keep.standardized and settings.standardizes:
                scaling = keep.scaling
            else:
                scaling = selection.scaling_of(table, layout, settings.standardizes)
            chosen = self.selection(source, Setup(method, settings, edits, columns, scaling))
            counts = table.rows, chosen.points.count, chosen.points.distinct(settings.fewest_points)
            # A picture's channels share a unit, and its only gaps are transparent pixels.
            notes = () if table.picture else chosen.notes(columns, settings.units_matter)
            setup = Setup(method, settings, edits, columns, scaling, *counts, notes)
            if keep and (keep.method, keep.edits, keep.standardized) == (method, edits, setup.standardized):
                setup = replace(setup, choice=keep.choice)
        # A solver refuses settings that cannot work, and keeps the points in memory for the first step.
        with self.solver(source, setup):
            return setup

    @contextmanager
    def solver(self, source: Source, setup: Setup) -> Iterator[AnySolver]:
        """Lend the run's solver, with its warm caches, to this thread; or a new one if it is out."""
        chosen = self.selection(source, setup) if issubclass(setup.method, RowSolver) else None
        solver, its_selection = self._solvers.take(source.run) or (None, None)
        if solver is None or its_selection is not chosen or solver.settings != setup.settings:
            del solver, its_selection
            solver = self.new_solver(source, setup)
        try:
            yield solver
        finally:
            size = solver.cached_bytes + (chosen.points.nbytes if chosen else 0)
            self._solvers.put(source.run, (solver, chosen), size)

    def new_solver(self, source: Source, setup: Setup) -> AnySolver:
        """One that the caller owns."""
        if issubclass(setup.method, RowSolver):
            return setup.method(setup.settings, self.selection(source, setup).points)
        return setup.method(setup.settings)

    def forget(self, run: str) -> None:
        self._solvers.take(run)

    def forget_table(self, dataset: str | None) -> None:
        """For a table that is now on disk, and need not stay in memory."""
        self._tables.take((dataset, None))
