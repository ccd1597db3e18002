"""Build the page into static/dist. Needs `deno` on PATH, which the deno package from PyPI provides."""

import json
import shutil
import subprocess
from pathlib import Path

STATIC = Path(__file__).resolve().parent.parent / "static"
DIST = STATIC / "dist"
PLAYER_STYLES = ["core", "ui", "instrument", "clustering", "descent", "mixture", "pictures", "standalone"]


def bundle() -> Path:
    shutil.rmtree(DIST, ignore_errors=True)
    _deno("install", "--frozen")
    _deno("bundle", "--platform=browser", "--minify", "--code-splitting", "--outdir=dist", "main.tsx")
    # Classic scripts, since browsers load no modules from disk. A saved page typesets no maths.
    script = ["bundle", "--platform=browser", "--minify", "--format=iife"]
    _deno(*script, "--external=katex", "--output=dist/player.js", "standalone/player.tsx")
    _deno(*script, "--output=dist/site.js", "standalone/site.tsx")
    (DIST / "main.css").write_bytes(_styles())
    (DIST / "player.css").write_bytes(_styles(*PLAYER_STYLES))
    shutil.copy(STATIC / "core" / "palette.json", DIST)
    shutil.copy(STATIC / "favicon.svg", DIST)
    _copy_katex()
    _copy_licences()
    return DIST


def _deno(*arguments: str) -> None:
    subprocess.run(["deno", "--quiet", *arguments], cwd=STATIC, check=True)


def _styles(*only: str) -> bytes:
    """The folders' sheets, lowest layer first, so that a higher one can override it."""
    layers = json.loads((STATIC / "layers.json").read_bytes())
    folders = [STATIC / name for layer in reversed(layers) for name in layer if name in only or not only]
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
