"""JSON, and Weka's ARFF."""

import csv
import json
import re
from pathlib import Path
from typing import Any

from descent_lab.data.columns import check_shape
from descent_lab.data.options import ReadAs, ReadOptions
from descent_lab.data.reading.assemble import Known, Reading, assemble
from descent_lab.data.reading.text import decoded
from descent_lab.data.reading.typed import scan_columns, table_of, table_of_columns
from descent_lab.errors import BadInput

_JSON = rb'(\xef\xbb\xbf)?\s*(\{\s*"|\[\s*([{\[]|-?\d[-+\d.eE\s]*(,|\](?![,;\t]))|\]\s*$))'
_ATTRIBUTE = re.compile(r"""(?im)^\s*@attribute\s+(?:'(.*?)'|"(.*?)"|([^\s{]+))\s*(\{?)""")


def is_json(start: bytes) -> bool:
    """A header such as `[mm],[kg]` starts with a bracket too."""
    return bool(re.match(_JSON, start))


def is_arff(start: bytes) -> bool:
    return bool(re.search(rb"(?im)^(\xef\xbb\xbf)?[ \t]*@relation\b", start))


def read_json(path: Path, options: ReadOptions) -> Reading:
    data = _parse(decoded(path.read_bytes(), options))
    if isinstance(data, dict):
        if isinstance(data.get("columns"), list) and isinstance(data.get("data"), list):
            data = [dict(zip(data["columns"], row, strict=True)) for row in data["data"]]
        elif all(isinstance(column, dict) for column in data.values()):
            # Either the rows or the columns may be outside. Rows have numbers for keys, or are more.
            inner = dict.fromkeys(key for part in data.values() for key in part)
            if max([inner, data], key=lambda keys: (all(map(str.isdigit, keys)), len(keys))) is inner:
                data = {name: [column.get(key) for key in inner] for name, column in data.items()}
            else:
                data = [{"index": key} | record for key, record in data.items()]
        elif lists := [value for value in data.values() if value and isinstance(value, list)]:
            # The rows may be one field of an API's answer.
            data = max(lists, key=len) if isinstance(max(lists, key=len)[0], dict | list) else data
    if isinstance(data, dict):
        table = table_of(data if all(isinstance(v, list) for v in data.values()) else [data], options.decimal)
    elif all(isinstance(row, dict) for row in data):
        table = table_of([_flat(record) for record in data], options.decimal)
    else:
        rows = [row if isinstance(row, list) else [row] for row in data]
        if len(set(map(len, rows))) > 1:
            raise BadInput("The rows differ in length; give each a value or a null for every column.")
        check_shape(len(rows), len(rows[0]))
        names = rows.pop(0) if all(isinstance(cell, str) for cell in rows[0]) else None
        table = table_of_columns(list(zip(*rows, strict=True)), names, options.decimal)
    return Reading(table, ReadAs("json"))


def _parse(text: str) -> Any:
    """One document, or one on each line. Unlike orjson, `json` takes the NaN that Python writes."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise BadInput(
                f"Line {error.lineno:,} is not valid JSON ({error.msg}); mend that line."
            ) from None
    records = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            records += [json.loads(line)] if line.strip() else []
        except json.JSONDecodeError as error:
            raise BadInput(f"Line {number:,} is not valid JSON ({error.msg}); mend that line.") from None
    return records


def _flat(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """An object within a record gives columns such as `address.city`, and a list is kept as text."""
    flat: dict[str, Any] = {}
    for name, value in record.items():
        if isinstance(value, dict):
            flat |= _flat(value, f"{prefix}{name}.")
        else:
            flat[prefix + name] = json.dumps(value, ensure_ascii=False) if isinstance(value, list) else value
    return flat


def read_arff(path: Path, options: ReadOptions) -> Reading:
    header, body = re.split(r"(?im)^[ \t]*@data\b.*", decoded(path.read_bytes(), options), maxsplit=1)
    attributes = _ATTRIBUTE.findall(header)
    names = ["".join(attribute[:3]) for attribute in attributes]
    lines = [line for line in map(str.strip, body.split("\n")) if line and not line.startswith("%")]
    if any(line.startswith("{") for line in lines):
        raise BadInput("This ARFF file is sparse; save it as a dense one, or as CSV.")
    check_shape(len(lines), len(names))
    quote, first = "'" if "'" in body else '"', lines[0] if lines else ""
    delimiter = "," if "," in first else "\t" if "\t" in first else " "
    rows = list(
        csv.reader(lines, delimiter=delimiter, quotechar=quote, escapechar="\\", skipinitialspace=True)
    )
    if odd := [at for at, row in enumerate(rows) if any(row[len(names) :]) or len(row) < len(names)]:
        raise BadInput(
            f"Row {odd[0] + 1:,} does not have a value for each of the {len(names)} attributes; mend it."
        )
    columns = list(zip(*rows, strict=False))[: len(names)]
    nominal = {at: ("category", "declared as categories") for at, found in enumerate(attributes) if found[3]}
    known = Known(roles=nominal, report=False)  # type: ignore[arg-type]
    return Reading(assemble(scan_columns(columns, names, "."), names, [], known), ReadAs("arff"))
