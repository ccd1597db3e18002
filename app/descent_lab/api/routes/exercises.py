"""Steps that a student takes, and seeded exercises."""

from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import Query, Response
from pydantic import BaseModel, Field

from descent_lab.api.routing import AtStep, Json, RunId, api_router, example
from descent_lab.api.scheduler import MEDIUM, TheScheduler
from descent_lab.data.naming import name_column, row_names
from descent_lab.errors import TooLarge
from descent_lab.exercises import generators
from descent_lab.exercises.marking import Answer, Marking, mark
from descent_lab.exercises.question import AnswerField, Line, Part, Question, written
from descent_lab.exercises.turns import question_at
from descent_lab.limits import BY_HAND_ROWS
from descent_lab.runs.snapshot import RunSnapshot

router = api_router("", "Exercises")

_MOST_EXERCISES = 200


class AnswerTable(BaseModel):
    field: AnswerField = Field(description="The field of `check` that takes it.")
    title: str
    lines: Sequence[Line]
    columns: Sequence[str] = Field(description="For `labels` the choices; else one for each number.")


class OpenQuestion(BaseModel):
    title: str
    prompt: str
    parts: list[AnswerTable]


class SolvedTable(AnswerTable):
    rule: str = Field(description="What each value is, in words.")
    cells: list[list[str]] = Field(description="Each value, after its working.")
    labels: list[int] | None


class SolvedQuestion(BaseModel):
    title: str
    parts: list[SolvedTable]


class Exercise(BaseModel):
    seed: int
    title: str
    statement: str
    run: dict[str, Any] = Field(description="The body of `POST /api/runs`.")
    init: dict[str, Any] = Field(description="The body of `init`.")
    solution: list[SolvedQuestion]


class Exercises(BaseModel):
    exercises: list[Exercise]


class RowNames(BaseModel):
    column: str | None = Field(description="The column that names the rows; null where they are numbered.")
    names: list[str]


@router.get("/runs/{id}/question", response_model=OpenQuestion)
async def question(run: RunId, scheduler: TheScheduler, step: AtStep = None) -> Response:
    """What a student must work out to take the next half-step: the tables that `check` takes."""

    def read(snapshot: RunSnapshot) -> Response:
        return Json(OpenQuestion.model_validate(question_at(snapshot), from_attributes=True))

    return await scheduler.read(run, step, read)


@router.post("/runs/{id}/check", response_model=Marking)
async def check(
    run: RunId,
    body: Annotated[Answer, example({"centroids": [["5/3", 2], [4.33, 1], [0, 0]]})],
    scheduler: TheScheduler,
    step: AtStep = None,
) -> Response:
    """Mark a student's answer to the next half-step, and say what is wrong and why. It changes nothing.

    A number is right if it is the true one rounded or cut off at its last digit, and within 5% of it.
    At a tie, each of the nearest centroids is right.
    """
    return await scheduler.read(run, step, lambda snapshot: Json(mark(question_at(snapshot), body)))


@router.get("/runs/{id}/row-names", response_model=RowNames)
async def name_rows(run: RunId, scheduler: TheScheduler, step: AtStep = None) -> Response:
    """What a small run's rows are called: by its first column of distinct, short text, or else by number."""

    def read(snapshot: RunSnapshot) -> Response:
        if (table := snapshot.table).rows > BY_HAND_ROWS:
            raise TooLarge(f"Rows are named only in a table of at most {BY_HAND_ROWS}.")
        return Json(RowNames(column=name_column(table), names=row_names(table)))

    return await scheduler.read(run, step, read)


@router.get("/exercises", response_model=Exercises)
async def exercises(
    scheduler: TheScheduler,
    kind: generators.Kind = "kmeans",
    seed: Annotated[int, Query(ge=0, le=10**9, description="Of the first; the others count on.")] = 1,
    count: Annotated[int, Query(ge=1, le=_MOST_EXERCISES)] = 1,
) -> Response:
    """Exercises in small whole numbers, with no ties or empty clusters, and their worked answers."""

    def draw(seed: int) -> Exercise:
        drawn = generators.exercise(kind, seed)
        return Exercise(seed=seed, solution=list(map(_solved, drawn.questions)), **vars(drawn))

    return await scheduler.run(
        lambda: Json(Exercises(exercises=list(map(draw, range(seed, seed + count))))), MEDIUM, long=count > 1
    )


def _solved(asked: Question) -> SolvedQuestion:
    def table(part: Part) -> SolvedTable:
        if part.field == "labels":
            return SolvedTable(
                cells=part.workings, labels=part.expected.argmin(axis=1).tolist(), **vars(part)
            )
        cells = [
            [f"{working} = {written(value)}" for working, value in zip(*line, strict=True)]
            for line in zip(part.workings, part.expected, strict=True)
        ]
        return SolvedTable(cells=cells, labels=None, **vars(part))

    return SolvedQuestion(title=asked.title, parts=list(map(table, asked.parts)))
