"""Tables as people have them. The files in inputs/ are made up, each to show one kind."""

import gzip
import io
import json
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest
import xlsxwriter

from descent_lab.data.reading import refusals, table_of
from descent_lab.errors import BadInput, TooLarge
from tests.tables.files import clustered, notes, npy, read, workbook

INPUTS = Path(__file__).parent / "inputs"


def read_input(name):
    return read((INPUTS / name).read_bytes(), name).table


def complete_rows(table):
    return sum(None not in row for row in zip(*clustered(table).values(), strict=True))


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "rows", "columns"),
    [
        ("accounting.csv", 9, "rate sales"),
        ("accounting-zero.csv", 6, "rate sales"),
        ("ragged-tabs.txt", 4, "x1 x2 x3"),
        ("octave.txt", 3, "x1 x2 x3"),
        ("classes.arff", 12, "a b"),
        ("eurostat.tsv", 4, "2020 2021"),
        ("qualtrics.csv", 3, "Q1 Q2"),
        ("two-headers.csv", 12, "1 left 2 right"),
        ("merged-header.xlsx", 30, "Sales Q1 Sales Q2 Cost Q1 Cost Q2"),
        ("codebook-first.xlsx", 12, "a b"),
        ("total-then-footer.csv", 30, "Sales Units"),
        ("thousands-points.csv", 4, "a b"),
        ("zip-code.csv", 6, "lat lon"),
        ("fixed-offset.parquet", 6, "a b"),
        ("period.parquet", 6, "a b"),
        *((name, 12, "a b") for name in ["row-number.csv", "year.csv", "sparse-column.csv", "records.json"]),
        *((name, 12, "a b") for name in ["table.ods", "table.zip", "table.csv.gz"]),
    ],
)
def test_the_rows_and_columns_that_are_clustered(name, rows, columns):
    table = read_input(name)
    assert (complete_rows(table), " ".join(clustered(table))) == (rows, columns)
    assert not {"stray-cells", "ambiguous-decimal"} & set(notes(table))


def test_what_the_notes_name():
    assert "'extra' (missing in 9 of 12 rows)" in notes(read_input("sparse-column.csv"))["sparse-column"]
    assert "'Kundennr' (zero-padded codes)" in notes(read_input("padded-ids.csv"))["id-column"]
    assert "'Source: ERP'" in notes(read_input("total-then-footer.csv"))["footer-rows"]


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        (" $-   ", 0),
        (" -   € ", 0),
        (" -   ", 0),
        (" $ (1,234.50)", -1234.5),
        ("($12.00)", -12),
        ("-$3", -3),
        ("(4.5%)", -4.5),
        ("CHF 1'200.50", 1200.5),
        ("12.5 EUR", 12.5),
        ("2 p", 2),
        ("9.5 be", 9.5),
        ("7 (e)", 7),
        ("3*", 3),
        (": ", None),
        (": c", None),
    ],
)
def test_dressed_numbers(cell, number):
    table = read(f"n\tv\na\t{cell}\nb\t1.5\nc\t2\n").table
    assert clustered(table) == {"v": [number, 1.5, 2]}
    assert "stray-cells" not in notes(table)


BODY = "a,1,2,3,4\nb,5,6,7,9\nc,2,1,9,3\n"
QUARTERS = ["Sales Q1", "Sales Q2", "Cost Q1", "Cost Q2"]


@pytest.mark.parametrize(
    ("content", "names"),
    [
        (",Sales,,Cost,\nShop,Q1,Q2,Q1,Q2\n" + BODY, QUARTERS),
        ("Report\n\nShop,Sales,Sales,Cost,Cost\n,Q1,Q2,Q1,Q2\n" + BODY, QUARTERS),
        ("Shop,Sales,,Cost,\n,Q1,Q2,Q1,Q2\n,EUR,EUR,EUR,EUR\n" + BODY, QUARTERS),
        ("Shop,A,,B,\n,2019,2020,2019,2020\n" + BODY, ["A 2019", "A 2020", "B 2019", "B 2020"]),
        (",2023,,2024,\nShop,Pay,Tax,Pay,Tax\n" + BODY, ["2023 Pay", "2023 Tax", "2024 Pay", "2024 Tax"]),
        (
            "Sales,,,,\nShop,2023,,2024,\n,Pay,Tax,Pay,Tax\n,EUR,EUR,EUR,EUR\n" + BODY,
            ["2023 Pay", "2023 Tax", "2024 Pay", "2024 Tax"],
        ),
        (",X,,Y,\n,p,q,p,q\nShop,v,v,v,v\n" + BODY, ["X p v", "X q v", "Y p v", "Y q v"]),
        (
            "Who,Q1,Q2,Q3,Q4\nName,Age?,Pets?,Cars?,Rooms?\n{a},{b},{c},{d},{e}\n" + BODY,
            ["Q1", "Q2", "Q3", "Q4"],
        ),
        ("% by hand, on Monday\n// again\nn,p,q,r,s\n#no more here\n" + BODY + "# end\n", list("pqrs")),
        ("#version,2,0,0,1\n#by me\nn,p,q,r,s\n" + BODY, list("pqrs")),
        ("% three rows of five columns\n% 3 5\n" + BODY.replace(",", " "), ["x2", "x3", "x4", "x5"]),
        (",Sales,Sales,Cost,Cost\n,Q1,Q2,Q1,Q2\nShop,,,,\n" + BODY, QUARTERS),
        ("#,p,q,r,s\n" + BODY, list("pqrs")),
        ("n\tp\t\tq\tr\ts\nAnn Lee\t1\t2\t3\t4\nBo\t\t5\t6\t7\t9\nCy\t\t2\t1\t\t\t9\t3\n", list("pqrs")),
    ],
)
def test_headers_and_comments(content, names):
    table = read(content).table
    assert table.rows == 3
    assert clustered(table) == dict(zip(names, [[1, 5, 2], [2, 6, 1], [3, 7, 9], [4, 9, 3]], strict=True))


SHOPS = "a,12.5,30\nb,7.25,41\nc,30,18\nd,4.5,77\ne,21,52\nf,9.75,22\n"


@pytest.mark.parametrize(
    ("rows", "left_out"),
    [
        (SHOPS + "Yhteensä,85,240\n", [6]),
        (SHOPS + ",85,240\n\nSource: the till, the web shop, by post, by phone\n", [6, 7]),
        (SHOPS + "Total,85,240\nAverage,14.17,40\n", [6, 7]),
        (SHOPS + "Keskiarvo,14.17,40\n", [6]),
        (SHOPS + "Summe,85,\n", [6]),
        (SHOPS + ",85,240\ng,3,4\nh,5,1\n", [6]),
        (SHOPS + "Subtotal,85,240\ng,3,4\nh,5,1\nSubtotal,8,5\nGrand Total,93,245\n", [6, 9, 10]),
        ("All,85,240\n" + SHOPS, [0]),
        (SHOPS * 100 + ",8500,24000\n", [600]),
        (SHOPS + "g,85,13\n", []),
        ("a,1,1\nb,2,2\nc,3,3\n", []),
        ("a,0,0\n" * 5 + "b,1,1\n" * 2, []),
    ],
    ids=range(12),
)
def test_totals_are_left_out_and_data_stays(rows, left_out):
    table = read("shop,sales,units\n" + rows).table
    assert np.flatnonzero(np.isnan(table.numbers("sales"))).tolist() == left_out
    assert ("total-row" in notes(table)) == bool(left_out)


@pytest.mark.parametrize("dashes", ["-", "--", "---"])
def test_a_first_row_of_dashes_is_data_with_gaps(dashes):
    assert read(f"shop,sales,units\nz,{dashes},{dashes}\n{SHOPS}").table.rows == 7


def test_a_column_of_quoted_blanks_is_empty():
    assert read('"a","b"\n"1",""\n"2",""\n').table.columns[1].reason == "empty"


def test_a_long_footer_leaves_the_first_column_numbers():
    table = read("a,b\n1.5,2\n3,4\n5,7\n8,9\n1,1\n4,4\nExported in May\nPage 1 of 1\nConfidential\n").table
    assert (list(clustered(table)), set(notes(table))) == (["a", "b"], {"footer-rows"})


def test_every_cell_in_the_accounting_format():
    table = read('a,b\n" 1,200.00 "," 3,100.00 "\n" 2,200.00 "," (4,100.00)"\n').table
    assert clustered(table) == {"a": [1200, 2200], "b": [3100, -4100]}


def test_random_tables_have_no_totals():
    random = np.random.default_rng(0)
    for _ in range(150):
        rows = random.lognormal(1, 1, (random.integers(6, 40), random.integers(2, 4))).round(
            random.integers(3)
        )
        assert "total-row" not in notes(read("\n".join(",".join(map(str, row)) for row in rows)).table)


COUNT, DISTINCT, FEW = "1 2 3 4 5 6", "1042 77 5310 902 18 640", "1 2 1 3 2 1"
YEARS = "1990 1993 1993 2001 1987 2010"


@pytest.mark.parametrize(
    ("headings", "values", "role"),
    [
        ("No.|#|Nr|Row|S/N|Subject|", COUNT, "id"),
        (
            "Kundennr|customerid|客戶編號|Sample.code.number|Unnamed: 0|Invoice No|ID_cliente|ZIP|",
            DISTINCT,
            "id",
        ),
        ("CLIENTNUM|custno|Asiakasnumero|ZIP5|Matricule|会员卡号", DISTINCT, "id"),
        ("created_at|Date joined", "1704067200000 1704153600000 1704240000000", "date"),
        ("store_id|Postal Code|zipcode|PLZ", FEW, "id"),
        ("anything", "007 12 130 4 55 6", "id"),
        ("Class|Cluster|cluster_2|Cluster_ID|cluster_kmeans|label|target", FEW, "label"),
        ("Channel|Region|sex", FEW, "category"),
        ("Year|year_of_sale|Jahr|YrSold", YEARS, "year"),
        ("Year_Birth|Geburtsjahr|YearBuilt|weight", YEARS, "measurement"),
        (
            "Fresh|amount paid|No. of visits|Number of employees|price index|lines of code",
            DISTINCT,
            "measurement",
        ),
        (
            "class size|cluster size|pay per annum|wavenumber|Year|uric acid|Customers|NO2|sales per year",
            DISTINCT,
            "measurement",
        ),
        ("number|rooms|No", FEW, "measurement"),
        ("dose|week", COUNT, "measurement"),
        ("id|No.|Class|zip|", "1.5 2.5 3.5 4.5 5.5 6.5", "measurement"),
    ],
)
def test_roles(headings, values, role):
    for heading in headings.split("|"):
        table = read(f"{heading},v\n" + "".join(f"{value},0.5\n" for value in values.split())).table
        assert (heading, table.columns[0].role) == (heading, role)
        assert bool(table.columns[0].reason) == (role != "measurement")


def test_a_running_count_without_a_header_is_an_id_but_not_in_an_array():
    rows = np.column_stack([range(1, 7), [3, 1, 4, 1, 5, 9]])
    assert list(clustered(read("\n".join(f"{a},{b}" for a, b in rows)).table)) == ["y"]
    assert list(clustered(read(npy(rows)).table)) == ["x", "y"]
    assert list(clustered(read("1\n2\n3\n4\n5\n6\n").table)) == ["x"]


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_a_workbook_is_read_as_it_is_shown(kind):
    table = read_input(f"formatted.{kind}")
    assert clustered(table) == {"share": [19, 7.5, None, 100], "v": [4, 2, None, 5]}
    assert table.cells(0, 4)[::2] == [["00121", "19%", "3", "4"], ["00129", "50%", "9", "7"]]
    assert "'secret'" in notes(table)["hidden-column"]
    assert "rows 4" in notes(table)["hidden-rows"]


def test_formulas_with_no_value_are_named():
    rows = [["a", "b"], [1, "=A2*2"], [2, "=A3*2"]]
    with xlsxwriter.Workbook(zeros := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for at, row in enumerate(rows):
            sheet.write_row(at, 0, row)
    for content in zeros.getvalue(), workbook(data=rows):
        table = read(content).table
        assert clustered(table) == {"a": [1, 2]}
        assert "B2 and B3" in notes(table)["uncomputed-formulas"]


def test_strict_ooxml():
    book = openpyxl.load_workbook(INPUTS / "formatted.xlsx")
    book.save(file := io.BytesIO())
    with zipfile.ZipFile(file) as usual:
        parts = {
            name: usual.read(name)
            .replace(b"schemas.openxmlformats.org/spreadsheetml/2006", b"purl.oclc.org/ooxml/spreadsheetml")
            .replace(b"schemas.openxmlformats.org/officeDocument/2006", b"purl.oclc.org/ooxml/officeDocument")
            for name in usual.namelist()
        }
    assert clustered(read(zipped(parts)).table)["share"] == [19, 7.5, None, 100]


def test_pandas_times_in_parquet():
    assert read_input("period.parquet").row(1)[2] == "2024-02-01"
    table = read_input("periods.parquet")
    assert table.row(1)[1:5] == ["2024-01-02", "2024-01-08", "2024-04-01", "2025-01-01"]
    assert table.row(1)[7] == "2024-01-01 00:00:00.000000-03:30"
    assert list(clustered(table)) == ["a"]


def test_npy_of_version_3():
    with pytest.warns(UserWarning, match="format 3.0"):
        content = npy(np.array([(1.5,), (2.5,)], [("身高", "f8")]))
    assert clustered(read(content).table) == {"身高": [1.5, 2.5]}


RECORDS = [{"a": 1, "b": 2.5}, {"a": 3, "b": None}, {"b": 4, "a": 5}]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RECORDS),
        json.dumps(RECORDS).replace("null", "NaN").encode("utf-8-sig"),
        "\r\n".join(map(json.dumps, RECORDS)) + "\r\n",
        json.dumps({"count": 3, "results": RECORDS}),
        json.dumps({"a": [1, 3, 5], "b": [2.5, None, 4]}),
        json.dumps({"a": {"0": 1, "1": 3, "2": 5}, "b": {"0": 2.5, "2": 4}}),
        json.dumps(dict(enumerate(RECORDS))),
        json.dumps({"columns": ["a", "b"], "index": [0, 1, 2], "data": [[1, 2.5], [3, None], [5, 4]]}),
        json.dumps([["a", "b"], [1, 2.5], [3, None], [5, 4]]),
        gzip.compress(json.dumps(RECORDS).encode()),
        zipped({"t/book.xlsx": workbook(data=[["a", "b"], [1, 2.5], [3], [5, 4]])}),
        "% c\n@RELATION r\n@ATTRIBUTE 'a' REAL\n@attribute b\tnumeric\n@attribute s string\n@DATA\n"
        "1, 2.5, 'x, y'\n% d\n3,?,z\n5,4,'it\\'s'\n",
    ],
    ids=range(12),
)
def test_other_formats(content):
    assert clustered(read(content).table) == {"a": [1, 3, 5], "b": [2.5, None, 4]}


def test_records_and_columns_make_a_table():
    table = table_of([{"id": 7 + at, "kind": "ab"[at % 2], **row} for at, row in enumerate(RECORDS)])
    assert [column.role for column in table.columns] == ["id", "category", "measurement", "measurement"]
    assert clustered(table) == clustered(table_of({"a": np.array([1, 3, 5]), "b": [2.5, np.nan, 4]}))


def test_a_world_bank_download():
    data = '\ufeff"Data Source","World Development Indicators",\n\n"Last Updated Date","2024-06-28",\n\n'
    data += '"Country Name","Country Code","Indicator Name","1960","2021","2022",\n'
    data += "".join(
        f'"Land {n}","L{n}","GDP (US$)","{n if n < 2 else ""}","{n}.5","{n % 4}",\n' for n in range(9)
    )
    files = {"Metadata_Country_API_X.csv": "a,b\n" + "long text,1\n" * 200, "API_X.csv": data}
    table = read(zipped(files)).table
    assert (list(clustered(table)), complete_rows(table)) == (["2021", "2022"], 9)
    assert "Read 'API_X.csv'" in notes(table)["archive"]


def test_the_size_limit_holds_after_unpacking(monkeypatch):
    monkeypatch.setattr(refusals, "MAX_UPLOAD_BYTES", 2**20)
    for content in gzip.compress(b"1\n" * 2**20), zipped({"a.csv": b"1\n" * 2**20}):
        with pytest.raises(TooLarge, match="unpacked"):
            read(content)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (zipped({"word/document.xml": "<a/>"}), "holds no table"),
        (gzip.compress(b"a\n1\n")[:-9], "gzip file is damaged"),
        (gzip.compress(gzip.compress(b"a\n1\n")), "within an archive"),
        ('[{"a": 1},\n{"a": 2', "Line 2 is not valid JSON"),
        ("<html><table><tr><td>1", "a web page"),
        ("@relation r\n@attribute a real\n@data\n{0 1}\n", "sparse"),
    ],
    ids=range(6),
)
def test_refusals_name_the_true_cause(content, said):
    with pytest.raises(BadInput, match=said):
        read(content)
