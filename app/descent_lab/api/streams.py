"""Answers in pieces: tables, and long work that shows its progress and stops when the client goes away."""

import asyncio
import codecs
from collections.abc import AsyncIterator, Callable, Hashable, Iterator
from itertools import chain

from fastapi import Request, Response
from fastapi.responses import StreamingResponse
from fastapi.sse import EventSourceResponse, format_sse_event

from descent_lab.api.refusals import EXPECTED, refusal_of
from descent_lab.api.routing import Json, attachment
from descent_lab.api.scheduler import Scheduler, Work
from descent_lab.data.options import Dialect
from descent_lab.errors import Cancelled
from descent_lab.model import Progress, to_json

EVENT_STREAM = "text/event-stream"
TICK_SECONDS = 0.1


def table_file(
    scheduler: Scheduler, stem: str, chunks: Iterator[bytes], dialect: Dialect, bom: bool = False
) -> Response:
    """A download; call it in a job."""
    body = scheduler.chunks(chain([codecs.BOM_UTF8] if bom and not dialect.workbook else [], chunks))
    return StreamingResponse(body, 200, attachment(f"{stem}.{dialect.suffix}"), dialect.media_type)


def event(name: str, data: object) -> bytes:
    return format_sse_event(event=name, data_str=to_json(data).decode())


def event_stream(events: AsyncIterator[bytes], status: int = 200) -> Response:
    """Not a generator route: FastAPI's relay of each event costs a full class about a quarter more CPU."""
    # The header keeps a reverse proxy from holding events back.
    return EventSourceResponse(events, status, {"X-Accel-Buffering": "no"})


class _Watch:
    """Passes progress from the working thread to the request, and a cancel the other way."""

    def __init__(self, scheduler: Scheduler) -> None:
        self._stopping = scheduler.stopping
        self.cancelled = False
        self.latest: dict[str, object] = {"done": None, "doing": "Waiting for its turn"}

    def __call__(self, done: float | None, doing: str) -> None:
        if self.cancelled or self._stopping.is_set():
            raise Cancelled
        self.latest = {"done": done, "doing": doing}


async def long_work(
    request: Request,
    scheduler: Scheduler,
    job: Callable[[Progress], object],
    work: Work,
    turn: Hashable = None,
    status: int = 200,
    brief: bool = False,
) -> Response:
    """Answer with the job's result: as JSON, or as the last event of a stream if the client asks for one.

    A `brief` job is long only on big data. On little data it runs with the single steps.
    """
    if not brief:
        # So that an unknown run keeps its HTTP status, however long the queue is.
        work = await scheduler.estimate(work)
    watch = _Watch(scheduler)

    def watched() -> object:
        watch(None, "Starting")
        return job(watch)

    task = asyncio.create_task(scheduler.run(watched, work, turn, long=not brief))
    # Nobody may be left to hear how it ended.
    task.add_done_callback(lambda done: done.cancelled() or done.exception())
    if EVENT_STREAM in request.headers.get("accept", ""):
        # A quick refusal keeps its HTTP status.
        if (await asyncio.wait([task], timeout=TICK_SECONDS))[0]:
            task.result()
        return event_stream(_progress(task, watch), status)
    while not (await asyncio.wait([task], timeout=TICK_SECONDS))[0]:
        watch.cancelled = watch.cancelled or await request.is_disconnected()
    return Json(task.result(), status)


async def _progress(task: asyncio.Task[object], watch: _Watch) -> AsyncIterator[bytes]:
    try:
        yield event("progress", watch.latest)
        while not (await asyncio.wait([task], timeout=TICK_SECONDS))[0]:
            yield event("progress", watch.latest)
        yield event("result", task.result())
    except EXPECTED as error:
        refusal = refusal_of(error)
        yield event("error", {"detail": refusal.detail, "status": refusal.status, **refusal.fields})
    finally:
        watch.cancelled = True
