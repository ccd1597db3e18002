"""The table as one rectangle of CSV, in full precision. Importing this loads polars."""

import math

import polars as pl

from descent_lab.data.cells import frame_of
from descent_lab.data.writing import Sheet, unused_names, write
from descent_lab.exports.worked.table import CLUSTER, ROW, Cell, Column, Line, Worked, columns_of

_STEP, _ITERATION, _PHASE = (Column(name, name) for name in ("step", "iteration", "phase"))


def as_csv(worked: Worked) -> bytes:
    objective = Column(worked.method.objective_symbol, "J")
    lines: list[Line] = []
    gap = worked.left_out
    for stage in worked.stages:
        if gap and stage.step >= gap.stop:
            lines.append({_PHASE: f"steps {gap.start} to {gap[-1]} are left out"})
            gap = range(0)
        place: Line = {
            _STEP: stage.step,
            _ITERATION: stage.iteration,
            _PHASE: stage.phase,
            objective: stage.J,
        }
        lines += [place | line for line in stage.lines]
    leading = (_STEP, _ITERATION, _PHASE, objective, ROW, CLUSTER)
    found = columns_of(lines)
    columns = [each for each in leading if each in found] + [each for each in found if each not in leading]
    cells = [pl.Series([_text(line.get(column)) for line in lines], dtype=pl.String) for column in columns]
    return b"".join(write(Sheet(_headings(columns), [frame_of(cells)])))


def _headings(columns: list[Column]) -> list[str]:
    users = [column.name for column in columns if column.tex is None]
    ours = iter(unused_names([column.name for column in columns if column.tex is not None], users))
    return [column.name if column.tex is None else next(ours) for column in columns]


def _text(cell: Cell) -> str | None:
    if isinstance(cell, float):
        return str(cell).removesuffix(".0") if math.isfinite(cell) else None
    return None if cell is None else str(cell)
