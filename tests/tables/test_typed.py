import datetime
import io
import os
import pickle
import random
import time
import zipfile
from decimal import Decimal

import numpy as np
import openpyxl
import polars as pl
import pytest

from descent_lab.data.reading import isolation
from descent_lab.errors import BadInput, Refusal, TooLarge
from tests.tables.files import clustered, notes, npy, parquet, read, workbook

ROWS = [
    ["id", "seen", "mass", "count"],
    ["007", datetime.date(2024, 1, 31), 1.234, 3],
    ["008", datetime.date(2024, 2, 1), None, 4],
    ["009", datetime.date(2024, 2, 2), -2.125, 5],
]
NUMBERS = {"mass": [1.234, None, -2.125], "count": [3, 4, 5]}
FRAME = pl.DataFrame(ROWS[1:], schema=ROWS[0], orient="row")


def rezipped(content, change):
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(file := io.BytesIO(), "w", 8) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name.endswith("sheet1.xml") else old.read(name))
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        workbook(data=ROWS),
        workbook(data=[[None, "A title"], [], *([None, *row] for row in ROWS)]),
        workbook(cover=[["Read me"], ["Version", 2]], data=ROWS),
        parquet(FRAME),
        parquet(FRAME, row_group_size=1, compression="snappy"),
    ],
    ids=["xlsx", "title and margin", "cover sheet", "parquet", "row groups"],
)
@pytest.mark.parametrize("options", [{}, {"decimal": ","}])
def test_typed_files(content, options):
    table = read(content, **options).table
    assert clustered(table) == NUMBERS
    assert [column.kind for column in table.columns] == ["id", "date", "number", "number"]
    assert table.row(0) == ["007", "2024-01-31", "1.234", "3"]
    assert "ambiguous-decimal" not in notes(table)


def test_choosing_a_sheet():
    content = workbook(first=ROWS, second=[["v"], [1], [2]])
    assert "'second'" in notes(read(content).table)["sheet"]
    for sheet in "second", "1":
        assert clustered(read(content, sheet=sheet).table) == {"v": [1, 2]}
    with pytest.raises(BadInput, match="'first' and 'second'"):
        read(content, sheet="third")


def test_numbers_typed_as_text_in_a_sheet():
    rows = [["a", "b"], ["1.194.607", 1.234], ["248.193", 2.345], [7.5, 3.456], ["0,5", 4]]
    assert clustered(read(workbook(data=rows)).table) == {
        "a": [1194607, 248193, 7.5, 0.5],
        "b": [1.234, 2.345, 3.456, 4],
    }


def test_a_far_away_cell_is_named():
    book = openpyxl.load_workbook(io.BytesIO(workbook(data=ROWS)))
    book.active["XFD100000"] = "oops"
    book.save(file := io.BytesIO())
    table = read(file.getvalue()).table
    assert clustered(table) == NUMBERS
    assert "'oops' in row 100000" in notes(table)["outside-cells"]


def test_parquet_types_keep_their_values():
    frame = pl.DataFrame(
        {
            "big": [2**62 + 1, 1, 2],
            "price": [Decimal("1.50"), Decimal("2.25"), None],
            "rate": [1.0, np.inf, 2.0],
            "kind": pl.Series(["a", "b", "a"], dtype=pl.Categorical),
            "flag": [True, False, None],
            "wait": [datetime.timedelta(days=1)] * 3,
            "raw": [b"\xff"] * 3,
            "nothing": [None] * 3,
        }
    )
    table = read(parquet(frame)).table
    assert table.row(0) == [str(2**62 + 1), "1.50", "1.0", "a", "true", "P1D", "ff", None]
    assert clustered(table) == {"big": [2.0**62, 1, 2], "price": [1.5, 2.25, None], "rate": [1, None, 2]}


@pytest.mark.parametrize("dtype", ["<f8", ">f8", "f4", "f2", "i1", ">i8", "u8"])
@pytest.mark.parametrize("order", "CF")
def test_npy(dtype, order):
    array = np.array([[1, 2], [3, 4], [5, 6]], dtype, order=order)
    assert clustered(read(npy(array)).table) == {"x": [1, 3, 5], "y": [2, 4, 6]}


def test_npy_of_one_column_and_of_records():
    assert clustered(read(npy([1.5, np.nan, np.inf, 2])).table) == {"x": [1.5, None, None, 2]}
    table = read(npy(np.array([("a", 1.5)], [("name", "U3"), ("v", "f8")]))).table
    assert (table.row(0), clustered(table)) == (["a", "1.5"], {"v": [1.5]})


@pytest.mark.parametrize(
    ("content", "name", "said"),
    [
        (npy(np.array([{}], object)), "a.npy", "pickles are never read"),
        (pickle.dumps([1], 2), "a.npy", "not a real .npy"),
        (npy(np.zeros((2, 2, 2))), "a.npy", "3 dimensions"),
        (npy(np.zeros(2, complex)), "a.npy", "plain numbers"),
        (npy(np.zeros((0, 2))), "a.npy", "no rows"),
        (npy(np.zeros((9, 2)))[:-8], "a.npy", "damaged"),
        (parquet(pl.DataFrame({"a": [[1]]})), "a.parquet", "'a' holds lists"),
        (parquet(FRAME.clear()), "a.parquet", "no rows"),
        (parquet(FRAME)[:-20], "a.parquet", "damaged"),
        (workbook(data=[]), "a.xlsx", "empty"),
        (rezipped(workbook(data=ROWS), lambda xml: xml[:-99]), "a.xlsx", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(content, name, said):
    with pytest.raises(BadInput, match=said):
        read(content, name)


@pytest.mark.parametrize(
    "make",
    [
        lambda: npy(np.zeros((1, 1))).replace(b"(1, 1), }       ", b"(99999999, 1), }"),
        lambda: npy(np.zeros((1, 2_049))),
        lambda: parquet(pl.DataFrame({"a": np.zeros(5_000_001, np.int8)})),
        lambda: parquet(pl.select(a=pl.repeat("x" * 10_000, 100_000, dtype=pl.Categorical))),
        lambda: rezipped(workbook(data=ROWS), lambda xml: xml + b" " * 2**25),
        lambda: rezipped(workbook(data=ROWS), lambda xml: xml.replace(b'<row r="4"', b'<row r="999999999"')),
        lambda: workbook(data=[list(range(2_050))] * 2),
    ],
)
def test_small_files_that_unpack_past_the_limits(make):
    content = make()
    assert len(content) < 200_000
    with pytest.raises(TooLarge):
        read(content)


def test_a_reader_that_aborts_or_grows_leaves_the_server_alone():
    with pytest.raises(isolation.Crashed):
        isolation.isolated(os._exit, 1)
    with pytest.raises(isolation.Exhausted):
        isolation.isolated(time.sleep, 60, memory=1)
    assert clustered(read(parquet(FRAME)).table) == NUMBERS


@pytest.mark.parametrize(
    ("content", "tries"),
    [(parquet(FRAME), 15), (npy(np.eye(3)), 150), (workbook(data=ROWS), 15)],
    ids=["parquet", "npy", "xlsx"],
)
def test_damage_gives_a_table_or_a_refusal(content, tries):
    chance, refused = random.Random(0), 0
    for _ in range(tries):
        damaged = bytearray(content)
        damaged[chance.randrange(8, len(content))] = chance.randrange(256)
        try:
            assert read(bytes(damaged)).table.cells(0, 3)
        except Refusal:
            refused += 1
    assert refused
