"""Phrases and refusals that several readers share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from polars.exceptions import PanicException

from descent_lab.errors import BadInput, Refusal, TooLarge
from descent_lab.limits import MAX_UPLOAD_BYTES

SHOWN = 5


def quoted(text: str) -> str:
    return repr(text if len(text) <= 60 else f"{text[:39]}…{text[-20:]}")


def listed(items: Sequence[str], total: int | None = None) -> str:
    """Such as "a, b and c", or "a, b, c, d, e and 7 more"."""
    shown = list(items[:SHOWN])
    if more := (len(items) if total is None else total) - len(shown):
        shown.append(f"{more:,} more")
    return shown[0] if len(shown) == 1 else f"{', '.join(shown[:-1])} and {shown[-1]}"


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"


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
