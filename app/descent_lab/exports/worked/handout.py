"""The table as a LaTeX document."""

from collections.abc import Iterator
from itertools import groupby

from descent_lab.exports.worked import tex
from descent_lab.exports.worked.table import Column, Line, Stage, Worked, columns_of
from descent_lab.solvers.protocol import Phase
from descent_lab.wording import counted

_ITERATION = Column("iteration", "Iteration")
_ACTION = Column("phase", "Step")


def as_latex(worked: Worked) -> str:
    state = worked.state
    title = tex.text(state["name"]) if state["name"] else worked.method.title or tex.text(worked.method.name)
    about = _about_clustering(worked) if worked.clusters else worked.legend
    steps = _point_by_point(worked) if worked.by_point else _in_one_table(worked)
    return tex.document("\n\n".join([rf"\section*{{{title}}}", *about, *steps, _outcome(worked)]))


def _headings(worked: Worked, lines: list[Line]) -> dict[Column, str]:
    names = _short_names(worked)
    return {column: column.tex or names[column.name] for column in columns_of(lines)}


def _short_names(worked: Worked) -> dict[str, str]:
    """A long name gives way to a symbol."""
    return {
        name: tex.text(name) if tex.fits_a_heading(name) else f"$x_{{{index}}}$"
        for index, name in enumerate(worked.state["columns"], 1)
    }


def _about_clustering(worked: Worked) -> Iterator[str]:
    state = worked.state
    counts = f"There are $m = {state['clustered_rows']}$ points and $k = {state['settings']['k']}$ clusters."
    yield " ".join([counts, *worked.legend])
    keys = (column.key for stage in worked.stages for column in columns_of(stage.lines))
    yield from filter(None, dict.fromkeys(keys))
    if state["scale"] is not None:
        scales = f" (${', '.join(map(tex.number, state['scale']))}$)" if worked.by_point else ""
        yield (
            "Coordinates are in the data's own units. For distances and $J$, each column is divided by "
            f"its standard deviation{scales}."
        )
    for name, heading in _short_names(worked).items():
        if not tex.fits_a_heading(name):
            yield f"{heading} is ``{tex.text(name)}''."


def _halves(worked: Worked) -> list[list[Stage]]:
    """The stages before the steps that are left out and after them."""
    gap = worked.left_out
    return [
        list(part) for _, part in groupby(worked.stages, lambda stage: bool(gap) and stage.step >= gap.stop)
    ]


def _omission(worked: Worked) -> str:
    return rf"\emph{{The {len(worked.left_out):,} steps in between are left out.}}"


def _action(worked: Worked, stage: Stage) -> str:
    title = worked.method.step_titles.get(stage.phase, stage.phase)
    return title if stage.phase in (Phase.ASSIGN, Phase.UPDATE, Phase.ESCAPE) else "start"


def _round(stage: Stage) -> int:
    """An assign opens the iteration that the next update completes."""
    return stage.iteration + (stage.phase is Phase.ASSIGN)


def _point_by_point(worked: Worked) -> Iterator[str]:
    for index, stages in enumerate(_halves(worked)):
        if index:
            yield _omission(worked)
        for number, together in groupby(stages, _round):
            yield rf"\subsection*{{{f'Iteration {number}' if number else 'Start'}}}"
            yield tex.side_by_side([table for stage in together for table in _stage_tables(worked, stage)])


def _stage_tables(worked: Worked, stage: Stage) -> list[str]:
    objective = "" if stage.J is None else rf"\quad $J = {tex.number(stage.J, 6)}$"
    action = _action(worked, stage)
    title = rf"\textbf{{{'Centroids' if action == 'start' else action.capitalize()}}}{objective}"
    return [
        tex.titled(title, table) for table in tex.tables([stage.lines], _headings(worked, stage.lines), 1)
    ]


def _in_one_table(worked: Worked) -> Iterator[str]:
    for index, stages in enumerate(_halves(worked)):
        if index:
            yield _omission(worked)
        if worked.clusters:
            groups = [
                [line for each in part for line in _lines(worked, each)]
                for _, part in groupby(stages, _round)
            ]
        else:
            objective = Column(symbol := worked.method.objective_symbol, f"${symbol}$")
            groups = [[{_ITERATION: each.iteration, objective: each.J, **each.lines[0]} for each in stages]]
        lines = [line for group in groups for line in group]
        yield from tex.tables(groups, _headings(worked, lines), keys=4 if worked.clusters else 1)


def _lines(worked: Worked, stage: Stage) -> list[Line]:
    place: Line = {_ITERATION: _round(stage), _ACTION: _action(worked, stage), Column("J", "$J$"): stage.J}
    return [place | stage.lines[0], *stage.lines[1:]]


def _outcome(worked: Worked) -> str:
    status, count = worked.state["status"], worked.state["iteration"]
    after = f"After {counted(count, 'iteration')}"
    if status in ("converged", "diverged"):
        return f"{after} the run has {status}."
    if status == "running":
        return f"{after} the run has not yet stopped."
    return " ".join(
        [f"{after} the run has stopped.", *(tex.text(note.message) for note in worked.state["notes"])]
    )
