"""A table of the steps, to take away."""

import codecs
from typing import Annotated, Literal

from fastapi import Query, Response

from descent_lab.api.routing import AtStep, Bom, RunId, Service, api_router, attachment, extra_media_types
from descent_lab.api.scheduler import MEDIUM, TheScheduler
from descent_lab.exports.worked import table
from descent_lab.exports.worked.handout import as_latex
from descent_lab.limits import BY_HAND_COLUMNS, BY_HAND_K, BY_HAND_ROWS

router = api_router("/runs/{id}", "Exports")

_LATEX = "application/x-tex"
_DESCRIPTION = f"""\
The steps since the last start or edit, as in a worked exercise. Rows and clusters count from 1.

With up to {BY_HAND_ROWS} points, {BY_HAND_K} clusters and {BY_HAND_COLUMNS} columns,
an assign has each point's squared distances (a mixture's responsibilities) and label, and an update has the
centroids; both have J. Larger data gets the centroids and J, and descent the position, f, the gradient and
the length of each step.

Past {table.MOST_STEPS:,} steps or about {table.MOST_CELLS:,} numbers, the table has the first steps and
the last two, and says which are left out. `csv` has full precision. `latex` is a whole document, for
pdfLaTeX or, to print Chinese names, XeLaTeX.
"""


@router.get(
    "/worked",
    response_class=Response,
    responses=extra_media_types("text/csv", _LATEX),
    description=_DESCRIPTION,
)
async def worked_steps(
    run: RunId,
    service: Service,
    scheduler: TheScheduler,
    form: Annotated[Literal["csv", "latex"], Query(alias="format")] = "csv",
    bom: Bom = False,
    step: AtStep = None,
) -> Response:
    def read() -> Response:
        worked = table.work_through(service, service.snapshot(run, step))
        if form == "latex":
            return Response(as_latex(worked), headers=attachment("steps.tex"), media_type=_LATEX)
        # Not at the top, since a start should not wait for polars.
        from descent_lab.exports.worked.spreadsheet import as_csv

        body = (codecs.BOM_UTF8 if bom else b"") + as_csv(worked)
        return Response(body, headers=attachment("steps.csv"), media_type="text/csv")

    return await scheduler.run(read, MEDIUM)
