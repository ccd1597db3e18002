"""Delimited text, read a few megabytes at a time."""

import codecs
import csv
import io
import re
from collections.abc import Iterator, Sequence
from typing import BinaryIO, TextIO

import charset_normalizer
import numpy as np
import polars as pl

from descent_lab.data.columns import check_shape
from descent_lab.data.options import WHITESPACE, ReadAs, ReadOptions
from descent_lab.data.reading.assemble import Known, Reading, assemble
from descent_lab.data.reading.delimiter import Splitter, find_splitter
from descent_lab.data.reading.layout import HEAD_RECORDS, Record, filled, find_layout, is_remark
from descent_lab.data.reading.numbers import is_number
from descent_lab.data.reading.records import BATCH_CHARACTERS, Rows
from descent_lab.data.reading.scan import Batch, Scan
from descent_lab.errors import BadInput, TooLarge
from descent_lab.limits import MAX_CELLS, MAX_ROWS
from descent_lab.notes import Note
from descent_lab.wording import quoted

_MAX_LINE = 2**22
_MOST_LINES_A_ROW = 4
_HEAD_CHARACTERS = 2**18
_NOT_FOR_FILES = {"idna", "punycode", "unicode-escape", "raw-unicode-escape", "undefined"}
_SET_ENCODING = "set `encoding` to the one it was saved in, such as gbk, big5, shift_jis or cp1251"


def read_text(file: BinaryIO, options: ReadOptions) -> Reading:
    line_ends, plain = _survey(file)
    file.seek(0)
    if options.encoding:
        encoding = _named_encoding(options.encoding)
    else:
        encoding = "utf-8" if plain else _find_encoding(file.read())
    file.seek(0)
    stream = io.TextIOWrapper(file, encoding, newline="")
    try:
        return _read(stream, options, encoding, line_ends)
    except UnicodeError:
        raise BadInput(f"The file is not valid {encoding} text; {_SET_ENCODING}.") from None
    finally:
        stream.detach()


def decoded(data: bytes, options: ReadOptions) -> str:
    encoding = _named_encoding(options.encoding) if options.encoding else _find_encoding(data)
    return data.decode(encoding).lstrip("\ufeff")


def _survey(file: BinaryIO) -> tuple[int, bool]:
    """About how many lines it has, and whether it is all ASCII, so that there is no encoding to find."""
    line_ends, plain = 0, True
    while piece := file.read(2**18):
        line_ends += _line_ends(piece) or piece.count(b"\r")
        plain = plain and piece.isascii() and b"\0" not in piece
    return line_ends, plain


def _line_ends(data: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))


def _named_encoding(name: str) -> str:
    try:
        encoding = codecs.lookup(name).name
        if encoding not in _NOT_FOR_FILES:
            "a".encode(encoding)
            return encoding
    except (LookupError, ValueError):
        pass
    raise BadInput(f"There is no encoding {quoted(name)}; {_SET_ENCODING}.")


def _find_encoding(data: bytes) -> str:
    """The first of a few that fits. Guessing among more garbles ordinary European headers."""
    wide = data.count(0, 0, 40) > 2
    allowed = ["utf_16", "utf_16_le", "utf_16_be"] if wide else ["utf_8", "utf_16", "cp1252"]
    # A table's punctuation looks like garbled prose, so no amount of it counts against an encoding.
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=allowed, threshold=100, preemptive_behaviour=False
    )
    fitting = [name for match in matches for name in match.could_be_from_charset]
    if not fitting:
        raise BadInput(f"The file is not UTF-8, UTF-16 or Windows-1252 text; {_SET_ENCODING}.")
    return codecs.lookup("utf_8" if "utf_8" in fitting else fitting[0]).name


def _read(stream: TextIO, options: ReadOptions, encoding: str, line_ends: int) -> Reading:
    lines = _head_lines(stream, max(options.header_row or 0, 0))
    splitter = find_splitter(lines, options)
    head = list(_records(lines, splitter, 0))
    layout = find_layout([record for _, record in head], options.header_row)
    skipped = head[layout.first - 1][0] if layout.first else 0
    rows = Rows(layout.width)
    if line_ends > min(MAX_ROWS, MAX_CELLS // layout.width):
        _check_length(stream, layout.width, line_ends)
    batches = _batches(_chunks("".join(lines[skipped:]), stream), skipped, splitter, rows)
    scan = Scan(batches, layout.width, options.decimal, splitter.delimiter)
    notes = [*layout.notes, *rows.notes()]
    if not encoding.startswith("utf"):
        name = "Windows-1252" if encoding == "cp1252" else encoding
        doubt = "" if options.encoding else f" If its text looks wrong, {_SET_ENCODING}."
        notes.insert(0, Note("encoding", f"The file is not Unicode, and was read as {name}.{doubt}"))
    if splitter.doubtful:
        notes.append(
            Note(
                "ambiguous-delimiter",
                f"A line such as {quoted(lines[-1].strip())} was read as separate numbers. If it is one "
                "number, set `delimiter` to tab.",
            )
        )
    read_as = ReadAs("text", encoding, splitter.delimiter, options.decimal or scan.decimal, layout.header_row)
    known = Known(stacked=layout.stacked, dialect=read_as.dialect)
    return Reading(assemble(scan, layout.headings, notes, known), read_as)


def _line(stream: TextIO) -> str:
    line = stream.readline(_MAX_LINE)
    if len(line) == _MAX_LINE:
        raise TooLarge(f"A line is over {_MAX_LINE:,} characters long; give each row a line of its own.")
    return line


def _to_closing_quote(stream: TextIO, quotes: int) -> Iterator[str]:
    """The lines that end a cell in quotes. A lone quote, as in 5" disk, never closes, so it gives up."""
    length = 0
    while quotes % 2 and length < _HEAD_CHARACTERS and (line := _line(stream)):
        quotes += line.count('"')
        length += len(line)
        yield line


def _head_lines(stream: TextIO, above: int) -> list[str]:
    lines = [_line(stream).lstrip("\ufeff")]
    length = 0
    while len(lines) < above + HEAD_RECORDS and (length < _HEAD_CHARACTERS or len(lines) < above + 8):
        if length > 4 * _MAX_LINE or not (line := _line(stream)):
            break
        lines.append(line)
        length += len(line)
    return [*lines, *_to_closing_quote(stream, sum(line.count('"') for line in lines))]


def _chunks(start: str, stream: TextIO) -> Iterator[str]:
    """Whole records, without the blank lines that end the file."""
    chunk = start
    while True:
        chunk = "".join([chunk, stream.read(BATCH_CHARACTERS), _line(stream)])
        if '"' in chunk:
            chunk += "".join(_to_closing_quote(stream, chunk.count('"')))
        if not (following := _line(stream)):
            yield chunk.rstrip("\r\n\x1a") + "\n" if chunk.strip("\r\n\x1a") else ""
            return
        yield chunk
        chunk = following


def _check_length(stream: TextIO, width: int, line_ends: int) -> None:
    """Refuse too many rows before any is parsed. Blank lines and those within quotes are not rows."""
    check_shape(line_ends // _MOST_LINES_A_ROW, 1)
    start, rows = stream.tell(), 0
    for chunk in _chunks("", stream):
        unquoted = "x".join(chunk.split('"')[::2]).replace("\r", "\n")
        rows += int(pl.Series([unquoted]).str.count_matches(r"(?m)^[ \t,;|]*[^\s,;|]").sum())
        check_shape(rows, width)
    stream.seek(start)


def _records(lines: Sequence[str], splitter: Splitter, above: int) -> Iterator[tuple[int, Record]]:
    """Each record, with the number of the line on which it ends."""
    reader, first = splitter.reader(lines), 0
    try:
        for record in reader:
            # Quotes may be loose within a line, but a loose one must not swallow the rows below it.
            if reader.line_num > first + 1:
                list(splitter.reader(lines[first : reader.line_num], strict=True))
            elif '"' in lines[first]:
                record = splitter.keeping_quotes(lines[first], record)
            first = reader.line_num
            yield above + first, record
    except csv.Error:
        raise BadInput(
            f"Line {above + first + 1:,} opens a quote that does not close, or has a cell of over "
            f"{csv.field_size_limit():,} characters; mend that line."
        ) from None


def _batches(chunks: Iterator[str], above: int, splitter: Splitter, rows: Rows) -> Iterator[Batch]:
    for chunk in filter(None, chunks):
        if regular := _parse_regular(chunk, splitter, rows):
            frame, stored = regular
            yield from rows.of_frame(frame, stored)
            above += chunk.count("\n") if stored is None else frame.height
        else:
            lines = io.StringIO(chunk, newline="").readlines()
            yield from rows.of_records(_fitting(_records(lines, splitter, above), rows, splitter.delimiter))
            above += len(lines)


def _parse_regular(chunk: str, splitter: Splitter, rows: Rows) -> tuple[pl.DataFrame, bytes | None] | None:
    """The bulk parse, with the bytes if they can be stored as they are. None for rows that need more care."""
    data, delimiter = chunk.encode(), splitter.delimiter.encode()
    has_quotes = b'"' in data
    if has_quotes and (splitter.padded or splitter.delimiter == WHITESPACE or re.search(b"\r(?!\n)", data)):
        return None
    if any(
        mark in data and re.search(b"(?m)^" + start, data)
        for mark, start in [
            (b"#", rb"#+(\s|[A-Za-z][a-z])"),
            (b"% ", b"% "),
            (b"// ", b"// "),
            (b"`", b"```"),
        ]
    ):
        return None
    if not has_quotes and b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if splitter.delimiter == WHITESPACE:
        data = data.replace(b"\t", b" ")
        while b"  " in data:
            data = data.replace(b"  ", b" ")
        data = data.replace(b"\n ", b"\n").replace(b" \n", b"\n").removeprefix(b" ")
    elif splitter.aligned:
        data = re.sub(b"\t\t+", b"\t", data)
    elif splitter.padded:
        data = data.replace(delimiter + b" ", delimiter)
    # Short rows are filled out, so many of them would take far more memory than their bytes.
    if _line_ends(data) * rows.width > 2 * len(data):
        return None
    try:
        header = splitter.delimiter.join(rows.schema).encode()
        frame = pl.read_csv(b"\n".join([header, data]), separator=splitter.delimiter, schema=rows.schema)
    except pl.exceptions.PolarsError:
        return None
    return frame, data if delimiter == b"," and not has_quotes else None


def _fitting(records: Iterator[tuple[int, Record]], rows: Rows, delimiter: str) -> Iterator[Record]:
    for line, record in records:
        if record and is_remark(record, rows.width):
            rows.remarks += 1
        elif len(record) <= rows.width:
            yield record
        elif delimiter == "\t" and len(filled(record)) == rows.width:
            yield filled(record)
        elif extra := filled(record[rows.width :]):
            if all(cell.startswith(" ") for cell in record[1:]) and not any(map(is_number, record[:-1])):
                # Prose, such as a footer, whose commas part no cells.
                yield [delimiter.join(record)]
                continue
            raise BadInput(
                f"Line {line:,} has {len(record):,} cells but the table has {rows.width:,} columns, which "
                f"leaves {quoted(extra[0])} over. Put quotes around a cell that holds the delimiter, or set "
                "`delimiter` or `header_row`."
            )
        else:
            yield record[: rows.width]
