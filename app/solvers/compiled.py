"""Compiling kernels with numba, cached on disk."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.dispatcher import Dispatcher
from platformdirs import user_cache_path

# Points in a tile. Kernels loop across a tile innermost, which vectorises at any number of columns.
TILE = 256

Kernel = TypeVar("Kernel", bound=Callable[..., Any])


def compiled(
    *fastmath: str, inline: bool = False, borrows: bool = False, private: bool = False
) -> Callable[[Kernel], Kernel]:
    """A serial kernel that releases the GIL. Name only the fastmath flags that it needs.

    A kernel that `borrows` allocates nothing, and so is spared the counting of references.
    A `private` one compiles faster, but only other kernels may call it: a call from Python crashes.
    """

    def decorate(function: Kernel) -> Kernel:
        root = _cache_root()
        if root:
            # numba notices a change in a kernel's own file, but not in the files of its callees.
            sources = sorted(_source_files(function, {__file__}))
            numba.config.CACHE_DIR = str(root / _digest(*sources))
        jit = numba.njit(
            nogil=True,
            cache=bool(root) and not private,
            no_cpython_wrapper=private,
            no_cfunc_wrapper=True,
            error_model="numpy",
            fastmath=set(fastmath),
            inline="always" if inline and not borrows else "never",
            forceinline=inline and borrows,
            _nrt=not borrows,
        )
        return cast(Kernel, jit(function))

    return decorate


def _source_files(function: Callable[..., Any], found: set[str]) -> set[str]:
    if function.__code__.co_filename not in found:
        found.add(function.__code__.co_filename)
        for value in list(function.__globals__.values()):
            if isinstance(value, Dispatcher):
                _source_files(value.py_func, found)
    return found


@cache
def _digest(*files: str) -> str:
    return hashlib.sha256(b"".join(Path(file).read_bytes() for file in files)).hexdigest()[:16]


@cache
def _cache_root() -> Path | None:
    """None where nothing is writable: kernels are then compiled at each start."""
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("descent-lab", appauthor=False))
    try:
        root.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root).close()
    except OSError:
        return None
    return root
