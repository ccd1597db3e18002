"""What a table knows about its columns, and the limits on its shape."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from descent_lab.errors import BadInput, TooLarge
from descent_lab.limits import MAX_CELLS, MAX_COLUMNS, MAX_ROWS

MAX_NAME = 1_000

Kind = Literal["number", "text", "date", "id"]
# An `id` is any identifier or code. A `label` is a known grouping, such as Class or an earlier clustering.
Role = Literal["measurement", "id", "label", "category", "text", "date", "year", "sparse", "hidden"]


@dataclass(frozen=True, slots=True)
class Column:
    """A `numeric` column can be clustered. A `default` one is clustered when a run names no columns."""

    name: str
    numeric: bool
    default: bool
    kind: Kind
    role: Role = "measurement"
    # Why it is not a measurement, as a phrase such as "zero-padded codes".
    reason: str = ""

    def __post_init__(self) -> None:
        # Datasets of format 1 were stored without roles.
        if self.role == "measurement" and not self.default:
            object.__setattr__(self, "role", "year" if self.kind == "number" else self.kind)

    @classmethod
    def of(cls, name: str, numeric: bool, role: Role = "measurement", reason: str = "") -> "Column":
        kind: Kind = role if role == "id" or role == "date" else "number" if numeric else "text"
        return cls(name, numeric, role == "measurement", kind, role, reason)


@dataclass(frozen=True, slots=True)
class Field:
    """A column and where its values are kept."""

    column: Column
    # The header cell as given, which may be blank or repeat another.
    heading: str
    # Its index among the stored numbers and the stored cells. Without cells, it is shown by its numbers.
    numbers: int | None
    cells: int | None


def default_names(count: int) -> list[str]:
    return ["x", "y"][:count] if count <= 2 else [f"x{index + 1}" for index in range(count)]


def check_shape(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise TooLarge(f"The table has more than {MAX_COLUMNS:,} columns; keep only those that you need.")
    if rows > MAX_ROWS:
        raise TooLarge(f"The table has more than {MAX_ROWS:,} rows; take a sample of them.")
    if rows * columns > MAX_CELLS:
        raise TooLarge(f"The table has more than {MAX_CELLS:,} cells; keep fewer rows or columns.")


def check_names(names: Sequence[str]) -> None:
    for name, count in Counter(names).items():
        if not name.strip() or len(name) > MAX_NAME:
            raise BadInput(f"A column name is blank or too long; give each 1 to {MAX_NAME:,} characters.")
        if name.encode(errors="replace").decode() != name:
            raise BadInput("A column name holds half of a surrogate pair; send valid Unicode.")
        if count > 1:
            raise BadInput(f"The column name {name!r} is given {count} times; give each column its own.")
