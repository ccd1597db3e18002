"""What to call the rows of a small table."""

from descent_lab.data.table import Table

_LONGEST_NAME = 24


def name_column(table: Table) -> str | None:
    """The first column of short text in which no two rows agree."""
    for column in table.columns:
        if not column.numeric:
            cells = table.text(column.name).drop_nulls().to_list()
            if cells and len(set(cells)) == len(cells) and max(map(len, cells)) <= _LONGEST_NAME:
                return column.name
    return None


def row_names(table: Table) -> list[str]:
    """A row with no name gets its number, counted from 1."""
    cells = [None] * table.rows if (column := name_column(table)) is None else table.text(column).to_list()
    return [cell or str(number) for number, cell in enumerate(cells, 1)]
