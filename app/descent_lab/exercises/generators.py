"""Seeded exercises in small whole numbers. Each is drawn again until it has no tie and no empty cluster."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from random import Random
from typing import Any, Literal

import numpy as np

from descent_lab.exercises.clusters import cluster_question
from descent_lab.exercises.positions import position_question
from descent_lab.exercises.question import Line, Question, point, point_line, written
from descent_lab.solvers import driver
from descent_lab.solvers.descent.settings import DescentSettings, DescentStart
from descent_lab.solvers.descent.solver import Descent
from descent_lab.solvers.kmeans.schema import KMeansSettings
from descent_lab.solvers.kmeans.solver import KMeans
from descent_lab.solvers.kmeans.starts import KMeansStart
from descent_lab.solvers.mixture.schema import MixtureSettings, MixtureStart
from descent_lab.solvers.mixture.solver import Mixture
from descent_lab.solvers.points import Points
from descent_lab.solvers.protocol import Phase, Status
from descent_lab.solvers.scaling import Scaling

Kind = Literal["kmeans", "em", "gradient", "newton"]


@dataclass(frozen=True)
class Exercise:
    title: str
    statement: str
    # The bodies of `POST /api/runs` and of `init`.
    run: dict[str, Any]
    init: dict[str, Any]
    questions: list[Question]


def exercise(kind: Kind, seed: int) -> Exercise:
    random = Random(f"{kind} {seed}")
    while (drawn := _DRAW[kind](random)) is None:
        pass
    return drawn


def _numbered(points: list[list[int]]) -> list[Line]:
    return [point_line(index, f"{index + 1}", at) for index, at in enumerate(points)]


def _listed(points: list[list[int]]) -> str:
    return ", ".join(point(at).replace(" ", "\u00a0") for at in points)


def _kmeans(random: Random) -> Exercise | None:
    k = random.choice([2, 2, 3])
    points = [list(divmod(cell, 10)) for cell in random.sample(range(100), k + random.randint(4, 5))]
    centroids = sorted(random.sample(points, k))
    solver = KMeans(KMeansSettings(k=k), Points.of(np.array(points, dtype=float)))
    start = driver.begin(solver, KMeansStart(centroids=np.array(centroids, dtype=float).tolist()))
    states = [start, *driver.iterate(solver, start, 3)]
    if states[-1].status is not Status.CONVERGED or states[-1].iteration != 2:
        return None
    questions = [cluster_question(solver, state, ["x", "y"], _numbered(points)) for state in states[:-1]]
    for assign in questions[::2]:
        distances = assign.parts[0].expected
        nearest, second = np.sort(distances)[:, :2].T
        # Closer than this, a student who rounds the centroids could get another answer.
        if (second - nearest).min() < 1 or len(set(distances.argmin(axis=1))) < k:
            return None
    statement = (
        f"Run k-means on the points {_listed(points)}, starting from the centroids {_listed(centroids)}, "
        "until no point switches cluster."
    )
    return Exercise("k-means", statement, {"points": points, "k": k}, {"centroids": centroids}, questions)


def _em(random: Random) -> Exercise | None:
    points = [[x] for x in sorted(random.sample(range(10), random.randint(4, 5)))]
    means, variance = sorted(random.sample(range(1, 9), 2)), random.choice([1, 2, 4])
    run = {"method": "mixture", "k": 2, "covariance": "spherical"}
    init = {"centroids": [[mean] for mean in means], "weights": [0.5, 0.5], "covariances": [variance] * 2}
    solver = Mixture(MixtureSettings(k=2, covariance="spherical"), Points.of(np.array(points, dtype=float)))
    start = driver.begin(solver, MixtureStart.model_validate(init))
    assigned, updated = driver.iterate(solver, start, 1)
    questions = [cluster_question(solver, state, ["x"], _numbered(points)) for state in (start, assigned)]
    first = questions[0].parts[0].expected[:, 0]
    doubt = np.minimum(first, 1 - first)
    if (
        updated.notes
        or doubt.max() > 0.45
        or (doubt > 0.04).sum() < 2
        or not 1.5 < first.sum() < len(first) - 1.5
    ):
        return None
    statement = (
        f"Two Gaussians have the means {means[0]} and {means[1]}, the variance {variance} each, and equal "
        f"weights. Take one E-step and one M-step on the points {_listed(points)}."
    )
    return Exercise("EM", statement, {**run, "points": points}, init, questions)


def _polynomial(terms: dict[str, int]) -> str:
    def signed() -> Iterator[str]:
        for power, times in terms.items():
            if times:
                yield f"{'−' if times < 0 else '+'} {'' if abs(times) == 1 else abs(times)}{power}"

    return " ".join(signed()).removeprefix("+ ")


def _two_hops(title: str, statement: str, settings: dict[str, Any], position: list[int]) -> Exercise | None:
    """Each hop must lower f, by a move that is worth writing down."""
    solver = Descent(DescentSettings.model_validate(settings))
    start = driver.begin(solver, DescentStart(position=list(map(float, position))))
    stops = [start, *(state for state in driver.iterate(solver, start, 2) if state.phase is Phase.UPDATE)]
    values = [state.J for state in stops if state.J is not None and not state.notes]
    if len(values) < 3 or any(before - after < 0.01 for before, after in pairwise(values)):
        return None
    questions = [position_question(solver, state, Scaling.identity(0)) for state in stops[:2]]
    return Exercise(title, statement, {"method": "descent", **settings}, {"position": position}, questions)


def _gradient(random: Random) -> Exercise | None:
    terms = {"x²": random.randint(1, 3), "y²": random.randint(1, 4), "xy": random.randint(-1, 1)}
    function = _polynomial(terms | {"x": random.randint(-4, 4), "y": random.randint(-4, 4)})
    position, size = [random.randint(-3, 4), random.randint(-3, 4)], random.choice([0.1, 0.2])
    statement = (
        f"Take two steps of gradient descent on f(x, y) = {function}, from {_listed([position])}, "
        f"with the step size h = {written(size)}."
    )
    return _two_hops("Gradient descent", statement, {"function": function, "step_size": size}, position)


def _newton(random: Random) -> Exercise | None:
    leading, start = random.choice(["x³", "x⁴"]), random.randint(1, 4)
    function = _polynomial({leading: 1, "x²": random.randint(-3, 4), "x": -random.randint(1, 12)})
    statement = f"Take two steps of Newton's method to minimise f(x) = {function}, from x = {start}."
    return _two_hops("Newton's method", statement, {"function": function, "rule": "newton"}, [start])


_DRAW: dict[Kind, Callable[[Random], Exercise | None]] = {
    "kmeans": _kmeans,
    "em": _em,
    "gradient": _gradient,
    "newton": _newton,
}
