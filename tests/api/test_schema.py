"""The OpenAPI schema tells the truth, and its examples work."""

import os
from random import Random

import pytest
import schemathesis
from hypothesis import HealthCheck, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from descent_lab.config import Config
from descent_lab.main import create_app
from tests.support import Run, accepted

SCHEMA = create_app(Config()).openapi()
CALLS = [(method.upper(), path) for path, methods in SCHEMA["paths"].items() for method in methods]
# Its answer never ends.
FOLLOW = "/api/runs/{id}/events"
EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 20))
DATA = {"dataset", "points", "columns"}


def subject(client, path):
    """The id of something that is ready for this call, and any query that only a real thing can give."""
    if path.startswith("/api/datasets"):
        return accepted(client.post("/api/datasets", json={"example": "iris"}), 201)["id"], {}
    call = path.rpartition("/")[2]
    if call == "approximate":
        run = Run.create(client, method="descent", function="x^2")
    elif "picture" in path:
        run = Run.create(client, example="photo")
    elif "preview" in path:
        run = Run.create(client, method="regression", example="faithful")
    else:
        run = Run.create(client, example="blobs", n=30)
    if path.startswith("/api/shares"):
        link = accepted(run.send("share"), 201)
        return link["id"], {"key": link["key"]}
    for _ in range({"assign": 1, "approximate": 1, "escape": 100}.get(call, 2)):
        run.step()
    return run.id, {}


@pytest.mark.parametrize(("method", "path"), [call for call in CALLS if call[1] != FOLLOW])
def test_each_call_has_a_description_and_an_example_that_works(client, method, path):
    operation = SCHEMA["paths"][path][method.lower()]
    assert operation["description"]
    id, query = subject(client, path)
    for parameter in operation.get("parameters", []):
        if parameter["in"] == "query" and parameter["required"] and parameter["name"] not in query:
            query[parameter["name"]] = parameter["schema"]["examples"][0]
        elif parameter["in"] == "path" and parameter["name"] != "id":
            path = path.replace(f"{{{parameter['name']}}}", parameter["schema"]["examples"][0])
    content, request = operation.get("requestBody", {}).get("content", {}), {}
    if "application/json" in content:
        request["json"] = next(iter(content["application/json"]["examples"].values()))["value"]
    elif content:
        file = client.get(f"/api/runs/{id}/file").content if path.endswith("open") else b"x,y\n1,2\n3,4\n"
        request["files"] = {"file": ("file.csv", file)}
    answer = client.request(method, path.replace("{id}", id), params=query, **request)
    assert answer.is_success, answer.text


def test_each_shape_has_a_title_of_its_own():
    """A generated client drops the answers whose shapes share one."""
    shapes = SCHEMA["components"]["schemas"]
    assert [name for name, shape in shapes.items() if shape.get("title", name) != name] == []


schema = schemathesis.openapi.from_dict(SCHEMA).exclude(path=FOLLOW)
schema.config.phases.coverage.enabled = False
CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]


RUNS = [
    {"example": "blobs", "n": 30},
    {"example": "penguins", "standardize": True},
    {"example": "faithful", "method": "mixture", "k": 2},
    {"method": "descent", "function": "x^4 - 2x^2 + y^2"},
    {"method": "regression", "example": "faithful", "batch_size": 8, "standardize": True},
]


@schema.parametrize()
@settings(max_examples=EXAMPLES, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
def test_generated_requests_get_no_500_and_no_answer_outside_the_schema(case, rest, server):
    """Generated ids and data would nearly all be refused at once, so real ones stand in for them."""
    random = Random(repr((case.path_parameters, case.query, case.body)))
    if case.path.startswith("/api/runs/{id}"):
        run = Run.create(rest, **random.choice(RUNS))
        for _ in range(random.randrange(5)):
            run.step()
        case.path_parameters["id"] = run.id
    elif "{id}" in case.path:
        case.path_parameters["id"] = subject(rest, case.path)[0]
    if isinstance(body := case.body, dict):
        if isinstance(body.get("n"), int):
            body["n"] %= 500
        if random.random() < 0.7:
            body.pop("if_revision", None)
            if "function" in body:
                body["function"] = random.choice(["x^2", "log(x) + x y", "sqrt(abs(x)) / y"])
            if "dataset" in body:
                case.body = {key: body[key] for key in body.keys() - DATA} | {"example": "blobs", "n": 30}
    case.validate_response(case.call(base_url=server, timeout=300), checks=CHECKS)
