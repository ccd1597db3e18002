"""The plane that a plot shows: two columns, or the first two principal components."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from descent_lab.errors import BadInput
from descent_lab.model import Floats, Matrix, Vector


@dataclass(frozen=True, slots=True)
class Axis:
    label: str
    # The share of the variance along it, for a principal component.
    explained: float | None = None


@dataclass(frozen=True, slots=True)
class Projection:
    """plot = basis · (point − origin), in the data's own units.

    A column with a positive `shift` enters as log₁₀(x + shift), mirrored about x = 0.
    """

    axes: tuple[Axis, ...]
    origin: Vector
    basis: Matrix
    shift: Vector | None = None


def onto_columns(
    columns: Sequence[str], x: str | None, y: str | None, shift: Floats | None = None
) -> Projection:
    for name in (x, y):
        if name is not None and name not in columns:
            raise BadInput(f"The run does not cluster a column {name[:80]!r}; plot one that it does.")
    others = (name for name in columns if name not in (x, y))
    chosen = [
        name for given in (x, y) if (name := next(others, None) if given is None else given) is not None
    ]
    basis = np.array([[float(column == name) for column in columns] for name in chosen])
    shifts = {} if shift is None else dict(zip(columns, shift, strict=True))
    axes = tuple(Axis(f"log₁₀({name} + {shifts[name]:g})" if shifts.get(name) else name) for name in chosen)
    return Projection(axes, np.zeros(len(columns)), basis.reshape(len(chosen), len(columns)), shift)


def principal(mean: Floats, batches: Iterator[Floats]) -> Projection:
    """`batches` are d-by-n arrays that together hold the points."""
    scatter = np.zeros((len(mean), len(mean)))
    for batch in batches:
        centred = batch - mean[:, None]
        scatter += centred @ centred.T
    spreads, directions = np.linalg.eigh(scatter)
    shares = np.maximum(spreads[::-1], 0) / (scatter.trace() or 1)
    basis = directions.T[::-1][:2]
    # An eigenvector's sign is arbitrary; fixing it keeps the picture from flipping.
    signs = np.sign(basis[np.arange(len(basis)), np.abs(basis).argmax(axis=1)])
    axes = tuple(Axis(f"PC{index + 1}", float(shares[index])) for index in range(len(basis)))
    return Projection(axes, mean, basis * signs[:, None])
