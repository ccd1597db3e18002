"""Where the built page and the templates are."""

import json
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel has these folders inside the package; a checkout has them at its top.
_HOME = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parents[1]

TEMPLATES = _HOME / "templates"
DIST = _HOME / "static" / "dist"


@cache
def palette() -> list[str]:
    """The clusters' colours in the page."""
    colours: list[str] = json.loads((DIST / "palette.json").read_bytes())
    return colours
