"""Marking a student's answer, which may hold fractions and numbers rounded by hand."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field

from descent_lab.errors import BadInput, OutOfTurn
from descent_lab.exercises.question import AnswerField, Line, Part, Question, written
from descent_lab.model import Input

_DECIMAL = r"(?:\d+[.,]?\d*|[.,]\d+)"
_NUMBER = re.compile(
    rf"(?P<sign>[-+−–]?)\s*(?:(?:(?P<whole>\d+)\s+)?(?P<top>{_DECIMAL})\s*/\s*(?P<bottom>{_DECIMAL})"
    rf"|(?P<digits>{_DECIMAL})(?:e(?P<power>[-+]?\d{{1,3}}))?)",
    re.ASCII | re.IGNORECASE,
)
# However few digits an answer has, it must be within this share of the right value,
_ROUGHEST = 0.05
# or, for a value near zero, within this share of the largest one in its table.
_NEGLIGIBLE = 0.005

Number = Annotated[
    float | Annotated[str, Field(max_length=40)] | None,
    Field(description='A number, or text such as "5/3" or "1.70"; null for a blank.'),
]
Numbers = list[list[Number]] | list[Number]


class Answer(Input):
    """Give the fields that `GET /question` lists, or some of them."""

    labels: Annotated[list[int | None] | None, Field(description="A cluster for each row.")] = None
    responsibilities: Numbers | None = None
    centroids: Numbers | None = None
    weights: Numbers | None = None
    variances: Numbers | None = None
    position: list[Number] | None = None
    tolerance: Annotated[
        list[Annotated[float, Field(ge=0)]],
        Field(description="For centroids or a position placed by eye: how far off each coordinate may be."),
    ] = Field(default_factory=list)


class Mistake(BaseModel):
    field: AnswerField
    index: int = Field(description="The row or the cluster.")
    column: int | None
    message: str


class Marking(BaseModel):
    correct: bool
    mistakes: list[Mistake]


def mark(question: Question, answer: Answer) -> Marking:
    parts = {part.field: part for part in question.parts}
    given = {name: value for name, value in answer if name != "tolerance" and value is not None}
    wanted = " and ".join(f"`{name}`" for name in parts)
    if not given:
        raise BadInput(f"There is no answer to check; give {wanted}.")
    if unasked := given.keys() - parts.keys():
        raise OutOfTurn(f"The next half-step, {question.title}, takes {wanted} and not `{min(unasked)}`.")
    mistakes: list[Mistake] = []
    for name, part in parts.items():
        if name in given:
            rows = _rows(part, given[name])
            placed = answer.tolerance if name in ("centroids", "position") else []
            mistakes += _labels(part, rows) if name == "labels" else _numbers(part, rows, placed)
    return Marking(correct=not mistakes, mistakes=mistakes)


def _rows(part: Part, values: list[Any]) -> list[list[Any]]:
    """One list for each line of the part."""
    rows = [values] if part.field == "position" else [v if isinstance(v, list) else [v] for v in values]
    width, count = 1 if part.field == "labels" else len(part.columns), part.lines[-1].index + 1
    own = [rows[line.index] for line in part.lines] if len(rows) >= count else []
    surplus = any(cell is not None for row in rows[count:] for cell in row)
    if not own or surplus or any(len(row) != width for row in own):
        shape = f"{width}" if part.field == "position" else f"{count} × {width}" if width > 1 else f"{count}"
        raise BadInput(f"`{part.field}` needs {shape} entries for this run.")
    return own


def _mistake(part: Part, line: Line, column: int | None, message: str) -> Mistake:
    sentence = message if column is not None else message[0].upper() + message[1:]
    return Mistake(field=part.field, index=line.index, column=column, message=sentence)


def _labels(part: Part, rows: list[list[int | None]]) -> Iterator[Mistake]:
    for line, (label,), costs, shown in zip(part.lines, rows, part.expected, part.workings, strict=True):
        best = int(costs.argmin())
        if label is None:
            yield _mistake(part, line, None, f"{line.subject} has no cluster yet.")
        elif not 0 <= label < len(costs):
            raise BadInput(f"Labels count from 0 and must be below {len(costs)}, but one is {label}.")
        elif not math.isclose(costs[label], costs[best], rel_tol=1e-12):
            right, wrong = (f"{shown[j]} from {part.columns[j]}" for j in (best, label))
            message = f"{line.subject} is {right}, but {wrong} ({part.title.lower()})."
            yield _mistake(part, line, None, message)


@dataclass(frozen=True)
class _Written:
    value: float
    # What its last digit counts; 0 for a fraction.
    unit: float


def _read(number: float | str) -> _Written | None:
    if not (found := _NUMBER.fullmatch(str(number).strip())):
        return None
    parts = {name: (text or "0").replace(",", ".") for name, text in found.groupdict().items()}
    sign = 1 if parts["sign"] in ("0", "+") else -1
    if found["top"]:
        top, bottom = float(parts["top"]), float(parts["bottom"])
        return _Written(sign * (float(parts["whole"]) + top / bottom), 0) if bottom else None
    # A whole number counts as rounded to one decimal, since JSON cannot tell 2 from 2.0.
    decimals = max(1, len(parts["digits"].partition(".")[2]))
    value, unit = float(f"{parts['digits']}e{parts['power']}"), float(f"1e{int(parts['power']) - decimals}")
    return _Written(sign * value, unit) if math.isfinite(value) else None


def _is_rounding(given: _Written, true: float) -> bool:
    """Rounded to its last digit, or cut off there."""
    error = abs(given.value - true) * (1 - 1e-9)
    return error <= given.unit / 2 or (abs(given.value) < abs(true) and error < given.unit * (1 - 1e-6))


def _numbers(part: Part, rows: list[list[float | str | None]], placed: Sequence[float]) -> Iterator[Mistake]:
    largest = float(np.abs([part.expected, part.expected if part.before is None else part.before]).max())
    for at, (line, row) in enumerate(zip(part.lines, rows, strict=True)):
        true = part.expected[at]
        before = true if part.before is None else part.before[at]
        for column, number in enumerate(row):
            allowed = max([1e-9 * largest, *part.slack[column : column + 1], *placed[column : column + 1]])
            roughest = max(_ROUGHEST * abs(true[column]), _NEGLIGIBLE * largest)
            if (move := math.dist(true, before)) > 1e-9 * largest:
                roughest = min(roughest, move / 2)
            if fault := _fault(number, true[column], before[column], allowed, roughest):
                if number is not None and number != "":
                    working = part.workings[at][column]
                    why = ": ".join(filter(None, [part.rule, working])) if working else written(true[column])
                    fault += f" It is {why}."
                yield _mistake(part, line, column, f"{part.columns[column]} of {line.subject} {fault}")


def _fault(number: float | str | None, true: float, before: float, allowed: float, roughest: float) -> str:
    if number is None or number == "":
        return "is blank."
    if (given := _read(number)) is None:
        return "is not a number such as 1.5 or 3/2."
    error = abs(given.value - true)
    if error <= allowed or (_is_rounding(given, true) and error <= roughest):
        return ""
    if _is_rounding(given, true):
        return "needs more digits."
    if math.isclose(given.value, 2 * before - true, rel_tol=1e-3):
        return f"is not {written(given.value)}, which is a step the wrong way."
    return f"is not {written(given.value)}."
