"""The question that a stored run poses at one of its steps."""

import numpy as np

from descent_lab.data.naming import row_names
from descent_lab.errors import OutOfTurn, TooLarge
from descent_lab.exercises.clusters import cluster_question
from descent_lab.exercises.positions import position_question
from descent_lab.exercises.question import Question, point_line
from descent_lab.limits import BY_HAND_COLUMNS, BY_HAND_K, BY_HAND_ROWS
from descent_lab.runs.snapshot import RunSnapshot
from descent_lab.solvers.protocol import Phase


def question_at(snapshot: RunSnapshot) -> Question:
    setup, state = snapshot.step.setup, snapshot.step.state
    if snapshot.step.next is None:
        raise OutOfTurn("The run has stopped, so there is no half-step to take.", next=None)
    if snapshot.step.next is Phase.INIT:
        raise OutOfTurn("The run has no start yet; call init first.", next=Phase.INIT)
    if not snapshot.clusters:
        if "position" not in setup.method.report_type.__annotations__:
            raise OutOfTurn(f"The method {setup.method.name} has no step to take by hand.")
        with snapshot.solver() as solver:
            return position_question(solver, state, setup.scaling)
    if setup.rows > BY_HAND_ROWS or snapshot.k > BY_HAND_K or len(setup.columns) > BY_HAND_COLUMNS:
        raise TooLarge(
            f"A step by hand takes at most {BY_HAND_ROWS} points, {BY_HAND_K} clusters and "
            f"{BY_HAND_COLUMNS} columns; use a smaller run."
        )
    with snapshot.cluster_solver() as clusterer:
        points = setup.scaling.to_own(clusterer.points.rows(np.arange(setup.clustered_rows)))
        names, indices = row_names(snapshot.table), snapshot.selection.per_row(np.arange(len(points)), -1)
        rows = [point_line(row, names[row], points[i]) for row, i in enumerate(indices) if i >= 0]
        return cluster_question(clusterer, state, setup.columns, rows)
