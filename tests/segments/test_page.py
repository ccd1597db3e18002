import pytest
from playwright.sync_api import expect

from tests.browser import PHONE, assert_accessible, run_id, wait_for_step
from tests.segments.support import as_csv, column, customers
from tests.tables.files import parsed

RECORDS = customers()


def choose(scope, records, name):
    scope.locator("input[type=file]").set_input_files(
        {"name": name, "mimeType": "text/csv", "buffer": as_csv(records)}
    )


def shows(page, k):
    expect(page.get_by_role("textbox", name="Name of segment")).to_have_count(k)
    expect(page.locator(".segments")).to_have_attribute("aria-busy", "false")


def opened(page):
    page.goto("/segments")
    choose(page, RECORDS, "customers.csv")
    shows(page, 3)


def state(page):
    return page.request.get(f"/api/runs/{run_id(page)}").json()


def test_from_a_file_to_named_segments_a_report_and_next_months_file(page):
    opened(page)
    expect(page.get_by_text("Distinct groups")).to_be_visible()
    expect(page.get_by_role("link", name="Segments")).to_have_attribute("aria-current", "page")
    for number, name in enumerate(["Gold", "<b>Silver"], 1):
        page.get_by_role("textbox", name=f"Name of segment {number}").fill(name)
    with page.expect_response(lambda answer: answer.url.endswith("/names") and "Silver" in answer.text()):
        page.keyboard.press("Enter")
    page.reload()
    expect(page.get_by_role("textbox", name="Name of segment 1")).to_have_value("Gold")
    expect(page.get_by_role("button", name="3 segments, suggested")).to_have_attribute("aria-pressed", "true")
    assert_accessible(page)

    page.get_by_role("button", name="Report").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="To read and print").click()
    assert "&lt;b&gt;Silver" in download.value.path().read_text("utf-8")

    page.get_by_role("button", name="Apply to another table").click()
    dialog, later = page.get_by_role("dialog"), customers(30, seed=1)
    choose(dialog, [{"Spend": 1, "Other": 2}], "wrong.csv")
    expect(dialog.get_by_role("alert")).to_contain_text("'Days'")
    dialog.locator("input[type=file]").set_input_files(
        {"name": "June.csv", "mimeType": "text/csv", "buffer": as_csv(later).replace(b",", b";")}
    )
    with page.expect_download() as download:
        dialog.get_by_role("button", name="CSV").click()
    labelled = download.value.path().read_bytes()
    assert b"," not in labelled
    header, *rows = parsed(labelled.replace(b";", b","))
    assert header == [*later[0], "cluster", "segment", "distance"]
    assert {row[-2] for row in rows} == {"Gold", "<b>Silver", "Segment 3"}

    page.keyboard.press("Escape")
    page.get_by_role("button", name="4 segments").click()
    shows(page, 4)
    expect(page.get_by_role("button", name="3 segments, suggested")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("textbox", name="Name of segment 1")).to_have_value("Gold")


def test_the_report_waits_for_a_name_that_is_on_its_way(page):
    opened(page)
    held = []
    page.route("**/names", lambda route: held.append(route))
    page.get_by_role("textbox", name="Name of segment 1").fill("Gold")
    page.get_by_role("button", name="Report").click()
    item = page.get_by_role("button", name="To read and print")
    expect(item).to_be_disabled()
    held[0].continue_()
    with page.expect_download() as download:
        item.click()
    assert "Gold" in download.value.path().read_text("utf-8")


@pytest.fixture
def page(open_page):
    return open_page(expected_errors=["/predict"])


def test_another_k_a_changed_recipe_and_a_row_left_out(page):
    opened(page)
    page.get_by_role("button", name="4 segments").click()
    shows(page, 4)
    first = run_id(page)

    page.get_by_role("radio", name="Recipe").check()
    page.get_by_role("combobox", name="Use of Region").select_option("category")
    assert_accessible(page)
    page.get_by_role("button", name="Segment again").click()
    page.wait_for_url(lambda url: first not in url)
    shows(page, 4)
    assert column(state(page)["recipe"], "Region")["use"] == "category"
    page.go_back()
    shows(page, 4)

    found = page.request.get(f"/api/runs/{first}/segments").json()["map"]
    top, picture = found["y"].index(max(found["y"])), page.get_by_role("img", name="The rows")
    box = picture.bounding_box()
    x, y = (10 + 300 * found["x"][top]) / 320 * box["width"], 6 / 220 * box["height"]
    picture.click(position={"x": x, "y": y})
    page.get_by_role("button", name="Leave 1 row out").click()
    expect(page.get_by_text("labelled afterwards")).to_be_visible()
    assert state(page)["recipe"]["left_out"] == [found["rows"][top]]


def test_the_same_run_can_be_watched_step_by_step(open_page):
    page = open_page(viewport=PHONE, color_scheme="dark")
    opened(page)
    run = run_id(page)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert_accessible(page)
    page.get_by_role("button", name="Watch step by step").click()
    wait_for_step(page, 1)
    page.get_by_test_id("step").click()
    wait_for_step(page, 2)
    page.get_by_role("button", name="Back to the segments").click()
    shows(page, 3)
    assert run_id(page) == run

    page.get_by_role("button", name="4 segments").click()
    shows(page, 4)
    page.get_by_role("button", name="Watch step by step").click()
    expect(page.get_by_text("4 centroids placed").first).to_be_attached()


def test_a_table_on_the_clustering_page_is_offered_to_the_workspace(page):
    page.goto("/")
    page.get_by_role("button", name="Your table").click()
    choose(page.get_by_role("dialog"), RECORDS, "customers.csv")
    page.get_by_role("checkbox", name="Spend").uncheck()
    page.get_by_role("button", name="Find segments").click()
    shows(page, 2)
    assert state(page)["columns"] == ["Days"]
