"""How a table's columns become the numbers that are clustered. As a setting, it is stored with a run."""

from itertools import accumulate
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from descent_lab.limits import MAX_COLUMNS, MAX_ROWS
from descent_lab.model import Floats, Input

MAX_LEVELS = 30

Use = Literal["number", "log", "category", "describe", "ignore"]


class ColumnRecipe(Input):
    """`shift`, `fill` and `levels` are learned from the table where they apply and are null."""

    name: str
    use: Annotated[
        Use,
        Field(description="The first three are clustered; `describe` only appears in the profiles."),
    ]
    gaps: Annotated[
        Literal["fill", "leave-out"],
        Field(
            description="A row with a gap here is filled, or is left out of the fit and labelled afterwards."
        ),
    ] = "fill"
    reason: Annotated[str, Field(max_length=500)] = ""
    shift: Annotated[
        Annotated[float, Field(gt=0)] | None, Field(description="For `log`: log₁₀(x + shift) is clustered.")
    ] = None
    fill: Annotated[float | None, Field(description="Stands in for a missing number: the median.")] = None
    levels: Annotated[
        Annotated[list[str], Field(max_length=MAX_LEVELS)] | None,
        Field(description="For `category`: its commonest values. Any other value counts as none of them."),
    ] = None

    @property
    def clustered(self) -> bool:
        return self.use in ("number", "log", "category")

    @property
    def features(self) -> list[str]:
        """The names of the columns that it gives the solver."""
        if self.use == "category":
            return [f"{self.name} = {level}" for level in self.levels or ()]
        return [self.name] if self.clustered else []


class Recipe(Input):
    columns: Annotated[list[ColumnRecipe], Field(max_length=MAX_COLUMNS, default_factory=list)]
    left_out: Annotated[
        Annotated[list[Annotated[int, Field(ge=0, le=MAX_ROWS)]], Field(fail_fast=True)] | None,
        Field(
            description="Rows, counted from 0, that do not shape the clusters but are labelled afterwards. "
            "If null, `segment` picks the extreme outliers."
        ),
    ] = None
    unit_length: Annotated[
        bool, Field(description="Scale each row's numbers to length 1, as suits embeddings.")
    ] = False

    @property
    def clustered(self) -> list[ColumnRecipe]:
        return [column for column in self.columns if column.clustered]

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(name for column in self.columns for name in column.features)

    @property
    def spans(self) -> list[tuple[ColumnRecipe, slice]]:
        """Each clustered column, and where its features are."""
        ends = accumulate(len(column.features) for column in self.clustered)
        return [(c, slice(end - len(c.features), end)) for c, end in zip(self.clustered, ends, strict=True)]

    @property
    def shifts(self) -> Floats | None:
        """For each feature: its shift, or 0 if it is not logged. None if none is."""
        shifts = np.array([column.shift or 0.0 for column in self.columns for _ in column.features])
        return shifts if shifts.any() else None
