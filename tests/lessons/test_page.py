"""The lessons in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser import LAPTOP, PHONE, assert_accessible, wait_for_step
from tests.lessons.playing import LESSONS

# The widest formula or table, less the room that it has.
OVERFLOW = """() => Math.max(...[...document.querySelectorAll(".prose, .katex-display, html")]
    .map((element) => element.scrollWidth - element.clientWidth))"""


def tab_to(page, target):
    for _ in range(40):
        page.keyboard.press("Tab")
        if target.evaluate("(element) => element === document.activeElement"):
            return
    pytest.fail(f"Tab never reaches {target}")


def arrive(page, title):
    expect(page.get_by_role("heading", name=title, level=2, exact=True)).to_be_visible()
    for plot in page.get_by_test_id("plot").all():
        expect(plot).to_have_attribute("data-step", "1")


def assert_typeset(page):
    expect(page.locator(".tex:empty")).to_have_count(0)
    expect(page.locator(".katex-error")).to_have_count(0)
    assert "$" not in page.locator("main").inner_text()
    assert page.evaluate(OVERFLOW) <= 2


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.slug)
def test_a_lesson_can_be_taken_by_keyboard(open_page, lesson):
    dark = LESSONS.index(lesson) % 2
    page = open_page(reduced_motion="reduce", color_scheme="dark" if dark else "light")
    page.goto(f"/lessons/{lesson.slug}")
    for index, title in enumerate(lesson.scenes):
        scene = page.request.get(f"/api/lessons/{lesson.slug}?scene={index}").json()
        arrive(page, title)
        expect(page.locator(".lesson-after")).to_have_count(0)
        expect(page.get_by_role("combobox", name="Speed")).to_have_value(str(scene["speed"]))
        tab_to(page, page.get_by_role("radio").first)
        page.keyboard.press("Space")
        for _ in range(scene["answer"]):
            page.keyboard.press("ArrowDown")
        page.keyboard.press("Tab")
        expect(page.get_by_role("button", name="Run it")).to_be_focused()
        page.keyboard.press("Enter")
        expect(page.get_by_test_id("plot").first).not_to_have_attribute("data-step", "1")
        page.keyboard.press("End")
        expect(page.get_by_role("heading", name="You were right")).to_be_focused()
        assert_typeset(page)
        assert page.evaluate("document.documentElement.scrollHeight") == 768
        assert_accessible(page)
        page.set_viewport_size(PHONE)
        assert_typeset(page)
        page.set_viewport_size(LAPTOP)
        page.keyboard.press("n")
    expect(page).not_to_have_url(re.compile(lesson.slug))


def test_on_a_phone_the_plots_come_into_view_and_the_explanation_follows(open_page):
    page = open_page(viewport=PHONE, has_touch=True, reduced_motion="reduce")
    page.goto("/lessons/local-optima")
    arrive(page, "Two starts")
    page.get_by_label("Only B").tap()
    page.get_by_role("button", name="Run it").tap()
    for plot in page.get_by_test_id("plot").all():
        expect(plot).to_be_in_viewport(ratio=0.99)
    expect(page.get_by_role("heading", name="You were right")).to_be_visible()
    expect(page.get_by_role("heading", name="You were right")).to_be_in_viewport()
    assert_accessible(page)


def test_the_list_shows_real_pictures_and_remembers_progress(page):
    page.goto("/lessons")
    expect(page.locator('.lesson-cover[data-drawn="true"]')).to_have_count(len(LESSONS))
    pictures = page.locator(".lesson-cover canvas").evaluate_all("(all) => all.map((c) => c.toDataURL())")
    assert len(set(pictures)) == len(LESSONS)
    assert_accessible(page)
    page.get_by_role("link", name="Start with lesson 1").click()
    arrive(page, LESSONS[0].scenes[0])
    assert_accessible(page)
    page.get_by_role("button", name="Run it").click()
    expect(page.get_by_role("heading", name="What happened")).to_be_visible()
    page.goto("/lessons")
    expect(page.get_by_text("1 of 3")).to_be_visible()
    page.get_by_role("link", name="Continue with lesson 1").click()
    arrive(page, LESSONS[0].scenes[1])


def test_nothing_is_given_away_before_the_end_and_it_stays_after_stepping_back(page):
    page.goto("/lessons/what-j-measures")
    wait_for_step(page, 1)
    page.get_by_label("Zero", exact=True).check()
    for step in 2, 3:
        page.get_by_test_id("step").click()
        wait_for_step(page, step)
        expect(page.locator(".chart .trace circle")).to_have_count(step - 1)
        expect(page.locator(".lesson-after, .prediction .right")).to_have_count(0)
    page.get_by_test_id("step").click()
    expect(page.get_by_role("heading", name="Not quite")).to_be_visible()
    expect(page.get_by_test_id("step")).to_be_focused()
    expect(page.locator(".prediction .right")).to_contain_text("Exactly that variance")
    expect(page.locator(".prediction .wrong")).to_have_text("Zero")
    page.get_by_role("button", name="At the start", exact=True).click()
    wait_for_step(page, 2)
    shown = float(page.get_by_test_id("objective").inner_text())
    expect(page.locator(".lesson-after")).to_contain_text(f"fell from {shown:.4g} to")


def test_a_reader_who_changes_the_run_gets_a_copy_and_a_way_back(page):
    page.goto("/lessons/newtons-method")
    wait_for_step(page, 1)
    back = page.get_by_role("button", name="Back to the lesson’s run")
    scripted = page.get_by_test_id("objective").inner_text()
    page.get_by_test_id("plot").click(position={"x": 300, "y": 100})
    expect(back).to_be_visible()
    page.get_by_role("combobox", name="Speed").select_option("16")
    page.get_by_test_id("play").click()
    expect(page.get_by_text("converged", exact=True)).to_be_visible()
    expect(page.locator(".lesson-after")).to_have_count(0)

    page.get_by_role("button", name="Run it").click()
    expect(page.locator(".lesson-after")).to_contain_text("went from 2 to")
    expect(back).to_have_count(0)
    page.get_by_test_id("plot").click(position={"x": 300, "y": 100})
    expect(page.get_by_text("This text is about the lesson’s own")).to_be_visible()
    back.click()
    wait_for_step(page, 1)
    expect(page.get_by_test_id("objective")).to_have_text(scripted)


def test_a_run_that_is_cut_short_stops_there_and_stores_nothing(page):
    writes = []
    page.on("request", lambda r: r.method != "GET" and "/preview" not in r.url and writes.append(r.url))
    page.goto("/lessons/gradient-descent?scene=3")
    arrive(page, "Too large a step")
    page.get_by_role("combobox", name="Speed").select_option("16")
    page.get_by_role("button", name="Run it").click()
    expect(page.get_by_role("heading", name="What happened")).to_be_visible()
    expect(page.get_by_test_id("play")).to_have_accessible_name("Play (Space)")
    page.wait_for_timeout(200)
    wait_for_step(page, 17)
    assert writes == []
    expect(page.get_by_text("Shared snapshot").first).to_be_hidden()


def test_experiment_opens_the_run_with_its_settings(page):
    page.goto("/lessons/local-optima?scene=3")
    arrive(page, "A better start: k-means++")
    page.get_by_role("link", name="Experiment").first.click()
    page.wait_for_url("**/runs/*")
    expect(page.get_by_role("button", name="Solve")).to_be_visible()


def test_an_unknown_lesson_says_so(page):
    page.goto("/lessons/nothing?scene=9")
    expect(page.get_by_text("There is no lesson at this address")).to_be_visible()
