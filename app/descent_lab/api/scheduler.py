"""Where work runs. Light, medium and heavy work have their own threads, so none starves a lighter kind."""

import asyncio
import math
from collections.abc import AsyncIterator, Callable, Hashable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, nullcontext
from contextvars import copy_context
from typing import Annotated, TypeVar
from weakref import WeakValueDictionary

from fastapi import Depends, Request

from descent_lab.errors import Busy
from descent_lab.runs.service import RunService
from descent_lab.runs.snapshot import RunSnapshot
from descent_lab.store.faults import naming_storage_faults

Result = TypeVar("Result")

# Work is a rough count of multiply-adds. These stand for jobs that have no better estimate.
LIGHT = 1e7
MEDIUM = 2e9
HEAVY = math.inf
# Multiply-adds, or a function that looks them up in the database.
Work = float | Callable[[], float]

_WORK_PER_STORED_BYTE = 10


class _Lane:
    def __init__(self, most_work: float, threads: int, places: float) -> None:
        self.most_work = most_work
        self.pool = ThreadPoolExecutor(threads, thread_name_prefix="lane")
        self.free_places = places


class Scheduler:
    def __init__(self, service: RunService) -> None:
        self._service = service
        heavy = _Lane(HEAVY, threads=2, places=12)
        self._brief = (_Lane(LIGHT, threads=4, places=math.inf), _Lane(MEDIUM, threads=2, places=400), heavy)
        # Iterating takes long even on little data, so it never holds a thread that a single step needs.
        self._long = (_Lane(MEDIUM, threads=2, places=400), heavy)
        # One thread, so that requests keep their order of arrival.
        self._look_ups = _Lane(0, threads=1, places=math.inf)
        self._turns: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()
        # Set when the server is asked to stop: streams end, and long work is cancelled.
        self.stopping = service.database.stopping

    async def run(
        self, job: Callable[[], Result], work: Work = LIGHT, turn: Hashable = None, long: bool = False
    ) -> Result:
        """Run a blocking job. Jobs with one `turn` go in order of arrival, and wait without a thread."""
        if long or not callable(work):
            return await self._queue(job, await self.estimate(work), turn, long)

        # Most jobs turn out light, and are spared a second trip to a thread.
        def if_light() -> list[Result] | float:
            return [job()] if (amount := work()) <= LIGHT else amount

        async with self._turn(turn):
            outcome = await _in_thread(self._brief[0], if_light)
            return outcome[0] if isinstance(outcome, list) else await self._queue(job, outcome, None, long)

    async def look_up(self, query: Callable[[], Result]) -> Result:
        """For a quick query of the database, which waits behind no work."""
        return await _in_thread(self._look_ups, query)

    async def estimate(self, work: Work) -> float:
        return await self.look_up(work) if callable(work) else work

    def work_of(self, run: str, passes: float = 1) -> Callable[[], float]:
        """The work of that many passes over a run's data."""
        return lambda: self._service.find(run).work * passes

    def work_of_history(self, run: str, passes: float = 0, at_most: float = HEAVY) -> Callable[[], float]:
        """The work of reading, copying or erasing a run's steps, and of that many passes."""
        stepping = self.work_of(run, passes)
        return lambda: min(stepping() + _WORK_PER_STORED_BYTE * self._service.history_bytes(run), at_most)

    async def write(self, run: str, job: Callable[[], Result], passes: float = 1) -> Result:
        return await self.run(job, self.work_of(run, passes), turn=run)

    async def read(
        self, run: str, step: int | None, job: Callable[[RunSnapshot], Result], passes: float = 1
    ) -> Result:
        """Reads of one run take turns too, so that each finds the run's warm solver."""
        work = self.work_of(run, passes)
        return await self.run(lambda: job(self._service.snapshot(run, step)), work, turn=("read", run))

    def chunks(self, chunks: Iterator[bytes]) -> AsyncIterator[bytes]:
        """For a StreamingResponse; call it in a job. Each chunk is made off the event loop.

        The first is made at once, so that a refusal still gets its status.
        """

        async def relay(chunk: bytes | None) -> AsyncIterator[bytes]:
            while chunk is not None:
                yield chunk
                chunk = await _in_thread(self._brief[1], lambda: next(chunks, None))

        return relay(next(chunks, None))

    async def _queue(self, job: Callable[[], Result], work: float, turn: Hashable, long: bool) -> Result:
        lane = next(lane for lane in (self._long if long else self._brief) if work <= lane.most_work)
        if lane.free_places < 1:
            raise Busy("The server has a full queue of heavy work; try again in a few seconds.")
        lane.free_places -= 1
        try:
            async with self._turn(turn):
                return await _in_thread(lane, job)
        finally:
            lane.free_places += 1

    def _turn(self, turn: Hashable) -> AbstractAsyncContextManager[None]:
        return nullcontext() if turn is None else self._turns.setdefault(turn, asyncio.Lock())

    def close(self) -> None:
        self.stopping.set()
        for lane in (*self._brief, *self._long, self._look_ups):
            lane.pool.shutdown(cancel_futures=True)


async def _in_thread(lane: _Lane, job: Callable[[], Result]) -> Result:
    """The context goes along, because it names the request's caller to the store."""
    loop = asyncio.get_running_loop()
    return await loop.run_in_executor(lane.pool, copy_context().run, naming_storage_faults()(job))


async def _scheduler(request: Request) -> Scheduler:
    scheduler: Scheduler = request.app.state.scheduler
    return scheduler


TheScheduler = Annotated[Scheduler, Depends(_scheduler)]
