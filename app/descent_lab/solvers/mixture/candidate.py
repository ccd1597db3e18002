"""One start on its way to a local optimum, by accelerated EM whose steps nobody watches."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from descent_lab.solvers.mixture import e_step, squarem
from descent_lab.solvers.mixture.components import Components
from descent_lab.solvers.mixture.em import EM
from descent_lab.solvers.mixture.expectation import expect, plan_pass, run_pass
from descent_lab.solvers.mixture.faults import (
    SLIVER_POINTS,
    Fault,
    faults_of,
    has_sliver,
    stray_rows,
    stretched,
)

# In multiply-adds: a pass of more work is shared between threads, and a compiled loop runs for at most this.
_SHARED_PASS = 4e6
_LONGEST_CALL = 4e8

# Whether a component is redundant, how many rest on too few points, whether one is a slice, or a sliver.
Flaws = tuple[bool, int, bool, bool]
SOUND: Flaws = (False, 0, False, False)


class _Verdict(NamedTuple):
    flaws: Flaws
    noted: bool
    cost: float


class Candidate:
    def __init__(self, em: EM, start: Components) -> None:
        self.em = em
        self.passes = 0
        self._mixture = start.packed
        self._record = np.array([math.inf, math.inf, 4.0, 0.0, 0.0])
        self._verdict: _Verdict | None = None

    @property
    def components(self) -> Components:
        return Components.from_packed(self._mixture, self.em.family.shape)

    @property
    def objective(self) -> float:
        return float(self._record[squarem.OBJECTIVE])

    @property
    def gain(self) -> float:
        """How far the last plain iteration lowered J."""
        return float(self._record[squarem.GAIN])

    def advance(self, passes: int, tolerance: float, pulse: Callable[[], object]) -> None:
        """Make about so many passes, or fewer if the gain falls to the tolerance. `pulse` is called often."""
        if self.gain <= tolerance:
            return
        em, stage, last = self.em, squarem.START, self.passes + passes
        job = plan_pass(em.points, em.family.shape, e_step.HARD if em.settings.hard else e_step.SOFT)
        path = np.empty((4, len(self._mixture)))
        path[stage] = self._mixture
        unbroken = 0 if is_large(em) else int(_LONGEST_CALL / em.pass_work)
        while stage != squarem.START or (self.passes < last - 1 and self.gain > tolerance):
            run_pass(job, path[stage], path[stage])
            more = max(0, min(unbroken, last - self.passes))
            stage, used = squarem.iterate(
                job, em.family.constraints, path, self._record, stage, more, tolerance
            )
            self.passes += used
            pulse()
        self._mixture, self._verdict = path[stage].copy(), None

    @property
    def looks_sound(self) -> bool:
        """A quick test, which misses only coincident components."""
        family = self.em.family
        enough = SLIVER_POINTS * family.fewest_points * family.point_weight
        suspect = self._record[squarem.FLOORED] or self._record[squarem.LEAST_COUNT] < enough
        return not (suspect or len(family.points.derived(stray_rows))) or self.flaws == SOUND

    @property
    def flaws(self) -> Flaws:
        return self._examined().flaws

    @property
    def is_noted(self) -> bool:
        """Whether a run that ends here has a note that makes it unsound."""
        return self._examined().noted

    @property
    def cost(self) -> float:
        """Minus the mean log-likelihood, which is J unless the assignment is hard."""
        return self._examined().cost

    @property
    def rank(self) -> tuple[Flaws, float]:
        """Sound fits come first, whatever their likelihood; those with a redundant component come last."""
        return self.flaws, self.objective

    def _examined(self) -> _Verdict:
        if math.isinf(self.objective):
            return _Verdict((True, self.em.settings.k, True, True), True, math.inf)
        if self._verdict is None:
            at, family = expect(self.em.points, self.components, self.em.settings.hard), self.em.family
            faults = faults_of(self.em, at)
            collapsed, kinds = faults == Fault.COLLAPSED, set(faults.tolist())
            redundant = Fault.COINCIDENT in kinds or not at.sizes[collapsed].all()
            unsupported = int(collapsed.sum()) + stretched(family, at)
            sliver = not unsupported and has_sliver(family, at)
            flaws = redundant, unsupported, Fault.FLAT_SLICE in kinds, sliver
            noted = bool(kinds - {Fault.NONE, Fault.FLAT_GROUP})
            self._verdict = _Verdict(flaws, noted, -at.log_likelihood / at.total_weight)
        return self._verdict


def is_large(em: EM) -> bool:
    """Whether one pass keeps all the threads busy."""
    return em.pass_work > _SHARED_PASS
