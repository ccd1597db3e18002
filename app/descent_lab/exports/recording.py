"""A run as the answers to the reads that the page's drawing code makes. static/standalone replays them."""

import base64
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from descent_lab.assets import palette
from descent_lab.model import Floats, Ints, Progress, no_progress
from descent_lab.runs.snapshot import RunSnapshot
from descent_lab.runs.steps import BEGINNINGS
from descent_lab.solvers.protocol import Phase

_FEWEST_ROWS, _MOST_ROWS, _MOST_PIXELS = 1_000, 5_000, 24_000
_MOST_STEPS = 2_002
# Budgets in numbers, each worth a few hundred kB once packed.
_STATE_NUMBERS = 110_000
_COLOUR_NUMBERS = 300_000
_HOVER_NUMBERS = 45_000


# A read's name, the step from which this answer holds, and the answer.
Read = tuple[str, int, object]


@dataclass(frozen=True)
class Look:
    """What the page will ask to see."""

    x: str | None = None
    y: str | None = None
    # The part of a function's plane on show, where it is not the usual one.
    window: Mapping[str, Sequence[float]] = field(default_factory=dict)
    panel: str | None = None


def sample_of(snapshot: RunSnapshot, most: int) -> Ints:
    """The table's rows that are clustered, or so many of them at random."""
    rows = np.flatnonzero(snapshot.selection.per_row(np.ones(snapshot.step.setup.clustered_rows, bool), 0))
    return rows if len(rows) <= most else np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def record(
    snapshots: Sequence[RunSnapshot], name: str, look: Look, progress: Progress = no_progress
) -> dict[str, Any]:
    """Consecutive steps on the same rows, numbered from 0. `name` replaces the run's id, which is its key."""
    kept = snapshots[-max(1, min(_MOST_STEPS, _STATE_NUMBERS // snapshots[-1].step.state.numbers)) :]
    last = kept[-1]
    reads: list[Iterator[Read]] = [_landscapes(kept, look), _panels(kept, look)]
    sample, stride = np.empty(0, np.int64), None
    if last.has_rows and last.step.setup.clustered_rows:
        rows = _affordable_rows(kept)
        if last.clusters and (size := last.table.picture):
            stride = math.ceil(math.sqrt(math.prod(size) / min(rows, _MOST_PIXELS)))
            pixels = np.arange(math.prod(size)).reshape(size)[::stride, ::stride]
            sample = pixels.ravel()
            reads.append(_picture(last, pixels))
        else:
            sample = sample_of(last, min(rows, _MOST_ROWS))
        reads.append(_points(kept, sample, look))
        if last.clusters:
            reads += [_colours(kept, sample), _explanations(kept, sample, 0 if stride else _HOVER_NUMBERS)]
    answers: dict[str, list[tuple[int, object]]] = {}
    for each in reads:
        for read, step, answer in each:
            progress(None, "Recording the steps")
            answers.setdefault(read, []).append((step, answer))
    # A batch counts among all the clustered rows, so it means nothing in a sample.
    lacking = {"batch": None} if len(sample) < last.step.setup.clustered_rows else {}
    names = {"id": name, "dataset": last.run.dataset and name, "data_version": name}
    frozen = {"revision": 0, "frozen": True, "editable": False, "last_step": len(kept) - 1}
    shared = {**names, **frozen, **lacking}
    return {
        "states": [_public(each.report()) | shared | {"step": step} for step, each in enumerate(kept)],
        "history": [each.step.summary | {"step": step} for step, each in enumerate(kept)],
        "steps_left_out": len(snapshots) - len(kept),
        "sample": sample,
        "stride": stride,
        "answers": answers,
    }


def _public(state: dict[str, Any]) -> dict[str, Any]:
    """Notes and a recipe may name columns that are not clustered."""
    recipe = state.get("recipe") and state["recipe"].model_copy(update={"columns": state["recipe"].clustered})
    return state | {"notes": [], "recipe": recipe, "settings": state["settings"] | {"recipe": None}}


def _affordable_rows(steps: Sequence[RunSnapshot]) -> int:
    assigns = [each for each in steps if each.step.state.phase is Phase.ASSIGN]
    # Labels seldom change, so they pack far better than blended colours.
    cost = sum(3 if _blends(each) else 0.3 for each in assigns)
    return max(_FEWEST_ROWS, int(_COLOUR_NUMBERS / max(cost, 1)))


def _blends(snapshot: RunSnapshot) -> bool:
    with snapshot.cluster_solver() as solver:
        return solver.has_probabilities


def _binary(*arrays: NDArray[Any]) -> dict[str, object]:
    """A binary answer, for the sampled rows."""
    return {"dtype": arrays[0].dtype.name, "arrays": [array.ravel() for array in arrays]}


def _new_setups(steps: Sequence[RunSnapshot]) -> list[int]:
    return [step for step, each in enumerate(steps) if not step or each.step.state.phase in BEGINNINGS]


def _points(steps: Sequence[RunSnapshot], sample: Ints, look: Look) -> Iterator[Read]:
    seen = None
    for step in _new_setups(steps):
        snapshot, setup = steps[step], steps[step].step.setup
        if seen != (seen := (setup.columns, setup.scaling.scale.tobytes())):
            pca = len(setup.columns) > 2 and look.x is None
            yield "projection", step, snapshot.plane(look.x, look.y, pca)
            axes = [axis[sample] for axis in snapshot.coordinates(look.x, look.y, pca)]
            yield "projection.binary", step, _binary(*(map(_to_four_digits, axes) if pca else axes))


def _picture(snapshot: RunSnapshot, pixels: Ints) -> Iterator[Read]:
    # Not at the top, since a start should not wait for Pillow.
    from descent_lab.data.pictures import original_png

    table = snapshot.table
    yield "dataset", 0, {"picture": table.picture, "rows": table.rows, "columns": [], "notes": []}
    yield "picture", 0, {"base64": base64.b64encode(original_png(table, pixels)).decode()}


def _colours(steps: Sequence[RunSnapshot], sample: Ints) -> Iterator[Read]:
    colours = np.array([list(bytes.fromhex(colour[1:])) for colour in palette()], float)
    for step, each in enumerate(steps):
        phase = each.step.state.phase
        # An update keeps the colours of the assign before it.
        if phase is not Phase.UPDATE or not step:
            yield "labels.binary", step, _binary(each.labels()[sample])
            if phase in (Phase.ASSIGN, Phase.UPDATE) and _blends(each):
                yield "blend", step, _binary(each.blend(colours)[sample])


def _explanations(steps: Sequence[RunSnapshot], sample: Ints, budget: int) -> Iterator[Read]:
    """For as many sets of parameters as the budget allows: the last, then the first ones."""
    changes = [
        step for step, each in enumerate(steps) if not step or each.step.state.phase is not Phase.ASSIGN
    ]
    found = {}
    for step in [changes[-1], *changes[:-1]]:
        snapshot = steps[step]
        if snapshot.step.state.params is None:
            continue
        budget -= len(sample) * (2 + snapshot.k * (3 if _blends(snapshot) else 1))
        if budget < 0:
            break
        points = [snapshot.selection.point_of(row) or 0 for row in sample.tolist()]
        with snapshot.cluster_solver() as solver:
            found[step] = [_rounded(vars(solver.explain(snapshot.step.state, point))) for point in points]
    return (("explain", step, found.get(step)) for step in changes)


def _rounded(value: Any) -> Any:
    """To the digits that the page shows."""
    if isinstance(value, dict):
        return {name: _rounded(each) for name, each in value.items()}
    if isinstance(value, list):
        return list(map(_rounded, value))
    return float(f"{value:.5g}") if isinstance(value, float) else value


def _landscapes(steps: Sequence[RunSnapshot], look: Look) -> Iterator[Read]:
    """For each start, if the method has one."""
    for step in _new_setups(steps):
        snapshot = steps[step]
        if snapshot.step.state.params is None:
            continue
        with snapshot.solver() as solver:
            if not (found := solver.landscape(snapshot.step.state, look.window)):
                return
        ahead, grid = found
        yield "preview", step, ahead
        yield (
            "landscape",
            step,
            {"grid": grid | {"values": _coarse(grid["values"])} if grid["y"] is not None else grid},
        )


def _coarse(values: Floats) -> Floats:
    """Heights above the lowest are enough for contours, which have no labels."""
    heights = values - values[np.isfinite(values)].min(initial=math.inf)
    return _to_four_digits(heights)


def _to_four_digits(values: Floats) -> Floats:
    return np.array([float(f"{value:.4g}") for value in values.flat]).reshape(values.shape)


def _panels(steps: Sequence[RunSnapshot], look: Look) -> Iterator[Read]:
    for step, each in enumerate(steps):
        if look.panel == "variance":
            yield "objective", step, each.objective()
        elif look.panel == "slice" and each.step.state.phase is Phase.ASSIGN:
            yield "slice", step, each.slice()
