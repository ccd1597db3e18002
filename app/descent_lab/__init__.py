"""Descent Lab: watch optimisers go downhill, one half-step at a time.

>>> import descent_lab
>>> descent_lab.fit([0, 1, 10, 11], 2).centroids.tolist()
[[0.5], [10.5]]
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from descent_lab.library.functions import fit, minimize, segment, steps, sweep
    from descent_lab.library.results import Clustering, Descent, Result, Segments, Sweep

__version__ = "0.1.0"
__all__ = [
    "Clustering",
    "Descent",
    "Result",
    "Segments",
    "Sweep",
    "fit",
    "minimize",
    "segment",
    "steps",
    "sweep",
]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Loads the library on first use, so that the command need not wait for numba."""
        if name not in __all__:
            raise AttributeError(f"module 'descent_lab' has no attribute {name!r}")
        module = "results" if name.istitle() else "functions"
        globals()[name] = getattr(import_module(f"descent_lab.library.{module}"), name)
        return globals()[name]
