"""The rows that are clustered, laid out for the kernels."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from descent_lab.errors import BadInput
from descent_lab.model import Floats, Ints
from descent_lab.solvers.kernels.compiled import TILE
from descent_lab.solvers.kernels.parallel import over_blocks
from descent_lab.solvers.scaling import LARGEST, SMALLEST_SPREAD, Scaling

CACHE_LINE = 64  # bytes
_BATCH_CELLS = 65_536
_HEAVIEST = 1e30
# A lighter weight counts as 0, because its products with squares could underflow.
_NEGLIGIBLE = 1e-60
# The smallest table that may be row-major, and the range in which float32 can square its differences.
_WIDE_COLUMNS, _WIDE_CELLS = 64, 1_000_000
LARGEST_SINGLE, _SMALLEST_SINGLE_SPREAD = 1e15, 1e-8
_BATCH_COLUMNS = 16  # a cache line of a row
_ODD = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio

Cells = NDArray[Any]  # float64 or float32
Derived = TypeVar("Derived")
Number = TypeVar("Number", bound=np.generic)


def aligned(shape: tuple[int, ...], kind: type[Number]) -> NDArray[Number]:
    """An uninitialised array that starts on a cache line, so that no vector straddles two."""
    size = math.prod(shape) * np.dtype(kind).itemsize
    spare = np.empty(size + CACHE_LINE, np.uint8)
    return spare[-spare.ctypes.data % CACHE_LINE :][:size].view(kind).reshape(shape)


class Points:
    """Immutable, so runs and threads share it. Everything is in clustered units.

    `cells` has one of two layouts. Mostly it is `tiles`. A large, wide table that float32 holds exactly
    is `row_major` instead: an m-by-d float32 array, which k-means uses with no float64 copy.

    A row of weight w counts as w copies of it. `weights` is None when every row counts once.
    `weight_tiles[t, i]` is the same for kernels: padded with zeros, and of length 0 without weights.
    """

    def __init__(
        self,
        columns: Sequence[Floats] | Cells,
        scaling: Scaling,
        weights: Floats | None = None,
        checked: bool = True,
    ) -> None:
        """`columns` are finite, in the data's own units. A float32 array of them may be kept uncopied."""
        self.scaling = scaling
        self.dims = len(columns)
        self.count = len(columns[0]) if self.dims else 0
        self.tile_count = -(-self.count // TILE)
        self.low = np.zeros(self.dims)
        self.high = np.zeros(self.dims)
        self._derived: dict[object, Any] = {}
        self.weights: Floats | None = None
        self.weight_tiles = np.zeros((0 if weights is None else self.tile_count, TILE))
        self.total_weight = float(self.count)
        if weights is not None:
            if checked:
                _check_weights(weights, self.count)
            self.weights = self.weight_tiles.reshape(-1)[: self.count]
            self.weights[:] = np.where(weights < _NEGLIGIBLE, 0, weights)
            self.total_weight = float(self.weights.sum())
        rows = self._single_rows(columns)
        self.row_major = rows is not None
        self.cells: Cells = self._tiled(columns) if rows is None else rows
        if self.count and checked:
            self._check_range()

    @classmethod
    def of(cls, rows: Cells, weights: Floats | None = None) -> "Points":
        """Unscaled points from an m-by-d array, which must not change afterwards."""
        return cls(rows.T, Scaling.identity(rows.shape[1]), weights)

    @classmethod
    def unchecked(cls, rows: Cells, weights: Floats | None = None) -> "Points":
        """For rows that are only measured against centroids, and so may lie arbitrarily close."""
        return cls(rows.T, Scaling.identity(rows.shape[1]), weights, checked=False)

    def take(self, indices: Ints, weights: Floats | None = None) -> "Points":
        """Some of the rows, with the clustered units as their own. They keep their weights by default."""
        if weights is None and self.weights is not None:
            weights = self.weights[indices]
        columns = self.cells[indices].T if self.row_major else _Chosen(self, indices)
        return Points(columns, Scaling.identity(self.dims), weights, checked=False)

    @cached_property
    def tiles(self) -> Floats:
        """`tiles[t, j, i]` is column j of row `t * TILE + i`. Copies of the last row pad the last tile."""
        if not self.row_major:
            return self.cells
        tiles = aligned((self.tile_count, self.dims, TILE), np.float64)
        for t, tile in enumerate(tiles):
            tile[:] = self.cells.take(range(t * TILE, (t + 1) * TILE), axis=0, mode="clip").T
        return tiles

    def derived(self, build: Callable[["Points"], Derived]) -> Derived:
        """`build(self)`, made once for all the runs on these points. It must not refer back to them."""
        if build not in self._derived:
            self._derived[build] = build(self)
        return cast(Derived, self._derived[build])

    def rows(self, indices: Ints) -> Floats:
        rows = self.cells[indices] if self.row_major else self.cells[indices // TILE, :, indices % TILE]
        return np.ascontiguousarray(rows, np.float64)

    def column(self, index: int) -> Floats:
        if self.row_major:
            return self.cells[:, index].astype(np.float64)
        return self.cells[:, index].reshape(-1)[: self.count]

    def columns_of_tiles(self, first: int, stop: int) -> Floats:
        """A d-by-n array of the rows in a range of tiles."""
        if self.row_major:
            return self.cells[first * TILE : stop * TILE].T.astype(np.float64)
        columns = self.cells[first:stop].transpose(1, 0, 2).reshape(self.dims, -1)
        return columns[:, : self.count - first * TILE]

    def weighted(self, values: Floats) -> Floats:
        """One value for each row, times that row's weight."""
        return values if self.weights is None else values * self.weights

    def with_weight(self) -> Ints:
        """The indices of the rows whose weight is not 0."""
        return np.arange(self.count) if self.weights is None else np.flatnonzero(self.weights)

    def distinct(self, enough: int) -> int:
        """How many different rows have any weight, counting no further than `enough`."""
        found = np.empty(0, np.uint64)
        first, size = 0, 1
        while first < self.tile_count and len(found) < enough:
            hashes = _fingerprints(self.columns_of_tiles(first, first + size))
            if self.weights is not None:
                hashes = hashes[np.flatnonzero(self.weights[first * TILE : (first + size) * TILE])]
            found = np.union1d(found, hashes)
            first, size = first + size, min(2 * size, 1 + _BATCH_CELLS // (self.dims * TILE))
        return min(len(found), enough)

    @property
    def nbytes(self) -> int:
        copied = self.row_major and "tiles" in vars(self)
        return self.cells.nbytes * (3 if copied else 1) + self.weight_tiles.nbytes

    def _tiled(self, columns: Sequence[Floats] | Cells) -> Floats:
        tiles, whole = aligned((self.tile_count, self.dims, TILE), np.float64), self.count // TILE
        for index in range(self.dims if self.count else 0):
            column, centre, scale = columns[index], self.scaling.centre[index], self.scaling.scale[index]
            if centre != 0 or scale != 1:
                with np.errstate(over="ignore"):
                    column = (column - centre) / scale
            column = np.ascontiguousarray(column)
            tiles[:whole, index] = column[: whole * TILE].reshape(whole, TILE)
            tiles[whole:, index] = column[-1]
            tiles[whole:, index, : self.count % TILE] = column[whole * TILE :]
            self.low[index], self.high[index] = column.min(), column.max()
        return tiles

    def _single_rows(self, columns: Sequence[Floats] | Cells) -> Cells | None:
        """The row-major cells, if this table suits them."""
        wide = self.dims >= _WIDE_COLUMNS and self.count * self.dims >= _WIDE_CELLS
        if not wide or self.scaling.centre.any() or (self.scaling.scale != 1).any():
            return None
        if isinstance(columns, np.ndarray) and columns.dtype == np.float32:
            rows = np.require(columns.T, requirements=["C", "A", "E"])
        else:
            rows = aligned((self.count, self.dims), np.float32)
            batch = np.empty((_BATCH_COLUMNS, self.count), np.float32)
            for first in range(0, self.dims, _BATCH_COLUMNS):
                some = batch[: self.dims - first]
                for index, single in enumerate(some, first):
                    with np.errstate(over="ignore"):
                        single[:] = column = columns[index]
                    if (single != column).any():
                        return None
                rows[:, first : first + _BATCH_COLUMNS] = some.T
        self.low[:], self.high[:] = _column_ranges(rows)
        in_range = max(-self.low.min(), self.high.max()) < LARGEST_SINGLE
        return rows if in_range and (self.high - self.low).max() > _SMALLEST_SINGLE_SPREAD else None

    def _check_range(self) -> None:
        cure = "Rescale the data, or set standardize to true."
        if max(-self.low.min(), self.high.max()) > LARGEST:
            raise BadInput(f"Squared distances overflow for values beyond ±{LARGEST:g}. {cure}")
        heaviest = self.weight_tiles.max(initial=0)
        if max(-self.low.min(), self.high.max()) * math.sqrt(heaviest) > LARGEST:
            raise BadInput(f"Squared distances overflow with weights of up to {heaviest:g}. {cure}")
        if 0 < (self.high - self.low).max() < SMALLEST_SPREAD:
            raise BadInput(f"Squared distances vanish for points within {SMALLEST_SPREAD:g}. {cure}")


def _column_ranges(rows: Cells) -> tuple[Cells, Cells]:
    """A tile's rows at a time, so that memory is read once."""
    ranges = np.empty((2, -(-len(rows) // TILE), rows.shape[1]), rows.dtype)

    def task(first: int, stop: int) -> None:
        for t in range(first, stop):
            some = rows[t * TILE : (t + 1) * TILE]
            ranges[:, t] = some.min(axis=0), some.max(axis=0)

    over_blocks(task, ranges.shape[1], rows.size)
    return ranges[0].min(axis=0), ranges[1].max(axis=0)


def _check_weights(weights: Floats, count: int) -> None:
    if weights.shape != (count,):
        raise BadInput(f"There are {count:,} rows but {weights.size:,} weights; give one for each row.")
    if len(wrong := np.flatnonzero(~((weights >= 0) & (weights <= _HEAVIEST)))):
        raise BadInput(
            f"Row {wrong[0] + 1:,} has the weight {weights[wrong[0]]:g}; "
            f"a weight must be a number from 0 to {_HEAVIEST:g}."
        )
    if count and weights.max() < 1 / _HEAVIEST:
        raise BadInput("The weights are all zero, or nearly so; give some rows a positive weight.")


def _fingerprints(columns: Floats) -> NDArray[np.uint64]:
    """A 64-bit hash of each row, which is far quicker to sort than the row. Adding 0 turns -0 into 0."""
    bits = (columns + 0.0).view(np.uint64)
    salts = np.arange(1, 1 + len(columns), dtype=np.uint64)[:, None] * _ODD
    for _ in range(3):
        bits ^= bits >> np.uint64(32)
        bits += salts
        bits *= _ODD
    return cast(NDArray[np.uint64], bits.sum(axis=0))


class _Chosen(Sequence[Floats]):
    """The columns of some rows, gathered one at a time so that no second copy of them is held."""

    def __init__(self, points: Points, indices: Ints) -> None:
        self._dims = points.dims
        self._cells = points.tiles.reshape(-1)
        self._places = indices // TILE * (points.dims * TILE) + indices % TILE

    def __len__(self) -> int:
        return self._dims

    def __getitem__(self, index: Any) -> Any:
        return self._cells[range(self._dims)[index] * TILE :][self._places]
