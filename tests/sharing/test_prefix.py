"""The whole page under a path prefix, as behind a reverse proxy."""

import re

import pytest
from playwright.sync_api import expect

from scripts.live_server import serve
from tests.browser import run_id, wait_for_step
from tests.sharing.pages import dialog_of, downloaded, export, press


@pytest.fixture(scope="module")
def server():
    with serve("--root-path", "/lab") as running:
        yield running.url


def test_every_page_link_and_download_keeps_the_prefix(open_page, server):
    """`open_page` fails the test on any request that does not begin with `server`."""
    assert server.endswith("/lab")
    page, visitor = open_page(), open_page()
    page.goto(f"{server}/")
    wait_for_step(page, 1)
    page.get_by_test_id("step").click()
    wait_for_step(page, 2)
    assert page.url == f"{server}/runs/{run_id(page)}"
    page.reload()
    wait_for_step(page, 2)
    _, centroids = downloaded(page, lambda: export(page, "Centroids"))
    assert len(centroids.splitlines()) == 5

    dialog = dialog_of(page, "Share")
    press(dialog, "Create link")
    link = dialog.get_by_label("Link", exact=True).input_value()
    embed = re.findall(r'src="(.*?)"', dialog.get_by_label("Embed code", exact=True).input_value())[0]
    press(dialog, "Done")
    for address, kind in [(embed, "embed"), (link, "runs")]:
        assert address.startswith(f"{server}/{kind}/")
        visitor.goto(address)
        wait_for_step(visitor, 2)
        visitor.get_by_test_id("step").click()
        wait_for_step(visitor, 3)

    page.get_by_role("link", name="Functions").click()
    expect(page.get_by_test_id("equation")).to_be_visible()
    page.get_by_role("link", name="Lessons").click()
    page.get_by_role("link", name="What J measures").first.click()
    wait_for_step(page, 1)
    addresses = page.locator("a[href]").evaluate_all("links => links.map((link) => link.href)")
    assert {address[: len(server)] for address in addresses} == {server}
    page.get_by_role("link", name="Experiment").first.click()
    expect(page.get_by_text("Shared snapshot.")).to_be_visible()
