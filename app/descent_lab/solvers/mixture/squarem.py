"""EM with nobody watching the steps, so that it may leap ahead."""

import math
from dataclasses import dataclass

import numpy as np

from descent_lab.errors import BadInput
from descent_lab.solvers.mixture.components import Components
from descent_lab.solvers.mixture.em import EM
from descent_lab.solvers.mixture.expectation import Expectation


@dataclass(slots=True)
class Climb:
    """One start on its way to an optimum."""

    em: EM
    at: Expectation
    # How far the last plain iteration lowered J.
    gain: float = math.inf
    longest_leap: float = 4.0

    @property
    def settled(self) -> bool:
        return self.gain <= self.em.tolerance

    def advance(self) -> None:
        """Two iterations, then a leap along the parabola through them (SQUAREM), kept if J falls."""
        first = self.at
        second = self._iterate()
        if self.settled:
            return
        third = self._iterate()
        if self.settled or self.em.settings.hard:
            return
        # Near an optimum, steps shrink by a steady ratio and gains by its square.
        ratio = math.sqrt(self.gain / (first.objective - second.objective))
        length = 1 / max(1 - ratio, 1 / self.longest_leap)
        if length < 1.5:
            return
        landed = self._leap(first.components, second.components, third.components, length)
        if landed is not None and landed.objective < third.objective:
            self.at, self.longest_leap = landed, max(self.longest_leap, 2 * length)
        else:
            self.longest_leap = max(2.0, length / 2)

    def _iterate(self) -> Expectation:
        after = self.em.expect(self.em.maximise(self.at).components)
        self.at, self.gain = after, self.at.objective - after.objective
        return after

    def _leap(self, first: Components, second: Components, third: Components, t: float) -> Expectation | None:
        try:
            with np.errstate(over="raise", divide="raise", invalid="raise"):
                far = first.toward(second, t).toward(second.toward(third, t), t)
                allowed = self.em.family.nearest(far) if far.weights.all() else None
            return None if allowed is None else self.em.expect(allowed)
        except (FloatingPointError, np.linalg.LinAlgError, BadInput):
            return None
