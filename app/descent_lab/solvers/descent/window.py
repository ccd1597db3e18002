"""The part of the line or the plane that a picture shows."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from descent_lab.errors import BadInput
from descent_lab.model import Floats, Input, shown_as

_FURTHEST = 1e300
_NEAR_ORIGIN = 5

Coordinates = Annotated[Floats, shown_as(list[float])]
Range = Annotated[
    list[Annotated[float, Field(ge=-_FURTHEST, le=_FURTHEST)]], Field(min_length=2, max_length=2)
]


class Window(Input):
    x: Annotated[Range, Field(description="[low, high].")]
    y: Annotated[Range | None, Field(description="Needed for a function of two variables.")] = None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if any(low >= high for low, high in (self.x, self.y or self.x)):
            raise ValueError("Give each range as [low, high], with low under high")
        return self

    @classmethod
    def around(cls, points: Floats, centred: bool) -> "Window":
        """Holds the points, with a margin. If `centred`, points near the origin get a window around it."""
        if centred and 0.01 < (reach := np.abs(points).max()) <= _NEAR_ORIGIN:
            points = np.outer([-1, 1], np.full(points.shape[1], 0.7 * max(reach, 1.0)))
        points = points.clip(-_FURTHEST / 4, _FURTHEST / 4)
        low, high = points.min(axis=0), points.max(axis=0)
        margin = max(0.5 * (high - low).max() or 2.0, 1e-12 * np.abs(points).max())
        return cls(**dict(zip("xy", np.column_stack([low - margin, high + margin]).tolist(), strict=False)))

    def widened(self, dims: int) -> "Window":
        """A curve gets room to pan. A plane's scales are equal, so it must fill a plot of any usual shape."""
        ranges = np.array([self.x, self.y][:dims])
        reach = np.ptp(ranges, axis=1).max() * (1.5 if dims == 1 else 1.1)
        ends = ranges.mean(axis=1, keepdims=True) + np.array([-reach, reach])
        return Window(**dict(zip("xy", ends.clip(-_FURTHEST, _FURTHEST).tolist(), strict=False)))

    def axes(self, dims: int, resolution: int) -> tuple[Floats, Floats]:
        """Evenly spaced coordinates from edge to edge. A function of one variable has the one row y = 0."""
        xs = np.linspace(self.x[0], self.x[1], resolution)
        if dims == 1:
            return xs, np.zeros(1)
        if self.y is None:
            raise BadInput("The function has two variables, so give the window a range for `y` too.")
        return xs, np.linspace(self.y[0], self.y[1], resolution)
