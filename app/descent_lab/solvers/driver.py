"""The one loop that every method runs in."""

from collections.abc import Iterator
from typing import Any

from descent_lab.model import Progress, no_progress
from descent_lab.solvers.protocol import AnySolver, Move, ParamsT, Phase, Solver, State, Status


def placed(move: Move[ParamsT], phase: Phase, iteration: int) -> State[ParamsT]:
    return State(move.params, move.J, move.status, move.notes, phase, iteration)


def next_phase(method: type[AnySolver], state: State[Any]) -> Phase | None:
    if state.params is None:
        return Phase.INIT
    if state.status is not Status.RUNNING:
        return None
    return Phase.UPDATE if state.phase is method.surrogate_phase else method.surrogate_phase


def begin(
    solver: Solver[Any, Any, ParamsT], start: object = None, progress: Progress = no_progress
) -> State[ParamsT]:
    return placed(solver.init(solver.start_type() if start is None else start, progress), Phase.INIT, 0)


def half_step(solver: Solver[Any, Any, ParamsT], state: State[ParamsT]) -> State[ParamsT]:
    """The next action of a run that has not stopped."""
    phase = next_phase(type(solver), state)
    if phase is Phase.INIT:
        return begin(solver)
    if phase is Phase.UPDATE:
        return placed(solver.update(state), Phase.UPDATE, state.iteration + 1)
    return placed(solver.surrogate(state), solver.surrogate_phase, state.iteration)


def iterate(
    solver: Solver[Any, Any, ParamsT], state: State[ParamsT], iterations: int
) -> Iterator[State[ParamsT]]:
    """Each state after this one, until the run stops or has made that many more updates."""
    while iterations > 0 and next_phase(type(solver), state) is not None:
        state = half_step(solver, state)
        iterations -= state.phase is Phase.UPDATE
        yield state
