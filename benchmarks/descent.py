"""How quickly a preview follows a drag, and how descent on data scales."""

from functools import partial
from typing import Any, get_args

import numpy as np

from benchmarks.harness import Options, Section, ms, race
from descent_lab.solvers.descent.settings import Rule
from scripts.live_server import Server, serve

_WINDOW = {"x": [-2, 2], "y": [-1, 3]}
_ROSENBROCK = {"function": "(1 - x)^2 + 100(y - x^2)^2", "position": [-1.2, 1], "window": _WINDOW}
_WAVY = {**_ROSENBROCK, "function": "sin(3x)cos(2y) + exp(-x^2 - y^2) + ln(1 + x^2 + y^2)"}
# Newton's rules finish Rosenbrock at once. Each step here closes only a 70th of the gap.
_FLAT = {"function": "(x^2 + 2y^2)^35", "position": [5000, 2000], "window": _WINDOW}
_ROWS = (100, 1_000_000)


def measure(options: Options) -> list[Section]:
    paths: dict[str, dict[str, Any]] = {
        f"path, {rule}": {**(_FLAT if "newton" in rule else _ROSENBROCK), "rule": rule}
        for rule in get_args(Rule)
    }
    paths["path, gradient with line search"] = {**_ROSENBROCK, "line_search": True}
    bodies = {name: {**body, "resolution": 0} for name, body in paths.items()} | {
        "200 × 200 grid, Rosenbrock": {**_ROSENBROCK, "max_iterations": 0},
        "200 × 200 grid, four transcendental functions": {**_WAVY, "max_iterations": 0},
        "path and grid together, Rosenbrock": _ROSENBROCK,
    }
    with serve() as server:
        iterations = {
            name: server.post("/api/preview", body)["path"]["iterations"] for name, body in bodies.items()
        }
        times = race(
            {name: partial(_fetch, server, body) for name, body in bodies.items()}, 5 if options.quick else 25
        )
        on_data = [_on_data(server, loss, rows) for loss in ("squares", "logistic") for rows in _ROWS]
    return [
        Section(
            "Descent previews",
            "The median time of `POST /api/preview` over loopback, until the last byte.",
            ["request", "iterations", "time"],
            [[name, f"{iterations[name]:,}", ms(times[name])] for name in bodies],
        ),
        Section(
            "Descent on data",
            "Medians over loopback, on a stored dataset with a normal x. A fit creates a run and converges "
            "by Newton's method. A preview is up to 1,000 gradient steps with a 160 × 160 grid.",
            ["loss", "rows", "fit", "half-step", "preview"],
            on_data,
        ),
    ]


def _on_data(server: Server, loss: str, rows: int) -> list[str]:
    random = np.random.default_rng(0)
    x = random.normal(2, 1, rows)
    y = 1.5 * x - 3 + random.logistic(size=rows)
    points = np.column_stack([x, y if loss == "squares" else y > 0]).tolist()
    body = {
        "method": "regression",
        "loss": loss,
        "dataset": server.post("/api/datasets", {"points": points})["id"],
    }
    run = f"/api/runs/{server.post('/api/runs', body)['id']}"
    server.post(f"{run}/init", {})

    def fit() -> None:
        newton = server.post("/api/runs", {**body, "rule": "newton"})["id"]
        assert server.post(f"/api/runs/{newton}/converge", {})["status"] == "converged"

    jobs = {
        "fit": fit,
        "half-step": lambda: server.post(f"{run}/step", {}),
        "preview": lambda: server.client.post(f"{run}/preview", json={"resolution": 160}).raise_for_status(),
    }
    return [loss, f"{rows:,}", *map(ms, race(jobs, 5).values())]


def _fetch(server: Server, body: object) -> None:
    server.client.post("/api/preview", json=body).raise_for_status()
