"""Telling those who follow runs of each change."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, Request

from descent_lab.api.scheduler import Scheduler
from descent_lab.api.streams import TICK_SECONDS, event
from descent_lab.runs.service import RunService

_PING_SECONDS = 15


@dataclass(eq=False)
class _Follower:
    run: str
    told: int | None = None
    # The run's revision and step; None once it is deleted.
    latest: tuple[int, int] | None = None
    woken: asyncio.Event = field(default_factory=asyncio.Event)


class Followers:
    """One query a tick serves them all, and sees what other worker processes write. None holds a thread."""

    def __init__(self, service: RunService, scheduler: Scheduler) -> None:
        self._service, self._scheduler = service, scheduler
        self._all: set[_Follower] = set()
        self._watcher: asyncio.Task[None] | None = None

    async def follow(self, run: str) -> AsyncIterator[bytes]:
        follower = _Follower(run)
        self._all.add(follower)
        if self._watcher is None or self._watcher.done():
            self._watcher = asyncio.create_task(self._watch())
        try:
            while True:
                try:
                    await asyncio.wait_for(follower.woken.wait(), _PING_SECONDS)
                except TimeoutError:
                    yield b": ping\n\n"
                    continue
                follower.woken.clear()
                if self._scheduler.stopping.is_set():
                    return
                if follower.latest is None:
                    yield event("deleted", {})
                    return
                follower.told, step = follower.latest
                yield event("revision", {"revision": follower.told, "step": step})
        finally:
            self._all.discard(follower)

    async def _watch(self) -> None:
        while self._all:
            heads = self._service.heads({follower.run for follower in self._all})
            for follower in self._all:
                follower.latest = heads.get(follower.run)
                if (
                    not follower.latest
                    or follower.latest[0] != follower.told
                    or self._scheduler.stopping.is_set()
                ):
                    follower.woken.set()
            await asyncio.sleep(TICK_SECONDS)


async def _followers(request: Request) -> Followers:
    followers: Followers = request.app.state.followers
    return followers


TheFollowers = Annotated[Followers, Depends(_followers)]
