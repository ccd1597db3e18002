"""The questions of a clustering run: assign the points, or update the clusters."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from descent_lab.exercises.question import Line, Part, Question, operand, point, written
from descent_lab.model import Floats
from descent_lab.solvers import driver
from descent_lab.solvers.clustering import AnyClusterSolver, Explanation
from descent_lab.solvers.protocol import Phase, State

# Responsibilities rounded to two decimals move what is worked out from them by about this share.
_ROUNDED_INPUTS = 0.01
_MOST_TERMS = 8


def cluster_question(
    solver: AnyClusterSolver, state: State[Any], columns: Sequence[str], rows: Sequence[Line]
) -> Question:
    """`rows` has a line for each of the solver's points."""
    explained = [solver.explain(state, index) for index in range(len(rows))]
    now = solver.report(solver.settings, state, solver.points.scaling)
    soft = any(0 < share < 1 for each in explained for share in each.responsibilities or ())
    if state.phase is not Phase.ASSIGN:
        return _responsibilities(explained, now, rows) if soft else _labels(explained, now, rows, solver)
    after = solver.report(solver.settings, driver.half_step(solver, state), solver.points.scaling)
    crisp = np.eye(solver.settings.k)
    shares = np.array([each.responsibilities or crisp[each.nearest] for each in explained])
    if solver.points.weights is not None:
        shares *= solver.points.weights[: len(rows), None]
    points = solver.points.scaling.to_own(solver.points.rows(np.arange(len(rows))))
    slack = _ROUNDED_INPUTS * soft * points.std(axis=0)
    means = _means(points, shares, now["centroids"], after["centroids"], columns, slack)
    if explained[0].responsibilities is None:
        return Question("Update", "Where does each centroid move to?", [means])
    parts = [means, _weights(shares, after["weights"]), *_variances(points, shares, after)]
    return Question("M-step", "What are the components now, given the responsibilities?", parts)


def _clusters(count: int, word: str) -> list[Line]:
    return [Line(j, f"{word} {j + 1}") for j in range(count)]


def _parameters(report: Mapping[str, Any], weights: Sequence[float] | None) -> str:
    """The clusters as they stand, for the prompt."""
    told = []
    for j, centroid in enumerate(report["centroids"]):
        values = [f"μ{_subscript(j)} = {point(centroid)}"]
        if weights:
            values.append(f"π{_subscript(j)} = {written(weights[j])}")
            spread = np.ravel(report["covariances"][j])
            values.append(f"{'σ²' if spread.size == 1 else 'Σ'}{_subscript(j)} = {point(spread)}")
        told.append(", ".join(value.replace(" ", "\u00a0") for value in values))
    return "; ".join(told)


def _subscript(j: int) -> str:
    return chr(ord("₁") + j)


def _labels(
    explained: list[Explanation], report: Mapping[str, Any], rows: Sequence[Line], solver: AnyClusterSolver
) -> Question:
    columns = [line.subject for line in _clusters(solver.settings.k, "centroid")]
    if explained[0].log_densities is None:
        costs = np.array([each.squared_distances for each in explained], dtype=float)
        shown, ask = costs, "Which centroid is nearest to each point?"
        title = "Squared distances" + (", standardised" if solver.settings.standardize else "")
    else:
        shown = np.array([_joint(each) for each in explained])
        costs = np.array([np.arange(len(columns)) != each.nearest for each in explained], dtype=float)
        title, ask = "Weight × density", "Which component is likeliest to have made each point?"
    workings = [list(map(written, line)) for line in shown]
    part = Part("labels", title, rows, columns, costs, workings)
    return Question("Assign", f"{ask} {_parameters(report, explained[0].weights)}.", [part])


def _joint(explained: Explanation) -> list[float]:
    pairs = zip(explained.weights or (), explained.log_densities or (), strict=True)
    return [0.0 if log is None else weight * math.exp(min(log, 700)) for weight, log in pairs]


def _responsibilities(
    explained: list[Explanation], report: Mapping[str, Any], rows: Sequence[Line]
) -> Question:
    workings = []
    for joint in map(_joint, explained):
        total = " + ".join(written(value, 3) for value in joint)
        workings.append([f"{written(value, 3)} / ({total})" for value in joint])
    expected = np.array([each.responsibilities for each in explained])
    columns = [f"r{_subscript(j)}" for j in range(expected.shape[1])]
    slack = [_ROUNDED_INPUTS / 2] * len(columns)
    rule = "that component's share of weight × density"
    part = Part("responsibilities", "Responsibilities", rows, columns, expected, workings, rule, slack=slack)
    prompt = f"How responsible is each component for each point? {_parameters(report, explained[0].weights)}."
    return Question("E-step", prompt, [part])


def _average(terms: Sequence[str], values: Floats, shares: Floats, result: float) -> str:
    """The working of a weighted mean; empty if the step did something else, as a gradient update does."""
    used = np.flatnonzero(shares).tolist()
    if not len(used) or not math.isclose(np.average(values, weights=shares), result, abs_tol=1e-9):
        return ""
    total = written(shares.sum(), 3)
    if len(used) > _MOST_TERMS:
        return f"{written(float(values @ shares))} / {total}"
    weighted = (terms[i] if shares[i] == 1 else f"{written(shares[i], 3)} × {terms[i]}" for i in used)
    return f"({' + '.join(weighted)}) / {total}"


def _means(
    points: Floats, shares: Floats, before: Floats, after: Floats, columns: Sequence[str], slack: Floats
) -> Part:
    workings = [
        [
            _average(list(map(operand, values)), values, own, result)
            for values, result in zip(points.T, centroid, strict=True)
        ]
        for own, centroid in zip(shares.T, after, strict=True)
    ]
    lines = [Line(j, f"centroid {j + 1}", f"from {point(at)}") for j, at in enumerate(before)]
    rule = "the mean of its points" if np.isin(shares, (0, 1)).all() else "the weighted mean of the points"
    return Part("centroids", "Centroids", lines, columns, after, workings, rule, before, slack.tolist())


def _weights(shares: Floats, after: Floats) -> Part:
    total = shares.sum()
    workings = [
        [f"{written(own, 3)} / {written(total)}" if math.isclose(own / total, weight) else ""]
        for own, weight in zip(shares.sum(axis=0), after, strict=True)
    ]
    lines, rule = _clusters(len(after), "component"), "its share of the points"
    return Part(
        "weights", "Weights", lines, ["π"], after[:, None], workings, rule, slack=[_ROUNDED_INPUTS / 2]
    )


def _variances(points: Floats, shares: Floats, after: Mapping[str, Any]) -> list[Part]:
    """Asked only of one column, where a covariance is a single number."""
    if points.shape[1] > 1:
        return []
    expected, workings = np.reshape(after["covariances"], (-1, 1)), []
    for own, (mean,), (variance,) in zip(shares.T, after["centroids"], expected, strict=True):
        terms = [f"({written(x)} − {operand(mean, 3)})²" for x in points[:, 0]]
        workings.append([_average(terms, (points[:, 0] - mean) ** 2, own, variance)])
    lines, slack = _clusters(len(expected), "component"), [2 * _ROUNDED_INPUTS * points.var()]
    rule = "the weighted mean of the squared deviations"
    return [Part("variances", "Variances", lines, ["σ²"], expected, workings, rule, slack=slack)]
