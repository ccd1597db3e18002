"""Getting a server process ready to solve."""

import gc
import io
import threading

from threadpoolctl import threadpool_limits

from descent_lab.data.options import ReadOptions
from descent_lab.solvers.registry import METHODS


class WarmUp:
    """Compiles or loads the kernels off the request path: first what a step needs, then the rest."""

    def __init__(self) -> None:
        self.ready_methods: list[str] = []
        self.finished = False
        self.failure: str | None = None

    def start(self) -> None:
        # BLAS's own threads would spin against the kernels', and make the bits depend on their number.
        threadpool_limits(1, "blas")
        threading.Thread(target=self._run, name="warm-up", daemon=True).start()

    def _run(self) -> None:
        try:
            self._load()
        except Exception as error:
            self.failure = f"The solvers could not be loaded ({type(error).__name__}); see the server's log."
            raise
        finally:
            # After a failure, nobody should be left waiting.
            self.finished = True

    def _load(self) -> None:
        for name, method in METHODS.items():
            method.warm_up()
            self.ready_methods.append(name)
        for method in METHODS.values():
            method.warm_up_later()
        _read_a_table()
        # numba leaves so many objects that each full collection would stall all requests for 100 ms.
        gc.collect()
        gc.freeze()


def _read_a_table() -> None:
    """So that the first upload does not wait for polars, which the page does not need to appear."""
    from descent_lab.data.reading import isolation, read_table

    read_table(io.BytesIO(b"name,x\na,1.5\nb,2.5\n"), "table.csv", ReadOptions())
    isolation.start()
