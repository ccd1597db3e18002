"""A server that a class reaches, and course pages that embed it."""

import re

import pytest
from playwright.sync_api import expect

from scripts.live_server import serve
from tests.browser import run_id, wait_for_step
from tests.sharing.pages import dialog_of, make_link, press, show, started
from tests.support import Run, accepted
from tests.tables.test_page import cluster, pick

# Browsers give a page on plain HTTP no clipboard, except on loopback.
PLAIN_HTTP = "window.clipboard = navigator.clipboard; delete Navigator.prototype.clipboard"


@pytest.fixture(scope="module")
def reachable():
    with serve("--allow-origin", "https://example.edu") as running:
        yield running


def test_students_follow_the_lecturers_address_and_get_their_own_copy(open_page, reachable):
    lecturer, student = (open_page(base_url=reachable.url) for _ in range(2))
    lecturer.goto("/functions")
    original = run_id(lecturer)
    student.goto(lecturer.url)
    expect(student.get_by_text("You are following this run.")).to_be_visible()
    lecturer.get_by_test_id("step").click()
    wait_for_step(student, 2)
    student.get_by_test_id("step").click()
    wait_for_step(student, 3)
    expect(student.get_by_text("This is now your own copy.")).to_be_visible()
    assert run_id(student) != original
    assert Run(reachable.client, {"id": original}).get()["step"] == 2


def test_an_uploaded_table_is_only_its_owners_and_goes_with_its_run(open_page, reachable):
    lecturer, student = (open_page(base_url=reachable.url, expected_errors=["403"]) for _ in range(2))
    lecturer.goto("/")
    first = run_id(lecturer)
    pick(lecturer, b"height,weight\n1,2\n3,5\n8,1\n9,9\n4,4\n")
    with lecturer.expect_response("**/datasets/upload") as upload:
        cluster(lecturer, 5)
    lecturer.wait_for_url(lambda url: first not in url)
    student.goto(lecturer.url)
    expect(student.get_by_text("Ask its owner for a share link.")).to_be_visible()

    dataset = f"/api/datasets/{upload.value.json()['id']}"
    assert reachable.client.get(dataset).status_code == 403
    dialog = dialog_of(lecturer, "Recent")
    press(dialog, re.compile("^Delete table"))
    press(dialog, "Delete")
    expect(dialog.get_by_role("listitem")).to_have_count(0)
    assert reachable.client.get(dataset).status_code == 404


def test_on_plain_http_a_link_is_shown_and_copied(open_page, rest):
    page = open_page(permissions=["clipboard-read", "clipboard-write"])
    page.add_init_script(PLAIN_HTTP)
    show(page, started(rest, example="faithful", k=2))
    link = make_link(page)
    expect(page.get_by_text("will not show in an https page")).to_be_visible()
    press(page, "Copy link")
    assert page.evaluate("clipboard.readText()") == link
    press(page, "Done")
    dialog = dialog_of(page, "Recent")
    dialog.get_by_role("tab", name="Shared links").click()
    expect(dialog.get_by_text(link)).to_be_visible()


def test_twenty_embeds_work_and_let_their_page_scroll(browser, server, rest, course_site):
    live = started(rest, example="faithful", k=2)
    ids = [live.id] * 7 + [accepted(live.send("share"), 201)["id"]] * 13
    frames = "".join(f'<iframe src="{server}/embed/{id}" width=420 height=300></iframe>' for id in ids)
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        page = context.new_page()
        page.goto(course_site(frames))
        embeds = [page.locator("iframe").nth(index).content_frame for index in range(20)]
        for embed in reversed(embeds):
            embed.owner.scroll_into_view_if_needed()
            wait_for_step(embed, 1)
        page.mouse.move(200, 100)
        page.mouse.wheel(0, 300)
        page.wait_for_function("scrollY > 100")
        embeds[-1].get_by_test_id("step").click()
        wait_for_step(embeds[-1], 2)
        live.step()
        embeds[6].owner.scroll_into_view_if_needed()
        wait_for_step(embeds[6], 2)
