"""What the browser tests of sharing and figures have in common."""

from pathlib import Path

from tests.browser import wait_for_step
from tests.support import Run


def started(rest, steps=0, start=None, **settings):
    run = Run.create(rest, **settings)
    run.init(**start or {})
    for _ in range(steps):
        run.step()
    return run


def show(page, run, query=""):
    page.goto(f"/runs/{run.id}{query}")
    wait_for_step(page, run.get()["step"])


def press(scope, name):
    scope.get_by_role("button", name=name, exact=isinstance(name, str)).click()


def dialog_of(page, button):
    press(page, button)
    return page.get_by_role("dialog")


def make_link(page):
    dialog = dialog_of(page, "Share")
    press(dialog, "Create link")
    return dialog.get_by_label("Link", exact=True).input_value()


def export(page, *texts):
    """Chooses the item of the Export menu that has all these texts."""
    press(page, "Export")
    item = page.locator(".menu-item")
    for text in texts:
        item = item.filter(has_text=text)
    item.click()


def downloaded(page, action):
    """The file's name and its bytes."""
    with page.expect_download() as waiting:
        action()
    return waiting.value.suggested_filename, Path(waiting.value.path()).read_bytes()
