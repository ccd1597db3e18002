"""Running a reader in a process apart, where a bad file cannot abort the server or use up its memory.

Polars and calamine abort on some damaged files, and a small file can unpack to gigabytes.
"""

import atexit
import gc
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import psutil

from descent_lab.errors import Refusal

Result = TypeVar("Result")

MOST_MEMORY = 4 * 2**30
_SECONDS = 180
# A process that has grown past this is replaced, to give its memory back.
_IDLE_MEMORY = 2**28


class Crashed(Exception):
    """The reader failed, or its process died."""


class Exhausted(Crashed):
    """The reader passed its limit of memory or time."""


class _Process:
    def __init__(self) -> None:
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
            "POLARS_IGNORE_TIMEZONE_PARSE_ERROR": "1",
            "POLARS_UNKNOWN_EXTENSION_TYPE_BEHAVIOR": "load_as_extension",
        }
        command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
        pipe = subprocess.PIPE
        self.child: Any = psutil.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment
        )
        self.passed_limit = False

    def call(self, request: object, memory: int) -> Any:
        threading.Thread(target=self._watch, args=(memory, done := threading.Event()), daemon=True).start()
        try:
            pickle.dump(request, self.child.stdin)
            self.child.stdin.flush()
            return pickle.load(self.child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.close()
            return Exhausted() if self.passed_limit else Crashed()
        finally:
            done.set()

    def resident(self) -> int:
        """0 once it has ended. In a Windows venv the reader is a child of the process that was started."""
        try:
            family = [self.child, *(self.child.children() if psutil.WINDOWS else ())]
            return sum(int(process.memory_info().rss) for process in family)
        except psutil.Error:
            return 0

    def close(self) -> None:
        with suppress(psutil.Error):
            self.child.kill()
        with suppress(OSError, ValueError):
            self.child.communicate()

    def _watch(self, memory: int, done: threading.Event) -> None:
        deadline = time.monotonic() + _SECONDS
        while not done.wait(0.02):
            if self.resident() > memory or time.monotonic() > deadline:
                self.passed_limit = True
                with suppress(psutil.Error):
                    self.child.kill()


# At most one waits here, since starting a process takes longer than reading a small file.
_idle: list[_Process] = []
_lock = threading.Lock()


def isolated(reader: Callable[..., Result], *arguments: object, memory: int = MOST_MEMORY) -> Result:
    """Raises the reader's own refusal, or else Crashed."""
    with _lock:
        process = _idle.pop() if _idle else _Process()
    if not process.resident():
        process.close()
        process = _Process()
    answer = process.call((reader, arguments), min(memory, MOST_MEMORY))
    with _lock:
        if reusable := not _idle and 0 < process.resident() < _IDLE_MEMORY:
            _idle.append(process)
    if not reusable:
        process.close()
        start()
    if isinstance(answer, Exception):
        raise answer
    return answer  # type: ignore[no-any-return]


def start() -> None:
    """Have a process ready for the next file."""
    with _lock:
        if not _idle:
            _idle.append(_Process())


def serve() -> None:
    """The other process. It ends when its input closes."""
    answers = os.fdopen(os.dup(1), "wb")
    # Nothing that a library prints may get among the answers.
    os.dup2(2, 1)
    # A sheet is millions of small objects, over which the collector would pass again and again.
    gc.disable()
    gc.freeze()
    while True:
        pickle.dump(_answer(*pickle.load(sys.stdin.buffer)), answers, pickle.HIGHEST_PROTOCOL)
        answers.flush()
        gc.collect()


def _answer(reader: Callable[..., object], arguments: tuple[object, ...]) -> object:
    try:
        return reader(*arguments)
    except Refusal as refusal:
        return refusal
    except MemoryError:
        return Exhausted()
    except Exception as error:
        return Crashed(repr(error))


@atexit.register
def _close_idle() -> None:
    while _idle:
        _idle.pop().close()
