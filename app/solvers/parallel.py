"""Running a serial kernel over fixed blocks on several threads.

A kernel writes each block's result to that block's own slot, and the caller adds the slots up in order.
The blocks depend on the data's shape alone, so every number of threads gives the same bits.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numba

# Below about this many multiply-adds, waking a thread costs more than it saves.
_WORTH_SHARING = 1_000_000

threads: int = numba.config.NUMBA_NUM_THREADS
_pool = ThreadPoolExecutor(os.cpu_count(), thread_name_prefix="kernel")


def over_blocks(task: Callable[[int, int], object], blocks: int, work: float) -> None:
    """Call `task(first, stop)` on ranges that together cover the blocks."""
    shares = min(threads, blocks) if work >= _WORTH_SHARING else 1
    edges = [blocks * share // max(shares, 1) for share in range(max(shares, 1) + 1)]
    others = [(_pool.submit(task, *span), span) for span in zip(edges[1:-1], edges[2:], strict=True)]
    task(edges[0], edges[1])
    for future, span in others:
        # The pool may be busy with someone else's work; never wait in its queue.
        if future.cancel():
            task(*span)
        else:
            future.result()
