"""Descent on data in the page, against NumPy."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser import PHONE, assert_accessible, run_id, wait_for_step
from tests.descent.test_page import ACCENT, AMBER, button, middle, painted
from tests.support import Run, accepted


@pytest.fixture
def fitting(open_page):
    """Opens one of the examples on the Functions page."""

    def open_example(title, **options):
        page = open_page(reduced_motion="reduce", **options)
        page.goto("/functions")
        button(page, title).click()
        expect(page.get_by_label("Standardise x")).to_be_visible()
        wait_for_step(page, 1)
        return page

    return open_example


def shown_run(page, rest):
    return Run(rest, accepted(rest.get(f"/api/runs/{run_id(page)}")))


def click_at(page, across, down):
    """By shares of the whole plot, whose right half has the data."""
    box = page.get_by_test_id("plot").bounding_box()
    page.mouse.click(box["x"] + across * box["width"], box["y"] + down * box["height"])


def test_newton_fits_clicked_points_in_one_hop(fitting, rest):
    page = fitting("Fit a line")
    page.get_by_role("combobox", name="Rule").select_option("newton")
    page.get_by_test_id("clear").click()
    wait_for_step(page, 0)
    for across, down in (0.6, 0.8), (0.7, 0.5), (0.8, 0.6), (0.65, 0.2), (0.9, 0.3):
        click_at(page, across, down)
    wait_for_step(page, 5)
    click_at(page, 0.65, 0.2)
    for step in 6, 7, 8:
        wait_for_step(page, step)
        page.get_by_test_id("step").click()
    expect(page.get_by_test_id("step")).to_have_text("Done")
    run = shown_run(page, rest)
    x, y = np.transpose(run.get("points")["points"])
    assert x == pytest.approx([1, 2, 3, 4], abs=0.03)
    assert (run.get()["iteration"], run.get()["position"]) == (1, pytest.approx(np.polyfit(x, y, 1)[::-1]))
    loss = np.mean((np.polyval(np.polyfit(x, y, 1), x) - y) ** 2) / 2
    assert float(page.get_by_test_id("objective").inner_text()) == pytest.approx(loss, rel=1e-4)
    assert_accessible(page)


def test_a_hop_on_one_row_moves_the_position_and_the_line(fitting, rest):
    page = fitting("Fit a line")
    for label, text in ("Type Step size h", "1/10"), ("Type Rows in each step", "1"):
        page.get_by_label(label).fill(text)
        page.keyboard.press("Enter")
    expect(page.locator(".sentence")).to_contain_text("one mini-batch")
    run = shown_run(page, rest)
    [(x, y)], before = run.get()["batch"], painted(page, ACCENT)
    assert painted(page, AMBER)["right"] > middle(page)[0]
    page.get_by_test_id("step").click()
    expect(page.locator(".sentence")).to_contain_text("Hopped")
    assert run.get()["position"] == pytest.approx([0.1 * y, 0.1 * x * y])
    assert painted(page, ACCENT)["top"] <= before["top"]
    assert painted(page, ACCENT)["count"] > before["count"] + 300


def test_standardising_keeps_the_line_and_rounds_the_valley(fitting, rest):
    page = fitting("Fit a line")
    page.get_by_label("Start slope").fill("2")
    page.keyboard.press("Enter")
    wait_for_step(page, 3)
    page.get_by_label("Standardise x").click()
    expect(page.get_by_text("2/λmax = 2")).to_be_visible()
    run = shown_run(page, rest)
    x, y = np.transpose(run.get("points")["points"])
    assert run.get()["position"] == pytest.approx([0, 2])
    assert float(page.get_by_label("Start slope").input_value()) == pytest.approx(2 * x.std())
    button(page, "Finish").click()
    expect(page.locator(".sentence")).to_contain_text("after 1 iteration,")
    assert run.get()["position"] == pytest.approx(np.polyfit(x, y, 1)[::-1])


def test_separable_classes_are_said_to_have_no_minimum(fitting, rest):
    page = fitting("Fit a curve")
    page.get_by_test_id("clear").click()
    wait_for_step(page, 0)
    for across, down in (0.6, 0.9), (0.7, 0.6), (0.8, 0.4), (0.9, 0.1):
        click_at(page, across, down)
    wait_for_step(page, 4)
    assert [y for _, y in shown_run(page, rest).get("points")["points"]] == [0, 0, 1, 1]
    button(page, "Finish").click()
    expect(page.locator(".note")).to_contain_text("there is no minimum")


def test_two_columns_of_a_table_are_fitted_from_the_view_menu(open_page, rest):
    clustering = Run.create(rest, example="iris")
    page = open_page(reduced_motion="reduce")
    page.goto(f"/runs/{clustering.id}")
    button(page, "View").click()
    button(page, "Fit a line to two columns").click()
    page.get_by_role("combobox", name="Column y").select_option("petal_length")
    wait_for_step(page, 3)
    click_at(page, 0.7, 0.3)
    button(page, "Finish").click()
    expect(page.get_by_test_id("step")).to_have_text("Done")
    # R's lm(Petal.Length ~ Sepal.Length, iris).
    assert shown_run(page, rest).get()["position"] == pytest.approx([-7.10144, 1.85843], abs=1e-5)


def test_it_fits_a_phone(fitting):
    page = fitting("Fit a curve", viewport=PHONE, has_touch=True, color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert_accessible(page)


def test_two_quick_changes_on_a_slow_network_take_no_hop(fitting, rest):
    page, held = fitting("Fit a line"), []
    page.route("**/init", lambda route: held.append(route), times=1)
    for label, text in ("Type Step size h", "1/10"), ("Type Rows in each step", "1"):
        page.get_by_label(label).fill(text)
        page.keyboard.press("Enter")
    held[0].continue_()
    expect(page.locator(".sentence")).to_contain_text("one mini-batch")
    expect(page.locator(".waiting")).to_have_count(0)
    assert shown_run(page, rest).get()["phase"] == "approximate"
