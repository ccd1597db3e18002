"""Checking steps that come from a user's file. Kernels do not check bounds, so nothing is believed."""

from dataclasses import replace

import numpy as np

from descent_lab.data.table import Table
from descent_lab.runs.codec import Fetch, decode_edit, digest_of, encode_edit
from descent_lab.runs.snapshot import RunSnapshot
from descent_lab.runs.solver_cache import SolverCache, Source
from descent_lab.runs.steps import Setup, Step
from descent_lab.solvers.protocol import Phase
from descent_lab.store.records import Run


def audited(steps: list[Step], fetch: Fetch, table: Table | None) -> list[Step]:
    """The steps, ready to store. Raises ValueError or a Refusal unless they fit the table and each other."""
    snapshot = RunSnapshot(Run("", None), steps[0], Source.of(table, fetch), SolverCache())
    before: Setup | None = None
    checked = []
    for step in steps:
        parent = before.edits if before else None
        if step.setup.edits != parent:
            step = _with_edit(step, parent, fetch)
        snapshot = snapshot.at(step)
        if step.setup is not before:
            _check_setup(snapshot)
        _check_state(snapshot)
        checked.append(step)
        before = step.setup
    return checked


def _require(fact: object) -> None:
    if not fact:
        raise ValueError("the steps do not fit the data")


def _with_edit(step: Step, parent: str | None, fetch: Fetch) -> Step:
    edit, _ = decode_edit(step.setup.edits or "", fetch)
    _require(edit.remove.dtype == np.int64 and edit.remove.ndim == 1)
    _require(edit.add.dtype == np.float64 and edit.add.ndim == 2)
    content = encode_edit(edit, parent)
    _require(digest_of(content) == step.setup.edits and content == fetch(digest_of(content)))
    return replace(step, edit=(edit, parent))


def _check_setup(snapshot: RunSnapshot) -> None:
    setup = snapshot.step.setup
    centre, scale = setup.scaling.centre, setup.scaling.scale
    _require(centre.shape == scale.shape == (len(setup.columns),))
    _require(np.isfinite([centre, scale]).all() and (scale > 0).all())
    true = snapshot.cache.set_up(snapshot.source, setup.method, setup.settings, setup.edits, keep=setup)
    _require(_facts(true) == _facts(setup) and true.layout == setup.layout)
    _require(len(setup.names) in (0, setup.fewest_points))


def _facts(setup: Setup) -> str:
    """As text, so that 3.0 does not pass for 3."""
    scaling = setup.scaling.centre.tolist(), setup.scaling.scale.tolist()
    return repr((setup.columns, scaling, setup.rows, setup.clustered_rows, setup.distinct))


def _check_state(snapshot: RunSnapshot) -> None:
    setup, state, request = snapshot.step.setup, snapshot.step.state, snapshot.step.request
    _require(type(state.iteration) is int and 0 <= state.iteration < 2**53)
    _require(state.J is None or type(state.J) is float)
    _require(snapshot.step.start is None or type(snapshot.step.start) is str)
    _require(request is None or type(request) is dict)
    _require(
        state.phase is setup.method.surrogate_phase or state.phase not in (Phase.ASSIGN, Phase.APPROXIMATE)
    )
    if state.params is None:
        _require(state.phase in (Phase.NEW, Phase.POINTS, Phase.SETTINGS))
        return
    _require(setup.distinct == setup.fewest_points)
    with snapshot.solver() as solver:
        solver.check(state)
    snapshot.report()
