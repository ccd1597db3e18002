"""A whole path at once, and the landscape under it."""

from dataclasses import dataclass

import numpy as np

from descent_lab.model import Floats
from descent_lab.notes import Note
from descent_lab.solvers import driver
from descent_lab.solvers.descent.presets import preset_for
from descent_lab.solvers.descent.rules import Walker
from descent_lab.solvers.descent.sentences import notes_on, status_of
from descent_lab.solvers.descent.settings import DescentStart, RuleSettings
from descent_lab.solvers.descent.solver import Descent, DescentReport, start_point
from descent_lab.solvers.descent.steps import STATIONARY, Verdict
from descent_lab.solvers.descent.walks import values_on, walk
from descent_lab.solvers.descent.window import Window
from descent_lab.solvers.protocol import Status
from descent_lab.solvers.scaling import Scaling

# Operations of the formula that one path may take. An ordinary one needs a thousandth of this.
PATH_BUDGET = 20_000_000
_POLISH = RuleSettings(rule="damped-newton").for_kernels()
_POLISH_ITERATIONS = 300


@dataclass(frozen=True, slots=True)
class Path:
    positions: Floats
    J: Floats
    iterations: int
    status: Status
    notes: tuple[Note, ...]
    target: list[float] | None


def trace(solver: Descent, rule: RuleSettings, position: list[float] | None, iterations: int) -> Path:
    """The positions that a stored run with this rule would pass through."""
    program = solver.program
    trail = np.empty((iterations + 1, 3))
    x, y = start_point(solver.settings.function, program, position)
    walker, verdict, updates = walk(program, rule.for_kernels(), x, y, trail, PATH_BUDGET)
    notes = notes_on(verdict, rule, program, walker)
    if verdict is Verdict.RUNNING:
        cure = "raise max_iterations" if updates == iterations else "a stored run can go further"
        notes = (Note("unfinished", f"The path is still moving after {updates:,} iterations; {cure}."),)
    trail = trail[: updates + 1]
    target = _target(solver, walker, verdict)
    return Path(
        trail[:, : program.dims].copy(), trail[:, 2].copy(), updates, status_of(verdict), notes, target
    )


def first_fit(solver: Descent, path: Path) -> DescentReport | None:
    """What a stored run would report after its first `approximate`."""
    if not np.isfinite(path.J[0]):
        return None
    state = driver.half_step(solver, driver.begin(solver, DescentStart(position=path.positions[0].tolist())))
    return solver.report(solver.settings, state, Scaling.identity(0))


def window_for(solver: Descent, path: Path) -> Window:
    """A preset's own window if the path starts in it; else one around the path, without its wild swings."""
    preset = preset_for(solver.settings.function)
    if preset:
        ranges = filter(None, (preset.window.x, preset.window.y))
        if all(low <= at <= high for at, (low, high) in zip(path.positions[0], ranges, strict=True)):
            return preset.window
    tame = path.positions[path.J[0] >= path.J] if path.status is not Status.DIVERGED else path.positions[:2]
    return Window.around(np.vstack([path.positions[:1], tame, path.target or path.positions[0]]))


def grid(solver: Descent, window: Window, resolution: int) -> dict[str, Floats | None]:
    xs, ys = window.axes(solver.program.dims, resolution)
    return {
        "x": xs,
        "y": ys if solver.program.dims == 2 else None,
        "values": values_on(solver.program, xs, ys),
    }


def _target(solver: Descent, walker: Walker, verdict: Verdict) -> list[float] | None:
    """Where the path is heading, to more digits than it has itself, so that its error can be charted."""
    if verdict in (Verdict.RUNNING, Verdict.MINIMUM):
        trail = np.empty((_POLISH_ITERATIONS, 3))
        polished, found, _ = walk(solver.program, _POLISH, walker.x, walker.y, trail, PATH_BUDGET)
        if found in STATIONARY:
            walker, verdict = polished, found
    return [walker.x, walker.y][: solver.program.dims] if verdict in STATIONARY else None
