"""The library's five functions. Their settings, defaults and results are those of the REST API."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike
from pydantic import Field

from descent_lab.data.table import Table
from descent_lab.errors import BadInput
from descent_lab.library.guest import working
from descent_lab.library.inputs import Data, plain, settings_and_start, table_of
from descent_lab.library.results import Clustering, Descent, Segments, Sweep
from descent_lab.limits import MAX_ITERATIONS, MAX_K
from descent_lab.model import Input, Progress, part_of
from descent_lab.runs import actions, fitting
from descent_lab.runs.snapshot import RunSnapshot
from descent_lab.runs.steps import Step
from descent_lab.segments import segmenting
from descent_lab.solvers.clustering import ClusterSolver
from descent_lab.solvers.fit import Effort, Fit, fit_from
from descent_lab.solvers.protocol import AnySolver
from descent_lab.solvers.registry import METHODS


class _Options(Input):
    """What the functions take besides a method's settings."""

    effort: Effort = "default"
    k_min: int = Field(1, ge=1, le=MAX_K)
    k_max: int | None = Field(None, ge=1, le=MAX_K)
    max_iterations: int = Field(1, ge=1, le=MAX_ITERATIONS)


def fit(
    data: Data,
    k: int = 3,
    *,
    method: str = "kmeans",
    effort: Effort = "default",
    progress: bool | Progress = True,
    **settings: Any,
) -> Clustering:
    """The best clustering found, by `method` "kmeans" or "mixture".

    `data` is an array, a list of rows, or a pandas or polars frame. `settings` are those of `POST /api/fit`,
    such as `seed`, `columns`, `standardize`, `weight` or `covariance`. With a `start` or `centroids` nothing
    is searched. `progress` is False for silence, or a function that takes the share done and a few words.

    >>> result = fit([[0, 0], [0, 2], [9, 0], [9, 2]], 2)
    >>> result.labels.tolist(), result.inertia, result.predict([[8, 8]]).tolist()
    ([0, 0, 1, 1], 4.0, [1])
    """
    with working(progress) as report:
        _Options(effort=effort)
        new, start = _new_run(data, method, {"k": k, **settings})
        if start is None:
            new, found = fitting.fitted(new, effort, report)
        else:
            with actions.restarted(new).cluster_solver(started=False) as solver:
                found = fit_from(solver, actions.for_points(new, start), report)
        return Clustering(new, _steps_of(new, found))


def steps(data: Data, k: int = 3, *, method: str = "kmeans", **settings: Any) -> Iterator[Clustering]:
    """The run after each half-step, from one start until it stops. The arguments are as for `fit`.

    >>> for state in steps([0, 2, 3, 10], 2, centroids=[0, 5]):
    ...     print(state.phase, state.labels, state.inertia)
    assign [0 0 1 1] 33.0
    update [0 0 1 1] 26.5
    assign [0 0 0 1] 18.25
    update [0 0 0 1] 4.666666666666667
    assign [0 0 0 1] 4.666666666666667
    """
    with working(True) as report:
        new, start = _new_run(data, method, {"k": k, **settings})
        history = [new.step, *actions.init(new, start, report)]

    def half_steps() -> Iterator[Clustering]:
        while history[-1].next and history[-1].state.iteration < MAX_ITERATIONS:
            with working(False):
                history.extend(actions.half_step(new.at(history[-1])))
            yield Clustering(new, history)

    return half_steps()


def sweep(
    data: Data,
    k_min: int = 1,
    k_max: int | None = None,
    *,
    method: str = "kmeans",
    effort: Effort = "default",
    progress: bool | Progress = True,
    **settings: Any,
) -> Sweep:
    """Fit each k from `k_min` to `k_max`, by default 10, and suggest one. The rest is as for `fit`.

    >>> found = sweep([centre + offset / 20 for centre in (0, 10, 20) for offset in range(20)])
    >>> found.suggested_k, found.best.sizes.tolist()
    (3, [20, 20, 20])
    """
    with working(progress) as report:
        options = _Options(effort=effort, k_min=plain(k_min), k_max=plain(k_max))
        ks = range(options.k_min, (options.k_max or max(options.k_min, segmenting.K_MAX)) + 1)
        new, start = _new_run(data, method, settings)
        if not ks or start or "k" in settings:
            raise BadInput("A sweep takes no `k` and no start; give it `k_min` and a `k_max` no smaller.")
        found = fitting.survey(new, ks, effort, report, or_fewer=k_max is None)
        fits = {}
        for each in found.candidates:
            # A sweep keeps only the starts, so as on the server each fit's steps are made again.
            run = actions.restarted(new, each.settings)
            with run.solver() as solver:
                again = fit_from(solver, each.fit.start, part_of(report, 1, 1))
            fits[each.k] = Clustering(run, _steps_of(run, replace(again, by_search=each.fit.by_search)))
        return Sweep(
            fits,
            {each.k: each.silhouette.silhouette for each in found.candidates},
            found.suggested_k,
            found.reason,
            found.notes,
        )


def segment(
    data: Data,
    k: int | None = None,
    *,
    k_max: int = segmenting.K_MAX,
    method: str = "kmeans",
    effort: Effort = "default",
    progress: bool | Progress = True,
    **settings: Any,
) -> Segments:
    """Segment a table as it comes: prepare its columns, choose k unless it is given, and fit.

    `data` may also be the path of a file, and may have text and gaps. The rest is as for `fit`.

    >>> shop = {"visits": [2, 3, 2, 41, 40, 43], "spend": [20.5, 21.5, 22.5, 910.5, 920.5, 930.5]}
    >>> segment(shop, 2).labels.tolist()
    [0, 0, 0, 1, 1, 1]
    """
    with working(progress) as report:
        options = _Options(effort=effort, k_max=plain(k_max))
        table, kind = table_of(data, settings, complete=False), _clustering(method)
        given: Any = settings_and_start(kind, {"k": k, **settings})
        if given[1]:
            raise BadInput("`segment` searches for its own start; leave the start out, or call `fit`.")
        new = RunSnapshot.in_memory(kind, segmenting.prepared(table, given[0]), table)
        new, found = fitting.segmented(new, options.k_max if k is None else None, effort, report)
        return Segments(new, _steps_of(new, found))


def minimize(
    function: str,
    position: ArrayLike | None = None,
    *,
    max_iterations: int = 1_000,
    **settings: Any,
) -> Descent:
    """Descend a formula in one or two variables. Its `status` says whether it ended at a minimum.

    `settings` are those of a descent run: `rule`, `step_size`, `line_search` and `momentum`.

    >>> result = minimize("x^4 - 2x^2", [0.2])
    >>> print(result.status, result.position.round(6), round(result.J, 6))
    converged [1.] -1.0
    """
    with working(True) as report:
        options, kind = _Options(max_iterations=plain(max_iterations)), METHODS["descent"]
        position = [position] if isinstance(position := plain(position), int | float) else position
        given, start = settings_and_start(kind, {"function": function, "position": position, **settings})
        new = RunSnapshot.in_memory(kind, given, None)
        with new.solver() as solver:
            return Descent(new, _steps_of(new, fit_from(solver, start, report, options.max_iterations)))


def _clustering(method: str) -> type[AnySolver]:
    names = [name for name, kind in METHODS.items() if issubclass(kind, ClusterSolver)]
    if method not in names:
        raise BadInput(f"`method` is not valid: it should be one of {', '.join(names)}.")
    return METHODS[method]


def _new_run(data: Data, method: str, settings: dict[str, Any]) -> tuple[RunSnapshot, Input | None]:
    table, kind = table_of(data, settings), _clustering(method)
    given, start = settings_and_start(kind, settings)
    new = RunSnapshot.in_memory(kind, given, table)
    for message in _left_out(table, new, settings):
        warnings.warn(message, stacklevel=3)
    return new, start


def _left_out(table: Table, new: RunSnapshot, settings: dict[str, Any]) -> Iterable[str]:
    """What the page would show beside a table, and a script would otherwise never see."""
    yield from (note.message for note in new.step.setup.notes if note.code == "rows-left-out")
    if settings.get("columns") is None and settings.get("recipe") is None:
        for column in table.columns:
            if column.numeric and not column.default and column.name != settings.get("weight"):
                yield f"The column {column.name!r} is left out ({column.reason}); name `columns` to choose."


def _steps_of(new: RunSnapshot, found: Fit) -> list[Step]:
    """Where the path was too long to hold, it jumps to the end."""
    path = found.path if found.path[-1] is found.end else [*found.path, found.end]
    return [new.step, *actions.recorded(new.step, found.start, path, found.by_search)]
