"""A method that neither clusters nor descends a formula: Heron's square root."""

from dataclasses import dataclass

from typing_extensions import TypedDict

from descent_lab.model import Input
from descent_lab.solvers.protocol import Move, Phase, Solver, Status


class HeronSettings(Input):
    square: float = 2


class HeronStart(Input):
    guess: float = 1


@dataclass(frozen=True)
class Guess:
    root: float


class HeronReport(TypedDict):
    root: float


class Heron(Solver):
    name = "heron"
    surrogate_phase = Phase.APPROXIMATE
    settings_type = HeronSettings
    start_type = HeronStart
    params_type = Guess
    report_type = HeronReport

    def init(self, start, progress):
        return self._at(start.guess)

    def surrogate(self, state):
        return Move(state.params, state.J, Status.CONVERGED if state.J < 1e-12 else Status.RUNNING)

    def update(self, state):
        return self._at((state.params.root + self.settings.square / state.params.root) / 2)

    def resume(self, earlier, state):
        return self._at(state.params.root)

    def check(self, state):
        pass

    @classmethod
    def report(cls, settings, state, scaling):
        return {"root": state.params.root}

    @classmethod
    def history_fields(cls, state):
        return {"root": state.params.root}

    def _at(self, root):
        return Move(Guess(root), float(abs(root**2 - self.settings.square)))
