"""Solve, Escape, the gallery, seeding, comparing and choosing k, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser import PHONE, assert_accessible, wait_for_step
from tests.optima.support import PAIRS, TRAP, grid_of_blobs
from tests.support import Run


@pytest.fixture
def trapped(rest):
    """A converged run with an inertia of 101, where 1.5 is the best."""
    run = Run.create(rest, points=[[x, x % 2] for x in PAIRS], k=3)
    run.init(centroids=[[0, 0], [1, 1], [TRAP[2], 0]])
    run.converge()
    return run


def show(page, run):
    page.goto(f"/runs/{run.id}")
    wait_for_step(page, run.get()["step"])


def choose(page, item):
    page.get_by_role("button", name="More on starts").click()
    page.get_by_role("button", name=item).click()


def forks_made(page):
    made = []
    page.on("response", lambda answer: answer.url.endswith("/fork") and made.append(answer.json()["id"]))
    return made


def wait_until(page, condition):
    for _ in range(300):
        if condition():
            return
        page.wait_for_timeout(100)
    pytest.fail("It never happened.")


@pytest.mark.parametrize("thorough", [False, True])
def test_solve_lowers_J_and_can_be_undone(page, trapped, thorough):
    show(page, trapped)
    before = page.get_by_test_id("objective").inner_text()
    if thorough:
        choose(page, "Solve thoroughly")
    else:
        page.get_by_role("button", name="Solve", exact=True).click()
    expect(page.get_by_test_id("objective")).to_have_text("0.5")
    expect(page.get_by_role("alert")).to_contain_text("local optimum")
    expect(page.get_by_text("Converged from the best start that a search found")).to_be_visible()
    page.keyboard.press("Control+z")
    expect(page.get_by_test_id("objective")).to_have_text(before)


def test_a_long_solve_shows_progress_and_can_be_cancelled(page, rest):
    run = Run.create(rest, example="uniform", n=100_000, k=200)
    started = run.init()
    show(page, run)
    choose(page, "Solve thoroughly")
    expect(page.get_by_role("progressbar", name="Moving centroids")).to_be_visible()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("progressbar")).to_have_count(0)
    # This waits for the cancelled search to give up its turn.
    assert run.assign()["step"] == started["step"] + 1


def test_escape_plays_the_jump_and_then_says_when_nothing_is_better(page, trapped):
    show(page, trapped)
    step = trapped.get()["step"]
    escape = page.get_by_role("button", name="Escape")
    escape.click()
    wait_for_step(page, step + 1)
    expect(escape).to_be_disabled()
    wait_for_step(page, trapped.get()["step"])
    expect(page.get_by_test_id("objective")).to_have_text("0.5")
    escape.click()
    expect(page.get_by_text("No jump that was tried")).to_be_visible()
    # The server's note, which says the same, is not queued behind the one on the columns' scales.
    expect(page.locator(".note")).to_contain_text("Standardise")
    expect(page.locator(".note").get_by_role("button", name="Dismiss")).to_be_visible()


def test_the_gallery_replays_an_end(page, trapped):
    show(page, trapped)
    choose(page, "Try many starts")
    ends = page.get_by_role("dialog").get_by_role("listitem")
    expect(ends.first).to_contain_text("J = 0.5best")
    assert_accessible(page)
    ends.first.click()
    expect(page.get_by_test_id("objective")).to_have_text("0.5")


def test_seeding_plays_and_starts_the_run_from_its_picks(page, trapped):
    show(page, trapped)
    step = trapped.get()["step"]
    choose(page, "Watch k-means++")
    expect(page.get_by_test_id("picks")).to_have_text("3 of 3 picked")
    page.keyboard.press("ArrowLeft")
    expect(page.get_by_test_id("picks")).to_have_text("2 of 3 picked")
    expect(page.get_by_text("Chance of being drawn")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Start from these").click()
    wait_for_step(page, step + 1)
    assert trapped.get()["centroids"] == trapped.get("seeding")["centroids"]


def test_a_comparison_steps_both_runs_and_leaves_nothing_behind(page, rest, trapped):
    show(page, trapped)
    before, forks = trapped.get(), forks_made(page)
    choose(page, "Compare side by side")
    dialog = page.get_by_role("dialog")
    for kind, title, charts in [("k", "k = 4", 1), ("method", "Mixture", 2), ("rule", "Gradient update", 1)]:
        dialog.get_by_label("Compare with").select_option(kind)
        expect(dialog.get_by_role("region", name=title)).to_contain_text(re.compile(r"Converges in \d+"))
        expect(dialog.get_by_role("slider")).to_have_count(charts)
    plots = dialog.get_by_test_id("plot")
    expect(plots.first).to_have_attribute("data-step", "0")
    expect(plots.last).to_have_attribute("data-step", "0")
    dialog.get_by_test_id("step").click()
    expect(plots.first).to_have_attribute("data-step", "1")
    expect(plots.last).to_have_attribute("data-step", "1")
    assert forks == []
    assert_accessible(page)
    dialog.get_by_role("button", name="Carry on with this run: Gradient").click()
    wait_until(page, lambda: forks)
    page.wait_for_url(f"**/runs/{forks[0]}")
    expect(page.get_by_test_id("plot")).to_have_attribute("data-step", "3")
    assert rest.get(f"/api/runs/{forks[0]}").json()["settings"]["update_rule"] == "gradient"
    assert trapped.get() == before


def test_any_run_on_the_same_data_can_be_compared(page, rest, trapped):
    other = Run.create(rest, points=[[x, x % 2] for x in PAIRS], k=2)
    unlike = Run.create(rest, points=[[x, 5] for x in PAIRS], k=2)
    show(page, trapped)
    choose(page, "Compare side by side")
    page.get_by_label("Compare with").select_option("run")
    page.get_by_placeholder("Paste a run's link").fill(f"{rest.base_url}/runs/{unlike.id}")
    expect(page.get_by_text("That run clusters other data")).to_be_visible()
    page.get_by_placeholder("Paste a run's link").fill(other.id)
    expect(page.get_by_role("region", name="The other run")).to_contain_text("Converges")


@pytest.mark.parametrize("options", [{}, {"viewport": PHONE, "color_scheme": "dark"}])
def test_choosing_k_takes_the_run_to_that_fit(open_page, rest, options):
    run, page = Run.create(rest, points=grid_of_blobs(2, 30)[0].tolist(), k=2), open_page(**options)
    run.init()
    show(page, run)
    page.get_by_role("tab", name="Choose k").click()
    expect(page.get_by_text("k = 4 fits best")).to_be_visible()
    assert_accessible(page)
    four = page.get_by_role("button", name="k = 4:")
    four.click()
    expect(four).to_have_attribute("aria-current", "true")
    assert run.get()["sizes"] == [30] * 4
    assert page.evaluate("() => document.documentElement.scrollWidth <= innerWidth")


def test_a_comparison_after_escape_does_not_credit_the_trapped_start(page, trapped):
    stuck = trapped.get()["step"]
    trapped.escape()
    show(page, trapped)
    choose(page, "Compare side by side")
    expect(page.get_by_role("region", name="After Escape")).to_contain_text("at J = 0.5")
    trapped.rewind(step=stuck)
    show(page, trapped)
    choose(page, "Compare side by side")
    expect(page.get_by_role("region", name="This start")).to_contain_text("at J = 17")


def test_choosing_k_tries_what_the_points_allow_and_forgets_that_for_new_ones(open_page, rest):
    page = open_page(expected_errors=["422"])
    run = Run.create(rest, points=[1, 1, 1, 5, 5, 5, 9, 9, 9], k=2)
    run.init()
    show(page, run)
    page.get_by_role("tab", name="Choose k").click()
    ks = page.locator(".sweep-columns button")
    expect(ks).to_have_count(3)
    run.points(add=list(range(20, 40)))
    expect(ks).to_have_count(10)
