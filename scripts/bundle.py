"""Build the page into static/dist. Needs `deno` on PATH, which the deno package from PyPI provides."""

import json
import shutil
import subprocess
from pathlib import Path

STATIC = Path(__file__).resolve().parent.parent / "static"
DIST = STATIC / "dist"


def bundle() -> Path:
    shutil.rmtree(DIST, ignore_errors=True)
    _deno("install", "--frozen")
    _deno("bundle", "--platform=browser", "--minify", "--code-splitting", "--outdir=dist", "main.tsx")
    (DIST / "main.css").write_bytes(_styles())
    shutil.copy(STATIC / "favicon.svg", DIST)
    _copy_katex()
    _copy_licences()
    return DIST


def _deno(*arguments: str) -> None:
    subprocess.run(["deno", "--quiet", *arguments], cwd=STATIC, check=True)


def _styles() -> bytes:
    """Every folder's sheets, lowest layer first, so that a higher one can override it."""
    layers = json.loads((STATIC / "layers.json").read_bytes())
    folders = [STATIC / name for layer in reversed(layers) for name in layer]
    return b"\n".join(sheet.read_bytes() for folder in folders for sheet in sorted(folder.glob("*.css")))


def _copy_katex() -> None:
    katex = STATIC / "node_modules" / "katex" / "dist"
    (DIST / "fonts").mkdir()
    shutil.copy(katex / "katex.min.css", DIST / "katex.css")
    for font in (katex / "fonts").glob("*.woff2"):
        shutil.copy(font, DIST / "fonts")


def _copy_licences() -> None:
    notices = {
        notice.parent.name: notice.read_text("utf-8")
        for pattern in ("*", "@preact/*")
        for notice in (STATIC / "node_modules" / ".deno").glob(f"*/node_modules/{pattern}/LICENSE*")
    }
    text = "\n\n".join(f"==== {name} ====\n\n{notices[name]}" for name in sorted(notices))
    (DIST / "third-party-licences.txt").write_text(text, "utf-8")


if __name__ == "__main__":
    bundle()
