"""Segments and numbers in plain words."""

from collections.abc import Sequence

from descent_lab.solvers.recipe import ColumnRecipe
from descent_lab.wording import counted


def segment_names(k: int, given: Sequence[str] = ()) -> list[str]:
    return [name or f"Segment {number}" for number, name in enumerate(given or [""] * k, 1)]


def figure(value: float) -> str:
    """Three significant digits, or all those before the point."""
    if value != value:
        return "–"
    # A half rounds up, as it does in the page.
    value *= 1 + 1e-15
    if not 100 <= abs(value) < 1e15:
        return f"{value:z.3g}"
    # A year has no separator.
    return f"{value:,.0f}" if abs(value) >= 10_000 else f"{value:.0f}"


def percent(share: float) -> str:
    """Never 0% for something, nor 100% for less than all."""
    if share != share:
        return "–"
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 - 1e-12 else f"{share:.0%}"


def treatment(column: ColumnRecipe, missing: int) -> str:
    """How a column was used, and what became of its gaps."""
    if not column.clustered:
        return "Described only" if column.use == "describe" else "Left out"
    use = f"Log of x + {column.shift:g}" if column.shift else column.use.capitalize()
    if not missing:
        return use
    if column.gaps == "leave-out":
        return f"{use}; {counted(missing, 'row')} with a gap left out of the fit"
    how = "counted as no category" if column.fill is None else f"filled with {figure(column.fill)}"
    return f"{use}; {counted(missing, 'gap')} {how}"
