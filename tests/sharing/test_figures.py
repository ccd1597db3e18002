"""Exported pictures and animations, opened and looked into."""

import base64
import io
from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageSequence
from playwright.sync_api import expect

from tests.browser import PHONE, assert_accessible, wait_for_step
from tests.sharing.pages import downloaded, export, press, show, started
from tests.support import accepted

SVG = "{http://www.w3.org/2000/svg}"
WHITE, DARK_PAPER = (255, 255, 255), (0x17, 0x1B, 0x24)
BLUE, ORANGE = (0x2F, 0x7F, 0xD6), (0xEF, 0x92, 0x18)
SIX = {
    "points": [[0, 0], [2, 1], [3, 0], [5, 4], [9, 3], [10, 5]],
    "k": 2,
    "start": {"centroids": [[0, 0], [2, 1]]},
}
VALLEY = {"method": "descent", "function": "x^2 + 10y^2", "start": {"position": [4, 1]}}


def figure(page, kind, *choices):
    export(page, "Animation" if kind == "GIF" else "Picture")
    dialog = page.get_by_role("dialog")
    for choice in (kind, *choices):
        dialog.locator("label", has_text=choice).click()
    _, content = downloaded(page, lambda: press(dialog, f"Download {kind}"))
    press(dialog, "Close")
    return content


def drawing(page):
    return ElementTree.fromstring(figure(page, "SVG"))


def texts(svg):
    return [text.text for text in svg.iter(f"{SVG}text")]


def pixels(image, size=None):
    image = Image.open(io.BytesIO(image)) if isinstance(image, bytes) else image
    return np.asarray(image.convert("RGB").resize(size or image.size, Image.Resampling.BOX), dtype=int)


def commonest(image):
    return Counter(map(tuple, pixels(image)[::7, ::7].reshape(-1, 3))).most_common(1)[0][0]


def share_that_differs(first, second, size=(300, 240)):
    return (np.abs(pixels(first, size) - pixels(second, size)).max(axis=2) > 24).mean()


def frames(content):
    return [
        (each.convert("RGB"), each.info["duration"])
        for each in ImageSequence.Iterator(Image.open(io.BytesIO(content)))
    ]


def test_the_svg_is_vectors_with_each_point_in_its_place(page, rest):
    run = started(rest, 1, **SIX)
    show(page, run)
    svg = drawing(page)
    dots = svg.find(f".//{SVG}g[@class='points']")
    assert [dot.get("fill") for dot in dots] == [
        "rgb({},{},{})".format(*each) for each in [BLUE, *[ORANGE] * 5]
    ]
    places = np.array([[float(dot.get("cx")), -float(dot.get("cy"))] for dot in dots])
    places -= places[0]
    np.testing.assert_allclose(places * 10 / places[-1, 0], SIX["points"], atol=0.01)
    assert {"Step 2: Assign", f"J = {run.get()['J']:g}", "x", "y"} <= set(texts(svg))
    assert svg.find(f".//{SVG}image") is None


def test_names_stay_text_in_the_svg(page, rest):
    names = ["</text><script>alert(1)</script>", '身高 & \x01"]]>']
    dataset = accepted(rest.post("/api/datasets", json={"points": SIX["points"], "columns": names}), 201)
    show(page, started(rest, dataset=dataset["id"], k=2))
    svg = drawing(page)
    assert {name.replace("\x01", " ") for name in names} <= set(texts(svg))
    assert not [element for element in svg.iter() if "script" in element.tag]


def test_a_huge_cloud_is_one_image_under_vector_centroids(page, rest):
    show(page, started(rest, 1, example="blobs", n=100_000, k=2))
    svg = drawing(page)
    (image,) = svg.iter(f"{SVG}image")
    cloud = Image.open(
        io.BytesIO(base64.b64decode(image.get("{http://www.w3.org/1999/xlink}href").split(",")[1]))
    )
    assert cloud.width == 3 * int(svg.get("width"))
    assert {BLUE, ORANGE} <= {colour[:3] for _, colour in cloud.getcolors(2**20)}
    assert len(list(svg.iter(f"{SVG}circle"))) < 10
    assert {"1", "2"} <= set(texts(svg))


@pytest.mark.parametrize(
    "settings", [{"example": "blobs"}, {"example": "stretched", "method": "mixture"}, VALLEY], ids=str
)
def test_the_svg_and_the_png_are_the_same_picture(page, browser, rest, settings):
    show(page, started(rest, 2, **settings))
    svg, png = figure(page, "SVG"), figure(page, "PNG")
    assert max(Image.open(io.BytesIO(png)).size) == 3200
    with browser.new_context() as context:
        viewer = context.new_page()
        viewer.set_content(
            f'<img width=1500 src="data:image/svg+xml;base64,{base64.b64encode(svg).decode()}">'
        )
        rendered = viewer.locator("img").screenshot()
    assert share_that_differs(png, rendered) < 0.01
    assert share_that_differs(png, Image.new("RGB", (300, 240), WHITE)) > 0.03


def test_figures_are_light_unless_asked_otherwise(open_page, rest):
    page = open_page(color_scheme="dark", viewport=PHONE)
    show(page, started(rest, **SIX))
    light, dark = figure(page, "PNG"), figure(page, "PNG", "Dark", "Caption")
    assert (commonest(light), commonest(dark)) == (WHITE, DARK_PAPER)
    (width, height), (bare_width, bare_height) = (Image.open(io.BytesIO(each)).size for each in (light, dark))
    assert height / width > bare_height / bare_width


def test_the_animation_runs_from_the_start_to_the_end(page, rest):
    run = started(rest, **SIX)
    show(page, run)
    start = figure(page, "PNG")
    last = run.converge()["step"]
    wait_for_step(page, last)
    end = figure(page, "PNG")
    page.keyboard.press("Home")
    wait_for_step(page, 1)

    content = figure(page, "GIF")
    assert Image.open(io.BytesIO(content)).info["loop"] == 0
    film = frames(content)
    rests = [image for image, duration in film if duration >= 500]
    assert len(rests) == last
    assert len(film) > last
    assert commonest(rests[0]) == WHITE
    assert share_that_differs(rests[0], start) < 0.002 < share_that_differs(rests[0], end)
    assert share_that_differs(rests[-1], end) < 0.01
    captions = {image.crop((0, image.height - 50, image.width, image.height)).tobytes() for image in rests}
    assert len(captions) == last


def test_a_long_run_makes_a_short_animation_that_can_be_cancelled(open_page, rest):
    page = open_page(viewport=PHONE)
    run = started(rest, step_size=0.001, **VALLEY)
    run.converge(max_iterations=300)
    show(page, run)
    downloads = []
    page.on("download", lambda download: downloads.append(download))
    export(page, "Animation")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("80 of the 601 steps")
    press(dialog, "Download GIF")
    expect(dialog.get_by_role("progressbar")).to_be_visible()
    press(dialog, "Cancel")
    _, content = downloaded(page, lambda: press(dialog, "Download GIF"))
    assert 80 <= Image.open(io.BytesIO(content)).n_frames <= 200
    assert len(downloads) == 1


def test_a_run_that_has_not_moved_can_be_finished_from_the_dialog(page, rest):
    run = started(rest, **SIX)
    show(page, run)
    export(page, "Animation")
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_role("button", name="Download GIF")).to_be_disabled()
    assert_accessible(page)
    press(dialog, "Run to the end first")
    expect(dialog.get_by_role("button", name="Download GIF")).to_be_enabled()
    expect(dialog).to_contain_text(f"The {run.get()['step']} steps since the start")
    assert run.get()["status"] == "converged"


@pytest.mark.parametrize(("item", "form", "ending"), [("CSV", "csv", "csv"), ("LaTeX", "latex", "tex")])
def test_the_table_has_the_steps_after_the_one_on_show_too(page, rest, item, form, ending):
    run = started(rest, 3, **SIX)
    page.goto(f"/runs/{run.id}?step=2")
    wait_for_step(page, 2)
    name, content = downloaded(page, lambda: export(page, "Table of the steps", item))
    assert name == f"kmeans-steps.{ending}"
    assert content.decode("utf-8-sig") == rest.get(f"{run.path}/worked", params={"format": form}).text
