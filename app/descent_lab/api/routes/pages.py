"""The page shell and its files."""

from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.staticfiles import StaticFiles
from fastapi.templating import Jinja2Templates

from descent_lab.api.guard import is_embed
from descent_lab.api.routing import Service
from descent_lab.errors import NotFound

_PACKAGE = Path(__file__).resolve().parents[2]
# A wheel has these folders inside the package; a checkout has them at its top.
_HOME = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parents[1]

templates = Jinja2Templates(_HOME / "templates")
static_files = StaticFiles(directory=_HOME / "static" / "dist", check_dir=False)
router = APIRouter(include_in_schema=False)


def _shell(request: Request, embed: bool = False, status: int = 200) -> Response:
    context = {"root": request.scope["root_path"], "embed": embed}
    return templates.TemplateResponse(request, "page.html", context, status)


@router.get("/")
@router.get("/functions")
@router.get("/lessons")
@router.get("/lessons/{slug}")
async def page(request: Request) -> Response:
    return _shell(request)


@router.get("/runs/{run}")
@router.get("/embed/{run}")
async def run_page(request: Request, run: str, service: Service) -> Response:
    try:
        service.find(run)
    except NotFound:
        return _shell(request, is_embed(request.scope), 404)
    return _shell(request, is_embed(request.scope))
