"""Finding the rows that total or average other rows."""

import numpy as np
import polars as pl

from descent_lab.data.table import Table
from descent_lab.model import Floats, Ints

# A row with one of these labels needs less proof from its numbers.
_LABEL = (
    r"(?i)\b((sub-?)?tota(l[es]?|al|ux)|sum(a|me|ma)?|somm[ae]|soma|average|avg|mean|moyenne|m[eé]dia|promedio"
    r"|mittel(wert)?|durchschnitt|gemiddelde?|razem|celkem|toplam|итого|всего|среднее)\b"
    r"|gesamt|summe\b|ergebnis\b|[合总總小][计計]|平均|합계|평균"
)
_NEAR_AN_END, _MOST_LABELLED, _MOST_COLUMNS = 100, 2_000, 12
_LEAST_ROWS = 5


def summary_rows(table: Table, first_cells: pl.DataFrame | None, worded: set[int]) -> list[int]:
    """The rows that sum or average those above them, or all those below the first row.

    `worded` are rows with a word in a column of numbers, which is a label in any language.
    """
    names = [column.name for column in table.columns if column.default][-_MOST_COLUMNS:]
    if table.rows < 3 or not names:
        return []
    labelled = worded | _labelled(table, first_cells)
    near = np.arange(min(_NEAR_AN_END, table.rows))
    rows = np.unique([*near, *(table.rows - 1 - near), *labelled]).astype(np.int64)
    with np.errstate(all="ignore"):
        values, between = zip(*(_split(table.numbers(name), rows) for name in names), strict=True)
        return _search(rows, np.array(values).T, np.transpose(between), labelled, first_cells is not None)


def _labelled(table: Table, first_cells: pl.DataFrame | None) -> set[int]:
    texts = [at for at, column in enumerate(table.columns) if not column.numeric][:3]
    if first_cells is None or not texts:
        return set()
    found = {row for at in texts for row in first_cells.to_series(at).str.contains(_LABEL).arg_true()}
    return found if len(found) <= _MOST_LABELLED else set()


def _moments(values: Floats) -> Floats:
    """What is added up over rows: each value, its square, whether it is there, and whether it is not zero."""
    filled = np.nan_to_num(values)
    return np.array([filled, filled**2, ~np.isnan(values), filled != 0])


def _split(numbers: Floats, rows: Ints) -> tuple[Floats, Floats]:
    """A column's values at `rows`, and the moments of the other rows before each of them."""
    between = np.zeros((4, len(rows)))
    for at in np.flatnonzero(np.diff(rows) > 1) + 1:
        span = numbers[rows[at - 1] + 1 : rows[at]]
        if np.isnan(total := span.sum()):
            total = (span := span[~np.isnan(span)]).sum()
        between[:, at] = total, np.einsum("i,i", span, span), len(span), len(span)
    return numbers[rows], between


def _search(rows: Ints, values: Floats, between: Floats, labelled: set[int], has_text: bool) -> list[int]:
    """Each total that is found changes the sums for the rows after it, so they are found in order."""
    own, rounding = _moments(values).transpose(1, 0, 2), _rounding(values)
    named = np.isin(rows, list(labelled))
    # An ordinary row may well equal the mean, so an unlabelled average must be among the last rows.
    filled = np.flatnonzero(~np.isnan(values).all(axis=1))
    last = np.isin(np.arange(len(rows)), filled[-2:])
    found: list[int] = []
    while True:
        above, start = np.cumsum(between + own, axis=0) - own, found[-1] + 1 if found else 0
        hits = _summarises(values, rounding, above, named, last, has_text)
        if found:
            hits |= _summarises(values, rounding, above - above[start - 1], named, last, has_text)
        if not hits[start:].any():
            break
        found.append(start + int(hits[start:].argmax()))
        own[found[-1]] = 0
    below = (between + own)[1:].sum(axis=0, keepdims=True)
    on_top = _summarises(values[:1], rounding[:1], below, named[:1], np.array([False]), False)
    return rows[[0] * int(on_top[0]) + found].tolist()  # type: ignore[no-any-return]


def _rounding(values: Floats) -> Floats:
    """Half a unit in the last decimal place of each value."""
    exact = [np.round(values, places) == values for places in range(7)]
    halves: Floats = np.select(exact, [0.5 * 10.0**-places for places in range(7)], 1e-7)
    return halves + 1e-9 * np.abs(values)


def _summarises(
    values: Floats, rounding: Floats, moments: Floats, named: np.ndarray, last: np.ndarray, has_text: bool
) -> np.ndarray:
    total, squares, count, not_zero = moments.transpose(1, 0, 2)
    mean = total / count
    spread = np.sqrt(np.maximum(squares / count - mean**2, 0))
    varies = spread > 1e-6 * np.abs(mean)
    # The parts of a published total are rounded too.
    is_sum = (np.abs(values - total) <= np.minimum(rounding * count, 0.01 * np.abs(total))) & (not_zero >= 2)
    is_mean = (np.abs(values - mean) <= rounding) & varies
    matched = (is_sum | is_mean).sum(axis=1)
    agrees = 2 * matched >= np.maximum((~np.isnan(values) & (not_zero > 0)).sum(axis=1), 1)
    # Without a label, a match counts only where chance would hardly give it.
    sure_sum = (
        is_sum & (np.abs(total) > 2 * np.maximum(spread, np.abs(mean))) & (np.abs(total) > 20 * rounding)
    )
    sure_mean = is_mean & last[:, None] & ((50 * rounding < spread) | (values == mean))
    sure = ((sure_sum | sure_mean) & (count >= _LEAST_ROWS)).sum(axis=1)
    only_column = has_text & (values.shape[1] == 1) & last & sure_sum.all(axis=1) & (sure == 1)
    return np.asarray(np.where(named, agrees, (sure >= 2) & (2 * sure > values.shape[1]) | only_column))
