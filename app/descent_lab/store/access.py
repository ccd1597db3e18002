"""Who may read and change what.

The HTTP layer names the caller of each request, and the store checks whenever it looks a run or a
dataset up. So the rule holds for every call, and no route has to apply it.
"""

from contextvars import ContextVar
from dataclasses import dataclass

from descent_lab.errors import Forbidden

# An owner that no browser matches.
NOBODY = "nobody"


@dataclass(frozen=True, slots=True)
class Caller:
    # Whether owners count, as they do on a server that others can reach.
    restricted: bool = False
    browser: str | None = None
    in_page: bool = False

    @property
    def owner(self) -> str | None:
        """The owner of what this caller creates."""
        return self.browser if self.restricted and self.in_page else None

    def may_use(self, owner: str | None) -> bool:
        return not self.restricted or owner in (None, self.browser)


# Outside a request, as in `descent-lab runs`, everything is allowed.
caller: ContextVar[Caller] = ContextVar("caller", default=Caller())  # noqa: B039


def need_readable_table(owner: str | None) -> None:
    who = caller.get()
    if not who.may_use(owner):
        for_scripts = "" if who.browser else " A script can upload the file itself, and use that `dataset`."
        raise Forbidden(
            "This table is private to the browser that uploaded it. Ask its owner for a share link."
            + for_scripts
        )
