import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from descent_lab.data.published import example_table
from descent_lab.data.table import Edit, Table
from descent_lab.errors import BadInput, NotFound, TooLarge


def reopened(table, folder):
    table.save(folder)
    Table.check(folder)
    return Table.open(folder)


def all_rows(table):
    return [list(row) for frame in table.batches() for row in frame.rows()]


def edit(remove=(), add=(), columns=()):
    return Edit(np.array(remove, np.int64), np.array(add, np.float64), tuple(columns))


def test_numbers_come_back_bit_for_bit(tmp_path):
    rows = np.array([[0.1, 1e300, -3], [np.nan, 5e-324, 20]])
    table = reopened(Table.of_numbers(rows), tmp_path)
    assert [column.name for column in table.columns] == ["x1", "x2", "x3"]
    np.testing.assert_array_equal([table.numbers(column.name) for column in table.columns], rows.T)
    assert all_rows(table) == [["0.1", "1e+300", "-3"], [None, "5e-324", "20"]]


def test_an_empty_table_gains_columns_with_its_first_points(tmp_path):
    table = reopened(Table.of_numbers(np.empty((0, 0))), tmp_path).edited([edit(add=[[1, 2]], columns="xy")])
    assert [(column.name, column.default) for column in table.columns] == [("x", True), ("y", True)]
    assert all_rows(table) == [["1", "2"]]


def test_tables_of_numbers_and_examples_do_not_load_polars(tmp_path):
    script = (
        "import sys, pathlib; from descent_lab.data.published import *; folder = pathlib.Path(sys.argv[1]);"
        "example_table('iris').save(folder); Table.open(folder).numbers('sepal_width');"
        "print('polars' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).strip() == "False"


@pytest.mark.parametrize("names", [["a"], ["a", "a"], ["a", " "], ["a", "\ud800"], ["a", "b" * 1001]])
def test_bad_names_are_refused(names):
    with pytest.raises(BadInput):
        Table.of_numbers(np.zeros((1, 2)), names)


@pytest.mark.parametrize("shape", [(1, 2049), (5_000_001, 1), (50_000, 2001)])
def test_limits(shape):
    with pytest.raises(TooLarge):
        Table.of_numbers(np.broadcast_to(0.0, shape))


def test_a_selection_leaks_nothing_of_the_other_columns(tmp_path):
    table = reopened(example_table("penguins").select(["body_mass_g", "sex"]), tmp_path)
    assert table.row(0) == ["3750", "male"]
    stored = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert b"Adelie" not in stored
    assert b"species" not in stored


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.data())
def test_edits_agree_with_editing_a_list(tmp_path_factory, data):
    table = example_table("iris").select(["species", "sepal_length"])
    expected = all_rows(table)
    for _ in range(data.draw(st.integers(1, 5))):
        near_the_ends = st.integers(0, 5) | st.integers(len(expected) - 6, len(expected) - 1)
        remove = data.draw(st.lists(near_the_ends, max_size=5))
        add = data.draw(st.lists(st.integers(-9, 9), max_size=3))
        table = table.edited([edit(remove, [[value] for value in add], ["sepal_length"])])
        expected = [row for index, row in enumerate(expected) if index not in remove]
        expected += [[None, str(value)] for value in add]
    for found in table, reopened(table, tmp_path_factory.mktemp("table")):
        assert all_rows(found) == expected
        assert [found.row(index) for index in (0, 3, found.rows - 1)] == [expected[i] for i in (0, 3, -1)]
        assert found.numbers("sepal_length").tolist() == [float(row[1]) for row in expected]


def test_blank_cells_of_a_single_column_keep_their_rows(tmp_path):
    edits = [edit(range(150), [[1], [2]], ["sepal_length"])]
    table = reopened(example_table("iris").edited(edits).select(["species"]), tmp_path)
    assert table.text("species").to_list() == [None, None]


@pytest.mark.parametrize(
    "bad", [edit([150]), edit([-1]), edit(add=[[1]], columns=["species"]), edit(add=[[1, 2]], columns=["a"])]
)
def test_bad_edits_are_refused(bad):
    with pytest.raises(BadInput):
        example_table("iris").edited([bad])


def change_manifest(change):
    def damage(folder):
        manifest = json.loads((folder / "table.json").read_text())
        change(manifest)
        (folder / "table.json").write_text(json.dumps(manifest))

    return damage


def change_file(name, change):
    return lambda folder: (folder / name).write_bytes(change((folder / name).read_bytes()))


@pytest.mark.parametrize(
    "damage",
    [
        lambda folder: (folder / "table.json").unlink(),
        lambda folder: (folder / "cells.csv").unlink(),
        change_file("table.json", lambda data: data[:-9]),
        change_file("numbers.f64", lambda data: data[:-8]),
        change_file("numbers.f64", lambda data: np.float64("inf").tobytes() + data[8:]),
        change_file("cells.csv", lambda data: data.replace(b"\n", b",", 1)),
        change_file("cells.csv", lambda data: data.replace(b",", b"\n", 1)),
        change_file("cells.csv", lambda data: data.replace(b"s", b"\xff", 1)),
        change_manifest(lambda manifest: manifest.update(format=2)),
        change_manifest(lambda manifest: manifest.update(rows=151)),
        change_manifest(lambda manifest: manifest["fields"][0].update(numbers=9)),
        change_manifest(lambda manifest: manifest["fields"][4]["column"].update(numeric=True)),
    ],
)
def test_a_damaged_folder_is_refused(tmp_path, damage):
    example_table("iris").save(tmp_path)
    damage(tmp_path)
    with pytest.raises(BadInput, match="damaged"):
        Table.check(tmp_path)


def test_reading_a_deleted_table_is_not_found(tmp_path):
    table = reopened(example_table("iris"), tmp_path)
    (tmp_path / "numbers.f64").unlink()
    with pytest.raises(NotFound):
        table.numbers("sepal_length")
