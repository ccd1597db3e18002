"""Trials: where a run would go from one of its steps, with other settings or another start.

A trial is read like a run, but is never stored. Its id holds its plan, so any worker can compute it again.
"""

import base64
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import orjson

from descent_lab.errors import NotFound
from descent_lab.model import Input, Progress, no_progress
from descent_lab.runs import actions
from descent_lab.runs.cache import Cache
from descent_lab.runs.codec import summary_of
from descent_lab.runs.service import RunService, existing_step
from descent_lab.runs.snapshot import RunSnapshot
from descent_lab.solvers import driver
from descent_lab.store.records import Run

MOST_HALF_STEPS = 2_000
_MOST_BYTES = 64 * 2**20
_STEP_BYTES = 2_000
_MARK = "~"


class Plan(Input):
    step: int
    # Keeps trials apart when a step is rewound and written anew.
    revision: int
    settings: dict[str, Any]
    start: dict[str, Any] | None
    half_steps: int

    def id_for(self, run: str) -> str:
        return run + _MARK + base64.urlsafe_b64encode(orjson.dumps(self.model_dump())).decode()


class TrialService(RunService):
    """Reads trials as well as stored runs."""

    def __init__(self, folder: Path, quota: int) -> None:
        super().__init__(folder, quota)
        self._trials: Cache[list[RunSnapshot]] = Cache(2 * _MOST_BYTES)

    def find(self, run: str) -> Run:
        if _MARK not in run:
            return super().find(run)
        base = super().find(run.partition(_MARK)[0])
        known = self._trials.get(run)
        return known[0].run if known else replace(base, work=base.work * MOST_HALF_STEPS)

    def snapshot(self, run: str, step: int | None = None) -> RunSnapshot:
        if _MARK not in run:
            return super().snapshot(run, step)
        snapshots = self.trial(run)
        return snapshots[existing_step(snapshots[0].run, step)]

    def walk(self, run: str, first: int, last: int, backwards: bool = False) -> Iterator[RunSnapshot]:
        if _MARK not in run:
            return super().walk(run, first, last, backwards)
        return iter(self.trial(run)[first : last + 1][:: -1 if backwards else 1])

    def history(self, run: str, last: int) -> list[bytes]:
        if _MARK not in run:
            return super().history(run, last)
        return [summary_of(each.step) for each in self.trial(run)[: last + 1]]

    def history_bytes(self, run: str) -> int:
        return _MOST_BYTES if _MARK in run else super().history_bytes(run)

    def trial(self, trial: str, progress: Progress = no_progress) -> list[RunSnapshot]:
        """Its steps, counted from 0."""
        run, _, encoded = trial.partition(_MARK)
        # This refuses a run that is deleted, or private to somebody else.
        super().find(run)
        if (known := self._trials.get(trial)) is None:
            try:
                plan = Plan.model_validate_json(base64.urlsafe_b64decode(encoded))
            except ValueError:
                raise NotFound("No trial has this id; ask for a new one.") from None
            known, size = _carried_out(super().snapshot(run, plan.step), plan, trial, progress)
            self._trials.put(trial, known, size)
        return known


def _carried_out(
    base: RunSnapshot, plan: Plan, trial: str, progress: Progress
) -> tuple[list[RunSnapshot], int]:
    """The steps, and their size in bytes. A trial that would grow too large stops early."""
    now = replace(base, source=replace(base.source, run=trial))
    if plan.settings:
        now = now.at(actions.change_settings(now, plan.settings)[-1])
    if plan.start is not None or now.step.state.params is None:
        start = now.step.setup.method.start_type.model_validate(plan.start or {})
        now = now.at(actions.init(now, start, progress)[-1])
    steps, size = [replace(now.step, number=0)], 0
    with now.solver() as solver:
        while steps[-1].next and len(steps) <= min(plan.half_steps, MOST_HALF_STEPS) and size < _MOST_BYTES:
            steps.append(steps[-1].then(driver.half_step(solver, steps[-1].state)))
            size += _STEP_BYTES + 8 * steps[-1].state.numbers
            progress(None, f"Iteration {steps[-1].state.iteration:,}")
    last = len(steps) - 1
    # Like a share, it is frozen.
    run = replace(base.run, id=trial, revoke_key="", head=last, last=last, work=now.step.setup.work)
    return [replace(now, run=run, step=step) for step in steps], size
