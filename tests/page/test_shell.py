"""The page around the plot: addresses, the server coming and going, layout and accessibility."""

import pytest
from playwright.sync_api import expect

from tests.browser import LAPTOP, PHONE, assert_accessible
from tests.page.lab import exercise
from tests.support import Run, accepted


def test_a_reload_brings_the_same_run_back(lab):
    lab.step(2)
    run, objective = lab.run.id, lab.objective.text_content()
    lab.page.reload()
    lab.shows(3)
    expect(lab.objective).to_have_text(objective)
    assert lab.run.id == run


def test_the_run_is_still_there_after_a_visit_to_another_page(lab):
    lab.step(2)
    lab.page.get_by_role("link", name="Lessons").click()
    lab.page.wait_for_url("**/lessons")
    lab.page.get_by_role("link", name="Clustering", exact=True).click()
    lab.shows(3)


def test_the_page_follows_a_run_that_another_tool_drives(open_lab, rest):
    run = exercise(rest)
    lab = open_lab(run)
    end = run.converge()
    lab.shows(end["step"])
    lab.assert_centroids_at(end["centroids"])
    run.rewind(step=1)
    run.points(add=[[9, 9]])
    state = run.assign()
    lab.shows(3)
    expect(lab.count).to_have_text("9")
    assert float(lab.objective.text_content()) == pytest.approx(state["J"], rel=1e-5)


def test_it_says_when_the_server_is_away_and_recovers(open_lab, rest):
    run = exercise(rest)
    lab = open_lab(run, expected_errors=["ERR_CONNECTION_REFUSED"])
    lab.page.route("**/api/**", lambda route: route.abort("connectionrefused"))
    lab.press("step")
    banner = lab.page.get_by_text("The server cannot be reached")
    expect(banner).to_be_visible()
    run.assign()
    lab.page.unroute_all()
    expect(banner).to_be_hidden()
    lab.shows(2)
    lab.step()


def test_a_first_start_says_what_it_is_waiting_for(open_page, rest):
    page = open_page()
    cold = rest.get("/api/health").json() | {"ready": False, "ready_methods": [], "waiting_for": "Compiling."}
    page.route("**/api/health", lambda route: route.fulfill(json=cold))
    page.goto("/")
    expect(page.get_by_text("Compiling.")).to_be_visible()
    page.unroute_all()
    expect(page.get_by_text("Compiling.")).to_be_hidden()


def test_a_deleted_run_says_so(open_lab, rest):
    run = exercise(rest)
    lab = open_lab(run, expected_errors=["404"])
    run.assign()
    lab.shows(2)
    rest.delete(run.path)
    expect(lab.page.get_by_text("This run has been deleted")).to_be_visible()


def test_an_unknown_run_offers_a_new_one(open_page):
    page = open_page(expected_errors=["404"])
    page.goto("/runs/nothing")
    page.get_by_role("link", name="Start a new run").click()
    expect(page.get_by_test_id("point-count")).to_have_text("300")


def test_a_shared_run_is_forked_by_the_first_change(open_lab, rest):
    share = Run(rest, accepted(exercise(rest).send("share"), 201))
    lab = open_lab(share)
    lab.step()
    lab.page.wait_for_url(lambda url: share.id not in url)
    assert (share.get()["step"], lab.run.get()["step"]) == (1, 2)


def test_the_embedded_form_is_only_plot_and_transport(open_lab, rest):
    run = exercise(rest)
    run.converge()
    lab = open_lab(run, at="/embed/{}?step=1")
    lab.shows(1)
    lab.click([4, 4])
    lab.step()
    expect(lab.page.get_by_role("navigation")).to_have_count(0)
    assert run.get()["rows"] == 8
    assert_accessible(lab.page)


@pytest.mark.parametrize(
    "viewport", [LAPTOP, {"width": 1280, "height": 620}, {"width": 1920, "height": 1080}]
)
def test_everything_fits_without_scrolling(open_lab, viewport):
    lab = open_lab(viewport=viewport)
    lab.step(2)
    for selector in ["html", ".setup", ".readout", ".toolbar"]:
        spill = "(box) => [box.scrollWidth - box.clientWidth, box.scrollHeight - box.clientHeight]"
        assert lab.page.locator(selector).evaluate(spill) == [0, 0], selector
    assert lab.page.locator(".transport").bounding_box()["height"] < 0.11 * viewport["height"]
    box = lab.plot.bounding_box()
    assert box["width"] * box["height"] > 0.33 * viewport["width"] * viewport["height"]


@pytest.mark.parametrize(("viewport", "scheme"), [(LAPTOP, "light"), (PHONE, "dark")])
def test_axe_finds_nothing(open_lab, viewport, scheme):
    lab = open_lab(viewport=viewport, color_scheme=scheme)
    lab.step(2)
    lab.page.get_by_text("Advanced").click()
    lab.page.keyboard.press("]")
    expect(lab.page.locator(".tooltip table")).to_be_visible()
    assert lab.page.evaluate("document.documentElement.scrollWidth") == viewport["width"]
    assert_accessible(lab.page)
    lab.page.keyboard.press("?")
    expect(lab.page.get_by_role("dialog")).to_contain_text("Play or pause")
    assert_accessible(lab.page)


def test_the_chosen_theme_is_remembered(lab):
    lab.button("Dark theme").click()
    lab.page.reload()
    expect(lab.page.locator(".stage")).to_have_css("background-color", "rgb(23, 27, 36)")


def test_on_a_phone_the_plot_stays_in_sight_of_what_changes_it(open_lab):
    lab = open_lab(viewport=PHONE)
    lab.button("New start").evaluate("(button) => button.scrollIntoView(false)")
    expect(lab.plot).to_be_in_viewport(ratio=0.5)
    lab.page.get_by_role("button", name="Iris").click()
    expect(lab.count).to_have_text("150")
    expect(lab.plot).to_be_in_viewport(ratio=1)
