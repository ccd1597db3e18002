"""The lessons as a static site: one file for each, which holds its scenes and their recorded runs."""

import shutil
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from descent_lab.api.routes.lessons import library, scene_of
from descent_lab.assets import DIST
from descent_lab.exports.page import packed, templates
from descent_lab.exports.recording import Look, record
from descent_lab.lessons.library import Outline
from descent_lab.runs.service import RunService

_ASSETS = ["site.js", "main.css", "katex.css", "favicon.svg", "third-party-licences.txt"]
_SCRATCH_BYTES = 2**30


def write_site(folder: Path) -> int:
    """Returns the number of lessons. Other files in the folder are left alone."""
    shutil.copytree(DIST / "fonts", folder / "static" / "fonts", dirs_exist_ok=True)
    for name in _ASSETS:
        shutil.copyfile(DIST / name, folder / "static" / name)
    outlines = library.outlines()

    def write(name: str, path: str, answers: dict[str, Any], runs: dict[str, Any]) -> None:
        recording = packed({"answers": {"/lessons": {"lessons": outlines}, **answers}, "runs": runs})
        page = templates.get_template("page.html").render(root=".", path=path, recording=recording)
        (folder / f"{name}.html").write_text(page, "utf-8")

    cover_answers, cover_runs = {}, {}
    with TemporaryDirectory() as scratch:
        service = RunService(Path(scratch), _SCRATCH_BYTES)
        with closing(service.database):
            for lesson in outlines:
                answers, runs = _recorded(service, lesson)
                write(f"lesson-{lesson.slug}", f"/lessons/{lesson.slug}", answers, runs)
                if scene := answers.get(key := _address(lesson, lesson.cover.scene - 1)):
                    run = scene.runs[min(lesson.cover.run, len(scene.runs)) - 1]
                    cover_answers[key] = scene
                    cover_runs[run] = runs[run] | {"answers": runs[run]["answers"] | {"explain": []}}
    write("index", "/lessons", cover_answers, cover_runs)
    write("solver", "/solver", {}, {})
    return len(outlines)


def _address(lesson: Outline, scene: int) -> str:
    return f"/lessons/{lesson.slug}?scene={scene}"


def _recorded(service: RunService, lesson: Outline) -> tuple[dict[str, Any], dict[str, Any]]:
    """Each scene gets its own recording of a run, since it may show another window or panel."""
    answers, runs = {}, {}
    for index in range(len(lesson.scenes)):
        scene = scene_of(service, lesson.slug, index)
        names = [f"{lesson.slug}-{index}-{place}" for place in range(len(scene.runs))]
        look = Look(window={str(axis): ends for axis, ends in scene.window.items()}, panel=scene.panel)
        for name, run in zip(names, scene.runs, strict=True):
            runs[name] = record(list(service.walk(run, 0, service.find(run).last)), name, look)
        answers[_address(lesson, index)] = scene.model_copy(update={"runs": names})
    return answers, runs
