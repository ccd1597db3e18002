"""Compiled kernels on disk, in a folder of our own, with none of numba's process-wide settings changed."""

import hashlib
import os
import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import CompileResultCacheImpl, FunctionCache, UserProvidedCacheLocator
from platformdirs import user_cache_path

_SOLVERS = Path(__file__).parent.parent
_IMPORT = re.compile(r"^from descent_lab\.solvers([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def _source_digest(file: Path) -> str:
    """Covers the solver modules that it imports, because numba misses a change in a callee's file."""
    source = file.read_text("utf-8")
    digests = [numba.__version__, source]
    for module, names in _IMPORT.findall(source):
        path = _SOLVERS.joinpath(*module.split("."))
        modules = [path / name for name in re.findall(r"\w+", names)] if path.is_dir() else [path]
        files = (each.with_suffix(".py") for each in modules)
        digests += [_source_digest(each) for each in files if each.exists()]
    return hashlib.sha256("".join(digests).encode()).hexdigest()[:16]


class _Locator(UserProvidedCacheLocator):  # type: ignore[misc]
    """Files kernels by their source and not by its path, so that installations of one release share them."""

    @classmethod
    def from_function(cls, function: Any, file: str) -> "_Locator":
        return cls(function, file)

    def get_cache_path(self) -> str:
        root = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("descent-lab", appauthor=False))
        return str(root / _source_digest(Path(self._py_file)))


class _Located(CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class KernelCache(FunctionCache):  # type: ignore[misc]
    """A damaged file, or a folder that cannot be written, only means that the kernel is compiled again."""

    _impl_class = _Located

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # Unpickling damaged bytes can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError, EOFError):
            super().save_overload(signature, compiled)
