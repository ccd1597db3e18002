"""Clicks, taps and keys that must do what their user meant."""

from playwright.sync_api import expect

from tests.browser import PHONE, wait_for_step
from tests.page.lab import EXERCISE, EXERCISE_START, eventually, exercise
from tests.support import Run, accepted


def test_twelve_close_taps_give_twelve_points(open_lab):
    lab = open_lab(viewport=PHONE, has_touch=True)
    lab.clear()
    for tap in range(12):
        lab.page.touchscreen.tap(*lab.on_page((100 + 8 * tap, 150)))
    expect(lab.count).to_have_text("12")


def test_a_click_on_a_centroid_adds_no_point(open_lab, rest):
    lab = open_lab(exercise(rest))
    lab.click(EXERCISE_START[0], [7, 8])
    expect(lab.count).to_have_text("9")
    assert lab.run.get("points")["points"][-1][0] > 6


def test_a_click_on_a_table_inspects(open_lab, rest):
    text = "height,weight\n" + "\n".join(f"{x},{y}" for x, y in EXERCISE)
    dataset = accepted(rest.post("/api/datasets/upload", files={"file": ("t.csv", text)}), 201)["id"]
    lab = open_lab(Run.create(rest, dataset=dataset))
    lab.click([7, 8], EXERCISE[2])
    expect(lab.page.locator(".tooltip")).to_contain_text("Row 3")
    lab.clear()
    lab.click([5, 5])
    expect(lab.count).to_have_text("1")


def test_space_plays_after_a_click_and_presses_a_button_reached_by_keyboard(open_lab, rest):
    lab = open_lab(exercise(rest))
    lab.step()
    lab.page.keyboard.press("Space")
    expect(lab.page.locator(".objective .chip")).to_have_text("converged")
    end = lab.run.get()["step"]
    lab.page.keyboard.press("Shift+Tab")
    lab.page.keyboard.press("Shift+Tab")
    lab.page.keyboard.press("Space")
    lab.shows(end - 1)


def test_playing_puts_the_place_tool_away(open_lab, rest):
    lab = open_lab(exercise(rest))
    lab.button("Place the start").click()
    lab.click([7, 8])
    lab.play_to_the_end()
    lab.assert_centroids_at(lab.run.get()["centroids"])


def test_a_start_set_off_screen_comes_into_view(open_lab, rest):
    run = exercise(rest)
    lab = open_lab(run)
    run.init(centroids=[[2, 10], [5, 8], [60, -40]])
    lab.shows(2)
    box = lab.plot.bounding_box()

    def in_view():
        assert (lab.centroid_pixels() < [box["width"], box["height"]]).all()

    eventually(in_view)


def test_shares_of_j_are_shares_and_centroids_keep_their_digits(open_lab, rest):
    run = Run.create(rest, points=[[183, 72], [184, 72.5], [150, 50], [152, 51]], k=2)
    run.init(centroids=[[183, 72], [150, 50]])
    run.converge()
    shares = open_lab(run).page.locator(".shares tbody")
    expect(shares.get_by_role("row").first).to_contain_text("(183.5, 72.25)")
    expect(shares.locator("td:last-child")).to_have_text(["20%", "80%"])


def test_two_tabs_keep_each_others_lesson_progress(page):
    other = page.context.new_page()
    for tab, scene in (page, 1), (other, 2):
        tab.goto(f"/lessons/what-j-measures?scene={scene}")
        wait_for_step(tab, 1)
    for tab in page, other:
        tab.bring_to_front()
        tab.keyboard.press("End")
        expect(tab.get_by_role("heading", name="What happened")).to_be_visible()
    page.goto("/lessons")
    expect(page.get_by_text("2 of 3")).to_be_visible()


def test_the_browsers_back_closes_a_dialog_of_the_page_that_it_leaves(lab):
    lab.page.get_by_role("link", name="Functions").click()
    expect(lab.button("Finish")).to_be_visible()
    lab.button("Share").click()
    expect(lab.page.get_by_role("dialog")).to_be_visible()
    lab.page.go_back()
    expect(lab.page.get_by_role("dialog")).to_have_count(0)
    expect(lab.count).to_have_text("300")
