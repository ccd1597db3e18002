"""Working inside someone else's process: progress, Ctrl-C, BLAS's threads and plain errors."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

from numba.core import event
from pydantic import ValidationError
from threadpoolctl import ThreadpoolController

from descent_lab.errors import Cancelled, Refusal
from descent_lab.model import Progress

_QUIET_SECONDS = 2
# Between two redraws of a line, and between two lines of a log.
_REDRAW_SECONDS, _LOG_SECONDS = 0.2, 10

_limiting = threading.Lock()


@contextmanager
def plain_errors() -> Iterator[None]:
    """Bad input is a ValueError, as everywhere in Python."""
    try:
        yield
    except Refusal as refusal:
        raise ValueError(refusal.detail) from None
    except ValidationError as error:
        first = max(error.errors(), key=lambda each: len(each["loc"]))
        cause = first["msg"].removeprefix("Value error, ")
        place = f"`{first['loc'][0]}` is not valid: " if first["loc"] else ""
        raise ValueError(f"{place}{cause[:1].lower()}{cause[1:]}.") from None


@contextmanager
def working(progress: bool | Progress) -> Iterator[Progress]:
    """Once it is left, by Ctrl-C for one, the threads that are still at work stop at their next report."""
    line, over = _ProgressLine(), False

    def report(done: float | None, doing: str) -> None:
        if over:
            raise Cancelled
        if progress:
            (progress if callable(progress) else line.show)(done, doing)

    try:
        with plain_errors(), _serial_blas():
            yield report
    finally:
        over = True
        line.clear()


def is_interactive() -> bool:
    """At a prompt, or in a notebook."""
    return hasattr(sys, "ps1") or "ipykernel" in sys.modules


class _ProgressLine:
    """On standard error, once the work has taken a while."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _QUIET_SECONDS
        self._width = 0

    def show(self, done: float | None, doing: str) -> None:
        if (now := time.monotonic()) < self._due or sys.stderr is None:
            return
        text = f"Descent Lab: {doing}" + ("" if done is None else f" ({done:.0%})")
        if is_interactive() or sys.stderr.isatty():
            self._due, self._width = now + _REDRAW_SECONDS, max(self._width, len(text))
            print(f"\r{text:{self._width}}", end="", file=sys.stderr, flush=True)
        else:
            self._due = now + _LOG_SECONDS
            print(text, file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)


@contextmanager
def _serial_blas() -> Iterator[None]:
    """BLAS's threads would spin against the kernels'. One call at a time sets the shared limit."""
    with ExitStack() as stack:
        if _limiting.acquire(blocking=False):
            stack.callback(_limiting.release)
            stack.enter_context(_thread_pools().limit(limits=1))
        yield


@cache
def _thread_pools() -> Any:
    return ThreadpoolController().select(user_api="blas")


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """numba reports a compile only when its cache does not have the kernel."""

    given = False

    def on_start(self, compiling: Any) -> None:
        ours = compiling.data["dispatcher"].py_func.__globals__.get("__name__", "").startswith("descent_lab.")
        if ours and not self.given:
            self.given = True
            print(
                "Descent Lab is compiling its solvers for this computer. This happens once.", file=sys.stderr
            )

    def on_end(self, compiled: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
