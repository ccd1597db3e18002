"""The runs that the browser remembers, and runs as files."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser import PHONE, assert_accessible, run_id, wait_for_step
from tests.sharing.pages import dialog_of, downloaded, export, press, show, started
from tests.support import Run
from tests.tables.test_page import cluster, pick

NAME = '<img src=x> "Week 3" / 聚类'


def touch(page, rest):
    """A run that the user has taken a step in."""
    run = started(rest, 1, example="faithful", k=2)
    show(page, run)
    page.get_by_test_id("step").click()
    wait_for_step(page, 3)
    return run


def test_examples_are_listed_only_once_they_are_played(page):
    page.goto("/functions")
    wait_for_step(page, 1)
    page.goto("/")
    wait_for_step(page, 1)
    first = run_id(page)
    press(page, re.compile("Moons", re.IGNORECASE))
    expect(page).not_to_have_url(re.compile(first))
    dialog = dialog_of(page, "Recent")
    expect(dialog).to_contain_text("A run appears here once")
    assert_accessible(page)
    press(dialog, "Close")

    for step in (2, 3):
        page.get_by_test_id("step").click()
        wait_for_step(page, step)
    listed = dialog_of(page, "Recent").get_by_role("listitem")
    expect(listed).to_have_count(1)
    expect(listed).to_contain_text("Moons, 300 points")
    expect(listed.locator("img")).to_be_visible()


def test_the_users_own_table_is_listed_at_once(page):
    page.goto("/")
    wait_for_step(page, 1)
    pick(page, b"height,weight\n1,2\n3,5\n8,1\n9,9\n4,4\n")
    cluster(page, 5)
    expect(dialog_of(page, "Recent").get_by_role("listitem")).to_contain_text(["table.csv"])


def test_a_run_is_named_and_reopened_by_keyboard(open_page, rest):
    page = open_page(viewport=PHONE, color_scheme="dark")
    run = touch(page, rest)
    page.goto("/lessons")
    dialog = dialog_of(page, "Recent")
    dialog.get_by_role("button", name="Rename").press("Enter")
    assert_accessible(page)
    page.keyboard.type(NAME)
    page.keyboard.press("Enter")
    expect(dialog.locator(".kept-text b")).to_have_text(NAME)
    assert_accessible(page)
    assert run.get()["name"] == NAME
    page.keyboard.press("Enter")
    wait_for_step(page, 3)
    assert run_id(page) == run.id


def test_deleting_asks_first_and_leaves_the_run(page, rest):
    run = touch(page, rest)
    dialog = dialog_of(page, "Recent")
    press(dialog, re.compile("^Delete "))
    press(dialog, "Keep")
    assert rest.get(run.path).status_code == 200
    press(dialog, re.compile("^Delete "))
    press(dialog, "Delete")
    expect(dialog.get_by_role("listitem")).to_have_count(0)
    assert rest.get(run.path).status_code == 404
    wait_for_step(page, 1)


def test_a_double_click_deletes_nothing_and_a_deleted_run_leaves_no_dead_link(page):
    page.goto("/functions")
    run = run_id(page)
    for step in (2, 3):
        page.get_by_test_id("step").click()
        wait_for_step(page, step)
    dialog = dialog_of(page, "Recent")
    dialog.get_by_role("button", name=re.compile("^Delete ")).dblclick()
    expect(dialog.get_by_role("alert")).to_be_visible()
    assert page.request.get(f"/api/runs/{run}").ok
    press(dialog, "Delete")
    expect(page.locator("nav a", has_text="Functions")).to_have_attribute("href", "/functions")


def test_a_run_that_is_gone_leaves_the_list(open_page, rest):
    page = open_page(expected_errors=["404"])
    run = touch(page, rest)
    page.goto("/")
    rest.delete(run.path)
    dialog = dialog_of(page, "Recent")
    dialog.locator(".kept-main").click()
    expect(page.get_by_text("is no longer on the server")).to_be_visible()
    expect(dialog.get_by_role("listitem")).to_have_count(0)


def test_the_list_is_bounded_but_keeps_named_runs(page, rest):
    page.goto("/lessons")
    old = [{"id": f"r{n}", "name": None, "title": f"Run {n}", "detail": "", "time": n} for n in range(60)]
    old[0]["name"] = "Oldest"
    page.evaluate("old => localStorage.setItem('descent-lab:runs', JSON.stringify(old))", old)
    touch(page, rest)
    listed = dialog_of(page, "Recent").get_by_role("listitem")
    expect(listed).to_have_count(41)
    expect(listed.last).to_contain_text("Oldest")


def test_a_damaged_list_does_no_harm(page, rest):
    page.goto("/lessons")
    page.evaluate("localStorage.setItem('descent-lab:runs', '{not json')")
    touch(page, rest)
    expect(dialog_of(page, "Recent").get_by_role("listitem")).to_have_count(1)


def open_file(page, name, content):
    with page.expect_file_chooser() as waiting:
        press(dialog_of(page, "Recent"), "Open a saved run")
    waiting.value.set_files({"name": name, "mimeType": "application/octet-stream", "buffer": content})


@pytest.mark.parametrize(
    "settings",
    [
        {"example": "penguins"},
        {"example": "faithful", "method": "mixture", "k": 2},
        {"method": "descent", "function": "x^4 - x"},
    ],
)
def test_a_saved_run_opens_whole(page, rest, settings):
    run = started(rest, 2, name=NAME, **settings)
    show(page, run)
    name, content = downloaded(page, lambda: export(page, "Save to a file"))
    assert name == "img-src-x-Week-3-聚类.descentlab"
    history = run.get("history")
    page.goto("/lessons")
    rest.delete(run.path)

    open_file(page, name, content)
    wait_for_step(page, 3)
    assert Run(rest, {"id": run_id(page)}).get("history") == history
    expect(dialog_of(page, "Recent").get_by_role("listitem")).to_contain_text(NAME)


def test_another_file_is_refused_in_a_sentence(open_page):
    page = open_page(expected_errors=["422"])
    page.goto("/lessons")
    open_file(page, "notes.descentlab", b"not a run")
    expect(page.get_by_text("This is not a saved run")).to_be_visible()
    expect(page.get_by_role("button", name="Open a saved run")).to_be_enabled()
