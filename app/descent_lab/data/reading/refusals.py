"""The refusals that several readers share."""

from collections.abc import Iterator
from contextlib import contextmanager

from polars.exceptions import PanicException

from descent_lab.errors import BadInput, Refusal, TooLarge
from descent_lab.limits import MAX_UPLOAD_BYTES


def check_size(size: int, what: str = "Once unpacked, the file") -> None:
    if size > MAX_UPLOAD_BYTES:
        raise TooLarge(f"{what} is larger than {MAX_UPLOAD_BYTES >> 20} MB; keep fewer rows or columns.")


@contextmanager
def refusing_damage(kind: str) -> Iterator[None]:
    """A library's parser may raise anything at all on a damaged file."""
    try:
        yield
    except Refusal:
        raise
    except (Exception, PanicException) as error:
        cure = "as PNG" if kind == "picture" else "as CSV"
        raise BadInput(
            f"This {kind} file is damaged or of another kind; save it again, or {cure}."
        ) from error
