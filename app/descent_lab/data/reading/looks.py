"""What a sheet shows beyond its values, which calamine does not report: hidden parts and number formats."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import Element

import xlrd
from defusedxml import ElementTree

from descent_lab.data.reading.archives import WorkbookKind

Cell = tuple[int, int]

PERCENT = "%"


@dataclass
class Looks:
    """Rows and columns are counted from 0."""

    hidden_rows: list[range] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    # PERCENT, or the zeros to which a number is padded.
    formats: dict[Cell, str] = field(default_factory=dict)
    # Formulas that no spreadsheet has calculated yet.
    uncomputed: list[Cell] = field(default_factory=list)


def looks_of(path: Path, kind: WorkbookKind, title: str) -> Looks:
    if kind == "xls":
        return _of_xls(path, title)
    with zipfile.ZipFile(path) as archive:
        return (
            _of_xlsx(archive, title)
            if kind == "xlsx"
            else _of_ods(archive, title)
            if kind == "ods"
            else Looks()
        )


def _format(code: str) -> str | None:
    """A % in quotes is only a suffix, and does not scale the number."""
    bare = re.sub(r'"[^"]*"|[\\_*].|\[[^]]*\]', "", code).split(";")[0]
    return PERCENT if "%" in bare else bare if re.fullmatch("00+", code.split(";")[0]) else None


def _of_xls(path: Path, title: str) -> Looks:
    with xlrd.open_workbook(
        path, io.StringIO(), formatting_info=True, on_demand=True, ignore_workbook_corruption=True
    ) as book:
        sheet = book.sheet_by_name(title)
    styles = [_format(book.format_map[style.format_key].format_str or "") for style in book.xf_list]
    cells = ((row, column) for row in range(sheet.nrows) for column in range(sheet.ncols))
    return Looks(
        [range(row, row + 1) for row, about in sheet.rowinfo_map.items() if about.hidden],
        [range(column, column + 1) for column, about in sheet.colinfo_map.items() if about.hidden],
        {cell: shown for cell in cells if (shown := styles[sheet.cell_xf_index(*cell)])},
    )


def _of_xlsx(archive: zipfile.ZipFile, title: str) -> Looks:
    """The sheet's XML is searched, not parsed: parsing would take ten times as long as reading its values."""
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    sheet = next(sheet for sheet in book.iterfind(".//{*}sheet") if sheet.get("name") == title)
    link = next(value for name, value in sheet.items() if name.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    xml, looks = archive.read(target[1:] if target.startswith("/") else f"xl/{target}"), Looks()
    for tag in _tags(xml, rb'hidden="(?:1|true)"'):
        if "min" in tag:
            looks.hidden_columns.append(range(int(tag["min"]) - 1, int(tag["max"])))
        elif tag.get("r", "").isdigit():
            looks.hidden_rows.append(range(int(tag["r"]) - 1, int(tag["r"])))
    if styles := _xlsx_styles(archive):
        tags = _tags(xml, f' s="(?:{"|".join(styles)})"'.encode())
        looks.formats = {
            cell: styles[tag["s"]] for tag in tags if tag.get("s") in styles and (cell := _cell(tag))
        }
    # Programs that cannot calculate store no value, or else 0 and a request to calculate on opening.
    asks = book.find("{*}calcPr[@fullCalcOnLoad]") is not None
    blank = rb"f(?:>|[^<>]*/>)(?:<v ?/>|<v>%s</v>)?</c>"
    if b"</f>" in xml:
        placeholders = asks and not re.search(rb"</f><v>(?!0?<)", xml)
        tags = _tags(xml, rb"</?" + blank % (b"0?" if placeholders else b""), b"<c ")
        looks.uncomputed = [cell for tag in tags if tag.get("t") != "str" and (cell := _cell(tag))]
    return looks


def _xlsx_styles(archive: zipfile.ZipFile) -> dict[str, str]:
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = {"9": "0%", "10": "0.00%"}
    codes |= {
        each.get("numFmtId", ""): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/*")
    }
    found = (_format(codes.get(style.get("numFmtId", ""), "")) for style in styles.iterfind("{*}cellXfs/*"))
    return {str(index): shown for index, shown in enumerate(found) if shown}


def _tags(xml: bytes, pattern: bytes, opening: bytes = b"<") -> Iterator[dict[str, str]]:
    """The attributes of the last tag that opens before each match."""
    for match in re.finditer(pattern, xml):
        first = xml.rfind(opening, 0, match.start())
        yield dict(re.findall(r'(\w+)="([^"]*)"', xml[first : xml.find(b">", first)].decode()))


def _cell(tag: dict[str, str]) -> Cell | None:
    if not (place := re.fullmatch(r"([A-Z]+)(\d+)", tag.get("r", ""))):
        return None
    return int(place[2]) - 1, sum((ord(letter) - 64) * 26**at for at, letter in enumerate(place[1][::-1])) - 1


def _of_ods(archive: zipfile.ZipFile, title: str) -> Looks:
    xml, looks = archive.read("content.xml"), Looks()
    if not re.search(rb'"percentage"|visibility="[cf]|p>0\d+<|formula="[^"]*"/>', xml):
        return looks
    tables = ElementTree.fromstring(xml).iterfind(".//{*}table")
    table = next(table for table in tables if title in table.attrib.values())
    for columns, tag, _ in _spans(table.iterfind(".//{*}table-column")):
        looks.hidden_columns += [columns] * (tag.get("visibility", "visible") != "visible")
    for rows, tag, row in _spans(table.iterfind(".//{*}table-row")):
        looks.hidden_rows += [rows] * (tag.get("visibility", "visible") != "visible")
        for columns, tag, cell in _spans(iter(row)):
            kind, text = tag.get("value-type"), "".join(cell.itertext())
            if kind == "percentage" or (kind == "float" and re.fullmatch(r"0\d+", text)):
                shown = "0" * len(text) if kind == "float" else PERCENT
                looks.formats |= {(at, column): shown for at in rows for column in columns}
            elif "formula" in tag and not kind and not len(cell):
                looks.uncomputed.append((rows.start, columns.start))
    return looks


def _spans(elements: Iterator[Element]) -> Iterator[tuple[range, dict[str, str], Element]]:
    """Each element with its attributes and the places that it stands for, since ods writes repeats once."""
    first = 0
    for element in elements:
        tag = {name.rpartition("}")[2]: value for name, value in element.items()}
        repeats = int(tag.get("number-rows-repeated") or tag.get("number-columns-repeated") or 1)
        yield range(first, first := first + repeats), tag, element
