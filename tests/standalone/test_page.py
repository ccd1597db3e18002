"""A saved page replays what the live page shows, from disk and with no network."""

import base64
import gzip
import io
import re
from html import escape

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import descent_lab
from tests.browser import assert_accessible
from tests.page.lab import EXERCISE, Lab, eventually, exercise
from tests.support import Run, accepted

RUNS = {
    "kmeans": {"example": "iris", "k": 3, "standardize": True},
    "mixture": {"example": "faithful", "k": 2, "method": "mixture"},
    "curve": {"method": "descent", "function": "x^4 - 2x^2"},
    "plane": {"method": "descent", "function": "(1 - x)^2 + 100(y - x^2)^2", "rule": "newton"},
    "regression": {"method": "regression", "points": EXERCISE, "rule": "newton"},
}


def recording_of(html):
    return gzip.decompress(base64.b64decode(re.search('id="recording"[^>]*>([^<]*)', html)[1])).decode()


@pytest.fixture
def open_saved(open_page, rest, tmp_path):
    """Any request but for the file itself fails the test."""

    def open_one(html):
        assert len(html.encode()) < 1_000_000
        (file := tmp_path / "run.html").write_text(html, "utf-8")
        lab = Lab(open_page(base_url=file.as_uri()), rest)
        lab.open(file.as_uri())
        return lab

    return open_one


def page_of(rest, run):
    return rest.get(f"/api/runs/{run.id}/page").raise_for_status().text


@pytest.mark.parametrize("settings", RUNS.values(), ids=RUNS)
def test_every_method_replays_as_it_plays_live(open_lab, open_saved, rest, settings):
    run = Run.create(rest, **settings)
    end = run.converge()
    live, saved = open_lab(run), open_saved(page_of(rest, run))
    saved.shows(end["step"])
    for key, step in [("Home", 1), ("ArrowRight", 2), ("ArrowRight", 3), ("End", end["step"])]:
        for lab in (live, saved):
            lab.page.keyboard.press(key)
            lab.shows(step)
        expect(saved.sentence).to_have_text(live.sentence.text_content())
        expect(saved.objective).to_have_text(live.objective.text_content())
    saved.page.get_by_label("Speed").select_option("16")
    saved.page.keyboard.press("Home")
    saved.shows(1)
    saved.press("play")
    saved.shows(end["step"])
    expect(saved.page.get_by_role("alert")).to_have_count(0)


def test_export_draws_the_exercise_and_its_distances(open_lab, open_saved, rest):
    run = exercise(rest, name="</script><b>Sheet 1</b>")
    run.converge()
    live = open_lab(run)
    live.page.keyboard.press("Home")
    live.button("Export").click()
    with live.page.expect_download() as download:
        live.button("Web page").click()
    saved = open_saved(download.value.path().read_text("utf-8"))
    expect(saved.page.get_by_role("heading")).to_have_text("</script><b>Sheet 1</b>")
    saved.assert_centroids_at([[11 / 3, 9], [7, 13 / 3], [1.5, 3.5]])
    assert_accessible(saved.page)
    saved.page.keyboard.press("Home")
    saved.shows(1)
    saved.page.mouse.move(*saved.on_page(saved.to_pixels([[8, 4]])[0]))
    expect(saved.page.locator(".tooltip tbody td:nth-child(2)")).to_have_text(["72", "25", "53"])


def test_a_big_run_holds_a_stated_sample(open_saved, rest):
    run = Run.create(rest, example="blobs", n=100_000, k=12)
    run.converge(max_iterations=20)
    saved = open_saved(page_of(rest, run))
    expect(saved.page.locator(".player-contents")).to_contain_text("A sample of 5,000 of the 100,000 points")
    saved.page.mouse.move(*saved.on_page(saved.centroid_pixels()[0] + [15, 0]))
    title = saved.page.locator(".tooltip")
    expect(title).to_contain_text("In cluster")
    row = int(re.search(r"Row ([\d,]+)", title.text_content())[1].replace(",", "")) - 1
    expect(title.locator(".cluster-badge")).to_have_text(str(run.get("labels")["labels"][row] + 1))


def test_a_picture_is_repainted(open_saved, rest):
    pixels = np.zeros((200, 300, 3), np.uint8)
    pixels[:, :100], pixels[:, 100:] = (200, 30, 30), (30, 30, 200)
    Image.fromarray(pixels).save(file := io.BytesIO(), "PNG")
    dataset = accepted(rest.post("/api/datasets/upload", files={"file": ("flag.png", file.getvalue())}), 201)
    run = Run.create(rest, dataset=dataset["id"], k=2)
    run.converge()
    saved = open_saved(page_of(rest, run))
    read = "(canvas, x) => [...canvas.getContext('2d').getImageData(x, 150, 1, 1).data]"

    def painted():
        for name in ["The original", "The repainted picture"]:
            canvas = saved.page.get_by_role("img", name=name)
            assert [canvas.evaluate(read, x) for x in (95, 105)] == [[200, 30, 30, 255], [30, 30, 200, 255]]

    eventually(painted)


def test_it_holds_no_key_other_column_or_erased_row(client):
    rows = [{"pupil": f"Secret {x}", "a": x, "b": y} for x, y in [*EXERCISE, [77.125, 5]]]
    run = Run.create(client, points=rows, k=2)
    run.send("points", remove=[8]).raise_for_status()
    end = run.converge()
    html = page_of(client, run)
    held = html + recording_of(html)
    assert '"columns":["a","b"]' in held
    assert not [word for word in [run.id, end["dataset"], "pupil", "Secret", "77.125"] if word in held]


def test_a_result_saves_itself(open_saved, tmp_path):
    result = descent_lab.fit(EXERCISE, 3)
    result.save_html(tmp_path / "result.html")
    saved = open_saved((tmp_path / "result.html").read_text("utf-8"))
    assert float(saved.objective.text_content()) == pytest.approx(result.J, rel=1e-5)
    expect(saved.count).to_have_text("8")


@pytest.mark.parametrize("scripts", [True, False])
def test_a_notebook_shows_the_player_or_else_a_picture(open_page, scripts):
    page = open_page(expected_errors=["sandboxed"])
    output = escape(descent_lab.minimize("x^4 - 2x^2", [0.2])._repr_mimebundle_()["text/html"])
    page.set_content(f'<iframe sandbox="{"allow-scripts" * scripts}" srcdoc="{output}"></iframe>')
    frame = page.frame_locator("iframe").frame_locator("iframe")
    expect(frame.get_by_test_id("objective")).to_have_text(["-1"] if scripts else [])
    expect(frame.locator("#still svg")).to_have_count(0 if scripts else 1)
