"""Compiling kernels with numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from descent_lab.solvers.kernels.disk_cache import KernelCache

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
            no_cpython_wrapper=private,
            no_cfunc_wrapper=True,
            error_model="numpy",
            fastmath=set(fastmath),
            inline="always" if inline and not borrows else "never",
            forceinline=inline and borrows,
            _nrt=not borrows,
        )
        kernel = jit(function)
        if not private:
            kernel._cache = KernelCache(function)
        return cast(Kernel, kernel)

    return decorate
