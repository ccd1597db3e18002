"""What is drawn for one column, for many, and for many points."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.page.lab import PALETTE, eventually, exercise
from tests.support import Run


def assigned(rest, **settings):
    run = Run.create(rest, **settings)
    run.init()
    run.assign()
    return run


def cell_at(lab, pixel):
    return int(np.abs(np.array(PALETTE) - lab.colour("back", pixel)[:3]).sum(axis=1).argmin())


@pytest.mark.parametrize("standardize", [False, True])
def test_voronoi_cells_agree_with_predict_on_unequal_axes(open_lab, rest, standardize):
    run = assigned(rest, example="faithful", k=3, standardize=standardize)
    lab = open_lab(run)
    probes = [[x, y] for x in (1.8, 3.3, 4.8) for y in (47, 63, 74, 93)]
    cells = [cell_at(lab, pixel) for pixel in lab.to_pixels(probes)]
    assert cells == run.predict(points=probes)["labels"]


def test_layers_can_be_switched_off(open_lab, rest):
    run = exercise(rest)
    run.converge()
    lab = open_lab(run)
    lab.button("View").click()
    for title, sheet in [("Voronoi cells", "back"), ("Spokes", "front"), ("Trails", "front")]:
        strokes = lab.drawn(sheet)["strokes"]
        lab.page.get_by_role("switch", name=title).click()

        def fewer(sheet=sheet, strokes=strokes):
            assert lab.drawn(sheet)["strokes"] < strokes

        eventually(fewer)


def test_many_columns_show_components_or_any_two_and_take_no_clicks(open_lab, rest):
    run = assigned(rest, example="iris", k=3)
    lab = open_lab(run)
    assert "PC1 · 92% of the variance" in [text["text"] for text in lab.drawn("points")["texts"]]
    plane, centroids = run.get("projection", pca=True), np.array(run.get()["centroids"])
    lab.assert_centroids_at((centroids - plane["origin"]) @ np.transpose(plane["basis"]))
    assert lab.drawn("back")["fills"] == 0

    lab.page.get_by_label("Horizontal axis").select_option(label="petal_length")
    expect(lab.page.get_by_label("Vertical axis")).to_have_value("0")
    lab.page.get_by_label("Vertical axis").select_option(label="sepal_width")
    lab.assert_centroids_at(centroids[:, [2, 1]])
    lab.click([4, 4])
    lab.step()
    assert run.get()["rows"] == 150


def test_one_column_is_a_strip_under_a_histogram(open_lab, rest):
    run = Run.create(rest, points=[0, 2, 3, 5, 9, 10], k=2)
    run.init(centroids=[[0], [2]])
    run.converge()
    lab = open_lab(run)
    lab.assert_centroids_at([[5 / 3], [8]])
    (full,), (gap,) = lab.to_pixels([[3], [7.1]])
    assert lab.colour("back", [full, 350])[3] > 60 > lab.colour("back", [gap, 350])[3]
    lab.page.mouse.click(*lab.on_page([gap, 100]))
    expect(lab.count).to_have_text("7")
    assert run.get("points")["points"][-1] == pytest.approx([7.1], abs=0.03)


@pytest.mark.parametrize("density", [1, 2])
def test_no_point_of_many_is_left_undrawn(open_lab, rest, density):
    angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    strays = 20 * np.column_stack([np.cos(angles), np.sin(angles)])
    points = np.vstack([np.random.default_rng(0).normal(size=(60_000, 2)), strays])
    lab = open_lab(assigned(rest, points=points.tolist(), k=2), device_scale_factor=density)
    assert lab.plot.locator("canvas").first.evaluate("c => c.width / c.clientWidth") == pytest.approx(
        density, 0.01
    )
    assert all(lab.colour("points", pixel)[3] > 40 for pixel in lab.to_pixels(strays))
    assert lab.colour("points", lab.to_pixels([[10, 10]])[0])[3] == 0


def test_far_from_the_origin_the_picture_is_still_true(open_lab, rest):
    points = 1.7e9 + np.array([[0, 0], [1, 2], [2, 1], [10, 11], [11, 10], [12, 12]])
    run = Run.create(rest, points=points.tolist(), k=2)
    state = run.converge()
    lab = open_lab(run)
    lab.assert_centroids_at(state["centroids"])
    assert [cell_at(lab, pixel) for pixel in lab.to_pixels(points - 0.3)] == run.labels()
