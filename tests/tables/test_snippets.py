"""The copied scripts are run for real, and must end where the run is."""

import csv
import io
import json
import subprocess
import sys

import numpy as np
import pytest

from tests.support import Run, accepted
from tests.tables.files import send

HOSTILE = ["it's", '"$(touch hacked)`touch hacked`', "\\'; touch hacked; '!\n{x}%s身高"]
POINTS = [[x, x * x % 7, x % 3] for x in range(20)]
COMMANDS = {"curl": ["sh", "-e"], "python": [sys.executable, "-"]}


def clicked(client):
    run = Run.create(client, points=[], k=2, standardize=True)
    run.points(add=[[0, 0], [1, 0], [5, 5], [6, 7], [2, 9]])
    run.init(start="random", seed=4)
    run.assign()
    run.points(add=[[3, 3]], remove=[0])
    run.step()
    run.step()
    return run


def segmented(client):
    records = [dict(zip(HOSTILE, point, strict=True)) for point in POINTS]
    recipe = {"columns": [{"name": HOSTILE[2], "use": "category"}, {"name": HOSTILE[0], "use": "log"}]}
    run = Run(
        client, accepted(client.post("/api/segment", json={"points": records, "k": 3, "recipe": recipe}), 201)
    )
    run.names(names=HOSTILE)
    return run


def hostile_names(client):
    dataset = accepted(client.post("/api/datasets", json={"points": POINTS, "columns": HOSTILE}), 201)
    run = Run.create(client, dataset=dataset["id"], columns=HOSTILE[1:], seed=3)
    run.converge()
    return run


def uploaded_and_edited(client):
    csv.writer(file := io.StringIO()).writerows([["name", *HOSTILE], *(["a", *point] for point in POINTS)])
    run = Run.create(client, dataset=accepted(send(client, file.getvalue()), 201)["id"])
    run.settings(columns=HOSTILE[:2])
    run.points(add=[[row / 7, 1 / 3] for row in range(3_000)])
    run.init(centroids=[[0, 0], [9, 1], [200, 2]])
    run.converge(max_iterations=2)
    run.settings(update_rule="gradient")
    run.step()
    return run


def escaped(client):
    run = Run.create(client, points=[0, 1, 10, 11, 20, 21], k=3)
    run.init(centroids=[[0], [1], [15]])
    run.converge()
    assert run.escape()["inertia"] == 1.5
    return run


def rewound_into_an_escape(client):
    run = escaped(client)
    run.rewind(step=run.get()["step"] - 1)
    return run


def fitted_mixture(client):
    return Run(
        client,
        accepted(client.post("/api/fit", json={"example": "faithful", "method": "mixture", "k": 2}), 201),
    )


def shared_in_mid_run(client):
    run = Run.create(client, points=POINTS)
    run.converge()
    run.points(remove=[3])
    run.step()
    return Run(client, accepted(run.send("share"), 201))


def descent(client):
    run = Run.create(client, method="descent", function="x^2 + 3*y^2", step_size=0.1)
    run.init(position=[1, 2])
    run.converge(max_iterations=3)
    return run


def returned(client, **data):
    run = Run.create(client, **data or {"points": POINTS})
    run.converge()
    run.points(remove=[3])
    run.init(start="random")
    run.step(from_step=3)
    return run


def returned_on_an_edited_example(client):
    return returned(client, example="blobs", n=3_000, example_seed=5)


def untouched(client):
    return Run.create(client, example="iris")


@pytest.mark.parametrize(
    "make",
    [
        clicked,
        hostile_names,
        segmented,
        uploaded_and_edited,
        escaped,
        rewound_into_an_escape,
        fitted_mixture,
        shared_in_mid_run,
        descent,
        returned,
        returned_on_an_edited_example,
        untouched,
    ],
)
def test_both_scripts_reproduce_the_run(rest, tmp_path, make):
    run = make(rest)
    state = run.get()
    scripts = {name: rest.get(f"{run.path}/snippet?language={name}").text for name in COMMANDS}
    rest.delete(run.path)
    for name, command in COMMANDS.items():
        again = json.loads(subprocess.check_output(command, input=scripts[name].encode(), cwd=tmp_path))
        assert again["id"] != state["id"]
        for field in "J", "centroids", "position":
            np.testing.assert_allclose(again.get(field) or 0, state.get(field) or 0, rtol=1e-9, err_msg=name)
        for field in "sizes", "columns", "settings", "status", "next", "rows":
            assert again.get(field) == state.get(field), (name, field)
    assert not list(tmp_path.iterdir())
