"""Every refusal. Its text is a sentence that names the cause and the cure."""

from typing import ClassVar


class Refusal(Exception):
    status: ClassVar[int]

    def __init__(self, detail: str, **fields: object) -> None:
        super().__init__(detail)
        self.detail = detail
        self.fields = fields


class Forbidden(Refusal):
    """The host or the origin is not admitted, or this belongs to somebody else's browser."""

    status = 403


class NotFound(Refusal):
    """Nothing has this id."""

    status = 404


class OutOfTurn(Refusal):
    """The call does not fit the current state."""

    status = 409


class TooLarge(Refusal):
    """The input is past a size limit."""

    status = 413


class BadInput(Refusal):
    """The input is not valid."""

    status = 422


class Busy(Refusal):
    """Too much heavy work is waiting; `Retry-After` says when to try again."""

    status = 429


class StorageFull(Refusal):
    """The disk or the storage quota is full."""

    status = 507


class StorageFault(Refusal):
    """The data folder is damaged, or may not be written."""

    status = 503


class Cancelled(Exception):
    """Raised through long work, from its progress callback, when nobody waits for it any more."""
