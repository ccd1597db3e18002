"""Big bodies are parsed in pieces, with the same result as in one go."""

import asyncio
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from descent_lab.api import json_body
from descent_lab.errors import BadInput
from tests.support import Run, accepted, refused

ROWS = np.random.default_rng(0).normal(size=(6_000, 3))


def parse(text):
    return asyncio.run(json_body.parse(text.encode()))


@pytest.mark.parametrize("rows", [ROWS, ROWS[:, :1], ROWS[:, 0]])
@pytest.mark.parametrize("layout", [{}, {"indent": 2}, {"separators": (" , ", " : ")}])
def test_rows_come_out_whole(rows, layout):
    around = {"name": 'my "points": [1]', "points": rows.tolist(), "columns": ["a]", "}"]}
    parsed = parse(json.dumps(around, **layout))
    assert np.array_equal(parsed.pop("points"), rows.reshape(len(rows), -1))
    assert parsed == {"name": around["name"], "columns": around["columns"]}


@pytest.mark.parametrize("text", ["plain", '},{"a": 1}]'])
def test_records_come_out_whole(text):
    records = [{"a": a, "b": text} for a in ROWS[:, 0].tolist()]
    for body in ({"points": records, "recipe": records}, {"inner": {"points": records}, "points": []}):
        assert parse(json.dumps(body)) == body


@pytest.mark.parametrize("rows", [ROWS.tolist(), [dict(zip("abc", row, strict=True)) for row in ROWS]])
def test_other_requests_get_turns_meanwhile(rows):
    async def turns():
        parsing = asyncio.create_task(json_body.parse(json.dumps({"points": rows}).encode()))
        await asyncio.sleep(0)
        for _ in range(10):
            await asyncio.sleep(0)
            assert not parsing.done()
        return await parsing

    assert np.array_equal(asyncio.run(turns())["points"], rows)


@settings(max_examples=400, deadline=None, derandomize=True)
@given(
    st.sampled_from(["[[1,2],[3,4],[5,6],[7,8]]", "[1,2,3,4,5,6,7,8]", "[[1],[2],[3],[4],[5]]"]),
    st.lists(
        st.tuples(
            st.integers(0, 45),
            st.integers(0, 3),
            st.sampled_from(["", ",", "[", "]", "],[", "9", "true", '"', "}", " ", ',"points":[0]']),
        ),
        max_size=2,
    ),
)
def test_a_damaged_body_reads_as_the_standard_library_reads_it(rows, edits):
    text = f'{{"k":2,"points":{rows},"add":[0]}}'
    for place, length, new in edits:
        text = text[:place] + new + text[place + length :]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_body, "_PIECE", 3)
        try:
            expected = json.loads(text)
        except ValueError:
            with pytest.raises(BadInput, match="not valid JSON"):
                parse(text)
            return
        parsed = parse(text)
    for name in ("points", "add"):
        if isinstance(parsed[name] if name in expected else None, np.ndarray):
            assert "true" not in json.dumps(expected[name])
            parsed[name] = parsed[name].reshape(np.shape(expected[name])).tolist()
    assert parsed == expected


@pytest.mark.parametrize(
    ("row", "named"),
    [
        ([1, True, 3], "`points[5000][1]`"),
        ([1, "2", 3], "`points[5000][1]`"),
        ([1, 2], "Point 5,001"),
        (7, "`points[5000]`"),
    ],
)
def test_a_late_fault_is_named_at_its_true_place(client, row, named):
    rows = ROWS.tolist()
    rows[5_000] = row
    assert named in refused(client.post("/api/runs", json={"points": rows}), 422)


def test_every_call_that_takes_rows_takes_many(client):
    rows = ROWS.tolist()
    assert accepted(client.post("/api/datasets", json={"points": rows}), 201)["rows"] == len(rows)
    run = Run.create(client, points=rows, k=2)
    run.converge()
    assert run.predict(points=rows)["labels"] == run.labels()
    assert run.points(add=rows)["rows"] == 2 * len(rows)


def test_a_flat_list_has_the_same_limit_on_rows(client, monkeypatch):
    monkeypatch.setattr(json_body, "MAX_ROWS", 5_000)
    assert "5,000 rows" in refused(client.post("/api/runs", json={"points": ROWS[:, 0].tolist()}), 413)


@pytest.mark.parametrize("count", [10, len(ROWS)])
def test_a_null_cell_leaves_its_row_out_of_a_table_and_is_refused_in_added_points(client, count):
    rows = [*ROWS[:count].tolist(), [1, None, 3]]
    run = Run.create(client, points=rows)
    assert (run.created["rows"], run.created["clustered_rows"]) == (count + 1, count)
    refused(run.send("points", add=rows), 422)


def test_records_are_a_table_with_their_keys_as_columns(client):
    records = [
        {"who": "Ada", "cm": 162.5},
        {"who": "Bo", "cm": 165.5},
        {"who": "Cy"},
        {"who": "Di", "cm": 191.5},
    ]
    state = accepted(client.post("/api/fit", json={"points": records, "k": 2}), 201)
    assert (state["columns"], state["centroids"]) == (["cm"], [[164], [191.5]])
    assert state["labels"] == [0, 0, None, 1]
    dataset = accepted(client.post("/api/datasets", json={"points": records}), 201)
    assert [column["name"] for column in dataset["columns"]] == ["who", "cm"]
