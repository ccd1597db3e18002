"""Finding, checking and serving lessons, a teacher's own included."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from jinja2 import Environment, FileSystemLoader

from descent_lab.api.routes import lessons
from descent_lab.errors import NotFound
from descent_lab.lessons.helpers import number
from descent_lab.lessons.library import Library
from descent_lab.store.runs import every_run
from scripts.live_server import ROOT
from tests.conftest import open_client
from tests.lessons.playing import LESSONS
from tests.support import Run, accepted, refused

[EXAMPLE] = re.findall(r"```jinja\n(.*?)```", (ROOT / "docs" / "lessons.md").read_text("utf-8"), re.DOTALL)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty folder of lessons, in place of the built-in one."""
    monkeypatch.setattr(
        lessons, "library", Library(Environment(loader=FileSystemLoader(tmp_path), autoescape=True))
    )
    (tmp_path / "lessons").mkdir()
    return tmp_path / "lessons"


def stored(client):
    with client.app.state.service.database.reading() as db:
        return {run.id for run in every_run(db)}


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.slug)
def test_every_scene_is_whole_and_its_links_lead_to_real_steps(client, lesson):
    assert lesson.scenes, lesson.summary
    assert lesson.cover.scene <= len(lesson.scenes)
    for index, title in enumerate(lesson.scenes):
        scene = accepted(client.get(f"/api/lessons/{lesson.slug}", params={"scene": index}))
        ends = [accepted(client.get(f"/api/runs/{id}")) for id in scene["runs"]]
        assert scene["title"] == title
        assert len(scene["choices"]) > 1
        assert all(end["frozen"] and end["iteration"] for end in ends)
        for text in scene["introduction"], scene["explanation"]:
            assert text
            assert text.count("$") % 2 == 0
            assert not re.search(r"\bnan\b|\bNone\b|np\.|array\(|\d\.\d{12}", text)
            for step in re.findall(r'data-look="(\d+)"', text):
                assert 1 <= int(step) <= max(end["step"] for end in ends)


def test_the_manuals_example_is_found_and_played(client, folder):
    (folder / "10-outliers.html").write_text(EXAMPLE, "utf-8")
    (folder / "9-earlier.html").write_text(EXAMPLE, "utf-8")
    (folder / "_shared.html").write_text("")
    listed = accepted(client.get("/api/lessons"))["lessons"]
    assert [(each["slug"], each["scenes"]) for each in listed] == [
        ("earlier", ["A far point"]),
        ("outliers", ["A far point"]),
    ]
    scene = accepted(client.get("/api/lessons/outliers"))
    assert scene["choices"][scene["answer"]] == "Yes"
    assert f"a centroid to {(7 + 8 + 9 + 60) // 4}." in scene["explanation"]
    assert f"$J = {58 / 7:.4g}$" in scene["explanation"]
    assert "stray point, and" in scene["introduction"]
    assert "dragged" not in scene["introduction"]


def test_the_answer_follows_the_run(client, folder):
    (folder / "near.html").write_text(EXAMPLE.replace("60", "10"), "utf-8")
    scene = accepted(client.get("/api/lessons/near"))
    assert scene["choices"][scene["answer"]] == "No"


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("min > 1", "min > 0", "exactly one choice must come true, but 2 do"),
        ("run.end.J", "run.end.JJ", "near line 12"),
        ("run.steps[3]", "run.steps[300]", "near line 11"),
        ("run.end.J", "run.points.sum(axis=5)", "near line 12"),
        ("run.end.J", "run.points[:, 0]", "invalid syntax"),
        ("{% endcall %}", "", "endcall"),
        ("k=2", "k=0", "`k`"),
        ("k=2", "k=3", "2 centroids were given"),
        ("k=2", "k=2, colour=1", "colour"),
        ("points=[1, 2, 3, 7, 8, 9, 60]", 'dataset="gone"', "gone"),
        ("8])))", '8])), panel="pie")', "panel"),
        ("8])))", '8])), panel="dial")', "panel"),
        ("{% endcall %}", '{{ predict("Again?", {"Yes": true}) }}{% endcall %}', "predict once"),
    ],
)
def test_an_authors_mistake_is_named(client, folder, right, wrong, cause):
    assert right in EXAMPLE
    (folder / "faulty.html").write_text(EXAMPLE.replace(right, wrong), "utf-8")
    detail = refused(client.get("/api/lessons/faulty"), 422)
    assert "faulty.html" in detail
    assert cause in detail


def test_a_broken_file_leaves_the_others_listed(client, folder):
    (folder / "1-broken.html").write_text("\n{% if %}")
    (folder / "2-empty.html").write_text("")
    (folder / "3-sound.html").write_text(EXAMPLE, "utf-8")
    broken, empty, sound = accepted(client.get("/api/lessons"))["lessons"]
    assert "near line 2" in broken["summary"]
    assert "needs a title" in empty["summary"]
    assert (broken["scenes"], sound["title"]) == ([], "Outliers")


def test_unknown_lessons_and_scenes_are_refused(client):
    assert "No lesson" in refused(client.get("/api/lessons/page"), 404)
    assert "it has 3" in refused(client.get("/api/lessons/what-j-measures?scene=3"), 404)
    refused(client.get("/api/lessons/what-j-measures?scene=-1"), 422)


def test_readers_share_one_frozen_copy_which_comes_back_if_pruned(tmp_path):
    def read(_=None):
        return accepted(client.get("/api/lessons/local-optima?scene=1"))

    with open_client(tmp_path) as client, ThreadPoolExecutor(4) as readers:
        first, *others = readers.map(read, range(8))
        assert others == [first] * 7
        assert stored(client) == set(first["runs"])
        run = Run(client, {"id": first["runs"][0]})
        refused(run.send("rewind", step=1), 409)
        refused(client.delete(run.path), 409)
        client.app.state.service.delete(run.id, frozen_too=True)
        assert read() == first
        assert stored(client) == set(first["runs"])


def test_another_worker_may_store_the_run_first(tmp_path, monkeypatch):
    def not_yet(run):
        monkeypatch.undo()
        raise NotFound("")

    with open_client(tmp_path) as client:
        first = accepted(client.get("/api/lessons/what-j-measures"))
        monkeypatch.setattr(client.app.state.service, "find", not_yet)
        assert accepted(client.get("/api/lessons/what-j-measures")) == first
        assert stored(client) == set(first["runs"])


@pytest.mark.parametrize(
    ("value", "text"),
    [(-0.0, "0"), (-2.08, "−2.08"), (9999.7, "10,000"), (544647.8, "544,648"), (-1.52e-10, "−1.5 × 10⁻¹⁰")],
)
def test_numbers_are_written_for_people(value, text):
    assert number(value) == text
