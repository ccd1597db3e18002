"""The report as one HTML file, with no script and nothing to fetch."""

from functools import cache

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from descent_lab.assets import palette
from descent_lab.runs.steps import Setup
from descent_lab.segments import wording
from descent_lab.segments.columns import MEDIAN, ColumnProfile
from descent_lab.segments.summary import Summary
from descent_lab.solvers.stability import RESAMPLES
from descent_lab.wording import counted

_MOST_COLUMNS = 40
# So many fit across a printed page.
_SEGMENTS_ACROSS, _CELLS_ACROSS = 6, 7


def report_page(summary: Summary, title: str, setup: Setup) -> str:
    columns, k = summary.columns, len(summary.segments)
    return _template().render(
        summary=summary,
        title=title,
        method=setup.method,
        settings=setup.settings,
        profiled=_most_telling(columns),
        blocks=np.array_split(range(k), -(-k // _SEGMENTS_ACROSS)),
        typical=_typical_columns(columns),
        recipes=sorted(columns, key=lambda column: not column.recipe.clustered)[: 2 * _MOST_COLUMNS],
    )


def _most_telling(columns: list[ColumnProfile]) -> list[ColumnProfile]:
    ranked = sorted((c for c in columns if c.numbers or c.categories), key=lambda column: -column.contrast)
    clustered, others = ([c for c in ranked if c.recipe.clustered == kind] for kind in (True, False))
    return clustered[:_MOST_COLUMNS] + others[:_MOST_COLUMNS]


def _typical_columns(columns: list[ColumnProfile]) -> list[int]:
    """The places of a first column that is ignored, which is usually the id, and of the most telling ones."""
    places = {id(column): place for place, column in enumerate(columns)}
    ids = [0] if columns[0].recipe.use == "ignore" else []
    return [*ids, *(places[id(column)] for column in _most_telling(columns))][:_CELLS_ACROSS]


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters |= {"figure": wording.figure, "percent": wording.percent, "counted": counted}
    environment.globals |= {
        "colour": lambda segment: palette()[segment % len(palette())],
        "MEDIAN": MEDIAN,
        "RESAMPLES": RESAMPLES,
        "treatment": wording.treatment,
        "zip": zip,
    }
    return environment.get_template("report.html")
