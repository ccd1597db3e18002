"""Changing the points, the start and the settings by hand."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser import PHONE
from tests.page.lab import EXERCISE, EXERCISE_START, eventually, exercise


def test_too_few_points_says_how_many_more(lab):
    lab.clear()
    lab.click([3, 3])
    expect(lab.page.locator(".plot-hint")).to_have_text("Add 3 more points to make 4 clusters.")
    lab.press("step")
    lab.press("play")
    lab.click([5, 5], [7, 3], [7, 7])
    lab.shows(4)
    expect(lab.page.locator(".plot-hint")).to_be_hidden()


def test_clicks_that_overtake_clear_land_where_they_were_made(open_lab):
    lab = open_lab()
    held = []
    lab.page.route("**/api/runs", lambda route: held.append(route))
    lab.press("clear")
    pixels = [[200, 150], [400, 300]]
    for pixel in pixels:
        lab.page.mouse.click(*lab.on_page(pixel))
    held[0].continue_()
    expect(lab.count).to_have_text("2")
    lab.shows(2)
    np.testing.assert_allclose(lab.to_pixels(lab.run.get("points")["points"]), pixels, atol=1.5)


def test_a_clicked_point_is_drawn_before_the_server_answers(lab):
    lab.clear()
    held = []
    lab.page.route("**/points", lambda route: held.append(route))
    lab.click([5, 5])

    def drawn():
        assert lab.colour("front", lab.to_pixels([[5, 5]])[0])[3] == 255

    eventually(drawn)
    expect(lab.count).to_have_text("0")
    held[0].continue_()
    expect(lab.count).to_have_text("1")


def test_an_edit_in_mid_run_carries_on_and_can_be_undone(open_lab, rest):
    run = exercise(rest)
    lab = open_lab(run)
    lab.step(2)
    before = run.get()
    lab.click([4, 4])
    expect(lab.count).to_have_text("9")
    assert run.get()["centroids"] == before["centroids"]
    lab.page.keyboard.press("Control+z")
    expect(lab.count).to_have_text("8")
    assert run.get()["J"] == before["J"]
    lab.clear()
    lab.button("Undo").click()
    lab.shows(3)
    assert lab.run.id == run.id


def test_spray_adds_and_the_eraser_removes(open_lab, rest):
    run = exercise(rest)
    lab = open_lab(run)
    lab.button("Erase").click()
    lab.drag([6, 4], [8, 4])
    expect(lab.count).to_have_text("6")
    assert run.get("points")["points"] == [point for point in EXERCISE if point[1] != 4]
    lab.button("Spray").click()
    lab.drag([7, 8], [7.2, 8])
    lab.shows(3)
    sprayed = np.array(run.get("points")["points"][6:])
    assert len(sprayed) >= 2
    assert np.abs(sprayed - [7.1, 8]).max() < 2


def test_centroids_can_be_dragged_or_placed(open_lab, rest):
    run = exercise(rest)
    lab = open_lab(run)
    lab.drag([5, 8], [7, 7])
    lab.shows(2)
    np.testing.assert_allclose(run.get()["centroids"], [[2, 10], [7, 7], [1, 2]], atol=0.03)
    lab.button("Place the start").click()
    lab.click([3, 3], [4, 6])
    expect(lab.page.locator(".plot-hint")).to_have_text("Click to place centroid 3 of 3.")
    lab.click([7, 9])
    lab.shows(3)
    np.testing.assert_allclose(run.get()["centroids"], [[3, 3], [4, 6], [7, 9]], atol=0.03)
    assert run.get()["rows"] == 8


def test_an_exercise_can_be_typed_in(lab):
    lab.button("Type").click()
    points, centroids = lab.page.get_by_role("dialog").get_by_role("textbox").all()
    points.fill("(2, 10) (2, five)")
    expect(lab.page.get_by_text("“five” is not a number.")).to_be_visible()
    points.fill(", ".join(f"A{i + 1}=({x},{y})" for i, (x, y) in enumerate(EXERCISE)))
    centroids.fill("\n".join(f"{x} {y}" for x, y in EXERCISE_START))
    lab.button("Use these").click()
    expect(lab.count).to_have_text("8")
    lab.play_to_the_end()
    lab.assert_centroids_at([[11 / 3, 9], [7, 13 / 3], [1.5, 3.5]])


def test_a_mixture_keeps_its_method_through_clear_and_clicks(lab):
    lab.page.get_by_role("radio", name="Mixture").click()
    lab.shows(2)
    lab.clear()
    lab.click([2, 2], [3, 2.5], [8, 2], [2, 8], [8, 8])
    lab.shows(5)
    lab.step(3)
    state = lab.run.get()
    assert state["method"] == "mixture"
    assert float(lab.objective.text_content()) == pytest.approx(state["J"], rel=1e-5)


def test_k_new_start_examples_and_size(lab):
    lab.button("Increase Clusters").click()
    lab.shows(3)
    first = lab.run.get()["centroids"]
    assert len(first) == 5
    lab.button("New start").click()
    lab.shows(4)
    assert lab.run.get()["centroids"] != first
    lab.button("Faithful").click()
    expect(lab.count).to_have_text("272")
    lab.button("Moons").click()
    expect(lab.count).to_have_text("300")
    lab.page.get_by_role("slider", name="Points").press("ArrowRight")
    expect(lab.count).to_have_text("1000")


def test_pan_and_zoom_move_the_picture_and_add_nothing(open_lab, rest):
    run = exercise(rest)
    lab = open_lab(run)
    home = lab.centroid_pixels()
    start, end = lab.to_pixels([[4, 5], [5, 6]])
    lab.drag([4, 5], [5, 6])
    eventually(lambda: np.testing.assert_allclose(lab.centroid_pixels(), home + end - start, atol=1.5))
    lab.page.mouse.wheel(0, 500)
    halved = (home + end - start + end) / 2
    eventually(lambda: np.testing.assert_allclose(lab.centroid_pixels(), halved, atol=1.5))
    lab.assert_centroids_at(EXERCISE_START)
    lab.button("Show everything").click()
    eventually(lambda: np.testing.assert_allclose(lab.centroid_pixels(), home, atol=0.1))
    assert run.get()["step"] == 1


def test_a_tap_adds_a_point_or_with_the_other_tool_inspects_one(open_lab, rest):
    lab = open_lab(exercise(rest), viewport=PHONE, has_touch=True, is_mobile=True, device_scale_factor=2)
    on_point, beside = (lab.on_page(pixel) for pixel in lab.to_pixels([[8, 4], [4, 5]]))
    lab.page.touchscreen.tap(*beside)
    expect(lab.count).to_have_text("9")
    assert lab.run.get("points")["points"][-1] == pytest.approx([4, 5], abs=0.06)
    lab.button("Pan and inspect").tap()
    lab.page.touchscreen.tap(*on_point)
    expect(lab.page.locator(".tooltip")).to_contain_text("Row 3")


def test_a_refusal_is_shown_in_the_servers_words_and_loses_nothing(open_lab, rest):
    run = exercise(rest)
    end = run.converge()
    lab = open_lab(run, expected_errors=["422"])
    lab.page.keyboard.press("Home")
    lab.shows(1)
    lab.page.route("**/settings", lambda route: route.continue_(post_data={"k": 0}))
    lab.button("Decrease Clusters").click()
    expect(lab.page.get_by_role("alert")).to_contain_text(run.send("settings", k=0).json()["detail"])
    assert run.get()["step"] == end["step"]
