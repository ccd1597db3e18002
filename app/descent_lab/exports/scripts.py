"""A run written out as a script that makes it again."""

import json
import pprint
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import numpy as np

from descent_lab.limits import MAX_ITERATIONS
from descent_lab.runs.codec import decode_edit
from descent_lab.runs.service import RunService
from descent_lab.runs.snapshot import RunSnapshot
from descent_lab.solvers.protocol import Phase

_MOST_INLINE_CELLS = 4_000
# One argument of a command may be no longer than 128 kB.
_LONGEST_ARGUMENT = 100_000
_HALF_STEPS = {Phase.ASSIGN, Phase.APPROXIMATE, Phase.UPDATE}

Body = dict[str, Any]


@dataclass(frozen=True)
class Call:
    path: str
    body: Body = field(default_factory=dict)
    times: int = 1


@dataclass(frozen=True)
class Script:
    """With a `dataset` to create first, the run's `settings` lack its id."""

    dataset: Body | None
    settings: Body
    calls: list[Call]


def script_of(service: RunService, snapshot: RunSnapshot) -> Script:
    """From the last init, since nothing before it matters but the edits of a table too large to write out."""
    run, last = snapshot.run.id, snapshot.step.number
    # A share's history may begin in mid-run.
    phases = [Phase.NEW if service.snapshot(run, 0).step.state.params is None else Phase.INIT]
    phases += [Phase(entry["phase"]) for entry in service.entries(run, last)]
    first = next(
        (number for number in range(last, -1, -1) if _begins(service, run, number, phases[number])), None
    )
    start, first = (snapshot, last + 1) if first is None else (service.snapshot(run, first), first)
    new = service.snapshot(run, 0)
    example = new.step.request if phases[0] is Phase.NEW else None
    edited = start.step.setup.edits
    dataset = _inline(start) if start.has_rows and (edited or not example) else None
    if dataset is None and edited:
        start, first = new, int(phases[0] is Phase.NEW)
    setup = start.step.setup
    settings = {"method": setup.method.name, **setup.settings.model_dump(exclude_none=True)}
    if start.has_rows and dataset is None:
        settings = (example or {"dataset": snapshot.run.dataset}) | settings
    calls, names = list(_calls(service, run, phases, first, whole=start is new)), snapshot.step.setup.names
    return Script(dataset, settings, calls + [Call("names", {"names": list(names)})] * bool(names))


def _begins(service: RunService, run: str, number: int, phase: Phase) -> bool:
    """Whether the steps before this one have no bearing on it."""
    if phase is Phase.SETTINGS:
        return service.snapshot(run, number).step.from_step is not None
    return phase is Phase.INIT


def _inline(snapshot: RunSnapshot) -> Body | None:
    """A small table of nothing but numbers is written out, so that the script runs on any server."""
    table = snapshot.table
    if table.rows * len(table.columns) > _MOST_INLINE_CELLS or not all(c.default for c in table.columns):
        return None
    points = np.array([table.numbers(name) for name in table.names]).T
    if np.isnan(points).any():
        return None
    return {"points": points.tolist()} | ({"columns": table.names} if table.names else {})


def _calls(service: RunService, run: str, phases: list[Phase], first: int, whole: bool) -> Iterator[Call]:
    """For the steps from `first` on, which is step 1 of the new run."""
    escaped = False
    for halves, group in groupby(range(first, len(phases)), lambda number: phases[number] in _HALF_STEPS):
        numbers = list(group)
        if not halves:
            for number in numbers:
                yield from _call(service.snapshot(run, number), first - 1 if whole else None)
                following = phases[number + 1] if number + 1 < len(phases) else None
                escaped = phases[number] is Phase.ESCAPE
                if escaped and following not in _HALF_STEPS:
                    yield Call("rewind", {"step": number - first + 1})
            continue
        stopped = service.snapshot(run, numbers[-1]).step.next is None
        if escaped:
            # An escape settles the run by itself.
            yield from [] if stopped else [Call("rewind", {"step": numbers[-1] - first + 1})]
        elif not stopped:
            yield Call("step", times=len(numbers))
        elif (iterations := len(numbers) // 2 + 1) < 1_000:
            yield Call("converge")
        else:
            yield Call("converge", {"max_iterations": MAX_ITERATIONS}, iterations // MAX_ITERATIONS + 1)


def _call(snapshot: RunSnapshot, offset: int | None) -> Iterator[Call]:
    """`offset` turns the new run's step numbers into this run's, if the script makes all its steps."""
    step = snapshot.step
    if step.from_step is not None and offset is not None:
        yield Call("settings", {"from_step": step.from_step - offset})
        return
    wanted = step.setup.method.start_type.model_fields
    # A share may begin with no request, and a search may start from parameters that no request can give.
    unspoken = step.state.phase is Phase.INIT and not wanted.keys() >= set(step.request or ())
    if step.number == 0 or unspoken or step.from_step is not None:
        if step.state.params is not None:
            state = snapshot.report()
            yield Call("init", {name: np.asarray(state[name]).tolist() for name in wanted if name in state})
            yield from [Call("step")] if step.state.phase is step.setup.method.surrogate_phase else []
    elif step.state.phase is Phase.POINTS and step.setup.edits:
        edit, _ = decode_edit(step.setup.edits, snapshot.source.fetch)
        body = {"remove": edit.remove.tolist(), "add": edit.add.tolist()}
        yield Call("points", {name: value for name, value in body.items() if value})
    else:
        yield Call(step.state.phase.value, step.request or {})


def as_curl(script: Script, api: str) -> str:
    """For a POSIX shell. It prints the State that it ends at."""

    def post(path: str, body: Body, dataset: bool = False) -> str:
        text = json.dumps(body, separators=(",", ":"))
        data = f"""'{{"dataset":"'"$DATASET"'",'{shlex.quote(text[1:])}""" if dataset else shlex.quote(text)
        curl = f'curl -sS --fail-with-body "$API/{path}"'
        if len(data) > _LONGEST_ARGUMENT:
            return f"printf %s {data} | {curl} -d @-"
        return f"{curl} -d {data}" if body else f"{curl} -X POST"

    its_id = """cut -d'"' -f4"""
    lines = [f"API={shlex.quote(api)}"]
    if script.dataset:
        lines.append(f"DATASET=$({post('datasets', script.dataset)} | {its_id})")
    lines.append(f"RUN=$({post('runs', script.settings, bool(script.dataset))} | {its_id})")
    for call in script.calls:
        line = f"{post(f'runs/$RUN/{call.path}', call.body)} -o /dev/null"
        lines.append(line if call.times == 1 else f"for _ in $(seq {call.times}); do {line}; done")
    return "\n".join([*lines, 'curl -sS --fail-with-body "$API/runs/$RUN"', ""])


_PYTHON_START = """\
import json
from urllib.request import Request, urlopen

API = {api!r}


def post(path, **body):
    request = Request(f"{{API}}/{{path}}", json.dumps(body).encode(), {{"Content-Type": "application/json"}})
    with urlopen(request) as answer:
        return json.load(answer)

"""


def as_python(script: Script, api: str) -> str:
    """It needs only the standard library, and prints the State that it ends at."""

    def post(path: str, body: Body, *more: str) -> str:
        # A saved run may come from anyone, so a field's name is code only if it is surely a name.
        given = [
            f"{name}={_literal(value)}" if _is_name(name) else f"**{_literal({name: value})}"
            for name, value in body.items()
        ]
        arguments = [path, *more, *given]
        if len(line := ", ".join(arguments)) < 80:
            return f"post({line})"
        return "post(\n    " + ",\n".join(arguments).replace("\n", "\n    ") + ",\n)"

    lines = [_PYTHON_START.format(api=api)]
    if script.dataset:
        lines.append("dataset = " + post('"datasets"', script.dataset))
    dataset = ['dataset=dataset["id"]'] if script.dataset else []
    lines += ["state = " + post('"runs"', script.settings, *dataset), 'run = "runs/" + state["id"]']
    for call in script.calls:
        line = "state = " + post(f'f"{{run}}/{call.path}"', call.body)
        lines.append(line if call.times == 1 else f"for _ in range({call.times}):\n    {line}")
    return "\n".join([*lines, "print(json.dumps(state))", ""])


def _is_name(name: str) -> bool:
    return name.isascii() and name.isidentifier()


def _literal(value: object) -> str:
    return pprint.pformat(value, compact=True, width=100, sort_dicts=False)
