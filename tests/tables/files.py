"""Making files, and reading them."""

import csv
import io
from pathlib import Path

import numpy as np
import openpyxl

import descent_lab.data
from descent_lab.data.options import ReadOptions
from descent_lab.data.reading import read_table

PENGUINS = (Path(descent_lab.data.__file__).parent / "builtin" / "penguins.csv").read_bytes()


def parsed(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def read(content, name="table", **options):
    content = content.encode() if isinstance(content, str) else content
    return read_table(io.BytesIO(content), name, ReadOptions(**options))


def clustered(table):
    """The default columns by name, with None for a missing number."""
    names = [column.name for column in table.columns if column.default]
    return {name: [None if np.isnan(value) else value for value in table.numbers(name)] for name in names}


def notes(table):
    return {note.code: note.message for note in table.notes}


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def parquet(frame, **options):
    frame.write_parquet(file := io.BytesIO(), **options)
    return file.getvalue()


def send(client, content, call="upload", name="table.csv", **options):
    return client.post(f"/api/datasets/{call}", files={"file": (name, content)}, data=options)
