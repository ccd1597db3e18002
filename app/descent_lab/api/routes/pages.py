"""The page shell and its files."""

import mimetypes

from fastapi import APIRouter, Request, Response
from fastapi.staticfiles import StaticFiles
from fastapi.templating import Jinja2Templates

from descent_lab.api import browsers
from descent_lab.api.guard import is_embed
from descent_lab.api.routing import Service
from descent_lab.api.scheduler import TheScheduler
from descent_lab.assets import DIST, TEMPLATES
from descent_lab.errors import Refusal

# Python takes these from the Windows registry, where another program may have made them text/plain.
for _extension, _media_type in {
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}.items():
    mimetypes.add_type(_media_type, _extension)

templates = Jinja2Templates(TEMPLATES)
static_files = StaticFiles(directory=DIST, check_dir=False)
router = APIRouter(include_in_schema=False)


def _shell(request: Request, status: int = 200) -> Response:
    embed = is_embed(request.scope)
    context = {"root": request.scope["root_path"], "embed": embed}
    response = templates.TemplateResponse(request, "page.html", context, status)
    # A frame on another site is not sent the browser's key, and must not replace it.
    if not embed:
        browsers.remember(request, response)
    return response


@router.get("/")
@router.get("/segments")
@router.get("/functions")
@router.get("/exercises")
@router.get("/practice/{kind}/{seed}")
@router.get("/lessons")
@router.get("/lessons/{slug}")
async def page(request: Request) -> Response:
    return _shell(request)


@router.get("/runs/{run}")
@router.get("/embed/{run}")
async def run_page(request: Request, run: str, service: Service, scheduler: TheScheduler) -> Response:
    try:
        await scheduler.look_up(lambda: service.find(run))
    except Refusal as refusal:
        # The page asks for the run itself, and shows the reason.
        return _shell(request, refusal.status)
    return _shell(request)
