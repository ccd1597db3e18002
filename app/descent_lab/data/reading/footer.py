"""How large a parquet file is once unpacked. Polars does not say, and would unpack it to find out."""

import os
from dataclasses import dataclass
from typing import Any, BinaryIO

from descent_lab.data.columns import check_shape
from descent_lab.data.reading.wording import check_size
from descent_lab.errors import TooLarge

_MAX_VALUES = 5_000_000

Struct = dict[int, Any]


@dataclass
class _Thrift:
    """Reads the compact protocol into dicts keyed by the field numbers of parquet.thrift."""

    file: BinaryIO
    values: int = 0

    def struct(self) -> Struct:
        fields, number = {}, 0
        while header := self._byte():
            number = number + (header >> 4) if header >> 4 else self._integer()
            fields[number] = header & 15 == 1 if header & 15 < 3 else self._value(header & 15)
        return fields

    def _value(self, kind: int) -> Any:
        self.values += 1
        if self.values > _MAX_VALUES:
            raise TooLarge("The parquet file is cut into too many pieces; save it with larger row groups.")
        match kind:
            case 1 | 2 | 3:
                return self._byte()
            case 4 | 5 | 6:
                return self._integer()
            case 7 | 8:
                return self.file.seek(8 if kind == 7 else self._varint(), os.SEEK_CUR)
            case 9 | 10:
                header = self._byte()
                return [
                    self._value(header & 15) for _ in range(self._varint() if header >= 240 else header >> 4)
                ]
            case 12:
                return self.struct()
        raise ValueError(kind)

    def _byte(self) -> int:
        return self.file.read(1)[0]

    def _varint(self) -> int:
        value = 0
        for shift in range(0, 70, 7):
            byte = self._byte()
            value |= (byte & 127) << shift
            if byte < 128:
                return value
        raise ValueError(value)

    def _integer(self) -> int:
        zigzag = self._varint()
        return (zigzag >> 1) ^ -(zigzag & 1)


def check_parquet(file: BinaryIO) -> None:
    """Refuse a file past the limits. Each page's own header is read, since the footer may understate them."""
    file.seek(-8, os.SEEK_END)
    file.seek(-8 - int.from_bytes(file.read(4), "little"), os.SEEK_END)
    thrift = _Thrift(file)
    footer = thrift.struct()
    schema, rows, groups = footer[2], footer[3], footer[4]
    check_shape(rows, schema[0].get(5, 0))
    if any(group[3] < 0 for group in groups) or rows != sum(group[3] for group in groups):
        raise ValueError(rows)
    size = 0
    for group in groups:
        for chunk in group[1]:
            check_size(size := size + _unpacked_size(thrift, chunk[3]))
    file.seek(0)


def _unpacked_size(thrift: _Thrift, chunk: Struct) -> int:
    values, stored, data_at, dictionary_at = chunk[5], chunk[7], chunk[9], chunk.get(11)
    at = min(data_at, dictionary_at or data_at)
    size, stop = 0, at + stored
    while at < stop:
        thrift.file.seek(at)
        page = thrift.struct()
        unpacked, packed = page[2], page[3]
        if data := page.get(5) or page.get(8):
            values -= data[1]
        entries = page[7][1] if 7 in page else 0
        if min(unpacked, packed, values) < 0 or not 0 <= entries <= unpacked:
            raise ValueError(page)
        size, at = size + unpacked, thrift.file.tell() + packed
    return size
