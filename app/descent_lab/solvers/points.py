"""The rows that are clustered, laid out for the kernels."""

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from descent_lab.errors import BadInput
from descent_lab.model import Floats, Ints
from descent_lab.solvers.kernels.compiled import TILE
from descent_lab.solvers.scaling import LARGEST, SMALLEST_SPREAD, Scaling

CACHE_LINE = 64  # bytes
_BATCH_CELLS = 65_536
_HEAVIEST = 1e30
# A lighter weight counts as 0, because its products with squares could underflow.
_NEGLIGIBLE = 1e-60
_ODD = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio

Derived = TypeVar("Derived")
Number = TypeVar("Number", bound=np.generic)


def aligned(shape: tuple[int, ...], kind: type[Number]) -> NDArray[Number]:
    """An uninitialised array that starts on a cache line, so that no vector straddles two."""
    size = math.prod(shape) * np.dtype(kind).itemsize
    spare = np.empty(size + CACHE_LINE, np.uint8)
    return spare[-spare.ctypes.data % CACHE_LINE :][:size].view(kind).reshape(shape)


class Points:
    """Immutable, so runs and threads share it.

    `tiles[t, j, i]` is column j of row `t * TILE + i`, in clustered units. The last tile is padded with
    copies of the last row.

    A row of weight w counts as w copies of it. `weights` is None when every row counts once.
    `weight_tiles[t, i]` is the same for kernels: padded with zeros, and of length 0 without weights.
    """

    def __init__(
        self, columns: Sequence[Floats], scaling: Scaling, weights: Floats | None = None, checked: bool = True
    ) -> None:
        """`columns` are finite, in the data's own units; each is fetched once."""
        self.scaling = scaling
        self.dims = len(columns)
        self.count = len(columns[0]) if self.dims else 0
        self.tiles = aligned((-(-self.count // TILE), self.dims, TILE), np.float64)
        self.low = np.zeros(self.dims)
        self.high = np.zeros(self.dims)
        self._derived: dict[object, Any] = {}
        self.weights: Floats | None = None
        self.weight_tiles = np.zeros((0 if weights is None else len(self.tiles), TILE))
        self.total_weight = float(self.count)
        if weights is not None:
            if checked:
                _check_weights(weights, self.count)
            self.weights = self.weight_tiles.reshape(-1)[: self.count]
            self.weights[:] = np.where(weights < _NEGLIGIBLE, 0, weights)
            self.total_weight = float(self.weights.sum())
        if self.count:
            for index in range(self.dims):
                self._fill(index, columns[index])
            if checked:
                self._check_range()

    @classmethod
    def of(cls, rows: Floats, weights: Floats | None = None) -> "Points":
        """Unscaled points from an m-by-d array."""
        return cls(list(rows.T), Scaling.identity(rows.shape[1]), weights)

    @classmethod
    def unchecked(cls, rows: Floats) -> "Points":
        """For rows that are only measured against centroids, and so may lie arbitrarily close."""
        return cls(list(rows.T), Scaling.identity(rows.shape[1]), checked=False)

    def take(self, indices: Ints, weights: Floats | None = None) -> "Points":
        """Some of the rows, with the clustered units as their own. They keep their weights by default."""
        if weights is None and self.weights is not None:
            weights = self.weights[indices]
        return Points(_Chosen(self, indices), Scaling.identity(self.dims), weights, checked=False)

    def derived(self, build: Callable[["Points"], Derived]) -> Derived:
        """`build(self)`, made once for all the runs on these points. It must not refer back to them."""
        if build not in self._derived:
            self._derived[build] = build(self)
        return cast(Derived, self._derived[build])

    def rows(self, indices: Ints) -> Floats:
        return np.ascontiguousarray(self.tiles[indices // TILE, :, indices % TILE])

    def column(self, index: int) -> Floats:
        return self.tiles[:, index].reshape(-1)[: self.count]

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
        while first < len(self.tiles) and len(found) < enough:
            hashes = _fingerprints(self.tiles[first : first + size])
            if self.weights is not None:
                hashes = hashes[self.weight_tiles[first : first + size] > 0]
            found = np.union1d(found, hashes)
            first, size = first + size, min(2 * size, 1 + _BATCH_CELLS // (self.dims * TILE))
        return min(len(found), enough)

    @property
    def nbytes(self) -> int:
        return self.tiles.nbytes + self.weight_tiles.nbytes

    def _fill(self, index: int, column: Floats) -> None:
        centre, scale = self.scaling.centre[index], self.scaling.scale[index]
        if centre != 0 or scale != 1:
            with np.errstate(over="ignore"):
                column = (column - centre) / scale
        whole = self.count // TILE
        self.tiles[:whole, index] = column[: whole * TILE].reshape(whole, TILE)
        self.tiles[whole:, index] = column[-1]
        self.tiles[whole:, index, : self.count % TILE] = column[whole * TILE :]
        self.low[index], self.high[index] = column.min(), column.max()

    def _check_range(self) -> None:
        cure = "Rescale the data, or set standardize to true."
        if max(-self.low.min(), self.high.max()) > LARGEST:
            raise BadInput(f"Squared distances overflow for values beyond ±{LARGEST:g}. {cure}")
        heaviest = self.weight_tiles.max(initial=0)
        if max(-self.low.min(), self.high.max()) * math.sqrt(heaviest) > LARGEST:
            raise BadInput(f"Squared distances overflow with weights of up to {heaviest:g}. {cure}")
        if 0 < (self.high - self.low).max() < SMALLEST_SPREAD:
            raise BadInput(f"Squared distances vanish for points within {SMALLEST_SPREAD:g}. {cure}")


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


def _fingerprints(tiles: Floats) -> NDArray[np.uint64]:
    """A 64-bit hash of each row, which is far quicker to sort than the row. Adding 0 turns -0 into 0."""
    bits = (tiles + 0.0).view(np.uint64)
    salts = np.arange(1, 1 + tiles.shape[1], dtype=np.uint64)[:, None] * _ODD
    for _ in range(3):
        bits ^= bits >> np.uint64(32)
        bits += salts
        bits *= _ODD
    return cast(NDArray[np.uint64], bits.sum(axis=1))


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
