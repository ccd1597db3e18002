"""A half-step as a question: tables to fill in, with each cell's right value and its working."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from descent_lab.model import Floats

AnswerField = Literal["labels", "responsibilities", "centroids", "weights", "variances", "position"]


@dataclass(frozen=True)
class Line:
    """One point, cluster or position. `index` is its place in the answer."""

    index: int
    subject: str
    given: str = ""


@dataclass(frozen=True)
class Part:
    """The table for one field of the answer. For `labels`, a line takes the column of least `expected`."""

    field: AnswerField
    title: str
    lines: Sequence[Line]
    columns: Sequence[str]
    expected: Floats
    workings: Sequence[Sequence[str]]
    # What each working is, such as "the mean of its points".
    rule: str = ""
    # Where the values stood. An answer that is rounded so far that it has not moved from there is no answer.
    before: Floats | None = None
    # For each column, the error that rounding the step's inputs by hand may cause.
    slack: Sequence[float] = ()


@dataclass(frozen=True)
class Question:
    title: str
    prompt: str
    parts: Sequence[Part]


def written(value: float, digits: int = 4) -> str:
    """As on a blackboard. A short decimal, such as 183.25, is given whole."""
    exact = f"{value + 0.0:.7g}"
    short = len(exact.strip("-0.").replace(".", "")) <= 6 and abs(float(exact) - value) <= 1e-12 * abs(value)
    whole_digits = len(f"{abs(value):.0f}") if abs(value) < 1e9 else 0
    return (exact if short else f"{value:.{max(digits, whole_digits)}g}").replace("-", "−")


def point_line(index: int, name: str, coordinates: Sequence[float] | Floats) -> Line:
    return Line(index, f"point {name}", ("at " if len(coordinates) == 1 else "") + point(coordinates))


def operand(value: float, digits: int = 4) -> str:
    return f"({written(value, digits)})" if value < 0 else written(value, digits)


def point(values: Iterable[float]) -> str:
    texts = list(map(written, values))
    return texts[0] if len(texts) == 1 else f"({', '.join(texts)})"
