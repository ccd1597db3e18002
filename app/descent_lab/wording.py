"""Counts, lists and users' text, as they stand in a sentence."""

from collections.abc import Sequence

SHOWN = 5


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def joined(items: Sequence[str]) -> str:
    """Such as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def listed(items: Sequence[str], total: int | None = None) -> str:
    """The first few, such as "a, b, c, d, e and 7 more"."""
    shown = list(items[:SHOWN])
    if more := (len(items) if total is None else total) - len(shown):
        shown.append(f"{more:,} more")
    return joined(shown)


def quoted(text: str) -> str:
    return repr(text if len(text) <= 60 else f"{text[:39]}…{text[-20:]}")
