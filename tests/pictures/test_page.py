import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser import PHONE, assert_accessible, wait_for_step
from tests.pictures.files import PIXELS, opened, painted, saved
from tests.tables.test_page import FIND_COLOUR, ask, export, pick, start

CANVAS = "(canvas) => [...canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data]"
SHOWS = f"([canvas, expected]) => ({CANVAS})(canvas).join() === expected.join()"


def expect_picture(page, label, pixels):
    expected = np.dstack([pixels, np.full(pixels.shape[:2], 255)]).ravel().tolist()
    page.wait_for_function(SHOWS, arg=[page.get_by_role("img", name=label).element_handle(), expected])


def drop_picture(page, pixels):
    start(page)
    pick(page, saved(pixels), "photo.png")
    expect(page.get_by_test_id("point-count")).to_have_text(str(pixels.size // 3))
    wait_for_step(page, 1)
    return np.array(ask(page)["centroids"])


@pytest.mark.parametrize(
    "options", [{}, {"viewport": PHONE, "color_scheme": "dark"}], ids=["laptop", "phone"]
)
def test_a_picture_is_repainted_at_each_half_step(open_page, options):
    centroids = drop_picture(page := open_page(**options), PIXELS)
    expect_picture(page, "The original", PIXELS)
    # 24 × 600 bits, against 4 × 600 and a palette of 24 × 16.
    expect(page.get_by_text("16 colours, 4 bits each: 5.17 times smaller")).to_be_visible()
    page.get_by_test_id("step").click()
    expect_picture(page, "The repainted picture", painted(PIXELS, centroids))
    labels = ((PIXELS[..., None, :] - centroids) ** 2).sum(axis=-1).argmin(axis=-1)
    means = np.array([PIXELS[labels == cluster].mean(axis=0) for cluster in range(16)])
    page.get_by_test_id("step").click()
    wait_for_step(page, 3)
    expect_picture(page, "The repainted picture", painted(PIXELS, centroids, means))
    page.wait_for_function(f"(colour) => ({FIND_COLOUR})(colour).length", arg=means[-1].round().tolist())
    assert_accessible(page)


def test_the_palette_is_downloaded_and_applied_to_another_picture(page):
    centroids = drop_picture(page, PIXELS)
    with page.expect_download() as download:
        export(page, "The repainted picture")
    np.testing.assert_array_equal(opened(download.value.path().read_bytes()), painted(PIXELS, centroids))
    other = 255 - PIXELS[:9]
    with page.expect_file_chooser() as chooser:
        export(page, "Apply the palette")
    chooser.value.set_files({"name": "other.png", "mimeType": "image/png", "buffer": saved(other)})
    with page.expect_download() as download:
        page.get_by_role("dialog").get_by_role("button", name="Download").click()
    np.testing.assert_array_equal(opened(download.value.path().read_bytes()), painted(other, centroids))


def test_a_mixture_repaints_a_large_picture_too(page):
    pixels = np.tile(PIXELS, (3, 2, 1))
    dataset = page.request.post(
        "/api/datasets/upload",
        multipart={"file": {"name": "a", "mimeType": "image/png", "buffer": saved(pixels)}},
    ).json()
    run = page.request.post("/api/fit", data={"dataset": dataset["id"], "method": "mixture", "k": 2}).json()
    page.goto(f"/runs/{run['id']}")
    expect_picture(
        page,
        "The repainted picture",
        np.round(run["centroids"]).astype(int)[ask(page, "/labels")["labels"]].reshape(pixels.shape),
    )


def test_a_centroid_of_unnamed_square_images_is_drawn_as_one(page):
    bar = np.zeros((8, 8))
    bar[:, 2:4] = 1
    points = [(bar * ink).ravel().tolist() for ink in (1, 3)] + [np.roll(bar, 4, axis=1).ravel().tolist()]
    run = page.request.post("/api/fit", data={"points": points, "k": 1}).json()
    page.goto(f"/runs/{run['id']}")
    wait_for_step(page, run["step"])
    # The mean has a bar of 4/3, drawn black, and four pixels to its right one of 1/3.
    shades = (255 * (1 - np.mean(points, axis=0) * 3 / 4)).round().astype(int).reshape(8, 8)
    expect_picture(page, "Centroid 1", np.dstack([np.kron(shades, np.ones((8, 8), int))] * 3))
    black, grey = (np.median(page.evaluate(FIND_COLOUR, [shade] * 3), axis=0) for shade in (0, 191))
    np.testing.assert_allclose(grey - black, [24, 0], atol=2)
