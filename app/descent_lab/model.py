"""The types that all layers share."""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
import orjson
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, GetPydanticSchema

from descent_lab.limits import MAX_SEED

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Labels = NDArray[np.int16]


def shown_as(json_type: Any) -> GetPydanticSchema:
    """For an array in an answer: the lists that stand for it in JSON and in the OpenAPI schema."""
    return GetPydanticSchema(lambda _, schema_of: schema_of(json_type))


# A number that is not finite is sent as null.
Vector = Annotated[Floats, shown_as(list[float | None])]
Matrix = Annotated[Floats, shown_as(list[list[float | None]])]
Integers = Annotated[NDArray[np.integer], shown_as(list[int])]

Seed = Annotated[int, Field(ge=0, le=MAX_SEED, description="The same seed gives the same answer.")]
# Stopping at the first fault keeps the refusal of a million bad rows quick.
_Numbers = Annotated[list[float], Field(fail_fast=True)]
Rows = Annotated[
    Annotated[list[_Numbers], Field(fail_fast=True)] | _Numbers,
    Field(union_mode="left_to_right", description="One list for each row; a flat list is one column."),
]

# Long work calls this often, with the share done (if known) and a few words. It may raise Cancelled.
Progress = Callable[[float | None, str], None]


def no_progress(done: float | None, doing: str) -> None:
    """The callback for work that nobody watches."""


def part_of(progress: Progress, first: float, last: float, doing: str = "") -> Progress:
    """Reports for the stretch of a job from one share of it to another. They never go back."""
    reached = 0.0

    def report(done: float | None, own_words: str) -> None:
        nonlocal reached
        reached = max(reached, done or 0)
        progress(first + (last - first) * reached, doing or own_words)

    return report


class Input(BaseModel):
    """What a user sends. Unknown fields, NaN, infinities and `true` for a number are refused."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False, frozen=True)


def to_json(content: object) -> bytes:
    """Strict JSON: a number that is not finite becomes null."""
    return orjson.dumps(content, default=_plain, option=orjson.OPT_SERIALIZE_NUMPY)


def _plain(value: BaseModel | NDArray[Any]) -> object:
    return value.model_dump() if isinstance(value, BaseModel) else value.tolist()
