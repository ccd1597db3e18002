"""The question of a descent run: where does the next hop land?"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from descent_lab.errors import OutOfTurn
from descent_lab.exercises.question import Line, Part, Question, operand, point, written
from descent_lab.solvers import driver
from descent_lab.solvers.protocol import AnySolver, Phase, State
from descent_lab.solvers.scaling import Scaling

_RULES = {"gradient": "gradient descent", "newton": "Newton's method", "damped-newton": "damped Newton"}


def position_question(solver: AnySolver, state: State[Any], scaling: Scaling) -> Question:
    """Fitting the parabola leaves the position as it is, so the question is the same before and after."""
    *_, moved = driver.iterate(solver, state, 1)
    now, after = (solver.report(solver.settings, each, scaling) for each in (state, moved))
    if standardized := now.get("standardized"):
        # The rule's arithmetic holds in the coordinates that it works in.
        now, after = {**now, **standardized}, {**after, **after["standardized"]}
    if moved.phase is not Phase.UPDATE:
        raise OutOfTurn("The run stops where it is, so there is no hop to work out.")
    names, rule, size = now["variables"], solver.settings.rule, after["surrogate"]["step_size"]
    variables = names[0] if len(names) == 1 else f"({', '.join(names)})"
    prompt = f"Take one step of {_RULES.get(rule, rule.capitalize())}"
    prompt += f" from {variables} = {point(now['position'])}"
    prompt += " for the standardised x" if standardized else ""
    if batch := after.get("batch"):
        prompt += f", on the mini-batch {', '.join(map(point, batch))}"
    if "newton" not in rule:
        exact = solver.settings.line_search == "exact"
        prompt += ", with an exact line search" if exact else f", with h = {written(size)}"
    workings = [[_working(rule, now, after["surrogate"], axis) for axis in range(len(names))]]
    expected, before = np.array([after["position"]]), np.array([now["position"]])
    part = Part("position", "Position", [Line(0, "the next point")], names, expected, workings, before=before)
    return Question("Hop", f"{prompt}.", [part])


def _working(rule: str, now: Mapping[str, Any], parabola: Mapping[str, Any], axis: int) -> str:
    name, alone = now["variables"][axis], len(now["variables"]) == 1
    here, slope = written(now["position"][axis]), operand(parabola["slope"][axis])
    curvature = parabola["curvature"]
    if rule == "gradient":
        derivative = "f′" if alone else f"∂f/∂{name}"
        return f"{name} − h·{derivative} = {here} − {written(parabola['step_size'])} × {slope}"
    if alone or not curvature[0][1]:
        formula = "f′/f″" if rule == "newton" and alone else "slope / curvature"
        return f"{name} − {formula} = {here} − {slope} / {operand(curvature[axis][axis])}"
    rows = " and ".join(map(point, curvature))
    return f"{here} − d, where H d = {point(parabola['slope'])} and H has the rows {rows}"
