"""The mixture's page and the slice, in Chromium."""

import io
import re
from base64 import b64decode

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser import PHONE, assert_accessible, run_id, wait_for_step
from tests.mixture.support import AS_KMEANS, blobs, matrices
from tests.support import Run

FIRST_COLOURS = np.array([[0x2F, 0x7F, 0xD6], [0xEF, 0x92, 0x18]])


def show(page, rest, steps, start=None, **settings):
    run = Run.create(rest, **{"method": "mixture", **settings})
    state = run.init(**start or {})
    for _ in range(steps):
        state = run.step()
    page.goto(f"/runs/{run.id}")
    wait_for_step(page, state["step"])
    return run


def pixels_of(page, sheet):
    """One canvas of the plot, as RGBA."""
    canvas = page.get_by_test_id("plot").locator("canvas").nth(["back", "points", "front"].index(sheet))
    url = canvas.evaluate(
        "it => new Promise(done => requestAnimationFrame(() => setTimeout(() => done(it.toDataURL()))))"
    )
    return np.asarray(Image.open(io.BytesIO(b64decode(url.split(",")[1]))).convert("RGBA"), dtype=int)


def pure_share(page):
    """The share of the pixels of points and axis labels that have one component's own colour."""
    pixels = pixels_of(page, "points")
    solid = pixels[pixels[..., 3] > 200][:, None, :3]
    return (np.abs(solid - FIRST_COLOURS).max(axis=2).min(axis=1) < 8).mean()


@pytest.mark.parametrize(("dims", "form"), [(2, "full"), (2, "diag"), (5, "full")])
def test_the_ellipses_are_the_projected_covariance(open_page, rest, dims, form):
    rows = np.random.default_rng(0).normal(size=(400, dims)) @ np.triu(np.ones((dims, dims))) * 0.5
    page = open_page(reduced_motion="reduce")
    run = show(page, rest, 2, points=rows.tolist(), k=1, covariance=form)
    basis = np.array(run.get("projection", pca=dims > 2)["basis"])
    covariance = basis @ matrices(run.get()["covariances"], dims)[0] @ basis.T
    pixels = pixels_of(page, "front")
    down, across = np.nonzero(
        (pixels[..., 3] > 150) & (np.abs(pixels[..., :3] - FIRST_COLOURS[0]) < 30).all(2)
    )
    drawn = np.column_stack([across, -down]).astype(float)
    drawn -= (drawn.min(axis=0) + drawn.max(axis=0)) / 2
    radii = np.sqrt((drawn @ np.linalg.inv(covariance) * drawn).sum(axis=1))
    # In units of the outer ring; the centroid's own mark and the weight's pill lie within 45 pixels.
    radii = 2 * radii[np.hypot(*drawn.T) > 45] / np.quantile(radii, 0.9)
    on_inner, on_outer = np.abs(radii - 1) < 0.08, np.abs(radii - 2) < 0.08
    assert min(on_inner.sum(), on_outer.sum()) > 300
    assert (on_inner | on_outer).all()


def test_one_column_gets_a_bell_for_each_component(open_page, rest):
    page = open_page(reduced_motion="reduce")
    run = show(page, rest, 8, example="faithful", columns=["waiting"], k=2)
    state, pixels = run.get(), pixels_of(page, "front")
    # Only the fills under the curves are this faint.
    faint = (pixels[..., 3] > 30) & (pixels[..., 3] < 50)
    areas = [(faint & (np.abs(pixels[..., :3] - colour) < 20).all(axis=2)).sum() for colour in FIRST_COLOURS]
    assert areas[0] / sum(areas) == pytest.approx(state["weights"][0], abs=0.02)


def test_one_click_turns_k_means_into_a_mixture_that_plays_to_its_optimum(page, rest):
    kmeans = show(page, rest, 6, method="kmeans", example="faithful", k=2)
    centroids = kmeans.get()["centroids"]
    page.get_by_role("radio", name="Mixture").check()
    expect(page.get_by_test_id("step")).to_contain_text("E-step")
    assert (kmeans.get()["method"], kmeans.get()["centroids"]) == ("mixture", centroids)
    page.get_by_test_id("play").click()
    expect(page.get_by_text("converged after")).to_be_visible()
    expect(page.get_by_test_id("log-likelihood")).to_have_text("−1130.264")
    assert float(page.get_by_test_id("objective").inner_text()) == pytest.approx(1130.264 / 272, abs=1e-5)
    expect(page.locator(".objective .trace.dashed path").first).to_be_attached()
    assert_accessible(page)


def test_the_three_switches_make_k_means_and_undo_it(page, rest):
    run = show(page, rest, 1, example="stretched", k=3, covariance="diag")
    for count, name in enumerate(["Equal weights", "Fixed covariance", "Hard assignment"], 1):
        page.get_by_role("switch", name=name).check()
        wait_for_step(page, 2 + 2 * count)
    expect(page.get_by_text("This is k-means")).to_be_visible()
    state = run.get()
    assert [state["settings"][name] for name in ("equal_weights", "covariance", "hard")] == [
        True,
        "fixed",
        True,
    ]
    assert state["phase"] == "assign"
    assert_accessible(page)
    page.get_by_role("switch", name="Fixed covariance").uncheck()
    expect(page.get_by_label("Covariance", exact=False).and_(page.locator("select"))).to_have_value("diag")


@pytest.mark.parametrize(("example", "drawn"), [("blobs", True), ("iris", False)])
def test_as_k_means_it_has_voronoi_cells_where_they_are_true(page, rest, example, drawn):
    show(page, rest, 1, example=example, k=3, **AS_KMEANS)
    assert ((pixels_of(page, "back")[..., 3] > 0).mean() > 0.9) == drawn


def test_dragging_sigma_hardens_the_colours_and_records_one_change(page, rest):
    rows = blobs(300, 2, 2, apart=1)
    run = show(page, rest, 1, points=rows.tolist(), k=2, covariance="fixed", variance=9)
    assert pure_share(page) < 0.05
    track = page.get_by_role("slider", name="σ").bounding_box()
    middle = track["y"] + track["height"] / 2
    page.mouse.move(track["x"] + 0.8 * track["width"], middle)
    page.mouse.down()
    page.mouse.move(track["x"], middle, steps=5)
    assert any(page.wait_for_timeout(100) or pure_share(page) > 0.75 for _ in range(100))
    assert run.get()["step"] == 2
    page.mouse.up()
    wait_for_step(page, 4)
    assert run_id(page) == run.id
    assert run.get()["variance"] < 0.01
    assert pure_share(page) > 0.75


def test_hovering_works_out_a_points_responsibilities(page, rest):
    start = {"centroids": [-1.5, 2], "weights": [0.25, 0.75], "covariances": [1, 4]}
    show(page, rest, 1, start, points=[-4, 0, 4], k=2)
    plot = page.get_by_test_id("plot").bounding_box()
    page.mouse.move(plot["x"] + plot["width"] / 2, plot["y"] + 0.83 * plot["height"])
    rows = page.locator(".responsibilities tbody tr")
    expect(rows).to_have_count(2)
    assert [row.locator("td").all_inner_texts() for row in rows.all()] == [
        ["1", "0.25", "0.13", "0.0324", "26.3%"],
        ["2", "0.75", "0.121", "0.0907", "73.7%"],
    ]
    assert_accessible(page)


def test_a_collapse_comes_with_its_cure(page, rest):
    run = show(page, rest, 2, {"centroids": [4, 20], "covariances": [5, 0.1]}, points=[*range(1, 9), 20], k=2)
    note = page.get_by_text("Component 2 has shrunk onto too few")
    note.locator("..").get_by_role("button", name="New start").click()
    wait_for_step(page, 4)
    assert run.get()["phase"] == "init"
    expect(note).to_be_hidden()


def test_coinciding_components_come_with_their_cure(page, rest):
    show(page, rest, 2, {"centroids": [4, 4.001], "covariances": [5, 5]}, points=[*range(9)], k=2)
    page.get_by_text("nearly a copy of another").get_by_role("button", name="New start").click()
    wait_for_step(page, 4)


def test_the_chart_of_a_solved_run_has_short_ticks(page, rest):
    solved = rest.post("/api/fit", json={"method": "mixture", "example": "faithful", "k": 2}).json()
    page.goto(f"/runs/{solved['id']}")
    wait_for_step(page, solved["step"])
    ticks = page.locator(".chart .tick text")
    expect(ticks.first).to_be_visible()
    assert max(map(len, ticks.all_text_contents())) <= 5


@pytest.mark.parametrize("method", ["kmeans", "mixture"])
def test_the_slice_marks_where_the_update_lands(open_page, rest, method):
    page = open_page(viewport=PHONE, color_scheme="dark", reduced_motion="reduce")
    run = show(page, rest, 0, {"start": "random"}, method=method, example="blobs", k=4)
    page.get_by_role("tab", name="Slice").click()
    expect(page.get_by_text("to build a surrogate")).to_be_visible()
    page.get_by_test_id("step").click()
    chart = page.get_by_role("img", name="Along the update")
    shown = [float(text) for text in re.findall(r"\d+\.?\d+", chart.get_attribute("aria-label"))]
    page.get_by_test_id("step").click()
    expect(chart).to_contain_text("before")
    assert shown == pytest.approx([run.get(step=step)["J"] for step in (2, 3)], rel=1e-3)
    ball, mark = (chart.locator(part).bounding_box() for part in (".slice-ball", ".slice-minimum circle"))
    assert [ball["x"], ball["y"]] == pytest.approx([mark["x"], mark["y"]], abs=2)
    assert_accessible(page)


def test_choose_k_can_choose_the_form_too(page, rest):
    run = show(page, rest, 0, example="faithful", k=2)
    page.get_by_role("tab", name="Choose k").click()
    page.get_by_label("Choose the covariance too").check()
    expect(page.get_by_text("Full, shared. k = 3 has the lowest BIC")).to_be_visible()
    three = page.get_by_role("button", name="k = 3:")
    three.click()
    expect(three).to_have_attribute("aria-current", "true")
    expect(page.get_by_text("Converged from the best start that a search found")).to_be_visible()
    assert (run.get()["settings"]["covariance"], run.get()["bic"]) == (
        "tied",
        pytest.approx(2314.3, abs=0.05),
    )


def test_widths_are_in_own_units_and_a_standardised_likelihood_says_so(page, rest):
    show(page, rest, 3, points=[[1, 20], [-1, -20], [1, -20], [-1, 20]], k=1, standardize=True)
    expect(page.get_by_text("log-likelihood of the standardised columns at")).to_be_visible()
    page.get_by_role("tab", name="Weights").click()
    expect(page.get_by_text("Log-likelihood and BIC are of the standardised columns")).to_be_visible()
    expect(page.locator(".weights .widths")).to_have_text("(1, 20)")
