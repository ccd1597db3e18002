"""Compiling kernels with numba, cached on disk."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import UserProvidedCacheLocator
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
        jit = numba.njit(
            nogil=True,
            cache=_can_cache() and not private,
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


class _Locator(UserProvidedCacheLocator):  # type: ignore[misc]
    """Files kernels by their source and not by its path, so that installations of one release share them."""

    @classmethod
    def get_suitable_cache_subpath(cls, py_file: str) -> str:
        return Path(py_file).parent.name


@cache
def _can_cache() -> bool:
    """False where nothing is writable: kernels are then compiled at each start."""
    # numba notices a change in a kernel's own file, but not in the files of its callees.
    sources = b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.rglob("*.py")))
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("descent-lab", appauthor=False))
    folder = root / hashlib.sha256(sources + numba.__version__.encode()).hexdigest()[:16]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    numba.config.CACHE_DIR = str(folder)
    numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.{_Locator.__name__}"
    return True
