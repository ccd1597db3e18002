import json
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.browser import PHONE, assert_accessible, run_id, wait_for_step
from tests.tables.files import PENGUINS, parsed, workbook

SEND = """([kind, name, text]) => {
    const data = new DataTransfer();
    if (name) data.items.add(new File([text], name));
    else data.setData("text/plain", text);
    const options = { bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data };
    document.body.dispatchEvent(new (kind === "paste" ? ClipboardEvent : DragEvent)(kind, options));
}"""
# Where a colour is drawn, fully, on any of the plot's canvases.
FIND_COLOUR = """(colour) => [...document.querySelectorAll("[data-testid=plot] canvas")].flatMap((canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const { left, top } = canvas.getBoundingClientRect();
    const found = [];
    for (let at = 0; at < data.length; at += 4) {
        if (data[at + 3] > 150 && colour.every((part, index) => Math.abs(data[at + index] - part) < 3)) {
            found.push([left + at / 4 % canvas.width, top + Math.floor(at / 4 / canvas.width)]);
        }
    }
    return found;
})"""
WATCH_PROGRESS = """() => new MutationObserver(() => {
    window.sawProgress ||= document.querySelector("dialog [role=progressbar]") !== null;
}).observe(document.body, { childList: true, subtree: true })"""


def start(page):
    page.goto("/")
    wait_for_step(page, 1)


def pick(page, content, name="table.csv"):
    page.get_by_role("button", name="Your table").click()
    page.locator("dialog input[type=file]").set_input_files(
        {"name": name, "mimeType": "text/csv", "buffer": content}
    )
    return page.get_by_role("dialog", name=name)


def cluster(page, rows):
    page.get_by_role("button", name="step by step").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.get_by_test_id("point-count")).to_have_text(str(rows))


def ask(page, what=""):
    return page.request.get(f"/api/runs/{run_id(page)}{what}").json()


def solved_penguins(page):
    start(page)
    expect(pick(page, PENGUINS).get_by_role("checkbox", name="the year of the record")).not_to_be_checked()
    cluster(page, 344)
    state = page.request.post(f"/api/runs/{run_id(page)}/converge").json()
    wait_for_step(page, state["step"])
    return state


def export(page, item):
    page.get_by_role("button", name="Export").click()
    page.get_by_role("button", name=item).click()


def test_penguins_from_a_file_to_a_labelled_file(page):
    state = solved_penguins(page)
    assert (len(state["columns"]), state["settings"]["standardize"]) == (4, True)

    page.get_by_role("tab", name="Profiles").click()
    page.get_by_role("button", name="Enlarge Profiles").click()
    centroids = page.get_by_role("region", name="Centroids").get_by_role("row")
    masses = [f"{centroid[3]:.0f}" for centroid in state["centroids"]]
    expect(centroids.filter(has_text="body_mass_g").get_by_role("cell")).to_have_text([*masses, "4202"])
    gentoo = page.get_by_role("row").filter(has_text="Gentoo").get_by_role("cell")
    expect(gentoo).to_have_text([*map(str, ask(page, "/groups?column=species")["counts"][1]), "124"])
    assert_accessible(page)
    page.keyboard.press("Escape")

    with page.expect_download() as download:
        export(page, "Rows with their clusters")
    rows = parsed(download.value.path().read_bytes())
    assert [row[:-1] for row in rows] == parsed(PENGUINS)
    assert [row[-1] for row in rows[1:]] == [
        "" if j is None else str(j + 1) for j in ask(page, "/labels")["labels"]
    ]


def test_colouring_by_a_column_and_hovering_a_row(page):
    solved_penguins(page)
    first_colour = [0x94, 0x57, 0xE0]
    assert not page.evaluate(FIND_COLOUR, first_colour)
    page.get_by_role("button", name="View").click()
    page.get_by_label("Colour by").select_option("species")
    page.keyboard.press("Escape")
    expect(page.get_by_text("coloured by species: Adelie, Gentoo, Chinstrap")).to_be_attached()
    page.evaluate("new Promise((done) => setTimeout(() => requestAnimationFrame(done), 200))")
    page.mouse.move(*min(page.evaluate(FIND_COLOUR, first_colour)))
    expect(page.locator(".row-details")).to_contain_text("speciesAdelie")


def test_the_columns_and_standardising_can_change_later(page):
    solved_penguins(page)
    page.get_by_role("button", name="4 columns").click()
    page.get_by_role("checkbox", name="bill_depth_mm").uncheck()
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_role("button", name="3 columns")).to_be_visible()
    page.get_by_role("switch", name="Standardise").click()
    expect(page.get_by_text("'body_mass_g' carries over 99% of the variance")).to_be_visible()
    assert not ask(page)["settings"]["standardize"]
    page.get_by_role("button", name="Standardise").click()
    expect(page.get_by_role("switch", name="Standardise")).to_be_checked()
    assert ask(page)["columns"] == ["bill_length_mm", "flipper_length_mm", "body_mass_g"]


@pytest.mark.parametrize(
    "options", [{}, {"viewport": PHONE, "color_scheme": "dark"}], ids=["laptop", "phone"]
)
def test_each_choice_in_the_preview_can_be_changed(open_page, options):
    start(page := open_page(**options))
    dialog = pick(page, "身高;<b>重</b>\n1.250;1\n2.500;2\n3.750;4\n5.000;9\n".encode("gbk"))
    expect(dialog).to_contain_text("read as Windows-1252")
    expect(dialog).to_contain_text("can be read in two ways")
    assert_accessible(page)
    dialog.get_by_label("Encoding").select_option("GBK")
    expect(dialog.get_by_role("checkbox", name="<b>重</b>")).to_be_checked()
    dialog.get_by_label("Header").select_option("None")
    expect(dialog).to_contain_text("5 rows")
    dialog.get_by_label("Header").select_option("Row 1")
    dialog.get_by_role("button", name="The comma is decimal").click()
    expect(dialog.get_by_label("Decimal mark")).to_have_value(",")
    expect(dialog).not_to_contain_text("two ways")
    cluster(page, 4)
    assert ask(page, "/points")["points"][0] == [1250, 1]


def test_a_refused_file_can_be_mended_by_an_option(open_page):
    start(page := open_page(expected_errors=["422"]))
    dialog = pick(page, "長さ、幅,b\n1,2\n3,4\n".encode("shift_jis"))
    expect(dialog.get_by_role("alert")).to_contain_text("set Encoding")
    dialog.get_by_label("Encoding").select_option("Shift-JIS")
    expect(dialog.get_by_role("checkbox", name="長さ、幅")).to_be_checked()


def test_another_encoding_keeps_the_ticks_and_a_double_click_makes_one_run(page):
    start(page)
    rows = "".join(f"{row + 1};{row % 4};{row * row},5;{row % 3}\n" for row in range(6))
    dialog = pick(page, ("No.;身高;体重;年龄\n" + rows).encode("gbk"))
    dialog.get_by_role("checkbox", name="No. a running count").check()
    dialog.get_by_role("checkbox").nth(2).uncheck()
    dialog.get_by_label("Encoding").select_option("GBK")
    expect(dialog.get_by_role("checkbox", name="体重")).not_to_be_checked()
    made = []
    page.on("request", lambda request: request.url.endswith("/api/runs") and made.append(request.method))
    dialog.get_by_role("button", name="Cluster 3 columns").dblclick()
    expect(page.get_by_test_id("point-count")).to_have_text("6")
    assert (made, ask(page)["columns"]) == (["POST"], ["No.", "身高", "年龄"])
    with page.expect_download() as download:
        export(page, "Rows with their clusters")
    assert download.value.path().read_text("utf-8-sig").splitlines()[1] == "1;0;0,5;0"


def test_a_double_click_on_typed_points_makes_one_run(page):
    start(page)
    page.get_by_role("button", name="Type").first.click()
    page.get_by_role("dialog").get_by_role("textbox").first.fill("1 2\n3 4\n5 7\n8 9\n2 2")
    made = []
    page.on("request", lambda request: request.url.endswith("/api/runs") and made.append(request.method))
    page.get_by_role("button", name="Use these").dblclick(delay=40)
    expect(page.get_by_test_id("point-count")).to_have_text("5")
    assert made == ["POST"]


def test_a_failed_upload_can_be_tried_again(open_page):
    start(page := open_page(expected_errors=["ERR_FAILED"]))
    dialog = pick(page, b"a,b\n1,2\n3,4\n5,7\n8,9\n")
    dialog.get_by_role("checkbox", name="b", exact=True).uncheck()
    page.route("**/datasets/upload", lambda route: route.abort(), times=1)
    dialog.get_by_role("button", name="Cluster 1 column").click()
    dialog.get_by_role("button", name="Try again").click()
    cluster(page, 4)
    assert ask(page)["columns"] == ["a"]


def test_profiles_mark_a_score_beyond_their_scale(page):
    run = page.request.post("/api/fit", data={"points": [0] * 256 + [1], "k": 2}).json()
    page.goto(f"/runs/{run['id']}")
    page.get_by_role("tab", name="Profiles").click()
    expect(page.locator(".apart .beyond")).to_have_text("+16σ →")


def test_choosing_a_sheet(page):
    start(page)
    dialog = pick(page, workbook(one=[["a"], [1], [2]], two=[["b"], [1], [2]]), "book.xlsx")
    dialog.get_by_label("Sheet").select_option("two")
    expect(dialog.get_by_role("checkbox", name="b", exact=True)).to_be_checked()


def test_a_saved_run_opens_as_a_run(page):
    start(page)
    first = run_id(page)
    saved = page.request.get(f"/api/runs/{first}/file").body()
    pick(page, saved, "run.descentlab")
    page.wait_for_url(lambda url: first not in url)
    assert ask(page)["centroids"] == page.request.get(f"/api/runs/{first}").json()["centroids"]


def test_pasting_cells(page):
    start(page)
    page.evaluate(SEND, ["paste", None, "".join(f"{row}\t{row % 3}\n" for row in range(9))])
    cluster(page, 9)


def test_a_drop_on_another_page_opens_a_run(page):
    page.goto("/functions")
    expect(page.get_by_test_id("plot").first).to_have_attribute("data-step", "1")
    dropped = ["drop.csv", "a,b\n1,2\n3,4\n5,7\n8,9\n"]
    page.evaluate(SEND, ["dragover", *dropped])
    expect(page.get_by_text("Drop a table or a picture here")).to_be_visible()
    page.evaluate(SEND, ["drop", *dropped])
    cluster(page, 4)


def test_a_large_file_shows_progress_and_is_deleted_if_cancelled(page):
    start(page)
    page.evaluate(WATCH_PROGRESS)
    with page.expect_response("**/datasets/upload") as uploaded:
        dialog = pick(page, b"a,b\n" + b"1.23456789,2.3456789\n" * 250_000)
    expect(dialog).to_contain_text("250,000 rows")
    assert page.evaluate("window.sawProgress")
    with page.expect_response(lambda response: response.request.method == "DELETE"):
        dialog.get_by_role("button", name="Cancel").click()
    assert page.request.get(f"/api/datasets/{uploaded.value.json()['id']}").status == 404


def test_copy_as_python_reproduces_the_run_on_show(open_page):
    start(page := open_page(permissions=["clipboard-read", "clipboard-write"]))
    page.get_by_test_id("step").click()
    wait_for_step(page, 2)
    export(page, "Copy as Python")
    expect(page.get_by_text("Copied.")).to_be_visible()
    script = page.evaluate("navigator.clipboard.readText()")
    assert (
        json.loads(subprocess.check_output([sys.executable, "-"], input=script, text=True))["J"]
        == ask(page)["J"]
    )
