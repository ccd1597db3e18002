import csv
import io

import numpy as np

from tests.support import Run, accepted
from tests.tables.files import send

KINDS = ("new", "loyal", "lapsed")


def customers(count=600, seed=0):
    """Three kinds of customer whose amounts are log-normal, with an id, a region and the known kind."""
    rng = np.random.default_rng(seed)
    kinds = np.arange(count) % 3
    spend = np.exp(rng.normal(np.array([3.0, 7.0, 5.0])[kinds], 0.45)).round(2)
    days = rng.normal(np.array([60, 40, 300])[kinds], 12).round()
    region = np.where(rng.random(count) < np.array([0.1, 0.9, 0.5])[kinds], "North", "South")
    columns = {
        "Customer ID": np.arange(count) + 1_000,
        "Spend": spend,
        "Days": days,
        "Region": region,
        "Class": np.array(KINDS)[kinds],
    }
    return [
        dict(zip(columns, row, strict=True))
        for row in zip(*(c.tolist() for c in columns.values()), strict=True)
    ]


def as_csv(records):
    writer = csv.DictWriter(text := io.StringIO(), list(records[0]))
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue().encode()


def rows_of(answer):
    assert answer.status_code == 200, answer.text
    return list(csv.DictReader(io.StringIO(answer.text)))


def uploaded(client, records):
    return accepted(send(client, as_csv(records)), 201)["id"]


def segmented(client, records, **body):
    return Run(client, accepted(client.post("/api/segment", json={"points": records, **body}), 201))


def uses(state):
    return {column["name"]: column["use"] for column in state["recipe"]["columns"]}


def column(recipe, name):
    return next(each for each in recipe["columns"] if each["name"] == name)
