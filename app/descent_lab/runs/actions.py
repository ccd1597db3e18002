"""What each call adds to a timeline. An action reads the newest step and returns the steps after it."""

import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import replace
from itertools import compress, permutations
from typing import Any

import numpy as np

from descent_lab.data.columns import default_names
from descent_lab.data.edits import Edit
from descent_lab.data.preparation import after_removing
from descent_lab.errors import BadInput, OutOfTurn
from descent_lab.limits import MAX_ITERATIONS
from descent_lab.model import Floats, Input, Progress, no_progress
from descent_lab.runs.codec import digest_of, encode_edit, removes_rows
from descent_lab.runs.snapshot import RunSnapshot
from descent_lab.runs.steps import Step, unstarted
from descent_lab.solvers import driver
from descent_lab.solvers.clustering import ClusterSettings, ClusterSolver
from descent_lab.solvers.protocol import AnySolver, Phase, State, Status
from descent_lab.solvers.registry import METHODS
from descent_lab.solvers.rows import RowSettings
from descent_lab.wording import counted

Action = Callable[[RunSnapshot], list[Step]]


def restarted(snapshot: RunSnapshot, settings: Input | None = None) -> RunSnapshot:
    """The run's data as a new start sees it, perhaps with other settings. Nothing is stored."""
    setup = snapshot.step.setup
    if settings is not None or (setup.standardized and setup.edits):
        setup = snapshot.cache.set_up(
            snapshot.source, setup.method, settings or setup.settings, setup.edits, keep=None
        )
    if (lacking := setup.fewest_points - setup.distinct) > 0:
        found = counted(setup.distinct, "distinct point")
        cure = f"add {lacking} more" + (", or lower k" if setup.distinct else "")
        if left_out := setup.rows - setup.clustered_rows:
            cure = f"missing values leave out {left_out:,} of its rows, so choose other columns, or {cure}"
        raise BadInput(
            f"The data has {found}, too few for k = {setup.fewest_points}; {cure}.", distinct=setup.distinct
        )
    setup = replace(setup, names=()) if setup.names else setup
    return snapshot.at(replace(snapshot.step, setup=setup, state=unstarted(Phase.NEW)))


def init(snapshot: RunSnapshot, start: Input | None = None, progress: Progress = no_progress) -> list[Step]:
    fresh = restarted(snapshot)
    with fresh.solver() as solver:
        return recorded(fresh.step, start, [driver.begin(solver, for_points(fresh, start), progress)])


def for_points(snapshot: RunSnapshot, start: Input | None) -> Input | None:
    """A start has a label for each row of the table, but a solver sees only the rows that are clustered."""
    labels = getattr(start, "labels", None)
    if start is None or labels is None or (kept := snapshot.selection.kept) is None:
        return start
    if len(labels) != len(kept):
        raise BadInput(f"There are {len(kept):,} rows but {len(labels):,} labels; give one for each row.")
    return start.model_copy(update={"labels": list(compress(labels, kept))})


def recorded(step: Step, start: Input | None, path: list[State[Any]], by_search: bool = False) -> list[Step]:
    """The steps after this one, for the states that a start led to."""
    request = start.model_dump(exclude_unset=True) if start else {}
    given = any(value is not None for name, value in request.items() if name != "seed")
    kind = request.get("start") or ("given" if given else step.setup.method.start_names[0])
    steps = [step.then(path[0], request=request or None, start="search" if by_search else kind)]
    for state in path[1:]:
        steps.append(steps[-1].then(state))
    return steps


def chain(*actions: Action) -> Action:
    """One action after another, stored together or not at all."""

    def chained(snapshot: RunSnapshot) -> list[Step]:
        steps: list[Step] = []
        for action in actions:
            steps += action(snapshot.at(steps[-1]) if steps else snapshot)
        return steps

    return chained


def return_to(snapshot: RunSnapshot, earlier: Step) -> list[Step]:
    """An earlier step's settings and parameters again, on the newest points."""
    setup = earlier.setup
    step = _carry_on(
        snapshot.at(earlier), Phase.SETTINGS, setup.method, setup.settings, snapshot.step.setup.edits
    )
    return [replace(step, number=snapshot.step.number + 1, request={"from_step": earlier.number})]


def half_step(
    snapshot: RunSnapshot, phase: Phase | None = None, progress: Progress = no_progress
) -> list[Step]:
    """The next action, which must be `phase` if that is given."""
    due = snapshot.step.next
    if due is None:
        return []
    if phase and phase is not due:
        raise OutOfTurn(f"It is the turn of {due}, not of {phase}; call {due} or step.", next=due)
    if due is Phase.INIT:
        return init(snapshot, None, progress)
    with snapshot.solver() as solver:
        return [snapshot.step.then(driver.half_step(solver, snapshot.step.state))]


def iterate(
    snapshot: RunSnapshot, iterations: int, seconds: float, progress: Progress = no_progress
) -> list[Step]:
    """Up to that many iterations, or as many as fit in about that time."""
    deadline = time.monotonic() + seconds
    steps = init(snapshot, None, progress) if snapshot.step.next is Phase.INIT else []
    for step in _onwards(snapshot.at(steps[0]) if steps else snapshot, iterations):
        steps.append(step)
        if time.monotonic() > deadline:
            break
    return steps


def escape(snapshot: RunSnapshot, progress: Progress) -> list[Step]:
    """The jump and the steps in which the run settles, or nothing if J would not fall."""
    state = snapshot.step.state
    snapshot.need_clusters()
    if state.status is not Status.CONVERGED:
        raise OutOfTurn("Only a converged k-means run can escape; call converge first.")
    with snapshot.cluster_solver() as solver:
        jump = solver.escape(state, progress)
    if jump is None:
        return []
    steps = [snapshot.step.then(driver.placed(jump, Phase.ESCAPE, state.iteration))]
    for step in _onwards(snapshot.at(steps[0]), MAX_ITERATIONS):
        progress(None, "Settling")
        steps.append(step)
    before, after = state.J, steps[-1].state.J
    return steps if before is not None and after is not None and after < before else []


def edit_points(snapshot: RunSnapshot, add: Floats, remove: list[int]) -> list[Step]:
    snapshot.need_rows()
    setup = snapshot.step.setup
    columns, layout, settings = setup.columns, setup.layout, setup.settings
    if len(add):
        if list(columns) != layout.sources:
            raise BadInput("This run clusters a category, so a point cannot be added as numbers.")
        columns = columns or tuple(default_names(add.shape[1]))
        if layout.weight and add.shape[1] - len(columns) in (0, 1):
            # A number after the coordinates is the point's weight, which is otherwise 1.
            columns = (*columns, layout.weight)
            add = np.column_stack([add, np.ones(len(add))])[:, : len(columns)]
        if add.shape[1] != len(columns):
            raise BadInput(
                f"The added points have {add.shape[1]} coordinates each, but the run clusters "
                f"{len(columns)} columns; give a list of {len(columns)} numbers for each."
            )
    edit = Edit(np.unique(np.array(remove, dtype=np.int64)), add.reshape(len(add), len(columns)), columns)
    content = encode_edit(edit, setup.edits)
    digest, stored = digest_of(content), snapshot.source.fetch
    snapshot = replace(
        snapshot, source=replace(snapshot.source, fetch=lambda d: content if d == digest else stored(d))
    )
    if layout.recipe:
        settings = settings.model_copy(update={"recipe": after_removing(layout.recipe, edit.remove)})
    step = _carry_on(snapshot, Phase.POINTS, setup.method, settings, digest)
    return [replace(step, edit=(edit, setup.edits))]


def change_settings(snapshot: RunSnapshot, changes: dict[str, Any]) -> list[Step]:
    setup = snapshot.step.setup
    method = METHODS[changes.get("method", setup.method.name)]
    if method is not setup.method and not (snapshot.clusters and issubclass(method, ClusterSolver)):
        raise BadInput(f"A {setup.method.name} run cannot become a {method.name} run; create a new run.")
    kept = setup.settings.model_dump(
        include=None if method is setup.method else set(ClusterSettings.model_fields)
    )
    given = {name: value for name, value in changes.items() if name != "method"}
    # Each of these says which columns are clustered, so a new one replaces the other.
    kept |= {old: None for old, new in permutations(("columns", "recipe")) if given.get(new) and old in kept}
    settings = method.settings_type.model_validate(kept | given)
    if isinstance(settings, RowSettings) and settings.standardizes != setup.standardized:
        scaling = snapshot.cache.set_up(snapshot.source, method, settings, setup.edits, keep=setup).scaling
        carried = settings.rescaled(setup.scaling, scaling)
        settings = settings.model_copy(update={name: carried[name] for name in carried.keys() - given.keys()})
    return [replace(_carry_on(snapshot, Phase.SETTINGS, method, settings, setup.edits), request=changes)]


def _onwards(snapshot: RunSnapshot, iterations: int) -> Iterator[Step]:
    step = snapshot.step
    with snapshot.solver() as solver:
        for state in driver.iterate(solver, step.state, iterations):
            step = step.then(state)
            yield step


def _carry_on(
    snapshot: RunSnapshot, phase: Phase, method: type[AnySolver], settings: Input, edits: str | None
) -> Step:
    """The step after an edit: from the current parameters where they still make sense."""
    before, state = snapshot.step.setup, snapshot.step.state
    if state.params is None:
        setup = snapshot.cache.set_up(snapshot.source, method, settings, edits, keep=None)
        return snapshot.step.then(unstarted(phase), setup=setup)
    earlier = snapshot.cache.new_solver(snapshot.source, before)
    # The old standardisation would give erased rows away, and an erased outlier would still dominate it.
    rescales = before.standardized and removes_rows(edits, before.edits, snapshot.source.fetch)
    setup = snapshot.cache.set_up(snapshot.source, method, settings, edits, keep=None if rescales else before)
    move = None
    if before.columns == setup.columns and before.fewest_points == setup.fewest_points == setup.distinct:
        # An erased outlier's centroid may lie too far out for the new units, and then a new start is due.
        too_far = suppress(BadInput) if rescales else nullcontext()
        with snapshot.cache.solver(snapshot.source, setup) as solver, too_far:
            move = solver.resume(earlier, state)
    after = unstarted(phase) if move is None else driver.placed(move, phase, state.iteration)
    return snapshot.step.then(after, setup=setup if move is None else replace(setup, names=before.names))
