"""Telling those who follow runs of each change."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, Request
from fastapi.sse import KEEPALIVE_COMMENT

from descent_lab.api.scheduler import Scheduler
from descent_lab.api.streams import TICK_SECONDS, event
from descent_lab.errors import Refusal
from descent_lab.runs.service import RunService

_PING_SECONDS = 15


@dataclass(eq=False)
class _Follower:
    run: str
    # The run's revision and step; None once it is deleted.
    latest: tuple[int, int] | None = (-1, -1)
    last_woken: float = 0
    woken: asyncio.Event = field(default_factory=asyncio.Event)


class Followers:
    """One query a tick serves them all, and sees what other worker processes write. None holds a thread."""

    def __init__(self, service: RunService, scheduler: Scheduler) -> None:
        self._service, self._scheduler = service, scheduler
        self._all: set[_Follower] = set()
        self._watcher: asyncio.Task[None] | None = None

    async def follow(self, run: str) -> AsyncIterator[bytes]:
        follower, told = _Follower(run), b""
        self._all.add(follower)
        if self._watcher is None or self._watcher.done():
            self._watcher = asyncio.create_task(self._watch())
        try:
            while await follower.woken.wait() and not self._scheduler.stopping.is_set():
                follower.woken.clear()
                if follower.latest is None:
                    yield event("deleted", {})
                    return
                revision, step = follower.latest
                news = event("revision", {"revision": revision, "step": step})
                yield KEEPALIVE_COMMENT if news == told else (told := news)
        finally:
            self._all.discard(follower)

    async def _watch(self) -> None:
        while self._all and not self._scheduler.stopping.is_set():
            # A fault of the database may pass, and every other call reports it.
            with suppress(Refusal):
                await self._wake_those_behind(list(self._all))
            await asyncio.sleep(TICK_SECONDS)
        for follower in self._all:
            follower.woken.set()

    async def _wake_those_behind(self, followers: list[_Follower]) -> None:
        heads = await self._scheduler.look_up(lambda: self._service.heads({each.run for each in followers}))
        now = time.monotonic()
        for follower in followers:
            if follower.latest != heads.get(follower.run) or now > follower.last_woken + _PING_SECONDS:
                follower.latest, follower.last_woken = heads.get(follower.run), now
                follower.woken.set()


async def _followers(request: Request) -> Followers:
    followers: Followers = request.app.state.followers
    return followers


TheFollowers = Annotated[Followers, Depends(_followers)]
