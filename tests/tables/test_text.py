import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from descent_lab.data.reading import text
from descent_lab.errors import BadInput, Refusal, TooLarge
from tests.tables.files import clustered, notes, read

CLEAN = "name,größe,cost\nAnn,1.5,1200\nBo Li,-2.25,980.5\nCé,3,1234567\nDi,0.125,7\n"
BODY = CLEAN.split("\n", 1)[1]
NUMBERS = {"größe": [1.5, -2.25, 3, 0.125], "cost": [1200, 980.5, 1234567, 7]}
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def under_header(line):
    return CLEAN.replace("cost\n", f"cost\n{line}\n")


SAVED = {
    "clean": (CLEAN, None),
    "semicolons and decimal commas": (GERMAN, None),
    "thousands points": (GERMAN.replace("1200", "1.200").replace("1234567", "1.234.567"), None),
    "thousands commas": (CLEAN.replace("1200", '"1,200"').replace("1234567", '"1,234,567"'), None),
    "thousands spaces": (GERMAN.replace("1200", "1\xa0200").replace("1234567", "1 234 567"), None),
    "lakhs and apostrophes": (CLEAN.replace("1200", "1'200").replace("1234567", '"12,34,567"'), None),
    "currency and brackets": (CLEAN.replace("1200", "$1200").replace("-2.25", "(2.25)"), None),
    "typographic digits": (CLEAN.replace("1200", "１２００").replace("-2.25", "−2.25"), None),
    "tabs": (CLEAN.replace(",", "\t"), None),
    "bars": (CLEAN.replace(",", "|"), None),
    "whitespace": (CLEAN.replace("Bo Li", "Bo").replace(",", " \t ").replace("\n", " \n  "), None),
    "whitespace and quotes": (CLEAN.replace("Bo Li", '"Bo Li"').replace(",", "  "), None),
    "space after commas": (CLEAN.replace(",", ", "), None),
    "byte-order mark": (CLEAN.encode("utf-8-sig"), None),
    "utf-16": (CLEAN.replace(",", "\t").encode("utf-16"), None),
    "utf-16 unmarked": (CLEAN.encode("utf-16-le"), None),
    "windows-1252": (CLEAN.encode("cp1252"), "encoding"),
    "crlf": (CLEAN.replace("\n", "\r\n"), None),
    "cr": (CLEAN.replace("\n", "\r"), None),
    "no last line end": (CLEAN.rstrip(), None),
    "blank lines at the end": (CLEAN + "\n\n", None),
    "blank rows": (CLEAN.replace("Cé", "\n,,\n  \nCé"), "blank-rows"),
    "title": ("Sales, by person\n\n" + CLEAN, "title-rows"),
    "title padded by a spreadsheet": ("Sales 2024,,\n" + CLEAN, "title-rows"),
    "details above": ("Report\nRows,4\nBy,me\n\n" + CLEAN, "title-rows"),
    "group names above": (",Body,Money\n" + CLEAN, "title-rows"),
    "comments": ("# made, by hand\n" + CLEAN.replace("Cé", "# halfway\nCé"), "comment-rows"),
    "numpy's header": ("# " + CLEAN.replace("Bo Li", "Bo").replace(",", " "), None),
    "excel's hint": ("sep=;\n" + GERMAN, "title-rows"),
    "code fence": ("```csv\n" + CLEAN + "```\n", "title-rows"),
    "units": (under_header(",cm,EUR"), "units-row"),
    "units in brackets": (under_header("[-],[cm],[€]"), "units-row"),
    "trailing delimiter": (CLEAN.replace("\n", ",\n"), None),
    "trailing delimiter below the header": ("name,größe,cost\n" + BODY.replace("\n", ",\n"), None),
    "inch mark": (CLEAN.replace("Ann", '5" disk'), None),
    "line break in a cell": (CLEAN.replace("Ann", '"Ann\n""A"", B"'), None),
    "write.csv": (
        '"","größe","cost"\n"1",1.5,1200\n"2",-2.25,980.5\n"3",3,1234567\n"4",0.125,7\n',
        "id-column",
    ),
    "write.table": (
        '"größe" "cost"\n"1" 1.5 1200\n"2" -2.25 980.5\n"3" 3 1234567\n"4" 0.125 7\n',
        "id-column",
    ),
}


@pytest.mark.parametrize(("content", "note"), SAVED.values(), ids=SAVED)
def test_files_as_people_save_them_equal_the_clean_one(content, note):
    table = read(content).table
    assert clustered(table) == NUMBERS
    assert len(table.columns) == 3
    assert note is None or note in notes(table)
    assert "ambiguous-decimal" not in notes(table)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("1,2.5\n3,4\n", {"x": [1, 3], "y": [2.5, 4]}),
        ("1 2\n3 4\n", {"x": [1, 3], "y": [2, 4]}),
        ("1,5;2,5\n3,5;4\n", {"x": [1.5, 3.5], "y": [2.5, 4]}),
        ("1,5 2,5\n3,5 4,25\n", {"x": [1.5, 3.5], "y": [2.5, 4.25]}),
        ('v\n1\n""\n\n3\n', {"v": [1, None, 3]}),
        ('v\r1\r""\r\r3\r', {"v": [1, None, 3]}),
        ("7", {"x": [7]}),
        ("1\n2\n\n3\n", {"x": [1, 2, 3]}),
        ("A title\n1,2,3\n4,5,6\n7,8,9\n", {"x1": [1, 4, 7], "x2": [2, 5, 8], "x3": [3, 6, 9]}),
        ("a,,1\nb,2,3\nc,4,5\n", {"x2": [None, 2, 4], "x3": [1, 3, 5]}),
        ("a,NA\nb,2\nc,4\n", {"y": [None, 2, 4]}),
        ("x,y\n1,2\n3,4\n", {"x": [1, 3], "y": [2, 4]}),
        ("x,y\n1,2\n", {"x": [1], "y": [2]}),
        ("x,y\nNA,NA\n3,4\n5,6\n", {"x": [None, 3, 5], "y": [None, 4, 6]}),
        ("x,y\n1,oops\n3,4\n5,6\n", {"x": [1, 3, 5], "y": [None, 4, 6]}),
        ("n,v\na,oops\nb,4\nc,6\n", {"v": [None, 4, 6]}),
        ("n,v\na,\nb,oops\nc,4\nd,6\n", {"v": [None, None, 4, 6]}),
        ("Survey\n\nx,y\nmm,mm\n1,2\n3,4\n", {"x": [1, 3], "y": [2, 4]}),
        ("x,y\n1\n3,4\n5,6\n", {"x": [1, 3, 5], "y": [None, 4, 6]}),
        ("Title\nx,y\n1,2\n3,4\n", {"x": [1, 3], "y": [2, 4]}),
        ("Title,\nx,y\n1,2\n3,4\n", {"x": [1, 3], "y": [2, 4]}),
        ("Title\n\nv\n1\n3\n", {"v": [1, 3]}),
        ("# By: me\n# On: Monday\nv\n1\n3\n", {"v": [1, 3]}),
        ("m,g\n1,2\n3,4\n", {"m": [1, 3], "g": [2, 4]}),
        ("x,y\n-,-\n1,2\n3,4\n", {"x": [None, 1, 3], "y": [None, 2, 4]}),
        ("body mass\n1,5\n2,25\n3\n", {"body mass": [1.5, 2.25, 3]}),
        ("mass\n1,5\n2,25\n", {"mass": [1.5, 2.25]}),
        ("Na,K\n1,2\n3,4\n", {"Na": [1, 3], "K": [2, 4]}),
        ("0,1\n1.5,2.5\n3.5,4.5\n", {"0": [1.5, 3.5], "1": [2.5, 4.5]}),
        (",0,1\n0,5,6\n1,7,8\n", {"0": [5, 7], "1": [6, 8]}),
        ("land,2019,2020\nFR,5,6\nDE,7,8\n", {"2019": [5, 7], "2020": [6, 8]}),
        ("a,a,a_2\n1,2,3\n", {"a": [1], "a_3": [2], "a_2": [3]}),
        ("身高,体重\n1,2\n", {"身高": [1], "体重": [2]}),
        ("^.*$,*\n1,2\n", {"^.*$": [1], "*": [2]}),
        ("n\tv\na\t−1318.60\nb\t−8.95\n", {"v": [-1318.6, -8.95]}),
        ("room,v\nRoom 1234 A,5\nRoom 5678 B,6\n", {"v": [5, 6]}),
    ],
)
def test_headers_and_delimiters(content, expected):
    assert clustered(read(content).table) == expected


@pytest.mark.parametrize(
    "missing", ["", " ", "NA", "n/a", "NaN", "null", "None", "-", "?", ".", "#N/A", '""']
)
def test_missing_values_are_not_strays(missing):
    table = read(f"n,v\na,1\nb,{missing}\nc,3\n").table
    assert clustered(table) == {"v": [1, None, 3]}
    assert "stray-cells" not in notes(table)


@pytest.mark.parametrize("word", ["about 7", "#DIV/0!", "inf", "1e999", "1.2.3", "10²"])
def test_a_stray_word_is_named_and_its_column_stays_numeric(word):
    table = read(f"n,v\na,1\nb,{word}\nc,3\n").table
    assert clustered(table) == {"v": [1, None, 3]}
    assert f"'v', '{word}' in row 2" in notes(table)["stray-cells"]
    assert table.row(1) == ["b", word]


@pytest.mark.parametrize(
    ("content", "usual", "option", "other"),
    [
        ("n;v\na;1.250\nb;3.500\n", 1.25, ",", 1250),
        ("n,v\na,1.250\nb,3\n", 1.25, ",", 1250),
        ("n;v\na;1,250\nb;3,500\n", 1.25, ".", 1250),
        ("n\tv\na\t1,250\nb\t3,500\n", 1250, ",", 1.25),
    ],
)
def test_an_ambiguous_number_is_said_to_be_so(content, usual, option, other):
    guessed, told = read(content).table, read(content, decimal=option).table
    assert (guessed.numbers("v")[0], told.numbers("v")[0]) == (usual, other)
    assert f"set `decimal` to '{option}'" in notes(guessed)["ambiguous-decimal"]
    assert "ambiguous-decimal" not in notes(told)


def test_two_numbers_or_one():
    assert "ambiguous-delimiter" in notes(read("1,5\n2,5\n").table)
    assert clustered(read("1,5\n2,5\n", delimiter="tab").table) == {"x": [1.5, 2.5]}
    assert clustered(read("1,5\n2,5\n", decimal=",").table) == {"x": [1.5, 2.5]}


@pytest.mark.parametrize("first", ["1.250", "1250"])
def test_the_decimal_mark_is_checked_on_the_whole_file(first):
    table = read("n;v\n" + f"a;{first}\n" * 5_000 + "b;2,5\n").table
    assert table.numbers("v")[[0, -1]].tolist() == [1250, 2.5]
    assert set(notes(table)) == {"text-column"}


@pytest.mark.parametrize(
    ("heading", "values", "kind"),
    [
        ("id", "1 2 3", "id"),
        ("Index", "0 1 2", "id"),
        ("CustomerID", "7 8 9", "id"),
        ("order_id", "a b c", "id"),
        ("Unnamed: 0", "0 1 2", "id"),
        ("id", "9007199254740992 9007199254740993 5", "id"),
        ("id", "1 1 2", "number"),
        ("width", "1 2 3", "number"),
        ("refractive index", "1.5 1.6 1.7", "number"),
        ("seen", "2024-01-31 2024-02-01 2024-02-02", "date"),
        ("seen", "31.01.2024 01.02.2024 02.02.2024", "date"),
        ("start_date", "20240131 20240201 20240201", "date"),
        ("grade", "1 a b", "text"),
    ],
)
def test_kinds_of_column(heading, values, kind):
    table = read(f"{heading},v\n" + "".join(f"{value},5\n" for value in values.split())).table
    assert (table.columns[0].kind, table.columns[0].default) == (kind, kind == "number")
    assert kind == "number" or heading in notes(table)[f"{kind}-column"]


def test_a_row_of_totals_is_kept_but_not_clustered():
    table = read("n,v\na,1\nb,2\nTotal,3\n").table
    assert (clustered(table), table.row(2)) == ({"v": [1, 2, None]}, ["Total", "3"])
    assert "Row 3" in notes(table)["total-row"]
    assert clustered(read("n,v\nShell,1\nBP,2\nTotal,9\n").table) == {"v": [1, 2, 9]}


@pytest.mark.parametrize("encoding", ["gbk", "big5", "shift_jis"])
def test_the_encoding_option(encoding):
    table = read("身高,重量\n1,2\n".encode(encoding), encoding=encoding).table
    assert table.names == ["身高", "重量"]
    assert encoding in notes(table)["encoding"]


def test_the_header_row_option():
    assert clustered(read("t\n\n1;2\n3;4\n", header_row=2).table) == {"1": [3], "2": [4]}
    assert clustered(read("a,b\n1,2\n3,4\n", header_row=-1).table) == {"x": [None, 1, 3], "y": [None, 2, 4]}


@pytest.mark.parametrize(
    ("content", "options", "said"),
    [
        ("", {}, "empty"),
        ("a,b\n", {}, "no rows"),
        ("a,b\n1,2\n1,2\n3,4,5\n1,2\n1,2\n", {}, "Line 4 has 3 cells"),
        ('a,b\n1,2\n"x,2\n3,4\n', {}, "Line 3 opens a quote"),
        ('a,b\n"x,2\n3,4\n"y,2\n5,6\n', {}, "Line 2 opens a quote"),
        (b"a,\x81\n1,2\n", {}, "set `encoding`"),
        (b"a,\xe9\n1,2\n", {"encoding": "utf-8"}, "not valid utf-8"),
        ("a\n1\n", {"encoding": "rot13"}, "no encoding"),
        ("a\n1\n", {"encoding": "\0"}, "no encoding"),
        ("a\n1\n", {"delimiter": "ab"}, "delimiter"),
        ("a\n1\n", {"header_row": 5}, "header_row"),
        (b"\xd0\xcf\x11\xe0", {}, "xls file is damaged"),
    ],
)
def test_refusals_name_the_cause(content, options, said):
    with pytest.raises(BadInput, match=said):
        read(content, **options)


def test_a_late_fault_is_named_by_its_line(monkeypatch):
    monkeypatch.setattr(text, "BATCH_CHARACTERS", 500)
    with pytest.raises(BadInput, match="Line 2,004 has"):
        read('a,b\n"x\ny",1\n' + "x,2\n" * 2_000 + "x,1,2\n")


@pytest.mark.parametrize(
    "content",
    [
        "1," * 2_048 + "1\n",
        "1\n" * 5_000_001,
        "a," * 2_000 + "a\n" + ("1," * 2_000 + "1\n") * 80 + "1\n" * 50_000,
        "1" * 2**23,
    ],
    ids=["columns", "rows", "cells", "line"],
)
def test_limits(content):
    with pytest.raises(TooLarge):
        read(content)


def test_a_table_at_the_column_limit():
    table = read(
        ",".join(f"c{i}" for i in range(2_048)) + "\n" + (",".join(["1.5"] * 2_048) + "\n") * 3
    ).table
    assert (table.rows, table.numbers("c2047").tolist()) == (3, [1.5] * 3)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(st.text('ab ,;"\n\r\t\ufeffé=', max_size=6), min_size=5, max_size=20),
    st.sampled_from(",;\t"),
    st.floats(allow_nan=False, allow_infinity=False),
)
def test_what_a_csv_writer_wrote_comes_back_across_batches(words, delimiter, number):
    rows = [[str(index), f"w{word}", repr(number)] for index, word in enumerate(words * 40)]
    csv.writer(file := io.StringIO(), delimiter=delimiter).writerows([["n", "word", "v"], *rows])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "BATCH_CHARACTERS", 2_000)
        table = read(file.getvalue()).table
    assert table.cells(0, table.rows) == rows
    assert set(table.numbers("v")) == {number}


PIECES = [
    "1",
    "2.5",
    "1,250",
    "1.250",
    "-",
    "NA",
    "id",
    "a",
    "Total",
    "kg",
    "# ",
    "é",
    "1e308",
    "\0",
    "sep=",
    "```",
]
MARKS = [",", ",", ";", "\t", " ", "\n", "\n", "\n", "\r", '"', "\ufeff"]


@settings(max_examples=400, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from(PIECES + MARKS), max_size=40).map("".join) | st.binary(max_size=40),
    st.fixed_dictionaries(
        {},
        optional={
            "delimiter": st.sampled_from([",", ";", "space", "tab", "#", "."]),
            "decimal": st.sampled_from(".,"),
            "header_row": st.integers(-1, 3),
        },
    ),
)
def test_anything_gives_a_sound_table_or_a_refusal(tmp_path_factory, content, options):
    try:
        table = read(content, **options).table
    except Refusal as refusal:
        assert refusal.detail.endswith(".")  # noqa: PT017
        return
    table.save(folder := tmp_path_factory.mktemp("fuzz"))
    table.check(folder)
    assert len(table.cells(0, table.rows)) == table.rows > 0


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1, 1.7e12), (1e300, 0)])
def test_a_column_with_most_of_the_variance_is_named(scale, shift):
    def table(spread):
        return read("a,b\n,1\n" + "".join(f"{spread * scale * v + shift},{v}\n" for v in (0, 2, 4))).table

    assert "'a'" in notes(table(3))["dominant-column"]
    assert scale > 1 or "dominant-column" not in notes(table(1))
