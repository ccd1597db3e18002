"""Share links, as their maker and their visitors meet them."""

import re
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser import assert_accessible, run_id, wait_for_step
from tests.sharing.pages import dialog_of, make_link, press, show, started
from tests.support import Run, accepted

MEASURES = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm"]
RUNS = {
    "kmeans": {"example": "blobs", "k": 3},
    "mixture": {"example": "stretched", "k": 3, "method": "mixture", "start": {"start": "random"}},
    "descent": {"method": "descent", "function": "x^2 + 3y^2", "step_size": 0.1},
}
BLOCK_STORAGE = """
for (const name of ["localStorage", "sessionStorage"]) {
  Object.defineProperty(window, name, { get() { throw new DOMException("Denied", "SecurityError"); } });
}
"""


def id_in(url):
    return urlsplit(url).path.rsplit("/", 1)[1]


def writes_of(page):
    """Fills with the last part of the address of each request that stores something."""
    seen = []
    page.on("request", lambda r: r.method == "POST" and "/runs" in r.url and seen.append(id_in(r.url)))
    return seen


def picture(page):
    return page.locator("canvas[data-sheet=points]").evaluate("canvas => canvas.toDataURL()")


def test_the_dialog_says_what_the_link_holds_before_anything_is_stored(page, rest):
    show(page, started(rest, 2, example="penguins", columns=MEASURES), "?colour=species")
    writes = writes_of(page)
    dialog = dialog_of(page, "Share")
    held = dialog.get_by_role("list", name="Columns").get_by_role("listitem")
    expect(held).to_have_text([*MEASURES, "species (colours)"])
    expect(dialog).to_contain_text("the steps since the points last changed")
    expect(dialog).to_contain_text("other columns stay private")
    expect(dialog).to_contain_text("works on this machine only")
    assert_accessible(page)
    assert not writes

    press(dialog, "Create link")
    link = dialog.get_by_label("Link", exact=True).input_value()
    assert_accessible(page)
    dataset = rest.get(f"/api/runs/{id_in(link)}").json()["dataset"]
    columns = rest.get(f"/api/datasets/{dataset}").json()["columns"]
    assert {column["name"] for column in columns} == {*MEASURES, "species"}


def test_a_link_opens_on_the_same_picture(open_page, rest):
    page, visitor = open_page(), open_page()
    look = f"?x={MEASURES[2]}&y={MEASURES[0]}&colour=island"
    show(page, started(rest, 2, example="penguins", columns=MEASURES), look)
    expect(page.get_by_text("Points are coloured by island")).to_be_attached()
    press(page, "Zoom in (+)")
    link = make_link(page)
    query = parse_qs(urlsplit(link).query)
    assert (query["x"], query["y"], query["colour"]) == ([MEASURES[2]], [MEASURES[0]], ["island"])

    visitor.goto(link)
    visitor.reload()
    wait_for_step(visitor, 3)
    expect(visitor.get_by_text("Points are coloured by island")).to_be_attached()
    assert urlsplit(make_link(visitor)).query == urlsplit(link).query
    assert "window" in query


def test_a_link_keeps_the_axis_scales(open_page, rest):
    page, visitor = open_page(), open_page()
    show(page, started(rest, example="faithful", k=2))
    press(page, "View")
    page.get_by_label("Equal axis scales").check()
    page.keyboard.press("Escape")
    visitor.goto(make_link(page))
    press(visitor, "View")
    expect(visitor.get_by_label("Equal axis scales")).to_be_checked()


def test_a_link_keeps_the_race_and_the_colouring_by_destination(open_page, rest):
    page, visitor = open_page(), open_page()
    show(page, started(rest, **RUNS["descent"]))
    rival = re.compile("^Momentum")
    press(page.get_by_role("group", name="Race against"), rival)
    page.get_by_label("Colour by destination").check()
    page.get_by_label("1,000").check()
    visitor.goto(make_link(page))
    expect(visitor.get_by_role("button", name=rival, pressed=True)).to_be_visible()
    expect(visitor.get_by_label("1,000")).to_be_checked()
    expect(visitor.get_by_label("Colour by destination")).to_be_checked()


def test_names_that_are_not_shared_stay_out_of_the_address(page, rest):
    show(page, started(rest, example="faithful", k=2), "?x=salary&y=age&colour=diagnosis&window=1_1_no")
    assert urlsplit(make_link(page)).query == ""


@pytest.mark.parametrize("method", RUNS)
def test_a_visitor_gets_a_copy_only_on_the_first_change(open_page, rest, method):
    page, visitor = open_page(), open_page()
    run = started(rest, 3, **RUNS[method])
    show(page, run)
    page.keyboard.press("ArrowLeft")
    wait_for_step(page, 3)
    link = make_link(page)
    snapshot = Run(rest, {"id": id_in(link)})
    original, frozen = run.get(), snapshot.get()
    assert run.id not in link

    writes = writes_of(visitor)
    visitor.goto(link)
    wait_for_step(visitor, 3)
    expect(visitor.get_by_text("Shared snapshot.")).to_be_visible()
    assert_accessible(visitor)
    visitor.keyboard.press("ArrowLeft")
    wait_for_step(visitor, 2)
    visitor.get_by_test_id("step").click()
    wait_for_step(visitor, 3)
    assert not writes

    visitor.get_by_test_id("step").click()
    wait_for_step(visitor, 4)
    expect(visitor.get_by_text("This is now your own copy")).to_be_visible()
    expect(visitor.get_by_text("Shared snapshot.", exact=True)).to_have_count(0)
    assert writes == ["fork", "step"]
    assert rest.get(f"/api/runs/{run_id(visitor)}").json()["J"] == pytest.approx(original["J"])
    assert (run.get(), snapshot.get()) == (original, frozen)
    expect(dialog_of(visitor, "Recent").get_by_role("listitem")).to_have_count(1)


def test_a_link_can_be_copied_and_revoked_on_a_later_visit(open_page, rest):
    page = open_page(permissions=["clipboard-read", "clipboard-write"], expected_errors=["404"])
    show(page, started(rest, example="faithful", k=2))
    link = make_link(page)
    press(page, "Copy link")
    assert page.evaluate("navigator.clipboard.readText()") == link

    page.goto("/")
    dialog = dialog_of(page, "Recent")
    dialog.get_by_role("tab", name="Shared links").click()
    expect(dialog.get_by_role("link")).to_have_attribute("href", link)
    press(dialog, "Revoke this link")
    assert_accessible(page)
    assert rest.get(f"/api/runs/{id_in(link)}").status_code == 200
    press(dialog, "Revoke")
    expect(dialog.get_by_role("listitem")).to_have_count(0)
    page.goto(link)
    expect(page.get_by_text("This link has been revoked")).to_be_visible()


def test_a_browser_that_stores_nothing_says_so_and_can_still_revoke(page, rest):
    page.add_init_script(BLOCK_STORAGE)
    show(page, started(rest, example="faithful", k=2))
    link = make_link(page)
    expect(page.get_by_text("only until you leave the page")).to_be_visible()
    press(page, "Revoke")
    expect(page.get_by_role("button", name="Create link")).to_be_visible()
    assert rest.get(f"/api/runs/{id_in(link)}").status_code == 404


@pytest.mark.parametrize("method", RUNS)
def test_the_embed_code_works_on_another_site_without_storage(page, browser, rest, course_site, method):
    show(page, started(rest, 1, **RUNS[method]))
    snapshot = Run(rest, {"id": id_in(make_link(page))})
    frozen = snapshot.get()
    address = course_site(page.get_by_label("Embed code", exact=True).input_value())

    with browser.new_context() as context:
        context.add_init_script(BLOCK_STORAGE)
        faults = []
        context.on("weberror", lambda error: faults.append(error.error.message))
        context.on("console", lambda message: message.type == "error" and faults.append(message.text))
        student = context.new_page()
        writes = writes_of(student)
        student.goto(address)
        frame = student.frame_locator("iframe")
        wait_for_step(frame, 2)
        expect(frame.get_by_role("banner")).to_have_count(0)
        assert not writes
        for step in (3, 4):
            frame.get_by_test_id("step").click()
            wait_for_step(frame, step)
    assert (writes, faults) == (["fork", "step", "step"], [])
    assert snapshot.get() == frozen


def test_the_whole_page_cannot_be_framed(browser, server, rest, course_site):
    shared = accepted(started(rest, example="faithful", k=2).send("share"), 201)["id"]
    with browser.new_context() as context:
        student = context.new_page()
        with student.expect_console_message(lambda message: "frame-ancestors" in message.text):
            student.goto(course_site(f'<iframe src="{server}/runs/{shared}"></iframe>'))
        expect(student.frame_locator("iframe").get_by_test_id("plot")).to_have_count(0)


@pytest.mark.parametrize("method", RUNS)
def test_the_page_follows_a_run_that_another_tool_drives(page, rest, method):
    run = Run.create(rest, **{name: value for name, value in RUNS[method].items() if name != "start"})
    show(page, run)
    for call in (run.init, run.step, run.converge, lambda: run.rewind(step=2)):
        state = call()
        wait_for_step(page, state["step"])
        if state["J"] is not None:
            assert float(page.get_by_test_id("objective").inner_text()) == pytest.approx(state["J"], 1e-5)
    expect(dialog_of(page, "Recent").get_by_role("listitem")).to_have_count(0)


def test_the_page_follows_new_points(page, rest):
    run = started(rest, 1, points=[[0, 0], [1, 1], [5, 5]], k=2)
    show(page, run)
    before = picture(page)
    wait_for_step(page, run.points(add=[[9, 2]])["step"])
    expect(page.get_by_test_id("point-count")).to_have_text("4")
    assert picture(page) != before
