"""The lessons' static site, opened from disk."""

import pytest
from playwright.sync_api import expect

from descent_lab.cli import main
from tests.browser import wait_for_step


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    main(["lessons", str(folder)])
    return folder.as_uri() + "/"


def test_every_scene_can_be_predicted_played_and_read(open_page, site, rest):
    lessons = rest.get("/api/lessons").json()["lessons"]
    page = open_page(base_url=site)
    page.goto("index.html")
    expect(page.locator('.lesson-cover[data-drawn="true"]')).to_have_count(len(lessons))
    page.get_by_role("link", name="Start with lesson 1").click()
    for title in [title for lesson in lessons for title in lesson["scenes"]]:
        expect(page.locator(".lesson-before h2")).to_have_text(title)
        wait_for_step(page, 1)
        page.get_by_role("radio").first.check()
        page.get_by_test_id("step").click()
        wait_for_step(page, 2)
        expect(page.locator(".closer-look .error-text")).to_have_count(0)
        page.keyboard.press("End")
        expect(page.locator(".lesson-after")).not_to_have_attribute("data-verdict", "none")
        expect(page.get_by_role("alert")).to_have_count(0)
        page.locator(".lesson-footer button").last.click()
    expect(page.locator(".lesson-card .chip")).to_have_text(["Done"] * len(lessons))


def test_what_needs_a_solver_says_so(open_page, site):
    page = open_page(base_url=site)
    page.goto("lesson-newtons-method.html")
    wait_for_step(page, 1)
    page.get_by_test_id("plot").first.click(position={"x": 60, "y": 60})
    expect(page.get_by_role("alert")).to_contain_text("needs a solver")
    page.get_by_role("link", name="Experiment").first.click()
    expect(page.get_by_role("heading")).to_have_text("That needs a solver")
