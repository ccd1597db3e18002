from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Note:
    """Something that the user should know about a result."""

    code: str
    message: str
