"""Parsing a JSON body. A million rows in one go would hold up every other request, so they go in pieces.

A thread would not help: orjson, pydantic and the standard library all hold the GIL while they parse.
"""

import asyncio
import re
import secrets
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
import orjson
from pydantic import Field, TypeAdapter, ValidatorFunctionWrapHandler, WrapValidator

from descent_lab.errors import BadInput, TooLarge
from descent_lab.limits import MAX_CELLS, MAX_ROWS
from descent_lab.model import Floats, Input, Rows

_PIECE = 32_768  # bytes
# Room for the settings around the rows.
_SPARE = 65_536
_BULK_FIELD = re.compile(rb'"(points|add)"\s*:\s*\[\s*([\[{])?')
_ROW_END, _NUMBER_END = re.compile(rb"\]\s*,"), re.compile(rb",")
_RECORD_END = re.compile(rb"}\s*,(?=\s*{)")

Records = list[dict[str, Any]]
_Cells = Annotated[list[float | None], Field(fail_fast=True)]
_Gappy = Annotated[Annotated[list[_Cells], Field(fail_fast=True)] | _Cells, Field(union_mode="left_to_right")]
_ROWS: TypeAdapter[Any] = TypeAdapter(_Gappy, config=Input.model_config)


def _as_array(rows: list[list[float]] | list[float]) -> Floats:
    if not rows or not isinstance(rows[0], list):
        return np.array(rows, dtype=np.float64).reshape(len(rows), 1 if rows else 0)
    width = len(rows[0])
    if len(set(map(len, rows))) > 1:
        odd = next(index for index, row in enumerate(rows) if len(row) != width)
        raise BadInput(
            f"Point {odd + 1:,} has {len(rows[odd])} coordinates, but point 1 has {width}; "
            "give every point the same number."
        )
    if not width:
        raise BadInput("The points have no coordinates; give each at least one number.")
    return np.fromiter(chain.from_iterable(rows), np.float64, len(rows) * width).reshape(-1, width)


def _table(value: Any, validate: ValidatorFunctionWrapHandler) -> Floats | Records:
    if isinstance(value, list) and value and all(type(record) is dict for record in value):
        return value
    return value if isinstance(value, np.ndarray) else _as_array(_ROWS.validate_python(value))


def _rows(value: Any, validate: ValidatorFunctionWrapHandler) -> Floats:
    rows = value if isinstance(value, np.ndarray) else _as_array(validate(value))
    if np.isnan(rows).any():
        raise BadInput(f"Point {np.isnan(rows).any(axis=1).argmax() + 1:,} has a null; give numbers only.")
    return rows


if TYPE_CHECKING:
    BulkRows = Floats
    BulkTable = Floats | Records
else:
    # For the fields that `_BULK_FIELD` names: rows in JSON, an array once validated.
    BulkRows = Annotated[Rows, WrapValidator(_rows)]
    BulkTable = Annotated[
        _Gappy | list[dict[str, float | str | bool | None]],
        WrapValidator(_table),
        Field(description="One list or one object for each row; a flat list is one column. null is missing."),
    ]


async def parse(body: bytes) -> Any:
    if len(body) > _PIECE:
        await _check_counts(body)
        try:
            return await _in_pieces(body)
        except (ValueError, BadInput):
            pass  # It has no sound rows. Parsed whole, any fault gets its true place.
    try:
        return orjson.loads(body)
    except orjson.JSONDecodeError as error:
        raise BadInput(
            f"The body is not valid JSON ({error.msg}, at character {error.pos + 1}); send UTF-8 JSON with "
            "finite numbers only, without NaN or Infinity."
        ) from None


def _too_many() -> TooLarge:
    return TooLarge(f"The body has more than {MAX_ROWS:,} rows or {MAX_CELLS:,} cells; send fewer.")


async def _check_counts(body: bytes) -> None:
    """Counting is far cheaper than building millions of lists only to refuse them."""
    lists = commas = 0
    for first in range(0, len(body), 16 * _PIECE):
        text = np.frombuffer(body, np.uint8)[first : first + 16 * _PIECE]
        lists += int(np.count_nonzero((text == ord("[")) | (text == ord("{"))))
        commas += int(np.count_nonzero(text == ord(",")))
        if lists > MAX_ROWS + _SPARE or commas > MAX_CELLS + _SPARE:
            raise _too_many()
        await asyncio.sleep(0)


async def _in_pieces(body: bytes) -> dict[str, Any]:
    field = _BULK_FIELD.search(body)
    if not field:
        raise ValueError("no rows")
    name, nested, first = field[1].decode(), bool(field[2]), body.index(b"[", field.start()) + 1
    if field[2] == b"{":
        return await _records_in_pieces(body, name, first)
    # Numbers hold no quote and no brace, so the rows end before the next of either.
    beyond = min(place if (place := body.find(mark, first)) > 0 else len(body) for mark in (b'"', b"}"))
    stop = body.rindex(b"]", first, beyond)
    stand_in = secrets.token_hex()
    parsed = orjson.loads(body[: first - 1] + orjson.dumps(stand_in) + body[stop + 1 :])
    if not isinstance(parsed, dict) or parsed.get(name) != stand_in:
        raise ValueError("the rows are not the field's value")
    arrays, count = [], 0
    for piece in _pieces(body, first, stop, _ROW_END if nested else _NUMBER_END):
        rows = _ROWS.validate_python(orjson.loads(b"[" + piece + b"]"))
        if not rows or isinstance(rows[0], list) != nested:
            raise ValueError("the pieces are not alike")
        if (count := count + len(rows)) > MAX_ROWS:
            raise _too_many()
        arrays.append(_as_array(rows))
        await asyncio.sleep(0)
    return parsed | {name: await asyncio.to_thread(np.concatenate, arrays)}


async def _records_in_pieces(body: bytes, name: str, first: int) -> dict[str, Any]:
    """A piece that is cut within a text, or past the last record, is not JSON, and goes with the rest."""
    records, rest = [], first
    with suppress(orjson.JSONDecodeError):
        while found := _RECORD_END.search(body, rest + _PIECE):
            records += orjson.loads(b"[" + body[rest : found.end() - 1] + b"]")
            rest = found.end()
            await asyncio.sleep(0)
    stand_in = secrets.token_hex()
    parsed = orjson.loads(body[:first] + orjson.dumps(stand_in) + b"," + body[rest:])
    last = parsed.get(name) if isinstance(parsed, dict) else None
    if not isinstance(last, list) or last[:1] != [stand_in]:
        raise ValueError("the records are not the field's value")
    records += last[1:]
    return {**parsed, name: records}


def _pieces(body: bytes, first: int, stop: int, separator: re.Pattern[bytes]) -> Iterator[bytes]:
    while found := separator.search(body, first + _PIECE, stop):
        yield body[first : found.end() - 1]
        first = found.end()
    yield body[first:stop]
