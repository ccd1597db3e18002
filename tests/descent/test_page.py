import re

import pytest
from playwright.sync_api import expect

from tests.browser import PHONE, assert_accessible, run_id, wait_for_step
from tests.descent.walking import ROSENBROCK
from tests.sharing.test_figures import figure
from tests.support import Run

ACCENT, AMBER, WARNING = (0x3B, 0x55, 0xD9), (0xC9, 0x7A, 0x08), (0xC2, 0x37, 0x1F)

# The count and the bounding box, in the page's pixels, of one sheet's opaque pixels of one colour.
PAINTED = """([sheet, colour]) => {
  const canvas = document.querySelector(`canvas[data-sheet=${sheet}]`);
  const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const { x, y } = canvas.getBoundingClientRect();
  const found = { count: 0, left: 1e9, right: 0, top: 1e9, bottom: 0 };
  for (let at = 0; at < data.length; at += 4) {
    if (data[at + 3] < 250 || colour.some((part, index) => Math.abs(data[at + index] - part) > 2)) continue;
    const [across, down] = [x + at / 4 % width, y + Math.floor(at / 4 / width)];
    found.count++;
    [found.left, found.right] = [Math.min(found.left, across), Math.max(found.right, across)];
    [found.top, found.bottom] = [Math.min(found.top, down), Math.max(found.bottom, down)];
  }
  return found;
}"""


@pytest.fixture
def show(open_page, rest):
    """Opens a run that was started over REST."""

    def open_run(function, position, *, at="runs", options=None, **settings):
        run = Run.create(rest, method="descent", function=function, **settings)
        step = run.init(position=position)["step"] if position else 0
        page = open_page(reduced_motion="reduce", **options or {})
        page.goto(f"/{at}/{run.id}")
        wait_for_step(page, step)
        return page, run

    return open_run


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def painted(page, colour, sheet="front"):
    page.evaluate("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page.evaluate(PAINTED, [sheet, colour])


def previewing(page, **sent):
    """Waits for the answer to a preview whose body has these fields."""
    return page.expect_response(
        lambda answer: (
            answer.url.endswith("/api/preview")
            and all(answer.request.post_data_json.get(name) == value for name, value in sent.items())
        )
    )


def middle(page):
    box = page.get_by_test_id("plot").bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_it_opens_ready_to_play_and_ends_at_the_minimum(page, rest):
    page.goto("/functions")
    wait_for_step(page, 1)
    expect(page.get_by_test_id("equation").locator(".katex")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollHeight") <= 768
    assert_accessible(page)
    page.get_by_test_id("play").click()
    expect(page.locator(".sentence")).to_contain_text("f fell")
    button(page, "Finish").click()
    expect(page.get_by_test_id("step")).to_have_text("Done")
    state = rest.get(f"/api/runs/{run_id(page)}").json()
    assert state["status"] == "converged"
    assert float(page.get_by_test_id("objective").inner_text()) == pytest.approx(state["J"], rel=1e-5)
    page.reload()
    wait_for_step(page, state["step"])


def test_a_parabola_that_opens_downward_is_a_warning(show):
    for start, drawn, absent in (1.3, AMBER, WARNING), (0.4, WARNING, AMBER):
        page, _ = show("x^4 - 2x^2", [start], rule="newton")
        page.keyboard.press("ArrowRight")
        wait_for_step(page, 2)
        assert painted(page, drawn)["count"] > 300
        assert painted(page, absent)["count"] == 0


def test_the_slider_widens_the_parabola_live_and_stores_only_when_let_go(show):
    page, run = show("x^2", [1], step_size=0.02)
    expect(page.get_by_text("2/λmax = 1")).to_be_visible()
    page.get_by_test_id("step").click()
    wait_for_step(page, 2)
    narrow = painted(page, AMBER)
    track = page.get_by_role("slider", name="Step size h").bounding_box()
    page.mouse.move(track["x"] + track["width"] / 2, track["y"] + track["height"] / 2)
    with previewing(page, resolution=0) as answer:
        page.mouse.down()
    tried = answer.value.json()["start"]["surrogate"]["step_size"]
    assert run.get()["step"] == 2
    page.mouse.up()
    wait_for_step(page, 5)
    wide = painted(page, AMBER)
    assert wide["right"] - wide["left"] > 1.5 * (narrow["right"] - narrow["left"])
    assert (run.get()["settings"]["step_size"], run.get()["position"]) == (tried, [1])


def test_dragging_the_start_moves_the_whole_path_and_stores_nothing(show):
    # Started on its minimum, the run is drawn in the middle of the plot.
    page, run = show("x^2 + 3y^2", [0, 0], step_size=0.1)
    x, y = middle(page)
    page.mouse.move(x, y)
    page.mouse.down()
    with previewing(page, resolution=0) as answer:
        page.mouse.move(x + 200, y - 100)
    start = answer.value.json()["path"]["positions"][0]
    assert start[0] == pytest.approx(2 * start[1], rel=0.02)
    expect(page.get_by_label("Start x")).to_have_value(str(start[0]))
    path = painted(page, ACCENT)
    assert (path["left"], path["right"]) == pytest.approx((x, x + 200), abs=15)
    assert run.get()["step"] == 1
    page.mouse.up()
    wait_for_step(page, 3)
    assert run.get()["position"] == start


@pytest.mark.parametrize(
    ("function", "start", "settings", "words", "cure"),
    [
        ("x - ln x", [3], {"rule": "newton"}, "not defined", "Use damped Newton"),
        ("x^4 - 2x^2", [0.2], {"rule": "newton"}, "a maximum", "Use damped Newton"),
        ("x^2", [1], {"step_size": 1.1}, "must be under 1 here", "Use an automatic step"),
        ("x^3 - 3x", [-1.2], {}, "keeps falling", "Look for a better start"),
        ("x^2 + (y^2-1)^2", [1, 0], {}, "a saddle", "Start a little to one side"),
        ("x^2 + (y^2-1)^2", [1, 0], {"rule": "newton"}, "a saddle", "Use damped Newton"),
        ("x^4+y^4+4xy", [1, 1], {}, "a saddle", "Start a little to one side"),
        ("x^4+y^4+4xy", [1, 1], {"rule": "newton"}, "a saddle", "Use damped Newton"),
    ],
)
def test_a_failure_is_annotated_and_cured_in_one_click(show, function, start, settings, words, cure):
    page, run = show(function, start, **settings)
    button(page, "Finish").click()
    expect(page.locator(".descent-callout")).to_contain_text(words)
    # The cure takes the button away, and the second click must not fall through to the plot.
    button(page, cure).dblclick(delay=60)
    expect(button(page, "Pause (Space)").or_(page.locator(".chip.good"))).to_be_visible()
    assert [entry["phase"] for entry in run.get("history")["history"]].count("init") == 2
    assert run.converge()["status"] == "converged"


def test_a_formula_is_typeset_and_a_mistake_is_pointed_at(show, rest):
    page, run = show("x^2", [1], options={"expected_errors": ["422"]})
    field = page.get_by_label("Function of x")
    field.fill("x^2 + <b>y</b>")
    expect(page.locator(".formula-mistake mark")).to_have_text("<")
    assert_accessible(page)
    field.fill("(x - 1)² + 2y²")
    expect(page.locator(".formula-typeset annotation")).to_contain_text("2 y^{2}")
    field.press("Enter")
    expect(page).not_to_have_url(re.compile(run.id))
    expect(page.get_by_test_id("equation").locator("annotation")).to_contain_text("f(x, y)")
    assert len(rest.get(f"/api/runs/{run_id(page)}").json()["position"]) == 2


def test_finish_says_that_it_stopped_at_its_limit(show):
    page, run = show(ROSENBROCK, [-1.2, 1])
    button(page, "Finish").click()
    expect(page.locator(".note")).to_contain_text("still moving after 1,000 iterations")
    button(page, "Keep going").click()
    expect(page.locator(".note")).to_contain_text("2,000 iterations")
    assert run.get()["iteration"] == 2000


def test_a_start_is_typed_while_it_plays_on_a_slow_network(show):
    page, run = show("x^4/4 - x^2 + x/4", [2.2], step_size=0.01)
    page.route("**/api/runs/*/step", lambda route: (page.wait_for_timeout(100), route.continue_()))
    page.get_by_test_id("play").click()
    field = page.get_by_label("Start x")
    field.select_text()
    field.press_sequentially("1.75", delay=250)
    with page.expect_response("**/init"):
        field.press("Enter")
    assert run.get()["start_position"] == [1.75]
    page.unroute_all(behavior="ignoreErrors")


def test_a_correction_keeps_the_typed_start_and_step_size_and_shows_the_names(show, rest):
    page, run = show("f(w, b) = w^2 + b^2", None)
    page.get_by_test_id("step").click()
    for label, text in ("Start w", "3/2"), ("Start b", "−2"), ("Type Step size h", "1/8"):
        page.get_by_label(label).fill(text)
    page.get_by_label("Function of x").fill("f(w, b) = w^2 + 3b^2")
    page.keyboard.press("Enter")
    expect(page).not_to_have_url(re.compile(run.id))
    state = rest.get(f"/api/runs/{run_id(page)}").json()
    assert (state["position"], state["settings"]["step_size"]) == ([1.5, -2], 0.125)
    expect(page.get_by_label("Type Step size h")).to_have_value("0.125")
    expect(page.get_by_test_id("equation").locator("annotation")).to_contain_text("f(w, b)")


def test_exact_line_search_is_chosen_in_the_page(show):
    page, run = show("½(x₁² + 10x₂²)", [10, 1])
    page.get_by_role("combobox", name="Step").select_option("Exact line search")
    expect(page.locator(".sentence")).to_contain_text("lowest at h = 0.182")
    page.get_by_test_id("step").click()
    expect(page.locator(".sentence")).to_contain_text("Hopped")
    assert run.get()["position"] == pytest.approx([90 / 11, -9 / 11])


def test_a_start_off_screen_is_brought_into_view(show):
    page, run = show("x^2 + 3y^2", [1, 1], step_size=0.1)
    run.init(position=[400, -300])
    wait_for_step(page, 2)
    assert painted(page, ACCENT)["count"] > 50
    page.get_by_label("Start y").fill("9000")
    page.keyboard.press("Enter")
    wait_for_step(page, 4)
    assert painted(page, ACCENT)["count"] > 50


def test_a_slow_rule_is_coloured_by_where_it_is_heading_and_never_by_another_rules_map(show):
    page, _ = show(ROSENBROCK, [-1.2, 1], rule="damped-newton")
    page.get_by_label("Colour by destination").click()
    key = page.get_by_role("list", name="Where the starts end")
    expect(key).to_have_text("Minimum at (1, 1) 100%")
    page.route("**/basins", lambda route: None)
    page.get_by_role("combobox", name="Rule").select_option("gradient")
    expect(key).to_have_text("Trying every start…")
    page.unroute_all(behavior="ignoreErrors")
    expect(key).to_have_text("Slowly to the minimum at (1, 1) 100%", timeout=30_000)


def test_an_exported_map_has_its_key(show):
    page, _ = show("x^4 - 2x^2", [0.5])
    page.get_by_label("Colour by destination").click()
    expect(page.get_by_role("list", name="Where the starts end")).to_contain_text("Minimum at x = 1")
    assert "Minimum at x\u00a0=\u00a0−1" in figure(page, "SVG").decode()


def test_a_race_shows_newton_doubling_its_digits(show):
    page, _ = show("e^x - 2x", [1.5], step_size=0.1)
    button(page, "Newton").click()
    lines = page.get_by_test_id("race-chart").locator("g:has(> path)")
    expect(lines).to_have_count(2)
    newton, gradient = (
        [float(dot.get_attribute("cy")) for dot in line.locator("circle").all()] for line in lines.all()
    )
    assert newton[4] - newton[3] == pytest.approx(2 * (newton[3] - newton[2]), rel=0.1)
    assert gradient[10] - gradient[9] == pytest.approx(gradient[9] - gradient[8], rel=0.1)


def test_the_dial_gives_the_slope_along_a_direction(show):
    page, _ = show("x^2 + y^2", [1.5, 2])
    page.get_by_role("tab", name="Slope").click()
    for angle, slope in ("0", "5"), ("90", "0"), ("120", "−2.5"), ("180", "−5"):
        page.get_by_role("slider", name="Angle").fill(angle)
        expect(page.get_by_test_id("slope")).to_have_text(slope)
    assert_accessible(page)


def test_the_plane_is_coloured_by_minimum_and_recomputed_on_zoom(show):
    page, _ = show("(x^2 + y - 11)^2 + (x + y^2 - 7)^2", [0, 0], rule="damped-newton")
    # The preset's window reaches to x = 5.5.
    with page.expect_request(
        lambda sent: (
            sent.url.endswith("/api/preview") and sent.post_data_json.get("window", {"x": [0, 0]})["x"][1] > 8
        )
    ):
        button(page, "Zoom out (−)").click()
    page.get_by_label("Colour by destination").click()
    key = page.get_by_role("list", name="Where the starts end")
    expect(key.get_by_role("listitem")).to_have_count(4)
    expect(key).to_contain_text("(3, 2)")


def test_a_tap_sets_the_start_on_a_phone(show):
    options = {"viewport": PHONE, "has_touch": True, "color_scheme": "dark"}
    page, run = show("x^2 + y^2", [0, 0], options=options)
    x, y = middle(page)
    page.touchscreen.tap(x - 80, y - 80)
    wait_for_step(page, 3)
    across, up = run.get()["position"]
    assert up == pytest.approx(-across, rel=0.05)
    assert up > 0
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert_accessible(page)


def test_an_embedded_run_without_a_start_steps_and_follows_rest(show):
    page, run = show("x^2 + y^2", None, at="embed", step_size=0.1)
    page.get_by_test_id("step").click()
    wait_for_step(page, 1)
    run.approximate()
    wait_for_step(page, 2)
    assert painted(page, AMBER)["count"] > 100
