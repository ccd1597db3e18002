import io

import numpy as np
import pytest
from PIL import Image

from descent_lab.data import pictures
from descent_lab.data.examples import catalogue, example
from tests.pictures.files import PIXELS, opened, painted, saved
from tests.support import Run, accepted, refused
from tests.tables.files import notes, npy, read, send

GREY = PIXELS[..., 0]


def pixels_of(table):
    return np.column_stack([table.numbers(name) for name in ("red", "green", "blue")]).reshape(
        *table.picture, 3
    )


def started(client, content, **settings):
    run = Run.create(client, dataset=accepted(send(client, content), 201)["id"], **settings)
    return run, run.step()


def picture(run, **query):
    answer = run.client.get(f"{run.path}/picture", params=query)
    assert answer.headers["content-type"] == "image/png", answer.text
    return answer.content


@pytest.mark.parametrize(
    "content",
    [
        *(saved(PIXELS, kind, lossless=True) for kind in ("PNG", "TIFF", "WEBP", "BMP")),
        saved(PIXELS, mode="RGBA"),
        saved(PIXELS, "TIFF", "CMYK"),
        *map(npy, [PIXELS, PIXELS / 255, PIXELS.astype(float), PIXELS.transpose(2, 0, 1)]),
    ],
    ids=range(10),
)
def test_the_rows_are_the_pixels(content):
    np.testing.assert_array_equal(pixels_of(read(content).table), PIXELS)


@pytest.mark.parametrize(
    "content", [saved(GREY), saved(GREY.astype(np.uint16) * 257), npy(GREY[..., None])], ids=range(3)
)
def test_grey_pictures(content):
    np.testing.assert_array_equal(pixels_of(read(content).table), np.dstack([GREY] * 3))


def test_a_phone_photograph_comes_the_right_way_up():
    (exif := Image.Exif())[0x0112] = 6
    table = read(saved(PIXELS, "JPEG", exif=exif)).table
    np.testing.assert_array_equal(pixels_of(table), np.rot90(opened(saved(PIXELS, "JPEG")), -1))


def test_a_picture_past_the_row_limit_is_scaled_down(monkeypatch):
    monkeypatch.setattr(pictures, "MAX_ROWS", 150)
    table = read(saved(PIXELS)).table
    assert "from 30 × 20 to 15 × 10" in notes(table)["scaled-down"]
    np.testing.assert_allclose(pixels_of(table), PIXELS.reshape(10, 2, 15, 2, 3).mean(axis=(1, 3)), atol=1)


def test_a_stack_of_images_has_a_row_for_each():
    table = read(npy(np.arange(5 * 64).reshape(5, 8, 8))).table
    assert (table.rows, len(table.columns), table.numbers("x9")[1]) == (5, 64, 72)


def test_bad_pictures(client):
    assert "24 megapixels" in refused(send(client, saved(np.zeros((5_000, 5_001), bool))), 413)
    assert "picture file is damaged" in refused(send(client, saved(PIXELS)[:900]), 422)
    assert "HEIC" in refused(send(client, b"\0\0\0\x18ftypheic\0\0"), 422)
    assert "from 0 to" in refused(send(client, npy(-PIXELS.astype(int))), 422)
    run = Run.create(client, points=PIXELS[0].tolist(), k=2)
    assert "not the pixels" in refused(client.get(f"{run.path}/picture"), 422)


def test_the_picture_at_each_half_step(client):
    run, start = started(client, saved(PIXELS), k=5)
    _, update = run.step(), run.step()
    assert Image.open(io.BytesIO(picture(run))).mode == "P"
    for step, state in (1, start), (2, start), (3, update):
        expected = painted(PIXELS, start["centroids"], state["centroids"])
        np.testing.assert_array_equal(opened(picture(run, step=step)), expected)
    np.testing.assert_array_equal(opened(picture(run, original=True)), PIXELS)
    assert "init" in refused(client.get(f"{run.path}/picture?step=0"), 409)


@pytest.mark.parametrize("k", [3, 256, 300])
def test_transparent_pixels_stay_so(client, k):
    alpha = np.where(GREY > 50, 255, 0).astype(np.uint8)
    run, start = started(client, saved(np.dstack([PIXELS, alpha])), k=k)
    assert start["clustered_rows"] == np.count_nonzero(alpha)
    found = opened(picture(run), "RGBA")
    np.testing.assert_array_equal(found[..., 3], alpha)
    np.testing.assert_array_equal(found[alpha > 0, :3], painted(PIXELS, start["centroids"])[alpha > 0])


def test_a_palette_is_applied_to_another_picture(client):
    run, start = started(client, saved(PIXELS), k=4, columns=["blue", "red", "green"])
    other = 255 - PIXELS[:7]
    found = picture(run, dataset=accepted(send(client, saved(other)), 201)["id"])
    np.testing.assert_array_equal(opened(found), painted(other, np.array(start["centroids"])[:, [1, 2, 0]]))


def test_a_saved_run_and_a_share_keep_the_picture(client):
    run, _ = started(client, saved(PIXELS), k=4)
    file = client.get(f"{run.path}/file").content
    copies = [client.post(f"{run.path}/share"), client.post("/api/runs/open", files={"file": file})]
    for copy in copies:
        assert picture(Run(client, accepted(copy, 201))) == picture(run)


def test_the_built_in_pictures_are_as_listed():
    listed = {entry["name"]: entry["rows"] for entry in catalogue()}
    assert (listed["photo"], listed["digits"]) == (example("photo").rows, example("digits").rows)
    assert [column.name for column in example("digits").columns if not column.default] == ["digit"]
