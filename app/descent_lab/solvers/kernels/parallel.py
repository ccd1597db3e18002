"""Running a serial kernel over fixed blocks on several threads.

A kernel writes each block's result to that block's own slot, and the caller adds the slots up in order.
The blocks depend on the data's shape alone, so every number of threads gives the same bits.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, TypeVar, cast

import numba
from numba.extending import intrinsic

from descent_lab.model import Ints

Result = TypeVar("Result")

# Below about this many multiply-adds, waking a thread costs more than it saves.
_WORTH_SHARING = 1_000_000

threads: int = numba.config.NUMBA_NUM_THREADS
_pool: ThreadPoolExecutor


def _start_pool() -> None:
    global _pool
    _pool = ThreadPoolExecutor(os.cpu_count(), thread_name_prefix="kernel")


_start_pool()
if hasattr(os, "register_at_fork"):
    # A forked child has none of its parent's threads.
    os.register_at_fork(after_in_child=_start_pool)


def over_blocks(task: Callable[[int, int], object], blocks: int, work: float) -> None:
    """Call `task(first, stop)` on ranges that together cover the blocks."""
    shares = min(threads, blocks) if work >= _WORTH_SHARING else 1
    edges = [blocks * share // max(shares, 1) for share in range(max(shares, 1) + 1)]
    others = [(_pool.submit(task, *span), span) for span in pairwise(edges[1:])]
    task(edges[0], edges[1])
    for future, span in others:
        # The pool may be busy with someone else's work; never wait in its queue.
        if future.cancel():
            task(*span)
        else:
            future.result()


def together(task: Callable[[], Result], work: float, most: int) -> list[Result]:
    """Run copies of a task that `claim`s its blocks as it goes, so that a slow thread holds nobody up.

    Who gets which block varies, so this suits only results that do not depend on their order.
    """
    others = [_pool.submit(task) for _ in range(1, min(threads, most, 1 + int(work / _WORTH_SHARING)))]
    own = task()
    return [own, *(future.result() for future in others if not future.cancel())]


def _claim(typing: Any, ticket: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        counter = context.make_array(ticket)(context, builder, args[0]).data
        return builder.atomic_rmw("add", counter, context.get_constant(numba.int64, 1), "monotonic")

    return numba.int64(ticket), emit


# In a kernel: take the next number from a counter that threads share.
claim = cast(Callable[[Ints], int], intrinsic(_claim))
