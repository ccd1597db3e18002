"""Exercises as they are set, and steps that the student takes, in Chromium."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser import PHONE, assert_accessible, wait_for_step
from tests.page.lab import EXERCISE, EXERCISE_START, exercise

POINTS = np.array(EXERCISE, dtype=float)
LABELS = np.square(POINTS[:, None] - EXERCISE_START).sum(axis=2).argmin(axis=1)
MEANS = np.array([POINTS[j == LABELS].mean(axis=0) for j in range(3)])


def check(page):
    page.get_by_role("button", name="Check").click()


def is_right(page):
    expect(page.locator(".your-turn .chip")).to_have_text("Right")


def test_a_student_colours_the_points_and_places_the_means(open_lab, rest):
    lab = open_lab(exercise(rest))
    lab.button("Your turn").click()
    expect(lab.page.get_by_text("Which centroid is nearest")).to_be_visible()
    for point, label in zip(EXERCISE, [*LABELS[:-1], 0], strict=True):
        lab.click(*[point] * (label + 1))
    check(lab.page)
    expect(lab.page.get_by_role("alert")).to_contain_text(
        "Point 8 is 2 from centroid 2, but 5 from centroid 1"
    )
    assert lab.run.get()["step"] == 1
    assert_accessible(lab.page)
    lab.click(EXERCISE[-1])
    check(lab.page)
    is_right(lab.page)
    expect(lab.page.get_by_text("Where does each centroid move to?")).to_be_visible()
    lab.click(*MEANS + 0.05)
    check(lab.page)
    lab.shows(3)
    np.testing.assert_allclose(lab.run.get()["centroids"], MEANS)
    expect(lab.count).to_have_text("8")


def test_an_em_exercise_is_practised_on_a_phone_and_outlasts_a_reload(open_page, rest):
    (drawn,) = rest.get("/api/exercises?kind=em&seed=3").json()["exercises"]
    x, start = np.array(drawn["run"]["points"]), drawn["init"]
    density = np.exp(-np.square(x - np.ravel(start["centroids"])) / 2 / start["covariances"][0])
    page = open_page(viewport=PHONE, has_touch=True)
    page.goto("/practice/em/3")
    for (row, j), share in np.ndenumerate(density / density.sum(axis=1, keepdims=True)):
        page.get_by_label(f"r{'₁₂'[j]} of point {row + 1}").fill(f"{share:.2f}")
    check(page)
    is_right(page)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    page.reload()
    expect(page.get_by_label("σ² of component 2")).to_be_visible()
    assert_accessible(page)


@pytest.mark.parametrize("kind", ["kmeans", "newton"])
def test_on_a_phone_the_question_is_right_under_the_plot(open_page, kind):
    page = open_page(viewport=PHONE)
    page.goto(f"/practice/{kind}/1")
    expect(page.get_by_role("group", name="Your answer")).to_be_in_viewport()


def test_your_turn_gives_the_plot_back_after_clear(open_lab, rest):
    lab = open_lab(exercise(rest))
    lab.button("Your turn").click()
    expect(lab.button("Check")).to_be_visible()
    lab.clear()
    lab.click([5, 5])
    expect(lab.count).to_have_text("1")


def test_a_lessons_newton_steps_are_taken_by_keyboard(page):
    page.goto("/lessons/newtons-method?scene=2")
    page.get_by_role("button", name="Your turn").press("Enter")
    x = 4
    for step in 3, 5:
        expect(page.get_by_role("group", name="Your answer")).to_be_focused()
        x -= (x * x - 2) / (2 * x)
        page.keyboard.press("Tab")
        page.keyboard.type("7\n")
        expect(page.get_by_role("alert")).to_contain_text("x − f′/f″")
        page.keyboard.press("Backspace")
        page.keyboard.type(f"{x:.3f}\n")
        wait_for_step(page, step)
        is_right(page)


def test_a_sheet_has_links_and_prints_its_answers_on_a_page_of_their_own(page):
    page.goto("/lessons")
    page.get_by_role("link", name="Exercises").click()
    page.get_by_label("Gradient descent").check()
    expect(page.get_by_text("Take two steps of gradient descent")).to_have_count(4)
    assert_accessible(page)
    with_answers = len(re.findall(rb"/Type /Page\b", page.pdf()))
    page.get_by_label("Worked answers").uncheck()
    expect(page.locator(".sheet-answer")).to_have_count(0)
    assert len(re.findall(rb"/Type /Page\b", page.pdf())) == 1 < with_answers
    page.get_by_role("link", name="/practice/gradient/2").click()
    expect(page.get_by_label("y of the next point")).to_be_visible()


def type_in(lab, points):
    lab.button("Type").click()
    lab.page.get_by_role("dialog").get_by_label("Points").first.fill(points)


def use(lab):
    lab.button("Use these").click()
    expect(lab.page.get_by_role("dialog")).to_have_count(0)


def test_islr_starts_from_labels(lab):
    type_in(lab, "Obs. X1 X2\n1 1 4\n2 1 3\n3 0 4\n4 5 1\n5 6 2\n6 4 0")
    lab.page.get_by_label("Start from labels").check()
    lab.page.get_by_label("A cluster for each point").fill("1 2 1 2 1 2")
    use(lab)
    state = lab.run.get()
    assert state["columns"] == ["X1", "X2"]
    np.testing.assert_allclose(state["centroids"], [[7 / 3, 10 / 3], [10 / 3, 4 / 3]])
    lab.play_to_the_end()
    assert float(lab.page.get_by_test_id("total").inner_text()) == pytest.approx(16 / 3, rel=1e-5)


def test_named_points_and_their_start_outlast_a_correction(lab):
    type_in(lab, "A1(2, 10), A2(2, 5), A3(8, 4)")
    lab.page.get_by_label("Starting centroids").fill("(2, 10) (5, 8)")
    use(lab)
    lab.page.reload()
    lab.shows(1)
    lab.button("Type").click()
    points = lab.page.get_by_role("dialog").get_by_label("Points").first
    points.fill(points.input_value().replace("(8, 4)", "(8, 3)"))
    use(lab)
    assert lab.run.get("points")["points"] == [[2, 10], [2, 5], [8, 3]]
    assert lab.run.get()["centroids"] == [[2, 10], [5, 8]]
    lab.button("Share").click()
    expect(lab.page.get_by_role("dialog")).to_contain_text("(names)")
    lab.button("Create link").click()
    lab.open(lab.page.get_by_role("dialog").get_by_role("textbox").first.input_value())
    assert [text["text"] for text in lab.drawn("back")["texts"]] == ["A1", "A2", "A3"]


def test_doubtful_commas_are_asked_about_and_a_mixture_takes_weights_and_variances(open_lab, rest):
    lab = open_lab(exercise(rest, method="mixture"))
    type_in(lab, "2,10 2,5 8,4 9,0")
    expect(lab.button("Use these")).to_be_disabled()
    lab.button("The number 2.10").click()
    lab.page.get_by_label("Starting centroids").fill("2, 8")
    lab.page.get_by_role("dialog").get_by_label("Weights").fill("1/4, 3/4")
    lab.page.get_by_label("Variances").fill("1, 4")
    use(lab)
    state = lab.run.get()
    assert lab.run.get("points")["points"] == [[2.1], [2.5], [8.4], [9]]
    np.testing.assert_allclose([state["weights"], np.ravel(state["covariances"])], [[0.25, 0.75], [1, 4]])
