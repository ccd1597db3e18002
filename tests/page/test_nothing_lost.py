"""Looking back, undo, other tabs, double clicks and a bad network lose nothing."""

from playwright.sync_api import expect

from tests.page.lab import EXERCISE, eventually, exercise
from tests.support import Run


def points_of(run):
    return run.get("points")["points"]


def test_a_change_from_an_earlier_step_keeps_the_newest_points(open_lab, rest):
    run = exercise(rest)
    run.converge()
    lab = open_lab(run)
    lab.click([4, 4], [3, 7])
    expect(lab.count).to_have_text("10")
    for change in ["New start", "Solve", "Increase Clusters"]:
        lab.page.keyboard.press("Home")
        expect(lab.count).to_have_text("8")
        lab.button(change).click()
        expect(lab.count).to_have_text("10")
        after = run.get()
        lab.page.keyboard.press("Control+z")
        lab.shows(1)
        lab.page.keyboard.press("Control+Shift+z")
        expect(lab.count).to_have_text("10")
        assert run.get()["centroids"] == after["centroids"]
        lab.button("Undo").click()
        lab.shows(1)
    lab.button("Erase").click()
    lab.drag([7.9, 4], [8.1, 4])
    expect(lab.count).to_have_text("9")
    assert [8, 4] not in points_of(run)


def test_undo_leaves_another_tabs_points(open_lab, rest):
    run = exercise(rest)
    mine, other = open_lab(run), open_lab(run)
    mine.click([4, 4])
    expect(other.count).to_have_text("9")
    other.click([3, 7])
    expect(mine.count).to_have_text("10")
    theirs = points_of(run)[-1]
    mine.button("Undo").click()
    expect(other.count).to_have_text("9")
    assert points_of(run) == [*EXERCISE, theirs]
    mine.button("Redo").click()
    expect(other.count).to_have_text("10")


def test_points_clicked_offline_are_sent_later(open_lab, rest):
    run = exercise(rest)
    lab = open_lab(run, expected_errors=["ERR_"])
    expect(lab.button("Solve")).to_be_visible()
    lab.page.context.set_offline(True)
    lab.click([4, 4], [3, 7])
    expect(lab.page.get_by_text("cannot be reached")).to_be_visible()
    assert lab.colour("front", lab.to_pixels([[4, 4]])[0])[3] == 255
    lab.page.context.set_offline(False)
    expect(lab.count).to_have_text("10")
    assert len(points_of(run)) == 10


def test_a_failed_change_can_be_tried_again(open_lab, rest):
    run = exercise(rest)
    lab = open_lab(run, expected_errors=["507"])
    lab.page.route("**/points", lambda route: route.fulfill(status=507, json={"detail": "Full."}), times=1)
    lab.click([4, 4])
    lab.button("Try again").click()
    expect(lab.count).to_have_text("9")


def test_a_double_click_is_one_click_except_on_step(open_lab, rest):
    lab = open_lab(exercise(rest))
    lab.page.get_by_test_id("step").dblclick()
    lab.shows(3)
    created = []
    lab.page.on("request", lambda request: request.url.endswith("/api/runs") and created.append(request))
    lab.button("Faithful").dblclick()
    expect(lab.count).to_have_text("272")
    lab.step()
    lab.button("Recent").click()
    lab.button("Delete").dblclick()
    expect(lab.button("Keep")).to_be_visible()
    assert len(created) == 1
    assert lab.run.get()["rows"] == 272


def test_a_double_click_on_a_cure_leaves_the_start_alone(open_lab, rest):
    run = Run.create(rest, method="descent", function="x^2", rule="gradient", step_size=1.5)
    run.init(position=[1])
    run.converge()
    lab = open_lab(run)
    cure = lab.button("automatic step")
    cure.hover()
    lab.page.mouse.down()
    lab.page.mouse.up()
    expect(cure).to_be_hidden()
    lab.page.mouse.down(click_count=2)
    lab.page.mouse.up(click_count=2)
    expect(lab.page.locator(".objective .chip")).to_have_text("converged")
    assert run.get()["start_position"] == [1]


def test_playing_does_not_overwrite_a_field_being_typed_in(page, rest):
    page.goto("/functions")
    page.get_by_test_id("play").click()
    field = page.get_by_label("Start x")
    field.clear()
    field.press_sequentially("1.75", delay=300)
    field.press("Enter")

    def stored():
        history = rest.get(f"/api/runs/{page.url.rsplit('/', 1)[1]}/history").json()["history"]
        assert [entry["x"] for entry in history if entry["phase"] == "init"][-1] == 1.75

    eventually(stored)


def test_the_start_menu_names_the_start_on_show(lab):
    menu = lab.page.get_by_role("combobox", name="Start")
    chosen = menu.locator("option:checked")
    menu.select_option("farthest")
    lab.shows(2)
    lab.page.reload()
    expect(chosen).to_have_text("Farthest-first")
    lab.button("Solve").click()
    expect(chosen).to_have_text("Found by Solve")
    lab.button("New start").click()
    expect(chosen).to_have_text("Farthest-first")


def test_a_share_keeps_the_name_of_its_start(open_lab, rest):
    run = Run.create(rest, points=EXERCISE, k=3)
    run.init(start="farthest")
    lab = open_lab(run)
    lab.open(f"/runs/{run.send('share').json()['id']}")
    menu = lab.page.get_by_role("combobox", name="Start")
    expect(menu.locator("option:checked")).to_have_text("Farthest-first")


def test_new_start_works_from_before_the_first_point(open_lab, rest):
    run = Run.create(rest, points=[], k=3)
    run.send("points", add=EXERCISE)
    lab = open_lab(run)
    lab.page.keyboard.press("ArrowLeft")
    expect(lab.count).to_have_text("0")
    lab.button("New start").click()
    expect(lab.sentence).to_contain_text("3 centroids placed among 8 points")


def test_escape_from_an_earlier_step_keeps_the_newest_points(open_lab, rest):
    points = [[x + dx, y] for x in (0, 10, 20) for dx in (0, 1) for y in (0, 1)]
    run = Run.create(rest, points=points, k=3)
    run.init(centroids=[[0, 0], [0, 1], [15, 0]])
    trapped = run.converge()["step"]
    run.send("points", add=[[10.5, 0.5]])
    lab = open_lab(run)
    lab.page.keyboard.press("ArrowLeft")
    lab.shows(trapped)
    lab.button("Escape").click()
    # Each of 12 points is √½ from the centre of its square, and the new one is on a centre.
    expect(lab.page.get_by_test_id("total")).to_have_text("6")
    assert points_of(run) == [*points, [10.5, 0.5]]


def test_a_change_made_offline_is_offered_again(open_lab, rest):
    lab = open_lab(exercise(rest), expected_errors=["ERR_"])
    expect(lab.button("Solve")).to_be_visible()
    lab.page.context.set_offline(True)
    lab.button("Increase Clusters").click()
    expect(lab.page.get_by_text("cannot be reached")).to_be_visible()
    # An outage longer than the page's patience with a dropped connection.
    lab.page.wait_for_timeout(1000)
    lab.page.context.set_offline(False)
    lab.button("Try again").click()
    expect(lab.sentence).to_contain_text("4 centroids")


def hold_new_runs(page):
    """Requests that create a run wait in the returned list until each is told to `continue_`."""
    held = []
    page.route("**/api/runs", lambda route: held.append(route))
    return held


def release_the_only(held, page):
    while not held:
        page.wait_for_timeout(50)
    before = page.url
    held.pop().continue_()
    expect(page).not_to_have_url(before)
    page.wait_for_timeout(500)
    assert not held


def test_pressing_again_while_the_server_is_slow_makes_one_run(lab):
    held = hold_new_runs(lab.page)
    lab.button("Type").click()
    lab.page.get_by_role("dialog").get_by_label("Points").first.fill("(1, 2) (3, 4) (5, 7)")
    for _ in range(2):
        lab.button("Use these").press("Enter")
    release_the_only(held, lab.page)


def test_the_formula_field_follows_an_arriving_run_unless_it_was_typed_in(open_lab, rest):
    run = Run.create(rest, method="descent", function="x^2")
    run.init()
    lab = open_lab(run)
    held, field = hold_new_runs(lab.page), lab.page.get_by_label("Function of x")
    lab.button("Rosenbrock").click()
    field.focus()
    release_the_only(held, lab.page)
    expect(field).to_have_value(lab.run.get()["settings"]["function"])
    lab.button("Double well").click()
    field.fill("x^6")
    release_the_only(held, lab.page)
    expect(field).to_have_value("x^6")
    for _ in range(2):
        field.press("Enter")
    release_the_only(held, lab.page)
    assert lab.run.get()["settings"]["function"] == "x^6"
