"""The map between the data's own units and the units that are clustered."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from descent_lab.errors import BadInput
from descent_lab.model import Floats

# Squares of numbers in this range, and sums of a hundred million of them, stay normal floats.
LARGEST = 1e140
SMALLEST_SPREAD = 1e-140


@dataclass(frozen=True, slots=True)
class Scaling:
    """clustered = (own - centre) / scale, column by column. Unstandardised data keeps its exact bits.

    A column with a positive `shift` is first `logged`, and its centre and scale are those of the logs.
    `Points` takes such a column already logged.
    """

    centre: Floats
    scale: Floats
    shift: Floats | None = None

    @classmethod
    def identity(cls, dims: int) -> "Scaling":
        return cls(np.zeros(dims), np.ones(dims))

    @classmethod
    def standardizing(cls, columns: Sequence[Floats], weights: Floats | None = None) -> "Scaling":
        moments = np.array([_mean_and_deviation(column, weights) for column in columns]).reshape(-1, 2)
        return cls(moments[:, 0].copy(), moments[:, 1].copy())

    def to_own(self, rows: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            return self._by_column(unlogged, rows * self.scale + self.centre)

    def to_clustered(self, rows: Sequence[Sequence[float]] | Sequence[float] | Floats, what: str) -> Floats:
        """Check and convert rows that a user gave; `what` names them in a refusal."""
        dims = len(self.scale)
        try:
            given = np.array(rows, dtype=np.float64, order="C")
        except ValueError:
            raise BadInput(f"The {what} differ in length; give {dims} numbers for each.") from None
        if given.ndim == 1 or not len(given):
            given = given.reshape(-1, 1 if given.size else dims)
        if given.shape[1] != dims:
            raise BadInput(
                f"The {what} have {given.shape[1]} coordinates each, but the run clusters {dims} columns; "
                f"give a list of {dims} numbers for each."
            )
        with np.errstate(over="ignore"):
            clustered = (self._by_column(logged, given) - self.centre) / self.scale
        if not (np.abs(clustered) <= LARGEST).all():
            raise BadInput(f"The {what} lie too far out to square; keep them within ±{LARGEST:g}.")
        return clustered

    def _by_column(self, curve: Callable[[Floats, float], Floats], rows: Floats) -> Floats:
        if self.shift is not None:
            for index in np.flatnonzero(self.shift):
                rows[..., index] = curve(rows[..., index], self.shift[index])
        return rows


def logged(values: Floats, shift: float) -> Floats:
    """log₁₀(x + shift), mirrored about x = 0 so that a refund among the amounts has a place too."""
    middle = np.log10(shift)
    curved: Floats = middle + np.sign(values) * (np.log10(np.abs(values) + shift) - middle)
    return curved


def unlogged(values: Floats, shift: float) -> Floats:
    above = values - np.log10(shift)
    own: Floats = np.sign(above) * shift * np.expm1(np.abs(above) * np.log(10))
    return own


def _mean_and_deviation(column: Floats, weights: Floats | None) -> tuple[float, float]:
    """A constant column has scale 1."""
    if weights is not None:
        column, weights = column[weights > 0], weights[weights > 0]
    if column.size == 0 or (low := column.min()) == (high := column.max()):
        return (float(column[0]) if column.size else 0.0), 1.0
    # A power of two rescales exactly, and keeps squares of 1e300 and 1e-300 in range.
    exponent = int(np.frexp(max(abs(low), abs(high)))[1])
    shrunk = np.ldexp(column, -exponent)
    first = shrunk[0]
    shrunk -= first
    mean = np.average(shrunk, weights=weights)
    deviation = float(np.ldexp(np.sqrt(np.average(np.square(shrunk - mean), weights=weights)), exponent))
    return float(np.ldexp(first + mean, exponent)), deviation or 1.0
